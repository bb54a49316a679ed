// Runs the examples of the README and the manual, each page on a copy of examples/shop.
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { project } = require('./support/project');

const ROOT = path.join(__dirname, '..');
const SESSIONS = ['README.md', 'docs/getting-started.md', 'docs/rules.md', 'docs/stages.md'];
const PAGES = ['README.md', ...fs.readdirSync(`${ROOT}/docs`).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith('.md'),
);

const textOf = (page) => fs.readFileSync(path.join(ROOT, page), 'utf8');
const blocksOf = (page) =>
  [...textOf(page).matchAll(/^```(\w*)\n(.*?)^```/gms)].map(([, language, code]) => ({ language, code }));

/** Lines without their times, and in no order, since tests and stages end in any. */
const linesOf = (text) =>
  text
    .replace(/[\d.]+ m?s\b/g, 'TIME')
    .split('\n')
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .sort();

/** Types each `$ command` of a transcript, and compares what it prints. A line `…` stands for any others. */
function replay(p, transcript) {
  for (const step of transcript.split(/^\$ /m).slice(1)) {
    const [command, ...shown] = step.split('\n');
    const { stdout } = spawnSync('bash', ['-c', `exec 2>&1; ${command}`], {
      cwd: p.root,
      env: p.env,
      encoding: 'utf8',
    });
    const wanted = linesOf(shown.filter((line) => line.trim() !== '…').join('\n'));
    const printed = linesOf(stdout.replaceAll(p.root, '/home/you/shop'));
    const partly = shown.some((line) => line.trim() === '…');
    assert.deepEqual(
      partly ? printed.filter((line) => wanted.includes(line)) : printed,
      wanted,
      `$ ${command}\n${stdout}`,
    );
  }
}

for (const page of SESSIONS) {
  test(`the transcripts of ${page} are what tcm prints`, (t) => {
    const p = project(t);
    fs.cpSync(`${ROOT}/examples/shop`, p.root, { recursive: true });
    const blocks = blocksOf(page);
    assert.ok(blocks.some(({ language }) => language === 'console'));
    for (const { language, code } of blocks) {
      const file = code.match(/^(?:--|\/\/) (\S+\.(?:lua|js))\n/)?.[1];
      if (file) p.write({ [file]: code });
      if (language === 'console') replay(p, code);
    }
  });
}

test('every example of a rule file loads', (t) => {
  const p = project(t);
  const examples = PAGES.flatMap(blocksOf).filter(
    ({ language, code }) => language === 'lua' && /tcm\.(rule|stage|runner)/.test(code),
  );
  assert.ok(examples.length > 0);
  for (const { code } of examples) {
    p.write({ '.tcm/rules/example.lua': `local tcm = require("tcm") ${code}` }).says(0, /KEPT_RUNS/, ['rules']);
  }
});

test('every link between the pages leads somewhere, and the README lists every page', () => {
  for (const page of PAGES) {
    for (const [, target] of textOf(page)
      .replace(/```.*?```|`.*?`/gs, '')
      .matchAll(/\]\((?!\w+:|#)([^)#]+)/g)) {
      assert.ok(fs.existsSync(path.join(ROOT, path.dirname(page), target)), `${page} links to ${target}`);
    }
    assert.ok(page === 'README.md' || textOf('README.md').includes(`(${page})`), `the README lacks ${page}`);
  }
});
