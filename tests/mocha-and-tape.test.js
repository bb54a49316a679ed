// Runners whose files would share a process.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { SHAPES, project, spec, withPackages } = require('./support/project.js');

function sampleWith(t, script, files) {
  const manifest = { scripts: { test: script }, mocha: { timeout: 0 } };
  return withPackages(project(t, { 'package.json': manifest, 'lib.js': SHAPES['lib.js'], ...files }));
}

const MOCHA = {
  'test/area.js': spec("it('area', () => assert.equal(lib.area(3), 9));"),
  'test/edge.js': spec("it('edge', () => assert.equal(lib.edge(3), 12));"),
};

test('each file of Mocha has a result of its own', (t) => {
  const sample = sampleWith(t, 'mocha', MOCHA);
  sample.expect({ area: 'passed', edge: 'passed' });
  sample.edit('lib.js', 'side * side', 'side + side');
  sample.edit('package.json', '"scripts"', '"version": "2.0.0", "scripts"');
  sample.write({ 'test/new.js': spec("it('new', () => lib.edge(1));") });
  sample.edit('test/edge.js', 'it(', '// A comment.\nit(');
  sample.expect({ area: 'failed', edge: 'kept', new: 'passed' }, [], { env: { UNRELATED: '1', _: '/usr/bin/time' } });
});

test("Mocha's configuration chooses the files and counts for them", (t) => {
  const sample = sampleWith(t, 'mocha --ignore "**/edge.js"', {
    ...MOCHA,
    '.mocharc.js': "module.exports = { recursive: true, 'node-option': ['expose-gc'] };",
    'test/deep/collects.js': "it('collects', () => { require('../../lib.js').area(1); gc(); });",
  });
  sample.expect({ area: 'passed', collects: 'passed', edge: undefined });
  sample.edit('.mocharc.js', 'expose-gc', 'no-warnings');
  sample.expect({ collects: 'failed' }, ['collects']);
  sample.write({ '.mocharc.js': 'throw new Error("broken");' }).says(2, /\.mocharc\.js.*broken/, ['test']);
});

test('what one file of Mocha sets up reaches the others', (t) => {
  const sample = sampleWith(t, 'mocha', {
    'test/area.js': spec("it('area', () => assert.equal(lib.area(SIDE), UNIT * 9));"),
    'test/edge.js': spec("\nbeforeEach(() => { global.UNIT = 1; });\nit('edge', () => assert.equal(lib.edge(3), 12));"),
    'test/setup.js': 'global.SIDE = 3;\n',
  });
  sample.expect({ area: 'passed', edge: 'passed', setup: 'passed' });
  sample.edit('lib.js', '* 4', '* 5');
  sample.expect({ area: 'kept', edge: 'failed', setup: 'kept' });
  sample
    .write({ 'test/hooks.js': "afterEach(() => { throw new Error('no'); });" })
    .expect({ area: 'failed' }, ['area']);
});

test('a file with .only is never kept', (t) => {
  const sample = sampleWith(t, 'mocha', {
    'test/area.js': spec("it.only('a', () => lib.area(1)); it('b', assert.fail);"),
  });
  sample.expect({ area: 'passed' });
  sample.expect({ area: 'passed' });
});

test('files that get in each other’s way pass as under their runner', (t) => {
  const holds = `const fs = require('node:fs');
it('holds', (done) => { fs.mkdirSync('held'); setTimeout(() => fs.rmdir('held', done), 1000); });`;
  const sample = sampleWith(t, 'mocha', { 'test/a.js': holds, 'test/b.js': holds });
  sample.expect({ a: 'passed', b: 'passed' }, [], { env: { TCM_SUITE_SLOTS: '2' } });
});

const tape = (check) => spec(`require('tape')('it', (t) => { t.equal(${check}); t.end(); });`);

test('tape takes its globs, preloads and ignored files', (t) => {
  const sample = sampleWith(t, 'tape -r ./side.js --ignore-pattern old "test/**/*.js" | tap-spec', {
    'side.js': 'global.SIDE = 3;',
    'test/area.js': tape('lib.area(SIDE), 9'),
    'test/[edge].js': tape('lib.edge(SIDE), 12'),
    'test/index.js': "require('./[edge].js');\n",
    'test/old/gone.js': 'throw 1;',
  });
  sample.expect({ area: 'passed', '[edge]': 'passed', gone: undefined });
  sample.edit('lib.js', '* 4', '* 5');
  sample.expect({ area: 'kept', '[edge]': 'failed' });
});

test("tape's look into package.json does not count the version", (t) => {
  const sample = sampleWith(t, 'tape test/*.js', { 'test/area.js': tape('lib.area(3), 9') });
  sample.expect({ area: 'passed' });
  sample.edit('package.json', '"scripts"', '"version": "2.0.0", "scripts"');
  sample.expect({ area: 'kept' });
});

