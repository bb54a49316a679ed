// Static programs, which the follower watches through the kernel.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { check, chmod, compiled } = require('./support/inputs.js');
const { project, spec, withPackages } = require('./support/project.js');
const { projectWith } = require('./support/runners.js');

const fixed = (name, body) => compiled(name, body, '-static');

/** A case whose test runs a static program of this body. */
const running = (name, body, rest) => ({ [name]: { before: fixed(name, body), code: `run('./${name}');`, ...rest } });

/** One that depends on the file `<name>.txt`. */
const reading = (name, body, rest) =>
  running(name, body, { files: { [`${name}.txt`]: 'one' }, change: { [`${name}.txt`]: 'two' }, ...rest });

const ADDRESS = 'struct sockaddr_in at = { AF_INET, 0, htonl(INADDR_LOOPBACK) }; socklen_t size = sizeof at;';
const BOUND = `${ADDRESS} int own = socket(AF_INET, SOCK_STREAM, 0); bind(own, (void *)&at, size); getsockname(own, (void *)&at, &size);`;
const CONNECT = 'connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&at, size);';

test('what a static program uses counts', (t) =>
  check(t, {
    ...reading('opens', 'fopen("opens.txt", "r");', { harmless: { 'other.txt': '' } }),
    ...reading('relative', 'int top = open(".", O_RDONLY); chdir("/"); openat(top, "relative.txt", O_RDONLY);'),
    ...reading('forks', 'if (!fork()) open("forks.txt", O_RDONLY); wait(0);'),
    ...reading('outlives', 'if (!fork()) { close(1); close(2); usleep(100000); open("outlives.txt", O_RDONLY); }'),
    ...reading(
      'threads',
      'pthread_t one; pthread_create(&one, 0, (void *)opendir, "threads.txt"); pthread_join(one, 0);',
      {
        change: (sample) => sample.remove('threads.txt'),
      },
    ),
    ...running('lists', 'readdir(opendir("listed"));', { files: { 'listed/a': '' }, change: { 'listed/b': '' } }),
    ...reading('wraps', 'execl("/bin/cat", "cat", "wraps.txt", NULL);'),
    ...reading('empties', 'execle("/bin/cat", "cat", "empties.txt", NULL, NULL);'),
    ...reading('asksMode', 'fstat(open("asksMode.txt", O_RDONLY), &(struct stat){0});', {
      change: chmod('asksMode.txt', 0o755),
    }),
    ...running('misses', 'access("missed.txt", F_OK);', { change: { 'missed.txt': '' } }),
    ...running('writes', 'close(creat("draft", 0644)); rename("draft", "made"); open("made", O_RDONLY);', {
      harmless: { made: 'other' },
    }),
    ...running('removes', 'unlink("removed.txt");', { files: { 'removed.txt': '' }, unkept: /removed removed\.txt/ }),
    ...running('variables', '', { files: { $OTHER: 'a' }, harmless: { $TMUX: 'b' }, change: { $OTHER: 'b' } }),
    ...running('serves', `${BOUND} listen(own, 1); ${CONNECT}`),
    ...running('calls', `${BOUND} ${CONNECT}`, { unkept: /called 127\.0\.0\.1/ }),
    ...running('hides', 'chroot("nowhere");', { unkept: /changed its view/ }),
    ...reading('spawned', 'fopen("spawned.txt", "r");', {
      before(sample) {
        fixed('spawned', 'fopen("spawned.txt", "r");')(sample);
        compiled('spawner', 'posix_spawn(0, "spawned", 0, 0, (char *[]){"spawned", 0}, 0); wait(0);')(sample);
      },
      code: "run('./spawner');",
    }),
    ...reading('interprets', 'fopen("interprets.txt", "r");', {
      code: "fs.writeFileSync('script', '#!./interprets\\n', { mode: 0o755 }); sh('./script');",
    }),
    ...running('startsNode', 'execlp("node", "node", "child.js", NULL);', {
      files: { 'child.js': 'exports.unused = () => 1;' },
      harmless: { 'child.js': 'exports.unused = () => 2;' },
      change: { 'child.js': 'throw 1;' },
    }),
    go: {
      before: compiled(
        'go',
        `asm(".pushsection .note.go.buildid, \\"a\\", @note; .long 4, 0, 4; .ascii \\"Go\\\\0\\\\0\\"; .popsection");
        glob("globbed/*", 0, 0, &(glob_t){0});`,
      ),
      code: "run('./go');",
      files: { 'globbed/a': '' },
      change: { 'globbed/b': '' },
    },
    ...reading('goWithoutNote', '', {
      before: compiled(
        'goWithoutNote',
        `asm(".pushsection .noptrdata, \\"aw\\"; .long 0; .popsection");
        glob("nowhere/*", 0, 0, &(glob_t){0}); fopen("goWithoutNote.txt", "r");`,
      ),
    }),
  }));

