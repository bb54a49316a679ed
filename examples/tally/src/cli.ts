#!/usr/bin/env node
import { runApp } from './apps.js';
import { HELP } from './help.js';
import { serve } from './server.js';
import { Tally } from './tally.js';

function count(words: string[]): void {
  const tally = new Tally();
  for (const word of words) tally.add(word);
  console.log(tally.lines().join('\n'));
}

const [command, ...args] = process.argv.slice(2);
if (command === 'count') count(args);
else if (command === 'serve') serve();
else if (command === 'greet') runApp('greeter', args);
else console.log(HELP);
