// The example of docs/suites.md.
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { project } = require('./support/project.js');

const only = (name, status = 'passed') => ({ ...all('kept'), [name]: status });
const all = (status) => ({ testHelp: status, testCount: status, testServe: status, testGreet: status });

for (const [tool, script] of Object.entries({ tsc: 'build', esbuild: 'bundle' })) {
  test(`an edit reruns only the suites that executed it, built with ${tool}`, (t) => {
    const tally = project(t);
    const isSource = (file) => !/\/(dist|node_modules|\.tcm)$/.test(file);
    fs.cpSync(path.join(__dirname, '../examples/tally'), tally.root, { recursive: true, filter: isSource });
    fs.symlinkSync(path.join(__dirname, '../node_modules'), tally.path('node_modules'));
    const manifest = JSON.parse(tally.read('package.json'));
    tally.write({ 'package.json': { ...manifest, scripts: { build: manifest.scripts[script] } } });
    tally.expect(all('passed'));

    tally.edit('src/help.ts', 'counts the words', 'counts words');
    tally.expect(only('testHelp'));
    tally.edit('src/server.ts', 'seen', 'asked');
    tally.expect(only('testServe'));
    tally.edit('src/tally.ts', '${count} ${word}', '${word} ${count}');
    tally.expect(only('testCount', 'failed'));
    tally.edit('src/tally.ts', '${word} ${count}', '${count} ${word}');
    tally.edit('apps/greeter/main.js', 'Hello', 'Hi');
    tally.expect(only('testGreet'));

    tally.says(0, /tally\.tgz/, ['pack', '--out', '../tally.tgz']);
    tally.expect(all('kept'), ['--build', 'tally=../tally.tgz']);
  });
}
