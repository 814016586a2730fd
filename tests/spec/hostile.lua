-- Spoils one value at a time in a good call of every public function.
local accepted = require("accepted")
local annotations = require("lectern.shell.help.annotations")
local helper = require("helper")
local lists = require("lectern.base.lists")
local types = require("types")

-- Every place in a call's arguments, as a list of keys.
local function places_in(value, path, found)
  for _, key in ipairs(lists.keys(value)) do
    local longer = lists.join(path, { key })
    found[#found + 1] = longer
    if type(value[key]) == "table" and not getmetatable(value[key]) then
      places_in(value[key], longer, found)
    end
  end
  return found
end

-- Those, and the options that the call leaves out.
local function places_of(call, entry)
  local places = places_in(call.arguments, {}, {})
  for i, parameter in ipairs(entry.parameters) do
    local position = entry.class and i + 1 or i
    if parameter.name == "options" and call.arguments[position] then
      for _, option in ipairs(entry.options) do
        if call.arguments[position][option.name] == nil then
          table.insert(places, { position, option.name })
        end
      end
    end
  end
  return places
end

local function at(value, path)
  for _, key in ipairs(path) do
    value = value[key]
  end
  return value
end

local function with(value, path, depth, replacement)
  if not path[depth] then
    return replacement
  end
  local copy = lists.merge(value)
  copy[path[depth]] = with(value[path[depth]], path, depth + 1, replacement)
  return copy
end

-- A place as the manual would name it, such as "options.layers[2]".
local function name_of(entry, place)
  local name = "self"
  local position = entry.class and place[1] - 1 or place[1]
  if position > 0 then
    name = entry.parameters[math.min(position, #entry.parameters)].name
  end
  for depth = 2, #place do
    if math.type(place[depth]) then
      name = ("%s[%d]"):format(name, place[depth])
    else
      name = name .. "." .. place[depth]
    end
  end
  return name
end

-- A list of {name, value}. Each is wrong somewhere.
local function wrong_values(folder, objects)
  local closed = io.tmpfile()
  closed:close()
  local cycle = {}
  cycle[1] = cycle
  cycle.x = cycle
  local values = {
    { "nil", nil },
    { "false", false },
    { "true", true },
    { "0", 0 },
    { "-1", -1 },
    { "0.5", 0.5 },
    { "1e300", 1e300 },
    { "-1e300", -1e300 },
    { "nan", 0 / 0 },
    { "inf", math.huge },
    { "-inf", -math.huge },
    { "maxinteger", math.maxinteger },
    { "mininteger", math.mininteger },
    { "text", folder .. "/\255\n%s'\"" },
    { "nul", "\0" },
    { "{}", {} },
    { "{{}}", { {} } },
    { "{field}", { stray = 1 } },
    { "{nan,text}", { 0 / 0, "" } },
    { "cycle", cycle },
    { "object", setmetatable({}, {}) },
    { "function", function() end },
    { "thread", coroutine.create(print) },
    { "file", closed },
  }
  for _, name in ipairs(lists.keys(objects)) do
    table.insert(values, { name, objects[name] })
  end
  return values
end

-- The annotation decides. Where it takes anything, the value must be like that of the good call.
local function must_refuse(call, entry, place, value)
  local function admits(replacement)
    return types.admits_call(entry, with(call.arguments, place, 1, replacement), #call.arguments)
  end
  local good = at(call.arguments, place)
  if not admits(value) then
    return true
  elseif value == nil or good == nil or not admits(coroutine.running()) then
    return false
  elseif type(good) == "number" then
    return not types.admits("number", value)
  end
  return type(value) ~= type(good)
end

local function kind_of(value, is_optional)
  if value == false and is_optional then
    return "false for nil"
  elseif value ~= value then
    return "NaN"
  elseif value == math.huge or value == -math.huge then
    return "infinity"
  elseif type(value) == "thread" or io.type(value) then
    return "other"
  elseif type(value) == "userdata" or (type(value) == "table" and not types.admits("table", value)) then
    return "object"
  end
  return type(value)
end

-- The lines of accepted.lua that are about one function.
local function exceptions_for(name)
  local exceptions = {}
  for _, group in ipairs(accepted) do
    for _, line in ipairs(group) do
      local exception = { line = line, kinds = lists.positions(group.kinds) }
      local owner, place = line:match("^(.-): (.*)$")
      if line == name or line == "*" then
        exception.pattern = ".*"
        exception.needed = line == "*" -- a general rule need not apply to each function
        table.insert(exceptions, exception)
      elseif owner == name then
        exception.pattern = "^" .. place:gsub("[][.]", "%%%0"):gsub("%*", "[%%w_]*") .. "$"
        table.insert(exceptions, exception)
      end
    end
  end
  return exceptions
end

local function find_exception(exceptions, where, kind)
  for _, exception in ipairs(exceptions) do
    if where:find(exception.pattern) and (exception.kinds[kind] or exception.kinds.anything) then
      return exception
    end
  end
end

local function is_clear(problem)
  return problem:find("^[^:]*hostile%.lua:%d+: ")
    and not problem:find("attempt to")
    and not problem:find("bad argument")
end

describe("a wrong value", function()
  helper.silence()
  local folder = helper.folder()
  local calls, objects = require("calls").list(folder)
  local WRONG = wrong_values(folder, objects)
  local entries = {}
  for _, entry in ipairs(annotations.entries()) do
    entries[entry.name] = entry
  end

  -- A figure looks at some of its data only when it is drawn.
  local function try(call, place, value)
    local result = call.fn(table.unpack(with(call.arguments, place, 1, value), 1, #call.arguments))
    if getmetatable(result) == getmetatable(objects.figure) then
      result:script()
    end
    return tostring(result)
  end

  local function values_for(call, place)
    local good = at(call.arguments, place)
    if type(good) == "number" then
      return lists.join(WRONG, { { "numeral", tostring(good) } })
    elseif #place == 2 and type(place[2]) == "string" and type(good) == "table" and rawget(good, 1) then
      -- An option that is a list must not drop a named field.
      return lists.join(WRONG, { { "list+field", lists.merge(good, { stray = good[1] }) } })
    end
    return WRONG
  end

  -- What is amiss with the answer to one value, if anything is.
  local function fault_of(call, place, value, exceptions)
    if place[2] == "at" and (value == 1e300 or value == math.maxinteger) then
      return nil -- it is fair, but would take for ever
    end
    local entry = entries[call.name]
    local succeeded, problem = pcall(try, call, place, value)
    if not succeeded and not is_clear(problem) then
      return "fails with " .. problem:match("[^\n]*"):gsub("0x%x+", "")
    elseif succeeded and must_refuse(call, entry, place, value) then
      local in_list = #place > 1 and math.type(place[#place]) ~= nil
      local is_optional = not in_list and not must_refuse(call, entry, place, nil)
      local exception = find_exception(exceptions, name_of(entry, place), kind_of(value, is_optional))
      if not exception then
        return "accepts"
      end
      exception.needed = true
    end
    return nil
  end

  for _, call in ipairs(calls) do
    it("is refused, with a clear error, by " .. call.name, function()
      local entry = entries[call.name]
      assert(
        types.admits_call(entry, call.arguments, #call.arguments),
        "the annotation rules out the good call"
      )
      local exceptions = exceptions_for(call.name)
      local faults = {}
      for _, place in ipairs(places_of(call, entry)) do
        local values = {} -- their names, by fault
        for _, wrong in ipairs(values_for(call, place)) do
          local fault = fault_of(call, place, wrong[2], exceptions)
          if fault then
            values[fault] = lists.join(values[fault] or {}, { wrong[1] })
          end
        end
        for fault, names in pairs(values) do
          table.insert(faults, ("%s %s: %s"):format(name_of(entry, place), fault, table.concat(names, " ")))
        end
      end
      for _, exception in ipairs(exceptions) do
        if not exception.needed then
          table.insert(faults, ("accepted.lua no longer needs %q"):format(exception.line))
        end
      end
      assert(#faults == 0, table.concat(faults, "\n"))
    end)
  end

  it("is harmless in a finaliser, which may see objects that were collected", function()
    local seen
    setmetatable({ helper.trainer { precision = "single", momentum = 0.5 } }, {
      __gc = function(self) seen = self[1] end,
    })
    collectgarbage()
    collectgarbage()
    assert.equal("finished", select(2, seen:run { epochs = 3 }))
  end)
end)

describe("past a stated limit", function()
  if helper.sanitized then
    return -- the sanitizers cannot run under a cap on memory
  end

  local function capped(code)
    local prelude = "local teacher = lectern.teacher { layers = { 1000, 1 } }; "
    return helper.run({
      "sh",
      "-c",
      'ulimit -v 200000; ulimit -t 2; exec "$0" -e "$1"',
      helper.program,
      prelude .. code,
    }).errors
  end

  for _, case in ipairs {
    { "lectern.network { layers = { 100001, 1 } }", "from 1 to 100000" },
    { "lectern.network { layers = lectern.range(1, 130) }", "from 2 to 129 sizes" },
    { "lectern.network { layers = { 10001, 10000 } }", "at most 100000000" },
    { "teacher:sample(100000001)", "from 1 to 100000000" },
    { "teacher:sample(1000000)", "1000000000 numbers" },
    {
      "lectern.sweep { grid = { a = lectern.range(1, 4000), b = lectern.range(1, 4000) }, run = print }",
      "at most 10000000",
    },
    { "lectern.sweep { run = print, workers = 1025 }", "from 1 to 1024" },
    { "lectern.range(1, 1e8)", "over 10000000" },
    { "lectern.multiple_correlation(lectern.teacher({ layers = { 1001, 1 } }):sample(9))", "at most 1000" },
    { "lectern.theory.committee { inputs = 9, hidden = 1001 }", "from 1 to 1000" },
    {
      "local c = lectern.theory.committee { inputs = 9, hidden = 33 }; lectern.theory.saad_solla { student = c, teacher = c, eta = 1, at = { 1 } }",
      "from 2 to 64",
    },
    {
      "io.open('wide', 'w'):write(('1,'):rep(100001), '1'):close(); lectern.read('wide')",
      "at most 100000 columns",
    },
    { "teacher:sample(900000)", "not enough memory" },
  } do
    it(
      "the refusal fits in 200 MB and two seconds: " .. case[1]:sub(-60),
      function() helper.contains(capped(case[1]), case[2]) end
    )
  end
end)
