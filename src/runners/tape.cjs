// Preloaded into tape's command, which reads package.json for its `type`. Asked here first, as a loader, it remembers
// the answer, and the rest of that file does not count.
'use strict';
const { createRequire } = require('node:module');

const { asSource } = require(/** @type {string} */ (process.env.TCM_PROBE));
const [, program, ...args] = process.argv;

try {
  const typeOf = createRequire(require('node:fs').realpathSync(program))('get-package-type');
  asSource(() => args.slice(args.lastIndexOf('--') + 1).map(typeOf.sync));
} catch {
  // An older tape does not ask.
}
