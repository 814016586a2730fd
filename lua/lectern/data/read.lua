-- lectern.read: chooses a table's inputs and targets, and makes them a dataset.
local Table = require("lectern.data.read.table")
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local settings = require("lectern.base.settings")
local text = require("lectern.base.text")

local check = core.check
local read = {}

local OPTIONS = lists.join({ "target", "inputs", "one_hot" }, Table.OPTIONS)
local MOST_LEVELS = 1000

---@class lectern.Source where some of a dataset's columns came from
---@field name string
---@field number integer the column's, in the file
---@field levels? string[] if it was one-hot encoded

---@class lectern.Origin
---@field named boolean whether the file had a header
---@field columns integer in the file
---@field inputs lectern.Source[]

---The origin of a dataset that was read from a file. It follows the list of column names, which
---the dataset's parts and scaled copies share.
---@type table<string[], lectern.Origin>
local origins = setmetatable({}, { __mode = "k" })

---@param data lectern.Dataset
---@return lectern.Origin?
function read.origin(data)
  return origins[
    debug.getuservalue(data --[[@as userdata]]).names or data
  ]
end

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
---@param options lectern.ReadOptions
---@return lectern.Column[] inputs
---@return lectern.Column[] targets
---@return table<lectern.Column, any> encoded
local function choose_columns(file, options)
  local inputs, targets =
    named_columns(file, options.inputs, "read: inputs"), named_columns(file, options.target, "read: target")
  local encoded = options.one_hot == true
      and lists.filter(file.columns, function(column) return column.kind == "text" end)
    or named_columns(file, options.one_hot or nil, "read: one_hot")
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
      check.fail(("read: %s is chosen twice among inputs and target"):format(file:describe(column)))
    end
  end
  if not (inputs[1] and targets[1]) then
    check.fail(
      ("%s: a dataset needs a column of numbers as its target and another as an input; check delimiter and decimal, or give one_hot"):format(
        file.name
      )
    )
  end
  return inputs, targets, encoded
end

---What `Table:dataset` needs for some columns, and their names in the dataset.
---@param file lectern.Table
---@param sources lectern.Source[]
---@param columns lectern.Column[]
---@return any[] specification
---@return string[] names
function read.expand(file, sources, columns)
  local specification, names = {}, {}
  for i, source in ipairs(sources) do
    if source.levels then
      local words, codes, known = file:texts_in({ columns[i] })[1], {}, lists.positions(source.levels)
      for code, level in ipairs(source.levels) do -- pandas writes 1.0 for 1 once a column has a gap
        known[tonumber(level) or level] = code
      end
      for row = 1, file.rows do
        codes[row] = known[words[row]] or known[tonumber(words[row] or "")]
      end
      for code, level in ipairs(source.levels) do
        specification[#specification + 1], names[#names + 1] =
          { codes, code }, ("%s=%s"):format(source.name, level)
      end
    else
      file:require_numbers(columns[i])
      specification[#specification + 1], names[#names + 1] = columns[i].number, source.name
    end
  end
  return specification, names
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
  if #levels > MOST_LEVELS or #levels == 0 then
    check.fail(
      ("%s: %s has %d different values, and one_hot takes from 1 to %d"):format(
        file.name,
        file:describe(column),
        #levels,
        MOST_LEVELS
      )
    )
  end
  return levels
end

---@param file lectern.Table
---@param options lectern.ReadOptions
---@return lectern.Dataset
---@return string[] notes
function read.from_table(file, options)
  local inputs, targets, encoded = choose_columns(file, options)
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
  local input_sources, input_names = read.expand(file, origin.inputs, inputs)
  local target_sources, target_names = read.expand(file, sources_for(targets), targets)
  local data, incomplete = file:dataset(lists.join(input_sources, target_sources), #input_sources)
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
  local names = lists.join(input_names, target_names)
  origins[names] = origin
  return core.set_names(data --[[@as lectern.Dataset]], names), notes
end

---@param path string
---@param options? lectern.ReadOptions
---@return lectern.Dataset
function read.read(path, options)
  options = check.options(options or {}, "read", OPTIONS)
  local file = Table.read(path, options, "read")
  local data, notes = read.from_table(file, options)
  file:tell(notes)
  settings.tables_read[core.real_path(path) or path] = true

  return data
end

return read
