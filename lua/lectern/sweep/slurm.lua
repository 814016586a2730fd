-- Has Slurm compute a sweep: the same command again, as a job array in which each task has a share.
--
-- Each version of a sweep has a folder of its own for its job. It holds `script`, a copy of the script as
-- it was submitted; `job`, Slurm's id; and for task I its cells `I.keys`, its results `I.db`, and at last
-- the mark `I.ended`. A job that Lectern has cancelled has the mark `cancelled`.
local Store = require("lectern.sweep.store.database")
local core = require("lectern.core")
local files = require("lectern.base.files")
local fingerprint = require("lectern.sweep.digest.fingerprint")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")
local queue = require("lectern.sweep.slurm.queue")
local role = require("lectern.sweep.role")
local settings = require("lectern.base.settings")
local shards = require("lectern.sweep.store.shards")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")
local values = require("lectern.sweep.values")
local wait = require("lectern.sweep.slurm.wait")

local check = core.check
local slurm = {}

---@param word string
---@return string
local function shell_quoted(word) return "'" .. word:gsub("'", [['\'']]) .. "'" end

---The command that started this process, for a shell.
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
  local in_program, host = pcall(require, "lectern.host")
  if in_program then -- stock Lua stays as it was typed, as a task has the same folder and PATH
    words[1] = host.program
  end
  return table.concat(lists.map(words, shell_quoted), " ")
end

---@param folder string
---@param extension string
---@return string[] paths of the tasks' files of one kind
local function task_files(folder, extension)
  local names = lists.filter(
    core.list_folder(folder) or {},
    function(name) return name:match("^%d+%.(%a+)$") == extension end
  )
  return lists.map(lists.sorted(names), function(name) return folder .. "/" .. name end)
end

---@param folder string
local function remove_folder(folder)
  for _, name in ipairs(core.list_folder(folder) or {}) do
    os.remove(folder .. "/" .. name)
  end
  os.remove(folder)
  os.remove(folder:match("^(.*)/")) -- unless another job is there
end

---@class lectern.Submission
---@field resume lectern.Resume
---@field store lectern.Store
---@field tag string
---@field folder string
---@field job_name string
---@field shares table<integer, integer[]> the cells of each task that this process submitted
---@field edited? string what had changed when a task started
local Submission = {}
Submission.__index = Submission

---@param resume lectern.Resume
---@param store lectern.Store
---@return lectern.Submission
function Submission.new(resume, store)
  local tag = core.digest(resume.version.name .. "\0" .. resume.version.digest):sub(1, 12)
  return setmetatable({
    resume = resume,
    store = store,
    tag = tag,
    folder = ("%s.tasks/%s"):format(resume.path, tag),
    job_name = "lectern-" .. core.digest(core.real_path(resume.path) .. tag):sub(1, 12),
    shares = {},
  }, Submission)
end

---@return boolean whether every task has left its mark
function Submission:has_ended() return #task_files(self.folder, "ended") == #task_files(self.folder, "keys") end

---@param task string|integer
---@return string
function Submission:log_of(task) return ("%s.logs/%s-%s.log"):format(self.resume.path, self.tag, task) end

---@param job lectern.SlurmJob
function Submission:record(job)
  files.write(self.folder .. "/job", ("%s %s\n"):format(job.id, job.cluster or ""))
end

