const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { SHAPES } = require('./support/project.js');
const { AWAITS_SAVE, projectWith, saveMeanwhile } = require('./support/runners.js');

const spec = (body, head = '') => `${head}\nconst { area, edge } = require('../lib');\n${body}\n`;
const FILES = {
  'lib.js': SHAPES['lib.js'],
  'test/area.test.js': spec(`test('area', () => expect(area(3)).toBe(9));`),
  'test/edge.test.js': spec(`test('edge', () => expect(edge(3)).toBe(12));`),
};
const TYPED = {
  'lib.ts': `export const area = (side: number): number => side * side;
export const edge = (side: number): number => side * 4;
`,
  'test/area.test.js': FILES['test/area.test.js'],
  'test/edge.test.js': FILES['test/edge.test.js'],
};
const sample = (t, files = {}, installation = 'current', script = 'jest') =>
  projectWith(t, installation, script, { ...FILES, ...files });
const typed = (t, installation, transformer) =>
  projectWith(t, installation, 'jest', {
    ...TYPED,
    'package.json': { jest: { transform: { '\\.ts$': transformer } } },
  });

const DRY = ['--dry-run'];
const IN_ONE_PROCESS = { env: { TCM_SUITE_SLOTS: '1' } };

for (const [installation, version] of Object.entries({ oldest: 29, current: 30 })) {
  test(`Jest ${version} reruns only the file that ran an edited function`, (t) => {
    const shapes = sample(t, {}, installation);
    shapes.expect({ area: 'passed', edge: 'passed' }, [], { env: { TCM_SUITE_SLOTS: '2' } });
    shapes.edit('lib.js', '* 4', '* 5');
    shapes.edit('package.json', '1.0.0', '1.0.1');
    shapes.write({ 'other.js': '' });
    shapes.says(1, /Received: 15[^]*1 failed, 1 kept/, ['test']);
    shapes.expect({ area: 'kept' }, DRY, { env: { BUILD_ID: 'another job', _: 'another call', UNRELATED: '1' } });
  });

  test(`Jest ${version}: what a worker remembers, or finds in its cache, counts for each file`, (t) => {
    const plugin = `module.exports = () => ({ visitor: { Program() { require('fs').readFileSync('flags.txt'); } } });`;
    const shapes = sample(
      t,
      { '.babelrc': { plugins: ['./plugin.js'] }, 'plugin.js': plugin, 'flags.txt': 'a' },
      installation,
    );
    shapes.expect({ area: 'passed', edge: 'passed' }, [], IN_ONE_PROCESS);
    shapes.env.TCM_STATE_DIR = shapes.path('../another-store');
    shapes.expect({ area: 'passed', edge: 'passed' }, [], IN_ONE_PROCESS);
    const changes = { '.babelrc': {}, 'plugin.js': `${plugin}0;`, 'flags.txt': 'b', lib: '', '__mocks__/ms.js': '' };
    for (const [name, content] of Object.entries(changes)) {
      const before = fs.existsSync(shapes.path(name)) && shapes.read(name);
      shapes.write({ [name]: content });
      shapes.expect({ area: 'stale', edge: 'stale' }, DRY);
      if (before) shapes.write({ [name]: before });
      else shapes.remove(name.split('/')[0]);
    }
    shapes.expect({ area: 'kept', edge: 'kept' }, DRY);
  });
}

