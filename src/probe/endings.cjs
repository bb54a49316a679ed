// Every way in which a thread can end, caught after the last of its code and without a listener that it could see.
'use strict';

const { subscribe } = require('node:diagnostics_channel');
const { replace } = require('./disguise.cjs');
const native = require('./native.cjs');

const { apply, getPrototypeOf, ownKeys } = Reflect;
const internals = /** @type {any} */ (process);
const { nextTick, pid } = process;
const { queueMicrotask } = globalThis;
const SIGKILL = 9;

/** @type {number[]} */
const workers = [];

/**
 * Calls back once the promises that the listeners of `exit` settled have had their turn.
 * @param {() => void} callback
 */
function afterMicrotasks(callback) {
  queueMicrotask(() => {
    internals._exiting = false; // or else the tick is dropped
    nextTick(callback);
    internals._exiting = true;
  });
}

/** @param {() => void} finish */
function onEmptyLoop(finish) {
  const prototype = /** @type {object} */ (getPrototypeOf(process));
  const emitter = /** @type {any} */ (getPrototypeOf(prototype));
  let drained = false;
  replace(
    prototype,
    'emit',
    () =>
      function (...args) {
        if (args[0] === 'beforeExit') drained = true;
        if (args[0] === 'exit' && drained && internals._exiting) afterMicrotasks(finish);
        return apply(emitter.emit, this, args);
      },
  );
}

/** @param {() => void} finish */
function onExit(finish) {
  replace(process, 'reallyExit', (reallyExit) => (code) => {
    finish();
    return apply(reallyExit, process, [code]);
  });
}

/** @param {() => void} finish */
function onCrash(finish) {
  replace(process, '_fatalException', (handle) => (error, fromPromise) => {
    const handled = apply(handle, process, [error, fromPromise]);
    if (handled === false) {
      try {
        // Node prints the error next, too late for a report, and that may run its getters.
        require('node:util').inspect(error, { customInspect: false });
      } catch {
        // Node goes on without it too.
      }
      finish();
    }
    return handled;
  });
}

/** @param {() => void} finish */
function onOwnSignal(finish) {
  replace(process, '_kill', (kill) => (target, signal) => {
    if (signal === SIGKILL && Number(target) === pid) finish();
    const status = apply(kill, process, [target, signal]);
    native.serve(); // a fatal signal to oneself lets no further statement run
    return status;
  });
}

/** @param {(threadId: number) => void} started */
function followWorkers(started) {
  subscribe('worker_threads', (/** @type {any} */ { worker }) => {
    if (workers.length === 0) haltBeforeTermination(worker);
    workers.push(worker.threadId);
    started(worker.threadId);
  });
}

/** @param {any} worker any one: all have the same kind of handle */
function haltBeforeTermination(worker) {
  const handle = ownKeys(worker).find((key) => String(key) === 'Symbol(kHandle)');
  replace(
    getPrototypeOf(worker[/** @type {symbol} */ (handle)]),
    'stopThread',
    (stopThread) =>
      function () {
        native.halt(this.threadId);
        return apply(stopThread, this, []);
      },
  );
}

/**
 * @param {object} thread
 * @param {number} thread.id
 * @param {() => boolean} thread.report Called at its end. Returns false if it is busy, and will call `native.serve`.
 * @param {(threadId: number) => void} thread.startedWorker
 */
function follow({ id, report, startedWorker }) {
  // A thread's workers end with it.
  const reportAll = () => {
    if (id === 0) native.haltAll();
    else workers.forEach((worker) => native.halt(worker));
    return report();
  };
  const finish = () => {
    reportAll();
    native.detach();
  };
  native.attach(id, reportAll);
  onEmptyLoop(finish);
  onExit(finish);
  onCrash(finish);
  onOwnSignal(finish);
  followWorkers(startedWorker);
}

module.exports = { follow };
//# sourceURL=tcm:probe/endings
