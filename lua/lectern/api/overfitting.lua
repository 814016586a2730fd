---@meta

-- Overfitting
-- See doc/li-peng.md

---The multiple correlation R: √(1 − SSE/SST) of least squares with an intercept. Collinear and
---constant inputs are fine; a constant target is an error.
---
---```lua
---print(lectern.multiple_correlation(lectern.teacher({ layers = { 4, 3, 1 } }):sample(100)))
---```
---@param data lectern.Dataset
---@param target? string|integer Which one, where there are several.
---@return number R
---@return integer rank Of the centred inputs.
function lectern.multiple_correlation(data, target) end

---@class lectern.RhoOptions
---@field dW number The relative change of the weights in one epoch.
---@field M number The mean output on the training set.
---@field N number The RMS error on the training set.
---@field R number The multiple correlation.
---@field h integer The number of hidden units.
---@field dy? number The RMS error on held-out data. With it the result is p, not ρ. Default: none.

---Li and Peng's ρ = 2·|ΔW|·N·log₂(1 + M/N) / (R·h).
---
---```lua
---print(lectern.rho { dW = 43.1e-5, M = 0.693, N = 0.0735, R = 0.887, h = 6 })
---```
---@param options lectern.RhoOptions
---@return number rho
function lectern.rho(options) end

---What Li and Peng read in a ρ: overfitting is "none" from 5e-4 up, "possible" from 1e-4, "probable"
---from 1e-5, and "certain" below that.
---
---```lua
---print(lectern.zone(4e-5))
---```
---@param rho number
---@return string zone
function lectern.zone(rho) end

---Makes a monitor of ρ, and takes S now. The network needs one hidden layer and one output, and the
---targets must lie in [0, 1].
---
---A reading has S, M, N, R, dW, dW_unsigned, rho, rho_unsigned and zone; with held-out data also
---dy, p, and p1, which is p by the authors' earlier relation. ΔW is the change since the reading
---before, so read it once an epoch.
---
---```lua
---local raw = lectern.functions.trig:instance({ inputs = 3 }):sample(40)
---local data = lectern.scaler(raw):apply(raw)
---local net = lectern.network { layers = { 3, 6, 1 }, activation = "logistic", output = "logistic" }
---local trainer = lectern.trainer { network = net, data = data, rate = 0.5 }
---local history = trainer:run { epochs = 300, monitor = lectern.rho_monitor(net, data) }
---print(history[300].rho, history[300].zone)
---```
---@param net lectern.Network
---@param data lectern.Dataset The training set.
---@param held_out? lectern.Dataset
---@return lectern.Monitor monitor
function lectern.rho_monitor(net, data, held_out) end

---Measures a network without changing it. `trainer:run { monitor = … }` records its readings.
---`lectern.rho_monitor` and `lectern.theory.monitor` make them.
---@class lectern.Monitor
---@field names string[] The fields of a reading.
---@field network lectern.Network What it measures.
local monitor = {} -- monitor

---Takes a reading.
---
---```lua
---local data = lectern.dataset { inputs = { 0, 0.4, 1 }, targets = { 0, 0.7, 1 } }
---local net = lectern.network { layers = { 1, 2, 1 }, output = "logistic" }
---local monitor = lectern.rho_monitor(net, data)
---lectern.trainer({ network = net, data = data, rate = 0.5 }):run { epochs = 1 }
---print(monitor:update().rho)
---```
---@return table<string, any> reading
function monitor:update() end

---The onset of overfitting: the row of least error, provided that the error later rises above it.
---For an accuracy, the error is the share misclassified.
---
---```lua
---local history = lectern.frame { { epoch = 1, test = 0.5 }, { epoch = 2, test = 0.2 }, { epoch = 3, test = 0.3 } }
---print(lectern.onset(history, "test").epoch)
---```
---@param history lectern.Frame
---@param column string The error or the accuracy on held-out data.
---@param rise? number The share by which it must rise. Default: 0.05.
---@return table<string, any>? row Or nil, if the run never overfits.
function lectern.onset(history, column, rise) end

---@class lectern.RunState
---@field trainer? lectern.Trainer
---@field measure? string
---@field names string[]
---@field keep fun(self: lectern.RunState)
---@field [any] any

---@alias lectern.Rule fun(now: table<string, any>, run: lectern.RunState): any

