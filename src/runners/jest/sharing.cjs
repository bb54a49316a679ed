// What Jest reads to resolve, transform and load for one file, it remembers for the next in the same process. So all
// of that counts for the whole batch.
'use strict';
const { probe } = require('../batch/probe.cjs');

let pending = 0;

/**
 * Makes what a method reads count for the whole batch.
 * @param {any} owner
 * @param {string} method
 */
function share(owner, method) {
  const original = owner[method];
  owner[method] = function (/** @type {unknown[]} */ ...args) {
    return probe.shared(() => original.apply(this, args));
  };
}

/**
 * The same for a method that reads on other threads. What the test reads meanwhile can't be told from that.
 * @param {any} owner
 * @param {string} method
 */
function shareAsync(owner, method) {
  const original = owner[method];
  owner[method] = async function (/** @type {unknown[]} */ ...args) {
    probe.sharing(++pending > 0);
    try {
      return await probe.shared(() => original.apply(this, args));
    } finally {
      probe.sharing(--pending > 0);
    }
  };
}

module.exports = { share, shareAsync };
