// Tells whether a context's built-ins are still as they were.
// It runs among a test's spies, so it calls nothing that could have been replaced, not even an array's iterator.
'use strict';

const { getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;

const GLOBALS = `isFinite isNaN parseFloat parseInt decodeURI decodeURIComponent encodeURI encodeURIComponent Function
  Object Array String Number Boolean BigInt Symbol RegExp Date Math JSON Reflect Proxy Intl Promise Map Set WeakMap
  WeakSet Error AggregateError EvalError RangeError ReferenceError SyntaxError TypeError URIError ArrayBuffer DataView
  Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float32Array Float64Array
  BigInt64Array BigUint64Array`.split(/\s+/);

/** An expression for a context's global object, and for values whose prototypes have no name. */
const ROOTS = '[this, [].keys(), new Map().keys(), new Set().keys(), ""[Symbol.iterator](), (function* () {})()]';

/**
 * A property's value, or its accessor, which is not called.
 * @param {object} owner
 * @param {PropertyKey} key
 */
function held(owner, key) {
  const property = getOwnPropertyDescriptor(owner, key);
  return property && (property.value ?? property.get ?? property.set);
}

const OWN_GLOBALS = GLOBALS.map((name) => held(globalThis, name));

/**
 * Runners say how stacks are written, add well-known symbols, and leave marks under symbols of their own.
 * @param {object} owner
 * @param {PropertyKey} key
 */
function matters(owner, key) {
  const type = typeof held(owner, key);
  if (typeof key === 'symbol') return type === 'function';
  return type !== 'symbol' && key !== 'prepareStackTrace' && key !== 'stackTraceLimit';
}

/**
 * @param {object} owner
 * @param {PropertyKey[]} keys
 */
function countMattering(owner, keys) {
  let count = 0;
  for (let at = 0; at < keys.length; at++) if (matters(owner, keys[at])) count++;
  return count;
}

/**
 * This is asked before each module loads, so the functions stand in flat lists, and other properties are only counted.
 * @param {object[]} owners
 * @returns {() => boolean} whether they still have the functions that they have now, and nothing new
 */
function remember(owners) {
  /** @type {any[]} Each function after its owner and its key. */
  const functions = [];
  const counts = owners.map((owner) => {
    const keys = ownKeys(owner);
    for (const key of keys) {
      const value = held(owner, key);
      if (typeof value === 'function' && key !== 'prepareStackTrace') functions.push(owner, key, value);
    }
    return { owner, all: keys.length, mattering: countMattering(owner, keys) };
  });
  return () => {
    for (let at = 0; at < functions.length; at += 3) {
      if (held(functions[at], functions[at + 1]) !== functions[at + 2]) return false;
    }
    for (let at = 0; at < counts.length; at++) {
      const { owner, all, mattering } = counts[at];
      const keys = ownKeys(owner);
      if (keys.length !== all && countMattering(owner, keys) !== mattering) return false;
    }
    return true;
  };
}

/**
 * @param {(source: string) => any} evaluate in a context in which nothing has run yet
 * @returns {() => boolean} whether its built-ins are intact
 */
function rememberContext(evaluate) {
  const roots = evaluate(ROOTS);
  const globals = GLOBALS.map((name) => held(roots[0], name));
  /** @type {Set<object>} */
  const owners = new Set();
  /** @param {object | null} owner */
  function addChain(owner) {
    for (; owner && !owners.has(owner); owner = getPrototypeOf(owner)) owners.add(owner);
  }
  globals.forEach((global) => [global, global?.prototype].forEach(addChain));
  roots.slice(1).map(getPrototypeOf).forEach(addChain);
  const areIntact = remember([...owners]);
  return () => {
    for (let at = 0; at < GLOBALS.length; at++) {
      const value = held(roots[0], GLOBALS[at]);
      // Jest hands its contexts some of the main one's.
      if (value !== globals[at] && value !== OWN_GLOBALS[at]) return false;
    }
    return areIntact();
  };
}

module.exports = { remember, rememberContext };
//# sourceURL=tcm:probe/builtins
