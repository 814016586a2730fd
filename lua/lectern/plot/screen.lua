-- Figures on the screen: in a gnuplot window where there is one, and else in the terminal.
local core = require("lectern.core")
local devices = require("lectern.plot.devices")
local gnuplot = require("lectern.plot.gnuplot")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local script = require("lectern.plot.script")
local style = require("lectern.plot.style")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local screen = {}
local Live = {}
local class = public.class("live figure")

local WINDOW_SECONDS = 4 -- for a window to draw a figure, and as much again for each megabyte

local window_terminals ---@type string[]?

---The names of gnuplot's terminals for windows that may work here, the best first.
---@return string[]
local function find_windows()
  if not window_terminals then
    local display = (os.getenv("DISPLAY") or "") .. (os.getenv("WAYLAND_DISPLAY") or "")
    local usable = display ~= "" and core.terminal_size(terminal.OUTPUT)
    local known = usable and gnuplot.run('set print "-"; print GPVAL_TERMINALS\n') or ""
    window_terminals = lists.filter(
      { "qt", "wxt", "x11" },
      function(name) return known:find(" " .. name .. " ") end
    )
  end
  return window_terminals
end

---A heat map's layer with its cells cut up, since each is drawn as a single character.
---@param layer lectern.Layer
---@param columns integer
---@param rows integer
---@return lectern.Layer
local function in_small_cells(layer, columns, rows)
  local cells = layer.points:totable() -- each has left, right, low, high and value
  local across = 0 -- cells in a row
  while across < #cells and cells[across + 1][3] == cells[1][3] do
    across = across + 1
  end
  local wide = math.ceil(1.5 * columns / across)
  local tall = math.ceil(1.5 * rows * across / #cells)
  local pieces = {}
  for _, cell in ipairs(cells) do
    local left, right, low, high, value = table.unpack(cell)
    for i = 0, wide * tall - 1 do
      local x = left + (right - left) * (i % wide + 0.5) / wide
      local y = low + (high - low) * (i // wide + 0.5) / tall
      table.insert(pieces, { x, x, y, y, value })
    end
  end
  return lists.merge(layer, { points = core.array(pieces) })
end

---A figure drawn with characters, to fit the terminal.
---@param figure lectern.Figure
---@return string
function screen.characters(figure)
  local columns, rows = core.terminal_size(terminal.OUTPUT)
  columns = math.max(math.min((columns or 80) - 1, 110), 40)
  rows = math.max(math.min((rows or 26) - 3, 28), 12)
  local colour = terminal.painter(terminal.OUTPUT)("red", "") ~= ""
  -- The ticks are chosen for a page whose font is a character.
  local page = lists.merge(figure._page, { width = 0.64 * columns, height = 1.25 * rows, font_size = 1 })
  return table.concat(lists.map(figure._panels, function(panel)
    local z = panel.axes.z
    local scale = "" -- stands in for a colour bar
    local layers = lists.map(panel.layers, function(layer)
      if layer.shape ~= "cells" or z.min > z.max then
        return layer
      end
      local from, to = text.plain(z.from or z.min, 3), text.plain(z.to or z.max, 3)
      scale = ("%s %s %s\n"):format(from, style.SHADES, to)
      return in_small_cells(layer, columns, rows)
    end)
    local alone = {
      _panels = { lists.merge(panel, { layers = layers }) },
      _columns = 1,
      _shared = {},
      _title = {},
      _page = page,
    }
    local drawn = gnuplot.run(script(alone, devices.characters(columns, rows, colour)))
    return drawn:gsub("\f", ""):gsub(" +\n", "\n"):gsub("^\n+", ""):gsub("%s*$", "\n") .. scale
  end))
end

---@class lectern.Live
---@field _window? lectern.Process
---@field _lines integer on the terminal, of the last drawing
---@field _due number the earliest time for the next drawing
---@field _pending? lectern.Figure|(fun(): lectern.Figure) what is still to be drawn

---Has the window draw a script, and waits until it has.
---@param self lectern.Live
---@param source string
---@return string? problem
local function draw_in_window(self, source)
  local window = self._window or assert(core.spawn({ "gnuplot", "-d" }, gnuplot.ENVIRONMENT))

  self._window = nil -- if Ctrl-C comes in mid-script, the window is of no further use
  local output, errors, alive = window:exchange(source .. 'set print "-"; print "drawn"\n', true)
  self._window = window
  local deadline = core.now() + WINDOW_SECONDS * (1 + #source / 1e6)
  local complaints = table.concat(errors)
  while not output[1] and alive and core.now() < deadline do
    core.await({ window }, 0.05)
    output, errors, alive = window:exchange("\n", true)
    complaints = complaints .. table.concat(errors)
  end
  if output[1] and not complaints:find("open display") then -- x11 goes on without one
    return nil
  end
  window:close()
  self._window = nil
  return complaints:match("%S[^\n]*") or "it does not answer"
end

---@param self lectern.Live
---@param figure lectern.Figure
local function draw(self, figure)
  local names = find_windows()
  while names[1] do
    local was_open = self._window ~= nil
    local problem = draw_in_window(self, script(figure, devices.window(names[1])))
    if not problem then
      return
    elseif not was_open then
      terminal.warn(("gnuplot cannot open a %s window: %s"):format(table.remove(names, 1), problem))
    end
  end
  local drawn = screen.characters(figure)
  local erase = self._lines > 0 and ("\r\27[%dA\27[J"):format(self._lines) or ""
  self._lines = select(2, drawn:gsub("\n", ""))
  io.stdout:write(erase, drawn)
  io.stdout:flush()
end

---@param figure lectern.Figure|fun(): lectern.Figure
---@return lectern.Figure
local function resolve(figure)
  if type(figure) == "function" then
    figure = figure()
  end
  return public.check(figure, public.class("figure"), "live:update: the figure")
end

---@param self lectern.Live
---@param figure lectern.Figure|fun(): lectern.Figure
function Live.update(self, figure)
  self._pending = figure
  local started = core.now()
  if started >= self._due and core.terminal_size(terminal.OUTPUT) then
    self._pending = nil
    draw(self, resolve(figure))
    -- Drawing gets a fifth of the time, but a window that was slow to open must not stand still.
    self._due = core.now() + math.min(math.max(4 * (core.now() - started), 0.1), 2)
  end
end

---@param self lectern.Live
---@param problem? unknown the error that is closing it
local function close(self, problem)
  local pending = self._pending
  self._pending = nil
  if pending and not problem then
    draw(self, resolve(pending))
  end
  if self._window then
    self._window:exchange("pause mouse close\n", true)
    self._window:release()
  end
  self._window = nil
  self._lines = 0
end

---@param self lectern.Live
function Live.close(self) close(self) end

public.methods(class, Live)
class.__close = close
screen.class = class

---@return lectern.Live
function screen.live() return setmetatable({ _lines = 0, _due = 0 }, class) end

---@param figure lectern.Figure
---@param where? "terminal"
function screen.show(figure, where)
  if where ~= nil then
    core.check.choice(where, "figure:show: the place", { "terminal" })
    io.stdout:write(screen.characters(figure))
    return
  end
  local live = screen.live()
  live._pending = figure
  Live.close(live)
end

return screen
