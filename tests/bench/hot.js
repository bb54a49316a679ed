// usage: node tests/bench/hot.js
// A test that is one hot loop: its first run, by blocks, and its later runs, by functions, beside plain Node.
const { byTurns, compare, made, run, tcm, time } = require('./measure.js');

const LOOPS = {
  'a hot loop': 'exports.spin = () => { let s = 0; for (let i = 0; i < 4e8; i++) s = i & 1 ? (s + i) | 0 : s ^ i; };',
  'a hot loop of calls': `const step = (s, i) => (i % 3 ? (s + i) | 0 : s ^ i);
    exports.spin = () => { let s = 0; for (let i = 0; i < 1e8; i++) s = step(s, i); };`,
};

for (const [name, lib] of Object.entries(LOOPS)) {
  const root = made({ 'lib.js': lib, 'hot.test.js': `require('./lib.js').spin();` });
  const first = time(() => tcm(root, 'test'));
  const [later, plain] = byTurns(
    Number(process.env.RUNS ?? 3),
    () => tcm(root, 'test', '--fresh'),
    () => run(root, ['node', 'hot.test.js']),
  );
  compare(`${name}, first run`, first, 'node', plain);
  compare(`${name}, later runs`, later, 'node', plain);
}
