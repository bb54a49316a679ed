// What a result depends on within a module.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const test = require('node:test');
const { tryEdits } = require('./support/edits.js');
const { project, spec } = require('./support/project.js');
const { projectWith } = require('./support/runners.js');

const SHAPES = `class Shape {
  sides = 4;
  static unit = 'cm';
  constructor(size) { this.size = size; }
  area() { return this.size ** 2; }
  get edge() { return this.size * this.sides; }
}
function sign(n) {
  if (Number(n) < 0) { return 'minus'; } // é😀
  switch (n) {
    case 0: return 'zero';
    default: return n > 9 ? 'many' : 'some';
  }
} /* after the block */
function spare(a, b) { return a; }
module.exports = { Shape, sign, spare };
`;

tryEdits(
  'functions, methods and branches',
  {
    'lib.js': SHAPES,
    'test/area.test.js': spec('assert.equal(new lib.Shape(3).area(), 9);'),
    'test/edge.test.js': spec('assert.equal(new lib.Shape(3).edge, 12);'),
    'test/minus.test.js': spec('assert.equal(lib.sign(-1), "minus");'),
    'test/some.test.js': spec('assert.equal(lib.sign(parseInt("2")), "some");'),
    'test/arity.test.js': spec('assert.equal(lib.spare.length, 2);'),
    'test/text.test.js': spec('assert.match(lib.spare.toString(), /return a/);'),
  },
  [
    ['a method', 'area', 'lib.js', '** 2', '** 3'],
    ['the rest of a class', 'area edge', 'lib.js', 'sides = 4', 'sides = 5'],
    ['a new method', 'area edge', 'lib.js', 'area() {', 'grow() {} area() {'],
    ['a branch', 'minus', 'lib.js', "'minus'", "'less'"],
    ['an arm', 'some', 'lib.js', "'some'", "'few'"],
    ['branches that none took', '', 'lib.js', "'zero'", "'none'", 'lib.js', "'many'", "'lots'"],
    ['a label', 'some', 'lib.js', 'case 0', 'case 2'],
    ['a declaration hoisted from a branch', 'minus some', 'lib.js', "return 'zero'", 'var n'],
    ['code after a return that was taken', 'some', 'lib.js', '  switch', 'const m = n; if (m) {} switch'],
    ['a declaration there that hides a name', 'minus some', 'lib.js', '  switch', 'const Number = 1; switch'],
    ['a branch that no longer returns', 'minus', 'lib.js', "return 'minus'", 'n = 0'],
    ['a signature', 'arity text', 'lib.js', '(a, b)', '(a, b, c)'],
    ['a comment in a function whose text was read', 'text', 'lib.js', 'return a;', 'return a; /* a */'],
    ['quotes, semicolons and commas', '', 'lib.js', "'minus';", '"minus"', 'lib.js', 'spare }', 'spare, }'],
    ['a line break after return', 'minus', 'lib.js', "return 'minus'", "return /*\n*/ 'minus'"],
    ['a new definition', '', 'lib.js', '', 'function more() {} class More extends Shape {} let count = 0;'],
    ['a new export', '', 'lib.js', 'spare }', 'spare, more: 1 }'],
    ['a directive', 'all', 'lib.js', 'class Shape', '"use strict"; class Shape'],
    ['an early error', 'all', 'lib.js', "return 'zero'", 'let a, a'],
    ['a name that CommonJS declares', 'all', 'lib.js', '', 'const __dirname = 1;'],
    ['syntax that makes it an ES module', 'all', 'lib.js', "return 'zero'", 'return import.meta'],
    ['a direct eval', 'all', 'lib.js', "return 'zero'", 'eval("n")'],
  ],
);

const CONSTANTS = `const path = require('node:path');
const WORD = 'usage';
const names = ['b', 'a'];
const twice = (text) => text + text;
const HELP = [twice(WORD), path.extname('a.js'), ...[1].filter(Boolean)].join(' ');
const TABLE = Object.freeze({ size: 'x'.repeat(2), act: () => console.log(1) });
const SORTED = names.sort();
exports.run = () => 1;
exports.help = () => HELP;
exports.first = () => names[0];
`;

