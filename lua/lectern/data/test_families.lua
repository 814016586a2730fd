-- Twelve families of test functions. Li and Peng name seven kinds and give no formula; these are ours.
local family = require("lectern.data.test_function")

local abs, atan, exp, log, sin = math.abs, math.atan, math.exp, math.log, math.sin

---@param u number
---@return number
local function cosh(u) return (exp(u) + exp(-u)) / 2 end

---@param u number
---@return number
local function tanh(u) return 1 - 2 / (exp(2 * u) + 1) end

---The component of x along a direction.
---@param direction number[]
---@param x number[]
---@return number
local function along(direction, x)
  local product, squares = 0, 0
  for i = 1, #x do
    product = product + direction[i] * x[i]
    squares = squares + direction[i] ^ 2
  end
  return product / math.sqrt(squares)
end

---The function that sums a term over the inputs.
---@param term fun(x: number, k: lectern.Constants, i: integer, all: number[]): number
---@return fun(x: number[], k: lectern.Constants): number
local function sum(term)
  return function(x, k)
    local total = 0
    for i = 1, #x do
      total = total + term(x[i], k, i, x)
    end
    return total
  end
end

local functions = {}

---@param name string
---@param domain number[]
---@param formula string
---@param value fun(x: number[], k: lectern.Constants): number
local function define(name, domain, formula, value)
  functions[#functions + 1] = family.new { name = name, domain = domain, formula = formula, value = value }
end

-- stylua: ignore start
define("linear", { -1, 1 }, "Σ a_i x_i",
  sum(function(x, k, i) return k.a[i] * x end))
define("log", { 0.05, 5 }, "Σ a_i ln x_i",
  sum(function(x, k, i) return k.a[i] * log(x) end))
define("exp", { -1, 1 }, "exp(2 z_a)",
  function(x, k) return exp(2 * along(k.a, x)) end)
define("power", { 0, 1 }, "Σ a_i x_i^(0.5 + 4.5 u_i)",
  sum(function(x, k, i) return k.a[i] * x ^ (0.5 + 4.5 * k.u[i]) end))
define("trig", { -1, 1 }, "Σ a_i sin((1 + 2 u_i) x_i + φ_i)",
  sum(function(x, k, i) return k.a[i] * sin((1 + 2 * k.u[i]) * x + k.phi[i]) end))
define("invtrig", { -1, 1 }, "Σ a_i atan((2 + 8 u_i)(x_i − c_i))",
  sum(function(x, k, i) return k.a[i] * atan((2 + 8 * k.u[i]) * (x - k.c[i])) end))
define("hyperbolic", { -1, 1 }, "Σ a_i cosh(2 (x_i − c_i))",
  sum(function(x, k, i) return k.a[i] * cosh(2 * (x - k.c[i])) end))

local log_product = sum(function(x, k, i) return (0.5 + k.u[i]) * log(x) end)
define("powprod", { 0.1, 1 }, "Π x_i^(0.5 + u_i)",
  function(x, k) return exp(log_product(x, k)) end)
define("quadratic", { -1, 1 }, "Σ a_i x_i x_(i+1) + 0.2 Σ b_i x_i, with x_(n+1) = x_1",
  sum(function(x, k, i, all) return k.a[i] * x * all[i % #all + 1] + 0.2 * k.b[i] * x end))
define("exp_trig", { -1, 1 }, "exp(z_b / 2) sin(3 z_a + φ_1)",
  function(x, k) return exp(along(k.b, x) / 2) * sin(3 * along(k.a, x) + k.phi[1]) end)

local bowl = sum(function(x, k, i) return abs(k.a[i]) * (x - k.c[i]) ^ 2 end)
define("log_tanh", { -1, 1 }, "ln(1 + Σ |a_i| (x_i − c_i)²) + 0.3 tanh(2 z_b)",
  function(x, k) return log(1 + bowl(x, k)) + 0.3 * tanh(2 * along(k.b, x)) end)

local distance = sum(function(x, k, i) return abs(k.a[i]) * (x - k.c[i] / 2) ^ 2 end)
define("peak", { -1, 1 }, "exp(−1.5 Σ |a_i| (x_i − c_i / 2)²)",
  function(x, k) return exp(-1.5 * distance(x, k)) end)
-- stylua: ignore end

return setmetatable(functions, {
  __index = function(list, name)
    for _, candidate in next, list do
      if candidate.name == name then
        return candidate
      end
    end
    return nil
  end,
})
