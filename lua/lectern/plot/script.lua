-- A figure as a gnuplot script. On paper we place every label, so that all formats and versions of
-- gnuplot agree. For surfaces, and for characters on a terminal, gnuplot places them.
local Writer = require("lectern.plot.writer")
local axis = require("lectern.plot.axis")
local draw = require("lectern.plot.draw")
local label = require("lectern.plot.label")
local layout = require("lectern.plot.layout")
local lists = require("lectern.base.lists")
local style = require("lectern.plot.style")

local fill = Writer.fill

local SURFACE_TICKS = { x = "0.3, -0.4", y = "-0.5, -0.3", z = "0.3, 0" } -- offsets, in characters

---@param w lectern.Writer
---@param name string gnuplot's
---@param self lectern.Axis
---@param labelled? boolean whether gnuplot is to write the labels
local function set_axis(w, name, self, labelled)
  if self.log then
    w:line("set logscale %s %s", name, self.log)
  end
  w:line("set %srange [%s:%s]", name, self.from + 0.0, self.to + 0.0)
  local styled = #lists.filter(
    axis.labelled(self.ticks),
    function(tick) return label.is_styled(tick.label) end
  ) > 0
  local dialect = w.device.dialect or styled and "enhanced" or "plain"
  local ticks = lists.map(w.device.characters and axis.labelled(self.ticks) or self.ticks, function(tick)
    local words = labelled and tick.label and label.spell(tick.label, dialect) or ""
    words = w.device.characters and words:gsub("\u{2212}", "-"):gsub("×", "*") or words
    return fill(
      "%s %s%s",
      label.quote((words:gsub("%%", "%%%%"))),
      tick.value + 0.0,
      tick.label and "" or " 1"
    )
  end)
  if not ticks[1] then
    return w:line("unset %stics", name)
  end
  local look = w.device.characters and "scale 0" or fill("out scale %s, %s", w.device.tick, w.device.tick / 2)
  w:line(
    "set %stics %s nomirror %s (%s)",
    name,
    look,
    dialect == "enhanced" and "enhanced" or "noenhanced",
    table.concat(ticks, ", ")
  )
  if labelled and self.request.label[1] then
    w:line("set %slabel %s", name, w:text(self.request.label))
  end
end

---Writes the tick labels and the label of an axis that lies along one side of a view.
---@param w lectern.Writer
---@param view lectern.View
---@param name string
---@param edge number the side's place on the page
local function label_axis(w, view, name, edge)
  local self, outward = view.axes[name], (name == "x" or name == "y") and -1 or 1
  if not self then
    return
  end
  for _, tick in ipairs(view.bare[name] and {} or axis.labelled(self.ticks)) do
    local at, near = axis.position(self, tick.value), edge + outward * layout.TICK_GAP
    if name ~= "x" then
      w:label(tick.label, near, view.bottom + at * view.height, name == "y" and "right" or "left")
    elseif self.slanted then
      w:label(
        tick.label,
        view.left + at * view.width,
        near - label.height(tick.label) / 2 * layout.SLANT,
        "right",
        45
      )
    else
      w:label(tick.label, view.left + at * view.width, near - label.height(tick.label) / 2, "center")
    end
  end
  local middle = edge + outward * (view.offsets[name] + label.height(self.label) / 2)
  if name == "x" then
    w:label(self.label, view.left + view.width / 2, middle, "center")
  else
    w:label(self.label, middle, view.bottom + view.height / 2, "center", 90)
  end
end

---@param w lectern.Writer
---@param view lectern.View
local function set_colors(w, view)
  local stops = lists.map(style.RAMP, function(color, i) return ('%d "#%06x"'):format(i, color) end)
  w:line("set palette defined (%s)", table.concat(stops, ", "))
  set_axis(w, "cb", view.axes.z)
  if view.panel.surface or w.device.characters then
    return w:line("unset colorbox")
  end
  local bar = view.left + view.width + view.bar
  local origin, size = w:at(bar, view.bottom), w:at(layout.BAR_WIDTH, view.height)
  w:line("set colorbox vertical user origin %s size %s noborder", origin, size)
  label_axis(w, view, "z", bar + layout.BAR_WIDTH)
end

