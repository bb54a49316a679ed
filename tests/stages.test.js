// tcm verify.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { isAlive } = require('./support/processes.js');
const { SHAPES, project, until } = require('./support/project');

/** A project with these stages, each `name: [body, ...needs]`, one a line from line 2. */
function staged(t, stages, files = SHAPES) {
  const lines = Object.entries(stages).map(([name, [body, ...needs]]) => {
    const list = needs.map((need) => `"${need}"`).join(', ');
    return `tcm.stage { name = "${name}", needs = { ${list} }, run = function(ctx) ${body.replaceAll('\n', ' ')} end }`;
  });
  return project(t, { ...files, '.tcm/rules/stages.lua': ['local tcm = require("tcm")', ...lines].join('\n') });
}

/** Runs `tcm verify --json`, and returns the stages' statuses by name. */
function verify(p, args = [], options = {}) {
  const { status, stdout, stderr } = p.tcm(['verify', '--json', ...args], options);
  const { stages } = JSON.parse(stdout || assert.fail(stderr));
  assert.equal(status, Number(stages.some((stage) => stage.status !== 'passed')), stderr);
  return Object.fromEntries(stages.map((stage) => [stage.name, stage.status]));
}

test('a stage waits for its needs, and is skipped if one did not pass', (t) => {
  const p = staged(t, {
    last: ['', 'after'],
    after: ['', 'made', 'broken'],
    reads: ['ctx:exec { "cat", "made.txt" }', 'made'],
    made: ['ctx:exec { "sh", "-c", "sleep 0.1; echo > made.txt" }'],
    broken: ['ctx:exec { "sh", "-c", "echo the cause >&2; exit 3" }'],
  });
  assert.deepEqual(verify(p, ['reads']), { made: 'passed', reads: 'passed' });
  assert.deepEqual(verify(p, ['last']), { made: 'passed', broken: 'failed', after: 'skipped', last: 'skipped' });
  const said = p.says(1, /the cause\n.*stages\.lua:6: sh -c .* failed with exit status 3/, ['verify', 'last']);
  assert.doesNotMatch(said, /traceback|lua\/tcm/);
});

test('a cycle, an unknown need or an unknown stage is named before anything runs', (t) => {
  const ran = ['ctx:exec { "touch", "ran" }'];
  const cases = [
    [{ ran, a: ['', 'b'], b: ['', 'c'], c: ['', 'b'] }, [], /stages\.lua:4: stages need each other: b -> c -> b/],
    [{ ran, a: ['', 'test'] }, ['ran'], /stages\.lua:3: the stage a needs test, .*did you mean tests\?/],
    [{ ran }, ['ran', 'lint'], /no stage lint; the stages are package, ran, tests/],
  ];
  for (const [stages, args, message] of cases) {
    const p = staged(t, stages);
    p.says(2, message, ['verify', ...args]);
    assert.ok(!fs.existsSync(p.path('ran')));
  }
});

test('stages run side by side, and their output is not mixed', (t) => {
  const turns = (me, other) => [
    `for i = 1, 3 do print("${me}" .. i)
      ctx:exec { "sh", "-c", ("touch ${me}%d; until [ -e ${other}%d ]; do sleep 0.01; done"):format(i, i) } end`,
  ];
  const p = staged(t, { left: turns('L', 'R'), right: turns('R', 'L') });
  const said = p.says(0, /2 stages passed/, ['verify', 'left', 'right'], { env: { TCM_SUITE_SLOTS: '2' } });
  assert.match(
    said
      .match(/^ +[LR]\d$/gm)
      .join('')
      .replaceAll(' ', ''),
    /^(L1L2L3R1R2R3|R1R2R3L1L2L3)$/,
  );
});

