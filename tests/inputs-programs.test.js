// Variables, other programs and servers as inputs.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const { test } = require('node:test');
const { check, chmod, compiled } = require('./support/inputs.js');
const { project, spec, until } = require('./support/project.js');

/** A test that depends on MODE, and on no other variable. */
const readsMode = (code, files) => ({
  files: { $MODE: 'a', ...files },
  code,
  harmless: { $OTHER: 'b' },
  change: { $MODE: 'b' },
});

/** A test that depends on every variable but the ignored ones. */
const readsAll = (code, files) => ({
  files: { $OTHER: 'a', ...files },
  code,
  harmless: { $TMUX: 'b' },
  change: { $OTHER: 'b' },
});

const PASSES_OPTIONS = "const options = { env: { ...process.env } }; run('true', [], options);";

const packaged = (name, code) => ({ [`node_modules/${name}/index.js`]: code });

const worker = (code, options = '') => `new (require('worker_threads').Worker)('${code}', { eval: true, ${options} });`;

test('variables count as they are read', (t) =>
  check(t, {
    tested: readsMode("'MODE' in process.env;"),
    described: readsMode("Object.getOwnPropertyDescriptor(process.env, 'MODE');"),
    inWorker: readsMode(worker('process.env.MODE')),
    inWorkerOfCopy: readsMode(worker('process.env.MODE', 'env: { ...process.env }')),
    inChild: readsMode("run('node', ['-p', 'process.env.MODE']);"),
    inChildOfCopy: readsMode("run('node', ['child.js'], { env: { ...process.env, A: '1' } });", {
      'child.js': 'process.env.MODE',
    }),
    inChildOfAssigned: readsMode("sh('echo $MODE', { env: Object.assign({}, process.env, { A: '1' }) });"),
    fromPassedCopy: readsAll("const all = { ...process.env }; Object.values(all); run('true', [], { env: all });"),
    fromSharedCopy: readsAll("run('true', [], { env: require('../copy.js') });", {
      'copy.js': 'module.exports = { ...process.env };',
    }),
    fromOptions: readsMode(`${PASSES_OPTIONS} const { MODE } = options.env;`),
    lowerCaseFromOptions: { code: `${PASSES_OPTIONS} options.env.no_cache;`, change: { $no_cache: 'b' } },
    computedFromOptions: readsAll(`${PASSES_OPTIONS} options.env['other'.toUpperCase()];`),
    replaced: {
      code: "process.env = { ...process.env }; process.env.GITHUB_SHA; run('true');",
      change: { $GITHUB_SHA: 'b' },
    },
    inScript: readsMode("run('sh', ['outer.sh']);", { 'outer.sh': '. ./inner.sh', 'inner.sh': 'echo "${MODE:-x}"' }),
    inBash: readsMode("run('bash', ['-c', 'echo $MODE']);"),
    withHooks: readsMode("require('module').register('data:text/javascript,'); process.env.MODE;"),
    ignoredByName: { code: 'process.env.TMUX;', change: { $TMUX: 'b' } },
    copied: readsAll('const saved = { ...process.env }; assert.deepEqual(saved, { ...process.env });'),
    ignoredFromCopy: { code: 'const env = { ...process.env }; env.GITHUB_SHA;', change: { $GITHUB_SHA: 'b' } },
    ignoredByPattern: { code: 'const { GITHUB_SHA } = { ...process.env };', change: { $GITHUB_SHA: 'b' } },
    fromProc: readsAll("fs.readFileSync('/proc/self/environ');"),
    fromProcOfParent: readsAll("sh('cd /proc/' + process.pid + ' && cat environ');"),
    fromReport: readsMode('process.report.getReport().environmentVariables.MODE;'),
    fromWholeReport: readsAll('JSON.stringify(process.report.getReport());'),
    fromWrittenReport: readsAll("process.report.writeReport('report.json');"),
    besideReport: { code: 'assert(process.report.getReport().header);', harmless: { $OTHER: 'b' } },
    ...Object.fromEntries(
      ['env.TMUX', "env?.['TMUX']", "'TMUX' in env", '({ A, TMUX } = env)'].map((read, index) => [
        `byPackage${index}`,
        {
          files: packaged(`reads${index}`, `module.exports = (env) => ${read}; () => process.env.STY;`),
          code: `require('reads${index}')({ ...process.env });`,
          harmless: { $STY: 'b' },
          change: { $TMUX: 'b' },
        },
      ]),
    ),
    byPackageOnceReplaced: {
      files: packaged('late', 'process.env.TMUX;'),
      code: "process.env = { ...process.env }; require('late');",
      change: { $TMUX: 'b' },
    },
    byPackageFromOptions: readsMode(
      `${PASSES_OPTIONS} require('named')(options);`,
      packaged('named', 'module.exports = (options) => options.env.MODE;'),
    ),
    computedByPackage: readsAll(
      `${PASSES_OPTIONS} require('computes')(options);`,
      packaged('computes', 'module.exports = (options, name) => options.env[name];'),
    ),
    serialized: readsAll("const v8 = require('v8'); assert(v8.deserialize(v8.serialize(process.env)).PATH);"),
    cloned: readsAll('assert(structuredClone(process.env).PATH);'),
    descriptors: readsAll('Object.getOwnPropertyDescriptors(process.env);'),
    printed: readsAll("run('env');"),
    evaluated: readsAll("sh('name=OTH; eval echo \\\\$${name}ER');"),
    piped: readsAll("run('sh', [], { input: 'echo $OTHER' });"),
    inPerl: readsAll("run('perl', ['-e', 'print $ENV{OTHER}']);"),
  }));

