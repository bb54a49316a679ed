// Notes the codebase's modules that a package loads. What it does with their exports can't be followed.
// Resolution is watched and not loading, which would add a frame to the stack of every module's top level.
'use strict';

const { subscribe } = require('node:diagnostics_channel');
const fs = require('node:fs');
const { replace } = require('./disguise.cjs');
const { before, binding, callersOf, unseen } = require('./inputs-channel.cjs');
const { lookAtBuiltIns } = require('./meddling.cjs');
const { noteLoading, ownPath } = require('./texts.cjs');

const Module = /** @type {any} */ (module.constructor);
const { existsSync, realpathSync } = fs;
const { apply } = Reflect;
const FRAMES = 24;
const INTERNAL = /^(node|tcm):/;
const SEARCH_FROM_PACKAGE = /\/node_modules\/.*\/node_modules\//;

/** @type {Set<string>} Files, and folders with a closing slash. */
const escaped = new Set();

/** @param {NodeJS.CallSite} frame */
const fileOf = (frame) => frame.getScriptNameOrSourceURL() ?? '';
/** @param {NodeJS.CallSite} frame */
const isRequire = (frame) =>
  fileOf(frame) === 'node:internal/modules/cjs/loader' &&
  /_load$/.test(`${frame.getFunctionName() ?? frame.getMethodName()}`);
/** @param {NodeJS.CallSite} frame */
const isImport = (frame) => fileOf(frame) === 'node:internal/modules/esm/utils';

/**
 * Whether the code that asked for a module is not the codebase's. The frames above the loader's entry are hooks.
 * @param {NodeJS.CallSite[]} frames
 * @param {(frame: NodeJS.CallSite) => boolean} isEntry
 */
function askedByPackage(frames, isEntry) {
  const entry = frames.findIndex(isEntry);
  const asker = frames.slice(entry).find((frame) => frame.isEval() || (fileOf(frame) && !INTERNAL.test(fileOf(frame))));
  return entry >= 0 && asker !== undefined && !asker.isAsync() && !ownPath(fileOf(asker));
}

/**
 * Says that a module's exports went to code which can't be followed.
 * @param {string} filename a path or a URL
 */
function escape(filename) {
  const path = ownPath(filename);
  if (path) escaped.add(path);
}

/** @param {unknown} file */
const isOwn = (file) => typeof file === 'string' && ownPath(file);

/** @type {Set<string>} The files that a module of the codebase required, which a test file is not. */
const required = new Set();

/**
 * @param {string} file
 * @param {NodeJS.Module} [parent]
 */
function beforeLoad(file, parent) {
  noteLoading(file);
  if (!parent || parent.loaded || !required.has(parent.filename)) lookAtBuiltIns();
  if (isOwn(parent?.filename)) required.add(file);
}

function watchRequires() {
  replace(
    Module,
    '_resolveFilename',
    (resolve) =>
      function resolving(...args) {
        const file = apply(resolve, this, args);
        if (!isOwn(file)) return file;
        if (!Module._cache[file]) beforeLoad(file, args[1]);
        if (!escaped.has(file) && askedByPackage(callersOf(resolving, FRAMES), isRequire)) escape(file);
        return file;
      },
  );
}

/** The ES module resolver ends each search with `realpathSync`. A static import leaves no frame, only its search. */
function watchImports() {
  let searchedFromPackage = false;
  const calls = binding('fs');
  const { internalModuleStat } = calls;
  calls.internalModuleStat = function (/** @type {string[]} */ ...args) {
    searchedFromPackage ||= SEARCH_FROM_PACKAGE.test(args[args.length - 1]);
    return apply(internalModuleStat, this, args);
  };
  replace(fs, 'realpathSync', (realpath) => {
    /** @type {(this: unknown, ...args: unknown[]) => string} */
    function resolving(...args) {
      const linkedFromPackage = searchedFromPackage && `${args[0]}`.includes('/node_modules/');
      searchedFromPackage = false;
      const file = apply(realpath, this, args);
      if (!isOwn(file)) return file;
      const callers = callersOf(resolving, FRAMES);
      if (callers.some(isImport)) lookAtBuiltIns();
      if (linkedFromPackage || askedByPackage(callers, isImport)) escape(file);
      return file;
    }
    return Object.assign(resolving, realpath);
  });
}

/**
 * The folder of the codebase in which a package's import of another package ends, if any.
 * @param {string} specifier
 * @param {string} importer its URL
 */
function linkedFolder(specifier, importer) {
  const name = /^(@[^/]+\/)?[^/.#:][^/:]*(?=\/|$)/.exec(specifier)?.[0];
  if (!name) return undefined;
  /** @type {string[]} */
  const folders = Module._nodeModulePaths(require('node:url').fileURLToPath(importer));
  const found = folders.map((folder) => `${folder}/${name}`).find((folder) => existsSync(folder));
  return found && `${realpathSync.native(found)}/`;
}

/** Under `module.register`, imports are resolved on a thread of their own, and only the question can be seen. */
function watchHooksThread() {
  const look = (/** @type {{ method: string, args: string[] }} */ { method, args: [specifier, importer] }) => {
    if (method === 'resolve') lookAtBuiltIns();
    if (method !== 'resolve' || !importer?.startsWith('file:') || ownPath(importer)) return;
    escape(unseen(() => linkedFolder(`${specifier}`, importer)) ?? `${specifier}`);
  };
  subscribe('worker_threads', (/** @type {any} */ { worker }) => {
    if (worker.constructor.name === 'InternalWorker') replace(worker, 'postMessage', before(look));
  });
}

/** The paths that escaped since the last call. */
function takeEscaped() {
  const paths = [...escaped];
  escaped.clear();
  return paths;
}

watchRequires();
watchImports();
watchHooksThread();

module.exports = { escape, takeEscaped };
//# sourceURL=tcm:probe/escapes
