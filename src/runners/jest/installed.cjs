// The project's own Jest, and the packages that it is made of.
'use strict';
const { createRequire } = require('node:module');
const path = require('node:path');

/**
 * A `require` that sees what the last package sees, when each is found from the one before. Only npm hoists them.
 * @param {string[]} packages
 */
function within(...packages) {
  const project = createRequire(path.resolve('package.json'));
  return packages.reduce((from, name) => createRequire(from.resolve(name)), project);
}

const jest = within('jest');
const core = within('jest', '@jest/core');

/**
 * @typedef {object} Configuration
 * @property {any} globalConfig
 * @property {any[]} configs one for each of Jest's projects
 */

/** Loads Jest's command, and none of the project's code. */
function load() {
  // A configuration may look at these.
  process.argv[1] = path.join(jest.resolve('./index.js'), '../../bin/jest.js');
  process.env.NODE_ENV ??= 'test';
  core('jest-config');
  return jest('jest-cli');
}

/**
 * Runs Jest's command with this process's arguments.
 * @param {(read: Configuration) => unknown} adjust may change the configuration, once Jest has read it
 */
async function runCommand(adjust) {
  const command = load();
  const reader = core('jest-config');
  const { readConfigs } = reader;
  reader.readConfigs = async (/** @type {unknown[]} */ ...args) => {
    reader.readConfigs = readConfigs;
    const read = await readConfigs(...args);
    const once = { watch: false, watchAll: false, watchman: false, onlyFailures: false };
    const adjusted = {
      ...read,
      globalConfig: { ...read.globalConfig, ...once },
      configs: read.configs.map((/** @type {object} */ config) => ({ ...config })),
    };
    await adjust(adjusted);
    return adjusted;
  };
  await command.run(process.argv.slice(2));
}

module.exports = { core, load, runCommand };
