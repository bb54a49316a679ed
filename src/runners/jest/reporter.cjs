// The reporter of a batch: it gives tcm each file's verdict, time and output.
'use strict';
const { send } = require('../batch/channel.cjs');

/** @typedef {import('./sequencer.cjs').JestTest} JestTest */

module.exports = class Reporter {
  /** @type {Map<JestTest, number>} */
  #startedAt = new Map();

  /** @param {JestTest} test */
  onTestFileStart(test) {
    this.#startedAt.set(test, performance.now());
    send({ type: 'started', file: test.path });
  }

  /**
   * @param {JestTest} test
   * @param {any} result
   */
  onTestFileResult(test, result) {
    const file = test.path;
    const logs = (result.console ?? []).map((/** @type {{ message: string }} */ { message }) => message);
    if (result.snapshot.added || result.snapshot.updated) send({ type: 'snapshot', file });
    send({
      type: 'finished',
      file,
      passed: result.numFailingTests === 0 && !result.testExecError,
      skipped: result.numPendingTests > 0,
      ms: performance.now() - (this.#startedAt.get(test) ?? performance.now()),
      output: [...logs, result.failureMessage ?? ''].join('\n').trim(),
    });
  }
};
