// Before Node 24, the loader of ES modules reads each file in four trips to another thread, which is a twentieth of a
// small test's time in Vitest's start alone.
'use strict';
const { promises, readFileSync } = require('node:fs');

const PACKAGE_MODULE = /\/node_modules\/.*\.[cm]?js$/;

/**
 * Has the loader read the modules of packages at once.
 * @returns {() => void} ends that, before any of the project's code runs
 */
function hurry() {
  const original = promises.readFile;
  let isOn = true;
  /** @type {(this: unknown, path: any, options: any) => Promise<any>} */
  promises.readFile = function readFile(path, options) {
    if (!(isOn && !options && path instanceof URL && PACKAGE_MODULE.test(path.pathname))) {
      return original.call(this, path, options);
    }
    return new Promise((resolve) => resolve(readFileSync(path)));
  };
  return () => void (isOn = false);
}

module.exports = { hurry };
