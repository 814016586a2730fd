---@meta

-- Training
-- See doc/training.md and doc/inspecting.md

---@alias lectern.Loss "squared"|"absolute"|"cross_entropy"|"hinge"
---@alias lectern.Optimizer "sgd"|"adam"|"rprop"|"lbfgs"|"lm"|lectern.AdamSettings|lectern.RpropSettings|lectern.LbfgsSettings
---@alias lectern.Schedule lectern.ScheduleSettings|fun(updates: integer): number

---@class lectern.AdamSettings
---@field [1] "adam"
---@field beta1? number The share of the mean gradient that each update keeps. Default: 0.9.
---@field beta2? number The same for the mean squared gradient. Default: 0.999.
---@field epsilon? number Added to the root of that. Default: 1e-8.
---@field scale_rate? number Also learns a scale for each input, at this rate, by which its first weights and their steps are multiplied. That helps where few of the inputs matter. Default: 0.

---@class lectern.RpropSettings
---@field [1] "rprop"
---@field shrink? number Multiplies a weight's step when its derivative changes sign. Default: 0.5.
---@field grow? number Multiplies it when the sign stays. Default: 1.2.
---@field min_step? number Default: 1e-6.
---@field max_step? number Default: 50.

---@class lectern.LbfgsSettings
---@field [1] "lbfgs"
---@field history? integer How many past steps it estimates the curvature from, up to 1000. Each takes 16 bytes for each weight. Default: 10.

---@class lectern.ScheduleSettings
---@field [1] "cosine"|"linear"
---@field updates integer The factor falls from 1 to 0 by this many updates from the trainer's start, and then stays 0.
---@field warmup? integer It first rises to 1 over so many of them, in even steps from 1/warmup. Default: 0.

---@class lectern.TrainerOptions
---@field network lectern.Network What to train. It changes in place.
---@field data lectern.Dataset|lectern.Teacher A dataset, or a teacher for fresh examples at each update.
---@field optimizer? lectern.Optimizer A name, or a name with settings, as in `{"adam", beta2 = 0.95}`. "adam" is PyTorch's AdamW, and "rprop" its Rprop. "lbfgs" and "lm" (Levenberg–Marquardt) take the full batch and no rate, and go to a minimum. Default: "sgd".
---@field rate? number|number[] The learning rate, or one for each layer; for rprop, the first step, from its min_step to its max_step. 0 freezes a layer. Default: none, and sgd, adam and rprop need one.
---@field batch? integer|"full" The examples for an update, whose gradients are averaged. An epoch's last batch may be short. Default: 1 for sgd and adam, and else "full".
---@field loss? lectern.Loss For one example: ½Σ(y−z)²; Σ|y−z|; cross-entropy, for softmax or logistic outputs; or Σ max(0, 1−yz), for targets of ±1. Default: "squared".
---@field schedule? lectern.Schedule Multiplies the rate: `{"cosine", updates = 1000, warmup = 50}`, the same with "linear", or a function of the number of updates made. Default: none.
---@field dropout? number|number[] The share of the hidden units that each example loses, or one for each hidden layer. The others are scaled up, so evaluation uses all units as they are. Default: 0.
---@field momentum? number For sgd, from 0 up to but not including 1. Default: 0.
---@field weight_decay? number Adds this times each weight to its derivative. Adam takes rate times as much off the weight instead. Biases do not decay. Default: 0.
---@field order? "shuffle"|"random"|"fixed" Reshuffled each epoch, drawn with replacement, or as they stand. Default: "shuffle".
---@field divergence_bound? number A run has diverged if its error ends at over so many times the first error, and also so many times the targets' RMS. That is the cross-entropy if it learns by that, and else the RMS error. Default: 1000.
---@field seed? lectern.Seed Fixes the examples' order or a teacher's stream, and the dropout. Default: the next child of the root stream.

