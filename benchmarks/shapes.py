"""How often the defaults learn generated shapes: `python benchmarks/shapes.py [SEED] [COUNT]`.

Each kind of shape is drawn COUNT times, and searched once. Carving was tuned on the seeds below 10.
"""

import argparse
import math
import time
from collections.abc import Callable

import numpy as np
import shapely
from shapely import affinity

from geonas import Algorithm, Shapes
from geonas.search.plan import SearchPlan
from geonas.search.runners import compiled_runs, finish

EVALUATIONS = 500_000


def star_shaped(rng, corners, least, most):
    """A polygon around the origin, whose corners lie between two radii."""
    turns = 2 * math.pi * (np.arange(corners) + rng.uniform(0, 0.8, corners)) / corners
    radii = rng.uniform(least, most, corners)
    return shapely.Polygon((radii * [np.cos(turns), np.sin(turns)]).T)


def placed(rng, shape, distance):
    """A shape turned at random, at a distance from the centre."""
    turn = rng.uniform(0, 2 * math.pi)
    turned = affinity.rotate(shape, rng.uniform(0, 360))
    return affinity.translate(turned, distance * math.cos(turn), distance * math.sin(turn))


def box(width, height):
    return shapely.box(-width / 2, -height / 2, width / 2, height / 2)


def convex(rng):
    return [placed(rng, star_shaped(rng, rng.integers(4, 12), 0.4, 0.7).convex_hull, 0.2)]


def concave(rng):
    return [star_shaped(rng, rng.integers(6, 16), 0.2, 0.9)]


def thin(rng):
    path = shapely.LineString(rng.uniform(-0.65, 0.65, (rng.integers(2, 5), 2)))
    return [path.buffer(rng.uniform(0.01, 0.04), cap_style="flat", join_style="bevel")]


def at_the_rim(rng):
    return [placed(rng, star_shaped(rng, rng.integers(4, 9), 0.15, 0.45), rng.uniform(0.65, 0.85))]


def tiny(rng):
    return [placed(rng, box(*rng.uniform(0.02, 0.1, 2)), rng.uniform(0, 0.85))]


def with_holes(rng):
    sides = rng.uniform(0.06, 0.14, rng.integers(1, 6))
    holes = [placed(rng, box(side, side), rng.uniform(0, 0.45)) for side in sides]
    return [placed(rng, box(*rng.uniform(1.1, 1.35, 2)), 0) - shapely.union_all(holes)]


def nested(rng):
    radii = (0.85, 0.55, 0.3, 0.12)[: rng.integers(2, 5)]
    rings = [star_shaped(rng, rng.integers(5, 8), 0.85 * radius, radius) for radius in radii]
    regions = [ring - shapely.union_all(rings[k + 1 :]) for k, ring in enumerate(rings)]
    return [regions[k] for k in rng.permutation(len(regions))]


def many_classes(rng):
    sites = shapely.multipoints(rng.uniform(-0.3, 0.3, (rng.integers(8, 20), 2)))
    cells = shapely.get_parts(shapely.voronoi_polygons(sites, extend_to=box(2, 2)))
    return list(cells & box(0.7, 0.7))


def islands(rng):
    places = rng.permutation(9)[: rng.integers(3, 8)]
    return [
        shapely.union_all(
            [
                affinity.translate(
                    star_shaped(rng, 5, 0.04, 0.2), k % 3 / 2 - 0.5, k // 3 / 2 - 0.5
                )
                for k in places[side::2]
            ]
        )
        for side in range(2)
    ]


KINDS: list[Callable] = [
    convex,
    concave,
    thin,
    at_the_rim,
    tiny,
    with_holes,
    nested,
    many_classes,
    islands,
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", nargs="?", type=int, default=2027)
    parser.add_argument("count", nargs="?", type=int, default=20)
    parser.add_argument("--inner", default="carving")
    options = parser.parse_args()
    algorithm = Algorithm(inner=options.inner, max_generations=(EVALUATIONS - 1) // 9)
    print("| Kind | Runs at the default target | Median evaluations | Most | Median blocks | µs |")
    print("|---|---|---|---|---|---|")
    for number, kind in enumerate(KINDS):
        rng = np.random.default_rng([options.seed, number])
        runs = []
        seconds = 0.0
        for _ in range(options.count):
            plan = SearchPlan(Shapes(kind(rng)), algorithm)
            runner = compiled_runs(plan, options.seed).begin(range(1))
            began = time.process_time()
            columns = finish(runner).columns
            seconds += time.process_time() - began
            evaluations = plan.cost.evaluations(columns.generations[0])
            runs.append((columns.reached_optimum[0], evaluations, columns.blocks[0]))
        reached, evaluations, blocks = np.transpose(runs)
        print(
            f"| {kind.__name__} | {reached.sum()} of {options.count} "
            f"| {np.median(evaluations):,.0f} | {evaluations.max():,} | {np.median(blocks):.0f} "
            f"| {1e6 * seconds / evaluations.sum():.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
