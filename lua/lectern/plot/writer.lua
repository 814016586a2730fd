-- A gnuplot script under construction. It knows how a device measures and spells things.
local core = require("lectern.core")
local files = require("lectern.base.files")
local label = require("lectern.plot.label")
local lists = require("lectern.base.lists")
local style = require("lectern.plot.style")

---@class lectern.Writer
---@field device lectern.Device
---@field page lectern.Page
---@field pieces string[]
---@field blocks integer
local Writer = {}
Writer.__index = Writer

local BINARY_FROM = 5000 -- points; text costs gnuplot ten times as much

---@param device lectern.Device
---@param page lectern.Page
---@return lectern.Writer
function Writer.new(device, page)
  return setmetatable({ device = device, page = page, pieces = {}, blocks = 0 }, Writer)
end

---Fills each %s, writing floats in full and so that gnuplot does not take them for integers.
---@param template string
---@param ... any
---@return string
function Writer.fill(template, ...)
  return template:format(
    table.unpack(
      lists.map(
        { ... },
        function(value)
          return math.type(value) == "float" and core.format_number(value):gsub("^%-?%d+$", "%0.0") or value
        end
      )
    )
  )
end

---@param value number
---@return number
local function rounded(value) return math.floor(value * 1e5 + 0.5) / 1e5 end

---@param template string
---@param ... any
function Writer:line(template, ...) self.pieces[#self.pieces + 1] = Writer.fill(template, ...) .. "\n" end

---A place on the page, from font sizes.
---@param x number
---@param y number
---@return string
function Writer:at(x, y) return Writer.fill("screen %s, screen %s", self:shares(x, y)) end

---@param x number
---@param y number
---@return number x as a share of the page
---@return number y
function Writer:shares(x, y)
  local page = self.page
  return rounded(x * page.font_size / page.width), rounded(y * page.font_size / page.height)
end

---@param lines lectern.Line[]
---@param separator? string
---@return string quoted and followed by the word that says how to read it
function Writer:text(lines, separator)
  local dialect = self.device.dialect or label.is_styled(lines) and "enhanced" or "plain"
  return label.quote(label.spell(lines, dialect, separator))
    .. (dialect == "enhanced" and " enhanced" or " noenhanced")
end

---Sets lines of text around a point: centred on it from top to bottom, before any turning.
---@param lines lectern.Line[]
---@param x number
---@param y number
---@param align string
---@param angle? number in degrees
---@param color? integer
function Writer:label(lines, x, y, align, angle, color)
  local turn = math.rad(angle or 0)
  for i, line in ipairs(lines) do
    local rise = ((#lines + 1) / 2 - i) * label.LINE_HEIGHT + (self.device.text_rise or 0)
    local at = self:at(x - rise * math.sin(turn), y + rise * math.cos(turn))
    local extras = (angle and " rotate by " .. angle or "")
      .. (color and " textcolor " .. Writer.color(color) or "")
    self:line("set label %s at %s %s front%s", self:text { line }, at, align, extras)
  end
end

---@param color integer
---@return string
function Writer.color(color) return ('rgb "#%06x"'):format(color) end

---@param pen lectern.Pen
---@param weight? number times the pen's width, for a line that is solid whatever the pen
---@return string
function Writer:stroke(pen, weight)
  if self.device.characters then
    return "linetype " .. pen.number
  end
  local dashes = lists.map(
    weight and {} or style.DASHES[pen.dash],
    function(length) return Writer.fill("%s", rounded(length * self.device.dash)) end
  )
  local dash = dashes[1] and ("(%s)"):format(table.concat(dashes, ",")) or "solid"
  return Writer.fill(
    "linecolor %s linewidth %s dashtype %s",
    Writer.color(pen.color),
    rounded(pen.width * (weight or 1)),
    dash
  )
end

---@param pen lectern.Pen
---@param size? number
---@return string
function Writer:marker(pen, size)
  if self.device.characters then
    return "pointtype " .. pen.number
  end
  local scale = self.device.marker * self.page.font_size / 8
  return Writer.fill(
    "pointtype %s pointsize %s",
    style.MARKERS[pen.marker],
    rounded(pen.size * (size or 1) * scale)
  )
end

---A tint of a colour: see-through where the device can do that without a raster.
---@param color integer
---@param strength number
---@return string
function Writer:tint(color, strength)
  if self.device.opaque then
    return ("fillcolor %s fillstyle solid 1 noborder"):format(
      Writer.color(style.blend(0xFFFFFF, color, strength))
    )
  end
  return Writer.fill("fillcolor %s fillstyle transparent solid %s noborder", Writer.color(color), strength)
end

---Makes a layer's points available to a plot command.
---@param layer lectern.Layer
---@param inline string[] gains any bytes that must follow that command
---@return string source
function Writer:source(layer, inline)
  local rows, columns = layer.points:shape()
  if rows >= BINARY_FROM and not layer.block and not self.device.as_text then
    table.insert(inline, core.array_bytes(layer.points))
    return ("'-' binary record=(%d) format='%s'"):format(rows, ("%float64"):rep(columns))
  end
  local lines = files.to_string(function(output)
    local block = layer.block or rows
    for first = 0, rows - 1, block do
      output:write_rows({ { core.reshape(layer.points, first * columns, block, columns), "\n" } }, " ")
      output:write(layer.block and "\n\n" or "\n")
    end
  end)
  self.blocks = self.blocks + 1
  self:line("$data%s << END\n%sEND", self.blocks, lines)
  return "$data" .. self.blocks
end

return Writer
