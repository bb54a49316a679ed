// Speaks to the preloaded library (node.c), which sees every call but not who made it, or why.
'use strict';

const { apply, defineProperty, deleteProperty, getOwnPropertyDescriptor, set } = Reflect;
// Not through `fs`, whose binding a test may mock. Early releases of Node 20 lack this one.
const existsSync = binding('fs').existsSync ?? require('node:fs').existsSync;

/** The bits of `enum mode` in node.c. */
const Mode = { JAVASCRIPT: 1, MUTED: 2, SOURCES: 4, TRANSFORMER: 8, NO_LISTINGS: 16, SHARED: 32, UNCOVERED: 64 };

const modes = { T: 0, P: 0 };

/**
 * @param {string} verb one letter, as node.c reads it
 * @param {string} text
 */
function tell(verb, text = '') {
  existsSync(`/\x01${verb}${text}`);
}

/**
 * Notes something that only tcm's Lua side interprets.
 * @param {string} topic
 * @param {string} subject
 */
function fact(topic, subject) {
  tell('f', `${topic} ${subject}`);
}

/**
 * @param {'T' | 'P'} scope this thread, or the whole process
 * @param {number} bits
 * @param {boolean} on
 */
function setMode(scope, bits, on) {
  modes[scope] = on ? modes[scope] | bits : modes[scope] & ~bits;
  tell(scope, `${modes[scope]}`);
}

/** @param {number} bits */
function hasMode(bits) {
  return ((modes.T | modes.P) & bits) !== 0;
}

/**
 * Runs `work` with some modes of this thread switched on, or off.
 * @template T
 * @param {number} bits
 * @param {boolean} on
 * @param {() => T} work
 * @returns {T}
 */
function withMode(bits, on, work) {
  const switched = bits & (on ? ~modes.T : modes.T);
  setMode('T', switched, on);
  try {
    return work();
  } finally {
    setMode('T', switched, !on);
  }
}

/**
 * Runs `work`, and nothing that it reads on this thread counts.
 * @template T
 * @param {() => T} work
 * @returns {T}
 */
function unseen(work) {
  return withMode(Mode.MUTED, true, work);
}

const StackError = Error;
const { captureStackTrace } = Error;
const FRAMES = { value: (/** @type {unknown} */ _, /** @type {unknown} */ frames) => frames, configurable: true };

/**
 * The frames below the running call of `callee`; none if the program has frozen `Error`.
 * @param {Function} callee
 * @param {number} count
 * @returns {NodeJS.CallSite[]}
 */
function callersOf(callee, count) {
  const limit = StackError.stackTraceLimit;
  const prepare = getOwnPropertyDescriptor(StackError, 'prepareStackTrace');
  if (!defineProperty(StackError, 'prepareStackTrace', FRAMES)) return [];
  set(StackError, 'stackTraceLimit', count);
  /** @type {{ stack?: NodeJS.CallSite[] | string }} */
  const holder = {};
  captureStackTrace(holder, callee);
  const frames = holder.stack;
  set(StackError, 'stackTraceLimit', limit);
  if (prepare) defineProperty(StackError, 'prepareStackTrace', prepare);
  else deleteProperty(StackError, 'prepareStackTrace');
  return typeof frames === 'object' ? frames : [];
}

/**
 * One of Node's inner bindings, through which its modules and their copies of `fs` functions all go.
 * @param {string} name
 * @returns {Record<string, any>}
 */
function binding(name) {
  const quiet = getOwnPropertyDescriptor(process, 'noDeprecation');
  if (!quiet) process.noDeprecation = true;
  try {
    return /** @type {any} */ (process).binding(name);
  } finally {
    if (!quiet) delete process.noDeprecation;
  }
}

/**
 * Makes a wrapper that first shows the call's first argument to `look`.
 * @param {(first: any) => void} look
 * @returns {(original: Function) => (this: unknown, ...args: unknown[]) => unknown}
 */
function before(look) {
  return (original) =>
    function (...args) {
      look(args[0]);
      return apply(original, this, args);
    };
}

module.exports = { Mode, before, binding, callersOf, fact, hasMode, setMode, tell, unseen, withMode };
//# sourceURL=tcm:probe/inputs-channel
