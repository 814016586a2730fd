-- Applies a model from `lectern fit --save` to a table, and writes CSV
local lectern = require("lectern")

local options = lectern.options {
  description = "Writes each row of a table to standard output, with the model's predictions added as the last columns.",
  { "model", nil, "a file from lectern fit --save", positional = true },
  { "file", nil, "a table, or - for standard input", positional = true },
  table = true,
}

local model = lectern.load(options.model)
if not model.apply then
  error(
    ("%s holds a %s, and predict needs a model from lectern fit"):format(
      options.model,
      tostring(model):match("%a+")
    ),
    0
  )
end
options.table.output = "-"
model:apply(options.file, options.table)