test('a program that is not followed needs its inputs named', (t) => {
  // A process can have one tracer only.
  const traced = (name) => (sample) => {
    fixed(name, '')(sample);
    compiled(
      `trace-${name}`,
      `int status, child = fork();
      if (!child) ptrace(PTRACE_TRACEME, 0, 0, 0), execl("${name}", "${name}", NULL);
      while (wait(&status) > 0 && WIFSTOPPED(status)) ptrace(PTRACE_CONT, child, 0, 0);
      return status != 0;`,
    )(sample);
  };
  return check(t, {
    refused: { before: traced('refused'), code: "run('./trace-refused');", unkept: /ran refused.*program_inputs/ },
    privileged: {
      before: (sample) => [fixed('privileged', ''), chmod('privileged', 0o4755)].forEach((step) => step(sample)),
      code: "run('./privileged');",
      unkept: /ran privileged/,
    },
    known: {
      files: {
        '.tcm/rules/known.lua': `require("tcm").rules.program_inputs = function(program)
          return program.name == "known" and { "known.txt" } or nil
        end`,
      },
      before: traced('known'),
      code: "run('./trace-known');",
      change: { 'known.txt': '' },
    },
  });
});

test('a static program behaves as it does without tcm', (t) => {
  const sample = project(t, {
    'lib.js': 'exports.f = () => 1;',
    'test/a.test.js': spec(`lib.f();
      const { spawn, spawnSync } = require('node:child_process');
      const { once } = require('node:events');
      const fs = require('node:fs');
      const told = spawnSync('./tells', ['a b'], { argv0: 'alias', input: 'x' });
      assert.equal(told.stdout + '', ['alias', 'a b', told.pid, process.pid, 'x', -1, 3].join());
      assert.equal(told.status, 7);
      assert.equal(spawnSync('./raises').signal, 'SIGTERM');
      assert.equal(spawnSync('./stops').status, 0);
      const waits = spawn('./waits');
      once(waits.stdout.resume(), 'end').then(() => waits.kill('SIGUSR1'));
      waits.on('exit', (code) => assert.equal(code, 10));`),
  });
  const programs = {
    tells: `printf("%s,%s,%d,%d,%c,%d,%d", arguments[0], arguments[1], getpid(), getppid(), getchar(), wait(0), dup(0));
      return 7;`,
    raises: 'raise(SIGTERM);',
    stops: `int status, child = fork();
      if (!child) return raise(SIGSTOP), 5;
      if (waitpid(child, &status, WUNTRACED) < 0 || !WIFSTOPPED(status)) return 1;
      kill(child, SIGCONT);
      return wait(&status) < 0 || WEXITSTATUS(status) != 5;`,
    waits: 'signal(SIGUSR1, _exit); close(1); for (;;) pause();',
  };
  for (const [name, body] of Object.entries(programs)) fixed(name, body)(sample);
  sample.expect({ a: 'passed' });
  sample.expect({ a: 'kept' });
});

