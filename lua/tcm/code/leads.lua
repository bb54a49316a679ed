-- What reading one thing in a module leads to. That is the same for every run, so it is worked out once, as a web.
local details = require("tcm.code.details")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local uses = require("tcm.code.uses")
local webs = require("tcm.host.web")

local leads = {}

-- Most tests use most modules alike, and then share one table of details. A module keeps this many.
local MOST_SHARED = 32

---A thing that a run can read: a point of the web. A region's is its number.
---@alias Lead integer

---Says what a lead leads to within its module. One that has none reaches beyond it, which differs from run to run.
---@alias Opener fun(all: Leads, lead: Lead, subject: any): Lead[]

---@class Leads
---@field loading Loading
---@field web Web
---@field walk integer the last one that used them
---@field subjects table<Lead, any> of one without an opener: an Access, a path, or `true` for any module
---@field private known table<string|Unit, Lead>
---@field private exported table<string, Lead> by the names of exports
---@field private openers table<Lead, Opener>
---@field private questions table<Lead, string> what a run that gets there depends on
---@field private answers table<Lead, string>
---@field private shared table<string, table<string, string>>
---@field private shared_count integer
local Leads = {}
Leads.__index = Leads

---@private
---@param key string|Unit tells it from all other leads of the module
---@param subject any
---@param opener? Opener
---@return Lead
function Leads:lead(key, subject, opener)
  local lead = self.known[key]
  if not lead then
    lead = self.web:add()
    self.known[key], self.subjects[lead], self.openers[lead] = lead, subject, opener
  end
  return lead
end

---@private
---@param lead Lead
---@param detail string
---@return Lead[] none
function Leads:ask(lead, detail)
  self.questions[lead], self.answers[lead] = detail, assert(details.work_out(self.loading, detail))
  return {}
end

---@param detail string
---@return Lead
function Leads:question(detail) return self:lead(detail, detail, self.ask) end

---@private
---@param access Access
---@return Lead
function Leads:access(access)
  local key = (access.by_default and "\tdefault " or "\taccess ") .. (access.specifier or "\t")
  for _, member in ipairs(access.members or {}) do
    key = key .. (member.is_called and "\n(" or "\n.") .. member.name
  end
  return self:lead(access.members and key or key .. "\n*", access)
end

