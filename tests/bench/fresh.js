// usage: node tests/bench/fresh.js FOLDER PROGRAM [ARG...]
// `tcm test --fresh` beside the project's own runner, which is to be given as many workers as tcm has slots.
const path = require('node:path');
const { byTurns, compare, copyOf, run, tcm } = require('./measure.js');

const [folder, ...own] = process.argv.slice(2);
const root = copyOf(folder);
tcm(root, 'test');
const [ms, peerMs] = byTurns(
  Number(process.env.RUNS ?? 3),
  () => tcm(root, 'test', '--fresh'),
  () => run(root, own),
);
compare(`\`--fresh\`, ${path.basename(root)}`, ms, path.basename(own[0]), peerMs);