test('what esbuild bundles counts, and nothing while it only transforms', (t) => {
  const esbuild = `require(${JSON.stringify(require.resolve('esbuild'))})`;
  const bundling = (name, method, rest) => ({
    files: { [`${name}/main.js`]: "import './part';", [`${name}/part.js`]: '' },
    code: `${esbuild}.${method}({ entryPoints: ['${name}/main.js'], bundle: true, write: false });`,
    ...rest,
  });
  return check(t, {
    transforms: { code: `${esbuild}.transform('let a: 1', { loader: 'ts' });`, harmless: { $OTHER: 'b' } },
    edited: bundling('edited', 'build', { harmless: { '../other.txt': '' }, change: { 'edited/part.js': ';' } }),
    outdone: bundling('outdone', 'buildSync', { harmless: { '.git': '' }, change: { 'outdone/part.ts': '' } }),
    temporary: {
      code: `const folder = fs.mkdtempSync(require('os').tmpdir() + '/tcm-test-');
        fs.writeFileSync(folder + '/main.js', '');
        ${esbuild}.buildSync({ entryPoints: [folder + '/main.js'], bundle: true, write: false });
        fs.rmSync(folder, { recursive: true });`,
      harmless: () => project(t),
    },
    configured: bundling('configured', 'build', { change: { '../tsconfig.json': {} } }),
  });
});

test('a build by esbuild is kept while its sources and its output are unchanged', (t) => {
  const sample = project(t, {
    'package.json': {
      name: 'sample',
      scripts: { pretest: 'esbuild src/main.js --bundle --format=cjs --outfile=out/lib.js' },
    },
    'src/main.js': "export { word } from './word';",
    'src/word.js': "export const word = 'one';",
    'test/a.test.js': "require('../out/lib.js').word;",
  });
  withPackages(sample);
  const builds = () => /^tcm: ran /m.test(sample.says(0, /./, ['test']));
  assert.deepEqual([builds(), builds()], [true, false]);
  sample.edit('src/word.js', 'one', 'two');
  assert.deepEqual([builds(), builds()], [true, false]);
  sample.remove('out/lib.js');
  assert.deepEqual([builds(), builds()], [true, false]);
  sample.write({ 'src/word.ts': "export const word = 'three';" });
  assert.deepEqual([builds(), builds()], [true, false]);
  assert.match(sample.read('out/lib.js'), /three/);
});

test("an esbuild that serves several of Vitest's files counts for each that bundles", (t) => {
  const bundles = (name) => `import { build } from 'esbuild'; import { test } from 'vitest'; import '../lib.js';
    test('bundles', () => build({ entryPoints: ['${name}/main.js'], write: false }));`;
  const sample = projectWith(t, 'current', 'vitest run --no-isolate', {
    'lib.js': 'export const a = 1;',
    'one/main.js': '',
    'two/main.js': '',
    'test/one.test.js': bundles('one'),
    'test/two.test.js': bundles('two'),
    'test/plain.test.ts': "import { test } from 'vitest'; import '../lib.js'; test('plain', () => {});",
  });
  sample.expect({ one: 'passed', two: 'passed', plain: 'passed' }, [], { env: { TCM_SUITE_SLOTS: '1' } });
  sample.expect({ one: 'kept', two: 'kept', plain: 'kept' }, ['--dry-run']);
  for (const name of ['one', 'two']) {
    sample.write({ [`${name}/main.js`]: ';' }).expect({ [name]: 'stale', plain: 'kept' }, ['--dry-run']);
    sample.write({ [`${name}/main.js`]: '' });
  }
});

test('a static program that tcm starts itself is followed', (t) => {
  const sample = project(t, {
    'word.txt': 'a',
    '.tcm/rules/own.lua': `require("tcm").stage { name = "own", run = function(ctx)
      local result = ctx:exec { "./prints", keep = true }
      error(result.stdout .. (result.kept and " kept" or " ran"))
    end }`,
  });
  fixed('prints', 'printf("%s %c", arguments[0], fgetc(fopen("word.txt", "r")));')(sample);
  sample.says(1, /\.\/prints a ran/, ['verify', 'own']);
  sample.says(1, /\.\/prints a kept/, ['verify', 'own']);
  sample.write({ 'word.txt': 'b' }).says(1, /\.\/prints b ran/, ['verify', 'own']);
});
