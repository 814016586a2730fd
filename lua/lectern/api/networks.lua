---@meta

-- Networks
-- See doc/training.md and doc/inspecting.md

---@alias lectern.Seed integer|lectern.Rng
---@alias lectern.Activation "tanh"|"logistic"|"relu"|"erf"|"linear"|"softsign"|"square"|"softplus"|"silu"|"gelu"|"sin"|{ polynomial: number[] }
---@alias lectern.OutputActivation lectern.Activation|"softmax"|"sign"
---@alias lectern.Measure "rms"|"mse"|"mae"|"cross_entropy"|"accuracy"|"misclassified"
---@alias lectern.Init { uniform: number }|{ normal: number }|{ orthogonal: number }

---@class lectern.ShapeOptions
---@field layers? integer[] The sizes of the layers, the inputs first and the outputs last.
---@field activation? lectern.Activation|lectern.Activation[] The hidden units' function, or a list with one for each hidden layer. "erf" is erf(u/√2), "softsign" u/(1 + |u|), "softplus" ln(1 + exp u), "silu" u/(1 + exp(−u)), "gelu" u times the Gaussian distribution function, and `{polynomial = {c0, c1, c2}}` is c0 + c1 u + c2 u². Default: "tanh".
---@field output? lectern.OutputActivation The output units' function. "softmax" gives probabilities that sum to 1, for 2 units or more. "sign" gives −1, or 1 from 0 up; it has no gradient, so it is for teachers. Default: "linear".
---@field bias? boolean Whether the units have biases. Default: true.
---@field init? lectern.Init|lectern.Init[] `{uniform = a}` draws weights and biases from ±a and `{normal = sd}` from a Gaussian. `{orthogonal = gain}` makes the rows of weights, or the columns if they are fewer, random, orthogonal and of that length, and the biases zero. A list gives one for each layer. Default: Glorot's uniform weights, and biases of zero.
---@field precision? "double"|"single" Single is the fast path. Default: "double".

---@class lectern.NetworkOptions: lectern.ShapeOptions
---@field seed? lectern.Seed Fixes the initial weights. Default: the next child of the root stream.

---Makes a fully connected network of any depth.
---
---```lua
---local net = lectern.network { layers = { 2, 5, 1 }, init = { uniform = 0.5 } }
---print(net:forward({ 0.5, -1 })[1])
---print(lectern.network {
---  layers = { 4, 8, 8, 3 },
---  activation = { "gelu", { polynomial = { 0, 1, 0.5 } } },
---  output = "softmax",
---  init = { orthogonal = 1 },
---})
---```
---@param options lectern.NetworkOptions
---@return lectern.Network net
function lectern.network(options) end

---A network. Layer 1 holds the weights that feed the first hidden layer.
---@class lectern.Network
---@field layers integer[] The sizes of the layers.
---@field activation lectern.Activation|lectern.Activation[] The hidden units' function, or a list if the hidden layers differ in it.
---@field output lectern.OutputActivation The output units' function.
---@field bias boolean Whether the units have biases.
---@field precision string "double" or "single".
local net = {} -- network

---The outputs for one input.
---
---```lua
---local net = lectern.network { layers = { 2, 3, 2 } }
---print(table.unpack(net:forward { 1, 0 }))
---```
---@param x number[]
---@return number[] outputs
function net:forward(x) end

---The outputs for many inputs, a row for each. They agree with `forward` up to rounding.
---
---```lua
---local net = lectern.network { layers = { 2, 3, 1 } }
---print(net:predict({ { 0, 0 }, { 1, 0 } })[2][1])
---```
---@param data lectern.Dataset|number[][] A dataset, or a list of rows of inputs.
---@return number[][] rows
function net:predict(data) end

---The error on a dataset, or the accuracy.
---
---"rms", "mse" and "mae" are means over examples and outputs. "cross_entropy" is a mean over examples, for
---softmax or logistic outputs. It comes from the summed inputs, and so is finite for a confident mistake.
---
---"accuracy" is the share of examples that are classified correctly, and "misclassified" is the rest. The
---targets must be 0 and 1, or −1 and 1, or probabilities. One output is split at 0.5, or at 0 for targets of ±1.
---With several, the largest output must belong to the largest target. But if some row has no class or more
---than one, the targets are independent labels, and an example counts only if all its labels are right.
---A tie counts as wrong, and outputs that are not finite give NaN.
---
---Targets that are all 1 are split at 0.5 for a logistic output, and at 0 for one such as tanh. For a linear
---output they are an error, except in a run, where the training set shows how the classes are written.
---
---```lua
---local data = lectern.teacher({ layers = { 3, 2, 1 } }):sample(100)
---print(lectern.network({ layers = { 3, 2, 1 } }):error(data, "mae"))
---```
---@param data lectern.Dataset
---@param measure? lectern.Measure Root mean square, mean square or mean absolute error; cross-entropy; or the share of examples whose class is right, or wrong. Default: "rms".
---@return number error
function net:error(data, measure) end

