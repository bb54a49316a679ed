// A worker of Vitest 4 asks the main process for each module in turn, though the answer mostly names a file that is
// there already. So the first answer for a test file offers all such modules that it leads to, as Vitest 5 does itself.
'use strict';
const { closeSync, fstatSync, openSync, readSync } = require('node:fs');
const { setImmediate: nextTurn } = require('node:timers/promises');
const { probe } = require('../batch/probe.cjs');
const { withoutSourceMap } = require('../batch/texts.cjs');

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
      const codeBytes = Buffer.byteLength(withoutSourceMap(result.code));
      known.set(result, { module: { file, id, url }, tmp, codeBytes });
    }
    offers.push(known.get(result));
  }
  return offers;
}

/**
 * `readFileSync` would go through functions of `fs` that a test may have mocked.
 * @param {string} file
 */
function readBytes(file) {
  const fd = openSync(file, 'r');
  const bytes = Buffer.allocUnsafe(fstatSync(fd).size);
  const length = readSync(fd, bytes);
  closeSync(fd);
  return bytes.subarray(0, length);
}

/**
 * What a fetch would give. Its `code` is first read to be run, and only for a stack trace again, so that the source
 * map is mostly never decoded.
 * @param {Offer} offer
 */
function accept({ module, tmp, codeBytes }) {
  const bytes = probe.unseen(() => readBytes(tmp));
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

/** @param {any} project in the main process */
function makeOffers(project) {
  const { _fetcher: fetch } = project;
  /** @type {Set<string>} The modules whose files are written, by environment and URL. */
  const written = new Set();
  project._fetcher = async (/** @type {any[]} */ ...args) => {
    const [url, importer, { moduleGraph, name }, wantsFile, options, ...rest] = args;
    // Until then the code goes in the answer, so that no worker waits for the disk.
    const isEarly = wantsFile && !written.has(name + url);
    const answer = await fetch(url, importer, args[2], wantsFile && !isEarly, options, ...rest);
    const noteWritten = () => written.add(name + url);
    if (isEarly && answer.code) fetch(...args).then(noteWritten, noteWritten);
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
  /** @type {Map<string, Offer>} By environment and URL. */
  const offered = new Map();

  /** @param {any[]} args */
  async function fetch(...args) {
    const [url, importer, environment, options, ...rest] = args;
    const offer = offered.get(environment + url);
    offered.delete(environment + url);
    // As with an answer, the event loop gets a turn.
    if (offer) return nextTurn(accept(offer));
    if (!unasked.delete(importer)) return rpc.fetch(...args);
    const asking = { ...options, wantsOffers: true };
    const { offers = [], ...answer } = await rpc.fetch(url, importer, environment, asking, ...rest);
    for (const each of offers) offered.set(environment + each.module.url, each);
    return answer;
  }
  state.rpc = new Proxy(rpc, { get: (_, name) => (name === 'fetch' ? fetch : rpc[name]) });
}

module.exports = { makeOffers, takeOffers };
