// The turn of a process that was started ahead of it. lua/tcm/trace/standby.lua has the other ends of the pipes.
'use strict';

const { closeSync, openSync, readSync, writeSync } = require('node:fs');
const { mayHaveChild } = require('./inputs-children.cjs');
const { unseen } = require('./inputs.cjs');

/** @param {string} variable which no child is to get */
function takeVariable(variable) {
  const value = process.env[variable];
  delete process.env[variable];
  return value;
}

const leaving = `${unseen(() => takeVariable('TCM_LEAVING'))}`;
/** A wrapper may have more to run. */
const isChildOfTcm = leaving.startsWith(`/proc/${process.ppid}/`);

/** Waits for the turn, if there is one to wait for. */
function standBy(variable = 'TCM_STANDBY') {
  unseen(() => {
    const pipe = takeVariable(variable);
    if (!pipe) return;
    // Not `readFileSync`: after a stat of a pipe, Node's next `realpathSync` may leave links unresolved.
    const fd = openSync(pipe, 'r');
    if (readSync(fd, Buffer.alloc(1)) === 0) process.kill(process.pid, 'SIGKILL');
    closeSync(fd);
  });
}

/** Says that the last of the test's code has run, unless a child may still be at work. */
function leave() {
  if (!isChildOfTcm || mayHaveChild()) return;
  unseen(() => {
    try {
      const fd = openSync(leaving, 'r+');
      writeSync(fd, '\n');
      closeSync(fd);
    } catch {
      // The slot then comes free at the exit, which is no reason to doubt the pass.
    }
  });
}

module.exports = { leave, standBy };
//# sourceURL=tcm:probe/turn
