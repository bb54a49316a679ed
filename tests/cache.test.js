const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const fs = require('node:fs');
const { buffer } = require('node:stream/consumers');
const { test } = require('node:test');
const { launch, statuses } = require('./support/processes.js');
const { SHAPES, project, spec } = require('./support/project.js');
const { HOST, freePort, mock, nginx } = require('./support/servers.js');

const SECRET = 's3cret-of-the-team';
const WRITE = { env: { TCM_CACHE_WRITE: '1' } };
const PATIENT = { '.tcm/rules/cache.lua': 'require("tcm").rules.CACHE_WAIT_MS = 60000' };

/** Makes checkouts, each in a folder of its own, with an empty store and another job's variables. */
function team(t, env, files = {}) {
  const home = project(t);
  let count = 0;
  return (changes = {}) => {
    const all = { 'package.json': home.read('package.json'), ...SHAPES, ...PATIENT, ...files, ...changes };
    const checkout = home.beside(`machine-${++count}/clone`, all);
    Object.assign(checkout.env, { no_proxy: '*', CI_JOB_ID: `${count}`, HOSTNAME: `runner-${count}` }, env);
    return checkout;
  };
}

/** Runs the tests while this process serves, and requires that both ran and passed, with one line about the cache. */
async function runsWithoutIt(checkout, pattern, env) {
  const { status, stdout, stderr } = await launch(checkout, ['test', '--json'], { env }).ended;
  assert.equal(status, 0, stderr);
  assert.deepEqual(statuses(stdout), { area: 'passed', edge: 'passed' });
  const lines = stderr.split('\n').filter((line) => line.includes('shared cache'));
  assert.equal(lines.length, 1, stderr);
  assert.match(lines[0], pattern);
  assert.ok(!(stdout + stderr).includes(SECRET));
}

test('a fresh clone keeps what another has run, and after an edit runs only what is stale', async (t) => {
  const server = await nginx(t, { token: SECRET });
  const clone = team(t, { TCM_CACHE_URL: `${server.url}/`, TCM_CACHE_TOKEN: `${SECRET}\n` });
  clone().expect({ area: 'passed', edge: 'passed' }, [], WRITE);
  assert.equal(server.entries().length, 2);

  const reader = clone();
  reader.expect({ area: 'kept', edge: 'kept' });
  await server.requests();
  reader.expect({ area: 'kept', edge: 'kept' });
  assert.deepEqual(await server.requests(), []);
  reader.edit('lib.js', 'side * 4', '4 * side');
  reader.expect({ area: 'kept', edge: 'passed' });
  assert.deepEqual(await server.requests(), ['GET']);

  clone({ 'lib.js': SHAPES['lib.js'].replace('side * 4', 'side * 5') }).expect({ area: 'kept', edge: 'failed' });
  clone({ 'lib.js': `${SHAPES['lib.js']}function broken( {` }).expect({ area: 'failed', edge: 'failed' });
});

test('an entry holds the runs of several branches, and a failure of one leaves them', async (t) => {
  const clone = team(t, { TCM_CACHE_URL: (await nginx(t)).url });
  const branch = (body) => clone({ 'lib.js': SHAPES['lib.js'].replace('side * 4', body) });
  branch('side * 4').expect({ edge: 'passed' }, ['edge'], WRITE);
  branch('4 * side').expect({ edge: 'passed' }, ['edge'], WRITE);
  branch('5 * side').expect({ edge: 'failed' }, ['edge'], WRITE);
  branch('side * 4').expect({ edge: 'kept' }, ['edge']);
  branch('4 * side').expect({ edge: 'kept' }, ['edge']);
});

test('a pass that turns out to fail is taken back', async (t) => {
  // tcm does not see the checkout's path, so this stands for chance.
  const moody = spec(`lib.area(1); assert.ok(__dirname.includes('machine-1'));`);
  const clone = team(t, { TCM_CACHE_URL: (await nginx(t)).url }, { 'test/moody.test.js': moody });
  clone().expect({ moody: 'passed' }, ['moody'], WRITE);
  const unlucky = clone();
  unlucky.expect({ moody: 'kept' }, ['moody']);
  unlucky.expect({ moody: 'failed' }, ['moody', '--fresh']);
  unlucky.expect({ moody: 'failed' }, ['moody']);
  clone().expect({ moody: 'failed' }, ['moody', '--fresh'], WRITE);
  clone().expect({ moody: 'failed' }, ['moody']);
});

test('no value of the environment is sent, and tests do not get the credentials', async (t) => {
  const server = await nginx(t);
  const nosy = spec(`lib.area(1); console.log(process.env.PASSWORD); assert.ok(!process.env.TCM_CACHE_TOKEN);`);
  const env = { TCM_CACHE_URL: server.url, TCM_CACHE_TOKEN: SECRET, PASSWORD: SECRET };
  const clone = team(t, env, { 'test/nosy.test.js': nosy });
  clone().expect({ nosy: 'passed' }, ['nosy'], WRITE);
  assert.ok(!fs.readFileSync(server.entries()[0]).includes(SECRET));
  clone().expect({ nosy: 'kept' }, ['nosy']);
  clone().expect({ nosy: 'passed' }, ['nosy'], { env: { PASSWORD: 'another' } });
});

