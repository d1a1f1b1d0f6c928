"""The placement free: `python benchmarks/free.py`. Name parts to run only those.

Times are CPU times of the compiled loop, after it has been compiled. It takes about two minutes.
"""

import argparse
import math
import time

import numpy as np
import shapely

from geonas import Algorithm, Architecture, Shapes, example_problem, measure_polygons
from geonas.search.frames import replay_frames
from geonas.search.plan import SearchPlan
from geonas.search.runners import compiled_runs, finish

SEED = 2024  # the law of the placement was tuned on other streams
BUDGET = 50_000  # generations, which are 450,000 evaluations


def timed(problem, runs, start=None, **options):
    """The columns of some runs, the evaluations of each, and the µs of one evaluation."""
    plan = SearchPlan(problem, Algorithm(placement="free", **options), start)
    compiled = compiled_runs(plan, SEED)
    runner = compiled.begin(range(runs))
    runner.advance(1)  # finds the room that the start needs
    runner = compiled.begin(range(runs))
    began = time.process_time()
    columns = finish(runner).columns
    seconds = time.process_time() - began
    evaluations = plan.cost.evaluations(columns.generations)
    return columns, evaluations, 1e6 * seconds / evaluations.sum()


def speed():
    """An evaluation against `measure_polygons` of networks spread evenly over the same runs."""
    house = example_problem("house")
    runs, _, micros = timed(house, 10)
    networks = [
        frame.network()
        for run, last in enumerate(runs.generations.tolist())
        for frame in replay_frames(
            house, Algorithm(), list(range(0, last, last // 10)), seed=SEED, run=run
        )
    ]
    measure_polygons(networks[0])
    began = time.process_time()
    for network in networks:
        measure_polygons(network)
    polygons = 1e6 * (time.process_time() - began) / len(networks)
    print(f"house: {micros:.2f} µs, measure_polygons {polygons:,.0f} µs: {polygons / micros:,.0f}×")


def runtimes():
    """How soon the defaults reach their target."""
    print("| Problem | Runs of 41 at 0.999 | Median evaluations | Median blocks | µs |")
    print("|---|---|---|---|---|")
    names = ("triangle", "xor", "frame", "house", "star", "checks")
    for problem in map(example_problem, names):
        runs, evaluations, micros = timed(problem, 41, max_generations=BUDGET)
        print(
            f"| {problem.name} | {runs.reached_optimum.sum()} "
            f"| {np.median(evaluations):,.0f} | {np.median(runs.blocks):.0f} | {micros:.1f} |",
            flush=True,
        )


def flower(vertices):
    turns = np.linspace(0, 2 * math.pi, vertices, endpoint=False)
    radii = 0.6 + 0.2 * np.sin(5 * turns)
    return Shapes([shapely.Polygon((radii * [np.cos(turns), np.sin(turns)]).T)])


def vertices():
    """One outline, drawn with more and more vertices."""
    for count in (100, 1000, 10_000):
        _, _, micros = timed(flower(count), 3, max_generations=5000)
        print(f"{count:,} vertices: {micros:.1f} µs", flush=True)


def blocks():
    """Training alone, of so many triangles, for 200 steps each."""
    for count in (10, 100, 1000):
        start = Architecture([(0, 0, count)])
        options = {"max_generations": 1, "train_steps": 200 * count, "target": 1}
        _, _, micros = timed(example_problem("star"), 1000 // count, start, **options)
        print(f"{count:,} blocks: {micros:.1f} µs", flush=True)


def long_runs():
    """Runs that go on far beyond the default target."""
    for generations in (3000, 30_000, 300_000):
        runs, evaluations, micros = timed(
            example_problem("house"), 3, max_generations=generations, target=1
        )
        print(
            f"{evaluations.max():,} evaluations: {micros:.1f} µs, blocks {runs.blocks}, "
            f"median error {np.median(1 - runs.score):.1e}",
            flush=True,
        )


def main():
    parts = {part.__name__: part for part in (speed, runtimes, vertices, blocks, long_runs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    chosen = parser.parse_args().parts
    if unknown := set(chosen) - set(parts):
        parser.error(f"no part {', '.join(unknown)}. The parts are {', '.join(parts)}")
    for name in chosen or parts:
        parts[name]()


if __name__ == "__main__":
    main()