---Makes a trainer, by default for online backprop on the squared error.
---
---An update by sgd is v ← momentum·v − rate·(gradient + weight_decay·w), w ← w + v. Large batches use
---all cores, or those of `--workers`, with the same bits for any number.
---
---```lua
---local data = lectern.teacher({ layers = { 4, 2, 1 } }):sample(100)
---local net = lectern.network { layers = { 4, 8, 1 } }
---lectern.trainer({ network = net, data = data, rate = 0.05 }):run { epochs = 200 }
---print(net:error(data))
---lectern.trainer({ network = net, data = data, optimizer = "adam", rate = 0.003, batch = 20 }):run { epochs = 200 }
---print(net:error(data))
---```
---@param options lectern.TrainerOptions
---@return lectern.Trainer trainer
function lectern.trainer(options) end

---Trains a network, and always goes on from where it stands. However training is cut into steps
---and runs, the weights come out the same to the bit.
---@class lectern.Trainer
---@field network lectern.Network What it trains.
---@field data lectern.Dataset|lectern.Teacher What it trains on.
---@field optimizer table Its name first, and then all its settings.
---@field rate? number|number[] The learning rate, or one for each layer if they differ.
---@field batch integer|"full" As it was given.
---@field loss string As it was given.
---@field schedule? lectern.Schedule As it was given.
---@field dropout number|number[] The share, or one for each hidden layer if they differ.
---@field momentum number As it was given.
---@field weight_decay number As it was given.
---@field order string As it was given.
---@field divergence_bound number As it was given.
---@field updates integer How many it has made.
---@field updates_per_epoch? integer The batches in a pass over the data; nil on a teacher's stream.
---@field epoch number The passes over the data so far; 0 on a teacher's stream.
local trainer = {} -- trainer

---@alias lectern.RunMeasure lectern.Measure|"loss"

---@class lectern.TogetherOptions
---@field updates? integer How many more updates to make.
---@field epochs? integer Or how many more passes over the data.
---@field watch? table<string, lectern.Dataset|(fun(net: lectern.Network): any)|nil> Datasets to measure, by the names of their columns. A function in place of a dataset gets the network at each measurement, and returns a number, an array or the network. A stopping rule follows its column only if `on` names it. Default: none.
---@field measure? lectern.RunMeasure|lectern.RunMeasure[] What to record for each watched set, as `net:error` defines it. "loss" is the trainer's loss, as a mean over examples without weight decay or dropout. A list gives columns such as `test_loss` and `test_accuracy`, from one pass over the data. Default: "rms".
---@field at? integer[] When to measure: in updates or epochs as the run's length is, counted from the trainer's start. Default: after each epoch and at the end; on a stream, 100 times.
---@field every? integer Or measure at each multiple of this, and at the end.
---@field monitor? lectern.Monitor|lectern.Monitor[] From `lectern.rho_monitor` or `lectern.theory.monitor`. Its readings become columns too. Default: none.
---@field stop? lectern.Rule A stopping rule, asked at each measurement; see `lectern.stop`. Default: none.

---@class lectern.RunOptions: lectern.TogetherOptions
---@field live? boolean|lectern.FramePlotOptions Draws the history as it grows, with these options of `frame:plot`. Default: false.

---Trains, measuring on the way, and returns the history.
---
---A run has diverged if its numbers overflow, which ends it there, or if its training error at the end is
---past the trainer's `divergence_bound`. It then gives a warning and a last row of NaN. A spike that has
---passed by the end does not count. Ctrl-C stops a run and leaves the trainer ready to go on.
---
---```lua
---local teacher = lectern.teacher { layers = { 4, 2, 1 }, noise_sd = 0.2 }
---local train, test = teacher:sample(30), teacher:sample(500)
---local trainer = lectern.trainer { network = lectern.network { layers = { 4, 16, 1 } }, data = train, rate = 0.05 }
---local history = trainer:run { epochs = 500, watch = { train = train, test = test } }
---print(history:lowest("test").epoch)
---```
---@param options lectern.RunOptions
---@return lectern.Frame history With the columns `updates`, `epoch`, and one for each watched set and measure. The column `error_measure` names a single measure other than RMS.
---@return string ending "finished", "diverged", "converged" if lbfgs or lm can lower the loss no further, or the reason that a rule gave.
function trainer:run(options) end

