// usage: node tests/bench/versions.js FOLDER SOURCE
// Edits what loading SOURCE does until each test that loads it has eight versions. Gives the store's size, and the
// time from a call to the start of its first test.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { TCM, compare, copyOf, hyperfine, median, row, tcm } = require('./measure.js');

const [folder, source] = process.argv.slice(2);
const root = copyOf(folder);
const state = `${root}.state`;
const original = fs.readFileSync(path.join(root, source), 'utf8');
const edit = (version) => fs.writeFileSync(path.join(root, source), `${original}\n;process.argv.at(${version});\n`);
process.env.TCM_STATE_DIR = state;

/** Until tcm has a child that runs a test file. The run is then interrupted. */
async function timeToFirstTest() {
  const start = performance.now();
  const child = spawn(TCM, ['test'], { cwd: root, stdio: 'ignore' });
  const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');
  const isTest = (pid) => /\.(test|spec)\./.test(read(`/proc/${pid}/cmdline`));
  while (!read(`/proc/${child.pid}/task/${child.pid}/children`).split(' ').some(isTest)) {
    if (performance.now() - start > 10e3) throw new Error('no test started');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.5);
  }
  const ms = performance.now() - start;
  child.kill();
  await once(child, 'exit');
  return ms;
}

/** After edits that no run has met. */
async function compareFirstTest(store) {
  const times = [];
  for (let version = 9; version < 20; version++) {
    edit(version);
    times.push(await timeToFirstTest());
  }
  const [nodeMs] = hyperfine(root, 30, 'node -e 0');
  compare(`One edit, to the start of the first test, with ${store}`, median(times), 'a start of Node', nodeMs);
}

(async () => {
  for (let version = 1; version <= 8; version++) {
    edit(version);
    tcm(root, 'test');
    if (version === 1) await compareFirstTest('one version kept');
  }
  const megabytes = fs.statSync(`${state}/codebase.sqlite`).size / 1e6;
  row(`The store, ${path.basename(root)}, 8 versions`, `${megabytes.toFixed(1)} MB`, '', '');
  await compareFirstTest('eight');
})();
