-- embed.lua OUTPUT FILE...: writes the C source of the tables in src/host/embedded.h.
-- The bytes go into one file beside it, which the assembler includes.

local output = arg[1]
local blob, size = {}, 0
local rows = { embedded_modules = {}, embedded_assets = {} }
local bindings = {}

---@param path string
---@return string
local function read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

---@param path string
---@param text string
local function write(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
end

---@param list string[]
---@param name string
---@param bytes string
local function embed(list, name, bytes)
  list[#list + 1] = ('  {"%s", %d, %d},\n'):format(name, size, #bytes)
  blob[#blob + 1] = bytes
  size = size + #bytes
end

for index = 2, #arg do
  local path = arg[index]
  if path:find("%.c$") then
    bindings[#bindings + 1] = path:match("lua_([%w_]+)%.c$")
  elseif path:find("%.lua$") and not path:find("^lua/tcm/meta/") then
    local source = path:gsub("^/.*/", "")
    local name = source:gsub("^lua/", ""):gsub("%.lua$", ""):gsub("/init$", ""):gsub("/", ".")
    embed(rows.embedded_modules, name, string.dump(assert(load(read(path), "@" .. source))))
  else
    embed(rows.embedded_assets, path:gsub("^src/", ""):gsub("^lua/tcm/", ""):gsub("^/.*/", "probe/"), read(path))
  end
end

local bytes = table.concat(blob)
write(output .. ".bin", bytes)

local lines = {
  '#include "host/embedded.h"\n',
  -- Names this build, and makes a compiler cache see that the included bytes changed.
  ('const char embedded_digest[] = "%s";\n'):format(assert(io.popen("sha256sum <'" .. output .. ".bin'")):read(32)),
  '__asm__(".section .rodata\\n.globl embedded_bytes\\nembedded_bytes:\\n"\n',
  ('  ".inc" "bin \\"%s.bin\\"\\n.text");\n'):format(output),
}
for _, name in ipairs { "embedded_modules", "embedded_assets" } do
  lines[#lines + 1] = ("const Embedded %s[] = {\n%s  {0},\n};\n"):format(name, table.concat(rows[name]))
end
for _, name in ipairs(bindings) do
  lines[#lines + 1] = ("int luaopen_tcm_host_%s(lua_State *L);\n"):format(name)
end
lines[#lines + 1] = "const luaL_Reg host_modules[] = {\n"
for _, name in ipairs(bindings) do
  lines[#lines + 1] = ('  {"tcm.host.%s", luaopen_tcm_host_%s},\n'):format(name, name)
end
lines[#lines + 1] = "  {0},\n};\n"
write(output, table.concat(lines))
