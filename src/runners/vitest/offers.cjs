// A worker of Vitest 4 asks the main process for each module in turn, though the answer mostly names a file that is
// there already. So the first answer for a test file offers all such modules that it leads to, as Vitest 5 does itself.
'use strict';
const { closeSync, openSync, readFileSync, readSync } = require('node:fs');
const { setImmediate: nextTurn } = require('node:timers/promises');
const { probe } = require('../batch/probe.cjs');
const { withoutSourceMap } = require('../batch/texts.cjs');

const MOCKS = /\.(doM|m)ock\(/;
const AFTER_CODE = '\n//# ';

/**
 * @typedef {object} Offer
 * @property {{ file: string, id: string, url: string }} module
 * @property {string} tmp the file with its code, and then its source map
 * @property {number} codeBytes
 */

/** @type {WeakMap<object, Offer>} By the result of a transform. */
const known = new WeakMap();

/**
 * The modules that are ready, among those that a file leads to.
 * @param {any} moduleGraph
 * @param {string} entry
 */
function offersFrom(moduleGraph, entry) {
  const reached = new Set(moduleGraph.getModulesByFile(entry));
  const offers = [];
  for (const { file, id, url, importedModules, transformResult: result } of reached) {
    for (const imported of importedModules) reached.add(imported);
    const tmp = result?._vitest_tmp;
    if (!tmp || !url.startsWith('/')) continue;
    if (!known.has(result)) {
      known.set(result, {
        module: { file, id, url },
        tmp,
        codeBytes: Buffer.byteLength(withoutSourceMap(result.code)),
      });
    }
    offers.push(known.get(result));
  }
  return offers;
}

/**
 * @param {Offer} offer
 * @returns {string | undefined} nothing if the module has been transformed anew
 */
function readCode({ tmp, codeBytes }) {
  const [fd, start] = [openSync(tmp, 'r'), Buffer.alloc(codeBytes + AFTER_CODE.length)];
  readSync(fd, start);
  closeSync(fd);
  return start.toString('utf8', codeBytes) === AFTER_CODE ? start.toString('utf8', 0, codeBytes) : undefined;
}

/**
 * What a fetch would give. Its `code` is first read to be run, and only for a stack trace again, so that the source
 * map can mostly stay on the disk.
 * @param {Offer} offer
 */
function accept(offer) {
  let code = probe.unseen(() => readCode(offer));
  /** @type {string | undefined} */
  let whole;
  return {
    ...offer.module,
    invalidate: false,
    get code() {
      const text = code ?? (whole ??= probe.unseen(() => readFileSync(offer.tmp, 'utf8')));
      code = undefined;
      return text;
    },
  };
}

/**
 * Transforms side by side all that an entry is sure to load, which its worker would ask for one by one.
 * @param {any} moduleGraph
 * @param {string} entry
 * @param {(url: string, importer: string) => Promise<unknown>} fetch
 */
async function prepare(moduleGraph, entry, fetch) {
  const seen = new Set();
  /** @type {(module: any) => Promise<unknown>} */
  const visit = (module) =>
    Promise.allSettled(
      (module?.transformResult?.deps ?? []).map(async (/** @type {string} */ url) => {
        if (!url.startsWith('/') || seen.has(url)) return;
        seen.add(url);
        if (!moduleGraph.urlToModuleMap.get(url)?.transformResult?._vitest_tmp) await fetch(url, module.file);
        await visit(moduleGraph.urlToModuleMap.get(url));
      }),
    );
  await visit(moduleGraph.getModuleById(entry));
}

/** @param {any} project in the main process */
function makeOffers(project) {
  const { _fetcher: fetch } = project;
  project._fetcher = async (/** @type {any[]} */ ...args) => {
    const [, entry, environment, hasFiles, options] = args;
    const answer = await fetch(...args);
    if (!(hasFiles && options?.entries)) return answer;
    const { moduleGraph } = environment;
    // A mock may stand in for a module that is slow to transform, or can't be.
    const mayMock = (/** @type {string} */ file) =>
      MOCKS.test(moduleGraph.getModuleById(file)?.transformResult?.code ?? '');
    if (!options.entries.some(mayMock)) {
      await prepare(moduleGraph, entry, (url, importer) => fetch(url, importer, environment, true));
    }
    return { ...answer, offers: offersFrom(moduleGraph, entry) };
  };
}

/**
 * @param {any} state Vitest's, for this worker
 * @param {string[]} entries the test file and its set-up files
 */
function takeOffers(state, entries) {
  const { rpc } = state;
  const unasked = new Set(entries);
  /** @type {Map<string, Offer>} By environment and URL. */
  const offered = new Map();

  /** @param {any[]} args */
  async function fetch(...args) {
    const [url, importer, environment, options, ...rest] = args;
    const offer = offered.get(environment + url);
    // As with an answer, the event loop gets a turn.
    if (offer && offered.delete(environment + url)) return nextTurn(accept(offer));
    if (!unasked.delete(importer)) return rpc.fetch(...args);
    const { offers = [], ...answer } = await rpc.fetch(url, importer, environment, { ...options, entries }, ...rest);
    for (const each of offers) offered.set(environment + each.module.url, each);
    return answer;
  }
  state.rpc = new Proxy(rpc, { get: (_, name) => (name === 'fetch' ? fetch : rpc[name]) });
}

module.exports = { makeOffers, takeOffers };
