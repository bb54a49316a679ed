// usage: [SEED=N] node tests/bench/kills.js [KILLS]
// Kills runs of one project at random moments, up to eight at once, with edits between them. After each round the
// verdicts must be right, the store whole, and no slot or process left.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { launch, processesWith, seeded, statuses } = require('../support/processes.js');
const { TCM, project, spec, until } = require('../support/project.js');

const SIGNALS = ['SIGKILL', 'SIGKILL', 'SIGKILL', 'SIGTERM', 'SIGINT'];
const random = seeded(Number(process.env.SEED ?? 1));
const below = (count) => Math.floor(random() * count);

// Each test checks one value: in a function, in a function that a child process calls, or in a file.
const TESTS = {
  'test/own.test.js': spec('assert.ok(lib.own() % 3);'),
  'test/child.test.js': spec(
    `require('child_process').execFileSync(process.execPath, ['-e', 'assert.ok(require("./lib.js").child() % 3)']);`,
  ),
  'test/data.test.js': spec(`lib.idle(); assert.ok(require('fs').readFileSync('data.txt', 'utf8') % 3);`),
};
const values = { own: 1, child: 1, data: 1 };
const verdictOf = (name) => (values[name] % 3 ? /^(passed|kept)$/ : /^failed$/);

function edit(sample) {
  values[Object.keys(values)[below(3)]] = below(12);
  sample.write({
    'lib.js': `exports.own = () => ${values.own};\nexports.child = () => ${values.child};\nexports.idle = () => {};\n`,
    'data.txt': `${values.data}`,
  });
}

function checkVerdicts({ stdout, stderr }) {
  assert.doesNotMatch(stderr, /damaged|fault in tcm/);
  const found = statuses(stdout);
  for (const name in values) assert.match(found[name], verdictOf(name), `${name} of ${JSON.stringify(values)}`);
  return Object.values(found).filter((status) => status === 'kept').length;
}

function checkStore(sample) {
  const script = path.join(__dirname, '../support/integrity.lua');
  const store = path.join(sample.env.TCM_STATE_DIR, 'codebase.sqlite');
  assert.equal(execFileSync(path.join(path.dirname(TCM), 'tcm-lua'), [script, store], { encoding: 'utf8' }), 'ok\n');
}

/** Starts a run, and signals it within `spanMs` unless it has ended. */
async function runAndKill(sample, spanMs) {
  const [args, signal, afterMs] = [below(3) ? [] : ['--fresh'], SIGNALS[below(SIGNALS.length)], random() * spanMs];
  const run = launch(sample, ['test', '--json', ...args]);
  const timer = setTimeout(() => run.child.kill(signal), afterMs);
  await run.ended;
  clearTimeout(timer);
  return run;
}

async function main(wanted) {
  const sample = project({ after: (remove) => process.on('exit', remove) }, TESTS);
  Object.assign(sample.env, { TCM_STATE_DIR: path.join(sample.scratch, 'state'), TCM_SUITE_SLOTS: '3' });
  const total = { killed: 0, finished: 0, rounds: 0, kept: 0 };
  edit(sample);
  const started = performance.now();
  await runAndKill(sample, 1);
  await launch(sample, ['test']).ended;
  const runMs = performance.now() - started;

  while (total.killed < wanted) {
    const [count, editsMeanwhile] = [1 + below(8), below(3) === 0];
    edit(sample);
    // The spans range from a run's first milliseconds to its last.
    const runs = Array.from({ length: count }, () => runAndKill(sample, runMs * (below(4) ? 1 + count / 4 : 0.1)));
    if (editsMeanwhile) await sleep(random() * runMs).then(() => edit(sample));
    for (const run of await Promise.all(runs)) {
      total[run.signal ? 'killed' : 'finished']++;
      assert.doesNotMatch(run.stderr, /damaged|fault in tcm/);
      if (!run.signal && !editsMeanwhile) checkVerdicts(run);
    }
    await until(() => processesWith(`TCM_STATE_DIR=${sample.env.TCM_STATE_DIR}`).length === 0);
    assert.deepEqual(JSON.parse(sample.tcm(['slots', '--json']).stdout).held, []);
    checkStore(sample);
    if (below(2)) edit(sample);
    total.kept += checkVerdicts(sample.tcm(['test', '--json']));
    total.rounds++;
  }
  console.log(`${total.killed} runs killed and ${total.finished} finished, in ${total.rounds} rounds.`);
  console.log(`No wrong verdict (${total.kept} kept ones checked), no damaged store, no slot or process left.`);
}

main(Number(process.argv[2] ?? 500));
