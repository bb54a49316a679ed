// Opens Vitest under the probe, and shows it the parts of the configuration that it could not see being read.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { callerOf } = require('../batch/caller.cjs');
const { actAsRunner, exactly } = require('../batch/main-process.cjs');
const { probe, touch } = require('../batch/probe.cjs');
const { allProjects, open } = require('./open.cjs');

const CONFIGURATIONS = ['vitest.config', 'vite.config', 'vitest.workspace', 'vitest.projects'].flatMap((name) =>
  ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs', 'json'].map((extension) => `${name}.${extension}`),
);

const { readdirSync } = fs;
let isOpening = true;

/**
 * Vitest lists a project's folder only to find its configuration, and vite-tsconfig-paths every folder only to find
 * tsconfigs, so other new files must not count. A tsconfig in a new folder is for new files alone.
 * @param {string} caller
 * @param {unknown} options
 * @returns {string[] | undefined} the names that matter in a listing, if not all do
 */
function soughtBy(caller, options) {
  if (/\/node_modules\/(tsconfck|vite-tsconfig-paths)\//.test(caller)) return ['tsconfig.json', 'jsconfig.json'];
  return isOpening && !options && caller.includes('/node_modules/vitest/') ? CONFIGURATIONS : undefined;
}

/**
 * Has a listing that is such a search count by what it seeks.
 * @param {any} owner
 * @param {string} method
 */
function narrowSearches(owner, method) {
  const original = owner[method];
  owner[method] = function listing(/** @type {string} */ folder, /** @type {any[]} */ ...rest) {
    const [options, callback] = typeof rest[0] === 'function' ? [undefined, ...rest] : rest;
    const sought = soughtBy(callerOf(listing), options);
    if (!sought) return original(folder, ...rest);
    for (const name of sought) fs.existsSync(path.join(folder, name));
    const list = () => probe.unseen(() => readdirSync(folder, options));
    if (original === readdirSync) return list();
    const entries = Promise.resolve().then(list);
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

/** Call it before Vitest is loaded. */
function follow() {
  actAsRunner();
  narrowSearches(fs, 'readdirSync');
  for (const owner of [fs, fs.promises]) narrowSearches(owner, 'readdir');
}

/** @type {typeof open} */
async function openFollowed(overrides) {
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

module.exports = { follow, openFollowed };
