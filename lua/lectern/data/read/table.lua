-- A file as named columns of numbers or text, before any is chosen as an input or a target.
local core = require("lectern.core")
local files = require("lectern.base.files")
local layout = require("lectern.data.read.layout")
local lists = require("lectern.base.lists")
local read_fann = require("lectern.data.read.fann")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local check = core.check

---@class lectern.Column
---@field number integer
---@field name string
---@field kind "numbers"|"text"|"empty"|"row names"
---@field tallies table<string, { count: integer, line: integer, first: string }>

---@class lectern.Table
---@field name string the file's
---@field rows integer
---@field columns lectern.Column[]
---@field named boolean whether it has a header
---@field targets? integer how many of the last columns are targets, in FANN's format
---@field notes string[]
---@field private source string
---@field layout? lectern.Layout of a text table
---@field numbers lectern.Array with NaN for anything else
---@field private sure_of_mark boolean
local Table = {}
Table.__index = Table

Table.OPTIONS = { "format", "delimiter", "decimal", "header", "skip", "encoding" }
local DELIMITERS = { comma = ",", semicolon = ";", tab = "\t", space = " " }

---@param bytes string
---@param encoding? string
---@param name string
---@return string utf8 without a byte order mark
function Table.decode(bytes, encoding, name)
  local source, bad = bytes, nil
  if encoding then
    source, bad = core.to_utf8(bytes, encoding)
    if not (source or bad) then
      check.fail(("%s: there is no encoding named %s"):format(name, text.literal(encoding)))
    end
  end
  bad = bad or select(2, utf8.len(source)) or source:find("\0", 1, true)
  if bad then
    local line = 1 + select(2, bytes:sub(1, bad - 1):gsub("\n", ""))
    local message =
      '%s: line %d is not %s text; give the file\'s encoding, such as "GBK", "CP1252" or "UTF-16"'
    check.fail(message:format(name, line, encoding or "UTF-8"))
  end
  return source:sub(1, 3) == "\u{FEFF}" and source:sub(4) or source
end

---Takes off the apostrophe that we write before text which a spreadsheet would run.
---@param field string
---@return string
function Table.unguarded(field)
  if field:byte() == ("'"):byte() and core.is_formula(field) then
    return field:sub(2)
  end
  return field
end

---@param options table
---@param who string
---@return lectern.TableOptions
local function checked(options, who)
  local function given(name, checker, ...)
    return options[name] ~= nil and checker(options[name], ("%s: %s"):format(who, name), ...) or nil
  end
  local delimiter = given("delimiter", check.string)
  delimiter = DELIMITERS[delimiter] or delimiter == "\\t" and "\t" or delimiter
  if delimiter and not delimiter:find("^[\t -!$-/:-@|]$") then
    check.expected(delimiter, who .. ": delimiter", 'one sign, or "comma", "semicolon", "tab" or "space"')
  end
  given("header", check.boolean)
  return {
    format = given("format", check.choice, { "table", "fann" }),
    delimiter = delimiter,
    decimal = given("decimal", check.choice, { ".", "," }),
    header = options.header,
    skip = given("skip", check.count, 0),
    encoding = given("encoding", check.string),
  }
end

---@param tallies table
---@param ... string forms
---@return integer
local function count_of(tallies, ...)
  local count = 0
  for _, form in ipairs { ... } do
    count = count + (tallies[form] and tallies[form].count or 0)
  end
  return count
end

---Whether a word is a number with a per cent or currency sign. To skip its column as text would be wrong.
---@param word string
---@return boolean
local function is_formatted(word)
  local bare = word:gsub("[$%%]", ""):gsub("€", ""):gsub("£", ""):gsub("\u{A0}", " ")
  return bare ~= word and bare:find("^[-+ ]*%d[%d.,]* ?$") ~= nil
end

---@private
---@param certain boolean
---@return boolean is_fann
function Table:read_fann(certain)
  local numbers, names, outputs = read_fann(self.source, self.name, certain)
  if not (numbers and names) then
    return false
  end
  self.numbers, self.rows, self.targets = numbers, #numbers, outputs
  self.columns = lists.map(
    names,
    function(name, c) return { number = c, name = name, kind = "numbers", tallies = {} } end
  )
  return true
end

