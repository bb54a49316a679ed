const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { test } = require('node:test');
const { MANIFEST, commandProject, packOf, suite } = require('./support/command.js');

const DEPENDENCY = {
  'node_modules/word/package.json': { name: 'word' },
  'node_modules/word/index.js': `exports.it = 'hello';`,
};

test('a pass holds for an old pack, whatever has become of the codebase', (t) => {
  const sample = commandProject(t);
  sample.expect({ hello: 'passed', bye: 'passed' });
  const old = packOf(sample);
  sample.edit('lib.js', `'bye'`, `'ciao'`);
  sample.expect({ hello: 'kept', bye: 'failed' });
  sample.expect({ hello: 'kept', bye: 'kept' }, old);
  sample.expect({ hello: 'kept', bye: 'failed' }, packOf(sample));
});

test('a pack runs with the installed dependencies, which count, from any state folder', (t) => {
  const sample = commandProject(t, DEPENDENCY);
  sample.env.TCM_STATE_DIR = `${sample.scratch}/state`;
  sample.edit('lib.js', `'hello'`, `require('word').it`);
  const pack = packOf(sample);
  sample.expect({ hello: 'passed', bye: 'passed' }, pack);
  sample.edit('lib.js', `'bye'`, `'b' + 'ye'`);
  sample.expect({ hello: 'kept', bye: 'passed' });
  sample.expect({ hello: 'kept', bye: 'kept' }, packOf(sample, 'newer'));
  sample.edit('node_modules/word/index.js', 'hello', 'howdy');
  sample.expect({ hello: 'failed', bye: 'kept' }, pack);
});

test('a pack inherits a pass that used a dependency, unless it bundles its own', (t) => {
  const sample = commandProject(t, DEPENDENCY);
  sample.edit('lib.js', `'hello'`, `require('word').it`);
  sample.expect({ hello: 'passed' }, ['hello']);
  sample.expect({ hello: 'kept' }, ['hello', ...packOf(sample)]);
  sample.write({ 'package.json': { ...MANIFEST, dependencies: { word: '*' }, bundleDependencies: true } });
  sample.edit('node_modules/word/index.js', 'hello', 'howdy');
  const bundling = packOf(sample);
  sample.write({ 'package.json': MANIFEST, ...DEPENDENCY });
  sample.expect({ hello: 'failed' }, ['hello', ...bundling]);
});

test('what the suite hands to the command counts where the suite is, even if the pack has it too', (t) => {
  const sample = commandProject(
    t,
    {
      'data.txt': 'data',
      'plugin.js': `exports.word = () => 'plugin';`,
      'e2e/read.test.js': suite(`assert.equal(greet('read', 'data.txt'), 'data');`),
      'e2e/load.test.js': suite(`assert.equal(greet('load', 'plugin.js'), 'plugin');`),
    },
    { files: undefined },
  );
  const pack = ['read', 'load', ...packOf(sample)];
  sample.expect({ read: 'passed', load: 'passed' }, ['read', 'load']);
  sample.expect({ read: 'kept', load: 'kept' }, pack);
  sample.write({ 'data.txt': 'else', 'plugin.js': `exports.word = () => 'else';` });
  sample.expect({ read: 'failed', load: 'failed' }, pack);
});

test('a pack that leaves out a data file, or what a child of the command runs, fails', (t) => {
  const sample = commandProject(t, { 'word.txt': 'hello', 'child.js': `process.stdout.write('bye');` });
  sample.edit('lib.js', `'hello'`, `exports.read(__dirname + '/word.txt')`);
  const child = `execFileSync(process.execPath, [__dirname + '/child.js'], { env: {} })`;
  sample.edit('lib.js', `'bye'`, `String(require('node:child_process').${child})`);
  sample.expect({ hello: 'passed', bye: 'passed' });
  sample.expect({ hello: 'kept', bye: 'kept' });
  sample.expect({ hello: 'failed', bye: 'failed' }, packOf(sample));
});

test('a build whose command starts elsewhere inherits nothing', (t) => {
  const sample = commandProject(t, { 'other.js': '' }, { bin: { greet: 'other.js' }, files: ['*.js'] });
  const pack = packOf(sample);
  sample.write({ 'package.json': MANIFEST }).expect({ hello: 'passed' }, ['hello']);
  sample.expect({ hello: 'failed' }, ['hello', ...pack]);
});

test('a folder is a build, and a package of another name is foreign', (t) => {
  const sample = commandProject(t);
  sample.expect({ hello: 'passed' }, ['hello']);
  const copy = sample.beside('copy');
  fs.cpSync(sample.root, copy.root, { recursive: true });
  sample.expect({ hello: 'kept' }, ['hello', '--build', 'greet=../copy']);
  sample.expect({ hello: 'kept' }, ['hello'], { env: { GREET_BIN: copy.root } });
  copy.write({ 'package.json': { ...MANIFEST, name: 'fork' } });
  sample.expect({ hello: 'passed' }, ['hello', '--build', 'greet=../copy']);
  sample.expect({ hello: 'passed' }, ['hello', '--build', 'greet=../copy']);
});

