// Where several test files share a process: whose each test is, which are not to run, and which files passed.
'use strict';
const { writeSync } = require('node:fs');
const { resolve } = require('node:path');
const { fileURLToPath } = require('node:url');

const settings = JSON.parse(process.env.TCM_COMPANY ?? '{ "files": [] }');
/** @type {string[]} */
const files = settings.files.map((/** @type {string} */ name) => resolve(settings.root, name));
const muted = new Set(files.filter((_, index) => settings.muted[index] === '1'));

/** The test files on the stack. One may load another, or declare its tests through another. */
function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, frames) => frames;
  Error.stackTraceLimit = Infinity;
  const frames = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const names = frames.map((frame) => frame.getFileName() ?? '');
  const paths = new Set(names.map((name) => (name.startsWith('file:') ? fileURLToPath(name) : name)));
  return files.filter((file) => paths.has(file));
}

/** @param {string[]} owners */
const isMuted = (owners) => owners.length > 0 && owners.every((file) => muted.has(file));

/** @type {Map<string, boolean>} */
const passed = new Map();
let hasFailure = false;
let isAttributed = true;

/**
 * @param {string[]} owners of a test or hook that has a result
 * @param {boolean} ok
 */
function note(owners, ok) {
  hasFailure ||= !ok;
  isAttributed &&= ok || owners.length > 0;
  for (const file of owners) passed.set(file, ok && passed.get(file) !== false);
}

/**
 * Has it printed at the end which files passed, unless something went wrong that may be any file's doing.
 * @param {() => boolean} isComplete whether every test has had its turn
 */
function report(isComplete) {
  if (!settings.reports) return;
  process.on('uncaughtExceptionMonitor', () => (isAttributed = false));
  process.on('exit', (code) => {
    if (!isComplete() || (code !== 0 && !isAttributed)) return;
    const byName = Object.fromEntries(files.map((file, at) => [settings.files[at], passed.get(file)]));
    writeSync(1, `\ntcm-company ${JSON.stringify({ passed: byName, explained: hasFailure && isAttributed })}\n`);
  });
}

module.exports = { files, isShared: muted.size > 0 || settings.reports, callers, isMuted, note, report, settings };
