// usage: node tests/bench/index.js [BUNDLE]
// Indexing: a large bundle (TypeScript's, by default) the first time and later, and many files on one core and on all.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const { TCM, byTurns, compare, made, median, peakMemory, row, run, time } = require('./measure.js');

const ROUNDS = Number(process.env.RUNS ?? 3);
const MODULES = 400;

function bundle(file) {
  const text = fs.readFileSync(file, 'utf8');
  const root = made({ 'bundle.js': text, 'a.test.js': 'require("./bundle.js");' });
  const record = () => run(root, [TCM, 'test', '--fresh']);
  const forget = () => fs.rmSync(`${root}/.tcm/state/made`, { recursive: true, force: true });
  const work = `a bundle of ${(text.length / 1e6).toFixed(0)} MB`;
  const memory = [0, 1].map(() => `${peakMemory(root, [TCM, 'test', '--fresh']).toFixed(0)} MB`);

  function firstAndLater(what, step) {
    const times = Array.from({ length: ROUNDS }, () => (forget(), [time(step), time(step)]));
    const [first, later] = [0, 1].map((index) => median(times.map((pair) => pair[index])));
    compare(`${what} ${work} again`, later, 'the first time', first);
  }
  firstAndLater('Recording a test of', record);
  row(`Memory for recording ${work} again`, memory[1], `the first time: ${memory[0]}`, '');
  fs.appendFileSync(`${root}/bundle.js`, '\nconsole.log();\n');
  firstAndLater('`tcm why` after an edit of', () => assert.match(run(root, [TCM, 'why', 'a.test']), /what loading/));
}

function manyFiles() {
  const body = '  total += Math.max(list[total % list.length] * n, 1) - list.indexOf(n);\n'.repeat(200);
  const source = (index) => `exports.sum = (list, n) => {\n  let total = ${index};\n${body}  return total;\n};\n`;
  const names = Array.from({ length: MODULES }, (_, index) => `m${index}.js`);
  const root = made({
    ...Object.fromEntries(names.map((name, index) => [name, source(index)])),
    'a.test.js': names.map((name) => `require('./${name}');\n`).join(''),
  });

  function onOneCoreAndAll(work, ...args) {
    const [all, one] = byTurns(
      ROUNDS,
      () => run(root, [TCM, ...args]),
      () => run(root, ['taskset', '--cpu-list', '0', TCM, ...args]),
    );
    compare(`${work}, on ${os.availableParallelism()} cores`, all, 'on one', one);
  }
  const megabytes = ((source(0).length * MODULES) / 1e6).toFixed(0);
  onOneCoreAndAll(`Recording a test of ${MODULES} modules (${megabytes} MB)`, 'test', '--fresh');
  names.forEach((name) => fs.appendFileSync(`${root}/${name}`, 'console.log();\n'));
  onOneCoreAndAll(`\`tcm why\` after an edit of them all`, 'why', 'a.test');
}

bundle(process.argv[2] ?? require.resolve('typescript'));
manyFiles();
