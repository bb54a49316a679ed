// Replays a checkout's history in a clone, one commit at a time, and compares the test time that tcm reruns with what
// selection by file would. It really runs the tests that tcm keeps, and breaks the reruns down by cause.
const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { TCM } = require('../support/project.js');
const measure = require('./measure.js');

const USAGE = `usage: replay.js CHECKOUT [options]
  --commits N      how many commits to replay (60)
  --to REVISION    the last of them (HEAD)
  --source PATH    only commits that change this count; may be repeated
  --modules DIR    the node_modules to use (the checkout's)
  --tests PATTERN  only the tests whose names contain this; may be repeated
  --check N        run at most N of the kept tests of each commit (all)`;

// A rerun goes under the first cause that applies to it.
const CAUSES = [
  ['a new or changed test', (line, name) => /has no kept run/.test(line) || mentions(line, name.split('#')[0])],
  ['a function, branch or constant that it used', (line) => /^\S+#.* changed$/.test(line)],
  ['what loading a module does', (line) => /^what loading /.test(line)],
  ['the exports of a module', (line) => /^the (set of exports|export) /.test(line)],
  ['the check that a module loads', (line) => / (still loads?|no longer loads|as it loads)$/.test(line)],
  ['a file or a setting that it read', (line) => / changed$/.test(line)],
  ['it is never kept', () => true],
];

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commits: { type: 'string', default: '60' },
    to: { type: 'string', default: 'HEAD' },
    source: { type: 'string', multiple: true, default: [] },
    modules: { type: 'string' },
    tests: { type: 'string', multiple: true, default: [] },
    check: { type: 'string', default: 'Infinity' },
  },
});
if (positionals.length !== 1) {
  console.error(USAGE);
  process.exit(2);
}

const checkout = path.resolve(positionals[0]);
const scratch = measure.scratch();
const clone = path.join(scratch, 'clone');

