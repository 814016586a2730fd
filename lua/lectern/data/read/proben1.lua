-- The files of L. Prechelt's Proben1: seven lines of counts, and then a row for each example.
local core = require("lectern.core")
local dataset = require("lectern.data.dataset")
local fann = require("lectern.data.read.fann")
local lists = require("lectern.base.lists")

local check = core.check

local NAMES = {
  "bool_in",
  "real_in",
  "bool_out",
  "real_out",
  "training_examples",
  "validation_examples",
  "test_examples",
}

---Reads a text in that format, if it begins so.
---@param source string
---@param name string the file's
---@param certain boolean whether the user has said that it is
---@return lectern.Array? numbers a row for each example
---@return string[]? names of the columns
---@return integer? outputs
---@return integer[]? parts the counts of training, validation and test rows
return function(source, name, certain)
  if not (certain or source:find("^%s*bool_in%s*=")) then
    return nil
  end
  local counts, start = {}, 1
  for i, word in ipairs(NAMES) do
    local count, after = source:match("^%s*" .. word .. "[ \t]*=[ \t]*(%d+)[ \t]*()[\r\n]", start)
    counts[i], start = math.tointeger(tonumber(count or "")), after
    if not counts[i] then
      check.fail(("%s: line %d of a Proben1 file gives a count, as in %s=1"):format(name, i, word))
    end
  end
  local inputs, outputs, parts = counts[1] + counts[2], counts[3] + counts[4], { table.unpack(counts, 5) }
  local layout = { start = start, line = #NAMES, delimiter = " ", mark = ".", comments = true }
  local numbers, tallies = core.read_numbers(source, layout, name)
  local rows = parts[1] + parts[2] + parts[3]
  local bad = fann.first_bad(tallies[1])
  if bad then
    check.fail(("%s: line %d has %q, and a Proben1 file has only numbers"):format(name, bad.line, bad.first))
  elseif inputs <= 0 or outputs <= 0 or rows <= 0 or #numbers ~= rows * (inputs + outputs + 0.0) then
    local message = "%s: its first lines promise %d rows of %d inputs and %d outputs, but %d numbers follow"
    check.fail(message:format(name, rows, inputs, outputs, #numbers))
  end
  local names = lists.join(dataset.default_names("x", inputs), dataset.default_names("y", outputs))
  return core.reshape(numbers, 0, rows, #names), names, outputs, parts
end
