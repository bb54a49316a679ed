// Tells whether a context's built-ins are still as they were.
// It runs among a test's spies, so it calls nothing that could have been replaced, not even an array's iterator.
'use strict';

const { getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
const { is } = Object;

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
  return property && (property.get ?? property.set ?? property.value);
}

const OWN_GLOBALS = GLOBALS.map((name) => held(globalThis, name));

/**
 * Runners say how stacks are written, add well-known symbols, and leave marks under symbols of their own.
 * @param {PropertyKey} key
 * @param {unknown} value
 */
function matters(key, value) {
  if (typeof key === 'symbol') return typeof value === 'function';
  return typeof value !== 'symbol' && key !== 'prepareStackTrace' && key !== 'stackTraceLimit';
}

/**
 * Whether each property that matters passes a test.
 * @param {object[]} owners
 * @param {(value: unknown) => unknown} passes
 */
function everyHeld(owners, passes) {
  for (let number = 0; number < owners.length; number++) {
    const keys = ownKeys(owners[number]);
    for (let at = 0; at < keys.length; at++) {
      const value = held(owners[number], keys[at]);
      if (matters(keys[at], value) && !passes(value)) return false;
    }
  }
  return true;
}

/**
 * @param {object[]} owners
 * @returns {() => boolean} whether they still hold what they hold now
 */
function remember(owners) {
  /** @type {unknown[]} */
  const values = [];
  everyHeld(owners, (value) => ((values[values.length] = value), true));
  return () => {
    let at = 0;
    return everyHeld(owners, (value) => is(value, values[at++])) && at === values.length;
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
