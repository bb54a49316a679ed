// edits.js [EDITS] [SEED]: edits random programs at random. Whenever tcm would keep a test's result, really running
// the test must give the output that it gave before. Node needs --experimental-vm-modules.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const readline = require('node:readline');
const { verdictOf } = require('../../src/check/check.cjs');
const { TCM } = require('../support/project.js');
const { execute, observe } = require('./execute.js');
const { program } = require('./programs.js');
const { Random, Row, print } = require('./random.js');

const EDITS_A_PROGRAM = 25;

const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'tcm-edits-')));
fs.writeFileSync(path.join(root, 'package.json'), '{}');
const oracle = spawn(`${TCM}-lua`, [path.join(__dirname, 'oracle.lua'), root], { stdio: ['pipe', 'pipe', 'inherit'] });
const answers = readline.createInterface({ input: oracle.stdout })[Symbol.asyncIterator]();
const counts = { edits: 0, kept: 0, rerun: 0, changed: 0, unproven: 0, whole: 0, wrong: 0 };
const written = {};

async function ask(request) {
  oracle.stdin.write(`${JSON.stringify(request)}\n`);
  return JSON.parse((await answers.next()).value);
}

function write(sources) {
  const files = Object.fromEntries(sources.map(({ name, content }) => [name, print(content)]));
  for (const [name, text] of Object.entries(files)) {
    if (written[name] !== text) fs.writeFileSync(path.join(root, name), (written[name] = text));
  }
  return files;
}

/** Edits one part, and returns what undoes that. The top level has few parts, so it is given more than its share. */
function editOne(random, modules) {
  const parts = [];
  print(random.pick(modules).content, parts);
  const top = parts.find((part) => part instanceof Row);
  const definitions = top.content.filter((item) => parts.includes(item));
  const part = random.pick(
    random.pick([
      parts,
      parts,
      parts,
      parts,
      [top],
      [top],
      [top, ...definitions],
      [parts.findLast((each) => each instanceof Row)],
    ]),
  );
  const { content } = part;
  part.edit(random);
  return () => (part.content = content);
}

function report(seed, test, before, after) {
  counts.wrong++;
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tcm-wrong-'));
  for (const [side, files] of Object.entries({ before, after })) {
    fs.mkdirSync(path.join(folder, side));
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, side, name), text);
  }
  console.error(`${test} of program ${seed} was kept wrongly: see ${folder}`);
}

async function tryProgram(seed) {
  const random = new Random(seed);
  const { modules, tests } = program(random);
  const before = write([...modules, ...tests]);
  const passes = [];
  for (const { name } of tests) {
    const { output, takes } = await observe(before, name);
    if (output === null) continue;
    counts.whole += (await ask({ test: name, takes })).whole;
    passes.push({ name, output });
  }

  for (let round = 0; passes.length > 0 && round < EDITS_A_PROGRAM; round++) {
    const undo = Array.from({ length: random.pick([1, 1, 1, 2, 3]) }, () => editOne(random, modules));
    const after = write([...modules, ...tests]);
    const judgements = await ask({ tests: passes.map(({ name }) => name) });
    counts.edits++;
    const scouts = {};
    for (const [index, { holds, checks = [], is_all }] of judgements.entries()) {
      if (holds && checks.length === 0) continue;
      const { name, output } = passes[index];
      const verdicts = await Promise.all(checks.map(verdictOf));
      const now = await execute(after, name);
      let isKept = holds && !verdicts.includes('broken');
      if (isKept && !is_all) {
        // The first such test runs, and vouches for the others if it passes.
        counts.unproven++;
        isKept = checks.every((check) => scouts[check.path]);
        for (const check of checks) scouts[check.path] ??= now !== null;
      }
      counts[isKept ? 'kept' : 'rerun']++;
      if (now !== output) counts.changed++;
      if (isKept && now !== output) report(seed, name, before, after);
    }
    for (const step of undo.reverse()) step();
  }
}

async function main(edits = 500, firstSeed = 1) {
  process.on('unhandledRejection', () => {}); // of generated code
  try {
    for (let seed = firstSeed; counts.edits < edits; seed++) await tryProgram(seed);
    console.log(JSON.stringify(counts));
    process.exitCode = counts.wrong > 0 ? 1 : 0;
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
  oracle.stdin.end();
  oracle.on('close', () => fs.rmSync(root, { recursive: true }));
}

main(...process.argv.slice(2).map(Number));