test('ctx:exec takes words, a folder, variables, an input and a time limit', (t) => {
  const p = staged(t, {
    all: [
      `local done = ctx:exec { "sh", "-c", 'printf "%s|" "$1" "$A" "\${HOME-unset}" "\${PWD##*/}"; cat; echo e >&2; exit 4', "sh", "a $(b) *",
        cwd = "test", env = { A = "1", HOME = false }, input = "in", check = false }
      print(done.code, done.stdout, done.stderr)
      print(ctx:exec { "local-tool", check = false }.stdout)`,
    ],
    slow: ['ctx:exec { "sleep", 600, timeout = 0.1 }'],
    missing: ['ctx:exec { "no-such-program" }'],
    misspelt: ['ctx:exec { "true", kep = true }'],
    dot: ['ctx.exec { "true" }'],
    hole: ['ctx:exec { "echo", os.getenv("NOT_SET"), "x" }'],
    nested: ['ctx:slot("outer", function() ctx:exec { "true" } end)'],
  });
  p.write({ 'node_modules/.bin/local-tool': '#!/bin/sh\necho local' });
  fs.chmodSync(p.path('node_modules/.bin/local-tool'), 0o755);
  p.says(0, /4\ta \$\(b\) \*\|1\|unset\|test\|in\te\n.* local\n/s, ['verify', 'all']);
  p.says(1, /stages\.lua:3: sleep 600 did not end within 0\.1 s/, ['verify', 'slow']);
  p.says(1, /stages\.lua:4: no-such-program failed with exit status 127/, ['verify', 'missing']);
  p.says(1, /stages\.lua:5: ctx:exec has no field kep; did you mean keep\?/, ['verify', 'misspelt']);
  p.says(1, /stages\.lua:6: write ctx:exec, with a colon/, ['verify', 'dot']);
  p.says(1, /stages\.lua:7: .*word 2 is nil/, ['verify', 'hole']);
  p.says(1, /stages\.lua:8: ctx:exec takes a slot of its own/, ['verify', 'nested']);
});

test('a value that a call has no use for is refused by name', (t) => {
  const calls = [
    ['ctx:test { retries = -1 }', /`retries` of ctx:test must be a whole number/],
    ['ctx:test { retries = 0.5 }', /`retries` of ctx:test must be a whole number/],
    ['ctx:test { timeout = 0 }', /`timeout` of ctx:test must be a number of seconds/],
    ['ctx:exec { "true", timeout = math.huge }', /`timeout` of ctx:exec must be a number of seconds/],
    ['ctx:sleep(0 / 0)', /ctx:sleep takes a number/],
    ['ctx:parallel { lint = error }', /ctx:parallel takes a list/],
    ['ctx:pack { "out.tgz" }', /ctx:pack takes its file by name/],
  ];
  for (const [call, message] of calls) staged(t, { odd: [call] }).says(1, message, ['verify', 'odd']);
});

test('of a flood of output, the stage gets all and the screen its two ends', (t) => {
  const flood = String.raw`ctx:exec { "sh", "-c", [[echo first; head -c 3000000 /dev/zero | tr '\0' '\r'; echo last]] }`;
  const p = staged(t, { loud: [`print(#${flood}.stdout)`] });
  p.says(0, /^ +first\n+ +\[\d+ bytes left out\]\n+ +last\n +3000011$/m, ['verify', 'loud']);
});

test('a kept command gives its output again, until what it read or wrote changes', (t) => {
  const copy = `local done = ctx:exec { "sh", "-c", "cat in.txt | tee out.txt", "sh", os.getenv("TOKEN"), keep = true }
    print("got", done.kept, done.stdout)`;
  const p = staged(t, { copy: [copy] }, { 'in.txt': 'one' });
  p.env.TOKEN = 'hush-hush';
  const got = (...args) => p.says(0, /got/, ['verify', 'copy', ...args]).match(/got\t(.*)/)[1];
  assert.equal(got(), 'false\tone');
  assert.equal(got(), 'true\tone');
  assert.equal(got('--fresh'), 'false\tone');
  p.remove('out.txt');
  assert.equal(got(), 'false\tone');
  p.write({ 'in.txt': 'two' });
  assert.equal(got(), 'false\ttwo');
  assert.ok(!fs.readFileSync(p.path('.tcm/state/codebase.sqlite')).includes(p.env.TOKEN));
});

