-- R, and the onset of overfitting.
local core = require("lectern.core")
local dataset = require("lectern.data.dataset")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local measures = require("lectern.frame.measures")
local public = require("lectern.base.public")
local text = require("lectern.base.text")

local check = core.check
local diagnostics = {}

---@param data lectern.Dataset
---@param target? string|integer
---@return number R
---@return integer rank
function diagnostics.multiple_correlation(data, target)
  local names = dataset.check(data, "multiple_correlation: the data").target_names
  if target == nil and #names > 1 then
    local message = "multiple_correlation: R is for one target; name one of %s as the second argument"
    check.fail(message:format(text.list(names)))
  elseif type(target) == "string" then
    target = lists.positions(names)[check.choice(target, "multiple_correlation: the target", names)]
  end
  local R, rank = core.regress(data, target --[[@as integer]] or 1)
  if not R then
    check.fail("multiple_correlation: R is undefined, as the target is constant")
  end
  ---@cast R number
  return R, rank
end

---@param history lectern.Frame
---@param column string
---@param rise? number
---@return table? row
function diagnostics.onset(history, column, rise)
  public.check(history, frame.class, "onset: the history")
  local factor = 1 + check.number(rise or 0.05, "onset: the rise", "not negative")
  local values = frame.numbers(history, column, "onset")
  local followed = measures.column(column, measures.declared(history, column, "onset"))
  local best
  local min = math.huge
  local peak = -math.huge -- since the best row
  for row = 1, #history do
    local error = values[row] or (0 / 0)
    if followed.facts.higher_is_better then
      error = measures.shortfall(followed, error, "onset")
    end
    if error < min then
      best, min = row, error
      peak = -math.huge
    elseif error > peak then
      peak = error
    end
  end
  if best and peak > min and peak >= factor * min then
    return history[best]
  end
  return nil
end

return diagnostics
