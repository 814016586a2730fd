-- Places a figure's panels on the page, with room for every label. Lengths are in font sizes.
local axis = require("lectern.plot.axis")
local check = require("lectern.core").check
local label = require("lectern.plot.label")
local legend = require("lectern.plot.legend")
local lists = require("lectern.base.lists")
local spelling = require("lectern.plot.spelling")
local style = require("lectern.plot.style")
local ticks = require("lectern.plot.ticks")

local layout = {}

layout.TICK_GAP = 0.6 -- from an axis to its tick labels
layout.BAR_WIDTH = 0.9 -- of a colour bar
layout.SLANT = math.sqrt(0.5) -- the sine and cosine of a turned label's angle
local BAR_GAP = 0.8 -- before a colour bar
local LABEL_GAP = 0.4 -- from the tick labels to the label of the axis
local EDGE = 0.4 -- left blank around each panel

---@class lectern.View a panel as it stands on the page
---@field panel lectern.Panel
---@field row integer
---@field column integer
---@field axes table<string, lectern.Axis> those in use
---@field repeats_label table<string, boolean> the axes whose label is the same as a neighbour's
---@field bar_offset number from the plot to its colour bar
---@field inner table<string, boolean> the shared axes whose tick labels a neighbour shows
---@field tag lectern.Line[] such as "(a)"
---@field title lectern.Line[]
---@field legend? lectern.Legend
---@field has_bar? boolean whether it shows a colour bar, which a neighbour may do for it
---@field ramp? integer[] the colours along its z axis
---@field inset_edges? number[] where its inset lies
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
    if request.log ~= own.log and request.min <= request.max then
      check.fail(("panels: cannot share %s between linear and logarithmic axes"):format(name))
    end
    shared.min = math.min(shared.min, request.min)
    shared.max = math.max(shared.max, request.max)
    for _, field in ipairs { "from", "to", "ticks", "tight", "has_bars" } do
      shared[field] = panels[1].axes[name][field] or request[field] or shared[field]
    end
  end
  return shared
end

