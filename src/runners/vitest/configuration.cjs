// Opens Vitest under the probe, and shows it the parts of the configuration that it could not see being read.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { actAsRunner, callerOf, exactly } = require('../batch/main-process.cjs');
const { probe, touch } = require('../batch/probe.cjs');
const { allProjects, open } = require('./open.cjs');

const TSCONFIG_FINDERS = /\/node_modules\/(tsconfck|vite-tsconfig-paths)\//;
const CONFIGURATIONS = ['vitest.config', 'vite.config', 'vitest.workspace', 'vitest.projects'].flatMap((name) =>
  ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs', 'json'].map((extension) => `${name}.${extension}`),
);

/**
 * Vitest lists a project's folder only to find its configuration, so other new files there must not count.
 * @param {any} owner
 * @param {string} method
 * @param {() => boolean} isOpening
 */
function listOnlyConfigurations(owner, method, isOpening) {
  const original = owner[method];
  owner[method] = function listing(/** @type {string} */ folder, /** @type {unknown} */ options) {
    if (options || !isOpening() || !callerOf(listing).includes('/node_modules/vitest/'))
      return original(folder, options);
    const found = CONFIGURATIONS.filter((name) => fs.existsSync(path.join(folder, name)));
    return owner === fs ? found : Promise.resolve(found);
  };
}

/**
 * vite-tsconfig-paths lists every folder only to find the tsconfigs. One in a new folder is for new files alone.
 * @param {any} owner
 */
function searchOnlyForTsconfigs(owner) {
  const { readdir } = owner;
  owner.readdir = function listing(/** @type {string} */ folder, /** @type {any[]} */ ...rest) {
    if (!TSCONFIG_FINDERS.test(callerOf(listing))) return readdir(folder, ...rest);
    for (const name of ['tsconfig.json', 'jsconfig.json']) fs.existsSync(path.join(folder, name));
    const [options, callback] = rest;
    const entries = (async () => probe.unseen(() => fs.readdirSync(folder, options)))();
    return callback ? void entries.then((found) => callback(null, found), callback) : entries;
  };
}

/**
 * Vite fills `$NAME` in `.env` files from a copy of the environment, whose use is not seen.
 * @param {{ envDir: string | false, mode: string }} config
 */
function variablesOfEnvFiles({ envDir, mode }) {
  if (!envDir) return [];
  return ['.env', '.env.local', `.env.${mode}`, `.env.${mode}.local`]
    .map((name) => path.join(envDir, name))
    .filter((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile())
    .flatMap((file) => fs.readFileSync(file, 'utf8').match(/(?<=\$\{?)\w+|^\w+(?==)/gm) ?? []);
}

/** @type {typeof open} */
async function openFollowed(overrides) {
  actAsRunner();
  let isOpening = true;
  listOnlyConfigurations(fs, 'readdirSync', () => isOpening);
  listOnlyConfigurations(fs.promises, 'readdir', () => isOpening);
  [fs, fs.promises].forEach(searchOnlyForTsconfigs);
  const opened = await open(overrides);
  isOpening = false;
  for (const { vite, tmpDir } of allProjects(opened.vitest)) {
    probe.ignore({ path: tmpDir });
    const { configFile, configFileDependencies } = vite.config;
    // What esbuild reads to bundle the configuration does not count, since it lists whole folders.
    if (configFile) touch(path.join(configFile, '../tsconfig.json'));
    exactly(() => configFileDependencies.forEach(touch));
    for (const name of variablesOfEnvFiles(vite.config)) Reflect.get(process.env, name);
  }
  return opened;
}

module.exports = { openFollowed };