test('process.env behaves as it does without the probe', (t) => {
  const sample = project(t, {
    'lib.js': 'exports.f = () => 1;',
    'test/a.test.js': spec(`lib.f();
      const { MessageChannel, Worker, receiveMessageOnPort } = require('worker_threads');
      process.env.NUMBER = 1;
      assert.strictEqual(process.env.NUMBER, '1');
      assert(process.env.hasOwnProperty('NUMBER') && Object.keys(process.env).includes('NUMBER'));
      assert.match(require('util').inspect(process.env), /NUMBER: '1'/);
      assert.throws(() => Object.freeze(process.env));
      const heir = Object.create(process.env);
      heir.OWN = 'x';
      assert.equal(process.env.OWN, undefined);
      assert.equal(require('child_process').execSync('echo $NUMBER$OWN', { env: heir }) + '', '1x\\n');
      const { port1, port2 } = new MessageChannel();
      port1.postMessage({ env: process.env });
      assert.equal(receiveMessageOnPort(port2).message.env.NUMBER, '1');
      assert.equal(structuredClone({ jobs: [{ env: process.env }] }).jobs[0].env.NUMBER, '1');
      new Worker("require('assert').equal(require('worker_threads').workerData.NUMBER, '1')", { eval: true, workerData: process.env });
      process.env.TZ = 'Asia/Tokyo';
      assert.equal(new Date(0).getHours(), 9);
      delete process.env.NUMBER;
      assert(!('NUMBER' in process.env));`),
  });
  execFileSync('node', ['test/a.test.js'], { cwd: sample.root });
  sample.expect({ a: 'passed' });
});

test('no value of the environment reaches the log', (t) => {
  const sample = project(t, {
    'lib.js': 'exports.f = () => process.env.TOKEN;',
    'test/a.test.js': spec(`require('child_process').execSync('echo ' + lib.f());
      const log = Buffer.alloc(1 << 20);
      require('fs').readSync(require('fs').openSync(process.env.TCM_TRACE + '/log'), log);
      assert(log.includes('TOKEN') && !log.includes('hush'));`),
  });
  sample.expect({ a: 'passed' }, [], { env: { TOKEN: 'hush$hush_too' } });
});

