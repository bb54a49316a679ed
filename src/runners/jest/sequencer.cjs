// Jest asks its sequencer to order the tests that it found, so this is where tcm learns them and narrows them.
'use strict';

/** @typedef {{ path: string, duration?: number, context: any }} JestTest */

class Sequencer {
  /** @type {(tests: JestTest[]) => Promise<JestTest[]>} */
  static arrange;

  /** @param {JestTest[]} tests */
  sort(tests) {
    return Sequencer.arrange(tests);
  }

  cacheResults() {}

  /**
   * Makes Jest use this sequencer.
   * @param {any} globalConfig
   * @param {(tests: JestTest[]) => Promise<JestTest[]>} arrange
   */
  static install(globalConfig, arrange) {
    Sequencer.arrange = arrange;
    Object.assign(globalConfig, { testSequencer: __filename, shard: undefined });
  }
}

module.exports = Sequencer;
