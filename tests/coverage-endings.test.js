// However a process or thread ends, it ends as it would without tcm, and all that it ran is known, or doubted.
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { test } = require('node:test');
const { covered } = require('./support/covered.js');
const { project } = require('./support/project.js');

const LIB = `exports.work = () => { return 'WORK'; };\nexports.spare = () => { return 'SPARE'; };\n`;
const USE = `const lib = require('./lib.js'); const threads = require('node:worker_threads');\n`;
const IDLE = 'setInterval(() => {}, 1000);';

/** Runs main.js with and without the probe, and requires the same end. */
function compare(t, sources) {
  const files = Object.entries(sources).map(([name, code]) => [`${name}.js`, USE + code]);
  const p = project(t, { 'lib.js': LIB, ...Object.fromEntries(files) });
  const plain = spawnSync(process.execPath, ['main.js'], { cwd: p.root, env: p.env, encoding: 'utf8' });
  const run = covered(p, ['main.js'], { split: true });
  assert.deepEqual([run.stdout, run.stderr], [plain.stdout, plain.stderr]);
  assert.equal(run.signal ? null : run.code, plain.status);
  return run;
}

/** A parent that signals child.js once it has spoken, and prints how it ended. */
const signalling = (signal) => `const child = require('node:child_process').spawn(process.execPath, ['child.js']);
  child.stdout.once('data', () => child.kill('${signal}'));
  child.on('exit', (...end) => console.log(end));`;
const READY = `require('node:fs').writeSync(1, 'ready');`;
const TERMINATING = `const worker = new threads.Worker('./child.js');
  worker.once('message', async () => console.log(await worker.terminate()));`;
const POST = 'threads.parentPort.postMessage(0);';

const REPORTED = {
  'an empty loop': { main: 'setTimeout(lib.work);' },
  'the last listener of exit': { main: `process.on('exit', () => lib.work());` },
  'a promise that a listener of exit settles': {
    main: `process.on('exit', async () => { await 0; await 0; lib.work(); });`,
  },
  'no listeners at all': { main: 'process.removeAllListeners(); lib.work();' },
  'a wrapper around emit': {
    main: `const { emit } = process;
      process.emit = function (name, ...rest) { emit.call(this, name, ...rest); if (name === 'exit') lib.work(); };`,
  },
  'process.exit': { main: `process.on('exit', lib.work); process.exit(3); lib.spare();` },
  'a crash whose error has a getter': {
    main: `setTimeout(() => { throw Object.defineProperty({}, Symbol.toStringTag, { get: lib.work }); });`,
  },
  'a signal to itself': { main: `lib.work(); process.kill(process.pid, 'SIGHUP'); console.log(lib.spare());` },
  'SIGKILL to itself': { main: `lib.work(); process.kill(process.pid, 'SIGKILL');` },
  'SIGTERM when idle': { main: signalling('SIGTERM'), child: `lib.work(); ${READY} ${IDLE}` },
  'SIGINT in a busy loop': { main: signalling('SIGINT'), child: `lib.work(); ${READY} for (;;);` },
  'SIGHUP in Atomics.wait': {
    main: signalling('SIGHUP'),
    child: `lib.work(); ${READY} Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);`,
  },
  'SIGTERM in a regular expression': {
    main: signalling('SIGTERM'),
    child: `lib.work(); ${READY} /(a+)+b/.test('a'.repeat(60));`,
  },
  'a signal that it handles': {
    main: signalling('SIGTERM'),
    child: `process.on('SIGTERM', () => { lib.work(); process.exit(process.listenerCount('SIGTERM')); }); ${READY} ${IDLE}`,
  },
  'a signal that it raises again': {
    main: signalling('SIGTERM'),
    child: `process.once('SIGTERM', () => { lib.work(); process.kill(process.pid, 'SIGTERM'); }); ${READY} ${IDLE}`,
  },
  'a signal whose listener it has dropped': {
    main: signalling('SIGTERM'),
    child: `process.on('SIGTERM', lib.spare).off('SIGTERM', lib.spare); lib.work(); ${READY} ${IDLE}`,
  },
  'a signal while a worker is busy': {
    main: signalling('SIGTERM'),
    child: `new threads.Worker('./inner.js');`,
    inner: `lib.work(); ${READY} for (;;);`,
  },
  'a worker that ends': { main: `new threads.Worker('./child.js', { env: {} });`, child: 'lib.work();' },
  'a worker that throws': {
    main: `new threads.Worker('./child.js').on('error', (error) => console.log(error.message));`,
    child: 'throw new Error(lib.work());',
  },
  'an idle worker that is terminated': { main: TERMINATING, child: `lib.work(); ${POST} ${IDLE}` },
  'a busy worker that is terminated': { main: TERMINATING, child: `lib.work(); ${POST} for (;;);` },
  'a worker of a worker that is terminated': {
    main: TERMINATING,
    child: `new threads.Worker('./inner.js').on('message', () => { ${POST} });`,
    inner: `lib.work(); ${POST} for (;;);`,
  },
  'a worker that is terminated before it starts': {
    main: `lib.work(); new threads.Worker('./child.js').terminate();`,
    child: IDLE,
  },
  'an unreferenced worker': {
    main: `const worker = new threads.Worker('./child.js'); worker.once('message', () => worker.unref());`,
    child: `lib.work(); ${POST} ${IDLE}`,
  },
  'a worker at process.exit': {
    main: `new threads.Worker('./child.js').on('message', () => process.exit(4));`,
    child: `lib.work(); ${POST} for (;;);`,
  },
};

for (const [name, sources] of Object.entries(REPORTED)) {
  test(`what ran is known after ${name}`, (t) => {
    const run = compare(t, sources);
    assert.deepEqual(run.doubts, []);
    assert.deepEqual(run.among('lib.js', ['WORK', 'SPARE']), ['WORK']);
  });
}

test('a process that is killed is a doubt', (t) => {
  assert.deepEqual(compare(t, { main: signalling('SIGKILL'), child: READY + IDLE }).doubts, ['unreported']);
});

test('a process that is stuck outside JavaScript still ends on a signal, and is a doubt', (t) => {
  const child = `${READY} require('node:fs').readSync(0, Buffer.alloc(1));`;
  const main = signalling('SIGTERM').replace("child.kill('SIGTERM')", "setTimeout(() => child.kill('SIGTERM'), 300)");
  assert.deepEqual(compare(t, { main, child }).doubts, ['unreported']);
});
