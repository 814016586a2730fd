"""Times NumPy's linear algebra on one core. Each line of input has a job and the size of its matrix."""
import os
import sys
import time

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy

rng = numpy.random.default_rng(1)

for line in sys.stdin:
    job, size = line.split()
    a = rng.standard_normal((int(size), int(size)))
    symmetric, half = a + a.T, a[:, : len(a) // 2] @ a[: len(a) // 2]
    call = {
        "solve": lambda: numpy.linalg.lstsq(a, a[0], rcond=None),
        "solve_square": lambda: numpy.linalg.solve(a, a[0]),
        "solve_half_rank": lambda: numpy.linalg.lstsq(half, a[0], rcond=None),
        "svd": lambda: numpy.linalg.svd(a, full_matrices=False),
        "eigen": lambda: numpy.linalg.eigh(symmetric),
        "dot": lambda: a @ a,
    }[job]
    start = time.perf_counter()
    call()
    print(time.perf_counter() - start, flush=True)
