local check = require("check")
local code = require("tcm.code")
local lists = require("tcm.lists")
local syntax = require("tcm.host.syntax")

local cases = {}

local function digest(text)
  local tree = assert(syntax.parse(text))
  return tree:hash(0) .. table.concat(lists.map(tree:regions(), function(region) return region.hash end))
end

local function mentions(text)
  local tree = assert(syntax.parse(text))
  return table.concat(lists.map(tree:mentions(0), function(node) return tree:text(node) end), " ")
end

local function take(...)
  return table.concat(lists.map({ ... }, function(range) return string.pack("<I4I4I4I4", table.unpack(range)) end))
end

function cases.layout_does_not_count()
  for before, after in pairs {
    ["f(a,b)"] = "f( a, /* b */ b, );",
    ["x = 'a'"] = 'x = "a" // a',
    ["x = [1, 2]"] = "x = [\r\n  1,\r\n  2,\r\n]",
    ["function f() { return }"] = "function f() {\n  return;\n} // f",
  } do
    assert(digest(before) == digest(after), after)
  end
end

function cases.meaning_counts()
  for before, after in pairs {
    ["x = [1, 2]"] = "x = [1, , 2]",
    ["x = []"] = "x = [,]",
    ["x = 'a b'"] = "x = 'a  b'",
    ["x = '/* a */'"] = "x = '/* b */'",
    ["x = `${a} ${b}`"] = "x = `${a}  ${b}`",
    ["x = / a/"] = "x = /a/",
    ["a++\nb"] = "a\n++b",
    ["(a?.b).c"] = "a?.b.c",
    ["for (a;;) f()"] = "for (;a;) f()",
    ["function* f() { yield a }"] = "function* f() { yield /*\n*/ a }",
    ["class A { static a() {} }"] = "class A { static; a() {} }",
    ["if (a) { b } c"] = "if (a) { b; c }",
  } do
    assert(digest(before) ~= digest(after), after)
  end
end

function cases.inner_names_are_not_mentions()
  for text, wanted in pairs {
    ["function f(a, { b, [c]: d = e }, ...g) { a, b, d, g, h, arguments }"] = "c e h",
    ["function f(a = b) { var b }"] = "b",
    ["() => { { let a } a; { var b } b; arguments }"] = "a arguments",
    ["x = function a() { a }, class b { c() { b, c } }, a"] = "x c a",
    ["x = { [a](a) { a }, b, c: d }"] = "x a b d",
    ["try {} catch ({ a }) { a } a"] = "a",
    ["() => { for (const a of b) a; for (c in b); a; switch (d) { case 1: let d } }"] = "b c b a d",
    ["() => { { function a() {} } a }"] = "a",
    ["a: for (;;) { [b, { c }] = d; break a }"] = "b c d",
  } do
    check.equal(mentions(text), wanted, text)
  end
end

function cases.counts_are_in_utf16_and_must_fit_the_text()
  local tree = assert(syntax.parse('"😀é"; function f(a) { if (a) { b } }'))
  local script, called = { 0, 37, 1, 1 }, { 7, 37, 1, 1 }
  check.equal(tree:ran { take(script) }, {})
  check.equal(tree:ran { take(script, called, { 30, 35, 0, 0 }) }, { 1 })
  check.equal(tree:ran { take(script, { 7, 37, 1, 3 }) }, { 1, 2 }, "no block coverage")
  check.equal(tree:ran { take(script), take({ 7, 37, 0, 1 }, { 30, 35, 1, 0 }) }, { 1, 2 }, "resumed in a later take")
  check.equal(tree:ran { take(called) }, nil, "loaded before coverage began")
  check.equal(tree:ran { take(script, { 8, 36, 1, 1 }) }, nil, "another text")
end

function cases.a_text_past_the_limits_has_no_index()
  for text, why in pairs {
    [("["):rep(100000) .. ("]"):rep(100000)] = "it is nested too deeply",
    [(" "):rep(8 << 20) .. "a"] = "it is too large",
    ["let a: number = 1"] = "it does not parse",
    ["a = <b/>"] = "it is not plain JavaScript",
    ["\\u0061 = 1"] = "it spells a name with an escape",
  } do
    check.equal(select(2, syntax.parse(text)), why)
  end
end

function cases.exported_tests_are_the_functions_named_test()
  for _, text in ipairs {
    "export function testA() {}\nexport const testB = async () => {}, testData = [1]; export function helper() {}",
    "\239\187\191exports.testA = function () {}; exports.testB = within(() => {}); exports.testData = read();",
    "function testA() {} module.exports = { testA, async testB() {}, testData: 1 };",
    "export async function testA(): Promise<void> {}\r\nexport const testB = (): void => {};\n"
      .. "export const testData = 1;",
  } do
    check.equal(code.exported_tests(text), { "testA", "testB" }, text)
  end
end

function cases.a_definition_changes_its_own_hash_alone()
  local before = code.definitions("class A { m() { return 1 } } const B = () => 1")
  local after = code.definitions("class A { m() { return 2 } } const B = () => 1")
  local changed = {}
  for index, definition in ipairs(after) do
    changed[definition.name] = definition.hash ~= before[index].hash
  end
  check.equal(changed, { ["A#"] = false, ["A#m"] = true, B = false })
end

return cases
