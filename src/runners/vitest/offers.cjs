// A worker of Vitest 4 asks the main process for each module in turn, though the answer mostly names a file that is
// there already. So the first answer for a test file offers all such modules that it leads to, as Vitest 5 does itself.
'use strict';
const { setImmediate: nextTurn } = require('node:timers/promises');

/**
 * What a fetch would answer for each module that is ready, among those that a file leads to.
 * @param {any} moduleGraph
 * @param {string} file
 */
function offersFrom(moduleGraph, file) {
  const reached = new Set(moduleGraph.getModulesByFile(file));
  const offers = [];
  for (const { file, id, url, importedModules, transformResult } of reached) {
    const tmp = transformResult?._vitest_tmp;
    if (tmp && url.startsWith('/')) offers.push({ cached: true, file, id, tmp, url, invalidate: false });
    for (const imported of importedModules) reached.add(imported);
  }
  return offers;
}

/** @param {any} project in the main process */
function makeOffers(project) {
  const { _fetcher: fetch } = project;
  project._fetcher = async (/** @type {any[]} */ ...args) => {
    const [, importer, { moduleGraph }, , options] = args;
    const answer = await fetch(...args);
    return options?.wantsOffers ? { ...answer, offers: offersFrom(moduleGraph, importer) } : answer;
  };
}

/**
 * @param {any} state Vitest's, for this worker
 * @param {string[]} entries the test file and its set-up files
 */
function takeOffers(state, entries) {
  const { rpc } = state;
  const unasked = new Set(entries);
  /** @type {Map<string, unknown>} By environment and URL. */
  const offered = new Map();

  /** @param {any[]} args */
  async function fetch(...args) {
    const [url, importer, environment, options, ...rest] = args;
    const offer = offered.get(environment + url);
    // As with an answer, the event loop gets a turn.
    if (offered.delete(environment + url)) return nextTurn(offer);
    if (!unasked.delete(importer)) return rpc.fetch(...args);
    const asking = { ...options, wantsOffers: true };
    const { offers = [], ...answer } = await rpc.fetch(url, importer, environment, asking, ...rest);
    for (const each of offers) offered.set(environment + each.url, each);
    return answer;
  }
  state.rpc = new Proxy(rpc, { get: (_, name) => (name === 'fetch' ? fetch : rpc[name]) });
}

module.exports = { makeOffers, takeOffers };
