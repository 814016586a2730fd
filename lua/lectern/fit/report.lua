-- A fit's diagnosis in words, and its figures.
local core = require("lectern.core")
local diagnostics = require("lectern.theory.diagnostics")
local lists = require("lectern.base.lists")
local rho = require("lectern.theory.rho")
local replay = require("lectern.train.replay")

local report = {}

local MAX_PANELS = 9
local THRESHOLD = ("%.0e"):format(rho.THRESHOLD):gsub("e%-0", "e-")

---Li and Peng's reading of a history of their network.
---@param history lectern.Frame
---@return string
function report.diagnosis(history)
  local _, last, ending = replay(rho.rule(), history)
  local zone = last.zone == "none" and "not in sight" or last.zone
  local verdict
  if ending == "li_peng" then
    local message = "their network's ρ fell under %s at epoch %d (overfitting %s), so they would stop there."
    verdict = message:format(THRESHOLD, last.epoch, zone)
  else
    local message = "their network's ρ stayed over %s for all %d epochs, and ended at %.1e (overfitting %s)."
    verdict = message:format(THRESHOLD, last.epoch, last.rho, zone)
  end
  if not last.dy then
    return verdict
  end
  local onset = diagnostics.onset(history, "dy")
  if onset then
    return ("%s On held-out rows that network began to overfit at epoch %d."):format(verdict, onset.epoch)
  end
  return ("%s On held-out rows that network did not overfit in %d epochs."):format(verdict, #history)
end

---@param model lectern.Model
---@return lectern.Figure
local function learning_figure(model)
  local plot = require("lectern.plot")
  local panels = {}
  local function curves(history, train, held_out, title, unit, more)
    local epochs = history:column("epoch")
    local marks = { { x = epochs, y = history:column(train), label = "training" } }
    if history[1][held_out] then
      marks[2] = { x = epochs, y = history:column(held_out), label = "held out" }
    end
    return plot.new(
      lists.merge(
        { xlog = true, xlabel = "epoch", ylabel = "RMS error / " .. unit, title = title, legend = "above" },
        lists.join(marks, more)
      )
    )
  end
  local curve, history = model.curve, model.history
  if curve then
    local kept = { vline = curve:lowest("validation").epoch, label = "kept" }
    panels[1] = curves(curve, "train", "validation", "the fit, first fold", "sd", { kept })
  end
  if history then
    local _, last, ending = replay(rho.rule(), history)
    local marks = {}
    if ending == "li_peng" then
      marks[1] = { vline = last.epoch, color = "black", dash = "dotted", label = "stop" }
    end
    panels[#panels + 1] = curves(history, "N", "dy", "Li and Peng's", "range", marks)
    panels[#panels + 1] = require("lectern.theory.li_peng").plot_rho(history, { title = "their zones" })
  end
  return plot.panels(lists.merge(panels, { height = "66mm" }))
end

---@param model lectern.Model
---@return lectern.Figure
local function prediction_figure(model)
  local plot = require("lectern.plot")
  local panels = {}
  for rows, target in model.predictions:groups("target") do
    panels[#panels + 1] = plot.new {
      { x = rows:column("observed"), y = rows:column("predicted"), style = "points", size = 0.7 },
      { y = tonumber, color = "grey", dash = "dashed", samples = 2 },
      title = target,
      xlabel = "observed",
      ylabel = "predicted, when held out",
    }
    if #panels == MAX_PANELS then
      break
    end
  end
  return plot.panels(lists.merge(panels, { height = #panels == 1 and "80mm" or nil }))
end

---@param model lectern.Model
---@param which? "predictions"|"learning"
---@return lectern.Figure
function report.plot(model, which)
  which = core.check.choice(which or "predictions", "model:plot: the figure", { "predictions", "learning" })
  if not model.predictions then
    core.check.fail("model:plot: a saved model does not keep the record of its fit")
  end
  return which == "learning" and learning_figure(model) or prediction_figure(model)
end

return report
