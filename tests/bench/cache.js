// usage: node tests/bench/cache.js PROJECT [PATTERN...]
// One copy of an installed project runs its tests and writes to nginx. Another, with an empty store and another job's
// variables, should keep them all in a fiftieth of that time.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { project } = require('../support/project.js');
const { nginx } = require('../support/servers.js');

const TARGET = 50;

async function measure(scope, source, patterns) {
  const [server, home] = [await nginx(scope), project(scope)];
  const [writer, reader] = ['writer', 'elsewhere/reader'].map((name, job) => {
    const copy = home.beside(name);
    fs.mkdirSync(copy.root, { recursive: true });
    execFileSync('cp', ['-a', `${source}/.`, copy.root]);
    const variables = { TCM_STATE_DIR: `${copy.root}-state`, CI_JOB_ID: `${job}`, HOSTNAME: `runner-${job}` };
    Object.assign(copy.env, { TCM_CACHE_URL: server.url, ...variables });
    return copy;
  });

  function time(name, copy, env) {
    const started = performance.now();
    const { stdout, stderr } = copy.tcm(['test', '--json', ...patterns], { env });
    const ms = performance.now() - started;
    const { tests } = JSON.parse(stdout);
    const counts = ['passed', 'failed', 'kept'].map((status) => {
      return `${tests.filter((row) => row.status === status).length} ${status}`;
    });
    console.log(`${name}: ${ms.toFixed(0)} ms; ${counts.join(', ')}`, ...(stderr.match(/.*warning.*/g) ?? []));
    return { ms, ran: tests.filter((row) => row.status !== 'kept') };
  }

  const wrote = time('Writer', writer, { TCM_CACHE_WRITE: '1' });
  const bytes = server.entries().reduce((sum, file) => sum + fs.statSync(file).size, 0);
  console.log(`Cache: ${server.entries().length} entries, ${(bytes / 1e6).toFixed(1)} MB`);
  const read = time('Fresh clone', reader);
  for (const row of read.ran) console.log(`  ran ${row.name}: ${row.notKept ?? row.reason}`);
  console.log(`${(wrote.ms / read.ms).toFixed(1)} times as fast; target: ${TARGET}`);
  process.exitCode = Number(wrote.ms / read.ms < TARGET);
}

const endings = [];
measure({ after: (end) => endings.push(end) }, process.argv[2], process.argv.slice(3)).finally(() =>
  Promise.all(endings.map((end) => end())),
);
