-- stop.cross_validated. Shadow networks learn from all the folds but one, beside the network that learns
-- from all the rows, and their error on the folds left out says which of its epochs to keep.
local Recorder = require("lectern.train.recorder")
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local rule_state = require("lectern.train.rule_state")
local run_loop = require("lectern.train.run")
local stop = require("lectern.train.stop")
local together = require("lectern.train.together")

local check = core.check

local WHO, COLUMN = "stop.cross_validated", "cross_validated"
local MEASURES = { "loss", "mse", "mae", "cross_entropy", "misclassified" } -- those that are means over rows
local MAX_FOLDS = 100

---The shadows are measured only once the run is this many times as long as at their last measurement.
local SPACING = 1.02

---The run's times of measurement at which the shadows are measured too.
---@param recorder lectern.Recorder
---@return integer[]
local function looks_of(recorder)
  local times, last, looks = recorder.times, recorder.last, {}
  if type(times) == "table" then
    times = lists.filter(times, function(time) return time <= last end)
    for i, time in ipairs(times) do
      looks[#looks + 1] = (i == #times or time >= SPACING * (looks[#looks] or 0)) and time or nil
    end
    return looks
  end
  local time = 0
  while time < last do
    time = math.min(math.max(math.ceil(SPACING * time / times), time // times + 1) * times, last)
    table.insert(looks, time)
  end
  return looks
end

---A schedule that the user wrote may look at the network or keep a state, so it is asked only for the run's
---own updates. The shadows come after the run, and take its answers.
---@class lectern.Answers
---@field schedule fun(updates: integer): number
---@field recording fun(updates: integer): number which the trainer has in its place
---@field recent table<integer, number> since the last look
---@field earlier table<integer, number> between that and the one before

---@param trainer lectern.Trainer
---@param last integer the run's last update
---@return lectern.Answers?
local function record_schedule(trainer, last)
  local schedule = trainer.schedule
  if type(schedule) ~= "function" then
    return nil
  end
  local answers = { schedule = schedule, recent = {}, earlier = {} }
  function answers.recording(updates)
    local factor = schedule(updates)
    if updates < last then -- after an error in the run, the trainer still has this function
      answers.recent[updates] = factor
    end
    return factor
  end
  trainer:set_schedule(answers.recording)
  return answers
end

---What decides a trainer's rates, as text.
---@param trainer lectern.Trainer
---@return string
local function rates_of(trainer)
  local schedule = trainer.schedule
  local words = tostring(schedule)
  if type(schedule) == "table" then
    words = ("%s %d %d"):format(schedule[1], schedule.updates, schedule.warmup)
  end
  return ("%s %s"):format(words, table.concat(lists.of(trainer.rate), " "))
end

---A trainer with the settings of another, for fewer rows. Its schedule takes as many epochs.
---@param trainer lectern.Trainer
---@param data lectern.Dataset
---@param seed lectern.Rng
---@param answers? lectern.Answers
---@return lectern.Trainer
local function shadow_of(trainer, data, seed, answers)
  local options = { network = trainer.network:clone(), data = data, seed = seed }
  for _, name in ipairs { "optimizer", "rate", "batch", "loss", "momentum", "weight_decay", "order" } do
    options[name] = trainer[name]
  end
  options.dropout = trainer.dropout ~= 0 and trainer.dropout or nil
  local shadow = core.trainer(options)
  local pace, schedule = shadow.updates_per_epoch / trainer.updates_per_epoch, trainer.schedule
  if answers then
    shadow:set_schedule(function(own_updates)
      local updates = math.floor(own_updates / pace + 0.5)
      return answers.recent[updates] or answers.earlier[updates] or answers.schedule(updates)
    end)
  elseif type(schedule) == "table" then
    schedule.warmup = math.floor(pace * (schedule.warmup or 0))
    schedule.updates = math.max(math.ceil(pace * schedule.updates), schedule.warmup + 1)
    shadow:set_schedule(schedule)
  end
  return shadow
end

---@class lectern.Shadow
---@field recorder lectern.Recorder
---@field share number of all the rows, that it is measured on
---@field rows integer[] its own row for each look; short epochs may give several looks one row
---@field ending? string

---@param recorder lectern.Recorder
---@param folds integer
local function check_run(recorder, folds)
  local trainer = recorder.trainer
  if recorder.first > 0 or run_loop.has_learnt(trainer.network, trainer.data) then
    check.fail(
      WHO
        .. ": this trainer's network has seen the rows that the shadows must leave out; give all the epochs in its first run"
    )
  elseif #trainer.data < folds then
    check.fail(("%s: %d folds need as many rows, and the data has %d"):format(WHO, folds, #trainer.data))
  end
end

---@param recorder lectern.Recorder
---@param folds integer
---@param looks integer[]
---@param measure string
---@param answers? lectern.Answers
---@return lectern.Shadow[]
local function make_shadows(recorder, folds, looks, measure, answers)
  local trainer = recorder.trainer
  local data = trainer.data --[[@as lectern.Dataset]]
  -- The trainer's own key decides the folds, so the rule draws nothing from the user's streams.
  local rng = core.rng(0):split(WHO, table.unpack(core.get_state(trainer).key))
  local dealt = rng:permutation(#data)
  return lists.map(lists.range(1, folds), function(fold)
    local kept, left_out = {}, {}
    for row = 1, #data do
      table.insert(dealt[row] % folds + 1 == fold and left_out or kept, row)
    end
    local shadow = shadow_of(trainer, data:select(kept), rng:split(fold), answers)
    local pace, times, rows = shadow.updates_per_epoch / trainer.updates_per_epoch, {}, {}
    for i, look in ipairs(looks) do
      local time = math.floor(look * pace + 0.5)
      times[#times + 1] = time ~= times[#times] and time or nil
      rows[i] = #times
    end
    local own = Recorder.new(shadow, times[#times] or 0, times, measure, false)
    own:add(own:watcher("left_out", data:select(left_out), WHO))
    return { recorder = own, share = #left_out / #data, rows = rows }
  end)
end

---Takes a shadow on until it has a row, has ended or waits for its scout.
---@param shadow lectern.Shadow
---@param row integer
---@return boolean waits
local function catch_up(shadow, row)
  local job, errors = shadow.recorder.job, shadow.recorder.columns.left_out
  while not shadow.ending and #errors < row do
    local _, outcome = job:advance(row - #errors)
    if outcome == "waiting" then
      return true
    end
    shadow.ending = outcome
  end
  return false
end

---A run and its shadows as a company. Shadows follow their scouts at once, so that they keep their lanes.
---@param recorder lectern.Recorder
---@param shadows lectern.Shadow[]
---@return lectern.Company
local function company_of(recorder, shadows)
  local jobs = lists.map(shadows, function(shadow) return shadow.recorder.job end)
  table.insert(jobs, recorder.job)
  core.go_alone(recorder.job) -- it may have joined another
  for _, job in ipairs(jobs) do
    core.seek_company(job, together.MIN_GAIN)
  end
  local places = lists.positions(jobs)
  local function lead(job)
    -- The run itself leads if it can, since shadows that went ahead would leave it to train alone.
    if core.plan_trail(recorder.job, nil, together.TRAIL_SECONDS) then
      job = recorder.job
    else
      core.plan_trail(job, nil, together.TRAIL_SECONDS)
    end
    repeat
      for i, shadow in ipairs(shadows) do
        if jobs[i] ~= job and core.has_scout(jobs[i]) and catch_up(shadow, math.maxinteger) then
          core.plan_trail(jobs[i], nil, together.TRAIL_SECONDS)
        end
      end
    until not core.train_company(jobs, places[job])
  end
  return { lead = lead }
end

---What fills the column: at each look, the shadows' mean error over all the rows.
---@param recorder lectern.Recorder
---@param folds integer
---@param measure string
---@return fun(): number?
local function pooled_error(recorder, folds, measure)
  check_run(recorder, folds)
  local trainer, looks = recorder.trainer, looks_of(recorder)
  local answers = record_schedule(trainer, recorder.last)
  local shadows, rates = make_shadows(recorder, folds, looks, measure, answers), rates_of(trainer)
  local company, numbers, times =
    company_of(recorder, shadows), lists.positions(looks), recorder.columns.updates
  recorder.company = company
  function company.leave()
    if answers and trainer.schedule == answers.recording then
      trainer:set_schedule(answers.schedule)
    end
  end
  return function()
    local time = times[#times]
    local look = numbers[time]
    if not look and not recorder.job:is_on_time() then -- it has converged, and is the same at the next look
      look = numbers[lists.filter(looks, function(later) return later > time end)[1] or looks[#looks]]
    end
    if not look then
      return nil
    elseif rates_of(trainer) ~= rates then
      check.fail(
        WHO
          .. ": the shadows cannot follow a change of the rate during the run; give the trainer a schedule that is a function"
      )
    end
    local sum = 0
    for _, shadow in ipairs(shadows) do
      local errors, row = shadow.recorder.columns.left_out, shadow.rows[look]
      while catch_up(shadow, row) do
        company.lead(shadow.recorder.job)
      end
      sum = sum
        + shadow.share * (errors[row] or shadow.ending == "converged" and errors[#errors] or math.huge)
    end
    if answers then
      answers.earlier, answers.recent = answers.recent, {}
    end
    return sum
  end
end

---@param ... lectern.CrossValidatedOptions?
---@return lectern.Rule
return function(...)
  local options = stop.options("cross_validated", { "folds", "measure", "patience" }, ...)
  local folds = check.count(options.folds or 7, WHO .. ": folds", 2, MAX_FOLDS)
  local measure = check.choice(options.measure or "loss", WHO .. ": measure", MEASURES)
  local patience = options.patience and check.count(options.patience, WHO .. ": patience") or math.huge
  local need = {
    column = COLUMN,
    is_its_own = true,
    monitor = function(recorder) return pooled_error(recorder, folds, measure) end,
  }
  local function decide(now, run)
    run.has_column = run.has_column or lists.positions(run.names)[COLUMN]
    if not run.has_column then
      check.fail(
        WHO
          .. ": the shadows need a dataset to divide, and a replay needs the history of a run that had this rule"
      )
    end
    local error = now[COLUMN]
    if error and error < (run.best or math.huge) then
      run.best, run.best_epoch = error, now.epoch
      run:keep()
    end
    return error and run.best and now.epoch - run.best_epoch >= patience and COLUMN
  end
  return rule_state.with_needs({ need }, rule_state.forgetful(decide))
end
