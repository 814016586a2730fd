-- A file as named columns of numbers or text, before any is chosen as an input or a target.
local core = require("lectern.core")
local files = require("lectern.base.files")
local layout = require("lectern.data.read.layout")
local lists = require("lectern.base.lists")
local outputs = require("lectern.base.outputs")
local remarks = require("lectern.data.read.remarks")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local check = core.check

---@alias lectern.Tally { count: integer, line: integer, first: string } line and first tell of the first such field
---@alias lectern.Tallies table<string, lectern.Tally> a column's fields by form

---@class lectern.Column
---@field number integer
---@field name string
---@field kind "numbers"|"text"|"empty"|"row names"
---@field tallies lectern.Tallies
---@field has_gaps? boolean
---@field only_by_name? boolean whether no default takes it

---@class lectern.Table
---@field name string the file's
---@field rows integer
---@field columns lectern.Column[]
---@field named boolean whether it has a header
---@field targets? integer how many of the last columns are targets, in FANN's or Proben1's format
---@field parts? integer[] a Proben1 file's counts of training, validation and test rows
---@field notes string[]
---@field private source string
---@field layout? lectern.Layout of a text table
---@field numbers lectern.Array with NaN for anything else
---@field private sure_of_mark boolean whether the user gave the decimal mark
local Table = {}
Table.__index = Table

Table.OPTIONS = { "format", "delimiter", "decimal", "header", "skip", "encoding" }
local DELIMITERS = { comma = ",", semicolon = ";", tab = "\t", space = " ", ["\\t"] = "\t" }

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

---@param options lectern.TableOptions
---@param who string
---@return lectern.TableOptions
local function checked(options, who)
  local function given(name, checker, ...)
    if options[name] == nil then
      return nil
    end
    return checker(options[name], ("%s: %s"):format(who, name), ...)
  end
  local delimiter = given("delimiter", check.string)
  delimiter = DELIMITERS[delimiter] or delimiter
  if delimiter and not delimiter:find("^[\t -!$-/:-@|]$") then
    check.expected(delimiter, who .. ": delimiter", 'one sign, or "comma", "semicolon", "tab" or "space"')
  end
  return {
    header = given("header", check.boolean),
    format = given("format", check.choice, { "table", "fann", "proben1" }),
    delimiter = delimiter,
    decimal = given("decimal", check.choice, { ".", "," }),
    skip = given("skip", check.count, 0),
    encoding = given("encoding", check.string),
  }
end

---@param tallies lectern.Tallies
---@param ... string forms
---@return integer
local function count_of(tallies, ...)
  local count = 0
  for _, form in ipairs { ... } do
    if tallies[form] then
      count = count + tallies[form].count
    end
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

---@param tallies lectern.Tallies
---@return "numbers"|"text"|"empty"
local function kind_of(tallies)
  local numbers = count_of(tallies, "plain", "marked", "grouped", "doubtful")
  local words = count_of(tallies, "word")
  if words > numbers and not is_formatted(tallies.word.first) then
    return "text"
  end
  return numbers + words > 0 and "numbers" or "empty"
end

---Whether columns that were read with decimal points have none, and some have a decimal comma.
---@param columns lectern.Tallies[]
---@return boolean
local function has_decimal_commas(columns)
  local found = false
  for _, tallies in ipairs(columns) do
    if count_of(tallies, "marked", "grouped") > 0 then
      return false
    elseif tallies.plain and tallies.word and core.parse_number(tallies.word.first, ",") == "marked" then
      found = true
    end
  end
  return found
end

---@param heading string
---@param number integer the column's
---@param taken table<string, boolean> the names of the columns before it
---@return string
local function column_name(heading, number, taken)
  local name = Table.unguarded(heading:gsub("\u{A0}", " "):gsub("%s+", " "):match("^ ?(.-) ?$"))
  if name == "" then
    name = "column" .. number
  end
  while taken[name] do
    name = name .. "_" .. number
  end
  return name
end

---The formats that begin with counts of their inputs and outputs.
local COUNTED = { fann = require("lectern.data.read.fann"), proben1 = require("lectern.data.read.proben1") }

