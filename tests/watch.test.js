// tcm test --watch.
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { SHAPES, TCM, project, spec, until } = require('./support/project');

/**
 * Starts a watch. `round(...wanted)` waits until exactly these tests have ended so ("passed area") since the last
 * call, and the watch is idle again; a test that ends otherwise, or twice, fails it. From the end of one wait to the
 * start of the next the watch is suspended, so that it meets each save whole, however slowly this process makes it.
 */
function watch(p) {
  const options = { cwd: p.root, env: p.env, stdio: ['ignore', 'pipe', 'ignore'] };
  const child = spawn('sh', ['-c', 'exec "$0" test --watch 2>&1', TCM], options);
  let said = '';
  child.stdout.on('data', (bytes) => (said += bytes));
  const ended = () =>
    [...said.matchAll(/^(passed|FAILED) \S*?(\w+)\.test\.js/gm)].map((match) => `${match[1]} ${match[2]}`);
  const idle = async (condition) => {
    child.kill('SIGCONT');
    await until(() => child.exitCode !== null || (condition() && /Watching.*\n\n$/.test(said)));
    child.kill('SIGSTOP');
    assert.equal(child.exitCode, null, said);
  };
  return {
    async round(...wanted) {
      await idle(() => ended().length >= wanted.length);
      assert.deepEqual(ended().sort(), wanted.sort(), said);
      said = '';
    },
    async says(pattern) {
      await idle(() => pattern.test(said));
      said = '';
    },
    async stop() {
      if (child.exitCode !== null) return;
      child.kill('SIGINT');
      child.kill('SIGCONT');
      assert.deepEqual(await once(child, 'exit'), [null, 'SIGINT']);
    },
  };
}

/** A test with a project that is watched from after `prepare` to its end. */
function watching(title, files, prepare, body) {
  test(title, async (t) => {
    const p = project(t, { ...SHAPES, ...files });
    prepare?.(p);
    const watcher = watch(p);
    try {
      await body(p, watcher);
    } finally {
      await watcher.stop();
    }
  });
}

watching('a save reruns what it made stale, however it is made', {}, null, async (p, w) => {
  await w.round('passed area', 'passed edge');
  p.edit('lib.js', 'side * 4', '4 * side');
  await w.round('passed edge');
  p.write({ 'lib.js.new': p.read('lib.js').replace('side * side', 'side ** 2') });
  fs.renameSync(p.path('lib.js.new'), p.path('lib.js'));
  await w.round('passed area');
  p.write({ 'lib.js': `// A comment.\n${p.read('lib.js')}` });
  await w.says(/^2 kept/m);
  p.write({ 'new/deep/more.test.js': 'require("../../lib.js").area(1);' });
  await w.round('passed more');
  p.remove('new');
  await w.says(/^2 kept/m);
  p.write({ 'new/deep/more.test.js': 'require("../../lib.js").area(2);' });
  await w.round('passed more');
  p.edit('new/deep/more.test.js', '(2)', '(3)');
  await w.round('passed more');
});

watching(
  'a failure runs again only when something that it used changes',
  { 'test/data.test.js': spec('lib.area(1); require("dep"); require("fs").readFileSync("../outside/data.txt");') },
  (p) => p.beside('outside', { 'other.txt': '' }),
  async (p, w) => {
    await w.round('passed area', 'passed edge', 'FAILED data');
    p.write({ 'README.md': 'words' }).edit('test/edge.test.js', '(3), 12', '(4), 16');
    await w.round('passed edge');
    p.write({ 'node_modules/dep/index.js': '' });
    await w.round('FAILED data');
    p.write({ '../outside/data.txt': 'one' });
    await w.round('passed data');
    p.write({ 'node_modules/dep/index.js': 'throw 1;' });
    await w.round('FAILED data');
  },
);

watching(
  'tests and builds that write into the codebase start no further round',
  {
    'package.json': { scripts: { pretest: 'rm -rf dist; mkdir dist; cp lib.js dist', test: 'node --test' } },
    'test/writes.test.js': `require('../dist/lib.js').edge(1); require('fs').writeFileSync('out' + Math.random(), ''); throw 1;`,
  },
  null,
  async (p, w) => {
    await w.round('passed area', 'passed edge', 'FAILED writes');
    p.edit('test/area.test.js', '(3), 9', '(4), 16');
    await w.round('passed area');
    p.edit('lib.js', 'side * 4', '4 * side');
    await w.round('passed edge', 'FAILED writes');
  },
);

watching(
  'a save while a test runs is not lost',
  {
    'test/area.test.js': spec(`const fs = require('fs');
      fs.writeFileSync('../started', '');
      const timer = setInterval(() => fs.existsSync('../go') && (clearInterval(timer), assert.equal(lib.area(3), 9)), 10);`),
  },
  (p) => p.remove('test/edge.test.js'),
  async (p, w) => {
    await until(() => fs.existsSync(p.path('../started')));
    p.edit('lib.js', 'side * side', 'side + side');
    p.write({ '../go': '' });
    await w.round('passed area', 'FAILED area');
  },
);

watching(
  'a branch switch is one round, and a mistake does not end the watch',
  {},
  (p) => {
    p.git('init', '-qb', 'main');
    p.git('add', '-A');
    p.git('commit', '-qm', 'first');
    p.git('checkout', '-qb', 'other');
    p.write({ 'lib.js': 'module.exports = require("./src/shapes.js");', 'src/shapes.js': SHAPES['lib.js'] });
    p.git('add', '-A');
    p.git('commit', '-qm', 'second');
    p.git('checkout', '-q', 'main');
  },
  async (p, w) => {
    await w.round('passed area', 'passed edge');
    p.git('checkout', '-q', 'other');
    await w.round('passed area', 'passed edge');
    p.git('checkout', '-q', 'main');
    await w.says(/^2 kept/m);
    p.write({ '.tcm/rules/a.lua': 'require("tcm").rules.select = 1' });
    await w.says(/a\.lua:1: select must be a function/);
    p.write({ '.tcm/rules/a.lua': 'require("tcm").rules.select = function(test) return test.name:find("edge") end' });
    await w.says(/^1 kept/m);
    p.remove('.tcm/rules/a.lua');
    await w.says(/^2 kept/m);
  },
);
