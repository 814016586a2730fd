-- From a table's columns to a dataset: which are inputs and targets, and which are one-hot encoded.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local text = require("lectern.base.text")

local check = core.check
local encode = {}

encode.OPTIONS = { "target", "inputs", "one_hot" }
local MAX_LEVELS = 1000

---@param columns lectern.Column[]
---@return string
local function list_names(columns)
  return text.list(lists.map(columns, function(column) return column.name end))
end

---The columns that a default may take.
---@param file lectern.Table
---@return lectern.Column[]
local function candidates(file)
  return lists.filter(file.columns, function(column) return not column.only_by_name end)
end

---The columns in a string such as "a, b". A name may hold commas too, so parts are joined until they
---make one.
---@param file lectern.Table
---@param names string
---@param what string
---@return lectern.Column[]
local function listed_columns(file, names, what)
  local columns = {}
  local pending
  for part in (names .. ","):gmatch("(.-),") do
    pending = pending and pending .. "," .. part or part
    local column = file:lookup(pending:match("^%s*(.-)%s*$"))
    if column then
      table.insert(columns, column)
      pending = nil
    end
  end
  if pending then
    table.insert(columns, file:column(pending:match("^%s*([^,]*)"), what))
  end
  return columns
end

---@param file lectern.Table
---@param keys? string|integer|(string|integer)[]
---@param what string
---@return lectern.Column[]?
local function named_columns(file, keys, what)
  if keys == nil then
    return nil
  end
  local columns = {}
  for _, key in ipairs(check.list(lists.of(keys), what, "a column or a list of them")) do
    if type(key) == "string" and not file:lookup(key) then
      columns = lists.join(columns, listed_columns(file, key, what))
    else
      table.insert(columns, file:column(key, what))
    end
  end
  return columns
end

---A FANN file's outputs, or a table's last column of numbers. Those given as inputs are left out.
---@param file lectern.Table
---@param inputs lectern.Column[]
---@return lectern.Column[]
local function default_targets(file, inputs)
  local is_input = lists.positions(inputs)
  local free = lists.filter(
    candidates(file),
    function(column) return column.kind == "numbers" and not is_input[column] end
  )
  if file.targets then
    return lists.filter(free, function(column) return column.number > #file.columns - file.targets end)
  end
  return { free[#free] }
end

---The columns that hold numbers or are encoded, other than the targets and a FANN file's outputs.
---@param file lectern.Table
---@param targets lectern.Column[]
---@param is_encoded table<lectern.Column, integer>
---@return lectern.Column[]
local function default_inputs(file, targets, is_encoded)
  local is_target = lists.positions(targets)
  local last_input = #file.columns - (file.targets or 0)
  return lists.filter(candidates(file), function(column)
    local usable = column.kind == "numbers" or is_encoded[column]
    return usable and not is_target[column] and column.number <= last_input
  end)
end

---@param file lectern.Table
---@param options lectern.ColumnOptions
---@param who string
---@return lectern.Column[] inputs
---@return lectern.Column[] targets
---@return table<lectern.Column, integer> is_encoded
local function choose_columns(file, options, who)
  local inputs = named_columns(file, options.inputs, who .. ": inputs")
  local targets
  if options.target ~= -1 then
    targets = named_columns(file, options.target, who .. ": target")
  elseif not file.targets then
    targets = { table.remove(candidates(file)) }
  end
  local encoded
  if options.one_hot == true then
    encoded = lists.filter(candidates(file), function(column) return column.kind == "text" end)
  elseif options.one_hot then
    encoded = named_columns(file, options.one_hot --[[@as string]], who .. ": one_hot")
  end
  local is_encoded = lists.positions(encoded or {})
  targets = targets or default_targets(file, inputs or {})
  inputs = inputs or default_inputs(file, targets, is_encoded)

  local used = lists.join(inputs, targets)
  local places = lists.positions(used)
  for i, column in ipairs(used) do
    if places[column] ~= i then
      check.fail(("%s: %s is chosen twice among inputs and target"):format(who, file:describe(column)))
    end
  end
  if not (inputs[1] and targets[1]) then
    local message = "%s: a dataset needs a column of numbers as its target and another as an input; %s"
    local advice = file.layout and "check delimiter and decimal, or give one_hot" or "give one_hot"
    check.fail(message:format(file.name, advice))
  end
  return inputs, targets, is_encoded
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
    local message = "%s: %s has %d different values, and one_hot takes from 1 to %d"
    check.fail(message:format(file.name, file:describe(column), #levels, MAX_LEVELS))
  end
  return levels
end

---@param file lectern.Table
---@param options lectern.ColumnOptions
---@param who string
---@return lectern.Dataset
---@return string[] notes
function encode.dataset(file, options, who)
  local inputs, targets, is_encoded = choose_columns(file, options, who)
  local function source_for(column)
    local source = { name = column.name, number = column.number }
    if is_encoded[column] then
      source.levels = levels_of(file, column)
    end
    return source
  end
  local origin = { named = file.named, columns = #file.columns, inputs = lists.map(inputs, source_for) }
  local input_features, input_names = encode.features(file, origin.inputs, inputs)
  local target_features, target_names = encode.features(file, lists.map(targets, source_for), targets)
  local data, incomplete = core.encode(lists.join(input_features, target_features), #input_features, who)
  local used = lists.join(inputs, targets)
  local with_gaps =
    list_names(lists.filter(used, function(column) return column.has_gaps or column.kind == "empty" end))
  if not data then
    check.fail(("%s: no row is complete; leave some of these out of inputs: %s"):format(file.name, with_gaps))
  end

  local notes = lists.join(file.notes)
  local is_used = lists.positions(used)
  local skipped = lists.filter(
    candidates(file),
    function(column) return column.kind == "text" and not is_used[column] end
  )
  if skipped[1] and not (options.inputs and options.target) then
    table.insert(notes, ("skipped the text in %s; one_hot would encode it"):format(list_names(skipped)))
  end
  if incomplete[1] then
    local message = "left out %d of %s, which lack a value in %s"
    table.insert(notes, message:format(#incomplete, text.count(file.rows, "row"), with_gaps))
  end
  local schema =
    { input_names = input_names, target_names = target_names, origin = origin, parts = file.parts }
  return core.set_schema(data --[[@as lectern.Dataset]], schema), notes
end

return encode