---@private
---@param options lectern.TableOptions
function Table:read_columns(options)
  local plan = layout.of(self.source, options, self.name)
  self.source = layout.without_footer(plan, self.source)
  layout.note_comments(plan, self.source)

  local function read()
    local tallies
    self.numbers, tallies = core.read_numbers(self.source, plan, self.name)
    self.rows = #self.numbers
    return tallies
  end
  local tallies, points, commas = read(), 0, 0
  for _, tally in ipairs(tallies) do
    points = points + count_of(tally, "marked", "grouped")
    commas = commas
      + (tally.word and tally.plain and core.parse_number(tally.word.first, ",") == "marked" and 1 or 0)
  end
  if not options.decimal and plan.mark == "." and points == 0 and commas > 0 then -- the first lines had only whole numbers
    plan.mark = ","
    tallies = read()
  end

  local taken = {}
  for c, tally in ipairs(tallies) do
    local name = (plan.names and plan.names[c] or ""):gsub("\u{A0}", " "):gsub("%s+", " "):match("^ ?(.-) ?$")
    name = Table.unguarded(name)
    name = name == "" and "column" .. c or name
    while taken[name] do
      name = name .. "_" .. c
    end
    local numbers, words = count_of(tally, "plain", "marked", "grouped", "doubtful"), count_of(tally, "word")
    local kind = c == 1 and plan.row_names and "row names"
      or words > numbers and not is_formatted(tally.word.first) and "text"
      or numbers + words > 0 and "numbers"
      or "empty"
    self.columns[c], taken[name] = { number = c, name = name, kind = kind, tallies = tally }, true
  end
  self.layout, self.named, self.notes, self.sure_of_mark =
    plan, plan.names ~= nil, plan.notes, options.decimal ~= nil
end

---@param bytes string
---@param name string
---@param options table
---@param who string
---@return lectern.Table
function Table.parse(bytes, name, options, who)
  options = checked(options, who)
  local self = setmetatable({
    name = name,
    source = Table.decode(bytes, options.encoding, name),
    columns = {},
    notes = {},
    named = false,
  }, Table)
  local may_be_fann = options.format ~= "table"
    and options.delimiter == nil
    and options.skip == nil
    and options.header == nil
  if not ((may_be_fann or options.format == "fann") and self:read_fann(options.format == "fann")) then
    self:read_columns(options)
  end
  return self
end

---@param path string
---@param options table
---@param who string
---@return lectern.Table
function Table.read(path, options, who)
  check.string(path, who .. ": the file name")
  return Table.parse(files.read_input(path), path == "-" and "standard input" or path, options, who)
end

---@param notes string[]
function Table:tell(notes)
  for _, note in ipairs(notes) do
    terminal.note(("%s: %s"):format(self.name, note))
  end
end

---@param key any a name or a number
---@return lectern.Column?
function Table:lookup(key)
  return lists.filter(self.columns, function(column) return column.name == key end)[1]
    or self.columns[type(key) == "string" and math.tointeger(tonumber(key)) or key]
end

---@param key any
---@param what string
---@return lectern.Column
function Table:column(key, what)
  local column = self:lookup(key)
  if not column then
    local hint = type(key) == "string"
        and check.hint(key, lists.map(self.columns, function(other) return other.name end))
      or ("; it has %d"):format(#self.columns)
    check.fail(("%s: %s has no column %s%s"):format(what, self.name, text.literal(key), hint))
  end
  return column --[[@as lectern.Column]]
end

---@param column lectern.Column
---@return string
function Table:describe(column)
  return self.named and ("column %d (%s)"):format(column.number, column.name) or "column " .. column.number
end

---Makes sure that a column holds nothing but numbers and gaps, each of which means one thing.
---@param column lectern.Column
function Table:require_numbers(column)
  local tallies, mark = column.tallies, self.layout and self.layout.mark
  local other = mark == "." and "," or "."
  local bad = tallies.word or not (self.sure_of_mark or tallies.grouped) and tallies.doubtful
  if not bad then
    return
  end
  local advice = "is no number; mend it, leave the column out of inputs, or name it in one_hot"
  if not tallies.word then
    advice = ('may have a decimal mark or a thousands separator; give decimal = "%s" or "%s"'):format(
      other,
      mark
    )
  elseif core.parse_number(bad.first, other) ~= "word" then
    advice = ('has "%s" as its decimal mark where others have "%s"; mend it, or give decimal'):format(
      other,
      mark
    )
  end
  local shown = utf8.len(bad.first) and bad.first or bad.first:gsub("[\194-\244][\128-\191]*$", "")
  check.fail(
    ("%s: line %d, %s: %s %s"):format(self.name, bad.line, self:describe(column), text.literal(shown), advice)
  )
end

---A column's numbers, with nil for anything else.
---@param column lectern.Column
---@return number[]
function Table:numbers_in(column) return core.column(self.numbers, column.number, true) end

---Some columns' fields as they were typed, with nil for a missing one.
---@param columns lectern.Column[]
---@return string[][]
function Table:texts_in(columns)
  local found, row = {}, 0
  for i, column in ipairs(columns) do
    found[i] = self.layout and {} or self:numbers_in(column)
  end
  if self.layout and columns[1] then
    core.scan(self.source, self.layout, function(fields, _, count, _, is_row)
      if is_row then
        row = row + 1
        for i, column in ipairs(columns) do
          local field = column.number <= count and fields[column.number] or ""
          found[i][row] = core.parse_number(field, ".") ~= "missing" and field:match("^%s*(.*%S)") or nil
        end
      end
    end)
  end
  return found
end

return Table
