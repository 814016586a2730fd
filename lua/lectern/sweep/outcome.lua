-- What became of a cell, and how that crosses from one process to another.
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local values = require("lectern.sweep.values")

local outcome = {}

---@class lectern.Outcome
---@field status "done"|"diverged"|"failed"|"died"|"lost" lost: the worker itself is gone
---@field seconds number
---@field message? string why it failed or died
---@field names string[]
---@field columns table<string, any[]>
---@field count integer rows

local KINDS = { number = true, string = true, boolean = true }
local CLASSES = { [core.classes.network] = true, [core.classes.array] = true }

---The rows that a cell's function returned, checked.
---@param returned any
---@param cell table<string, any>
---@return lectern.Frame
function outcome.rows(returned, cell)
  local rows = returned
  if returned == nil then
    rows = frame.new { {} }
  elseif type(returned) ~= "table" then
    error("run must return a table of named results, such as {error = e}, not a " .. type(returned), 0)
  elseif not public.is(returned, frame.class) then
    if returned[1] ~= nil and type(returned[1]) ~= "table" then
      error("run returned a list of values; name them, as in {error = e}", 0)
    end
    rows = frame.new(returned[1] == nil and { returned } or returned)
  end
  local names = {}
  for _, name in ipairs(rows._names) do
    for row = 1, #rows do
      local value = rows._columns[name][row]
      if value ~= nil and not KINDS[type(value)] and not CLASSES[getmetatable(value) or false] then
        local kind = getmetatable(value) and getmetatable(value).__name or type(value)
        error(
          ("run returned a %s as %q; results are numbers, strings, booleans, arrays or networks"):format(
            kind,
            name
          ),
          0
        )
      elseif cell[name] ~= nil and value ~= nil and value ~= cell[name] then
        error(("run returned a result %q, but the sweep has a column of that name"):format(name), 0)
      end
    end
    names[#names + 1] = cell[name] == nil and name or nil
  end
  return frame.of_columns(names, rows._columns, #rows)
end

---@param status string
---@param seconds number
---@param result lectern.Frame|string the rows, or a message
---@return string
function outcome.pack(status, seconds, result)
  if type(result) == "string" then
    return ("<zds8jj"):pack(status, seconds, result, 1, 0)
  end
  local pieces = { ("<zds8jj"):pack(status, seconds, "", #result, #result._names) }
  for _, name in ipairs(result._names) do
    table.insert(pieces, ("<s8"):pack(name))
    table.insert(pieces, values.pack_list(result._columns[name], #result))
  end
  return table.concat(pieces)
end

---@param bytes string
---@return boolean
function outcome.has_rows(bytes)
  local status = ("z"):unpack(bytes)
  return status == "done" or status == "diverged"
end

---@param bytes string
---@return lectern.Outcome
function outcome.unpack(bytes)
  local status, seconds, message, count, width, at = ("<zds8jj"):unpack(bytes)
  local names, columns = {}, {}
  for c = 1, width do
    names[c], at = ("<s8"):unpack(bytes, at)
    columns[names[c]], at = values.unpack(bytes, at, count)
  end
  message = message ~= "" and message or nil
  return {
    status = status,
    seconds = seconds,
    message = message,
    names = names,
    columns = columns,
    count = count,
  }
end

---Joins outcomes into a frame, each row beside its cell's parameters.
---@param parameters string[]
---@param count integer
---@param entry fun(index: integer): table<string, any>, lectern.Outcome? a cell and its outcome
---@return lectern.Frame
function outcome.join(parameters, count, entry)
  local leading = lists.join(parameters, { "run" })
  local columns, results, rows = {}, {}, 0
  local diverged, failure = {}, {}
  for _, name in ipairs(leading) do
    columns[name] = {}
  end
  for index = 1, count do
    local cell, result = entry(index)
    if result then
      for row = rows + 1, rows + result.count do
        for c = 1, #leading do
          columns[leading[c]][row] = cell[leading[c]]
        end
        diverged[row], failure[row] = result.status == "diverged" or nil, result.message
      end
      for _, name in ipairs(result.names) do
        results[name] = results[name] or {}
        table.move(result.columns[name], 1, result.count, rows + 1, results[name])
      end
      rows = rows + result.count
    end
  end
  local names = lists.join(leading, lists.keys(results))
  if next(diverged) and not results.diverged then
    for row = 1, rows do
      diverged[row] = diverged[row] or false
    end
    names[#names + 1], columns.diverged = "diverged", diverged
  end
  if next(failure) and not results.failure then
    names[#names + 1], columns.failure = "failure", failure
  end
  return frame.of_columns(names, lists.merge(columns, results), rows, { parameters = parameters })
end

return outcome
