// Cache servers on loopback, which end with the test.
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');
const { until } = require('./project.js');

// A loopback address for this process alone, so that no other takes a port there once it is known to be free.
const HOST = `127.${((process.pid >> 14) % 254) + 1}.${(process.pid >> 7) % 128}.${(process.pid % 128) + 1}`;

async function listen(server) {
  await once(server.listen(0, HOST), 'listening');
  return server.address().port;
}

async function freePort() {
  const server = net.createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

/** A server that answers by `handle(request, response)`, and lists its `requests`. */
async function mock(t, handle) {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(request);
    handle(request, response);
  });
  t.after(() => server.close().closeAllConnections());
  return { url: `http://${HOST}:${await listen(server)}`, requests };
}

function certify(folder) {
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=cache';
  const args = `${request} -addext subjectAltName=IP:${HOST} -keyout key.pem -out certificate.pem`.split(' ');
  execFileSync('openssl', args, { cwd: folder, stdio: 'ignore' });
  return 'ssl_certificate certificate.pem; ssl_certificate_key key.pem;';
}

/** nginx, set up as docs/ci.md says. `requests()` gives the methods of those since the last call. */
async function nginx(t, { token, tls } = {}) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tcm-nginx-'));
  const file = (name) => path.join(folder, name);
  const port = await freePort();
  const spools = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path spool;`);
  const configuration = `daemon off; master_process off; pid pid; events {}
    http {
      ${spools.join(' ')}
      log_format methods $request_method; access_log log methods;
      server {
        listen ${HOST}:${port} ${tls ? `ssl; ${certify(folder)}` : ';'}
        location /tcm/ {
          root .; dav_methods PUT; create_full_put_path on; client_max_body_size 16m;
          ${token ? `if ($http_authorization != "Bearer ${token}") { return 401; }` : ''}
        }
      }
    }`;
  fs.writeFileSync(file('nginx.conf'), configuration);
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const server = spawn('nginx', ['-p', folder, '-c', 'nginx.conf', '-e', 'errors'], { env, stdio: 'inherit' });
  let told = 0;
  const ended = once(server, 'exit');
  t.after(async () => {
    server.kill();
    await ended;
    fs.rmSync(folder, { recursive: true });
  });
  await until(() => fs.existsSync(file('pid')));
  return {
    url: `${tls ? 'https' : 'http'}://${HOST}:${port}/tcm`,
    certificate: file('certificate.pem'),
    entries: () => fs.readdirSync(file('tcm/ac')).map((name) => file(`tcm/ac/${name}`)),
    async requests() {
      // It logs after it answers, and one request at a time. So once this one is answered, all before it are logged.
      await once(net.connect(port, HOST).end('HEAD / HTTP/1.0\r\n\r\n').resume(), 'close');
      const methods = (fs.readFileSync(file('log'), 'utf8').match(/GET|PUT/g) ?? []).slice(told);
      told += methods.length;
      return methods;
    },
  };
}

module.exports = { HOST, freePort, mock, nginx };