const added = (what, stale, code) => [what, stale, 'lib.js', '', code];

tryEdits(
  'constants',
  {
    'lib.js': CONSTANTS,
    'test/run.test.js': spec('lib.run();'),
    'test/help.test.js': spec('assert.match(lib.help(), /usage/);'),
    'test/first.test.js': spec('assert.equal(lib.first(), "a");'),
  },
  [
    ['a literal that a quiet constant uses', 'help', 'lib.js', "'usage'", "'help'"],
    ['a call of a pure package', 'help', 'lib.js', "'a.js'", "'a.ts'"],
    ['one that only holds a function', '', 'lib.js', 'repeat(2)', 'repeat(3)'],
    ['one that mutates what was read', 'first', 'lib.js', 'names.sort()', 'names.slice()'],
    ['one that starts to throw', 'all', 'lib.js', 'repeat(2)', 'repeat(-1)'],
    ['a literal that makes another throw', 'all', 'lib.js', "['b', 'a']", 'null'],
    added('a new quiet one', '', 'const KEYS = new Set([Symbol("a"), Math.PI, Object.prototype.toString.call(1)]);'),
    added('a map that only holds a function', '', 'const ACTS = new Map([[1, () => process.exit(1)]]);'),
    added('a map of what is no entry', 'all', 'const ACTS = new Map([[1, 2], , ]);'),
    added('a new mutation', 'first', 'const ALIAS = { names }; const LAST = ALIAS.names.pop();'),
    added('a held function that is called', 'all', 'const DONE = TABLE.act();'),
    added('the clock', 'all', 'const NOW = new Date();'),
    added('a promise', 'all', 'const LATER = Promise.reject(1);'),
    added('a write to a built-in', 'all', 'const PATCHED = (Math.max = null);'),
    added('a built-in as an argument', 'all', 'const PATCHED = Object.assign(Math, {});'),
    added('an alias of a built-in', 'all', 'const M = Math; const PATCHED = Object.freeze(M);'),
    added('a built-in as a receiver', 'all', 'const PATCHED = Array.prototype.push(1);'),
    added('a way to a prototype', 'all', 'const PATCHED = ([].__proto__.x = 1);'),
    added('a prototype under a computed name', 'all', 'const PATCHED = ([][["__proto", "__"].join("")].x = 1);'),
    added('code from a string', 'all', 'const KEY = "constr" + "uctor"; const DONE = twice[KEY]("process.pid")();'),
    added('a sloppy this', 'all', 'function set() { this.x = 1; } const SET = set();'),
    added(
      'a static block that calls a method',
      'all',
      'class A { static f() { process.exit(1); } static { this.f(); } }',
    ),
    added('a computed variable', 'all', 'let text = [1].join();'),
    added('a name that is not there yet', 'all', 'const EARLY = [LATE]; const LATE = 1;'),
    added('a class that extends no class', 'all', 'class Odd extends WORD {}'),
  ],
);

const spy = (owner, key) =>
  `const real = ${owner}.${key}; ${owner}.${key} = function (...all) { return real.apply(this, all); };`;

