// Runs a batch of test files with the project's own Jest.
'use strict';
const { batchRequest, main, send } = require('../batch/channel.cjs');
const { actAsRunner } = require('../batch/main-process.cjs');
const { awaitTurn, probe } = require('../batch/probe.cjs');
const { core, load, runCommand } = require('./installed.cjs');
const Sequencer = require('./sequencer.cjs');
const { followGlobalHooks } = require('./transforms.cjs');

/** @typedef {import('../batch/channel.cjs').BatchRequest} BatchRequest */
/** @typedef {import('./sequencer.cjs').JestTest} JestTest */

/**
 * Jest's file map reads every file, which must not count. What it decides (which mocks and packages there are) is a
 * dependency of its own.
 * @param {any[]} configs
 */
function hideFileMaps(configs) {
  // Then any file may give itself a name to be imported by.
  if (configs.some(({ haste }) => haste.hasteImplModulePath)) return;
  const Runtime = core('jest-runtime').default;
  const { createHasteMap } = Runtime;
  Runtime.createHasteMap = async (/** @type {any} */ config, /** @type {unknown} */ options) => {
    send({ type: 'mapped', roots: config.roots });
    probe.ignore({ path: config.cacheDirectory });
    const map = await createHasteMap(config, options);
    const build = map.build.bind(map);
    return Object.assign(map, { build: () => probe.aside(build) });
  };
}

/**
 * Lets a coverage report be made only if it would be true. It reads every source, which must not count.
 * @param {any} globalConfig
 * @param {BatchRequest} batch
 */
function arrangeCoverage(globalConfig, { whole }) {
  if (!globalConfig.collectCoverage) return;
  send({ type: 'coverage', reported: whole });
  globalConfig.collectCoverage = whole;
  const { prototype } = core('@jest/reporters').CoverageReporter;
  const { onRunComplete } = prototype;
  prototype.onRunComplete = function (/** @type {unknown[]} */ ...args) {
    return probe.aside(() => onRunComplete.apply(this, args));
  };
}

/**
 * The batch's tests among those that Jest found: longest first, unless the project has an order of its own.
 * @param {JestTest[]} found
 * @param {string} sequencer the project's
 * @param {BatchRequest} batch
 * @param {unknown} globalConfig
 */
async function arrange(found, sequencer, { files, times }, globalConfig) {
  const places = new Map(files.map((file, place) => [file, place]));
  const tests = found.filter((test) => places.has(test.path));
  tests.sort((a, b) => Number(places.get(a.path)) - Number(places.get(b.path)));
  // By these Jest decides whether workers are worth starting.
  for (const test of tests) test.duration = times[test.path];
  send({ type: 'planned', files: tests.map((test) => test.path) });
  if (sequencer === core.resolve('@jest/test-sequencer', { paths: [core.resolve('jest-config')] })) return tests;
  const Own = await core('jest-util').requireOrImportModule(sequencer);
  return new Own({ contexts: [...new Set(tests.map((test) => test.context))], globalConfig }).sort(tests);
}

main(async () => {
  const stop = actAsRunner();
  load();
  awaitTurn();
  const batch = batchRequest();
  await runCommand(async ({ globalConfig, configs }) => {
    stop();
    const { testSequencer } = globalConfig;
    Sequencer.install(globalConfig, (found) => arrange(found, testSequencer, batch, globalConfig));
    Object.assign(globalConfig, {
      maxWorkers: Math.min(globalConfig.maxWorkers, batch.workers),
      reporters: [[require.resolve('./reporter.cjs'), {}]],
      // tcm needs a verdict for each file, and its output apart from the others'.
      bail: 0,
      verbose: false,
      // The reads of threads can't be told apart.
      workerThreads: false,
    });
    configs.forEach((config, index) => {
      if (config.runtime) probe.doubt('unsupported', 'a `runtime` in the configuration of Jest');
      else config.runtime = require.resolve('./runtime.cjs');
      Object.assign(config, { tcmProject: index, verbose: false });
    });
    if (batch.chosen && configs.length === 1) {
      const testRegex = batch.files.map((file) => `^${file.replace(/[^\w/]/g, '\\$&')}$`);
      Object.assign(configs[0], { testRegex, testMatch: [], testPathIgnorePatterns: [] });
    }
    hideFileMaps(configs);
    arrangeCoverage(globalConfig, batch);
    await followGlobalHooks({ globalConfig, configs });
  });
  // Jest ends its workers by force. A file that runs alone, in this process, must not hang where it would not there.
  process.exit();
});
