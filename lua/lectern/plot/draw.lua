-- How gnuplot draws each shape of layer, and its sample in the legend.
local Writer = require("lectern.plot.writer")
local axis = require("lectern.plot.axis")
local label = require("lectern.plot.label")
local layers = require("lectern.plot.layers")
local legend = require("lectern.plot.legend")
local lists = require("lectern.base.lists")
local style = require("lectern.plot.style")
local ticks = require("lectern.plot.ticks")

local draw = {}
local fill = Writer.fill

local TINTS = { band = 0.2, shade = 0.16, bars = 0.4, box = 0.3 }
-- gnuplot may draw these even where a number is NaN, with an edge at the border or the last one's colour.
local SEPARATE = lists.positions { "cells", "spots", "bars", "errorbars" }
local MANY_POINTS = 300 -- with more, markers shrink

---A column's value, raised to the foot of a logarithmic axis if it lies at or below zero.
---@param column integer
---@param y lectern.Axis
---@return string|integer
local function floored(column, y)
  if y.log then
    return fill("($%s <= 0 ? %s : $%s)", column, math.min(y.from, y.to) + 0.0, column)
  end
  return column
end

---@param writer lectern.Writer
---@param layer lectern.Layer
---@return string
local function markers(writer, layer)
  return writer:marker(layer.pen, #layer.points > MANY_POINTS and 0.5 or 1)
end

---@param writer lectern.Writer
---@param layer lectern.Layer
---@param y lectern.Axis
---@return string[]
local function rectangles(writer, layer, y)
  local using = fill("1:4:1:2:%s:4 with boxxyerror", floored(3, y))
  local outline = ("%s fillstyle empty %s"):format(using, writer:stroke(layer.pen, 0.6))
  if writer.device.characters then
    return { outline }
  end
  return { using .. " " .. writer:tint(layer.pen.color, TINTS[layer.shape]), outline }
end

---@param writer lectern.Writer
---@param layer lectern.Layer
---@param view lectern.View
---@return boolean
local function is_image(writer, layer, view)
  return layer.is_image == true and not (writer.device.characters or view.axes.x.log or view.axes.y.log)
end

---For each shape, what follows `using` in each of its plot clauses.
---@type table<string, fun(writer: lectern.Writer, layer: lectern.Layer, y: lectern.Axis, view: lectern.View): string[]>
local CLAUSES = {
  lines = function(writer, layer) return { "1:2 with lines " .. writer:stroke(layer.pen) } end,
  steps = function(writer, layer) return { "1:2 with steps " .. writer:stroke(layer.pen) } end,
  points = function(writer, layer)
    return { ("1:2 with points %s %s"):format(writer:stroke(layer.pen, 0.7), markers(writer, layer)) }
  end,
  linespoints = function(writer, layer)
    return { ("1:2 with linespoints %s %s"):format(writer:stroke(layer.pen), markers(writer, layer)) }
  end,
  spots = function(writer, layer)
    return { ("1:2:3 with points linecolor palette %s"):format(markers(writer, layer)) }
  end,
  contours = function(writer, layer)
    if layer.takes_palette and not writer.device.characters then
      return { fill("1:2:3 with lines linecolor palette linewidth %s", 1.25 * layer.pen.width) }
    end
    return { "1:2 with lines " .. writer:stroke(layer.pen) }
  end,
  outliers = function(writer, layer)
    return { ("1:2 with points %s %s"):format(writer:stroke(layer.pen, 0.6), writer:marker(layer.pen, 0.45)) }
  end,
  errorbars = function(writer, layer, y)
    return { fill("1:2:%s:4 with yerrorbars %s pointtype -1", floored(3, y), writer:stroke(layer.pen, 0.7)) }
  end,
  band = function(writer, layer, y, view)
    if writer.device.characters then
      return {}
    end
    -- gnuplot leaves a gap only where the lower edge is NaN, and else draws to the border.
    local is_shown = (y.log and "$4 > 0" or "$4 == $4") .. (view.axes.x.log and " && $1 > 0" or "")
    local low = ("(%s ? %s : NaN)"):format(is_shown, y.log and floored(3, y) or "$3")
    return { fill("1:%s:4 with filledcurves %s", low, writer:tint(layer.pen.color, TINTS.band)) }
  end,
  strokes = function(writer, layer)
    return { "1:3:($2 - $1):($4 - $3) with vectors nohead " .. writer:stroke(layer.pen, 0.9) }
  end,
  bars = rectangles,
  box = rectangles,
  cells = function(writer, layer, _, view)
    if is_image(writer, layer, view) then
      return { "(($1 + $2) / 2):(($3 + $4) / 2):5 with image" }
    elseif not writer.device.characters then -- the border hides the seams that viewers leave between cells
      return {
        "1:3:1:2:3:4:5 with boxxyerror linecolor palette linewidth 0.3 fillstyle solid 1 border",
      }
    end
    local z = view.axes.z
    if not z then -- no cell has a value
      return {}
    end
    local function scaled(value) return fill("%s(%s)", z.log and "log" or "", value) end
    local from, to = scaled(z.from + 0.0), scaled(z.to + 0.0)
    local level = ("1 + int(8.99 * (%s - %s) / (%s - %s))"):format(scaled("$5"), from, to, from)
    local shade = ('"%s"[%s:%s]'):format(style.SHADES, level, level)
    return { ("(($1 + $2) / 2):(($3 + $4) / 2):(%s) with labels"):format(shade) }
  end,
  surface = function(writer) return { writer.device.characters and "1:2:3 with lines" or "1:2:3 with pm3d" } end,
}

---A guide's two corners, in gnuplot's coordinates; nothing if it lies outside the plot.
---@param layer lectern.Layer
---@param along lectern.Axis
---@return string? from
---@return string? to
local function guide_corners(layer, along)
  local a, b = axis.position(along, layer.from), axis.position(along, layer.to)
  local low, high = math.max(math.min(a, b), 0.0), math.min(math.max(a, b), 1.0)
  if low > high then
    return nil, nil
  end
  local corner = layer.along == "x" and "graph %s, graph %%s" or "graph %%s, graph %s"
  return fill(corner, low):format(0), fill(corner, high):format(1)
end

---The shapes that are drawn by `set` commands, ahead of the plot command.
---@type table<string, fun(writer: lectern.Writer, layer: lectern.Layer, y: lectern.Axis, view: lectern.View)>
local SETTINGS = {
  rule = function(writer, layer, y, view)
    local from, to = guide_corners(layer, layer.along == "x" and view.axes.x or y)
    if from then
      local depth = view.axes.z and "front" or "back" -- a heat map would hide it
      writer:line("set arrow from %s to %s nohead %s %s", from, to, depth, writer:stroke(layer.pen))
    end
  end,
  shade = function(writer, layer, y, view)
    local from, to = guide_corners(layer, layer.along == "x" and view.axes.x or y)
    if from and not writer.device.characters then
      writer:line(
        "set object rectangle from %s to %s behind %s",
        from,
        to,
        writer:tint(layer.pen.color, TINTS.shade)
      )
    end
  end,
  text = function(writer, layer, y, view)
    local x_value, y_value = table.unpack(layer.points[1]:totable())
    local across, up = axis.position(view.axes.x, x_value), axis.position(y, y_value)
    if math.max(math.abs(across - 0.5), math.abs(up - 0.5)) > 0.5 then
      return
    elseif writer.device.characters then
      writer:line(
        "set label %s at graph %s, graph %s %s front",
        writer:text(layer.text),
        across,
        up,
        layer.align
      )
      return
    end
    -- Text that would cross the frame moves inside it.
    local width = label.width(layer.text)
    local share = label.ALIGNMENTS[layer.align]
    local min_x = view.left + 0.3 + width * share
    local max_x = view.left + view.width - 0.3 - width * (1 - share)
    local x = math.max(math.min(view.left + across * view.width, max_x), min_x)
    writer:label(layer.text, x, view.bottom + up * view.height, layer.align, nil, layer.pen.color)
  end,
}

---Has gnuplot trace a grid's contours, at the levels that were given or else at the colour bar's ticks.
---@param writer lectern.Writer
---@param layer lectern.Layer
---@param z lectern.Axis
---@return string source
local function traced(writer, layer, z)
  local levels = layer.levels or lists.map(ticks.labelled(z.ticks), function(tick) return tick.value end)
  local grid = writer:source(layer, {})
  local listed = lists.map(levels, function(level) return fill("%s", level + 0.0) end)
  writer:line("set contour base\nunset surface\nset cntrparam levels discrete %s", table.concat(listed, ", "))
  writer:line("set table %s_lines\nsplot %s\nunset table\nunset contour\nset surface", grid, grid)
  return grid .. "_lines"
end

---Gives each layer that has a level the colour that the bar has there.
---@param view lectern.View
function draw.color_by_level(view)
  for _, layer in ipairs(view.panel.layers) do
    if layer.level then
      layer.pen.color = style.color_at(view.ramp, axis.position(view.axes.z, layer.level))
    end
  end
end

---Writes the plot command for a view, with all that it needs.
---@param writer lectern.Writer
---@param view lectern.View
function draw.layers(writer, view)
  local titles = {}
  if view.legend then
    for _, entry in ipairs(view.panel.entries) do
      titles[entry.layers[#entry.layers]] = entry.label
    end
  end
  local behind, in_front = {}, {}
  for _, layer in ipairs(view.panel.layers) do
    local y = view.axes[layer.axis] or view.axes.y
    if SETTINGS[layer.shape] then
      SETTINGS[layer.shape](writer, layer, y, view)
    elseif CLAUSES[layer.shape] and #layer.points > 0 then
      local is_background = layer.shape == "band" or layer.shape == "cells"
      local drawn = layer ---@type lectern.Layer?
      if SEPARATE[layer.shape] and not is_image(writer, layer, view) then
        drawn = layers.without_gaps(layer)
      end
      if drawn then
        titles[drawn] = titles[layer]
        table.insert(is_background and behind or in_front, drawn)
      end
    end
  end
  local clauses = {}
  local inline = {}
  for _, layer in ipairs(lists.join(behind, in_front)) do
    for _, using in ipairs(CLAUSES[layer.shape](writer, layer, view.axes[layer.axis], view)) do
      local axes = layer.axis == "y2" and " axes x1y2" or ""
      local title = titles[layer] and "title " .. writer:text(titles[layer], " ") or "notitle"
      local source = layer.shape == "contours" and traced(writer, layer, view.axes.z)
        or writer:source(layer, inline)
      table.insert(clauses, ("%s using %s%s %s"):format(source, using, axes, title))
    end
  end
  if view.has_bar and not writer.device.characters then -- gnuplot draws the bar only if something uses it
    table.insert(clauses, "NaN linecolor palette frac 0 notitle")
  end
  for _, command in ipairs(view.panel.gnuplot) do
    writer:line("%s", command)
  end
  if #clauses == 0 then
    clauses = { "NaN notitle" }
  end
  writer:line("%s %s", view.panel.surface and "splot" or "plot", table.concat(clauses, ", \\\n  "))
  table.move(inline, 1, #inline, #writer.pieces + 1, writer.pieces)
end

---Draws what a layer looks like, from (x, y) to the right.
---@param writer lectern.Writer
---@param layer lectern.Layer
---@param x number
---@param y number
local function sample(writer, layer, x, y)
  local shape, pen = layer.shape, layer.pen
  local right = x + legend.SAMPLE_WIDTH
  if TINTS[shape] then
    writer:line(
      "set object rectangle from %s to %s front noclip %s",
      writer:at(x, y - 0.38),
      writer:at(right, y + 0.38),
      writer:tint(pen.color, TINTS[shape])
    )
  elseif shape == "rule" or shape == "steps" or shape == "contours" or shape:find("^lines") then
    writer:line(
      "set arrow from %s to %s nohead front %s",
      writer:at(x, y),
      writer:at(right, y),
      writer:stroke(pen)
    )
  end
  if shape == "spots" or shape:find("points$") then
    writer:line(
      'set label "" at %s front point %s linecolor %s',
      writer:at((x + right) / 2, y),
      writer:marker(pen),
      Writer.color(pen.color)
    )
  end
end

---@param writer lectern.Writer
---@param view lectern.View
function draw.legend(writer, view)
  local left, top = legend.corner(view.legend, view)
  for _, item in ipairs(view.legend.items) do
    local x, y = view.left + left + item.x, view.bottom + top - item.y
    for _, layer in ipairs(item.entry.layers) do
      sample(writer, layer, x, y - label.LINE_HEIGHT / 2)
    end
    writer:label(item.label, x + legend.INDENT, y - label.height(item.label) / 2, "left")
  end
end

return draw
