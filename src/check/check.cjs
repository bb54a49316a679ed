// Whether a changed module still compiles, links and loads. None of it runs but the constants that tcm found quiet.
'use strict';

const fs = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const vm = require('node:vm');
const { rememberContext } = require('../probe/builtins.cjs');

const COMMONJS_NAMES = ['exports', 'require', 'module', '__filename', '__dirname'];
const builtInsAreIntact = rememberContext(vm.runInThisContext);

/**
 * @typedef {object} Check
 * @property {string} path
 * @property {string} text
 * @property {boolean} is_es it has syntax that only an ES module may have
 * @property {boolean} is_commonjs it sets exports as only CommonJS can
 * @property {boolean} lacks_import it imports a name that is not there
 * @property {boolean} is_transformed
 * @property {string} [program] evaluates its constants
 * @property {[string, string][]} [links] the names that it imports from built-in modules, each after its specifier
 */

/**
 * @param {string} folder
 * @returns {unknown} the `type` in the nearest package.json
 */
function packageType(folder) {
  const manifest = path.join(folder, 'package.json');
  if (fs.existsSync(manifest)) return JSON.parse(fs.readFileSync(manifest, 'utf8').replace(/^\uFEFF/, '')).type;
  return folder === path.dirname(folder) ? undefined : packageType(path.dirname(folder));
}

/** @param {Check} check */
function isModule({ path: file, is_es, is_transformed }) {
  if (is_es || is_transformed) return is_es;
  return file.endsWith('.mjs') || (!file.endsWith('.cjs') && packageType(path.dirname(file)) === 'module');
}

/** @param {Check} check */
function compile(check) {
  if (!isModule(check)) return vm.compileFunction(check.text, COMMONJS_NAMES);
  if (check.is_commonjs) throw new ReferenceError('an ES module has no `exports`');
  return new vm.SourceTextModule(check.text);
}

/**
 * @param {string} program
 * @param {string} filename from which it finds packages
 */
function evaluate(program, filename) {
  const options = { filename, importModuleDynamically: vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER };
  const source = `(__tcm_require, __tcm_import = (specifier) => import(specifier)) => ${program}`;
  return vm.runInThisContext(source, options)(createRequire(filename));
}

/**
 * @param {Check} check
 * @returns {Promise<'loads' | 'broken' | 'meddles'>}
 */
async function verdictOf(check) {
  if (check.lacks_import) return 'broken';
  try {
    compile(check);
    for (const [specifier, name] of check.links ?? []) if (!(name in (await import(specifier)))) return 'broken';
    if (check.program) await evaluate(check.program, check.path);
    return builtInsAreIntact() ? 'loads' : 'meddles';
  } catch {
    return 'broken';
  }
}

module.exports = { verdictOf };
