// What the benchmarks share: timing commands by turns, scratch copies, and the rows of the table.
const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { TCM } = require('../support/project.js');

// It adds tens of milliseconds to each start of Node, on both sides.
delete process.env.NODE_EXTRA_CA_CERTS;

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Runs a command, which must succeed, and returns its standard output. */
function run(cwd, [program, ...args], env = {}) {
  const done = spawnSync(program, args, { cwd, env: { ...process.env, ...env }, encoding: 'utf8', maxBuffer: 1 << 30 });
  if (done.status !== 0) throw new Error(`${program} ${args.join(' ')}: ${(done.stdout + done.stderr).slice(-2000)}`);
  return done.stdout;
}

/** The wall time of one call, in ms. */
function time(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** The median times of several calls, made by turns so that the machine's moods hit all alike. */
function byTurns(rounds, ...works) {
  const times = Array.from({ length: rounds }, () => works.map(time));
  return works.map((_, index) => median(times.map((round) => round[index])));
}

/** The median times of short commands, by hyperfine, which adds no start-up of its own. */
function hyperfine(cwd, runs, ...commands) {
  const report = path.join(scratch(), 'times.json');
  run(cwd, ['hyperfine', '--shell=none', '--warmup=3', `--runs=${runs}`, `--export-json=${report}`, ...commands]);
  return JSON.parse(fs.readFileSync(report)).results.map((result) => result.median * 1000);
}

/** The most memory that a command held, in MB. */
function peakMemory(cwd, argv) {
  const report = path.join(scratch(), 'memory');
  run(cwd, ['time', '--format=%M', `--output=${report}`, ...argv]);
  return Number(fs.readFileSync(report, 'utf8')) / 1000;
}

/** An empty folder that is removed at exit. */
function scratch() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'tcm-bench-')));
  process.setMaxListeners(0).on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A scratch copy of a project, with no kept runs. */
function copyOf(folder) {
  const copy = path.join(scratch(), path.basename(path.resolve(folder)));
  execFileSync('cp', ['-a', `${folder}/.`, copy]);
  for (const state of ['.git/tcm', '.tcm/state']) fs.rmSync(path.join(copy, state), { recursive: true, force: true });
  return copy;
}

/** A scratch project with these files. */
function made(files) {
  const root = scratch();
  for (const [name, text] of Object.entries({ 'package.json': '{ "name": "bench" }', ...files })) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  }
  return root;
}

const tcm = (cwd, ...args) => run(cwd, [TCM, ...args]);
const statuses = (cwd, ...args) => JSON.parse(tcm(cwd, 'test', '--json', ...args)).tests;
const duration = (ms) => (ms < 1000 ? `${ms.toPrecision(3)} ms` : `${(ms / 1000).toPrecision(3)} s`);
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);

/** Prints tcm's time beside a peer's. */
const compare = (work, ms, peer, peerMs) =>
  row(work, duration(ms), `${peer}: ${duration(peerMs)}`, `${(ms / peerMs).toPrecision(3)}x`);

module.exports = {
  TCM,
  byTurns,
  compare,
  copyOf,
  duration,
  hyperfine,
  made,
  median,
  peakMemory,
  row,
  run,
  scratch,
  statuses,
  tcm,
  time,
};
