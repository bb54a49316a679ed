// node exported.cjs FILE [NAME]: runs one exported test, which passes only if it returns, or else lists them.
'use strict';
const { writeSync } = require('node:fs');
const { pathToFileURL } = require('node:url');

/** How long what a test left open may keep its process alive. */
const GRACE_MS = 1000;

const [file, name] = process.argv.splice(2, 2);
process.argv[1] = file;
let returned = false;

process.on('exit', (code) => {
  if (returned || code !== 0) return;
  writeSync(2, `${name ?? file} never returned: the process ended first\n`);
  process.exitCode = 1;
});

/** @param {Record<string, any>} namespace */
function list(namespace) {
  const all = { ...namespace.default, ...namespace };
  const names = Object.keys(all).filter((key) => key.startsWith('test') && typeof all[key] === 'function');
  writeSync(1, `\ntcm-exports ${JSON.stringify(names.map((key) => ({ name: key, parameters: all[key].length })))}\n`);
  returned = true;
  process.exit(0);
}

async function run() {
  const namespace = await import(pathToFileURL(file).href);
  if (name === undefined) return list(namespace);
  const owner = name in namespace ? namespace : namespace.default;
  await owner[name]();
  returned = true;
  // node:test ends its own tests, however long they take.
  const { moduleLoadList } = /** @type {{ moduleLoadList: string[] }} */ (/** @type {unknown} */ (process));
  if (!moduleLoadList.includes('NativeModule test')) setTimeout(() => process.exit(), GRACE_MS).unref();
}

run().catch((error) => {
  console.error(error);
  process.exit(1);
});
