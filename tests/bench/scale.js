// usage: node tests/bench/scale.js
// Recording and deciding for 1,000 and 10,000 tests, with five sources a test, of which each loads 300.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { TCM, compare, duration, hyperfine, made, peakMemory, row, statuses, time } = require('./measure.js');

const sourceName = (index) => `src/m${Math.floor(index / 100)}/s${index}.js`;
const source = (index) => `exports.up = (n) => n + ${index};\nexports.down = (n) => n - ${index};\n`;

function measure(count) {
  const files = {};
  for (let index = 0; index < count * 5; index++) files[sourceName(index)] = source(index);
  for (let index = 0; index < count; index++) {
    files[`test/g${Math.floor(index / 100)}/t${index}.test.js`] = `require('../../${sourceName(0)}').up(${index});\n`;
  }
  const root = made(files);
  fs.writeFileSync(`${root}/list`, Object.keys(files).join('\n'));
  statuses(root, '/t0.test.js');

  let recordMemory;
  const recordMs = time(() => (recordMemory = peakMemory(root, [`${TCM}-lua`, `${__dirname}/scale.lua`])));
  assert.equal(statuses(root).filter((test) => test.status === 'kept').length, count);
  const [ms, statMs] = hyperfine(root, 15, `'${TCM}' test`, 'xargs --arg-file=list stat --printf=');
  return { recordMs, recordMemory, ms, statMs, memory: peakMemory(root, [TCM, 'test']) };
}

const [small, large] = [1000, 10000].map(measure);
compare('No change, 10,000 tests over 50,000 sources', large.ms, '`stat` on those files', large.statMs);
const megabytes = (size) => `${size.toFixed(0)} MB`;
for (const [work, key, show] of [
  ['deciding', 'ms', duration],
  ['memory for deciding', 'memory', megabytes],
  ['recording', 'recordMs', duration],
  ['memory for recording', 'recordMemory', megabytes],
]) {
  row(
    `10,000 tests, ${work}`,
    show(large[key]),
    `1,000 tests: ${show(small[key])}`,
    `${(large[key] / small[key]).toFixed(1)}x`,
  );
}
