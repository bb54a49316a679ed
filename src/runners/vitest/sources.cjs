// Vite reads every module's source in the main process, where a read would count for the whole batch. So those reads
// are hidden, and whoever compiles a module answers for its file.
'use strict';
const fs = require('node:fs');
const { send } = require('../batch/channel.cjs');
const { isOwn, probe, touch } = require('../batch/probe.cjs');
const { allServers } = require('./open.cjs');
const { beforeModules, fileOf } = require('./wrapper.cjs');

/**
 * The parts of Vite that serve the workers. Those of Vitest's own environments serve the global set-up and the like.
 * @param {any} vitest
 * @returns {any[]}
 */
function servers(vitest) {
  const all = allServers(vitest).flatMap((vite) => Object.values(vite.environments ?? { vite }));
  return all.filter((server) => !server.name?.startsWith('__vitest'));
}

class Sources {
  /** @type {Set<string>} Files that Vite is about to read. */
  #expected = new Set();
  /** @type {Set<{ id: string, graph: any }>} Modules that tcm has not yet been told of. */
  #loaded = new Set();

  /** @param {any} vitest */
  constructor(vitest) {
    for (const server of servers(vitest)) {
      this.#expectReads(server);
      if (server.fetchModule) this.#watchRunners(server);
    }
    for (const vite of allServers(vitest)) this.#watchOwnLoads(vite);
    this.#hideReads();
    beforeModules(({ id }) => touch(fileOf(id)));
  }

  /** @param {any} server */
  #expectReads({ pluginContainer, moduleGraph }) {
    const { load } = pluginContainer;
    pluginContainer.load = (/** @type {string} */ id, /** @type {unknown} */ options) => {
      if (isOwn(id)) {
        this.#expected.add(fileOf(id));
        this.#loaded.add({ id, graph: moduleGraph });
      }
      return load.call(pluginContainer, id, options);
    };
  }

  /** @param {any} vite which can run a module for a plugin. Any of those that it has loaded may then be part of that. */
  #watchOwnLoads(vite) {
    const { ssrLoadModule } = vite;
    vite.ssrLoadModule = (/** @type {unknown[]} */ ...args) =>
      ssrLoadModule(...args).finally(() => [...vite.moduleGraph.fileToModulesMap.keys()].filter(isOwn).forEach(touch));
  }

  /** @param {any} environment whose `fetchModule` serves the module runners of plugins. Vitest's workers don't call it. */
  #watchRunners(environment) {
    const { fetchModule } = environment;
    environment.fetchModule = async (/** @type {unknown[]} */ ...args) => {
      const fetched = await fetchModule.apply(environment, args);
      if (fetched.file && isOwn(fetched.file)) touch(fetched.file);
      return fetched;
    };
  }

  /** Hides one read for each load: a plugin that reads the same file again is seen. */
  #hideReads() {
    const { readFile } = fs.promises;
    /** @type {(file: any, options: any) => Promise<any>} */
    const hiding = async (file, options) =>
      this.#expected.delete(file) ? probe.unseen(() => fs.readFileSync(file, options)) : readFile(file, options);
    fs.promises.readFile = hiding;
  }

  /** Tells tcm which files each new module imports: they must exist, even if a mock stands in for them. */
  report() {
    for (const loaded of this.#loaded) {
      const node = loaded.graph.getModuleById(loaded.id);
      if (!node?.transformResult && !node?.ssrTransformResult) continue;
      this.#loaded.delete(loaded);
      const imports = [...node.importedModules].map(({ file }) => file).filter((file) => file && isOwn(file));
      send({ type: 'module', file: fileOf(loaded.id), imports });
    }
    send({ type: 'uncompiled', files: [...this.#loaded].map(({ id }) => fileOf(id)) });
  }
}

module.exports = { Sources };
