-- What studies in the manner of Li and Peng share: a random trial, and the picture of ρ.
local core = require("lectern.core")
local family = require("lectern.data.test_function")
local frame = require("lectern.frame")
local functions = require("lectern.data.test_families")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local scaler = require("lectern.data.scaler")

local check = core.check
local li_peng = {}

local FLOORS = core.zone_floors
local ZONES = {
  { name = "possible", from = FLOORS.possible, to = FLOORS.none, label = 2.2e-4, color = "yellow" },
  { name = "probable", from = FLOORS.probable, to = FLOORS.possible, label = 3.2e-5, color = "orange" },
  { name = "certain", from = 1e-300, to = FLOORS.probable, label = 3.8e-6, color = "purple" },
}

---The paper's network: logistic units, and one output.
---@param inputs integer
---@param hidden integer
---@param seed? lectern.Seed
---@return lectern.Network
function li_peng.network(inputs, hidden, seed)
  return core.network {
    layers = { inputs, hidden, 1 },
    activation = "logistic",
    output = "logistic",
    init = { uniform = 0.5 },
    seed = seed,
  }
end

---@param options lectern.TrialOptions
---@return lectern.Trial
function li_peng.trial(options)
  check.options(options, "trial", { "family", "relative_noise", "seed" })
  local chosen = options.family
  if not public.is(chosen, family.class) then
    local names = lists.map(functions, function(known) return known.name end)
    chosen = functions[check.choice(chosen, "trial: family", names)]
  end
  ---@cast chosen lectern.Family
  local rng = core.rng(options.seed)
  local inputs = rng:integer(3, 8)
  local hidden = rng:integer(3, 15)
  local examples = rng:integer(8, 128)
  local held_out = rng:integer(4, 64)
  local f = chosen:instance { inputs = inputs, relative_noise = options.relative_noise, seed = rng }
  local train = f:sample(examples)
  local scale = scaler.new(train)
  return {
    f = f,
    scaler = scale,
    train = scale:apply(train),
    held_out = scale:apply(f:sample(held_out)),
    network = li_peng.network(inputs, hidden, rng),
  }
end

---@param history lectern.Frame
---@param options? lectern.PlotOptions
---@return lectern.Figure
function li_peng.plot_rho(history, options)
  public.check(history, frame.class, "plot_rho: the history")
  local plot = require("lectern.plot")
  check.options(options or {}, "plot_rho", plot.OPTIONS, true)
  frame.values(history, "rho", "plot_rho")
  history = history:where(function(row) return row.updates ~= 0 end)
  local epochs, rho = history:column("epoch"), history:column("rho")
  local lowest, highest = history:lowest("rho"), history:highest("rho")
  local bottom = math.max(math.min(lowest and lowest.rho or 1, 2e-6), 1e-9) / 1.5
  local top = 1.5 * math.max(highest and highest.rho or 0, 1e-3)
  local marks = { { x = epochs, y = rho, width = 0.7 } }
  for _, zone in ipairs(ZONES) do
    marks[#marks + 1] = { yspan = { zone.from, zone.to }, color = zone.color }
    marks[#marks + 1] = { text = zone.name, x = epochs[1], y = zone.label, align = "left" }
  end
  local defaults = {
    xlog = true,
    ylog = true,
    xlabel = "epoch",
    ylabel = require("lectern.plot.label").markup("*ρ*"),
    yrange = { bottom, top },
  }
  local more = require("lectern.plot.input").without_gaps(options or {}, "plot_rho: mark")
  return plot.make(lists.merge(defaults, more, lists.join(marks, more)), "plot_rho")
end

return li_peng
