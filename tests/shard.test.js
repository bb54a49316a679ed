const assert = require('node:assert/strict');
const { test } = require('node:test');
const { statuses } = require('./support/processes.js');
const { SHAPES, project, spec } = require('./support/project.js');

const NAMES = ['a', 'b', 'c', 'd', 'e', 'f', 'g'];
const ENGINE = /^(SLURM_|CI_NODE_|BUILDKITE_|CIRCLE_|JOB_COMPLETION_)/;

function sample(t) {
  const tests = NAMES.map((name) => [`test/${name}.test.js`, spec('lib.area(1);')]);
  const made = project(t, { 'lib.js': SHAPES['lib.js'], ...Object.fromEntries(tests) });
  for (const name of Object.keys(made.env)) if (ENGINE.test(name)) delete made.env[name];
  return made;
}

function part(machine, args, env) {
  const { status, stdout, stderr } = machine.tcm(['test', '--dry-run', '--json', '--shard', ...args], { env });
  assert.equal(status, 0, stderr);
  return Object.keys(statuses(stdout)).sort().join('');
}

test('every test is in one shard, whatever has been kept', (t) => {
  const machine = sample(t);
  const parts = () => ['1/3', '2/3', '3/3'].map((shard) => part(machine, [shard]));
  assert.deepEqual(parts(), ['adg', 'be', 'cf']);
  machine.expect({ b: 'passed', e: 'passed', a: undefined }, ['--shard', '2/3']);
  assert.deepEqual(parts(), ['adg', 'be', 'cf']);
  machine.says(0, /^/, ['test', '--shard', '9/9']);
});

test('a file of timings balances the shards, and a new test counts as a middling one', (t) => {
  const times = { a: 10, b: 20, c: 30, d: 40, e: 50, f: 180, gone: 9000 };
  const tests = Object.entries(times).map(([name, ms]) => ({ name: `test/${name}.test.js`, ms }));
  const machine = sample(t).write({ 'times.json': `\uFEFF${JSON.stringify({ tests })}\r\n`, 'other.json': {} });
  const parts = ['1/2', '2/2'].map((shard) => part(machine, [shard, '--timings', 'times.json']));
  assert.deepEqual(parts, ['f', 'abcdeg']);
  machine.says(2, /missing\.json/, ['test', '--shard', '1/2', '--timings', 'missing.json']);
  machine.says(2, /other\.json is not a report/, ['test', '--shard', '1/2', '--timings', 'other.json']);
});

function slurm(ID, MIN, MAX, STEP, COUNT) {
  const variables = Object.entries({ ID, MIN, MAX, STEP, COUNT });
  return Object.fromEntries(variables.map(([name, value]) => [`SLURM_ARRAY_TASK_${name}`, `${value}`]));
}

test('auto reads the job of each engine', (t) => {
  const machine = sample(t);
  const secondOfThree = [
    slurm(1, 0, 2, 1, 3),
    slurm(2, 1, 3, 1, 3),
    { ...slurm(15, 10, 20, 5, 3), CI_NODE_INDEX: '1', CI_NODE_TOTAL: '1' },
    { CI_NODE_INDEX: '2', CI_NODE_TOTAL: '3' },
    { BUILDKITE_PARALLEL_JOB: '1', BUILDKITE_PARALLEL_JOB_COUNT: '3' },
    { CIRCLE_NODE_INDEX: '1', CIRCLE_NODE_TOTAL: '3' },
  ];
  for (const env of secondOfThree) assert.equal(part(machine, ['auto'], env), 'be', JSON.stringify(env));
  assert.equal(part(machine, ['auto/3'], { JOB_COMPLETION_INDEX: '1' }), 'be');
});

test('a shard that could lose tests is refused', (t) => {
  const machine = sample(t);
  for (const [shard, env, pattern] of [
    ['0/3', {}, /not 0\/3/],
    ['4/3', {}, /not 4\/3/],
    ['half', {}, /not half/],
    ['auto', {}, /found no index/],
    ['auto', { JOB_COMPLETION_INDEX: '1' }, /auto\/N/],
    ['auto/2', { JOB_COMPLETION_INDEX: '2' }, /not 3\/2/],
    ['auto/2', { CI_NODE_INDEX: '1', CI_NODE_TOTAL: '3' }, /CI_NODE_TOTAL is 3/],
    ['auto', { CI_NODE_INDEX: 'one', CI_NODE_TOTAL: '3' }, /CI_NODE_INDEX/],
    ['auto', slurm(2, 1, 7, 1, 3), /without gaps/],
  ]) {
    machine.says(2, pattern, ['test', '--shard', shard], { env });
  }
});
