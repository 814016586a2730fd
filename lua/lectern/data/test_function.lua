-- A family of test functions, and the instances drawn from it.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local text = require("lectern.base.text")

local check = core.check
local family, Family, Instance = {}, {}, {}
family.class, family.instance_class = public.class("function family"), public.class("test function")

---@class lectern.TestFunction
---@field _rng lectern.Rng

local MAX_INPUTS, MAX_VALUES = 1000, 10000000
local POINTS_FOR_SD = 1000

---@param options lectern.FamilyOptions
---@return lectern.Family
function family.new(options)
  check.options(options, "family", { "name", "formula", "domain", "value" })
  local domain = check.list(options.domain or { -1, 1 }, "family: domain", "{low, high}")
  if check.number(domain[1], "family: domain[1]") >= check.number(domain[2], "family: domain[2]") then
    check.fail("family: the domain must run from low to high")
  elseif type(options.value) ~= "function" then
    check.expected(options.value, "family: value", "a function of the inputs and the constants")
  end
  return setmetatable({
    name = check.string(options.name, "family: name"),
    formula = check.string(options.formula or "", "family: formula"),
    domain = { domain[1], domain[2] },
    value = options.value,
  }, family.class)
end

---@param rng lectern.Rng
---@param count integer
---@return lectern.Constants
local function draw_constants(rng, count)
  local constants = { a = {}, b = {}, u = {}, c = {}, phi = {} }
  for i = 1, count do
    constants.a[i] = (2 * rng:integer(0, 1) - 1) * rng:uniform(0.5, 1.5)
    constants.b[i] = (2 * rng:integer(0, 1) - 1) * rng:uniform(0.5, 1.5)
    constants.u[i] = rng:uniform()
    constants.c[i] = rng:uniform(-0.4, 0.4)
    constants.phi[i] = rng:uniform(0, 2 * math.pi)
  end
  return constants
end

---@param self lectern.TestFunction
---@param rng lectern.Rng
---@param count integer
---@return number[][] inputs
---@return number[] values
local function draw_points(self, rng, count)
  local low, high = self.family.domain[1], self.family.domain[2]
  local value = self.family.value
  local uniform = rng.uniform
  local what = ("the value of %s"):format(self.family.name)
  local inputs, values = {}, {}
  for row = 1, count do
    local x = {}
    for i = 1, self.inputs do
      x[i] = uniform(rng, low, high)
    end
    inputs[row] = x
    values[row] = check.number(value(x, self.constants), what)
  end
  return inputs, values
end

---@param self lectern.Family
---@param options lectern.InstanceOptions
---@return lectern.TestFunction
function Family.instance(self, options)
  check.options(options, "family:instance", { "inputs", "relative_noise", "seed" })
  local rng = core.rng(options.seed)
  local instance = {
    family = self,
    inputs = check.count(options.inputs, "family:instance: inputs", 1, MAX_INPUTS),
    _rng = rng,
  }
  instance.constants = draw_constants(rng:split("constants"), instance.inputs)
  local relative =
    check.number(options.relative_noise or 0, "family:instance: relative_noise", "not negative")
  instance.noise_sd = relative
  if relative > 0 then
    local _, clean = draw_points(instance, rng:split("spread"), POINTS_FOR_SD)
    instance.noise_sd = relative * require("lectern.base.statistics").spread(clean, 0.95).sd
  end
  return setmetatable(instance, family.instance_class)
end

---@param self lectern.TestFunction
---@param count integer
---@param options? lectern.SampleOptions
---@return lectern.Dataset
function Instance.sample(self, count, options)
  count = check.count(count, "f:sample: the count", 1, MAX_VALUES // self.inputs)
  options = check.options(options or {}, "f:sample", { "clean" })
  local clean = check.boolean(options.clean or false, "f:sample: clean")
  local rng = core.rng(self._rng)
  local inputs, values = draw_points(self, rng, count)
  local noise_sd = self.noise_sd
  if noise_sd > 0 and not clean then
    for row = 1, count do
      values[row] = rng:normal(values[row], noise_sd)
    end
  end
  return core.dataset(inputs, values)
end

---@param self lectern.TestFunction
---@param x number[]
---@return number
function Instance.at(self, x)
  x = lists.plain(x)
  if type(x) ~= "table" or #x ~= self.inputs then
    check.expected(x, "f:at: x", "a list of " .. text.count(self.inputs, "number"))
  end
  for i = 1, #x do
    check.number(x[i], "f:at: each of x")
  end
  return self.family.value(x, self.constants)
end

---@param self lectern.Family
---@return string
function family.class.__tostring(self)
  return ("%s: %s on [%s, %s]"):format(
    self.name,
    self.formula,
    text.plain(self.domain[1]),
    text.plain(self.domain[2])
  )
end

---@param self lectern.TestFunction
---@return string
function family.instance_class.__tostring(self)
  return ("test function of %s from %s"):format(text.count(self.inputs, "input"), self.family)
end

public.methods(family.class, Family)
public.methods(family.instance_class, Instance)

return family
