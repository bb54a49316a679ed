// What a transformer adds to a module that is no part of its code.
'use strict';

const DECLARATION = /^function (cov_\w+)\(\) \{\n([^]*?\n) {2}var coverage = global\[gcv\]/m;

/**
 * Istanbul, which Jest and Vitest use for --coverage, writes a hash of the whole file into each module, and numbers
 * its counters from the top: an edit to one function would look like an edit to all. This blanks both, in place.
 * @param {string} text
 */
function withoutCounters(text) {
  const found = text.includes('return actualCoverage;') && DECLARATION.exec(text);
  if (!found) return text;
  const [, name, table] = found;
  const counter = new RegExp(`${name}\\(\\)\\.[sfb](?:\\[\\d+\\])+`, 'g');
  return text
    .replace(table, ' '.repeat(table.length))
    .replace(counter, (use) => 'cov_.s'.padEnd(use.length))
    .replaceAll(name, 'cov_'.padEnd(name.length));
}

/**
 * The text without its inline source map, which is most of its bytes and none of its code.
 * @param {string} text
 */
function withoutSourceMap(text) {
  return text.replace(/\n\/\/# sourceMappingURL=data:[^\n]*\s*$/, '');
}

module.exports = { withoutCounters, withoutSourceMap };
