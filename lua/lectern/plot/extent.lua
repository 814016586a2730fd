-- How far a panel's marks reach along its axes, and what those cannot show.
local core = require("lectern.core")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local check = core.check
local extent = {}

---@class lectern.Unshown
---@field gaps integer points that are NaN or infinite
---@field dropped integer points that a logarithmic axis cannot show
---@field cut integer other points, whose interval it cannot show to the end

---Widens the axes to hold the layers of one mark, and counts the points that it cannot show.
---@param panel lectern.Panel
---@param layers lectern.Layer[]
---@param counts lectern.Unshown gains this mark's
function extent.widen(panel, layers, counts)
  local gaps, dropped, cut = 0, 0, 0
  for _, layer in ipairs(layers) do
    if layer.level then
      local z = panel.axes.z
      z.min, z.max = math.min(z.min, layer.level), math.max(z.max, layer.level)
    end
    for _, direction in ipairs { "x", "y", "z" } do
      local axis = panel.axes[direction == "y" and layer.axis or direction]
      for i, column in ipairs(layer[direction] or {}) do
        local min, max, missing, negative = core.points_extent(layer.points, column, axis.log)
        axis.min = math.min(axis.min, min)
        axis.max = math.max(axis.max, max)
        axis.tight = axis.tight or layer.tight
        if direction == "y" and layer.shape == "bars" then
          axis.has_bars = true
        end
        if i == 1 then -- the point itself, and not the edge of its interval
          gaps = math.max(gaps, missing)
          dropped = math.max(dropped, negative)
        elseif layer.shape == "band" or layer.shape == "errorbars" then
          cut = math.max(cut, negative)
        end
      end
    end
  end
  counts.gaps = counts.gaps + gaps
  counts.dropped = counts.dropped + dropped
  counts.cut = counts.cut + math.max(cut - dropped, 0)
end

---@param axis lectern.AxisRequest
---@return boolean
function extent.is_empty(axis) return axis.min > axis.max end

---Warns of the points that are not drawn, and fails if that is all of them.
---@param panel lectern.Panel
---@param counts lectern.Unshown
---@param who string
function extent.report_missing(panel, counts, who)
  local axes, gaps, dropped = panel.axes, counts.gaps, counts.dropped
  local has_no_y = extent.is_empty(axes.y) and extent.is_empty(axes.y2)
  if extent.is_empty(axes.x) or has_no_y or (panel.surface and extent.is_empty(axes.z)) then
    local cause = ""
    if dropped > 0 then
      cause = ": a logarithmic axis shows only positive numbers"
    elseif gaps > 0 then
      cause = ": all are NaN or infinite"
    end
    check.fail(("%s: there are no points to draw%s"):format(who, cause))
  end
  if gaps > 0 then
    terminal.warn(("%s: left a gap for %s (NaN, infinite or missing)"):format(who, text.count(gaps, "point")))
  end
  if dropped > 0 then
    local points = text.count(dropped, "point")
    terminal.warn(("%s: left out %s at or below zero on a logarithmic axis"):format(who, points))
  end
  if counts.cut > 0 then
    local intervals = text.count(counts.cut, "interval reaches", "intervals reach")
    local advice = who == "frame:plot" and '; average = "median" suits such an axis' or ""
    terminal.warn(("%s: %s zero, and so the edge of a logarithmic axis%s"):format(who, intervals, advice))
  end
end

return extent
