"""The contract of a part: its parameters, its state and its limits."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pytest
from support import runtimes

from geonas import Algorithm, InputError, Mcc, Note, evolve
from geonas.compiling.kernels import compilable
from geonas.search.individuals import counts_of
from geonas.search.operation import apply_move
from geonas.search.parts import OUTERS, Mutation
from geonas.search.plan import SearchPlan


@compilable
class Cooling(NamedTuple):
    start: int
    steps: int
    made: np.ndarray

    def restart(self):
        self.made[0] = 0

    def mutate(self, x, rng):
        self.made[0] += 1
        for _ in range(max(1, self.start - self.made[0] // self.steps)):
            cell = rng.randrange(x.cells)
            a, b, c = counts_of(x.genes, cell)
            a, b, c = apply_move(rng.randrange(18), a, b, c)
            x.write(cell, a, b, c)


@dataclass(frozen=True)
class CoolingMutation(Mutation):
    """A whole mutation with two parameters and a state."""

    name = "cooling"
    symbols = ("K", "N")

    start: float = 4
    steps: float = 10

    def kernel(self, context, inner):
        return Cooling(int(self.start), int(self.steps), np.zeros(1, np.int64))


@pytest.fixture
def cooling(monkeypatch):
    list(OUTERS)
    monkeypatch.setattr(OUTERS, "_variants", OUTERS._variants | {"cooling": CoolingMutation})
    monkeypatch.setattr(OUTERS, "_by_spelling", {})


@pytest.mark.slow
def test_a_parts_state_is_restarted_for_each_compiled_run(cooling):
    algorithm = Algorithm(outer="cooling:6:3", evaluator="formula")
    alone = [evolve(Mcc(4, 2), algorithm, seed=1, run=run).generations for run in range(10)]
    assert runtimes(Mcc(4, 2), 10, outer="cooling:6:3").tolist() == alone


@pytest.mark.parametrize(
    "text", ["cooling:3,20", "cooling:3:20", "Cooling: 3, 20", "cooling:N=20,K=3", "cooling:3,n=20"]
)
def test_several_parameters_have_one_spelling(cooling, text):
    assert Algorithm(outer=text).outer == "cooling:3:20"
    assert OUTERS.parse(text).parameters == {"K": 3, "N": 20}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("bit-wise:1,000", "may mean 1000 or 1"),
        ("bit-wise:2,500", "may mean 2500 or 2.5"),
        ("bit-wise:1:2", "too many values"),
        ("cooling:1,500", "one value or two"),
        ("cooling:1,5,20", "too many values"),
        ("cooling:3,K=4", "K is given twice"),
        ("cooling:T=4", "one of K, N"),
    ],
)
def test_an_ambiguous_parameter_is_refused(cooling, text, named):
    with pytest.raises(InputError, match=named):
        Algorithm(outer=text)


@pytest.mark.parametrize(("text", "rate"), [("1,5", "1.5"), ("0,125", "0.125")])
def test_a_decimal_comma_is_noted(text, rate):
    with pytest.warns(Note, match="decimal comma"):
        assert Algorithm(outer=f"bit-wise:{text}").outer == f"bit-wise:{rate}"


@pytest.mark.parametrize("unused", [{"outer": "bit-wise"}, {"inner": "global:2"}])
def test_an_outer_or_inner_beside_a_mutation_is_noted(unused):
    with pytest.warns(Note, match="will mutate nothing.*another random stream"):
        Algorithm(mutation=lambda x, rng: x, **unused)


@pytest.mark.parametrize(
    "options",
    [
        {"outer": "bit-wise:1e-30"},
        {"inner": "global:1e-30"},
        {"outer": "bit-wise:1e-7", "inner": "global:1e-7"},
        {"outer": "bit-wise:1e-300", "inner": "global:1e-300"},
    ],
)
def test_a_rate_at_which_no_run_would_end_needs_a_budget(options):
    algorithm = Algorithm(evaluator="formula", **options)
    with pytest.raises(InputError, match="would not end"):
        evolve(Mcc(4, 3), algorithm, seed=1)
    assert evolve(Mcc(4, 3), replace(algorithm, max_generations=9), seed=1).generations == 9
    ending = replace(algorithm, selection="tournament")
    assert SearchPlan(Mcc(4, 3), ending).budget == 1_000_000


def test_two_parts_cannot_share_a_name(cooling):
    with pytest.raises(ValueError, match="two parts of outer have the name cooling"):
        OUTERS.register(type("Twin", (CoolingMutation,), {}))


@pytest.mark.parametrize(
    ("problem", "options", "named"),
    [
        (Mcc(410, 10), {"selection": "gsemo"}, "exact front"),
        (Mcc(50_000, 2), {"outer": "heavy-tailed"}, "heavy tail"),
        (Mcc(2, 20_000), {"inner": "heavy-tailed"}, "heavy tail"),
    ],
)
def test_limits_are_checked_before_anything_runs(problem, options, named):
    with pytest.raises(InputError, match=named):
        SearchPlan(problem, Algorithm(evaluator="formula", **options))


def test_a_name_has_no_part_in_the_run():
    assert evolve(Mcc(3, 2), Algorithm(name="mine"), seed=1) == evolve(Mcc(3, 2), seed=1)
    with pytest.raises(InputError, match="name must be"):
        Algorithm(name=3)


@pytest.mark.parametrize("crossover", ["one-point", "uniform"])
def test_a_crossover_of_one_cell_says_that_it_mixes_nothing(crossover):
    with pytest.warns(Note, match="mixes nothing"):
        SearchPlan(Mcc(2, 2), Algorithm(population=2, crossover=crossover))


def test_a_plain_crossover_is_told_that_it_brings_no_weights():
    algorithm = Algorithm(placement="inherited", population=2, crossover=lambda x, mate, rng: mate)
    with pytest.warns(Note, match="no block of the mate"):
        SearchPlan(Mcc(3, 2), algorithm)
