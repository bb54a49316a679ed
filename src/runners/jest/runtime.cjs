// Jest makes a runtime for each test file, in a worker or in its main process. This one is that file's section.
//
// What Jest itself reads for a file (to resolve and to transform) it remembers for the next, so all of that counts
// for the whole batch.
'use strict';
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { isOwn, probe, touch } = require('../batch/probe.cjs');
const { withoutCounters } = require('../batch/texts.cjs');
const { core } = require('./installed.cjs');
const { formatVia } = require('./wrapper.cjs');

const Runtime = core('jest-runtime').default;
const Resolver = core('jest-resolve').default;
const { readFileSync } = fs;

/**
 * Makes what a method reads count for the whole batch.
 * @param {any} owner
 * @param {string} method
 */
function share(owner, method) {
  const original = owner[method];
  owner[method] = function (/** @type {unknown[]} */ ...args) {
    return probe.shared(() => original.apply(this, args));
  };
}

let pending = 0;

/**
 * The same for a method that reads on other threads. What the test reads meanwhile can't be told from that.
 * @param {any} owner
 * @param {string} method
 */
function shareAsync(owner, method) {
  const original = owner[method];
  owner[method] = async function (/** @type {unknown[]} */ ...args) {
    probe.sharing(++pending > 0);
    try {
      return await probe.shared(() => original.apply(this, args));
    } finally {
      probe.sharing(--pending > 0);
    }
  };
}

share(Resolver, 'findNodeModule');
share(Resolver, 'unstable_shouldLoadAsEsm');
const { findNodeModuleAsync } = Resolver;
Resolver.findNodeModuleAsync = async (/** @type {string} */ name, /** @type {any} */ options) =>
  options.resolver ? findNodeModuleAsync(name, options) : Resolver.findNodeModule(name, options);
shareAsync(Resolver, 'findNodeModuleAsync');
// Modules outside the sandbox are loaded once for all files.
share(Module, '_load');

/** The texts of the files that Jest has read for a test. It reads no file that it finds here. */
class Sources extends Map {
  /** @param {Map<string, string>} known the transformer's */
  constructor(known) {
    super();
    this.known = known;
    /** @type {Set<string>} */
    this.read = new Set();
  }

  /** @param {string} file */
  get(file) {
    if (file.endsWith('.json')) return undefined;
    this.read.add(file);
    if (!this.known.has(file))
      this.known.set(
        file,
        probe.unseen(() => readFileSync(file, 'utf8')),
      );
    return this.known.get(file);
  }

  /** Makes each file count by the code that ran of it, or else whole. */
  declare() {
    probe.asSource(() => this.read.forEach(touch));
  }
}

/**
 * Whether a file's transformer is ts-jest with its language service, whose verdict on a file depends on the others.
 * @param {any} transformer
 * @param {string} file
 */
function checksTypes(transformer, file) {
  const own = transformer._getTransformer(file)?.transformer;
  return Boolean(own?._compiler) && own._compiler._compilerInstance?.configSet?.isolatedModules !== true;
}

/**
 * Keeps the codebase's own files out of Jest's cache, since a hit hides what the transformer would have read. They
 * get one that lasts for the batch.
 * @param {any} transformer
 */
function cacheForBatch(transformer) {
  const lasting = transformer._createCachedFilename.bind(transformer);
  transformer._createCachedFilename = (/** @type {string} */ file, /** @type {string} */ key) =>
    isOwn(file) ? path.join(probe.settings.folder, 'jest', key) : lasting(file, key);
}

/**
 * Tells the probe each text that V8 will compile, and how to make it again.
 * @param {any} transformer
 * @param {{ project: number, testFile: string, wrapper: () => string[] }} context
 */
function announceTexts(transformer, { project, testFile, wrapper }) {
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
    const whole = checksTypes(transformer, file);
    const via = formatVia({
      project,
      options: { ...options, instrument: code !== result.code },
      async,
      wrapper: parts,
    });
    probe.compiled(file, parts.join(code), whole ? undefined : via);
    if (whole && file !== testFile) probe.shared(() => touch(file));
    return result;
  }

  cacheForBatch(transformer);
  share(transformer, 'transform');
  share(transformer, 'transformJson');
  shareAsync(transformer, 'transformAsync');
  const { transform, transformAsync } = transformer;
  /** @typedef {(file: string, options: any, source: string) => unknown} Transform */
  /** @type {Transform} */
  transformer.transform = (file, options, source) =>
    announce(file, options, false, transform.call(transformer, file, options, source));
  /** @type {Transform} */
  transformer.transformAsync = async (file, options, source) =>
    announce(file, options, true, await transformAsync.call(transformer, file, options, source));
}

/**
 * Ends the section with the environment. An environment's code outlives the file and may remember what it read or
 * worked out, so that of the project runs outside the section.
 * @param {any} environment
 * @param {string} testFile
 * @param {boolean} isCustom
 * @param {Sources} sources
 */
function follow(environment, testFile, isCustom, sources) {
  const { setup, teardown } = environment;
  if (isCustom) {
    environment.setup = async () => {
      probe.end();
      await setup.call(environment).finally(() => probe.begin(testFile));
    };
  }
  environment.teardown = async () => {
    try {
      await teardown.call(environment);
    } finally {
      sources.declare();
      probe.end();
    }
  };
  environment.global.process.env = probe.watchEnv(environment.global.process.env);
}

module.exports = class extends Runtime {
  /**
   * @param {any} config
   * @param {any} environment
   * @param {unknown} resolver
   * @param {unknown} transformer
   * @param {Map<string, string>} known
   * @param {unknown} coverage
   * @param {string} testFile
   * @param {unknown[]} rest
   */
  constructor(config, environment, resolver, transformer, known, coverage, testFile, ...rest) {
    probe.begin(testFile);
    probe.ignore({ path: config.cacheDirectory });
    const sources = new Sources(known);
    follow(
      environment,
      testFile,
      !/^(Node|JSDOM)Environment$/.test(environment.constructor.name) || isOwn(config.testEnvironment),
      sources,
    );
    const wrapper = () => this.wrapCodeInModuleWrapper?.('\0').split('\0') ?? ['', ''];
    announceTexts(transformer, { project: config.tcmProject, testFile, wrapper });
    super(config, environment, resolver, transformer, sources, coverage, testFile, ...rest);
  }
};
