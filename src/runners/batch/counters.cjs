// A runner's own coverage tool wants V8's counters, of which there is one set. It gets copies of the probe's takes.
'use strict';
const { Session } = require('node:inspector');
const { callerOf } = require('./caller.cjs');
const { probe } = require('./probe.cjs');

const TOOLS = /\/node_modules\/(collect-v8-coverage|@vitest\/coverage-v8)\//;

/** Call it before the tool opens its session. */
function shareCounters() {
  if (probe.settings.depth !== 'blocks') return;
  const prototype = /** @type {any} */ (Session.prototype);
  const { connect, post } = prototype;
  /** @type {WeakMap<object, () => unknown[]>} For each of the tools' sessions, what gives its counts. */
  const loans = new WeakMap();

  prototype.connect = function connecting() {
    if (TOOLS.test(callerOf(connecting))) loans.set(this, () => []);
    return connect.call(this);
  };
  prototype.post = function (/** @type {any[]} */ ...args) {
    const counts = loans.get(this);
    if (!counts) return post.apply(this, args);
    const answer = args[0] === 'Profiler.takePreciseCoverage' ? { result: counts() } : {};
    if (args[0] === 'Profiler.startPreciseCoverage') loans.set(this, probe.lend());
    // Vitest 3 gives no callback where it wants no answer.
    if (typeof args.at(-1) === 'function') args.at(-1)(null, answer);
  };
}

module.exports = { shareCounters };
