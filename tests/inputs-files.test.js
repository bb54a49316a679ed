// Files, folders and links as inputs, and what a test made itself.
const fs = require('node:fs');
const { test } = require('node:test');
const { check, chmod, link } = require('./support/inputs.js');
const { project, spec } = require('./support/project.js');

/** A test that reads NAME.txt in some way. */
const reads = (name, code) => ({ files: { [`${name}.txt`]: 'one' }, code, change: { [`${name}.txt`]: 'two' } });

test('reads count', (t) =>
  check(t, {
    stream: reads('stream', "fs.createReadStream('stream.txt').resume();"),
    blob: reads('blob', "fs.openAsBlob('blob.txt').then((blob) => blob.text());"),
    copied: reads('copied', "fs.copyFileSync('copied.txt', 'copy.out'); fs.readFileSync('copy.out');"),
    linked: reads('linked', "fs.linkSync('linked.txt', 'hard'); fs.readFileSync('hard'); fs.rmSync('hard');"),
    updatable: reads('updatable', "fs.readSync(fs.openSync('updatable.txt', 'r+'), Buffer.alloc(3));"),
    elsewhere: reads('elsewhere', "process.chdir('test'); fs.readFileSync('../elsewhere.txt');"),
    byProc: reads('byProc', "fs.readFileSync('/proc/self/cwd/byProc.txt');"),
    accents: reads('é ü', "fs.readFileSync(Buffer.from('é ü.txt'));"),
    killed: reads('killed', "require('child_process').spawnSync('sh', ['-c', 'read x < killed.txt; kill -9 $$']);"),
    ownLink: reads(
      'ownLink',
      `const folder = fs.mkdtempSync(require('os').tmpdir() + '/sample-');
       fs.symlinkSync(process.cwd(), folder + '/project');
       fs.readFileSync(folder + '/project/ownLink.txt');
       fs.rmSync(folder, { recursive: true });`,
    ),
    tree: {
      files: { 'tree/a/b.txt': 'one' },
      code: "fs.cpSync('tree', 'tree.out', { recursive: true }); fs.rmSync('tree.out', { recursive: true });",
      change: { 'tree/a/b.txt': 'two' },
    },
    upFromLink: {
      files: { 'far/near/x': '', 'far/up.txt': 'one' },
      before: link('near', 'far/near'),
      code: "fs.readFileSync('near/../up.txt');",
      change: { 'far/up.txt': 'two' },
    },
    envFile: {
      files: { 'app.env': 'A=1' },
      code: "run('node', ['--env-file=app.env', '-p', 'process.env.A']);",
      change: { 'app.env': 'A=2' },
    },
    sourceAsText: {
      files: { 'text.js': 'exports.f = () => 1;' },
      code: "require('../text.js'); fs.promises.readFile('text.js');",
      change: { 'text.js': 'exports.f = () => 1; // more' },
    },
    sourceAsCode: {
      files: { 'code.mjs': 'export const f = () => 1;' },
      code: "import('../code.mjs').then(({ f }) => f());",
      harmless: { 'code.mjs': 'export const f = () => 1; // more' },
    },
    brokenSource: {
      files: { 'broken.js': '(' },
      code: "assert.throws(() => require('../broken.js'));",
      change: { 'broken.js': '' },
    },
    ignored: {
      files: { 'node_modules/.cache/x': 'one' },
      code: "fs.readFileSync('node_modules/.cache/x'); fs.readFileSync('/proc/uptime');",
      harmless: { 'node_modules/.cache/x': 'two' },
      change: { '.tcm/rules/paths.lua': 'require("tcm").rules.IGNORED_PATHS["node_modules/.cache"] = nil' },
    },
  }));

