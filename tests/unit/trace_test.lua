local check = require("check")
local lists = require("tcm.lists")
local manifest = require("tcm.kinds.manifest")
local trace = require("tcm.trace")

local cases = {}

local PRELUDE = [[
  const fs = require("fs"), probe = require(process.env.TCM_PROBE), { execSync } = require("child_process");
]]

local function open(folder, contents)
  check.write(folder, lists.merge({ ["package.json"] = "{}" }, contents))
  return require("tcm.codebase").open(folder)
end

local function traced(codebase, script)
  local done = trace.run(codebase, { argv = { "node", "-e", PRELUDE .. script }, cwd = codebase.root, depth = "none" })
  check.equal(done.exit.ok, true, done.exit.output)
  return done
end

local function texts_read(observation)
  local read = lists.map(
    observation.inputs,
    function(input) return input.kind == "content" and input.name:match("^(%a+)%.txt$") or nil end
  )
  table.sort(read)
  return table.concat(read, " ")
end

function cases.reads_belong_to_the_open_sections_and_children_inherit_them(folder)
  local texts = {}
  for name in ("outside both one child two shared hidden"):gmatch("%a+") do
    texts[name .. ".txt"] = name
  end
  local codebase <close> = open(folder, texts)
  local done <close> = traced(
    codebase,
    [[
    fs.readFileSync("outside.txt");
    fs.writeFileSync("made.txt", "");
    probe.begin("1");
    for (const name of ["both", "one", "made"]) fs.readFileSync(`${name}.txt`);
    execSync("cat child.txt");
    probe.shared(() => fs.readFileSync("shared.txt"));
    probe.begin("2");
    for (const name of ["both", "two"]) fs.readFileSync(`${name}.txt`);
    probe.unseen(() => fs.readFileSync("hidden.txt"));
    probe.end();
  ]]
  )
  check.equal(texts_read(done:outside()), "outside shared")
  check.equal(texts_read(done:inside("1")), "both child one")
  check.equal(texts_read(done:observe("2")), "both outside shared two")
  check.equal(texts_read(done:observe()), "both child one outside shared two")
end

function cases.outputs_are_what_is_left_or_gone(folder)
  local codebase <close> = open(folder, { ["dist/old.js"] = "", log = "" })
  local done <close> = traced(
    codebase,
    [[
    fs.mkdirSync("draft/deep", { recursive: true });
    fs.writeFileSync("draft/deep/new.js", "");
    fs.rmSync("dist", { recursive: true });
    fs.renameSync("draft", "dist");
    fs.appendFileSync("log", "x");
    execSync("echo > /dev/null; echo > passing; rm passing");
  ]]
  )
  local observation = done:observe()
  check.equal(observation.outputs, { "dist", "dist/deep", "dist/deep/new.js", "dist/old.js", "log" })
  check.equal(observation.doubts, {})
end

function cases.a_lost_log_is_a_doubt(folder)
  local codebase <close> = open(folder)
  local done <close> = traced(codebase, "fs.rmSync(process.env.TCM_TRACE + '/log')")
  check.equal(done:observe().doubts[1], { reason = "overflow" })
end

function cases.a_field_of_a_manifest_is_its_text_without_layout(folder)
  local codebase <close> = open(folder)
  local function answer(text, key)
    check.write(folder, { ["other.json"] = text })
    local detail = manifest.field(key)
    local stamp = codebase.world:stamp("content", "other.json")
    return (manifest.answers(codebase, "other.json", stamp, { detail }) or {})[detail]
  end
  local plain = answer([[{"a":{"x":[1,"}, \\"],"y":"\""},"b":1}]], "a")
  check.equal(#plain, 16)
  check.equal(answer('{ "a": 0, "b": 2,\r\n "\\u0061" : { "x": [ 1, "}, \\\\" ], "y": "\\"" } }', "a"), plain)
  check.equal(answer([[{"a":{"y":"\"","x":[1,"}, \\"]}}]], "a") == plain, false, "order")
  check.equal(answer([[{"a":{"x":[1,"},\\"],"y":"\""}}]], "a") == plain, false, "a space in a string")
  check.equal(answer('{"a":null}', "a") == answer("{}", "a"), false, "absence")
  check.equal(answer('{"a":1,}', "a"), nil)
  check.equal(answer("[]", "a"), nil)
end

return cases
