-- The mean of networks with one hidden layer, as one network with all their hidden units.
local core = require("lectern.core")
local lists = require("lectern.base.lists")

---@param nets lectern.Network[]
---@param scalers lectern.Scaler[] the units in which each network works
---@param common lectern.Scaler those in which the result works
---@return lectern.Network
return function(nets, scalers, common)
  local inputs, outputs = common.inputs, #common.scales - common.inputs
  local hidden, hidden_biases = {}, {}
  local output, output_biases = {}, {}
  for m, net in ipairs(nets) do
    local own = scalers[m]
    local biases = net:biases(1)
    for j, row in ipairs(net:weights(1)) do
      for i = 1, inputs do
        biases[j] = biases[j] + row[i] * (common.offsets[i] - own.offsets[i]) / own.scales[i]
        row[i] = row[i] * common.scales[i] / own.scales[i]
      end
      table.insert(hidden, row)
      table.insert(hidden_biases, biases[j])
    end
    biases = net:biases(2)
    for t, row in ipairs(net:weights(2)) do
      local c = inputs + t
      local gain = own.scales[c] / common.scales[c] / #nets
      output[t] = lists.join(output[t] or {}, lists.map(row, function(weight) return weight * gain end))
      output_biases[t] = (output_biases[t] or 0)
        + biases[t] * gain
        + (own.offsets[c] - common.offsets[c]) / common.scales[c] / #nets
    end
  end
  local mean = core.network { layers = { inputs, #hidden, outputs }, seed = 0 }
  mean:set_weights(1, hidden)
  mean:set_biases(1, hidden_biases)
  mean:set_weights(2, output)
  mean:set_biases(2, output_biases)
  return mean
end