test('what a command wrote into its unpacked build is gone in the next run', (t) => {
  const sample = commandProject(t);
  sample.edit('lib.js', `'hello'`, `(require('node:fs').writeFileSync(__filename, 'spoilt'), 'hello')`);
  const pack = packOf(sample);
  sample.expect({ hello: 'passed' }, ['hello', ...pack]);
  sample.expect({ bye: 'passed' }, ['bye', ...pack]);
});

for (const runner of ['vitest', 'jest', 'mocha']) {
  test(`suites may be run by ${runner}`, (t) => {
    const scripts = { test: { vitest: 'vitest --globals', mocha: 'mocha e2e' }[runner] ?? runner };
    const sample = commandProject(t, {}, { scripts });
    fs.symlinkSync(`${__dirname}/../node_modules`, sample.path('node_modules'));
    for (const word of ['hello', 'bye']) {
      sample.write({ [`e2e/${word}.test.js`]: suite(`it('says', () => assert.equal(greet('${word}'), '${word}'));`) });
    }
    sample.expect({ hello: 'passed', bye: 'passed' });
    sample.edit('lib.js', `'bye'`, `'ciao'`);
    sample.expect({ hello: 'kept', bye: 'failed' }, packOf(sample));
    assert.equal(JSON.parse(sample.tcm(['test', '--dry-run', '--json']).stdout).tests.length, 2);
  });
}

test('worktrees share passes', (t) => {
  const sample = commandProject(t);
  sample.git('init');
  sample.git('add', '.');
  sample.git('commit', '-m', 'First');
  sample.git('worktree', 'add', '../other');
  const other = sample.beside('other');
  sample.expect({ hello: 'passed' }, ['hello']);
  other.expect({ hello: 'kept', bye: 'passed' }, packOf(other));
  sample.expect({ hello: 'kept', bye: 'kept' });
});

test('a command may be an ES module with options in its shebang, or a shell script', (t) => {
  const sample = commandProject(t, {}, { bin: { greet: 'cli.mjs' } });
  sample.write({ 'cli.mjs': `#!/usr/bin/env -S node --expose-gc\ngc(); await 0; console.log(process.argv[2]);` });
  sample.expect({ hello: 'passed' }, ['hello']);
  sample.expect({ hello: 'kept' }, ['hello', ...packOf(sample)]);
  sample.write({ 'package.json': { ...MANIFEST, bin: { greet: 'cli.sh' } }, 'cli.sh': '#!/bin/sh\necho "$1"\n' });
  sample.expect({ hello: 'passed' }, ['hello']);
  sample.expect({ hello: 'kept' }, ['hello']);
  sample.edit('cli.sh', '$1', 'no');
  sample.expect({ hello: 'failed' }, ['hello']);
});

test('a workspace has suites of its own, with the dependencies of the root', (t) => {
  const sample = commandProject(t, DEPENDENCY);
  sample.edit('lib.js', `'hello'`, `require('word').it`);
  fs.mkdirSync(sample.path('packages/cli'), { recursive: true });
  for (const name of ['package.json', 'cli.js', 'lib.js', 'e2e'])
    fs.renameSync(sample.path(name), sample.path(`packages/cli/${name}`));
  sample.write({ 'package.json': { workspaces: ['packages/*'] } });
  sample.tcm(['pack', '--out', '../../../cli.tgz'], { cwd: 'packages/cli' });
  sample.expect({ hello: 'passed', bye: 'passed' }, ['--build', 'greet=../cli.tgz']);
  sample.expect({ hello: 'kept', bye: 'kept' });
});

test('a namespace that the test script does not reach still runs', (t) => {
  const sample = commandProject(t, { 'test/unit.test.js': '' }, { scripts: { test: 'node --test test/*.js' } });
  const rows = sample.expect({ hello: 'passed', bye: 'passed', unit: 'passed' });
  assert.deepEqual([rows.hello.kind, rows.unit.kind], ['suite', 'definition']);
});

test('the build runs with its hooks, only for suites, and a failure shows its output', (t) => {
  const scripts = { prebuild: 'rm -f lib.js', build: 'cp source.js lib.js', postbuild: 'grep -q hello lib.js' };
  const sample = commandProject(t, { 'test/unit.test.js': '' }, { scripts });
  fs.renameSync(sample.path('lib.js'), sample.path('source.js'));
  sample.expect({ unit: 'passed' }, ['--definitions']);
  assert.ok(!fs.existsSync(sample.path('lib.js')));
  sample.says(0, /ran the build of sample/, ['test', 'hello']);
  assert.doesNotMatch(sample.says(0, /kept/, ['test', 'hello']), /build/);
  sample.says(0, /no kept run used source\.js; .*built from it/, ['affected', 'source.js']);
  sample.remove('source.js');
  sample.says(2, /source\.js[^]*the build of sample failed/, ['test']);
});

