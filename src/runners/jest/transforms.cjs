// Follows a test file's transformer: what it reads, and what it gives to V8.
'use strict';
const path = require('node:path');
const { send } = require('../batch/channel.cjs');
const { isOwn, probe, touch } = require('../batch/probe.cjs');
const { withoutCounters } = require('../batch/texts.cjs');
const { share, shareAsync } = require('./sharing.cjs');
const { formatVia } = require('./wrapper.cjs');

/** @type {Set<number>} The projects in which ts-jest checks types, so that its verdict on a file depends on others. */
const checking = new Set();

/**
 * ts-jest lists the project's folders for the files of its tsconfig. It uses them only if it checks types, and then
 * only those of TypeScript, which are a dependency of their own.
 * @param {any} own a transformer of the project's
 * @param {number} project
 */
function followTsJest(own, project) {
  const { _configsFor } = own;
  if (!_configsFor) return;
  own._configsFor = (/** @type {unknown} */ options) => {
    probe.ignore({ listings: true });
    try {
      const configs = _configsFor.call(own, options);
      if (!configs.isolatedModules && !checking.has(project)) {
        checking.add(project);
        send({ type: 'typescript' });
      }
      return configs;
    } finally {
      probe.ignore({ listings: false });
    }
  };
}

/**
 * Keeps the codebase's own files out of Jest's cache, since a hit hides what the transformer would have read. They
 * get one that lasts for the batch.
 * @param {any} transformer
 */
function cacheForBatch(transformer) {
  const lasting = transformer._createCachedFilename.bind(transformer);
  transformer._createCachedFilename = (/** @type {string} */ file, /** @type {string} */ key) =>
    isOwn(file) ? path.join(`${probe.settings.folder}`, 'jest', key) : lasting(file, key);
}

/**
 * Tells the probe each text that V8 will compile, and how to make it again.
 * @param {any} transformer Jest's, which chooses among the project's
 * @param {{ project: number, testFile: string, wrapper: () => string[] }} context
 */
function followTransforms(transformer, { project, testFile, wrapper }) {
  /**
   * @param {string} file
   * @param {Record<string, boolean>} options
   * @param {boolean} async
   * @param {{ code: string }} result
   */
  function announce(file, options, async, result) {
    if (!isOwn(file)) return result;
    const code = withoutCounters(result.code);
    const parts = options.supportsStaticESM ? ['', ''] : wrapper();
    const via = formatVia({
      project,
      options: { ...options, instrument: code !== result.code },
      async,
      wrapper: parts,
    });
    const whole = checking.has(project) && transformer._getTransformer(file)?.transformer._configsFor;
    probe.compiled(file, parts.join(code), whole ? undefined : via);
    // Its text came to the checker from Jest, and stays there for the files after this one.
    if (whole && file !== testFile) probe.shared(() => touch(file));
    if (file.includes('/__mocks__/')) probe.escape(file);
    return result;
  }

  for (const { transformer: own } of transformer._transformCache.values()) followTsJest(own, project);
  cacheForBatch(transformer);
  share(transformer, 'transform');
  share(transformer, 'transformJson');
  shareAsync(transformer, 'transformAsync');
  const { transform, transformAsync } = transformer;
  /** @typedef {(file: string, options: any, source: string) => unknown} Transform */
  /** @type {Transform} */
  transformer.transform = (file, options, source) =>
    announce(file, options, false, transform.call(transformer, file, options, source));
  /** @type {(...args: Parameters<Transform>) => Promise<unknown>} */
  transformer.transformAsync = async (file, options, source) =>
    announce(file, options, true, await transformAsync.call(transformer, file, options, source));
}

module.exports = { followTransforms };
