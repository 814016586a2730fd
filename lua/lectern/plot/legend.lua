-- Finds a place for the legend where it covers nothing. Lengths are in font sizes.
local axis = require("lectern.plot.axis")
local core = require("lectern.core")
local label = require("lectern.plot.label")
local lists = require("lectern.base.lists")
local panel = require("lectern.plot.panel")
local terminal = require("lectern.base.terminal")

local legend = {}

legend.SAMPLE_WIDTH = 2.2 -- of the line or patch that begins an entry
legend.INDENT = legend.SAMPLE_WIDTH + 0.5 -- where its text begins
local COLUMN_GAP = 1
local INSET = 0.6 -- from the frame of the plot
local CELLS = core.cover_cells -- each way, in the map of where a plot has ink

---@class lectern.Legend
---@field width number
---@field height number
---@field items { entry: lectern.Entry, label: lectern.Line[], x: number, y: number }[] from its top left
---@field place string

---Arranges the entries down `count` columns, none of them wider than `max_width`.
---@param entries lectern.Entry[]
---@param count integer
---@param max_width number
---@return lectern.Legend
local function arrange(entries, count, max_width)
  local self = { width = 0, height = 0, items = {} }
  local per_column = math.ceil(#entries / count)
  local x, y = 0, 0
  for i, entry in ipairs(entries) do
    if i > 1 and (i - 1) % per_column == 0 then
      x, y = self.width + COLUMN_GAP, 0
    end
    local lines = label.wrap(entry.label, max_width - legend.INDENT)
    self.items[i] = { entry = entry, label = lines, x = x, y = y }
    y = y + label.height(lines)
    self.width = math.max(self.width, x + legend.INDENT + label.width(lines))
    self.height = math.max(self.height, y)
  end
  return self
end

---The cells from `from` to `to`, which are shares of an axis.
---@param from number
---@param to number
---@return integer first counting from 0
---@return integer last
local function cells(from, to)
  local first = math.floor(math.min(math.max(from, 0), 1) * CELLS)
  local last = math.floor(math.max(math.min(to * CELLS, CELLS - 1), -1))
  return first, last
end

---The part of the map under a rectangle.
---@param edges number[] left, right, low and high, as shares of the axes
---@return integer first_column
---@return integer last_column
---@return integer mask with a bit set for each of its rows
local function region(edges)
  local left, right = cells(edges[1], edges[2])
  local low, high = cells(edges[3], edges[4])
  return left + 1, right + 1, (-1 << low) & ~(-1 << (high + 1))
end

---@param map integer[]
---@param edges number[]
local function cover(map, edges)
  local first, last, mask = region(edges)
  for column = first, last do
    map[column] = map[column] | mask
  end
end

---@param map integer[]
---@param edges number[]
---@return boolean
local function is_free(map, edges)
  local first, last, mask = region(edges)
  for column = first, last do
    if map[column] & mask ~= 0 then
      return false
    end
  end
  return true
end

---@param view lectern.View
---@return integer[] map for each column of cells, a bit for each cell that has ink in it
local function coverage(view)
  local x = view.axes.x
  local map = {}
  for column = 1, CELLS do
    map[column] = 0
  end
  if view.inset_edges then
    cover(map, view.inset_edges)
  end
  for _, layer in ipairs(view.panel.layers) do
    local y = view.axes[layer.axis] or view.axes.y
    if layer.shape == "rule" then
      local at = axis.position(layer.along == "x" and x or y, layer.from)
      cover(map, layer.along == "x" and { at, at, 0, 1 } or { 0, 1, at, at })
    elseif layer.shape == "text" then
      local at_x, at_y = table.unpack(layer.points[1]:totable())
      local width = label.width(layer.text) / view.width
      local height = label.height(layer.text) / view.height
      local left = axis.position(x, at_x) - width * label.ALIGNMENTS[layer.align]
      local middle = axis.position(y, at_y)
      cover(map, { left, left + width, middle - height / 2, middle + height / 2 })
    elseif layer.shape == "contours" then
      cover(map, { 0, 1, 0, 1 })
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

---How far the legend stands from one side of the plot.
---@param place string
---@param near string that side
---@param far string the opposite one
---@param spare number the length that the legend leaves between the two
---@return number
local function distance_from(place, near, far, spare)
  if place:find(near) then
    return INSET
  elseif place:find(far) then
    return spare - INSET
  end
  return spare / 2
end

---The legend's top left corner, from the plot's bottom left.
---@param self { width: number, height: number, place: string } or an inset
---@param view lectern.View
---@return number x
---@return number y
function legend.corner(self, view)
  local place = self.place
  if place == "above" then
    return math.min(0, view.width - self.width), view.height + view.offsets.legend + self.height
  elseif place == "beside" then
    return view.width + view.insets.right - self.width - 0.3, view.height
  end
  local left = distance_from(place, "left", "right", view.width - self.width)
  local bottom = distance_from(place, "bottom", "top", view.height - self.height)
  return left, self.height + bottom
end

---The first place where a box covers nothing.
---@param view lectern.View
---@param map integer[]
---@param box { width: number, height: number }
---@return string? place
local function free_place(view, map, box)
  if box.width + 2 * INSET >= view.width or box.height + 2 * INSET >= view.height then
    return nil
  end
  for _, place in ipairs(panel.PLACES) do
    local x, y = legend.corner(lists.merge(box, { place = place }), view)
    local left, right = (x - 0.4) / view.width, (x + box.width + 0.4) / view.width
    local low, high = (y - box.height - 0.3) / view.height, (y + 0.3) / view.height
    if is_free(map, { left, right, low, high }) then
      return place
    end
  end
  return nil
end

---Where a view's inset goes, with its labels. Unless the user has chosen, it shrinks a little to find a free place.
---@param view lectern.View
---@return number[] edges left, right, low and high, as shares of the axes
function legend.place_inset(view)
  local inset, map, box = assert(view.panel.inset), coverage(view), nil
  for _, scale in ipairs { 1, 0.9, 0.8, 0.7 } do
    box = { width = scale * inset.size * view.width, height = scale * inset.size * view.height }
    box.place = inset.place or free_place(view, map, box)
    if box.place then
      break
    end
  end
  if not box.place then
    terminal.warn("plot: the inset covers some of the data; give inset_place, inset_size or a wider range")
    box.place = panel.PLACES[1]
  end
  local x, y = legend.corner(box, view)
  return { x / view.width, (x + box.width) / view.width, (y - box.height) / view.height, y / view.height }
end

---@param view lectern.View
---@param entries lectern.Entry[]
---@return lectern.Legend?
local function inside(view, entries)
  local map = coverage(view)
  for columns = 1, math.min(#entries, 3) do
    local self = arrange(entries, columns, math.huge)
    local place = free_place(view, map, self)
    if place then
      return lists.merge(self, { place = place })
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
  local above = arrange(entries, 1, view.width)
  local beside = arrange(entries, 1, 0.45 * view.width)
  for columns = 2, math.min(#entries, 20) do
    local wider = arrange(entries, columns, view.width)
    if wider.width <= view.width then
      above = wider
    end
    if beside.height > view.height + 2 then
      beside = arrange(entries, columns, 0.45 * view.width)
    end
  end
  if not wanted then
    wanted = above.height / view.height <= beside.width / view.width and "above" or "beside"
  end
  return lists.merge(wanted == "above" and above or beside, { place = wanted })
end

return legend
