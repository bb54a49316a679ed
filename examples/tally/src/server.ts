import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Tally } from './tally.js';

/** Prints its port, and serves until a signal stops it. */
export function serve(): void {
  const tally = new Tally();
  const server = createServer((request, response) => response.end(`seen ${tally.add(request.url ?? '/')}`));
  server.listen(0, '127.0.0.1', () => console.log((server.address() as AddressInfo).port));
}
