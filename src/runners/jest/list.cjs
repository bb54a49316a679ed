// Answers with the test files that Jest would run, and whether it would report their coverage.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { answer, main } = require('../batch/channel.cjs');
const { actAsRunner } = require('../batch/main-process.cjs');
const { core, runCommand } = require('./installed.cjs');
const Sequencer = require('./sequencer.cjs');

const NEVER_SEARCHED = new Set(['node_modules', '.git', '.hg', '.sl']);

/**
 * @param {string} folder
 * @returns {string[]}
 */
function filesUnder(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return NEVER_SEARCHED.has(entry.name) ? [] : filesUnder(file);
    return entry.isFile() ? [file] : [];
  });
}

/**
 * Stands in for Jest's file map, which reads every file: the list would have to be made again after each edit.
 * @param {any} config
 */
async function namesOnly({ roots, moduleFileExtensions, modulePathIgnorePatterns }) {
  const ignored = modulePathIgnorePatterns.map((/** @type {string} */ pattern) => new RegExp(pattern));
  const files = new Set(
    roots
      .flatMap(filesUnder)
      .filter((/** @type {string} */ file) => moduleFileExtensions.includes(path.extname(file).slice(1)))
      .filter((/** @type {string} */ file) => !ignored.some((/** @type {RegExp} */ pattern) => pattern.test(file))),
  );
  const hasteFS = { getAllFiles: () => [...files], exists: (/** @type {string} */ file) => files.has(file) };
  return { build: async () => ({ hasteFS, moduleMap: {} }) };
}

actAsRunner();
main(() =>
  runCommand(({ globalConfig, configs }) => {
    const followsImports = globalConfig.onlyChanged || globalConfig.findRelatedTests;
    const looksFurther = configs.some(({ haste }) => haste.enableSymlinks || haste.retainAllFiles);
    if (!followsImports && !looksFurther) core('jest-runtime').default.createHasteMap = namesOnly;
    Sequencer.install(globalConfig, (tests) =>
      answer({ files: tests.map((test) => test.path), coverage: globalConfig.collectCoverage }),
    );
  }),
);
