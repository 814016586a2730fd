-- A figure as a gnuplot script. On paper we place every label, so that all formats and versions of
-- gnuplot agree. For surfaces, and for characters on a terminal, gnuplot places them.
local Writer = require("lectern.plot.writer")
local axis = require("lectern.plot.axis")
local draw = require("lectern.plot.draw")
local label = require("lectern.plot.label")
local layout = require("lectern.plot.layout")
local lists = require("lectern.base.lists")
local spelling = require("lectern.plot.spelling")
local ticks = require("lectern.plot.ticks")

local fill = Writer.fill

local SURFACE_TICK_OFFSETS = { x = "0.3, -0.4", y = "-0.5, -0.3", z = "0.3, 0" } -- in characters

---@param writer lectern.Writer
---@param name string gnuplot's
---@param self lectern.Axis
---@param labelled? boolean whether gnuplot is to write the labels
local function set_axis(writer, name, self, labelled)
  if self.log then
    writer:line("set logscale %s %s", name, self.log)
  end
  writer:line("set %srange [%s:%s]", name, self.from + 0.0, self.to + 0.0)
  local shown = writer.device.characters and ticks.labelled(self.ticks) or self.ticks
  if #shown == 0 then
    writer:line("unset %stics", name)
    return
  end
  local styled = lists.filter(shown, function(tick) return tick.label and spelling.is_styled(tick.label) end)
  local dialect, keyword = writer:dialect(#styled > 0)
  local entries = lists.map(shown, function(tick)
    local words = ""
    if labelled and tick.label then
      words = spelling.spell(tick.label, dialect):gsub("%%", "%%%%") -- gnuplot takes it as a format
    end
    if writer.device.characters then
      words = words:gsub("\u{2212}", "-"):gsub("×", "*")
    end
    local level = tick.label and "" or " 1" -- which makes it a minor tick
    return fill("%s %s%s", spelling.quote(words), tick.value + 0.0, level)
  end)
  local look = writer.device.characters and "scale 0"
    or fill("out scale %s, %s", writer.device.tick, writer.device.tick / 2)
  writer:line("set %stics %s nomirror %s (%s)", name, look, keyword, table.concat(entries, ", "))
  if labelled and self.request.label[1] then
    writer:line("set %slabel %s", name, writer:text(self.request.label))
  end
end

---Writes the tick labels and the label of an axis that lies along one side of a view.
---@param writer lectern.Writer
---@param view lectern.View
---@param name string
---@param edge number the side's place on the page
local function label_axis(writer, view, name, edge)
  local self = view.axes[name]
  if not self then
    return
  end
  local outward = (name == "x" or name == "y") and -1 or 1
  local near = edge + outward * layout.TICK_GAP
  for _, tick in ipairs(layout.tick_labels(view, name)) do
    local at = axis.position(self, tick.value)
    local half_height = label.height(tick.label) / 2
    if name ~= "x" then
      writer:label(
        tick.label,
        near,
        view.bottom + at * view.height,
        name == "y" and "right" or "left",
        nil,
        self.request.color
      )
    elseif self.slanted then
      writer:label(tick.label, view.left + at * view.width, near - half_height * layout.SLANT, "right", 45)
    else
      writer:label(tick.label, view.left + at * view.width, near - half_height, "center")
    end
  end
  local middle = edge + outward * (view.offsets[name] + label.height(self.label) / 2)
  if name == "x" then
    writer:label(self.label, view.left + view.width / 2, middle, "center")
  else
    writer:label(self.label, middle, view.bottom + view.height / 2, "center", 90, self.request.color)
  end
end

---@param writer lectern.Writer
---@param view lectern.View
local function set_colors(writer, view)
  local stops = lists.map(view.ramp, function(color, i) return ('%d "#%06x"'):format(i, color) end)
  writer:line("set palette defined (%s)", table.concat(stops, ", "))
  if not (view.has_bar or view.panel.surface) then -- contours still need the levels
    ticks.choose(view.axes.z, view.height, false)
  end
  set_axis(writer, "cb", view.axes.z)
  if not view.has_bar or writer.device.characters then
    writer:line("unset colorbox")
    return
  end
  local bar = view.left + view.width + view.bar_offset
  local origin, size = writer:at(bar, view.bottom), writer:at(layout.BAR_WIDTH, view.height)
  writer:line("set colorbox vertical user origin %s size %s noborder", origin, size)
  label_axis(writer, view, "z", bar + layout.BAR_WIDTH)
end

---@param writer lectern.Writer
---@param view lectern.View
local function frame_surface(writer, view)
  for _, name in ipairs { "x", "y", "z" } do
    local horizontal = name ~= "z"
    ticks.choose(view.axes[name], 0.4 * (horizontal and view.width or view.height), horizontal)
    set_axis(writer, name, view.axes[name], true)
    writer:line("set %stics offset %s", name, SURFACE_TICK_OFFSETS[name])
    writer:line("set %slabel rotate parallel offset 0, -0.5", name)
  end
  local widest = 0
  for _, tick in ipairs(ticks.labelled(view.axes.z.ticks)) do
    widest = math.max(widest, label.width(tick.label))
  end
  local room = writer.device.characters and 1.5 or widest + 1.2
  local x, y = writer:shares(view.left + room, view.bottom + 1.2)
  local width, height = writer:shares(view.width - room - 0.8, view.height - 1.2)
  writer:line("set origin %s, %s\nset size %s, %s", x, y, width, height)
  writer:line("set view 58, 325, 1.1, 1.25\nset xyplane 0\nset border 31 linewidth 0.6")
  writer:line("set pm3d depthorder border linecolor rgb '#b0ffffff' linewidth 0.15")
  if not writer.device.characters then
    local lines = view.axes.z.request.label
    writer:line("unset zlabel")
    writer:label(lines, view.left + label.height(lines) / 2, view.bottom + 0.56 * view.height, "center", 90)
  end
end

---@param writer lectern.Writer
---@param view lectern.View
local function frame_on_paper(writer, view)
  local left, bottom = writer:shares(view.left, view.bottom)
  local right, top = writer:shares(view.left + view.width, view.bottom + view.height)
  writer:line("set lmargin at screen %s\nset rmargin at screen %s", left, right)
  writer:line("set bmargin at screen %s\nset tmargin at screen %s", bottom, top)
  writer:line(
    "set border 15 front linewidth 0.6\nset errorbars %s\nset pointintervalbox 1e-6",
    writer.device.tick
  )
  if view.panel.is_inset then
    writer:line(
      "set object rectangle from graph 0, graph 0 to graph 1, graph 1 behind fillcolor rgb 'white' fillstyle solid 1 noborder"
    )
  end
  label_axis(writer, view, "x", view.bottom)
  label_axis(writer, view, "y", view.left)
  label_axis(writer, view, "y2", view.left + view.width)
  if view.panel.grid then
    writer:line("set grid xtics ytics back linecolor rgb '#dddddd' linewidth 0.4 dashtype solid")
  end
  if view.legend then
    draw.legend(writer, view)
  end
end

---@param writer lectern.Writer
---@param view lectern.View
local function write_view(writer, view)
  local characters = writer.device.characters
  draw.color_by_level(view)
  writer:line(
    "set clip two\n%s",
    characters and "set key outside right top Left reverse samplen 3" or "unset key"
  )
  if view.panel.surface then
    frame_surface(writer, view)
  else
    for _, name in ipairs { "x", "y", "y2" } do
      if view.axes[name] then
        set_axis(writer, name, view.axes[name], characters)
      end
    end
    if not characters then
      frame_on_paper(writer, view)
    end
  end
  if view.axes.z then
    set_colors(writer, view)
  end
  if characters then -- where a label cannot be turned, it goes above
    local y_label = view.panel.axes.y.label
    writer:line("unset ylabel\nset title %s", writer:text(lists.join(view.panel.title, y_label), ": "))
  else
    local base = view.bottom + view.height + view.offsets.title
    writer:label(view.title, view.left + view.width / 2, base + label.height(view.title) / 2, "center")
    local top = base + math.max(label.height(view.title), label.LINE_HEIGHT)
    writer:label(view.tag, view.left, top - label.LINE_HEIGHT / 2, "left")
  end
  draw.layers(writer, view)
end

---@param figure lectern.Figure
---@param device lectern.Device
---@param output? string a file for gnuplot to write, in place of its standard output
---@return string
return function(figure, device, output)
  local page = figure._page
  local writer = Writer.new(device, page)
  local views, title = layout.views(figure)
  writer:line("set encoding utf8\nset terminal %s", device.terminal(page))
  if output then
    writer:line("set output %s", spelling.quote(output))
  end
  local multiplot = #views > 1 and not device.characters
  if multiplot then
    writer:line("set multiplot")
  end
  for i, view in ipairs(views) do
    writer:line("reset")
    if i == 1 and not device.characters then
      local top = page.height / page.font_size - 0.4
      writer:label(title, page.width / page.font_size / 2, top - label.height(title) / 2, "center")
    end
    write_view(writer, view)
  end
  if multiplot then
    writer:line("unset multiplot")
  end
  writer:line("unset output")
  return table.concat(writer.pieces)
end
