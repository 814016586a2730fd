-- Saad and Solla's equations for online learning in committee machines. src/core/saad_solla.c solves them.
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local text = require("lectern.base.text")
local theory = require("lectern.theory.committee")

local check = core.check

local MAX_VALUES = 50000000

---@param rows number[][]
---@param name string
---@param height integer
---@param width integer
local function check_matrix(rows, name, height, width)
  local expected = ("a list of %s of %s"):format(text.count(height, "row"), text.count(width, "number"))
  for i = 1, math.max(#check.list(rows, "saad_solla: " .. name, expected), height) do
    if i > height or type(rows[i]) ~= "table" or #rows[i] ~= width or check.named_field(rows[i]) then
      check.fail(("saad_solla: %s must be %s"):format(name, expected))
    end
    for j = 1, width do
      check.number(rows[i][j], ("saad_solla: %s[%d][%d]"):format(name, i, j))
    end
  end
end

---@param given? number[] ones, if not given
---@param name string
---@param count integer
---@return number[]
local function output_weights(given, name, count)
  if given ~= nil and (type(given) ~= "table" or #given ~= count or check.named_field(given)) then
    check.expected(given, "saad_solla: " .. name, "a list of " .. text.count(count, "number"))
  end
  local weights = {}
  for i = 1, count do
    weights[i] = given and check.number(given[i], "saad_solla: each of " .. name) or 1
  end
  return weights
end

---A network without a hidden layer is a committee of one.
---@param net lectern.Network
---@return any activation
---@return number[] outputs
local function as_committee(net)
  local layers = net.layers
  if layers[#layers] > 1 then
    check.fail("saad_solla: the equations are for one output")
  elseif #layers == 2 then
    return net.output, { 1 }
  end
  return net.activation, net:weights(2)[1]
end

---Q, R, T, v and A, from the options or from two networks.
---@param options lectern.SaadSollaOptions
---@return { Q: number[][], R: number[][], T: number[][], v: number[]?, A: number[]?, noise_sd: number?, activation: any }
local function starting_point(options)
  if options.student == nil and options.teacher == nil then
    return {
      Q = lists.plain(options.Q),
      R = lists.plain(options.R),
      T = lists.plain(options.T),
      v = lists.plain(options.v),
      A = lists.plain(options.A),
      activation = check.choice(
        options.activation or "erf",
        "saad_solla: activation",
        { "erf", "relu", "linear" }
      ),
    }
  elseif options.Q or options.R or options.T or options.v or options.A or options.activation then
    check.fail("saad_solla: give either student and teacher, or their overlaps and activation")
  end
  local student, teacher = theory.networks(options.student, options.teacher, "saad_solla")
  local inputs = theory.inputs_of(options.teacher)
  if inputs ~= "normal" then
    check.fail(
      ("saad_solla: the teacher has %s inputs, and the equations are for standard Gaussian ones"):format(
        inputs
      )
    )
  end
  core.exact_error(student, teacher, "saad_solla") -- refuses what the theory does not cover
  local start = lists.merge(theory.overlaps(student, teacher))
  local teachers_activation
  start.activation, start.v = as_committee(student)
  teachers_activation, start.A = as_committee(teacher)
  if start.activation ~= teachers_activation or start.activation == "sign" then
    check.fail(
      "saad_solla: the equations need the same erf, relu or linear units in the student and the teacher"
    )
  elseif options.eta_v and #student.layers == 2 then
    check.fail("saad_solla: eta_v is for a second layer, which the student does not have")
  end
  if public.is(options.teacher, core.classes.teacher) then
    start.noise_sd = options.teacher.noise_sd
  end
  return start
end

---@param options lectern.SaadSollaOptions
---@return lectern.Frame
return function(options)
  check.options(options, "saad_solla", {
    "Q",
    "R",
    "T",
    "v",
    "A",
    "student",
    "teacher",
    "eta",
    "eta_v",
    "noise_sd",
    "weight_decay",
    "activation",
    "at",
  })
  local start = starting_point(options)
  local K = #check.list(start.Q, "saad_solla: Q", "a list of rows")
  local M = #check.list(start.T, "saad_solla: T", "a list of rows")
  check.count(K + M, "saad_solla: the number of units in both networks", 2, 64)
  check_matrix(start.Q, "Q", K, K)
  check_matrix(start.R, "R", K, M)
  check_matrix(start.T, "T", M, M)
  local covariance = {}
  for i = 1, K do
    covariance[i] = lists.join(start.Q[i], start.R[i])
  end
  for n = 1, M do
    covariance[K + n] = lists.join(lists.map(start.R, function(row) return row[n] end), start.T[n])
  end
  local outputs = lists.join(output_weights(start.v, "v", K), output_weights(start.A, "A", M))

  local names = theory.value_names(K, M)
  local times = {}
  for _, time in ipairs(check.list(options.at, "saad_solla: at", "a list of times")) do
    times[check.number(time, "saad_solla: each of at", "not negative")] = true
  end
  times = lists.keys(times)
  check.count(#times, "saad_solla: the number of times", 1, MAX_VALUES // #names)
  local values = core.saad_solla(K, covariance, outputs, times, {
    eta = check.number(options.eta, "saad_solla: eta", "not negative"),
    eta_v = check.number(options.eta_v or 0, "saad_solla: eta_v", "not negative"),
    noise_sd = check.number(options.noise_sd or start.noise_sd or 0, "saad_solla: noise_sd", "not negative"),
    weight_decay = check.number(options.weight_decay or 0, "saad_solla: weight_decay", "not negative"),
    activation = start.activation,
  })
  local columns = { t = times }
  for i, name in ipairs(names) do
    columns[name] = core.column(values, i)
  end
  return frame.of_columns(lists.join({ "t" }, names), columns, #times)
end
