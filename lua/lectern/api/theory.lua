---@meta

-- Theory
-- See doc/theory.md

---Exact results for networks with one hidden layer or none, on Gaussian inputs. Wherever these take a
---student or a teacher, a network or a teacher will do.
---
---```lua
---local teacher = lectern.theory.committee { inputs = 100, hidden = 2, orthogonal = true }
---print(lectern.theory.generalization_error(lectern.theory.committee { inputs = 100, hidden = 3 }, teacher))
---```
lectern.theory = {}

---@alias lectern.Party lectern.Network|lectern.Teacher

---@class lectern.CommitteeOptions
---@field inputs integer N.
---@field hidden integer K, or M for a teacher.
---@field activation? lectern.Activation Default: "erf".
---@field norm? number The length of each unit's weight vector, so that Q_ii is its square. Default: 1.
---@field orthogonal? boolean Whether the vectors are made exactly orthogonal. Default: false.
---@field precision? "double"|"single" Default: "double".
---@field seed? lectern.Seed Default: the next child of the root stream.

---Makes a soft committee machine: random hidden units, no biases, and output weights of 1.
---
---To keep those weights fixed and learn at η, train it with `rate = { eta / N, 0 }`.
---
---```lua
---local teacher = lectern.teacher { network = lectern.theory.committee { inputs = 200, hidden = 2, orthogonal = true } }
---local student = lectern.theory.committee { inputs = 200, hidden = 2, norm = 0.5 }
---lectern.trainer({ network = student, data = teacher, rate = { 1.5 / 200, 0 } }):run { updates = 200 * 100 }
---```
---@param options lectern.CommitteeOptions
---@return lectern.Network net
function lectern.theory.committee(options) end

---@alias lectern.Overlaps { Q: number[][], R: number[][], T: number[][] }

---The overlaps of the first layers, as lists of rows: Q = wwᵀ, R = wBᵀ and T = BBᵀ. If the teacher's
---inputs have a covariance Σ, they are wΣwᵀ and so on.
---
---```lua
---local committee = lectern.theory.committee
---print(lectern.theory.overlaps(committee { inputs = 50, hidden = 3 }, committee { inputs = 50, hidden = 2 }).R[3][2])
---```
---@param student lectern.Party
---@param teacher lectern.Party
---@return lectern.Overlaps overlaps With the fields Q, R and T.
function lectern.theory.overlaps(student, teacher) end

---The exact ½⟨(f − y)²⟩, without the teacher's noise. Each network needs erf, relu or linear
---units and no biases, and either one linear output after a hidden layer of them, or no hidden layer.
---
---For a teacher with a sign output and no hidden layer, it is instead the share of inputs that a student with
---no hidden layer puts in the wrong class. That is the angle between them over π.
---
---```lua
---local committee = lectern.theory.committee
---print(lectern.theory.generalization_error(committee { inputs = 50, hidden = 3 }, committee { inputs = 50, hidden = 2 }))
---```
---@param student lectern.Party
---@param teacher lectern.Party
---@return number error
function lectern.theory.generalization_error(student, teacher) end

---Makes a monitor of the exact error and the overlaps, for `trainer:run`.
---
---Its columns are `error`; Q11, Q12, …, R11, … and T11, …, with Q and T from the diagonal on; and v1, …, the
---student's output weights. With ten units or more they are written as in Q1_10.
---
---```lua
---local teacher = lectern.teacher { network = lectern.theory.committee { inputs = 100, hidden = 1 } }
---local student = lectern.theory.committee { inputs = 100, hidden = 1 }
---local trainer = lectern.trainer { network = student, data = teacher, rate = { 1 / 100, 0 } }
---print(trainer:run { updates = 2000, every = 500, monitor = lectern.theory.monitor(student, teacher) })
---```
---@param student lectern.Party
---@param teacher lectern.Party
---@return lectern.Monitor monitor
function lectern.theory.monitor(student, teacher) end

---@class lectern.SaadSollaOptions
---@field Q? number[][] The student's overlaps at t = 0, K by K.
---@field R? number[][] Those between student and teacher, K by M.
---@field T? number[][] The teacher's, M by M.
---@field v? number[] The student's output weights. Default: ones.
---@field A? number[] The teacher's. Default: ones.
---@field activation? "erf"|"relu"|"linear" Of the units in both. Default: "erf".
---@field student? lectern.Party Or start from a network, in place of all these.
---@field teacher? lectern.Party With its teacher.
---@field eta number N times the first layer's rate.
---@field eta_v? number N times the second layer's. Default: 0.
---@field noise_sd? number On the labels. Default: the teacher's, or 0.
---@field weight_decay? number As a trainer takes it. Default: 0.
---@field at number[] The times to report, in updates over N.

---Integrates Saad and Solla's equations for online learning with erf, relu or linear units.
---
---```lua
---print(lectern.theory.saad_solla {
---  Q = { { 0.5, 0 }, { 0, 0.5 } }, R = { { 0.01, 0 }, { 0, 0.01 } }, T = { { 1, 0 }, { 0, 1 } },
---  eta = 1.5, at = { 0, 20, 60, 100 },
---}:select("t", "error", "R11", "R12"))
---```
---@param options lectern.SaadSollaOptions
---@return lectern.Frame trajectory With `t` and the columns of `lectern.theory.monitor`.
function lectern.theory.saad_solla(options) end

