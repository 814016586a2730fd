-- What became of a cell, and how that crosses from one process to another.
local bookkeeping = require("lectern.frame.bookkeeping")
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local values = require("lectern.sweep.values")

local outcome = {}

---@class lectern.Outcome
---@field status "done"|"diverged"|"failed"|"died"|"lost" lost: the worker itself is gone
---@field seconds number
---@field message? string why it failed or died; or, beside rows, what failed in a sweep within it
---@field names string[]
---@field columns table<string, any[]>
---@field count integer rows
---@field kernel? string for a store
---@field inputs? string what it read, packed

---What a cell sends: its packed outcome and its packed inputs. If it has objects for a store, there follow
---the outcome's digest and each object's JSON, which spares the one process that writes the store.
---@alias lectern.Answer { [integer]: string, has_lapack: boolean? }

local HEAD = "<zds8jj" -- the status, the seconds, the message, and the numbers of rows and columns
local KINDS = { number = true, string = true, boolean = true }
local CLASSES = { [core.classes.network] = true, [core.classes.array] = true }

---@param returned any
---@return lectern.Frame
local function as_frame(returned)
  if returned == nil then
    return frame.new { {} }
  elseif public.is(returned, frame.class) then
    return returned
  elseif type(returned) ~= "table" then
    local noun = type(returned) == "userdata" and public.noun(getmetatable(returned))
      or "a " .. type(returned)
    error("run must return a table of named results, such as {error = e}, not " .. noun, 0)
  elseif returned[1] == nil then
    return frame.new { returned }
  elseif type(returned[1]) ~= "table" then
    error("run returned a list of values; name them, as in {error = e}", 0)
  end
  for _, key in ipairs(lists.keys(returned)) do
    if math.type(key) ~= "integer" or key < 1 or key > #returned then
      error(("run returned %q beside a list of rows; put it in each row"):format(tostring(key)), 0)
    end
  end
  return frame.new(returned)
end

---The rows that a cell's function returned, checked.
---@param returned any
---@param cell table<string, any>
---@return lectern.Frame
function outcome.rows(returned, cell)
  local rows, names = as_frame(returned), {}
  for _, name in ipairs(rows._names) do
    for row = 1, #rows do
      local value = rows._columns[name][row]
      if value ~= nil and not KINDS[type(value)] and not CLASSES[getmetatable(value) or false] then
        local kind = getmetatable(value) and getmetatable(value).__name or type(value)
        local advice = kind == "table" and ", and lectern.array takes a list" or ""
        error(
          ("run returned a %s as %q; results are numbers, strings, booleans, arrays or networks%s"):format(
            kind,
            name,
            advice
          ),
          0
        )
      elseif cell[name] ~= nil and value ~= nil and value ~= cell[name] then
        error(("run returned a result %q, but the sweep has a column of that name"):format(name), 0)
      end
    end
    if cell[name] == nil then
      table.insert(names, name)
    end
  end
  return frame.of_columns(names, rows._columns, #rows)
end

---@param status string
---@param seconds number
---@param message? string
---@param rows? lectern.Frame
---@return string
function outcome.pack(status, seconds, message, rows)
  if not rows then
    return HEAD:pack(status, seconds, message, 1, 0)
  end
  local pieces = { HEAD:pack(status, seconds, message or "", #rows, #rows._names) }
  for _, name in ipairs(rows._names) do
    table.insert(pieces, ("<s8"):pack(name))
    table.insert(pieces, values.pack_list(rows._columns[name], #rows))
  end
  return table.concat(pieces)
end

---The networks and arrays among some rows, always in the same order.
---@param names string[]
---@param columns table<string, any[]>
---@param count integer
---@return userdata[]
function outcome.objects(names, columns, count)
  local objects = {}
  for _, name in ipairs(names) do
    local column = columns[name]
    for row = 1, count do
      if type(column[row]) == "userdata" then
        table.insert(objects, column[row])
      end
    end
  end
  return objects
end

---@param status string
---@return boolean
function outcome.has_rows(status) return status == "done" or status == "diverged" end

---@param bytes string
---@return string
function outcome.status_of(bytes) return (("z"):unpack(bytes)) end

---@param bytes string
---@return lectern.Outcome
function outcome.unpack(bytes)
  local status, seconds, message, count, width, at = HEAD:unpack(bytes)
  local result = { status = status, seconds = seconds, names = {}, columns = {}, count = count }
  if message ~= "" then
    result.message = message
  end
  for c = 1, width do
    result.names[c], at = ("<s8"):unpack(bytes, at)
    result.columns[result.names[c]], at = values.unpack(bytes, at, count)
  end
  return result
end

---One of the flags for a cell's rows. Rows from a sweep within the cell have their own, perhaps as counts,
---and those stand unless they would hide what became of the cell.
---@param result lectern.Outcome
---@param name "diverged"|"failed"
---@return boolean raised for the rows that have no value of their own
---@return any[]? own
function outcome.flag(result, name)
  local raised = result.message ~= nil
  if name == "diverged" then
    raised = result.status == "diverged"
  end
  local own = result.columns[name]
  if not (own and raised) then
    return raised, own
  end
  for row = 1, result.count do
    if own[row] and own[row] ~= 0 then
      return false, own
    end
  end
  return true, nil
end

---Joins outcomes into a frame, each row beside its cell's parameters.
---@param parameters string[]
---@param count integer
---@param entry fun(index: integer): table<string, any>, lectern.Outcome a cell and its outcome
---@return lectern.Frame
function outcome.join(parameters, count, entry)
  local leading = lists.join(parameters, { "run" })
  local is_parameter = lists.positions(parameters)
  local flags = lists.filter(bookkeeping.FLAGS, function(name) return not is_parameter[name] end)
  local columns, failures, rows = {}, {}, 0
  for _, name in ipairs(lists.join(leading, flags)) do
    columns[name] = {}
  end
  local results, despite_failure = {}, {}
  for index = 1, count do
    local cell, result = entry(index)
    for _, name in ipairs(result.names) do
      if not columns[name] then
        results[name] = results[name] or {}
        table.move(result.columns[name], 1, result.count, rows + 1, results[name])
      end
    end
    for _, name in ipairs(flags) do
      local raised, own = outcome.flag(result, name)
      if raised and name == "failed" then
        despite_failure = lists.merge(despite_failure, lists.positions(result.names))
      end
      for row = 1, result.count do
        columns[name][rows + row] = own and own[row] or raised
      end
    end
    for row = rows + 1, rows + result.count do
      for c = 1, #leading do
        columns[leading[c]][row] = cell[leading[c]]
      end
      if not result.columns.failure then
        failures[row] = result.message
      end
    end
    rows = rows + result.count
  end
  if results.failure or next(failures) then
    columns.failure = lists.merge(results.failure or {}, failures)
    results.failure = nil
    table.insert(flags, "failure")
  end
  local names = lists.join(leading, lists.keys(results), flags)
  local traits = { parameters = parameters, despite_failure = despite_failure }
  return frame.of_columns(names, lists.merge(columns, results), rows, traits)
end

return outcome