---Takes one textbook step down ½Σ(y − z)². The hidden deltas come from the weights before the step.
---
---```lua
---local net = lectern.network { layers = { 2, 3, 1 } }
---net:backprop({ 1, 0 }, { 0.5 }, 0.1)
---```
---@param x number[] The inputs.
---@param y number[] The targets.
---@param rate number The learning rate.
function net:backprop(x, y, rate) end

---The gradient of ½Σ(y − z)² for one example, without taking the step.
---
---`net:gradient(data, loss)` gives that of the mean loss on a dataset instead, as one array in the order of
---`net:parameters`. The loss is one that a trainer takes, by default "squared".
---
---```lua
---local net = lectern.network { layers = { 2, 3, 1 } }
---local gradient = net:gradient({ 1, 0 }, { 0.5 })
---print(gradient[1].weights[3][1], gradient[2].biases[1])
---print(net:gradient(lectern.teacher({ layers = { 2, 1 } }):sample(50), "absolute"):norm())
---```
---@param x number[]|lectern.Dataset The inputs, or a dataset.
---@param y? number[]|lectern.Loss The targets, or the loss.
---@return { weights: number[][], biases: number[] }[]|lectern.Array gradient For one example, it has for each layer, `weights` and `biases`, shaped as the network's own.
function net:gradient(x, y) end

---The values of a layer's units, with a row for each example.
---
---```lua
---local data = lectern.teacher({ layers = { 3, 1 } }):sample(200)
---print(lectern.network({ layers = { 3, 8, 1 } }):activations(data):svd { vectors = false })
---```
---@param data lectern.Dataset|number[][] A dataset, or a list of rows of inputs.
---@param layer? integer 1 is the first hidden layer. Default: the last hidden layer, or the outputs if there is none.
---@return lectern.Array values
function net:activations(data, layer) end

---The root of the sum of the squared weights. It leaves out the biases, as weight decay does.
---
---```lua
---local net = lectern.network { layers = { 2, 3, 1 } }
---print(net:norm(), net:norm(1))
---```
---@param layer? integer Default: all the layers.
---@return number norm
function net:norm(layer) end

---The derivatives of the outputs by the parameters.
---
---There is a row for each example and, within that, each output. The columns are in the order of
---`net:parameters`. J times its transpose is the neural tangent kernel.
---
---```lua
---local J = lectern.network({ layers = { 2, 3, 1 } }):jacobian { { 1, 0 }, { 0, 1 } }
---print(J:dot(J:transpose()))
---```
---@param data lectern.Dataset|number[][] A dataset, or a list of rows of inputs.
---@return lectern.Array jacobian
function net:jacobian(data) end

---The exact second derivatives of the mean loss, in the order of `net:parameters`.
---
---They are computed in double precision, whatever the network's own.
---
---```lua
---local data = lectern.teacher({ layers = { 2, 1 } }):sample(50)
---print(lectern.network({ layers = { 2, 3, 1 } }):hessian(data):eigen { vectors = false })
---```
---@param data lectern.Dataset
---@param loss? lectern.Loss As a trainer takes it. Default: "squared".
---@return lectern.Array hessian
function net:hessian(data, loss) end

---The Hessian's greatest eigenvalue, found without forming the Hessian.
---
---Full-batch gradient descent is stable while this is under 2/rate. It is NaN if the network has overflowed.
---
---```lua
---local data = lectern.teacher({ layers = { 2, 1 } }):sample(50)
---print(lectern.network({ layers = { 2, 300, 1 } }):sharpness(data))
---```
---@param data lectern.Dataset
---@param loss? lectern.Loss As a trainer takes it. Default: "squared".
---@return number sharpness
function net:sharpness(data, loss) end

---Sets a linear output layer to the best for a dataset, by least squares.
---
---It minimises the mean over the examples of Σ(y − z)², plus `ridge` times the sum of that layer's squared
---weights. The biases bear no penalty. `array:solve` sums where this takes the mean, so its ridge is the
---number of rows times this one. Where several sets of weights do equally well, it takes the smallest.
---
---```lua
---local data = lectern.teacher({ layers = { 3, 2, 1 } }):sample(100)
---local net = lectern.network { layers = { 3, 40, 1 } }
---net:solve_output(data, { ridge = 1e-6 })
---print(net:error(data))
---```
---@param data lectern.Dataset
---@param options? lectern.SolveOptions
function net:solve_output(data, options) end

---A copy of a layer's weights, as `rows[unit][input]`.
---
---```lua
---print(lectern.network({ layers = { 2, 3, 1 } }):weights(1)[3][2])
---```
---@param layer integer
---@return number[][] rows
function net:weights(layer) end

---A copy of a layer's biases. They are zeros in a network that has none.
---
---```lua
---print(#lectern.network({ layers = { 2, 3, 1 } }):biases(1))
---```
---@param layer integer
---@return number[] biases
function net:biases(layer) end

