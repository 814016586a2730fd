-- --slurm against stand-ins for Slurm's commands, for what a real cluster does only on a bad day.
local helper = require("helper")

local contains = helper.contains

local SCRIPT = [[
local tools = require "tools"
local results = lectern.sweep {
  repeats = 4, store = "s.db", run = function(cell) return { v = tools.gain * cell.run } end,
}
print(table.concat(results:column("v"), " "))
]]

-- Runs the tasks of the job that sbatch was given last.
local TASKS = [[
count=$(sed -n 's/.*--array=1-\([0-9]*\).*/\1/p' sbatch.calls | tail -n 1)
for task in $(seq "$count"); do SLURM_ARRAY_TASK_ID=$task sh job > /dev/null 2>> tasks.log; done
]]

-- A folder with the script and the stand-ins. Each notes its arguments and then runs the given code.
local function cluster(commands)
  local folder = helper.folder()
  local self = {}
  function self.write(name, content) helper.write(folder .. "/" .. name, content) end
  function self.read(name) return helper.read(folder .. "/" .. name) end
  function self.calls(name) return select(2, (self.read(name .. ".calls") or ""):gsub("\n", "")) end
  function self.set(name, code)
    local input = name == "sbatch" and "cat > job" or ""
    self.write(name, ('#!/bin/sh\necho "$@" >> %s.calls\n%s\n%s\n'):format(name, input, code))
    helper.run { "chmod", "+x", folder .. "/" .. name }
  end
  self.folder = folder
  self.place = { folder = folder, environment = { ("PATH=%s:%s"):format(folder, os.getenv("PATH")) } }
  function self.run(...) return helper.lectern({ "script.lua", "--slurm", ... }, self.place) end

  -- Submits a job, and stops waiting for it at a signal. Returns the messages.
  function self.leave(signal)
    local child <close>, id = helper.start({ "script.lua", "--slurm", "2" }, self.place)
    helper.eventually(function() return self.job_file("job") end)
    helper.sleep(0.1)
    helper.signal(id, signal)
    return table.concat((select(2, child:exchange(""))))
  end
  function self.job_file(name)
    return helper.run({ "find", "s.db.tasks", "-name", name }, self.place).output:match("[^\n]+")
  end

  self.write("script.lua", SCRIPT)
  self.write("tools.lua", "return { gain = 1 }")
  self.write("tasks", TASKS)
  for _, name in ipairs { "sbatch", "squeue", "scancel" } do
    self.set(name, commands[name] or "")
  end
  return self
end

local PROMPT = { sbatch = "sh tasks; echo 42" }

