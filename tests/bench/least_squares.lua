-- Levenberg–Marquardt beside SciPy's least_squares, which the Python that PYTHON names must have.
local core = require("lectern.core")
local lectern = require("lectern")
local subprocess = require("lectern.base.subprocess")
local timing = require("timing")

local PEER = arg[0]:match("(.*/)") .. "least_squares_in_scipy.py"
local PYTHON = os.getenv("PYTHON") or "python3"
local SEEDS, ROWS, GOAL = 6, 1000, 1e-15
local MAX_UPDATES, MAX_SECONDS = 50000, 10 -- ours and theirs
local METHODS = { { "lm", "1" }, { "lm", "jac" }, { "trf", "1" } } -- each with its x_scale

local function time_ours(net, data)
  local trainer = lectern.trainer { network = net, data = data, optimizer = "lm" }
  local began = os.clock()
  local history = trainer:run {
    updates = MAX_UPDATES,
    watch = { train = data },
    measure = "mse",
    stop = function(now) return now.train < GOAL end,
  }
  return { seconds = os.clock() - began, updates = trainer.updates, error = history[#history].train }
end

-- The quickest method to reach the goal, or else the one that came nearest.
local function time_scipy(net, data)
  local folder <close> = timing.folder()
  for name, array in pairs { inputs = data:inputs(), targets = data:targets(), start = net:parameters() } do
    array:save(("%s/%s.npy"):format(folder.path, name))
  end
  local best = { seconds = MAX_SECONDS, error = math.huge }
  for _, method in ipairs(METHODS) do
    local limit = best.error < GOAL and best.seconds or MAX_SECONDS
    local answer =
      timing.run { PYTHON, PEER, folder.path, method[1], method[2], tostring(GOAL), tostring(limit) }
    local seconds, updates, error = answer:match("(%S+) (%S+) (%S+)")
    if tonumber(error) < math.max(best.error, GOAL) then
      best = { seconds = tonumber(seconds), updates = tonumber(updates), error = tonumber(error) }
      best.method = table.concat(method, " ")
    end
  end
  return best
end

return function()
  local has_scipy = not select(3, subprocess.run { PYTHON, "-c", "import scipy" })
  local rows = {}
  core.limit_threads(1)
  for seed = 1, SEEDS do
    local data = lectern.teacher({ layers = { 2, 8, 1 }, seed = seed }):sample(ROWS)
    local net = lectern.network { layers = { 2, 32, 1 }, seed = seed }
    local theirs = has_scipy and time_scipy(net, data) or {}
    local row = time_ours(net, data)
    for name, value in pairs(theirs) do
      row["scipy " .. name] = value
    end
    row.seed, row.ratio = seed, theirs.seconds and theirs.seconds / row.seconds
    rows[seed] = row
  end
  core.limit_threads(core.cores())
  local title = "Seconds of one core for a 2-32-1 student of a 2-8-1 teacher to reach an MSE of 1e-15"
  timing.show(title, rows, { "seed", "seconds", "updates", "error" })
  if has_scipy then
    print(
      ("\nSciPy gets %d seconds; where its error is above the goal, the true ratio is greater."):format(
        MAX_SECONDS
      )
    )
  else
    print("\nTo compare with SciPy, name in PYTHON a Python that has it.")
  end
end
