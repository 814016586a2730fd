-- One set of axes with its marks, checked and ready to lay out.
local core = require("lectern.core")
local dates = require("lectern.plot.dates")
local extent = require("lectern.plot.extent")
local input = require("lectern.plot.input")
local label = require("lectern.plot.label")
local lists = require("lectern.base.lists")
local marks = require("lectern.plot.marks")
local spelling = require("lectern.plot.spelling")
local style = require("lectern.plot.style")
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

---@class lectern.AxisRequest what the user and the marks ask of an axis
---@field label lectern.Line[]
---@field log? integer
---@field from? number
---@field to? number
---@field ticks? lectern.Tick[]
---@field min number of the data
---@field max number
---@field tight? boolean whether it ends where the data does
---@field has_bars? boolean whether bars rise along it from zero
---@field has_dates? boolean whether its values are days
---@field color? integer of its labels
---@field is_cramped? boolean whether to leave out given ticks whose labels would touch
---@field categories? boolean whether its places are names

---@class lectern.Entry a line of the legend
---@field label lectern.Line[]
---@field layers lectern.Layer[]

---@class lectern.Item a mark on its way to becoming layers
---@field mark lectern.Mark
---@field kind lectern.MarkKind
---@field what string
---@field pen lectern.Pen
---@field turn integer its place in the palette
---@field label lectern.Line[] for the legend; empty if it has no entry of its own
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
---@field has_bar? boolean whether it has a colour bar
---@field ramp integer[] the colours of its colour bar
---@field is_inset? boolean
---@field inset? { panel: lectern.Panel, place: string?, size: number }

---@param given unknown
---@param what string
---@return lectern.Tick[]
local function checked_ticks(given, what)
  local ticks = check.list(given, what, "a list of numbers or of {number, label}")
  return lists.map(input.without_gaps(ticks, what .. ": tick"), function(tick)
    local value, words = tick, nil
    if input.is_pair(tick) then
      value, words = tick[1], tick[2]
    end
    check.number(value, what .. ": a tick")
    return { value = value, label = label.lines(words or text.plain(value, 6), what) }
  end)
end

---@param options lectern.PlotOptions
---@param name string
---@param who string
---@return lectern.AxisRequest
local function axis_request(options, name, who)
  local what = ("%s: %s"):format(who, name)
  local axis = { min = math.huge, max = -math.huge }
  axis.label = label.lines(options[name .. "label"], what .. "label")
  local log = options[name .. "log"]
  if log == 2 then
    axis.log = 2
  elseif log == true or log == 10 then
    axis.log = 10
  elseif log then
    check.expected(log, what .. "log", "true, 10 or 2")
  end
  local range = lists.plain(options[name .. "range"])
  if range ~= nil then
    if not input.is_pair(range) then
      check.expected(range, what .. "range", "{from, to}, where either may be nil")
    end
    for i, field in ipairs { "from", "to" } do
      if range[i] then
        axis[field] = check.number(range[i], what .. "range", log and "positive" or "any")
      end
    end
  end
  if axis.from and axis.from == axis.to then
    check.fail(what .. "range has no length")
  end
  axis.ticks = options[name .. "ticks"] and checked_ticks(options[name .. "ticks"], what .. "ticks")
  return axis
end

