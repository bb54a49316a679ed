// Finding tests, and running them with Node, node:test, borp and runners of a codebase's own.
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const path = require('node:path');
const { test } = require('node:test');
const { SHAPES, project, spec, withPackages } = require('./support/project.js');

const scripts = (scripts, more) => ({ 'package.json': { name: 'sample', version: '1.0.0', scripts, ...more } });

function found(sample, args = []) {
  const { stdout, stderr } = sample.tcm(['test', '--json', '--dry-run', ...args]);
  assert.ok(stdout, stderr);
  return JSON.parse(stdout).tests.map(({ name }) => name);
}

test('node --test finds what this Node finds', (t) => {
  const names = `test.js test-a.mjs b.test.cjs c_test.js d-test.js e.spec.js atest.js f.test.ts .g.test.js test/h.js
    test/deep/i.mjs test/j.json src/test/k.js src/l.test.js .hidden/m.test.js node_modules/n.test.js`.split(/\s+/);
  const files = Object.fromEntries(names.map((name) => [name, `console.log('ran:${name}');`]));
  const sample = project(t, { ...files, ...scripts({ test: 'node --test' }) });
  const { stdout } = spawnSync('node', ['--test'], { cwd: sample.root, env: sample.env, encoding: 'utf8' });
  assert.deepEqual(found(sample).sort(), stdout.match(/(?<=ran:)\S+/g).sort());
});

test('a helper that node --test takes for a test is kept, unlike a test of no project code', (t) => {
  const sample = project(t, {
    ...scripts({ test: 'node --test' }),
    'test/helper.js': 'exports.side = 3;',
    'test/idle.js': "require('node:assert').ok(1);",
  });
  sample.expect({ helper: 'passed', idle: 'passed' });
  sample.expect({ helper: 'kept', idle: 'passed' });
});

test('globs are read by whom the script gives them to', (t) => {
  const sample = project(t, { 't/a.js': '', 't/x/b.js': '', 't/x/y/c.js': '' });
  assert.deepEqual(found(sample.write(scripts({ test: 'node --test t/**/*.js' }))), ['t/x/b.js']);
  assert.equal(found(sample.write(scripts({ test: 'node --test "t/**/*.js"' }))).length, 3);
  assert.deepEqual(found(sample.write(scripts({ test: 'node --test $(find t -name "c*")' }))), ['t/x/y/c.js']);
  assert.equal(found(sample.write({ 't/c2.js': '' })).length, 2);
  assert.deepEqual(found(sample.write(scripts({}, { tcm: { tests: ['t/**', '!t/x'] } }))), ['t/a.js', 't/c2.js']);
});

test('borp takes its files from its configuration', (t) => {
  const sample = withPackages(project(t, { ...SHAPES, ...scripts({ test: 'borp -i "**/edge*"' }), 'x.test.js': '' }));
  assert.deepEqual(found(sample), ['test/area.test.js', 'x.test.js']);
  sample.write({ '.borp.yaml': "files:\n  - 'test/**/*.js'\n" }).expect({ area: 'passed', x: undefined });
});

test('the first run says what it found and what it leaves out', (t) => {
  const sample = project(t, { ...SHAPES, ...scripts({ test: 'eslint . && node --test && karma start' }) });
  sample.says(0, /2 test files in sample, run by node:test[^]*left out.*: eslint/, ['test']);
  assert.doesNotMatch(sample.says(0, /`karma start` is left out/, ['test']), /eslint/);
});

test("a test gets its script's variables, and depends on those that it reads", (t) => {
  const sample = project(t, { ...SHAPES, ...scripts({ test: 'MODE=a node --test' }) });
  const check = "const { MODE, npm_package_version: version } = process.env; assert.equal(MODE + version, 'a1.0.0');";
  sample.write({ 'test/mode.test.js': spec(`lib.area(1); ${check}`) }).expect({ mode: 'passed' });
  sample.edit('package.json', '1.0.0', '1.0.1');
  sample.expect({ mode: 'failed', area: 'kept' });
  sample.write(scripts({ test: 'MODE=b node --test' })).expect({ mode: 'failed', area: 'passed' });
});

