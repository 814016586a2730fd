-- Lesson 1: one step of backprop, by hand and then by Lectern
--
-- Run it as a script, or paste it at the prompt and look around as you go.
local lectern = require("lectern")

-- The smallest network with a hidden layer: one input, one tanh unit, one linear output.
local net = lectern.network { layers = { 1, 1, 1 }, bias = false }
local w, v = 0.5, -0.8
net:set_weights(1, { { w } })
net:set_weights(2, { { v } })

-- Forward: the input x becomes the hidden value h, and that the output z. We wanted y.
local x, y, rate = 1, 0.3, 0.1
local h = (math.exp(2 * w * x) - 1) / (math.exp(2 * w * x) + 1)
local z = v * h
print(("output:  by hand %.6f, by Lectern %.6f"):format(z, net:forward({ x })[1]))

-- Backward: the loss is ½(y − z)², and the chain rule gives its slope along each weight.
local slope_v = (z - y) * h
local slope_w = (z - y) * v * (1 - h * h) * x
local gradient = net:gradient({ x }, { y })
print(("slope v: by hand %.6f, by Lectern %.6f"):format(slope_v, gradient[2].weights[1][1]))
print(("slope w: by hand %.6f, by Lectern %.6f"):format(slope_w, gradient[1].weights[1][1]))

-- A step moves each weight a little way down its slope.
net:backprop({ x }, { y }, rate)
print(("new w:   by hand %.6f, by Lectern %.6f"):format(w - rate * slope_w, net:weights(1)[1][1]))

-- Training is nothing more than many such steps.
for _ = 1, 200 do
  net:backprop({ x }, { y }, rate)
end
print(("after 200 more, the output is %.6f"):format(net:forward({ x })[1]))
