-- gnuplot's terminals, each scaled so that a figure comes out the same in all of them: text at the
-- page's font size, and lines an eighth of that wide.
local Writer = require("lectern.plot.writer")
local lists = require("lectern.base.lists")

local fill = Writer.fill

---@class lectern.Device
---@field terminal fun(page: lectern.Page): string
---@field dash number the factors that bring dashes, markers and ticks to size
---@field marker number
---@field tick number
---@field dialect? lectern.Dialect for all text, if it lacks gnuplot's enhanced text
---@field opaque? boolean whether transparency would turn the page into a raster
---@field characters? boolean whether it draws with text
---@field as_text? boolean whether all points must be written as text
---@field finish? fun(output: string): string corrects what gnuplot wrote

---@param name string with its own options
---@param line number the terminal's line width for one point
---@param dash number and its dash length
---@return fun(page: lectern.Page): string
local function cairo(name, line, dash)
  return function(page)
    local template =
      '%s size %sin,%sin font "%s,%s" fontscale 0.75 linewidth %s dashlength %s rounded background "#ffffff"'
    local scale = page.font_size / 8
    -- A hundredth of a point keeps gnuplot from rounding the size down.
    local width, height = (page.width + 0.01) / 72, (page.height + 0.01) / 72
    return fill(template, name, width, height, page.font, page.font_size, line * scale, dash * scale)
  end
end

---@param name string
---@param dpi? number
---@return fun(page: lectern.Page): string
local function pixels(name, dpi)
  return function(page)
    local scale = (dpi or page.dpi) / 72
    local width, height = math.floor(page.width * scale + 0.5), math.floor(page.height * scale + 0.5)
    local template = '%s enhanced size %s,%s font "%s,%s" linewidth %s'
    local font_size = page.font_size * scale * 0.75
    local terminal = fill(template, name, width, height, page.font, font_size, page.font_size / 8 * scale)
    if name ~= "pngcairo" then
      return terminal
    end
    return fill("%s pointscale %s dashlength %s rounded", terminal, scale, 0.55 * scale * page.font_size / 8)
  end
end

---@type table<string, lectern.Device>
local devices = {
  pdf = { terminal = cairo("pdfcairo enhanced", 2, 2), dash = 1.8, marker = 0.5, tick = 0.5 },
  png = { terminal = pixels("pngcairo"), dash = 1.8, marker = 0.45, tick = 0.5 },
  svg = {
    terminal = function(page)
      local template = 'svg enhanced size %s,%s font "%s,%s" linewidth %s rounded background "#ffffff"'
      return fill(template, page.width, page.height, page.font, page.font_size, page.font_size / 8)
    end,
    dash = 2,
    marker = 0.45,
    tick = 0.35,
    finish = function(output)
      return (output:gsub('width="(%d+)" height="(%d+)"', 'width="%1pt" height="%2pt"', 1))
    end,
  },
}
devices.eps = lists.merge(devices.pdf, { terminal = cairo("epscairo enhanced", 4, 2), opaque = true })
devices.tex =
  lists.merge(devices.pdf, { terminal = cairo("cairolatex pdf colortext", 4, 2), dialect = "latex" })

---@param name string
---@return lectern.Device
local function window(name) return lists.merge(devices.png, { terminal = pixels(name, 200), as_text = true }) end

---@param columns integer
---@param rows integer
---@param colour boolean
---@return lectern.Device
local function characters(columns, rows, colour)
  local function terminal()
    return ("dumb noenhanced nofeed size %d,%d %s"):format(columns, rows, colour and "ansi" or "mono")
  end
  return { terminal = terminal, characters = true, dialect = "plain", dash = 1, marker = 1, tick = 1 }
end

return { files = devices, window = window, characters = characters }
