// A hit in Jest's cache hides what the transformer would have read. So the codebase's own files go to layers of that
// cache, for which lua/tcm/batch/layers.lua accounts.
'use strict';
const { existsSync } = require('node:fs');
const path = require('node:path');
const { batchRequest, send } = require('../batch/channel.cjs');
const { isOwn, probe } = require('../batch/probe.cjs');

/** @type {string[] | undefined} */
let layers;

/**
 * @param {any} transformer Jest's
 * @param {(file: string) => boolean} isChecked its result depends on sources that were read unseen
 */
function cacheInLayers(transformer, isChecked) {
  const original = transformer._createCachedFilename.bind(transformer);
  transformer._createCachedFilename = (/** @type {string} */ file, /** @type {string} */ key) => {
    if (!isOwn(file)) return original(file, key);
    layers ??= batchRequest().layers ?? [];
    if (layers.length === 0 || isChecked(file)) return path.join(`${probe.settings.folder}`, 'jest', key);
    const places = layers.map((layer) => path.join(transformer._config.cacheDirectory, `tcm-${layer}`, key));
    const found = places.find((place) => existsSync(place));
    if (!found) send({ type: 'cached' });
    return found ?? places[0];
  };
}

module.exports = { cacheInLayers };
