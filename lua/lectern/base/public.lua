-- Makes Lua functions fit to hand to users: an error in one names the caller's line.
local core = require("lectern.core")

local check = core.check
local public = {}

---The metatable of each class by name: those of C, and those of the Lua modules loaded so far.
---@type table<string, table>
public.classes = {}
for name, class in pairs(core.classes) do
  public.classes[name] = class
end

---Wraps the Lua functions of a table, in place.
---@generic T: table
---@param functions T
---@return T
function public.functions(functions)
  for name, value in pairs(functions) do
    if type(value) == "function" and debug.getinfo(value, "S").what == "Lua" then
      functions[name] = check.public(value)
    end
  end
  return functions
end

---Whether a value is an object of the class with this metatable.
---@param value any
---@param class table
---@return boolean
function public.is(value, class) return getmetatable(value) == class end

---@param class { __name: string }
---@return string noun such as "a frame" or "an array"
function public.noun(class) return (class.__name:find("^[aeiou]") and "an " or "a ") .. class.__name end

---Returns the value if it is an object of the class, and else fails.
---@generic T
---@param value T
---@param class table
---@param what string
---@return T
function public.check(value, class, what)
  if getmetatable(value) ~= class then
    check.expected(value, what, public.noun(class))
  end
  return value
end

---Adds methods to a class. Each checks that it was called on an object of that class.
---@param class { __name: string, methods: table<string, function> }
---@param methods table<string, function>
function public.methods(class, methods)
  for name, method in pairs(methods) do
    class.methods[name] = check.public(function(self, ...)
      if getmetatable(self) ~= class then
        check.fail(("this is a method of %s: call it with a colon"):format(public.noun(class)))
      end
      return method(self, ...)
    end)
  end
end

---The metatable for objects of this name, which are Lua tables. The first call makes it.
---@param name string
---@return table
function public.class(name)
  if not public.classes[name] then
    local methods = {}
    public.classes[name] = { __name = name, __index = methods, methods = methods }
  end
  return public.classes[name]
end

---The functions that `on_demand` has made, and what each stands for.
---@type table<function, string>
public.deferred = {}

---A function whose module is loaded at its first call, which keeps start-up short.
---@param module string
---@param name? string the field of the module, unless the module is the function
---@return function
function public.on_demand(module, name)
  local function call(...)
    local loaded = package.loaded[module] or require(module)
    if name then
      return loaded[name](...)
    end
    return loaded(...)
  end
  public.deferred[call] = name and module .. "." .. name or module
  return call
end

return public
