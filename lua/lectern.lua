-- Lectern's public names. lectern/api describes each of them.
local core = require("lectern.core")
core.check.set_library((debug.getinfo(1, "S").source:gsub("%.lua$", "")))

local dataset = require("lectern.dataset")
local lists = require("lectern.lists")
local public = require("lectern.public")
local settings = require("lectern.settings")

require("lectern.describe")
public.methods(core.classes.trainer, { run = require("lectern.run") })
settings.seed(0)

return public.functions {
  version = core.version,
  kernel = core.kernel,
  rng = core.rng,
  seed = settings.seed,
  network = core.network,
  teacher = core.teacher,
  trainer = core.trainer,
  dataset = dataset.new,
  scaler = require("lectern.scaler").new,
  multiple_correlation = public.on_demand("lectern.diagnostics", "multiple_correlation"),
  onset = public.on_demand("lectern.diagnostics", "onset"),
  rho = core.rho,
  zone = core.zone,
  rho_monitor = core.rho_monitor,
  stop = require("lectern.stop"),
  functions = require("lectern.functions"),
  family = require("lectern.family").new,
  trial = public.on_demand("lectern.li_peng", "trial"),
  plot_rho = public.on_demand("lectern.li_peng", "plot_rho"),
  frame = require("lectern.frame").new,
  range = lists.range,
  doubling = lists.doubling,
  sweep = public.on_demand("lectern.sweep"),
  plot = public.on_demand("lectern.plot", "new"),
  panels = public.on_demand("lectern.plot", "panels"),
  markup = public.on_demand("lectern.plot.label", "markup"),
  live = public.on_demand("lectern.plot.screen", "live"),
  options = public.on_demand("lectern.options", "parse"),
  help = public.on_demand("lectern.help", "show"),
}
