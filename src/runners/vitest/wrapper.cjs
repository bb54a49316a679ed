// Vitest compiles each module inside a function, whose parameters vary with its version and its options.
'use strict';
const vm = require('node:vm');
const { withoutSourceMap } = require('../batch/texts.cjs');

const HEAD = /^'use strict';async \([\w$,]*\)=>\{\{/;
const TAIL = '\n}}';

/**
 * All that is needed to make a module's text again.
 * @typedef {object} Via
 * @property {string} name of the project
 * @property {string} environment Vite's
 * @property {boolean} instrumented by Istanbul
 * @property {string} head
 */

/** @param {Via} via */
function formatVia({ name, environment, instrumented, head }) {
  return JSON.stringify([name, environment, instrumented, head]);
}

/**
 * @param {string} via
 * @returns {Via}
 */
function parseVia(via) {
  const [name, environment, instrumented, head] = JSON.parse(via);
  // It may come from a shared cache, and must bring no code of its own.
  if (HEAD.exec(head)?.[0] !== head) throw new Error('not a wrapper of Vitest');
  return { name, environment, instrumented, head };
}

/**
 * Calls `listener` just before this thread compiles a module of Vite's.
 * @param {(module: { id: string, text: string, head: string, state: any }) => void} listener
 */
function beforeModules(listener) {
  const { runInThisContext, runInContext, Script } = vm;
  /** @type {Set<any>} The vm pools keep Vitest's state in a context of its own. */
  const globals = new Set([globalThis]);
  /** @type {any} */
  let state;

  /**
   * @param {any} given
   * @param {any} options
   * @returns {string} what V8 is to compile
   */
  function announce(given, options) {
    if (typeof given !== 'string' || typeof options?.filename !== 'string') return given;
    const head = HEAD.exec(given)?.[0];
    if (!head) return given;
    state ??= [...globals].find((global) => global.__vitest_worker__)?.__vitest_worker__;
    // Only a debugger takes a source map from V8, which scans it like code. Vitest has a copy for stack traces.
    const text = state?.config.inspector?.enabled ? given : withoutSourceMap(given);
    listener({ id: options.filename, text, head, state });
    return text;
  }

  vm.runInThisContext = (text, options) => runInThisContext(announce(text, options), options);
  vm.runInContext = (text, context, options) => {
    if (!state) globals.add(context);
    return runInContext(announce(text, options), context, options);
  };
  Object.assign(vm, {
    Script: new Proxy(Script, {
      construct: (target, [text, options], newTarget) =>
        Reflect.construct(target, [announce(text, options), options], newTarget),
    }),
  });
}

/**
 * The file of a module, without the query of its id.
 * @param {string} id
 */
function fileOf(id) {
  return id.replace(/\?.*/s, '');
}

module.exports = { TAIL, beforeModules, fileOf, formatVia, parseVia };
