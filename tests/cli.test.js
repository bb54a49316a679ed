// The command line: its mistakes, and the help, completions and man page that are made from its definition.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { test } = require('node:test');
const { SHAPES, project } = require('./support/project');

/** The commands that --help lists, each with the flags that its own --help lists. */
function commandsOf(p) {
  const listed = p.tcm(['--help']).stdout.match(/Commands:\n(.*?)\n\n/s)[1];
  const names = [...listed.matchAll(/^ {2}(\w+)/gm)].map((match) => match[1]);
  const flags = (name) => [
    ...p.says(0, new RegExp(`^Usage: tcm ${name}`), [name, '--help']).matchAll(/^ {2}(--[\w-]+)/gm),
  ];
  return Object.fromEntries(names.map((name) => [name, flags(name).map((match) => match[1])]));
}

test('a mistake in the call gets one line that names it, and exit 2', (t) => {
  const p = project(t, SHAPES);
  const mistakes = [
    [['tset'], 'unknown command tset; did you mean test?'],
    [['--frobnicate'], 'unknown option --frobnicate'],
    [['test', '--frehs'], 'unknown option --frehs; did you mean --fresh?'],
    [['test', '-x'], 'unknown option -x'],
    [['test', '--fresh=yes'], '--fresh takes no value'],
    [['test', '--junit'], '--junit needs'],
    [['test', '--junit', '--json'], '--junit needs'],
    [['test', '--retries', '-1'], '--retries needs a whole number, not "-1"'],
    [['test', '--retries=99999999999999999999'], '--retries needs a whole number'],
    [['test', '--timeout', '0'], '--timeout needs a number of seconds'],
    [['test', '--timeout', '5s'], '--timeout needs a number of seconds'],
    [['test', '--shard', '3/2'], '--shard'],
    [['test', '--build', 'x'], '--build needs COMMAND=PATH'],
    [['test', '--suites', '--definitions'], '--suites and --definitions'],
    [['test', '--watch', '--json'], "--watch can't be combined with --json"],
    [['test', '--timings', 'a.json'], 'needs --shard'],
    [['test', 'a\x1b[2Jb'], 'a\\x1b[2Jb'],
    [['why'], 'needs a PATTERN'],
    [['gc', 'all'], 'takes no argument such as "all"'],
    [['completions', 'tcsh'], 'not for tcsh'],
    [['report'], 'no run to report yet'],
  ];
  for (const [args, words] of mistakes) {
    const { status, stdout, stderr } = p.tcm(args);
    const last = stderr
      .trimEnd()
      .split('\n')
      .filter((line) => !line.includes('found'));
    assert.deepEqual([status, stdout, last.length], [2, '', 1], `${args}: ${stderr}`);
    assert.ok(stderr.includes(words), `${args}: ${stderr}`);
  }
});

test('help and the version need no project, and fit a terminal', (t) => {
  const p = project(t);
  for (const manifest of ['[]', 'null', '"{}"']) {
    p.write({ 'package.json': manifest }).says(2, /package\.json must hold a JSON object/, ['test']);
  }
  p.write({ 'package.json': '{\r\n"a": 1,\r\n}' }).says(2, /is not valid JSON: .* on line 3\n/, ['test']);
  p.remove('package.json');
  p.says(0, /^tcm \d+\.\d+\.\d+\n$/, ['--version']);
  for (const name of Object.keys(commandsOf(p))) {
    const help = p.tcm(['help', name]).stdout;
    assert.equal(help, p.tcm([name, '-h']).stdout);
    assert.doesNotMatch(help, /.{81}/);
  }
});

test('the man page and the reference have every command and option', (t) => {
  const p = project(t);
  const page = execFileSync('mandoc', ['-Tascii', '-Werror'], { input: p.tcm(['man']).stdout, encoding: 'utf8' });
  const reference = p.read(`${__dirname}/../docs/reference.md`);
  for (const [name, flags] of Object.entries(commandsOf(p))) {
    for (const words of [`tcm ${name}`, ...flags]) {
      assert.ok(page.replace(/.[\b]/g, '').includes(words), `the man page lacks ${words}`);
      assert.ok(reference.includes(`\`${words}`), `docs/reference.md lacks ${words}`);
    }
  }
});

const OFFERS = {
  bash: `source ./script; read -ra COMP_WORDS <<<"$LINE"; COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _tcm; echo "\${COMPREPLY[@]}"`,
  fish: `source ./script; complete -C "$LINE" | cut -f1`,
  // Zsh completes only in a terminal.
  zsh: `zmodload zsh/zpty; zpty shell zsh -f
    zpty -w shell 'PS1=; autoload compinit; compinit -uD; source ./script; tcm() { echo "<<$argv[-1]>>"; exit }'
    zpty -w shell "$LINE"$'\\t'; zpty -r shell seen '*<<[a-z-]*>>'; echo \${\${seen##*<<}%>>}`,
};

for (const [shell, offer] of Object.entries(OFFERS)) {
  test(`${shell} completes commands, options and stages`, (t) => {
    const p = project(t);
    p.write({ script: p.tcm(['completions', shell]).stdout });
    const lines = {
      'tcm aff': 'affected',
      'tcm test --dr': '--dry-run',
      'tcm verify pa': 'package',
      'tcm slots --j': '--json',
    };
    for (const [LINE, wanted] of Object.entries(lines)) {
      const options = { cwd: p.root, env: { ...p.env, LINE, HOME: p.scratch }, encoding: 'utf8', timeout: 60e3 };
      assert.equal(execFileSync(shell, ['-c', offer], options).trim(), wanted);
    }
  });
}
