// Answers with the test files that Vitest would run, and whether it would report their coverage.
'use strict';
const { answer, main } = require('../batch/channel.cjs');
const { follow, openFollowed } = require('./configuration.cjs');

main(async () => {
  follow();
  const { vitest, filters } = await openFollowed();
  const specifications = await vitest.getRelevantTestSpecifications(filters);
  const files = specifications.map((/** @type {any} */ found) => found.moduleId);
  const types = specifications.flatMap((/** @type {any} */ found) =>
    found.pool === 'typescript' ? found.moduleId : [],
  );
  return answer({ files, types, coverage: vitest.config.coverage.enabled });
});
