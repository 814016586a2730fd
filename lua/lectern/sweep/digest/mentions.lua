-- The code that a sweep can reach by name alone: modules, files, and methods added to strings.
-- Any of its strings may find its way to any loader that it uses, so all are tried.
local lists = require("lectern.base.lists")

local mentions = {}

local LONGEST = 4096

---@class lectern.Mentions
---@field strings table<string, boolean>
---@field loaders table<string, boolean> the standard functions in use, among them `require` and `dofile`

---@return lectern.Mentions
function mentions.new() return { strings = {}, loaders = {} } end

---@param self lectern.Mentions
---@param value any
function mentions.add(self, value)
  if type(value) == "string" and #value <= LONGEST then
    self.strings[value] = true
  end
end

---@param name string
---@return any code
---@return boolean? is_binary if so, `code` is its file
local function module_named(name)
  if not name:find("^[%w_][%w_./-]*$") or name:find("^lectern%f[.\0]") or name == "_G" then
    return nil
  elseif package.loaded[name] or package.preload[name] then
    return package.loaded[name] or package.preload[name]
  end
  local path = package.searchpath(name, package.path)
  if path then
    return (loadfile(path))
  end
  return package.searchpath(name, package.cpath), true
end

---@type table<string, fun(name: string): any, boolean?>
local LOADERS = {
  require = module_named,
  dofile = function(name) return name:find("%.%w+$") and (loadfile(name)) end,
  load = function(source) return (load(source, source, "t")) end,
  [""] = function(name)
    return type(string[name]) == "function" and debug.getinfo(string[name], "S").what ~= "C" and string[name]
  end,
}
LOADERS.loadfile = LOADERS.dofile

---Hands each piece of such code to `visit`, which may add mentions, until there is no more.
---@param self lectern.Mentions
---@param visit fun(name: string, code: any, is_binary?: boolean)
function mentions.resolve(self, visit)
  local tried, modules = {}, {}
  repeat
    local found = false
    local names = lists.keys(self.strings)

    for _, suffix in ipairs(lists.filter(names, function(name) return name:find("^%.[%w_]") end)) do
      for _, module in ipairs(modules) do -- as in require(... .. ".part")
        names[#names + 1] = module .. suffix
      end
    end
    for _, loader in ipairs(lists.keys(LOADERS)) do
      for _, name in ipairs((loader == "" or self.loaders[loader]) and names or {}) do
        if not tried[loader .. " " .. name] then
          tried[loader .. " " .. name] = true
          local code, is_binary = LOADERS[loader](name)
          if code then
            found, modules[#modules + 1] = true, loader == "require" and name or nil
            visit(name, code, is_binary)
          end
        end
      end
    end
  until not found
end

return mentions
