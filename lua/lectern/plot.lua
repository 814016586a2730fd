-- Figures: one or more panels on a page.
local check = require("lectern.core").check
local gnuplot = require("lectern.plot.gnuplot")
local label = require("lectern.plot.label")
local lists = require("lectern.base.lists")
local panel = require("lectern.plot.panel")
local public = require("lectern.base.public")
local style = require("lectern.plot.style")
local text = require("lectern.base.text")

local plot, Figure = {}, {}
plot.class = public.class("figure")
plot.OPTIONS = lists.join(panel.OPTIONS, style.PAGE_OPTIONS)

---@class lectern.Figure
---@field _panels lectern.Panel[]
---@field _columns integer
---@field _shared table<string, boolean>
---@field _tagged? boolean
---@field _title lectern.Line[]
---@field _page lectern.Page

---@param value any
---@param what string
---@return lectern.Figure
function plot.check(value, what) return public.check(value, plot.class, what) end

---@param options lectern.PlotOptions
---@param who string
---@return lectern.Figure
function plot.make(options, who)
  local fields = { _panels = { panel.new(options, who) }, _columns = 1, _shared = {}, _title = {} }
  fields._page = style.page(options, 1, 1, who)
  return setmetatable(fields, plot.class)
end

---@param options lectern.PlotOptions
---@return lectern.Figure
function plot.new(options)
  if type(options) == "table" and options[1] == nil and rawget(options, "y") ~= nil then
    check.fail("plot: each series needs braces of its own, as in lectern.plot { {x = xs, y = ys} }")
  end
  return plot.make(check.options(options, "plot", plot.OPTIONS, true), "plot")
end

---@param options lectern.PanelsOptions
---@return lectern.Figure
function plot.panels(options)
  check.options(
    options,
    "panels",
    lists.join({ "columns", "share", "tags", "title" }, style.PAGE_OPTIONS),
    true
  )
  local panels = {}
  for i = 1, math.max(#options, 1) do
    panels = lists.join(panels, plot.check(options[i], ("panels: panel %d"):format(i))._panels)
  end
  local columns =
    check.count(options.columns or #panels == 4 and 2 or math.min(#panels, 3), "panels: columns")
  columns = math.min(columns, #panels)
  local share = check.choice(options.share or "none", "panels: share", { "none", "x", "y", "xy" })
  return setmetatable({
    _panels = panels,
    _columns = columns,
    _shared = { x = share:find("x") ~= nil, y = share:find("y") ~= nil },
    _tagged = options.tags == nil and #panels > 1
      or options.tags ~= nil and check.boolean(options.tags, "panels: tags"),
    _title = label.lines(options.title, "panels: title"),
    _page = style.page(options, math.ceil(#panels / columns), columns, "panels"),
  }, plot.class)
end

---@param self lectern.Figure
---@param ... string
function Figure.save(self, ...)
  for i = 1, math.max(select("#", ...), 1) do
    gnuplot.save(self, (select(i, ...)))
  end
end

---@param self lectern.Figure
---@param format? string
---@return string
function Figure.script(self, format)
  return gnuplot.script(
    self,
    check.choice(format or "pdf", "figure:script: the format", { "pdf", "png", "svg", "eps" })
  )
end

Figure.show = public.on_demand("lectern.plot.screen", "show")

---@param self lectern.Figure
---@return string
function plot.class.__tostring(self)
  local page, mm = self._page, 25.4 / 72
  return ("figure of %s, %.0f × %.0f mm"):format(
    text.count(#self._panels, "panel"),
    page.width * mm,
    page.height * mm
  )
end

public.methods(plot.class, Figure)

return plot
