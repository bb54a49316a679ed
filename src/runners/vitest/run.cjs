// Runs a batch of test files with the project's own Vitest.
'use strict';
const { batchRequest, main, send } = require('../batch/channel.cjs');
const memo = require('../batch/memo.cjs');
const { awaitTurn, probe } = require('../batch/probe.cjs');
const { showCandidates } = require('./candidates.cjs');
const { follow, openFollowed } = require('./configuration.cjs');
const { makeOffers } = require('./offers.cjs');
const { allProjects, allServers, load } = require('./open.cjs');
const { Reporter } = require('./reporter.cjs');
const { Sources } = require('./sources.cjs');
const { rememberEsbuild, rememberLastStep } = require('./steps.cjs');

/** @typedef {import('../batch/channel.cjs').BatchRequest} BatchRequest */

const PRELOAD = `--require=${require.resolve('./worker.cjs')}`;
const POOLS = ['forks', 'threads', 'vmForks', 'vmThreads'];

/**
 * Gives each file a worker of its own. Files that shared modules could each be kept only with all that ran before.
 * @param {any} config of a project
 * @param {number} workers
 */
function isolate(config, workers) {
  config.isolate = true;
  config.maxWorkers = Math.min(config.maxWorkers || workers, workers);
  config.execArgv = [...(config.execArgv ?? []), PRELOAD];
}

/**
 * The same for Vitest 3, which has these options once for each pool.
 * @param {any} config of a project
 * @param {number} workers
 */
function isolatePools(config, workers) {
  config.poolOptions ??= {};
  for (const pool of POOLS) {
    const own = config.poolOptions[pool] ?? {};
    const limit = own.singleFork || own.singleThread ? 1 : (own.maxForks ?? own.maxThreads ?? config.maxWorkers);
    const count = Math.min(limit || workers, workers);
    config.poolOptions[pool] = {
      ...own,
      ...{ isolate: true, singleFork: false, singleThread: false },
      ...{ maxForks: count, maxThreads: count, minForks: 1, minThreads: 1 },
      // A worker of a vm pool is replaced only when it has outgrown its memory.
      memoryLimit: '2B',
      execArgv: [...(own.execArgv ?? []), PRELOAD],
    };
  }
}

/**
 * Narrows each project's search to the batch. The search does not count, or any new file would rerun every test.
 * @param {any} vitest
 * @param {string[]} filters
 * @param {BatchRequest} batch
 */
async function choose(vitest, filters, { files, chosen }) {
  const names = chosen ? [] : filters.map((filter) => filter.replace(/:\d+$/, ''));
  /** @type {{ testFiles: string[], typecheckTestFiles: string[] }[]} */
  const found = await probe.aside(() =>
    Promise.all(vitest.projects.map((/** @type {any} */ project) => project.globTestFiles(names))),
  );
  const wanted = new Set(files);
  const missed = new Set(files);
  for (const lists of found) {
    lists.testFiles = lists.testFiles.filter((file) => wanted.has(file));
    lists.typecheckTestFiles = lists.typecheckTestFiles.filter((file) => wanted.has(file));
    for (const file of [...lists.testFiles, ...lists.typecheckTestFiles]) missed.delete(file);
  }
  if (chosen) found[0].testFiles.push(...missed);
  found.forEach((lists, index) => (vitest.projects[index].globTestFiles = async () => lists));
}

/**
 * @param {any} BaseSequencer Vitest's, which a project's own is left to replace
 * @param {any} sequence
 * @param {string[]} files
 */
function keepOrder(BaseSequencer, sequence, files) {
  if (sequence.sequencer !== BaseSequencer) return;
  const places = new Map(files.map((file, place) => [file, place]));
  sequence.sequencer = class extends BaseSequencer {
    /** @param {any[]} specifications */
    sort(specifications) {
      return specifications.toSorted((a, b) => Number(places.get(a.moduleId)) - Number(places.get(b.moduleId)));
    }
  };
}

/**
 * Lets a coverage report be made only if it would be true. It reads every source, which must not count.
 * @param {any} vitest
 * @param {BatchRequest} batch
 */
async function arrangeCoverage(vitest, { whole }) {
  if (!vitest.config.coverage.enabled) return;
  send({ type: 'coverage', reported: whole });
  if (!whole) {
    for (const { config } of allProjects(vitest)) config.coverage.enabled = false;
    return;
  }
  const provider = await vitest.initCoverageProvider();
  for (const method of ['clean', 'generateCoverage', 'reportCoverage']) {
    const work = provider[method].bind(provider);
    provider[method] = (/** @type {unknown} */ first, /** @type {unknown} */ second) =>
      probe.aside(async () => work(first, second));
  }
}

main(async () => {
  follow();
  probe.ignore({ path: memo.folder });
  rememberEsbuild();
  await load();
  awaitTurn();
  const batch = batchRequest();
  const reporter = new Reporter();
  // tcm has chosen the files, and needs a verdict for each.
  const { api, vitest, filters, major } = await openFollowed({ reporters: [reporter], bail: 0, shard: undefined });
  Object.assign(vitest.config, { changed: undefined, related: undefined });
  const limit = Math.min(vitest.config.maxWorkers || Infinity, batch.workers);
  for (const { config } of allProjects(vitest)) {
    (major === 3 ? isolatePools : isolate)(config, limit);
    if (config.browser?.enabled) probe.doubt('unsupported', 'tests that run in a browser');
  }
  keepOrder(api.BaseSequencer, vitest.config.sequence, batch.files);
  await choose(vitest, filters, batch);
  await arrangeCoverage(vitest, batch);

  // Threads hand their reads to a pool that all of them share.
  const pools = vitest.projects.flatMap((/** @type {any} */ { config }) => [config.pool, config.poolMatchGlobs ?? []]);
  probe.sharing(/threads/i.test(pools.join()));
  if (parseInt(api.viteVersion) >= 8) {
    for (const vite of allServers(vitest)) Object.values(vite.environments).forEach(showCandidates);
  }
  rememberLastStep(vitest);
  if (major === 4) vitest.projects.forEach(makeOffers);
  const sources = new Sources(vitest);
  reporter.beforeFinish = () => sources.report();
  try {
    await vitest.start(filters);
    sources.report();
  } finally {
    await vitest.close();
  }
  process.exit();
});
