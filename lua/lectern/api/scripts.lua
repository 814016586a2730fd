---@meta lectern

-- Scripts
-- See doc/tutorial.md

---@class lectern
---@field version string
---@field kernel string
lectern = {}

---Fields of an option.
---@class lectern.Option
---@field [1] string Its name. `--my-option` becomes the field `my_option`.
---@field [2] any Its default, which also sets its type. false makes a flag, and a list takes values with commas between.
---@field [3] string A few words for `--help`.
---@field type? "count"|"integer"|"number"|"positive"|"nonnegative"|"string"|"share"|"words" Where the default does not say enough. Numbers may be typed as 2^17.
---@field list? boolean Whether it takes a list, where there is no default.
---@field choices? string[] The words that it may be.
---@field required? boolean Whether it must be given.
---@field positional? boolean Whether it is given by position, with no dashes.

---@class lectern.OptionsDeclaration
---@field [integer] lectern.Option The options.
---@field description? string What the script does, for `--help`. Default: none.
---@field out? string Adds `--out` with this default, and makes that folder. Default: no such option.
---@field table? boolean Adds the options of `lectern.read` that say how a table is laid out, and gathers them in the field `table`. Default: false.
---@field quick? table<string, any> Adds `--quick`, which switches to these defaults. Default: no such option.

---Reads a script's command line. It adds `--help`, and the program's own flags such as `--seed` and
---`--workers`. On a mistake, such as an option that is given twice, it says what is wrong and exits
---with status 2.
---
---```lua
---local options = lectern.options({
---  { "sizes", { 10, 20 }, "the layer sizes" },
---  { "rate", 0.01, "the learning rate", type = "positive" },
---}, { "--sizes", "5,15" })
---print(options.sizes[2], options.rate)
---```
---@param options lectern.OptionsDeclaration
---@param words? string[] Default: the script's arguments.
---@return table<string, any> values
function lectern.options(options, words) end

---Writes frames as NAME.csv and figures as NAME.pdf and NAME.png, the frames first. It makes the folder.
---
---```lua
---local results = lectern.frame { { n = 10, error = 0.3 }, { n = 20, error = 0.1 } }
---lectern.export("out", { results = results, error = results:plot { x = "n" } })
---```
---@param folder string
---@param items table<string, lectern.Frame|lectern.Figure>
function lectern.export(folder, items) end

---@class lectern.OutputsOptions
---@field folder string The folder that `lectern.export` will get.
---@field tables? table<string, string> The name of each frame, and the columns that its header starts with, as in "n,run". Default: none.
---@field figures? string|string[] The names of the figures. Default: none.
---@field model? string The file that a model will be saved in. Default: none.
---@field inputs? string|string[] The files that the script will read, with "-" for standard input. Default: none.

---Makes sure, before the work, that a script's outputs can be written. It makes the folder.
---
---It fails if an output would replace an input, a file of another kind or a table with another header,
---or if a folder is missing or read-only.
---
---```lua
---lectern.check_outputs { folder = "out", tables = { results = "n,error" }, figures = { "error" } }
---```
---@param options lectern.OutputsOptions
function lectern.check_outputs(options) end

---Explains a function, an object or a name; with nothing, lists them all. The program has it as the
---global `help`, and its prompt as `?name`.
---
---```lua
---lectern.help(lectern.doubling)
---```
---@param topic? any
function lectern.help(topic) end

return lectern
