-- trainer:run. It turns the options into a job, and advances that until it ends or a rule stops it.
local Recorder = require("lectern.train.recorder")
local core = require("lectern.core")
local divergence = require("lectern.train.divergence")
local lists = require("lectern.base.lists")
local measures = require("lectern.frame.measures")
local public = require("lectern.base.public")
local terminal = require("lectern.base.terminal")

local check = core.check
local run = {}

run.OPTIONS = { "updates", "epochs", "watch", "measure", "at", "every", "monitor", "stop", "live" }
local MAX_UPDATES = 1 << 53
local POINTS_ON_A_STREAM = 100

---@param trainer lectern.Trainer
---@param options lectern.RunOptions
---@param measured boolean whether anything is measured on the way
---@return integer last the update at which to end
---@return integer|integer[] times in updates: the interval between measurements, or a list of them
local function schedule(trainer, options, measured)
  local first, epoch = trainer.updates, trainer.updates_per_epoch
  if (options.updates == nil) == (options.epochs == nil) then
    check.fail("trainer:run: give either updates or epochs")
  elseif options.epochs and not epoch then
    check.fail("trainer:run: a teacher's stream has no epochs; give updates")
  elseif options.at and options.every then
    check.fail("trainer:run: give either at or every")
  end
  local name, unit = "updates", 1
  if options.epochs ~= nil then
    name, unit = "epochs", epoch or 1
  end
  local max_count = MAX_UPDATES // unit
  local length = check.count(options[name], "trainer:run: " .. name, 0, max_count) * unit
  local last = first + length
  if options.at ~= nil then
    local times = {}
    for _, time in ipairs(check.list(options.at, "trainer:run: at", "a list of counts")) do
      times[check.count(time, "trainer:run: each of at", 0, max_count) * unit] = true
    end
    times = lists.keys(times)
    if length > 0 and (times[#times] or math.huge) < first then
      local message = "trainer:run: at counts from the trainer's start, and it is past them all, at %s %s"
      terminal.warn(message:format(first // unit, name))
    end
    return last, times
  elseif options.every ~= nil then
    return last, check.count(options.every, "trainer:run: every", 1, max_count) * unit
  elseif measured and length > 0 then
    return last, epoch or math.max(length // POINTS_ON_A_STREAM, 1)
  end
  return last, { last }
end

---@param watch any
---@return string[] names
local function watched_names(watch)
  if watch == nil then
    return {}
  elseif type(watch) ~= "table" then
    check.expected(
      watch,
      "trainer:run: watch",
      "a table of named datasets or functions, such as {test = data}"
    )
  elseif watch[1] ~= nil then
    check.fail("trainer:run: each dataset or function in watch needs a name, as in {test = data}")
  end
  return lists.keys(watch)
end

---@param measure any
---@return string|string[]
local function checked_measure(measure)
  if measure == nil then
    return "rms"
  elseif type(measure) ~= "table" then
    return check.choice(measure, "trainer:run: measure", measures.NAMES)
  end
  local list = check.list(measure, "trainer:run: measure", "a measure, or a list of them")
  local chosen = {}
  for i = 1, #lists.keys(list) do
    chosen[i] = check.choice(list[i], "trainer:run: each measure", measures.NAMES)
    if lists.positions(chosen)[chosen[i]] < i then
      check.fail(("trainer:run: measure has %q twice"):format(chosen[i]))
    end
  end
  return chosen
end

---@param trainer lectern.Trainer
---@param options lectern.RunOptions
---@return lectern.Recorder
local function prepare(trainer, options)
  local watched, monitors = watched_names(options.watch), lists.of(options.monitor)
  local has_rule = options.stop ~= nil
  local last, times = schedule(trainer, options, watched[1] ~= nil or monitors[1] ~= nil or has_rule)
  local recorder = Recorder.new(trainer, last, times, checked_measure(options.measure), has_rule)
  for _, name in ipairs(watched) do
    local subject = options.watch[check.string(name, "trainer:run: a name in watch")]
    if type(subject) == "function" then
      recorder:add_function(name, subject)
    else
      recorder:add(recorder:watcher(name, subject))
    end
  end
  for i = 1, #monitors do
    if not public.is(monitors[i], core.classes.monitor) then
      local expected = "one that lectern.rho_monitor or lectern.theory.monitor made, or a list of them"
      check.expected(monitors[i], "trainer:run: monitor", expected)
    elseif monitors[i].network ~= trainer.network then
      check.fail("trainer:run: the monitor watches another network than the one in training")
    end
    recorder:add(monitors[i])
  end
  return recorder
end

---@param trainer lectern.Trainer
---@param last integer
local function warn_of_spent_schedule(trainer, last)
  local rates = trainer.schedule
  if type(rates) == "table" and last > math.max(rates.updates, trainer.updates) then
    local message = "trainer:run: the schedule's rate is 0 from update %d on, but this run goes to update %d"
    terminal.warn(message:format(rates.updates, last))
  end
end

---@class lectern.Company whoever trains the scouts of this process's runs, side by side with others
---@field join fun(job: lectern.Job) has the job wait for its scout from now on, if it would gain by that
---@field lead fun(job: lectern.Job) returns once a job that waits can go on
---@field leave? fun() lets go of the jobs that have joined

---A sweep's worker sets this in its cells.
---@type lectern.Company?
run.company = nil

---Checks a run's options, and makes all that it needs.
---@param trainer lectern.Trainer
---@param options lectern.RunOptions
---@return lectern.Recorder
function run.start(trainer, options)
  local recorder = prepare(trainer, options)
  warn_of_spent_schedule(trainer, recorder.last)
  if options.stop ~= nil then
    recorder.rule = require("lectern.train.rule_state").apply(options.stop, "trainer:run: stop", recorder)
  end
  return recorder
end

---Goes on for a row if a rule or a function must see each with its weights, and else for a while.
---@param recorder lectern.Recorder
---@return string? outcome "waiting" if its scout must go first, or how it has ended
function run.advance(recorder)
  local rule, observers = recorder.rule, recorder.observers
  local rows, outcome = recorder.job:advance((rule or observers) and 1 or math.maxinteger)
  if observers then
    recorder:observe(rows)
  end
  if rule and rows > rule.row and rule:consider(rows) then
    return "stopped"
  end
  return outcome
end

-- For each network, what its latest run learnt from, and its norm after that, by which other weights are told.
local learnt_from, norms = setmetatable({}, { __mode = "kv" }), setmetatable({}, { __mode = "k" })

---Whether a network is as a run on this data has left it.
---@param net lectern.Network
---@param data any
---@return boolean
function run.has_learnt(net, data) return learnt_from[net] == data and norms[net] == net:norm() end

---@param recorder lectern.Recorder
---@param outcome string
---@return lectern.Frame history
---@return string ending
function run.finish(recorder, outcome)
  local job, rule = recorder.job, recorder.rule
  if outcome == "converged" then
    divergence.fill(job, true)
  end
  local ending = rule and rule.reason or outcome
  local undefined_row, cause = job:finish()
  if divergence.judge(job, recorder.trainer, outcome == "diverged") then
    ending = "diverged"
  elseif undefined_row then -- that does not end the run, as measuring must not change one
    terminal.warn(("row %d of the history: %s"):format(undefined_row, cause))
  end
  if recorder.observers then
    recorder:conclude(ending == "diverged")
  end
  if rule then
    rule:restore()
  end
  if recorder.company then
    recorder.company.leave()
  end
  if recorder.trainer.updates > 0 then
    local net = recorder.trainer.network
    learnt_from[net], norms[net] = recorder.trainer.data, net:norm()
  end
  return recorder:history(), ending
end

---A bar for what is left of a run after its first advance, if anything is.
---@param recorder lectern.Recorder
---@param outcome? string
---@return lectern.Progress?
local function progress_of(recorder, outcome)
  if outcome and outcome ~= "waiting" then
    return nil
  end
  local first = recorder.first
  return terminal.progress(recorder.last - first, "updates", recorder.trainer.updates - first)
end

---@param trainer lectern.Trainer
---@param options lectern.RunOptions
---@return lectern.Frame history
---@return string ending
function run.run(trainer, options)
  check.options(options, "trainer:run", run.OPTIONS)
  local recorder = run.start(trainer, options)
  local live = options.live and require("lectern.train.live")
  local screen <close> = live and live.open(options, recorder) or nil
  local first, job, advance = recorder.first, recorder.job, run.advance
  core.set_latest_run(trainer, recorder)
  if run.company and not recorder.company then
    run.company.join(job)
  end
  local outcome = advance(recorder)
  local progress <close> = not live and progress_of(recorder, outcome) or nil
  while true do
    if progress then
      progress:show(trainer.updates - first)
    elseif live and screen and recorder.columns.updates[2] then
      screen:update(function() return live.figure(recorder:history(), options, recorder) end)
    end
    if outcome == "waiting" then
      (recorder.company or run.company).lead(job)
    elseif outcome then
      return run.finish(recorder, outcome)
    end
    outcome = advance(recorder)
  end
end

---@param trainer lectern.Trainer
---@return lectern.Frame?
function run.history(trainer)
  local recorder = core.get_latest_run(trainer)
  return recorder and recorder:history()
end

return run