test("in another checkout, a kept command's output has that one's root, or it runs again", (t) => {
  const show = (text) =>
    `local done = ctx:exec { "sh", "-c", 'echo "${text}"', keep = true } print(done.kept, done.stdout)`;
  const one = staged(t, { whole: [show('$PWD/lib.js')], longer: [show('$PWD.bak')] });
  const two = one.beside('two');
  fs.cpSync(one.root, two.root, { recursive: true });
  const options = { env: { TCM_STATE_DIR: `${one.scratch}/state` } };
  one.says(0, /2 stages passed/, ['verify', 'whole', 'longer'], options);
  one.says(0, /true\t.*\/sample\.bak/, ['verify', 'longer'], options);
  two.says(0, /true\t.*\/two\/lib\.js/, ['verify', 'whole'], options);
  two.says(0, /false\t.*\/two\.bak/, ['verify', 'longer'], options);
});

test('a stage that fails leaves no process and no slot behind', (t) => {
  const p = staged(t, {
    leaves: [
      `local server = ctx:spawn { "sleep", "600" }
      ctx:exec { "sh", "-c", "sleep 600 >/dev/null 2>&1 & echo $! $0 > pids", server.pid }
      ctx:slot("work", function() error("gave up") end)`,
    ],
    looks: [
      `repeat ctx:sleep(0.02) until io.open("pids")
      ctx:exec { "sh", "-c", "for pid in $(cat pids); do while grep -qs '^State:.[RS]' /proc/$pid/status; do sleep 0.02; done; done", timeout = 60 }`,
    ],
  });
  assert.deepEqual(verify(p, ['leaves', 'looks'], { env: { TCM_SUITE_SLOTS: '2' } }), {
    leaves: 'failed',
    looks: 'passed',
  });
});

test('an interrupt ends the stages and their commands, and is no success', async (t) => {
  const p = staged(t, {
    waits: ['ctx:exec { "sh", "-c", "echo $$ > pid.new; mv pid.new pid; exec sleep 600", check = false }'],
    polls: ['while true do ctx:sleep(1) end'],
    next: ['io.open("next", "w")', 'waits'],
  });
  const child = p.start(['verify', 'polls', 'next']);
  await until(() => fs.existsSync(p.path('pid')));
  child.kill('SIGTERM');
  assert.deepEqual(await once(child, 'exit'), [null, 'SIGTERM']);
  assert.ok(!isAlive(p.read('pid').trim()) && !fs.existsSync(p.path('next')));
});

test('a script can run tests, pack, hash and read coverage', (t) => {
  const p = staged(t, {
    script: [
      `print(ctx:test { patterns = { "area" } }[1].status, ctx:test { patterns = { "area" } }[1].status)
      print(ctx:pack { out = "out.tgz" } == ctx.root .. "/out.tgz", tcm.hash("a", "b") ~= tcm.hash("ab"), tcm.sha256("abc"):sub(1, 8))
      ctx:spawn { "node", "test/edge.test.js", env = { NODE_V8_COVERAGE = ctx.root .. "/v8" } }:wait()
      for _, script in ipairs(tcm.coverage(ctx.root .. "/v8")) do
        if script.path == ctx.root .. "/lib.js" then
          for _, range in ipairs(script.ranges) do
            if range.count == 0 then print("unused", range.from, range.to) end
          end
        end
      end`,
    ],
  });
  p.says(0, /passed\tkept\n\s+true\ttrue\tba7816bf\n.*unused\t0\t43\n/s, ['verify', 'script']);
  assert.ok(fs.existsSync(p.path('out.tgz')));
});

