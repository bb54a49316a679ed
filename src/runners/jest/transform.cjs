// Answers with the JavaScript that Jest would give to V8 for each file, or with false where it would fail.
'use strict';
const { answer, main, transformRequest } = require('../batch/channel.cjs');
const { withoutCounters, withoutSourceMap } = require('../batch/texts.cjs');
const { core, runCommand } = require('./installed.cjs');
const { parseVia } = require('./wrapper.cjs');

main(() =>
  runCommand(async ({ configs }) => {
    const { via, files } = transformRequest();
    const { project, options, async, wrapper } = parseVia(via);
    const transformer = await core('@jest/transform').createScriptTransformer({ ...configs[project], cache: false });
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
