// usage: node tests/bench/unchanged.js FOLDER
// `tcm test` with no change, beside a cache hit of Turborepo's native program in the same copy of the project.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { TCM, compare, copyOf, hyperfine, peakMemory, row, run, statuses } = require('./measure.js');

const TOOLS = path.join(__dirname, '../../.tools/turbo');

function turborepo() {
  const program = () => `${TOOLS}/node_modules/@turbo/${fs.readdirSync(`${TOOLS}/node_modules/@turbo`)[0]}/bin/turbo`;
  if (!fs.existsSync(`${TOOLS}/node_modules`)) run('.', ['npm', 'install', '--prefix', TOOLS, 'turbo@2.11.18']);
  return program();
}

const root = copyOf(process.argv[2]);
const manifest = JSON.parse(fs.readFileSync(`${root}/package.json`));
// Turborepo's hit costs the same whatever the task was, but for replaying its log, which is spared it here.
Object.assign(manifest, { packageManager: 'npm@10.0.0', scripts: { ...manifest.scripts, cached: 'true' } });
fs.writeFileSync(`${root}/package.json`, JSON.stringify(manifest));
fs.writeFileSync(`${root}/turbo.json`, '{ "tasks": { "cached": {} } }');
fs.appendFileSync(`${root}/.gitignore`, '\n.turbo\n');
Object.assign(process.env, { TURBO_TELEMETRY_DISABLED: '1', TURBO_NO_UPDATE_NOTIFIER: '1' });
const turbo = [turborepo(), 'run', 'cached'];
run(root, turbo);
assert.match(run(root, turbo), /1 cached, 1 total/);

statuses(root);
const tests = statuses(root);
assert.deepEqual(
  tests.filter((test) => test.status !== 'kept'),
  [],
);

const [ms, peerMs] = hyperfine(root, 200, `'${TCM}' test`, turbo.map((word) => `'${word}'`).join(' '));
compare(`No change, ${manifest.name} (${tests.length} tests)`, ms, "Turborepo's cache hit", peerMs);
row('Its memory', `${peakMemory(root, [TCM, 'test']).toFixed(1)} MB`, `${peakMemory(root, turbo).toFixed(1)} MB`, '');
