// The JavaScript side of following reads. It installs itself, and gives runners' glue the means to say what a read is.
'use strict';
const { Mode, fact, setMode, tell, unseen, withMode } = require('./inputs-channel.cjs');
const children = require('./inputs-children.cjs');
const env = require('./inputs-env.cjs');
const files = require('./inputs-files.cjs');

const settings = { folder: env.own.TCM_TRACE, depth: env.own.TCM_DEPTH, root: env.own.TCM_ROOT };

/**
 * From now on, what this process and its new children read belongs to the section.
 * @param {string} section
 */
function begin(section) {
  env.options.section = section;
  tell('B', section);
}

/** @param {string} [section] all that are open, unless one is named */
function end(section) {
  env.options.section = undefined;
  tell('E', section);
}

/**
 * The pass is not to be kept.
 * @param {string} reason a key of tcm.doubts
 * @param {string} subject
 */
function doubt(reason, subject = '') {
  fact('doubt', `${reason} ${subject}`);
}

/**
 * Runs `work` as a module loader: a file that it reads counts by the code that ran of it, or by content if none did.
 * @template T
 * @param {() => T} work
 * @returns {T}
 */
function asSource(work) {
  return withMode(Mode.SOURCES, true, work);
}

/**
 * As `asSource`, for what the runner remembers from one section to the next: it counts for all.
 * @template T
 * @param {() => T} work
 * @returns {T}
 */
function shared(work) {
  return withMode(Mode.SOURCES | Mode.SHARED, true, work);
}

/**
 * While on, this process resolves and transforms modules for others: its stats count as types, a package.json by the
 * fields that tools use, and what esbuild or an addon resolves is for its glue to name.
 * @param {boolean} on
 */
function transformer(on) {
  if (!env.options.section) fact('transformer', '');
  setMode('P', Mode.TRANSFORMER, on);
}

/**
 * While on, what any thread of this process reads counts for all sections.
 * @param {boolean} on
 */
function sharing(on) {
  setMode('P', Mode.SHARED, on);
}

let asides = 0;

/**
 * Runs `work` in a section that belongs to no test, with the processes that it starts.
 * @template T
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
async function aside(work) {
  const section = `aside ${++asides}`;
  begin(section);
  try {
    return await work();
  } finally {
    end(section);
  }
}

/**
 * While false, what this thread loads leaves no report, and so counts by content.
 * @param {boolean} on
 */
function covered(on) {
  setMode('T', Mode.UNCOVERED, !on);
}

/**
 * Leaves out what a runner does for itself.
 * @param {object} what
 * @param {string} [what.path] a file or folder, for the whole run
 * @param {boolean} [what.listings] this process's listings of folders
 * @param {RegExp} [what.envOf] its files: outside sections, their copies of the environment don't count, nor their
 *   looks at IGNORED_ENV
 */
function ignore({ path, listings, envOf }) {
  if (path) fact('ignored', path);
  if (listings !== undefined) setMode('P', Mode.NO_LISTINGS, listings);
  if (envOf) env.options.runner = envOf;
}

if (settings.folder) {
  files.install();
  env.install();
  children.install();
  setMode('T', Mode.JAVASCRIPT, true);
}

const { watchEnv } = env;
module.exports = {
  aside,
  sharing,
  asSource,
  begin,
  covered,
  doubt,
  end,
  ignore,
  settings,
  shared,
  transformer,
  unseen,
  watchEnv,
};
//# sourceURL=tcm:probe/inputs