test('other programs are followed, or the pass is not kept', (t) =>
  check(t, {
    relative: {
      files: { 'folder/x': 'one' },
      before: compiled('relative', 'openat(open("folder", O_RDONLY), "x", O_RDONLY);'),
      code: "run('./relative');",
      change: { 'folder/x': 'two' },
    },
    spawned: {
      files: { 'spawned.txt': 'one' },
      before: compiled('spawned', 'posix_spawnp(0, "cat", 0, 0, (char *[]){"cat", "spawned.txt", 0}, 0); wait(0);'),
      code: "assert.equal(run('./spawned'), 'one');",
      change: { 'spawned.txt': 'two' },
    },
    rebuilt: { before: compiled('rebuilt', ''), code: "run('./rebuilt');", change: compiled('rebuilt', 'puts("");') },
    shadowed: {
      files: { '../bin/uname': '#!/bin/sh\n' },
      before: chmod('../bin/uname', 0o755),
      code: "run('uname');",
      change: (sample) => (sample.env.PATH = `${sample.path('../bin')}:${sample.env.PATH}`),
    },
    ownPath: {
      files: { 'tools/own-tool': '#!/bin/sh\n' },
      before: (sample) => {
        chmod('tools/own-tool', 0o755)(sample);
        sample.env.PATH = `${sample.path('tools')}:${sample.env.PATH}`;
      },
      code: "run('own-tool');",
      change: (sample) => (sample.env.PATH = sample.env.PATH.replace(sample.path('tools'), '/nowhere')),
    },
    addon: {
      files: { 'addon.txt': 'one' },
      before: compiled(
        'reader.node',
        '} void *napi_register_module_v1(void) { fopen("addon.txt", "r");',
        '-shared',
        '-fPIC',
      ),
      code: "require('../reader.node');",
      change: { 'addon.txt': 'two' },
    },
    noLongerRunnable: {
      files: { 'run.sh': '#!/bin/sh\n' },
      before: chmod('run.sh', 0o755),
      code: "run('./run.sh');",
      change: chmod('run.sh', 0o644),
    },
    restricted: {
      files: { 'restricted.js': 'function unused() {}' },
      code: `const flag = ['--permission', '--experimental-permission'].find((each) => process.allowedNodeEnvironmentFlags.has(each));
        run('node', [flag, '--allow-fs-read=' + process.cwd(), 'restricted.js'], { stdio: 'pipe' });`,
      change: { 'restricted.js': 'throw 1' },
    },
    strictOptions: {
      files: { 'strict.js': 'process.env.STRICT; require("fs").readFileSync("strict.txt");', 'strict.txt': 'one' },
      code: `const flags = '--frozen-intrinsics --disable-proto=throw --pending-deprecation --throw-deprecation --no-addons';
        run('node', [...flags.split(' '), 'strict.js'], { stdio: 'pipe' });`,
      change: { 'strict.txt': 'two' },
    },
    emptied: {
      files: { 'emptied.txt': 'one' },
      code: "sh('env -i /bin/cat emptied.txt');",
      change: { 'emptied.txt': 'two' },
    },
    outlived: {
      files: { 'late.txt': 'one' },
      code: "sh('(sleep 0.2; cat late.txt) >/dev/null 2>&1 &');",
      change: { 'late.txt': 'two' },
    },
    asksMode: {
      files: { 'mode.txt': '' },
      before: compiled('asks-mode', 'fstat(open("mode.txt", O_RDONLY), &(struct stat){0});'),
      code: "run('./asks-mode');",
      change: chmod('mode.txt', 0o755),
    },
    appended: { files: { 'appended.log': '' }, code: "sh('cat lib.js >> appended.log');" },
    libraryBeside: {
      files: { 'own/notes.txt': '' },
      before: compiled('beside', '', '-Wl,-rpath,$ORIGIN/own:/nowhere'),
      code: "run('./beside');",
      harmless: { 'own/libother.so': '' },
      change: { 'own/libc.so.6': '' },
    },
    libraryOnPath: {
      code: "run('true', [], { env: { LD_LIBRARY_PATH: 'libraries', PATH: '/usr/bin:/bin' } });",
      change: { 'libraries/libc.so.6': '' },
    },
    noLibraryThere: {
      before: compiled('there', 'dlopen("./libthere.so", RTLD_NOW); return !dlerror();'),
      code: "run('./there');",
      change: { 'libthere.so': '' },
    },
    noLibraryAnywhere: {
      before: compiled('anywhere', 'dlopen("libnone.so", RTLD_NOW); return !dlerror();'),
      code: "run('./anywhere');",
      unkept: /libnone\.so in vain/,
    },
    neverStarted: {
      files: { 'broken/libc.so.6': 'not a library' },
      code: "assert.throws(() => run('true', [], { env: { LD_LIBRARY_PATH: 'broken' }, stdio: 'pipe' }));",
      unkept: /^true was killed as it started, or could not load/,
    },
    globbing: {
      before: compiled('globbing', 'glob("*", 0, 0, &(glob_t){0});'),
      code: "run('./globbing');",
      unkept: /glob/,
    },
    nested: {
      files: { '../inner/package.json': {}, '../inner/a.test.js': '' },
      code: "run('tcm', ['test'], { cwd: '../inner' });",
      unkept: /ran a tcm/,
    },
  }));

