// Reads of the environment that libc does not see as what they are: a listing, a copy, and all reads in a worker.
//
// Listing and copying both ask for every name in turn. Such a sweep is told by its order: it starts with a variable of
// the probe's own, for which no program asks.
'use strict';
const { onBuiltin, replace } = require('./disguise.cjs');
const { Mode, before, callersOf, fact, hasMode, tell, unseen } = require('./inputs-channel.cjs');

const FIRST = 'TCM_TRACE';
const OWN = [FIRST, 'TCM_LIBRARY', 'TCM_PROBE', 'TCM_ROOT', 'TCM_DEPTH', 'TCM_COMMAND', 'TCM_COMMAND_FOLDER'];
const STARTS_CHILDREN = /^node:(child_process|internal\/(cluster|test_runner|worker))/;
// After these, a program has the values in hand if it asks for descriptors.
const LISTS_FOR_DESCRIPTORS = /^(ownKeys|getOwnProperty(Names|Descriptors))$/;
// Every message is searched for the environment, so the search is bounded.
const SEARCHED_DEPTH = 4;
const SEARCHED_LENGTH = 16;

const { apply, defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, set } = Reflect;
const { is, keys } = Object;
const { isArray } = Array;

const real = process.env;
const own = Object.fromEntries(OWN.filter((name) => name in real).map((name) => [name, real[name]]));
/** @type {{ runner?: RegExp, section?: string }} The files of a runner, if this process is one's. */
const options = {};

/** @type {WeakMap<object, NodeJS.ProcessEnv>} */
const behind = new WeakMap();
/** Where the program made its latest copy, unless Node has made one since. */
let latestCopy = '';

/**
 * @typedef {object} Sweep
 * @property {string[]} names
 * @property {NodeJS.ProcessEnv} values
 * @property {string} site where the program asked; empty if it does not count
 * @property {boolean} descriptorsCopy
 * @property {number} described how many of the names have been asked for, in order
 * @property {number} got
 */

/** @param {string} script its path or URL */
function pathOf(script) {
  return script.startsWith('file:') ? require('node:url').fileURLToPath(script) : script;
}

/** The latest copy was for a child, whose own reads count in its place. */
function notePassing() {
  if (latestCopy) fact('passed', latestCopy);
}

/** @param {string} site */
function noteCopy(site) {
  latestCopy = site;
  if (site) fact('copied', site);
}

/**
 * Whether a runner asks for its own ends: not for a test, and not because other code called it.
 * @param {() => NodeJS.CallSite[]} callers
 */
function isRunners(callers) {
  const { runner, section } = options;
  if (!runner || (section && !hasMode(Mode.SHARED))) return false;
  return callers().every((frame) => frame.isAsync() || runner.test(frame.getFileName() ?? 'node:'));
}

/**
 * @param {NodeJS.ProcessEnv} env
 * @param {NodeJS.CallSite[]} frames
 * @returns {Sweep}
 */
function beginSweep(env, frames) {
  const values = unseen(() => ({ ...env }));
  const names = keys(values).filter((name) => name !== FIRST);
  const caller = frames.find((frame) => frame.getFileName());
  const file = caller?.getFileName() ?? '';
  const counts = !isRunners(() => frames) && !STARTS_CHILDREN.test(file);
  const site = counts ? `${caller?.getLineNumber()}:${caller?.getColumnNumber()}:${pathOf(file)}` : '';
  if (site) fact('listed', site);
  const descriptorsCopy = LISTS_FOR_DESCRIPTORS.test(frames[0]?.getFunctionName() ?? '');
  return { names: FIRST in values ? [FIRST, ...names] : names, values, site, descriptorsCopy, described: 0, got: 0 };
}

/**
 * A stand-in for an environment, whose reads count as those of `process.env` do.
 * @param {NodeJS.ProcessEnv} env
 * @returns {NodeJS.ProcessEnv}
 */