---Stopping rules, for `trainer:run { stop = rule }`.
---
---A rule is a function `rule(now, run)`, and you write your own the same way. `now` is the history's
---newest row. `run` is a table that is fresh for each run, for the rule's own notes; `run.trainer`
---is the trainer, except in a replay; `run:keep()` marks the present weights as those to end with.
---A rule returns a reason, or true, to stop.
---
---The rules here know which way is better. For an accuracy, they take the share misclassified as the error.
---Of several measures they follow the first in this order: loss, cross_entropy, rms, mse, mae, accuracy,
---misclassified. `on` chooses another, as in `on = "test_accuracy"` or `on = "accuracy"`.
---
---```lua
---local function first_rise(now, run)
---  if now.test > (run.last or math.huge) then
---    return "rose"
---  end
---  run.last = now.test
---  run:keep()
---end
---local teacher = lectern.teacher { layers = { 4, 2, 1 }, noise_sd = 0.3 }
---local trainer = lectern.trainer { network = lectern.network { layers = { 4, 9, 1 } }, data = teacher:sample(20), rate = 0.02 }
---print(trainer:run { epochs = 1000, watch = { test = teacher:sample(200) }, stop = first_rise })
---```
lectern.stop = {}

---@class lectern.LiPengOptions
---@field threshold? number Stop when ρ falls below this. Default: 1e-4.
---@field task? "classification"|"prediction" Or follow the paper's advice: 2e-5, near the low end of its band, or 7e-5, the middle.
---@field target? number Also stop when the training error N is this small. Default: none.
---@field unsigned? boolean Use the ΔW that sums absolute changes, and so never passes through zero. Default: false.
---@field sustained? integer How many readings in a row must be below the threshold. Default: 1.

---Li and Peng's procedure, which needs no held-out data. The run records ρ for it.
---
---```lua
---local raw = lectern.functions.exp:instance({ inputs = 3 }):sample(40)
---local net = lectern.network { layers = { 3, 6, 1 }, activation = "logistic", output = "logistic" }
---local trainer = lectern.trainer { network = net, data = lectern.scaler(raw):apply(raw), rate = 0.5 }
---local history, why = trainer:run { epochs = 5000, stop = lectern.stop.li_peng {} }
---print(#history, why)
---```
---@param options? lectern.LiPengOptions
---@return lectern.Rule rule
function lectern.stop.li_peng(options) end

---@class lectern.CrossValidatedOptions
---@field folds? integer How many shadow networks there are. Each leaves out one of as many parts of the rows. Default: 7.
---@field measure? "loss"|"mse"|"mae"|"cross_entropy"|"misclassified" What the shadows are judged by. Default: "loss".
---@field patience? integer End the run once their error has not improved for this many epochs. Default: it goes on to its end.

---Trains on all the rows, and restores the weights of the epoch at which cross-validation did best.
---
---Shadow networks start from the same weights, and each learns from all the folds but one. The history's column
---`cross_validated` has their mean error on the rows left out. It is measured at the run's own times, but
---no sooner than when the run has grown by 2%; other rules pass over its gaps. The rule must be in the network's first run on these rows,
---and only a schedule may change the rate during it.
---
---```lua
---local data = lectern.teacher({ layers = { 4, 2, 1 }, noise_sd = 0.3 }):sample(30)
---local trainer = lectern.trainer { network = lectern.network { layers = { 4, 9, 1 } }, data = data, rate = 0.02 }
---local history = trainer:run { epochs = 2000, stop = lectern.stop.cross_validated {} }
---print(history:lowest("cross_validated").epoch)
---```
---@param options? lectern.CrossValidatedOptions
---@return lectern.Rule rule
function lectern.stop.cross_validated(options) end

---@class lectern.ValidationOptions
---@field on? string The column to follow, or a watched set or a measure. Default: validation, test or dy, or the only other watched set.

---@class lectern.PatienceOptions: lectern.ValidationOptions
---@field epochs? integer How long to wait for a new least error; on a stream, in measurements. Default: 50.

---Stops when the validation error has not improved for a while, and restores the best weights.
---The first weights count only if the run measures them, with a 0 in `at`.
---
---```lua
---local train, validation = lectern.teacher({ layers = { 4, 2, 1 }, noise_sd = 0.3 }):sample(50):split(0.7)
---local trainer = lectern.trainer { network = lectern.network { layers = { 4, 9, 1 } }, data = train, rate = 0.02 }
---local history = trainer:run { epochs = 5000, watch = { validation = validation }, stop = lectern.stop.patience { epochs = 100 } }
---print(#history, trainer.network:error(validation) == history:lowest("validation").validation)
---```
---@param options? lectern.PatienceOptions
---@return lectern.Rule rule
function lectern.stop.patience(options) end

