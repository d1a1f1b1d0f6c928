"""A user's own parts, compiled and uncompiled."""

import math
import random
import sys
from dataclasses import replace

import numba
import pytest
from support import assert_mean

import geonas
from geonas import Algorithm, InputError, Mcc, Search, evolve
from geonas.search.plan import SearchPlan
from geonas.search.runners import compiled_runs

FORMULA = Algorithm(evaluator="formula")


def half(value):
    return value / 2


@numba.njit
def any_cell(x, rng):
    return rng.randrange(x.cells)


@geonas.mutation
def varied(x, rng, *, way=0):
    """One compilation for many behaviours: the paper's, one with all the rest, and faults."""
    cell = any_cell(x, rng)
    if way == 0:
        x.operate(cell, rng)
    elif way == 1:
        x.memory[0] = 1.0 if x.improved else half(x.memory[0]) + rng.random()
        for _ in range(rng.poisson(x.memory[0]) + rng.binomial(2, 0.3) + rng.power_law(2.0, x.r)):
            a, b, c = x.get(cell)
            x.set(cell, c, b, a + x.generation % 2)
            x.operate(rng.randrange(x.cells), rng)
    elif way == 2:
        x.operate(cell if 2 ** -(x.generation // 600) > 0 else 0, rng)
    elif way == 10:
        x.operate(random.randrange(x.cells) if x.generation > 150 else cell, rng)
    elif x.generation == 600:  # too late for the rehearsal to see
        x.set(
            x.cells if way == 3 else -1 if way == 4 else 0,
            -1 if way == 5 else 1,
            0.5 if way == 6 else 1,
            1,
        )
        x.memory[99 if way == 7 else 0] = rng.randrange(way - 8 if way == 8 else 1) / (way - 9)


@geonas.crossover
def richer(x, mate, rng):
    x.memory[0] += 1
    for cell in range(x.cells):
        a, b, c = mate.get(cell)
        if b > x.get(cell)[1] or rng.random() < 1 / x.memory[0]:
            x.set(cell, a, b, c)


@geonas.selection
def annealing(pool, rng, heat=0.05, short=0):
    pool.memory[0] += 1
    for _ in range(pool.parents - short):
        child, parent = rng.randrange(pool.offspring), pool.offspring + rng.randrange(pool.parents)
        loss = (pool.fitness(parent) - pool.fitness(child)) * pool.memory[0] / heat
        pool.keep(child if pool.better(child, parent) or rng.random() < math.exp(-loss) else parent)


def test_the_papers_mutation_rewritten_has_its_exact_runtime(tmp_path):
    algorithms = [replace(FORMULA, mutation=part) for part in (varied, varied(way=1), varied(0))]
    result = geonas.sweep(Mcc(4, 4), algorithms, tmp_path / "r", runs=20_000, seed=1)
    assert [s.outer for s in result.settings] == ["custom:varied(way=0)", "custom:varied(way=1)"]
    assert_mean(result.runs[0].records["generations"], 93.9614)
    for run in (0, 19_999):  # memory starts at 0 in every run
        again = evolve(Mcc(4, 4), algorithms[1], seed=1, run=run, loop="plain")
        assert again.generations == result.runs[1].records["generations"][run]


def test_a_crossover_and_a_selection_run_draw_for_draw(tmp_path):
    algorithm = replace(
        FORMULA, crossover=richer, selection=annealing, population=4, parents=3, max_generations=80
    )
    (runs,) = geonas.sweep(Mcc(5, 2), algorithm, tmp_path / "r", runs=4, seed=1).runs
    for run in range(4):
        plain, compiled = (
            evolve(Mcc(5, 2), algorithm, seed=1, run=run, loop=x) for x in ("plain", "compiled")
        )
        assert plain == compiled and plain.generations == runs.records["generations"][run]
    for short, named in ((1, "keep 3 members, but this one kept 2"), (-1, "kept 4")):
        with pytest.raises(InputError, match=named):
            evolve(Mcc(5, 2), replace(algorithm, selection=annealing(short=short)), seed=1)


@pytest.mark.parametrize("loop", ["plain", "compiled"])
@pytest.mark.parametrize(
    ("way", "named"),
    [
        (3, "no cell 3"),
        (4, "no cell -1"),
        (5, "count -1"),
        (6, "count 0.5"),
        (7, "index"),
        (8, "randrange needs"),
        (9, "division by zero"),
    ],
)
def test_a_fault_is_named_in_either_loop(way, named, loop, monkeypatch):
    monkeypatch.setattr("geonas.search.runners._REHEARSED", 100)
    with pytest.raises(InputError, match=rf"varied\(way={way}\) failed.*{named}"):
        evolve(Mcc(4, 9), replace(FORMULA, mutation=varied(way=way)), seed=1, loop=loop)


def test_code_that_would_give_another_run_compiled_is_refused():
    with pytest.raises(InputError, match="within 64 bits"):
        compiled_runs(
            SearchPlan(Mcc(12, 9), replace(FORMULA, mutation=varied(way=2), max_generations=3000)),
            1,
        )


@pytest.mark.parametrize("loop", ["plain", "compiled"])
def test_another_source_of_chance_is_refused(loop, monkeypatch):
    monkeypatch.setattr("geonas.search.runners._REHEARSED", 100)
    with pytest.raises(InputError, match="Draw only from rng"):
        evolve(Mcc(4, 9), replace(FORMULA, mutation=varied(way=10)), seed=1, loop=loop)


def test_code_that_numba_cannot_compile_is_named():
    @geonas.mutation
    def wordy(x, rng):
        x.operate(len(repr(object())) % x.cells, rng)

    with pytest.raises(
        InputError, match=r"Numba cannot compile mutation wordy: .*object"
    ) as caught:
        evolve(Mcc(4, 2), replace(FORMULA, mutation=wordy), seed=1, loop="compiled")
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (
            lambda: evolve(Mcc(3, 9), Algorithm(mutation=geonas.mutation(lambda x, rng: x.genes))),
            "no attribute .genes",
        ),
        (
            lambda: evolve(
                Mcc(3, 9),
                Algorithm(mutation=geonas.mutation(lambda x, rng, w: w[0].fill(1))(w=([0],))),
            ),
            "read-only",
        ),
        (lambda: varied(k=3), "no parameter k"),
        (lambda: geonas.mutation(lambda x: None), r"\(x, rng\)"),
        (lambda: Algorithm(mutation=geonas.mutation(lambda x, rng, k: None)), "needs its k"),
        (lambda: Algorithm(selection=varied), "cannot be the mutation"),
        (
            lambda: evolve(Mcc(3, 9), Algorithm(mutation=geonas.mutation(lambda x, rng: 1))),
            "in place",
        ),
    ],
)
def test_a_misused_decorator_is_named(make, named):
    with pytest.raises(InputError, match=named):
        make()


