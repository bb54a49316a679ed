// How the code inside a runner's main process talks with tcm.
'use strict';
const fs = require('node:fs');

// Tests that run in this process may mock `fs`.
const { readFileSync, writeFileSync } = fs;

// Files, since workers use them too, and a wrapper in the test script would not pass a descriptor on.
const MESSAGES = `${process.env.TCM_MESSAGES}`;
const REQUEST = `${process.env.TCM_REQUEST}`;

/**
 * @typedef {object} BatchRequest
 * @property {string[]} files absolute, longest first
 * @property {Record<string, number>} times what each took before, in ms, where that is known
 * @property {Record<string, string>} depths of each one's coverage
 * @property {string[]} [layers] of a cache of transforms: the one to write, and then those to read
 * @property {number} workers
 * @property {boolean} whole these are all the tests that the call asks for, so a coverage report would be true
 * @property {boolean} chosen the manifest names the tests, so the runner's own search may miss some
 */

/**
 * @typedef {object} TransformRequest
 * @property {string} via
 * @property {string[]} files absolute
 */

/**
 * What tcm wants transformed.
 * @returns {TransformRequest}
 */
function transformRequest() {
  return JSON.parse(readFileSync(0, 'utf8'));
}

/**
 * What tcm wants run. Workers may ask too.
 * @returns {BatchRequest}
 */
function batchRequest() {
  return JSON.parse(readFileSync(REQUEST, 'utf8'));
}

/**
 * Lua's JSON reader refuses half a surrogate pair, which a test may well print.
 * @param {unknown} value
 */
function line(value) {
  return `${JSON.stringify(value, (_key, item) => (typeof item === 'string' ? Buffer.from(item).toString() : item))}\n`;
}

/**
 * Tells tcm of the batch's progress. lua/tcm/batch/progress.lua lists the messages.
 * @param {{ type: string, [field: string]: unknown }} message
 */
function send(message) {
  writeFileSync(MESSAGES, line(message), { flag: 'a' });
}

/**
 * Ends the process with its answer as a line of its output.
 * @param {unknown} value
 * @returns {Promise<never>}
 */
function answer(value) {
  return new Promise(() => process.stdout.write(`\n${line(value)}`, () => process.exit(0)));
}

/**
 * Runs a script's work. A failure shows the runner's own message.
 * @param {() => Promise<unknown>} work
 */
function main(work) {
  work().catch((error) => {
    console.error(error?.message ?? error);
    process.exit(1);
  });
}

module.exports = { answer, batchRequest, main, send, transformRequest };