describe("a job", function()
  it("has the user's throttle, and no more tasks than cells", function()
    local slurm = cluster(PROMPT)
    assert.equal("1 2 3 4\n", slurm.run("50", "--sbatch", "--array=1-9%2 --time=5").output)
    assert.equal(" --time=5 --parsable --array=1-4%2\n", slurm.read("sbatch.calls"):match(" %-%-time.*"))
  end)

  it("does not inherit the cores of another, and no worker is forked to submit it", function()
    local slurm =
      cluster { sbatch = "env > variables; cat /proc/$PPID/task/*/children > children; sh tasks; echo 42" }
    table.insert(slurm.place.environment, "SLURM_CPUS_PER_TASK=64")
    assert.equal("1 2 3 4\n", slurm.run("2").output)
    helper.lacks(slurm.read("variables"), "SLURM_CPUS_PER_TASK")
    assert.is_truthy(slurm.read("children"):find("^%d+ $"), "sbatch is the only child")
  end)

  it("runs the script as it was submitted", function()
    local slurm = cluster { sbatch = "echo 'error()' > script.lua; sh tasks; echo 42" }
    assert.equal("1 2 3 4\n", slurm.run("2").output)
  end)

  it("keeps its results if a module was edited while it was queued", function()
    local slurm = cluster { sbatch = "echo 'return { gain = 2 }' > tools.lua; sh tasks; echo 42" }
    contains(slurm.run("2").errors, "this changed while the job was queued: tools.gain (from 1 to 2)")
    assert.equal("2 4 6 8\n", slurm.run("2").output)
    assert.equal(1, slurm.calls("sbatch"))
  end)

  it("says so if its grid was edited while it was queued", function()
    local slurm = cluster { sbatch = "echo 'return { 3, 4 }' > tools.lua; sh tasks; echo 42" }
    slurm.write("tools.lua", "return { 1, 2 }")
    slurm.write("script.lua", 'lectern.sweep { grid = { n = require "tools" }, store = "s.db", run = print }')
    slurm.run("2")
    contains(slurm.read("tasks.log"), "the grid has changed since this job was submitted")
  end)

  it("stores nothing from a program that was cancelled just before its task", function()
    local as_task = "sed -i 's/^LECTERN_TASK=[^ ]* /export &; TASK=$$ exec /' job"
    local slurm =
      cluster { sbatch = as_task .. "; SLURM_JOB_ID=42 sh tasks; echo 42", squeue = "echo 'CANCELLED|None'" }
    slurm.write(
      "script.lua",
      [[
      lectern.sweep { store = "s.db", run = function()
        local cancel = "sleep 4; (sleep 0.02; kill $TASK) > /dev/null 2>&1 &"
        return { text = io.popen("echo cut; " .. cancel):read("a") }
      end }]]
    )
    contains(slurm.run("1").errors, "1 run is missing")
  end)

  it("warns if its tasks read another environment", function()
    local slurm = cluster { sbatch = "GAIN=2 sh tasks; echo 42" }
    slurm.write("tools.lua", 'return setmetatable({}, { __index = function() return os.getenv("GAIN") end })')
    contains(
      slurm.run("2").errors,
      "for 4 runs, this was not as it is here and now: the environment variable GAIN"
    )
  end)

  it("finds the store in one file, though a kill left it with a log", function()
    local slurm = cluster { sbatch = "ls > files; od -An -tu1 -j18 -N1 s.db > mode; sh tasks; echo 42" }
    local killed = 'lectern.sweep { store = "s.db", run = function() os.execute("kill -KILL $ID") end }'
    helper.run({ "sh", "-c", 'ID=$$ exec "$0" -e "$1"', helper.program, killed }, slurm.place)
    assert.is_truthy(slurm.read("s.db-wal"))
    assert.equal("1 2 3 4\n", slurm.run("2").output)
    helper.lacks(slurm.read("files"), "s.db-wal")
    assert.equal(1, tonumber(slurm.read("mode"))) -- a log would make it 2
  end)

  it("is asked after and cancelled on its own cluster, and a failure to cancel is told", function()
    local slurm =
      cluster { sbatch = "echo '42;other'", scancel = "echo 'scancel: error: no way' >&2; exit 1" }
    local errors = slurm.leave("INT")
    contains(errors, "could not cancel the Slurm job 42, which may still be running: scancel: error: no way")
    contains(slurm.read("scancel.calls"), "42 --clusters=other")
    slurm.set("squeue", "sh tasks; echo 'CLUSTER: other'; echo 'COMPLETED|None'")
    assert.equal("1 2 3 4\n", slurm.run("2").output)
    contains(slurm.read("squeue.calls"), "--jobs=42 --clusters=other")
  end)
end)

