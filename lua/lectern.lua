-- Lectern's public names. lectern/api describes each of them.
local core = require("lectern.core")
core.check.set_library((debug.getinfo(1, "S").source:gsub("%.lua$", "")))

local dataset = require("lectern.data.dataset")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local run = require("lectern.train.run")
local settings = require("lectern.base.settings")

require("lectern.train.describe")
local save = public.on_demand("lectern.base.saved", "save")
public.methods(core.classes.network, { save = save })
public.methods(core.classes.trainer, { run = run.run, history = run.history, save = save })
settings.seed(0)

local lectern
lectern = public.functions {
  version = core.version,
  kernel = core.kernel,
  rng = core.rng,
  seed = settings.seed,
  network = core.network,
  teacher = core.teacher,
  trainer = core.trainer,
  dataset = dataset.new,
  scaler = require("lectern.data.scaler").new,
  multiple_correlation = public.on_demand("lectern.theory.diagnostics", "multiple_correlation"),
  onset = public.on_demand("lectern.theory.diagnostics", "onset"),
  rho = core.rho,
  zone = core.zone,
  rho_monitor = core.rho_monitor,
  stop = require("lectern.train.stop"),
  functions = require("lectern.data.test_families"),
  family = require("lectern.data.test_function").new,
  trial = public.on_demand("lectern.theory.li_peng", "trial"),
  plot_rho = public.on_demand("lectern.theory.li_peng", "plot_rho"),
  frame = require("lectern.frame").new,
  theory = public.functions {
    committee = public.on_demand("lectern.theory.committee", "committee"),
    overlaps = public.on_demand("lectern.theory.committee", "overlaps"),
    generalization_error = public.on_demand("lectern.theory.committee", "generalization_error"),
    monitor = public.on_demand("lectern.theory.committee", "monitor"),
    saad_solla = public.on_demand("lectern.theory.committee", "saad_solla"),
    match_units = public.on_demand("lectern.theory.match"),
  },
  transition = public.on_demand("lectern.frame.transition"),
  range = lists.range,
  doubling = lists.doubling,
  sweep = public.on_demand("lectern.sweep", "sweep"),
  results = public.on_demand("lectern.sweep.store.results"),
  merge = public.on_demand("lectern.sweep.store.shards", "merge"),
  read = public.on_demand("lectern.data.read", "read"),
  load = public.on_demand("lectern.base.saved", "load"),
  fit = public.on_demand("lectern.fit"),
  plot = public.on_demand("lectern.plot", "new"),
  panels = public.on_demand("lectern.plot", "panels"),
  markup = public.on_demand("lectern.plot.label", "markup"),
  live = public.on_demand("lectern.plot.screen", "live"),
  export = public.on_demand("lectern.plot.export"),
  options = public.on_demand("lectern.shell.options", "parse"),
  help = function(...) require("lectern.shell.help").show(lectern, ...) end,
}
return lectern
