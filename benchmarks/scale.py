"""Time and memory at the paper's largest size and beyond: `python benchmarks/scale.py`.

Each job runs in a fresh process. Memory is the rise of its peak above that after the imports and a
small warm-up. Linux only. It takes about five minutes.
"""

import resource
import subprocess
import sys
import time

SIZES = [(24, 10), (240, 10), (24, 100), (240, 100)]
JOBS = {
    "build": "g.build_network(x, r)",
    "polygons": "g.measure_polygons(net)",
    "regions as Shapely geometry": "g.measure_polygons(net).regions",
    "probes": "g.measure_probes(net)",
    "best placement": "g.best_placement(x, r)",
    "search, network": "g.evolve(net.problem, seed=1, loop='compiled')",
    "search, formula": "g.evolve(net.problem, formula, seed=1, loop='compiled')",
    "10^7 samples": "g.measure_samples(net, 10**7 if r > 2 else 10)",
    "trained placement": "g.train_placement(x, r, seed=1)",
}
SMALLEST_ONLY = ("10^7 samples", "trained placement")


def measure(job: str, classes: int, r: int) -> None:
    import numpy as np

    import geonas

    code = compile(JOBS[job], job, "exec")
    for size in ((3, 2), (classes, r)):
        x = np.random.default_rng(0).integers(0, 2 * size[1] + 2, (size[0] - 1, 3))
        names = {"g": geonas, "x": x, "r": size[1], "net": geonas.build_network(x, size[1])}
        names["formula"] = geonas.Algorithm(evaluator="formula")
        before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
        exec(code, names)
    seconds = time.perf_counter() - start
    megabytes = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    print(f"{seconds:.2g} s, {megabytes:.0f} MB", end="")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(sys.argv[1], *map(int, sys.argv[2:]))
    else:
        print("| M, r |", " | ".join(f"{m}, {r}" for m, r in SIZES), "|")
        for name in JOBS:
            cells = [
                subprocess.check_output([sys.executable, __file__, name, str(m), str(r)], text=True)
                for m, r in SIZES[: 1 if name in SMALLEST_ONLY else None]
            ]
            print(f"| {name} |", " | ".join(cells), "|", flush=True)
