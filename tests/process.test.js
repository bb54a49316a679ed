const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { test } = require('node:test');
const { isAlive, launch, stateOf, statuses } = require('./support/processes.js');
const { SHAPES, TCM, project, spec, until } = require('./support/project.js');

const FOREVER = 'setInterval(() => {}, 1000);';
const ONE = { env: { TCM_SUITE_SLOTS: '1' } };

/** A test that starts a process, and then writes both pids. */
function parent(options, rest) {
  return spec(`lib.area(1);
    const child = require('child_process').spawn('sleep', ['300'], ${JSON.stringify(options)});
    child.unref();
    ${rest}
    require('fs').writeFileSync('pids', process.pid + ' ' + child.pid + '\\n');`);
}

async function pidsIn(sample) {
  await until(() => fs.existsSync(sample.path('pids')) && sample.read('pids').endsWith('\n'));
  return sample.read('pids').trim().split(' ');
}

function rule(assignment) {
  return { '.tcm/rules/rule.lua': `require("tcm").rules.${assignment}` };
}

function inShell(sample, script, env) {
  return spawnSync('bash', ['-c', script, TCM], { cwd: sample.root, env: { ...sample.env, ...env }, encoding: 'utf8' });
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  test(`${signal} ends the tests, of which none passes by exiting with 0`, async (t) => {
    const polite = parent({ detached: true }, `process.on('SIGTERM', () => process.exit(0)); ${FOREVER}`);
    const sample = project(t, { 'lib.js': SHAPES['lib.js'], 'test/polite.test.js': polite });
    const run = launch(sample, ['test']);
    const pids = await pidsIn(sample);
    run.child.kill(signal);
    assert.equal((await run.ended).signal, signal);
    assert.deepEqual(pids.filter(isAlive), []);
    sample.expect({ polite: 'stale' }, ['--dry-run']);
  });
}

test('an interrupt keeps what had passed, and a second one ends the grace', async (t) => {
  const deaf = parent({}, `process.on('SIGTERM', () => require('fs').writeFileSync('asked', '')); ${FOREVER}`);
  const sample = project(t, { ...SHAPES, 'test/deaf.test.js': deaf, ...rule('KILL_GRACE_MS = 1000000') });
  const run = launch(sample, ['test'], { env: { TCM_SUITE_SLOTS: '3' } });
  const pids = await pidsIn(sample);
  await until(() => run.stdout.match(/^passed/gm)?.length === 2);
  run.child.kill('SIGINT');
  await until(() => fs.existsSync(sample.path('asked')));
  run.child.kill('SIGINT');
  assert.equal((await run.ended).signal, 'SIGINT');
  assert.deepEqual(pids.filter(isAlive), []);
  sample.expect({ area: 'kept', edge: 'kept', deaf: 'stale' }, ['--dry-run']);
});

test('under nohup a hang-up is ignored', (t) => {
  const hangUp = spec(`lib.area(1); process.kill(process.ppid, 'SIGHUP'); setTimeout(() => {}, 100);`);
  const sample = project(t, { ...SHAPES, 'test/hup.test.js': hangUp });
  assert.equal(inShell(sample, 'nohup "$0" test hup').status, 0);
});

test('when tcm is killed, so are its tests and their children, detached or not', async (t) => {
  for (const detached of [false, true]) {
    const sample = project(t, { ...SHAPES, 'test/slow.test.js': parent({ detached }, FOREVER) });
    const run = launch(sample, ['test', 'slow']);
    const pids = await pidsIn(sample);
    await until(() => stateOf(pids[1]) === 'S');
    run.child.kill('SIGKILL');
    await until(() => !pids.some(isAlive));
  }
});

test('a test that forks and leaves passes, is not kept, and leaves nothing running', async (t) => {
  for (const options of [{ stdio: 'inherit' }, { stdio: 'ignore', detached: true }]) {
    const sample = project(t, { ...SHAPES, 'test/fork.test.js': parent(options, ''), ...rule('EXIT_WAIT_MS = 50') });
    sample.expect({ fork: 'passed' }, ['fork']);
    assert.deepEqual((await pidsIn(sample)).filter(isAlive), []);
    sample.expect({ fork: 'stale' }, ['fork', '--dry-run']);
  }
});

test('a flood of output is shown in part, and one without end is stopped by the timeout', (t) => {
  const flood = (command) => `require('child_process').execSync('${command}', { stdio: 'inherit' });`;
  const sample = project(t, {
    'test/loud.test.js': `console.log('the start'); ${flood('yes | head -c 30000000')} process.exit(1);`,
    'test/endless.test.js': flood('yes'),
    ...rule('OUTPUT_BYTES = 100'),
  });
  assert.ok(sample.says(1, /the start[^]*bytes left out/, ['test', 'loud']).length < 5000);
  assert.ok(sample.says(1, /FAILED test\/endless/, ['test', 'endless', '--timeout', '0.5']).length < 5000);
});

test('with its output closed, a run still gives its verdict and keeps its passes', (t) => {
  const sample = project(t, SHAPES);
  const closedPipe = 'exec 3> >(:); wait $!; "$0" test >&3 2>&3';
  assert.equal(inShell(sample, closedPipe).status, 0);
  sample.expect({ area: 'kept', edge: 'kept' });
  sample.edit('lib.js', 'side * 4', 'side * 5');
  assert.equal(inShell(sample, closedPipe).status, 1);
  assert.equal(inShell(sample, '"$0" test <&- >&- 2>&-').status, 1);
  sample.expect({ area: 'kept', edge: 'failed' });
});

test('with few descriptors, fewer tests run at once', (t) => {
  const tests = Array.from({ length: 8 }, (_, n) => [`test/t${n}.test.js`, spec('lib.area(1);')]);
  const sample = project(t, { 'lib.js': SHAPES['lib.js'], ...Object.fromEntries(tests) });
  const { status, stdout, stderr } = inShell(sample, 'ulimit -n 36; "$0" test --json', { TCM_SUITE_SLOTS: '8' });
  assert.equal(status, 0, stdout + stderr);
  assert.deepEqual(Object.values(statuses(stdout)), Array(8).fill('passed'));
  sample.expect({ t0: 'kept', t7: 'kept' }, [], ONE);
  // After an edit, a test has a head start, and others hand on their slots.
  for (const limit of [56, 64]) {
    sample.edit('lib.js', 'side * side', `side * side + ${limit}`);
    const edited = inShell(sample, `ulimit -n ${limit}; "$0" test`, { TCM_SUITE_SLOTS: '8' });
    assert.match(edited.stdout, /^8 passed/m, edited.stdout + edited.stderr);
  }
  assert.match(inShell(sample, 'ulimit -n 14; "$0" test').stderr, /^tcm: too few open files.*\n$/);
  assert.equal(inShell(sample, 'ulimit -Sn 14; "$0" test').status, 0);
});

test('runs that are killed at random moments cost nothing but reruns', () => {
  const { status, stdout, stderr } = spawnSync(process.execPath, [`${__dirname}/bench/kills.js`, '16']);
  assert.equal(status, 0, `${stdout}${stderr}`);
});
