// What Jest gives to V8 for a module, and how to make that again.
'use strict';

/**
 * @typedef {object} Via
 * @property {number} project its place in the configuration
 * @property {Record<string, boolean>} options for the transformer: ES module or not, and instrumented or not
 * @property {boolean} async which of the transformer's methods was called
 * @property {string[]} wrapper what stands before and after the code, which in Jest 30 is nothing
 */

const WRAPPER = /^(\0|\(\{"Object\.<anonymous>":function\([\w$,]*\)\{\0\n\}\}\);)$/;
const SYNTAX = ['supportsDynamicImport', 'supportsExportNamespaceFrom', 'supportsStaticESM', 'supportsTopLevelAwait'];

/** @param {Via} via */
function formatVia({ project, options, async, wrapper }) {
  return JSON.stringify([project, [...SYNTAX, 'instrument'].filter((name) => options[name]), async, ...wrapper]);
}

/**
 * @param {string} via
 * @returns {Via}
 */
function parseVia(via) {
  const [project, enabled, async, ...wrapper] = JSON.parse(via);
  // It may come from a shared cache, and must bring no code of its own.
  if (wrapper.length !== 2 || !WRAPPER.test(wrapper.join('\0'))) throw new Error('not a wrapper of Jest');
  const options = Object.fromEntries([...SYNTAX, 'instrument'].map((name) => [name, enabled.includes(name)]));
  return { project, options, async, wrapper };
}

module.exports = { formatVia, parseVia };
