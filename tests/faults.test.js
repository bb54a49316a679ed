// A machine that is short of room, or has several users. The disks are small ones in a mount namespace.
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { commandProject } = require('./support/command.js');
const { SHAPES, TCM, project, spec, until } = require('./support/project.js');

const UNSHARE = ['--map-root-user', '--mount'];
const MOUNTS = { skip: spawnSync('unshare', [...UNSHARE, 'true']).status !== 0 && 'no mount namespace is allowed' };
const ROOT = { skip: process.getuid() !== 0 && 'only root can be two users' };
const DRY = ['--dry-run'];

// /dev is never an input, so to tcm this fails by chance.
const FLAKY = spec('lib.area(1); assert.ok(!require("fs").existsSync("/dev/shm/fail"));');

/** Runs shell text with an empty disk of 6 MiB at $DISK, and another at /dev/shm. Returns all that it printed. */
function withDisk(sample, text) {
  const script = `set -e; exec 2>&1; mkdir $DISK
    mount -t tmpfs -o size=6m,mode=700 none $DISK; mount -t tmpfs -o size=6m none /dev/shm
    fill() { cat /dev/zero >$1/filling 2>/dev/null || true; }
    ${text}`;
  const env = { ...sample.env, TMPDIR: sample.scratch, DISK: `${sample.scratch}/disk` };
  const done = spawnSync('unshare', [...UNSHARE, 'sh', '-c', script], { cwd: sample.root, env, encoding: 'utf8' });
  assert.equal(done.status, 0, done.stdout);
  return done.stdout;
}

test('a full temporary folder is passed over', MOUNTS, (t) => {
  const said = withDisk(project(t, SHAPES), 'fill $DISK; TMPDIR=$DISK tcm test; tcm test');
  assert.match(said, /is full[^]*2 passed[^]*2 kept/);
});

test('a disk that fills up while tests run changes no verdict', MOUNTS, (t) => {
  const filler = `try { fs.writeFileSync(process.env.DISK + '/filling', Buffer.alloc(8 << 20)); } catch {}`;
  const looks = `for (let i = 0; i < 3000; i++) fs.existsSync('nothing-' + i);`;
  const greedy = spec(`const fs = require('fs'); lib.area(1); ${filler} ${looks}`);
  const sample = project(t, { ...SHAPES, 'test/greedy.test.js': greedy });
  const said = withDisk(sample, 'TMPDIR=$DISK TCM_SUITE_SLOTS=1 tcm test');
  assert.match(said, /passed test\/greedy.*\n.*not kept: .* no room/);
  assert.match(said, /3 passed/);
});

test('a failure refutes its pass although the store is full', MOUNTS, (t) => {
  const said = withDisk(
    project(t, { ...SHAPES, 'test/flaky.test.js': FLAKY }),
    `export TCM_STATE_DIR=$DISK
    tcm test >/dev/null 2>&1; fill $DISK; touch /dev/shm/fail
    tcm test --fresh flaky || true
    tcm test --dry-run; rm $DISK/filling; tcm test --dry-run; tcm test --dry-run; ls $DISK`,
  );
  assert.match(said, /disk is full/);
  assert.equal(said.match(/1 would run, 2 kept/g).length, 3, said);
  assert.doesNotMatch(said, /refuted-/);
});

test('a read-only store is of use, and is continued elsewhere', MOUNTS, (t) => {
  const said = withDisk(
    project(t, SHAPES),
    `export TCM_STATE_DIR=$DISK
    tcm test area >/dev/null 2>&1; mount -o remount,ro $DISK
    tcm test; tcm test; tcm pack`,
  );
  assert.match(said, /read-only[^]*1 passed, 1 kept[^]*2 kept[^]*sample-1\.0\.0\.tgz/);
});

test('a temporary folder that others can write to is not used', MOUNTS, (t) => {
  const said = withDisk(project(t, SHAPES), 'mkdir -m 777 $DISK/tcm-files-0; TMPDIR=$DISK tcm test; ls -A $DISK/*');
  assert.match(said, /other users[^]*2 passed in .*\n$/);
});

test('an unpacked build counts by its files, also in a state folder below an ignored path', MOUNTS, (t) => {
  const said = withDisk(
    project(t, {
      'package.json': { name: 'say', version: '1.0.0', bin: 'cli.js', tcm: { suites: { say: ['e2e'] } } },
      'cli.js': `process.exit(Number(require('fs').readFileSync(__dirname + '/status.txt')));`,
      'status.txt': '0',
      'e2e/say.test.js': `require('child_process').execFileSync('node', [process.env.SAY_BIN]);`,
    }),
    `export TCM_STATE_DIR=/dev/shm/state
    tcm pack --out ../good.tgz; echo 1 >status.txt; tcm pack --out ../bad.tgz
    tcm test --build say=../good.tgz; ! tcm test --build say=../bad.tgz`,
  );
  assert.match(said, /1 passed[^]*1 failed/);
});

