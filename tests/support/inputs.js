// Tables of small tests that share one project, so that each costs one run of Node.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { project } = require('./project.js');

const PRELUDE = `const assert = require('node:assert');
const fs = require('node:fs');
const run = (file, args, options) => require('node:child_process').execFileSync(file, args, options).toString().trim();
const sh = (script, options) => run('sh', ['-c', script], options);
require('../lib.js').touch();
`;

/**
 * @typedef {object} Case
 * @property {string} code the test
 * @property {Record<string, unknown>} [files]
 * @property {(project: any) => void} [before]
 * @property {Change} [harmless] a change that must leave it kept
 * @property {Change} [change] one that must make it stale
 * @property {RegExp} [unkept] why its pass is not kept at all
 *
 * @typedef {Record<string, unknown> | ((project: any) => void)} Change files to write, or `$NAME` for a variable
 */

function apply(sample, change) {
  if (typeof change === 'function') return change(sample);
  for (const [name, value] of Object.entries(change)) {
    if (name.startsWith('$')) sample.env[name.slice(1)] = value;
    else sample.write({ [name]: value });
  }
}

/**
 * Runs all the cases once, then makes each one's changes in turn.
 * @param {Record<string, Case>} cases
 */
async function check(t, cases) {
  const sample = project(t, { 'lib.js': 'exports.touch = () => 1;' });
  for (const [name, { code, files = {}, before }] of Object.entries(cases)) {
    apply(sample, { ...files, [`test/${name}.test.js`]: PRELUDE + code });
    before?.(sample);
  }
  const rows = sample.expect(Object.fromEntries(Object.keys(cases).map((name) => [name, 'passed'])));
  const isKept = (name) => sample.expect({}, ['--dry-run', `test/${name}.test.js`])[name];
  const fresh = sample.expect({}, ['--dry-run']);
  for (const [name, { harmless, change, unkept }] of Object.entries(cases)) {
    await t.test(name, () => {
      assert.match(rows[name].notKept ?? '', unkept ?? /^$/);
      assert.equal(fresh[name].status, unkept ? 'stale' : 'kept', fresh[name].reason);
      const env = { ...sample.env };
      try {
        if (harmless) apply(sample, harmless);
        const after = !unkept && isKept(name);
        if (after) assert.equal(after.status, 'kept', after.reason);
        if (change) apply(sample, change);
        if (change) assert.equal(isKept(name).status, 'stale');
      } finally {
        sample.env = env;
      }
    });
  }
}

/** Makes a link, or points it elsewhere. */
const link = (name, target) => (sample) => {
  fs.rmSync(sample.path(name), { force: true });
  fs.symlinkSync(target, sample.path(name));
};

const chmod = (name, mode) => (sample) => fs.chmodSync(sample.path(name), mode);

const HEADERS = `dirent dlfcn fcntl glob netinet/in pthread signal spawn stdio stdlib sys/ptrace sys/stat sys/syscall
  sys/wait unistd`.replace(/\S+/g, '#include <$&.h>\n');

/** Builds a program from the body of its `main`. */
const compiled =
  (name, body, ...flags) =>
  (sample) => {
    const input = `${HEADERS} int main(int count, char **arguments) { ${body} return 0; }`;
    execFileSync('cc', ['-w', '-xc', '-', '-o', sample.path(name), ...flags], { input });
  };

module.exports = { check, chmod, compiled, link };
