-- Checks the options of frame:plot.
local check = require("lectern.core").check
local frame = require("lectern.frame")
local input = require("lectern.plot.input")
local label = require("lectern.plot.label")
local lists = require("lectern.base.lists")
local plot = require("lectern.plot")
local terminal = require("lectern.base.terminal")

local WHO = "frame:plot"
local OWN_OPTIONS =
  { "x", "y", "z", "by", "style", "average", "level", "low", "high", "labels", "theory", "contours" }
local STYLES = {
  "lines",
  "points",
  "linespoints",
  "steps",
  "errorbars",
  "bars",
  "box",
  "histogram",
  "heatmap",
  "contours",
  "surface",
}

---Refuses a label for something that the frame lacks, as that is likely a slip.
---@param self lectern.Frame
---@param labels unknown
local function check_labels(self, labels)
  if labels == nil then
    return
  end
  local known = lists.positions(self._names)
  for _, column in pairs(self._columns) do
    for _, value in pairs(type(select(2, next(column))) == "string" and column or {}) do
      known[value] = 0
    end
  end
  local names = lists.filter(lists.keys(known), function(name) return type(name) == "string" end)
  for name, words in pairs(check.options(labels, WHO .. ": labels", names)) do
    label.lines(words, ("%s: the label for %s"):format(WHO, name))
  end
end

---Warns of options about intervals where the figure cannot follow them.
---@param self lectern.Frame
---@param options lectern.FramePlotOptions
local function warn_of_idle_options(self, options)
  local function warn(names, reason)
    for _, name in ipairs(names) do
      if options[name] then
        terminal.warn(("%s: %s has no effect, as %s"):format(WHO, name, reason))
      end
    end
  end
  local y = lists.of(options.y)[1]
  if options.style == "box" or options.style == "histogram" then
    warn({ "average", "level", "low", "high" }, "this style shows all the rows")
  elseif options.z or options.average == false then
    warn({ "level", "low", "high" }, "this figure has no intervals")
  elseif options.low or options.high or (type(y) == "string" and frame.interval_of(self, y)) then
    warn({ "level" }, "the frame has its intervals already")
  elseif options.average == "median" then
    warn({ "level" }, "a median has the quartiles around it")
  end
end

---@param self lectern.Frame
---@param given? lectern.FramePlotOptions
---@return lectern.FramePlotOptions
return function(self, given)
  local options = lists.merge(check.options(given or {}, WHO, lists.join(OWN_OPTIONS, plot.OPTIONS), true))
  if #self == 0 then
    check.fail(WHO .. ": the frame has no rows")
  end
  local style = options.style and check.choice(options.style, WHO .. ": style", STYLES)
  check.number(options.level or 0.95, WHO .. ": level", "fraction")
  if type(options.average or false) ~= "boolean" then
    check.choice(options.average, WHO .. ": average", { "mean", "median" })
  end
  input.without_gaps(options, WHO .. ": mark")
  input.without_gaps(lists.of(options.y), WHO .. ": y: column")
  input.without_gaps(lists.of(options.by), WHO .. ": by: column")
  for _, name in ipairs { "low", "high" } do
    if options[name] then
      frame.numbers(self, options[name], ("%s: %s"):format(WHO, name))
    end
  end
  check_labels(self, options.labels)
  if options.theory ~= nil and type(options.theory) ~= "function" then
    check.expected(options.theory, WHO .. ": theory", "a function of x and the group")
  elseif options.theory and (options.z or style == "box" or style == "bars") then
    check.fail(WHO .. ": theory needs series along numbers, and so cannot go with z, boxes or bars")
  elseif options.z and lists.of(options.by)[1] then
    check.fail(WHO .. ": z cannot go with by; draw each group with where, and join them with lectern.panels")
  end
  options.x = options.x or self._names[1]
  frame.values(self, options.x, WHO)
  warn_of_idle_options(self, options)
  return options
end
