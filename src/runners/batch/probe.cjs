// The probe of this traced thread, as the runners' glue uses it.
'use strict';
const fs = require('node:fs');

/** @type {typeof import('../../probe/preload.cjs')} */
const probe = require(/** @type {string} */ (process.env.TCM_PROBE));

const PACKAGES = `
  @?vitest vite vite-node tinypool rolldown @?jest jest-[^/]+ yargs yargs-parser
  debug obug std-env ci-info chalk supports-color tinyrainbow picocolors
`;
/** The files of Node, of the runners, and of the helpers with which they look at the terminal and the CI job. */
const RUNNERS = new RegExp(`^node:|/node_modules/(${PACKAGES.trim().split(/\s+/).join('|')})/`);

probe.ignore({ envOf: RUNNERS });

// Tests may mock `fs`.
const { openSync, closeSync } = fs;

/**
 * Lets the probe see a file being read, in place of a read that it could not see.
 * @param {string} file
 */
function touch(file) {
  try {
    closeSync(openSync(file, 'r'));
  } catch {
    // The probe has seen that it is missing.
  }
}

/**
 * Whether a path is a file of the user's, and not of a dependency.
 * @param {string} file
 */
function isOwn(file) {
  const { root = '' } = probe.settings;
  return file.startsWith('/') && !file.includes('/node_modules/', file.startsWith(`${root}/`) ? root.length : 0);
}

/** tcm may have started this process before it knew what to run (lua/tcm/batch/start.lua). */
function awaitTurn() {
  probe.standBy('TCM_TURN');
}

module.exports = { RUNNERS, awaitTurn, isOwn, probe, touch };