// This one comes with Jest.
test('a resolver that bypasses libc depends on which files there are', (t) => {
  const sample = project(t, {
    'lib.js': 'exports.f = () => 1;',
    'src/deep/other.js': '',
    'test/a.test.js': spec(`lib.f(); require('fs').writeFileSync('src/written.txt', '');
      const { sync } = require(${JSON.stringify(require.resolve('unrs-resolver'))});
      assert(sync(process.cwd(), './src/deep/missing').error && sync(process.cwd(), 'missing').error);`),
  });
  sample.expect({ a: 'passed' });
  sample.write({ 'src/deep/other.js': ';', '../beside.txt': '' });
  sample.expect({ a: 'kept' });
  for (const [file, made] of [['src/deep/missing.js'], ['../node_modules/missing.js', '../node_modules']]) {
    sample.write({ [file]: '' }).expect({ a: 'stale' }, ['--dry-run']);
    sample.remove(made ?? file);
    sample.expect({ a: 'kept' });
  }
});

test('only servers that the test started, or trusted ones, leave it kept', async (t) => {
  const socket = path.join(project(t).scratch, 'socket');
  const servers = [[0, '127.0.0.1'], [0, '127.0.0.1'], [socket]].map((at) => net.createServer().listen(...at));
  t.after(() => servers.forEach((server) => server.close()));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const [foreign, trusted] = servers.map((server) => server.address().port);
  const call = (where) => `require('net').connect(${where}).on('connect', () => process.exit());`;
  await check(t, {
    own: {
      code: `const s = require('net').createServer().listen(0, () => { ${call("s.address().port, 'localhost'")} });`,
    },
    ownSocket: { code: `require('net').createServer().listen('own.sock', () => { ${call("'own.sock'")} });` },
    ownDatagrams: {
      code: `const s = require('dgram').createSocket('udp4').on('message', () => s.close());
        s.bind(0, '127.0.0.1', () => s.send('x', s.address().port, '127.0.0.1'));`,
    },
    noSocket: { code: "require('net').connect('none.sock').on('error', () => {});", change: { 'none.sock': '' } },
    foreign: { code: call(`${foreign}, '127.0.0.1'`), unkept: new RegExp(`127.0.0.1:${foreign}.*TRUSTED_SERVICES`) },
    foreignSocket: { code: call(JSON.stringify(socket)), unkept: /socket/ },
    trusted: {
      files: { '.tcm/rules/trust.lua': `require("tcm").rules.TRUSTED_SERVICES["localhost:${trusted}"] = true` },
      code: call(`${trusted}, 'localhost'`),
      change: (sample) => sample.remove('.tcm/rules'),
    },
  });
});

test('a file that is saved after it was read does not give its new content the pass', async (t) => {
  const sample = project(t, {
    'data.txt': 'one',
    'lib.js': 'exports.f = () => require("fs").readFileSync("data.txt");',
    'test/a.test.js': spec(`lib.f(); process.on('SIGUSR2', () => process.exit());
      require('fs').writeFileSync('../pid', '' + process.pid); setInterval(() => {}, 1000);`),
  });
  const child = sample.start(['test']);
  await until(() => fs.existsSync(sample.path('../pid')) && sample.read('../pid'));
  sample.write({ 'data.txt': 'two' });
  process.kill(Number(sample.read('../pid')), 'SIGUSR2');
  assert.deepEqual(await once(child, 'exit'), [0, null]);
  sample.expect({ a: 'stale' }, ['--dry-run']);
});