tryEdits(
  'runs that meddle with the built-ins',
  {
    'lib.js': 'const WORDS = ["a"].join(); const KEYS = new Set([1]); const PLAIN = [1]; exports.one = () => 1;',
    'node_modules/spy/index.js': `${spy('Array.prototype', 'join')} exports.end = () => (Array.prototype.join = real);`,
    'node_modules/last/index.js': 'module.exports = () => RegExp.lastMatch;',
    'test/plain.test.js': spec(
      'Error.stackTraceLimit = Math.max.apply(Math, [20]); assert.throws(() => lib.two(), TypeError);',
    ),
    'test/polyfill.test.js': 'require("spy"); require("../lib.js");',
    'test/restored.test.js': 'const spy = require("spy"); require("../lib.js"); spy.end();',
    'test/imported.test.mjs': 'import spy from "spy"; await import("./quiet.mjs"); spy.end();',
    'test/quiet.mjs': 'import { one } from "../lib.js"; one();',
    'test/between.test.mjs': 'import "./on.mjs"; import "./quiet.mjs"; import "./off.mjs";',
    'test/on.mjs': `${spy('JSON', 'parse')} export { real };`,
    'test/off.mjs': 'import { real } from "./on.mjs"; JSON.parse = real;',
    'test/package.test.js': `const path = require("node:path"); ${spy('path', 'join')} require("../lib.js");`,
    'test/match.test.js': 'require("../lib.js"); require("last")();',
    'test/computed.test.js': 'require("../lib.js"); const SET = ({}[["__proto", "__"].join("")].extra = 1);',
  },
  [
    ['a computed constant', 'polyfill restored imported between package match computed', 'lib.js', '"a"', '"b"'],
    ['one that is held', 'polyfill restored imported between package match computed', 'lib.js', 'Set([1', 'Set([2'],
    ['a literal', '', 'lib.js', 'PLAIN = [1]', 'PLAIN = [2]'],
  ],
);

for (const [runner, api] of [
  ['vitest --globals', 'vi'],
  ['vitest --globals --pool=vmThreads', 'vi'],
  ['jest', 'jest'],
]) {
  test(`a spy on a built-in is seen under ${runner}, though it is gone by the end`, (t) => {
    const load = api === 'vi' ? 'await import' : 'require';
    const around = (before, after) =>
      `test('t', async () => { ${before}; (${load}('./lib.js')).one(); ${after}; }, 600000);`;
    const sample = projectWith(t, 'current', runner, {
      'lib.js': `const DATA = JSON.parse('1'); ${api === 'vi' ? 'export const ' : 'exports.'}one = () => 1;`,
      'plain.test.js': around(`(${load}('node:vm')).createContext({ Map: undefined })`, ''),
      'spied.test.js': around(`const alias = JSON, spy = ${api}.spyOn(alias, 'parse')`, 'spy.mockRestore()'),
    });
    sample.expect({ plain: 'passed', spied: 'passed' });
    sample.edit('lib.js', "'1'", "'2'");
    sample.expect({ plain: 'kept', spied: 'stale' }, ['--dry-run']);
  });
}

test('a text that a hook changed counts whole, though the hook is gone and the length is the same', (t) => {
  const sample = project(t, {
    'lib.js': 'exports.one = () => 1; exports.two = () => 2;',
    'node_modules/hook/index.js': `const real = require.extensions['.js'];
require.extensions['.js'] = (module, file) => {
  require.extensions['.js'] = real;
  const { _compile } = module;
  module._compile = (text) => _compile.call(module, text.replace(/one|two/g, (name) => (name === 'one' ? 'two' : 'one')), file);
  real(module, file);
  delete module._compile;
};`,
    'test/swapped.test.js': 'require("hook"); const { two } = require("../lib.js"); two();',
  });
  sample.expect({ swapped: 'passed' });
  sample.edit('lib.js', 'exports.one', 'exports.uno');
  sample.expect({ swapped: 'stale' }, ['--dry-run']);
  sample.says(0, /would run:\s+lib\.js changed\n$/, ['why', 'swapped']);
});

