-- Error reports that show the user's calls and none of ours.
local check = require("lectern.core").check

local traceback = {}

local MOST_CALLS = 10

---Whether an error is the one that Ctrl-C raises, here or in the stock interpreter.
---@param problem any
---@return boolean
function traceback.is_interrupt(problem)
  return type(problem) == "string" and (problem == "interrupted" or problem:match(" interrupted!?$") ~= nil)
end

---An error value as text, whatever it is.
---@param problem any
---@return string
function traceback.message(problem)
  local meta = debug.getmetatable(problem)
  if type(problem) == "table" and not (meta and rawget(meta, "__tostring")) then
    return "error: " .. require("lectern.base.inspect")(problem)
  end
  local printable, message = pcall(tostring, problem)
  return printable and message or "an error that cannot be printed"
end

---The user's calls on the stack, innermost first, as far out as the function `boundary`.
---@param boundary? function
---@return { file: string, line: integer, source: string, place: string }[]
function traceback.calls(boundary)
  local calls = {}
  for level = 2, 200 do
    local frame = debug.getinfo(level, "Slnf")
    if not frame or frame.func == boundary then
      break
    elseif frame.currentline > 0 and not check.is_library(frame.source) then
      local place = frame.name
          and frame.name ~= "?"
          and frame.what ~= "main"
          and (" in %s"):format(frame.name)
        or ""
      calls[#calls + 1] =
        { file = frame.short_src, line = frame.currentline, source = frame.source, place = place }
    end
  end
  return calls
end

---The lines typed at the prompt, which have no file.
---@type table<string, string[]>
traceback.typed = {}

---@param source string a chunk's name
---@param number integer
---@return string?
local function source_line(source, number)
  if traceback.typed[source] then
    return traceback.typed[source][number]
  end
  local file <close> = source:sub(1, 1) == "@" and io.open(source:sub(2)) or nil
  if not file or not file:seek("set") then
    return nil
  end
  for _ = 2, number do
    local _ = file:read("l")
  end
  return file:read("l")
end

---A handler for xpcall, which gives the message and then each call with its line of code.
---@param boundary? function where the calls of interest begin
---@return fun(problem: any): string
function traceback.handler(boundary)
  return function(problem)
    if traceback.is_interrupt(problem) then
      return "interrupted"
    end
    local lines, calls = { traceback.message(problem) }, traceback.calls(boundary)
    local traced = lines[1]:find("\ntraceback:\n") -- it has come from a cell, with the calls there
    lines[2] = calls[1] and not traced and "traceback:" or nil
    for i = 1, math.min(#calls, MOST_CALLS) do
      local call = calls[i]
      local code = (source_line(call.source, call.line) or ""):match("%S.*")
      lines[#lines + 1] = ("  %s:%d%s%s"):format(
        call.file,
        call.line,
        call.place,
        code and ":  " .. code or ""
      )
    end
    lines[#lines + 1] = #calls > MOST_CALLS and "  ..." or nil
    return table.concat(lines, "\n")
  end
end

return traceback