---@private
---@param format "fann"|"proben1"
---@param certain boolean
---@return boolean has_that_format
function Table:read_counted(format, certain)
  local numbers, names, targets, parts = COUNTED[format](self.source, self.name, certain)
  if not (numbers and names) then
    return false
  end
  self.numbers = numbers
  self.rows = #numbers
  self.targets = targets
  self.parts = parts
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
  self.source = remarks.without_footer(plan, self.source)
  remarks.note_comments(plan, self.source)

  local numbers, tallies = core.read_numbers(self.source, plan, self.name)
  -- The layout goes by the first lines, which may have only whole numbers.
  if not options.decimal and plan.mark == "." and has_decimal_commas(tallies) then
    plan.mark = ","
    numbers, tallies = core.read_numbers(self.source, plan, self.name)
  end

  local headings = plan.names or {}
  local taken = {}
  for c, tally in ipairs(tallies) do
    local name = column_name(headings[c] or "", c, taken)
    taken[name] = true
    self.columns[c] = { number = c, name = name, kind = kind_of(tally), tallies = tally }
    self.columns[c].has_gaps = tally.missing ~= nil
  end
  if plan.row_names then
    self.columns[1].kind = "row names"
  end
  self.numbers = numbers
  self.rows = #numbers
  self.layout = plan
  self.named = plan.names ~= nil
  self.notes = plan.notes
  self.sure_of_mark = options.decimal ~= nil
end

---@param bytes string
---@param name string
---@param options lectern.TableOptions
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
  local has_table_options = options.delimiter or options.skip or options.header ~= nil
  local is_counted = false
  if COUNTED[options.format] then
    is_counted = self:read_counted(options.format --[[@as "fann"]], true)
  elseif not (options.format or has_table_options) then
    is_counted = self:read_counted("proben1", false) or self:read_counted("fann", false)
  end
  if not is_counted then
    self:read_columns(options)
  end
  return self
end

---@param path string
---@param options lectern.TableOptions
---@param who string
---@return lectern.Table
function Table.read(path, options, who)
  check.string(path, who .. ": the file name")
  local self = Table.parse(files.read_input(path), path == "-" and "standard input" or path, options, who)
  outputs.note_input(path, lists.map(self.columns, function(column) return column.name end))
  return self
end

---@param notes string[]
function Table:tell(notes)
  for _, note in ipairs(notes) do
    terminal.note(("%s: %s"):format(self.name, note))
  end
end

---@param key string|integer a name or a number
---@return lectern.Column?
function Table:lookup(key)
  for _, column in ipairs(self.columns) do
    if column.name == key then
      return column
    end
  end
  return self.columns[type(key) == "string" and tonumber(key) or key]
end

---@param key string|integer
---@param what string
---@return lectern.Column
function Table:column(key, what)
  local column = self:lookup(key)
  if not column then
    local hint = ("; it has %d"):format(#self.columns)
    if type(key) == "string" then
      hint = check.hint(key, lists.map(self.columns, function(other) return other.name end))
    end
    check.fail(("%s: %s has no column %s%s"):format(what, self.name, text.literal(key), hint))
  end
  return column --[[@as lectern.Column]]
end

---@param column lectern.Column
---@return string
function Table:describe(column)
  return self.named and ("column %d (%s)"):format(column.number, column.name) or "column " .. column.number
end

---Makes sure that a column holds only gaps, and numbers that can be read in just one way.
---@param column lectern.Column
function Table:require_numbers(column)
  local tallies = column.tallies
  local bad = tallies.word
  if not (bad or self.sure_of_mark or tallies.grouped) then
    bad = tallies.doubtful
  end
  if not bad then
    return
  end
  local mark = self.layout.mark
  local other = mark == "." and "," or "."
  local advice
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
  else
    advice = "is no number; mend it, leave the column out of inputs, or name it in one_hot"
  end
  local shown = bad.first
  if not utf8.len(shown) then -- it was cut short within a character
    shown = shown:gsub("[\194-\244][\128-\191]*$", "")
  end
  check.fail(
    ("%s: line %d, %s: %s %s"):format(self.name, bad.line, self:describe(column), text.literal(shown), advice)
  )
end

---A column's numbers, with nil for anything else.
---@param column lectern.Column
---@return number[]
function Table:numbers_in(column) return core.column(self.numbers, column.number, true) end

---Some columns' fields as they were typed, with nil for a missing one. A FANN file gives numbers.
---@param columns lectern.Column[]
---@return string[][]
function Table:texts_in(columns)
  if not (self.layout and columns[1]) then
    return lists.map(columns, function(column) return self:numbers_in(column) end)
  end
  local found = lists.map(columns, function() return {} end)
  local row = 0
  core.scan(self.source, self.layout, function(fields, _, count, _, is_row)
    if is_row then
      row = row + 1
      for i, column in ipairs(columns) do
        local field = column.number <= count and fields[column.number]
        if field and core.parse_number(field, ".") ~= "missing" then
          found[i][row] = field:match("^%s*(.*%S)")
        end
      end
    end
  end)
  return found
end

return Table
