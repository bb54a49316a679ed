const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { withoutSourceMap } = require('../src/runners/batch/texts.cjs');
const { processesWith } = require('./support/processes.js');
const { project, until } = require('./support/project.js');
const { AWAITS_SAVE, projectWith, saveMeanwhile } = require('./support/runners.js');

const LIB = `export interface Square { side: number }
export function area(square: Square): number { return square.side * square.side; }
export function edge(square: Square): number { return square.side * 4; }
`;
const spec = (body, head = '') =>
  `${head}\nimport { expect, test, vi } from 'vitest';\nimport { area, edge } from './lib';\n${body}\n`;
const FILES = {
  'package.json': { type: 'module' },
  'src/lib.ts': LIB,
  'src/area.test.ts': spec(`test('area', () => expect(area({ side: 3 })).toBe(9));`),
  'src/edge.test.ts': spec(`test('edge', () => expect(edge({ side: 3 })).toBe(12));`),
};
const configured = (options) => ({ 'vitest.config.js': `export default ${JSON.stringify({ test: options })};` });
const sample = (t, files = {}, installation = 'current', script = 'vitest') =>
  projectWith(t, installation, `${script} --testTimeout 0`, { ...FILES, ...files });

const DRY = ['--dry-run'];
const VERSIONS = { oldest: 3, current: 4, ...(parseInt(process.versions.node) >= 22 && { newest: 5 }) };

