-- R, and the onset of overfitting.
local core = require("lectern.core")
local dataset = require("lectern.data.dataset")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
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
    check.fail(
      ("multiple_correlation: R is for one target; name one of %s as the second argument"):format(
        text.list(names)
      )
    )
  elseif type(target) == "string" then
    target = lists.positions(names)[check.choice(target, "multiple_correlation: the target", names)]
  end
  local R, rank = core.regress(data, target --[[@as integer]] or 1)
  return R or check.fail("multiple_correlation: R is undefined, as the target is constant"), rank
end

---@param history lectern.Frame
---@param column string
---@param rise? number
---@return table? row
function diagnostics.onset(history, column, rise)
  public.check(history, frame.class, "onset: the history")
  local factor = 1 + check.number(rise or 0.05, "onset: the rise", "not negative")
  local errors, best, peak = frame.numbers(history, column, "onset"), nil, -math.huge
  for row = 1, #history do
    local error = errors[row] or (0 / 0)
    if error < (best and errors[best] or math.huge) then
      best, peak = row, -math.huge
    elseif error > peak then
      peak = error
    end
  end
  return best and peak >= factor * errors[best] and history[best] or nil
end

return diagnostics