---@private
---@param place Unit|integer
---@return Lead[]
function Leads:used_in(place)
  local found, next = uses.of(self.loading.module, place), {}
  if not found then return next end
  for name in pairs(found.names) do
    next[#next + 1] = self:name(name)
  end
  for _, access in ipairs(found.accesses) do
    next[#next + 1] = self:access(access)
  end
  for _, text in ipairs(found.paths) do
    next[#next + 1] = self:lead("\tpath " .. text, text)
  end
  next[#next + 1] = found.takes_any and self:lead("\tany", true) or nil
  return next
end

---@private
---@param unit Unit
---@return Lead[]
function Leads:open_unit(_, unit)
  local next = self:used_in(unit)
  next[#next + 1] = unit.kind == "binding" and self:name(unit.name)
    or unit.kind == "export" and self:export(unit.name)
    or nil
  return next
end

---@param unit Unit
---@return Lead
function Leads:unit(unit) return self:lead(unit, unit, self.open_unit) end

---@param units Unit[]?
---@return Lead[]
function Leads:units(units)
  return lists.map(units or {}, function(unit) return self:unit(unit) end)
end

---@private
---@param number Lead
---@return Lead[]
function Leads:open_region(number)
  local region, next = self.loading.module.regions[number], self:used_in(number)
  self.questions[number], self.answers[number] = region.key, region.hash
  next[#next + 1] = region.parent == 0 and self:unit(region.unit) or nil
  return next
end

---@private
---@param lead Lead
---@param name string
---@return Lead[]
function Leads:open_name(lead, name)
  local module = self.loading.module
  self:ask(lead, details.of_name(module, name))
  local unit = module.bindings[name] and module.bindings[name].unit
  local next = self:units(self.loading.touchers[unit])
  next[#next + 1] = unit and self:unit(unit)
  return next
end

---@private
---@param name string
---@return Lead
function Leads:name(name) return self:lead(name, name, self.open_name) end

---@private
---@param members MemberRead[]? none for all
---@return Lead[]
function Leads:stars(members)
  return lists.map(
    self.loading.module.stars,
    function(request) return self:access { specifier = request.specifier, members = members } end
  )
end

---@private
---@param lead Lead
---@param name string
---@return Lead[]
function Leads:open_export(lead, name)
  local module = self.loading.module
  local export = module.exports[name]
  self:ask(lead, name .. "\texport")
  if not export then return self:stars { { name = name } } end
  local next, source = self:units(export.units), export.request and export or module.bindings[export.name]
  next[#next + 1] = export.name and self:name(export.name)
  next[#next + 1] = source and source.request and self:access(uses.access(module.tree, source --[[@as Binding]]))
  return next
end

---@param name string
---@return Lead
function Leads:export(name)
  local lead = self.exported[name] or self:lead(name .. "\texport", name, self.open_export)
  self.exported[name] = lead
  return lead
end

---@private
---@param lead Lead
---@return Lead[]
function Leads:open_exports(lead)
  local module, next = self.loading.module, self:stars()
  self:ask(lead, details.EXPORTS)
  for _, name in ipairs(module.export_names) do
    next[#next + 1] = self:export(name)
    if not module.is_es then next[#next + 1] = self:question(name .. "\tlink") end
  end
  return next
end

---The exports, taken as a whole.
---@return Lead
function Leads:exports() return self:lead(details.EXPORTS, nil, self.open_exports) end

---@private
---@param lead Lead
---@return Lead[]
function Leads:open_load(lead)
  local loading = self.loading
  self:ask(lead, details.LOAD)
  local next = self:units(lists.keys(loading.loud))
  -- What a constant takes from other modules must stay as it is, since only a change of its own module rechecks it.
  for unit in pairs(loading.proofs) do
    for _, access in ipairs(loading.reaches[unit].accesses) do
      next[#next + 1] = self:access(access)
    end
  end
  return next
end

---What loading the module reads.
---@return Lead
function Leads:load() return self:lead(details.LOAD, nil, self.open_load) end

---All that this walk depends on. Other runs may get the same table.
---@param imports? string the note of the run's imports
---@return table<string, string>
function Leads:details(imports)
  local key = hash.of(self.web:digest(), imports or "")
  if not self.shared[key] then
    if self.shared_count == MOST_SHARED then
      self.shared, self.shared_count = {}, 0
    end
    local asked = self.web:pick(self.questions, self.answers)
    for _, note in pairs { imports, details.of_proofs(self.loading) } do
      asked[note] = details.NOTED
    end
    self.shared[key], self.shared_count = asked, self.shared_count + 1
  end
  return self.shared[key]
end

---@param loading Loading
---@return Leads
function Leads.new(loading)
  local self = { loading = loading, known = {}, exported = {}, subjects = {}, openers = {} }
  self.questions, self.answers, self.shared, self.shared_count = {}, {}, {}, 0
  local regions = #loading.module.regions
  self.web = webs.new(regions, function(lead)
    if lead <= regions then return self:open_region(lead) end
    local opener = self.openers[lead]
    return opener and opener(self, lead, self.subjects[lead])
  end)
  return setmetatable(self, Leads)
end

---The leads of one module of a walk, with nothing reached yet. Two files with the same text each get their own.
---@param loading Loading
---@param walk integer
---@return Leads
function leads.of(loading, walk)
  loading.leads = loading.leads or {}
  local all = lists.find(loading.leads, function(each) return each.walk ~= walk end)
  if not all then
    all = Leads.new(loading)
    table.insert(loading.leads, all)
  end
  all.walk = walk
  all.web:clear()
  return all
end

return leads
