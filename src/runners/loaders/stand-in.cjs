// What a load hook returns so that a file is compiled by the loaders before it, and not run.
'use strict';

/**
 * @param {string[]} urls the files that must not run
 * @param {string} url
 * @param {{ format?: string, source?: string | Uint8Array }} loaded what the loaders made of it
 */
module.exports = function standIn(urls, url, loaded) {
  if (!urls.includes(url.replace(/\?.*/, ''))) return loaded;
  const answer = { format: loaded.format ?? '', source: `${Buffer.from(loaded.source ?? '')}` };
  return { format: 'module', source: `export default ${JSON.stringify(answer)};`, shortCircuit: true };
};
