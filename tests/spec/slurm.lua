local helper = require("helper")

local contains = helper.contains

local SCRIPT = [[
local options = lectern.options { { "note", "", "passes through the job script" } }
local function run(cell)
  local log = io.open("log", "a")
  log:write(("%s %s %s\n"):format(os.getenv("SLURM_ARRAY_TASK_ID"), options.workers, options.note))
  log:close()
  if os.getenv("SLURM_ARRAY_TASK_ID") == "2" and cell.n > 6 and os.remove("kill") then
    -- A cell starts while the one before is being stored. The pause leaves only this one unfinished.
    os.execute("sleep 1; scancel --signal=KILL --full $SLURM_JOB_ID")
    while true do os.execute("sleep 1") end
  end
  while io.open("hang") do end
  return { draw = math.random() }
end
local first = lectern.sweep { grid = { n = lectern.range(1, 18) }, store = "sweep.db", run = run }
local second = lectern.sweep { name = "second", grid = { n = { 1 } }, store = "sweep.db", run = run }
print(first:format { digits = 17 }, second[1].draw)
]]

local CLUSTER = [[
touch kill
"$0" script.lua --slurm 3 --sbatch "--time=5 --comment='two words'" --note "it's \$HOME" > first.out 2> first.err && exit 1
"$0" script.lua --slurm 3 --note "it's \$HOME" > second.out 2> second.err || exit 2
scontrol show job > jobs
cp log whole.log
touch hang
: > log
env --default-signal=INT "$0" script.lua --slurm 4 --note again 2> third.err &
until [ -s log ]; do sleep 0.1; done
kill -INT $!
wait
until [ -z "$(squeue -h)" ]; do sleep 0.1; done

"$0" small.lua --slurm 2 --seed 1 > one.out 2> one.err &
"$0" small.lua --slurm 2 --seed 2 > two.out 2> two.err
wait
cp small.db both.db

mkdir 10%noise
(cd 10%noise && "$0" ../small.lua --slurm 2 --seed 1 > ../percent.out 2> ../percent.err)

"$0" small.lua --slurm 2 --seed 3 --sbatch "--partition=short --time=60" 2> never.err
squeue -h > never.queue

"$0" small.lua --slurm 2 --seed 4 --sbatch=--hold 2> left.err &
until grep -q submitted left.err; do sleep 0.1; done
kill -HUP $!
wait
SQUEUE_PARTITION=short SQUEUE_STATES=CD "$0" small.lua --slurm 2 --seed 4 > found.out 2> found.err &
until grep -q JobHeld found.err; do sleep 0.1; done
echo 'error("edited")' > small.lua
scontrol release "$(squeue -ho %F)"
wait
]]

local SMALL = [[
print(lectern.sweep { repeats = 4, store = "small.db", run = function() return { draw = math.random() } end }[4].draw)
]]

describe("--slurm", function()
  if
    not (helper.has("slurmctld") and helper.has("munged") and helper.has("ip"))
    or helper.run({ "unshare", "--net", "true" }).fate
  then
    return pending("needs the packages slurm-wlm, munge and iproute2, and root")
  end

  local folder = helper.file(SCRIPT, "script.lua"):match("(.*)/")
  local expected = helper.output { folder .. "/script.lua" }
  helper.write(folder .. "/small.lua", SMALL)
  local function small(seed) return (helper.output { "--seed", seed, "-e", SMALL }) end
  local command = {
    "timeout",
    "240",
    helper.source .. "/tests/with-slurm.sh",
    helper.folder(),
    "sh",
    "-c",
    CLUSTER,
    helper.program,
  }
  local cluster = helper.run(command, { folder = folder })
  local function file(name) return helper.read(folder .. "/" .. name) or cluster.errors end

  it("names a task that was killed, and then submits only that", function()
    contains(file("first.err"), "with 3 tasks")
    contains(file("first.err"), "Slurm's task 2 did not finish")
    contains(file("second.err"), "with 1 task")
    assert.equal(18 + 1 + 1, select(2, file("whole.log"):gsub("\n", ""))) -- the killed cell twice
  end)

  it("gives the same bytes as a run here", function() assert.equal(expected, file("second.out")) end)

  it("passes options on, and gives each task the cores that Slurm did", function()
    contains(file("jobs"), "Comment=two words")
    assert.equal("", (file("whole.log"):gsub("%d 1 it's %$HOME\n", "")))
  end)

  it("cancels the job on Ctrl-C", function()
    assert.is_nil(cluster.fate, cluster.errors)
    contains(file("third.err"), "cancelled the Slurm job")
  end)

  it("keeps the results of two runs at once on one store", function()
    assert.equal(small("1"), file("one.out"), file("one.err"))
    assert.equal(small("2"), file("two.out"), file("two.err"))
    assert.same(
      { { done = 4 }, { done = 4 } },
      helper.query(folder .. "/both.db", "SELECT done FROM progress")
    )
  end)

  it(
    "works in a folder whose name Slurm would expand",
    function() assert.equal(small("1"), file("percent.out"), file("percent.err")) end
  )

  it("gives up a job that can never start, and says why", function()
    contains(file("never.err"), "can never start, for the reason PartitionTimeLimit")
    assert.equal("", file("never.queue"))
  end)

  it("finds a job again that squeue's variables hide, and whose script has been edited", function()
    contains(file("found.err"), "which an earlier run submitted")
    helper.lacks(file("found.err"), "submitted the")
    assert.equal(small("4"), file("found.out"))
  end)
end)
