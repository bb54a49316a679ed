// The probe of this traced thread, as the runners' glue uses it.
'use strict';
const fs = require('node:fs');

/** @type {typeof import('../../probe/preload.cjs')} */
const probe = require(/** @type {string} */ (process.env.TCM_PROBE));

/** The files of the runners themselves, and of Node. */
const RUNNERS = /^node:|\/node_modules\/(@?vitest|vite|vite-node|tinypool|@?jest|jest-[\w-]+|debug|std-env|ci-info)\//;

// They copy the environment for workers and sandboxes, whose own reads count.
probe.ignore({ envCopies: RUNNERS });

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

module.exports = { RUNNERS, isOwn, probe, touch };
