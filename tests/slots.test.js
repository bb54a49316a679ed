const assert = require('node:assert/strict');
const { spawn, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { launch, processesWith, seeded, stateOf } = require('./support/processes.js');
const { SHAPES, TCM, project, spec, until } = require('./support/project.js');

const ONE = { env: { TCM_SUITE_SLOTS: '1' } };

/** A project beside `home` whose tests all run this code. */
function neighbour(home, name, count, code) {
  const tests = Array.from({ length: count }, (_, n) => [`test/t${n}.test.js`, spec(`lib.area(1); ${code}`)]);
  return home.beside(name, { 'package.json': { name }, 'lib.js': SHAPES['lib.js'], ...Object.fromEntries(tests) });
}

function held(home) {
  return JSON.parse(home.tcm(['slots', '--json']).stdout).held;
}

/** Starts a run that holds the first slot until `release` is called. */
async function hold(t, home) {
  const stay = `const fs = require('fs'); fs.writeFileSync('held', '');
    setInterval(() => fs.existsSync('go') && process.exit(), 20);`;
  const holder = neighbour(home, 'holder', 1, stay);
  const run = launch(holder, ['test'], ONE);
  t.after(() => run.child.kill('SIGKILL'));
  await until(() => fs.existsSync(holder.path('held')));
  return { ...run, root: holder.root, release: () => holder.write({ go: '' }) };
}

async function queue(t, home, options = ONE) {
  const run = launch(home, ['test', '--json'], options);
  t.after(() => run.child.kill('SIGKILL'));
  await until(() => /wait/i.test(run.stderr));
  return run;
}

test('a run that waits says on whom, and goes on when the holder is killed', async (t) => {
  const home = project(t, SHAPES);
  const holder = await hold(t, home);
  assert.deepEqual(held(home), [{ pid: holder.child.pid, root: holder.root, what: 'test/t0.test.js' }]);
  home.says(0, /1 of 1 slots held\n.*holder.*t0\.test\.js/, ['slots'], ONE);
  const waiter = await queue(t, home);
  holder.child.kill('SIGKILL');
  const { status, stdout, stderr } = await waiter.ended;
  assert.equal(status, 0);
  for (const part of [holder.root, `${holder.child.pid}`, 't0.test.js', 'TCM_SUITE_SLOTS']) {
    assert.ok(stderr.includes(part), `${part} is not in ${stderr}`);
  }
  assert.ok(JSON.parse(stdout).waitedMs > 0);
  assert.deepEqual(held(home), []);
});

test('a run that waits sleeps, and an interrupt ends it', async (t) => {
  const home = project(t, SHAPES);
  await hold(t, home);
  const waiter = await queue(t, home);
  const wakings = () => fs.readFileSync(`/proc/${waiter.child.pid}/status`, 'utf8').match(/^voluntary_ctxt.*/m)[0];
  // One that polls is never still for a whole period.
  let [before, periods] = [undefined, 0];
  do {
    assert.ok(++periods < 100, 'it keeps waking');
    before = wakings();
    await sleep(500);
  } while (wakings() !== before);
  waiter.child.kill('SIGINT');
  assert.equal((await waiter.ended).signal, 'SIGINT');
});

test('kept results need no slot, and a larger budget does not queue behind a smaller one', async (t) => {
  const home = project(t, SHAPES);
  await hold(t, home);
  await queue(t, neighbour(home, 'small', 1, ''));
  home.write({ '.tcm/rules/patient.lua': 'require("tcm").rules.SLOT_PATIENCE_MS = 1000000' });
  home.expect({ area: 'passed' }, [], { env: { TCM_SUITE_SLOTS: '2' } });
  home.expect({ area: 'kept' }, [], ONE);
});

test('runs take turns', async (t) => {
  const home = project(t);
  const log = path.join(home.scratch, 'log');
  const holder = await hold(t, home);
  const runs = [];
  for (const name of ['a', 'b', 'c']) {
    const each = neighbour(home, name, 3, `require('fs').appendFileSync('${log}', '${name}');`);
    each.write({ '.tcm/rules/patient.lua': 'require("tcm").rules.SLOT_PATIENCE_MS = 1000000' });
    runs.push(await queue(t, each));
  }
  holder.release();
  await Promise.all(runs.map((run) => run.ended));
  // Later places depend on how soon a run that has had its turn queues again.
  assert.match(fs.readFileSync(log, 'utf8'), /^abc[abc]{6}$/);
});

test('a run that is suspended in the queue is passed', async (t) => {
  const home = project(t, { ...SHAPES, '.tcm/rules/hasty.lua': 'require("tcm").rules.SLOT_PATIENCE_MS = 50' });
  const holder = await hold(t, home);
  const suspended = await queue(t, neighbour(home, 'suspended', 1, ''));
  await until(() => stateOf(suspended.child.pid) === 'S');
  suspended.child.kill('SIGSTOP');
  holder.release();
  home.expect({ area: 'passed', edge: 'passed' }, [], ONE);
  suspended.child.kill('SIGCONT');
  assert.equal((await suspended.ended).status, 0);
});

test('a tcm inside a test works under its slot, one test at a time', (t) => {
  const home = project(t, SHAPES);
  const alone = `fs.mkdirSync('busy'); setTimeout(() => fs.rmdirSync('busy'), 100);`;
  const inner = neighbour(home, 'inner', 2, `const fs = require('fs'); ${alone}`);
  const options = { cwd: inner.root, env: { ...home.env, TCM_SUITE_SLOTS: '4' } };
  const call = `require('child_process').execFileSync('tcm', ['test'], ${JSON.stringify(options)});`;
  home.write({ 'test/outer.test.js': spec(call) });
  home.expect({ outer: 'passed' }, ['outer'], ONE);
});

test('a tcm whose shell has become the holder is not inside a test', async (t) => {
  const home = project(t, SHAPES);
  const holder = neighbour(home, 'holder', 1, `require('fs').writeFileSync('held', ''); setInterval(() => {}, 1000);`);
  const second = `until [ -e held ]; do sleep 0.02; done; cd ../sample; exec tcm test 2>../said`;
  const options = { cwd: holder.root, env: { ...home.env, ...ONE.env }, stdio: 'ignore' };
  const shell = spawn('sh', ['-c', `(${second}) & exec tcm test`], options);
  t.after(() => shell.kill('SIGKILL'));
  await until(() => fs.existsSync(home.path('../said')) && /waiting/.test(home.read('../said')));
  shell.kill('SIGKILL');
  await until(() => processesWith(`TCM_SLOTS_DIR=${home.env.TCM_SLOTS_DIR}`).length === 0);
});

test('the default budget follows the CPUs allowed', (t) => {
  const home = project(t);
  const cpu = fs.readFileSync('/proc/self/status', 'utf8').match(/Cpus_allowed_list:\s*(\d+)/)[1];
  const { stdout } = spawnSync('taskset', ['-c', cpu, TCM, 'slots', '--json'], { env: home.env });
  assert.deepEqual(JSON.parse(stdout), { slots: 1, held: [] });
});

test('a budget that is no number is refused', (t) => {
  const home = project(t, SHAPES);
  for (const TCM_SUITE_SLOTS of ['many', '0', '-1', '1.5', '0x2']) {
    home.says(2, /TCM_SUITE_SLOTS/, ['test'], { env: { TCM_SUITE_SLOTS } });
  }
});

test('a folder of slots that others can write is not used', (t) => {
  const home = project(t, SHAPES);
  fs.mkdirSync(home.env.TCM_SLOTS_DIR);
  fs.chmodSync(home.env.TCM_SLOTS_DIR, 0o777);
  home.says(0, /slots are not shared.*other users/, ['test']);
  assert.deepEqual(fs.readdirSync(home.env.TCM_SLOTS_DIR), []);
});

test('twenty runs over four codebases, some killed, stay within a budget of two', async (t) => {
  const home = project(t);
  const log = path.join(home.scratch, 'log');
  // A test is at work from its first line in the log to its last, also if it is killed.
  const work = `const beat = () => require('fs').appendFileSync('${log}', process.pid + '\\n');
    for (let ms = 0; ms <= 60; ms += 5) setTimeout(beat, ms);`;
  const codebases = ['a', 'b', 'c', 'd'].map((name) => neighbour(home, name, 2, work));
  const random = seeded(Number(process.env.SEED ?? 1));
  const lines = () => (fs.existsSync(log) ? fs.readFileSync(log, 'utf8').trim().split('\n') : []);

  const runs = Array.from({ length: 20 }, (_, n) =>
    launch(codebases[n % 4], ['test', '--fresh'], { env: { TCM_SUITE_SLOTS: '2' } }),
  );
  const killed = new Set();
  for (let victim = 1; victim <= 6; victim++) {
    await until(() => lines().length > victim * 40);
    const atWork = held(home).map(({ pid }) => runs.find((run) => run.child.pid === pid));
    const run = (victim % 2 && atWork[0]) || runs[Math.floor(random() * runs.length)];
    killed.add(run);
    run.child.kill('SIGKILL');
  }
  for (const run of await Promise.all(runs.map(({ ended }) => ended))) {
    if (!killed.has(run)) assert.equal(run.status, 0, run.stderr);
  }

  const beats = lines();
  const atWork = (at) => [...new Set(beats.slice(0, at + 1))].filter((pid) => beats.includes(pid, at)).length;
  assert.ok(beats.every((_, at) => atWork(at) <= 2));
  assert.deepEqual(held(home), []);
  await until(() => processesWith(`TCM_SLOTS_DIR=${home.env.TCM_SLOTS_DIR}`).length === 0);
});
