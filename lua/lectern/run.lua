-- trainer:run. Turns its options into a plan, which C carries out.
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.lists")
local public = require("lectern.public")
local settings = require("lectern.settings")
local terminal = require("lectern.terminal")

local check = core.check

local OPTIONS = { "updates", "epochs", "watch", "measure", "at", "every" }
local MOST_UPDATES = 1 << 53
local POINTS_ON_A_STREAM = 100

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
  elseif options.every ~= nil then
    plan.every = check.count(options.every, "trainer:run: every", 1, most) * unit
  elseif measured and length > 0 then
    plan.every = epoch or math.max(length // POINTS_ON_A_STREAM, 1)
  else
    plan.at = { plan.last }
  end
end

---@param watch any
---@return [string, lectern.Dataset][]
local function watched_sets(watch)
  if watch ~= nil and (type(watch) ~= "table" or watch[1] ~= nil) then
    check.expected(watch, "trainer:run: watch", "a table of named datasets, such as {test = data}")
  end
  return lists.map(lists.keys(watch or {}), function(name)
    return { check.string(name, "trainer:run: a name in watch"), watch[name] }
  end)
end

---Ends the history with a row of NaN, and makes sure that someone hears of it.
---@param trainer lectern.Trainer
---@param columns any[][]
---@param row integer
local function report_divergence(trainer, columns, row)
  for _, column in ipairs(columns) do
    column[row] = 0 / 0
  end
  columns[1][row], columns[2][row] = trainer.updates, trainer.epoch
  settings.divergences = settings.divergences + 1
  if not settings.in_cell then
    terminal.warn(
      ("training diverged at update %d; try a smaller rate, or scale the data"):format(trainer.updates)
    )
  end
end

---@param trainer lectern.Trainer
---@param options lectern.RunOptions
---@return lectern.Frame history
---@return string ending
return function(trainer, options)
  check.options(options, "trainer:run", OPTIONS)
  local plan = { watch = watched_sets(options.watch), measure = options.measure or "rms", columns = {} }
  schedule(plan, trainer, options, #plan.watch > 0)

  local names, columns = { "updates", "epoch" }, {}
  for _, pair in ipairs(plan.watch) do
    names[#names + 1] = pair[1]
  end
  for i, name in ipairs(names) do
    if columns[name] then
      check.fail(("trainer:run: the history already has a column %q; watch under another name"):format(name))
    end
    columns[name] = {}
    plan.columns[i] = columns[name]
  end

  local first = trainer.updates
  local progress <close> = terminal.progress(plan.last - first, "updates")
  plan.on_progress = progress and function()
    progress:show(trainer.updates - first)
  end
  local rows, ending = core.execute(trainer, plan)
  if ending == "diverged" then
    rows = rows + 1
    report_divergence(trainer, plan.columns, rows)
  end
  return frame.of_columns(names, columns, rows), ending
end