for (const forbidding of ['$DISK', '$DISK $TMPDIR']) {
  test(`a command's variable names a program, although ${forbidding} forbids running any`, MOUNTS, (t) => {
    const said = withDisk(
      commandProject(t),
      `export TCM_STATE_DIR=$DISK HOME=$TMPDIR TMPDIR=/dev/shm
      for folder in ${forbidding}; do mount -o remount,noexec $folder; done
      tcm test; tcm pack --out ../pack.tgz; tcm test --build greet=../pack.tgz
      GREET_BIN=$(tcm run -- printenv GREET_BIN) tcm run -- sh -c '"$GREET_BIN" bye'`,
    );
    assert.match(said, /2 passed[^]*2 kept.*\nbye\n$/);
  });
}

test('limits on addresses and on the size of files change no verdict', (t) => {
  const sample = project(t, SHAPES);
  const under = (limit, command) => spawnSync('sh', ['-c', `ulimit ${limit}; ${command}`], options(sample));
  for (const limit of ['-v 1500000', '-f 4000']) {
    // A sanitized tcm, and some versions of Node, need more.
    if (under(limit, 'node test/area.test.js && tcm --version').status !== 0) continue;
    assert.match(under(limit, 'tcm test --fresh 2>&1').stdout, /2 passed/);
  }
});

function options(sample) {
  return { cwd: sample.root, env: sample.env, encoding: 'utf8' };
}

test('what a killed run left is removed, and nothing of a live one', async (t) => {
  const sample = project(t, SHAPES);
  sample.env.TMPDIR = sample.scratch;
  const mark = `${sample.scratch}/running`;
  sample.write({ 'test/long.test.js': spec(`require('fs').writeFileSync('${mark}', ''); setInterval(() => {}, 99);`) });
  const folder = `${sample.scratch}/tcm-files-${process.getuid()}`;
  const traces = () => fs.readdirSync(folder).filter((name) => name.startsWith('run-')).length;
  for (const [cleaner, says] of [
    [['gc'], /removed 1 temporary leftover/],
    [['test', 'area'], /1 passed/],
  ]) {
    const run = sample.start(['test', 'long']);
    t.after(() => run.kill());
    await until(() => fs.existsSync(mark));
    sample.says(0, /another tcm/, ['gc']);
    assert.equal(traces(), 1);
    run.kill('SIGKILL');
    await once(run, 'exit');
    sample.says(0, says, cleaner);
    assert.equal(traces(), 0);
    fs.rmSync(mark);
  }
});

test('a coverage file past the limit is not read, and the pass is not kept', (t) => {
  const grow = "require('fs').writeFileSync(file, ''); require('fs').truncateSync(file, 513 << 20);";
  const body = `lib.area(1); const file = process.env.TCM_TRACE + '/v8-' + process.pid + '-9'; ${grow}`;
  project(t, { ...SHAPES, 'test/huge.test.js': spec(body) }).says(0, /not kept: .*512 MiB/, ['test', 'huge']);
});

const HOMELY = {
  ...SHAPES,
  'test/asks.test.js': spec('lib.area(1); require("os").homedir();'),
  'test/seeks.test.js': spec('lib.area(1); assert.throws(() => require("optional"));'),
};

test('HOME counts only if a test asks for it, or it holds modules', (t) => {
  const sample = project(t, HOMELY);
  const as = (user) => ({ env: { HOME: `${sample.scratch}/${user}`, USER: user, LOGNAME: user } });
  sample.expect({ area: 'passed', asks: 'passed', seeks: 'passed' }, [], as('ann'));
  sample.expect({ area: 'kept', asks: 'stale', seeks: 'kept' }, DRY, as('bob'));
  sample.beside('bob', { '.node_modules/optional.js': '' });
  sample.expect({ seeks: 'failed' }, ['seeks'], as('bob'));
  sample.beside('ann', { '.node_libraries/optional.js': '' });
  sample.expect({ seeks: 'failed' }, ['seeks'], as('ann'));
});

test('a pass holds for a user who may not enter the home in which it was made', ROOT, (t) => {
  if (spawnSync(process.execPath, ['--version'], { uid: 5002, gid: 5002 }).error) return t.skip('Node is private');
  const machine = project(t);
  const [ann, bob] = ['ann', 'bob'].map((user) => {
    const checkout = machine.beside(`${user}/clone`, { ...HOMELY, 'package.json': machine.read('package.json') });
    Object.assign(checkout.env, { HOME: `${machine.scratch}/${user}`, PATH: process.env.PATH });
    return checkout;
  });
  ann.expect({ area: 'passed', seeks: 'passed' });
  fs.cpSync(ann.path('.tcm/state/codebase.sqlite'), bob.path('.tcm/state/codebase.sqlite'));
  fs.cpSync(TCM, bob.path('../tcm'));
  spawnSync('sh', ['-c', 'chmod 755 .; chmod 700 ann; chown -R 5002 bob; chmod -R go-w bob'], { cwd: machine.scratch });
  bob.env.TMPDIR = bob.env.HOME;
  const { stdout } = spawnSync('../tcm', ['test', ...DRY], { ...options(bob), uid: 5002, gid: 5002 });
  assert.match(stdout, /asks.*HOME changed\)\n1 would run, 3 kept/);
});
