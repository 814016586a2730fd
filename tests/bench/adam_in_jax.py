"""Times a mini-batch Adam step of a tanh network in JAX, on one core, with the whole loop compiled.

Each line of input has a batch size, a number of steps and the layers' sizes. It answers with the
seconds for one step, in one timing, so that the caller can take turns with it.
"""
import functools
import os
import sys
import time

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

import jax
import numpy
import optax

ROWS = 4096


def mean_loss(layers, inputs, targets):
    values = inputs
    for number, (weights, biases) in enumerate(layers, start=1):
        values = values @ weights + biases
        if number < len(layers):
            values = jax.numpy.tanh(values)
    return ((values - targets) ** 2).sum() / (2 * len(inputs))


@jax.jit
def train(layers, batches, inputs, targets):
    optimizer = optax.adam(0.001)

    def update(state, batch):
        layers, moments = state
        gradient = jax.grad(mean_loss)(layers, inputs[batch], targets[batch])
        changes, moments = optimizer.update(gradient, moments)
        return (optax.apply_updates(layers, changes), moments), None

    return jax.lax.scan(update, (layers, optimizer.init(layers)), batches)[0][0]


@functools.cache
def compiled(batch, steps, *sizes):
    rng = numpy.random.default_rng(1)

    def normal(*shape):
        return jax.numpy.asarray(rng.standard_normal(shape, dtype="float32"))

    layers = [(normal(m, n) / m**0.5, 0 * normal(n)) for m, n in zip(sizes, sizes[1:])]
    batches = jax.numpy.asarray(rng.integers(0, ROWS, (steps, batch)))
    arguments = layers, batches, normal(ROWS, sizes[0]), normal(ROWS, sizes[-1])
    jax.block_until_ready(train(*arguments))
    return arguments


for line in sys.stdin:
    case = [int(word) for word in line.split()]
    arguments = compiled(*case)
    start = time.perf_counter()
    jax.block_until_ready(train(*arguments))
    print((time.perf_counter() - start) / case[1], flush=True)
