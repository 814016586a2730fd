---@meta

-- Data
-- See doc/own-data.md

---@class lectern.DatasetOptions
---@field inputs number[][]|number[] A row for each example. A row of one number needs no braces.
---@field targets number[][]|number[] A row for each example, likewise.
---@field input_names? string|string[] Default: x1, x2, …, or x alone.
---@field target_names? string|string[] Default: y1, y2, …, or y alone.

---Makes a dataset from lists or arrays of finite numbers.
---
---```lua
---local xor = lectern.dataset { inputs = { { 0, 0 }, { 0, 1 }, { 1, 0 }, { 1, 1 } }, targets = { 0, 1, 1, 0 } }
---print(xor)
---```
---@param options lectern.DatasetOptions
---@return lectern.Dataset data
function lectern.dataset(options) end

---@class lectern.TableOptions
---@field format? "table"|"fann"|"proben1" Default: whichever the file is.
---@field delimiter? string One sign, or "comma", "semicolon", "tab" or "space". Default: whichever the file has.
---@field decimal? "."|"," The decimal mark; the other may separate thousands. Default: whichever the file has.
---@field header? boolean Whether the first row holds names. Default: as the file looks.
---@field skip? integer Lines to pass over at the top. Default: the comments and titles.
---@field encoding? string Such as "GBK", "CP1252" or "UTF-16". Default: "UTF-8".
---@field missing? string|number|(string|number)[] Further words or numbers that mean missing. Default: only the usual ones, such as NA and -.

---@class lectern.ColumnOptions
---@field target? string|integer|(string|integer)[] The columns to predict, by name or number. −1 is the same as the default, except that the last column may hold text. Default: the last numeric one, or the outputs of a FANN or Proben1 file.
---@field inputs? string|integer|(string|integer)[] The columns to predict from, also as a range such as "2-10". Default: the other numeric ones.
---@field one_hot? boolean|string|integer|(string|integer)[] Columns to encode with one input or target for each value; true takes all text. Default: text is skipped.

---@class lectern.ReadOptions: lectern.ColumnOptions, lectern.TableOptions

---Reads a table with commas, semicolons, tabs or spaces, or a .npy, ARFF, FANN or Proben1 file, also in gzip.
---
---true and false are 1 and 0, and a date such as 2025-02-01 is a number of days.
---Empty, NA, NaN and ? are missing, and a row that lacks a used column is left out and counted.
---Anything that could be read in two ways is an error that names the option which settles it.
---
---```lua
---lectern.teacher({ layers = { 3, 1 } }):sample(20):write("table.csv")
---print(lectern.read("table.csv", { target = "y", inputs = { "x1", "x3" } }))
---```
---@param path string Or "-", for standard input.
---@param options? lectern.ReadOptions
---@return lectern.Dataset data
function lectern.read(path, options) end

---A table of examples, which never changes. `#data` is the number of rows.
---@class lectern.Dataset
---@field input_names string[] The names of the inputs.
---@field target_names string[] The names of the targets.
---@field parts? integer[] If it was read from a Proben1 file, the numbers of training, validation and test rows, which stand there in that order.
---@operator len: integer
local data = {} -- dataset

---The inputs and the targets of one example.
---
---```lua
---local x, y = lectern.teacher({ layers = { 3, 1 } }):sample(5):row(2)
---print(x[1], y[1])
---```
---@param index integer
---@return number[] x
---@return number[] y
function data:row(index) end

---The inputs as a matrix, with a row for each example.
---
---```lua
---print(lectern.teacher({ layers = { 3, 1 } }):sample(5):inputs())
---```
---@return lectern.Array inputs
function data:inputs() end

---The targets as a matrix, with a row for each example.
---
---```lua
---print(lectern.teacher({ layers = { 3, 1 } }):sample(5):targets():mean())
---```
---@return lectern.Array targets
function data:targets() end

---The values in one column.
---
---```lua
---print(#lectern.teacher({ layers = { 3, 1 } }):sample(5):column("x2"))
---```
---@param column string|integer Its name, or its number with the targets counted after the inputs.
---@return number[] values
function data:column(column) end

