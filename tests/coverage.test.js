// Counts are paired with the text that V8 compiled, and with the section in which they were made.
const assert = require('node:assert/strict');
const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { test } = require('node:test');
const { covered } = require('./support/covered.js');
const { project, spec } = require('./support/project.js');

const ALL = ['ONE', 'TWO', 'SIX'];
const BODY = ALL.map((word) => `function ${word.toLowerCase()}() { return '${word}'; }\n`).join('');
const LIB = `${BODY}module.exports = { one, two, six };\n`;
const ES_LIB = `${BODY}export { one, two, six };\n`;
const PROBE = 'const probe = require(process.env.TCM_PROBE);';

/** Runs `main`, beside lib.js and lib.mjs, and requires that it ends well and leaves no doubt. */
function run(t, main, { files, args = [], ...launch } = {}) {
  const p = project(t, { 'lib.js': LIB, 'lib.mjs': ES_LIB, 'main.js': main, ...files });
  const result = covered(p, [...args, 'main.js'], launch);
  assert.ok(result.ok, result.output);
  assert.deepEqual(result.doubts, []);
  return result;
}

const isWhole = (result, name) => result.of(name).some((script) => script.whole);

test('offsets fit files with a BOM, a shebang, CRLF and wide characters, under any name', (t) => {
  const wide = `// ${'😀é'.repeat(40)}\r\n`;
  const files = {
    'é #1 %41?.js': `\ufeff${wide}${LIB}`,
    'a b.mjs': `\ufeff${wide}${ES_LIB}`,
    'c.js': `#!/bin/node\n${LIB}`,
  };
  const main = `require('./é #1 %41?.js').two(); require('./c.js').two(); import('./a%20b.mjs?v=1#x').then((m) => m.two());`;
  const result = run(t, main, { files });
  for (const name of Object.keys(files)) assert.deepEqual(result.among(name, ALL), ['TWO'], name);
  const starts = (name) => result.of(name)[0].takes[0].map(([start]) => start);
  assert.ok(starts('é #1 %41?.js').includes(wide.length) && starts('a b.mjs').includes(wide.length));
});

test('by functions, a branch that was not taken counts with its function', (t) => {
  const files = { 'lib.js': `exports.f = (x) => (x ? 'ONE' : 'TWO'); exports.g = () => 'SIX';` };
  const ran = (depth) => run(t, `require('./lib.js').f(1)`, { files, depth }).among('lib.js', ALL);
  assert.deepEqual([ran('blocks'), ran('functions')], [['ONE'], ['ONE', 'TWO']]);
});

const hook = (change) => `const load = require.extensions['.js'];
  require.extensions['.js'] = (module, file) => {
    const compile = module._compile;
    module._compile = (text) => compile.call(module, ${change}, file);
    load(module, file);
  };`;
const SWAP = `text.replace('one()', 'TMP').replace('two()', 'one()').replace('TMP', 'two()')`;

test('a text that is not the file counts whole, even if it is as long', (t) => {
  for (const change of [`'0;' + text`, SWAP])
    assert.ok(isWhole(run(t, `${hook(change)} require('./lib.js').one();`), 'lib.js'));
});

test('a hook that changes nothing costs nothing', (t) => {
  assert.deepEqual(run(t, `${hook('text')} require('./lib.js').one();`).among('lib.js', ALL), ['ONE']);
});

test("a named transformer's output is the text", (t) => {
  const files = {
    'hooks.mjs': `export async function load(url, context, next) {
      const loaded = await next(url, context);
      const text = String(loaded.source);
      return url.endsWith('lib.mjs') ? { ...loaded, source: ${SWAP} } : loaded;
    }`,
  };
  const main = `require('node:module').register('./hooks.mjs', 'file://' + __filename); import('./lib.mjs').then((m) => m.one());`;
  assert.ok(isWhole(run(t, main, { files }), 'lib.mjs'));
  const named = run(
    t,
    `${PROBE} probe.transformedBy((url) => (url.endsWith('lib.mjs') ? 'swap' : undefined)); ${main}`,
    { files },
  );
  assert.equal(named.of('lib.mjs')[0].via, 'swap');
  assert.deepEqual(named.among('lib.mjs', ALL), ['TWO']);
});

