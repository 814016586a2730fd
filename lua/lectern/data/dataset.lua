-- Datasets: names for their columns, and ways to divide their rows.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local text = require("lectern.base.text")

local check = core.check
local dataset, Dataset = {}, {}

---@param value any
---@param what string
---@return lectern.Dataset
function dataset.check(value, what)
  if not public.is(value, core.classes.dataset) then
    check.expected(value, what, "a dataset")
  end
  return value
end

---The names of the inputs and then of the targets.
---@param data lectern.Dataset
---@return string[]
function dataset.names(data) return lists.join(data.input_names, data.target_names) end

---@param given any
---@param defaults string[]
---@param what string
---@return string[]
local function checked_names(given, defaults, what)
  local names = given == nil and defaults or lists.of(given)
  if #names ~= #defaults then
    check.fail(("%s has %s for %s"):format(what, text.count(#names, "name"), text.count(#defaults, "column")))
  end
  for i = 1, #names do
    check.string(names[i], ("%s[%d]"):format(what, i))
  end
  return names
end

---@param options lectern.DatasetOptions
---@return lectern.Dataset
function dataset.new(options)
  check.options(options, "dataset", { "inputs", "targets", "input_names", "target_names" })
  local data = core.dataset(options.inputs, options.targets)
  local names = lists.join(
    checked_names(options.input_names, data.input_names, "dataset: input_names"),
    checked_names(options.target_names, data.target_names, "dataset: target_names")
  )
  local positions = lists.positions(names)
  for i, name in ipairs(names) do
    if positions[name] ~= i then
      check.fail(("dataset: two columns are named %s"):format(text.literal(name)))
    end
  end
  return core.set_names(data, names)
end

---@param self lectern.Dataset
---@param column string|integer
---@return number[]
function Dataset.column(self, column)
  if type(column) == "string" then
    local names = dataset.names(self)
    column = lists.positions(names)[check.choice(column, "data:column: the column", names)]
  end
  return core.column(self, column)
end

---@param self lectern.Dataset
---@param first integer
---@param last? integer
---@return lectern.Dataset
function Dataset.slice(self, first, last)
  first = check.count(first, "data:slice: first", 1, #self)
  local rows = {}
  for row = first, check.count(last or #self, "data:slice: last", first, #self) do
    rows[row - first + 1] = row
  end
  return self:select(rows)
end

---The row numbers in the order in which they are dealt out.
---@param data lectern.Dataset
---@param options? lectern.DealOptions
---@param who string
---@return integer[]
local function dealing_order(data, options, who)
  options = check.options(options or {}, who, { "shuffle", "seed" })
  if options.shuffle == nil or check.boolean(options.shuffle, who .. ": shuffle") then
    return core.rng(options.seed):permutation(#data)
  end
  local rows = {}
  for row = 1, #data do
    rows[row] = row
  end
  return rows
end

---Divides the rows into those at positions `first` to `last` of `order`, and the rest.
---@param order integer[]
---@param first integer
---@param last integer
---@return integer[] inside
---@return integer[] outside
local function divide(order, first, last)
  local outside = table.move(order, 1, first - 1, 1, {})
  return table.move(order, first, last, 1, {}), table.move(order, last + 1, #order, first, outside)
end

---@param self lectern.Dataset
---@param share number
---@param options? lectern.DealOptions
---@return lectern.Dataset
---@return lectern.Dataset
function Dataset.split(self, share, options)
  check.number(share, "data:split: the share", "positive")
  local count = share < 1 and math.floor(share * #self + 0.5) or check.count(share, "data:split: the count")
  if count < 1 or count >= #self then
    check.fail(
      ("data:split: %s of %s leaves one part empty"):format(text.plain(share), text.count(#self, "row"))
    )
  end
  local first, second = divide(dealing_order(self, options, "data:split"), 1, count)
  return self:select(first), self:select(second)
end

---@param self lectern.Dataset
---@param count integer
---@param options? lectern.DealOptions
---@return lectern.Fold[]
function Dataset.folds(self, count, options)
  count = check.count(count, "data:folds: the count", 2, math.max(#self, 2))
  if count * #self > 100000000 or #self < 2 then
    check.fail(("data:folds: cannot make %d folds of %s"):format(count, text.count(#self, "row")))
  end
  local order, folds = dealing_order(self, options, "data:folds"), {}
  for fold = 1, count do
    local test, train = divide(order, (fold - 1) * #self // count + 1, fold * #self // count)
    folds[fold] = { train = self:select(train), test = self:select(test), rows = test }
  end
  return folds
end

---@param self lectern.Dataset
---@return lectern.Frame
function Dataset.frame(self)
  local names, columns = dataset.names(self), {}
  for i, name in ipairs(names) do
    columns[name] = core.column(self, i)
  end
  return require("lectern.frame").of_columns(names, columns, #self)
end

---@param self lectern.Dataset
---@param path string
---@param format? "csv"|"fann"
function Dataset.write(self, path, format)
  local fann_name = check.string(path, "data:write: the file name"):find("%.train$")
    or path:find("%.test$")
    or path:find("%.fann$")
  if
    check.choice(format or fann_name and "fann" or "csv", "data:write: the format", { "csv", "fann" })
    == "csv"
  then
    return Dataset.frame(self):write(path)
  end
  local lines = { ("%d %d %d"):format(#self, #self.input_names, #self.target_names) }
  for row = 1, #self do
    for _, values in ipairs { self:row(row) } do
      lines[#lines + 1] =
        table.concat(lists.map(values, function(value) return core.format_number(value) end), " ")
    end
  end
  core.write_file(path, table.concat(lines, "\n") .. "\n")
end

public.methods(core.classes.dataset, Dataset)

return dataset
