-- One set of axes with its marks, checked and ready to lay out.
local core = require("lectern.core")
local label = require("lectern.plot.label")
local lists = require("lectern.base.lists")
local marks = require("lectern.plot.marks")
local style = require("lectern.plot.style")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local check = core.check
local panel = {}

panel.AXES = { "x", "y", "y2", "z" }
panel.PLACES = { "top right", "top left", "bottom right", "bottom left", "right", "left", "top", "bottom" }
panel.OPTIONS = { "title", "legend", "palette", "grid", "gnuplot" }
for _, axis in ipairs(panel.AXES) do
  panel.OPTIONS =
    lists.join(panel.OPTIONS, { axis .. "label", axis .. "range", axis .. "log", axis .. "ticks" })
end

---@class lectern.AxisRequest
---@field label lectern.Line[]
---@field log? integer
---@field from? number
---@field to? number
---@field ticks? lectern.Tick[]
---@field least number of the data
---@field greatest number
---@field tight? boolean
---@field zero? boolean whether bars stand on it
---@field categories? boolean

---@class lectern.Entry a line of the legend
---@field label lectern.Line[]
---@field layers lectern.Layer[]

---@class lectern.Item a mark on its way to becoming layers
---@field mark lectern.Mark
---@field kind lectern.MarkKind
---@field what string
---@field pen lectern.Pen
---@field repeated any whether the legend has it already
---@field layers lectern.Layer[]

---@class lectern.Panel
---@field title lectern.Line[]
---@field axes table<string, lectern.AxisRequest>
---@field layers lectern.Layer[]
---@field entries lectern.Entry[]
---@field legend? string
---@field grid boolean
---@field gnuplot string[]
---@field surface? boolean

---@param given any
---@param what string
---@return lectern.Tick[]
local function checked_ticks(given, what)
  return lists.map(check.list(given, what, "a list of numbers or of {number, label}"), function(tick)
    local value = check.number(type(tick) == "table" and tick[1] or tick, what .. ": a tick")
    return {
      value = value,
      label = label.lines(type(tick) == "table" and tick[2] or text.plain(value, 6), what),
    }
  end)
end

---@param options table
---@param name string
---@param who string
---@return lectern.AxisRequest
local function axis_request(options, name, who)
  local what, log, range =
    ("%s: %s"):format(who, name), options[name .. "log"], lists.plain(options[name .. "range"])
  local axis = {
    label = label.lines(options[name .. "label"], what .. "label"),
    least = math.huge,
    greatest = -math.huge,
  }
  if log and log ~= true and log ~= 2 and log ~= 10 then
    check.expected(log, what .. "log", "true, 10 or 2")
  elseif range ~= nil and type(range) ~= "table" then
    check.expected(range, what .. "range", "{from, to}, where either may be nil")
  end
  axis.log = log and (log == 2 and 2 or 10) or nil
  for i, field in ipairs { "from", "to" } do
    axis[field] = range and range[i] and check.number(range[i], what .. "range", log and "positive" or "any")
      or nil
  end
  if axis.from and axis.from == axis.to then
    check.fail(what .. "range has no length")
  end
  axis.ticks = options[name .. "ticks"] and checked_ticks(options[name .. "ticks"], what .. "ticks")
  return axis
end

---Widens the axes to hold a layer.
---@param self lectern.Panel
---@param layer lectern.Layer
---@return integer gaps points that are NaN or infinite
---@return integer dropped points that a logarithmic axis cannot show
local function include(self, layer)
  local gaps, dropped = 0, 0
  for _, direction in ipairs { "x", "y", "z" } do
    local axis = self.axes[direction == "y" and layer.axis or direction]
    for i, column in ipairs(layer[direction] or {}) do
      local least, greatest, missing, negative = core.points_extent(layer.points, column, axis.log)
      axis.least, axis.greatest = math.min(axis.least, least), math.max(axis.greatest, greatest)
      axis.tight, axis.zero =
        axis.tight or layer.tight, axis.zero or direction == "y" and layer.shape == "bars"
      if i == 1 then
        gaps, dropped = math.max(gaps, missing), math.max(dropped, negative)
      end
    end
  end
  return gaps, dropped
end