test('mistakes in the manifest and in --build are named', (t) => {
  const sample = commandProject(t);
  sample.says(2, /--build names other/, ['test', '--build', 'other=cli.js']);
  sample.says(2, /nothing\.tgz, does not exist/, ['test', '--build', 'greet=nothing.tgz']);
  sample.says(2, /e2e, has no package\.json/, ['test', '--build', 'greet=e2e']);
  const withSettings = (tcm) => sample.write({ 'package.json': { ...MANIFEST, tcm } });
  withSettings({ suites: { greet: ['nowhere'] } }).says(2, /namespace nowhere/, ['test']);
  withSettings({ ...MANIFEST.tcm, apps: ['absent'] }).says(2, /tcm\.apps lists absent/, ['test']);
  withSettings(MANIFEST.tcm).remove('cli.js');
  sample.says(2, /greet is cli\.js, which sample lacks/, ['test']);
});

test('a damaged tarball is refused, and nothing of one lands outside its folder', (t) => {
  const sample = commandProject(t);
  const build = packOf(sample);
  const tarball = sample.path('../pack.tgz');
  const sound = fs.readFileSync(tarball);
  const badChecksum = Buffer.from(sound);
  badChecksum[sound.length - 6] ^= 1;
  for (const bytes of [sound.subarray(0, 200), badChecksum, Buffer.from('no tarball')]) {
    fs.writeFileSync(tarball, bytes);
    sample.says(2, /^tcm: can't unpack .*pack\.tgz: /m, ['test', ...build]);
  }

  const tar = (rename, ...names) =>
    execFileSync('tar', ['czPf', tarball, '--transform', rename, ...names], { cwd: sample.root });
  for (const name of ['package/../../escaped', '../escaped', `${sample.scratch}/escaped`]) {
    tar(`s|lib.js|${name}|`, 'lib.js');
    sample.says(2, /escaped.* the package/, ['test', ...build]);
  }
  fs.symlinkSync(sample.scratch, sample.path('link'));
  tar('s|^link|package/link|;s|^lib.js|package/link/escaped|', 'link', 'lib.js');
  sample.says(2, /has no package\.json/, ['test', ...build]);
  assert.ok(!fs.existsSync(`${sample.scratch}/escaped`));

  fs.truncateSync(sample.path('lib.js'), 3 * 2 ** 30);
  tar('s|^|package/|', '--sparse', 'lib.js');
  sample.says(2, /more than 2 GiB/, ['test', ...build]);
});

test('a pack that lacks a file whose path the command gives out inherits nothing', (t) => {
  const uses = {
    reads: `require('fs').readFileSync(greet('where', 'word.txt'));`,
    looks: `assert.ok(require('fs').existsSync(greet('where', 'word.txt')));`,
    loads: `require(greet('where', 'plugin.js'));`,
    hands: `execFileSync(process.env.SHOW_BIN, [greet('where', 'word.txt')]);`,
    fixture: `require('fs').readFileSync(greet('where', 'e2e/word.txt'));`,
    near: `require('fs').readFileSync(greet('near', 'e2e/word.txt'));`,
    helper: `require('../support/word'); require(greet('where', 'support/word.js'));`,
    noted: `greet('note', '../note'); require(require('fs').readFileSync('../note', 'utf8') + '/e2e/word.json');`,
    apart: `require('../support/word'); require('fs').readFileSync(__dirname + '/word.txt'); greet('hello');`,
  };
  const files = {
    'word.txt': 'word',
    'plugin.js': 'exports.word = () => 1;',
    'show.js': `require('fs').readFileSync(process.argv[2]);`,
    'support/word.js': 'exports.word = () => 1;',
    'e2e/word.txt': 'word',
    'e2e/word.json': '1',
    ...Object.fromEntries(Object.entries(uses).map(([name, code]) => [`e2e/${name}.test.js`, suite(code)])),
  };
  const sample = commandProject(t, files, { bin: { greet: 'cli.js', show: 'show.js' } });
  sample.edit('lib.js', 'exports.bye', 'exports.where = (file) => `${__dirname}/${file}`; exports.bye');
  sample.edit(
    'lib.js',
    'exports.bye',
    `exports.note = (to) => require('fs').writeFileSync(to, __dirname); exports.bye`,
  );
  const near = `exports.near = (file) => require('path').relative('.', exports.where(file));`;
  sample.edit('lib.js', 'exports.bye', `${near} exports.bye`);
  const chosen = Object.keys(uses);
  const all = (status) => Object.fromEntries(chosen.map((name) => [name, status]));
  sample.expect(all('passed'), chosen);
  sample.edit('plugin.js', '1', '2');
  sample.expect(all('kept'), chosen);
  sample.expect({ ...all('failed'), apart: 'kept' }, [...chosen, ...packOf(sample)]);
});

test("messages about packs name the user's paths, and not tcm's", (t) => {
  const sample = commandProject(t, { '../broken/package.json': '{' });
  sample.says(2, /can't write \S+e2e: [^/]*$/, ['pack', '--out', 'e2e']);
  sample.says(2, /the package\.json of \S+broken is not valid/, ['test', '--build', 'greet=../broken']);
});
