// Tells a runner's own calls from those of the project's code.
'use strict';

/**
 * The file whose code made the running call of `callee`.
 * @param {Function} callee
 */
function callerOf(callee) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, {
    stackTraceLimit: 3,
    prepareStackTrace: (/** @type {unknown} */ _, /** @type {unknown} */ frames) => frames,
  });
  /** @type {{ stack: NodeJS.CallSite[] }} */
  const holder = { stack: [] };
  Error.captureStackTrace(holder, callee);
  const files = holder.stack.map((frame) => frame.getFileName() ?? '');
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return files.find((file) => file && !file.includes('/node_modules/graceful-fs/')) ?? '';
}

module.exports = { callerOf };