test('the shipped stages share one pretest, and the package stage meets the pack', (t) => {
  const p = project(t, {
    'package.json': {
      name: 'greet',
      version: '1.0.0',
      bin: 'cli.js',
      files: ['cli.js', 'dist'],
      scripts: {
        pretest: 'mkdir lock && sleep 0.1 && mkdir -p dist && cp word.js dist && rmdir lock',
        test: 'node --test test/',
      },
      tcm: { suites: { greet: ['e2e'] } },
    },
    'word.js': 'exports.word = () => "hi";',
    'cli.js': '#!/usr/bin/env node\nconsole.log(require("./dist/word.js").word());',
    'test/word.test.js': 'require("../dist/word.js").word();',
    'e2e/cli.test.js': 'require("child_process").execFileSync(process.env.GREET_BIN);',
  });
  assert.deepEqual(verify(p, ['--junit', 'all.xml']), { tests: 'passed', package: 'passed' });
  assert.equal(p.read('all.xml').match(/<testsuite .*tests="1"/g).length, 2);
  p.edit('package.json', ',"dist"]', ']');
  assert.deepEqual(verify(p), { tests: 'passed', package: 'failed' });
  const alone = p.tcm(['verify']).stdout.match(/^ +tcm (test .*)/m)[1];
  p.says(1, /Cannot find module/, alone.split(' '));
});

test('a package that has no name passes the package stage, and a stage can be replaced', (t) => {
  const p = staged(t, { tests: ['print("mine")'] }, { ...SHAPES, 'package.json': { private: true } });
  p.says(0, /stage tests .*\n +mine\n(.|\n)*2 stages passed/, ['verify']);
});

test("a build that can't be kept runs once for the shipped stages, and never while tests read its output", (t) => {
  const p = project(t, {
    'package.json': {
      name: 'greet',
      version: '1.0.0',
      bin: 'cli.js',
      // Removing a file that it found makes it one that can't be kept.
      scripts: { build: 'rm -f ../once; test ! -e ../reading && printf x >>../builds' },
      tcm: { suites: { greet: ['e2e'] } },
    },
    'cli.js': '#!/usr/bin/env node\nconsole.log("hi");',
    'test/slow.test.js': `const fs = require('fs');
      fs.writeFileSync('../reading', '');
      setTimeout(() => fs.rmSync('../reading'), 400);`,
    'e2e/cli.test.js': 'require("child_process").execFileSync(process.env.GREET_BIN);',
  });
  const env = { TCM_SUITE_SLOTS: '4' };
  p.write({ '../once': '' });
  assert.deepEqual(verify(p, [], { env }), { tests: 'passed', package: 'passed' });
  assert.equal(p.read('../builds'), 'x');

  p.write({
    '.tcm/rules/late.lua': `require("tcm").stage { name = "late", run = function(ctx)
      ctx:exec { "sh", "-c", "until [ -e ../reading ] || [ -e ../read ]; do sleep 0.02; done" }
      ctx:pack()
    end }`,
    '../once': '',
  });
  p.edit('test/slow.test.js', 'setTimeout(', `fs.writeFileSync('../read', ''); setTimeout(`);
  assert.deepEqual(verify(p, ['tests', 'late'], { env }), { tests: 'passed', late: 'passed' });
  assert.equal(p.read('../builds'), 'xx');
});

test('a stage that leaves its task, or misuses ctx:test, fails at its line', (t) => {
  const stages = {
    wraps: ['coroutine.wrap(function() ctx:exec { "false" } end)()'],
    yields: ['coroutine.yield()'],
    exits: ['os.exit(0)'],
    packs: ['ctx:test { pack = 3 }'],
    builds: ['ctx:test { build = { greet = 3 } }'],
  };
  const generates = ['assert(coroutine.wrap(function() coroutine.yield(7) end)() == 7)'];
  const p = staged(t, { ...stages, generates });
  for (const [index, name] of Object.keys(stages).entries()) {
    p.says(1, new RegExp(`stages\\.lua:${index + 2}: .*(coroutine|os\\.exit|ctx:test)`), ['verify', name]);
  }
  assert.deepEqual(verify(p, ['generates']), { generates: 'passed' });
});
