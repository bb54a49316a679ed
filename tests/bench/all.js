// usage: node tests/bench/all.js FASTIFY ZOD
// Prints the speed figures beside their peers, given installed copies of those two packages. It takes about an hour.
const { spawnSync } = require('node:child_process');
const os = require('node:os');
const path = require('node:path');
const { row } = require('./measure.js');

const [fastify, zod] = process.argv.slice(2).map((folder) => path.resolve(folder));
if (!zod) {
  console.error('usage: node tests/bench/all.js FASTIFY ZOD');
  process.exit(2);
}
const workers = (process.env.TCM_SUITE_SLOTS ??= String(os.availableParallelism()));

row('Work', 'tcm', 'Beside', 'Ratio');
row('---', '---', '---', '---');
for (const [name, ...args] of [
  ['unchanged', fastify],
  ['verify', fastify],
  ['watch', fastify, 'lib/reply.js', 'test/benchmarked.test.js'],
  ['fresh', fastify, 'node_modules/.bin/borp', '--concurrency', workers],
  ['fresh', zod, 'node_modules/.bin/vitest', 'run', '--maxWorkers', workers],
  ['hot'],
  ['versions', fastify, 'fastify.js'],
  ['scale'],
  ['index'],
  ['edits', zod, 'node_modules/.bin/vitest', 'run', '--changed', '--maxWorkers', workers],
  ['cache', fastify],
  ['slots'],
  ['pack', fastify, zod],
]) {
  const { status } = spawnSync(process.execPath, [path.join(__dirname, `${name}.js`), ...args], { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
