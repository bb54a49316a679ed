// This thread's report, `v8-<pid>-<thread>` in the run's folder. lua/tcm/coverage/report.lua says what its lines mean.
'use strict';

const { closeSync, existsSync, openSync, renameSync, writeSync } = require('node:fs');
const inputs = require('./inputs.cjs');
const native = require('./native.cjs');

const { stringify } = JSON;
const { folder } = inputs.settings;
const threadId = native.isMainThread() ? 0 : require('node:worker_threads').threadId;
const thread = `${process.pid}-${threadId}`;

let unwritten = '';

/**
 * @param {string} file
 * @param {string} text
 */
function append(file, text) {
  const fd = openSync(file, 'a', 0o600);
  try {
    if (writeSync(fd, text) !== Buffer.byteLength(text)) throw new Error(`no room for ${file}`);
  } finally {
    closeSync(fd);
  }
}

/**
 * @param {string} kind
 * @param {string} json
 */
function addJson(kind, json) {
  unwritten += `${kind} ${json}\n`;
}

/**
 * @param {string} kind
 * @param {...(string | number | boolean)} fields
 */
function add(kind, ...fields) {
  // The host's JSON reader refuses half a surrogate pair. What replaces it has the same length.
  const encoded = fields.map((field) => (typeof field === 'string' ? stringify(`${Buffer.from(field)}`) : field));
  addJson(kind, `[${encoded}]`);
}

/** Writes what was added. */
function flush() {
  append(`${folder}/v8-${thread}`, unwritten);
  unwritten = '';
}

/**
 * Stores a text once for all processes of the run, and returns the name of its file.
 * @param {string} text
 */
function store(text) {
  const name = `text-${native.hash(text)}`;
  if (!existsSync(`${folder}/${name}`)) {
    append(`${folder}/draft-${thread}`, text);
    renameSync(`${folder}/draft-${thread}`, `${folder}/${name}`);
  }
  return name;
}

module.exports = { add, addJson, flush, store, threadId };
//# sourceURL=tcm:probe/report