---@param self lectern.Panel
---@return lectern.MarkContext
local function new_context(self)
  local x = self.axes.x
  local places = {} -- of the names on the x axis
  local names = {} -- their ticks
  local log = {}
  for name, axis in pairs(self.axes) do
    log[name] = axis.log
  end
  return {
    what = "",
    log = log,
    category = function(name)
      if x.has_dates then
        return dates.days(name)
          or check.fail(("plot: the x axis has dates, and %s is none"):format(text.literal(name)))
      elseif not places[name] then
        places[name] = #names + 1
        table.insert(names, { value = places[name], label = label.lines(name, "plot: a name on the x axis") })
        x.ticks = x.ticks or names
        x.categories = true
        x.log, log.x = nil, nil
        x.min = math.min(x.min, 1)
        x.max = math.max(x.max, #names)
      end
      return places[name]
    end,
    use_dates = function()
      x.has_dates = not (x.categories or x.log)
      return x.has_dates
    end,
    name_ticks = function(axis, words)
      local ticks = lists.map(words, function(word, i) return { i, text.plain(word, 6) } end)
      self.axes[axis].ticks = self.axes[axis].ticks or checked_ticks(ticks, "plot: " .. axis)
    end,
    histograms = {},
    xspan = function()
      if x.min < x.max then
        return x.from or x.min, x.to or x.max
      end
      return x.from, x.to
    end,
  }
end

---@param options lectern.PlotOptions
---@param who string
---@return lectern.Item[]
local function read_marks(options, who)
  return lists.map(input.without_gaps(options, who .. ": series"), function(given, i)
    local what = ("%s: series %d"):format(who, i)
    local mark, kind = marks.read(given, what)
    return { mark = mark, kind = kind, what = what, label = label.lines(mark.label, what .. ": label") }
  end)
end

---Gives the series their turns in the palette. Boxes with one label share a turn and an entry in the
---legend. Boxes whose label is their name on the x axis all share a turn, and have no entry.
---@param items lectern.Item[]
---@param ordered boolean
local function assign_pens(items, ordered)
  local turns = 0
  local box_turns = {} -- by label
  for _, item in ipairs(items) do
    if item.kind.key == "box" then
      local group = item.mark.x ~= nil and spelling.spell(item.label, "plain") or ""
      if box_turns[group] or group == "" then
        item.label = {}
      end
      if not box_turns[group] then
        turns = turns + 1
        box_turns[group] = turns
      end
      item.turn = box_turns[group]
    else
      local follows = check.boolean(item.mark.follows or false, item.what .. ": follows")
      if not (item.kind.pen or follows) then
        turns = turns + 1
      end
      item.turn = math.max(turns, 1)
    end
  end
  local leader = {} -- the last mark that follows no other
  for _, item in ipairs(items) do
    if item.mark.follows then
      item.mark =
        lists.merge({ color = leader.color, z = leader.z, axis = leader.axis, dash = "solid" }, item.mark)
    else
      leader = item.mark
    end
    local defaults = item.mark.z and { dash = "solid", marker = "circle" } or item.kind.pen or {}
    item.pen = style.pen(lists.merge(defaults, item.mark), item.turn, turns, ordered, item.what)
  end
end

---Makes the layers of each item, and widens the axes to hold them.
---@param self lectern.Panel
---@param items lectern.Item[]
---@return lectern.Unshown
local function build_layers(self, items)
  local context = new_context(self)
  local curves, others = {}, {}
  for _, item in ipairs(items) do
    table.insert(item.kind == marks.CURVE and curves or others, item)
    if item.mark.histogram then
      table.insert(context.histograms, item.mark.histogram)
    end
  end
  local counts = { gaps = 0, dropped = 0, cut = 0 }
  for _, item in ipairs(lists.join(others, curves)) do -- a curve spans the other marks, so it comes last
    context.what = item.what
    local axis = check.choice(item.mark.axis or "y", item.what .. ": axis", { "y", "y2" })
    item.layers = item.kind.build(item.mark, context)
    local level = type(item.mark.z) == "number"
        and check.number(item.mark.z, item.what .. ": z", context.log.z and "positive" or "any")
      or nil
    for _, layer in ipairs(item.layers) do
      layer.pen = item.pen
      layer.axis = axis
      layer.level = level
    end
    extent.widen(self, item.layers, counts)
  end
  return counts
end

---Chooses the colour bar. Contours need none if they have a colour of their own, or lie over a
---heat map. There they are white, unless that would vanish in the map or in the legend.
---@param self lectern.Panel
---@param palette string
---@param who string
local function choose_ramp(self, palette, who)
  local z, shapes, has_scale = self.axes.z, {}, false
  for _, layer in ipairs(self.layers) do
    shapes[layer.shape] = true
  end
  for _, layer in ipairs(self.layers) do
    if layer.takes_palette and shapes.cells then
      layer.takes_palette = false
      if palette ~= "diverging" and not self.entries[1] then
        layer.pen.color = 0xffffff
      end
    end
    if layer.level or layer.takes_palette or (layer.z and layer.shape ~= "contours") then
      has_scale = true
    end
    z.ticks = z.ticks or layer.levels and checked_ticks(layer.levels, who .. ": levels")
  end
  z.tight = z.tight or not self.surface
  self.has_bar = has_scale and not self.surface
  self.ramp = style.RAMPS[(shapes.cells or shapes.surface or shapes.spots) and "areas" or "lines"]
  if palette == "diverging" then
    if z.log then
      check.fail(who .. ": the diverging palette has 0 in its middle, so z cannot be logarithmic")
    elseif not extent.is_empty(z) then
      z.max = math.max(z.max, -z.min)
      z.min = -z.max
    end
    self.ramp = style.RAMPS.diverging
  end
end

---@param items lectern.Item[]
---@return integer? color that all the series on the second axis have
local function color_of_second_axis(items)
  local colors = {}
  for _, item in ipairs(items) do
    if item.mark.axis == "y2" and not item.kind.pen then
      table.insert(colors, not item.mark.z and item.pen.color)
    end
  end
  return #lists.keys(lists.positions(colors)) == 1 and colors[1] or nil
end

---@param options lectern.PlotOptions
---@param who string
---@return lectern.Panel
function panel.new(options, who)
  local self = {
    title = label.lines(options.title, who .. ": title"),
    grid = check.boolean(options.grid or false, who .. ": grid"),
    gnuplot = lists.map(
      input.without_gaps(lists.of(options.gnuplot), who .. ": gnuplot: command"),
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
  local palette =
    check.choice(options.palette or "distinct", who .. ": palette", { "distinct", "ordered", "diverging" })
  local items = read_marks(options, who)
  assign_pens(items, palette == "ordered")
  local unshown = build_layers(self, items)
  for _, item in ipairs(items) do
    table.move(item.layers, 1, #item.layers, #self.layers + 1, self.layers)
    if item.label[1] and options.legend ~= false then
      table.insert(self.entries, { label = item.label, layers = item.layers })
    end
    if item.mark.surface then
      self.surface = true
    end
  end
  if self.surface and #self.layers > 1 then
    check.fail(who .. ": a surface cannot share its axes with other marks")
  end
  extent.report_missing(self, unshown, who)
  choose_ramp(self, palette, who)
  self.axes.y2.color = color_of_second_axis(items)
  return self
end

return panel
