// The probe's entry. Node preloads it in every thread of a traced run, and a runner's glue code gets its functions
// with `require(process.env.TCM_PROBE)`.
'use strict';

const INSTALLED = Symbol.for('tcm.probe');

/** @type {typeof import('./coverage.cjs')} */
const NO_COVERAGE = {
  begin() {},
  compiled() {},
  end() {},
  escape() {},
  forget() {},
  lend: () => () => [],
  transformedBy() {},
};

/** Waits for the test's turn, if this process was started ahead of it (lua/tcm/trace/standby.lua). */
function standBy(variable = 'TCM_STANDBY') {
  const pipe = process.env[variable];
  if (!pipe) return;
  delete process.env[variable];
  // Not `readFileSync`: after a stat of a pipe, Node's next `realpathSync` may leave links unresolved.
  const { closeSync, openSync, readSync } = require('node:fs');
  const fd = openSync(pipe, 'r');
  if (readSync(fd, Buffer.alloc(1)) === 0) process.kill(process.pid, 'SIGKILL');
  closeSync(fd);
}

function install() {
  const inputs = require('./inputs.cjs');
  const coverage = inputs.settings.depth === 'none' ? NO_COVERAGE : require('./coverage.cjs');
  /** @type {string | undefined} */
  let open;

  /** Ends the open section. */
  function end() {
    if (open === undefined) return;
    coverage.end();
    inputs.end(open);
    open = undefined;
  }

  /**
   * Begins a section: the part of a thread's life that belongs to one test. Beginning it again adds to it.
   * @param {string} section
   * @param {string} [depth]
   */
  function begin(section, depth) {
    end();
    open = section;
    coverage.begin(section, depth);
    inputs.begin(section);
  }

  inputs.unseen(standBy);
  return { ...inputs, ...coverage, begin, end, standBy };
}

// It stands where no listing of the process or the globals shows it.
const home = Object.getPrototypeOf(process);
if (!home[INSTALLED]) Object.defineProperty(home, INSTALLED, { value: install() });

for (const file of Object.keys(require.cache)) {
  if (file.startsWith(`${__dirname}/`)) delete require.cache[file];
}

/** @type {ReturnType<typeof install>} */
module.exports = home[INSTALLED];
//# sourceURL=tcm:probe/preload
