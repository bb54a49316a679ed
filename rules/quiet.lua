-- What a computed constant may use and still be quiet, which is to count only when it is read.
local tcm = require("tcm")

tcm.rule {
  name = "QUIET_GLOBALS",
  type = "set",
  help = "The globals that a quiet constant may use.",
  default = tcm.set([[
    undefined NaN Infinity isFinite isNaN parseFloat parseInt decodeURI decodeURIComponent encodeURI encodeURIComponent
    Object Array String Number Boolean BigInt Symbol RegExp Date Math JSON Reflect Proxy Intl Promise
    Map Set WeakMap WeakSet Error AggregateError EvalError RangeError ReferenceError SyntaxError TypeError URIError
    ArrayBuffer DataView Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array
    Float32Array Float64Array BigInt64Array BigUint64Array
  ]]),
}

tcm.rule {
  name = "PURE_PACKAGES",
  type = "set",
  help = "The packages and built-in modules that a quiet constant may call: they do nothing but return a value.",
  default = tcm.set("path querystring"),
}

tcm.rule {
  name = "OUTSIDE_MEMBERS",
  type = "set",
  help = "What reaches outside, or leads to a built-in, though its global is quiet. `*` stands for any name.",
  default = tcm.set([[
    Date Date.now Math.random Promise Promise.* Object.getPrototypeOf Reflect.getPrototypeOf
    *.__proto__ *.constructor *.callee *.caller *.__defineGetter__ *.__defineSetter__ *.stack
  ]]),
}
