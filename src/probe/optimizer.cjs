// Holds V8's optimizer back while this process starts (optimizer.h), unless the program has a say in it.
'use strict';

const { onBuiltin, replace } = require('./disguise.cjs');
const { before } = require('./inputs-channel.cjs');
const native = require('./native.cjs');

// Later ones have a cheap optimizer for code that is only warm.
const GAINS = /^v2[0-2]\./;
const OWN_SAY = /^--[\w-]*(natives|freeze-flags|turbo|maglev|prof|opt\b)/;

if (GAINS.test(process.version) && !process.execArgv.some((flag) => OWN_SAY.test(flag))) {
  if (native.isMainThread()) native.holdOptimizer();
  onBuiltin('v8', (v8) => replace(v8, 'setFlagsFromString', before(native.releaseOptimizer)));
}
//# sourceURL=tcm:probe/optimizer
