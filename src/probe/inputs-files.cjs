// Tells the module loader's calls from the program's. The loader reads a source to run it, which its coverage accounts
// for; of a package.json it uses a few fields; and of a stat only the type.
'use strict';
const fs = require('node:fs');
const { replace } = require('./disguise.cjs');
const { Mode, before, binding, callersOf, fact, hasMode, tell, unseen, withMode } = require('./inputs-channel.cjs');

const Module = /** @type {any} */ (module.constructor);
const FILE_SYSTEM = /^node:(fs|internal\/fs\/)/;
const SOURCE_MAPS = /^node:internal\/source_map\//;
const LOADER = /^node:internal\/modules\/|\/node_modules\/tsx\//;

// These packages resolve modules as Node does, and so use only the type of a stat.
const RESOLVER = /\/node_modules\/(resolve|browser-resolve|import-meta-resolve|tsconfig-paths)\/(?!.*node_modules\/)/;

const { apply, defineProperty } = Reflect;
const { keys } = Object;

/** The package.json that `require` is reading, whose fields will count as they are used. */
let requiredManifest = '';

/**
 * @param {unknown} file as `fs` takes it
 * @returns {string} empty for a descriptor
 */
function pathOf(file) {
  if (typeof file === 'string') return file;
  if (ArrayBuffer.isView(file)) return Buffer.from(file.buffer, file.byteOffset, file.byteLength).toString();
  const url = /** @type {URL | undefined} */ (file);
  return url?.protocol === 'file:' ? require('node:url').fileURLToPath(url) : '';
}

/** @param {string} file */
function isManifest(file) {
  return file === 'package.json' || file.endsWith('/package.json');
}

/**
 * @param {RegExp} files
 * @param {Function} wrapper
 */
function calledBy(files, wrapper) {
  const caller = callersOf(wrapper, 4).find((frame) => !FILE_SYSTEM.test(frame.getFileName() ?? ''));
  return files.test(caller?.getFileName() ?? '');
}

/**
 * @param {Function} open
 * @returns {Function}
 */
function watchOpening(open) {
  /** @this {unknown} */
  return function opening(/** @type {unknown[]} */ ...args) {
    const file = pathOf(args[0]);
    const reads = (Number(args[1]) & fs.constants.O_WRONLY) === 0;
    // Under NODE_V8_COVERAGE, Node reads source maps only to copy them into its report.
    if (file.endsWith('.map') && process.sourceMapsEnabled === false && calledBy(SOURCE_MAPS, opening)) {
      return unseen(() => apply(open, this, args));
    }
    if (file && reads && file !== requiredManifest && !hasMode(Mode.MUTED)) {
      if (!file.includes('/node_modules/') && calledBy(LOADER, opening)) tell('o', file);
      else if (isManifest(file)) tell('r', file);
    }
    return apply(open, this, args);
  };
}

/** @param {string} verb */
function tellingFirst(verb) {
  return before((first) => {
    const file = pathOf(first);
    if (file) tell(verb, file);
  });
}

/**
 * @param {string} verb
 * @returns {(stat: Function) => (this: unknown, ...args: unknown[]) => unknown}
 */
function watchStats(verb) {
  return (stat) =>
    function asking(...args) {
      const file = pathOf(args[0]);
      if (file && !RESOLVER.test(callersOf(asking, 1)[0]?.getFileName() ?? '')) tell(verb, file);
      return apply(stat, this, args);
    };
}

/**
 * On another thread, a stat of a package.json is taken for the loader's.
 * @param {Function} stat whose third argument is its callback, if it has one
 * @returns {Function}
 */
function watchLaterStats(stat) {
  /** @this {unknown} */
  return function (/** @type {unknown[]} */ ...args) {
    if (args[2] && isManifest(pathOf(args[0]))) tell('s', pathOf(args[0]));
    return apply(stat, this, args);
  };
}

/**
 * Node also asks for the size of each file that it reads, which its content accounts for.
 * @param {Function} fstat
 * @returns {Function}
 */
function watchOpenStats(fstat) {
  /** @this {unknown} */
  return function asking(/** @type {unknown[]} */ ...args) {
    const caller = callersOf(asking, 1)[0]?.getFunctionName();
    if (caller === 'fstat' || caller === 'fstatSync') tell('s', `/proc/self/fd/${args[0]}`);
    return apply(fstat, this, args);
  };
}

/**
 * For a binding that reads and stats by itself, on this thread.
 * @param {Function} original
 * @returns {Function}
 */
function asProgram(original) {
  /** @this {unknown} */
  return function (/** @type {unknown[]} */ ...args) {
    return withMode(Mode.JAVASCRIPT, false, () => apply(original, this, args));
  };
}

/**
 * Turns each field into an accessor. A proxy would see more, but can't be cloned.
 * @param {string} file
 * @param {Record<string, unknown>} manifest
 */
function watchFields(file, manifest) {
  fact('keys', file);
  for (const key of keys(manifest)) {
    const original = manifest[key];
    defineProperty(manifest, key, {
      get() {
        fact('field', `${file}\n${key}`);
        return original;
      },
      set(value) {
        defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
      },
    });
  }
  defineProperty(manifest, Symbol.for('nodejs.util.inspect.custom'), { value: () => ({ ...manifest }) });
}

/**
 * @param {Function} loadJson
 * @returns {Function}
 */
function watchManifests(loadJson) {
  /** @this {unknown} */
  return function (/** @type {NodeJS.Module} */ module, /** @type {string} */ file) {
    if (!isManifest(file) || file.includes('/node_modules/')) return apply(loadJson, this, [module, file]);
    requiredManifest = file;
    try {
      apply(loadJson, this, [module, file]);
    } finally {
      requiredManifest = '';
    }
    if (module.exports?.constructor === Object) watchFields(file, module.exports);
    else tell('r', file);
  };
}

/**
 * @param {Function} dlopen
 * @returns {Function}
 */
function watchAddons(dlopen) {
  /** @this {unknown} */
  return function (/** @type {unknown[]} */ ...args) {
    tell('r', pathOf(args[1]));
    const result = apply(dlopen, this, args);
    tell('L');
    if (!hasMode(Mode.TRANSFORMER)) fact('addon', pathOf(args[1]));
    return result;
  };
}

function install() {
  const calls = binding('fs');
  for (const name of ['open', 'openFileHandle', 'readFileUtf8']) calls[name] &&= watchOpening(calls[name]);
  for (const name of ['access', 'cpSyncCopyDir', 'cpSyncOverrideFile']) calls[name] &&= asProgram(calls[name]);
  for (const name of ['copyFile', 'link', 'rename']) calls[name] = tellingFirst('r')(calls[name]);
  calls.copyFile = tellingFirst('s')(calls.copyFile); // The copy gets the file's mode.
  for (const name of ['access', 'lstat', 'stat']) calls[name] = watchLaterStats(calls[name]);
  calls.fstat = watchOpenStats(calls.fstat);
  replace(fs, 'statSync', watchStats('s'));
  replace(fs, 'lstatSync', watchStats('n'));
  replace(fs, 'openAsBlob', tellingFirst('r'));
  replace(process, 'dlopen', watchAddons);
  replace(Module._extensions, '.json', watchManifests);
}

module.exports = { install };
//# sourceURL=tcm:probe/inputs-files
