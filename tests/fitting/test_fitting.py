import math
from functools import reduce
from itertools import combinations_with_replacement, product
from operator import or_

import numpy as np
import pytest
import torch
from hypothesis import given
from support import sized_architectures

import geonas
from geonas import Algorithm, Mcc, best_placement, lemma, measure_polygons, train_placement
from geonas.fitting.grid import Grid
from geonas.fitting.moves import BlockList, anneal


def brute_force(architecture, r):
    """The best score over every placement on bisectors, with faces as bits and h in tenths."""
    problem = Mcc(len(architecture) + 1, r)
    n, choices = problem.n, []
    for counts in architecture:
        per_type = [
            {
                reduce(or_, (shape << k for k in ks), 0)
                for ks in combinations_with_replacement(range(n), count)
            }
            for shape, count in zip((1 << n, 1 << n | 1, 1), counts, strict=True)
        ]
        masks = np.array(list({a | b | c for a, b, c in product(*per_type)}))
        choices.append((masks[:, None] >> np.arange(2 * n) & 1).astype(np.int8))
    grids = [
        c.reshape([-1 if j == i else 1 for j in range(len(choices))] + [2 * n])
        for i, c in enumerate(choices)
    ]
    c = [0, *np.broadcast_arrays(*grids), 0, 0]
    tenths = [5 * c[i] + 10 * c[i + 1] + 4 * c[i + 2] for i in range(problem.classes)]
    tenths[-1] = tenths[-1] + 1
    right = (np.argmax(tenths, axis=0) + 1 == problem.face_labels).reshape(-1, 2, n).sum(2)
    return divmod(int((right @ (n + 1, 1)).max()), n + 1)


@pytest.mark.parametrize(
    "text",
    [
        "1,3,1",
        "0,5,0",
        "3,1,3",
        "0,0,0;0,3,2",
        "0,3,0;1,1,0",
        "1,0,0;0,4,0",
        "0,1,1;1,1,0",
        "0,1,0;0,1,0;1,0,1",
    ],
)
def test_best_matches_brute_force(text):
    counts = geonas.Architecture(text)
    best = best_placement(counts, 2)
    assert best.optimal and best.score == brute_force(counts, 2)


@pytest.mark.parametrize(
    ("text", "formula", "score"),
    [
        ("{(0,0,0),(0,3,2)}", (8, 6), (8, 7)),
        ("{(2,2,2),(0,6,2)}", (12, 10), (12, 10)),
        ("{(2,2,4),(2,2,2),(0,4,2)}", (16, 14), (16, 16)),
        ("{(0,0,5),(2,2,2)}", (12, 8), (12, 8)),
    ],
)
def test_the_known_gaps(text, formula, score):
    best = best_placement(text, 2)
    assert lemma(text, 2).score == formula
    assert best.score == best.bound == measure_polygons(best.network).score == score


@given(sized_architectures())
def test_best_keeps_the_counts_and_only_gains_segments(sized):
    best, formula = best_placement(*sized), lemma(*sized)
    assert best.optimal and best.network.on_bisectors
    assert best.network.architecture == tuple(sized[0])
    assert best.score.triangles == formula.triangles and best.score.segments >= formula.segments
    assert len(sized[0]) > 1 or best.score == formula.score


def test_best_at_the_papers_largest_size_and_under_a_time_limit():
    counts = np.random.default_rng(2).integers(0, 22, (23, 3))
    best, hurried = best_placement(counts, 10), best_placement(counts, 10, time_limit=1e-9)
    assert best.optimal and not hurried.optimal
    assert lemma(counts, 10).score == hurried.score < best.score <= hurried.bound
    assert measure_polygons(best.network).score == best.score


def test_equation_1_is_not_the_argmax():
    both = [geonas.Block("B", Mcc(3, 2).bisector(1))]
    polygons = measure_polygons(geonas.Network([both, both], 2))
    assert polygons.coverage - polygons.accuracy == pytest.approx(1 / 12)


@pytest.mark.parametrize("seed", range(3))
def test_training_beats_every_placement_on_bisectors(seed):
    fit = train_placement("{(0,0,5),(2,2,2)}", 2, seed=seed)
    assert fit.start_accuracy == pytest.approx(0.984977, abs=1e-6)
    assert fit.accuracy == measure_polygons(fit.network).accuracy >= 0.98566
    assert all(group.is_regular() for _, group in fit.network.groups())


@pytest.mark.parametrize("text", ["0,0,0", "2,2,2", "1,3,0;0,0,0", "1,4,1;3,0,5;0,1,0"])
def test_training_never_ends_below_the_lemma(text):
    fit = train_placement(text, 2, seed=0)
    assert fit.accuracy >= lemma(text, 2).accuracy - 1e-14
    assert fit.network.architecture == geonas.Architecture(text)


def test_training_from_random_angles_is_seeded_and_learns():
    one, again = (train_placement("2,2,2;2,2,2", 2, start="random", seed=4) for _ in range(2))
    assert one.network.blocks == again.network.blocks
    assert one.start_accuracy < 0.7 and one.accuracy > 0.97


def test_the_gradient_pulls_a_block_onto_its_sector():
    problem = Mcc(3, 2)
    start = torch.tensor([problem.bisector(4) + 0.7 * problem.theta], dtype=torch.float64)
    end = anneal(Grid(problem), BlockList(torch.tensor([0]), torch.tensor([1])), start)
    assert math.isclose(end, problem.bisector(4), abs_tol=0.2 * problem.theta)


def test_a_search_under_best_stops_at_a_measured_optimum():
    start = "{(2,2,4),(2,2,2),(0,4,2)}"
    assert (
        geonas.evolve(Mcc(4, 2), Algorithm(placement="best"), seed=0, start=start).generations == 0
    )
    assert geonas.evolve(Mcc(4, 2), seed=0, start=start).generations > 0


@pytest.mark.parametrize("placement", ["best", "trained"])
def test_a_search_fits_each_architecture_once(placement, monkeypatch):
    from geonas.placements.base import PLACEMENTS
    from geonas.search.evaluators import measured

    fitted, part = [], type(PLACEMENTS.parse(placement))
    fit = part.fit

    def noting(self, architecture, problem, **options):
        fitted.append(architecture)
        return fit(self, architecture, problem, **options)

    measured._shared_measuring.cache_clear()
    monkeypatch.setattr(part, "fit", noting)
    result = geonas.evolve(Mcc(2, 2), Algorithm(placement=placement, inner="global"), seed=3)
    measured._shared_measuring.cache_clear()
    assert result.reached_optimum and result.accuracy == 1
    assert 0 < len(set(fitted)) == len(fitted) < result.evaluations
