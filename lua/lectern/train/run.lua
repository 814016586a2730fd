-- trainer:run. Turns its options into a plan, which C carries out.
local Judge = require("lectern.train.rule_state")
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local settings = require("lectern.base.settings")
local terminal = require("lectern.base.terminal")

local check = core.check
local run = {}

---For each trainer, what gives the history of its latest run.
---@type table<lectern.Trainer, fun(): lectern.Frame>
local latest = setmetatable({}, { __mode = "k" })

local OPTIONS = { "updates", "epochs", "watch", "measure", "at", "every", "monitor", "stop", "live" }
local MOST_UPDATES = 1 << 53
local POINTS_ON_A_STREAM = 100
local MOST_PLANNED_ROWS = 100000

---Sets the plan's `last`, `at` and `every`, all in updates.
---@param plan table
---@param trainer lectern.Trainer
---@param options lectern.RunOptions
---@param measured boolean whether anything is measured on the way
local function schedule(plan, trainer, options, measured)
  local data = trainer.data
  local epoch = public.is(data, core.classes.dataset) and #data
  if (options.updates == nil) == (options.epochs == nil) then
    check.fail("trainer:run: give either updates or epochs")
  elseif options.epochs and not epoch then
    check.fail("trainer:run: a teacher's stream has no epochs; give updates")
  elseif options.at and options.every then
    check.fail("trainer:run: give either at or every")
  end
  local name = options.epochs ~= nil and "epochs" or "updates"
  local unit = name == "epochs" and epoch or 1
  local most = MOST_UPDATES // unit
  local length = check.count(options[name], "trainer:run: " .. name, 0, most) * unit
  plan.last, plan.at, plan.every = trainer.updates + length, {}, 0
  if options.at ~= nil then
    local times = {}
    for _, time in ipairs(check.list(options.at, "trainer:run: at", "a list of counts")) do
      times[check.count(time, "trainer:run: each of at", 0, most) * unit] = true
    end
    plan.at = lists.keys(times)
    if length > 0 and (plan.at[#plan.at] or math.huge) < trainer.updates then
      local message = "trainer:run: at counts from the trainer's start, and it is past them all, at %s %s"
      terminal.warn(message:format(trainer.updates // unit, name))
    end
  elseif options.every ~= nil then
    plan.every = check.count(options.every, "trainer:run: every", 1, most) * unit
  elseif measured and length > 0 then
    plan.every = epoch or math.max(length // POINTS_ON_A_STREAM, 1)
  else
    plan.at = { plan.last }
  end
end

---The history's columns, and the probes that fill all but the first two.
---@param trainer lectern.Trainer
---@param options lectern.RunOptions
---@return string[] names
---@return any[] probes each a monitor, or a pair of a name and a dataset
local function choose_probes(trainer, options)
  local watch, names, probes = options.watch or {}, { "updates", "epoch" }, {}
  if type(watch) ~= "table" then
    check.expected(watch, "trainer:run: watch", "a table of named datasets, such as {test = data}")
  elseif watch[1] ~= nil then
    check.fail("trainer:run: each dataset in watch needs a name, as in {test = data}")
  end
  local function add_monitor(monitor)
    if not public.is(monitor, core.classes.monitor) then
      check.expected(monitor, "trainer:run: monitor", "a monitor, or a list of them")
    elseif monitor.network ~= trainer.network then
      check.fail("trainer:run: the monitor watches another network than the one in training")
    end
    names, probes[#probes + 1] = lists.join(names, monitor.names), monitor
  end
  for _, name in ipairs(lists.keys(watch)) do
    names[#names + 1] = check.string(name, "trainer:run: a name in watch")
    probes[#probes + 1] = { name, watch[name] }
  end
  for _, monitor in ipairs(lists.of(options.monitor)) do
    add_monitor(monitor)
  end

  local needs = Judge.needs[options.stop] ---@type table?
  if needs and public.is(trainer.data, core.classes.dataset) then
    if needs.train and not lists.positions(names)["train"] then
      names[#names + 1], probes[#probes + 1] = "train", { "train", trainer.data }
    end
    if needs.rho and not lists.positions(names)["rho"] then
      add_monitor(core.rho_monitor(trainer.network, trainer.data))
    end
  end
  local positions = lists.positions(names)
  for i, name in ipairs(names) do
    if positions[name] ~= i then
      check.fail(("trainer:run: the history would have two columns named %q"):format(name))
    end
  end
  return names, probes
end

---The times after `now` at which a plan would have measured; of very many, the first and the last.
---@param plan table
---@param now integer
---@return integer[]
local function remaining_times(plan, now)
  local times = lists.filter(plan.at, function(time) return time > now and time <= plan.last end)
  if plan.every > 0 and now < plan.last then
    for i = 1, math.min((plan.last - 1) // plan.every - now // plan.every, MOST_PLANNED_ROWS) do
      times[i] = (now // plan.every + i) * plan.every
    end
    times[#times + 1] = plan.last
  end
  return times
end

---Ends the history with a row of NaN, and makes sure that someone hears of it. In a sweep the later
---rows follow too, so that choosing the runs' results at one time does not leave this one out.
---@param trainer lectern.Trainer
---@param plan table
---@param names string[]
---@param rows integer so far
---@return integer rows
local function report_divergence(trainer, plan, names, rows)
  local columns, epoch = plan.columns, public.is(trainer.data, core.classes.dataset) and #trainer.data
  local later = settings.in_cell and remaining_times(plan, trainer.updates) or {}
  for _, time in ipairs(lists.join({ trainer.updates }, later)) do
    rows = rows + 1
    for c, column in ipairs(columns) do
      column[rows] = (names[c] ~= "zone" or type(column[1]) == "number") and 0 / 0 or nil
    end
    columns[1][rows], columns[2][rows] = time, epoch and (math.tointeger(time / epoch) or time / epoch) or 0
  end

  settings.divergences = settings.divergences + 1
  if not settings.in_cell then
    local message = "training diverged at update %d; try a smaller rate, or scale the data"
    terminal.warn(message:format(trainer.updates))
  end
  return rows
end

---Says why ρ is NaN, if it is. That does not end the run, as measuring must not change one.
---@param rho number[]
---@param rows integer
local function report_undefined_rho(rho, rows)
  for row = 1, rows do
    if rho[row] ~= rho[row] then
      local advice = 'give the network output = "logistic"'
      return terminal.warn(
        ("ρ is NaN where the mean output M is not positive, first in row %d; %s"):format(row, advice)
      )
    end
  end
end

---Makes the live figure of a history. It shows at most a few hundred of its rows.
---@param history lectern.Frame
---@param options lectern.RunOptions
---@return lectern.Figure
local function live_figure(history, options)
  local rows = {}
  for row = #history, 1, -math.ceil(#history / 400) do
    table.insert(rows, 1, row)
  end
  local x, watched = options.epochs and "epoch" or "updates", lists.keys(options.watch or {})
  local defaults =
    { x = x, y = watched[1] and watched, ylabel = watched[1] and (options.measure or "rms") .. " error" }
  return frame.take(history, rows):plot(lists.merge(defaults, options.live == true and {} or options.live))
end

---@param trainer lectern.Trainer
---@param options lectern.RunOptions
---@return lectern.Frame history
---@return string ending
function run.run(trainer, options)
  check.options(options, "trainer:run", OPTIONS)
  local names, probes = choose_probes(trainer, options)
  local plan = { probes = probes, width = #names, measure = options.measure or "rms", columns = {} }
  schedule(plan, trainer, options, #probes > 0 or options.stop ~= nil)
  local first = trainer.updates
  plan.expected_rows = options.stop and 0
    or math.min(plan.every > 0 and (plan.last - first) // plan.every + 1 or #plan.at, MOST_PLANNED_ROWS)

  local columns -- by name, once C has made them
  local function history(rows)
    if not columns then
      columns = {}
      for i, name in ipairs(names) do
        columns[name] = plan.columns[i] or {}
      end
    end
    return frame.of_columns(names, columns, rows, { measure = plan.measure })
  end

  latest[trainer] = function() return history(plan.columns[1] and #plan.columns[1] or 0) end

  local judge = options.stop ~= nil
    and Judge.new(options.stop, "trainer:run: stop", names, plan.measure, trainer)
  plan.on_row = judge and function(row) return judge:consider(columns or history(row)._columns, row) end
    or nil

  if options.live and (type(options.live) ~= "table" and options.live ~= true or not probes[1]) then
    check.expected(
      options.live,
      "trainer:run: live",
      "true or options of frame:plot, with something to watch"
    )
  end
  local live <close> = options.live and require("lectern.plot.screen").live() or nil
  local progress <close> = not live and terminal.progress(plan.last - first, "updates") or nil
  local function show(rows)
    if progress then
      progress:show(trainer.updates - first)
    elseif live and rows > 1 then
      live:update(function() return live_figure(history(rows), options) end)
    end
  end
  plan.on_progress = (progress or live) and function() show(#plan.columns[1]) end

  local rows, ending = core.execute(trainer, plan)
  if live then
    show(rows)
  end
  if ending == "diverged" then
    rows = report_divergence(trainer, plan, names, rows)
  elseif lists.positions(names)["rho_unsigned"] then
    report_undefined_rho(history(rows)._columns.rho, rows)
  end
  return history(rows), judge and judge:conclude() or ending
end

---@param trainer lectern.Trainer
---@return lectern.Frame?
function run.history(trainer) return latest[trainer] and latest[trainer]() end

return run
