// A process of Jest's runs many files, each in a context that V8's counters would keep alive for good.
'use strict';
const { getHeapStatistics } = require('node:v8');
const { probe } = require('../batch/probe.cjs');

// Freeing costs a full collection, and all optimized code.
const ALLOWED_GROWTH = Math.min(512 << 20, getHeapStatistics().heap_size_limit / 4);

let inUse = getHeapStatistics().used_heap_size;
let generation = 0;

/** Call it between files. */
function freeEarlierFiles() {
  if (getHeapStatistics().used_heap_size < inUse + ALLOWED_GROWTH) return;
  probe.forget();
  inUse = getHeapStatistics().used_heap_size;
  generation++;
}

/**
 * A module's code, changed so that V8 compiles it anew: what it compiled before has lost its counters of blocks.
 * @param {string} code
 */
function renewed(code) {
  return generation ? `${code}\n// ${generation}` : code;
}

module.exports = { freeEarlierFiles, renewed };
