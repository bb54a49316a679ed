// usage: [EDITS=20] [SEED=1] node tests/bench/edits.js FOLDER PROGRAM [ARG...]
// `tcm test` beside the runner's own selection, such as `vitest run --changed`: with no change, and after random edits
// of one function each. The folder is a clean git checkout with its sources in src/.
const { spawnSync } = require('node:child_process');
const { hash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const ts = require('typescript');
const { TCM, compare, copyOf, duration, hyperfine, median, run, statuses, time } = require('./measure.js');

const SOURCES = /^src\/.*\.[cm]?[jt]sx?$/;
const NOT_SOURCES = /\.(d|test|spec)\.|(^|\/)(_*tests?_*|benchmarks?)\//;

const [folder, ...peer] = process.argv.slice(2);
const root = copyOf(folder);
const [project, peerName] = [path.basename(root), `\`${path.basename(peer[0])} ${peer.slice(1).join(' ')}\``];

/** Where the body of each function in a file starts. */
function functionsOf(file) {
  const source = ts.createSourceFile(file, fs.readFileSync(path.join(root, file), 'utf8'), ts.ScriptTarget.Latest);
  const found = [];
  (function visit(node) {
    if (ts.isFunctionLike(node) && node.body && ts.isBlock(node.body)) {
      found.push({ file, at: node.body.getStart(source) + 1 });
    }
    ts.forEachChild(node, visit);
  })(source);
  return found;
}

function measure({ file, at }) {
  const text = fs.readFileSync(path.join(root, file), 'utf8');
  fs.writeFileSync(path.join(root, file), `${text.slice(0, at)}Object.is(0, 0);${text.slice(at)}`);
  let ran;
  const ms = time(() => (ran = statuses(root).filter(({ status }) => status !== 'kept').length));
  const peerMs = time(() => spawnSync(peer[0], peer.slice(1), { cwd: root, stdio: 'ignore' }));
  fs.writeFileSync(path.join(root, file), text);
  console.error(`${file}@${at}: tcm ran ${ran} in ${duration(ms)}; the peer took ${duration(peerMs)}`);
  return { ms, peerMs };
}

const edits = run(root, ['git', 'ls-files', '-z'])
  .split('\0')
  .filter((file) => SOURCES.test(file) && !NOT_SOURCES.test(file))
  .flatMap(functionsOf)
  .map((edit) => ({ ...edit, order: hash('sha256', `${process.env.SEED ?? 1} ${edit.file} ${edit.at}`) }))
  .sort((a, b) => a.order.localeCompare(b.order))
  .slice(0, Number(process.env.EDITS ?? 20));

statuses(root);
const [ms, peerMs] = hyperfine(root, 20, `'${TCM}' test`, peer.join(' '));
compare(`No change, ${project}`, ms, peerName, peerMs);

const rows = edits.map(measure);
if (rows.length > 0) {
  const [ours, theirs] = ['ms', 'peerMs'].map((key) => median(rows.map((row) => row[key])));
  compare(`One function edited, ${project} (median of ${rows.length})`, ours, peerName, theirs);
}
