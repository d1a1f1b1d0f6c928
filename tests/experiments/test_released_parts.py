"""A result file that geonas 1.1.0 wrote with a user's parts must keep resuming.

1.1.0 made it by `sweep(PROBLEM, ALGORITHMS.values(), path, runs=3, seed=2026)`.
"""

import shutil
from dataclasses import replace
from functools import partial

import pytest

import geonas
from geonas import Algorithm, Mcc, NetworkEvaluator, NoisyEvaluator, report, sweep

EXTRA = 1


def repeats(k):
    return k + EXTRA


@geonas.mutation
def burst(x, rng, k=2, weights=(0.5, 0.25)):
    cell = rng.randrange(x.cells)
    for _ in range(repeats(k)):
        if rng.random() < weights[0]:
            x.operate(cell, rng)


@geonas.crossover
def larger(x, mate, rng):
    for cell in range(x.cells):
        (a, b, c), (p, q, r) = x.get(cell), mate.get(cell)
        x.set(cell, max(a, p), max(b, q), max(c, r))


@geonas.selection
def forgiving(pool, rng, chance=0.01):
    for child in range(pool.parents):
        parent = pool.offspring + child
        stays = pool.better(parent, child) and rng.random() >= chance
        pool.keep(parent if stays else child)


def each_cell(architecture, rng, rate=0.5):
    return [geonas.operate(cell, rng) if rng.random() < rate else cell for cell in architecture]


class Cooling:
    def __init__(self, rate):
        self.rate = rate

    def __call__(self, architecture, rng):
        self.rate = max(0.5, 0.9 * self.rate)
        return each_cell(architecture, rng, self.rate)


def within_budget(architecture):
    return geonas.lemma(architecture, r=2).accuracy if architecture.blocks <= 30 else 0.0


def blurred(architecture, rng):
    return geonas.lemma(architecture, r=2).accuracy + rng.gauss(0, 0.002)


def halve_weights(network):
    network.hidden.weight[0].mul_(0.5)


PROBLEM = Mcc(3, 2)
BASE = Algorithm(evaluator="formula", max_generations=300)
ALGORITHMS = {
    "decorated parts": replace(
        BASE,
        mutation=burst(k=1),
        crossover=larger,
        selection=forgiving(0.05),
        population=2,
        evaluator=within_budget,
    ),
    "a function": replace(BASE, mutation=each_cell),
    "a partial": replace(BASE, mutation=partial(each_cell, rate=0.75)),
    "an object": replace(BASE, mutation=Cooling(0.9)),
    "an evaluator": replace(BASE, evaluator=within_budget),
    "a noisy evaluator": replace(BASE, evaluator=NoisyEvaluator(blurred, truth="network")),
    "one that does not rescore": replace(
        BASE, evaluator=NoisyEvaluator(blurred, rescore=False, truth="network")
    ),
    "a compiled part": replace(BASE, mutation=burst(k=3)),
    "an edited network": replace(BASE, evaluator=NetworkEvaluator(halve_weights)),
}
COMPILED = ("a compiled part", "an edited network")


@pytest.mark.parametrize(
    "kind",
    [
        pytest.param(kind, marks=pytest.mark.slow) if kind in COMPILED else kind
        for kind in ALGORITHMS
    ],
)
@pytest.mark.filterwarnings("ignore:.*its format is raised")
def test_a_users_parts_resume_from_format_2(root, tmp_path, kind):
    path = shutil.copy(root / "tests" / "data" / "results-2-own.sqlite", tmp_path / "old")
    (resumed,) = sweep(PROBLEM, ALGORITHMS[kind], path, runs=5, workers=1).runs
    counts = sorted(summary.runs for summary in report(path).settings)
    assert counts == [3] * (len(ALGORITHMS) - 1) + [5], "the runs went to a new setting"
    (fresh,) = sweep(PROBLEM, ALGORITHMS[kind], tmp_path / "new", runs=5, seed=2026, workers=1).runs
    assert resumed.records.tobytes() == fresh.records.tobytes()
