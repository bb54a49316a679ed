// TypeScript through a loader, and through Node's own stripping of types.
const { test } = require('node:test');
const { project, withPackages } = require('./support/project.js');

const LIB = `export interface Square { side: number }
export function area(square: Square): number { return square.side * square.side; }
export function edge(square: Square): number { return square.side * 4; }
`;

function onlyWhatRanCounts(t, manifest, wrap = (code) => code) {
  const spec = (name, value) => `import assert from 'node:assert';
import { ${name} } from '../lib.ts';
${wrap(`assert.equal(${name}({ side: 3 }), ${value});`)}`;
  const files = { 'lib.ts': LIB, 'test/area.ts': spec('area', 9), 'test/edge.ts': spec('edge', 12) };
  const sample = withPackages(project(t, { 'package.json': manifest, ...files }));
  sample.expect({ area: 'passed', edge: 'passed' });
  sample.edit('lib.ts', 'area(square: Square)', 'area(square: Readonly<Square>)');
  sample.expect({ area: 'kept', edge: 'kept' });
  sample.edit('lib.ts', '* 4', '* 5');
  sample.expect({ area: 'kept', edge: 'failed' });
  sample.edit('lib.ts', '* 5', '* ');
  sample.expect({ area: 'failed' }, ['area']);
}

test('tsx, as CommonJS', (t) => onlyWhatRanCounts(t, { scripts: { test: 'tsx --test test/*.ts' } }));

test('tsx, as ES modules', (t) =>
  onlyWhatRanCounts(t, { type: 'module', scripts: { test: 'node --import tsx --test test/*.ts' } }));

test('tsx under Mocha', (t) =>
  onlyWhatRanCounts(
    t,
    { scripts: { test: 'mocha test/*.ts' }, mocha: { require: 'tsx/cjs', timeout: 0 } },
    (code) => `it('works', () => { ${code} });`,
  ));

test("Node's own stripping", { skip: !process.features.typescript }, (t) =>
  onlyWhatRanCounts(t, { type: 'module', scripts: { test: 'node --test' } }),
);
