// node run.cjs MOCHA ARG...: Mocha's own command with all its options, but on the files of $TCM_COMPANY.
'use strict';
const Module = require('node:module');
const { fileOf, load, part } = require('./options.cjs');

const [mocha, ...args] = process.argv.slice(2);
const { files, settings } = require('../company.cjs');
const preloads = [settings.preload, require.resolve('./inside.cjs')].filter(Boolean);

/**
 * Spares the loading of a part of Mocha that one run of known files has no use for.
 * @param {string} name
 * @param {unknown} exports in its place
 */
function spare(name, exports) {
  const file = fileOf(mocha, name);
  if (!file) return;
  const id = require.resolve(file);
  require.cache[id] = Object.assign(new Module(id), { exports, filename: id, loaded: true });
}

const manifest = require(`${mocha}/package.json`);
// With the packages that they need, these are a fifth of Mocha's start.
if (manifest.type !== 'module') {
  spare('watch-run', {});
  spare('lookup-files', (/** @type {string} */ file) => file);
}

const options = load(mocha, args);
const program = `${mocha}/${manifest.bin.mocha}`;
process.argv = [process.argv[0], program];

if (options.words) {
  const required = preloads.flatMap((file) => ['--require', file]);
  process.argv.push('--opts', '/dev/null', ...required, ...options.words, '--reporter', 'spec', ...files);
} else {
  part(mocha, 'options').loadOptions = () => ({
    ...options,
    _: files,
    require: [...preloads, ...(options.require ?? [])],
    // These are about a whole run. Another reporter may also write a file, which each test would replace.
    ...Object.fromEntries(['parallel', 'watch', 'fail-zero'].flatMap((name) => (options[name] ? [[name, false]] : []))),
    ...(settings.reports && { bail: false }),
    reporter: settings.reports ? 'dot' : 'spec',
    'reporter-option': [],
  });
}
Module.runMain();
