-- Kept runs as rows. Each subject, answer and dependency is stored once, and runs refer to them by id.
-- Every function here is called in a transaction.
local dependencies = require("tcm.dependencies")
local hash = require("tcm.host.hash")
local ids = require("tcm.host.ids")
local lists = require("tcm.lists")

local rows = {}

local WEAK_KEYS = { __mode = "k" }

---@param connection Connection
---@param table_name string
---@param behaviour? metatable
---@return table
local function known(connection, table_name, behaviour)
  connection.known[table_name] = connection.known[table_name] or setmetatable({}, behaviour)
  return connection.known[table_name]
end

---A short index for finding a row by its fields, which are then compared in full.
---@param key string
---@return integer
local function digest_of(key) return (string.unpack("<i6", hash.of(key))) end

---@param db Database
---@param kind string
---@param name string
---@return integer
local function subject_id(db, kind, name)
  kind = dependencies.kinds[kind].stamped_as or kind
  return db:get("SELECT id FROM subjects WHERE name = ? AND kind = ?", name, kind)
    or db:run("INSERT INTO subjects (name, kind) VALUES (?, ?)", name, kind)
end

local FIND_ANSWER = "SELECT id FROM answers WHERE digest = ? AND question = ? AND answer = ?"
local ADD_ANSWER = "INSERT INTO answers (digest, question, answer) VALUES (?, ?, ?)"

---@param connection Connection
---@param details table<string, string>
---@return string packed
local function answer_ids(connection, details)
  -- Runs that read a module alike share its details.
  local packed = known(connection, "packed_answers", WEAK_KEYS)
  if packed[details] then return packed[details] end
  local db, found, list = connection.db, known(connection, "answer_ids"), {}
  for question, answer in pairs(details) do
    local key = answer .. question
    if not found[key] then
      local digest = digest_of(key)
      found[key] = db:get(FIND_ANSWER, digest, question, answer) or db:run(ADD_ANSWER, digest, question, answer)
    end
    list[#list + 1] = found[key]
  end
  packed[details] = ids.pack(list)
  return packed[details]
end

local FIND_DEPENDENCY = [[
  SELECT id FROM dependencies
  WHERE digest = ? AND subject = ? AND stamp = ? AND kind = ? AND via IS ? AND answers IS ?]]
local ADD_DEPENDENCY = "INSERT INTO dependencies (digest, subject, stamp, kind, via, answers) VALUES (?, ?, ?, ?, ?, ?)"

---@param connection Connection
---@param dependency Dependency
---@return integer id
---@return integer subject
local function dependency_id(connection, dependency)
  local kind, stamp, via = dependency.kind, dependency.stamp, dependency.via
  local answers = dependency.details and answer_ids(connection, dependency.details)
  local key = stamp .. kind .. "\0" .. dependency.name .. "\0" .. (via or "") .. "\0" .. (answers or "")
  local found = known(connection, "dependency_ids")
  local both = found[key]
  if not both then
    local db, digest = connection.db, digest_of(key)
    local subject = subject_id(db, kind, dependency.name)
    local id = db:get(FIND_DEPENDENCY, digest, subject, stamp, kind, via, answers)
      or db:run(ADD_DEPENDENCY, digest, subject, stamp, kind, via, answers)
    both = id << 32 | subject
    -- Those with details are seldom shared, and would make the memory grow with tests times sources.
    found[key] = not answers and both or nil
  end
  return both >> 32, both & 0xffffffff
end

---Interns a run's dependencies.
---@param connection Connection
---@param all Dependency[]
---@return string packed their ids
---@return string subjects their subjects' ids
---@return string witness of their stamps
function rows.add_dependencies(connection, all)
  local list, stamps = {}, {}
  for index, dependency in ipairs(all) do
    local id, subject = dependency_id(connection, dependency)
    list[index] = id
    -- A subject recorded with two stamps has no state that witnesses the run.
    stamps[subject] = (stamps[subject] or dependency.stamp) == dependency.stamp and dependency.stamp or ""
  end
  local subjects = ids.pack(lists.keys(stamps))
  local in_order = lists.map(assert(ids.unpack(subjects)), function(subject) return stamps[subject] end)
  return ids.pack(list), subjects, hash.of(table.concat(in_order))
end

---@class StoredDependency: Dependency
---@field subject integer
---@field answers? string the packed ids of its details

local READ_DEPENDENCY = [[
  SELECT subject, dependencies.kind, name, stamp, via, answers
  FROM dependencies JOIN subjects ON subjects.id = subject WHERE dependencies.id = ?]]

---A dependency, with its details still packed. Nil if it is damaged.
---@param connection Connection
---@param id integer
---@return StoredDependency?
function rows.dependency(connection, id)
  local subject, kind, name, stamp, via, answers = connection.db:get(READ_DEPENDENCY, id)
  if not subject or not dependencies.is_kind(kind) then return nil end
  return { subject = subject, kind = kind, name = name, stamp = stamp, via = via, answers = answers }
end

---Unpacks the details of a dependency into it.
---@param connection Connection
---@param dependency StoredDependency
---@return boolean whole
function rows.add_details(connection, dependency)
  if dependency.details or not dependency.answers then return true end
  local list, details = ids.unpack(dependency.answers), {}
  local questions, answers = known(connection, "questions"), known(connection, "answers")
  for _, id in ipairs(list or {}) do
    if not questions[id] then
      questions[id], answers[id] = connection.db:get("SELECT question, answer FROM answers WHERE id = ?", id)
      if not questions[id] then return false end
    end
    details[questions[id]] = answers[id]
  end
  dependency.details = list and details
  return list ~= nil
end

---All of a run's dependencies, or nil if any is damaged. Runs share the tables.
---@param connection Connection
---@param packed string
---@return Dependency[]?
function rows.dependencies(connection, packed)
  local list, all, loaded = ids.unpack(packed), {}, known(connection, "dependencies")
  for index, id in ipairs(list or {}) do
    local dependency = loaded[id] or rows.dependency(connection, id)
    if not dependency or not rows.add_details(connection, dependency) then return nil end
    loaded[id], all[index] = not dependency.details and dependency or nil, dependency
  end
  return list and all
end

return rows
