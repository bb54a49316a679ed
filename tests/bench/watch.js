// usage: node tests/bench/watch.js FOLDER MODULE TEST-FILE
// Under --watch: the time from a save to the start of the first stale test, and memory over SAVES (500) saves.
// MODULE, which is CommonJS, gets one more function, and a new TEST-FILE calls it. Each save edits that function, so
// every test that loads the module has to be judged again.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const readline = require('node:readline');
const { setTimeout: sleep } = require('node:timers/promises');
const { TCM, copyOf, duration, median, row, scratch } = require('./measure.js');

const SAVES = Number(process.env.SAVES ?? 500);
const PAUSE_MS = 150;

const residentMb = (pid) => fs.readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmRSS:\s*(\d+)/)[1] / 1000;

async function main(folder, moduleName, testName) {
  const root = copyOf(folder);
  const file = path.join(root, moduleName);
  const began = path.join(scratch(), 'began');
  const original = fs.readFileSync(file, 'utf8');
  const save = (number) => {
    fs.writeFileSync(`${file}~`, `${original}\nmodule.exports.benchmarked = function () { return ${number} }\n`);
    fs.renameSync(`${file}~`, file);
  };
  save(0);
  // `timeOrigin` is when Node's own start-up began.
  fs.writeFileSync(
    path.join(root, testName),
    `require(${JSON.stringify(file)}).benchmarked()
    require('node:fs').writeFileSync(${JSON.stringify(began)}, String(performance.timeOrigin))`,
  );

  const watcher = spawn(TCM, ['test', '--watch'], { cwd: root, stdio: ['ignore', 'pipe', 'inherit'] });
  const lines = readline.createInterface(watcher.stdout)[Symbol.asyncIterator]();
  const idle = async () => {
    while (!(await lines.next()).value.startsWith('Watching'));
    await sleep(PAUSE_MS);
  };
  await idle();

  const delays = [];
  const sizes = [];
  for (let number = 1; number <= SAVES; number++) {
    const saved = performance.timeOrigin + performance.now();
    fs.rmSync(began, { force: true });
    save(number);
    await idle();
    delays.push(fs.readFileSync(began, 'utf8') - saved);
    sizes.push(residentMb(watcher.pid));
  }
  watcher.kill();
  await once(watcher, 'exit');

  const slow = delays.toSorted((a, b) => a - b)[Math.floor(SAVES * 0.95)];
  const marks = [0.1, 0.5, 1].map((share) => Math.ceil(SAVES * share));
  const name = path.basename(root);
  row(`\`--watch\`, ${name}: from a save to the first test`, duration(median(delays)), `95%: ${duration(slow)}`, '');
  const memory = marks.map((mark) => `${sizes[mark - 1].toFixed(1)} MB`).join(', ');
  row(`\`--watch\`, ${name}: memory after ${marks.join(', ')} saves`, memory, '', '');
}

main(...process.argv.slice(2));
