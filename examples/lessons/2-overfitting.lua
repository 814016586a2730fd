-- Lesson 2: overfitting on a small set
local lectern = require("lectern")

-- A teacher is a fixed network that sets the task. This one's answers are noisy.
local teacher = lectern.teacher { layers = { 5, 3, 1 }, noise_sd = 0.3 }
local train, test = teacher:sample(30), teacher:sample(2000)

-- The pupil has far more weights than it has examples.
local pupil = lectern.network { layers = { 5, 24, 1 } }
print(pupil)

-- `watch` names the sets to measure after each epoch. The history comes back as a frame.
local trainer = lectern.trainer { network = pupil, data = train, rate = 0.02 }
local history = trainer:run { epochs = 5000, watch = { train = train, test = test } }

-- The training error goes on falling, far below the noise. The test error turns round.
local best, last = history:lowest("test"), history[#history]
print(lectern.frame({ best, last }, { "epoch", "train", "test" }))

local figure = history:plot { x = "epoch", xlog = true, ylabel = "RMS error", { vline = best.epoch } }
figure:show("terminal")
