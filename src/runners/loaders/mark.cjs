// Preloaded into a test: tells the probe which scripts transform.cjs can make again.
'use strict';

const TYPESCRIPT = /\.[cm]?ts(\?.*)?$/;

const { TCM_PROBE, TCM_LOADER } = process.env;
if (TCM_PROBE) {
  require(TCM_PROBE).transformedBy(
    /** @type {(url: string, hooked: boolean) => string | undefined} */
    (url, hooked) => TCM_LOADER || (TYPESCRIPT.test(url) && !hooked ? 'node' : undefined),
  );
}
