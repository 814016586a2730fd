---@meta

-- Fitting
-- See doc/own-data.md

---@class lectern.FitOptions
---@field stop? "validation"|"li-peng" By the error on held-out rows, or by Li and Peng's procedure with none held out, which measures worse. Default: "validation".
---@field hidden? integer Hidden units in each network. Default: 32, or 10 with "li-peng".
---@field rate? number The learning rate to start from. Default: 0.02, less for wide layers; 0.5 with "li-peng".
---@field epochs? integer The most to train for. Default: by the number of rows.
---@field folds? integer Of the cross-validation; the model has one network for each. Default: 5.
---@field seed? lectern.Seed Default: the next child of the root stream.
---@field workers? integer Default: `--workers`, or one for each core.

---Fits a network to a dataset with no tuning: scales it, trains on all cores, and measures the error
---on rows that had no part in training or stopping.
---
---```lua
---local data = lectern.functions.trig:instance({ inputs = 3, relative_noise = 0.1 }):sample(100)
---local model = lectern.fit(data)
---print(model.errors, model:forward({ 0.1, 0.2, 0.3 })[1])
---```
---@param data lectern.Dataset
---@param options? lectern.FitOptions
---@return lectern.Model model
function lectern.fit(data, options) end

---A network with its scaler and column names, which works in the data's own units.
---@class lectern.Model
---@field network lectern.Network In scaled units.
---@field scaler lectern.Scaler From the data's units to those.
---@field input_names string[] What it takes.
---@field target_names string[] What it gives.
---@field errors lectern.Frame For each target: the cross-validated RMS error of the network and of linear regression, and R. This and the fields below are not saved.
---@field predictions lectern.Frame For each row and target: what was observed, and what was predicted while the row was held out.
---@field diagnosis string What Li and Peng's ρ says.
---@field curve? lectern.Frame The errors of the first fold's network during training.
---@field history? lectern.Frame That of Li and Peng's network, with ρ.
local model = {} -- model

---The outputs for one input.
---
---```lua
---local model = lectern.fit(lectern.functions.exp:instance({ inputs = 2 }):sample(30))
---print(model:forward({ 0.1, 0.2 })[1])
---```
---@param x number[]
---@return number[] outputs
function model:forward(x) end

---The outputs for many inputs, a row for each.
---
---```lua
---local data = lectern.functions.exp:instance({ inputs = 2 }):sample(30)
---print(lectern.fit(data):predict(data)[1][1])
---```
---@param data lectern.Dataset|number[][] A dataset, or a list of rows of inputs.
---@return number[][] rows
function model:predict(data) end

---The error on a dataset, in the targets' units.
---
---```lua
---local f = lectern.functions.exp:instance { inputs = 2 }
---print(lectern.fit(f:sample(30)):error(f:sample(200)))
---```
---@param data lectern.Dataset
---@param measure? "rms"|"mse"|"mae"|"accuracy"|"misclassified" As for `net:error`. Default: "rms".
---@return number error
function model:error(data, measure) end

---Predicts for every row of a file, as `lectern predict` does.
---
---Columns are matched by name where there are names. A row that lacks an input gets no prediction,
---and rows outside the training range are reported.
---
---```lua
---local data = lectern.functions.exp:instance({ inputs = 2 }):sample(30)
---data:slice(1, 3):write("new.csv")
---print(lectern.fit(data):apply("new.csv"))
---```
---@param path string Or "-", for standard input.
---@param options? lectern.TableOptions
---@return lectern.Frame rows The file's columns, and then the predictions.
function model:apply(path, options) end

---Draws predicted against observed, or the learning curves with ρ and its zones.
---
---```lua
---lectern.fit(lectern.functions.exp:instance({ inputs = 2 }):sample(30)):plot("learning"):save("learning.pdf")
---```
---@param which? "predictions"|"learning" Default: "predictions".
---@return lectern.Figure figure
function model:plot(which) end

---Writes the model as JSON, for `lectern.load` and `lectern predict`.
---
---```lua
---lectern.fit(lectern.functions.exp:instance({ inputs = 2 }):sample(30)):save("model.json")
---```
---@param path string
function model:save(path) end
