// A runner's main process looks at many files only to resolve modules, and reads package.json for a few fields. The
// project's configuration, which runs there too, may want more of both.
'use strict';
const fs = require('node:fs');
const { callerOf } = require('./caller.cjs');
const { RUNNERS, probe, touch } = require('./probe.cjs');

const { statSync } = fs;
let isActing = false;

/**
 * Runs `work` as any program: all that it learns counts.
 * @param {() => void} work
 */
function exactly(work) {
  probe.transformer(false);
  try {
    work();
  } finally {
    probe.transformer(isActing);
  }
}

/**
 * Has a call repeated exactly, unless the runner made it.
 * @param {any} owner
 * @param {string} method
 * @param {(file: string) => boolean} matters
 * @param {(file: any) => void} repeat
 */
function repeatForOthers(owner, method, matters, repeat) {
  const original = owner[method];
  /** @type {(this: unknown, ...args: unknown[]) => unknown} */
  function repeating(...args) {
    if (isActing && matters(`${args[0]}`) && !RUNNERS.test(callerOf(repeating))) exactly(() => repeat(args[0]));
    return original.apply(this, args);
  }
  owner[method] = Object.defineProperties(repeating, Object.getOwnPropertyDescriptors(original));
}

/** @param {string} file */
function stat(file) {
  try {
    statSync(file);
  } catch {
    // The probe has seen that it is missing.
  }
}

/**
 * Makes the runner's own looks count for no more than it uses of them. Call it before the runner is loaded.
 * @returns {() => void} ends that, before any test runs in this process
 */
function actAsRunner() {
  const isManifest = (/** @type {string} */ file) => file.endsWith('package.json');
  repeatForOthers(fs, 'readFileSync', isManifest, touch);
  repeatForOthers(fs, 'statSync', (file) => !file.includes('/node_modules/'), stat);
  for (const owner of [fs, fs.promises]) {
    repeatForOthers(owner, 'readFile', isManifest, touch);
    repeatForOthers(owner, 'stat', (file) => !file.includes('/node_modules/'), stat);
  }
  probe.transformer((isActing = true));
  return () => probe.transformer((isActing = false));
}

module.exports = { actAsRunner, exactly };
