// node survey.cjs MOCHA ARG...: prints, as its last line, the files that Mocha would load and what it would preload.
'use strict';
const { createRequire } = require('node:module');
const path = require('node:path');
const { load, part, probe } = require('./options.cjs');

const [mocha, ...args] = process.argv.slice(2);

/** @param {unknown} value */
const listOf = (value) => [value ?? []].flat().map(String);

/**
 * @param {import('./options.cjs').Options} options
 * @returns {string[]}
 */
function testFiles(options) {
  const spec = options._.length > 0 ? listOf(options._) : ['./test'];
  const { extension, recursive, sort } = options;
  const ignore = listOf(options.ignore);
  const collect = part(mocha, 'collect-files');
  if (collect) {
    // With no file at all, it would end the process.
    const found = collect({ spec, extension, recursive, sort, ignore, file: [__filename] });
    return (found.files ?? found).slice(1);
  }
  const found = spec.flatMap((each) => require(mocha).utils.lookupFiles(each, extension, recursive));
  const ofMocha = createRequire(`${mocha}/`);
  return found.filter((file) => !ignore.some((pattern) => ofMocha('minimatch')(file, pattern)));
}

try {
  const options = load(mocha, args);
  const preloads = [
    ...listOf(options['node-option']).map((option) => `--${option}`),
    ...['require', 'import', 'loader'].flatMap((name) => listOf(options[name]).map((module) => `--${name}=${module}`)),
    ...Object.keys(options).flatMap((name) => (name.endsWith('-types') && options[name] ? `--${name}` : [])),
  ];
  /** @type {string[]} */
  const found = probe.asSource(() => testFiles(options));
  const files = found.map((file) => path.relative('.', file));
  process.stdout.write(`\n${JSON.stringify({ files, preloads, parallel: options.parallel === true })}`);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
