-- Error reports that show the user's calls and none of ours.
local check = require("lectern.core").check

local traceback = {}

local MAX_CALLS = 10
local SIGNAL_ERRORS = {
  ["interrupted"] = "interrupted",
  ["interrupted!"] = "interrupted", -- in the stock interpreter
  ["terminated"] = "terminated",
  ["hung up"] = "hung up",
  ["broken pipe"] = "broken pipe",
}

-- These two hold for the whole process, so that a sweep's cells report as the prompt does.
local recorded_lines = {} ---@type table<string, string[]> by the name of their chunk
local name_of ---@type lectern.Namer?

---Keeps input that is in no file, so that reports can quote it.
---@param chunk_name string
---@param input string
---@return integer first_line its number among all the lines kept under that name
function traceback.record_input(chunk_name, input)
  local lines = recorded_lines[chunk_name] or {}
  recorded_lines[chunk_name] = lines
  local first_line = #lines + 1
  for line in (input .. "\n"):gmatch("(.-)\n") do
    lines[#lines + 1] = line
  end
  return first_line
end

---Says how to name the functions in a table that is raised as an error.
---@param namer lectern.Namer
function traceback.name_functions_with(namer) name_of = namer end

---The signal's own words in an error that a signal raised, perhaps behind a place in the code.
---@param problem any
---@return string?
function traceback.signal_words(problem)
  if type(problem) ~= "string" then
    return nil
  end
  return SIGNAL_ERRORS[problem:match("^[^\n]*:%d+: (.*)$") or problem]
end

---Whether an error is one that a signal raises to stop the program, as Ctrl-C does.
---@param problem any
---@return boolean
function traceback.is_interrupt(problem) return traceback.signal_words(problem) ~= nil end

---An error value as text, whatever it is.
---@param problem any
---@return string
function traceback.message(problem)
  local meta = debug.getmetatable(problem)
  if type(problem) == "table" and not (meta and rawget(meta, "__tostring")) then
    return "error: " .. require("lectern.base.inspect")(problem, { name_of = name_of })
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
      local place = ""
      if frame.name and frame.name ~= "?" and frame.what ~= "main" then
        place = " in " .. frame.name
      end
      calls[#calls + 1] =
        { file = frame.short_src, line = frame.currentline, source = frame.source, place = place }
    end
  end
  return calls
end

---@param source string a chunk's name
---@param number integer
---@return string?
local function source_line(source, number)
  if recorded_lines[source] then
    return recorded_lines[source][number]
  elseif source:sub(1, 1) ~= "@" then
    return nil
  end
  local file <close> = io.open(source:sub(2))
  if not file or not file:seek("set") then -- a pipe cannot be read a second time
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
    local words = traceback.signal_words(problem)
    if words then
      return words
    end
    local message = traceback.message(problem)
    local calls = traceback.calls(boundary)
    local lines = { message }
    if calls[1] and not message:find("\ntraceback:\n") then -- an error from a cell has that heading already
      lines[2] = "traceback:"
    end
    for i = 1, math.min(#calls, MAX_CALLS) do
      local call = calls[i]
      local line = ("  %s:%d%s"):format(call.file, call.line, call.place)
      local code = (source_line(call.source, call.line) or ""):match("%S.*")
      lines[#lines + 1] = code and line .. ":  " .. code or line
    end
    if #calls > MAX_CALLS then
      lines[#lines + 1] = "  ..."
    end
    return table.concat(lines, "\n")
  end
end

return traceback
