"""Speed, side by side in one run: `python benchmarks/speed.py`. It takes about five minutes.

Name sections to run only those: peers, networks, parts, inherited, commands. Every rate is the best
of three or more, on one core unless it says otherwise. The mean runtime beside a rate shows which
search was run: the exact value for the paper's (1+1) is 2009.3.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from timeit import repeat

import numpy as np
import peers
import torch
from numpy.typing import ArrayLike

import geonas
from geonas import Algorithm, Mcc
from geonas.search.evaluators.tables.making import standard_tables
from geonas.search.plan import SearchPlan
from geonas.search.runners import compiled_records, compiled_runs

PROBLEM = Mcc(peers.M, peers.R)

Ratio = tuple[str, float, str]  # its name, its value and its target


def rate(name: str, work: Callable[[], ArrayLike], repeats: int = 3) -> float:
    """Print and return the best generations per second of three calls."""
    best, seen = 0.0, []
    for _ in range(repeats):
        start = time.perf_counter()
        seen.append(work())
        best = max(best, np.sum(seen[-1]) / (time.perf_counter() - start))
    print(f"{name[:76]:<78}{best:>14,.0f} /s   mean runtime {np.mean(seen):,.0f}", flush=True)
    return best


def swept(runs: int, problem: geonas.Problem = PROBLEM, workers: int = 1, **options) -> ArrayLike:
    """A real sweep: seeding, auditing, storing and statistics included."""
    algorithm = Algorithm(**{"evaluator": "formula", **options})
    with tempfile.TemporaryDirectory() as folder:
        report = geonas.sweep(problem, algorithm, Path(folder, "r"), runs=runs, workers=workers)
    return report.runs[0].records["generations"]


def plain_run(evaluator: object, budget: int | None = None) -> list[int]:
    standard_tables.cache_clear()  # so that making and auditing the tables is timed too
    algorithm = Algorithm(evaluator=evaluator, max_generations=budget)
    return [geonas.evolve(PROBLEM, algorithm, seed=1, loop="plain").generations]


def rebuild(architecture: geonas.Architecture) -> geonas.Score:
    return geonas.measure_probes(geonas.build_network(architecture, PROBLEM.r)).score


@geonas.mutation
def one_bit_local(x, rng):
    x.operate(rng.randrange(x.cells), rng)


def against_peers() -> Iterator[Ratio]:
    rate("pymoo", partial(peers.with_pymoo, 2))
    deap = rate("DEAP, shallow clone", partial(peers.with_deap, 20))
    rate("ioh", partial(peers.with_ioh, 20))
    batch = rate("NumPy, 1,000 runs at once", partial(peers.with_numpy, 1000))
    c_loop = (
        rate("plain C loop", partial(with_c, 50_000)) if (with_c := peers.compile_c()) else math.nan
    )
    formula = rate("geonas sweep, formula", partial(swept, 100_000))
    network = rate("geonas sweep, network", partial(swept, 10_000, evaluator="network"))
    own = rate("the same mutation as a user's", partial(swept, 100_000, mutation=one_bit_local))
    one = rate("geonas sweep, long, one worker", partial(swept, 400_000))
    two = rate("geonas sweep, long, two workers", partial(swept, 400_000, workers=2))
    yield "formula / NumPy", formula / batch, ">= 8"
    yield "formula / DEAP", formula / deap, ">= 800"
    yield "formula / C", formula / c_loop, ">= 1"
    yield "a user's mutation / C", own / c_loop, ""
    yield "time of network / formula", formula / network, "<= 30"
    yield "time of a user's mutation / the built-in", formula / own, "<= 4"
    yield "two workers / one", two / one, ">= 1.7"
    for outer in ("one-bit", "bit-wise"):
        small = rate(f"{outer}, M = 20", partial(swept, 20_000, outer=outer))
        large = rate(f"{outer}, M = 2,000", partial(swept, 150, Mcc(2000, 10), outer=outer))
        yield f"{outer}: time at M = 2,000 / at 20", small / large, "<= 2"


def on_networks() -> Iterator[Ratio]:
    tables = rate("plain loop, network, one run", partial(plain_run, "network"))
    forward = rate("plain loop, forward, one run", partial(plain_run, "forward"))
    rebuilt = rate("rebuilding and probing, the same run", partial(plain_run, rebuild), repeats=1)
    yield "plain network / rebuilding", tables / rebuilt, ">= 30"
    yield "forward / rebuilding", forward / rebuilt, ">= 20"
    largest = geonas.build_network(np.random.default_rng(0).integers(0, 22, (23, 3)), 10)
    seconds = min(repeat(partial(geonas.measure_polygons, largest), number=1))
    print(f"one polygon measurement at M = 24, r = 10: {1000 * seconds:.0f} ms")


def of_parts() -> Iterator[Ratio]:
    def cost(runs: int, problem: geonas.Problem = PROBLEM, **options) -> float:
        """The seconds of an evaluation."""
        name = " ".join(f"{key}={value}" for key, value in options.items())
        return (
            1 / rate(name, partial(swept, runs, problem, **options)) / options.get("population", 1)
        )

    bit_wise, poisson = cost(10_000, outer="bit-wise"), cost(10_000, inner="global")
    heavy = sum(c**-0.5 for c in range(1, 10)) / sum(c**-1.5 for c in range(1, 10))
    for outer, cells in (
        ("bit-wise:4", 4),
        ("bit-wise:12", 12),
        ("bit-wise:19", 19),
        ("heavy-tailed", heavy),
    ):
        yield f"{outer} / bit-wise, per cell", cost(5000, outer=outer) / cells / bit_wise, "<= 2"
    for inner in ("global:3", "heavy-tailed"):
        yield f"inner {inner} / global", cost(10_000, inner=inner) / poisson, "<= 2"
    one_step = cost(50_000, selection="best")
    yield "strict / best", cost(50_000, selection="strict") / one_step, "<= 2"
    plus = cost(1500, population=8)
    for options in (
        {"parents": 4},
        {"parents": 2, "selection": "comma"},
        {"selection": "tournament:3"},
    ):
        name = " ".join(map(str, options.values()))
        yield f"λ = 8, {name} / (8+8)", cost(1500, population=8, **options) / plus, "<= 2"

    network = cost(4000, evaluator="network")
    for resample, points in product(("never", "generation", "evaluation"), (10**3, 10**9)):
        noisy = cost(
            600, evaluator="network", validation=points, resample=resample, max_generations=2000
        )
        yield f"N = {points:,}, {resample} / network", noisy / network, "<= 10"
    labels = np.random.default_rng(0).integers(1, 21, (2, PROBLEM.n))
    other = cost(2000, geonas.Problem(*labels), evaluator="network", max_generations=4000)
    yield "random labels / Mcc", other / network, "<= 2"
    general = cost(20_000, mutation=one_bit_local)  # the built-in would take the fast path
    for size in ("blocks", "neurons"):
        options = {"selection": "gsemo", "size": size, "max_generations": 3_000_000}
        yield f"GSEMO, {size} / general (1+1)", cost(6, **options) / general, "<= 10"
        yield (
            f"GSEMO, {size} / (1+1), on network",
            cost(2, evaluator="network", **options) / network,
            "<= 10",
        )
    with tempfile.TemporaryDirectory() as folder:
        report = geonas.sweep(PROBLEM, Algorithm(evaluator="formula"), Path(folder, "r"), runs=1000)
        for name, work in (
            ("trajectories", report.trajectories),
            ("IOH export", partial(report.write_ioh, folder)),
        ):
            print(f"{name} of 1,000 runs: {min(repeat(work, number=1, repeat=3)):.2f} s")


def in_turns(cases: dict[str, tuple[geonas.Problem, int, dict]]) -> dict[str, float]:
    """The least processor time of an evaluation in each case: a problem, runs and options.

    The cases take turns, so that a slow spell of the machine hits all alike. Only the loop is
    timed: tables and audits cost n², but once a sweep.
    """
    loops = {}
    for name, (problem, _, options) in cases.items():
        algorithm = Algorithm(**{"placement": "inherited", **options})
        loops[name] = compiled_runs(SearchPlan(problem, algorithm), seed=1)
    least = dict.fromkeys(cases, math.inf)
    for _, (name, (_, runs, _)) in product(range(7), cases.items()):
        start = time.process_time()
        generations = compiled_records(loops[name], range(runs))["generations"].sum()
        evaluations = generations * loops[name].plan.cost.per_generation
        least[name] = min(least[name], (time.process_time() - start) / evaluations)
    for name, seconds in least.items():
        print(f"{name:<78}{1 / seconds:>14,.0f} evaluations/s")
    return least


def with_inherited_weights() -> Iterator[Ratio]:
    wide = Mcc(PROBLEM.classes, 8 * PROBLEM.r)
    tall = Mcc(4 * PROBLEM.classes, PROBLEM.r)
    crossing = {"population": 4, "crossover": "uniform", "max_generations": 50_000}
    cost = in_turns(
        {
            "paper": (PROBLEM, 2000, {"placement": "paper"}),
            "inherited": (PROBLEM, 8, {}),
            "r = 80": (wide, 1, {}),
            "M = 80": (tall, 1, {"max_generations": 5_000_000}),
            # Counts start at 500 on average, where an ordinary run ends with about 34.
            "15 times the blocks": (PROBLEM, 4, {"init_max": 1000, "max_generations": 10**6}),
            "T = 16": (PROBLEM, 4, {"train_steps": 16}),
            "(4+4), uniform": (PROBLEM, 1, crossing),
            "(4+4), uniform, r = 80": (wide, 1, crossing),
        }
    )
    yield "time of inherited / paper, on network", cost["inherited"] / cost["paper"], "<= 2"
    for name in ("r = 80", "M = 80", "15 times the blocks"):
        yield f"{name} / inherited", cost[name] / cost["inherited"], "<= 1.5"
    for name in ("T = 16", "(4+4), uniform", "(4+4), uniform, r = 80"):
        yield f"{name} / inherited, an evaluation", cost[name] / cost["inherited"], ""


def as_commands() -> Iterator[Ratio]:
    """Wall time on all cores with imports, and the peak memory. A first call warms the cache."""
    example = Path(__file__).resolve().parents[1] / "examples" / "self_adjusting.py"
    for line in (
        "demo --seed 1",
        "search -M 20 -r 10 --evaluator forward --seed 1",
        str(example),
        "sweep -M 2 -r 2 --runs 300000 -o r",
        "sweep -M 2 -r 2 --runs 30000000 -o r",
        "sweep -M 2:101 -r 2:101 --max-generations 1 --runs 2 -o r",
    ):
        command = [line] if line.endswith(".py") else ["-m", "geonas", *line.split()]
        for _ in range(2 if "sweep" not in line or line.endswith("300000 -o r") else 1):
            with tempfile.TemporaryDirectory() as folder:
                start = time.perf_counter()
                process = subprocess.Popen(
                    [sys.executable, *command], cwd=folder, stdout=subprocess.DEVNULL
                )
                _, status, usage = os.wait4(process.pid, 0)
                seconds = time.perf_counter() - start
        assert status == 0, line
        cpu = usage.ru_utime + usage.ru_stime
        print(
            f"{Path(line).name:<62}{seconds:6.1f} s, CPU {cpu:5.1f} s, {usage.ru_maxrss >> 10} MB"
        )
    yield from ()


def main() -> None:
    torch.set_num_threads(1)
    sections = {
        "commands": as_commands,
        "peers": against_peers,
        "networks": on_networks,
        "parts": of_parts,
        "inherited": with_inherited_weights,
    }
    print(f"Generations per second on {PROBLEM}. What is not named is (1+1), one-bit, local.")
    for section in sys.argv[1:] or sections:
        ratios = list(sections[section]())
        for name, ratio, target in ratios:
            print(f"    {name:<52}{ratio:>10,.2f}      {target and 'target ' + target}")


if __name__ == "__main__":
    main()
