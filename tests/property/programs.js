// A random program: three modules that import each other, and tests that use them, as CommonJS or as ES modules.
const { KINDS, codeMaker, within } = require('./code.js');
const { Part, Row, js } = require('./random.js');

const EMPTY = { ...Object.fromEntries(KINDS.map((kind) => [kind, []])), nesting: 0 };

function program(random) {
  const isLean = random.chance(60);
  const { callable, expression, lambda } = codeMaker(random, isLean);
  const isEs = random.chance(45);
  const extension = isEs ? 'mjs' : 'cjs';
  let rank = 0;

  function classBody(scope) {
    const method = () => callable(scope, { hasThis: true });
    const extra = () =>
      new Part(() =>
        random.pick([
          () => js`n${method()}`,
          () => js`static t${method()}`,
          () => js`a = ${expression(scope)};`,
          () => js`static s = ${expression(scope, random.below(2))};`,
          () => js`get g() { return ${expression(scope)}; }`,
          () => js`[${expression(scope, 0)}]() {}`,
          () => js`static { void ${expression(scope, 1)}; }`,
        ])(),
      );
    return js`{ m${method()}\n${new Row([extra(), extra()], extra, '\n')} }`;
  }

  const DEFINITIONS = {
    values: (name, scope) =>
      js`${random.chance(90) ? 'const' : 'var'} ${name} = ${expression(scope, random.below(3))};`,
    variables: (name, scope) => js`let ${name} = ${expression(scope, random.below(2))};`,
    lists: (name, scope) =>
      scope.lists.length > 0 && random.chance(30)
        ? js`const ${name} = ${random.pick(scope.lists)}${random.pick(['', '.sort()', '.slice()'])};`
        : js`const ${name} = [${expression(scope, 0)}, ${expression(scope, random.below(2))}];`,
    tables: (name, scope) =>
      js`const ${name} = { a: ${expression(scope, random.below(2))}, b: ${random.pick([1, ...scope.lists])}, f: ${lambda(scope)} };`,
    functions: (name, scope) =>
      random.pick([
        () => js`function ${name}${callable(scope, { hasThis: random.chance(30) })}`,
        () => js`const ${name} = ${callable(scope, { isArrow: true })};`,
        () => js`const ${name} = ((n) => ${callable(within(scope, { variables: ['n'] }), { isArrow: true })})(0);`,
      ])(),
    classes: (name, scope) =>
      js`class ${name} ${scope.classes.length > 0 ? `extends ${random.pick(scope.classes)} ` : ''}${classBody(scope)}`,
    generators: (name, scope) => js`function* ${name}${callable(scope, { isGenerator: true })}`,
    promises: (name, scope) => js`async function ${name}${callable(scope, { isAsync: true })}`,
  };

  /** An import of some of a module's exports, and the scope that it gives. */
  function importOf(module, scope) {
    const specifier = JSON.stringify(`./${module.name}`);
    const space = `space${rank++}`;
    const isWhole = random.chance(45);
    const taken = module.exported.filter(() => isWhole || random.chance(70));
    for (const { kind, name } of taken)
      scope = within(scope, { [kind === 'variables' ? 'values' : kind]: [isWhole ? `${space}.${name}` : name] });
    const more = () => `${random.pick([...module.exported, { name: 'spare' }]).name}${isEs ? ' as' : ':'} u${rank++}`;
    const names = js`{ ${new Row(
      taken.map(({ name }) => name),
      more,
      ', ',
    )} }`;
    const code = isEs
      ? js`import ${isWhole ? `* as ${space}` : names} from ${specifier};`
      : js`const ${isWhole ? space : names} = require(${specifier});`;
    const whole = [`Object.keys(${space}).join()`, `JSON.stringify(${space})`, `${space}.spare`];
    return { code, scope: isWhole && random.chance(30) ? within(scope, { values: [random.pick(whole)] }) : scope };
  }

  function exportsOf(exported, scope, imported) {
    const names = exported.map(({ name }) => name);
    const spare = () => expression(scope, random.below(2));
    const spares = random.chance(50) ? [js`spare: ${spare()}`] : [];
    if (isEs) {
      const stars = imported.filter(() => random.chance(30)).map(({ name }) => `export * from "./${name}";`);
      const another = () => `${random.pick(names)} as ${random.pick(['spare', 'default', 'v1', 'v2'])}`;
      return js`export { ${new Row(names, another, ', ')} };${stars}`;
    }
    if (random.chance(50))
      return js`module.exports = { ${new Row([...names, ...spares], () => js`spare: ${spare()}`, ', ')} };`;
    const lines = names.map((name) => `exports.${name} = ${name};`);
    return new Row(lines, () => js`exports.${random.pick(['spare', ...names])} = ${spare()};`, '\n');
  }

  function moduleOf(name, imported) {
    let scope = EMPTY;
    const items = [];
    const exported = [];
    for (const module of imported) {
      const made = importOf(module, scope);
      items.push(made.code);
      scope = made.scope;
    }
    for (let count = (isLean ? 3 : 5) + random.below(5); count > 0; count--) {
      const kind = random.pick([
        ...(isLean ? ['variables', 'tables'] : KINDS),
        'values',
        'values',
        'values',
        'functions',
        'functions',
        'lists',
      ]);
      const [before, defined] = [scope, `${kind[0]}${rank++}`];
      items.push(new Part(() => DEFINITIONS[kind](defined, before)));
      if (random.chance(8)) items.push(js`out(${expression(scope, 1)});`);
      if (random.chance(70) || exported.length === 0) exported.push({ kind, name: defined });
      scope = within(scope, { [kind]: [defined] });
    }
    const addition = () =>
      random.pick([
        () => DEFINITIONS.values(`v${rank++}`, scope),
        () => DEFINITIONS.values(`v${rank++}`, scope),
        () => DEFINITIONS.lists(`l${rank++}`, scope),
        () => DEFINITIONS.classes(`c${rank++}`, scope),
        () => DEFINITIONS.functions(`f${rank++}`, scope),
        () => `function ${random.pick(['parseInt', 'h', 'isNaN'])}() { return 7; }`,
        () => js`if (${expression(scope, 0)}) { var k = ${expression(scope, 1)}; }`,
        () => '"use strict";',
      ])();
    const strict = !isEs && random.chance(50) ? '"use strict";\n' : '';
    const content = js`${strict}${new Row(items, addition, '\n')}\n${exportsOf(exported, scope, imported)}\n`;
    return { name: `${name}.${extension}`, content, exported };
  }

  function testOf(name, modules) {
    const { code, scope } = importOf(random.pick(modules), EMPTY);
    const inner = { ...scope, isAsync: true };
    const step = () => js`try { out(${expression(inner, 2)}); } catch (error) { out(error?.name); }`;
    const probe = () =>
      `out(${random.pick([...scope.values, ...scope.lists, ...scope.functions.map((each) => `${each}(1)`)]) ?? 0});`;
    const steps = isLean ? `${probe()} ${probe()} out([Math.mark, Object.mark]);` : js`${step()}\n${step()}\n${step()}`;
    return { name: `${name}.${extension}`, content: js`${code}\nmain(async () => { const box = {};\n${steps} });\n` };
  }

  const low = moduleOf('low', []);
  const middle = moduleOf('middle', [low]);
  const high = moduleOf('high', random.chance(50) ? [middle] : [low, middle]);
  if (random.chance(isLean ? 30 : 10)) low.content.unshift(isEs ? 'import "./high.mjs";' : 'require("./high.cjs");');
  const modules = [low, middle, high];
  return { isEs, modules, tests: ['one', 'two', 'three', 'four'].map((name) => testOf(name, modules)) };
}

module.exports = { program };
