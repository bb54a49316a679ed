// Answers with the test files of a Vitest that tcm can't follow, by whichever of its ways to ask that one has.
'use strict';
const { answer, main } = require('../batch/channel.cjs');
const { open } = require('./open.cjs');

main(async () => {
  const { vitest, filters } = await open();
  const found = await (vitest.globTestSpecifications ?? vitest.globTestFiles).call(vitest, filters);
  return answer(found.map((/** @type {any} */ each) => each.moduleId ?? each[1]));
});
