-- The columns of a frame that tell how its runs ended, and hold no results.
local lists = require("lectern.base.lists")

local bookkeeping = {}

---The columns that say how runs ended. A sweep's hold booleans, and a summary's hold counts.
bookkeeping.FLAGS = { "diverged", "failed" }

---How many runs a value in such a column stands for.
---@param flag any
---@return number
function bookkeeping.flag_count(flag)
  if type(flag) == "number" then
    return flag
  end
  return flag == true and 1 or 0
end

---The number of runs with a flag in some rows, or nil if the frame does not have that column.
---@param results lectern.Frame
---@param name string
---@param rows integer[]
---@return number?
function bookkeeping.count_flagged(results, name, rows)
  local column = results._columns[name]
  if not column then
    return nil
  end
  local count = 0
  for i = 1, #rows do
    local flag = column[rows[i]]
    if flag then
      count = count + bookkeeping.flag_count(flag)
    end
  end
  return count
end

---The columns that tell of the runs and hold no results, as a set. Nothing takes them for values unless
---the user names them. `runs` is among them where it counts runs, as it does beside a count of `diverged`.
---@param results lectern.Frame
---@return table<string, any>
function bookkeeping.columns(results)
  local names = lists.join(bookkeeping.FLAGS, { "failure" })
  local _, diverged = next(results._columns.diverged or {})
  if results._columns.runs and type(diverged) == "number" then
    table.insert(names, "runs")
  end
  return lists.positions(names)
end

return bookkeeping
