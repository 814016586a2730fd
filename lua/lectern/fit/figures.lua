-- A fit's figures.
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local plot = require("lectern.plot")
local replay = require("lectern.train.replay")
local rho = require("lectern.theory.rho")

local MAX_PANELS, MAX_POINTS, BINS = 9, 2000, 10

---@param model lectern.Model
---@return lectern.Figure
local function learning_figure(model)
  local panels = {}
  local function curves(history, train, held_out, title, ylabel, more)
    local epochs = history:column("epoch")
    local marks = { { x = epochs, y = history:column(train), label = "training" } }
    if history[1][held_out] then
      marks[2] = { x = epochs, y = history:column(held_out), label = "held out" }
    end
    return plot.new(
      lists.merge(
        { xlog = true, xlabel = "epoch", ylabel = ylabel, title = title, legend = "above" },
        lists.join(marks, more)
      )
    )
  end
  local curve, history = model.curve, model.history
  if curve then
    local ylabel = model.classes and "share misclassified" or "RMS error / sd"
    panels[1] = curves(curve, "train", "validation", "one network of the fit", ylabel, {})
  end
  if history then
    local _, last, ending = replay(rho.rule(), history)
    local marks = {}
    if ending == "li_peng" then
      marks[1] = { vline = last.epoch, color = "black", dash = "dotted", label = "stop" }
    end
    panels[#panels + 1] = curves(history, "N", "dy", "Li and Peng's", "RMS error / range", marks)
    panels[#panels + 1] = require("lectern.theory.li_peng").plot_rho(history, { title = "their zones" })
  end
  return plot.panels(lists.merge(panels, { height = "66mm" }))
end

---@param model lectern.Model
---@return lectern.Figure
local function prediction_figure(model)
  local panels = {}
  for rows, target in model.predictions:groups("target") do
    rows = frame.take(rows, lists.range(1, #rows, math.ceil(#rows / MAX_POINTS)))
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

---How often the predicted class is right, in bins of its probability with as many rows in each.
---@param model lectern.Model
---@return lectern.Figure
local function calibration_figure(model)
  local columns, count = model.predictions._columns, #model.predictions
  local bins, said, right = math.max(math.min(count // 15, BINS), 1), {}, {}
  for rank, row in ipairs(core.order(columns.probability, count)) do
    local bin = (rank - 1) * bins // count + 1
    said[bin], right[bin] = said[bin] or {}, right[bin] or {}
    table.insert(said[bin], columns.probability[row])
    table.insert(right[bin], columns.observed[row] == columns.predicted[row] and 1 or 0)
  end
  local function mean(values) return core.array(values):mean() end
  return plot.new {
    { x = lists.map(said, mean), y = lists.map(right, mean), style = "linespoints" },
    { x = { 1 / #model.classes, 1 }, y = { 1 / #model.classes, 1 }, color = "grey", dash = "dashed" },
    title = model.target_names[1],
    xlabel = "probability of the predicted class, when held out",
    ylabel = "share that is right",
  }
end

---@param model lectern.Model
---@param which? "predictions"|"learning"
---@return lectern.Figure
return function(model, which)
  which = core.check.choice(which or "predictions", "model:plot: the figure", { "predictions", "learning" })
  if not model.predictions then
    core.check.fail("model:plot: a saved model does not keep the record of its fit")
  end
  if which == "learning" then
    return learning_figure(model)
  end
  return model.classes and calibration_figure(model) or prediction_figure(model)
end
