// Answers with the JavaScript that Vitest would give to V8 for each file, or with false where it would fail.
'use strict';
const { answer, main, transformRequest } = require('../batch/channel.cjs');
const { withoutCounters, withoutSourceMap } = require('../batch/texts.cjs');
const { open } = require('./open.cjs');
const { rememberEsbuild, rememberLastStep } = require('./steps.cjs');
const { TAIL, parseVia } = require('./wrapper.cjs');

main(async () => {
  const { via, files } = transformRequest();
  const { name, environment, instrumented, head } = parseVia(via);
  rememberEsbuild();
  const { api, vitest, major } = await open();
  rememberLastStep(vitest);
  const project = vitest.projects.find((/** @type {any} */ each) => each.name === name);
  if (instrumented) await vitest.initCoverageProvider();

  /** @param {string} url */
  const fetch = (url) =>
    major === 3
      ? project.vitenode.fetchModule(url, environment)
      : api.createMethodsRPC(project).fetch(url, undefined, environment);

  /** @param {string} file */
  async function compile(file) {
    const { code } = await fetch(`/@fs${file}`);
    return head + withoutCounters(withoutSourceMap(code)).replace(/^#!.*/, '') + TAIL;
  }
  return answer(await Promise.all(files.map((file) => compile(file).catch(() => false))));
});