test('a runner may announce the texts that it compiles', (t) => {
  const main = `${PROBE} const filename = __dirname + '/lib.js?v=1';
    for (const text of ["(() => 'ONE')(), () => 'SIX'", "(() => 'SIX'), (() => 'TWO')()"]) {
      probe.compiled(filename, text, 'runner');
      require('node:vm').runInThisContext(text, { filename });
    }`;
  const scripts = run(t, main).of('lib.js');
  assert.deepEqual(
    scripts.map(({ text, via }) => [via, text.slice(8, 11)]),
    [
      ['runner', 'ONE'],
      ['runner', 'SIX'],
    ],
  );
});

test('functions and classes that are read as text are named, in any context', (t) => {
  const files = {
    'lib.js': `exports.f = () => 1; exports.g = () => 2; exports.C = class { m() {} }; exports.h = () => 3;`,
  };
  const main = `const lib = require('./lib.js'), vm = require('node:vm'); \`\${lib.f}\`; String(lib.C); String(require);
    vm.runInContext('Function.prototype.toString.call(g)', vm.createContext({ g: lib.g }));`;
  assert.deepEqual(run(t, main, { files }).of('lib.js')[0].shown, ['() => 1', 'class { m() {} }', '() => 2']);
});

test('a module that a package loads has escaped', (t) => {
  const own = ['a.js', 'b.js', 'c.mjs', 'd.mjs', 'linked/index.mjs'];
  const p = project(t, {
    ...Object.fromEntries(own.map((name) => [name, '0;'])),
    'node_modules/loader/index.js': 'exports.require = (f) => require(f); exports.import = (f) => import(f);',
    'node_modules/loader/peer.mjs': `import 'linked/index.mjs';`,
    'main.mjs': `import './a.js'; import './b.js'; import './c.mjs'; import './d.mjs'; import loader from 'loader';
      import 'loader/peer.mjs';
      loader.require(process.cwd() + '/a.js'); await loader.import(process.cwd() + '/c.mjs'); await import('./d.mjs?again');`,
    'hooks.mjs': 'export const resolve = (specifier, context, next) => next(specifier, context);',
  });
  fs.symlinkSync('../linked', p.path('node_modules/linked'));
  for (const args of [[], ['--no-warnings', '--loader', './hooks.mjs']]) {
    const escaped = covered(p, [...args, 'main.mjs']).scripts.filter((script) => script.escaped);
    assert.deepEqual(escaped.map((script) => script.name).sort(), ['a.js', 'c.mjs', 'linked/index.mjs']);
  }
});

test('a section has what ran in it, in its workers and children, and outside all sections', (t) => {
  const files = { 'two.js': `require('./lib.js').two();` };
  const main = `${PROBE} require('./lib.js').one();
    probe.begin('a'); new (require('node:worker_threads').Worker)('./two.js');
    probe.begin('b'); require('node:child_process').execFileSync(process.execPath, ['two.js']);
    probe.begin('c');
    probe.begin('d'); require('./lib.js').six(); probe.end();`;
  const { sections } = run(t, main, { files, sections: ['a', 'b', 'c', 'd'] });
  const ran = ['a', 'b', 'c', 'd'].map((name) => sections[name].among('lib.js', ALL).join());
  assert.deepEqual(ran, ['ONE,TWO', 'ONE,TWO', 'ONE', 'ONE,SIX']);
});

test('a section inherits the runs of modules that stay loaded, but not of those that a runner compiles', (t) => {
  const main = `${PROBE} const filename = __dirname + '/lib.mjs';
    probe.begin('a'); require('./lib.js').one();
    probe.compiled(filename, '0', 'runner'); require('node:vm').runInThisContext('0', { filename });
    probe.begin('b'); probe.end();`;
  const { a, b } = run(t, main, { sections: ['a', 'b'] }).sections;
  assert.deepEqual([a.of('lib.mjs').length, b.of('lib.mjs').length], [1, 0]);
  assert.deepEqual(b.among('lib.js', ALL), ['ONE']);
});

