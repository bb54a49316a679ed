// Runs a generated test in this process, with V8's coverage if that is asked for.
const inspector = require('node:inspector');
const vm = require('node:vm');

const session = new inspector.Session();
session.connect();
session.post('Profiler.enable');

let runs = 0;

// That the text of a function was read is for the probe to see, which is not here.
Function.prototype.toString = () => 'function';

function show(value) {
  if (typeof value === 'function') return `${value.name}/${value.length}`;
  return Array.isArray(value) ? `[${value.map(show)}]` : `${typeof value} ${value}`;
}

function loadCommonJs(files, name, folder, loaded = new Map()) {
  if (loaded.has(name)) return loaded.get(name).exports;
  const module = { exports: {} };
  loaded.set(name, module);
  const options = { filename: folder + name };
  const require = (specifier) => loadCommonJs(files, specifier.slice(2), folder, loaded);
  vm.compileFunction(files[name], ['exports', 'require', 'module'], options).call(
    module.exports,
    module.exports,
    require,
    module,
  );
  return module.exports;
}

async function loadEs(files, name, folder) {
  const loaded = {};
  const moduleOf = (file) => (loaded[file] ??= new vm.SourceTextModule(files[file], { identifier: folder + file }));
  await moduleOf(name).link((specifier) => moduleOf(specifier.slice(2)));
  await moduleOf(name).evaluate();
}

/** What the test puts out, or null if it fails. */
async function execute(files, name) {
  const output = [];
  let main;
  const before = new Set(Object.keys(globalThis));
  Object.assign(globalThis, { out: (value) => void output.push(show(value)), main: (given) => (main = given) });
  try {
    await (name.endsWith('.mjs') ? loadEs : loadCommonJs)(files, name, `run-${++runs}:`);
    await main();
  } catch {
    return null;
  } finally {
    for (const key of Object.keys(globalThis)) if (!before.has(key)) delete globalThis[key];
    delete Math.mark;
    delete Object.mark;
  }
  return output.join('\n');
}

function packed(functions) {
  return functions.flatMap(({ ranges, isBlockCoverage }) =>
    ranges.flatMap((range, index) => [
      range.startOffset,
      range.endOffset,
      range.count,
      index ? 0 : isBlockCoverage ? 1 : 3,
    ]),
  );
}

/** The output, and the take of each file that was loaded. */
async function observe(files, name) {
  session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  const output = await execute(files, name);
  const takes = {};
  session.post('Profiler.takePreciseCoverage', (error, { result }) => {
    for (const { url, functions } of result)
      if (url.startsWith(`run-${runs}:`)) takes[url.split(':')[1]] = packed(functions);
  });
  session.post('Profiler.stopPreciseCoverage');
  return { output, takes };
}

module.exports = { execute, observe };