function watchEnv(env) {
  /** @type {Sweep | undefined} */
  let sweep;
  // Only the main thread's environment is libc's. A worker's `process.abort` is a stub.
  const reachesLibc = env === real && !('disabled' in process.abort);

  /**
   * @param {string | symbol} name
   * @returns {NodeJS.ProcessEnv} where to find it
   */
  function byName(name) {
    if (typeof name !== 'string') return env;
    if (isRunners(() => callersOf(byName, 5).slice(1))) {
      fact('glanced', name);
      return unseen(() => (name in env ? { [name]: env[name] } : {}));
    }
    if (!reachesLibc) fact('variable', name);
    return env;
  }

  /**
   * @param {'described' | 'got'} cursor
   * @param {string | symbol} name
   * @returns {Sweep | undefined} the sweep, if this is its next step
   */
  function step(cursor, name) {
    if (sweep?.names[0] !== FIRST || sweep.names[sweep[cursor]] !== name) return undefined;
    if (sweep[cursor]++ === 0 && (cursor === 'got' || sweep.descriptorsCopy)) noteCopy(sweep.site);
    return sweep;
  }

  /**
   * @param {string | symbol} name
   * @param {boolean} done
   */
  function changed(name, done) {
    sweep = undefined;
    if (name === 'TCM_COMMAND' && env[name]) tell('C', (own[name] = env[name]));
    if (name === 'TCM_COMMAND_FOLDER' && env[name]) {
      if (!own[name]) watchRelativePaths();
      tell('D', (own[name] = env[name]));
    }
    return done;
  }

  // The target is not `env`, on which the engine would check each answer by asking libc again.
  const target = { [Symbol.for('nodejs.util.inspect.custom')]: () => ({ ...proxy }) };
  /** @type {NodeJS.ProcessEnv} */
  const proxy = new Proxy(target, {
    ownKeys: function ownKeys() {
      sweep = beginSweep(env, callersOf(ownKeys, 4));
      return [...sweep.names, ...Object.getOwnPropertySymbols(env)];
    },
    getOwnPropertyDescriptor(_, name) {
      return getOwnPropertyDescriptor(step('described', name)?.values ?? byName(name), name);
    },
    get: (_, name) => (step('got', name)?.values ?? byName(name))[/** @type {string} */ (name)],
    has: (_, name) => name in byName(name),
    set(_, name, value, receiver) {
      return receiver === proxy ? changed(name, set(env, name, value)) : set({}, name, value, receiver);
    },
    defineProperty: (_, name, descriptor) => changed(name, defineProperty(env, name, descriptor)),
    deleteProperty: (_, name) => changed(name, deleteProperty(env, name)),
    getPrototypeOf: () => getPrototypeOf(env),
    preventExtensions: () => false,
  });
  behind.set(proxy, env);
  return proxy;
}

/**
 * A copy of an environment that is given to a worker, whose own reads count.
 * @param {NodeJS.ProcessEnv} given
 * @returns {NodeJS.ProcessEnv}
 */
function handOver(given) {
  if (!behind.has(given) && FIRST in given) notePassing();
  return unseen(() => ({ ...(behind.get(given) ?? given) }));
}

/**
 * The real `process.env` can be cloned, and a proxy can't: this puts a copy in its place, in a value or inside it.
 * @param {any} value
 * @param {number} depth how many levels of plain objects and short arrays to search
 * @returns {any}
 */
function cloneable(value, depth = SEARCHED_DEPTH) {
  if (typeof value !== 'object' || !value) return value;
  if (behind.has(value)) return { ...value };
  const isList = isArray(value);
  if (depth === 0 || (isList ? value.length > SEARCHED_LENGTH : getPrototypeOf(value) !== Object.prototype)) {
    return value;
  }
  let copy = value;
  for (const key of keys(value)) {
    const inner = getOwnPropertyDescriptor(value, key)?.value;
    const replaced = cloneable(inner, depth - 1);
    if (is(replaced, inner)) continue;
    if (copy === value) copy = isList ? value.slice() : { ...value };
    copy[key] = replaced;
  }
  return copy;
}

/**
 * @param {Function} clone whose first argument is cloned
 * @returns {(this: unknown, ...args: unknown[]) => unknown}
 */
function cloning(clone) {
  return function (...args) {
    if (args.length > 0) args[0] = cloneable(args[0]);
    return apply(clone, this, args);
  };
}

/** Node may load the function on first use. */
function keepCloneable() {
  const lazy = /** @type {PropertyDescriptor} */ (getOwnPropertyDescriptor(globalThis, 'structuredClone'));
  if (lazy.value) return replace(globalThis, 'structuredClone', cloning);
  defineProperty(globalThis, 'structuredClone', {
    get() {
      defineProperty(globalThis, 'structuredClone', { value: lazy.get?.call(globalThis), writable: true });
      replace(globalThis, 'structuredClone', cloning);
      return globalThis.structuredClone;
    },
  });
}

/** @param {any} report with those of its workers */
function watchReport(report) {
  if (report.environmentVariables) report.environmentVariables = watchEnv(report.environmentVariables);
  report.workers?.forEach(watchReport);
  return report;
}

/** Many packages ask for a diagnostic report only to learn which libc this is. Node loads its module on first use. */
function watchReports() {
  const lazy = /** @type {PropertyDescriptor} */ (getOwnPropertyDescriptor(process, 'report'));
  /** @type {NodeJS.ProcessReport | undefined} */
  let watched;
  function get() {
    if (watched) return watched;
    watched = lazy.get?.call(process);
    replace(watched, 'getReport', (getReport) => (error) => watchReport(getReport(error)));
    replace(
      watched,
      'writeReport',
      before(() => fact('copied', '0:0:')),
    );
    return watched;
  }
  defineProperty(process, 'report', { get });
}

/** A command that makes a path relative may give out where it lies in a form that whereabouts.c can't tell. */
function watchRelativePaths() {
  replace(require('node:path'), 'relative', (relative) => (from, to) => {
    fact('located', '');
    return relative(from, to);
  });
}

function install() {
  if (own.TCM_COMMAND_FOLDER) watchRelativePaths();
  watchReports();
  process.env = watchEnv(real);
  keepCloneable();
  onBuiltin('v8', ({ Serializer }) => replace(Serializer.prototype, 'writeValue', cloning));
}

module.exports = { cloneable, cloning, handOver, install, notePassing, options, own, watchEnv };
//# sourceURL=tcm:probe/inputs-env
