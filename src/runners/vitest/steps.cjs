// Most of a transform's time goes to its first step and its last, esbuild's and Vite's own. Neither reads anything but
// its arguments, so they are remembered. Every plugin still runs, and the probe sees all that it reads.
'use strict';
const fs = require('node:fs');
const { Module, createRequire } = require('node:module');
const path = require('node:path');
const { callerOf } = require('../batch/caller.cjs');
const { memo } = require('../batch/memo.cjs');
const { allServers, resolve } = require('./open.cjs');

/** The last step is taken from within Vite, whose next version may go about it otherwise. */
const NEWEST_KNOWN_VITE = 8;
const viteManifest = createRequire(resolve('vitest/package.json')).resolve('vite/package.json');

/** Call it before Vite is loaded. */
function rememberEsbuild() {
  const requireAsVite = createRequire(viteManifest);
  if (!requireAsVite(viteManifest).dependencies?.esbuild) return;
  const esbuild = requireAsVite('esbuild');
  /** @type {(code: unknown, options?: any) => Promise<unknown>} */
  const transform = (code, options) =>
    typeof code === 'string' && options?.sourcefile
      ? memo(['esbuild', options.sourcefile], [esbuild.version, code, options], () => esbuild.transform(code, options))
      : esbuild.transform(code, options);
  // A new module, since an import of the loaded one would get the exports that it had at first.
  const filename = requireAsVite.resolve('esbuild');
  const exports = { ...esbuild, transform };
  require.cache[filename] = Object.assign(new Module(filename), { filename, exports, loaded: true });
}

/** It changes with Vite's code, also by a patch that leaves its version. */
function stampOfVite() {
  const chunks = path.join(viteManifest, '../dist/node/chunks');
  return fs.existsSync(chunks) && fs.readdirSync(chunks).map((name) => fs.statSync(path.join(chunks, name)).ctimeMs);
}

/**
 * Has Vite leave out the step that rewrites a module's imports and exports. It then hands the unfinished result to its
 * module graph and returns it from an async function, so a `then` on it has every caller wait for the finished one.
 * @param {any} environment
 * @param {(module: any, unfinished: { code: string, map: unknown }) => Promise<unknown>} finish
 */
function takeLastStep({ config, moduleGraph }, finish) {
  const { invalidateModule, updateModuleTransformResult } = moduleGraph;
  let isTaken = ![...moduleGraph.idToModuleMap.values()].some((module) => module.lastInvalidationTimestamp);
  Object.defineProperty(config.dev, 'moduleRunnerTransform', {
    get: function isOn() {
      return !(isTaken && callerOf(isOn).includes('/node_modules/vite/dist/'));
    },
  });
  // An outdated result never reaches the graph, so from then on Vite takes the step itself.
  moduleGraph.invalidateModule = (/** @type {unknown[]} */ ...args) => {
    isTaken = false;
    return invalidateModule.apply(moduleGraph, args);
  };
  moduleGraph.updateModuleTransformResult = (/** @type {any} */ module, /** @type {any} */ result) => {
    const update = updateModuleTransformResult.bind(moduleGraph, module);
    if (!isTaken || !result || result.ssr) return update(result);
    const finished = finish(module, result).then((whole) => {
      if (!module.lastInvalidationTimestamp) update(whole);
      return whole;
    });
    result.then = finished.then.bind(finished);
  };
}

/**
 * The last step, with the arguments that Vite would give it.
 * @param {any} vite
 * @param {any} environment
 * @param {unknown} stamp
 * @returns {Parameters<typeof takeLastStep>[1]}
 */
function rememberedStep(vite, environment, stamp) {
  const { name, config, moduleGraph, pluginContainer, _pendingRequests: requests } = environment;
  const { transform } = pluginContainer;
  /** @type {Map<string, string>} By id: what the plugins began with, for the source map. */
  const originals = new Map();
  pluginContainer.transform = (
    /** @type {string} */ code,
    /** @type {string} */ id,
    /** @type {unknown} */ options,
  ) => {
    originals.set(id, code);
    return transform.call(pluginContainer, code, id, options);
  };
  return (module, { code, map }) => {
    const url = [...requests.keys()].find((each) => moduleGraph.urlToModuleMap.get(each) === module) ?? module.url;
    const original = originals.get(module.id);
    const inputs = [stamp, config.json, path.basename(url), code, map, original];
    return memo([name, module.id], inputs, () => vite.ssrTransform(code, map, url, original));
  };
}

/** @param {any} vitest before it runs any test */
function rememberLastStep(vitest) {
  const stamp = parseInt(require(viteManifest).version) <= NEWEST_KNOWN_VITE && stampOfVite();
  for (const vite of stamp ? allServers(vitest) : []) {
    for (const environment of Object.values(vite.environments ?? {})) {
      if (!environment.config.dev.moduleRunnerTransform) continue;
      takeLastStep(environment, rememberedStep(vite, environment, stamp));
    }
  }
}

module.exports = { rememberEsbuild, rememberLastStep };
