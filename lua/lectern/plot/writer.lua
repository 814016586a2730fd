-- A gnuplot script under construction. It knows how a device measures and spells things.
local core = require("lectern.core")
local files = require("lectern.base.files")
local label = require("lectern.plot.label")
local lists = require("lectern.base.lists")
local spelling = require("lectern.plot.spelling")
local style = require("lectern.plot.style")

---@class lectern.Writer
---@field device lectern.Device
---@field page lectern.Page
---@field pieces string[]
---@field blocks integer how many data blocks it has
local Writer = {}
Writer.__index = Writer

local MIN_BINARY_POINTS = 5000 -- text costs gnuplot ten times as much

---@param device lectern.Device
---@param page lectern.Page
---@return lectern.Writer
function Writer.new(device, page)
  return setmetatable({ device = device, page = page, pieces = {}, blocks = 0 }, Writer)
end

---@param value string|number
---@return string|number
local function exact(value)
  if math.type(value) == "float" then
    ---@cast value number
    return (core.format_number(value):gsub("^%-?%d+$", "%0.0"))
  end
  return value
end

---Fills each %s, writing floats in full and so that gnuplot does not take them for integers.
---@param template string
---@param ... string|number
---@return string
function Writer.fill(template, ...) return template:format(table.unpack(lists.map({ ... }, exact))) end

---@param value number
---@return number
local function rounded(value) return math.floor(value * 1e5 + 0.5) / 1e5 end

---@param template string
---@param ... string|number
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

---@param styled boolean whether the text has italics, subscripts or superscripts
---@return lectern.Dialect dialect
---@return string keyword that tells gnuplot how to read it
function Writer:dialect(styled)
  if styled and not self.device.dialect then
    return "enhanced", "enhanced"
  end
  return self.device.dialect or "plain", "noenhanced"
end

---@param lines lectern.Line[]
---@param separator? string
---@return string quoted and followed by the word that says how to read it
function Writer:text(lines, separator)
  local dialect, keyword = self:dialect(spelling.is_styled(lines))
  return spelling.quote(spelling.spell(lines, dialect, separator)) .. " " .. keyword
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
  local rotation = angle and " rotate by " .. angle or ""
  local ink = color and " textcolor " .. Writer.color(color) or ""
  for i, line in ipairs(lines) do
    local rise = ((#lines + 1) / 2 - i) * label.LINE_HEIGHT
    local at = self:at(x - rise * math.sin(turn), y + rise * math.cos(turn))
    self:line("set label %s at %s %s front%s%s", self:text { line }, at, align, rotation, ink)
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
  local dash = "solid"
  if not weight and pen.dash ~= "solid" then
    local lengths = lists.map(
      style.DASHES[pen.dash],
      function(length) return exact(rounded(length * self.device.dash)) end
    )
    dash = ("(%s)"):format(table.concat(lengths, ","))
  end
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
  ---@cast columns integer
  if rows >= MIN_BINARY_POINTS and not layer.grid_width and not self.device.as_text then
    table.insert(inline, core.array_bytes(layer.points))
    return ("'-' binary record=(%d) format='%s'"):format(rows, ("%float64"):rep(columns))
  end
  local lines = files.to_string(function(output)
    local block = layer.grid_width or rows
    for first = 0, rows - 1, block do
      output:write_rows({ { core.reshape(layer.points, first * columns, block, columns), "\n" } }, " ")
      output:write(layer.grid_width and "\n\n" or "\n")
    end
  end)
  self.blocks = self.blocks + 1
  self:line("$data%s << END\n%sEND", self.blocks, lines)
  return "$data" .. self.blocks
end

return Writer
