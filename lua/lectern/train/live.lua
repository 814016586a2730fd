-- The figure that trainer:run { live = true } draws as a history grows.
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")

local check = core.check
local live = {}

local LIVE_ROWS = 400

---The live figure of a history, from a few hundred of its rows.
---@param history lectern.Frame
---@param options lectern.RunOptions
---@param recorder lectern.Recorder
---@return lectern.Figure
function live.figure(history, options, recorder)
  local rows = lists.sorted(lists.range(#history, 1, -math.ceil(#history / LIVE_ROWS)))
  local plot_options = { x = options.epochs and "epoch" or "updates" }
  if recorder.watched[1] then
    local labels = lists.map(
      lists.of(options.measure or "rms"),
      function(name) return core.measures[name].label end
    )
    plot_options.y = lists.filter(
      recorder.watched,
      function(name) return type(history[1][name]) == "number" end
    )
    plot_options.ylabel = not recorder.observers and table.concat(labels, ", ") or nil
  end
  if options.live ~= true then
    if options.live.y then -- the label is for the default columns
      plot_options.ylabel = nil
    end
    plot_options = lists.merge(plot_options, options.live --[[@as table]])
  end
  return require("lectern.plot.from_frame")(frame.take(history, rows), plot_options)
end

---@param options lectern.RunOptions
---@param recorder lectern.Recorder
---@return lectern.Live
function live.open(options, recorder)
  local is_table = type(options.live) == "table" and not getmetatable(options.live)
  if (options.live ~= true and not is_table) or not recorder.names[3] then
    check.expected(
      options.live,
      "trainer:run: live",
      "true or options of frame:plot, with something to watch"
    )
  end
  -- A figure of made-up rows shows any mistake in the options now, rather than after the work.
  local columns = {}
  for _, name in ipairs(recorder.names) do
    columns[name] = { 1, 2 }
  end
  live.figure(frame.of_columns(recorder.names, columns, 2), options, recorder)
  return require("lectern.plot.screen").live()
end

return live
