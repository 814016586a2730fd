-- Messages, colour and progress bars. All but results goes to standard error.
local core = require("lectern.core")
local text = require("lectern.base.text")

local terminal = { INPUT = 0, OUTPUT = 1, ERRORS = 2 }

local CLEAR_LINE = "\r\27[K"
local STYLES = { bold = 1, faint = 2, red = 31, green = 32, yellow = 33, cyan = 36 }
local bar_on_screen = false
local bars_allowed = true

---Whether a descriptor is a terminal that understands escape codes.
---@param descriptor integer
---@return boolean
local function takes_escapes(descriptor)
  return core.terminal_size(descriptor) ~= nil and os.getenv("TERM") ~= "dumb"
end

---A function that styles text if the descriptor shows colour, and else leaves it alone.
---@param descriptor integer
---@return fun(style: string, words: string): string
function terminal.painter(descriptor)
  local colour = takes_escapes(descriptor) and (os.getenv("NO_COLOR") or "") == ""
  return function(style, words) return colour and ("\27[%dm%s\27[0m"):format(STYLES[style], words) or words end
end

---@param message string
function terminal.note(message)
  io.stdout:flush()
  io.stderr:write((bar_on_screen and CLEAR_LINE or "") .. "lectern: " .. message .. "\n")
end

---@param message string
function terminal.warn(message)
  terminal.note(terminal.painter(terminal.ERRORS)("yellow", "warning: ") .. message)
end

---@class lectern.Progress
---@field private total integer
---@field private unit string
---@field private first integer what was done before the clock started
---@field private started number
---@field private due number when to draw it next
local Progress = {}
Progress.__index = Progress

---@param done integer
function Progress:show(done)
  local now = core.now()
  if now < self.due then
    return
  end
  self.due = now + 0.09
  local words = ("%3d%%  %d/%d %s"):format(100 * (done / self.total) // 1, done, self.total, self.unit)
  if done > self.first then
    local left = (now - self.started) * (self.total - done) / (done - self.first)
    words = ("%s, %s left"):format(words, text.duration(left))
  end
  local columns = core.terminal_size(terminal.ERRORS) or 80
  local width = math.max(math.min(30, columns - #words - 4), 0)
  local full = math.floor(width * (done / self.total))
  local line = ("[%s%s] %s"):format(("#"):rep(full), ("."):rep(width - full), words)
  bar_on_screen = true -- first, as Ctrl-C may come straight after the bar is written
  -- The cursor goes back to the margin, so that anything printed meanwhile starts there.
  io.stderr:write(CLEAR_LINE .. line:sub(1, columns - 1) .. "\r")
end

function Progress.__close()
  if bar_on_screen then
    io.stderr:write(CLEAR_LINE)
  end
  bar_on_screen = false
end

---For a process whose parent shows the progress.
function terminal.forbid_bars() bars_allowed = false end

---A bar with the time left, which appears once the job has taken a while and goes when closed.
---There is none off a terminal.
---@param total integer
---@param unit string
---@param first? integer
---@return lectern.Progress?
function terminal.progress(total, unit, first)
  if not (bars_allowed and takes_escapes(terminal.ERRORS)) then
    return nil
  end
  local now = core.now()
  local bar = { total = total, unit = unit, first = first or 0, started = now, due = now + 0.3 }
  return setmetatable(bar, Progress)
end

return terminal
