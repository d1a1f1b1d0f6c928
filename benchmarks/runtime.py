"""What an exact runtime costs, with the kernels compiled: python benchmarks/runtime.py"""

import time

import numpy as np

from geonas import exact_runtime

for inner in ("local", "global"):
    exact_runtime(2, 2, inner=inner, tolerance=1)

for r, inner, selection in [
    (10, "local", "best"),
    (10, "local", "strict"),
    (10, "global", "best"),
    (4, "global:3", "best"),
    (4, "heavy-tailed", "best"),
    (10, "heavy-tailed", "best"),
]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = exact_runtime(20, r, inner=inner, selection=selection)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"M = 20, r = {r}, {inner}, {selection}: {wall:.1f} s, {cpu:.1f} s of CPU")

for classes in (20, 10**9):
    result, start = exact_runtime(classes, 10), time.perf_counter()
    times = np.linspace(*result.quantile([0.01, 0.99]), 1000)
    middle = time.perf_counter()
    result.cdf(times)
    print(
        f"M = {classes}: two quantiles {middle - start:.3f} s, "
        f"the cdf at 1,000 generations {time.perf_counter() - middle:.3f} s"
    )
