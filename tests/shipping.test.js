const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { MANIFEST, commandProject, packOf, suite } = require('./support/command.js');
const { TCM } = require('./support/project.js');

function shippingProject(t) {
  const files = {
    'apps/one/package.json': { name: 'one', main: 'out.js', scripts: { build: 'cp source.js out.js' } },
    'apps/one/source.js': `function say() { console.log('one', ...process.argv.slice(2)); }\nsay();`,
    'apps/two/package.json': { name: 'two', bin: 'two.js' },
    'apps/two/two.js': `console.log('two');`,
    'std/package.json': { name: 'std' },
    'std/index.js': 'exports.zero = () => 0;',
  };
  return commandProject(t, files, { tcm: { ...MANIFEST.tcm, apps: ['apps/one', 'apps/two'], libraries: ['std'] } });
}

const variable = (sample, name, options) => sample.tcm(['run', '--', 'printenv', name], options).stdout.trim();

function query(database, sql) {
  const script = `${database}.lua`;
  fs.writeFileSync(script, `print(require("tcm.host.sqlite").open([[${database}]], "read"):get([[${sql}]]))`);
  return require('node:child_process').execFileSync(`${TCM}-lua`, [script], { encoding: 'utf8' }).trim();
}

test('an app is built, packed once for its own contents, and runs without a codebase', (t) => {
  const sample = shippingProject(t);
  const inode = (name) => fs.statSync(`${variable(sample, 'TCM_APPS')}/${name}/codebase.sqlite`).ino;
  const before = { one: inode('one'), two: inode('two') };
  sample.edit('apps/one/source.js', `'one'`, `'uno'`);
  assert.notEqual(inode('one'), before.one);
  assert.equal(inode('two'), before.two);

  fs.cpSync(variable(sample, 'TCM_APPS'), `${sample.scratch}/apps`, { recursive: true });
  sample.says(0, /^uno --a b$/m, ['run', 'apps/one/codebase.sqlite', '--a', 'b'], { cwd: '..' });
  sample.says(0, /^two$/m, ['run', '../apps/two/codebase.sqlite']);
});

test('a database holds files and definitions', (t) => {
  const database = `${variable(shippingProject(t), 'TCM_SHIPPED_LIBRARIES')}/codebase.sqlite`;
  assert.equal(query(database, `SELECT data FROM sqlar WHERE name = 'std/index.js'`), 'exports.zero = () => 0;');
  assert.match(query(database, `SELECT hash FROM definitions WHERE name = 'std/index.js#zero'`), /^[0-9a-f]{32}$/);
});

test('a suite depends on the apps that it used, in the codebase or in a pack', (t) => {
  const sample = shippingProject(t);
  const run = `execFileSync('tcm', ['run', process.env.TCM_APPS + '/two/codebase.sqlite'])`;
  sample.edit('lib.js', `'bye'`, `String(require('node:child_process').${run})`);
  sample.write({ 'e2e/bye.test.js': suite(`assert.equal(greet('bye'), 'two');`) });
  sample.expect({ hello: 'passed', bye: 'passed' });
  const old = packOf(sample, 'old');
  sample.edit('apps/one/source.js', `'one'`, `'uno'`);
  sample.expect({ hello: 'kept', bye: 'kept' });
  sample.edit('apps/two/two.js', 'two', 'due');
  sample.expect({ hello: 'kept', bye: 'failed' });
  sample.expect({ hello: 'kept', bye: 'kept' }, old);
  sample.expect({ hello: 'kept', bye: 'failed' }, packOf(sample));
});

test('tcm build packs the named apps, or the package and all of them', (t) => {
  const sample = shippingProject(t);
  const built = (...apps) => sample.tcm(['build', ...apps]).stdout.match(/^\S+/gm);
  assert.deepEqual(built('two'), ['two']);
  assert.ok(!fs.existsSync(sample.path('apps/one/out.js')));
  assert.deepEqual(built(), ['sample', 'one', 'two']);
  sample.says(2, /no app three/, ['build', 'three']);
});

test('a damaged app is named', (t) => {
  const sample = commandProject(t, { 'app.sqlite': `SQLite format 3\0${'x'.repeat(5000)}` });
  sample.says(2, /can't unpack .*app\.sqlite/, ['run', 'app.sqlite']);
});

test('tcm run passes on arguments, input, signals and the exit status', async (t) => {
  const sample = commandProject(t, {
    'tool.js': `exports.echo = async (word) => console.log(word + require('node:fs').readFileSync(0));
      exports.hang = () => new Promise(() => {});
      if (require.main === module) process.on('SIGTERM', () => process.exit(7)), setInterval(console.log, 10);`,
  });
  sample.says(0, /^--ab$/m, ['run', 'tool.js#echo', '--a'], { input: 'b' });
  sample.says(1, /never returned/, ['run', 'tool.js#hang']);
  sample.says(2, /exports no function other/, ['run', 'tool.js#other']);
  sample.says(2, /no file ls; put --/, ['run', 'ls']);
  const child = sample.start(['run', 'tool.js'], { stdio: 'pipe' });
  await once(child.stdout, 'data');
  child.kill();
  assert.deepEqual(await once(child, 'exit'), [7, null]);
});

test("a caller's variable is kept through nested runs, and an outer tcm's are replaced", (t) => {
  const sample = commandProject(t);
  sample.says(0, /^\/bin\/echo$/m, ['run', '--', 'tcm', 'run', '--', 'printenv', 'GREET_BIN'], {
    env: { GREET_BIN: '/bin/echo' },
  });
  const outer = { env: { GREET_BIN: '/bin/echo', TCM_COMMANDS: 'GREET_BIN', TCM_APPS: '/elsewhere' } };
  assert.equal(variable(sample, 'GREET_BIN', outer), variable(sample, 'GREET_BIN'));
  assert.equal(variable(sample, 'TCM_APPS', outer), '');
});
