-- How gnuplot draws each shape of layer, and its sample in the legend.
local Writer = require("lectern.plot.writer")
local axis = require("lectern.plot.axis")
local label = require("lectern.plot.label")
local legend = require("lectern.plot.legend")
local lists = require("lectern.base.lists")
local style = require("lectern.plot.style")

local draw = {}
local fill = Writer.fill

local TINTS = { band = 0.2, shade = 0.16, bars = 0.4, box = 0.3 }
local CROWDED = 300 -- points, above which markers shrink

---A column's value, raised to the foot of a logarithmic axis if it lies at or below zero.
---@param column integer
---@param y lectern.Axis
---@return string|integer
local function floored(column, y)
  return y.log and fill("($%s <= 0 ? %s : $%s)", column, math.min(y.from, y.to) + 0.0, column) or column
end

---@param w lectern.Writer
---@param layer lectern.Layer
---@return string
local function markers(w, layer) return w:marker(layer.pen, #layer.points > CROWDED and 0.5 or 1) end

---@param w lectern.Writer
---@param layer lectern.Layer
---@param y lectern.Axis
---@return string[]
local function rectangles(w, layer, y)
  local using = fill("1:4:1:2:%s:4 with boxxyerror", floored(3, y))
  local outline = ("%s fillstyle empty %s"):format(using, w:stroke(layer.pen, 0.6))
  return w.device.characters and { outline }
    or { using .. " " .. w:tint(layer.pen.color, TINTS[layer.shape]), outline }
end

---For each shape, what follows `using` in each of its plot clauses.
---@type table<string, fun(w: lectern.Writer, layer: lectern.Layer, y: lectern.Axis, view: lectern.View): string[]>
local CLAUSES = {
  lines = function(w, layer) return { "1:2 with lines " .. w:stroke(layer.pen) } end,
  steps = function(w, layer) return { "1:2 with steps " .. w:stroke(layer.pen) } end,
  points = function(w, layer)
    return { ("1:2 with points %s %s"):format(w:stroke(layer.pen, 0.7), markers(w, layer)) }
  end,
  linespoints = function(w, layer)
    return { ("1:2 with linespoints %s %s"):format(w:stroke(layer.pen), markers(w, layer)) }
  end,
  outliers = function(w, layer)
    return { ("1:2 with points %s %s"):format(w:stroke(layer.pen, 0.6), w:marker(layer.pen, 0.45)) }
  end,
  errorbars = function(w, layer, y)
    return { fill("1:2:%s:4 with yerrorbars %s pointtype -1", floored(3, y), w:stroke(layer.pen, 0.7)) }
  end,
  band = function(w, layer, y)
    local tint = not w.device.characters and w:tint(layer.pen.color, TINTS.band)
    return { tint and fill("1:%s:4 with filledcurves %s", floored(3, y), tint) or nil }
  end,
  strokes = function(w, layer)
    return { "1:3:($2 - $1):($4 - $3) with vectors nohead " .. w:stroke(layer.pen, 0.9) }
  end,
  bars = rectangles,
  box = rectangles,
  cells = function(w, _, _, view)
    if not w.device.characters then -- the border hides the seams that viewers leave between cells
      return {
        "1:3:1:2:3:($5 == $5 ? $4 : NaN):5 with boxxyerror linecolor palette linewidth 0.3 fillstyle solid 1 border",
      }
    end
    local z = view.axes.z --[[@as lectern.Axis]]
    local warp = z.log and "log" or ""
    local level = fill(
      "1 + int(8.99 * (%s($5) - %s(%s)) / (%s(%s) - %s(%s)))",
      warp,
      warp,
      z.from + 0.0,
      warp,
      z.to + 0.0,
      warp,
      z.from + 0.0
    )
    return {
      ('(($1 + $2) / 2):(($3 + $4) / 2):($5 == $5 ? "%s"[%s:%s] : " ") with labels'):format(
        style.SHADES,
        level,
        level
      ),
    }
  end,
  surface = function(w) return { w.device.characters and "1:2:3 with lines" or "1:2:3 with pm3d" } end,
}

---Where a share of each axis lies on the page.
---@param view lectern.View
---@param x number
---@param y number
---@return number x
---@return number y
local function on_page(view, x, y) return view.left + x * view.width, view.bottom + y * view.height end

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

---The shapes that are settings, not clauses.
---@type table<string, fun(w: lectern.Writer, layer: lectern.Layer, y: lectern.Axis, view: lectern.View)>
local SETTINGS = {
  rule = function(w, layer, y, view)
    local from, to = guide_corners(layer, layer.along == "x" and view.axes.x or y)
    if from then
      w:line(
        "set arrow from %s to %s nohead %s %s",
        from,
        to,
        view.axes.z and "front" or "back",
        w:stroke(layer.pen)
      )
    end
  end,
  shade = function(w, layer, y, view)
    local from, to = guide_corners(layer, layer.along == "x" and view.axes.x or y)
    if from and not w.device.characters then
      w:line("set object rectangle from %s to %s behind %s", from, to, w:tint(layer.pen.color, TINTS.shade))
    end
  end,
  text = function(w, layer, y, view)
    local x_value, y_value = table.unpack(layer.points[1]:totable())
    local across, up = axis.position(view.axes.x, x_value), axis.position(y, y_value)
    if math.max(math.abs(across - 0.5), math.abs(up - 0.5)) > 0.5 then
      return
    elseif w.device.characters then
      return w:line(
        "set label %s at graph %s, graph %s %s front",
        w:text(layer.text),
        across,
        up,
        layer.align
      )
    end
    -- Text that would cross the frame moves inside it.
    local width, share = label.width(layer.text), ({ left = 0, center = 0.5, right = 1 })[layer.align]
    local x, level = on_page(view, across, up)
    x = math.max(
      math.min(x, view.left + view.width - 0.3 - width * (1 - share)),
      view.left + 0.3 + width * share
    )
    w:label(layer.text, x, level, layer.align, nil, layer.pen.color)
  end,
}

---Writes the plot command for a view, with all that it needs.
---@param w lectern.Writer
---@param view lectern.View
function draw.layers(w, view)
  local titles, behind, clauses, inline = {}, {}, {}, {}
  for _, entry in ipairs(view.legend and view.panel.entries or {}) do
    titles[entry.layers[#entry.layers]] = entry.label
  end
  for _, layer in ipairs(view.panel.layers) do
    local y = view.axes[layer.axis] or view.axes.y
    if SETTINGS[layer.shape] then
      SETTINGS[layer.shape](w, layer, y, view)
    elseif CLAUSES[layer.shape] and #layer.points > 0 then
      table.insert((layer.shape == "band" or layer.shape == "cells") and behind or clauses, layer)
    end
  end
  local commands = {}
  for _, layer in ipairs(lists.join(behind, clauses)) do
    for _, clause in ipairs(CLAUSES[layer.shape](w, layer, view.axes[layer.axis], view)) do
      local axes = layer.axis == "y2" and " axes x1y2" or ""
      local title = titles[layer] and "title " .. w:text(titles[layer], " ") or "notitle"
      commands[#commands + 1] = ("%s using %s%s %s"):format(w:source(layer, inline), clause, axes, title)
    end
  end
  for _, command in ipairs(view.panel.gnuplot) do
    w:line("%s", command)
  end
  w:line(
    "%s %s",
    view.panel.surface and "splot" or "plot",
    commands[1] and table.concat(commands, ", \\\n  ") or "NaN notitle"
  )
  table.move(inline, 1, #inline, #w.pieces + 1, w.pieces)
end

---Draws what a layer looks like, from (x, y) to the right.
---@param w lectern.Writer
---@param layer lectern.Layer
---@param x number
---@param y number
local function sample(w, layer, x, y)
  local shape, pen, right = layer.shape, layer.pen, x + legend.SAMPLE
  if TINTS[shape] then
    w:line(
      "set object rectangle from %s to %s front noclip %s",
      w:at(x, y - 0.38),
      w:at(right, y + 0.38),
      w:tint(pen.color, TINTS[shape])
    )
  elseif shape == "rule" or shape == "steps" or shape:find("^lines") then
    w:line("set arrow from %s to %s nohead front %s", w:at(x, y), w:at(right, y), w:stroke(pen))
  end
  if shape:find("points$") then
    w:line(
      'set label "" at %s front point %s linecolor %s',
      w:at((x + right) / 2, y),
      w:marker(pen),
      Writer.color(pen.color)
    )
  end
end

---@param w lectern.Writer
---@param view lectern.View
function draw.legend(w, view)
  local left, top = legend.corner(view.legend, view)
  for _, item in ipairs(view.legend.items) do
    local x, y = view.left + left + item.x, view.bottom + top - item.y
    for _, layer in ipairs(item.entry.layers) do
      sample(w, layer, x, y - label.LINE_HEIGHT / 2)
    end
    w:label(item.label, x + legend.INDENT, y - label.height(item.label) / 2, "left")
  end
end

return draw
