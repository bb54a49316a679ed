// Random expressions, statements and functions. A scope lists the names at hand, by what they hold. Each name ends in
// its rank, and code calls only what ranks below it, so that every program ends whatever is edited.
const { Part, Row, js } = require('./random.js');

const KINDS = ['values', 'variables', 'lists', 'tables', 'functions', 'classes', 'generators', 'promises'];

function within(scope, added) {
  const inner = { ...scope };
  for (const [key, more] of Object.entries(added)) inner[key] = KINDS.includes(key) ? [...scope[key], ...more] : more;
  return inner;
}

/** A lean program has little but constants and short functions, so that more of its top level is quiet. */
function codeMaker(random, isLean) {
  /** One of the choices whose names are at hand. Each is `[kind of name, (name) => code]`, or only the function. */
  function choose(scope, choices) {
    const usable = choices.filter((choice) => !Array.isArray(choice) || scope[choice[0]].length > 0);
    const choice = random.pick(usable);
    return Array.isArray(choice) ? choice[1](random.pick(scope[choice[0]])) : choice();
  }

  function leaf(scope) {
    return choose(scope, [
      () => random.below(3),
      () => random.pick(['0', '1', '"é😀"', "'s'", 'null', 'undefined', '`t`', '-1']),
      ['values', (name) => name],
      ['values', (name) => name],
      ['values', (name) => name],
      ['variables', (name) => name],
      ['lists', (name) => random.pick([`${name}.length`, `${name}[0]`, `${name}.join()`])],
      ['tables', (name) => `${name}.${random.pick(['a', 'b'])}`],
      ['functions', (name) => `${name}.${random.pick(['length', 'name', 'mark'])}`],
    ]);
  }

  /** What is quiet, but may throw or change state, and what is only nearly quiet. */
  function computed(scope, e) {
    const value = () => expression(scope, 0);
    return choose(scope, [
      () => js`(${value()} + ${value()})`,
      () => js`'x'.repeat(${value()})`,
      () => js`(${value()}).valueOf()`,
      () => random.pick([js`(Math.mark = ${value()})`, js`(JSON.constructor.mark = ${value()})`, value(), value()]),
      ['values', (name) => js`'x'.repeat(${name})`],
      ['functions', (name) => js`${name}(${e()})`],
      ['functions', (name) => js`${name}(${value()})`],
      ['variables', (name) => js`(${name} += ${value()})`],
      ['lists', (name) => js`${name}.push(${value()})`],
      ['tables', (name) => js`(${name}.a = ${value()})`],
      ['tables', (name) => js`${name}.b.push?.(${value()})`],
    ]);
  }

  function compound(scope, e) {
    if (isLean && random.chance(90)) return computed(scope, e);
    return choose(scope, [
      () => js`(${e()} ${random.pick(['+', '-', '<', '===', '&&', '||', '??', ','])} ${e()})`,
      () => js`(${e()} ${random.pick(['&&', '||'])} ${e()} ${random.pick(['&&', '||'])} ${e()})`,
      () => js`(${e()} ? ${e()} : ${e()} ? ${e()} : ${e()})`,
      () => js`\`<\${${e()}}>\``,
      () => js`${random.pick(['parseInt', 'String', 'isNaN', 'Math.abs', 'JSON.stringify'])}(${e()})`,
      () => js`[${e()}, ${e()}].map(${lambda(scope)}).join()`,
      () => js`[${e()}]?.[${e()}]?.[${e()}]`,
      () => (random.chance(30) ? js`out(${e()})` : js`(typeof ${random.pick(['h', 'k', 'w', 'parseInt'])})`),
      () => (scope.isAsync ? js`(box.v ${random.pick(['??=', '='])} await ${e()})` : e()),
      () => (random.chance(15) ? random.pick([js`(Math.mark = ${e()})`, 'Math.mark', 'globalThis.mark']) : e()),
      () => (scope.hasThis ? random.pick(['this?.a', 'this?.v1', 'this?.v2', js`(this.a = ${e()})`]) : e()),
      ['functions', (name) => js`${name}(${e()}, ${e()})`],
      ['functions', (name) => js`${name}(${e()})`],
      ['functions', (name) => (random.chance(20) ? js`(${name}.mark = ${e()})` : js`${name}(${e()})`)],
      ['variables', (name) => js`(${name} ${random.pick(['=', '+=', '||='])} ${e()})`],
      ['lists', (name) => js`${name}.${random.pick(['push', 'includes', 'unshift'])}(${e()})`],
      ['lists', (name) => `${name}.${random.pick(['pop()', 'reverse().length', 'sort()[0]'])}`],
      [
        'tables',
        (name) => random.pick([js`(${name}.a = ${e()})`, js`${name}.f(${e()})`, `Object.keys(${name}).join()`]),
      ],
      ['classes', (name) => js`new ${name}(${e()}).${random.pick(['a', 'g', js`m(${e()})`, js`n?.(${e()})`])}`],
      ['classes', (name) => js`${name}.${random.pick(['s', js`t?.(${e()})`])}`],
      ['generators', (name) => js`[...${name}(${e()})].join()`],
      ['promises', (name) => (scope.isAsync ? js`(await ${name}(${e()}))` : e())],
    ]);
  }

  function expression(scope, depth = 2) {
    const inner = () => expression({ ...scope, nesting: scope.nesting + 1 }, depth - 1);
    return new Part(() =>
      depth === 0 || scope.nesting > 6 || random.chance(35) ? leaf(scope) : compound(scope, inner),
    );
  }

  function lambda(scope) {
    const inner = within(scope, { values: ['x'], isAsync: false, isGenerator: false, inLoop: false });
    return random.chance(70) ? js`(x) => ${expression(inner, 1)}` : js`function (x) { ${block(inner, 0)} }`;
  }

  function control(scope, depth, e) {
    const b = (added = {}) => block(within(scope, added), depth - 1);
    const loop = { inLoop: true, values: ['i'] };
    return random.pick([
      () => js`if (${e()}) { ${b()} }`,
      () => js`if (${e()}) { ${b()} } else if (${e()}) out(${e()}); else { ${b()} }`,
      () => js`if (${e()}) return ${e()}\n`,
      () => js`if (${e()}) { ${b()} ${new Part(() => random.pick(['return;', 'throw 1;', 'return 1;', '']))} }`,
      () => js`for (let i = 0; i < 2 && ${e()}; i++) { ${b(loop)} }`,
      () => js`for (const i of [${e()}].filter(Boolean)) { ${b(loop)} }`,
      () => js`for (const i in ${random.pick(['{}', '{ a: 1 }'])}) { ${b(loop)} }`,
      () => js`{ let i = 0; while (i++ < ${random.below(3)}) { ${b(loop)} } }`,
      () => js`{ let i = 0; do { ${b(loop)} } while (i++ < 1); }`,
      () => js`switch (${e()}) { case ${e()}: ${b()} break; case 1: ${b()} default: ${b()} case ${e()}: ${b()} }`,
      () => js`try { ${b()} } catch (error) { ${b()} }`,
      () => js`try { if (${e()}) throw 1; ${b()} } catch { ${b()} } finally { ${b()} }`,
      () => js`{ const { a: y = ${e()}, [${e()}]: z } = { a: ${e()} }; ${b({ values: ['y', 'z'] })} }`,
    ])();
  }

  /** A declaration that hides a name from outside, and may be hoisted. */
  function hiding(scope, e) {
    const name = random.pick([...scope.values.filter((each) => /^\w+$/.test(each)), 'h', 'k', 'parseInt']);
    return random.pick([
      () => js`var ${name} = ${e()};`,
      () => js`var ${name};`,
      () =>
        random.pick([`const ${name} = 1;`, `function ${random.pick(['h', 'isNaN'])}(${random.pick(['', 'a'])}) {}`]),
      () => js`{ let ${name} = 2; out(${e()}); }`,
      () => (random.chance(25) ? js`let ${random.pick(['w', 'k'])} = ${e()};` : js`{ function h() { return 1; } }`),
    ])();
  }

  function statement(scope, depth) {
    const e = () => expression(scope);
    return new Part(() => {
      if (depth > 0 && random.chance(55)) return control(scope, depth, e);
      if (random.chance(8)) return hiding(scope, e);
      if (scope.inLoop && random.chance(20)) return js`if (${e()}) ${random.pick(['break', 'continue'])};`;
      if (scope.isGenerator && random.chance(50)) return js`yield ${e()};`;
      if (random.chance(25)) return js`return${random.chance(8) ? '\n' : ' '}${e()};`;
      return random.chance(scope.isQuiet ? 0 : 60) ? js`out(${e()});` : js`void ${e()};`;
    });
  }

  function block(scope, depth) {
    const make = () => statement({ ...scope, nesting: scope.nesting + 1 }, depth);
    return new Row(Array.from({ length: 1 + random.below(depth > 0 ? 3 : 2) }, make), make, '\n');
  }

  /** Parameters and a body. */
  function callable(scope, traits = {}) {
    const inner = within(scope, { values: ['p'], isQuiet: random.chance(50), nesting: 0, ...traits });
    const outer = { ...scope, isAsync: false };
    const parameters = new Part(() => random.pick(['p', 'p, q', 'p, ...q', js`p = ${expression(outer, 1)}`]));
    const result = () => (traits.hasThis && random.chance(50) ? 'JSON.stringify(this?.spare)' : expression(inner, 1));
    if (isLean) return js`(p) ${traits.isArrow ? '=> ' : ''}{ const box = {}; return ${new Part(result)}; }`;
    const box = traits.isAsync ? `const box = { v: ${random.pick([1, null])} };` : '';
    const body = js`{ ${box} ${block(inner, random.below(3))}\nreturn ${expression(inner)}; }`;
    return js`(${parameters}) ${traits.isArrow ? '=> ' : ''}${body}`;
  }

  return { callable, expression, lambda };
}

module.exports = { KINDS, codeMaker, within };
