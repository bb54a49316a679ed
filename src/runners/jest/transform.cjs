// Answers with the JavaScript that Jest would give to V8 for each file, or with false where it would fail.
'use strict';
const { answer, main, transformRequest } = require('../batch/channel.cjs');
const { withoutCounters, withoutSourceMap } = require('../batch/texts.cjs');
const { core, runCommand } = require('./installed.cjs');
const { parseVia } = require('./wrapper.cjs');

/**
 * ts-jest's checker starts over for each file that it did not know of, so it is told of all beforehand.
 * @param {any} own a transformer of the project's
 * @param {string[]} files
 */
function checkTogether(own, files) {
  const { _createCompiler } = own;
  if (!_createCompiler) return;
  own._createCompiler = (/** @type {any} */ configs, /** @type {unknown} */ cache) => {
    const { parsedTsConfig, isTestFile } = configs;
    const asked = new Set(files);
    parsedTsConfig.fileNames = [...new Set([...parsedTsConfig.fileNames, ...asked])];
    configs.isTestFile = (/** @type {string} */ file) => !asked.has(file) && isTestFile.call(configs, file);
    return _createCompiler.call(own, configs, cache);
  };
}

main(() =>
  runCommand(async ({ configs }) => {
    const { via, files } = transformRequest();
    const { project, options, async, wrapper } = parseVia(via);
    const transformer = await core('@jest/transform').createScriptTransformer({ ...configs[project], cache: false });
    for (const { transformer: own } of transformer._transformCache.values()) checkTogether(own, files);
    const { instrument, ...syntax } = options;
    const all = { ...syntax, collectCoverage: instrument, collectCoverageFrom: [], coverageProvider: 'babel' };

    /** @param {string} file */
    async function compile(file) {
      const { code } = await transformer[async ? 'transformAsync' : 'transform'](file, all);
      return wrapper.join(withoutCounters(withoutSourceMap(code)));
    }
    return answer(await Promise.all(files.map((file) => compile(file).catch(() => false))));
  }),
);
