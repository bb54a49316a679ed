// What a run says: plain lines, a terminal's live view, JUnit, GitHub's annotations, and the page of `tcm report`.
const assert = require('node:assert/strict');
const { execFileSync, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { SHAPES, TCM, project, spec, until } = require('./support/project');

const ODD_NAME = `test/<i>a&"b' $(c),\x1b[2J%0A.test.js`;
const ODD_OUTPUT = ']]> <b>&amp; \x1b[31mred\x1b[0m \x1b]0;title\x07\x1b[2J\0\uffff\n::error::forged\n';
const ODD = {
  ...SHAPES,
  [ODD_NAME]: spec(`process.stdout.write(${JSON.stringify(ODD_OUTPUT)});
    process.stdout.write(Buffer.from([0xff, 0xed, 0xa0, 0x80, 10]));
    throw new Error('the cause');`),
};

/** A test that fails while a file beside the project exists, and removes it. A rule keeps tcm from seeing that. */
function failsOnce(p) {
  const mark = `${p.scratch}/mark`;
  p.write({
    '.tcm/rules/blind.lua': `require("tcm").rules.IGNORED_PATHS["${mark}"] = true`,
    'test/moody.test.js': spec(`lib.area(1); assert.throws(() => require('fs').unlinkSync('${mark}'));`),
  });
  return () => fs.writeFileSync(mark, '');
}

test('plain lines say what ran and why, and the summary what was kept', (t) => {
  const p = project(t, { ...SHAPES, 'test/idle.test.js': '' });
  p.says(0, /^passed test\/area\.test\.js \(\d.* m?s; it has no kept run\)\n(.|\n)*^3 passed in /m, ['test']);
  p.edit('lib.js', 'side * 4', '4 * side');
  p.says(0, /^stale {2}test\/edge\.test\.js \(lib\.js#edge .*\n.*idle.*\n2 would run, 1 kept in /, [
    'test',
    '--dry-run',
  ]);
  const said = p.says(0, /^2 passed, 1 kept in .*; saved .* of test time$/m, ['test']);
  assert.ok(!said.includes('area') && !said.includes('\x1b'));
});

test('a failure comes with its output, and with a command that runs it alone', (t) => {
  const p = project(t, {
    ...ODD,
    'test/own.test.js': spec('exports.testA = () => assert.fail(); exports.testAB = () => assert.fail();'),
  });
  const said = p.says(1, /^ {4}Error: the cause$/m, ['test']);
  assert.ok(!said.includes('\x1b') && !said.includes('\0'));
  assert.match(said, /at .*own\.test\.js:3/);
  assert.doesNotMatch(said, /at .*node:internal\/modules/);
  const commands = said.match(/^ {2}tcm test .*/gm);
  const alone = commands.map((command) => {
    const { stdout } = spawnSync('bash', ['-c', `${command} --json`], { cwd: p.path('test'), env: p.env });
    return JSON.parse(stdout).tests.map((row) => row.name);
  });
  assert.deepEqual(alone.sort(), [[ODD_NAME], ['test/own.test.js#testA'], ['test/own.test.js#testAB']]);
});

test('a pass on a retry is flaky and not kept, and --fresh names a kept pass that fails', (t) => {
  const p = project(t, SHAPES);
  const failNextTime = failsOnce(p);
  failNextTime();
  p.says(0, /^flaky {2}test\/moody.*\n.*not kept(.|\n)*1 flaky, 2 passed/m, [
    'test',
    '--retries',
    '1',
    '--junit',
    'j.xml',
  ]);
  assert.match(p.read('j.xml'), /moody.*<flakyFailure/);
  p.expect({ moody: 'passed', area: 'kept' });
  failNextTime();
  p.says(1, /test\/moody\.test\.js had a kept pass, and failed/, ['test', '--fresh']);
});

test('JUnit has the kept tests too, and names and output stay text', (t) => {
  const p = project(t, ODD);
  p.tcm(['test']);
  p.says(1, /1 failed, 2 kept/, ['test', '--junit', 'new/folder/junit.xml']);
  const ask = (path) =>
    execFileSync('xmllint', ['--xpath', path, p.path('new/folder/junit.xml')], { encoding: 'utf8' }).trim();
  assert.equal(ask('concat(count(//testcase), count(//property), //testsuite/@failures)'), '321');
  assert.equal(ask('string(//testcase[failure]/@name)'), ODD_NAME.replace('\x1b', '\\x1b'));
  assert.match(ask('string(//failure)'), /^]]> <b>&amp; red \ufffd\n::error::forged\n\ufffd{4}\n.*the cause/s);
  p.says(2, /can't write .*lib\.js\/junit\.xml/, ['test', 'area', '--junit', 'lib.js/junit.xml']);
});

test("under GitHub Actions a failure is annotated, and a test's output gives no command", (t) => {
  const p = project(t, { ...ODD, 'test/plain.test.js': spec('assert.fail("100%");') });
  const { stdout } = p.tcm(['test'], { env: { GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: p.scratch } });
  const obeyed = stdout
    .replace(/^::stop-commands::(\w{32})\n.*^::\1::\n/ms, '')
    .trimEnd()
    .split('\n')
    .sort();
  assert.equal(obeyed.length, 2, stdout);
  assert.match(
    obeyed[0],
    /^::error file=sample\/test\/<i>a&"b' \$\(c\)%2C%1B\[2J%250A\.test\.js,line=5,title=[^:,]*::.*forged%0A/,
  );
  assert.match(
    obeyed[1],
    /^::error file=sample\/test\/plain\.test\.js,line=3,title=test\/plain\.test\.js failed::.*100%25/,
  );
});