def test_every_run_starts_from_a_fresh_operator(tmp_path):
    class Counting:
        def __init__(self):
            self.calls, self.log = 0, sys.stdout

        def __call__(self, x, rng):
            self.calls += 1
            return [geonas.operate(c, rng) if k == self.calls % 2 else c for k, c in enumerate(x)]

    def closure(state):
        return lambda x, rng: state(x, rng)

    for name, make in (("object", Counting), ("closure", lambda: closure(Counting()))):
        algorithm = replace(FORMULA, mutation=make())
        (runs,) = geonas.sweep(
            Mcc(3, 2), algorithm, tmp_path / name, runs=20, seed=1, workers=1
        ).runs
        again = (
            algorithm if name == "object" else replace(FORMULA, mutation=make()) for _ in range(20)
        )
        replays = [evolve(Mcc(3, 2), a, seed=1, run=run).generations for run, a in enumerate(again)]
        assert runs.records["generations"].tolist() == replays


class Adapting:
    def __init__(self):
        self.k = 1

    def mutate(self, x, rng):
        cells = [list(cell) for cell in x]
        rng.choice(cells)[rng.randrange(3)] += self.k + (rng.gauss() > 1)
        return cells

    def cross(self, x, mate, rng):
        return mate if rng.gauss() > 0 else x

    def select(self, fitnesses, rng):
        self.k = 1 + (max(fitnesses[:2]) <= max(fitnesses[2:]))
        return sorted(range(4), key=fitnesses.__getitem__)[2:]


def test_parts_of_one_object_share_its_state_and_the_stream():
    """The runtimes are those that 1.0.0 gives with a new object for each run."""
    one = Adapting()
    algorithm = replace(
        FORMULA, mutation=one.mutate, crossover=one.cross, selection=one.select, population=2
    )
    assert [evolve(Mcc(5, 3), algorithm, seed=seed).generations for seed in range(4)] == [
        19,
        13,
        31,
        22,
    ]


class Learner:
    """An algorithm as the guide has it: it proposes near the best proposal that it has seen."""

    def __init__(self):
        self.best = None
        self.proposals = []

    def propose(self, parent, rng):
        cells = list(self.best or geonas.Architecture("0,0,0;0,0,0"))
        cell = rng.randrange(2)
        cells[cell] = tuple(rng.randint(0, 3) for _ in range(3))
        self.proposals.append(cells)
        return cells

    def learn(self, fitnesses, rng):
        assert all(isinstance(fitness, geonas.Score) for fitness in fitnesses)
        assert fitnesses[:-1] == [geonas.lemma(cells, 2).score for cells in self.proposals]
        self.best = self.proposals[fitnesses.index(max(fitnesses[:-1]))]
        self.proposals = []
        return [0]


def test_an_algorithm_that_proposes_and_learns_is_swept_as_two_methods():
    learner = Learner()
    algorithm = replace(
        FORMULA, mutation=learner.propose, selection=learner.learn, population=5, parents=1
    )
    (runs,) = geonas.sweep(Mcc(3, 2), algorithm, runs=6, seed=1, workers=1).runs
    alone = [evolve(Mcc(3, 2), algorithm, seed=1, run=run) for run in range(6)]
    assert runs.records["generations"].tolist() == [run.generations for run in alone]
    assert all(run.reached_optimum and run.evaluations == 1 + 5 * run.generations for run in alone)
    assert max(run.generations for run in alone) > 1 and learner.best is None


def test_a_caller_may_replace_parents():
    search = Search(Mcc(3, 2), Algorithm(population=2), seed=1)
    search.tell(range(len(search.ask())))
    search.parents[0], search.fitnesses[0] = geonas.Architecture("9,9,9;9,9,9"), 5
    assert search.ask()[0].blocks >= 53
    search.tell([2, 0])
    assert (search.fitnesses, search.parents[1].blocks) == ([2, 5], 54)