for (const [installation, version] of Object.entries(VERSIONS)) {
  test(`Vitest ${version} reruns only the file that ran an edited function`, (t) => {
    const missing = `test('missing', () => expect(import(['./missing', 'ts'].join('.'))).rejects.toThrow());`;
    const shapes = sample(t, { 'src/area.test.ts': FILES['src/area.test.ts'] + missing }, installation);
    shapes.expect({ area: 'passed', edge: 'passed' });
    shapes.write({ 'notes.txt': '' });
    shapes.edit('src/lib.ts', 'area(square: Square)', 'area(/* any */ square: Readonly<Square>)');
    shapes.edit('src/lib.ts', '* 4', '* 5');
    shapes.says(1, /expected 15 to be 12[^]*1 failed, 1 kept/, ['test']);
    shapes.expect({ area: 'kept' }, DRY, { env: { GITHUB_SHA: 'another job', TERM: 'another terminal' } });
    for (const winner of ['src/lib.js', 'src/tsconfig.json', 'src/missing.ts']) {
      shapes.write({ [winner]: '{}' }).expect({ area: 'stale' }, DRY);
      shapes.remove(winner);
    }
  });

  test(`Vitest ${version} keeps files apart in every pool, and without isolation`, (t) => {
    const pools = ['threads', 'vmThreads', 'vmForks', 'forks'];
    const projects = pools.map((pool) => ({ test: { name: pool, pool, isolate: false } }));
    const shapes = sample(t, configured({ projects }), installation);
    shapes.expect({ area: 'passed', edge: 'passed' });
    shapes.edit('src/lib.ts', '* 4', '* 5');
    shapes.expect({ area: 'kept', edge: 'stale' }, DRY);
  });

  test(`Vitest ${version} takes a remembered transform only for the same input, and stores no secret`, (t) => {
    const plugin = `import { readFileSync } from 'node:fs';
      const fill = (code) => code.replace('WORD', readFileSync('word.txt', 'utf8')).replace('KEY', process.env.KEY);
      export default { plugins: [{ name: 'fill', transform: (code, id) => id.endsWith('/word.ts') ? fill(code) : null }] };`;
    const fields = (define) => ({ 'tsconfig.json': { compilerOptions: { useDefineForClassFields: define } } });
    const check = `test('word', () => expect([word, Object.keys(new Box())]).toEqual(['one', ['size']]));`;
    const files = {
      'vitest.config.js': plugin,
      'word.txt': 'one',
      'src/word.ts': `export const word = 'WORD', key = 'KEY'; export class Box { size?: number }`,
      'src/word.test.ts': spec(check, `import { Box, word } from './word';`),
    };
    const words = sample(t, { ...files, ...fields(true) }, installation);
    words.env.KEY = 'a secret of the environment';
    words.expect({ word: 'passed' }, ['word']);
    const folder = `${words.scratch}/tcm-files-${process.getuid()}`;
    const memos = fs.readdirSync(folder, { recursive: true }).filter((name) => /^memo-\w+\//.test(name));
    assert.ok(memos.length > 0);
    for (const name of memos) assert.ok(!fs.readFileSync(`${folder}/${name}`).includes(words.env.KEY));

    words.write({ 'word.txt': 'two' }).expect({ word: 'failed' }, ['word']);
    words.write({ 'word.txt': 'one', ...fields(false) }).expect({ word: 'failed' }, ['word']);
    memos.forEach((name, index) => fs.truncateSync(`${folder}/${name}`, index * 20));
    words.write(fields(true)).expect({ word: 'passed' }, ['word', '--fresh']);
  });

  test(`Vitest ${version} gives a plugin what Vite would, however it asks for a transform`, (t) => {
    const plugin = `let server, count = 0;
      async function ask(ssr) {
        await ssr.warmupRequest('/src/plain.js');
        const { code, map } = (await ssr.moduleGraph.getModuleByUrl('/src/plain.js')).transformResult;
        const counted = [];
        for (const _ of 'abc') counted.push((await ssr.transformRequest('/src/counted.js')).code.match(/__vite[^]*N(.)/)[1]);
        return [code.includes('__vite_ssr_import__'), map.sourcesContent, counted.join('')];
      }
      export default { plugins: [{
        name: 'asking',
        configureServer: (given) => void (server = given),
        async transform(code, id) {
          const { ssr } = server.environments;
          if (id.endsWith('/asked.js')) return 'export default ' + JSON.stringify(await ask(ssr));
          if (!id.endsWith('/counted.js')) return;
          if (++count === 1) ssr.moduleGraph.invalidateModule(ssr.moduleGraph.getModuleById(id));
          return 'export default "N' + count + '"';
        },
      }] };`;
    const plain = `import './lib';`;
    const check = `test('asked', () => expect(asked).toEqual(${JSON.stringify([true, [plain], '122'])}));`;
    const files = {
      'vitest.config.js': plugin,
      'src/plain.js': plain,
      'src/counted.js': '',
      'src/asked.js': '',
      'src/asked.test.ts': spec(check, `import asked from './asked.js';`),
    };
    const asking = sample(t, files, installation);
    for (const args of [['asked'], ['asked', '--fresh']]) asking.expect({ asked: 'passed' }, args);
  });
}

test('a module that an earlier import writes is loaded as written', (t) => {
  const made = sample(t, {
    'src/make.js': `import { writeFileSync } from 'node:fs'; writeFileSync('src/made.js', 'export default "new"');`,
    'src/made.js': 'export default "old"',
    'src/made.test.ts': spec(
      `test('made', () => expect(made).toBe('new'));`,
      `import './make.js'; import made from './made.js';`,
    ),
  });
  made.expect({ made: 'passed' }, ['made']);
});

test("an error names its line in a shared module, also once Vitest's copy of that is gone", (t) => {
  const check = `test('line', () => {
    const copies = readdirSync(tmpdir()).map((name) => tmpdir() + '/' + name + '/ssr').filter((each) => existsSync(each));
    expect(copies).toHaveLength(1);
    rmSync(copies[0], { recursive: true });
    expect(() => area(undefined)).toThrow(expect.objectContaining({ stack: expect.stringContaining('lib.ts:2:') }));
  });`;
  const head = `import { existsSync, readdirSync, rmSync } from 'node:fs'; import { tmpdir } from 'node:os';
    import './first.js';`;
  // New files run by their size.
  const earlier = FILES['src/area.test.ts'].padEnd(2000);
  const lines = sample(t, { 'src/first.js': '', 'src/area.test.ts': earlier, 'src/line.test.ts': spec(check, head) });
  lines.expect({ area: 'passed', line: 'passed' }, ['area', 'line'], { env: { TCM_SUITE_SLOTS: '1' } });
});

test('modules that an earlier file loaded can be mocked and loaded anew, and count for each file', (t) => {
  const user = (body) => spec(`test('sum', async () => { ${body} });`, `import { sum } from './sum';`);
  const shapes = sample(t, {
    'src/sum.ts': `import { area, edge } from './lib'; export const sum = (side) => area({ side }) + edge({ side });`,
    'src/plain.test.ts': user('expect(sum(3)).toBe(21);'),
    'src/anew.test.ts': user(`vi.resetModules(); const anew = await import('./sum'); expect(anew.sum).not.toBe(sum);`),
    'src/mocked.test.ts': `${user('expect(sum(3)).toBe(2);')} vi.mock('./lib', () => ({ area: () => 1, edge: () => 1 }));`,
  });
  shapes.expect({ plain: 'passed', anew: 'passed', mocked: 'passed' }, [], { env: { TCM_SUITE_SLOTS: '1' } });
  shapes.edit('src/lib.ts', '* 4', '* 5');
  shapes.expect({ plain: 'stale', anew: 'kept', mocked: 'kept', area: 'kept' }, DRY);
});

test('a file may break `fs` for good, and then load a module that an earlier file did', (t) => {
  const broken = `import fs from 'node:fs'; import { expect, test, vi } from 'vitest'; import './first.js';
    test('broken', async () => {
      for (const name of ['openSync', 'readSync', 'writeFileSync']) vi.spyOn(fs, name).mockImplementation(() => { throw name; });
      expect((await import('./lib')).area({ side: 2 })).toBe(4);
    });`;
  const shapes = sample(t, {
    'src/area.test.ts': FILES['src/area.test.ts'].padEnd(2000),
    'src/first.js': '',
    'src/broken.test.ts': broken,
  });
  for (const status of ['passed', 'kept']) {
    shapes.expect({ area: status, broken: status }, ['area', 'broken'], { env: { TCM_SUITE_SLOTS: '1' } });
  }
});

test("what a file's child process ran counts beside what its worker ran", (t) => {
  const child = `test('child', () => expect(execFileSync('node', ['src/child.cjs']).length).toBe(area({ side: 1 })));`;
  const shapes = sample(t, {
    'src/child.cjs': `function print() { console.log(''); }\nprint();`,
    'src/child.test.ts': spec(child, `import { execFileSync } from 'node:child_process';`),
  });
  shapes.expect({ child: 'passed', area: 'passed' });
  shapes.edit('src/child.cjs', `''`, `'more'`);
  shapes.expect({ child: 'stale', area: 'kept' }, DRY);
});

test("a module's source map is left out with the notes after it, but nothing that only looks like one", () => {
  const map = '\n//# sourceMappingURL=data:application/json;base64,e30=';
  assert.equal(withoutSourceMap(`{{a()${map}\n//# vitestCache=e30=\n}}`), '{{a()\n}}');
  assert.equal(withoutSourceMap(`a = \`${map}\`;${map}\n`), `a = \`${map}\`;`);
  for (const text of [`a = \`${map}\``, `/*${map}*/`, `a()${map}\nb()`]) assert.equal(withoutSourceMap(text), text);
});

test('what concerns one file, or none, leaves the others kept', (t) => {
  const shapes = sample(t, {
    'src/query.sql': 'select 1',
    'src/helper.ts': 'export const one = 1;',
    'src/raw.test.ts': spec(
      `test('raw', () => expect(query).toBe('select 1'));`,
      `import query from './query.sql?raw';`,
    ),
    'src/mocked.test.ts': spec(
      `vi.mock('./helper', () => ({ one: 2 })); test('mock', () => expect(one).toBe(2));`,
      `import { one } from './helper';`,
    ),
  });
  shapes.expect({ area: 'passed', edge: 'passed', raw: 'passed', mocked: 'passed' });
  shapes.edit('package.json', '1.0.0', '1.0.1');
  shapes.write({ 'src/query.sql': 'select 2', 'src/new.test.ts': FILES['src/area.test.ts'] });
  shapes.remove('src/helper.ts');
  shapes.remove('src/edge.test.ts');
  shapes.expect({ area: 'kept', edge: undefined, raw: 'stale', mocked: 'stale', new: 'stale' }, DRY, {
    env: { UNRELATED: '1' },
  });
});

test('what the main process did counts for every file', (t) => {
  const shapes = sample(t, {
    'vitest.config.ts': `import limits from './limits.json';
      export default { test: { testTimeout: limits.ms, globalSetup: './global.ts' } };`,
    'limits.json': { ms: 9000 },
    'global.ts': `import fs from 'node:fs'; export default () => void fs.readFileSync('seed.txt');`,
    'seed.txt': '1',
  });
  shapes.expect({ area: 'passed', edge: 'passed' });
  const changes = {
    'limits.json': { ms: 8000 },
    'global.ts': 'export default () => {};',
    'seed.txt': '2',
    'src/lib.js': 'export {};',
    'tsconfig.json': {},
    '.env': 'VITE_MODE=1',
  };
  for (const [name, content] of Object.entries(changes)) {
    const before = fs.existsSync(shapes.path(name)) && shapes.read(name);
    shapes.write({ [name]: content });
    shapes.expect({ area: 'stale', edge: 'stale' }, DRY);
    if (before) shapes.write({ [name]: before });
    else shapes.remove(name);
  }
  shapes.expect({ area: 'kept', edge: 'kept' }, DRY);
});

test('a constant counts where it is read through a mock, `importActual` or the default of CommonJS', (t) => {
  const constants = ['src/__mocks__/mocked.ts', 'src/actual.ts'];
  const shapes = sample(t, {
    ...Object.fromEntries(['src/mocked.ts', ...constants].map((name) => [name, 'export const SIZE = 1;'])),
    'src/area.test.ts': spec(
      `vi.mock('./mocked'); test('mock', () => expect(SIZE).toBe(1));`,
      `import { SIZE } from './mocked';`,
    ),
    'src/old.cjs': 'const SIZE = 1;\nmodule.exports = { SIZE };',
    'src/old.test.ts': spec(`test('old', () => expect(old.SIZE).toBe(1));`, `import old from './old.cjs';`),
    'src/edge.test.ts': spec(
      `test('actual', async () => expect((await vi.importActual('./act' + 'ual')).SIZE).toBe(1));`,
    ),
  });
  shapes.expect({ area: 'passed', edge: 'passed' });
  for (const name of [...constants, 'src/old.cjs']) shapes.edit(name, '= 1', '= 2');
  shapes.expect({ area: 'stale', edge: 'stale', old: 'stale' }, DRY);
});

test('all exports count where a package that Vite serves loads a module', (t) => {
  const shapes = sample(t, {
    ...configured({ server: { deps: { inline: ['loader'] } } }),
    'node_modules/loader/package.json': { name: 'loader', type: 'module', main: 'index.js' },
    'node_modules/loader/index.js':
      'export const list = async (root) => Object.keys(await import(`${root}/src/lib.ts`));',
    'src/area.test.ts': spec(
      `test('loaded', async () => expect(await list(process.cwd())).toHaveLength(area({ side: 1 }) + 1));`,
      `import { list } from 'loader';`,
    ),
  });
  shapes.expect({ area: 'passed', edge: 'passed' });
  shapes.write({ 'src/lib.ts': `${LIB}export const SIZE = 1;` });
  shapes.expect({ area: 'stale', edge: 'kept' }, DRY);
});

test('a module that did not compile counts, though its batch was cut short', (t) => {
  const shapes = sample(t, {
    'src/broken.ts': 'export const = 1;',
    'src/area.test.ts': spec(`test('the largest file goes first', async () => {
      await expect(import('./broken')).rejects.toThrow();
      area({ side: 1 });
    });`),
    'src/edge.test.ts': spec(`test('the second file ends the batch', () => expect(edge({ side: 1 })).toBe(0));`),
    'src/hang.test.ts': spec(`test('hang', () => new Promise(() => {}), 9e5);`),
  });
  shapes.expect({ area: 'passed', edge: 'failed', hang: 'stale' }, ['--bail'], { env: { TCM_SUITE_SLOTS: '1' } });
  shapes.edit('src/broken.ts', 'const', 'const one');
  shapes.expect({ area: 'stale' }, DRY);
});

test('a pragma counts, though it is a comment', (t) => {
  const dom = spec(
    `test('dom', () => expect(document.title + area({ side: 1 })).toBe('1'));`,
    '// @vitest-environment jsdom',
  );
  const shapes = sample(t, { 'src/dom.test.ts': dom }, 'oldest');
  shapes.expect({ dom: 'passed' }, ['dom']);
  shapes.edit('src/dom.test.ts', 'import { area', '// A remark.\nimport { area');
  shapes.expect({ dom: 'kept' }, ['dom']);
  shapes.edit('src/dom.test.ts', 'jsdom', 'node');
  shapes.expect({ dom: 'stale' }, ['dom', ...DRY]);
});

test('no pass is kept of `.only`, or of a snapshot that was just written', (t) => {
  const shapes = sample(t, {
    'src/area.test.ts': spec(`test.concurrent.only('one', () => area({ side: 1 })); test('two', () => {});`),
    'src/edge.test.ts': spec(`test('edge', () => expect(edge({ side: 3 })).toMatchSnapshot());`),
  });
  shapes.expect({ area: 'passed', edge: 'passed' });
  shapes.expect({ area: 'passed', edge: 'passed' });
  shapes.expect({ area: 'stale', edge: 'kept' }, DRY);
  shapes.edit('src/__snapshots__/edge.test.ts.snap', '`12`', '`13`');
  shapes.expect({ edge: 'stale' }, DRY);
});

test('a stray error or a crash fails its own file', (t) => {
  const shapes = sample(t, {
    'src/stray.test.ts': spec(`test('stray', async () => {
      Promise.reject(new Error('nobody listens'));
      await new Promise((resolve) => setTimeout(resolve, 20));
    });`),
    // As it loads, Vitest has no message under way to it. A failed write could end Vitest itself.
    'src/crash.test.ts': spec(`process.kill(process.pid, 'SIGKILL');`),
  });
  const output = shapes.says(1, /2 failed, 2 passed/, ['test']);
  assert.match(output, /stray.test.ts[^]*nobody listens/);
  assert.match(output, /crash.test.ts[^]*did not finish[^]*Worker forks emitted error/);
  shapes.expect({ area: 'kept', edge: 'kept' }, DRY);
});

test('a file that hangs times out, and the others still run', (t) => {
  const hang = spec(`test('hang', () => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0));`);
  const shapes = sample(t, { 'src/hang.test.ts': hang });
  const oneAtATime = { env: { TCM_SUITE_SLOTS: '1' } };
  shapes.says(1, /did not end within 30 s[^]*1 failed, 2 passed/, ['test', '--timeout', '30'], oneAtATime);
});

test("a broken configuration or set-up shows Vitest's own message", (t) => {
  const shapes = sample(t, { 'vitest.config.js': 'throw new Error("no such port");' });
  shapes.says(2, /no such port/, ['test']);
  shapes.write({ ...configured({ globalSetup: './global.js' }), 'global.js': 'throw new Error("no database");' });
  shapes.says(1, /no database[^]*2 failed/, ['test']);
  project(t, { 'package.json': { scripts: { test: 'vitest' } } }).says(2, /vitest is not installed/, ['test']);
});

test('a coverage report is made of all the files, or left as it is', (t) => {
  const coverage = { provider: 'istanbul', reporter: ['json-summary'], include: ['src/lib.ts'] };
  const shapes = sample(t, configured({ coverage }), 'oldest', 'vitest run --coverage');
  const covered = () => JSON.parse(shapes.read('coverage/coverage-summary.json')).total.functions.pct;
  shapes.expect({ area: 'passed', edge: 'passed' });
  assert.equal(covered(), 100);
  shapes.edit('src/lib.ts', 'return square.side * 4', 'const sides = 4; return square.side * sides');
  shapes.expect({ area: 'kept', edge: 'passed' });
  assert.equal(covered(), 100);
});

test("a test that imports nothing always runs, unless the codebase's configuration ran for it", (t) => {
  const shapes = sample(t, { 'src/empty.test.ts': `import { test } from 'vitest';\ntest('empty', () => {});` });
  shapes.expect({ empty: 'passed' });
  shapes.expect({ empty: 'stale' }, DRY);
  shapes.write(configured({ silent: true })).expect({ empty: 'passed' });
  shapes.expect({ empty: 'kept' }, DRY);
});

test('one batch records each file at a depth of its own', (t) => {
  const sign = `test('sign', () => expect(sign(1)).toBe(1));`;
  const shapes = sample(t, {
    ...configured({ globalSetup: './global.js' }),
    'global.js': `import fs from 'node:fs'; export default () => fs.writeFileSync(process.env.STARTS, 'x', { flag: 'a' });`,
    '.tcm/rules/depth.lua': `require("tcm").rules.coverage_depth = function(test)
      return test.name:find("area") and "functions" or "blocks"
    end`,
    'src/sign.ts': 'export function sign(n: number) { if (n < 0) { return -1; } return 1; }',
    'src/area.test.ts': spec(sign, `import { sign } from './sign';`),
    'src/edge.test.ts': spec(sign, `import { sign } from './sign';`),
  });
  shapes.env.STARTS = shapes.path('../starts');
  shapes.expect({ area: 'passed', edge: 'passed' });
  assert.equal(shapes.read('../starts'), 'x');
  shapes.edit('src/sign.ts', '-1', '-2');
  shapes.expect({ area: 'stale', edge: 'kept' }, DRY);
});

test('what the checker of type tests reads counts for them alone', (t) => {
  const shapes = sample(t, {
    ...configured({ typecheck: { enabled: true } }),
    'tsconfig.json': {
      compilerOptions: { module: 'preserve', lib: ['es2022'], types: [], skipLibCheck: true },
      include: ['src/*-d.ts'],
    },
    'src/types.test-d.ts': `import { edge } from './lib';\ndeclare function test(name: string, body: () => void): void;
      test('types', () => void (edge({ side: 1 }) satisfies number));`,
  });
  shapes.env.PATH += `:${shapes.path('node_modules/typescript/bin')}`;
  shapes.expect({ area: 'passed', edge: 'passed', types: 'passed' });
  shapes.expect({ area: 'kept', edge: 'kept', types: 'kept' }, DRY);
  shapes.edit('src/lib.ts', 'edge(square: Square): number', 'edge(square: Square): unknown');
  shapes.expect({ area: 'kept', edge: 'kept', types: 'failed' });
});

test("a plugin's search for tsconfigs counts by the tsconfigs", (t) => {
  const shapes = sample(t, {
    'vitest.config.js': `import find from 'tsconfck'; await find(process.cwd() + '/src'); export default {};`,
    'node_modules/tsconfck/package.json': { name: 'tsconfck', type: 'module', main: 'index.js' },
    'node_modules/tsconfck/index.js': `import { readdir } from 'node:fs';
      export default (folder) => new Promise((done) => readdir(folder, { withFileTypes: true }, done));`,
  });
  shapes.expect({ area: 'passed', edge: 'passed' });
  shapes.write({ 'src/new.ts': '' }).expect({ area: 'kept', edge: 'kept' }, DRY);
  shapes.write({ 'src/jsconfig.json': {} }).expect({ area: 'stale', edge: 'stale' }, DRY);
});

for (const [way, load] of [
  ['ssrLoadModule', 'server.ssrLoadModule'],
  ['a module runner', 'createServerModuleRunner(server.environments.ssr, { hmr: false }).import'],
]) {
  test(`a module that a plugin runs through ${way} counts for every file`, (t) => {
    const shapes = sample(t, {
      'vitest.config.js': `import { createServerModuleRunner } from 'vite';
        let server;
        async function transform(code, id) {
          if (id.endsWith('side.js')) return { code, map: { mappings: '' } };
          if (id.includes('area')) return code.replace('SIDE', (await ${load}('/side.js')).SIDE);
        }
        export default { plugins: [{ name: 'side', configureServer: (given) => void (server = given), transform }] };`,
      'side.js': 'export const SIDE = 3;',
      'src/area.test.ts': spec(`test('area', () => expect(area({ side: SIDE })).toBe(9));`),
    });
    shapes.expect({ area: 'passed', edge: 'passed' });
    shapes.expect({ area: 'kept', edge: 'kept' }, DRY);
    shapes.edit('side.js', '3', '4');
    shapes.expect({ area: 'stale' }, DRY);
  });
}

test('an import that an edit adds to code which never runs must go on resolving', (t) => {
  const shapes = sample(t, {
    ...configured({ environment: './browser.js' }),
    'browser.js': `export default { name: 'browser', viteEnvironment: 'client', setup: () => ({ teardown() {} }) };`,
    'src/lib.ts': `${LIB}export function later() { return null; }`,
    'src/lazy.ts': 'export {};',
  });
  shapes.expect({ area: 'passed' }, ['area']);
  shapes.edit('src/lib.ts', 'null', `import('./lazy')`);
  shapes.expect({ area: 'passed' }, ['area']);
  shapes.edit('src/lib.ts', `import('./lazy')`, `[import('./lazy')]`);
  shapes.expect({ area: 'kept' }, ['area']);
  shapes.remove('src/lazy.ts');
  shapes.expect({ area: 'failed' }, ['area']);
});

test('a runner that starts while an edit is weighed runs what that leaves, or is ended', async (t) => {
  const shapes = sample(t);
  Object.assign(shapes.env, { TCM_SUITE_SLOTS: '2', MARK: shapes.root });
  shapes.expect({ area: 'passed', edge: 'passed' });
  shapes.edit('src/lib.ts', 'area(square: Square)', 'area(square: Readonly<Square>)');
  shapes.expect({ area: 'kept', edge: 'kept' });
  // Vite's own helper ends by itself, a moment after the runner.
  await until(() => processesWith(`MARK=${shapes.root}`).length === 0);
  shapes.edit('src/lib.ts', 'square.side * 4', '4 * square.side');
  shapes.expect({ area: 'kept', edge: 'passed' });
  shapes.expect({ area: 'kept', edge: 'kept' }, DRY);
});

test('a source that is saved after it was transformed gets no pass', async (t) => {
  const shapes = sample(t, {
    'src/area.test.ts': spec(`test('goes first', () => { expect(edge({ side: 3 })).toBe(12); ${AWAITS_SAVE} });`),
  });
  assert.equal((await saveMeanwhile(shapes, () => shapes.edit('src/lib.ts', '* 4', '* 5'))).area, 'passed');
  shapes.expect({ area: 'failed', edge: 'failed' });
});
