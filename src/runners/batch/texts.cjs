// What a transformer adds to a module that is no part of its code.
'use strict';

const SOURCE_MAP = '\n//# sourceMappingURL=data:';
/** With none of these after it, what looks like a comment is not inside a string or another comment. */
const CLOSERS = ['`', '"', "'", '*'];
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
 * The text without its inline source map, which is most of its bytes and none of its code, and the runner's other notes
 * after that.
 * @param {string} text a module's, with or without its wrapper
 */
function withoutSourceMap(text) {
  // From the start, since the code is the shorter part.
  for (let start = text.indexOf(SOURCE_MAP); start >= 0; start = text.indexOf(SOURCE_MAP, start + 1)) {
    const rest = text.slice(start);
    if (CLOSERS.some((closer) => rest.includes(closer))) continue;
    const code = rest.split('\n').filter((line) => line && !line.startsWith('//# '));
    if (code.every((line) => /^[\s}]*$/.test(line))) return [text.slice(0, start), ...code].join('\n');
  }
  return text;
}

module.exports = { withoutCounters, withoutSourceMap };
