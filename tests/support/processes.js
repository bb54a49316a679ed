// Runs of tcm that go on beside the test, and the processes that they start.
const { once } = require('node:events');
const fs = require('node:fs');

/**
 * Starts tcm. `stdout` and `stderr` grow as it prints, and `ended` resolves to the same object, with its `status` and
 * `signal`.
 */
function launch(project, args, options) {
  const child = project.start(args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  const run = { child, stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (run.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (run.stderr += text));
  run.ended = once(child, 'close').then(([status, signal]) => Object.assign(run, { status, signal }));
  return run;
}

/** The statuses in a report of `tcm test --json`, by the tests' file names up to the first dot. */
function statuses(report) {
  return Object.fromEntries(JSON.parse(report).tests.map((row) => [row.name.match(/([^/.]+)[^/]*$/)[1], row.status]));
}

function readProc(pid, file) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

/** The letter that `ps` shows for a process, or undefined if there is none. */
function stateOf(pid) {
  return readProc(pid, 'stat').match(/^.*\) (\w)/s)?.[1];
}

function isAlive(pid) {
  return ![undefined, 'Z', 'X'].includes(stateOf(pid));
}

/** The live processes that have a variable, given as NAME=value. */
function processesWith(variable) {
  return fs.readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && readProc(pid, 'environ').includes(variable));
}

/** Numbers from 0 up to 1, the same for the same seed. */
function seeded(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

module.exports = { isAlive, launch, processesWith, seeded, stateOf, statuses };
