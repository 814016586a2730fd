-- How the C objects print.
local classes = require("lectern.core").classes
local lists = require("lectern.base.lists")
local text = require("lectern.base.text")

---@param net lectern.Network
---@return string
local function shape(net)
  local hidden = #net.layers > 2 and net.activation .. " hidden, " or ""
  return ("%s (%s%s output, %s%s, %s precision)"):format(
    table.concat(net.layers, "-"),
    hidden,
    net.output,
    text.count(net:size(), "weight"),
    net.bias and "" or ", no biases",
    net.precision
  )
end

---@param net lectern.Network
---@return string
function classes.network.__tostring(net) return "network " .. shape(net) end

---@param teacher lectern.Teacher
---@return string
function classes.teacher.__tostring(teacher)
  local noise = teacher.noise_sd > 0 and ", noise " .. text.plain(teacher.noise_sd, 6) or ""
  return ("teacher %s, %s inputs%s"):format(shape(teacher.network), teacher.inputs, noise)
end

---@param data lectern.Dataset
---@return string
function classes.dataset.__tostring(data)
  local inputs, targets = data.input_names, data.target_names
  return ("dataset of %s: %s (%s), %s (%s)"):format(
    text.count(#data, "row"),
    text.count(#inputs, "input"),
    text.list(inputs),
    text.count(#targets, "target"),
    text.list(targets)
  )
end

---@param monitor lectern.Monitor
---@return string
function classes.monitor.__tostring(monitor) return "monitor of " .. text.list(monitor.names, 12) end

---@param trainer lectern.Trainer
---@return string
function classes.trainer.__tostring(trainer)
  local data = trainer.data
  local streamed = getmetatable(data) == classes.teacher
  local rates = lists.map(lists.of(trainer.rate), function(rate) return text.plain(rate, 6) end)
  return ("trainer of a %s network on %s at rate %s, after %s"):format(
    table.concat(trainer.network.layers, "-"),
    streamed and "a teacher's stream" or ("%s in %s order"):format(text.count(#data, "row"), trainer.order),
    table.concat(rates, ", "),
    text.count(trainer.updates, "update")
  )
end
