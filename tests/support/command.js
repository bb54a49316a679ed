// A package with a command, `greet`, and two suites of it.
const { project } = require('./project.js');

const MANIFEST = {
  name: 'sample',
  version: '1.0.0',
  bin: { greet: 'cli.js' },
  files: ['lib.js'],
  tcm: { suites: { greet: ['e2e'] } },
};

/** A suite with `assert` at hand, and `greet`, which gives what the command prints. */
function suite(code) {
  return `const assert = require('node:assert');
const { execFileSync } = require('node:child_process');
const greet = (...args) => execFileSync(process.env.GREET_BIN, args, { encoding: 'utf8' }).trim();
${code}\n`;
}

function commandProject(t, files = {}, fields = {}) {
  return project(t, {
    'package.json': { ...MANIFEST, ...fields },
    'cli.js': `#!/usr/bin/env node
const lib = require('./lib.js');
if (require.main === module) console.log(lib[process.argv[2]](process.argv[3]));\n`,
    'lib.js': `exports.hello = () => 'hello';
exports.bye = () => 'bye';
exports.read = (file) => require('node:fs').readFileSync(file, 'utf8');
exports.load = (file) => require(require('node:path').resolve(file)).word();\n`,
    'e2e/hello.test.js': suite(`assert.equal(greet('hello'), 'hello');`),
    'e2e/bye.test.js': suite(`assert.equal(greet('bye'), 'bye');`),
    ...files,
  });
}

/** Packs the project, and returns the arguments that test that pack. */
function packOf(sample, name = 'pack') {
  const out = `${sample.scratch}/${name}.tgz`;
  sample.says(0, /\.tgz/, ['pack', '--out', out]);
  return ['--build', `greet=${out}`];
}

module.exports = { MANIFEST, commandProject, packOf, suite };
