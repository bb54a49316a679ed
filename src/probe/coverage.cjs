// Reports what this thread runs: from its start to its end, section by section.
'use strict';

const counters = require('./counters.cjs');
const endings = require('./endings.cjs');
const { escape, takeEscaped } = require('./escapes.cjs');
const { Mode, withMode } = require('./inputs-channel.cjs');
const { own } = require('./inputs-env.cjs');
const inputs = require('./inputs.cjs');
const { lookAtRunnersBuiltIns, takeMeddled } = require('./meddling.cjs');
const native = require('./native.cjs');
const report = require('./report.cjs');
const session = require('./session.cjs');
const { takeShown } = require('./shown.cjs');
const texts = require('./texts.cjs');
const turn = require('./turn.cjs');

const { env } = process;

/** A runner's own start-up needs no counters, and nothing that it does after a section can change that section. */
const onlySections = inputs.unseen(() => env.TCM_COVERAGE === 'sections');

/** Another tool has V8's counters. Then only the list of scripts is known, and each counts whole. */
let yielded = inputs.unseen(() => `${process.execArgv} ${env.NODE_OPTIONS}`.includes('--experimental-test-coverage'));
let started = false;
let owed = false;
let busy = false;
/** @type {string[] | undefined} The counts that a runner's coverage tool has yet to get, by script. */
let lent;

/** @type {Set<string>} The ids of the scripts that the report has introduced. */
const introduced = new Set();
/** @type {Set<string>} The paths that a runner compiled since the last take. */
const compiledLately = new Set();

/**
 * Does steps of the report, and writes it. What goes wrong in one costs the kept run, and never reaches the test.
 * @param {...() => unknown} steps
 */
function record(...steps) {
  busy = true;
  for (const step of [...steps, report.flush]) {
    try {
      step();
    } catch (error) {
      withMode(Mode.MUTED, false, () => inputs.doubt('uncounted', `${error?.message ?? error}`));
    }
  }
  busy = false;
  native.serve();
}

/** @param {boolean} [byFunctions] */
function start(byFunctions) {
  started = true;
  if (byFunctions) native.releaseOptimizer();
  report.add('start');
  inputs.covered(true);
  if (yielded) session.scripts();
  else counters.start(byFunctions);
}

/** @param {import('./counters.cjs').Counted} script */
function introduce(script) {
  if (introduced.has(script.id)) return;
  introduced.add(script.id);
  const path = /** @type {string} */ (texts.ownPath(script.url));
  const { text, via = '', byRunner = false } = texts.compiledText(script, path);
  const file = text === undefined ? '' : report.store(text);
  report.add('script', script.id, path, script.length, file, via, byRunner && counters.countsBlocks());
}

function addCounts() {
  const { scripts, counted } = counters.take(texts.ownPath);
  scripts.forEach(introduce);
  lent?.push(...scripts.map(({ json }) => json));
  report.addJson('take', `{"result":[${scripts.map(({ json }) => json)}]}`);
  report.add('counted', counted);
  takeShown().forEach((text) => report.add('shown', text));
}

/** A runner compiles anew for each section. Any other script may have run again. */
function addLoaded() {
  for (const path of new Set([...session.scripts().values()].map(texts.ownPath))) {
    if (path && (compiledLately.has(path) || !texts.announced.has(path))) report.add('loaded', path);
  }
}

/** Adds what ran since the last time. */
function take() {
  if (own.TCM_COMMAND) report.add('command', own.TCM_COMMAND);
  if (yielded) addLoaded();
  else addCounts();
  if (takeMeddled()) report.add('meddled');
  takeEscaped().forEach((path) => report.add('escaped', path));
  compiledLately.clear();
}

function owe() {
  owed = true;
  report.add('owe');
}

function settle() {
  owed = false;
  report.add('settle');
}

function yieldCounters() {
  if (yielded) return;
  if (started) record(take, session.scripts);
  yielded = true;
}

function finish() {
  if (busy) return false;
  if (owed) record(turn.leave, take, settle);
  return true;
}

/**
 * What runs from here to `end`, with the threads and processes that it starts, belongs to the section.
 * @param {string} section
 * @param {string} [depth] in place of the run's, if this thread has no counters yet
 */
function begin(section, depth) {
  inputs.unseen(() => delete env.TCM_COVERAGE);
  if (session.connect())
    record(started ? take : () => start(depth === 'functions'), () => report.add('begin', section), owe);
}

function end() {
  if (started) record(take, () => report.add('end'), onlySections ? settle : owe);
}

/** Frees what earlier sections left. What is compiled by now counts by functions from here on. */
function forget() {
  if (started && !yielded) record(take, counters.restart);
}

/**
 * Collects counts for a runner's coverage tool, which must then leave V8's counters alone.
 * @returns {() => unknown[]} ends that, with the counts of the codebase's scripts as V8 gives them
 */
function lend() {
  const update = () => started && !yielded && record(take);
  update();
  const counts = (lent = /** @type {string[]} */ ([]));
  return () => {
    update();
    lent = undefined;
    return counts.map((json) => JSON.parse(json));
  };
}

/**
 * Announces a text that is about to be compiled under a file's name.
 * @param {string} filename a path or a URL
 * @param {string} text exactly as V8 gets it
 * @param {string} [via] the transformer that can make it again
 * @param {boolean} [isNested] it is loaded by the top level of a module that is no test file
 */
function compiled(filename, text, via, isNested) {
  const path = texts.ownPath(filename);
  if (!path) return;
  texts.announce(path, { text, via, byRunner: true });
  compiledLately.add(path);
  if (!isNested) lookAtRunnersBuiltIns();
}

endings.follow({
  id: report.threadId,
  report: finish,
  startedWorker: (id) => started && record(() => report.add('worker', id)),
});
session.onRival(yieldCounters);
if (onlySections || !session.connect()) inputs.covered(false);
else record(start, owe);

module.exports = { begin, compiled, end, escape, forget, lend, transformedBy: texts.transformedBy };
//# sourceURL=tcm:probe/coverage
