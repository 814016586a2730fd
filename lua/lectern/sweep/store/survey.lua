-- Which of a store's cells a sweep may use: those that are whole, and whose inputs are as they were.
local inputs = require("lectern.sweep.digest.inputs")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local survey = {}

---@class lectern.Survey
---@field usable table<string, lectern.StoredCell> by key
---@field returning lectern.StoredCell[] those of them that were set aside, and whose inputs have come back
---@field stale lectern.StoredCell[]
---@field changed table<string, boolean> the ids of the inputs that made them so
---@field damaged lectern.StoredCell[]

---@param store lectern.Store
---@param version lectern.Version
---@param present lectern.Present
---@return lectern.Survey
function survey.of(store, version, present)
  local own = store:find(version)
  local cells, damaged = store:cells(own)
  local self = { usable = {}, returning = {}, stale = {}, changed = {}, damaged = damaged }
  for _, cell in ipairs(cells) do
    local changed = present:changed(cell.inputs)
    if not changed[1] then
      self.usable[cell.key] = cell
    elseif outcome.has_rows(outcome.status_of(cell.outcome)) then
      table.insert(self.stale, cell)
      for _, id in ipairs(changed) do
        self.changed[id] = true
      end
    end
  end
  for _, cell in ipairs(store:cells_set_aside(own)) do
    local rival = self.usable[cell.key]
    if
      not (rival and outcome.has_rows(outcome.status_of(rival.outcome)))
      and not present:changed(cell.inputs)[1]
    then
      self.usable[cell.key] = cell
      table.insert(self.returning, cell)
    end
  end
  return self
end

---Says why cells that the store has will be computed again.
---@param self lectern.Survey
---@param path string
---@param wanted table<string, any> the keys of the cells that are to be computed
function survey.explain(self, path, wanted)
  local stale = lists.filter(self.stale, function(cell) return wanted[cell.key] end)
  if stale[1] then
    terminal.note(
      ("%s: computing %s again, as this changed: %s"):format(
        path,
        text.count(#stale, "run"),
        inputs.describe(self.changed)
      )
    )
  end
  if self.damaged[1] then
    terminal.warn(
      ("%s: %s damaged, and computed again"):format(
        path,
        text.count(#self.damaged, "stored run is", "stored runs are")
      )
    )
  end
end

---Warns of new results that are out of date already: an input was edited during the sweep, or a node of a
---cluster has another one.
---@param sweep lectern.Sweep
function survey.warn_of_changes(sweep)
  local present, count, changed = inputs.present(sweep.library), 0, {}
  for _, result in ipairs(sweep.outcomes) do
    local ids = present:changed(result.inputs)
    for _, id in ipairs(ids) do
      changed[id] = true
    end
    count = count + math.min(#ids, 1)
  end
  if count > 0 then
    local message = "%s: for %s, this was not as it is here and now: %s. Running again computes them afresh"
    terminal.warn(message:format(sweep.store, text.count(count, "run"), inputs.describe(changed)))
  end
end

return survey
