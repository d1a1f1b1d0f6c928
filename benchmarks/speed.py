"""Speed, side by side in one run: `python benchmarks/speed.py`. It takes about two minutes.

Every rate is the best of three, on one core unless it says otherwise. The mean runtime beside
each rate shows that the same search was run: the exact value is 2009.3.
"""

import math
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import repeat

import numpy as np
import peers
import torch
from numpy.typing import ArrayLike

import geonas
from geonas import Algorithm, Mcc
from geonas.search.tables.audit import standard_tables

PROBLEM = Mcc(peers.M, peers.R)


def rate(name: str, work: Callable[[], ArrayLike]) -> float:
    """Print and return the best generations per second of three calls."""
    best, seen = 0.0, []
    for _ in range(3):
        start = time.perf_counter()
        seen.append(work())
        best = max(best, np.sum(seen[-1]) / (time.perf_counter() - start))
    print(f"{name:<46}{best:>14,.0f} /s   mean runtime {np.mean(seen):,.0f}", flush=True)
    return best


def swept(runs: int, problem: Mcc = PROBLEM, workers: int = 1, **options: str) -> ArrayLike:
    """A real sweep: seeding, storing and statistics included."""
    algorithm = Algorithm(**{"evaluator": "formula", **options})
    with tempfile.TemporaryDirectory() as folder:
        report = geonas.sweep(problem, algorithm, Path(folder, "r"), runs=runs, workers=workers)
    return report.runs[0].records["generations"]


def plain_run() -> list[int]:
    standard_tables.cache_clear()  # so that running the torch modules is timed too
    return [geonas.evolve(PROBLEM, seed=1, loop="plain").generations]


def rebuilding_run() -> list[int]:
    def rebuild(architecture: geonas.Architecture) -> geonas.Score:
        return geonas.measure_probes(geonas.build_network(architecture, PROBLEM.r)).score

    algorithm = Algorithm(evaluator=rebuild, max_generations=100)
    return [geonas.evolve(PROBLEM, algorithm, seed=1).generations]


def main() -> None:
    torch.set_num_threads(1)
    print(f"(1+1), one-bit, local on {PROBLEM}, in generations per second")
    rate("pymoo", partial(peers.with_pymoo, 2))
    deap = rate("DEAP, shallow clone", partial(peers.with_deap, 20))
    rate("ioh", partial(peers.with_ioh, 20))
    batch = rate("NumPy, 1,000 runs at once", partial(peers.with_numpy, 1000))
    c_loop = (
        rate("plain C loop", partial(with_c, 50_000)) if (with_c := peers.compile_c()) else None
    )
    formula = rate("geonas sweep, formula", partial(swept, 100_000))
    network = rate("geonas sweep, network", partial(swept, 10_000, evaluator="network"))
    plain = rate("geonas plain loop, network, one run", plain_run)
    rebuilt = rate("rebuilding the network (cut off at 100)", rebuilding_run)
    one = rate("geonas sweep, long, one worker", partial(swept, 400_000))
    two = rate("geonas sweep, long, two workers", partial(swept, 400_000, workers=2))
    ratios = [
        ("formula / NumPy", formula / batch, ">= 8"),
        ("formula / DEAP", formula / deap, ">= 800"),
        ("formula / C", formula / (c_loop or math.nan), ">= 1"),
        ("time of network / formula", formula / network, "<= 30"),
        ("plain network / rebuilding", plain / rebuilt, ">= 30"),
        ("two workers / one", two / one, ">= 1.7"),
    ]
    for outer in ("one-bit", "bit-wise"):
        small = rate(f"{outer}, M = 20", partial(swept, 20_000, outer=outer))
        large = rate(f"{outer}, M = 2,000", partial(swept, 150, Mcc(2000, 10), outer=outer))
        ratios.append((f"{outer}: time at M = 2,000 / at 20", small / large, "<= 2"))
    print()
    for name, ratio, target in ratios:
        print(f"{name:<46}{ratio:>14,.2f}      target {target}")

    largest = geonas.build_network(np.random.default_rng(0).integers(0, 22, (23, 3)), 10)
    print(f"\none plain run on the network: {min(repeat(plain_run, number=1)):.2f} s")
    seconds = min(repeat(partial(geonas.measure_polygons, largest), number=1))
    print(f"one polygon measurement at M = 24, r = 10: {1000 * seconds:.0f} ms")


if __name__ == "__main__":
    main()
