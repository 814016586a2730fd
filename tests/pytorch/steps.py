"""Prints expected.lua: the parameters after fifty steps of PyTorch's optimisers, in double precision.

tests/spec/optimizers.lua makes the same networks and data from the same formulas.
"""
import math

import torch

torch.set_default_dtype(torch.float64)
ROWS, STEPS = 10, 50


def wave(count, frequency):
    return torch.tensor([math.sin(frequency * i) for i in range(1, count + 1)])


def squared(sums, targets):
    return ((sums - targets) ** 2).sum() / (2 * len(targets))


def train(make_optimizer, batch, loss=squared, decay=0, schedule=None):
    net = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Tanh(), torch.nn.Linear(4, 2))
    torch.nn.utils.vector_to_parameters(wave(26, 1.3), net.parameters())
    inputs = wave(3 * ROWS, 0.7).reshape(ROWS, 3)
    shares = (wave(ROWS, 2.9) + 1) / 2
    targets = torch.stack([shares, 1 - shares], dim=1)
    optimizer = make_optimizer(
        [
            {"params": [net[0].weight, net[2].weight], "weight_decay": decay},
            {"params": [net[0].bias, net[2].bias], "weight_decay": 0},
        ]
    )
    scheduler = schedule and schedule(optimizer)
    starts = range(0, ROWS, batch)
    for step in range(STEPS):
        rows = slice(starts[step % len(starts)], starts[step % len(starts)] + batch)
        optimizer.zero_grad()
        loss(net(inputs[rows]), targets[rows]).backward()
        optimizer.step()
        if scheduler:
            scheduler.step()
    return torch.nn.utils.parameters_to_vector(net.parameters()).tolist()


optim = torch.optim
CASES = {
    "sgd": train(lambda p: optim.SGD(p, lr=0.1), 4),
    "momentum": train(lambda p: optim.SGD(p, lr=0.05, momentum=0.9), 4, decay=0.01),
    "adam": train(lambda p: optim.AdamW(p, lr=0.01), 4),
    "adam_online": train(lambda p: optim.AdamW(p, lr=0.01), 1),
    "adam_cosine": train(
        lambda p: optim.AdamW(p, lr=0.02, betas=(0.8, 0.95), eps=1e-6),
        ROWS,
        loss=torch.nn.functional.cross_entropy,
        decay=0.1,
        schedule=lambda optimizer: optim.lr_scheduler.CosineAnnealingLR(optimizer, 60),
    ),
    "rprop": train(lambda p: optim.Rprop(p, lr=0.01), ROWS),
    "rprop_bounded": train(lambda p: optim.Rprop(p, lr=0.01, etas=(0.4, 1.5), step_sizes=(0.002, 0.03)), ROWS),
}

print(f"-- Made by steps.py with PyTorch {torch.__version__}.\n-- stylua: ignore\nreturn {{")
for name, numbers in CASES.items():
    print(f"  {name} = {{")
    for first in range(0, len(numbers), 4):
        print("    " + " ".join(f"{number!r}," for number in numbers[first : first + 4]))
    print("  },")
print("}")