test('what is learnt without reading counts', (t) =>
  check(t, {
    descriptor: {
      files: { descriptor: 'one' },
      code: "fs.fstatSync(fs.openSync('descriptor'));",
      change: chmod('descriptor', 0o755),
    },
    handle: {
      files: { handle: 'one', plain: 'one' },
      code: "fs.promises.readFile('plain'); fs.promises.open('handle').then((file) => file.stat().then(file.close));",
      harmless: chmod('plain', 0o755),
      change: chmod('handle', 0o755),
    },
    size: {
      files: { size: 'one' },
      code: "fs.statSync('size');",
      harmless: { size: 'two' },
      change: { size: 'three' },
    },
    mode: { files: { mode: '' }, code: "fs.promises.lstat('mode');", change: chmod('mode', 0o700) },
    resolved: {
      files: {
        'node_modules/resolve/index.js': 'module.exports = (file) => require("fs").statSync(file).isFile();',
        resolved: '',
      },
      code: "require('resolve')('resolved');",
      harmless: { resolved: 'longer' },
      change: (sample) => sample.remove('resolved'),
    },
    folderMode: { files: { 'guarded/a': '' }, code: "fs.statSync('guarded');", change: chmod('guarded', 0o700) },
    runnable: {
      files: { runnable: '' },
      before: chmod('runnable', 0o755),
      code: "fs.accessSync('runnable', fs.constants.X_OK);",
      change: chmod('runnable', 0o644),
    },
    exists: {
      files: { exists: '' },
      code: "assert(fs.existsSync('exists'));",
      harmless: { exists: 'longer' },
      change: (sample) => sample.remove('exists'),
    },
    dangling: {
      before: link('dangling', 'target'),
      code: "assert(!fs.existsSync('dangling'));",
      change: { target: '' },
    },
    realPath: {
      files: { 'v1/x': '', 'v2/x': '' },
      before: link('current', 'v1'),
      code: "fs.realpathSync.native('current/x');",
      change: link('current', 'v2'),
    },
    walked: {
      files: { 'walked/a/b': '' },
      code: "run('find', ['walked']);",
      harmless: { 'walked/a/b': '' },
      change: { 'walked/a/c': '' },
    },
    opened: { files: { 'opened/a': '' }, code: "fs.opendirSync('opened').closeSync();", change: { 'opened/b': '' } },
    folderOfOutput: {
      files: { 'results/.keep': '' },
      code: "fs.writeFileSync('results/x', '');",
      change: (sample) => sample.remove('results'),
    },
  }));

test('what a test made does not count, unless it used what was there', (t) =>
  check(t, {
    written: {
      files: { 'written.out': 'old' },
      code: "fs.writeFileSync('written.out', '' + Math.random()); fs.readFileSync('written.out');",
      harmless: { 'written.out': 'other' },
    },
    byChild: { code: "sh('date > byChild.tmp && mv byChild.tmp byChild.out'); fs.readFileSync('byChild.out');" },
    generated: {
      code: "fs.writeFileSync('generated.js', `exports.n = ${Math.random()}`); require('../generated.js');",
    },
    rebuilt: {
      files: { 'dist/old/a': '' },
      code: "fs.rmSync('dist', { recursive: true }); fs.mkdirSync('dist'); fs.writeFileSync('dist/b', '');",
    },
    listed: {
      files: { 'listed/a': '' },
      code: "fs.writeFileSync('listed/own', ''); fs.readdirSync('listed'); fs.rmSync('listed/own');",
      change: { 'listed/b': '' },
    },
    cached: {
      code: "if (!fs.existsSync('cached.out')) fs.writeFileSync('cached.out', 'good');",
      harmless: (sample) => sample.remove('cached.out'),
      change: { 'cached.out': 'bad' },
    },
    scratch: {
      code: "fs.mkdirSync('scratch/a', { recursive: true }); fs.readdirSync('scratch'); fs.rmSync('scratch', { recursive: true });",
      change: { 'scratch/stray': '' },
    },
    leftFolder: {
      code: "fs.mkdirSync('left', { recursive: true }); fs.writeFileSync('left/a', ''); fs.readdirSync('left');",
      harmless: (sample) => sample.remove('left'),
      change: { 'left/a': '', 'left/stray': '' },
    },
    cachedInFolder: {
      code: "fs.mkdirSync('cache', { recursive: true }); if (!fs.existsSync('cache/x')) fs.writeFileSync('cache/x', 'good');",
      harmless: { 'cache/other': '' },
      change: { 'cache/x': 'bad' },
    },
    exclusive: { code: "fs.writeFileSync('lock', '', { flag: 'wx' }); fs.rmSync('lock');", change: { lock: '' } },
    touched: {
      files: { touched: '' },
      code: "fs.chmodSync('touched', 0o644);",
      change: (sample) => sample.remove('touched'),
    },
    putBack: {
      files: { putBack: 'one' },
      code: "const was = fs.readFileSync('putBack'); fs.writeFileSync('putBack', 'x'); fs.writeFileSync('putBack', was);",
      change: { putBack: 'two' },
    },
    madeRunnable: {
      files: { 'tool.sh': '#!/bin/sh\n' },
      code: "fs.chmodSync('tool.sh', 0o755); run('./tool.sh');",
      change: { 'tool.sh': '#!/bin/sh\nexit 1' },
    },
    counter: {
      files: { counter: '1' },
      code: "fs.writeFileSync('counter', fs.readFileSync('counter') + '1');",
      unkept: /counter changed/,
    },
    appended: {
      files: { appended: '1' },
      code: "fs.appendFileSync('appended', '1'); fs.readFileSync('appended');",
      unkept: /appended changed/,
    },
    consumed: { files: { consumed: '' }, code: "fs.unlinkSync('consumed');", unkept: /removed consumed/ },
    moved: {
      files: { 'here/a': '' },
      code: "fs.renameSync('here', 'there'); fs.readFileSync('there/a'); fs.renameSync('there', 'here');",
      unkept: /moved or removed here/,
    },
  }));

