"""Validation sets and noisy evaluators. Reference means are from an independent simulator."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats
from support import assert_follows, assert_mean, records

import geonas
from geonas import Algorithm, Mcc, NoisyEvaluator, Search, evolve, lemma
from geonas.search.plan import SearchPlan
from geonas.streams.splitmix import Stream

RESAMPLES = ("never", "generation", "evaluation")
REFERENCE = {
    100: [(152.2, 1.5), (157.2, 1.4), (192.0, 1.8)],
    1000: [(56.5, 0.5), (59.4, 0.5), (112.3, 1.0)],
    10_000: [(43.3, 0.3), (43.5, 0.3), (58.7, 0.4)],
}


@pytest.mark.parametrize("points", REFERENCE)
def test_runtimes_on_a_validation_set_match_the_reference_values(points):
    for resample, (mean, error) in zip(RESAMPLES, REFERENCE[points], strict=True):
        runs = records(Mcc(4, 2), 5000, evaluator="network", validation=points, resample=resample)
        assert_mean(runs["generations"], mean, error)
        assert (runs["accuracy"] == 1).all() and (runs["validated_at"] <= runs["generations"]).all()


@pytest.mark.parametrize(("evaluator", "sets"), [("network", 4000), ("forward", 400)])
@pytest.mark.parametrize("resample", ["generation", "evaluation"])
def test_counted_and_real_points_follow_the_multinomial(evaluator, sets, resample):
    """Two architectures on a set of 3 points, against the areas that polygons give their faces."""
    problem, pair = Mcc(3, 2), list(map(geonas.Architecture, ("0,3,0;1,0,1", "2,0,1;0,4,0")))
    one, other = (
        geonas.measure_polygons(geonas.build_network(x, 2)).face_accuracy > 0.5 for x in pair
    )
    shares = np.repeat([problem.triangle_area, problem.segment_area], problem.n) / np.pi
    point = np.bincount(2 * one + other, shares).reshape(2, 2)
    if resample == "evaluation":
        point = np.outer(point.sum(1), point.sum(0))
    law = Counter()
    for index in np.ndindex((2,) * 6):
        law[sum(index[::2]), sum(index[1::2])] += point[index[::2], index[1::2]].prod()
    evaluate = SearchPlan(
        problem, Algorithm(evaluator=evaluator, validation=3, resample=resample)
    ).run_evaluator()
    evaluate.restart(Stream(1))
    seen = Counter()
    for _ in range(sets):
        evaluate.begin_generation()
        seen[tuple(round(3 * evaluate(x)[0]) for x in pair)] += 1
    assert_follows(seen, law)


def test_searches_on_real_points_agree_with_those_on_counts():
    options = {"validation": 12, "resample": "never"}
    counted = records(Mcc(2, 2), 20_000, evaluator="network", **options)
    real = [
        evolve(Mcc(2, 2), Algorithm(evaluator="forward", **options), seed=1, run=k)
        for k in range(40)
    ]
    for name in ("generations", "validated_at", "validated_accuracy", "blocks"):
        assert stats.mannwhitneyu([getattr(run, name) for run in real], counted[name]).pvalue > 1e-3


@pytest.mark.parametrize("resample", RESAMPLES)
@pytest.mark.parametrize(
    "options",
    [
        {"validation": 60},
        {"validation": 10**9, "outer": "bit-wise:2", "max_generations": 9},
        {
            "validation": 40,
            "population": 4,
            "parents": 2,
            "selection": "comma",
            "max_generations": 30,
        },
    ],
)
def test_a_noisy_run_is_the_same_in_both_loops_and_by_ask_and_tell(resample, options):
    problem, algorithm = Mcc(4, 2), Algorithm(resample=resample, **options)
    plain, compiled = (
        evolve(problem, algorithm, seed=4, run=2, loop=x) for x in ("plain", "compiled")
    )
    assert plain == compiled and plain.blocks == plain.architecture.blocks
    assert plain.accuracy == lemma(plain.architecture, 2).accuracy
    search, created = Search(problem, algorithm, seed=4, run=2), []
    for _ in range(plain.generations + 1):
        created.append(max(lemma(x, 2).accuracy for x in search.ask()))
        search.tell([search.score(x) for x in search.ask()])
    assert search.evaluations == plain.evaluations and max(created) == plain.history[-1].accuracy
    assert 1 not in created[:-1] and (created[-1] == 1) == plain.reached_optimum
    parents = algorithm.parents or 1
    assert plain.evaluations == parents + plain.generations * (
        algorithm.population + parents * (resample != "never")
    )


def test_points_leave_the_mutations_draws_alone():
    exact, counted = (evolve(Mcc(3, 2), Algorithm(validation=n), seed=8) for n in (None, 10**9))
    assert (counted.architecture, counted.history) == (exact.architecture, exact.history)
    assert (counted.validated_at, counted.validated_accuracy) == (exact.generations, 1)


def blurred(architecture, rng):
    return lemma(architecture, 2).accuracy + rng.gauss(0, 0.05)


@pytest.mark.parametrize("rescore", [True, False])
def test_a_noisy_evaluator_runs_to_the_true_optimum_and_replays(tmp_path, rescore):
    noisy = NoisyEvaluator(blurred, rescore=rescore, truth="network")
    algorithm = Algorithm(evaluator=noisy, max_generations=300)
    (runs,) = geonas.sweep(Mcc(3, 2), algorithm, tmp_path / "r", runs=8, seed=1, workers=1).runs
    for run, record in enumerate(runs.records):
        result = evolve(Mcc(3, 2), algorithm, seed=1, run=run)
        assert result.reached_optimum == (lemma(result.architecture, 2).accuracy == 1)
        assert (result.generations, result.accuracy) == (record["generations"], record["accuracy"])
        assert result.evaluations == 1 + (1 + rescore) * result.generations
    assert (runs.records["validated_accuracy"] < 1).any()


def test_a_parent_replaced_after_ask_does_not_get_the_old_ones_new_score():
    search = Search(Mcc(3, 2), Algorithm(validation=10, resample="generation"), seed=1)
    search.tell([0.5 for _ in search.ask()])
    search.ask()
    newcomer = geonas.Architecture("9,9,9;9,9,9")
    search.parents[0], search.fitnesses[0] = newcomer, 0.7
    search.tell([0.1, 0.9])
    assert (search.parents, search.fitnesses) == ([newcomer], [0.7])