test('variables, data, snapshots and pragmas count for the file that has them', (t) => {
  const shapes = sample(
    t,
    {
      'data.json': { side: 3 },
      'test/variable.test.js': spec(`test('variable', () => expect(process.env.SHAPE).toBe(undefined));`),
      'test/data.test.js': spec(`test('data', () => expect(area(require('../data.json').side)).toBe(9));`),
      'test/dom.test.js': spec(`test('dom', () => expect(document.title).toBe(''));`, '/** @jest-environment jsdom */'),
      'test/edge.test.js': spec(`test('edge', () => expect(edge(3)).toMatchSnapshot());`),
      'test/__snapshots__/edge.test.js.snap':
        '// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`edge 1`] = `12`;\n',
    },
    'oldest',
  );
  shapes.expect(
    { area: 'passed', edge: 'passed', variable: 'passed', data: 'passed', dom: 'passed' },
    [],
    IN_ONE_PROCESS,
  );
  shapes.write({ 'data.json': { side: 4 } });
  shapes.edit('test/dom.test.js', 'jsdom', 'node');
  shapes.edit('test/__snapshots__/edge.test.js.snap', '`12`', '`13`');
  shapes.expect({ area: 'kept', edge: 'stale', variable: 'stale', data: 'stale', dom: 'stale' }, DRY, {
    env: { SHAPE: 'round' },
  });
});

for (const [installation, transformer] of [
  ['oldest', '@swc/jest'],
  ['current', ['ts-jest', { tsconfig: { isolatedModules: true } }]],
]) {
  test(`types don't count for ${[transformer].flat()[0]} on single files`, (t) => {
    const shapes = typed(t, installation, transformer);
    shapes.expect({ area: 'passed', edge: 'passed' }, [], IN_ONE_PROCESS);
    shapes.edit('lib.ts', 'area = (side: number): number', 'area = (side: number): unknown');
    shapes.edit('lib.ts', '* 4', '* 5');
    shapes.expect({ area: 'kept', edge: 'stale' }, DRY);
  });
}

test('where ts-jest checks types, they count for the files that load a module which they break or alter', (t) => {
  const files = {
    ...TYPED,
    'package.json': { jest: { transform: { '\\.ts$': 'ts-jest' }, globalSetup: './up.ts' } },
    'tsconfig.json': { compilerOptions: { types: [], lib: ['es5'], skipLibCheck: true } },
    'up.ts': 'export default function (): Done {}',
    'globals.d.ts': 'type Done = void;\ninterface Square { side: number }',
    'corners.ts': 'export const enum Corners { Square = 4 }',
    'corner.ts': `import { Corners } from './corners';\nexport const count = (side: number): number => Corners.Square * ((square: Square) => square.side)({ side });`,
    'test/corner.test.js': `test('corner', () => expect(require('../corner').count(1)).toBe(4));`,
  };
  const shapes = projectWith(t, 'current', 'jest', files);
  shapes.expect({ area: 'passed', edge: 'passed', corner: 'passed' }, [], IN_ONE_PROCESS);
  const edits = [
    ['lib.ts', '* 4', '* 5', 'edge'],
    ['lib.ts', 'edge = (side: number): number', 'edge = (side: number): string', 'area edge'],
    ['corners.ts', '4', '5', 'corner'],
    ['globals.d.ts', 'number', 'string', 'corner'],
    ['globals.d.ts', 'void', 'string', 'area edge corner'],
  ];
  for (const [file, before, after, stale] of edits) {
    shapes.edit(file, before, after);
    const status = (name) => [name, stale.includes(name) ? 'stale' : 'kept'];
    shapes.expect(Object.fromEntries(['area', 'edge', 'corner'].map(status)), DRY);
    shapes.write({ [file]: files[file] });
  }
  shapes.write({ 'new.ts': 'export {};' }).expect({ area: 'kept', edge: 'kept', corner: 'kept' }, DRY);
  shapes.write({ 'new.ts': 'interface Square { name: string }' });
  shapes.expect({ area: 'kept', edge: 'kept', corner: 'stale' }, DRY);
});

