// usage: node tests/bench/verify.js FOLDER
// `tcm verify` with no change, with ESLint as a kept stage, beside `eslint --cache` alone.
const fs = require('node:fs');
const path = require('node:path');
const { TCM, compare, copyOf, hyperfine, scratch, tcm } = require('./measure.js');

const LINT = `local tcm = require("tcm")

tcm.stage { name = "lint", run = function(ctx)
  ctx:exec { "eslint", ".", keep = true }
end }
`;

const root = copyOf(process.argv[2]);
fs.mkdirSync(path.join(root, '.tcm/rules'), { recursive: true });
fs.writeFileSync(path.join(root, '.tcm/rules/lint.lua'), LINT);
tcm(root, 'verify');
const eslint = `node_modules/.bin/eslint --cache --cache-location ${scratch()}/cache .`;
const [ms, peerMs] = hyperfine(root, 10, `${TCM} verify`, eslint);
compare(`\`tcm verify\` with ESLint, no change, ${path.basename(root)}`, ms, '`eslint --cache`', peerMs);
