"""Strategies and helpers that several test files share."""

import subprocess
import sys
import time
from collections import Counter

import numpy as np
import shapely
from hypothesis import strategies as st
from scipy import stats

from geonas import Algorithm, FreeBlock, Network, Search, Shapes
from geonas.compiling.kernels import plain
from geonas.search.individuals import new_individuals
from geonas.search.plan import SearchPlan
from geonas.search.population import new_population
from geonas.search.runners import compiled_records, compiled_runs

GEONAS = (sys.executable, "-m", "geonas")


@st.composite
def sized_architectures(draw, most_classes=6, most_r=4):
    r = draw(st.integers(2, most_r))
    count = st.integers(0, 2 * r + 1)
    cells = st.lists(st.tuples(count, count, count), min_size=1, max_size=most_classes - 1)
    return draw(cells), r


def triangle_block(corners):
    """The block of a triangle whose corners run counter-clockwise."""
    normals = (np.roll(corners, -1, axis=0) - corners) @ [[0, 1], [-1, 0]]
    normals /= np.hypot(*normals.T)[:, None]
    return FreeBlock(np.arctan2(normals[:, 1], normals[:, 0]), (normals * corners).sum(1))


def grid_network(columns, rows, jitter, seed=0):
    """A grid of squares, each a class, with four triangles a class that are a little off."""
    rng = np.random.default_rng(seed)
    side = 1.4 / max(columns, rows)
    squares, cells = [], []
    for column, row in np.ndindex(columns, rows):
        corners = (
            np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) + np.array([column, row])
        ) * side - 0.7
        squares.append(shapely.Polygon(corners))
        triangles = [[corners[k - 1], corners[k], corners.mean(0)] for k in range(4)]
        cells.append([triangle_block(t + rng.normal(0, jitter * side, (3, 2))) for t in triangles])
    return Network(cells, Shapes(squares))


def start(*command, **options):
    return subprocess.Popen(
        [str(part) for part in command],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def assert_follows(counts, law):
    """A chi-squared test at a fixed seed, with rare outcomes pooled."""
    total = counts.total()
    assert set(counts) <= set(law)
    common = [key for key in law if law[key] * total >= 10]
    seen, expected = [counts[key] for key in common], [law[key] * total for key in common]
    if total - sum(expected) > 1e-6:
        seen, expected = [*seen, total - sum(seen)], [*expected, total - sum(expected)]
    assert stats.chisquare(seen, expected).pvalue > 1e-3


def operation_law(cell):
    """Definition 2.1, read off the paper."""
    law = Counter()
    for v in range(3):
        less = [count - (k == v) for k, count in enumerate(cell)]
        law[tuple(count + (k == v) for k, count in enumerate(cell))] += 1 / 9
        law[tuple(less) if cell[v] else cell] += 1 / 9
        for w in {0, 1, 2} - {v}:
            law[tuple(count + (k == w) for k, count in enumerate(less)) if cell[v] else cell] += (
                1 / 18
            )
    return law


def records(problem, runs, seed=1, **options):
    """Compiled runs, by default on the formula."""
    plan = SearchPlan(problem, Algorithm(**{"evaluator": "formula", **options}))
    return compiled_records(compiled_runs(plan, seed), range(runs))


def runtimes(problem, runs, **options):
    return records(problem, runs, **options)["generations"]


def assert_mean(times, mean, error=0):
    """The mean is that of a reference, which has this standard error."""
    assert abs(times.mean() - mean) < 3.5 * np.hypot(error, times.std() / len(times) ** 0.5)


def run_of(problem, **options):
    """The kernel of a new search in the plain loop."""
    return Search(problem, Algorithm(**options), seed=1).batch.run


def leader_of(search):
    return search.parents[search.fitnesses.index(max(search.fitnesses))]


def population_with(scores, offspring):
    members = len(scores)
    population = plain(new_population(new_individuals(members, 3), members - offspring, offspring))
    population.scores[:] = scores
    return population


def cramp(monkeypatch):
    """Give compiled code the least room that there is, so that it runs out."""
    monkeypatch.setattr("geonas.search.room._FEWEST_BLOCKS", 1)
    monkeypatch.setattr("geonas.search.room._BLOCKS_PER_R", 0)
