-- Splits a command's arguments into options and the rest.
local lists = require("tcm.lists")

local flags = {}

---@class Flag
---@field name string as it was spelt, with its dashes
---@field value? string
---@field words string[] as it was given

---Node's options that take a value, which may be the next word.
flags.NODE = require("tcm").set([[
  -C --conditions -e --eval -p --print -r --require --import --loader --experimental-loader --run
  --allow-fs-read --allow-fs-write --cpu-prof-dir --cpu-prof-interval --cpu-prof-name --diagnostic-dir --disable-proto
  --disable-warning --dns-result-order --env-file --env-file-if-exists --experimental-config-file
  --experimental-default-type --experimental-specifier-resolution --experimental-test-isolation --icu-data-dir
  --input-type --inspect-port --localstorage-file --max-http-header-size --openssl-config --redirect-warnings
  --test-concurrency --test-coverage-branches --test-coverage-exclude --test-coverage-functions --test-coverage-include
  --test-coverage-lines --test-global-setup --test-isolation --test-name-pattern --test-random-seed --test-reporter
  --test-reporter-destination --test-rerun-failures --test-shard --test-skip-pattern --test-timeout --title
  --tls-cipher-list --tls-keylog --unhandled-rejections --watch-path
]])

---@param words string[]
---@param takes_value table<string, true>
---@param stops? boolean the first word that is no option ends the options, as for `node`
---@return Flag[] options
---@return string[] rest
function flags.parse(words, takes_value, stops)
  local options, rest, index = {}, {}, 1
  while words[index] and words[index] ~= "--" do
    local word = words[index]
    if word:find("^%-.") then
      local name, value = word:match("^([^=]*)=(.*)")
      local apart = not name and takes_value[word] and words[index + 1] or nil
      options[#options + 1] = { name = name or word, value = value or apart, words = { word, apart } }
      index = index + #options[#options].words
    elseif stops then
      return options, table.move(words, index, #words, 1, rest)
    else
      rest[#rest + 1], index = word, index + 1
    end
  end
  return options, table.move(words, index + 1, #words, #rest + 1, rest)
end

---The options with one of these names.
---@param options Flag[]
---@param ... string
---@return Flag[]
function flags.named(options, ...)
  local names = lists.set { ... }
  return lists.filter(options, function(option) return names[option.name] end)
end

---The values of the options with one of these names. A switch has the value "".
---@param options Flag[]
---@param ... string
---@return string[]
function flags.values(options, ...)
  return lists.map(flags.named(options, ...), function(option) return option.value or "" end)
end

---The value of the last option with one of these names.
---@param options Flag[]
---@param ... string
---@return string?
function flags.value(options, ...) return table.remove(flags.values(options, ...)) end

---@param options Flag[]
---@return string[]
function flags.words(options)
  return lists.concat(table.unpack(lists.map(options, function(option) return option.words end)))
end

return flags