---@return lectern.SlurmJob
function Submission:submit()
  local command, cells = own_command(), self.resume:missing()
  local count = math.min(role.slurm_tasks() --[[@as integer]], #cells)
  if not pcall(core.make_folder, self.folder) then -- another run may just have removed the folder above it
    core.make_folder(self.folder)
  end
  core.make_folder(self.resume.path .. ".logs")
  local logs = assert(core.real_path(self.resume.path .. ".logs"))
  for task = 1, count do
    self.shares[task] = shards.share(cells, task, count)
    local keys = lists.map(self.shares[task], function(index) return self.resume.keys[index] end)
    files.write(("%s/%d.keys"):format(self.folder, task), values.pack(keys))
  end
  local lines = { "#!/bin/sh", "folder=" .. shell_quoted(assert(core.real_path(self.folder))) }
  if settings.script then
    files.write(self.folder .. "/script", settings.script)
    table.insert(lines, 'export LECTERN_SCRIPT="$folder/script"')
  end
  table.insert(
    lines,
    ('LECTERN_TASK="%d/$SLURM_ARRAY_TASK_ID/$folder" %s'):format(self.resume.sweep.ordinal, command)
  )
  table.insert(lines, 'status=$?\n: > "$folder/$SLURM_ARRAY_TASK_ID.ended"\nexit $status\n')
  -- Slurm expands each % in the whole path, also in a working folder that it has put before it.
  local log = (logs .. self:log_of("\0"):match("/[^/]*$")):gsub("%%", "%%%%"):gsub("\0", "%%a")
  local defaults = { "--job-name=" .. self.job_name, "--output=" .. log }
  local job, errors = queue.submit(table.concat(lines, "\n"), count, defaults, settings.sbatch or {})
  if not job then
    check.fail("sbatch refused the job: " .. errors)
  end
  ---@cast job lectern.SlurmJob
  self:record(job)
  terminal.note(("submitted the Slurm job %s with %s"):format(job.id, text.count(count, "task")))
  return job
end

---The job of an earlier run, if that left its folder behind.
---@return lectern.SlurmJob?
function Submission:earlier_job()
  local id, cluster = (files.read(self.folder .. "/job") or ""):match("^(%d+) (%S*)")
  if id then
    return { id = id, cluster = cluster ~= "" and cluster or nil }
  elseif core.file_kind(self.folder) then -- it may have ended between submitting and recording
    return queue.find(self.job_name, settings.sbatch or {})
  end
  return nil
end

---@param path string
---@return integer cells or 0 if that cannot be told at once
local function peek(path)
  local db <close> = core.open_database(path, "read")
  local rows = db and db:run("SELECT count(*) AS n FROM cells")
  return rows and rows[1].n or 0
end

---@param job lectern.SlurmJob
---@param first_pause? number
function Submission:wait(job, first_pause)
  local total = #self.resume.order
  local before = total - #self.resume:missing()
  local progress <close> = terminal.progress(total, "runs", before)
  wait(job, self.folder, function()
    if progress then
      local done = before
      for _, path in ipairs(task_files(self.folder, "db")) do
        done = done + peek(path)
      end
      progress:show(math.min(done, total))
    end
    return self:has_ended()
  end, first_pause)
end

---Copies all that the tasks have computed into the store.
---@return table<string, lectern.StoredCell> cells of this version, by key
function Submission:gather()
  local version, cells = self.resume.version, {}
  for _, path in ipairs(task_files(self.folder, "db")) do
    for _, share in ipairs(shards.try_to_read(path) or {}) do
      self.store:change(function() shards.absorb(self.store, share) end)
      if share.version.digest ~= version.digest then
        self.edited = fingerprint.changes(version.parts, share.version.parts)
      else
        for _, cell in ipairs(share.cells) do
          cells[cell.key] = cell
        end
      end
    end
  end
  return cells
end

function Submission:fail()
  local resume = self.resume
  if self.edited then
    check.fail(
      ("this changed while the job was queued: %s. Its results are kept, and running again will use them"):format(
        self.edited
      )
    )
  end
  local tasks = lists.filter(
    lists.keys(self.shares),
    function(task) return resume:missing(self.shares[task])[1] end
  )
  local log = self:log_of(tasks[1])
  local tail = (files.read(log) or ""):sub(-800):match("^%s*(.*%S)")
  check.fail(
    ("%s missing, as Slurm's %s %s did not finish. Run again to submit only the rest.%s"):format(
      text.count(#resume:missing(), "run is", "runs are"),
      #tasks > 1 and "tasks" or "task",
      text.list(tasks),
      tail and ("\n%s ends:\n%s"):format(log, tail) or ""
    )
  )
end

---For a run without --slurm: takes what the job of an earlier run has computed. It needs no Slurm, so it
---cannot tell a task that is running from one that was killed.
---@param resume lectern.Resume
---@param store lectern.Store
function slurm.collect(resume, store)
  local self = Submission.new(resume, store)
  local has_ended = self:has_ended() or core.file_kind(self.folder .. "/cancelled")
  self:gather()
  if has_ended then
    remove_folder(self.folder)
  else
    local message =
      "%s: a Slurm job for this sweep may still be running; with --slurm, Lectern would wait for it"
    terminal.note(message:format(resume.path))
  end
end

---Fills the outcomes that a sweep lacks. It first waits for any job that an earlier run submitted.
---@param resume lectern.Resume
---@param store lectern.Store
function slurm.submit_and_wait(resume, store)
  local self = Submission.new(resume, store)
  local earlier = self:earlier_job()
  if earlier then
    terminal.note(("taking up the Slurm job %s, which an earlier run submitted"):format(earlier.id))
    self:wait(earlier, 0)
  end
  self:gather()
  remove_folder(self.folder)
  self.edited = nil
  local found = resume:load(store)
  if not resume:missing()[1] then
    return store:change(function() resume:tidy(store, found) end)
  end
  self:wait(self:submit())
  -- These were computed just now. They stand even if a node's environment differs from this one.
  local fresh = self:gather()
  remove_folder(self.folder)
  for key, cell in pairs(fresh) do
    if not (resume.sweep.records_errors or outcome.has_rows(outcome.status_of(cell.outcome))) then
      fresh[key] = nil
    end
  end
  resume:take(fresh, true)
  if next(fresh) then
    found = resume:load(store)
    found.stale = lists.filter(found.stale, function(cell) return not fresh[cell.key] end)
    store:change(function() resume:tidy(store, found) end)
  end
  if resume:missing()[1] then
    self:fail()
  end
end

---In a task: takes an earlier sweep of the script from the store, or computes the task's share of its own.
---@param resume lectern.Resume
---@param compute lectern.Compute
---@return boolean whole
function slurm.run_task(resume, compute)
  local task = assert(role.task())
  if resume.sweep.ordinal < task.sweep then
    local store <close> = Store.open(resume.path, "read")
    local cells = {}
    for _, cell in ipairs(store:cells(store:find(resume.version))) do
      cells[cell.key] = cell
    end
    resume:take(cells, true)
    if resume:missing()[1] then
      check.fail("sweep: this sweep has changed since the job for a later one was submitted")
    end
    return true
  end
  local stem = ("%s/%d"):format(task.folder, task.number)
  local keys = lists.positions(values.unpack(files.read_input(stem .. ".keys"), 1, 1)[1])
  local cells = lists.filter(resume.order, function(index) return keys[resume.keys[index]] end)
  if #cells < #lists.keys(keys) then
    terminal.warn("the grid has changed since this job was submitted")
  end
  resume:compute_share(
    stem .. ".db",
    ("%d/%d"):format(task.number, #task_files(task.folder, "keys")),
    cells,
    compute
  )
  return false
end

return slurm