---@class lectern.RidgeOptions
---@field inputs integer N, the number of weights.
---@field examples number P.
---@field ridge? number As `net:solve_output` takes it. Default: 0, which is the fit of least norm.
---@field noise_sd? number On the labels. Default: 0.
---@field norm? number The length of the teacher's weights. Default: 1.

---The expected error of linear regression on standard Gaussian inputs, with its bias and variance.
---
---The error is ‖w − w*‖², which is the mean square error on examples without noise. Without a ridge it is
---exact at any size, and with noise it is infinite for P from N − 1 to N + 1. With a ridge it holds for large N.
---
---```lua
---print(lectern.theory.ridge { inputs = 100, examples = 80, noise_sd = 0.5, ridge = 0.01 })
---```
---@param options lectern.RidgeOptions
---@return number error
---@return number bias The squared bias.
---@return number variance
function lectern.theory.ridge(options) end

---@class lectern.BiasVarianceOptions
---@field of? string The column with each run's network, or with an array of its predictions for the data. Default: the only such column.
---@field by? string|string[] The columns that define the groups. Default: a sweep's parameters.

---Splits the mean square error of a sweep's networks into squared bias and variance.
---
---The variance is that of the networks' outputs around their mean, on the given data. The squared bias is
---the rest of the error, and so includes any noise on the data's targets. Both estimates are unbiased,
---and with few runs the squared bias may come out under zero.
---
---```lua
---local teacher = lectern.teacher { layers = { 5, 3, 1 } }
---local runs = lectern.sweep {
---  grid = { units = { 5, 20, 80 } }, repeats = 10,
---  run = function(cell)
---    local net = lectern.network { layers = { 5, cell.units, 1 } }
---    net:solve_output(teacher:sample(20))
---    return { net = net }
---  end,
---}
---print(lectern.theory.bias_variance(runs, teacher:sample(500)))
---```
---@param runs lectern.Frame|lectern.Network[] A sweep's results, or a list of networks.
---@param data lectern.Dataset
---@param options? lectern.BiasVarianceOptions
---@return lectern.Frame parts For each group: `error`, `bias` (squared), `variance`, and the counts `runs`, `diverged` and `failed`. A run that diverged makes its group's values NaN.
function lectern.theory.bias_variance(runs, data, options) end

---@class lectern.MatchOptions
---@field tolerance? number A unit is a duplicate if its cosine with a teacher's is within this of 1, and silent if it has less than this share of a teacher unit's strength. Default: 0.05.

---@alias lectern.Match { pairs: integer[], duplicates: integer[], silent: integer[], extra: integer[], distance: number, units: lectern.Frame }

---Pairs the hidden units optimally, up to order, sign for odd activations, and scale for relu and linear.
---
---`pairs[n]` is the student's unit for the teacher's unit n. The student's other units are listed in
---`duplicates`, `silent` and `extra`, and the frame `units` has a row for each. `distance` is how far
---the weights then lie from the teacher's, as a share of the teacher's size. It is 0 for the same function,
---also where units are duplicated, cancel each other, are dead or are constant, and it covers the output biases.
---It is NaN if both have square, sin, polynomial or sign outputs. Hidden units of those kinds are refused.
---
---```lua
---local teacher = lectern.teacher { layers = { 5, 3, 2 } }
---local match = lectern.theory.match_units(teacher.network:clone(), teacher)
---print(match.distance, match.units)
---```
---@param student lectern.Party
---@param teacher lectern.Party
---@param options? lectern.MatchOptions
---@return lectern.Match match
function lectern.theory.match_units(student, teacher, options) end

---@class lectern.TransitionOptions
---@field x string The column along which the runs go from failure to success, or back.
---@field success? string A column of booleans. Default: "success".
---@field by? string|string[] The columns that define groups, each with its own estimate. Default: one group.
---@field log? boolean Whether to fit in the logarithm of x, as a doubling grid needs. Then `width` is a ratio. Default: false.
---@field level? number Of the confidence interval. Default: 0.95.

---Estimates the x at which half of the runs succeed, by logistic regression with Firth's penalty.
---
---```lua
---local runs = lectern.sweep {
---  grid = { x = lectern.range(0, 1, 0.1) }, repeats = 10,
---  run = function(cell) return { success = cell.x > 0.3 + 0.4 * math.random() } end,
---}
---print(lectern.transition(runs, { x = "x" }))
---```
---@param runs lectern.Frame
---@param options lectern.TransitionOptions
---@return lectern.Frame estimates `critical`; `low` and `high`, by profile likelihood; and `width`, from a quarter succeeding to three quarters. Each is missing where the runs do not settle it. `runs` counts the runs that had an outcome, and `diverged` and `failed` are counted if the runs have those columns.
function lectern.transition(runs, options) end