const lines = (text) => text.split('\n').filter(Boolean);
const mentions = (line, file) => line.split(/[ #]/).includes(file);
const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8', maxBuffer: 1 << 28 });
const time = (rows) => rows.reduce((sum, row) => sum + row.ms, 0);
const percent = (part, all) => `${all > 0 ? ((100 * part) / all).toFixed(1) : '0.0'}%`.padStart(6);

function tcm(args, store = 'store') {
  const env = { ...process.env, TCM_STATE_DIR: path.join(scratch, store) };
  const { status, stdout, stderr } = spawnSync(TCM, args, { cwd: clone, env, encoding: 'utf8', maxBuffer: 1 << 28 });
  if (status !== 0 && status !== 1) throw new Error(`tcm ${args[0]} exited with ${status}: ${stderr}`);
  return stdout;
}

const test = (args, store) => JSON.parse(tcm(['test', '--json', ...args], store)).tests;

/** The tests that loaded or read a file which the next commit changes. */
function selectedByFile(commit) {
  const changed = git(clone, 'diff', '--name-only', '-z', '--no-renames', '--diff-filter=DMT', 'HEAD', commit);
  const files = changed.split('\0').filter(Boolean);
  return new Set(files.length > 0 ? lines(tcm(['affected', ...files.map((file) => `./${file}`)])) : []);
}

/** Everything that is in the way of each stale test. */
function reasons() {
  const found = new Map();
  for (const entry of tcm(['why', ...(options.tests.length > 0 ? options.tests : ['.'])]).split(/\n(?! )/)) {
    const [, name, rest] = entry.match(/^(.*?) would run:(.*)$/s) ?? [];
    if (name)
      found.set(
        name,
        lines(rest).map((line) => line.trim()),
      );
  }
  return found;
}

/** Those of the tests that fail when they are really run, in a store of their own. */
function failing(names, ...args) {
  const rows = names.length > 0 ? test(['--fresh', ...args, ...names], 'check') : [];
  return rows.filter((row) => row.status === 'failed' && names.includes(row.name)).map(({ name }) => name);
}

/** A kept test that fails among others, but passes when it is tried alone, is flaky. */
function wronglyKept(kept) {
  const names = kept.slice(0, Number(options.check)).map(({ name }) => name);
  const suspects = failing(names);
  const wrong = suspects.flatMap((name) => failing([name], '--retries', '2'));
  return { checked: names.length, wrong, flaky: suspects.filter((name) => !wrong.includes(name)) };
}

function replay(commit, failedBefore) {
  const byFile = selectedByFile(commit);
  git(clone, 'checkout', '--quiet', '--force', commit);
  const why = reasons();
  const rows = test(options.tests);
  // A test that fails, as old ones may with today's packages, runs under any selector and says nothing of either.
  const failed = new Set(rows.filter((row) => row.status === 'failed').map((row) => row.name));
  const counted = rows.filter((row) => !failed.has(row.name) && !failedBefore.has(row.name));
  const rerun = counted.filter((row) => row.status !== 'kept');
  for (const row of rerun) {
    const all = why.get(row.name) ?? [row.reason];
    [row.cause] = CAUSES.find(([, applies]) => all.some((line) => applies(line, row.name)));
  }
  const kept = rows.filter((row) => row.status === 'kept');
  const saved = kept.filter((row) => counted.includes(row) && byFile.has(row.name));
  return { failed, rerun, all: time(counted), byFile: time(rerun) + time(saved), ...wronglyKept(kept) };
}

function summarize(steps) {
  const sum = (of) => steps.reduce((total, step) => total + of(step), 0);
  const rerun = steps.flatMap((step) => step.rerun);
  const [all, byFile, wrong] = [sum((step) => step.all), sum((step) => step.byFile), sum((step) => step.wrong.length)];
  console.log(`\n${steps.length} commits; of all test time, selection by file reruns ${percent(byFile, all).trim()}`);
  console.log(
    `tcm reruns ${percent(time(rerun), all).trim()}, which is ${percent(time(rerun), byFile).trim()} of that:`,
  );
  for (const [cause] of CAUSES) {
    const part = time(rerun.filter((row) => row.cause === cause));
    if (part > 0) console.log(`  ${percent(part, byFile)}  ${cause}`);
  }
  console.log(`${sum((step) => step.checked)} kept tests were run to check them, and ${wrong} failed`);
  process.exitCode = wrong > 0 ? 1 : 0;
}

const limit = `--max-count=${Number(options.commits) + 1}`;
const history = git(checkout, 'log', '--first-parent', '--format=%H %s', limit, options.to, '--', ...options.source);
const [base, ...commits] = lines(history).reverse();
git(scratch, 'clone', '--quiet', '--shared', '--no-checkout', checkout, clone);
git(clone, 'checkout', '--quiet', base.split(' ')[0]);
const modules = path.resolve(options.modules ?? path.join(checkout, 'node_modules'));
if (fs.existsSync(modules)) execFileSync('cp', ['-a', fs.realpathSync(modules), path.join(clone, 'node_modules')]);

let failed = new Set(test(options.tests).flatMap((row) => (row.status === 'failed' ? [row.name] : [])));
const steps = [];
console.log(`${commits.length} commits\ncommit     by file     tcm  failing  checked`);
for (const commit of commits) {
  const [id, ...subject] = commit.split(' ');
  const step = replay(id, failed);
  ({ failed } = step);
  steps.push(step);
  const shares = `${percent(step.byFile, step.all)}  ${percent(time(step.rerun), step.all)}`;
  const counts = [failed.size, step.checked].map((count) => String(count).padStart(7)).join('  ');
  console.log(`${id.slice(0, 9)}   ${shares}  ${counts}  ${subject.join(' ').slice(0, 70)}`);
  for (const name of step.flaky) console.log(`  kept, and fails only among others: ${name}`);
  for (const name of step.wrong) console.log(`  kept, but fails: ${name}`);
}
summarize(steps);
