// A run's `via` names its transformer, and may come from a shared cache. It must bring no text of its own into the
// JavaScript that tcm has made and then loads.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { SHAPES, TCM } = require('./support/project.js');
const { projectWith } = require('./support/runners.js');
const { nginx } = require('./support/servers.js');

const CODE = 'process.exit(7);';
const JEST = ['({"Object.<anonymous>":function(module,exports){', '\n}});'];
const VITEST = "'use strict';async (__vite_ssr_exports__)=>{{";

test('only the wrappers of Jest are taken', () => {
  const { parseVia } = require('../src/runners/jest/wrapper.cjs');
  const parse = (...wrapper) => parseVia(JSON.stringify([0, [], false, ...wrapper])).wrapper;
  assert.deepEqual([parse(...JEST), parse('', '')], [JEST, ['', '']]);
  const [head, tail] = JEST;
  const forged = [
    [CODE, ''],
    ['', CODE],
    ['', CODE, ''],
    [CODE + head, tail],
    [head + CODE, tail],
    [head, `${tail}\n${CODE}`],
    [head.replace('exports', 'a=process.exit(7)'), tail],
  ];
  for (const wrapper of forged) assert.throws(() => parse(...wrapper), /not a wrapper/);
});

test('only the wrappers of Vitest are taken', () => {
  const { parseVia } = require('../src/runners/vitest/wrapper.cjs');
  const parse = (head) => parseVia(JSON.stringify(['', 'ssr', false, head])).head;
  assert.equal(parse(VITEST), VITEST);
  const forged = [CODE, VITEST + CODE, `${CODE}\n${VITEST}`, VITEST.replace('__)', '=process.exit(7))'), [VITEST]];
  for (const head of forged) assert.throws(() => parse(head), /not a wrapper/);
});

/** Rewrites an entry, checksum and all, with a comment at the end of each wrapper: text that no answer would notice. */
function forge(sample, file) {
  const script = `${sample.scratch}/forge.lua`;
  fs.writeFileSync(
    script,
    `local entry, files = require("tcm.cache.entry"), require("tcm.files")
    local file, key = [[${file}]], "${path.basename(file)}"
    local run = entry.unpack(entry.decode(key, files.read(file))[1], {})
    for _, each in ipairs(run.dependencies) do each.via = each.via and each.via:gsub('"]$', '/**/"]') end
    assert(files.write(file, entry.encode(key, { entry.pack(run) })))`,
  );
  execFileSync(`${TCM}-lua`, [script]);
}

const RUNNERS = {
  jest: { lib: SHAPES['lib.js'], head: "const { area } = require('./lib.js');" },
  vitest: {
    lib: SHAPES['lib.js'].replace('module.exports =', 'export'),
    head: "import { expect, test } from 'vitest'; import { area } from './lib.js';",
  },
};

for (const [runner, { lib, head }] of Object.entries(RUNNERS)) {
  test(`${runner}: a run from the cache with a wrapper of its own is not kept across an edit`, async (t) => {
    const server = await nginx(t);
    const sample = projectWith(t, 'current', runner, {
      'lib.js': lib,
      'area.test.js': `${head}\ntest('area', () => expect(area(3)).toBe(9));`,
      '.tcm/rules/cache.lua': 'require("tcm").rules.CACHE_WAIT_MS = 60000',
    });
    const on = (machine, env) => ({
      env: { TCM_CACHE_URL: server.url, TCM_STATE_DIR: `${sample.scratch}/${machine}`, ...env },
    });
    sample.expect({ area: 'passed' }, [], on('writer', { TCM_CACHE_WRITE: '1' }));
    sample.edit('lib.js', 'side * 4', '4 * side');
    sample.expect({ area: 'kept' }, ['--dry-run'], on('before'));
    forge(sample, server.entries()[0]);
    const { area } = sample.expect({ area: 'stale' }, ['--dry-run'], on('after'));
    assert.match(area.reason, /lib\.js/);
  });
}
