// usage: node tests/bench/slots.js [ROUNDS]
// How soon a slot that one run frees, or loses by being killed, is at work for another that waits.
const { once } = require('node:events');
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const { launch } = require('../support/processes.js');
const { project, until } = require('../support/project.js');

const TARGET_MS = 20;

const stage = (script) => `require("tcm").stage { name = "work", run = function(ctx)
  ctx:exec { "sh", "-c", "${script}" }
end }`;

/** From the end of the holder's work to the first thing that the waiter's command does. */
async function handOver(holder, waiter, end) {
  const options = { env: { TCM_SUITE_SLOTS: '1' } };
  const holding = launch(holder, ['verify', 'work'], options);
  await until(() => fs.existsSync(holder.path('pid')) && holder.read('pid').endsWith('\n'));
  const waiting = launch(waiter, ['verify', 'work'], options);
  await until(() => /wait/i.test(waiting.stderr));
  await sleep(20);

  const watcher = fs.watch(waiter.path('marks'));
  const started = performance.now();
  end(holding.child, Number(holder.read('pid')));
  await once(watcher, 'change');
  const ms = performance.now() - started;

  watcher.close();
  await Promise.all([holding.ended, waiting.ended]);
  holder.remove('pid');
  return ms;
}

async function main(rounds) {
  const holder = project(
    { after: (remove) => process.on('exit', remove) },
    { '.tcm/rules/work.lua': stage('echo $$ >pid; exec sleep 60') },
  );
  const files = { 'package.json': {}, '.tcm/rules/work.lua': stage(': >marks/mark'), 'marks/mark': '' };
  const waiter = holder.beside('waiter', files);
  const endings = {
    'its command ends': (_, pid) => process.kill(pid),
    'it is killed': (tcm) => tcm.kill('SIGKILL'),
  };
  for (const [name, end] of Object.entries(endings)) {
    const times = [];
    while (times.length < rounds) times.push(await handOver(holder, waiter, end));
    times.sort((a, b) => a - b);
    const [median, worst] = [times[rounds >> 1], times.at(-1)];
    console.log(`A slot changes hands when ${name}: median ${median.toFixed(1)} ms, worst ${worst.toFixed(1)} ms`);
    if (median > TARGET_MS) process.exitCode = 1;
  }
  console.log(`Target: ${TARGET_MS} ms; ${rounds} rounds each`);
}

main(Number(process.argv[2] ?? 30));
