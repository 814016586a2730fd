-- Datasets: their schema, and ways to divide and write their rows.
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local state = require("lectern.base.state")
local text = require("lectern.base.text")

local check = core.check
local class = core.classes.dataset
local dataset, Dataset = {}, {}

local MAX_FOLD_ROWS = 100000000 -- in all the folds together

---@class lectern.Schema what a dataset knows about its columns. Its parts and scaled copies share it.
---@field input_names string[]
---@field target_names string[]
---@field origin? lectern.Origin if it was made from a table
---@field parts? integer[] if that was a Proben1 file

---@class lectern.Origin
---@field named boolean whether the table had a header
---@field named_by_comment? boolean then its names may be any words
---@field columns integer in the table
---@field inputs lectern.Source[]
---@field targets? integer[] their numbers
---@field reading? lectern.TableOptions how it was read

---@class lectern.Source a column of the table, which became one input or several
---@field name string
---@field number integer
---@field levels? string[] if it was one-hot encoded
---@field missing? number one that stands for a gap

---@param value lectern.Dataset
---@param what string
---@return lectern.Dataset
function dataset.check(value, what) return public.check(value, class, what) end

---x, or x1, x2 and so on.
---@param stem string
---@param count integer
---@return string[]
function dataset.default_names(stem, count)
  if count == 1 then
    return { stem }
  end
  local names = {}
  for i = 1, count do
    names[i] = stem .. i
  end
  return names
end

---The dataset's own schema, which the caller must not change.
---@param data lectern.Dataset
---@return lectern.Schema
function dataset.schema(data)
  if not core.get_schema(data) then
    core.set_schema(data, {
      input_names = dataset.default_names("x", select(2, data:inputs():shape())),
      target_names = dataset.default_names("y", select(2, data:targets():shape())),
    })
  end
  return core.get_schema(data) --[[@as lectern.Schema]]
end

---The names of the inputs and then of the targets.
---@param data lectern.Dataset
---@return string[]
function dataset.names(data)
  local schema = dataset.schema(data)
  return lists.join(schema.input_names, schema.target_names)
end

---@param fields any an origin from a file
---@param input_count integer
---@return lectern.Origin
function dataset.origin_in(fields, input_count)
  local width = 0
  local sources = check.list(state.table_in(fields, "origin").inputs, "origin.inputs", "a list")
  sources = lists.map(sources, function(source)
    local levels = state.table_in(source, "an input's origin").levels
    levels = levels and state.strings_in(levels, "levels")
    width = width + (levels and #levels or 1)
    return {
      name = check.string(source.name, "an input's name"),
      number = check.count(source.number, "an input's number"),
      levels = levels,
      missing = source.missing and check.number(source.missing, "an input's missing"),
    }
  end)
  local reading = require("lectern.data.read.options")
  check.count(width, "the number of inputs in origin", input_count, input_count)
  return {
    named = check.boolean(fields.named, "named"),
    named_by_comment = fields.named_by_comment and check.boolean(fields.named_by_comment, "named_by_comment")
      or nil,
    columns = check.count(fields.columns, "columns"),
    inputs = sources,
    targets = fields.targets and lists.map(
      check.list(fields.targets, "origin.targets", "a list"),
      function(number) return check.count(number, "a target's number") end
    ),
    reading = fields.reading
      and reading.lasting(reading.checked(state.table_in(fields.reading, "reading"), "reading")),
  }
end

---@param given? string|string[]
---@param defaults string[]
---@param what string
---@return string[]
local function checked_names(given, defaults, what)
  if given == nil then
    return defaults
  end
  local names = lists.join(lists.of(given))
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
  local schema = dataset.schema(data)
  schema.input_names = checked_names(options.input_names, schema.input_names, "dataset: input_names")
  schema.target_names = checked_names(options.target_names, schema.target_names, "dataset: target_names")
  local names = dataset.names(data)
  local positions = lists.positions(names)
  for i, name in ipairs(names) do
    if positions[name] ~= i then
      check.fail(("dataset: two columns are named %s"):format(text.literal(name)))
    end
  end
  return data
end

---@param self lectern.Dataset
---@param column string|integer
---@return number[]
function Dataset.column(self, column)
  if type(column) == "string" then
    local names = dataset.names(self)
    column = lists.positions(names)[check.choice(column, "data:column: the column", names)]
  end
  local _, inputs = self:inputs():shape()
  local _, targets = self:targets():shape()
  column = check.count(column, "data:column: the column", 1, inputs + targets)
  if column <= inputs then
    return core.column(self:inputs(), column)
  end
  return core.column(self:targets(), column - inputs)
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
  elseif options.seed then
    check.fail(who .. ": seed has no effect with shuffle = false")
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
  if #self < 2 then
    check.fail("data:folds: cannot make folds of 1 row")
  elseif count * #self > MAX_FOLD_ROWS then
    local message = "data:folds: cannot make %d folds of %d rows; all the folds together hold at most %d rows"
    check.fail(message:format(count, #self, MAX_FOLD_ROWS))
  end
  local order = dealing_order(self, options, "data:folds")
  local folds = {}
  for fold = 1, count do
    local test, train = divide(order, (fold - 1) * #self // count + 1, fold * #self // count)
    folds[fold] = { train = self:select(train), test = self:select(test), rows = test }
  end
  return folds
end

---@param self lectern.Dataset
---@return lectern.Frame
function Dataset.frame(self)
  local names = dataset.names(self)
  local columns = {}
  for i, name in ipairs(names) do
    columns[name] = Dataset.column(self, i)
  end
  return frame.of_columns(names, columns, #self)
end

Dataset.write = public.on_demand("lectern.data.write")
public.methods(class, Dataset)

---@param self lectern.Dataset
---@return string[]
function class.properties.input_names(self) return lists.join(dataset.schema(self).input_names) end

---@param self lectern.Dataset
---@return string[]
function class.properties.target_names(self) return lists.join(dataset.schema(self).target_names) end

---@param self lectern.Dataset
---@return integer[]?
function class.properties.parts(self)
  local parts = dataset.schema(self).parts
  return parts and lists.join(parts)
end

---@param self lectern.Dataset
---@return string
function class.__tostring(self)
  local inputs, targets = self.input_names, self.target_names
  return ("dataset of %s: %s (%s), %s (%s)"):format(
    text.count(#self, "row"),
    text.count(#inputs, "input"),
    text.list(inputs),
    text.count(#targets, "target"),
    text.list(targets)
  )
end

state.describe(class, {
  fields = { "input_names", "target_names", "origin", "inputs", "targets" },
  unsaved = function(data) return data.parts end,
  get = function(data)
    return lists.merge(dataset.schema(data), { inputs = data:inputs(), targets = data:targets() })
  end,
  new = function(fields)
    local options = lists.merge(fields)
    options.origin = nil
    local data = dataset.new(options)
    dataset.schema(data).origin = fields.origin and dataset.origin_in(fields.origin, #data.input_names)
    return data
  end,
})

return dataset
