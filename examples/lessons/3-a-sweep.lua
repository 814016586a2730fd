-- Lesson 3: a sweep, to see how many examples cure overfitting
local lectern = require("lectern")

-- One run proves little. A sweep runs this function for every combination in its grid, several times
-- over, on all cores. Each run gets a teacher of its own, and the same one whenever you run it again.
local function experiment(cell)
  local teacher = lectern.teacher { layers = { 5, 3, 1 }, noise_sd = 0.3 }
  local pupil = lectern.network { layers = { 5, cell.hidden, 1 } }
  local trainer = lectern.trainer { network = pupil, data = teacher:sample(cell.rows), rate = 0.02 }
  trainer:run { updates = 100000 }
  return { error = pupil:error(teacher:sample(2000)) }
end

local results = lectern.sweep {
  grid = { hidden = { 3, 24 }, rows = { 16, 32, 64, 128, 256, 512 } },
  repeats = 10,
  run = experiment,
}

-- The results are a frame with a row for each run. No network can beat the noise, 0.3.
local summary = results:summarize { of = "error", by = { "hidden", "rows" } }
print(summary:select("hidden", "rows", "mean", "low", "high"))

-- A plot averages the repeats by itself. figure:save("sweep.pdf") would add their confidence bands.
local figure = results:plot { x = "rows", y = "error", by = "hidden", xlog = 2 }
figure:show("terminal")
