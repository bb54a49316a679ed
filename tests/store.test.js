const assert = require('node:assert/strict');
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { SHAPES, TCM, project, spec, until } = require('./support/project.js');

const STORE = '.tcm/state/codebase.sqlite';

/** The arguments of tcm-lua that run Lua with the store as `db`. */
function script(sample, lua) {
  const file = `${sample.scratch}/script.lua`;
  fs.writeFileSync(file, `local db = require("tcm.host.sqlite").open([[${sample.path(STORE)}]])\n${lua}`);
  return [`${TCM}-lua`, [file]];
}
const sql = (sample, text) =>
  spawnSync(...script(sample, `print(db:get([[${text}]]))`))
    .stdout.toString()
    .trim();

function recorded(t) {
  const sample = project(t, SHAPES);
  sample.expect({ area: 'passed', edge: 'passed' });
  return sample;
}

test('a store that is damaged anywhere costs at most a run', (t) => {
  const sample = recorded(t);
  const whole = fs.readFileSync(sample.path(STORE));
  sample.edit('lib.js', 'side * 4', 'side * 5');
  for (let page = 0; page < whole.length / 4096; page += 3) {
    fs.writeFileSync(sample.path(STORE), Buffer.from(whole).fill(0xa5, page * 4096, (page + 1) * 4096));
    sample.expect({ edge: 'stale' }, ['--dry-run', 'edge']);
  }
  fs.writeFileSync(sample.path(STORE), 'no database');
  sample.says(1, /is damaged/, ['test']);
  sample.expect({ area: 'kept', edge: 'failed' });
});

test('a value of the wrong type is damage', (t) => {
  const sample = recorded(t);
  const whole = fs.readFileSync(sample.path(STORE));
  sample.edit('lib.js', 'side * 4', 'side * 5');
  for (const change of ['dependencies SET kind = 1', 'runs SET witnesses = 0', "runs SET ms = 'x'"]) {
    fs.writeFileSync(sample.path(STORE), whole);
    sql(sample, `UPDATE ${change}`);
    sample.says(0, /2 would run[^]*is damaged/, ['test', '--dry-run']);
  }
});

test('a memo or a note that is damaged is a miss', (t) => {
  const sample = recorded(t);
  for (const table of ['memos', 'notes']) {
    assert.notEqual(sql(sample, `SELECT count(*) FROM ${table}`), '0');
    sql(sample, `UPDATE ${table} SET value = CAST(substr(value, 1, length(value) - 1) || '?' AS BLOB)`);
  }
  sample.says(0, /report\.html/, ['report']);
  sample.expect({ area: 'kept', edge: 'kept' });
});

test('a newer store is left as it is', (t) => {
  const sample = recorded(t);
  sql(sample, 'PRAGMA user_version = 999');
  const before = fs.readFileSync(sample.path(STORE));
  assert.match(sample.says(0, /newer tcm/, ['test']), /2 passed/);
  assert.ok(fs.readFileSync(sample.path(STORE)).equals(before));
});

test('runs of another format are ignored, and dropped at the next write', (t) => {
  const sample = recorded(t);
  sql(sample, 'UPDATE runs SET format = 0');
  sample.expect({ area: 'passed', edge: 'passed' });
  assert.equal(sql(sample, 'SELECT count(*), min(format) > 0 FROM runs'), '2\t1');
});

test('a locked store gives the right verdicts', async (t) => {
  const sample = recorded(t);
  const locker = spawn(...script(sample, 'db:script("BEGIN EXCLUSIVE") print() io.stdout:flush() io.read()'));
  t.after(() => locker.kill());
  await once(locker.stdout, 'data');
  sample.edit('lib.js', 'side * 4', 'side * 5');
  sample.says(1, /locked/, ['test']);
});

test('a state folder that others can write to is not used', (t) => {
  const sample = project(t, SHAPES);
  const open = `${sample.scratch}/open`;
  fs.mkdirSync(open);
  fs.chmodSync(open, 0o777);
  sample.says(0, /other users/, ['test', 'area'], { env: { TCM_STATE_DIR: open, TMPDIR: sample.scratch } });
  assert.deepEqual(fs.readdirSync(open), []);
});

test('gc removes gone tests and old runs, and leaves the rest whole', (t) => {
  const sample = recorded(t);
  sample.write({ 'test/gone.test.js': spec('lib.area(0);'), '.tcm/state/made/draft-left/file': '' });
  sample.edit('lib.js', 'side * 4', '4 * side');
  sample.expect({ gone: 'passed', edge: 'passed' });
  sample.remove('test/gone.test.js');
  sql(sample, "UPDATE runs SET used = 1 WHERE id = (SELECT min(id) FROM runs WHERE instr(test, CAST('edge' AS BLOB)))");
  sample.says(0, /removed 2 runs and 1 pack/, ['gc']);
  assert.equal(sql(sample, "SELECT count(*) FROM subjects WHERE instr(name, CAST('gone' AS BLOB))"), '0');
  sample.edit('lib.js', 'module.exports', '// Both.\nmodule.exports');
  sample.expect({ area: 'kept', edge: 'kept' });
});

test('gc takes nothing from under a live run', async (t) => {
  const sample = project(t, SHAPES);
  const mark = `${sample.scratch}/running`;
  sample.write({ 'test/long.test.js': spec(`require('fs').writeFileSync('${mark}', ''); setInterval(() => {}, 99);`) });
  const run = sample.start(['test', 'long']);
  await until(() => fs.existsSync(mark));
  sample.says(0, /another tcm/, ['gc']);
  run.kill();
  await once(run, 'exit');
  sample.says(0, /removed 0 runs/, ['gc']);
});
