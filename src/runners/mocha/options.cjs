// Mocha's options, from its arguments and all its configuration, as the installed version reads them.
'use strict';
const fs = require('node:fs');

const probe = require(/** @type {string} */ (process.env.TCM_PROBE));
// Mocha's logger lists the variables, and its parser asks for the shell's.
probe.ignore({ envOf: /^node:|\/node_modules\/(debug|mocha|yargs)\// });

/** @typedef {{ _: string[] } & Record<string, any>} Options */

/** Before Mocha 6: the options that take a value. */
const TAKES_VALUE =
  /^(-[ROgfrstu]|--(reporter(-options)?|f?grep|require|slow|timeout|ui|compilers|globals|opts|retries|file|exclude|watch-extensions))$/;

/**
 * The file of a module of Mocha's command line, if this version has it.
 * @param {string} mocha its folder
 * @param {string} name
 */
const fileOf = (mocha, name) => ['js', 'cjs'].map((ending) => `${mocha}/lib/cli/${name}.${ending}`).find(fs.existsSync);

/**
 * @param {string} mocha its folder
 * @param {string} name
 */
function part(mocha, name) {
  const file = fileOf(mocha, name);
  return file && require(file);
}

/**
 * Before Mocha 6, options are the words of test/mocha.opts and then the arguments.
 * @param {string[]} args
 * @returns {Options} with `words`, the options as they were written
 */
function loadOld(args) {
  const file = args.includes('--opts') ? args[args.indexOf('--opts') + 1] : 'test/mocha.opts';
  const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').replace(/^#.*/gm, '') : '';
  const all = [...(text.match(/(\\\s|\S)+/g) ?? []).map((word) => word.replace(/\\\s/g, ' ')), ...args];
  const isOption = all.map((word, index) => word.startsWith('-') || TAKES_VALUE.test(all[index - 1]));
  /** @param {RegExp} name */
  const values = (name) => all.filter((_, index) => name.test(all[index - 1]));
  const compiled = values(/^--compilers$/).flatMap((list) => list.split(',').map((pair) => pair.split(':')[0]));
  return {
    _: all.filter((_, index) => !isOption[index]),
    words: all.filter((_, index) => isOption[index] && all[index] !== '--opts' && all[index - 1] !== '--opts'),
    extension: ['js', ...compiled],
    recursive: all.includes('--recursive'),
    ignore: values(/^--exclude$/),
    require: values(/^(-r|--require)$/),
  };
}

/**
 * @param {string} mocha its folder
 * @param {string[]} args
 * @returns {Options}
 */
function load(mocha, args) {
  // As a loader's, its look into package.json does not count the version or the scripts.
  return probe.asSource(() => part(mocha, 'options')?.loadOptions(args) ?? loadOld(args));
}

module.exports = { fileOf, load, part, probe };
