"""Aging, the choice of parents, a cap on blocks and a target. Means with a ± are independent."""

from dataclasses import replace

import pytest
from support import assert_mean, records, runtimes

import geonas
from geonas import Algorithm, InputError, Mcc, Note, Search, evolve, lemma

FORMULA = Algorithm(evaluator="formula")


@pytest.mark.parametrize(
    ("size", "options", "runs", "mean", "error"),
    [
        ((8, 4), {"selection": "aging:5", "parents": 20}, 4000, 505.2, 0.5),
        ((20, 10), {"selection": "aging:25", "parents": 100}, 100, 4065, 21),
        ((8, 4), {"max_blocks": 90}, 10_000, 543.0, 1.2),
        ((8, 4), {"max_blocks": 90, "outer": "bit-wise:4"}, 5000, 851, 3),
        ((20, 10), {"max_blocks": 627}, 1000, 2500, 12),
        ((20, 10), {"max_blocks": 627, "outer": "bit-wise:13"}, 200, 5620, 100),
    ],
)
def test_runtimes_match_the_reference_values(size, options, runs, mean, error):
    assert_mean(runtimes(Mcc(*size), runs, **options), mean, error)


def test_aging_drops_the_oldest_even_if_it_is_the_best():
    search = Search(Mcc(6, 3), Algorithm(selection="aging:2", parents=4), seed=1)
    born = search.ask()
    search.tell([9, 1, 2, 3])
    for _ in range(6):
        born += search.ask()
        search.tell([0])
        assert search.parents == born[-4:]
    assert (search.best, search.best_fitness, search.evaluations) == (born[0], 9, 10)


@pytest.mark.parametrize(
    "options",
    [
        {"selection": "aging:3", "parents": 5},
        {"max_blocks": 20, "outer": "bit-wise:2"},
        {"max_blocks": 20, "population": 3, "crossover": "uniform"},
        {"max_blocks": 18, "selection": "gsemo"},
        {"parent_selection": "tournament:3", "parents": 4, "population": 2},
        {"target": 0.9},
        {"target": 0.9, "population": 3},
    ],
)
def test_both_loops_give_one_run(options):
    algorithm = replace(FORMULA, max_generations=300, **options)
    plain, compiled = (evolve(Mcc(4, 2), algorithm, seed=2, loop=x) for x in ("plain", "compiled"))
    assert plain == compiled


def test_an_offspring_over_the_cap_is_its_parent_and_counts_as_an_evaluation():
    seen = []

    def count(architecture):
        seen.append(architecture)
        return architecture.blocks / 100

    def grow(architecture, rng):
        return [(a + 1, b, c) for a, b, c in architecture]

    algorithm = Algorithm(evaluator=count, mutation=grow, max_blocks=5, max_generations=4)
    result = evolve(Mcc(3, 2), algorithm, seed=1, start="0,0,0;0,0,0")
    assert [x.blocks for x in seen] == [0, 2, 4, 4, 4] and result.evaluations == 5


def test_gsemo_under_a_cap_ends_at_the_part_of_the_front_that_it_allows():
    capped = replace(FORMULA, selection="gsemo", max_blocks=7, init_max=1, max_generations=50_000)
    result = evolve(Mcc(3, 2), capped, seed=1)
    front = geonas.pareto_front(Mcc(3, 2), "blocks").points[:8]
    assert result.reached_optimum
    assert [member.score for member in result.archive] == [point.score for point in front]


def test_a_start_above_the_cap_is_refused_and_a_cap_below_the_optimum_is_noted():
    capped = replace(FORMULA, max_blocks=11, max_generations=10)
    with pytest.raises(InputError, match=r"may have 12 blocks.*init_max to 1"):
        evolve(Mcc(3, 2), capped)
    with pytest.raises(InputError, match="start has 12 blocks"):
        evolve(Mcc(3, 2), capped, start="2,2,2;2,2,2")
    with pytest.warns(Note, match="smallest optimum.* 12 blocks"):
        assert evolve(Mcc(3, 2), capped, start="2,2,2;2,2,1").architecture.blocks <= 11


@pytest.mark.parametrize("target", [0.5, 0.9, lemma("2,2,2;2,2,2;1,2,2", 2).accuracy, 1])
def test_a_run_ends_at_the_first_accuracy_that_meets_its_target(target):
    whole = evolve(Mcc(4, 2), FORMULA, seed=4)
    first = next(step for step in whole.history if step.accuracy >= target)
    result = evolve(Mcc(4, 2), replace(FORMULA, target=target), seed=4)
    assert (result.generations, result.accuracy) == (first.generation, first.accuracy)
    assert (result.stop_reason, result.reached_optimum) == ("target", True)
    assert records(Mcc(4, 2), 1, seed=4, target=target)["generations"][0] == first.generation


@geonas.parent_selection
def best_of(pool, rng, k=2):
    pool.memory[0] += 1
    winner = rng.randrange(pool.parents)
    for _ in range(k - 1):
        rival = rng.randrange(pool.parents)
        if pool.better(rival, winner):
            winner = rival
    return winner if pool.memory[0] == pool.generation else -1


@geonas.selection
def youngest(pool, rng):
    for parent in range(1, pool.parents):
        pool.keep(pool.offspring + parent)
    pool.keep(0)


@pytest.mark.slow
def test_aging_can_be_written_as_parts_of_ones_own():
    own = {"parent_selection": best_of(k=5), "selection": youngest, "parents": 20}
    assert_mean(runtimes(Mcc(8, 4), 4000, **own), 505.2, 0.5)


def test_a_plain_function_chooses_among_the_parents_fitnesses():
    def worst(fitnesses, rng):
        return fitnesses.index(min(fitnesses))

    algorithm = Algorithm(parents=3, parent_selection=worst, mutation=lambda x, rng: x)
    search = Search(Mcc(9, 9), algorithm, seed=1)
    parents = search.ask()
    search.tell([5, 1, 3])
    assert search.ask() == [parents[1]]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"selection": "aging:3", "population": 4}, "set parents"),
        ({"parent_selection": "in-turn", "parents": 3}, "one offspring"),
        ({"parent_selection": lambda fitnesses, rng: 2, "parents": 2}, "below 2"),
        ({"parent_selection": geonas.parent_selection(lambda pool, rng: 2)}, "no member 2"),
        ({"parent_selection": geonas.parent_selection(lambda pool, rng: pool.keep(0))}, "keeps no"),
        ({"parent_selection": youngest}, "cannot be the selection"),
        ({"parent_selection": "in-turn", "selection": "gsemo"}, "Leave out parent_selection"),
        ({"target": 99.9}, "at most 1"),
        ({"train_steps": 2}, "placement inherited"),
        ({"max_blocks": -1}, "max_blocks"),
    ],
)
def test_options_that_do_not_fit_are_named(options, named):
    with pytest.raises(InputError, match=named):
        evolve(Mcc(5, 3), replace(FORMULA, **options), seed=1)


def test_an_offspring_over_the_cap_gives_back_its_mates_blocks():
    def improvements(mutation):
        capped = {"population": 8, "crossover": "uniform", "max_blocks": 15, "max_generations": 8}
        algorithm = Algorithm(placement="inherited", mutation=mutation, **capped)
        return len(evolve(Mcc(6, 2), algorithm, seed=1, start=[(1, 1, 1)] * 5).history) - 1

    assert improvements(lambda x, rng: [(a + 1, b, c) for a, b, c in x]) == 0
    assert improvements(lambda x, rng: x) > 0  # crossover alone does help