test('a terminal shows what runs, the progress and the time left, and leaves only the lines', async (t) => {
  const p = project(t);
  const gate = `${p.scratch}/gate`;
  // While one is held at the gate, the other has enough time left to be worth a mention.
  const slow = `const timer = setInterval(() => require('fs').existsSync('${gate}') || clearInterval(timer), 700);`;
  p.write({ 'test/one.test.js': slow, 'test/two.test.js': slow });
  p.tcm(['test']);
  fs.writeFileSync(gate, '');
  const tmux = (...args) =>
    execFileSync('tmux', ['-uS', `${p.scratch}/tmux`, '-f/dev/null', ...args], {
      cwd: p.root,
      env: p.env,
      encoding: 'utf8',
    });
  tmux('new-session', '-d', '-x', '200', '-e', 'TCM_SUITE_SLOTS=1', 'tcm test --fresh; read line');
  try {
    const screen = () => tmux('capture-pane', '-p').trim();
    await until(() => /^\d+\.\ds test\/\w+\.test\.js\n─+ 0\/2, about \d.* left$/.test(screen()));
    fs.rmSync(gate);
    await until(() => /^(passed test.*\n){2}2 passed in [^\n]*$/.test(screen()));
  } finally {
    tmux('kill-session');
  }
});

test('a terminal gets colours, unless NO_COLOR is set', (t) => {
  const p = project(t, SHAPES);
  const coloured = (NO_COLOR) => {
    const options = { cwd: p.root, env: { ...p.env, TERM: 'xterm', NO_COLOR }, encoding: 'utf8' };
    return execFileSync('script', ['-qec', 'tcm test', '/dev/null'], options)
      .split('\x1b')
      .some((part) => /^\[\d+m/.test(part));
  };
  assert.deepEqual([coloured('1'), coloured('')], [false, true]);
});

test('a watch ends when its reader goes, and a run fails when its output is lost', async (t) => {
  const p = project(t, { ...SHAPES, 'test/endless.test.js': spec('setInterval(() => {}, 1000);') });
  const child = p.start(['test', '--watch'], { stdio: ['ignore', 'pipe', 'ignore'], env: { TCM_SUITE_SLOTS: '3' } });
  child.stdout.destroy();
  assert.deepEqual(await once(child, 'exit'), [null, 'SIGPIPE']);
  const full = spawnSync('sh', ['-c', '"$0" test area --json >/dev/full', TCM], {
    cwd: p.root,
    env: p.env,
    encoding: 'utf8',
  });
  assert.equal(full.status, 2);
  assert.match(full.stderr, /can't write to standard output: ENOSPC/);
});

/** A project after a run, and the path of its page. */
function reported(t) {
  const p = project(t, {
    ...ODD,
    'test/both.test.js': spec('lib.area(1); lib.edge(1);'),
    'test/more.test.js': spec('lib.edge(2);'),
  });
  p.tcm(['test']);
  p.tcm(['test', 'area']);
  return [p, p.tcm(['report']).stdout.trim()];
}

test('the page has the last run in which something ran, and the costliest definitions', (t) => {
  const [p, file] = reported(t);
  const page = p.read(file);
  assert.equal(page.match(/class="span (passed|failed)"/g).length, 5);
  assert.match(page, /lib\.js#edge<\/code><td>3</);
  assert.match(page, /lib\.js#area<\/code><td>2</);
  assert.ok(!page.includes('the cause') && !page.includes('<i>a'));
  assert.doesNotMatch(page, /\{\{|<script|src=|href=|url\(/);
});

test('Chromium lays the timeline out, with names as text', { skip: !fs.existsSync('/usr/bin/chromium') }, (t) => {
  const [p, file] = reported(t);
  p.write({
    'frame.html': `<iframe src="${file}" width="1000"></iframe><script>onload = () => {
      const bars = [...frames[0].document.querySelectorAll('.span')].map((bar) => {
        const box = bar.getBoundingClientRect(), row = bar.parentNode.getBoundingClientRect();
        return { title: bar.title, fits: box.width > 0 && box.height > 0 && box.left >= row.left && box.right <= row.right + 2 };
      });
      document.body.textContent = encodeURIComponent(JSON.stringify(bars));
    }</script>`,
  });
  const offline = ['--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND', '--no-first-run'];
  const flags = [
    '--headless',
    '--no-sandbox',
    '--allow-file-access-from-files',
    `--user-data-dir=${p.scratch}/chromium`,
  ];
  const dom = execFileSync('chromium', [...flags, ...offline, '--dump-dom', p.path('frame.html')], {
    encoding: 'utf8',
    stdio: 'pipe',
  });
  const bars = JSON.parse(decodeURIComponent(dom.match(/<body>(.*?)\s*<\/body>/s)[1]));
  assert.deepEqual(
    bars.map((bar) => bar.fits),
    Array(5).fill(true),
  );
  assert.ok(bars.some((bar) => bar.title.startsWith(ODD_NAME.replace('\x1b', '\\x1b'))));
});
