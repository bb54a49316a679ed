// Changes Node's functions in ways that a test is unlikely to notice.
'use strict';

const { defineProperty, getOwnPropertyDescriptor, set, setPrototypeOf } = Reflect;
const { moduleLoadList } = /** @type {any} */ (process);

/** @type {WeakMap<Function, Function>} What each stand-in is to look like. */
const originals = new WeakMap();

/** @type {Map<string, (() => void)[]>} By the line that Node adds to its list of loaded modules. */
const awaited = new Map();

/**
 * Gives a stand-in the name, length and text of the original.
 * @template {Function} T
 * @param {T} standIn
 * @param {Function} original
 */
function disguise(standIn, original) {
  defineProperty(standIn, 'name', { value: original.name });
  defineProperty(standIn, 'length', { value: original.length });
  originals.set(standIn, originals.get(original) ?? original);
  return standIn;
}

/**
 * Puts a disguised stand-in in the place of a function. An inherited one is hidden by a property that is not listed.
 * @param {any} object
 * @param {PropertyKey} key
 * @param {(original: any) => ((this: any, ...args: any[]) => any) | Function} wrap
 */
function replace(object, key, wrap) {
  const original = object[key];
  const descriptor = getOwnPropertyDescriptor(object, key) ?? { configurable: true, writable: true };
  defineProperty(object, key, { ...descriptor, value: disguise(wrap(original), original) });
}

/**
 * Calls back when Node has loaded a built-in module, before anyone can use it. Loading one costs milliseconds.
 * @param {string} id
 * @param {(exports: any) => void} callback
 */
function onBuiltin(id, callback) {
  const line = `NativeModule ${id}`;
  const call = () => callback(require(`node:${id}`));
  if (moduleLoadList.includes(line)) call();
  else awaited.set(line, [...(awaited.get(line) ?? []), call]);
}

// Setting an element that an array does not have yet goes through its prototype.
setPrototypeOf(
  moduleLoadList,
  new Proxy(Array.prototype, {
    set(target, key, line, list) {
      const done = set(target, key, line, list);
      awaited.get(line)?.forEach((call) => call());
      return done;
    },
  }),
);

module.exports = { disguise, onBuiltin, originals, replace };
//# sourceURL=tcm:probe/disguise
