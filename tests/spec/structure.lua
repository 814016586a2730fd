-- Dependencies point one way, as doc/architecture.md says.
local helper = require("helper")
local lists = require("lectern.base.lists")

local function files_under(folder, name)
  local found = {}
  local listing = helper.run({ "find", ".", "-name", name }, { folder = helper.source .. "/" .. folder })
  for path in listing.output:gmatch("%./([^\n]+)") do
    found[path] = helper.read(("%s/%s/%s"):format(helper.source, folder, path))
  end
  return found
end

describe("among the Lua modules", function()
  local FOLDERS =
    lists.positions { "base", "frame", "data", "plot", "train", "theory", "sweep", "fit", "shell" }
  local sources = {}
  for path, source in pairs(files_under("lua", "*.lua")) do
    if not path:find("^lectern/api/") then
      sources[path:gsub("%.lua$", ""):gsub("/", ".")] = source
    end
  end

  local function rank(module)
    return module == "lectern" and math.huge or FOLDERS[module:match("^lectern%.(%a+)")]
  end

  -- Any string that names a module counts, so that it does not matter how or when that is loaded.
  local function uses(module)
    local used = {}
    for name in sources[module]:gmatch("[\"'](lectern%.[%w_.]+)[\"']") do
      used[name] = sources[name]
    end
    for _, loading in ipairs { "require[%s(,]*", "loaded%[" } do
      if
        sources[module]:find(loading .. "[\"']lectern[\"']") or sources[module]:find("loaded%.lectern%f[%W]")
      then
        used.lectern = true
      end
    end
    return lists.keys(used)
  end

  it("each is in one of the folders, or heads one", function()
    assert.is_true(#lists.keys(sources) > 80)
    assert.same({}, lists.filter(lists.keys(sources), function(module) return not rank(module) end))
  end)

  it("none uses a later folder", function()
    local upward = {}
    for _, module in ipairs(lists.keys(sources)) do
      for _, used in ipairs(uses(module)) do
        if rank(used) > rank(module) then
          table.insert(upward, module .. " uses " .. used)
        end
      end
    end
    assert.same({}, upward)
  end)

  it("there is no cycle", function()
    local done, path = {}, {}
    local function visit(module)
      assert(not lists.positions(path)[module], table.concat(path, " → ") .. " → " .. module)
      if not done[module] then
        table.insert(path, module)
        lists.map(uses(module), visit)
        table.remove(path)
        done[module] = true
      end
    end
    lists.map(lists.keys(sources), visit)
    assert.is_true(done["lectern.base.lists"])
  end)
end)

describe("among the C files", function()
  local FOLDERS = lists.positions { "kernel", "core", "bind", "host" }
  local sources = files_under("src", "*.[ch]")

  it("none includes a later folder", function()
    for path, source in pairs(sources) do
      for folder in source:gmatch('#include "(%a+)/') do
        assert(FOLDERS[folder] <= FOLDERS[path:match("%a+")], path .. " includes " .. folder)
      end
    end
  end)

  it("the core and the kernels know no Lua, not even in their messages", function()
    for path, source in pairs(sources) do
      if FOLDERS[path:match("%a+")] <= FOLDERS.core then
        local code = source:gsub("/%*.-%*/", "")
        for _, pattern in ipairs { "lua", "lectern%.%a", "net:%a", '= false"' } do
          assert(not code:find(pattern), path .. " has " .. pattern)
        end
      end
    end
  end)
end)
