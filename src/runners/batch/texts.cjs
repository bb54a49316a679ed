// What a transformer adds to a module that is no part of its code.
'use strict';

const SOURCE_MAP = '\n//# sourceMappingURL=data:';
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
 * @param {string} text a module's, with or without its wrapper
 */
function withoutSourceMap(text) {
  const start = text.lastIndexOf(SOURCE_MAP);
  if (start < 0) return text;
  const end = text.indexOf('\n', start + 1);
  const rest = end < 0 ? '' : text.slice(end);
  return /^[\s}]*$/.test(rest) ? text.slice(0, start) + rest : text;
}

module.exports = { withoutCounters, withoutSourceMap };
