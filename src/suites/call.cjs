// node call.cjs FILE NAME [ARG...]: calls an exported function with the arguments. Unlike an exported test, what it
// leaves running, such as a server, goes on.
'use strict';
const { pathToFileURL } = require('node:url');

const [file, name] = process.argv.splice(2, 2);
process.argv[1] = file;

async function call() {
  const namespace = await import(pathToFileURL(file).href);
  const owner = name in namespace ? namespace : namespace.default;
  if (typeof owner?.[name] !== 'function') {
    console.error(`tcm: ${file} exports no function ${name}`);
    process.exit(2);
  }
  await owner[name](...process.argv.slice(2));
  returned = true;
}

let returned = false;
process.once('beforeExit', () => {
  if (returned) return;
  console.error(`tcm: ${name} never returned`);
  process.exitCode = 1;
});

call().catch((error) => {
  console.error(error);
  process.exit(1);
});