test('a constant counts where it is read through a mock, a mapping, a package or `requireActual`', (t) => {
  const reads = (value) => spec(`test('size', () => expect(${value}.SIZE).toBe(1));`);
  const constants = ['__mocks__/ms.js', 'stand-in.js', 'actual.js', 'loaded.js'];
  const shapes = sample(t, {
    'package.json': { jest: { moduleNameMapper: { '^semver$': '<rootDir>/stand-in.js' } } },
    ...Object.fromEntries(constants.map((name) => [name, 'const SIZE = 1;\nmodule.exports = { SIZE };\n'])),
    'test/mock.test.js': reads(`require('ms')`),
    'test/mapped.test.js': reads(`require('semver')`),
    'node_modules/loader/index.js': 'module.exports = (root) => require(`${root}/loaded`);',
    'test/loaded.test.js': reads(`(require('../loaded'), require('loader')(process.cwd()))`),
    'test/actual.test.js': reads(`jest.requireActual(['../act', 'ual'].join(''))`),
  });
  shapes.expect({ area: 'passed', mock: 'passed', mapped: 'passed', actual: 'passed' }, [], IN_ONE_PROCESS);
  for (const name of constants) shapes.edit(name, '= 1', '= 2');
  shapes.expect({ area: 'kept', mock: 'stale', mapped: 'stale', actual: 'stale', loaded: 'stale' }, DRY);
});

test('ES modules are followed', (t) => {
  const esm = (body) => `import { area, edge } from '../lib.js';\n${body}\n`;
  const shapes = projectWith(t, 'current', 'NODE_OPTIONS=--experimental-vm-modules jest', {
    'package.json': { type: 'module' },
    'lib.js': 'export const area = (side) => side * side;\nexport const edge = (side) => side * 4;\n',
    'test/area.test.js': esm(`test('area', () => expect(area(3)).toBe(9));`),
    'test/edge.test.js': esm(`test('edge', () => expect(edge(3)).toBe(12));`),
  });
  shapes.expect({ area: 'passed', edge: 'passed' }, [], IN_ONE_PROCESS);
  shapes.edit('lib.js', '* 4', '* 5');
  shapes.expect({ area: 'kept', edge: 'stale' }, DRY);
});

for (const provider of ['babel', 'v8']) {
  test(`a coverage report by ${provider} is made of all the files, or left as it is`, (t) => {
    const script = `jest --coverage --coverageProvider ${provider} --coverageReporters json-summary`;
    const shapes = sample(t, { 'lib.js': `${FILES['lib.js']}function unused() {}\n` }, 'current', script);
    const covered = () => JSON.parse(shapes.read('coverage/coverage-summary.json')).total.functions.covered;
    shapes.expect({ area: 'passed', edge: 'passed' }, [], IN_ONE_PROCESS);
    assert.equal(covered(), 2);
    shapes.edit('lib.js', 'return side * side', 'const same = side; return side * same');
    shapes.expect({ area: 'passed', edge: 'kept' });
    assert.equal(covered(), 2);
  });
}

test('--bail ends a batch at its first failure', (t) => {
  const shapes = sample(t, {
    'test/area.test.js': spec(`test('the larger file, which goes first', () => expect(area(3)).toBe('a failure'));`),
    'test/edge.test.js': spec(`test('hang', () => new Promise(() => {}), 9e5);`),
  });
  shapes.expect({ area: 'failed', edge: 'stale' }, ['--bail'], IN_ONE_PROCESS);
});

test('a failure of the runner itself leaves no file passed', (t) => {
  const shapes = sample(t, { 'package.json': { jest: { globalTeardown: './down.js' } } });
  shapes.write({ 'down.js': 'module.exports = () => { throw new Error("still connected"); };' });
  shapes.says(1, /still connected[^]*2 failed/, ['test'], IN_ONE_PROCESS);
  shapes.write({
    'test/area.test.js': spec(`test('exit', () => process.exit(0));`),
    'down.js': 'module.exports = () => {};',
  });
  shapes.says(1, /did not finish[^]*process.exit called/, ['test', 'area']);
});

