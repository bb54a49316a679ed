#!/usr/bin/env node
// Times `tcm test` beside `vitest run --changed`, end to end, after random edits of one function each.
//
// usage: tests/bench/edits.js PROJECT [--edits N] [--seed S] [--tcm PATH] [--peer 'COMMAND']
// The project must be a clean git checkout with its dependencies installed. Each edit is undone afterwards.
const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const ts = require('typescript');

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    edits: { type: 'string', default: '10' },
    seed: { type: 'string', default: '1' },
    tcm: { type: 'string', default: path.join(__dirname, '../../build/tcm') },
    peer: {
      type: 'string',
      default: `node_modules/.bin/vitest run --changed --maxWorkers ${os.availableParallelism()}`,
    },
    sources: { type: 'string', default: '^src/.*\\.[cm]?[jt]sx?$' },
  },
});
const [project] = positionals;
const NOT_SOURCES = /\.(d|test|spec)\.|(^|\/)(_*tests?_*|benchmarks?)\//;

const git = (...args) => execFileSync('git', args, { cwd: project, encoding: 'utf8', maxBuffer: 1 << 28 });
const median = (numbers) => {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};

function timed(program, args) {
  const start = performance.now();
  const { stdout, error } = spawnSync(program, args, { cwd: project, encoding: 'utf8', maxBuffer: 1 << 28 });
  if (error) throw error;
  return { seconds: (performance.now() - start) / 1000, stdout };
}

function tcm() {
  const { seconds, stdout } = timed(path.resolve(options.tcm), ['test', '--json']);
  return { seconds, ran: JSON.parse(stdout).tests.filter(({ status }) => status !== 'kept').length };
}

const peer = () => timed('sh', ['-c', options.peer]);

/** Where the body of each function in a file starts. */
function functionsOf(file) {
  const source = ts.createSourceFile(file, fs.readFileSync(path.join(project, file), 'utf8'), ts.ScriptTarget.Latest);
  const found = [];
  (function visit(node) {
    if (ts.isFunctionLike(node) && node.body && ts.isBlock(node.body)) {
      const at = node.body.getStart(source) + 1;
      found.push({ file, at, line: source.getLineAndCharacterOfPosition(at).line + 1 });
    }
    ts.forEachChild(node, visit);
  })(source);
  return found;
}

function withEdit({ file, at }, work) {
  const absolute = path.join(project, file);
  const text = fs.readFileSync(absolute, 'utf8');
  // Never the same twice, or a pass of an earlier benchmark would hold.
  fs.writeFileSync(absolute, `${text.slice(0, at)}Object.is(0, ${Date.now()});${text.slice(at)}`);
  try {
    return work();
  } finally {
    fs.writeFileSync(absolute, text);
  }
}

if (!project || git('status', '--porcelain')) {
  console.error('usage: edits.js PROJECT [--edits N] [--seed S] [--tcm PATH] [--peer COMMAND]; PROJECT must be clean');
  process.exit(2);
}
const functions = git('ls-files', '-z')
  .split('\0')
  .filter((file) => new RegExp(options.sources).test(file) && !NOT_SOURCES.test(file))
  .flatMap(functionsOf);
let state = Number(options.seed);
const edits = functions
  .map((edit) => ({ ...edit, order: (state = (state * 48271) % 2147483647) }))
  .sort((a, b) => a.order - b.order)
  .slice(0, Number(options.edits));

tcm();
const unchanged = { tcm: tcm(), peer: peer() };
console.log(
  `no change: tcm ${unchanged.tcm.seconds.toFixed(3)} s (${unchanged.tcm.ran} ran), peer ${unchanged.peer.seconds.toFixed(3)} s`,
);

const rows = edits.map((edit) => {
  const row = withEdit(edit, () => ({ tcm: tcm(), peer: peer() }));
  const times = `tcm ${row.tcm.seconds.toFixed(2)} s (${row.tcm.ran} ran), peer ${row.peer.seconds.toFixed(2)} s`;
  console.log(`${edit.file}:${edit.line}: ${times}`);
  return row;
});
const [ours, theirs] = ['tcm', 'peer'].map((who) => median(rows.map((row) => row[who].seconds)));
console.log(
  `median of ${rows.length} edits among ${functions.length} functions: tcm ${ours.toFixed(2)} s, peer ${theirs.toFixed(2)} s, ratio ${(ours / theirs).toFixed(3)}`,
);