---The given rows, in the given order.
---
---```lua
---print(lectern.teacher({ layers = { 3, 1 } }):sample(5):select { 5, 1, 1 })
---```
---@param rows integer[]
---@return lectern.Dataset data
function data:select(rows) end

---The rows from `first` to `last`.
---
---```lua
---print(lectern.teacher({ layers = { 3, 1 } }):sample(50):slice(11, 20))
---```
---@param first integer
---@param last? integer Default: the last row.
---@return lectern.Dataset data
function data:slice(first, last) end

---@class lectern.DealOptions
---@field shuffle? boolean Whether to deal the rows at random, not in order. Default: true.
---@field seed? lectern.Seed For the shuffle, and refused without one. Default: the next child of the root stream.

---Divides the rows in two.
---
---```lua
---local train, validation = lectern.teacher({ layers = { 3, 1 } }):sample(50):split(0.8)
---print(#train, #validation)
---```
---@param share number Of the rows for the first part; or, from 1 up, their number.
---@param options? lectern.DealOptions
---@return lectern.Dataset first
---@return lectern.Dataset second
function data:split(share, options) end

---@alias lectern.Fold { train: lectern.Dataset, test: lectern.Dataset, rows: integer[] }

---Divides the rows for cross-validation. Each row is in the `test` of exactly one fold.
---
---```lua
---for _, fold in ipairs(lectern.teacher({ layers = { 3, 1 } }):sample(50):folds(5)) do
---  print(#fold.train, #fold.test)
---end
---```
---@param count integer
---@param options? lectern.DealOptions
---@return lectern.Fold[] folds Each has `train`, `test`, and `rows`, the numbers of the test rows.
function data:folds(count, options) end

---The dataset as a frame, to print, summarize or plot.
---
---```lua
---print(lectern.teacher({ layers = { 2, 1 } }):sample(3):frame())
---```
---@return lectern.Frame frame
function data:frame() end

---Writes the dataset with every digit, whole or not at all.
---
---```lua
---lectern.teacher({ layers = { 2, 1 } }):sample(3):write("examples.train")
---```
---@param path string
---@param format? "csv"|"fann" Default: FANN's for a name that ends in .train, .test or .fann, and else CSV.
function data:write(path, format) end

---Fits a scaler to the inputs and targets of a dataset. A constant column becomes 0.
---
---```lua
---local train, test = lectern.teacher({ layers = { 3, 1 } }):sample(50):split(0.8)
---local scaler = lectern.scaler(train, "standard")
---print(scaler:apply(train), scaler:apply(test))
---```
---@param data lectern.Dataset
---@param method? "minmax"|"standard" To [0, 1], or to mean 0 and standard deviation 1. Default: "minmax".
---@return lectern.Scaler scaler
function lectern.scaler(data, method) end

---Maps each value to (value − offset) / scale, with the numbers of the set it was fitted on.
---@class lectern.Scaler
---@field method string "minmax" or "standard".
---@field inputs integer How many of the columns are inputs.
---@field offsets number[] One for each column.
---@field scales number[] One for each column.
local scaler = {} -- scaler

---Scales a dataset, or a list of rows of inputs.
---
---```lua
---local scaler = lectern.scaler(lectern.dataset { inputs = { 10, 20 }, targets = { 1, 3 } })
---print(scaler:apply({ { 15 } })[1][1])
---```
---@generic T: lectern.Dataset|number[][]
---@param data T|number[] A row of one number needs no braces.
---@return T scaled
function scaler:apply(data) end

---Takes a dataset, or a list of rows of outputs, back to the original units.
---
---```lua
---local scaler = lectern.scaler(lectern.dataset { inputs = { 10, 20 }, targets = { 1, 3 } })
---print(scaler:invert({ { 0.5 } })[1][1])
---```
---@generic T: lectern.Dataset|number[][]
---@param data T|number[] A row of one number needs no braces.
---@return T original
function scaler:invert(data) end
