// Reads a list of checks from standard input, and writes their verdicts on the last line of standard output.
'use strict';

const fs = require('node:fs');
const { verdictOf } = require('./check.cjs');

async function main() {
  const verdicts = [];
  for (const check of JSON.parse(fs.readFileSync(0, 'utf8'))) verdicts.push(await verdictOf(check));
  process.stdout.write(`\n${JSON.stringify(verdicts)}`, () => process.exit());
}

main();