describe("a run that finds the job of an earlier one", function()
  it("does not take a failed or an empty answer for its end, and asks seldom", function()
    local slurm = cluster { sbatch = "echo 42" }
    slurm.leave("HUP")
    assert.equal(0, slurm.calls("scancel"))
    os.remove(slurm.folder .. "/squeue.calls")
    slurm.set(
      "squeue",
      [[
case $(wc -l < squeue.calls) in
1) echo 'Socket timed out' >&2; exit 1 ;;
2) setsid sh -c 'sleep 0.5; sh tasks' > /dev/null 2>&1 & sleep 0.1 ;;
esac]]
    )
    local result = slurm.run("2")
    assert.equal("1 2 3 4\n", result.output)
    contains(result.errors, "no word on the Slurm job 42")
    assert.equal(1, slurm.calls("sbatch"))
    assert.is_true(slurm.calls("squeue") <= 4)
  end)

  for tasks, note in ipairs { "may still be running", "4 of 4 runs are already there" } do
    it(("takes the results of %d of its 2 tasks, also without --slurm"):format(tasks), function()
      local slurm = cluster { sbatch = "echo 42" }
      slurm.leave("HUP")
      for task = 1, tasks do
        helper.run({ "env", "SLURM_ARRAY_TASK_ID=" .. task, "sh", "job" }, slurm.place)
      end
      local output, errors = helper.output({ "script.lua" }, slurm.place)
      assert.equal("1 2 3 4\n", output)
      contains(errors, 2 * tasks .. " of 4 runs are already there")
      contains(errors, note)
      assert.equal(tasks == 1, slurm.job_file("job") ~= nil)
    end)
  end

  it("is told where its results wait, and knows that a cancelled one has ended", function()
    local slurm = cluster { sbatch = "echo 42" }
    slurm.leave("INT")
    contains(helper.lectern({ "merge", "s.db" }, slurm.place).errors, "is in s.db.tasks")
    contains(helper.lectern({ "-e", "lectern.results 's.db'" }, slurm.place).errors, "is in s.db.tasks")
    helper.lacks(helper.lectern({ "script.lua" }, slurm.place).errors, "may still be running")
    assert.is_nil(slurm.job_file("job"))
  end)

  it("leaves a task's unfinished write alone while the job runs", function()
    local slurm = cluster { sbatch = "echo 42", squeue = "echo 'RUNNING|None'" }
    slurm.leave("HUP")
    helper.run({ "env", "SLURM_ARRAY_TASK_ID=1", "sh", "job" }, slurm.place)
    -- To a machine that does not see the writer's lock, a write under way looks like one that was cut short.
    local shard = slurm.job_file("1.db")
    local cut_short = [[
      local db = require("lectern.core").open_database(%q, "write")
      for _, statement in ipairs { "PRAGMA cache_size = 1", "BEGIN", "UPDATE cells SET outcome = zeroblob(100000)" } do
        assert(db:run(statement))
      end
      os.execute("kill -KILL $PPID")]]
    helper.lectern({ "-e", cut_short:format(shard) }, slurm.place)
    local before = { slurm.read(shard), (assert(slurm.read(shard .. "-journal"))) }
    local asked = slurm.calls("squeue")
    do
      local _ <close> = helper.start({ "script.lua", "--slurm", "2" }, slurm.place)
      helper.eventually(function() return slurm.calls("squeue") > asked end)
      assert.same(before, { slurm.read(shard), slurm.read(shard .. "-journal") })
    end
    slurm.set("squeue", "echo 'TIMEOUT|None'")
    slurm.set("sbatch", PROMPT.sbatch)
    assert.equal("1 2 3 4\n", slurm.run("9").output)
    contains(slurm.read("sbatch.calls"), "--array=1-2\n") -- the first task's cells were saved
    assert.equal(2, slurm.calls("sbatch"))
  end)
end)

describe("on a file system without locks", function()
  local NO_LOCKS = [[
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>
int fcntl(int file, int command, ...) {
    va_list rest;
    va_start(rest, command);
    if (command != F_SETLK && command != F_GETLK && command != F_OFD_SETLK)
        return syscall(SYS_fcntl, file, command, va_arg(rest, long));
    errno = ENOLCK;
    return -1;
}
int fcntl64(int, int, ...) __attribute__((alias("fcntl")));
]]

  it("a store works, here and through Slurm", function()
    local slurm = cluster(PROMPT)
    slurm.write("no_locks.c", NO_LOCKS)
    assert.is_nil(
      helper.run({ "cc", "-shared", "-fPIC", "-o", "no_locks.so", "no_locks.c" }, slurm.place).fate
    )
    table.insert(slurm.place.environment, ("LD_PRELOAD=%s/no_locks.so"):format(slurm.folder))
    assert.equal("1 2 3 4\n", helper.output({ "script.lua" }, slurm.place))
    slurm.write("tools.lua", "return { gain = 2 }")
    assert.equal("2 4 6 8\n", slurm.run("2").output)
    assert.equal(8, helper.query(slurm.folder .. "/s.db", "SELECT count(*) AS n FROM cells")[1].n)
  end)
end)