test('by functions, a script that V8 reuses counts for the later section too', (t) => {
  const main = `${PROBE} const filename = __dirname + '/lib.js', text = ${JSON.stringify(`${BODY} one();`)};
    for (const section of ['a', 'b']) {
      probe.begin(section); probe.compiled(filename, text, 'runner');
      require('node:vm').runInNewContext(text, {}, { filename });
    }`;
  for (const depth of ['blocks', 'functions']) {
    assert.deepEqual(run(t, main, { depth, sections: ['b'] }).sections.b.among('lib.js', ALL), ['ONE']);
  }
});

test("a runner's own start counts by content, and a kill is a doubt for the open section alone", (t) => {
  const main = `${PROBE} require('./config.js');
    probe.begin('a'); require('./lib.js').one(); probe.end();
    probe.begin('b'); require('node:child_process').execSync('kill -9 ' + process.pid);`;
  const p = project(t, { 'lib.js': LIB, 'config.js': '0;', 'main.js': main });
  const { a, b } = covered(p, ['main.js'], { env: { TCM_COVERAGE: 'sections' }, sections: ['a', 'b'] }).sections;
  assert.deepEqual([a.doubts, b.doubts], [[], ['unreported']]);
  assert.deepEqual(a.among('lib.js', ALL), ['ONE']);
  assert.ok(a.read.includes('config.js'));
});

/** How often each function of lib.js was called, by V8's reports. */
function calls(reports) {
  const sums = { one: 0, two: 0, six: 0 };
  const scripts = reports.flatMap(({ result }) => result).filter(({ url }) => url.endsWith('/lib.js'));
  for (const { functionName, ranges } of scripts.flatMap(({ functions }) => functions)) {
    if (functionName in sums) sums[functionName] += ranges[0].count;
  }
  return sums;
}

test('under NODE_V8_COVERAGE both reports are complete', (t) => {
  const main = `const lib = require('./lib.js'); lib.one(); require('node:v8').takeCoverage(); lib.two(); lib.two();`;
  const result = run(t, main, { env: { NODE_V8_COVERAGE: 'counts' } });
  assert.deepEqual(result.among('lib.js', ALL), ['ONE', 'TWO']);
  const reports = fs
    .readdirSync(result.project.path('counts'))
    .map((name) => JSON.parse(result.project.read(`counts/${name}`)));
  assert.deepEqual(calls(reports), { one: 1, two: 2, six: 0 });
  const files = new Set(
    reports.flatMap((report) => report.result.map(({ url }) => url)).filter((url) => url.startsWith('file:')),
  );
  assert.equal(files.size, 2, [...files].join());
});

test('counters that are stopped behind its back are a doubt', (t) => {
  const p = project(t, { 'lib.js': LIB, 'main.js': `require('node:v8').stopCoverage(); require('./lib.js').one();` });
  assert.deepEqual(covered(p, ['main.js'], { env: { NODE_V8_COVERAGE: 'counts' } }).doubts, ['uncounted']);
});

test("a test's own inspector session gets the counters, and its scripts count whole", (t) => {
  const main = `const session = new (require('node:inspector').Session)(); session.connect(); session.post('Profiler.enable');
    session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
    require('./lib.js').one();
    session.post('Profiler.takePreciseCoverage', (_, report) => require('node:fs').writeFileSync('own.json', JSON.stringify(report)));
    session.disconnect(); require('./late.js');`;
  const result = run(t, main, { files: { 'late.js': '0;' } });
  assert.deepEqual(calls([JSON.parse(result.project.read('own.json'))]), { one: 1, two: 0, six: 0 });
  assert.ok(isWhole(result, 'lib.js') && isWhole(result, 'late.js'));
});

