// Opens Vitest under the probe, and shows it the parts of the configuration that it could not see being read.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { actAsRunner, exactly } = require('../batch/main-process.cjs');
const { touch } = require('../batch/probe.cjs');
const { allProjects, open } = require('./open.cjs');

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
  const opened = await open(overrides);
  for (const { vite } of allProjects(opened.vitest)) {
    const { configFile, configFileDependencies } = vite.config;
    // esbuild, which bundles the configuration, is a static program.
    if (configFile) touch(path.join(configFile, '../tsconfig.json'));
    exactly(() => configFileDependencies.forEach(touch));
    for (const name of variablesOfEnvFiles(vite.config)) Reflect.get(process.env, name);
  }
  return opened;
}

module.exports = { openFollowed };
