-- lectern.run_together: the runs of several trainers, with their scouts side by side in the vector lanes.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local run = require("lectern.train.run")
local terminal = require("lectern.base.terminal")

local check = core.check
local together = {}

local OPTIONS = lists.filter(run.OPTIONS, function(name) return name ~= "live" end)
local MAX_WAITING = 64

---The least seconds that the lanes must save a run, and the most that a trail may take alone. Ctrl-C
---loses what the scouts have done on theirs.
together.MIN_GAIN, together.TRAIL_SECONDS = 2e-5, 0.02

---@param trainers any
---@return lectern.Trainer[]
local function checked_trainers(trainers)
  local learners = {}
  for i = 1, #lists.keys(check.list(trainers, "run_together: the trainers", "a list of trainers")) do
    local net =
      public.check(trainers[i], core.classes.trainer, ("run_together: trainer %d"):format(i)).network
    if learners[net] then
      check.fail(("run_together: trainers %d and %d train the same network"):format(learners[net], i))
    end
    learners[net] = i
  end
  for i, trainer in ipairs(trainers) do
    local learner = learners[public.is(trainer.data, core.classes.teacher) and trainer.data.network]
    if learner then
      check.fail(("run_together: trainer %d changes the teacher of trainer %d"):format(learner, i))
    end
  end
  return trainers
end

---@param options any
---@param count integer
---@return lectern.RunOptions[]
local function options_for_each(options, count)
  local is_list = type(options) == "table" and options[1] ~= nil
  if
    is_list and #lists.keys(check.list(options, "run_together: the options", "a list of tables")) ~= count
  then
    check.fail(("run_together: give one table of options, or a list of %d"):format(count))
  end
  local all = {}
  for i = 1, count do
    all[i] = check.options(is_list and options[i] or options, "run_together", OPTIONS)
  end
  return all
end

---@param trainers lectern.Trainer[]
---@param options lectern.TogetherOptions|lectern.TogetherOptions[]
---@return lectern.Frame[] histories
---@return string[] endings
function together.run(trainers, options)
  local recorders, total = {}, 0
  for i, own in ipairs(options_for_each(options, #checked_trainers(trainers))) do
    recorders[i] = run.start(trainers[i], own)
    total = total + recorders[i].last - recorders[i].first
  end
  local histories, endings, done = {}, {}, 0
  local progress <close> = terminal.progress(total, "updates")
  local waiting, numbers = {}, {} -- the jobs whose scouts have yet to train, the oldest first

  ---Takes a run as far as it can go, and then ends it or has it wait.
  ---@param i integer
  local function go_on(i)
    local recorder = recorders[i]
    local outcome
    repeat
      local before = recorder.trainer.updates
      outcome = run.advance(recorder)
      done = done + recorder.trainer.updates - before
      if progress then
        progress:show(done)
      end
      if outcome == "waiting" and recorder.company then
        outcome = recorder.company.lead(recorder.job)
      elseif outcome == "waiting" and not core.plan_trail(recorder.job, nil, together.TRAIL_SECONDS) then
        outcome = nil
      end
    until outcome
    if outcome == "waiting" then
      table.insert(waiting, recorder.job)
    else
      histories[i], endings[i] = run.finish(recorder, outcome --[[@as string]])
    end
  end

  -- Runs of one size come next to each other.
  local unstarted = lists.sorted(
    lists.range(1, #trainers),
    function(i) return -trainers[i].network:size() end
  )
  while unstarted[1] or waiting[1] do
    if unstarted[1] and #waiting < MAX_WAITING then
      local i = table.remove(unstarted)
      numbers[recorders[i].job] = i
      core.set_latest_run(trainers[i], recorders[i])
      if trainers[2] and not recorders[i].company then
        core.seek_company(recorders[i].job, together.MIN_GAIN)
      end
      go_on(i)
    else
      local is_done, jobs = core.train_company(waiting, 1) or { true }, waiting
      waiting = {}
      for place, job in ipairs(jobs) do
        waiting[#waiting + 1] = not is_done[place] and job or nil
      end
      for _, place in ipairs(lists.keys(is_done)) do
        if is_done[place] then
          go_on(numbers[jobs[place]])
        end
      end
    end
  end
  return histories, endings
end

return together
