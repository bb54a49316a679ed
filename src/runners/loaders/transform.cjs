// node [LOADERS] transform.cjs import|require FILE...: the JavaScript that Node would compile for each file, or false.
// None of it runs. The answer is the last line of the output, as JSON.
'use strict';
const { pathToFileURL } = require('node:url');

const Module = /** @type {any} */ (require('node:module'));
const [way, ...files] = process.argv.slice(2);

/** @typedef {{ format?: string, source: string }} Loaded */

/**
 * Has each of the files load as a module that only exports what it would have been.
 * @returns {() => void} lets `require` load them again
 */
function interceptImports() {
  const urls = files.map((file) => pathToFileURL(file).href);
  if (!Module.registerHooks) {
    Module.register('./hooks.mjs', pathToFileURL(__filename), { data: urls });
    return () => {};
  }
  const hooks = Module.registerHooks({
    /** @type {(url: string, context: object, next: Function) => object} */
    load: (url, context, next) => require('./stand-in.cjs')(urls, url, next(url, context)),
  });
  return () => hooks.deregister();
}

/**
 * @param {string} file
 * @returns {Promise<Loaded | undefined>} nothing unless it is an ES module
 */
async function imported(file) {
  const loaded = await import(pathToFileURL(file).href).catch(() => undefined);
  return loaded?.default.format.startsWith('module') ? loaded.default : undefined;
}

/**
 * @param {string} file
 * @returns {Loaded | undefined}
 */
function required(file) {
  const compile = Module.prototype._compile;
  let loaded;
  /** @type {(this: unknown, source: string, name: string, format?: string) => unknown} */
  Module.prototype._compile = function (source, name, format) {
    if (name !== file) return compile.call(this, source, name, format);
    loaded = { source, format };
  };
  try {
    require(file);
    return loaded;
  } finally {
    Module.prototype._compile = compile;
  }
}

/**
 * @param {string} file
 * @param {Loaded | undefined} asModule
 * @returns {string | false}
 */
function compiled(file, asModule) {
  try {
    const loaded = asModule ?? required(file);
    if (!loaded?.format?.endsWith('typescript')) return loaded?.source ?? false;
    return Module.stripTypeScriptTypes(loaded.source, { mode: /** @type {any} */ (process.features).typescript });
  } catch {
    // The test that runs instead shows what is wrong.
    return false;
  }
}

async function main() {
  const release = interceptImports();
  const modules = way === 'import' ? await Promise.all(files.map(imported)) : [];
  release();
  const texts = files.map((file, index) => compiled(file, modules[index]));
  process.stdout.write(`\n${JSON.stringify(texts)}`, () => process.exit());
}

main();