---@class lectern.StripOptions: lectern.ValidationOptions
---@field strip? integer The rule decides after each strip of this many measurements. Default: 5.

---@class lectern.LossOptions: lectern.StripOptions
---@field alpha? number The loss to put up with, in per cent. Default: 5.

---Prechelt's GL: stops when the validation MSE is `alpha` per cent above its least. Restores the best weights.
---
---```lua
---local history = lectern.frame { { test = 0.5 }, { test = 0.2 }, { test = 0.3 } }
---print(lectern.stop.replay(lectern.stop.gl { alpha = 5, strip = 1 }, history).test)
---```
---@param options? lectern.LossOptions
---@return lectern.Rule rule
function lectern.stop.gl(options) end

---@class lectern.QuotientOptions: lectern.StripOptions
---@field alpha? number The greatest quotient to put up with. Default: 3.

---Prechelt's PQ: stops when GL is over `alpha` times the progress of the training error in the last
---strip. The run watches the training set for it. Restores the best weights.
---
---An accuracy moves in steps, so to follow one the run must measure the loss or an error too.
---
---```lua
---local history = lectern.frame { { train = 0.3, test = 0.2 }, { train = 0.3, test = 0.4 } }
---print(select(3, lectern.stop.replay(lectern.stop.pq { strip = 2 }, history)))
---```
---@param options? lectern.QuotientOptions
---@return lectern.Rule rule
function lectern.stop.pq(options) end

---@class lectern.RisesOptions: lectern.StripOptions
---@field strips? integer How many rises in a row to put up with. Default: 8.

---Prechelt's UP: stops when the validation error has risen over several strips in a row. Restores the best weights.
---
---```lua
---local history = lectern.frame { { test = 0.2 }, { test = 0.3 }, { test = 0.4 } }
---print(select(3, lectern.stop.replay(lectern.stop.up { strips = 2, strip = 1 }, history)))
---```
---@param options? lectern.RisesOptions
---@return lectern.Rule rule
function lectern.stop.up(options) end

---@class lectern.TargetOptions
---@field error? number The error that is good enough.
---@field accuracy? number Or the accuracy, from 0 to 1, in a run that measures it.
---@field on? string The column to follow, or a watched set or a measure. Default: the training set, which the run then watches.

---Stops when an error is small enough, or an accuracy high enough.
---
---```lua
---local data = lectern.teacher({ layers = { 4, 1 } }):sample(50)
---local trainer = lectern.trainer { network = lectern.network { layers = { 4, 1 } }, data = data, rate = 0.02 }
---print(trainer:run { epochs = 1000, stop = lectern.stop.target { error = 0.01 } })
---```
---@param options lectern.TargetOptions
---@return lectern.Rule rule
function lectern.stop.target(options) end

---Stops when any of several rules does. That rule decides which weights to end with.
---
---```lua
---local rule = lectern.stop.any { lectern.stop.target { error = 0.01 }, lectern.stop.patience {} }
---print(lectern.stop.replay(rule, lectern.frame { { train = 0.005, test = 0.2 } }).test)
---```
---@param rules lectern.Rule[]
---@return lectern.Rule rule
function lectern.stop.any(rules) end

---What a rule would have done in a run that is already over. One training so compares many rules.
---
---The history may have been through a sweep or a CSV file, but must be that of one run. It holds RMS errors
---unless its column `error_measure` says otherwise, or a column's name does, as `test_accuracy` does. For other errors that you have gathered by hand, give `measure`.
---
---```lua
---local history = lectern.frame { { epoch = 1, test = 0.2 }, { epoch = 2, test = 0.3 }, { epoch = 3, test = 0.1 } }
---local chosen, last, why = lectern.stop.replay(lectern.stop.patience { epochs = 1 }, history)
---print(chosen.epoch, last.epoch, why)
---```
---@param rule lectern.Rule
---@param history lectern.Frame
---@param measure? lectern.RunMeasure What the errors are, in a frame that does not say. Default: "rms".
---@return table<string, any> chosen The row whose weights the run would have ended with.
---@return table<string, any> last The row at which it would have stopped.
---@return string ending "finished", "diverged", or the rule's reason.
function lectern.stop.replay(rule, history, measure) end

