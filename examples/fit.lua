-- Fits a network to a table of your own, and says how good it is
local lectern = require("lectern")

local options = lectern.options {
  description = "Reads a table, fits a network that does not overfit it, and reports the error on rows "
    .. "that had no part in the fit.",
  { "file", nil, "a table, a FANN training file, or - for standard input", positional = true },
  { "target", nil, "the columns to predict, by name or number (default: the last numeric one)" },
  { "inputs", nil, "the columns to predict from (default: the other numeric ones)" },
  { "one-hot", nil, "text columns to encode as inputs, or all" },
  { "save", nil, "a file for the model" },
  { "stop", "validation", "when to stop training", choices = { "validation", "li-peng" } },
  { "hidden", nil, "hidden units in each network (default: 32, or 10 with li-peng)", type = "count" },
  { "rate", nil, "the learning rate", type = "positive" },
  { "epochs", nil, "the most to train for", type = "count" },
  { "folds", 5, "of the cross-validation" },
  table = true,
  out = "fit",
}
lectern.check_outputs {
  folder = options.out,
  tables = { errors = "target,network,linear", predictions = "row,target,observed,predicted" },
  figures = { "learning", "predictions" },
  model = options.save,
  inputs = options.file,
}

local reading = options.table
reading.target, reading.inputs, reading.one_hot =
  options.target, options.inputs, options.one_hot == "all" or options.one_hot
local data = lectern.read(options.file, reading)
print(data)

local model = lectern.fit(data, {
  stop = options.stop,
  hidden = options.hidden,
  rate = options.rate,
  epochs = options.epochs,
  folds = options.folds,
})
if options.save then
  model:save(options.save)
end

print(
  ("\nRMS error by %d-fold cross-validation, in the target's units, beside linear regression's:\n"):format(
    options.folds
  )
)
print(model.errors)
for _, row in ipairs(model.errors) do
  if row.linear and row.linear <= row.network then
    print(("\nFor %s, linear regression does at least as well as the network."):format(row.target))
  end
end
print("\nLi and Peng's diagnosis: " .. model.diagnosis)
if options.save then
  print(("\nThe model is in %s. To use it: lectern predict %s FILE"):format(options.save, options.save))
end

lectern.export(options.out, { errors = model.errors, predictions = model.predictions })
lectern.export(options.out, { learning = model:plot("learning"), predictions = model:plot("predictions") })
print(("\nThe tables and the figures learning and predictions are in %s."):format(options.out))
