// Jest makes a runtime for each test file, in a worker or in its main process. This one is that file's section.
'use strict';
const { readFileSync } = require('node:fs');
const Module = require('node:module');
const { dirname } = require('node:path');
const { send } = require('../batch/channel.cjs');
const { shareCounters } = require('../batch/counters.cjs');
const { isOwn, probe, touch } = require('../batch/probe.cjs');
const { core } = require('./installed.cjs');
const { freeEarlierFiles } = require('./memory.cjs');
const { followResolution } = require('./resolution.cjs');
const { share } = require('./sharing.cjs');
const { followTransforms } = require('./transforms.cjs');

const Runtime = core('jest-runtime').default;

followResolution();
shareCounters();
// Modules outside the sandbox are loaded once for all files, and Jest's own inside it are the same for all.
share(Module, '_load');
share(Runtime.prototype, 'requireInternalModule');

/** The texts of the files that Jest has read for a test. It reads no file that it finds here. */
class Sources extends Map {
  /** @type {Set<string>} */
  #read = new Set();
  #known;

  /** @param {Map<string, string>} known the transformer's */
  constructor(known) {
    super();
    this.#known = known;
  }

  /** @param {string} file */
  get(file) {
    if (file.endsWith('.json') || !isOwn(file)) return super.get(file);
    this.#read.add(file);
    const text = this.#known.get(file) ?? probe.unseen(() => readFileSync(file, 'utf8'));
    this.#known.set(file, text);
    return text;
  }

  /** Makes each file count by the code that ran of it, or else whole. */
  declare() {
    probe.asSource(() => this.#read.forEach(touch));
  }
}

/**
 * An environment's code outlives the file and may remember what it read, so one that is not Jest's own is set up
 * outside the section.
 * @param {any} environment
 * @param {string} file where the configuration's is defined
 * @param {string} section
 */
function setUpOutside(environment, file, section) {
  if (/^(Node|JSDOM)Environment$/.test(environment.constructor.name) && !isOwn(file)) return;
  const { setup } = environment;
  environment.setup = async () => {
    probe.end();
    try {
      await setup.call(environment);
    } finally {
      probe.begin(section);
    }
  };
}

/**
 * @param {any} environment
 * @param {() => void} last what the section ends with
 */
function endWith(environment, last) {
  const { teardown } = environment;
  environment.teardown = async () => {
    try {
      await teardown.call(environment);
    } finally {
      last();
      probe.end();
    }
  };
}

module.exports = class extends Runtime {
  #resolver;

  /**
   * @param {any} config
   * @param {any} environment
   * @param {any} resolver
   * @param {unknown} transformer
   * @param {Map<string, string>} known
   * @param {unknown} coverage
   * @param {string} testFile
   * @param {unknown[]} rest
   */
  constructor(config, environment, resolver, transformer, known, coverage, testFile, ...rest) {
    freeEarlierFiles();
    probe.begin(testFile);
    probe.ignore({ path: config.cacheDirectory });
    const sources = new Sources(known);
    setUpOutside(environment, config.testEnvironment, testFile);
    environment.global.process.env = probe.watchEnv(environment.global.process.env);
    const wrapper = () => this.wrapCodeInModuleWrapper?.('\0').split('\0') ?? ['', ''];
    const transformMs = followTransforms(transformer, { testFile, wrapper });
    endWith(environment, () => {
      sources.declare();
      send({ type: 'transformed', file: testFile, ms: transformMs() });
    });
    super(config, environment, resolver, transformer, sources, coverage, testFile, ...rest);
    this.#resolver = resolver;
  }

  /**
   * With no name, it is Jest that wants the file (a set-up file, a serializer), and may use any of its exports.
   * @param {string} from
   * @param {string | undefined} name
   * @param {unknown[]} rest
   */
  requireModule(from, name, ...rest) {
    if (!name) probe.escape(from);
    return super.requireModule(from, name, ...rest);
  }

  /**
   * @param {string} from
   * @param {string} name
   */
  requireActual(from, name) {
    const exports = super.requireActual(from, name);
    if (name && !this.#resolver.isCoreModule(name)) {
      const stub = this.#resolver.resolveStubModuleName(from, name, {});
      probe.escape(stub ?? this.#resolver.resolveModuleFromDirIfExists(dirname(from), name) ?? from);
    }
    return exports;
  }
};
