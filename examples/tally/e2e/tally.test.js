const assert = require('node:assert');
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');

const tally = (...args) => execFileSync(process.env.TALLY_BIN, args, { encoding: 'utf8' });

exports.testHelp = () => assert.match(tally('--help'), /^usage: tally/);

exports.testCount = () => assert.equal(tally('count', 'a', 'b', 'a'), '2 a\n1 b\n');

exports.testGreet = () => assert.match(tally('greet', 'Ada'), /Ada/);

exports.testServe = async () => {
  const server = spawn(process.env.TALLY_BIN, ['serve']);
  try {
    const [port] = await once(server.stdout, 'data');
    const response = await fetch(`http://127.0.0.1:${parseInt(port)}/a`);
    assert.match(await response.text(), /\b1$/);
  } finally {
    server.kill('SIGTERM');
  }
  assert.deepEqual(await once(server, 'exit'), [null, 'SIGTERM']);
};