---@param w lectern.Writer
---@param view lectern.View
local function frame_surface(w, view)
  local widest = 0 -- of the z axis's tick labels
  for _, name in ipairs { "x", "y", "z" } do
    local upright = name == "z"
    axis.choose_ticks(view.axes[name], upright and view.height * 0.4 or view.width * 0.4, not upright)
    set_axis(w, name, view.axes[name], true)
    w:line("set %stics offset %s", name, SURFACE_TICKS[name])
    for _, tick in ipairs(upright and axis.labelled(view.axes.z.ticks) or {}) do
      widest = math.max(widest, label.width(tick.label))
    end
    w:line("set %slabel rotate parallel offset 0, -0.5", name)
  end
  local room = w.device.characters and 1.5 or widest + 1.2
  local x, y = w:shares(view.left + room, view.bottom + 1.2)
  local width, height = w:shares(view.width - room - 0.8, view.height - 1.2)
  w:line("set origin %s, %s\nset size %s, %s", x, y, width, height)
  w:line("set view 58, 325, 1.1, 1.25\nset xyplane 0\nset border 31 linewidth 0.6")
  w:line("set pm3d depthorder border linecolor rgb '#b0ffffff' linewidth 0.15")
  if not w.device.characters then
    local lines = view.axes.z.request.label
    w:line("unset zlabel")
    w:label(lines, view.left + label.height(lines) / 2, view.bottom + 0.56 * view.height, "center", 90)
  end
end

---@param w lectern.Writer
---@param view lectern.View
local function frame_on_paper(w, view)
  local left, bottom = w:shares(view.left, view.bottom)
  local right, top = w:shares(view.left + view.width, view.bottom + view.height)
  w:line("set lmargin at screen %s\nset rmargin at screen %s", left, right)
  w:line("set bmargin at screen %s\nset tmargin at screen %s", bottom, top)
  w:line("set border 15 front linewidth 0.6\nset errorbars %s\nset pointintervalbox 1e-6", w.device.tick)
  label_axis(w, view, "x", view.bottom)
  label_axis(w, view, "y", view.left)
  label_axis(w, view, "y2", view.left + view.width)
  if view.panel.grid then
    w:line("set grid xtics ytics back linecolor rgb '#dddddd' linewidth 0.4 dashtype solid")
  end
  if view.legend then
    draw.legend(w, view)
  end
end

---@param w lectern.Writer
---@param view lectern.View
local function write_view(w, view)
  local characters = w.device.characters
  w:line("set clip two\n%s", characters and "set key outside right top Left reverse samplen 3" or "unset key")
  if view.panel.surface then
    frame_surface(w, view)
  else
    for _, name in ipairs { "x", "y", "y2" } do
      if view.axes[name] then
        set_axis(w, name, view.axes[name], characters)
      end
    end
    if not characters then
      frame_on_paper(w, view)
    end
  end
  if view.axes.z then
    set_colors(w, view)
  end
  if characters then -- where a label cannot be turned, it goes above
    local y_label = view.panel.axes.y.label
    w:line("unset ylabel\nset title %s", w:text(lists.join(view.panel.title, y_label), ": "))
  else
    local base = view.bottom + view.height + view.offsets.title
    w:label(view.title, view.left + view.width / 2, base + label.height(view.title) / 2, "center")
    w:label(
      view.tag,
      view.left,
      base + math.max(label.height(view.title), label.LINE_HEIGHT) - label.LINE_HEIGHT / 2,
      "left"
    )
  end
  draw.layers(w, view)
end

---@param figure lectern.Figure
---@param device lectern.Device
---@param output? string a file for gnuplot to write, in place of its standard output
---@return string
return function(figure, device, output)
  local page = figure._page
  local w, views, title = Writer.new(device, page), layout.views(figure)
  w:line("set encoding utf8\nset terminal %s", device.terminal(page))
  if output then
    w:line("set output %s", label.quote(output))
  end
  local several = #views > 1 and not device.characters
  if several then
    w:line("set multiplot")
  end
  for i, view in ipairs(views) do
    w:line("reset")
    if i == 1 and not device.characters then
      local top = page.height / page.font_size - 0.4
      w:label(title, page.width / page.font_size / 2, top - label.height(title) / 2, "center")
    end
    write_view(w, view)
  end
  w:line(several and "unset multiplot\nunset output" or "unset output")
  return table.concat(w.pieces)
end