---Replaces a layer's weights with `rows[unit][input]`.
---
---```lua
---local net = lectern.network { layers = { 2, 1 } }
---net:set_weights(1, { { 0.5, -0.5 } })
---```
---@param layer integer
---@param rows number[][]
function net:set_weights(layer, rows) end

---Replaces a layer's biases.
---
---```lua
---local net = lectern.network { layers = { 2, 3, 1 } }
---net:set_biases(1, { 0.1, 0, -0.1 })
---```
---@param layer integer
---@param biases number[]
function net:set_biases(layer, biases) end

---A copy of all the weights and biases, as one vector. It goes layer by layer: first the weights as
---`[unit][input]`, and then the biases if the network has them.
---
---```lua
---local net = lectern.network { layers = { 2, 3, 1 } }
---print(#net:parameters(), net:parameters():norm())
---```
---@return lectern.Array parameters
function net:parameters() end

---Replaces all the weights and biases, in the order of `net:parameters`.
---
---```lua
---local net = lectern.network { layers = { 2, 3, 1 } }
---net:set_parameters(0.5 * net:parameters())
---```
---@param parameters lectern.Array|number[]
function net:set_parameters(parameters) end

---The number of weights and biases.
---
---```lua
---print(lectern.network({ layers = { 5, 5, 5 } }):size())
---```
---@return integer count
function net:size() end

---An independent copy.
---
---```lua
---local before = lectern.network({ layers = { 2, 3, 1 } }):clone()
---print(before)
---```
---@return lectern.Network copy
function net:clone() end

---Writes the network as JSON, exact to the bit, for `lectern.load`.
---
---```lua
---lectern.network({ layers = { 2, 3, 1 } }):save("net.json")
---```
---@param path string
function net:save(path) end

---Reads what `save` wrote, or any .npy file of floats or integers with one or two dimensions. It
---never runs code from the file.
---
---```lua
---lectern.network({ layers = { 2, 3, 1 } }):save("net.json")
---print(lectern.load("net.json"))
---```
---@param path string
---@return any object A network, a trainer, a model or an array.
function lectern.load(path) end

---@alias lectern.InputDistribution "normal"|"binary"|"uniform"|{ covariance: number[]|number[][] }|{ mixture: number[][], sd: number? }|{ manifold: lectern.Network }

---@class lectern.TeacherOptions: lectern.ShapeOptions
---@field network? lectern.Network A network to copy, in place of the options that describe one.
---@field inputs? lectern.InputDistribution Standard Gaussian, ±1, or uniform between. `{covariance = matrix}` is Gaussian with that covariance, or with a list for its diagonal. `{mixture = centres, sd = 1}` is Gaussian around a row that is picked at random. `{manifold = network}` takes Gaussian latents through a copy of that network to make the inputs, while the teacher sees the latents. Default: "normal".
---@field noise_sd? number Gaussian noise on the targets, in output units. Default: 0.
---@field flip? number The share of wrong class labels, from 0 to 1. With it, even at 0, the targets are labels: ±1 for sign outputs, 0 or 1 for logistic ones, and one-hot rows for softmax. Default: the targets are the outputs as they are.
---@field seed? lectern.Seed Fixes the weights and the samples. Default: the next child of the root stream.

---Makes a teacher: a fixed network that answers random inputs, and so defines a task.
---
---With `flip` it gives class labels. The right one is the likeliest class, and a wrong one is any other with
---equal chance. Each sign or logistic output is a label of its own. Under one seed, a greater `flip` leaves the
---inputs the same, and spoils the same labels and more. Any Gaussian noise comes last.
---
---```lua
---local teacher = lectern.teacher { layers = { 10, 3, 1 }, inputs = "binary", noise_sd = 0.1 }
---print(teacher:sample(200))
---local classes = lectern.teacher { layers = { 10, 3 }, output = "softmax", flip = 0.1 }
---print(classes:sample(4):targets())
---local surface = lectern.network { layers = { 2, 50 }, output = "tanh" }
---print(lectern.teacher({ layers = { 2, 3, 1 }, inputs = { manifold = surface } }):sample(100))
---```
---@param options lectern.TeacherOptions
---@return lectern.Teacher teacher
function lectern.teacher(options) end

---A source of examples. Given to a trainer as its data, it makes a fresh one for each update.
---@class lectern.Teacher
---@field network lectern.Network Its own network.
---@field inputs lectern.InputDistribution The distribution of the inputs.
---@field noise_sd number The noise on the targets.
---@field flip? number The share of wrong labels, if it gives labels.
local teacher = {} -- teacher

---Draws examples, fresh ones at each call.
---
---```lua
---local teacher = lectern.teacher { layers = { 4, 2, 1 } }
---local train, test = teacher:sample(50), teacher:sample(1000)
---print(#train, #test)
---```
---@param count integer
---@return lectern.Dataset data
function teacher:sample(count) end