test('what only a shell can set up reaches the tests, and counts', (t) => {
  const sample = project(t, {
    ...scripts({ test: 'set X=1 && set -a && . ./settings && B=$(cat b) node --test' }),
    'lib.js': SHAPES['lib.js'],
    'test/env.js': spec("lib.area(1); assert.equal(process.env.A + process.env.B, 'ab');"),
    settings: 'A=a\n',
    b: 'b',
  });
  sample.expect({ env: 'passed' });
  sample.expect({ env: 'kept' });
  sample.write({ b: 'c' }).expect({ env: 'failed' });
});

test('a file that a script runs in two ways is two tests', (t) => {
  const sample = project(t, {
    ...SHAPES,
    ...scripts({ test: 'node --test && A=1 node --test test/area* && node --test' }),
  });
  assert.deepEqual(found(sample).sort(), ['test/area.test.js', 'test/area.test.js (2)', 'test/edge.test.js']);
});

test('a narrowed run stands for nothing', (t) => {
  const two = spec(
    "const test = require('node:test'); test('one', () => lib.area(1)); test('two', () => assert.fail());",
  );
  const sample = project(t, { 'lib.js': SHAPES['lib.js'], 'test/two.js': two, ...scripts({ test: 'node --test' }) });
  sample.expect({ two: 'passed' }, ['--', '--test-name-pattern', 'one']);
  sample.expect({ two: 'failed' });
  sample.edit('test/two.js', "test('one'", "test.only('one'");
  sample.expect({ two: 'failed' });
});

test('node:test has the last word on a failure', (t) => {
  project(t, {
    ...scripts({ test: 'node --test' }),
    'test/todo.js': "require('node:test')('a', { todo: true }, () => { throw 1; });",
    'test/exits.js': `const test = require('node:test');
      process.stdout.write = (text) => {
        require('node:fs').writeSync(1, text);
        return /✖/.test(text) ? process.exit(0) : true;
      };
      test('a', () => { throw 1; });
      test('b', () => new Promise(() => setInterval(() => {}, 1000)));`,
  }).expect({ exits: 'failed', todo: 'passed' });
});

test("node:test's limit on time holds", (t) => {
  const endless = "(t) => require('node:timers/promises').setTimeout(1e6, 0, { signal: t.signal })";
  const files = { 'test/slow.js': `require('node:test')('a', ${endless});` };
  project(t, { ...files, ...scripts({ test: 'node --test --test-timeout=200' }) }).expect({ slow: 'failed' });
});

test('files run one at a time if the script says so', (t) => {
  const holds = "const fs = require('node:fs'); fs.mkdirSync('held'); setTimeout(() => fs.rmdirSync('held'), 300);";
  const files = { 'test/a.js': holds, 'test/b.js': holds, ...scripts({ test: 'node --test --test-concurrency=1' }) };
  project(t, files).expect({ a: 'passed', b: 'passed' }, [], { env: { TCM_SUITE_SLOTS: '2' } });
});

test('an exported test passes if it returns, and is whatever its name stands for', (t) => {
  const sample = project(t, {
    'lib.js': SHAPES['lib.js'],
    'test/own.test.js': spec(`function good() { lib.area(1); }
function bad() { throw new Error('no'); }
exports.testGood = good;
exports.testExits = () => process.exit(0);
exports.testLeavesATimer = () => void setInterval(() => {}, 1000);`),
  });
  sample.expect({ testGood: 'passed', testExits: 'failed', testLeavesATimer: 'passed', own: undefined });
  sample.edit('test/own.test.js', '= good', '= bad');
  sample.expect({ testGood: 'failed' }, ['testGood']);
});

