-- Saad and Solla's equations, drawn over simulations of a soft committee machine
--
-- D. Saad and S. Solla, "On-line learning in soft committee machines", Physical Review E, 1995.
local lectern = require("lectern")
local theory = lectern.theory

local options = lectern.options {
  description = "A student learns online from a teacher with orthogonal units. Its error rests on a plateau "
    .. "until its units specialise; the equations predict the whole curve.",
  { "inputs", 2000, "the number of inputs N" },
  { "students", 2, "the student's hidden units K" },
  { "teachers", 2, "the teacher's hidden units M" },
  { "eta", 1.5, "N times the first layer's rate", type = "positive" },
  { "eta-v", 0.0, "N times the second layer's rate", type = "nonnegative" },
  { "noise", 0.0, "the standard deviation of the label noise", type = "nonnegative" },
  { "time", 140, "the length of training, in updates over N" },
  { "runs", 16, "simulations, which differ in their examples" },
  quick = { inputs = 500, runs = 4 },
  out = "saad-solla",
}
lectern.check_outputs {
  folder = options.out,
  tables = { theory = "t,error", simulation = "run" },
  figures = { "figure" },
}

-- Experiments

local N = options.inputs
local teacher = lectern.teacher {
  network = theory.committee { inputs = N, hidden = options.teachers, orthogonal = true, precision = "single" },
  noise_sd = options.noise,
}
local start =
  theory.committee { inputs = N, hidden = options.students, norm = math.sqrt(0.5), precision = "single" }

-- From a random start the overlaps are of order 1/√N, as small as the fluctuations that the equations
-- leave out, and chance decides when the plateau ends. A slight lean to the teacher's units settles it.
local rows, teachers_rows = start:weights(1), teacher.network:weights(1)
for unit = 1, math.min(#rows, #teachers_rows) do
  for i = 1, N do
    rows[unit][i] = rows[unit][i] + 0.1 * teachers_rows[unit][i]
  end
end
start:set_weights(1, rows)

local predicted = theory.saad_solla {
  student = start,
  teacher = teacher,
  eta = options.eta,
  eta_v = options.eta_v,
  at = lectern.range(0, options.time, options.time / 400),
}

local every = math.ceil(options.time * N / 28)
local simulated = lectern.sweep {
  repeats = options.runs,
  store = options.out .. "/sweep.db",
  run = function()
    local student = start:clone()
    local trainer =
      lectern.trainer { network = student, data = teacher, rate = { options.eta / N, options.eta_v / N } }
    local history =
      trainer:run { updates = options.time * N, every = every, monitor = theory.monitor(student, teacher) }
    return history:with("t", function(row) return row.updates / N end)
  end,
}

-- Results

lectern.export(options.out, { theory = predicted, simulation = simulated })
local means = simulated:summarize { of = "error", by = "t" }
local exact = theory.saad_solla {
  student = start,
  teacher = teacher,
  eta = options.eta,
  eta_v = options.eta_v,
  at = means:column("t"),
}
local compared = {}
for i = 2, #means, 3 do
  compared[#compared + 1] = {
    t = means[i].t,
    theory = exact[i].error,
    simulation = means[i].mean,
    low = means[i].low,
    high = means[i].high,
  }
end
print(
  ("The generalisation error, and the mean of %d simulations with its 95%% interval:\n"):format(options.runs)
)
print(lectern.frame(compared, { "t", "theory", "simulation", "low", "high" }))

-- Figure

---Adds a column's prediction as a line, and its simulated means as points.
---@param marks table
---@param column string
---@param look { color: string, dash: string?, label: any, points: string? }
local function compare(marks, column, look)
  local mean = simulated:summarize { of = column, by = "t" }
  table.insert(marks, {
    x = predicted:column("t"),
    y = predicted:column(column),
    color = look.color,
    dash = look.dash,
    label = look.label,
  })
  table.insert(marks, {
    x = mean:column("t"),
    y = mean:column("mean"),
    style = "points",
    color = look.color,
    marker = "ring",
    size = 0.8,
    label = look.points,
  })
end

local time = lectern.markup("time *t* = updates / *N*")
local errors = { xlabel = time, ylabel = lectern.markup("generalisation error *ε*_g"), ylog = true }
compare(
  errors,
  "error",
  { color = "blue", dash = "solid", label = "equations", points = ("simulation, N = %d"):format(N) }
)

local overlaps = { xlabel = time, ylabel = "overlap of the first student unit" }
local looks = {
  Q11 = { "blue", "solid" },
  Q12 = { "red", "dashed" },
  R11 = { "green", "dashdot" },
  R12 = { "purple", "dotted" },
}
for _, column in ipairs(predicted:names()) do
  local name = column:gsub("_", "")
  if looks[name] then
    compare(overlaps, column, {
      color = looks[name][1],
      dash = looks[name][2],
      label = lectern.markup((name:gsub("(%a)(%d+)", "*%1*_{%2}"))),
    })
  end
end
lectern.export(options.out, { figure = lectern.panels { lectern.plot(errors), lectern.plot(overlaps) } })
print(("\nThe tables and the figure are in %s."):format(options.out))
