-- From a table's columns to a dataset: which are inputs and targets, and which are one-hot encoded.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local text = require("lectern.base.text")

local check = core.check
local encode = {}

encode.OPTIONS = { "target", "inputs", "one_hot" }
local MAX_LEVELS = 1000

---@param file lectern.Table
---@param keys any
---@param what string
---@return lectern.Column[]?
local function named_columns(file, keys, what)
  if keys == nil then
    return nil
  end
  local columns = {}
  for _, key in ipairs(check.list(lists.of(keys), what, "a column or a list of them")) do
    local pending -- a string may list several, and a name may hold commas too
    for part in (type(key) == "string" and key .. "," or ""):gmatch("(.-),") do
      pending = pending and pending .. "," .. part or part
      local column = file:lookup(key) == nil and file:lookup(pending:match("^%s*(.-)%s*$"))
      columns[#columns + 1], pending = column or nil, not column and pending or nil
    end
    if pending or type(key) ~= "string" then
      columns[#columns + 1] =
        file:column(pending and not file:lookup(key) and pending:match("^%s*([^,]*)") or key, what)
    end
  end
  return columns
end

---@param file lectern.Table
---@param options lectern.ColumnOptions
---@param who string
---@return lectern.Column[] inputs
---@return lectern.Column[] targets
---@return table<lectern.Column, any> encoded
local function choose_columns(file, options, who)
  local inputs, targets =
    named_columns(file, options.inputs, who .. ": inputs"),
    named_columns(file, options.target, who .. ": target")
  local encoded = options.one_hot == true
      and lists.filter(file.columns, function(column) return column.kind == "text" end)
    or named_columns(file, options.one_hot or nil, who .. ": one_hot")
  encoded = lists.positions(encoded or {})
  local given_inputs, last_input = lists.positions(inputs or {}), #file.columns - (file.targets or 0)
  if not targets then
    targets = lists.filter(
      file.columns,
      function(column)
        return column.kind == "numbers"
          and not given_inputs[column]
          and (not file.targets or column.number > last_input)
      end
    )
    targets = file.targets and targets or { targets[#targets] }
  end
  local is_target = lists.positions(targets)
  inputs = inputs
    or lists.filter(
      file.columns,
      function(column)
        return (column.kind == "numbers" or encoded[column])
          and not is_target[column]
          and column.number <= last_input
      end
    )
  local used = lists.join(inputs, targets)
  local places = lists.positions(used)
  for i, column in ipairs(used) do
    if places[column] ~= i then
      check.fail(("%s: %s is chosen twice among inputs and target"):format(who, file:describe(column)))
    end
  end
  if not (inputs[1] and targets[1]) then
    local advice = file.layout and "check delimiter and decimal, or give one_hot" or "give one_hot"
    check.fail(
      ("%s: a dataset needs a column of numbers as its target and another as an input; %s"):format(
        file.name,
        advice
      )
    )
  end
  return inputs, targets, encoded
end

---For each row, the number of its level, or NaN if it has none of them.
---@param file lectern.Table
---@param column lectern.Column
---@param levels string[]
---@return lectern.Array
local function codes_in(file, column, levels)
  local known = lists.positions(levels)
  for code, level in ipairs(levels) do -- pandas writes 1.0 for 1 once a column has a gap
    known[tonumber(level) or level] = code
  end
  local words, codes = file:texts_in({ column })[1], {}
  for row = 1, file.rows do
    codes[row] = known[words[row]] or known[tonumber(words[row] or "")]
  end
  return core.stack_columns({ codes }, file.rows, "row")
end

---What `core.encode` needs for some columns, and their names in the dataset.
---@param file lectern.Table
---@param sources lectern.Source[]
---@param columns lectern.Column[] the file's column for each source
---@return lectern.Feature[] features
---@return string[] names
function encode.features(file, sources, columns)
  local features, names = {}, {}
  for i, source in ipairs(sources) do
    if source.levels then
      features[i] = { table = codes_in(file, columns[i], source.levels), column = 1, levels = #source.levels }
      for _, level in ipairs(source.levels) do
        table.insert(names, ("%s=%s"):format(source.name, level))
      end
    else
      file:require_numbers(columns[i])
      features[i] = { table = file.numbers, column = columns[i].number }
      table.insert(names, source.name)
    end
  end
  return features, names
end

---@param file lectern.Table
---@param column lectern.Column
---@return string[]
local function levels_of(file, column)
  local levels = {}
  for _, word in pairs(file:texts_in({ column })[1]) do
    levels[word] = true
  end
  levels = lists.keys(levels)
  if #levels > MAX_LEVELS or #levels == 0 then
    check.fail(
      ("%s: %s has %d different values, and one_hot takes from 1 to %d"):format(
        file.name,
        file:describe(column),
        #levels,
        MAX_LEVELS
      )
    )
  end
  return levels
end

---@param file lectern.Table
---@param options lectern.ColumnOptions
---@param who string
---@return lectern.Dataset
---@return string[] notes
function encode.dataset(file, options, who)
  local inputs, targets, encoded = choose_columns(file, options, who)
  local function sources_for(columns)
    return lists.map(
      columns,
      function(column)
        return {
          name = column.name,
          number = column.number,
          levels = encoded[column] and levels_of(file, column) or nil,
        }
      end
    )
  end
  local origin = { named = file.named, columns = #file.columns, inputs = sources_for(inputs) }
  local input_features, input_names = encode.features(file, origin.inputs, inputs)
  local target_features, target_names = encode.features(file, sources_for(targets), targets)
  local data, incomplete = core.encode(lists.join(input_features, target_features), #input_features, who)
  local used = lists.join(inputs, targets)
  local gappy = text.list(
    lists.map(
      lists.filter(used, function(column) return column.tallies.missing or column.kind == "empty" end),
      function(column) return column.name end
    )
  )
  if not data then
    check.fail(("%s: no row is complete; leave some of these out of inputs: %s"):format(file.name, gappy))
  end

  local notes, is_used = lists.join(file.notes), lists.positions(used)
  local skipped = lists.map(
    lists.filter(
      file.columns,
      function(column)
        return column.kind == "text" and not is_used[column] and not (options.inputs and options.target)
      end
    ),
    function(column) return column.name end
  )
  notes[#notes + 1] = skipped[1]
    and ("skipped the text in %s; one_hot would encode it"):format(text.list(skipped))
  notes[#notes + 1] = incomplete[1]
    and ("left out %d of %s, which lack a value in %s"):format(
      #incomplete,
      text.count(file.rows, "row"),
      gappy
    )
  local schema = { input_names = input_names, target_names = target_names, origin = origin }
  return core.set_schema(data --[[@as lectern.Dataset]], schema), notes
end

return encode
