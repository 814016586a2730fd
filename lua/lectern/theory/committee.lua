-- Exact results for committee machines.
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local text = require("lectern.base.text")

local check = core.check
local theory = {}

local MAX_MONITORED, MAX_VALUES = 200, 50000000

---The network of a network or a teacher.
---@param value lectern.Party
---@param what string
---@param gaussian? boolean whether a teacher must have Gaussian inputs
---@return lectern.Network
function theory.network_of(value, what, gaussian)
  if public.is(value, core.classes.teacher) then
    if gaussian and value.inputs ~= "normal" then
      local message = "%s has %s inputs, and the formula is for Gaussian ones; measure with net:error"
      check.fail(message:format(what, value.inputs))
    end
    return value.network
  elseif not public.is(value, core.classes.network) then
    check.expected(value, what, "a network or a teacher")
  end
  return value --[[@as lectern.Network]]
end

---@param student lectern.Party
---@param teacher lectern.Party
---@param who string
---@param gaussian? boolean
---@return lectern.Network
---@return lectern.Network
local function networks(student, teacher, who, gaussian)
  local ours = theory.network_of(student, who .. ": the student")
  local theirs = theory.network_of(teacher, who .. ": the teacher", gaussian)
  return ours, theirs
end

---@param options lectern.CommitteeOptions
---@return lectern.Network
function theory.committee(options)
  check.options(
    options,
    "committee",
    { "inputs", "hidden", "activation", "norm", "orthogonal", "precision", "seed" }
  )
  local inputs = check.count(options.inputs, "committee: inputs", 1, 100000)
  local hidden = check.count(options.hidden, "committee: hidden", 1, 1000)
  local norm = check.number(options.norm or 1, "committee: norm", "not negative")
  local net = core.network {
    layers = { inputs, hidden, 1 },
    activation = options.activation or "erf",
    bias = false,
    precision = options.precision,
    init = { normal = 1 },
    seed = options.seed,
  }
  local orthogonal = check.boolean(options.orthogonal or false, "committee: orthogonal")
  if orthogonal and hidden > inputs then
    check.fail(("committee: %d units cannot be orthogonal in %s"):format(hidden, text.count(inputs, "input")))
  end
  local rows, ones = {}, {}
  for j, weights in ipairs(net:weights(1)) do
    local row = core.array(weights)
    if orthogonal and norm > 0 then -- Gram and Schmidt
      for _, earlier in ipairs(rows) do
        row = row - row:dot(earlier) / norm ^ 2 * earlier
      end
    end
    rows[j] = row * (norm / math.sqrt(row:dot(row)))
    ones[j] = 1
  end
  net:set_weights(1, rows)
  net:set_weights(2, { ones })
  return net
end

---@param student lectern.Party
---@param teacher lectern.Party
---@return lectern.Overlaps
function theory.overlaps(student, teacher)
  local ours, theirs = networks(student, teacher, "overlaps")
  local K = ours.layers[2]
  local overlaps = { Q = {}, R = {}, T = {} }
  -- The covariance is the block matrix (Q R; Rᵀ T).
  for a, row in ipairs(core.covariance(ours, theirs, "overlaps"):totable()) do
    local right = table.move(row, K + 1, #row, 1, {})
    if a <= K then
      overlaps.Q[a] = table.move(row, 1, K, 1, {})
      overlaps.R[a] = right
    else
      overlaps.T[a - K] = right
    end
  end
  return overlaps
end

---@param student lectern.Party
---@param teacher lectern.Party
---@return number
function theory.generalization_error(student, teacher)
  local ours, theirs = networks(student, teacher, "generalization_error", true)
  return core.exact_error(ours, theirs, "generalization_error")
end

---The names of a committee's values, in the order in which C gives them.
---@param K integer
---@param M integer
---@return string[]
local function value_names(K, M)
  local names = { "error" }
  local pattern = math.max(K, M) > 9 and "%s%d_%d" or "%s%d%d"
  local function add_matrix(letter, height, width, symmetric)
    for a = 1, height do
      local first = symmetric and a or 1
      for b = first, width do
        names[#names + 1] = pattern:format(letter, a, b)
      end
    end
  end
  add_matrix("Q", K, K, true)
  add_matrix("R", K, M, false)
  add_matrix("T", M, M, true)
  for i = 1, K do
    names[#names + 1] = "v" .. i
  end
  return names
end

---@param student lectern.Party
---@param teacher lectern.Party
---@return lectern.Monitor
function theory.monitor(student, teacher)
  local ours, theirs = networks(student, teacher, "theory.monitor", true)
  local K, M = ours.layers[2], theirs.layers[2]
  check.count(K + M, "theory.monitor: the number of hidden units in both", 2, MAX_MONITORED)
  return core.monitor(
    "committee",
    { network = ours, teacher = theirs, names = value_names(K, M) },
    "theory.monitor"
  )
end

---@param rows number[][]
---@param name string
---@param height integer
---@param width integer
local function check_matrix(rows, name, height, width)
  local expected = ("a list of %s of %s"):format(text.count(height, "row"), text.count(width, "number"))
  for i = 1, math.max(#check.list(rows, "saad_solla: " .. name, expected), height) do
    if i > height or type(rows[i]) ~= "table" or #rows[i] ~= width then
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
  if given ~= nil and (type(given) ~= "table" or #given ~= count) then
    check.expected(given, "saad_solla: " .. name, "a list of " .. text.count(count, "number"))
  end
  local weights = {}
  for i = 1, count do
    weights[i] = given and check.number(given[i], "saad_solla: each of " .. name) or 1
  end
  return weights
end

---Q, R, T, v and A, from the options or from two networks.
---@param options lectern.SaadSollaOptions
---@return { Q: number[][], R: number[][], T: number[][], v: number[]?, A: number[]?, noise_sd: number? }
local function starting_point(options)
  if options.student == nil and options.teacher == nil then
    return {
      Q = lists.plain(options.Q),
      R = lists.plain(options.R),
      T = lists.plain(options.T),
      v = lists.plain(options.v),
      A = lists.plain(options.A),
    }
  elseif options.Q or options.R or options.T or options.v or options.A then
    check.fail("saad_solla: give either student and teacher, or their overlaps")
  end
  local student, teacher = networks(options.student, options.teacher, "saad_solla", true)
  core.exact_error(student, teacher, "saad_solla") -- refuses what the theory does not cover
  if student.activation ~= "erf" then
    check.fail("saad_solla: the equations are for erf hidden units, not " .. student.activation)
  end
  local start = lists.merge(theory.overlaps(student, teacher))
  start.v = student:weights(2)[1]
  start.A = teacher:weights(2)[1]
  if public.is(options.teacher, core.classes.teacher) then
    start.noise_sd = options.teacher.noise_sd
  end
  return start
end

---@param options lectern.SaadSollaOptions
---@return lectern.Frame
function theory.saad_solla(options)
  check.options(
    options,
    "saad_solla",
    { "Q", "R", "T", "v", "A", "student", "teacher", "eta", "eta_v", "noise_sd", "at" }
  )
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

  local names = value_names(K, M)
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
  })
  local columns = { t = times }
  for i, name in ipairs(names) do
    columns[name] = core.column(values, i)
  end
  return frame.of_columns(lists.join({ "t" }, names), columns, #times)
end

return theory
