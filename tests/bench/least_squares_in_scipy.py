"""Fits a tanh network with one hidden layer and one output by SciPy's least_squares, on one core.

The arguments are a folder with inputs.npy, targets.npy and start.npy, the method, its x_scale, the
mean squared error to reach, and the most seconds to take. It prints the processor's seconds, the
number of Jacobians and the least error.
"""
import os
import sys
import time

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import numpy
import scipy.optimize

folder, method, x_scale = sys.argv[1:4]
goal, max_seconds = float(sys.argv[4]), float(sys.argv[5])
inputs, targets, start = (numpy.load(f"{folder}/{name}.npy") for name in ("inputs", "targets", "start"))
rows, width = inputs.shape
units = (len(start) - 1) // (width + 2)
least, jacobians = numpy.inf, 0


class Done(Exception):
    pass


def forward(parameters):
    weights, biases, output, bias = numpy.split(parameters, numpy.cumsum([units * width, units, units]))
    hidden = numpy.tanh(inputs @ weights.reshape(units, width).T + biases)
    return hidden, output, hidden @ output + bias


def residuals(parameters):
    global least
    errors = forward(parameters)[2] - targets[:, 0]
    least = min(least, errors @ errors / rows)
    if least < goal or time.process_time() - began > max_seconds:
        raise Done
    return errors


def jacobian(parameters):
    global jacobians
    jacobians += 1
    hidden, output, _ = forward(parameters)
    deltas = (1 - hidden * hidden) * output
    by_weight = (deltas[:, :, None] * inputs[:, None, :]).reshape(rows, -1)
    return numpy.hstack([by_weight, deltas, hidden, numpy.ones((rows, 1))])


began = time.process_time()
try:
    scipy.optimize.least_squares(
        residuals,
        start,
        jacobian,
        method=method,
        x_scale=x_scale if x_scale == "jac" else float(x_scale),
        ftol=1e-15,
        xtol=1e-15,
        gtol=1e-15,
        max_nfev=10**6,
    )
except Done:
    pass
print(time.process_time() - began, jacobians, least)
