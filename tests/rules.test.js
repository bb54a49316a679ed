// A codebase's own rule files.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { test } = require('node:test');
const { SHAPES, TCM, project } = require('./support/project');

/** A rule file whose own code starts on line 2. */
const rule = (code) => `local tcm = require("tcm")\n${code}\n`;

test('`tcm rules` shows each value on one line, with the file and line that set it', (t) => {
  const p = project(t, {
    '.tcm/rules/b.lua': rule(
      'tcm.rules.KEPT_RUNS = tcm.rules.KEPT_RUNS + 1\ntcm.rules.TRUSTED_SERVICES["a\\nb"] = true',
    ),
    '.tcm/rules/a é.lua': '\ufeff' + rule('tcm.rules.KEPT_RUNS = 4.0').replaceAll('\n', '\r\n'),
    '.tcm/rules/.#a.lua': 'an editor left this',
  });
  const shown = p.says(0, /^KEPT_RUNS = 5 +\(\.tcm\/rules\/b\.lua:2\)$/m, ['rules']);
  assert.match(shown, /^TRUSTED_SERVICES = \{a\\x0ab\} +\(\.tcm\/rules\/b\.lua:3\)$/m);
  assert.match(shown, /^must_run = function +\(rules\/rerun\.lua:\d+\)$/m);
  for (const line of shown.trimEnd().split('\n')) assert.match(line, /^\w+ = .* \(.*\.lua:\d+\)$/);
  p.says(0, /^KEPT_RUNS = 5.*\n {2}integer: \w.*\n$/, ['rules', 'KEPT_RUNS']);
  p.says(2, /no rule kept_runs; did you mean KEPT_RUNS\?/, ['rules', 'kept_runs']);
});

test('every shipped rule would pass the checks that a codebase meets', (t) => {
  const p = project(t);
  const redeclared = `for name, shipped in pairs(require("tcm.rules").all()) do
    local copy = { name = name .. "_2" }
    for key, value in pairs(shipped) do
      if key ~= "value" and key ~= "origin" then copy[key] = copy[key] or value end
    end
    require("tcm.rules.check").declaration(copy, {})
    tcm.rules[name] = tcm.rules[name]
  end`;
  p.write({ '.tcm/rules/all.lua': rule(redeclared) });
  p.says(0, /KEPT_RUNS = 8 +\(\.tcm/, ['rules']);
});

test('a mistake in a rule file is one line with its file and line', (t) => {
  const p = project(t, SHAPES);
  const mistakes = {
    'tcm.rules.KEPT_RUNS = = 1': 'unexpected symbol',
    'tcm.rules.KEPT_RUN = 1': 'no rule KEPT_RUN; did you mean KEPT_RUNS?',
    'tcm.rules.TRUSTED_SERVICE.x = true': 'did you mean TRUSTED_SERVICES?',
    'tcm.rules.KEPT_RUNS = "many"': 'KEPT_RUNS must be a whole number, not "many"',
    'tcm.rules.KEPT_RUNS = 1.5': 'not 1.5',
    'tcm.rules.KEPT_RUNS = nil': 'not nil',
    'tcm.rules.KEPT_RUNS = 0': 'must be at least 1',
    'tcm.rules.must_run = true': 'must be a function',
    'tcm.rules.TRUSTED_SERVICES = { "db:5432" }': 'is a set',
    'tcm.rules.TRUSTED_SERVICES.db = "yes"': 'can\'t hold ["db"] = "yes"',
    'table.insert(tcm.rules.WATCH_IGNORED, 5)': 'is a list of strings',
    'local t = {} t.t = t tcm.rules.TRUSTED_SERVICES = t': "can't contain themselves",
    'tcm.KEPT_RUNS = 1': 'tcm.rules.NAME',
    'tcm.rule { name = "KEPT_RUNS", type = "integer", help = "", default = 1 }': 'exists',
    'tcm.rule { name = "A", type = "strnig", help = "", default = "" }': 'did you mean string?',
    'tcm.rule { name = "A", type = "string", help = "", default = 1 }': 'A must be a string',
    'tcm.stage { name = "a", need = {}, run = print }': 'no field need; did you mean needs?',
    'tcm.stage { name = "a", needs = "tests", run = print }': '`needs` of tcm.stage must be a list',
    'tcm.stage { name = "a" }': 'needs `run`',
    'tcm.hash({})': 'bad argument',
    'require("missing")': "module 'missing' not found",
    'error({})': 'table: ',
    'local function f() return 1 + f() end f()': 'stack overflow',
    'function tcm.rules.must_run(test) return test.nmae:find("x") end': "field 'nmae'",
    'function tcm.rules.must_run() return true end': 'must return a string or nil, not true',
    'local shipped = tcm.rules.select function tcm.rules.select(test) return shipped(test) and true end': 'nil value',
    'local shipped = tcm.rules.select function tcm.rules.select(test) return shipped(test) end': 'nil value',
  };
  const name = `.tcm/rules/${'long'.repeat(20)}.lua`;
  for (const [code, words] of Object.entries(mistakes)) {
    const { status, stderr } = p.write({ [name]: rule(code) }).tcm(['test']);
    const last = stderr.trimEnd().split('\n').pop();
    assert.ok(status === 2 && last.startsWith(`tcm: ${name}:2: `) && last.includes(words), `${code}\n${stderr}`);
  }
});

test('a function rule can be wrapped, and what it prints stays out of --json', (t) => {
  const p = project(t, {
    ...SHAPES,
    '.tcm/rules/clock.lua': rule(`local shipped = tcm.rules.must_run
      function tcm.rules.must_run(test, options)
        print("asked of", test.name)
        io.write("and written\\n")
        return test.name:find("edge") and "reads the clock" or shipped(test, options)
      end`),
  });
  p.expect({ area: 'passed', edge: 'passed' });
  assert.equal(p.expect({ area: 'kept', edge: 'passed' }).edge.reason, 'reads the clock');
  assert.match(p.tcm(['test', '--dry-run']).stderr, /^asked of\ttest\/area\.test\.js$/m);
});

test('the stamp of a function rule follows what the function uses', (t) => {
  const p = project(t, {
    'digest.lua':
      'local rules = require("tcm.rules") rules.load(...) print(require("tcm.host.hash").hex(rules.digest("program_inputs")))',
  });
  const digest = (files) => {
    p.write({
      '.tcm/rules/a.lua': rule(`local FILES = ${files} function tcm.rules.program_inputs() return FILES end`),
    });
    return execFileSync(`${TCM}-lua`, [p.path('digest.lua'), p.root], { encoding: 'utf8' });
  };
  assert.notEqual(digest('{ "/a" }'), digest('{ "/b" }'));
  assert.equal(digest('{ "/a" }'), digest('{ "/a" }'));
});

test("the annotations have the API and every rule, the codebase's own too", (t) => {
  const p = project(t, {
    '.tcm/rules/a.lua': rule('tcm.rule { name = "HOSTS", type = "list", help = "100% mine.", default = {} }'),
  });
  const annotations = p.says(0, /^---@meta tcm\n.*\nreturn tcm\n$/s, ['rules', '--annotations']);
  for (const line of [
    '---100% mine.\n---@field HOSTS string[]',
    '---@field KEPT_RUNS integer',
    'function Context:exec(',
  ]) {
    assert.ok(annotations.includes(line), line);
  }
});
