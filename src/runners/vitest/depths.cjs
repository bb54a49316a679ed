// How the main process tells each worker the depth of its file's coverage.
'use strict';
const { readFileSync, writeFileSync } = require('node:fs');
const { probe } = require('../batch/probe.cjs');

const FILE = `${probe.settings.folder}/depths.json`;

/** @param {Record<string, string>} depths by test file */
function announceDepths(depths) {
  writeFileSync(FILE, JSON.stringify(depths));
}

/**
 * @param {string} testFile
 * @returns {string}
 */
function depthOf(testFile) {
  return JSON.parse(readFileSync(FILE, 'utf8'))[testFile];
}

module.exports = { announceDepths, depthOf };
