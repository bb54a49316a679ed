// Names followed from one module to another, in source and in what compilers make of it.
const fs = require('node:fs');
const path = require('node:path');
const { tryEdits } = require('./support/edits.js');

tryEdits(
  'CommonJS',
  {
    'values.js': `const values = { LIMIT: 10, KEY: Symbol('key'), twice: (n) => n * 2, own() { return this.LIMIT; } };
module.exports = values;`,
    'lib.js': `const { LIMIT, twice } = require('./values');
const MOST = twice(LIMIT + 1);
exports.one = () => 1;
exports.most = () => MOST;`,
    'node_modules/loader/index.js': 'module.exports = (folder) => require(folder + "/val" + "ues").KEY;',
    'test/one.test.js': 'require("../lib.js").one();',
    'test/most.test.js': 'const { most } = require("../lib.js"); most();',
    'test/receiver.test.js': 'const values = require("../values.js"); values.own();',
    'test/keys.test.js': 'const values = require("../values.js"); Object.keys(values);',
    'test/computed.test.js': 'require("../lib.js"); require(["..", "values"].join("/"));',
    'test/package.test.js': 'require("../lib.js"); require("loader")(process.cwd());',
  },
  [
    ['an export that few can see', 'receiver keys computed package', 'values.js', "'key'", "'other'"],
    ['a new export', 'receiver keys computed package', 'values.js', 'LIMIT: 10,', 'LIMIT: 10, MORE: 1,'],
    ['a constant made by an imported function', 'most computed package', 'lib.js', 'LIMIT + 1', 'LIMIT + 2'],
    ['one that starts to throw', 'one most computed package', 'lib.js', 'twice(LIMIT + 1)', 'twice(1n)'],
    ['what a constant takes from another module', 'all', 'values.js', '10', '11'],
    ['a new name in a destructuring', '', 'lib.js', 'LIMIT, twice', 'KEY, LIMIT, twice'],
    ['a new require', 'one most computed package', 'lib.js', '', 'require("node:os");'],
  ],
);

tryEdits(
  'two modules with the same text',
  {
    'a.js': 'exports.one = () => 1; exports.two = () => 2;',
    'b.js': 'exports.one = () => 1; exports.two = () => 2;',
    'test/both.test.js': 'const a = require("../a.js"), b = require("../b.js"); a.one(); b.two();',
  },
  [
    ['what ran of the first', 'both', 'a.js', '=> 1', '=> 3'],
    ['what ran of the second', 'both', 'b.js', '=> 2', '=> 3'],
    ['what ran only of the other', '', 'a.js', '=> 2', '=> 3', 'b.js', '=> 1', '=> 3'],
  ],
);

tryEdits(
  'state in another module',
  {
    'names.js': 'const names = []; exports.add = (name) => names.push(name); exports.list = () => names;',
    'lib.js': 'const { add } = require("./names.js"); exports.one = () => 1;',
    'test/list.test.js': 'require("../lib.js"); require("../names.js").list();',
  },
  [['a new constant that mutates it', 'list', 'lib.js', '', 'const FIRST = add("first");']],
);

tryEdits(
  'a module that is mocked',
  {
    'twice.js': 'exports.twice = (n) => n * 2;',
    'lib.js': 'const { twice } = require("./twice.js"); const FOUR = twice(2); exports.one = () => 1;',
    'test/plain.test.js': 'require("../lib.js").one();',
    'test/spy.test.js': 'require("../twice.js").twice = (n) => console.log(n); require("../lib.js").one();',
  },
  [['a constant that calls it', 'spy', 'lib.js', 'twice(2)', 'twice(3)']],
);

tryEdits(
  'ES modules',
  {
    'values.mjs': 'export const LIMIT = 10; export const TITLE = "title"; export function spare() {}',
    'other.mjs': 'export const OTHER = 1;',
    'old.cjs': 'const a = 1, b = 2; module.exports = { a, b };',
    'index.mjs': `import { EOL } from 'node:os';
import { spare } from './values.mjs';
import { b } from './old.cjs';
export * from './values.mjs';
export * from './other.mjs';
export default () => 1;`,
    'test/limit.test.mjs': 'import { LIMIT } from "../index.mjs"; String(LIMIT);',
    'test/member.test.mjs': 'import * as all from "../index.mjs"; String(all.TITLE);',
    'test/default.test.mjs': 'import one from "../index.mjs"; one();',
    'test/later.test.mjs': 'import "../index.mjs"; await import("../values.mjs");',
  },
  [
    ['a constant behind a star', 'limit later', 'values.mjs', '10', '11'],
    ['a member of a namespace', 'member later', 'values.mjs', '"title"', '"name"'],
    ['a new export', 'later', 'values.mjs', '', 'export class More {}'],
    ['a new export that makes a name ambiguous', 'limit', 'other.mjs', '', 'export const LIMIT = 1;'],
    ['a lost export that is imported and not used', 'all', 'values.mjs', 'export function', 'function'],
    ['an export that Node no longer finds in CommonJS', 'all', 'old.cjs', '{ a, b }', '{ a: 1, b }'],
    ['a new import', '', 'index.mjs', '{ spare }', '{ spare, TITLE }', 'index.mjs', '{ EOL }', '{ EOL, cpus }'],
    ['a new import that a built-in module lacks', 'all', 'index.mjs', '{ EOL }', '{ EOL, nothing }'],
    ['a new import that a module lacks', 'all', 'index.mjs', '{ spare }', '{ spare, nothing }'],
    ['exports as in CommonJS', 'all', 'other.mjs', '', 'exports.x = 1;'],
  ],
);

const SOURCE = `export const HELP: string = 'usage';
export const twice = (n: number) => n * 2;
export class Box { size(): number { return 1; } }
export function sign(n: number) { if (n < 0) { return 'minus'; } return 'plus'; }
`;

const COMPILED_EDITS = [
  ['a constant', 'help', 'src/lib.ts', "'usage'", "'help'"],
  ['a branch that none took', '', 'src/lib.ts', "'minus'", "'less'"],
  ['a function', 'sign', 'src/lib.ts', "'plus'", "'more'"],
  ['new exports', '', 'src/lib.ts', '', 'export function f() {} export const g = () => 1; export class C {}'],
];

function compiled(title, manifest, wrap, more = {}) {
  const files = {
    'package.json': { name: 'sample', ...manifest },
    'src/lib.ts': SOURCE,
    'src/help.test.ts': `import { HELP } from './lib'; ${wrap('HELP.trim();')}`,
    'src/sign.test.ts': `import { sign } from './lib'; ${wrap('sign(1);')}`,
    ...more,
  };
  const install = (sample) => fs.symlinkSync(path.join(__dirname, '../node_modules'), sample.path('node_modules'));
  tryEdits(title, files, COMPILED_EDITS, install);
}

const TSX = { test: 'node --import tsx --test src/*.test.ts' };
const inTest = (code) => `test('it', () => { ${code} });`;

compiled('tsx, as CommonJS', { scripts: TSX }, (code) => code);
compiled('tsx, as ES modules', { type: 'module', scripts: TSX }, (code) => code);
compiled('Vitest', { type: 'module', scripts: { test: 'vitest --globals' } }, inTest);
compiled('ts-jest', { scripts: { test: 'jest' }, jest: { preset: 'ts-jest' } }, inTest, {
  'tsconfig.json': { compilerOptions: { isolatedModules: true, target: 'es2022', module: 'commonjs' } },
});
