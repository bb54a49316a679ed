local check = require("check")
local code = require("tcm.code")
local files = require("tcm.files")
local lists = require("tcm.lists")
local syntax = require("tcm.host.syntax")

local cases = {}

local function digest_of_tree(tree)
  return tree:hash(0) .. table.concat(lists.map(tree:regions(), function(region) return region.hash end))
end

local function digest(text) return digest_of_tree(assert(syntax.parse(text))) end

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
    [(" "):rep(16 << 20) .. "a"] = "it is too large",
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

function cases.many_texts_get_the_trees_that_each_gets_alone()
  local texts = {}
  for index = 1, 60 do
    local statement = index % 7 == 0 and "let let = (;" or ("if (a) f(() => %d);\n"):format(index)
    texts[index] = { text = statement:rep(100) }
  end
  local trees = syntax.parse_all(texts)
  for index, each in ipairs(texts) do
    check.equal(trees[index] and digest_of_tree(trees[index]), index % 7 ~= 0 and digest(each.text) or nil)
  end
end

function cases.a_saved_tree_comes_back_only_whole_and_for_its_text(folder)
  local text, file = "class A { m(a) { return a ? b : 1 } } let c = d", folder .. "/tree"
  check.equal(syntax.restore(text, file), nil)
  check.equal(assert(syntax.parse(text)):save(file), true)
  local restored = assert(syntax.restore(text, file))
  check.equal({ digest_of_tree(restored), #restored:mentions(0), #restored:declarations() }, { digest(text), 2, 2 })
  check.equal(syntax.restore((text:gsub("1", "2")), file), nil)

  local bytes = assert(files.read(file))
  for at = 1, #bytes, 13 do
    assert(files.write(file, bytes:sub(1, at - 1) .. string.char(bytes:byte(at) ~ 1) .. bytes:sub(at + 1)))
    check.equal(syntax.restore(text, file), nil, "changed at " .. at)
    assert(files.write(file, bytes:sub(1, at - 1)))
    check.equal(syntax.restore(text, file), nil, "cut at " .. at)
  end
end

return cases
