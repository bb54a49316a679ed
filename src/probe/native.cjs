// What the preloaded library offers to JavaScript (binding.c).
'use strict';

/**
 * @typedef {object} Native
 * @property {() => boolean} isMainThread
 * @property {(threadId: number, report: () => boolean) => void} attach Has `report` called before this thread is
 *   stopped from outside, even in a busy loop. It returns false to put that off until `serve`.
 * @property {() => void} detach
 * @property {() => void} serve Reports and stands still now, if this thread was asked to.
 * @property {(threadId: number) => void} halt Has a worker report and stand still. It must be terminated next.
 * @property {() => void} haltAll Likewise for all other threads.
 * @property {() => void} holdOptimizer
 * @property {() => void} releaseOptimizer
 * @property {(text: string) => string} hash
 */

/** @type {Native} */
module.exports = /** @type {any} */ (process)._linkedBinding('tcm_probe');
//# sourceURL=tcm:probe/native