---Twelve families of test functions, by number and by name: linear, log, exp, power, trig, invtrig,
---hyperbolic, powprod, quadratic, exp_trig, log_tanh and peak. Add your own with `table.insert`.
---
---```lua
---for _, family in ipairs(lectern.functions) do
---  print(family)
---end
---```
---@type table<integer|string, lectern.Family>
lectern.functions = {}

---@alias lectern.Constants { a: number[], b: number[], u: number[], c: number[], phi: number[] }

---@class lectern.FamilyOptions
---@field name string What to call it.
---@field value fun(x: number[], k: lectern.Constants): number The function. For each input, `k.a` and `k.b` hold ±U(0.5, 1.5), `k.u` U(0, 1), `k.c` U(−0.4, 0.4) and `k.phi` U(0, 2π).
---@field formula? string The same, for people. Default: none.
---@field domain? number[] Each input is uniform on `{low, high}`. Default: {-1, 1}.

---Defines a family of test functions.
---
---```lua
---local ridge = lectern.family {
---  name = "ridge",
---  formula = "|x_1 − c_1| + a_2 x_2",
---  value = function(x, k) return math.abs(x[1] - k.c[1]) + k.a[2] * x[2] end,
---}
---print(ridge:instance({ inputs = 2 }):sample(50))
---```
---@param options lectern.FamilyOptions
---@return lectern.Family family
function lectern.family(options) end

---Functions of one form, which differ in constants that are drawn at random.
---@class lectern.Family
---@field name string What it is called.
---@field formula string Its form. z_a is a·x/|a|, and z_b likewise.
---@field domain number[] The range of each input.
---@field value fun(x: number[], k: lectern.Constants): number The function of the inputs and the constants.
local family = {} -- function family

---@class lectern.InstanceOptions
---@field inputs integer How many it has.
---@field relative_noise? number Gaussian noise on its samples, in standard deviations of the clean function. Default: 0.
---@field seed? lectern.Seed Fixes the constants and the samples. Default: the next child of the root stream.

---Draws one function from the family.
---
---```lua
---print(lectern.functions.peak:instance { inputs = 4, relative_noise = 0.25 })
---```
---@param options lectern.InstanceOptions
---@return lectern.TestFunction f
function family:instance(options) end

---One function of a family.
---@class lectern.TestFunction
---@field family lectern.Family Where it comes from.
---@field inputs integer How many it has.
---@field constants lectern.Constants What was drawn.
---@field noise_sd number The noise on its samples, in its own units.
local f = {} -- test function

---@class lectern.SampleOptions
---@field clean? boolean Whether to leave out the noise. Default: false.

---Draws examples, fresh ones at each call.
---
---```lua
---print(lectern.functions.log:instance({ inputs = 3 }):sample(100))
---```
---@param count integer
---@param options? lectern.SampleOptions
---@return lectern.Dataset data
function f:sample(count, options) end

---The value at one point, without noise.
---
---```lua
---print(lectern.functions.linear:instance({ inputs = 2 }):at { 0.5, -0.5 })
---```
---@param x number[]
---@return number value
function f:at(x) end

---@class lectern.TrialOptions
---@field family string|lectern.Family A family of test functions, or its name.
---@field relative_noise? number On the labels. Default: 0.
---@field seed? lectern.Seed Default: the next child of the root stream.

---@alias lectern.Trial { f: lectern.TestFunction, train: lectern.Dataset, held_out: lectern.Dataset, scaler: lectern.Scaler, network: lectern.Network }

---Draws one trial of Li and Peng's study: 3 to 8 inputs, 3 to 15 logistic hidden units, 8 to 128
---training examples and 4 to 64 held out, scaled to [0, 1] by the training set.
---
---```lua
---local trial = lectern.trial { family = "peak", relative_noise = 0.25 }
---print(trial.network, #trial.train, #trial.held_out)
---```
---@param options lectern.TrialOptions
---@return lectern.Trial trial With the function `f`, `train`, `held_out`, their `scaler`, and an untrained `network`.
function lectern.trial(options) end

---Draws the ρ of a history over Li and Peng's zones.
---
---```lua
---local trial = lectern.trial { family = "exp" }
---local trainer = lectern.trainer { network = trial.network, data = trial.train, rate = 0.5 }
---local history = trainer:run { epochs = 1000, monitor = lectern.rho_monitor(trial.network, trial.train) }
---lectern.plot_rho(history):save("rho.pdf")
---```
---@param history lectern.Frame
---@param more? lectern.PlotOptions Further options and marks, as for `lectern.plot`.
---@return lectern.Figure figure
function lectern.plot_rho(history, more) end
