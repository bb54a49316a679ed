// ts-jest that checks types judges each file by all the others. Its reads of them are hidden, and tcm is told what it
// made of each module instead: after a change, lua/tcm/kinds/typescript.lua asks whether it still makes the same.
'use strict';
const { createHash } = require('node:crypto');
const { send } = require('../batch/channel.cjs');
const { isOwn, probe } = require('../batch/probe.cjs');
const { withoutSourceMap } = require('../batch/texts.cjs');

const TYPESCRIPT = /\.([cm]?ts|tsx)$/;

/** @type {WeakSet<object>} The project's transformers that check types. */
const checking = new WeakSet();
/** @type {Set<string>} By project and file. Jest remembers a result for later tests, and then asks no transformer. */
const checked = new Set();

/**
 * The checker keeps the `readFile` that TypeScript has while it is being made.
 * @param {any} own a transformer of the project's
 */
function hideSources(own) {
  const { _createCompiler } = own;
  own._createCompiler = (/** @type {any} */ configs, /** @type {unknown} */ cache) => {
    const { sys } = configs.compilerModule;
    const { readFile } = sys;
    sys.readFile = (/** @type {string} */ file) => {
      if (configs.isolatedModules || !isOwn(file) || !TYPESCRIPT.test(file)) return readFile(file);
      send({ type: 'consulted', file });
      return probe.unseen(() => readFile(file));
    };
    try {
      return _createCompiler.call(own, configs, cache);
    } finally {
      sys.readFile = readFile;
    }
  };
}

/**
 * ts-jest lists the project's folders for the files of its tsconfig, which only its checker uses.
 * @param {any} own
 */
function hideSearch(own) {
  const { _configsFor } = own;
  own._configsFor = (/** @type {unknown} */ options) => {
    probe.ignore({ listings: true });
    try {
      const configs = _configsFor.call(own, options);
      if (!configs.isolatedModules) checking.add(own);
      return configs;
    } finally {
      probe.ignore({ listings: false });
    }
  };
}

/**
 * @param {any} transformer Jest's, which chooses among the project's
 * @returns {(file: string) => boolean} whether the types of a file that it has transformed were checked
 */
function followTsJest(transformer) {
  for (const { transformer: own } of transformer._transformCache.values()) {
    if (!own._configsFor) continue;
    hideSources(own);
    hideSearch(own);
  }
  return (file) => {
    const key = `${transformer._config.tcmProject} ${file}`;
    if (checking.has(transformer._getTransformer(file)?.transformer)) checked.add(key);
    return checked.has(key);
  };
}

/**
 * Tells tcm what was made of a module whose types were checked.
 * @param {{ file: string, via: string, code: string, wrapper: string[], testFile?: string }} module for all tests,
 *   unless one is named
 */
function reportChecked({ file, via, code, wrapper, testFile }) {
  const text = wrapper.join(withoutSourceMap(code));
  const digest = createHash('sha256').update(text).digest('hex');
  send({ type: 'checked', file: testFile, module: file, via, digest });
}

module.exports = { followTsJest, reportChecked };