test('package.json counts by the fields that were used', (t) => {
  const manifest = { name: 'sample', version: '1.0.0', description: 'one', imports: { '#a': './lib.js' } };
  const sample = project(t, {
    'package.json': manifest,
    'lib.js': 'exports.f = () => 1;',
    'test/loader.test.js': spec("require('#a').f();"),
    'test/field.test.js': spec("lib.f(); assert(structuredClone({ v: require('../package.json').version }));"),
    'test/text.test.js': spec("lib.f(); require('fs').promises.readFile('package.json');"),
    'test/size.test.js': spec("lib.f(); require('fs').promises.stat('package.json');"),
    'test/shown.test.js': spec(
      "lib.f(); assert.match(require('util').inspect(require('../package.json')), /: 'one'/);",
    ),
  });
  sample.expect({ loader: 'passed', field: 'passed', text: 'passed', shown: 'passed' });
  sample.write({ 'package.json': `\ufeff${JSON.stringify(manifest, null, 2).replaceAll('\n', '\r\n')}` });
  sample.expect({ loader: 'kept', field: 'kept', text: 'stale', size: 'stale', shown: 'kept' }, ['--dry-run']);
  sample.edit('package.json', '"one"', '"two"');
  sample.expect({ loader: 'kept', field: 'kept', shown: 'stale' }, ['--dry-run']);
  sample.edit('package.json', '1.0.0', '1.0.1');
  sample.expect({ loader: 'kept', field: 'stale' }, ['--dry-run']);
  sample.says(0, /"version" in package\.json/, ['why', 'field']);
  sample.edit('package.json', './lib.js', './other.js');
  sample.expect({ loader: 'stale' }, ['--dry-run']);
});

test('a result holds in a copy elsewhere, in another terminal and job', (t) => {
  const sample = project(t, {
    'node_modules/left/index.js': 'Object.keys(process.env); try { require("optional"); } catch {}',
    'lib.js': 'exports.f = () => require("left");',
    'test/a.test.js': spec("lib.f(); require('child_process').execSync('ls test'); process.env.FIXTURES;"),
  });
  const job = (root, n) => ({
    TCM_STATE_DIR: `${sample.scratch}/state`,
    FIXTURES: `${root}/test`,
    PATH: `/nowhere/${n}:${sample.env.PATH}`,
    TERM_SESSION_ID: `${n}`,
    TMPDIR: fs.mkdtempSync(`${sample.scratch}/job-`),
    [`GITHUB_STEP_${n}`]: 'x',
  });
  sample.expect({ a: 'passed' }, [], { env: job(sample.root, 1) });
  for (const name of fs.readdirSync(sample.scratch)) if (name.startsWith('job-')) sample.remove(`../${name}`);
  const copy = sample.beside('deeper/copy');
  fs.cpSync(sample.root, copy.root, { recursive: true });
  copy.expect({ a: 'kept' }, [], { env: job(copy.root, 2) });
  copy.write({ '../node_modules/optional/index.js': '' });
  copy.expect({ a: 'stale' }, ['--dry-run'], { env: job(copy.root, 2) });
});
