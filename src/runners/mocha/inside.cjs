// Required by Mocha before the project's own modules, in whichever process runs the tests.
'use strict';
const fs = require('node:fs');

const probe = require(/** @type {string} */ (process.env.TCM_PROBE));
const company = require('../company.cjs');

/** Mocha looks at each file once, only to see that it is no folder. Its size is not to count for that. */
function excuseLookUps() {
  const waiting = new Set(company.files);
  const { statSync } = fs;
  /** @type {(file: string, options?: fs.StatSyncOptions) => unknown} */
  const excusing = (file, options) => {
    if (!waiting.delete(file)) return statSync(file, options);
    if (waiting.size === 0 && fs.statSync === excusing) Object.assign(fs, { statSync });
    return probe.asSource(() => statSync(file, options));
  };
  Object.assign(fs, { statSync: excusing });
}

/** @type {WeakMap<object, string[]>} the files of what stands directly in the root suite */
const owners = new WeakMap();

/** @type {(part?: any) => string[]} */
const ownersOf = (part) => (part ? (owners.get(part) ?? ownersOf(part.parent)) : []);

/** @param {any} prototype of Mocha's suites */
function noteOwners(prototype) {
  for (const name of ['addSuite', 'addTest']) {
    const add = prototype[name];
    /** @type {(this: { root: boolean }, part: { file?: string }) => unknown} */
    prototype[name] = function (part) {
      if (this.root) owners.set(part, company.callers());
      return add.call(this, part);
    };
  }
}

/**
 * Drops the tests of the files that are loaded only for what they set up, and follows the others.
 * @param {any} runner
 */
function follow(runner) {
  const { suite } = runner;
  for (const part of [...suite.suites, ...suite.tests]) owners.get(part)?.push(...(part.file ? [part.file] : []));
  for (const list of ['suites', 'tests', '_onlySuites', '_onlyTests']) {
    suite[list] &&= suite[list].filter((/** @type {object} */ part) => !company.isMuted(ownersOf(part)));
  }
  runner.total = suite.total();

  let hasEnded = false;
  runner.on('test end', (/** @type {object} */ test) => company.note(ownersOf(test), true));
  runner.on('fail', (/** @type {object} */ test) => company.note(ownersOf(test), false));
  runner.on('end', () => (hasEnded = true));
  company.report(() => hasEnded && !(suite.bail() && runner.failures > 0));
}

function share() {
  const loaded = require(require.resolve('mocha', { paths: [process.cwd()] }));
  const { Runner, Suite } = loaded.default ?? loaded;
  noteOwners(Suite.prototype);
  const { run } = Runner.prototype;
  /** @type {(this: object, ...args: unknown[]) => unknown} */
  Runner.prototype.run = function (...args) {
    follow(this);
    return run.apply(this, args);
  };
}

// From here on, the same packages may be working for the project.
probe.ignore({ envOf: /(?!)/ });
excuseLookUps();
if (company.isShared) share();
