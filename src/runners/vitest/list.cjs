// Answers with the test files that Vitest would run.
'use strict';
const { answer, main } = require('../batch/channel.cjs');
const { openFollowed } = require('./configuration.cjs');

main(async () => {
  const { vitest, filters } = await openFollowed();
  const specifications = await vitest.getRelevantTestSpecifications(filters);
  return answer(specifications.map((/** @type {any} */ found) => found.moduleId));
});
