"""The paper's search. Reference means are exact, or from an independent simulator with an error."""

import math
import pickle
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_mean, runtimes

import geonas
from geonas import Algorithm, InputError, Mcc, NetworkEvaluator, Objective, Search, evolve, lemma

MUTATIONS = list(product(("one-bit", "bit-wise"), ("local", "global")))
POPULATIONS = [(1, "none"), (2, "none"), (5, "none"), (3, "one-point"), (4, "uniform")]


@pytest.mark.filterwarnings("ignore:.*mixes nothing")
@pytest.mark.parametrize(("outer", "inner"), MUTATIONS)
@pytest.mark.parametrize(("population", "crossover"), POPULATIONS)
def test_every_loop_and_evaluator_gives_the_same_run(outer, inner, population, crossover):
    base = Algorithm(outer=outer, inner=inner, population=population, crossover=crossover)
    cases = [(Mcc(2, 2), {}), (Mcc(6, 3), {"init_max": 7}), (Mcc(70, 2), {"max_generations": 30})]
    for run, (problem, options) in enumerate(cases):
        first, *others = (
            evolve(
                problem, replace(base, evaluator=evaluator, **options), seed=7, run=run, loop=loop
            )
            for evaluator in ("formula", "network")
            for loop in ("plain", "compiled")
            if (evaluator, loop, crossover) != ("network", "compiled", "one-point")  # to save time
        )
        assert others == [first] * len(others)
        assert first.evaluations == population * (first.generations + 1)
        assert first.accuracy == lemma(first.architecture, problem.r).accuracy


@pytest.mark.parametrize(
    "evaluator", ["forward", "polygons", "samples", lambda x: lemma(x, 2).score]
)
@pytest.mark.parametrize(
    "options", [{}, {"outer": "bit-wise", "population": 2, "crossover": "uniform"}]
)
def test_the_slow_evaluators_give_that_run_too(evaluator, options):
    expected = evolve(Mcc(4, 2), Algorithm(evaluator="formula", **options), seed=2)
    assert evolve(Mcc(4, 2), Algorithm(evaluator=evaluator, **options), seed=2) == expected


@pytest.mark.parametrize(
    ("classes", "r", "means", "errors"),
    [
        (2, 2, [8.5291, 13.3642, 8.5291, 13.3642], [0, 0, 0, 0]),
        (3, 2, [24.1314, 37.2401, 30.37, 42.22], [0, 0, 0.09, 0.13]),
        (4, 4, [93.9614, 138.5196, 119.7, 158.4], [0, 0, 0.2, 0.3]),
        (20, 10, [2009.3264, 2866.4352, 2559.0, 3293.8], [0, 0, 1.7, 2.3]),
    ],
)
def test_mean_runtimes_match_the_reference_values(classes, r, means, errors):
    for (outer, inner), mean, error in zip(MUTATIONS, means, errors, strict=True):
        times = runtimes(Mcc(classes, r), 40_000 if r < 10 else 3000, outer=outer, inner=inner)
        assert_mean(times, mean, error)


@pytest.mark.parametrize(
    ("crossover", "mean"), [("none", 222.5), ("one-point", 189.7), ("uniform", 179.5)]
)
def test_population_runtimes_match_the_reference_values(crossover, mean):
    times = runtimes(Mcc(12, 4), 5000, population=4, crossover=crossover)
    assert_mean(times, mean, 0.4)


@pytest.mark.parametrize("loop", ["plain", "compiled"])
def test_history_and_stop_reasons(loop):
    problem = Mcc(5, 3)
    full = evolve(problem, seed=3, loop=loop)
    assert full.history[0] == (0, lemma(full.start, 3).accuracy, lemma(full.start, 3).score)
    assert full.history[-1] == (full.generations, 1.0, (30, 30))
    assert all(a.generation < b.generation and a.score < b.score for a, b in pairwise(full.history))
    for budget, reason in (
        (full.generations, "optimum"),
        (full.generations - 1, "budget"),
        (0, "budget"),
    ):
        cut = evolve(problem, Algorithm(max_generations=budget), seed=3, loop=loop)
        assert (cut.generations, cut.stop_reason) == (budget, reason)
        assert cut.history == tuple(step for step in full.history if step.generation <= budget)
    assert evolve(problem, seed=3, start=[(3, 3, 3)] * 4, loop=loop).generations == 0


def swap_weights(network):
    network.hidden.weight[:] = network.hidden.weight.flip(1)


def widen_blocks(network):
    for cell in network.cells:
        cell.b.neurons.angle[:, 0] -= network.problem.theta
        cell.c.neurons.bias[:, 2] = -1


@cache
def tabulated(edit):
    with warnings.catch_warnings(action="error"):  # a note would say that there are no tables
        return Objective(Mcc(4, 3), evaluator=NetworkEvaluator(edit))


@pytest.mark.parametrize("edit", [swap_weights, widen_blocks])
@given(st.lists(st.lists(st.integers(0, 7), min_size=9, max_size=9), min_size=1, max_size=4))
def test_the_tabulated_network_is_the_real_one(edit, vectors):
    objective = tabulated(edit)
    for vector in vectors:
        network = geonas.build_network(objective.architecture(vector), 3)
        edit(network)
        assert objective.fitness(vector) == geonas.measure_probes(network).score


def test_a_changed_weight_changes_the_compiled_run():
    edited = Algorithm(evaluator=NetworkEvaluator(swap_weights))
    plain, compiled = (
        evolve(Mcc(8, 4), edited, seed=1, loop=loop) for loop in ("plain", "compiled")
    )
    assert plain == compiled != evolve(Mcc(8, 4), seed=1, loop="compiled")


