-- Slurm's commands: submitting a job, asking after it, and cancelling it.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local subprocess = require("lectern.base.subprocess")

local check = core.check
local queue = {}

---@class lectern.SlurmJob
---@field id string
---@field cluster? string

---SQUEUE_* and SCANCEL_* would hide jobs from those commands. The others are left from a job that this
---process runs in, and would give the new tasks its cores.
local UNSET = { "SQUEUE_", "SCANCEL_", "SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "SLURM_TRES_PER_TASK" }

local ENDED = lists.positions {
  "BOOT_FAIL",
  "CANCELLED",
  "COMPLETED",
  "DEADLINE",
  "FAILED",
  "NODE_FAIL",
  "OUT_OF_MEMORY",
  "PREEMPTED",
  "TIMEOUT",
}

---@param command string[]
---@param input? string
---@return string? output nil if it failed
---@return string errors
local function ask(command, input)
  local output, errors, failure = subprocess.run(command, input, UNSET)
  if not output then
    check.fail(("--slurm needs Slurm's %s: %s"):format(command[1], errors))
  end
  errors = errors:gsub("%s+$", "")
  if failure then
    return nil, errors ~= "" and errors or ("%s %s"):format(command[1], failure)
  end
  return output, errors
end

---Takes an option out of a command line, however it is written.
---@param words string[]
---@param short string such as "-a"
---@param long string a pattern, such as "%-%-array"
---@return string? value
---@return string[] others
local function take_option(words, short, long)
  local value, others, at = nil, {}, 1
  while words[at] do
    local attached = words[at]:match("^" .. long .. "=(.*)$") or words[at]:match("^%" .. short .. "(.+)$")
    if attached then
      value = attached
    elseif words[at] == short or words[at]:find("^" .. long .. "$") then
      at = at + 1
      value = words[at]
    else
      table.insert(others, words[at])
    end
    at = at + 1
  end
  return value, others
end

---@param command string[]
---@param cluster? string
---@return string[]
local function on_cluster(command, cluster)
  return lists.join(command, { cluster and "--clusters=" .. cluster })
end

---@param script string
---@param count integer tasks
---@param defaults string[] options that the user's may override
---@param options string[] the user's
---@return lectern.SlurmJob? job
---@return string errors
function queue.submit(script, count, defaults, options)
  local array, others = take_option(options, "-a", "%-%-array")
  local throttle = (array or os.getenv("SBATCH_ARRAY_INX") or ""):match("%%%d+$") or ""
  local command = lists.join(
    { "sbatch" },
    defaults,
    others,
    { "--parsable", ("--array=1-%d%s"):format(count, throttle) }
  )
  local answer, errors = ask(command, script)
  local id, cluster = (answer or ""):match("(%d+);?([^%s;]*)%s*$")
  return id and { id = id, cluster = cluster ~= "" and cluster or nil }, errors
end

---The user's job of this name that has not ended, if there is one. Fails if Slurm does not say.
---@param name string
---@param options string[] for sbatch, which may name a cluster
---@return lectern.SlurmJob?
function queue.find(name, options)
  local clusters = take_option(options, "-M", "%-%-clusters?") or os.getenv("SBATCH_CLUSTERS")
  local answer, errors =
    ask(on_cluster({ "squeue", "--noheader", "--all", "--me", "--format=%F", "--name=" .. name }, clusters))
  if not answer then
    check.fail("cannot tell whether an earlier run submitted a Slurm job, so none is submitted: " .. errors)
  end
  local cluster
  for line in assert(answer):gmatch("[^\n]+") do
    cluster = line:match("^CLUSTER: (%S+)") or cluster
    if line:find("^%d+$") then
      return { id = line, cluster = cluster }
    end
  end
  return nil
end

---Only Slurm's own word counts as the end of a job. No answer, or an empty one, says nothing.
---@param job lectern.SlurmJob
---@return "ended"|"running"|"pending"|"unknown" state
---@return string reason why it is pending, or what squeue said
function queue.state_of(job)
  local command = { "squeue", "--noheader", "--all", "--states=all", "--format=%T|%r", "--jobs=" .. job.id }
  local answer, errors = ask(on_cluster(command, job.cluster))
  if errors:find("Invalid job id") then -- Slurm forgets a job some minutes after its end
    return "ended", ""
  end
  local state, reason = "unknown", errors ~= "" and errors or "squeue does not list it"
  for task_state, why in (answer or ""):gmatch("([%u_]+)|([^\n]*)") do
    if task_state == "PENDING" then
      state, reason = "pending", why
    elseif not ENDED[task_state] then
      return "running", ""
    elseif state == "unknown" then
      state = "ended"
    end
  end
  return state, reason
end

---@param job lectern.SlurmJob
---@return string? problem
function queue.cancel(job)
  local answer, errors = ask(on_cluster({ "scancel", job.id }, job.cluster))
  if not answer or errors:find("error") then -- scancel may complain and still succeed
    return errors
  end
  return nil
end

return queue
