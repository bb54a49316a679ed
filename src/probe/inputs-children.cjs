// What libc does not see of the start of a child: the worker's environment, and what a service is asked.
'use strict';
const { onBuiltin, replace } = require('./disguise.cjs');
const { Mode, before, binding, fact, hasMode, tell } = require('./inputs-channel.cjs');
const env = require('./inputs-env.cjs');

// One esbuild may serve a runner and many tests, and its reads count for those that ask it for more than to transform. A
// request is a map that starts with its command, and a string is a 3, four bytes of length, and its text.
// eslint-disable-next-line no-control-regex -- the protocol is binary
const READS_FILES = /command\x03[^]{4}(?!transform|format-msgs|analyze-metafile)/;
const HEAD_BYTES = 64;

const { apply, construct } = Reflect;

/** This thread has started a process, or a worker that may have. */
let mayHaveChild = false;

/**
 * @param {number} pid of the service
 * @param {unknown} packet
 */
function inspectRequest(pid, packet) {
  if (!ArrayBuffer.isView(packet) || hasMode(Mode.TRANSFORMER)) return;
  const head = Buffer.from(packet.buffer, packet.byteOffset, Math.min(packet.byteLength, HEAD_BYTES));
  if (READS_FILES.test(head.toString('latin1'))) fact('bundled', `${pid}`);
}

/**
 * @param {Function} spawn Node's inner one, for a child that it waits for or not
 * @returns {(this: any, options: any) => unknown}
 */
function watchSpawn(spawn) {
  return function (options) {
    mayHaveChild = true;
    if (options?.envPairs?.includes(`TCM_TRACE=${env.own.TCM_TRACE}`)) env.notePassing();
    // A child that works for all sections is started in none.
    const left = hasMode(Mode.SHARED) && env.options.section;
    if (left) tell('E', left);
    const result = apply(spawn, this, [options]);
    if (left) tell('B', left);
    if (options.args?.[1]?.startsWith('--service=')) {
      if (this.stdin)
        replace(
          this.stdin,
          'write',
          before((packet) => inspectRequest(this.pid, packet)),
        );
      else inspectRequest(result.pid, options.stdio?.[0]?.input);
    }
    return result;
  };
}

/**
 * A worker's options, with the probe's variables in the environment that they give it.
 * @param {import('node:worker_threads').WorkerOptions | undefined} given
 */
function withProbe(given) {
  if (typeof given !== 'object' || !given) return given;
  const workerData = env.cloneable(given.workerData);
  if (typeof given.env !== 'object' || !given.env) return { __proto__: given, workerData };
  const copy = { ...env.own, ...env.handOver(given.env) };
  const preload = `--require "${env.own.TCM_PROBE?.replace(/["\\]/g, '\\$&')}"`;
  if (!copy.NODE_OPTIONS?.startsWith(preload)) copy.NODE_OPTIONS = `${preload} ${copy.NODE_OPTIONS ?? ''}`;
  return { __proto__: given, env: copy, workerData };
}

function install() {
  onBuiltin('child_process', (/** @type {typeof import('node:child_process')} */ { ChildProcess }) => {
    replace(ChildProcess.prototype, 'spawn', watchSpawn);
    replace(binding('spawn_sync'), 'spawn', watchSpawn);
  });
  onBuiltin('worker_threads', (/** @type {typeof import('node:worker_threads')} */ threads) => {
    replace(threads.MessagePort.prototype, 'postMessage', env.cloning);
    threads.Worker = new Proxy(threads.Worker, {
      construct(Worker, [file, given], made) {
        mayHaveChild = true;
        return construct(Worker, [file, withProbe(given)], made);
      },
    });
  });
}

module.exports = { mayHaveChild: () => mayHaveChild, install };
//# sourceURL=tcm:probe/inputs-children
