// Projects that use a real Vitest or Jest, from the root's development dependencies or those of tests/runners/.
const fs = require('node:fs');
const path = require('node:path');
const { launch, statuses } = require('./processes.js');
const { project, until } = require('./project.js');

const INSTALLED = { oldest: '../runners/oldest', current: '../..', newest: '../runners/newest' };

/**
 * A project whose test script is `script`, with the packages of one installation. Each is linked by itself, so that
 * what a runner writes into node_modules stays in the project.
 */
function projectWith(t, installation, script, files) {
  const manifest = { name: 'sample', version: '1.0.0', scripts: { test: script }, ...files['package.json'] };
  const made = project(t, { ...files, 'package.json': manifest });
  const modules = fs.realpathSync(path.join(__dirname, INSTALLED[installation], 'node_modules'));
  fs.mkdirSync(made.path('node_modules'), { recursive: true });
  for (const name of fs.readdirSync(modules).filter((entry) => !entry.startsWith('.'))) {
    fs.symlinkSync(path.join(modules, name), made.path(`node_modules/${name}`));
  }
  made.env.TMPDIR = made.scratch;
  return made;
}

/** A test's code that stands still until `saveMeanwhile` has saved. */
const AWAITS_SAVE = `const { existsSync, writeFileSync } = require('node:fs');
writeFileSync(process.env.MEETING + '.waits', '');
while (!existsSync(process.env.MEETING)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);`;

/** Runs the tests one at a time, and calls `save` while one of them is in `AWAITS_SAVE`. */
async function saveMeanwhile(sample, save) {
  const meeting = path.join(sample.scratch, 'meeting');
  sample.env.MEETING = meeting;
  sample.write({ '.tcm/rules/meeting.lua': `require("tcm").rules.IGNORED_PATHS["meeting*"] = true` });
  const run = launch(sample, ['test', '--json'], { env: { TCM_SUITE_SLOTS: '1' } });
  await until(() => fs.existsSync(`${meeting}.waits`));
  save();
  // Long enough for the file not to look as if it were still being written.
  await until(() => Date.now() > fs.statSync(`${meeting}.waits`).ctimeMs + 300);
  fs.writeFileSync(meeting, '');
  return statuses((await run.ended).stdout);
}

module.exports = { AWAITS_SAVE, projectWith, saveMeanwhile };
