const assert = require('node:assert/strict');
const { execFileSync, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const packlist = require('npm-packlist');
const { TCM, project } = require('./support/project.js');

const MANIFEST = { name: 'sample', version: '1.0.0' };

const blank = (names) => Object.fromEntries(names.map((name) => [name, '']));

function packed(sample, options) {
  const out = `${sample.scratch}/out.tgz`;
  sample.says(0, /out\.tgz/, ['pack', '--out', out], options);
  const listing = execFileSync('tar', ['tzf', out, '--quoting-style=literal'], { encoding: 'utf8', stdio: 'pipe' });
  return listing
    .trimEnd()
    .replaceAll(/^package\//gm, '')
    .split('\n');
}

const FOLDERS = ['lib', 'Dist', 'test', 'a', 'b', 'node_modules', 'CVS', 'build', '.hidden'];
const FILES = `index.js a.js b.ts B.md README.md readme.md~ LICENSE x.orig .npmrc .env yarn.lock config.gypi ._x a
  package-lock.json é.js`.split(/\s+/);
const WILDCARDS = ['*', '**', '*.js', '*.{md,ts}', '[ab]*', '?.js', '+(lib|test)', '{lib/a,b}', 'DIST'];

function randomPackage(seed) {
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const pick = (choices) => choices[below(choices.length)];
  const several = (most, make) => Array.from({ length: below(most + 1) }, make);
  const folder = () => several(2, () => `${pick(FOLDERS)}/`).join('');
  const names = several(60, () => folder() + pick(FILES)).filter((name, _, all) => {
    return !/(^|\/)a$/.test(name) || !all.some((other) => other.startsWith(`${name}/`));
  });
  const existing = () => pick([...names, 'index.js']);
  const shape = () => [...several(1, part), part()].join('/');
  const part = () => pick(pick([FOLDERS, FOLDERS, FILES, WILDCARDS]));
  const pattern = () =>
    pick(['', '', '!']) + pick(['', '', '/', './']) + pick([shape, shape, existing])() + pick(['', '', '', '/']);
  const files = blank(names);
  for (const name of several(4, () => pick(['', '', 'lib/', 'test/', 'lib/b/']) + pick(['.npmignore', '.gitignore']))) {
    files[name] = several(5, pattern).join(pick(['\n', '\r\n']));
  }
  const manifest = { ...MANIFEST, main: pick([undefined, existing(), `./${existing()}`]) };
  if (below(2)) manifest.files = several(4, pattern);
  return { ...files, 'package.json': manifest };
}

test('random packages get the files that npm-packlist gives them', async (t) => {
  const first = project(t);
  for (let seed = 1; seed <= Number(process.env.CASES ?? 80); seed++) {
    const files = randomPackage(seed * 7919);
    const sample = first.beside(`random-${seed}`, files);
    const tree = { path: sample.root, package: files['package.json'], isProjectRoot: true };
    const wanted = (await packlist(tree)).sort();
    const found = packed(sample, { env: { TCM_STATE_DIR: `${sample.scratch}/state` } }).sort();
    assert.deepEqual({ seed, files, found }, { seed, files, found: wanted });
  }
});

test('links, the state folder and the tarball itself stay out', (t) => {
  const sample = project(t, { 'package.json': { ...MANIFEST, name: '@team/sample', files: ['**'] }, 'a.js': '' });
  fs.symlinkSync('/etc/passwd', sample.path('link'));
  sample.says(0, /^team-sample-1\.0\.0\.tgz$/m, ['pack']);
  const before = fs.readFileSync(sample.path('team-sample-1.0.0.tgz'));
  sample.tcm(['pack']);
  assert.deepEqual(fs.readFileSync(sample.path('team-sample-1.0.0.tgz')), before);
  sample.remove('team-sample-1.0.0.tgz');
  assert.deepEqual(packed(sample), ['a.js', 'package.json']);
});

test('bundled dependencies come with theirs', (t) => {
  const dependencies = { used: '1', plain: '1' };
  const sample = project(t, {
    'package.json': {
      ...MANIFEST,
      dependencies,
      devDependencies: { tool: '1' },
      bundledDependencies: ['used', 'tool'],
    },
    'node_modules/used/package.json': { name: 'used', version: '1.0.0', dependencies: { inner: '1' } },
    'node_modules/inner/package.json': { name: 'inner', version: '1.0.0', dependencies: { used: '1' } },
    'node_modules/plain/package.json': { name: 'plain', version: '1.0.0' },
    'node_modules/tool/package.json': { name: 'tool', version: '1.0.0' },
  });
  assert.deepEqual(packed(sample), [
    'node_modules/inner/package.json',
    'node_modules/used/package.json',
    'package.json',
  ]);
});

test('a workspace obeys the ignore files above it', (t) => {
  const sample = project(t, {
    'package.json': { ...MANIFEST, workspaces: ['packages/*'] },
    '.gitignore': '.env\n',
    'packages/a/package.json': { name: 'a', version: '1.0.0' },
    ...blank(['packages/a/.env', 'packages/a/a.js']),
  });
  assert.deepEqual(packed(sample, { cwd: 'packages/a' }), ['a.js', 'package.json']);
});

test('the bytes depend on no folder, time, umask or locale, and npm installs them', (t) => {
  const long = `données/${'x'.repeat(200)}/é è.txt`;
  const files = { 'package.json': { ...MANIFEST, bin: 'cli.js' }, 'cli.js': '#!/usr/bin/env node\n', [long]: 'text' };
  const one = project(t, files);
  const two = one.beside('elsewhere', files);
  fs.chmodSync(two.path(long), 0o600);
  fs.utimesSync(two.path('cli.js'), 1, 1);
  one.tcm(['pack', '--out', '../one.tgz'], { env: { LC_ALL: 'C' } });
  two.tcm(['pack', '--out', '../two.tgz'], { env: { LC_ALL: 'C.UTF-8', TZ: 'Asia/Tokyo' } });
  assert.deepEqual(fs.readFileSync(one.path('../one.tgz')), fs.readFileSync(one.path('../two.tgz')));

  const user = one.beside('user', { 'package.json': {} });
  execFileSync('npm', ['install', '--silent', '--offline', '../one.tgz'], { cwd: user.root });
  assert.equal(user.read(`node_modules/sample/${long}`), 'text');
});

test('runs that pack at once all write the whole tarball', async (t) => {
  const sample = project(t, { 'data.txt': 'data\n'.repeat(1e6) });
  const runs = Array.from({ length: 4 }, () => sample.start(['pack', '--out', '../same.tgz']));
  assert.deepEqual(await Promise.all(runs.map(async (run) => (await once(run, 'exit'))[0])), [0, 0, 0, 0]);
  const data = execFileSync('tar', ['xzOf', sample.path('../same.tgz'), 'package/data.txt'], { maxBuffer: 1e7 });
  assert.equal(data.length, 5e6);
});

test('prepack is not run, and that is said', (t) => {
  const sample = project(t, { 'package.json': { ...MANIFEST, scripts: { prepack: 'touch ran' } } });
  sample.says(0, /does not run the prepack script/, ['pack']);
  assert.ok(!fs.existsSync(sample.path('ran')));
});

test("an ignore file or a folder that can't be read stops the packing", (t) => {
  const sample = project(t, { '.npmignore': 'secret', secret: '', 'lib/a.js': '' });
  // Root may read anything, unless it gives that up.
  const modest = process.getuid() === 0 ? ['setpriv', '--bounding-set=-all', '--inh-caps=-all'] : ['env'];
  for (const name of ['.npmignore', 'lib']) {
    fs.chmodSync(sample.path(name), 0);
    const options = { cwd: sample.root, env: sample.env, encoding: 'utf8' };
    const { status, stderr } = spawnSync(modest[0], [...modest.slice(1), TCM, 'pack'], options);
    fs.chmodSync(sample.path(name), 0o755);
    assert.deepEqual([status, stderr], [2, `tcm: can't read ${sample.path(name)}\n`]);
  }
});

test('mistakes are named', (t) => {
  const sample = project(t);
  sample.says(2, /can't write .*missing\/out\.tgz/, ['pack', '--out', 'missing/out.tgz']);
  sample.write({ 'package.json': { name: 'sample' } }).says(2, /needs a name and a version/, ['pack']);
  sample.write({ 'package.json': { ...MANIFEST, files: 'lib' } }).says(2, /files must be a list/, ['pack']);
});
