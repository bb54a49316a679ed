// Follows a test file's transformer: what it reads, and what it gives to V8.
'use strict';
const { isOwn, probe } = require('../batch/probe.cjs');
const { withoutCounters } = require('../batch/texts.cjs');
const { cacheInLayers } = require('./cache.cjs');
const { core } = require('./installed.cjs');
const { renewed } = require('./memory.cjs');
const { share, shareAsync } = require('./sharing.cjs');
const { followTsJest, reportChecked } = require('./ts-jest.cjs');
const { formatVia } = require('./wrapper.cjs');

const now = performance.now.bind(performance);
const NO_WRAPPER = ['', ''];

/**
 * Tells the probe each text that V8 will compile, and how to make it again.
 * @param {any} transformer Jest's, which chooses among the project's
 * @param {{ testFile: string, wrapper: () => string[] }} context
 * @returns {() => number} the time in ms that it has taken so far, where it did not wait
 */
function followTransforms(transformer, context) {
  const { testFile } = context;
  let ms = 0;
  const isChecked = followTsJest(transformer);

  /**
   * @param {string} file
   * @param {Record<string, boolean>} given
   * @param {boolean} async
   * @param {{ code: string }} result
   */
  function announce(file, given, async, result) {
    if (!isOwn(file)) return result;
    const code = withoutCounters(result.code);
    const options = { ...given, instrument: code !== result.code };
    const wrapper = given.supportsStaticESM ? NO_WRAPPER : context.wrapper();
    const via = formatVia({ project: transformer._config.tcmProject, options, async, wrapper });
    probe.compiled(file, wrapper.join(renewed(code)), via);
    if (isChecked(file)) reportChecked({ file, via, code, wrapper, testFile });
    if (file.includes('/__mocks__/')) probe.escape(file);
    return { ...result, code: renewed(result.code) };
  }

  /**
   * @param {string} file
   * @param {unknown} error
   * @returns {never}
   */
  function refuse(file, error) {
    if (isChecked(file)) probe.doubt('unsupported', 'a test that loads a module whose types are wrong');
    throw error;
  }

  cacheInLayers(transformer, isChecked);
  share(transformer, 'transform');
  share(transformer, 'transformJson');
  shareAsync(transformer, 'transformAsync');
  const { transform, transformAsync } = transformer;
  /** @typedef {(file: string, options: any, source: string) => any} Transform */
  /** @type {Transform} */
  transformer.transform = (file, options, source) => {
    ms -= now();
    try {
      return announce(file, options, false, transform.call(transformer, file, options, source));
    } catch (error) {
      return refuse(file, error);
    } finally {
      ms += now();
    }
  };
  /** @type {Transform} */
  transformer.transformAsync = (file, options, source) =>
    transformAsync.call(transformer, file, options, source).then(
      (/** @type {any} */ result) => announce(file, options, true, result),
      (/** @type {unknown} */ error) => refuse(file, error),
    );
  return () => ms;
}

/** @param {any} transformer one that is about to load a global set-up or teardown, in Jest's main process */
function followHook(transformer) {
  const isChecked = followTsJest(transformer);
  cacheInLayers(transformer, isChecked);
  const { transformSource } = transformer;
  /** @type {(file: string, source: string, options: any) => unknown} */
  transformer.transformSource = (file, source, options) => {
    const result = probe.shared(() => transformSource.call(transformer, file, source, options));
    const via = formatVia({ project: transformer._config.tcmProject, options, async: false, wrapper: NO_WRAPPER });
    if (isOwn(file) && isChecked(file)) reportChecked({ file, via, code: result.code, wrapper: NO_WRAPPER });
    return result;
  };
}

/**
 * Follows the transformers of global set-up and teardown.
 * @param {import('./installed.cjs').Configuration} configuration
 */
async function followGlobalHooks({ globalConfig, configs }) {
  const hooks = [globalConfig, ...configs].flatMap(({ globalSetup, globalTeardown }) => [globalSetup, globalTeardown]);
  if (!hooks.some(Boolean)) return;
  const empty = await core('@jest/transform').createScriptTransformer({ ...configs[0], transform: [] });
  const prototype = Object.getPrototypeOf(empty);
  const { requireAndTranspileModule } = prototype;
  prototype.requireAndTranspileModule = function (/** @type {unknown[]} */ ...args) {
    if (hooks.includes(args[0])) followHook(this);
    return requireAndTranspileModule.apply(this, args);
  };
}

module.exports = { followGlobalHooks, followTransforms };