for (const [script, declare] of [
  ['mocha', (body) => `it('it', () => { ${body} });`],
  ['tape test/*.js', (body) => `require('tape')('it', (t) => { ${body}; t.end(); });`],
]) {
  const check = script === 'mocha' ? 'assert' : 't';

  test(`under ${script}, a file passes that needs another to have been loaded or run`, (t) => {
    const sample = sampleWith(t, script, {
      'state.js': '',
      'test/a.js': spec(declare("require('../state.js').side = 3")),
      'test/b.js': spec(declare("assert.equal(lib.area(require('../state.js').side), 9)")),
      'test/c.js': spec(declare("assert.equal(lib.edge(require('../state.js').unit), 4)")),
      'test/d.js': spec(`require('../state.js').unit = 1; ${declare('lib.edge(1)')}`),
    });
    sample.expect({ a: 'passed', b: 'passed', c: 'passed', d: 'passed' });
    sample.expect({ b: 'kept', c: 'kept' });
    sample.edit('test/a.js', '= 3', '= 4');
    sample.expect({ b: 'failed' }, ['b.js']);
  });

  test(`under ${script}, a file fails that another gets in the way of, until that is mended`, (t) => {
    const sample = sampleWith(t, script, {
      'count.js': 'let count = 0;\nexports.next = () => ++count;\n',
      'test/a.js': spec(declare("require('../count.js').next()")),
      'test/b.js': spec(declare(`${check}.equal(require('../count.js').next(), 1)`)),
      'test/c.js': spec(declare('lib.edge(1)')),
    });
    sample.expect({ a: 'passed', b: 'failed', c: 'passed' }, ['--fresh']);
    sample.expect({ a: 'kept', b: 'stale', c: 'kept' }, ['--dry-run']);
    assert.doesNotMatch(sample.says(1, /FAILED test\/b\.js.*in one process/s, ['test']), /had a kept pass/);
    sample.expect({ b: 'passed' }, ['b.js']);
    sample.says(1, /b\.js had a kept pass, and failed/, ['test', '--fresh', '--retries', '1']);
    sample.edit('test/a.js', '.next()', '');
    sample.expect({ a: 'passed', b: 'passed', c: 'kept' });
    assert.doesNotMatch(sample.says(0, /3 kept/, ['test']), /in one/);
  });

  test(`under ${script}, files that crash only when they are loaded together fail the run`, (t) => {
    const file = spec(`Object.defineProperty(lib, 'one', { value: {} }); ${declare('lib.edge(1)')}`);
    const sample = sampleWith(t, script, { 'test/a.js': file, 'test/b.js': file });
    sample.says(1, /FAILED all files of .*Cannot redefine.*1 failed, 2 passed/s, ['test', '--fresh']);
    sample.says(1, /1 failed, 2 kept/, ['test']);
  });

  test(`under ${script}, many stale files run in one process, and depend on all that it did`, (t) => {
    const logged = (body) => spec(declare(`require('fs').appendFileSync('../pids', process.pid + ' '); ${body}`));
    const sample = sampleWith(t, script, {
      '.tcm/rules/a.lua': 'require("tcm").rules.runs_together = function(stale) return stale >= 2 end',
      'once.js': "let known;\nexports.unit = () => (known ??= require('./lib.js').area(1));\n",
      'test/a.js': logged("require('../once.js').unit()"),
      'test/b.js': logged(`${check}.equal(require('../once.js').unit(), 1)`),
      'test/c.js': logged('lib.edge(1)'),
    });
    const processes = (statuses, args) => {
      sample.write({ '../pids': '' }).expect(statuses, args);
      return new Set(sample.read('../pids').trim().split(' ')).size;
    };
    assert.equal(processes({ a: 'passed', b: 'passed', c: 'passed' }), 3);
    assert.equal(processes({ a: 'passed', b: 'passed', c: 'passed' }, ['--fresh']), 1);
    sample.edit('lib.js', 'side * side', 'side ** 2');
    assert.equal(processes({ a: 'passed', b: 'passed', c: 'kept' }), 1);
    sample.expect({ a: 'kept', b: 'kept', c: 'kept' });
    sample.edit('lib.js', 'side ** 2', 'side * 2');
    assert.equal(processes({ a: 'passed', b: 'failed', c: 'kept' }), 1);
    sample.edit('lib.js', 'side * 2', 'side ** 2');
    sample.expect({ a: 'passed', b: 'passed', c: 'passed' }, ['--fresh']);
    sample.edit('lib.js', 'side * 4', '4 * side');
    sample.expect({ a: 'kept', b: 'kept', c: 'passed' });
  });

  test(`under ${script}, a file without tests is kept, unlike a test of no project code`, (t) => {
    const sample = sampleWith(t, script, { 'test/cases.js': 'exports.side = 3;', 'test/idle.js': declare('') });
    sample.expect({ cases: 'passed', idle: 'passed' });
    sample.expect({ cases: 'kept', idle: 'passed' });
    sample.write({ 'test/cases.js': 'throw new Error("no");' }).expect({ cases: 'failed' }, ['cases']);
  });

  test(`under ${script}, one file's failure is not another's`, (t) => {
    const sample = sampleWith(t, script, {
      'test/a.js': spec(declare(`lib.side = 3; ${check}.equal(1, 2)`)),
      'test/b.js': spec(declare(`${check}.equal(lib.area(lib.side), 9)`)),
    });
    sample.expect({ a: 'failed', b: 'passed' });
  });
}

test("a file's tests run although a file that is loaded before it requires it", (t) => {
  const sample = sampleWith(t, 'mocha', {
    'test/all.js': "require('./b.js');\n",
    'test/b.js': spec("describe('b', () => it('b', () => assert.equal(lib.area(3), 8)));"),
  });
  sample.expect({ b: 'failed' }, ['b.js']);
});

test('--bail starts no file after a failure of Mocha', (t) => {
  const sample = sampleWith(t, 'mocha', { ...MOCHA, 'test/a.js': spec(`it('a', assert.fail); // ${'-'.repeat(99)}`) });
  sample.expect({ a: 'failed', area: 'stale', edge: 'stale' }, ['--bail'], { env: { TCM_SUITE_SLOTS: '1' } });
});