test('entries that are damaged or swapped are misses, and the next writer mends them', async (t) => {
  const server = await nginx(t);
  const clone = team(t, { TCM_CACHE_URL: server.url });
  clone().expect({}, [], WRITE);
  const [one, other] = server.entries();
  const bytes = fs.readFileSync(one);
  fs.writeFileSync(other, bytes);
  bytes[bytes.length >> 1] ^= 1;
  fs.writeFileSync(one, bytes);
  await runsWithoutIt(clone(), /damaged/, WRITE.env);
  clone().expect({ area: 'kept', edge: 'kept' });
});

test('TLS is verified, and a token that is refused is named but not shown', async (t) => {
  const server = await nginx(t, { tls: true, token: 'right' });
  const clone = team(t, { TCM_CACHE_URL: server.url, TCM_CACHE_TOKEN: 'right', SSL_CERT_FILE: server.certificate });
  await runsWithoutIt(clone(), /certificate/, { SSL_CERT_FILE: '' });
  assert.deepEqual(await server.requests(), []);
  await runsWithoutIt(clone(), /401.*TCM_CACHE_TOKEN/, { TCM_CACHE_TOKEN: SECRET });
  clone().expect({}, [], WRITE);
  clone().expect({ area: 'kept', edge: 'kept' });
});

test('credentials follow no redirect and pass no proxy', async (t) => {
  const other = await mock(t, (_, response) => response.writeHead(404).end());
  const server = await mock(t, (request, response) =>
    response.writeHead(307, { location: other.url + request.url }).end(),
  );
  const url = `${server.url.replace('//', `//user:${SECRET}@`)}/base?signature=${SECRET}`;
  await runsWithoutIt(team(t, { TCM_CACHE_URL: url, http_proxy: other.url, no_proxy: '' })(), /307/);
  assert.match(server.requests[0].url, new RegExp(`^/base/ac/[0-9a-f]{64}\\?signature=${SECRET}$`));
  assert.equal(server.requests[0].headers.authorization, `Basic ${btoa(`user:${SECRET}`)}`);
  assert.deepEqual(other.requests, []);
});

test('a server may add fields to an entry, and needs its length', async (t) => {
  const entries = new Map();
  const [exitCode, metadata] = [Buffer.of(4 << 3, 0), Buffer.of((9 << 3) | 2, 3, (1 << 3) | 2, 1, 65)];
  const server = await mock(t, async (request, response) => {
    if (request.method === 'PUT' && request.headers['content-length']) {
      entries.set(request.url, Buffer.concat([exitCode, await buffer(request), metadata]));
    }
    response.writeHead(entries.has(request.url) ? 200 : 404).end(entries.get(request.url));
  });
  const clone = team(t, { TCM_CACHE_URL: server.url });
  await launch(clone(), ['test'], WRITE).ended;
  const { stdout } = await launch(clone(), ['test', '--json']).ended;
  assert.deepEqual(statuses(stdout), { area: 'kept', edge: 'kept' });
});

const HASTY = { '.tcm/rules/cache.lua': 'require("tcm").rules.CACHE_WAIT_MS = 200' };

function pour(response) {
  response.write(Buffer.alloc(1 << 20), (error) => error || pour(response));
}

for (const [name, pattern, handle, files] of [
  ['never answers', /too slow/, () => {}, HASTY],
  ['never finishes an answer', /too slow/, (_, response) => response.write('x'), HASTY],
  [
    'never takes a write',
    /too slow/,
    (request, response) => request.method === 'GET' && response.writeHead(404).end(),
    HASTY,
  ],
  [
    'refuses writes',
    /PUT got status 405/,
    (request, response) => response.writeHead(request.method === 'GET' ? 404 : 405).end(),
  ],
  ['fails', /GET got status 503/, (_, response) => response.writeHead(503).end()],
  ['answers nonsense', /damaged/, (_, response) => response.end(randomBytes(300))],
  ['answers without end', /too large/, (_, response) => pour(response)],
  ['does not speak HTTP', /shared cache at/, (request) => request.socket.end('\x1b[2Jhello')],
]) {
  test(`a server that ${name} costs one line`, async (t) => {
    const server = await mock(t, handle);
    await runsWithoutIt(team(t, { TCM_CACHE_URL: server.url, TCM_CACHE_TOKEN: SECRET }, files)(), pattern, WRITE.env);
  });
}

test('a server that is down, or a setting that makes no sense, costs one line', async (t) => {
  const host = `${HOST}:${await freePort()}`;
  const clone = team(t, { TCM_CACHE_URL: `http://user:${SECRET}@${host}` });
  await runsWithoutIt(clone(), /at 127\.[\d.]+:\d+: .*connect/, WRITE.env);
  await runsWithoutIt(clone(), /TCM_CACHE_URL/, { TCM_CACHE_URL: `file://${clone().root}` });
  await runsWithoutIt(clone(), /TCM_CACHE_TOKEN/, { TCM_CACHE_TOKEN: `${SECRET}\r\nHost: other` });
});
