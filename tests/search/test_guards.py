"""What a decorated part may not do: draw from another generator, or use the loop's own fields."""

import random
from dataclasses import replace
from random import randrange
from types import ModuleType
from typing import NamedTuple

import numpy as np
import pytest
import torch

import geonas
from geonas import Algorithm, InputError, Mcc, evolve
from geonas.compiling import jit
from geonas.compiling.kernels import compilable
from geonas.search.candidate import new_candidate
from geonas.search.custom.operators import DecoratedVariation
from geonas.search.individuals import new_individuals
from geonas.search.weights.network import NoWeights
from geonas.streams.rng import Rng

OWN = np.random.default_rng(1)
DRAW = random.Random(1).random
TOOLS = ModuleType("tools")
TOOLS.generator = np.random.RandomState(1)


class Dice:
    def __init__(self):
        self.generators = {"first": [random.Random(1)]}

    def roll(self):
        return self.generators["first"][0].random()


DICE = Dice()


def imported_inside():
    import random

    return random.random()


def run(function, generations=60, **options):
    algorithm = Algorithm(
        evaluator="formula", mutation=geonas.mutation(function), max_generations=generations
    )
    return evolve(Mcc(9, 9), replace(algorithm, **options), seed=1, loop="plain")


@pytest.mark.parametrize(
    "draw",
    [
        lambda: randrange(3) / 3,
        lambda: np.random.random(),  # noqa: NPY002
        lambda: OWN.random(),
        lambda: DRAW(),
        lambda: TOOLS.generator.rand(),
        lambda: DICE.roll(),
        lambda: np.random.default_rng().random(),
        lambda: random.SystemRandom().random(),
        lambda: float(torch.rand(())),
        imported_inside,
    ],
)
def test_draws_from_another_generator_are_caught(draw):
    with pytest.raises(InputError, match=r"mutation <lambda>.*Draw only from rng"):
        run(lambda x, rng: x.operate(int(x.cells * draw()), rng))


def test_a_sweep_in_the_plain_loop_catches_them_too():
    mutation = geonas.mutation(lambda x, rng: x.operate(randrange(x.cells), rng))
    algorithm = Algorithm(mutation=mutation, evaluator=lambda x: 0.5, max_generations=40)
    with pytest.raises(InputError, match="Draw only from rng"):
        geonas.sweep(Mcc(9, 2), algorithm, runs=1, workers=1)


def test_a_list_that_is_no_array_is_named():
    def pick(rows=[[1], [2, 3]]):  # noqa: B006
        return rows[0][0]

    with pytest.raises(InputError, match=r"\[\[1\], \[2, 3\]\] as an array"):
        run(lambda x, rng, rows=[[1], [2, 3]]: None)
    with pytest.raises(InputError, match="equally long"):
        call_compiled(lambda x, rng: x.operate(pick(), rng))


def test_a_generator_is_no_parameter():
    with pytest.raises(InputError, match="has a generator as source"):
        run(lambda x, rng, source=OWN: None)


def one_bit(x, rng):
    x.operate(rng.randrange(x.cells), rng)


def test_plain_functions_beside_a_decorated_part_may_draw():
    def evaluator(architecture):
        return geonas.lemma(architecture, 9).accuracy + 0 * random.random() * OWN.random()

    assert run(one_bit, evaluator=evaluator).architecture == run(one_bit).architecture


def test_the_check_calls_no_plain_function_and_leaves_closures_alone():
    calls, scored = [], []

    def logging(x, rng):
        calls.append(x.generation)
        one_bit(x, rng)

    run(logging, evaluator=lambda x: scored.append(x) or 0.5)
    assert (len(calls), len(scored)) == (60, 61)


class Walker(NamedTuple):
    state: int
    genes: int


WALKER = Walker(1, 2)


def state_of(walker, weights=[0, 1]):  # noqa: B006
    return walker.state * weights[1]


TOOLS.state_of = state_of


def with_own_tuple(x, rng):
    for step in [TOOLS.state_of(WALKER) for _ in range(WALKER.genes - 1)]:
        x.operate(cell=rng.randrange(x.cells * state_of(Walker(step, 0))), rng=rng)


def write_genes(x):
    x.genes[0] = 5


def by_helper(x, rng):
    alias = x
    write_genes(alias)


def by_position(x, rng):
    x[0][0] = 5


@compilable
class Call(NamedTuple):
    mutation: DecoratedVariation
    x: object
    rng: Rng

    def make(self, _):
        self.mutation.mutate(self.x, self.rng)


def call_compiled(function):
    """One call, without the cost of compiling a loop around it."""
    x = new_candidate(2, 2, new_individuals(0, 6), NoWeights())
    callee = geonas.mutation(function).callee(compiled=True)
    mutation = DecoratedVariation(callee, (), geonas.Offspring(np.zeros(1), x), geonas.Mate(x))
    call = jit.Compiled(Call.make, Call(mutation, x, Rng(np.ones(1, np.uint64))))
    call(0)
    return call.kernel.x.genes


def test_the_fields_of_a_users_own_tuple_are_free():
    assert run(with_own_tuple) == run(one_bit)
    assert call_compiled(with_own_tuple).tolist() == call_compiled(one_bit).tolist() != [0] * 6


@pytest.mark.parametrize(
    ("function", "plain", "compiled"),
    [
        (by_helper, "no attribute 'genes'", "no attribute 'genes'"),
        (by_position, "not subscriptable", "getitem"),
    ],
)
def test_the_loops_own_fields_are_refused_in_either_loop(function, plain, compiled):
    with pytest.raises(InputError, match=plain):
        run(function)
    with pytest.raises(jit.NumbaError) as caught:
        call_compiled(function)
    assert compiled in jit.reason(caught.value)
    assert "test_guards.py" in jit.reason(caught.value)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, rng: x.set(0, random.randrange(3), 0, 0),
        lambda x, rng: x.set(0, np.random.randint(3), 0, 0),  # noqa: NPY002
    ],
)
def test_numbas_own_generators_are_watched(function):
    with jit.generators_unused():
        call_compiled(one_bit)
    with pytest.raises(InputError, match="Draw only from rng"), jit.generators_unused():
        call_compiled(function)
