// usage: node tests/bench/pack.js FOLDER...
// Packs each package with `tcm pack`, from an empty state folder, and with `npm pack --ignore-scripts`. Fails if the
// files differ, or if tcm takes more than a fifth of npm's time.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { TCM, median } = require('./measure.js');

const RUNS = Number(process.env.RUNS ?? 5);

/** The median time of a command that writes one tarball into an empty folder, and the names in that tarball. */
function measure(cwd, command) {
  const times = [];
  let names;
  for (let run = 0; run < RUNS; run++) {
    const out = fs.mkdtempSync(path.join(os.tmpdir(), 'tcm-bench-'));
    const [program, ...args] = command(out);
    const env = { ...process.env, TCM_STATE_DIR: `${out}/state`, NODE_EXTRA_CA_CERTS: undefined };
    const start = performance.now();
    execFileSync(program, args, { cwd, env, stdio: 'pipe' });
    times.push(performance.now() - start);
    const tarball = fs.readdirSync(out).find((name) => name.endsWith('.tgz'));
    names = execFileSync('tar', ['tzf', tarball], { cwd: out, encoding: 'utf8' }).trimEnd().split('\n').sort();
    fs.rmSync(out, { recursive: true });
  }
  return { ms: median(times), names };
}

console.log('| Package | Files | Same files | `npm pack` | `tcm pack` | Share |\n|---|---|---|---|---|---|');
for (const folder of process.argv.slice(2)) {
  const npm = measure(folder, (out) => ['npm', 'pack', '--silent', '--ignore-scripts', '--pack-destination', out]);
  const tcm = measure(folder, (out) => [TCM, 'pack', '--out', `${out}/pack.tgz`]);
  const same = npm.names.join('\n') === tcm.names.join('\n');
  const share = tcm.ms / npm.ms;
  const times = [npm, tcm].map(({ ms }) => `${ms.toFixed(0)} ms`);
  const cells = [
    path.basename(folder),
    npm.names.length,
    same ? 'yes' : 'NO',
    ...times,
    `${(share * 100).toFixed(0)}%`,
  ];
  console.log(`| ${cells.join(' | ')} |`);
  if (!same || share > 0.2) process.exitCode = 1;
}
