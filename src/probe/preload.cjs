// The probe's entry. Node preloads it in every thread of a traced run, and a runner's glue code gets its functions
// with `require(process.env.TCM_PROBE)`.
'use strict';

const INSTALLED = Symbol.for('tcm.probe');

/** @type {typeof import('./coverage.cjs')} */
const NO_COVERAGE = {
  begin() {},
  compiled() {},
  end() {},
  escape() {},
  forget() {},
  lend: () => () => [],
  transformedBy() {},
};

/** @type {Map<string, { exports: any }>} */
const parts = new Map();

/**
 * The `require` of the probe's other files. Node's own would take 4 ms longer, and show them in its cache.
 * @param {string} name
 */
function load(name) {
  if (name.startsWith('node:')) return require(name);
  if (!parts.has(name)) {
    const part = { constructor: module.constructor, exports: {} };
    const text = require('node:fs').readFileSync(`${__dirname}/${name}`, 'utf8');
    parts.set(name, part);
    require('node:vm').compileFunction(text, ['require', 'module', '__dirname'])(load, part, __dirname);
  }
  return parts.get(name)?.exports;
}

function install() {
  /** @type {typeof import('./inputs.cjs')} */
  const inputs = load('./inputs.cjs');
  /** @type {typeof import('./turn.cjs')} */
  const { standBy } = load('./turn.cjs');
  /** @type {typeof NO_COVERAGE} */
  const coverage = inputs.settings.depth === 'none' ? NO_COVERAGE : load('./coverage.cjs');
  // Only hot tests are recorded by functions, or not at all.
  if (inputs.settings.depth === 'blocks') load('./optimizer.cjs');
  /** @type {string | undefined} */
  let open;

  /** Ends the open section. */
  function end() {
    if (open === undefined) return;
    coverage.end();
    inputs.end(open);
    open = undefined;
  }

  /**
   * Begins a section: the part of a thread's life that belongs to one test. Beginning it again adds to it.
   * @param {string} section
   * @param {string} [depth]
   */
  function begin(section, depth) {
    end();
    open = section;
    coverage.begin(section, depth);
    inputs.begin(section);
  }

  standBy();
  return { ...inputs, ...coverage, begin, end, standBy };
}

// It stands where no listing of the process or the globals shows it.
const home = Object.getPrototypeOf(process);
if (!home[INSTALLED]) Object.defineProperty(home, INSTALLED, { value: install() });

delete require.cache[__filename];

/** @type {ReturnType<typeof install>} */
module.exports = home[INSTALLED];
//# sourceURL=tcm:probe/preload
