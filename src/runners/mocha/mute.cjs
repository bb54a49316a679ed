// Required by Mocha: drops the tests of the files that are loaded only for what they set up.
'use strict';

const muted = new Set(JSON.parse(process.env.TCM_MOCHA ?? '').muted.split('\0'));
const Mocha = require(require.resolve('mocha', { paths: [process.cwd()] }));
const { prototype } = (Mocha.default ?? Mocha).Runner;
const { run } = prototype;

/** @type {(this: { suite: any, total: number }, ...args: unknown[]) => unknown} */
prototype.run = function (...args) {
  for (const list of ['suites', 'tests', '_onlySuites', '_onlyTests']) {
    this.suite[list] &&= this.suite[list].filter((/** @type {{ file: string }} */ each) => !muted.has(each.file));
  }
  this.total = this.suite.total();
  return run.apply(this, args);
};
