// c8, nyc and the runners' own coverage: around tcm, and in the test script.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { spawnSync } = require('node:child_process');
const { test } = require('node:test');
const { SHAPES, project, spec, withPackages } = require('./support/project.js');

const REPORT = 'coverage/coverage-summary.json';
const UNTESTED = 'function half(side) {\n  return side / 2;\n}\nmodule.exports = { half,';

const DECLARE = {
  mocha: (body) => `it('it', () => { ${body} });`,
  tape: (body) => `require('tape')('it', (t) => { ${body} t.end(); });`,
  node: (body) => `require('node:test')('it', () => { ${body} });`,
};

function sampleWith(t, script, declare = DECLARE.node) {
  const sample = project(t, {
    'package.json': { name: 'sample', scripts: { test: script }, mocha: { timeout: 0 }, nyc: { cache: false } },
    'lib.js': SHAPES['lib.js'],
    'test/area.test.js': spec(declare('assert.equal(lib.area(3), 9);')),
    'test/edge.test.js': spec(declare('assert.equal(lib.edge(3), 12);')),
  });
  return withPackages(sample);
}

/** How many functions of lib.js the report has as covered, and how many in all. */
function functions(sample) {
  const { covered, total } = JSON.parse(sample.read(REPORT))[sample.path('lib.js')].functions;
  return [covered, total];
}

for (const tool of ['c8', 'nyc']) {
  test(`${tool} around tcm reports every test, and leaves no wrong pass`, (t) => {
    const sample = sampleWith(t, 'node --test');
    const covered = () => {
      const args = ['--reporter=json-summary', 'tcm', 'test'];
      const options = { cwd: sample.root, env: sample.env, encoding: 'utf8' };
      return spawnSync(sample.path(`node_modules/.bin/${tool}`), args, options);
    };
    for (const round of ['with none kept', 'with all kept']) {
      assert.match(covered().stdout, /^2 passed/m, round);
      assert.deepEqual(functions(sample), [2, 2], round);
      sample.says(0, /^2 (passed|kept)/m, ['test']);
    }
    sample.edit('lib.js', '* 4', '* 5');
    sample.expect({ area: 'kept', edge: 'stale' }, ['--dry-run']);
    assert.equal(covered().status, 1);
    sample.expect({ area: 'kept', edge: 'failed' });
  });
}

test('under NODE_V8_COVERAGE every test runs and writes its counts, and results stay fine', (t) => {
  const sample = sampleWith(t, 'mocha', DECLARE.mocha);
  sample.expect({ area: 'passed', edge: 'passed' });
  sample.expect({ area: 'passed' }, ['area'], { env: { NODE_V8_COVERAGE: sample.path('../counts') } });
  const counts = fs.readdirSync(sample.path('../counts')).map((name) => sample.read(`../counts/${name}`));
  assert.match(counts.join(), /"functionName":"area","ranges":\[\{[^}]*"count":1\}/);
  sample.edit('lib.js', '* 4', '* 5');
  sample.expect({ area: 'kept', edge: 'failed' });
});

for (const [script, declare] of [
  ['c8 -r json-summary node --test', DECLARE.node],
  ['nyc --reporter json-summary mocha', DECLARE.mocha],
  ['c8 -r none tape test/*.js && c8 report -r json-summary', DECLARE.tape],
]) {
  test(`\`${script}\` makes its report when all tests run, and otherwise leaves it`, (t) => {
    const sample = sampleWith(t, script, declare);
    sample.expect({ area: 'passed', edge: 'passed' }, ['--fresh']);
    assert.deepEqual(functions(sample), [2, 2]);
    sample.edit('lib.js', 'module.exports = {', UNTESTED);
    sample.edit('lib.js', 'side * 4', '4 * side');
    sample.expect({ area: 'kept', edge: 'passed' });
    assert.deepEqual(functions(sample), [2, 2]);
    sample.expect({ area: 'passed', edge: 'passed' }, ['--fresh']);
    assert.deepEqual(functions(sample), [2, 3]);
  });
}

for (const [script, declare] of [
  ['c8 --check-coverage --100 tape test/*.js', DECLARE.tape],
  ['borp --no-timeout --coverage --check-coverage', DECLARE.node],
]) {
  test(`a threshold that \`${script}\` misses fails each run until it is met`, (t) => {
    const sample = sampleWith(t, script, declare);
    sample.edit('lib.js', 'module.exports = {', UNTESTED);
    sample.says(1, /FAILED the coverage of sample.*does not meet.*1 failed, 2 passed/s, ['test', '--fresh']);
    sample.says(1, /1 failed, 2 kept/, ['test']);
    sample.write({ 'test/half.test.js': spec(declare('lib.half(2);')) });
    sample.says(0, /lib\.js +\| +100/, ['test']);
    assert.doesNotMatch(sample.says(0, /3 kept/, ['test']), /coverage/);
  });
}

test('c8 reports a run of all tests without running them again', (t) => {
  const logged = (body) => DECLARE.node(`${body} require('node:fs').appendFileSync('../runs', '.');`);
  const sample = sampleWith(t, 'MODE=x c8 --100 -r json-summary npm run unit', logged);
  sample.edit('package.json', '"test":', '"unit":"node --test","test":');
  sample.expect({ area: 'passed', edge: 'passed' });
  assert.deepEqual([functions(sample), sample.read('../runs')], [[2, 2], '..']);
  sample.expect({ area: 'kept', edge: 'kept' });
});

test('the source maps that Node reads for c8 do not count', (t) => {
  const sample = sampleWith(t, 'c8 node --test');
  const map = (mappings) => ({ 'lib.js.map': { version: 3, sources: ['lib.js'], names: [], mappings } });
  sample.write({ 'lib.js': `${SHAPES['lib.js']}//# sourceMappingURL=lib.js.map\n`, ...map('AAAA') });
  sample.expect({ area: 'passed', edge: 'passed' });
  sample.write(map('AAAA;AACA')).expect({ area: 'kept', edge: 'kept' });
});

test("Node's own report is shown, and results stay fine", (t) => {
  const sample = sampleWith(t, 'node --test --experimental-test-coverage');
  sample.says(0, /lib\.js +\| +100/, ['test', '--fresh']);
  sample.edit('lib.js', '* 4', '* 5');
  sample.expect({ area: 'kept', edge: 'failed' });
});

test('a coverage tool that is not installed is left out, and named', (t) => {
  const sample = sampleWith(t, 'istanbul cover _mocha', DECLARE.mocha);
  // Debian's npm brings an istanbul along.
  fs.mkdirSync(sample.path('../bin'));
  fs.symlinkSync(process.execPath, sample.path('../bin/node'));
  const env = { PATH: sample.path('../bin') };
  sample.says(0, /coverage of sample is left out: .*istanbul/, ['test', '--fresh'], { env });
});
