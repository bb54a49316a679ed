// Preloaded into tape's command.
'use strict';
const { createRequire } = require('node:module');
const company = require('./company.cjs');

const { asSource } = require(/** @type {string} */ (process.env.TCM_PROBE));
const [, program] = process.argv;

/**
 * tape reads package.json for its `type`. Asked here first, as a loader, it remembers the answer, and the rest of that
 * file does not count.
 * @param {NodeJS.Require} ofTape
 */
function askTypes(ofTape) {
  try {
    const typeOf = ofTape('get-package-type');
    asSource(() => company.files.map(typeOf.sync));
  } catch {
    // An older tape does not ask.
  }
}

/**
 * @param {import('node:events').EventEmitter} test
 * @param {string[]} owners
 */
function follow(test, owners) {
  test.on('result', (result) => typeof result === 'object' && company.note(owners, Boolean(result.ok || result.todo)));
  test.on('end', () => company.note(owners, true));
  test.on('test', (inner) => follow(inner, owners));
}

/**
 * Drops the tests of the files that are loaded only for what they set up, and follows the others.
 * @param {any} prototype of tape's results
 */
function share(prototype) {
  const { push } = prototype;
  let unended = 0;
  /** @type {(this: object, test: import('node:events').EventEmitter) => void} */
  prototype.push = function (test) {
    const owners = company.callers();
    // At the end, tape would fail a test that has not run.
    if (company.isMuted(owners)) return void Object.assign(test, { _exit() {} });
    unended++;
    test.once('end', () => unended--);
    follow(test, owners);
    push.call(this, test);
  };
  company.report(() => unended === 0);
}

// A process that a test forks inherits this preload.
if (program === company.settings.program) {
  const ofTape = createRequire(require('node:fs').realpathSync(program));
  askTypes(ofTape);
  if (company.isShared) share(ofTape('../lib/results.js').prototype);
}
