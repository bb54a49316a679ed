const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { SHAPES, project, spec, until } = require('./support/project.js');

test('only the test that ran an edited function runs again, and says why', (t) => {
  const sample = project(t, SHAPES);
  sample.expect({ area: 'passed', edge: 'passed' });
  sample.expect({ area: 'kept', edge: 'kept' });
  sample.edit('lib.js', 'side * 4', 'side * 5');
  assert.match(sample.expect({ area: 'kept', edge: 'stale' }, ['--dry-run']).edge.reason, /lib\.js#edge/);
  sample.says(0, /edge\.test\.js would run:.*lib\.js#edge/s, ['why', 'edge']);
  sample.says(0, /area\.test\.js is kept.*lib\.js changed, but/s, ['why', 'area']);
  sample.expect({ area: 'kept', edge: 'failed' });
  assert.match(sample.expect({ edge: 'failed' }).edge.reason, /failed last time/);
  sample.edit('lib.js', 'side * 5', 'side * 4');
  sample.expect({ area: 'kept', edge: 'kept' });
});

test('affected lists the tests of a file, a folder or a definition', (t) => {
  const sample = project(t, SHAPES);
  sample.says(2, /no test has a kept run/, ['affected', 'lib.js']);
  sample.expect({ area: 'passed' });
  assert.equal(sample.tcm(['affected', 'lib.js#edge']).stdout, 'test/edge.test.js\n');
  assert.equal(sample.tcm(['affected', '../lib.js#area'], { cwd: 'test' }).stdout, 'test/area.test.js\n');
  assert.equal(sample.tcm(['affected', 'test']).stdout, 'test/area.test.js\ntest/edge.test.js\n');
  sample.says(2, /nowhere\.js/, ['affected', 'nowhere.js']);
});

test('a pattern is part of a name, or a path from the current folder', (t) => {
  const sample = project(t, SHAPES);
  sample.expect({ area: 'stale', edge: undefined }, ['--dry-run', 'are']);
  sample.expect({ area: undefined, edge: 'stale' }, ['--dry-run', './edge.test.js'], { cwd: 'test' });
  sample.says(2, /volume/, ['test', 'area', 'volume']);
});

test('the version that is used by turns outlives those that come and go', (t) => {
  const sample = project(t, { ...SHAPES, '.tcm/rules/keep.lua': 'require("tcm").rules.KEPT_RUNS = 2' });
  sample.expect({ area: 'passed' }, ['area']);
  for (const other of ['side ** 2', 'side * side * 1']) {
    sample.edit('lib.js', 'side * side', other);
    sample.expect({ area: 'passed' }, ['area']);
    sample.edit('lib.js', other, 'side * side');
    sample.expect({ area: 'kept' }, ['area']);
  }
  sample.edit('lib.js', 'side * side', 'side ** 2');
  sample.expect({ area: 'stale' }, ['--dry-run', 'area']);
});

/** A test that fails while a file that tcm is told to ignore exists, and removes it if asked to. */
function moody(t, code = '') {
  const sample = project(t, SHAPES);
  const flag = `${sample.scratch}/bad-day`;
  sample.write({
    '.tcm/rules/ignore.lua': `require("tcm").rules.IGNORED_PATHS["${flag}"] = true`,
    'test/moody.test.js': spec(`const fs = require('fs'); lib.area(1);
      if (fs.existsSync('${flag}')) { ${code.replace('FLAG', `'${flag}'`)}; process.exit(1); }`),
  });
  return { sample, flag };
}

test('a failure drops the pass that held, also across an edit that does not count', (t) => {
  const { sample, flag } = moody(t);
  sample.expect({ moody: 'passed' }, ['moody']);
  sample.edit('lib.js', 'side * 4', '4 * side');
  fs.writeFileSync(flag, '');
  assert.equal(sample.expect({ moody: 'failed' }, ['moody', '--fresh']).moody.wasKept, true);
  sample.edit('lib.js', '4 * side', 'side * 4');
  sample.expect({ moody: 'stale' }, ['moody', '--dry-run']);
});

test('a failure drops the pass of a test that ran only to show that a module loads', (t) => {
  const { sample, flag } = moody(t);
  sample.write({
    'far.mjs': 'export const one = 1, two = 2;',
    'barrel.mjs': "export * from './far.mjs';",
    'near.mjs': "import { one } from './barrel.mjs';",
    'test/moody.test.js': `${sample.read('test/moody.test.js')}import('../near.mjs');`,
  });
  sample.expect({ moody: 'passed' }, ['moody']);
  sample.edit('near.mjs', 'one', 'one, two');
  fs.writeFileSync(flag, '');
  assert.match(sample.expect({ moody: 'failed' }, ['moody']).moody.reason, /still loads/);
  sample.edit('near.mjs', 'one, two', 'one');
  sample.expect({ moody: 'stale' }, ['moody', '--dry-run']);
});

test('a pass on a retry is flaky, and is not kept', (t) => {
  const { sample, flag } = moody(t, 'fs.rmSync(FLAG)');
  fs.writeFileSync(flag, '');
  assert.equal(sample.expect({ moody: 'passed' }, ['moody', '--retries', '1']).moody.flaky, true);
  assert.match(sample.expect({ moody: 'stale' }, ['moody', '--dry-run']).moody.reason, /retry/);
});

test('--bail starts nothing after a failure, and the longest test goes first', (t) => {
  const sample = project(t, { ...SHAPES, 'test/slow.test.js': spec('lib.area(1); setTimeout(() => {}, 300);') });
  const options = { env: { TCM_SUITE_SLOTS: '1' } };
  const rows = sample.expect({ slow: 'passed' }, [], options);
  sample.edit('lib.js', 'module.exports', 'throw new Error("no");\nmodule.exports');
  const ran = Object.entries(sample.expect({}, ['--bail'], options)).filter(([, row]) => row.status !== 'stale');
  const longest = Math.max(...Object.values(rows).map((row) => row.ms));
  assert.deepEqual(
    ran.map(([name, row]) => [row.status, rows[name].ms >= longest - 1]),
    [['failed', true]],
  );
});

test('worktrees share results, and a run with no change writes nothing', (t) => {
  const sample = project(t, SHAPES);
  sample.git('init', '-q');
  sample.git('add', '.');
  sample.git('commit', '-qm', 'first');
  sample.expect({ area: 'passed', edge: 'passed' });
  assert.equal(sample.git('status', '--porcelain'), '');
  sample.git('worktree', 'add', '-q', '../other');
  sample.beside('other').expect({ area: 'kept', edge: 'kept' });

  const store = () => fs.readFileSync(sample.path('.git/tcm/codebase.sqlite'));
  const before = store();
  sample.expect({ area: 'kept', edge: 'kept' });
  assert.ok(store().equals(before));
});

test('the next Node starts early, and loads nothing until its turn', async (t) => {
  const holder = `const fs = require('node:fs');
    while (!fs.existsSync('../go')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    process.exitCode = fs.existsSync('../fail') ? 1 : 0;`;
  const sample = project(t, {
    'lib.js': 'exports.version = 1;',
    'test/a.test.js': spec(holder),
    'test/b.test.js': spec(holder),
    'test/next.test.js': spec(
      `require('node:fs').writeFileSync('../ran', lib.version + (process.env.TCM_STANDBY ?? ''));`,
    ),
  });
  const env = { TCM_SUITE_SLOTS: '2' };
  async function withNextWaiting(args, meanwhile) {
    const run = sample.start(['test', ...args], { env });
    const ended = once(run, 'exit');
    await until(() => fs.readFileSync(`/proc/${run.pid}/task/${run.pid}/children`, 'utf8').split(' ').length > 3);
    meanwhile();
    sample.write({ '../go': '' });
    return (await ended)[0];
  }

  assert.equal(await withNextWaiting(['--bail'], () => sample.write({ '../fail': '' })), 1);
  assert.ok(!fs.existsSync(sample.path('../ran')));

  ['../go', '../fail', '.tcm/state'].forEach((name) => sample.remove(name));
  assert.equal(await withNextWaiting([], () => sample.edit('lib.js', '1', '2')), 0);
  assert.equal(sample.read('../ran'), '2');
});

/** Three tests for two slots. The third fails unless another has ended. */
function inTwoSlots(t, files) {
  const noting = (name) => `const fs = require('node:fs');
    if ('${name}' === 'c') require('node:assert')(fs.existsSync('../a') || fs.existsSync('../b'));
    setTimeout(() => fs.writeFileSync('../${name}', ''), 300);`;
  const tests = ['a', 'b', 'c'].map((name) => [`test/${name}.test.js`, noting(name)]);
  const sample = project(t, { ...Object.fromEntries(tests), ...files });
  sample.env.TCM_SUITE_SLOTS = '2';
  return sample;
}

test('a wrapper named node may start several Nodes for a test that waits its turn', (t) => {
  const sample = inTwoSlots(t, { '../bin/node': `#!/bin/sh\n"$REAL" -e 0 && exec "$REAL" "$@"\n` });
  fs.chmodSync(sample.path('../bin/node'), 0o755);
  const env = { REAL: process.execPath, PATH: `${sample.path('../bin')}:${sample.env.PATH}` };
  sample.expect({ a: 'passed', b: 'passed', c: 'passed' }, [], { env });
});

test('a Node with restricted permissions does not start before its turn', (t) => {
  const flag = process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission';
  const scripts = { test: `node ${flag} --allow-fs-read=* --allow-fs-write=* --test` };
  inTwoSlots(t, { 'package.json': { name: 'sample', scripts } }).expect({ a: 'passed', b: 'passed', c: 'passed' });
});

test('a test that hands on its slot before its verdict gets one again for a retry', (t) => {
  const flaky = (name) => `const fs = require('node:fs');
    if (!fs.existsSync('../${name}')) process.exitCode = 1;
    fs.writeFileSync('../${name}', '');`;
  const names = ['a', 'b', 'c', 'd', 'e'];
  const sample = project(t, {
    'lib.js': '',
    ...Object.fromEntries(names.map((name) => [`test/${name}.test.js`, spec(flaky(name))])),
  });
  const passed = Object.fromEntries(names.map((name) => [name, 'passed']));
  sample.expect(passed, ['--retries', '1'], { env: { TCM_SUITE_SLOTS: '2' } });
});

/** The parent, whose code `start` makes from that which starts its child, must keep `last` waiting. */
function withChild(t, start) {
  const fs = `require('node:fs')`;
  const child = `setTimeout(() => ${fs}.writeFileSync('../done', ''), 300)`;
  const sample = project(t, {
    'lib.js': '',
    // New tests start by their size.
    'test/holder.test.js': spec(
      `(function wait() { ${fs}.existsSync('../last') || setTimeout(wait, 5); })();`.padEnd(900),
    ),
    'test/quick.test.js': spec(''.padEnd(700)),
    'test/parent.test.js': spec(
      start(`require('node:child_process').spawn('node', ['-e', "${child}"], { stdio: 'ignore' }).unref();`).padEnd(
        500,
      ),
    ),
    'test/last.test.js': spec(
      `const done = ${fs}.existsSync('../done'); ${fs}.writeFileSync('../last', ''); assert.ok(done);`,
    ),
    '.tcm/rules/patient.lua': 'require("tcm").rules.EXIT_WAIT_MS = 300000',
  });
  sample.expect({ parent: 'passed', last: 'passed' }, [], { env: { TCM_SUITE_SLOTS: '2' } });
}

test('a test keeps its slot while a child of its own, or of a worker, is at work', (t) => {
  withChild(t, (code) => code);
  withChild(t, (code) => `new (require('node:worker_threads').Worker)(${JSON.stringify(code)}, { eval: true });`);
});

/** A rule that holds up the deciding of all tests but `edge` until the file $MARK exists, and then does `next`. */
const awaitingMark = (next = '') => ({
  '.tcm/rules/wait.lua': `local rules = require("tcm").rules
    local shipped = rules.must_run
    function rules.must_run(test, options)
      if os.getenv("MARK") and not test.name:find("edge") then
        local deadline = os.time() + 120
        while not io.open(os.getenv("MARK")) do assert(os.time() < deadline, "no test has started") end
        ${next}
      end
      return shipped(test, options)
    end`,
});

test('after an edit, a stale test runs while the others are decided', (t) => {
  const sample = project(t, { ...SHAPES, ...awaitingMark() });
  sample.expect({ area: 'passed', edge: 'passed' });
  for (const slots of ['1', '2']) {
    const MARK = sample.path(`../mark${slots}`);
    sample.edit('lib.js', 'return side * 4', `require('node:fs').writeFileSync('${MARK}', ''); return side * 4`);
    sample.expect({ area: 'kept', edge: 'passed' }, [], { env: { MARK, TCM_SUITE_SLOTS: slots } });
  }
  sample.expect({ area: 'kept', edge: 'kept' });
});

test('an error while tests are decided ends the one with a head start as any other', (t) => {
  const sample = project(t, { ...SHAPES, ...awaitingMark('error("no more")') });
  sample.expect({ area: 'passed', edge: 'passed' });
  const linger = `const { writeFileSync } = require('node:fs');
    process.on('SIGTERM', () => { writeFileSync('../tidied', ''); process.exit(); });
    setInterval(() => {}, 1000); writeFileSync('../mark', '');`;
  sample.edit('lib.js', 'return side * 4', `${linger} return side * 4`);
  sample.write({ '.tcm/rules/patient.lua': 'require("tcm").rules.KILL_GRACE_MS = 300000' });
  sample.says(2, /no more/, ['test'], { env: { MARK: sample.path('../mark') } });
  assert.ok(fs.existsSync(sample.path('../tidied')));
});

test('--bail starts nothing after a test with a head start has failed', (t) => {
  const count = `local rules = require("tcm").rules
    local shipped = rules.coverage_depth
    function rules.coverage_depth(test)
      io.stderr:write("starting ", test.name, "\\n")
      return shipped(test)
    end`;
  const sample = project(t, { ...SHAPES, '.tcm/rules/count.lua': count });
  sample.expect({ area: 'passed', edge: 'passed' });
  sample.edit('lib.js', 'module.exports', 'throw new Error("no");\nmodule.exports');
  const output = sample.says(1, /starting/, ['test', '--bail'], { env: { TCM_SUITE_SLOTS: '1' } });
  assert.equal(output.match(/^starting /gm).length, 1);
});
