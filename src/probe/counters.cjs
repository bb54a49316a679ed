// V8's counters. They belong to the isolate: whoever takes them resets them for everyone.
'use strict';

const { existsSync, readFileSync, readdirSync } = require('node:fs');
const { resolve } = require('node:path');
const { runInThisContext } = require('node:vm');
const inputs = require('./inputs.cjs');
const { threadId } = require('./report.cjs');
const session = require('./session.cjs');

const { now } = Date;
const { parse } = JSON;

// A quote inside a JSON string is escaped, so none of these can match within a name.
const SCRIPT_START = /\{"scriptId":"(\d+)","url":("(?:[^"\\]|\\.)*")/g;
const SCRIPT_END = /"isBlockCoverage":\w+\}\]\}/g;
const TOP_LEVEL = /"functions":\[\{"functionName":"","ranges":\[\{"startOffset":0,"endOffset":(\d+)/;
const LARGE_COUNT = /"count":(-?\d{4,})/g;
const CANARY = /"functionName":"tcmCanary","ranges":\[\{[^}]*"count":1\}\],"isBlockCoverage":(true|false)/;

/** Where Node itself writes this thread's coverage, for c8 and its like. */
const nodeFolder = inputs.unseen(() => process.env.NODE_V8_COVERAGE && resolve(process.env.NODE_V8_COVERAGE));
let blocks = Boolean(nodeFolder) || inputs.settings.depth !== 'functions';

/** @type {Set<string>} The files in `nodeFolder` that were read. */
const harvested = new Set();

/**
 * @typedef {object} Counted One script of a take.
 * @property {string} id
 * @property {string} url
 * @property {string} json as V8 wrote it
 * @property {number} length of the compiled text, or -1 if its top level is not in this take
 */

let canaries = 0;

/** Runs a new function, so that the next take shows whether it has been robbed. */
function releaseCanary() {
  runInThisContext(`(function tcmCanary() {})(${canaries++})`, 'tcm:probe/canary');
}

/**
 * The files that Node wrote for a thread with this one's ids, since the last call.
 * @param {string} folder
 */
function newReports(folder) {
  const own = new RegExp(`^coverage-${process.pid}-\\d+-${threadId}\\.json$`);
  const names = (existsSync(folder) ? readdirSync(folder) : []).filter(
    (name) => own.test(name) && !harvested.has(name),
  );
  names.forEach((name) => harvested.add(name));
  return names.sort().map((name) => `${folder}/${name}`);
}

/** @param {boolean} [byFunctions] though the run is recorded by blocks */
function start(byFunctions) {
  if (byFunctions && !nodeFolder) blocks = false;
  if (nodeFolder) {
    inputs.unseen(() => newReports(nodeFolder)); // those of an earlier process with the same id
  } else {
    session.send('Profiler.enable');
    // Counting calls without blocks would turn the optimizer off. Without counts, V8 reports each function only once.
    session.send('Profiler.startPreciseCoverage', `{"callCount":${blocks},"detailed":${blocks}}`);
  }
  releaseCanary();
}

/** V8 keeps alive every function that it counts, with its context, until counting stops. Take the counts first. */
function restart() {
  if (nodeFolder) return;
  session.send('Profiler.stopPreciseCoverage');
  // Starting would find the garbage, and keep it. Only this command collects it before it answers.
  const { objectId } = parse(session.send('Runtime.evaluate', '{"expression":"({})"}')).result.result;
  session.send('Runtime.queryObjects', `{"prototypeObjectId":"${objectId}"}`);
  start();
}

/**
 * Has Node take the counters, so that its own report lacks nothing, and reads all that it wrote since the last time.
 * @param {string} folder
 */
function takeThroughNode(folder) {
  require('node:v8').takeCoverage();
  // Node names a file by the millisecond, and would write the next one over it.
  for (const written = now(); now() === written;);
  return newReports(folder).map((file) => readFileSync(file, 'utf8'));
}

/**
 * Cuts scripts out of V8's JSON. Most of it is about Node and dependencies, and is not worth parsing.
 * @param {string} json
 * @param {(url: string) => unknown} wanted
 * @returns {Counted[]}
 */
function cutScripts(json, wanted) {
  const scripts = [];
  for (const match of json.matchAll(SCRIPT_START)) {
    const url = parse(match[2]);
    if (!wanted(url)) continue;
    SCRIPT_END.lastIndex = match.index;
    SCRIPT_END.test(json);
    const script = json.slice(match.index, SCRIPT_END.lastIndex);
    scripts.push({ id: match[1], url, json: script, length: Number(TOP_LEVEL.exec(script)?.[1] ?? -1) });
  }
  return scripts;
}

/**
 * What ran since the last take: the wanted scripts, and the sum of the large counts in all scripts.
 * @param {(url: string) => unknown} wanted
 */
function take(wanted) {
  const takes = nodeFolder
    ? inputs.unseen(() => takeThroughNode(nodeFolder))
    : [session.send('Profiler.takePreciseCoverage')];
  releaseCanary();
  const json = takes.join('');
  if (CANARY.exec(json)?.[1] !== `${blocks}`) throw new Error("something else took or reset V8's counters");
  let counted = 0;
  for (const [, count] of json.matchAll(LARGE_COUNT)) counted += Number(count) >>> 0;
  return { scripts: cutScripts(json, wanted), counted };
}

module.exports = { countsBlocks: () => blocks, restart, start, take };
//# sourceURL=tcm:probe/counters
