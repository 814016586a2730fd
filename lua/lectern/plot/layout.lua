-- Places a figure's panels on the page, with room for every label. Lengths are in font sizes.
local axis = require("lectern.plot.axis")
local check = require("lectern.core").check
local label = require("lectern.plot.label")
local legend = require("lectern.plot.legend")
local lists = require("lectern.base.lists")

local layout = {}

layout.TICK_GAP = 0.6 -- from an axis to its tick labels
layout.BAR_GAP, layout.BAR_WIDTH = 0.8, 0.9 -- of a colour bar
layout.SLANT = math.sqrt(0.5) -- the sine and cosine of a turned label's angle
local LABEL_GAP, EDGE = 0.4, 0.4

---@class lectern.View a panel as it stands on the page
---@field panel lectern.Panel
---@field row integer
---@field column integer
---@field axes table<string, lectern.Axis> those in use
---@field repeats_label table<string, boolean> the axes whose label is the same as a neighbour's
---@field bar number from the plot to its colour bar
---@field bare table<string, boolean> the axes whose labels a neighbour shows
---@field tag lectern.Line[]
---@field title lectern.Line[]
---@field legend? lectern.Legend
---@field insets table<string, number> what its labels need on each side
---@field offsets table<string, number> from each axis to the near side of its label
---@field left number
---@field bottom number
---@field width number
---@field height number

---One request for an axis that several panels share.
---@param panels lectern.Panel[]
---@param name string
---@param own lectern.AxisRequest
---@return lectern.AxisRequest
local function shared_request(panels, name, own)
  local shared = lists.merge(own)
  for _, other in ipairs(panels) do
    local request = other.axes[name]
    if request.log ~= own.log then
      check.fail(("panels: cannot share %s between linear and logarithmic axes"):format(name))
    end
    shared.least, shared.greatest =
      math.min(shared.least, request.least), math.max(shared.greatest, request.greatest)
    for _, field in ipairs { "from", "to", "ticks", "tight", "zero" } do
      shared[field] = panels[1].axes[name][field] or request[field] or shared[field]
    end
  end
  return shared
end

