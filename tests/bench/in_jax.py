"""Times jobs on tanh networks in JAX, on one core, each with its whole loop compiled.

Each line of input has the name of a job and its numbers. It answers with the seconds for one call,
in one timing, so that the caller can take turns with it.
"""
import functools
import os
import sys
import time

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

import jax
import jax.flatten_util
import numpy
import optax

ROWS = 4096
rng = numpy.random.default_rng(1)


def mean_loss(layers, inputs, targets):
    values = inputs
    for number, (weights, biases) in enumerate(layers, start=1):
        values = values @ weights + biases
        if number < len(layers):
            values = jax.numpy.tanh(values)
    return ((values - targets) ** 2).sum() / (2 * len(inputs))


def normal(*shape, dtype="float32"):
    return jax.numpy.asarray(rng.standard_normal(shape), dtype)


def network(sizes, *leading, dtype="float32"):
    return [
        (normal(*leading, m, n, dtype=dtype) / m**0.5, 0 * normal(*leading, n, dtype=dtype))
        for m, n in zip(sizes, sizes[1:])
    ]


def train(optimizer, layers, batches, inputs, targets):
    def update(state, batch):
        layers, moments = state
        gradient = jax.grad(mean_loss)(layers, inputs[batch], targets[batch])
        changes, moments = optimizer.update(gradient, moments)
        return (optax.apply_updates(layers, changes), moments), None

    return jax.lax.scan(update, (layers, optimizer.init(layers)), batches)[0][0]


# Each job gives a function and its arguments.


def adam(batch, steps, *sizes):
    batches = jax.numpy.asarray(rng.integers(0, ROWS, (steps, batch)))
    arguments = network(sizes), batches, normal(ROWS, sizes[0]), normal(ROWS, sizes[-1])
    return functools.partial(train, optax.adam(0.001)), arguments


def online(runs, steps, *sizes):
    """SGD on one example at a time, with tanh outputs, for many runs with 100 examples each."""

    def loss(layers, values, target):
        for weights, biases in layers:
            values = jax.numpy.tanh(values @ weights + biases)
        return ((values - target) ** 2).sum() / 2

    def train_one(layers, order, inputs, targets):
        def update(layers, row):
            gradient = jax.grad(loss)(layers, inputs[row], targets[row])
            return jax.tree.map(lambda weights, slope: weights - 0.01 * slope, layers, gradient), None

        return jax.lax.scan(update, layers, order)[0]

    order = jax.numpy.asarray(rng.integers(0, 100, (runs, steps)))
    examples = normal(runs, 100, sizes[0]), normal(runs, 100, sizes[-1])
    return jax.vmap(train_one), (network(sizes, runs), order, *examples)


def hessian(rows, *sizes):
    jax.config.update("jax_enable_x64", True)
    start, unflatten = jax.flatten_util.ravel_pytree(network(sizes, dtype="float64"))
    arguments = start, normal(rows, sizes[0], dtype="float64"), normal(rows, sizes[-1], dtype="float64")
    return jax.hessian(lambda flat, x, y: mean_loss(unflatten(flat), x, y)), arguments


@functools.cache
def compiled(job, *numbers):
    function, arguments = globals()[job](*map(int, numbers))
    function = jax.jit(function)
    jax.block_until_ready(function(*arguments))
    return function, arguments


for line in sys.stdin:
    function, arguments = compiled(*line.split())
    start = time.perf_counter()
    jax.block_until_ready(function(*arguments))
    print(time.perf_counter() - start, flush=True)