test("node:test's own coverage report is as without tcm", (t) => {
  const args = ['--experimental-test-coverage', '--test-reporter=tap'];
  const table = (output) => output.match(/^#.*\|.*$/gm);
  const result = run(t, `require('node:test')('one', () => require('./lib.js').one());`, { args });
  const plain = spawnSync(process.execPath, [...args, 'main.js'], {
    cwd: result.project.root,
    env: result.project.env,
  });
  assert.deepEqual(table(result.output), table(`${plain.stdout}`));
  assert.ok(isWhole(result, 'lib.js'));
});

test('a Node that runs others by --test is no doubt', (t) => {
  assert.deepEqual(run(t, `require('./lib.js').one();`, { args: ['--test'] }).among('lib.js', ALL), ['ONE']);
});

test('code from a compile cache counts by functions', (t) => {
  const main = `const vm = require('node:vm'), fs = require('node:fs'), filename = __dirname + '/lib.js';
    const cachedData = process.argv[2] && fs.readFileSync('cache');
    const script = new vm.Script(fs.readFileSync(filename, 'utf8'), { filename, cachedData });
    script.runInThisContext();
    if (cachedData) one(); else fs.writeFileSync('cache', (one(), two(), script.createCachedData()));`;
  const p = project(t, { 'lib.js': BODY, 'main.js': main });
  spawnSync(process.execPath, ['main.js'], { cwd: p.root, env: p.env });
  assert.deepEqual(covered(p, ['main.js', 'cached']).among('lib.js', ALL), ['ONE']);
});

test('a program sees nothing of the probe', (t) => {
  const main = `const describe = (f) => [f.name, f.length, String(f), 'prototype' in f && f === Function.prototype.toString];
    console.log(JSON.stringify([
      process.eventNames().map((name) => [String(name), process.listenerCount(name)]),
      Reflect.ownKeys(globalThis).map(String), Reflect.ownKeys(process).map(String).filter((key) => key !== '_preload_modules').sort(),
      Object.keys(require.cache), module.children.length, process.execArgv, process.getActiveResourcesInfo(),
      [Function.prototype.toString, process.emit, process.reallyExit, require('node:fs').realpathSync.native].map(describe),
      require('./stack.js'),
    ], null, 1));`;
  const args = ['--pending-deprecation'];
  const result = run(t, main, { args, files: { 'stack.js': 'module.exports = new Error().stack;' } });
  const plain = spawnSync(process.execPath, [...args, 'main.js'], {
    cwd: result.project.root,
    env: result.project.env,
  });
  assert.equal(result.output, `${plain.stdout}`);
});

test('a context may bring its own globals', (t) => {
  const main = `const vm = require('node:vm');
    const refuse = () => { throw new Error('asked'); };
    vm.createContext(new Proxy({}, { get: refuse, has: refuse, getOwnPropertyDescriptor: refuse }));
    vm.createContext({ Map: undefined });
    vm.createContext(Object.defineProperty({}, 'RegExp', { get: refuse }));`;
  project(t, { 'test/a.test.js': main }).expect({ a: 'passed' });
});

test('a hot loop is counted, also in a dependency', (t) => {
  const files = { 'node_modules/hot/index.js': 'module.exports = (n) => { for (let i = 0; i < n; i++) n += 0; };' };
  assert.ok(run(t, `require('hot')(3e5);`, { files }).counted >= 3e5);
});

test("V8's optimizer is there for a program that asks for it or runs for long, and its flags are as they were", (t) => {
  const isOptimized = `eval(\`function sum(a) { return a + 1; }
    %PrepareFunctionForOptimization(sum); sum(1); %OptimizeFunctionOnNextCall(sum); sum(2); %ActiveTierIsTurbofan(sum)\`)`;
  const tag = `require('node:v8').cachedDataVersionTag()`;
  const sample = project(t, {
    'lib.js': '',
    'test/asks.test.js': spec(
      `require('node:v8').setFlagsFromString('--allow-natives-syntax'); assert.ok(${isOptimized});`,
    ),
    'test/flag.test.js': spec(
      `require('node:child_process').execFileSync('node', ['--allow-natives-syntax', '-e', ${JSON.stringify(`assert.ok(${isOptimized})`)}]);`,
    ),
    'test/frozen.test.js': spec(
      `require('node:child_process').execFileSync('node', ['--freeze-flags-after-init', '-e', '']);`,
    ),
    // The probe does not see this way to set a flag, which later Nodes lack.
    'test/long.test.js':
      spec(`(process.version < 'v23' ? process.binding : require)('v8').setFlagsFromString('--allow-natives-syntax');
      while (!${isOptimized}) assert.ok(process.cpuUsage().user < 60e6);`),
    'test/tag.test.js': spec(
      `assert.equal(${tag}, ${execFileSync('node', ['-p', tag], { env: { PATH: process.env.PATH } })});`,
    ),
  });
  sample.expect({ asks: 'passed', flag: 'passed', frozen: 'passed', long: 'passed', tag: 'passed' });
});
