// Required by Mocha before the project's own modules, in whichever process runs the tests.
'use strict';
const fs = require('node:fs');

const probe = require(/** @type {string} */ (process.env.TCM_PROBE));
const { files, muted } = JSON.parse(process.env.TCM_MOCHA ?? '');

/** Mocha looks at each file once, only to see that it is no folder. Its size is not to count for that. */
function excuseLookUps() {
  const waiting = new Set(files.split('\0'));
  const { statSync } = fs;
  /** @type {(file: string, options?: fs.StatSyncOptions) => unknown} */
  const excusing = (file, options) => {
    if (!waiting.delete(file)) return statSync(file, options);
    if (waiting.size === 0 && fs.statSync === excusing) Object.assign(fs, { statSync });
    return probe.asSource(() => statSync(file, options));
  };
  Object.assign(fs, { statSync: excusing });
}

/** Drops the tests of the files that are loaded only for what they set up. */
function mute() {
  const silent = new Set(muted.split('\0'));
  const Mocha = require(require.resolve('mocha', { paths: [process.cwd()] }));
  const { prototype } = (Mocha.default ?? Mocha).Runner;
  const { run } = prototype;
  /** @type {(this: { suite: any, total: number }, ...args: unknown[]) => unknown} */
  prototype.run = function (...args) {
    for (const list of ['suites', 'tests', '_onlySuites', '_onlyTests']) {
      this.suite[list] &&= this.suite[list].filter((/** @type {{ file: string }} */ each) => !silent.has(each.file));
    }
    this.total = this.suite.total();
    return run.apply(this, args);
  };
}

// From here on, the same packages may be working for the project.
probe.ignore({ envOf: /(?!)/ });
excuseLookUps();
if (muted) mute();