---@param figure lectern.Figure
---@return lectern.View[]
local function new_views(figure)
  local panels, columns = figure._panels, figure._columns
  return lists.map(panels, function(panel, i)
    local view =
      { panel = panel, row = (i - 1) // columns + 1, column = (i - 1) % columns + 1, axes = {}, bare = {} }
    for name, request in pairs(panel.axes) do
      view.axes[name] = axis.new(figure._shared[name] and shared_request(panels, name, request) or request)
    end
    view.axes.y = view.axes.y or axis.new(panel.axes.y2)
    view.bare.x, view.bare.y =
      figure._shared.x and i + columns <= #panels, figure._shared.y and view.column > 1
    local tag = figure._tagged
      and ("(%s)"):format(string.char(("a"):byte() + (i - 1) % 26):rep((i + 25) // 26))
    view.tag = label.lines(tag, "")
    view.width = figure._page.width / figure._page.font_size / columns * 0.8
    view.height = figure._page.height / figure._page.font_size / math.ceil(#panels / columns) * 0.75
    return view
  end)
end

---Chooses an axis's ticks and wraps its label.
---@param view lectern.View
---@param name string
---@return number depth what it needs beside the plot
local function dress_axis(view, name)
  local self, horizontal = view.axes[name], name == "x"
  if not self then
    return 0
  end
  local length, depth = horizontal and view.width or view.height, 0
  axis.choose_ticks(self, length, horizontal)
  local repeated = view.bare[name] and view.repeats_label[name]
  self.label = repeated and {} or label.wrap(self.request.label, length + 2)
  for _, tick in ipairs(view.bare[name] and {} or axis.labelled(self.ticks)) do
    local width, height = label.width(tick.label), label.height(tick.label)
    local extent = self.slanted and (width + height) * layout.SLANT or horizontal and height or width
    depth = math.max(depth, extent)
    if horizontal then -- a label near either end may reach past the plot
      local at = axis.position(self, tick.value) * length
      view.insets.left = math.max(view.insets.left, (self.slanted and extent or width / 2) - at)
      view.insets.right = math.max(view.insets.right, (self.slanted and 0 or width / 2) - (length - at))
    end
  end
  view.offsets[name] = layout.TICK_GAP + depth + LABEL_GAP
  return view.offsets[name] + (self.label[1] and label.height(self.label) or -LABEL_GAP)
end

---Works out what a view of its present size needs around it.
---@param view lectern.View
local function dress(view)
  local insets, place = { left = 0, right = 0 }, view.legend and view.legend.place
  view.insets, view.offsets = insets, {}
  insets.bottom = dress_axis(view, "x")
  insets.left = math.max(insets.left, dress_axis(view, "y"))
  local right = dress_axis(view, "y2")
  view.bar = right + layout.BAR_GAP
  right = view.axes.z and view.bar + layout.BAR_WIDTH + dress_axis(view, "z") or right
  insets.right = math.max(insets.right, right + (place == "beside" and view.legend.width + 0.8 or 0))
  view.title = label.wrap(view.panel.title, view.width - 2 * label.width(view.tag))
  local heading = math.max(label.height(view.title), label.height(view.tag))
  view.offsets.title = 0.3 + (place == "above" and view.legend.height + 0.4 or 0)
  insets.top = math.max(view.offsets.title + heading, 0.4)
  if view.panel.surface then -- gnuplot labels those axes itself, within the view
    insets.left, insets.right, insets.bottom = 0, 0, 0
  end
  for side, inset in pairs(insets) do
    insets[side] = inset + EDGE
  end
end

---Divides a length among the columns or rows, so that all plots are the same size.
---@param views lectern.View[]
---@param track "column"|"row"
---@param before string the side that comes first
---@param after string
---@param length number
---@return number[] starts
---@return number size
local function divide(views, track, before, after, length)
  local leading, trailing, starts = {}, {}, {}
  for _, view in ipairs(views) do
    local i = view[track]
    leading[i] = math.max(leading[i] or 0, view.insets[before] + (i > 1 and EDGE or 0))
    trailing[i] = math.max(trailing[i] or 0, view.insets[after])
  end
  for i = 1, #leading do
    length = length - leading[i] - trailing[i]
  end
  local size, at = length / #leading, 0
  if size < 2 then
    check.fail(
      ("plot: the labels leave no room for the data; give a greater %s"):format(
        track == "row" and "height" or "width"
      )
    )
  end
  for i = 1, #leading do
    starts[i] = at + leading[i]
    at = starts[i] + size + trailing[i]
  end
  return starts, size
end

---@param views lectern.View[]
---@param width number
---@param height number
local function arrange(views, width, height)
  for _, view in ipairs(views) do
    dress(view)
  end
  local lefts, plot_width = divide(views, "column", "left", "right", width)
  local tops, plot_height = divide(views, "row", "top", "bottom", height)
  for _, view in ipairs(views) do
    view.left, view.bottom = lefts[view.column], height - tops[view.row] - plot_height
    view.width, view.height = plot_width, plot_height
    for _, other in ipairs(views) do -- the titles of a row stand level
      view.offsets.title = math.max(view.offsets.title, other.row == view.row and other.offsets.title or 0)
    end
  end
end

---What a legend shows, as a string, to tell when it would only repeat an earlier one.
---@param entries lectern.Entry[]
---@return string
local function signature(entries)
  return table.concat(
    lists.map(
      entries,
      function(entry) return label.spell(entry.label, "plain") .. entry.layers[#entry.layers].pen.color end
    ),
    "\n"
  )
end

---@param figure lectern.Figure
---@return lectern.View[] views
---@return lectern.Line[] title of the whole figure
function layout.views(figure)
  local page, views, shown = figure._page, new_views(figure), { [""] = true }
  local width = page.width / page.font_size
  local title = label.wrap(figure._title, width - 2 * EDGE)
  local height = page.height / page.font_size - (title[1] and label.height(title) + EDGE or 0)
  for i, view in ipairs(views) do
    view.repeats_label = {}
    for name, neighbour in pairs { x = views[i + figure._columns], y = views[i - 1] } do
      local own, other = view.panel.axes[name].label, neighbour.panel.axes[name].label
      view.repeats_label[name] = label.spell(own, "plain") == label.spell(other, "plain")
    end
  end
  arrange(views, width, height)
  -- A legend outside one plot shrinks them all, and may then push another's out.
  local wanting = lists.filter(views, function(view)
    local key = signature(view.panel.entries)
    local fresh = not shown[key]
    shown[key] = true
    return fresh
  end)
  for _ = 1, 2 do
    for _, view in ipairs(wanting) do
      local outside = view.legend and (view.legend.place == "above" or view.legend.place == "beside")
      view.legend = outside and view.legend or legend.place(view, view.panel.entries)
    end
    arrange(views, width, height)
  end
  return views, title
end

return layout
