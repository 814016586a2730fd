-- Finds a place for the legend where it covers nothing. Lengths are in font sizes.
local axis = require("lectern.plot.axis")
local core = require("lectern.core")
local label = require("lectern.plot.label")
local lists = require("lectern.base.lists")
local panel = require("lectern.plot.panel")

local legend = {}

legend.SAMPLE = 2.2 -- the length of an entry's line
legend.INDENT = legend.SAMPLE + 0.5 -- where its text begins
local COLUMN_GAP, INSET = 1, 0.6
local CELLS = core.cover_cells -- each way, in the map of what a plot covers

---@class lectern.Legend
---@field width number
---@field height number
---@field items { entry: lectern.Entry, label: lectern.Line[], x: number, y: number }[] from its top left
---@field place string

---Arranges the entries down `count` columns, none of them wider than `widest`.
---@param entries lectern.Entry[]
---@param count integer
---@param widest number
---@return lectern.Legend
local function arrange(entries, count, widest)
  local self, per_column, x, y = { width = 0, height = 0, items = {} }, math.ceil(#entries / count), 0, 0
  for i, entry in ipairs(entries) do
    if i > 1 and (i - 1) % per_column == 0 then
      x, y = self.width + COLUMN_GAP, 0
    end
    local lines = label.wrap(entry.label, widest - legend.INDENT)
    self.items[i], y = { entry = entry, label = lines, x = x, y = y }, y + label.height(lines)
    self.width, self.height =
      math.max(self.width, x + legend.INDENT + label.width(lines)), math.max(self.height, y)
  end
  return self
end

---The cells from `from` to `to`, which are shares of an axis.
---@param from number
---@param to number
---@return integer first counting from 0
---@return integer last
local function cells(from, to)
  return math.floor(math.min(math.max(from, 0), 1) * CELLS),
    math.floor(math.max(math.min(to * CELLS, CELLS - 1), -1))
end

---Tests a rectangle, given as shares of the axes, and with `fill` covers it.
---@param map integer[]
---@param edges number[] left, right, low and high
---@param fill? boolean
---@return boolean was_free
local function touch(map, edges, fill)
  local low, high = cells(edges[3], edges[4])
  local mask, free = (-1 << low) & ~(-1 << high + 1), true
  local left, right = cells(edges[1], edges[2])
  for column = left + 1, right + 1 do
    free = free and map[column] & mask == 0
    map[column] = fill and map[column] | mask or map[column]
  end
  return free
end

---@param view lectern.View
---@return integer[] map which cells of the plot have ink in them
local function coverage(view)
  local map, x = {}, view.axes.x
  for column = 1, CELLS do
    map[column] = 0
  end
  for _, layer in ipairs(view.panel.layers) do
    local y = view.axes[layer.axis] or view.axes.y
    if layer.shape == "rule" then
      local at = axis.position(layer.along == "x" and x or y, layer.from)
      touch(map, layer.along == "x" and { at, at, 0, 1 } or { 0, 1, at, at }, true)
    elseif layer.shape == "text" then
      local at_x, at_y = table.unpack(layer.points[1]:totable())
      local wide, half = label.width(layer.text) / view.width, label.height(layer.text) / view.height / 2
      local left = axis.position(x, at_x) - wide * ({ left = 0, center = 0.5, right = 1 })[layer.align]
      touch(map, { left, left + wide, axis.position(y, at_y) - half, axis.position(y, at_y) + half }, true)
    elseif layer.edges then
      local join = layer.joined and "lines" or "none"
      if layer.shape == "steps" then
        join = "steps"
      end
      local ink = core.points_cover(layer.points, { edges = layer.edges, join = join, x = x, y = y })
      for column = 1, CELLS do
        map[column] = map[column] | ink[column]
      end
    end
  end
  return map
end

---The legend's top left corner, from the plot's bottom left.
---@param self lectern.Legend
---@param view lectern.View
---@return number x
---@return number y
function legend.corner(self, view)
  local place = self.place
  if place == "above" then
    return math.min(0, view.width - self.width), view.height + 0.4 + self.height
  elseif place == "beside" then
    return view.width + view.insets.right - self.width - 0.3, view.height
  end
  local spare_x, spare_y = view.width - self.width, view.height - self.height
  local x = place:find("left") and INSET or place:find("right") and spare_x - INSET or spare_x / 2
  return x,
    self.height + (place:find("bottom") and INSET or place:find("top") and spare_y - INSET or spare_y / 2)
end

---@param view lectern.View
---@param entries lectern.Entry[]
---@return lectern.Legend?
local function inside(view, entries)
  local map = coverage(view)
  for columns = 1, math.min(#entries, 3) do
    local self = arrange(entries, columns, math.huge)
    for _, place in
      ipairs(
        self.width + 2 * INSET < view.width and self.height + 2 * INSET < view.height and panel.PLACES or {}
      )
    do
      self.place = place
      local x, y = legend.corner(self, view)
      local left, right = (x - 0.4) / view.width, (x + self.width + 0.4) / view.width
      if touch(map, { left, right, (y - self.height - 0.3) / view.height, (y + 0.3) / view.height }) then
        return self
      end
    end
  end
  return nil
end

---Inside the plot if there is room, or else above or beside it, whichever takes less away.
---@param view lectern.View
---@param entries lectern.Entry[]
---@return lectern.Legend
function legend.place(view, entries)
  local wanted = view.panel.legend
  if lists.positions(panel.PLACES)[wanted] then
    return lists.merge(arrange(entries, 1, view.width - 2 * INSET), { place = wanted })
  end
  local found = not wanted and inside(view, entries)
  if found then
    return found
  end
  local above, beside = arrange(entries, 1, view.width), arrange(entries, 1, 0.45 * view.width)
  for columns = 2, math.min(#entries, 20) do
    local wider = arrange(entries, columns, view.width)
    above = wider.width <= view.width and wider or above
    beside = beside.height > view.height + 2 and arrange(entries, columns, 0.45 * view.width) or beside
  end
  above.place, beside.place = "above", "beside"
  local cheaper = above.height / view.height <= beside.width / view.width and above or beside
  return wanted == "above" and above or wanted == "beside" and beside or cheaper
end

return legend
