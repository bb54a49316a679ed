// Notes when a program could tell that a quiet constant was evaluated: it has changed a built-in that the constant
// may call, or it reads what the last regular expression left behind.
'use strict';

const path = require('node:path');
const vm = require('node:vm');
const { remember, rememberContext } = require('./builtins.cjs');
const { disguise, onBuiltin } = require('./disguise.cjs');
const { options } = require('./inputs-env.cjs');
const { contexts } = require('./shown.cjs');

const { apply, defineProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;

let meddled = false;

/** @param {RegExpConstructor} regExp whose accessors are `$1`, `lastMatch` and their kin */
function watchLastMatch(regExp) {
  for (const key of ownKeys(regExp)) {
    const { get } = getOwnPropertyDescriptor(regExp, key) ?? {};
    if (!get || typeof key === 'symbol') continue;
    const standIn = () => ((meddled = true), apply(get, regExp, []));
    defineProperty(regExp, key, { get: disguise(standIn, get) });
  }
}

/** @param {(source: string) => any} evaluate */
function watch(evaluate) {
  watchLastMatch(evaluate('RegExp'));
  return rememberContext(evaluate);
}

/** @type {(() => boolean)[]} */
const lasting = [watch((source) => vm.runInThisContext(source, 'tcm:probe/meddling')), remember([path])];
onBuiltin('querystring', (querystring) => lasting.push(remember([querystring])));

/** @type {(() => boolean) | undefined} */
let newestContext;
/** @type {(() => boolean) | undefined} The one in which a runner runs the codebase's modules. */
let runnersContext;
let hasCompiled = false;

// Once a section's modules run, a new context is the test's own. It may have other globals, or traps.
contexts.onNew = (evaluate) => {
  if (options.runner && !(options.section && hasCompiled)) newestContext = watch(evaluate);
};

/** Called as a module is about to load, since a spy is usually gone again by the end. */
function lookAtBuiltIns() {
  for (let at = 0; at < lasting.length; at++) meddled ||= !lasting[at]();
  meddled ||= runnersContext?.() === false;
}

/** A runner is about to compile a module, perhaps in a context that it made for the test. */
function lookAtRunnersBuiltIns() {
  runnersContext ??= newestContext;
  hasCompiled = true;
  lookAtBuiltIns();
}

/** Whether the program has meddled since the last call. */
function takeMeddled() {
  lookAtBuiltIns();
  const found = meddled;
  meddled = hasCompiled = false;
  runnersContext = undefined;
  return found;
}

module.exports = { lookAtBuiltIns, lookAtRunnersBuiltIns, takeMeddled };
//# sourceURL=tcm:probe/meddling
