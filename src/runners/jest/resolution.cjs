// Follows how Jest resolves imports: which paths it tries, and which modules go where their source does not show.
'use strict';
const { realpathSync } = require('node:fs');
const { isBuiltin } = require('node:module');
const path = require('node:path');
const { look, lookAround, packageOf, upwards } = require('../batch/candidates.cjs');
const { isOwn, probe } = require('../batch/probe.cjs');
const { core } = require('./installed.cjs');
const { share, shareAsync } = require('./sharing.cjs');

const Resolver = core('jest-resolve').default;

/**
 * @param {string} name
 * @param {{ basedir: string, extensions?: string[], moduleDirectory?: string[], paths?: string[] }} options
 */
function showCandidates(name, { basedir, extensions = [], moduleDirectory = ['node_modules'], paths = [] }) {
  if (/^[./]/.test(name)) {
    const file = path.resolve(basedir, name);
    if (isOwn(file)) lookAround(file, extensions);
    return;
  }
  const folders = upwards(basedir).flatMap((above) => moduleDirectory.map((folder) => path.resolve(above, folder)));
  for (const folder of [...folders, ...paths].filter(look)) {
    const isPackages = path.basename(folder) === 'node_modules';
    if (isPackages) look(path.join(folder, packageOf(name)));
    if (!isPackages || isOwn(basedir)) lookAround(path.join(folder, name), isPackages ? ['.js'] : extensions);
  }
}

/**
 * Whether an import's text would lead a reader to another module than the one that it got.
 * @param {string} from
 * @param {string} name
 * @param {string} file
 */
function isRedirected(from, name, file) {
  const folder = path.dirname(from);
  if (/^[./]/.test(name)) return !file.startsWith(path.resolve(folder, name).replace(/\.[cm]?jsx?$/, ''));
  if (isBuiltin(name)) return true;
  const installed = upwards(folder)
    .map((above) => path.join(above, 'node_modules', packageOf(name)))
    .find(look);
  return installed !== undefined && !file.startsWith(`${realpathSync(installed)}/`);
}

/**
 * Counts all the exports of a module that a package imports, or that stands in for another.
 * @param {string} method of the resolver, which takes the importer and the name
 */
function watchResults(method) {
  const resolve = Resolver.prototype[method];
  Resolver.prototype[method] = function (
    /** @type {string} */ from,
    /** @type {string} */ name,
    /** @type {unknown} */ options,
  ) {
    /** @param {string | null} file */
    const note = (file) => {
      if (file && isOwn(file) && (!isOwn(from) || probe.shared(() => isRedirected(from, name, file))))
        probe.escape(file);
      return file;
    };
    const result = resolve.call(this, from, name, options);
    return result instanceof Promise ? result.then(note) : note(result);
  };
}

function followResolution() {
  const { findNodeModule, findNodeModuleAsync } = Resolver;
  Resolver.findNodeModule = (/** @type {string} */ name, /** @type {any} */ options) => {
    showCandidates(name, options);
    return findNodeModule.call(Resolver, name, options);
  };
  // Only a project's own resolver can differ when it is awaited.
  Resolver.findNodeModuleAsync = async (/** @type {string} */ name, /** @type {any} */ options) => {
    if (!options.resolver) return Resolver.findNodeModule(name, options);
    showCandidates(name, options);
    return findNodeModuleAsync.call(Resolver, name, options);
  };
  share(Resolver, 'findNodeModule');
  share(Resolver, 'unstable_shouldLoadAsEsm');
  shareAsync(Resolver, 'findNodeModuleAsync');
  for (const method of ['resolveModule', 'resolveStubModuleName']) [method, `${method}Async`].forEach(watchResults);
}

module.exports = { followResolution };