def test_the_network_evaluator_never_asks_the_formula(monkeypatch):
    monkeypatch.setattr("geonas.problem.formula.cell_terms", None)
    assert evolve(Mcc(5, 2), seed=1, loop="plain").reached_optimum
    with pytest.raises(TypeError):
        evolve(Mcc(5, 2), Algorithm(evaluator="formula"), seed=1, loop="plain")


def test_ask_and_tell_is_the_same_run():
    algorithm = Algorithm(population=3, crossover="uniform")
    search, expected = Search(Mcc(4, 2), algorithm, seed=5), evolve(Mcc(4, 2), algorithm, seed=5)
    while search.best_fitness != 1:
        assert search.ask() == search.ask()
        search.tell([lemma(x, 2).accuracy for x in search.ask()])
    assert (search.best, search.generations) == (expected.architecture, expected.generations)
    with pytest.raises(InputError, match="ask before"):
        search.tell([1, 1, 1])


def test_a_users_own_operators():
    algorithm = Algorithm(
        population=2,
        crossover=lambda own, mate, rng: np.maximum(own, mate),
        mutation=lambda x, rng: np.add(x, 1),
        selection=lambda fitnesses, rng: [0, 1],
    )
    result = evolve(Mcc(3, 5), algorithm, seed=0, start="0,0,0;0,0,0")
    assert (result.generations, result.architecture) == (5, ((5, 5, 5), (5, 5, 5)))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"outer": "two-bit"}, "outer"),
        ({"population": 0}, "population"),
        ({"crossover": "uniform"}, "population"),
        ({"evaluator": "formula", "placement": "best"}, "placement"),
        ({"max_generations": -1}, "max_generations"),
        ({"evaluator": lambda x: 83.3}, "at most 1"),
        (
            {"evaluator": NetworkEvaluator(lambda n: n.cells[0].b.neurons.angle.add_(0.1))},
            "part of",
        ),
        (
            {"evaluator": NetworkEvaluator(lambda n: n.cells[0].a.neurons.bias.fill_(0.9))},
            "part of",
        ),
        ({"evaluator": NetworkEvaluator(lambda n: n.cells[0].c.neurons.bias.mul_(0.9))}, "part of"),
        ({"mutation": "big"}, "mutation"),
        ({"mutation": lambda x, rng: None}, "mutation's child"),
        ({"selection": lambda scores, rng: 0}, "selection"),
        ({"evaluator": lambda x, rng: 0.5}, "NoisyEvaluator"),
        ({"mutation": lambda x, rng: x[:1]}, "mutation's child"),
        ({"selection": lambda scores, rng: [5]}, "selection"),
        ({"evaluator": lambda x: float("nan")}, "evaluator"),
    ],
)
def test_bad_algorithms_are_named(options, named):
    with pytest.raises(InputError, match=named):
        evolve(Mcc(3, 4), Algorithm(**options), seed=0)


@pytest.mark.parametrize("evaluator", ["network", "forward", "polygons", "samples", "formula"])
def test_the_objective(evaluator):
    objective = pickle.loads(pickle.dumps(Objective(Mcc(3, 2), evaluator=evaluator)))
    vectors = np.random.default_rng(0).integers(0, 6, (10, 6))
    assert objective.batch(vectors).tolist() == [
        lemma(v.reshape(2, 3), 2).accuracy for v in vectors
    ]
    assert objective.evaluations == 10
    for bad in ([1] * 5, [1.5] * 6, [-1] * 6):
        with pytest.raises(InputError):
            objective(bad)


def test_the_objective_as_an_ioh_problem():
    problem = Objective(Mcc(3, 2)).as_ioh()
    assert problem([0, 3, 0, 1, 3, 0]) == pytest.approx(0.825822, abs=1e-6)
    assert not problem.state.optimum_found and list(problem.bounds.ub) == [5] * 6
    assert problem(problem.optimum.x) == 1 and problem.state.optimum_found


def test_iohs_final_target_is_the_optimum_itself():
    problem = Objective(Mcc(50, 10), evaluator="formula").as_ioh()
    problem([9] + [10] * 146)
    assert not problem.state.final_target_found
    problem([10] * 147)
    assert problem.state.final_target_found
    assert [Objective(Mcc(3, r)).as_ioh().meta_data.problem_id for r in (2, 5)] == [2, 5]


def test_threads_may_share_an_objective():
    objective, vectors = Objective(Mcc(24, 10)), np.random.default_rng(0).integers(0, 22, (200, 69))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(objective, vectors))
    finally:
        sys.setswitchinterval(interval)
    assert found == [lemma(vector.reshape(-1, 3), 10).accuracy for vector in vectors]
    assert (objective([10] * 69), objective.evaluations) == (1, 201)


@dataclass(order=True)
class Pair:
    accuracy: float
    size: int


@pytest.mark.parametrize(
    "shaped",
    [
        lambda v: v,
        lambda v: (v, 0),
        lambda v: [1, (0, np.float32(v))],
        lambda v: np.array([v]),
        lambda v: Pair(v, 0),
    ],
)
def test_a_nan_in_a_fitness_is_refused_and_the_search_goes_on(shaped):
    search = Search(Mcc(3, 2), seed=1)
    for value in (0.25, 0.5):
        (asked,) = search.ask()
        with pytest.raises(InputError, match="NaN"):
            search.tell([shaped(math.nan)])
        search.tell([shaped(value)])
        assert search.best == asked and search.best_fitness == shaped(value)
    search.ask()
    search.fitnesses = [shaped(math.nan)]
    with pytest.raises(InputError, match="NaN"):
        search.tell([shaped(1.0)])
