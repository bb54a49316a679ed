// Vite 8 and Jest 30 resolve modules in Rust, which asks the kernel for a file's type without libc, so unseen. Their
// glue looks at each path at which a new file could change what an import means. It may look at more than they do.
'use strict';
const { existsSync } = require('node:fs');
const path = require('node:path');

/** @type {Map<string, boolean>} */
const seen = new Map();

/**
 * Lets the probe see that a path was looked for.
 * @param {string} file
 */
function look(file) {
  if (!seen.has(file)) seen.set(file, existsSync(file));
  return seen.get(file);
}

/**
 * Looks at all that an import of a path could mean, as a file or as a folder.
 * @param {string} file
 * @param {string[]} extensions
 */
function lookAround(file, extensions) {
  for (const extension of extensions) look(file + extension);
  if (!look(file) || !look(`${file}/`)) return;
  look(`${file}/package.json`);
  for (const extension of extensions) look(`${file}/index${extension}`);
}

/**
 * @param {string} folder
 * @returns {string[]} it and those above it
 */
function upwards(folder) {
  return folder === '/' ? [folder] : [folder, ...upwards(path.dirname(folder))];
}

/**
 * The package that an import names: `@scope/name` of `@scope/name/part`.
 * @param {string} name
 */
function packageOf(name) {
  return name.split('/', name.startsWith('@') ? 2 : 1).join('/');
}

module.exports = { look, lookAround, packageOf, upwards };