test('exported tests are found where only a run can tell their names', (t) => {
  const sample = project(t, {
    'lib.js': SHAPES['lib.js'],
    'test/made.test.js': spec('for (const n of [1, 2]) exports[`testSide${n}`] = () => assert.equal(lib.area(n), n);'),
    'test/wrapped.test.js': spec('exports.testWrapped = lib.edge.bind(null, 1); exports.testData = [1].map(String);'),
    'test/all.test.mjs': "export * from './shared.mjs';",
    'test/shared.mjs': "export function testShared() { throw new Error('no'); }",
  });
  sample.expect({ testSide1: 'passed', testSide2: 'failed', testShared: 'failed', testData: undefined });
  sample.expect({ testSide1: 'kept', testWrapped: 'kept' }, ['Side1', 'Wrapped']);
});

test("a helper's export that wants arguments is no test of node:test's", (t) => {
  const sample = project(t, {
    ...scripts({ test: 'node --test' }),
    'test/helpers.js': 'exports.testRoute = (app) => app.get();',
  });
  sample.expect({ helpers: 'passed', testRoute: undefined });
});

test('each workspace has its own runner, folder and earlier steps', (t) => {
  const sample = project(t, {
    ...scripts({ test: 'pnpm -r test' }),
    'pnpm-workspace.yaml': 'packages:\n  - libs/*\n',
    'libs/a/package.json': { scripts: { pretest: 'cp source.js lib.js', test: 'node --test' } },
    'libs/a/source.js': SHAPES['lib.js'],
    'libs/a/test/area.test.js': SHAPES['test/area.test.js'],
    'libs/b/package.json': { scripts: { test: 'node check.js' } },
    'libs/b/check.js': "require('node:assert').equal(require('../a/lib.js').edge(1) + process.cwd().at(-1), '4b');",
  });
  sample.expect({ area: 'passed', check: 'passed' });
  sample.edit('libs/a/source.js', '* 4', '* 5');
  sample.expect({ area: 'kept', check: 'failed' });
});

test("Yarn's Plug'n'Play is loaded into each test", (t) => {
  project(t, { '.pnp.cjs': 'global.resolves = true;', 'a.test.js': 'process.exitCode = resolves ? 0 : 1;' }).expect({
    a: 'passed',
  });
});

test('a rule gives the command for a runner that tcm does not know', (t) => {
  const sample = project(t, {
    ...SHAPES,
    ...scripts({ test: 'judge' }),
    'judge.js': 'require(`./${process.argv[2]}`);',
  });
  sample.says(0, /doesn't know `judge`/, ['test']);
  const rule = 'require("tcm").rules.command_for = function(file, argv) return { "node", argv[1] .. ".js", file } end';
  sample.write({ '.tcm/rules/judge.lua': rule }).expect({ area: 'passed' });
  sample.expect({ area: 'kept' });
  sample.edit('.tcm/rules/judge.lua', '".js"', '".cjs"');
  sample.expect({ area: 'failed' });
});

test('a codebase adds a runner', (t) => {
  const sample = project(t, { ...SHAPES, ...scripts({ test: 'npx judge' }) });
  const command = 'command = function(codebase, plan, test) return { "node", codebase.root .. "/" .. test.file } end';
  sample.write({
    '.tcm/rules/judge.lua': `require("tcm").runner { name = "judge", files = { "test/a*" }, ${command} }`,
  });
  sample.expect({ area: 'passed', edge: undefined });
  sample.expect({ area: 'kept' });
  sample.edit('.tcm/rules/judge.lua', 'command =', 'comand =');
  sample.says(2, /judge\.lua:1: .*comand/, ['test']);
});

test('what is missing is named', (t) => {
  const sample = project(t, SHAPES);
  sample.says(2, /^.*node is not on the PATH.*\n$/, ['test'], { env: { PATH: path.join(sample.root, 'nowhere') } });
  for (const runner of ['borp', 'mocha', 'tape test/*.js']) {
    sample.write(scripts({ test: runner })).says(2, /^.*(borp|mocha|tape) is not installed.*\n$/, ['test']);
  }
  sample.write(scripts({ test: 'tsx --test' })).says(2, /tsx is not installed/, ['test']);
  sample.write(scripts({ test: 'node test/gone.js' })).says(2, /names test\/gone\.js, which is missing/, ['test']);
});