---"(a)" to "(z)", and then "(aa)", "(bb)" and so on.
---@param index integer
---@return lectern.Line[]
local function tag_of(index)
  local letter = string.char(("a"):byte() + (index - 1) % 26)
  return label.lines(("(%s)"):format(letter:rep((index + 25) // 26)), "the tag")
end

---@param own lectern.Panel
---@param neighbour? lectern.Panel
---@param name string
---@return boolean
local function have_same_label(own, neighbour, name)
  if not neighbour then
    return false
  end
  return spelling.spell(own.axes[name].label, "plain") == spelling.spell(neighbour.axes[name].label, "plain")
end

---Whether one panel's colour bar says all that another's would, if they have one range.
---@param own lectern.Panel
---@param other lectern.Panel
---@return boolean?
local function has_bar_for(own, other)
  local has_its_label = not other.axes.z.label[1] or have_same_label(own, other, "z")
  return own.has_bar and own.ramp == other.ramp and has_its_label
end

---The views, with a first guess at their size.
---@param figure lectern.Figure
---@return lectern.View[]
local function new_views(figure)
  local panels, columns, page = figure._panels, figure._columns, figure._page
  return lists.map(panels, function(panel, i)
    local axes = {}
    for _, name in ipairs(lists.keys(panel.axes)) do
      local request = panel.axes[name]
      local is_shared = figure._shared[name] and (name ~= "z" or request.min <= request.max)
      axes[name] = axis.new(is_shared and shared_request(panels, name, request) or request)
    end
    axes.y = axes.y or axis.new(panel.axes.y2)
    local column = (i - 1) % columns + 1
    local below, after = panels[i + columns], column < columns and panels[i + 1]
    return {
      panel = panel,
      row = (i - 1) // columns + 1,
      column = column,
      axes = axes,
      inner = { x = figure._shared.x and below ~= nil, y = figure._shared.y and column > 1 },
      repeats_label = {
        x = have_same_label(panel, below, "x"),
        y = have_same_label(panel, panels[i - 1], "y"),
      },
      has_bar = panel.has_bar and axes.z and not (figure._shared.z and after and has_bar_for(after, panel)),
      ramp = axes.z and style.ramp_between(panel.ramp, axes.z.from, axes.z.to),
      tag = figure._tagged and tag_of(i) or {},
      width = page.width / page.font_size / columns * 0.8,
      height = page.height / page.font_size / math.ceil(#panels / columns) * 0.75,
    }
  end)
end

---The ticks whose labels a view shows on one of its axes.
---@param view lectern.View
---@param name string
---@return lectern.Tick[]
function layout.tick_labels(view, name)
  if view.inner[name] then
    return {}
  end
  return ticks.labelled(view.axes[name].ticks)
end

---Chooses an axis's ticks and wraps its label.
---@param view lectern.View
---@param name string
---@return number depth what it needs beside the plot
local function fit_axis(view, name)
  local self = view.axes[name]
  if not self then
    return 0
  end
  local horizontal = name == "x"
  local length = horizontal and view.width or view.height
  ticks.choose(self, length, horizontal)
  local repeated = view.inner[name] and view.repeats_label[name]
  self.label = repeated and {} or label.wrap(self.request.label, length + 2)
  local depth = 0
  for _, tick in ipairs(layout.tick_labels(view, name)) do
    local width, height = label.width(tick.label), label.height(tick.label)
    local extent = horizontal and height or width
    local before, after = width / 2, width / 2 -- how far it reaches to each side of its tick
    if self.slanted then
      extent = (width + height) * layout.SLANT
      before, after = extent, 0
    end
    depth = math.max(depth, extent)
    if horizontal then -- a label near either end may reach past the plot
      local at = axis.position(self, tick.value) * length
      view.insets.left = math.max(view.insets.left, before - at)
      view.insets.right = math.max(view.insets.right, after - (length - at))
    end
  end
  view.offsets[name] = layout.TICK_GAP + depth + LABEL_GAP
  return view.offsets[name] + (self.label[1] and label.height(self.label) or -LABEL_GAP)
end

---Works out what a view of its present size needs around it.
---@param view lectern.View
local function measure_insets(view)
  local insets = { left = 0, right = 0 }
  view.insets = insets
  view.offsets = { title = 0.3 }
  insets.bottom = fit_axis(view, "x")
  insets.left = math.max(insets.left, fit_axis(view, "y"))
  local right = fit_axis(view, "y2")
  view.bar_offset = right + BAR_GAP
  if view.has_bar then
    right = view.bar_offset + layout.BAR_WIDTH + fit_axis(view, "z")
  end
  local place = view.legend and view.legend.place
  if place == "beside" then
    right = right + (view.legend.width + 0.8)
  end
  insets.right = math.max(insets.right, right)
  view.title = label.wrap(view.panel.title, view.width - 2 * label.width(view.tag))
  local heading = math.max(label.height(view.title), label.height(view.tag))
  insets.top = math.max(view.offsets.title + heading, 0.4)
  view.offsets.legend = insets.top -- over any title and tag, which so stay level with their neighbours'
  if place == "above" then
    insets.top = insets.top + view.legend.height + 0.3
  end
  if view.panel.surface then -- gnuplot labels those axes itself, within the view
    insets.left, insets.right, insets.bottom = 0, 0, 0
  end
  for side, inset in pairs(insets) do
    insets[side] = inset + (view.panel.is_inset and 0 or EDGE)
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
  local leading, trailing = {}, {}
  for _, view in ipairs(views) do
    local i = view[track]
    leading[i] = math.max(leading[i] or 0, view.insets[before] + (i > 1 and EDGE or 0))
    trailing[i] = math.max(trailing[i] or 0, view.insets[after])
  end
  for i = 1, #leading do
    length = length - leading[i] - trailing[i]
  end
  local size = length / #leading
  local option = track == "row" and "height" or "width"
  if size < 2 and views[1].panel.is_inset then
    check.fail("plot: an inset's labels leave no room for its data; give a greater inset_size or " .. option)
  elseif size < 2 then
    check.fail("plot: the labels leave no room for the data; give a greater " .. option)
  end
  local starts = {}
  local at = 0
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
    measure_insets(view)
  end
  local lefts, plot_width = divide(views, "column", "left", "right", width)
  local tops, plot_height = divide(views, "row", "top", "bottom", height)
  for _, view in ipairs(views) do
    view.left = lefts[view.column]
    view.bottom = height - tops[view.row] - plot_height
    view.width, view.height = plot_width, plot_height
  end
end

---The views that have a legend to show, unless it would only repeat an earlier one.
---@param views lectern.View[]
---@return lectern.View[]
local function needing_legends(views)
  local found, seen = {}, {}
  for _, view in ipairs(views) do
    local entries = lists.map(
      view.panel.entries,
      function(entry) return spelling.spell(entry.label, "plain") .. entry.layers[#entry.layers].pen.color end
    )
    local key = table.concat(entries, "\n")
    if #entries > 0 and not seen[key] then
      seen[key] = true
      table.insert(found, view)
    end
  end
  return found
end

---Lays a figure's panels out in a rectangle, with their legends and insets.
---@param figure lectern.Figure
---@param width number
---@param height number
---@return lectern.View[]
local function lay_out(figure, width, height)
  local views = new_views(figure)
  arrange(views, width, height)
  for _, view in ipairs(views) do
    view.inset_edges = view.panel.inset and legend.place_inset(view)
  end
  -- Twice, as a legend outside one plot shrinks them all, and may then push another's out.
  for _ = 1, 2 do
    for _, view in ipairs(needing_legends(views)) do
      local place = view.legend and view.legend.place
      if place ~= "above" and place ~= "beside" then
        view.legend = legend.place(view, view.panel.entries)
      end
    end
    arrange(views, width, height)
  end
  return views
end

---@param outer lectern.View
---@param page lectern.Page
---@return lectern.View
local function inset_view(outer, page)
  local left, right, low, high = table.unpack(outer.inset_edges)
  local width, height = (right - left) * outer.width, (high - low) * outer.height
  local own_page = lists.merge(page, { width = width * page.font_size, height = height * page.font_size })
  local own = lists.merge(outer.panel.inset.panel, { axes = {}, is_inset = true })
  for name, request in pairs(outer.panel.inset.panel.axes) do -- it has little room, so it repeats no label
    local repeats = have_same_label(outer.panel.inset.panel, outer.panel, name)
    own.axes[name] =
      lists.merge(request, { label = repeats and {} or nil, is_cramped = not request.categories })
  end
  local alone = { _panels = { own }, _columns = 1, _shared = {}, _page = own_page }
  local view = lay_out(alone, width, height)[1]
  view.left = view.left + outer.left + left * outer.width
  view.bottom = view.bottom + outer.bottom + low * outer.height
  return view
end

---@param figure lectern.Figure
---@return lectern.View[] views in the order in which to draw them
---@return lectern.Line[] title of the whole figure
function layout.views(figure)
  local page = figure._page
  local width, height = page.width / page.font_size, page.height / page.font_size
  local title = label.wrap(figure._title, width - 2 * EDGE)
  if title[1] then
    height = height - (label.height(title) + EDGE)
  end
  local views = lay_out(figure, width, height)
  local outer = lists.filter(views, function(view) return view.inset_edges end)
  return lists.join(views, lists.map(outer, function(view) return inset_view(view, page) end)), title
end

return layout
