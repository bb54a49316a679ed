// Preloaded into each of Vitest's workers. A worker runs one test file, so its life is that file's section.
'use strict';
const { MessagePort, isMainThread, threadId } = require('node:worker_threads');
const { batchRequest, send } = require('../batch/channel.cjs');
const { isOwn, probe, touch } = require('../batch/probe.cjs');
const { withoutCounters } = require('../batch/texts.cjs');
const { hurry } = require('./hurry.cjs');
const { takeOffers } = require('./offers.cjs');
const { beforeModules, fileOf, formatVia } = require('./wrapper.cjs');

const COMMONJS_EXPORTS = /\bmodule\.exports\b|\bexports[.[]/;
const STATIC_IMPORT = /__vite_ssr_import__\(["'](?:\/@fs)?(\/[^"']*)/g;

const batch = batchRequest();
const { pid } = process;
const endHurry = hurry();

/** @type {string | undefined} */
let testFile;
/** @type {string | undefined} */
let depth;
let isOpen = false;
/** @type {Map<string, string>} */
const texts = new Map();
/** @type {Set<string>} The ends of the paths that modules other than the test file import at their top level. */
const imported = new Set();

function begin() {
  isOpen = true;
  probe.begin(/** @type {string} */ (testFile), depth);
}

/** @param {any} state Vitest's, for this worker */
function adopt(state) {
  endHurry();
  const [file] = state.ctx.files;
  testFile = file.filepath ?? file;
  depth = batch.depths[/** @type {string} */ (testFile)];
  if (!state.config.inspector?.enabled) takeOffers(state, [testFile, ...state.config.setupFiles]);
  begin();
  // Vitest 3 tears fixtures down in a task of its own, after the file's.
  state.onCleanup?.(() => isOpen || begin());
}

/**
 * Whether a message lets the main process end this worker, which then has no time to report.
 * @param {any} message
 */
function isLast(message) {
  if (typeof message !== 'object' || message === null) return false;
  const isTinypoolsResponse = 'taskId' in message && 'usedMemory' in message;
  return isTinypoolsResponse || (message.__vitest_worker_response__ && message.type === 'stopped');
}

function tellOfReport() {
  try {
    probe.unseen(() => send({ type: 'reported', file: testFile, pid, threadId }));
  } catch {
    // The test has mocked `fs` or changed its user. tcm then reads the report when the batch has ended.
  }
}

/**
 * @param {any} owner
 * @param {string} method that sends a message
 */
function endBeforeLast(owner, method) {
  const original = owner[method];
  if (!original) return;
  owner[method] = function (/** @type {any[]} */ ...args) {
    if (isOpen && isLast(args[0])) {
      isOpen = false;
      probe.end();
      tellOfReport();
    }
    return original.apply(this, args);
  };
}

/**
 * Whether a package that Vite serves may load a module of the codebase: by a computed name, or through an alias.
 * @param {string} text
 */
function mayLoadOwn(text) {
  const specifiers = text.matchAll(/__vite_ssr_(?:dynamic_)?import__\((?:(["'])([^"']*)\1[,)])?/g);
  return [...specifiers].some(([, , name]) => name === undefined || /^\/(?!@id\/|(.*\/)?node_modules\/)/.test(name));
}

/**
 * Whether a module is loading for the first time, for another's top level. Notes what it imports itself.
 * @param {string} file
 * @param {string} text
 */
function isNested(file, text) {
  const ends = [...file.matchAll(/\//g)].map(({ index }) => file.slice(index));
  const nested = !texts.has(file) && ends.some((end) => imported.has(end));
  if (file !== testFile) for (const [, end] of text.matchAll(STATIC_IMPORT)) imported.add(end);
  return nested;
}

beforeModules(({ id, text, head, state }) => {
  if (state && !testFile) adopt(state);
  const file = fileOf(id);
  if (!file.startsWith('/')) return;
  if (!isOpen) return touch(file);
  if (!isOwn(file) && mayLoadOwn(text)) probe.escape(`${probe.settings.root}/`);

  // Vitest turns what CommonJS exports into a default export too, where no source shows it.
  if (COMMONJS_EXPORTS.test(text)) probe.escape(file);

  // A file that is imported in another way (`?raw`) counts whole. Vitest 3 leaves the query out of the id.
  const isPlain = id === file && (texts.get(file) ?? text) === text;
  const nested = isNested(file, text);
  texts.set(file, text);
  const plain = withoutCounters(text);
  const { environment, ctx } = state;
  const via = formatVia({
    name: ctx.projectName ?? '',
    environment: environment.viteEnvironment ?? environment.transformMode ?? environment.name,
    instrumented: plain !== text,
    head,
  });
  probe.compiled(id, plain, isPlain ? via : undefined, nested);
  // A thread's reads count for the whole batch, so it leaves the file to its coverage.
  if (isMainThread || !isOwn(file) || probe.settings.depth === 'none') probe.asSource(() => touch(file));
});

if (batch.whole) require('../batch/counters.cjs').shareCounters();
endBeforeLast(process, 'send');
endBeforeLast(MessagePort.prototype, 'postMessage');

// The test's own children are not workers of Vitest's.
const option = process.execArgv.indexOf(`--require=${__filename}`);
if (option >= 0) process.execArgv.splice(option, 1);
