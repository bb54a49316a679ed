// tcm trusts V8's count at the start of a function or branch. Random programs with a marker at each such place show that
// this Node counts every one that ran, and none that did not. SEED chooses other programs.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { covered } = require('./support/covered.js');
const { seeded } = require('./support/processes.js');
const { project } = require('./support/project.js');

const PROGRAMS = 120;
const SEED = Number(process.env.SEED ?? 1);

/** Writes programs that call `hit(n)` at each trusted place, and choose their way by `flip()`. */
function generator(fraction) {
  const random = (count) => Math.floor(fraction() * count);
  let markers = 0;
  const pick = (choices) => choices[random(choices.length)]();
  const hit = () => `hit(${markers++})`;
  const arm = (scope) => `(${hit()}, ${expression(deeper(scope))})`;
  const deeper = (scope, changes) => ({ ...scope, depth: scope.depth + 1, ...changes });
  const body = (scope, changes) => `{ ${hit()}; ${statements(deeper(scope, changes))} }`;
  const inner = (scope, kind) => body(scope, { loop: false, async: false, generator: false, ...kind });

  function expression(scope) {
    if (scope.depth > 4) return 'flip()';
    return pick([
      () => 'flip()',
      () => `(flip() ? ${arm(scope)} : ${arm(scope)})`,
      () => `(flip() && ${arm(scope)})`,
      () => `(flip() || ${arm(scope)})`,
      () => `((flip() || null) ?? ${arm(scope)})`,
      () => `maybe(() => ${inner(scope)})`,
      () => `maybe(() => ${arm({ ...scope, async: false, generator: false })})`,
      () => `maybe(async () => ${inner(scope, { async: true })})?.catch(() => {})`,
      () => `drain(function* () ${inner(scope, { generator: true })})`,
      () => `maybe(new (class { a = flip(); static b = flip(); m() ${inner(scope)} })().m)`,
      () => (scope.async ? `(box().a ??= await flip())` : 'risk()'),
      () => (scope.async ? `(await flip())` : scope.generator ? `(yield)` : 'risk()'),
    ]);
  }

  function statement(scope) {
    const loop = () => body(scope, { loop: true });
    const arms = () =>
      [0, 1].map((n) => `case ${n}: ${hit()}; ${statements(deeper(scope))} ${random(2) ? 'break;' : ''}`);
    if (scope.depth > 3) return `${expression(scope)};`;
    return pick([
      () => `${expression(scope)};`,
      () => `if (${expression(deeper(scope))}) ${body(scope)}`,
      () => `if (flip()) ${body(scope)} else ${body(scope)}`,
      () => `if (flip()) ${hit()}; else if (flip()) ${hit()}; else ${hit()};`,
      () => `for (let i = 0; i < 2 && flip(); i++) ${loop()}`,
      () => `for (const item of flip() ? [] : [0, 1]) ${loop()}`,
      () => `for (const key in box()) ${loop()}`,
      () => `while (flip()) ${loop()}`,
      () => `do ${loop()} while (flip());`,
      () => `switch (flip() + flip()) { ${arms().join(' ')} default: ${hit()}; }`,
      () => `try { risk(); ${statements(deeper(scope))} } catch ${body(scope)}`,
      () => `try { ${statements(deeper(scope))} } finally ${body(scope)}`,
      () => `if (flip()) { ${hit()}; ${['return;', 'throw 0;', 'break;', 'continue;'][random(scope.loop ? 4 : 2)]} }`,
    ]);
  }

  const statements = (scope) => Array.from({ length: 1 + random(2) }, () => statement(scope)).join(' ');
  return () => `module.exports = async () => ${body({ depth: -1, async: true })};`;
}

// Each round is a section, so that later takes are checked too. Some programs get hot enough to be optimized, some are
// still waiting when their section ends, and the last round ends in process.exit.
const MAIN = `const probe = require(process.env.TCM_PROBE);
  const hits = [];
  let state = ${SEED};
  const next = () => (state = (Math.imul(state, 1103515245) + 12345) >>> 0) / 2 ** 32;
  Object.assign(globalThis, {
    hit: (n) => void hits.at(-1).add(n),
    flip: () => +(next() < 0.45),
    box: () => (flip() ? {} : { a: 1 }),
    risk() { if (next() < 0.2) throw 0; },
    maybe: (f) => (flip() ? f() : undefined),
    drain(make) { for (const _ of make()) if (flip()) break; },
  });
  const programs = Array.from({ length: ${PROGRAMS} }, (_, n) => require('./p' + n + '.js'));
  (async () => {
    for (const round of ['first', 'hot', 'last']) {
      probe.begin(round);
      hits.push(new Set());
      for (let n = 0; round === 'hot' && n < 4000; n++) await programs[n % 4]().catch(() => {});
      gc();
      for (const program of programs) program().catch(() => {});
      await 0;
    }
    require('node:fs').writeFileSync('hits.json', JSON.stringify(hits.map((set) => [...set])));
    process.exit();
  })();`;

const ROUNDS = ['first', 'hot', 'last'];

/** Runs the programs, and says of each marker in each round whether it has run so far, and whether V8 counted it. */
function judge(t, depth) {
  const generate = generator(seeded(SEED));
  const programs = Object.fromEntries(Array.from({ length: PROGRAMS }, (_, n) => [`p${n}.js`, generate()]));
  const p = project(t, { ...programs, 'main.js': MAIN });
  const run = covered(p, ['--expose-gc', 'main.js'], { depth, sections: ROUNDS });
  assert.ok(run.ok, run.output);
  const hits = JSON.parse(p.read('hits.json'));
  const verdicts = ROUNDS.flatMap((round, index) => {
    const soFar = new Set(hits.slice(0, index + 1).flat());
    return Object.entries(programs).flatMap(([name, text]) =>
      [...text.matchAll(/hit\((\d+)\)/g)].map(([marker, n]) => ({
        ran: soFar.has(Number(n)),
        counted: run.sections[round].ran(name, marker),
        place: `${marker} in the ${round} round of\n${text}`,
      })),
    );
  });
  assert.ok(verdicts.filter(({ ran }) => ran).length > 500 && verdicts.filter(({ counted }) => !counted).length > 100);
  return verdicts;
}

test(`by blocks, V8 counts exactly the trusted places that ran (seed ${SEED})`, (t) => {
  for (const { ran, counted, place } of judge(t, 'blocks')) assert.equal(counted, ran, place);
});

test(`by functions, it counts at least those (seed ${SEED})`, (t) => {
  for (const { ran, counted, place } of judge(t, 'functions')) assert.ok(counted || !ran, place);
});
