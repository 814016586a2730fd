-- Has Slurm compute a sweep: the same command again, as a job array with one shard for each task.
local Store = require("lectern.sweep.store.database")
local core = require("lectern.core")
local files = require("lectern.base.files")
local lists = require("lectern.base.lists")
local program = require("lectern.base.subprocess")
local settings = require("lectern.base.settings")
local shards = require("lectern.sweep.store.shards")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local check = core.check

local LONGEST_PAUSE = 10 -- seconds between looks at the queue

---@param command string[]
---@param input? string
---@return string? output nil if it failed
---@return string errors
local function ask(command, input)
  local output, errors, fate = program.run(command, input)
  if not output then
    check.fail(("--slurm needs Slurm's %s: %s"):format(command[1], errors))
  end
  return not fate and output or nil, (errors:gsub("%s+$", ""))
end

---The command that started this process, as words for a shell.
---@return string
local function own_command()
  if settings.from_input or not arg then
    check.fail("--slurm needs a script in a file, which each task can run")
  end
  local first = 0
  while arg[first - 1] do
    first = first - 1
  end
  local words = table.move(arg, first, #arg, 1, {})
  words[1] = core.real_path("/proc/self/exe")
  return table.concat(lists.map(words, function(word) return "'" .. word:gsub("'", [['\'']]) .. "'" end), " ")
end

---@param resume lectern.Resume
---@param name string the job's
---@param tasks integer[]
---@param logs string a folder
---@return string job
local function submit(resume, name, tasks, logs)
  local script = ('#!/bin/sh\nLECTERN_TASK="$SLURM_ARRAY_TASK_ID/%d/%d" exec %s\n'):format(
    settings.slurm,
    resume.sweep.ordinal,
    own_command()
  )
  local output = ("--output=%s/%%a.log"):format(logs:gsub("%%", "%%%%"))
  local command = lists.join(
    { "sbatch", "--job-name=" .. name, output },
    settings.sbatch or {},
    { "--parsable", "--array=" .. table.concat(tasks, ",") }
  )
  core.make_folder(logs)
  local answer, errors = ask(command, script)
  return answer and answer:match("(%d+)[^\n]*\n*$") or check.fail("sbatch refused the job: " .. errors) --[[@as string]]
end

---How many cells the shard files hold so far.
---@param resume lectern.Resume
---@return integer
local function cells_in_shards(resume)
  local count = 0
  for _, path in ipairs(shards.beside(resume.path)) do
    count = count + Store.peek(path, resume.version)
  end
  return count
end

---Waits for a job, and cancels it if this process is interrupted first.
---@param resume lectern.Resume
---@param job string
local function wait_for(resume, job)
  local running, total = true, #resume.order
  local _ <close> = setmetatable({}, {
    __close = function()
      if running then
        program.run { "scancel", job }
        terminal.note(("cancelled the Slurm job %s; its finished runs are kept"):format(job))
      end
    end,
  })
  local before, pause = total - #resume:missing(resume.order), 0.2
  local progress <close> = terminal.progress(total, "runs", before)
  while running do
    local due = core.now() + pause
    repeat
      core.await({}, due - core.now())
    until core.now() >= due
    pause = math.min(pause * 1.2, LONGEST_PAUSE)
    local queued, errors = ask { "squeue", "--noheader", "--format=%T", "--jobs=" .. job }
    running = queued ~= "" and not errors:find("Invalid job id") -- a busy controller is asked again
    if progress then
      progress:show(math.min(before + cells_in_shards(resume), total))
    end
  end
end

---@param resume lectern.Resume
---@return integer[] tasks those whose shares are unfinished
local function unfinished(resume)
  return lists.filter(
    lists.range(1, settings.slurm),
    function(task) return resume:missing(shards.share(resume.order, task, settings.slurm))[1] end
  )
end

---@param resume lectern.Resume
---@param store lectern.Store
local function gather(resume, store)
  for _, shard in ipairs(resume:absorb_shards(store)) do
    os.remove(shard.path)
  end
  resume:load(store, resume.sweep.records_errors)
end

---@param resume lectern.Resume
---@param store lectern.Store
return function(resume, store)
  local logs = resume.path .. ".logs"
  local name = "lectern-" .. core.digest(core.real_path(resume.path) .. resume.version.digest):sub(1, 12)
  local earlier = (ask { "squeue", "--noheader", "--format=%F", "--me", "--name=" .. name } or ""):match(
    "%d+"
  )
  if earlier then
    terminal.note(("waiting for the Slurm job %s, which an earlier run submitted"):format(earlier))
    wait_for(resume, earlier)
    gather(resume, store)
  end
  local tasks = unfinished(resume)
  if tasks[1] then
    local job = submit(resume, name, tasks, logs)
    terminal.note(("submitted the Slurm job %s with %s"):format(job, text.count(#tasks, "task")))
    wait_for(resume, job)
    gather(resume, store)
    tasks = unfinished(resume)
  end
  if tasks[1] then
    local path = ("%s/%d.log"):format(logs, tasks[1])
    local tail = (files.read(path) or ""):sub(-800):match("^%s*(.*%S)")
    check.fail(
      ("%s missing, as Slurm's %s %s did not finish. Run again to submit only the rest.%s"):format(
        text.count(#resume:missing(resume.order), "run is", "runs are"),
        #tasks > 1 and "tasks" or "task",
        text.list(tasks),
        tail and ("\n%s ends:\n%s"):format(path, tail) or ""
      )
    )
  end
end
