// A worker of Vitest 4 asks the main process for each module in turn, though the answer mostly names a file that is
// there already. So the first answer for a test file offers all such modules that it leads to, as Vitest 5 does itself.
'use strict';
const { readFileSync, statSync } = require('node:fs');
const { setImmediate: nextTurn } = require('node:timers/promises');
const { isOwn, probe } = require('../batch/probe.cjs');
const { withoutSourceMap } = require('../batch/texts.cjs');

const MOCKS = /\.(doM|m)ock\(/;
const AFTER_CODE = '\n//# ';

/**
 * @typedef {object} Offer
 * @property {{ file: string, id: string, url: string }} module
 * @property {string} tmp the file with its code, and then its source map
 * @property {number} codeBytes
 * @property {number} [savedAt] when its source was, if it was transformed before any worker asked
 */

/** @type {WeakMap<object, Offer>} By the result of a transform. */
const known = new WeakMap();
/** @type {WeakMap<object, number | undefined>} The `savedAt` of each module that was transformed ahead. */
const ahead = new WeakMap();

/** @param {string} file */
function savedAt(file) {
  return probe.unseen(() => statSync(file, { throwIfNoEntry: false })?.ctimeMs);
}

/**
 * The modules that are ready, among those that a file leads to.
 * @param {any} moduleGraph
 * @param {string} entry
 */
function offersFrom(moduleGraph, entry) {
  const reached = new Set(moduleGraph.getModulesByFile(entry));
  const offers = [];
  for (const module of reached) {
    const { file, id, url, importedModules, transformResult: result } = module;
    for (const imported of importedModules) reached.add(imported);
    const tmp = result?._vitest_tmp;
    if (!tmp || !url.startsWith('/')) continue;
    if (!known.has(result)) {
      known.set(result, {
        module: { file, id, url },
        tmp,
        codeBytes: Buffer.byteLength(withoutSourceMap(result.code)),
        savedAt: ahead.get(module),
      });
    }
    offers.push(known.get(result));
  }
  return offers;
}

/**
 * What a fetch would give. Its `code` is first read to be run, and only for a stack trace again, so that the source
 * map is mostly never decoded.
 * @param {Offer} offer
 */
function accept({ module, tmp, codeBytes }) {
  const bytes = probe.unseen(() => readFileSync(tmp));
  // The file is another if the module has been transformed anew.
  let end = bytes.toString('utf8', codeBytes, codeBytes + AFTER_CODE.length) === AFTER_CODE ? codeBytes : undefined;
  return {
    ...module,
    invalidate: false,
    get code() {
      const text = bytes.toString('utf8', 0, end);
      end = undefined;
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
        const imported = moduleGraph.urlToModuleMap.get(url);
        if (imported && !imported.transformResult && isOwn(imported.file)) ahead.set(imported, savedAt(imported.file));
        if (!imported?.transformResult?._vitest_tmp) await fetch(url, module.file);
        await visit(moduleGraph.urlToModuleMap.get(url));
      }),
    );
  await visit(moduleGraph.getModuleById(entry));
}

/** @param {any} project in the main process */
function makeOffers(project) {
  const { _fetcher: fetch } = project;
  project._fetcher = async (/** @type {any[]} */ ...args) => {
    const [url, entry, environment, hasFiles, options] = args;
    const { moduleGraph } = environment;
    const outdated = options?.isOutdated && moduleGraph.urlToModuleMap.get(url);
    if (ahead.delete(outdated)) moduleGraph.updateModuleTransformResult(outdated, null);
    const answer = await fetch(...args);
    if (!(hasFiles && options?.entries)) return answer;
    // A mock may stand in for a module that is slow to transform, or can't be.
    const mayMock = (/** @type {string} */ file) =>
      MOCKS.test(moduleGraph.getModuleById(file)?.transformResult?.code ?? '');
    if (!options.entries.some(mayMock)) {
      await prepare(moduleGraph, entry, (imported, importer) => fetch(imported, importer, environment, true));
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
    if (offer) {
      offered.delete(environment + url);
      // An earlier import may have written this one.
      const isOutdated = offer.savedAt !== undefined && offer.savedAt !== savedAt(offer.module.file);
      if (isOutdated) return rpc.fetch(url, importer, environment, { ...options, isOutdated }, ...rest);
      // As with an answer, the event loop gets a turn.
      return nextTurn(accept(offer));
    }
    if (!unasked.delete(importer)) return rpc.fetch(...args);
    const { offers = [], ...answer } = await rpc.fetch(url, importer, environment, { ...options, entries }, ...rest);
    for (const each of offers) offered.set(environment + each.module.url, each);
    return answer;
  }
  state.rpc = new Proxy(rpc, { get: (_, name) => (name === 'fetch' ? fetch : rpc[name]) });
}

module.exports = { makeOffers, takeOffers };
