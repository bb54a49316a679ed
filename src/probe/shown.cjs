// Notes the functions and classes that are read as text, since they count by their text though they never run.
'use strict';

const vm = require('node:vm');
const { originals, replace } = require('./disguise.cjs');

const { apply, getPrototypeOf, setPrototypeOf } = Reflect;
const { isContext, runInContext } = vm;

/** @type {Set<string>} */
const shown = new Set();
/** @type {{ onNew: (evaluate: (source: string) => any) => void }} Called when a context is ready for its first code. */
const contexts = { onNew() {} };

/** @param {object} functionPrototype of one context */
function watch(functionPrototype) {
  replace(functionPrototype, 'toString', (toString) => {
    // A method, like the original, has no prototype and is no constructor.
    const standIn = {
      /** @this {Function} */
      toString() {
        const text = apply(toString, originals.get(this) ?? this, []);
        shown.add(text);
        return text;
      },
    }.toString;
    setPrototypeOf(standIn, functionPrototype);
    return standIn;
  });
}

/** The texts that were read since the last call. */
function takeShown() {
  const texts = [...shown].filter((text) => !text.endsWith('{ [native code] }'));
  shown.clear();
  return texts;
}

watch(Function.prototype);
replace(vm, 'createContext', (createContext) => (...args) => {
  const known = Object(args[0]) === args[0] && isContext(args[0]);
  const context = createContext(...args);
  if (known) return context;
  watch(/** @type {object} */ (getPrototypeOf(runInContext('() => {}', context))));
  contexts.onNew((source) => runInContext(source, context));
  return context;
});

module.exports = { contexts, takeShown };
//# sourceURL=tcm:probe/shown
