-- Spoils one value at a time in a good call of every public function.
local helper = require("helper")
local lectern = require("lectern")
local lists = require("lectern.base.lists")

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

local function with(value, path, depth, replacement)
  if not path[depth] then
    return replacement
  end
  local copy = lists.merge(value)
  copy[path[depth]] = with(value[path[depth]], path, depth + 1, replacement)
  return copy
end

describe("a wrong value", function()
  helper.silence()
  local folder = helper.folder()
  local calls, objects = require("calls").list(folder)
  local closed, cycle = io.tmpfile(), {}
  closed:close()
  cycle[1], cycle.x = cycle, cycle
  local WRONG = table.pack(
    nil,
    false,
    true,
    0,
    -1,
    0.5,
    1e300,
    -1e300,
    0 / 0,
    math.huge,
    math.maxinteger,
    math.mininteger,
    folder .. "/\255\n%s'\"",
    "\0",
    {},
    { {} },
    { 0 / 0, "" },
    cycle,
    setmetatable({}, {}),
    function() end,
    coroutine.create(print),
    closed
  )
  for _, name in ipairs(lists.keys(objects)) do
    WRONG.n = WRONG.n + 1
    WRONG[WRONG.n] = objects[name]
  end

  for _, call in ipairs(calls) do
    it("is at worst a clear error in " .. call.name, function()
      local rng, places, faults = lectern.rng(1):split(call.name), places_in(call.arguments, {}, {}), {}
      local slow = call.name == "lectern.sweep" or call.name == "lectern.fit"
      for _, place in ipairs(places) do
        for i = 1, WRONG.n do
          local endless = place[2] == "at" and (WRONG[i] == 1e300 or WRONG[i] == math.maxinteger) -- fair, but long
          if not endless and not (slow and rng:uniform() < 0.6) then
            local arguments = with(call.arguments, place, 1, WRONG[i])
            local succeeded, problem = pcall(function()
              local result = call.fn(table.unpack(arguments, 1, #call.arguments))
              return tostring(result),
                getmetatable(result) == getmetatable(objects.figure) and result:script()
            end)
            if
              not succeeded
              and (
                not problem:find("^[^:]*hostile%.lua:%d+: ")
                or problem:find("attempt to")
                or problem:find("bad argument")
              )
            then
              faults[problem:match("[^\n]*"):gsub("0x%x+", ""):gsub(" %a+ value", ""):gsub("got .*", "")] = ("%s = %s"):format(
                table.concat(place, "."),
                tostring(WRONG[i])
              )
            end
          end
        end
      end
      assert.same(
        {},
        lists.map(lists.keys(faults), function(fault) return ("%s, with %s"):format(fault, faults[fault]) end)
      )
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
    return pending("the sanitizers cannot run under a cap on memory")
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