---Makes one update. It is an error if the network has overflowed. One step cannot tell an explosion from
---a spike; `trainer:run { updates = 0 }` after the last step says whether training has diverged.
---
---```lua
---local teacher = lectern.teacher { layers = { 4, 2, 1 } }
---local trainer = lectern.trainer { network = lectern.network { layers = { 4, 2, 1 } }, data = teacher, rate = 0.05 }
---trainer:step()
---print(trainer.updates)
---```
---@return string? ending "converged" if lbfgs or lm can lower the loss no further, and so made no update.
function trainer:step() end

---The history of the latest run, also if Ctrl-C or an error cut it short.
---
---```lua
---local data = lectern.teacher({ layers = { 4, 2, 1 } }):sample(50)
---local trainer = lectern.trainer { network = lectern.network { layers = { 4, 2, 1 } }, data = data, rate = 0.05 }
---trainer:run { epochs = 3, watch = { train = data } }
---print(trainer:history())
---```
---@return lectern.Frame? history Nil before the first run.
function trainer:history() end

---Changes the learning rate, between runs or from a stopping rule.
---
---```lua
---local teacher = lectern.teacher { layers = { 4, 2, 1 } }
---local trainer = lectern.trainer { network = lectern.network { layers = { 4, 2, 1 } }, data = teacher, rate = 0.05 }
---trainer:set_rate { 0.01, 0 }
---```
---@param rate number|number[] One number, or one for each layer.
function trainer:set_rate(rate) end

---Changes the schedule, or with nil removes it. A file cannot hold a function, so a trainer that was saved
---with one needs it again after loading.
---
---```lua
---local teacher = lectern.teacher { layers = { 4, 2, 1 } }
---local trainer = lectern.trainer { network = lectern.network { layers = { 4, 2, 1 } }, data = teacher, rate = 0.05 }
---trainer:set_schedule(function(updates) return 1 / (1 + updates / 1000) end)
---```
---@param schedule? lectern.Schedule
function trainer:set_schedule(schedule) end

---Writes the trainer as JSON, with its network and data. Loaded again, it goes on as if unbroken.
---In a sweep it gives each cell different draws, like a trainer made above the sweep, unless that same cell saved it.
---
---```lua
---local teacher = lectern.teacher { layers = { 4, 2, 1 } }
---lectern.trainer({ network = lectern.network { layers = { 4, 2, 1 } }, data = teacher, rate = 0.05 }):save("trainer.json")
---lectern.load("trainer.json"):run { updates = 100 }
---```
---@param path string
function trainer:save(path) end

---Does `trainer:run` on each of several trainers, with the same bits, but sooner.
---
---Small networks that learn online train side by side, one in each lane of the processor's vectors. They may
---differ in their widths, data, rates and lengths. Any others take their turn. A sweep does this by itself.
---
---```lua
---local data, trainers = lectern.teacher({ layers = { 4, 2, 1 } }):sample(100), {}
---for i = 1, 16 do
---  trainers[i] = lectern.trainer { network = lectern.network { layers = { 4, 6, 1 } }, data = data, rate = i / 200 }
---end
---local histories, endings = lectern.run_together(trainers, { epochs = 200, watch = { train = data } })
---print(histories[16]:lowest("train").train, endings[16])
---```
---@param trainers lectern.Trainer[] Each must have a network of its own.
---@param options lectern.TogetherOptions|lectern.TogetherOptions[] Those of `trainer:run` but for `live`: one table for all, or a list with one for each.
---@return lectern.Frame[] histories
---@return string[] endings
function lectern.run_together(trainers, options) end

---The counts 0, 1, 2, 4, … up to `last`, for measuring on a logarithmic scale.
---
---```lua
---print(table.concat(lectern.doubling(100), " "))
---```
---@param last integer
---@return integer[] counts
function lectern.doubling(last) end

---So many different whole numbers from `first` to `last`, evenly spaced on a logarithmic scale.
---
---At the start they go up by one where they would otherwise repeat. If there are fewer whole numbers
---in the range than `count`, it gives them all.
---
---```lua
---print(table.concat(lectern.log_range(1, 1000, 12), " "))
---```
---@param first integer It may be 0, to measure before training too.
---@param last integer
---@param count integer
---@return integer[] counts
function lectern.log_range(first, last, count) end
