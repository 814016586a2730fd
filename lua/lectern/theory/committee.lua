-- Exact results for committee machines.
local core = require("lectern.core")
local network = require("lectern.train.network")
local public = require("lectern.base.public")
local text = require("lectern.base.text")

local check = core.check
local theory = {}

local MAX_MONITORED = 200

---The network of a network or a teacher.
---@param value lectern.Party
---@param what string
---@return lectern.Network
function theory.network_of(value, what)
  if public.is(value, core.classes.teacher) then
    return value.network
  elseif not public.is(value, core.classes.network) then
    check.expected(value, what, "a network or a teacher")
  end
  return value --[[@as lectern.Network]]
end

---@param student lectern.Party
---@param teacher lectern.Party
---@param who string
---@return lectern.Network
---@return lectern.Network
function theory.networks(student, teacher, who)
  return theory.network_of(student, who .. ": the student"),
    theory.network_of(teacher, who .. ": the teacher")
end

---The kind of a teacher's inputs. A bare network is taken to have standard Gaussian ones.
---@param teacher lectern.Party
---@return string
function theory.inputs_of(teacher)
  return public.is(teacher, core.classes.teacher)
      and network.kind_of_inputs(teacher --[[@as lectern.Teacher]])
    or "normal"
end

---The same as `networks`, where the teacher must have Gaussian inputs.
---@param student lectern.Party
---@param teacher lectern.Party
---@param who string
---@return lectern.Network
---@return lectern.Network
local function gaussian_networks(student, teacher, who)
  local kind = theory.inputs_of(teacher)
  if theory.inputs_of(student) ~= "normal" and theory.inputs_of(student) ~= kind then
    check.fail(who .. ": the student comes first, and then the teacher, whose inputs count")
  elseif kind ~= "normal" and kind ~= "covariance" then
    local message =
      "%s: the teacher has %s inputs, and the formula is for Gaussian ones; measure with net:error"
    check.fail(message:format(who, kind))
  end
  return theory.networks(student, teacher, who)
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
  local ours, theirs = theory.networks(student, teacher, "overlaps")
  local K = ours.layers[2]
  local kind = theory.inputs_of(teacher)
  if kind == "manifold" then
    check.fail("overlaps: the teacher sees the manifold's latents, and the student does not")
  end
  local overlaps = { Q = {}, R = {}, T = {} }
  -- The covariance is the block matrix (Q R; Rᵀ T).
  for a, row in
    ipairs(core.covariance(ours, kind == "covariance" and teacher or theirs, "overlaps"):totable())
  do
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
  local ours = gaussian_networks(student, teacher, "generalization_error")
  return core.exact_error(ours, teacher, "generalization_error")
end

---The names of a committee's values, in the order in which C gives them.
---@param K integer
---@param M integer
---@return string[]
function theory.value_names(K, M)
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
  local ours, theirs = gaussian_networks(student, teacher, "theory.monitor")
  local K, M = ours.layers[2], theirs.layers[2]
  check.count(K + M, "theory.monitor: the number of hidden units in both", 2, MAX_MONITORED)
  return core.monitor(
    "committee",
    { network = ours, teacher = teacher, names = theory.value_names(K, M) },
    "theory.monitor"
  )
end

return theory
