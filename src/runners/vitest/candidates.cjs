// The paths that Vite's resolver may try for an import, where it can't be seen trying them.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { look, lookAround, packageOf, upwards } = require('../batch/candidates.cjs');
const { isOwn } = require('../batch/probe.cjs');
const { fileOf } = require('./wrapper.cjs');

const SCRIPT_EXTENSIONS = ['.js', '.jsx', '.cjs', '.mjs', '.ts', '.tsx', '.cts', '.mts'];

/**
 * A tsconfig and those that it extends or refers to, as texts by their paths. They may have comments.
 * @param {string} file
 * @param {Map<string, string>} found
 */
function tsconfigsFrom(file, found = new Map()) {
  if (found.has(file) || !fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return found;
  const text = fs.readFileSync(file, 'utf8');
  found.set(file, text);
  for (const [, other] of text.matchAll(/"(?:extends|path)"\s*:\s*\[?\s*"(\.[^"]*)"/g)) {
    const named = path.resolve(file, '..', other);
    for (const ending of ['', '.json', '/tsconfig.json']) tsconfigsFrom(named + ending, found);
  }
  return found;
}

/**
 * The paths that `paths` and `baseUrl` could make of an import.
 * @param {Map<string, string>} tsconfigs
 * @param {string} name
 */
function mappedPaths(tsconfigs, name) {
  const entries = [...tsconfigs];
  const bases = entries.flatMap(([file, text]) => [
    path.dirname(file),
    path.resolve(file, '..', /"baseUrl"\s*:\s*"([^"]*)"/.exec(text)?.[1] ?? '.'),
  ]);
  const targets = entries
    .flatMap(([, text]) => [...text.matchAll(/"([^"*]*)(\*?)[^"]*"\s*:\s*\[([^\]]*)\]/g)])
    .filter(([, prefix, star]) => (star ? name.startsWith(prefix) : name === prefix))
    .flatMap(([, prefix, , list]) =>
      [...list.matchAll(/"([^"]*)"/g)].map(([, target]) => target.replace('*', () => name.slice(prefix.length))),
    );
  return [...new Set(bases)].flatMap((base) => [name, ...targets].map((target) => path.resolve(base, target)));
}

/**
 * Has the probe see the candidates of each import that an environment of Vite's resolves.
 * @param {any} environment
 */
function showCandidates({ pluginContainer, config }) {
  const extensions = [...new Set([...config.resolve.extensions, ...SCRIPT_EXTENSIONS])];
  /** @type {Map<string, Map<string, string>>} */
  const tsconfigs = new Map();

  /** @param {string} file an import of `x.js` may mean `x.ts` */
  const lookNear = (file) => lookAround(file.replace(/\.[cm]?[jt]sx?$/, ''), extensions);

  /**
   * @param {string} name
   * @param {string} folder the importer's
   */
  function lookForImport(name, folder) {
    if (name.startsWith('.')) return lookNear(path.resolve(folder, name));
    for (const above of upwards(folder)) {
      if (look(`${above}/node_modules`)) look(`${above}/node_modules/${packageOf(name)}`);
      const file = path.join(above, 'tsconfig.json');
      if (!config.resolve.tsconfigPaths || !look(file)) continue;
      if (!tsconfigs.has(file)) tsconfigs.set(file, tsconfigsFrom(file));
      mappedPaths(/** @type {Map<string, string>} */ (tsconfigs.get(file)), name).forEach(lookNear);
    }
  }

  const { resolveId } = pluginContainer;
  /** @type {(id: string, importer?: string, options?: unknown) => Promise<unknown>} */
  pluginContainer.resolveId = async (id, importer, options) => {
    const name = fileOf(id.startsWith('file:///') ? fileURLToPath(id) : id.replace(/^\/@fs(?=\/)/, ''));
    if (!/^[\0/]|^\w+:/.test(name) && importer && isOwn(importer)) lookForImport(name, path.dirname(fileOf(importer)));
    const resolved = await resolveId.call(pluginContainer, id, importer, options);
    // A worker asks for a computed import by its path, from Vite's root or from the system's.
    if (!resolved && name.startsWith('/')) [path.join(config.root, name), name].filter(isOwn).forEach(lookNear);
    if (resolved && isOwn(resolved.id)) {
      // An alias, or a package's `imports`, may have led here.
      const file = fileOf(resolved.id);
      lookNear(file);
      if (path.parse(file).name === 'index') lookNear(path.dirname(file));
      for (const above of upwards(path.dirname(file))) look(path.join(above, 'tsconfig.json'));
    }
    return resolved;
  };
}

module.exports = { showCandidates };
