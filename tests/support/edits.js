// Tables of edits, each with the tests that it must and must not make stale.
const test = require('node:test');
const { project } = require('./project.js');

/**
 * Runs a project once, then tries each edit by itself, as `[what it shows, stale tests, file, before, after, …]`.
 * With `before` empty, `after` is appended. `setUp` gets the project first.
 */
function tryEdits(title, files, edits, setUp = () => {}) {
  test(title, async (t) => {
    const sample = project(t, files);
    setUp(sample);
    const names = Object.keys(sample.expect({}));
    const statuses = (status) => Object.fromEntries(names.map((name) => [name, status(name)]));
    sample.expect(statuses(() => 'kept'));

    for (const [what, stale, ...changes] of edits) {
      await t.test(what, (each) => {
        each.after(() => sample.write(files));
        for (let at = 0; at < changes.length; at += 3) {
          const [file, before, after] = changes.slice(at, at + 3);
          if (before) sample.edit(file, before, after);
          else sample.write({ [file]: `${sample.read(file)}\n${after}\n` });
        }
        const isStale = (name) => stale === 'all' || stale.split(' ').includes(name);
        sample.expect(
          statuses((name) => (isStale(name) ? 'stale' : 'kept')),
          ['--dry-run'],
        );
      });
    }
  });
}

module.exports = { tryEdits };
