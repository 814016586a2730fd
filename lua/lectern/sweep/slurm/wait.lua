-- Waiting for a Slurm job.
local core = require("lectern.core")
local files = require("lectern.base.files")
local lists = require("lectern.base.lists")
local queue = require("lectern.sweep.slurm.queue")
local terminal = require("lectern.base.terminal")
local traceback = require("lectern.base.traceback")

local check = core.check

local LOOK_SECONDS = 0.25 -- between looks at the job's folder
local FIRST_PAUSE, MAX_PAUSE, PAUSE_GROWTH = 2, 60, 1.5 -- seconds between questions to Slurm
local MAX_UNANSWERED = 15 -- questions in a row, which take about eight minutes
local PATIENT_SECONDS = 60 -- after which even an ordinary wait is explained

local ORDINARY = lists.positions { "None", "Priority", "Resources", "JobArrayTaskLimit", "BeginTime" }

---Reasons for waiting that do not pass by themselves.
local HOPELESS = {
  "^Partition.*Limit",
  "^PartitionConfig",
  "^BadConstraints",
  "^Invalid",
  "NeverSatisfied",
  "Max.*PerJob",
  "Max.*PerNode",
  "NotAllowed",
}

---@param job lectern.SlurmJob
---@param folder string
local function cancel(job, folder)
  local problem = queue.cancel(job)
  if problem then
    terminal.warn(
      ("could not cancel the Slurm job %s, which may still be running: %s"):format(job.id, problem)
    )
  else
    files.write(folder .. "/cancelled", "")
    terminal.note(("cancelled the Slurm job %s; its finished runs are kept"):format(job.id))
  end
end

---A function that asks Slurm whether a job has ended, and tells the user what holds it up.
---@param job lectern.SlurmJob
---@param folder string
---@return fun(): boolean
local function questioner(job, folder)
  local started, unanswered, told = core.now(), 0, nil
  return function()
    local state, reason = queue.state_of(job)
    unanswered = state == "unknown" and unanswered + 1 or 0
    if unanswered == 2 then
      terminal.note(("no word on the Slurm job %s (%s); still waiting"):format(job.id, reason))
    elseif unanswered == MAX_UNANSWERED then
      local message = "no word on the Slurm job %s (%s). It is left as it is, and running again waits for it;"
        .. " if you know that it has ended, remove %s/job first"
      check.fail(message:format(job.id, reason, folder))
    elseif
      state == "pending" and lists.filter(HOPELESS, function(pattern) return reason:find(pattern) end)[1]
    then
      cancel(job, folder)
      check.fail(
        ("the Slurm job %s can never start, for the reason %s; change the options in --sbatch"):format(
          job.id,
          reason
        )
      )
    elseif
      state == "pending"
      and reason ~= told
      and (not ORDINARY[reason] or core.now() > started + PATIENT_SECONDS)
    then
      told = reason
      terminal.note(("the Slurm job %s is waiting, for the reason %s"):format(job.id, reason))
    end
    return state == "ended"
  end
end

---Waits until every task has left its mark or Slurm says that the job is over. Ctrl-C cancels the job. Any
---other way out, such as being logged out, leaves it running for the next run to find.
---@param job lectern.SlurmJob
---@param folder string
---@param look fun(): boolean shows the progress, and says whether every task has ended
---@param first_pause? number seconds
return function(job, folder, look, first_pause)
  local _ <close> = setmetatable({}, {
    __close = function(_, problem)
      if traceback.signal_words(problem) == "interrupted" then
        cancel(job, folder)
      end
    end,
  })
  local has_ended, pause = questioner(job, folder), FIRST_PAUSE
  local next_question, next_look = core.now() + (first_pause or pause), 0
  while true do
    if core.now() >= next_look then
      if look() then
        return
      end
      next_look = core.now() + math.max(LOOK_SECONDS, pause / 20)
    end
    if core.now() >= next_question then
      if has_ended() then
        return
      end
      next_question = core.now() + pause
      pause = math.min(pause * PAUSE_GROWTH, MAX_PAUSE)
    end
    core.await({}, 0.05)
  end
end
