// Starts the project's own Vitest through its API, as its command would with this process's arguments.
'use strict';
const { createRequire } = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');

const { resolve } = createRequire(path.resolve('package.json'));

/**
 * @typedef {object} Opened
 * @property {any} api the exports of `vitest/node`
 * @property {any} vitest
 * @property {string[]} filters the arguments that choose files
 * @property {number} major
 */

/** Loads `vitest/node`, and none of the project's code. */
function load() {
  // A configuration may look at these.
  process.argv[1] = path.join(resolve('vitest/package.json'), '../vitest.mjs');
  Object.assign(process.env, { TEST: 'true', VITEST: 'true' }).NODE_ENV ??= 'test';
  return import(pathToFileURL(resolve('vitest/node')).href);
}

/**
 * @param {object} [overrides] options in place of those of the call and the configuration
 * @returns {Promise<Opened>}
 */
async function open(overrides) {
  const api = await load();
  const major = parseInt(api.version ?? require(resolve('vitest/package.json')).version);
  const { filter: filters, options } = api.parseCLI(['vitest', ...process.argv.slice(2)]);
  const { exclude, ...rest } = options;
  if (exclude) rest.cliExclude = [exclude].flat();
  if (filters.some((/** @type {string} */ filter) => filter.includes(':'))) rest.includeTaskLocation ??= true;
  if (typeof rest.typecheck?.only === 'boolean') rest.typecheck.enabled ??= true;

  // A module that came from a cache would hide all that was read to make it.
  const uncached =
    major >= 5 ? { fsModuleCache: false } : { experimental: { ...rest.experimental, fsModuleCache: false } };
  const once = { run: true, watch: false, ui: false, api: false, cache: false, reporter: undefined, reporters: [{}] };
  const settings = { ...rest, ...once, ...uncached, ...overrides };
  const vitest = await (major >= 5 ? api.createVitest(settings) : api.createVitest('test', settings));
  return { api, vitest, filters: filters.map(path.normalize), major };
}

/**
 * The root project, which runs the global set-up even if it has no tests, and all the others.
 * @param {any} vitest
 * @returns {any[]}
 */
function allProjects(vitest) {
  return [...new Set([vitest.getRootProject(), ...vitest.projects])];
}

/**
 * Vite's servers, of which projects may share one.
 * @param {any} vitest
 * @returns {any[]}
 */
function allServers(vitest) {
  return [...new Set(allProjects(vitest).map(({ vite }) => vite))];
}

module.exports = { allProjects, allServers, load, open, resolve };
