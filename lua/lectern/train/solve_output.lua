-- net:solve_output, which fits a linear output layer by least squares.
local algebra = require("lectern.base.algebra")
local core = require("lectern.core")
local dataset = require("lectern.data.dataset")

local check = core.check

---What rounding to single precision can add to the singular values, as a share of the greatest.
local SINGLE_CUTOFF = 1e-6

---@param net lectern.Network
---@param data lectern.Dataset
---@param options? lectern.SolveOptions
return function(net, data, options)
  local ridge, cutoff = algebra.solve_options(options, "net:solve_output")
  local depth = #net.layers - 1
  local x, y = dataset.check(data, "net:solve_output: data"):inputs(), data:targets()
  local inputs, targets = select(2, x:shape()), select(2, y:shape())
  if net.output ~= "linear" then
    check.fail(
      'net:solve_output: least squares needs output = "linear"; train any other with lectern.trainer'
    )
  elseif inputs ~= net.layers[1] or targets ~= net.layers[depth + 1] then
    local message =
      "net:solve_output: the data has %d inputs and %d targets, but the network takes %d and gives %d"
    check.fail(message:format(inputs, targets, net.layers[1], net.layers[depth + 1]))
  end
  if depth > 1 then
    x = net:activations(data, depth - 1)
    cutoff = cutoff or (net.precision == "single" and SINGLE_CUTOFF or nil)
  end
  if x:sum() * 0 ~= 0 then -- it is NaN or infinite
    check.fail("net:solve_output: the network has diverged")
  end
  -- The biases bear no penalty, so they take up the means.
  local x_mean, y_mean = x:mean(1), y:mean(1)
  if net.bias then
    x, y = x - x_mean, y - y_mean
  end
  local weights = algebra.least_squares(x, y, ridge * #data, cutoff, "net:solve_output")
  net:set_weights(depth, weights:transpose())
  if net.bias then
    net:set_biases(depth, y_mean - x_mean:dot(weights))
  end
end