test('why names the definition and the line of a branch', (t) => {
  const sample = project(t, { 'lib.js': SHAPES, 'test/minus.test.js': spec('lib.sign(-1); new lib.Shape(1).area();') });
  sample.expect({ minus: 'passed' });
  sample.says(0, /minus/, ['affected', 'lib.js#Shape#area']);
  sample.says(0, /no kept run used/, ['affected', 'lib.js#spare']);
  sample.edit('lib.js', "'minus'", "'less'");
  sample.edit('lib.js', 'sides = 4', 'sides = 5');
  sample.says(0, /lib\.js#Shape# changed\n.*lib\.js#sign \(the branch at line 9\) changed/, ['why', 'minus']);
  sample.edit('lib.js', 'sides = 5', 'sides = ;');
  sample.says(0, /would run:\s+lib\.js changed\n$/, ['why', 'minus']);
});

test('a module that was expected to throw as it loads counts by its constants', (t) => {
  const sample = project(t, {
    'broken.js': 'const DATA = JSON.parse("{");',
    'test/throws.test.js': 'require("node:assert").throws(() => require("../broken.js"));',
  });
  sample.expect({ throws: 'passed' });
  sample.edit('broken.js', '"{"', '"{}"');
  sample.expect({ throws: 'failed' });
});

tryEdits(
  'modules whose failure to load a test could catch',
  {
    'outer.js': 'function early() {} early(); require("./broken.js");',
    'broken.js': 'const parse = (text) => JSON.parse(text); const DATA = parse("{"); exports.one = () => 1;',
    'words.js': 'const WORDS = ["a"].join();',
    'cli.js': 'require("./words.js"); const HELP = ["usage"].join(); function main() {} main();',
    'test/throws.test.js': 'require("node:assert").throws(() => require("../outer.js"));',
    'test/child.test.js': 'require("node:child_process").execFileSync(process.execPath, ["cli.js"]);',
  },
  [
    ['a constant that no longer throws', 'throws', 'broken.js', '"{"', '"{}"'],
    ['one that is gone', 'throws', 'broken.js', 'const DATA = parse("{");', ''],
    ['constants that loading got past', '', 'words.js', '"a"', '"b"', 'cli.js', '"usage"', '"help"'],
  ],
);

test("a test that catches a module's error does not show that it loads", (t) => {
  const sample = project(t, {
    'base.js': 'exports.Base = class {}; exports.Other = 1;',
    'lib.js': 'const base = require("./base.js"); exports.one = () => 1;',
    'test/catches.test.js': 'try { require("../lib.js"); } catch {}',
    'test/needs.test.js': spec('lib.one(); setTimeout(() => {}, 1000);'),
  });
  sample.expect({ catches: 'passed', needs: 'passed' });
  sample.edit('lib.js', 'exports.one', 'class Odd extends base.Other {} exports.one');
  sample.expect({ needs: 'failed' });
});

test('a module of 9 MB counts by its parts, and its tree is saved once and may be damaged', (t) => {
  const lib = `exports.one = () => 1; exports.two = () => 2; /*${' '.repeat(9e6)}*/`;
  const sample = project(t, { 'lib.js': lib, 'test/one.test.js': spec('lib.one();') });
  const options = { env: { TCM_STATE_DIR: sample.path('state') } };
  const trees = () => fs.readdirSync(sample.path('state/made')).filter((name) => name.startsWith('tree-'));
  sample.expect({ one: 'passed' }, [], options);
  assert.equal(trees().length, 1);

  // What follows a tree is not read, and is gone if the tree is saved again.
  const file = `state/made/${trees()[0]}`;
  fs.appendFileSync(sample.path(file), 'mark');
  sample.expect({ one: 'passed' }, ['--fresh'], options);
  assert.ok(sample.read(file).endsWith('mark'));

  sample.write({ [file]: 'damaged' });
  sample.expect({ one: 'passed' }, ['--fresh'], options);
  sample.edit('lib.js', '=> 2', '=> 3');
  sample.expect({ one: 'kept' }, [], options);
  sample.edit('lib.js', '=> 1', '=> 0');
  sample.expect({ one: 'passed' }, [], options);
});

test('no random edit of a random program is kept wrongly', () => {
  const script = path.join(__dirname, 'property/edits.js');
  const counts = JSON.parse(execFileSync(process.execPath, ['--experimental-vm-modules', '--no-warnings', script]));
  assert.equal(counts.wrong + counts.whole, 0);
  assert.ok(counts.kept > counts.edits / 2 && counts.changed > counts.edits / 4, JSON.stringify(counts));
});