test('a version that tcm does not know runs everything, and says so', (t) => {
  const shapes = sample(t, { 'test/edge.test.js': spec(`test('edge', () => expect(edge(3)).toBe(0));`) });
  fs.unlinkSync(shapes.path('node_modules/jest'));
  shapes.write({
    'node_modules/jest/package.json': { name: 'jest', version: '99.0.0' },
    'node_modules/jest/bin/jest.js': `require('jest-cli').run();`,
  });
  shapes.says(1, /can't follow Jest 99.0.0/, ['test']);
  shapes.expect({ area: 'passed', edge: 'failed' });
});

test('a process that runs many files frees the earlier ones, and still tells their branches apart', (t) => {
  const hoard = (side) =>
    spec(
      `const hoard = new Array(4e6).fill(0.5);\ntest('hoard', () => expect(area(${side})).toBeLessThan(hoard.length));`,
    );
  const names = Array.from({ length: 16 }, (_, index) => `hoard${index}`);
  const shapes = projectWith(t, 'current', 'NODE_OPTIONS=--max-old-space-size=300 jest', {
    'lib.js': 'exports.area = (side) => { if (side < 0) { return 0; } return side * side; };',
    ...Object.fromEntries(names.map((name, index) => [`test/${name}.test.js`, hoard(index % 2 ? -1 : 1)])),
  });
  shapes.expect(Object.fromEntries(names.map((name) => [name, 'passed'])), [], IN_ONE_PROCESS);
  shapes.edit('lib.js', 'return 0', 'return 1');
  shapes.expect(Object.fromEntries(names.map((name, index) => [name, index % 2 ? 'stale' : 'kept'])), DRY);
});

test('a cached transform is used while all that its transformer read is unchanged, and that still counts', (t) => {
  const plugin = `const fs = require('fs');
    module.exports = () => ({ visitor: { NumericLiteral({ node }, { filename }) {
      if (!filename.endsWith('lib.js')) return;
      fs.writeFileSync(process.env.TRANSFORMS, 'x', { flag: 'a' });
      node.value = Number(fs.readFileSync('sides.txt'));
      delete node.extra;
    } } });`;
  const shapes = sample(t, { '.babelrc': { plugins: ['./plugin.js'] }, 'plugin.js': plugin, 'sides.txt': '4' });
  shapes.env.TRANSFORMS = shapes.path('../transforms');
  shapes.expect({ area: 'passed', edge: 'passed' }, [], IN_ONE_PROCESS);
  shapes.write({ 'test/again.test.js': FILES['test/edge.test.js'] });
  shapes.expect({ again: 'passed' }, ['again']);
  shapes.expect({ again: 'passed' }, ['again', '--fresh']);
  assert.equal(shapes.read('../transforms'), 'x');
  shapes.write({ 'sides.txt': '5' }).expect({ again: 'failed' }, ['again']);
});

test("what a transformer's child or variable decides counts for every file that gets its result", (t) => {
  const shapes = sample(t, {
    'package.json': { jest: { transform: { 'lib\\.js$': './transformer.js' } } },
    'transformer.js': `const { execFileSync } = require('child_process');
      const sides = () => process.env.SIDES ?? execFileSync('node', ['sides.js']);
      exports.process = (source) => ({ code: source.replace('4', sides) });`,
    'sides.js': `console.log(Number(require('fs').readFileSync('sides.txt')));`,
    'sides.txt': '4',
  });
  shapes.expect({ area: 'passed', edge: 'passed' }, [], IN_ONE_PROCESS);
  shapes.expect({ area: 'passed', edge: 'passed' }, ['--fresh'], IN_ONE_PROCESS);
  shapes.expect({ area: 'kept', edge: 'kept' }, DRY);
  shapes.expect({ area: 'stale', edge: 'stale' }, DRY, { env: { SIDES: '5' } });
  shapes.write({ 'sides.txt': '5' }).expect({ area: 'stale', edge: 'stale' }, DRY);
});

test('a source that is saved after it was transformed gets no pass', async (t) => {
  const shapes = sample(t, {
    'test/area.test.js': spec(`test('goes first', () => { expect(edge(3)).toBe(12); ${AWAITS_SAVE} });`),
  });
  assert.equal((await saveMeanwhile(shapes, () => shapes.edit('lib.js', '* 4', '* 5'))).area, 'passed');
  shapes.expect({ area: 'failed', edge: 'failed' });
});