---@param self lectern.Panel
---@return lectern.MarkContext
local function new_context(self)
  local x, places, names, log = self.axes.x, {}, {}, {}
  for name, axis in pairs(self.axes) do
    log[name] = axis.log
  end
  return {
    what = "",
    log = log,
    category = function(name)
      if not places[name] then
        places[name] = #names + 1
        names[#names + 1] = { value = #names + 1, label = label.lines(name, "plot: a name on the x axis") }
        x.ticks, x.categories, x.log, log.x = x.ticks or names, true, nil, nil
        x.least, x.greatest = math.min(x.least, 1), math.max(x.greatest, #names)
      end
      return places[name]
    end,
    name_ticks = function(axis, words)
      local ticks = lists.map(words, function(word, i) return { i, text.plain(word, 6) } end)
      self.axes[axis].ticks = self.axes[axis].ticks or checked_ticks(ticks, "plot: " .. axis)
    end,
    pooled = {},
    xspan = function()
      local spanned = x.least < x.greatest
      return x.from or spanned and x.least or nil, x.to or spanned and x.greatest or nil
    end,
  }
end

---@param options lectern.PlotOptions
---@param who string
---@return lectern.Item[]
local function assign_pens(options, who)
  local palette = check.choice(options.palette or "distinct", who .. ": palette", { "distinct", "ordered" })
  local items, turns, labelled = {}, 0, {}
  for i, given in ipairs(options) do
    local mark, what =
      type(given) == "function" and { y = given } or marks.with_lists(given), ("%s: series %d"):format(who, i)
    local item = { mark = mark, what = what, kind = marks.kind_of(mark, what) }
    -- Boxes that share a label share a colour.
    local group = item.kind.key == "box" and (mark.x ~= nil and mark.label or "")
    if not (item.kind.pen or labelled[group]) then
      turns = turns + 1
    end
    item.turn, item.repeated = labelled[group] or math.max(turns, 1), labelled[group] or group == ""
    labelled[group or item], items[i] = item.turn, item
  end
  for _, item in ipairs(items) do
    local wishes = lists.merge(item.kind.pen or {}, item.mark)
    item.pen = style.pen(wishes, item.turn, turns, palette == "ordered", item.what)
  end
  return items
end

---@param self lectern.Panel
---@param options lectern.PlotOptions
---@param who string
local function add_marks(self, options, who)
  local items, context, gaps, dropped = assign_pens(options, who), new_context(self), 0, 0
  for _, item in ipairs(items) do
    context.pooled[#context.pooled + 1] = item.mark.histogram
  end
  for _, curves in ipairs { false, true } do -- a curve spans the other marks, so it comes last
    for _, item in ipairs(items) do
      if (item.kind == marks.CURVE) == curves then
        context.what = item.what
        local axis, worst =
          check.choice(item.mark.axis or "y", item.what .. ": axis", { "y", "y2" }), { 0, 0 }
        item.layers = item.kind.build(item.mark, context)
        for _, layer in ipairs(item.layers) do
          layer.pen, layer.axis, self.surface = item.pen, axis, self.surface or layer.shape == "surface"
          local missing, negative = include(self, layer)
          worst = { math.max(worst[1], missing), math.max(worst[2], negative) }
        end
        gaps, dropped = gaps + worst[1], dropped + worst[2]
      end
    end
  end
  for _, item in ipairs(items) do
    table.move(item.layers, 1, #item.layers, #self.layers + 1, self.layers)
    local lines = label.lines(item.mark.label, item.what .. ": label")
    self.entries[#self.entries + 1] = lines[1]
        and not item.repeated
        and { label = lines, layers = item.layers }
      or nil
  end

  local axes = self.axes
  if
    axes.x.least > axes.x.greatest or axes.y.least > axes.y.greatest and axes.y2.least > axes.y2.greatest
  then
    local cause = dropped > 0 and ": a logarithmic axis shows only positive numbers"
      or gaps > 0 and ": all are NaN or infinite"
      or ""
    check.fail(("%s: there are no points to draw%s"):format(who, cause))
  elseif self.surface and #self.layers > 1 then
    check.fail(who .. ": a surface cannot share its axes with other marks")
  end
  if gaps > 0 then
    terminal.warn(("%s: left a gap for %s (NaN, infinite or missing)"):format(who, text.count(gaps, "point")))
  end
  if dropped > 0 then
    terminal.warn(
      ("%s: left out %s at or below zero on a logarithmic axis"):format(who, text.count(dropped, "point"))
    )
  end
end

---@param options lectern.PlotOptions
---@param who string
---@return lectern.Panel
function panel.new(options, who)
  local self = {
    title = label.lines(options.title, who .. ": title"),
    grid = check.boolean(options.grid or false, who .. ": grid"),
    gnuplot = lists.map(
      lists.of(options.gnuplot),
      function(command) return check.string(command, who .. ": gnuplot") end
    ),
    axes = {},
    layers = {},
    entries = {},
  }
  for _, name in ipairs(panel.AXES) do
    self.axes[name] = axis_request(options, name, who)
  end
  if type(options.legend) ~= "boolean" and options.legend ~= nil then
    self.legend =
      check.choice(options.legend, who .. ": legend", lists.join(panel.PLACES, { "above", "beside" }))
  end
  add_marks(self, options, who)
  self.entries = options.legend == false and {} or self.entries
  return self
end

return panel
