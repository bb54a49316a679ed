// Projects that use a real Vitest or Jest, from the root's development dependencies or those of tests/runners/.
const fs = require('node:fs');
const path = require('node:path');
const { project } = require('./project.js');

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

module.exports = { projectWith };
