-- Lectern's public names. lectern/api describes each of them.
local core = require("lectern.core")
core.check.set_library((debug.getinfo(1, "S").source:gsub("%.lua$", "")))

local dataset = require("lectern.dataset")
local lists = require("lectern.lists")
local public = require("lectern.public")
local run = require("lectern.run")
local settings = require("lectern.settings")

require("lectern.describe")
local save = public.on_demand("lectern.storage", "save")
public.methods(core.classes.network, { save = save })
public.methods(core.classes.trainer, { run = run.run, history = run.history, save = save })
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
  theory = public.functions {
    committee = public.on_demand("lectern.theory", "committee"),
    overlaps = public.on_demand("lectern.theory", "overlaps"),
    generalization_error = public.on_demand("lectern.theory", "generalization_error"),
    monitor = public.on_demand("lectern.theory", "monitor"),
    saad_solla = public.on_demand("lectern.theory", "saad_solla"),
    match_units = public.on_demand("lectern.theory.match"),
  },
  transition = public.on_demand("lectern.theory.transition"),
  range = lists.range,
  doubling = lists.doubling,
  sweep = public.on_demand("lectern.sweep", "sweep"),
  results = public.on_demand("lectern.store.results"),
  merge = public.on_demand("lectern.store.shards", "merge"),
  read = public.on_demand("lectern.read", "read"),
  load = public.on_demand("lectern.storage", "load"),
  fit = public.on_demand("lectern.fit"),
  plot = public.on_demand("lectern.plot", "new"),
  panels = public.on_demand("lectern.plot", "panels"),
  markup = public.on_demand("lectern.plot.label", "markup"),
  live = public.on_demand("lectern.plot.screen", "live"),
  export = public.on_demand("lectern.export"),
  options = public.on_demand("lectern.options", "parse"),
  help = public.on_demand("lectern.help", "show"),
}
