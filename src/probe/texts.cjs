// Which file a script came from, and what text V8 compiled for it.
'use strict';

const fs = require('node:fs');
const { replace } = require('./disguise.cjs');
const { own } = require('./inputs-env.cjs');
const inputs = require('./inputs.cjs');
const session = require('./session.cjs');

const ASSETS = __dirname.slice(0, -'probe'.length);
const Module = /** @type {any} */ (module.constructor);
const { moduleLoadList } = /** @type {any} */ (process);

/** @typedef {(url: string, hooked: boolean) => string | undefined} Transformer `hooked`: not by Node alone. */
/** @typedef {{ text: string, via?: string, byRunner?: boolean }} Compiled */

/** @type {Map<string, Compiled[]>} By path: what a runner said that it compiles. */
const announced = new Map();
/** @type {Transformer} */
let transformerOf = () => undefined;
let hooksRegistered = false;
/** @type {Set<string>} The paths that were required under a hook, which may be gone by now. */
const hookedPaths = new Set();

/** What a require hook replaces. */
const loaderParts = () => [
  fs.readFileSync,
  Module.wrap,
  Module.prototype._compile,
  ...Object.values(Module._extensions),
];
const plainLoader = loaderParts();

if (Module.registerHooks) {
  replace(Module, 'registerHooks', (registerHooks) => (hooks) => {
    hooksRegistered = true;
    return registerHooks(hooks);
  });
}

/**
 * The file that a script's URL or file name stands for, unless it is none or belongs to a dependency.
 * @param {string} url
 */
function ownPath(url) {
  let path = url;
  if (url.startsWith('file:///')) {
    path = url.slice('file://'.length).replace(/[?#].*/s, '');
    if (path.includes('%')) path = require('node:querystring').unescape(path);
  }
  if (!path.startsWith('/') || path.startsWith(ASSETS)) return undefined;
  const home = [own.TCM_COMMAND_FOLDER, own.TCM_ROOT].find((folder) => path.startsWith(`${folder}/`));
  if (path.includes('/node_modules/', home?.length)) return undefined;
  // A runner's file name may end in a query, which Node escapes as if it were part of the name.
  return path.includes('?') && !inputs.unseen(() => fs.existsSync(path)) ? path.replace(/\?[^/]*$/, '') : path;
}

/**
 * Whether something may have changed a file's text on its way to V8.
 * @param {string} path
 */
function mayBeHooked(path) {
  return (
    hooksRegistered ||
    hookedPaths.has(path) ||
    moduleLoadList.includes('NativeModule internal/modules/esm/hooks') ||
    Object.hasOwn(Module._cache[path] ?? {}, '_compile') ||
    loaderParts().some((part, index) => part !== plainLoader[index])
  );
}

/** @param {string} path that `require` is about to load */
function noteLoading(path) {
  if (mayBeHooked(path)) hookedPaths.add(path);
}

/**
 * The text of a script, unless Node's own loader read it. The host then only checks its length against the file's.
 * @param {{ id: string, url: string, length: number }} script
 * @param {string} path
 * @returns {Partial<Compiled>}
 */
function compiledText({ id, url, length }, path) {
  const candidates = announced.get(path)?.filter(({ text }) => text.length === length) ?? [];
  if (candidates.length === 1) return candidates[0];
  const hooked = mayBeHooked(path);
  const via = transformerOf(url, hooked);
  if (!via && !hooked && candidates.length === 0) return {};
  const text = session.source(id);
  return candidates.find((candidate) => candidate.text === text) ?? { text, via };
}

/**
 * @param {string} path
 * @param {Compiled} compiled
 */
function announce(path, compiled) {
  const known = announced.get(path) ?? [];
  if (!known.some(({ text, via }) => text === compiled.text && via === compiled.via)) {
    announced.set(path, [...known, compiled]);
  }
}

/**
 * Names the transformer whose output V8 compiles from now on, for all files or for each by its URL.
 * @param {string | Transformer} via
 */
function transformedBy(via) {
  transformerOf = typeof via === 'string' ? () => via : via;
}

module.exports = { announce, announced, compiledText, noteLoading, ownPath, transformedBy };
//# sourceURL=tcm:probe/texts
