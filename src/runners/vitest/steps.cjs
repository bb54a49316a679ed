// Most of a transform's time goes to its first step and its last, esbuild's and Vite's own. Neither reads anything but
// its arguments, so they are remembered. Every plugin still runs, and the probe sees all that it reads.
'use strict';
const fs = require('node:fs');
const { Module, createRequire } = require('node:module');
const path = require('node:path');
const { callerOf } = require('../batch/caller.cjs');
const { memo } = require('../batch/memo.cjs');
const { allServers, resolve } = require('./open.cjs');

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
 * Has Vite leave out the step that rewrites a module's imports and exports, and takes that step itself.
 * @param {any} vite
 * @param {any} environment
 * @param {unknown} stamp
 */
function takeLastStep(vite, environment, stamp) {
  const { config, moduleGraph, transformRequest } = environment;
  Object.defineProperty(config.dev, 'moduleRunnerTransform', {
    get: function isOn() {
      return !callerOf(isOn).includes('/node_modules/vite/dist/');
    },
  });

  /** @type {WeakMap<object, any>} The modules of results that lack the step, and so stay out of the graph. */
  const unfinished = new WeakMap();
  const update = moduleGraph.updateModuleTransformResult.bind(moduleGraph);
  moduleGraph.updateModuleTransformResult = (/** @type {unknown} */ module, /** @type {any} */ result) =>
    void (result && !result.ssr ? unfinished.set(result, module) : update(module, result));

  /** @type {(url: string, options: unknown) => Promise<unknown>} */
  async function finish(url, options) {
    const result = await transformRequest.call(environment, url, options);
    if (!result || result.ssr) return result;
    const { code, map } = result;
    const module = unfinished.get(result);
    const inputs = [stamp, config.json, path.basename(url), code, map];
    const finished = await memo([environment.name, module?.id ?? url], inputs, () => vite.ssrTransform(code, map, url));
    if (module) update(module, finished);
    return finished;
  }

  /** @type {Map<string, Promise<unknown>>} */
  const pending = new Map();
  environment.transformRequest = (/** @type {string} */ url, /** @type {unknown} */ options) => {
    const request = pending.get(url) ?? finish(url, options).finally(() => pending.delete(url));
    pending.set(url, request);
    return request;
  };
}

/** @param {any} vitest */
function rememberLastStep(vitest) {
  const stamp = stampOfVite();
  for (const vite of stamp ? allServers(vitest) : []) {
    for (const environment of Object.values(vite.environments ?? {})) {
      if (environment.config.dev.moduleRunnerTransform) takeLastStep(vite, environment, stamp);
    }
  }
}

module.exports = { rememberEsbuild, rememberLastStep };
