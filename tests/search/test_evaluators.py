"""A user's own evaluator: its values count, and noise and the problem are declared."""

import random
import warnings
from contextlib import contextmanager
from functools import partial
from unittest import mock

import pytest

import geonas
from geonas import Algorithm, InputError, Mcc, NoisyEvaluator, Note, evolve, lemma
from geonas.search.evaluators import runs


def test_a_plain_evaluator_is_called_once_for_each_evaluation_and_its_values_count():
    jitter, values = random.Random(1), {}

    def penalised(x):
        value = lemma(x, 2).accuracy - 1e-3 * x.blocks - 1e-9 * jitter.random()
        values[len(values)] = value
        return value

    result = evolve(Mcc(4, 2), Algorithm(evaluator=penalised, max_generations=3000), seed=1)
    assert (result.stop_reason, round(result.accuracy, 3)) == ("budget", 0.982)
    assert result.accuracy == max(values.values())
    assert len(values) == result.evaluations == 3001
    assert type(result) is geonas.SearchResult


def test_a_perfect_architecture_is_no_optimum_unless_the_evaluator_says_so():
    never_perfect = Algorithm(evaluator=lambda x: 0.67 * random.random(), max_generations=50)
    result = evolve(Mcc(3, 2), never_perfect, seed=1, start="9,9,9;9,9,9")
    assert not result.reached_optimum and result.accuracy < 0.67


def test_an_optimum_that_is_no_perfect_network_is_noted():
    with pytest.warns(Note, match="not a perfect network"):
        result = evolve(Mcc(3, 2), Algorithm(evaluator=lambda x: 1 / (1 + x[0][0])), seed=1)
    assert result.accuracy == 1 > lemma(result.architecture, 2).accuracy
    with warnings.catch_warnings(action="error"):
        evolve(Mcc(3, 2), Algorithm(evaluator=lambda x: lemma(x, 2).accuracy), seed=1)


def by_lemma(architecture, problem):
    return lemma(architecture, problem).score


def test_an_evaluator_that_asks_for_the_problem_is_right_in_a_sweep_over_r(tmp_path):
    problems = [Mcc(3, 2), Mcc(3, 4)]
    own, built_in = (
        geonas.sweep(problems, Algorithm(evaluator=x), tmp_path / name, runs=5, seed=1, workers=1)
        for name, x in (("own", by_lemma), ("built-in", "formula"))
    )
    assert [s.mean for s in own.settings] == [s.mean for s in built_in.settings]
    assert (
        geonas.Objective(Mcc(3, 4), evaluator=by_lemma)([2] * 6) == lemma([[2] * 3] * 2, 4).accuracy
    )


def test_a_parameter_called_problem_keeps_the_value_that_it_has():
    fixed = Algorithm(evaluator=partial(by_lemma, problem=Mcc(3, 2)), max_generations=0)
    result = evolve(Mcc(3, 4), fixed, seed=1, start="4,4,4;4,4,4")
    assert result.history[0].score == (12, 12)


def test_a_noisy_evaluators_truth_ends_the_run_and_is_reported():
    def truth(architecture, problem):
        return min(1, architecture.blocks / (10 * problem.r))

    def blurred(architecture, rng, problem):
        return truth(architecture, problem) + rng.gauss(0, 0.01)

    result = evolve(Mcc(3, 3), Algorithm(evaluator=NoisyEvaluator(blurred, truth=truth)), seed=1)
    assert (result.stop_reason, result.architecture.blocks) == ("optimum", 30)
    assert all(
        step.accuracy * 30 == pytest.approx(round(step.accuracy * 30)) for step in result.history
    )
    by_network = evolve(
        Mcc(3, 3), Algorithm(evaluator=NoisyEvaluator(blurred, truth="network")), seed=1
    )
    assert by_network.accuracy == lemma(by_network.architecture, 3).accuracy


@pytest.mark.parametrize(
    ("evaluator", "named"),
    [
        (lambda x, size: 0.5, r"\(architecture, problem\)"),
        (NoisyEvaluator(lambda x: 0.5, truth="network"), r"\(architecture, rng\)"),
        (NoisyEvaluator(lambda x, rng: 0.5, truth=lambda: 1), "truth <lambda> must take"),
        (NoisyEvaluator(lambda x, rng: 0.5, truth=lambda x: 7), "at most 1"),
    ],
)
def test_a_function_that_does_not_fit_is_named(evaluator, named):
    with pytest.raises(InputError, match=named):
        evolve(Mcc(3, 2), Algorithm(evaluator=evaluator), seed=1)


@pytest.mark.parametrize("evaluator", ["formula", "network"])
def test_scores_are_right_after_an_interrupted_evaluation(evaluator):
    objective = geonas.Objective(Mcc(4, 2), evaluator=evaluator)
    before = objective([1] * 9)
    with interrupted_at_second_cell():
        objective([2] * 9)
    assert objective([1] * 9) == before


def test_an_interrupted_validation_set_is_refused():
    search = geonas.Search(Mcc(4, 2), Algorithm(validation=100), seed=1)
    with interrupted_at_second_cell():
        search.score([(2, 2, 2)] * 3)
    with pytest.raises(geonas.InputError, match="Start anew"):
        search.score([(1, 1, 1)] * 3)


@contextmanager
def interrupted_at_second_cell():
    def first_cell_only(cells, differs):
        yield 0
        raise KeyboardInterrupt

    with mock.patch.object(runs, "compress", first_cell_only), pytest.raises(KeyboardInterrupt):
        yield


def test_noise_needs_its_truth_so_that_no_optimum_is_one_that_the_function_rejects():
    def small_only(architecture, problem):
        return lemma(architecture, problem).accuracy if architecture.blocks <= 8 else 0.0

    def blurred(architecture, rng, problem):
        return small_only(architecture, problem) + rng.gauss(0, 0.001)

    for options in ({}, {"truth": None}, {"truth": "formula"}):
        with pytest.raises(InputError, match='truth="network"'):
            NoisyEvaluator(blurred, **options)
    noisy = NoisyEvaluator(blurred, truth=small_only)
    result = evolve(Mcc(3, 2), Algorithm(evaluator=noisy, max_generations=500), seed=1)
    assert not result.reached_optimum
    assert result.accuracy == small_only(result.architecture, Mcc(3, 2))
