"""A user's operator as a part, be it decorated or a plain function."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from geonas.base.checks import whole
from geonas.base.errors import InputError, quote
from geonas.compiling.kernels import Vector, compilable
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.registry import Part
from geonas.search.candidate import Candidate
from geonas.search.custom.decorators import OwnPart
from geonas.search.custom.identity import name_of
from geonas.search.custom.pool import Pool, refuse_kept
from geonas.search.individuals import from_genes
from geonas.search.offspring import MEMORY, Mate, Offspring
from geonas.search.parts import Context, Crossover, Inner, Mutation, ParentSelection, Selection
from geonas.search.population import Population
from geonas.search.start import sized
from geonas.search.weights.block import OwnBlock, checked_index
from geonas.streams.rng import Rng


@compilable
class TrainingStep(NamedTuple):
    """The kernel of a training step, built in or decorated.

    Attributes:
        function: the step, in the form for one of the loops.
        arguments: the values of its parameters.
    """

    function: Any
    arguments: tuple[Any, ...]

    def step(self, block: OwnBlock, rng: Rng) -> None:
        """Change a block, on trial."""
        self.function(block, rng, *self.arguments)


@compilable
class DecoratedVariation(NamedTuple):
    """The kernel of a decorated mutation or crossover. It begins as `TrainingStep` does.

    Attributes:
        offspring: the candidate, as the function gets it.
        mate: the same for its mate.
    """

    function: Any
    arguments: tuple[Any, ...]
    offspring: Offspring
    mate: Mate

    def restart(self) -> None:
        _forget(self.offspring.memory)

    def mutate(self, x: Candidate, rng: Rng) -> None:
        self.function(self.offspring, rng, *self.arguments)

    def cross(self, x: Candidate, rng: Rng) -> None:
        self.function(self.offspring, self.mate, rng, *self.arguments)


@compilable
class DecoratedChoice(NamedTuple):
    """The kernel of a decorated selection or choice of parents. It begins as `TrainingStep` does.

    Attributes:
        pool: the population, as the function gets it.
    """

    function: Any
    arguments: tuple[Any, ...]
    pool: Pool

    def restart(self) -> None:
        _forget(self.pool.memory)

    def survive(self, population: Population, rng: Rng) -> None:
        pool = self.pool
        pool._kept = 0
        self.function(pool, rng, *self.arguments)
        if pool._kept != population.parents:
            refuse_kept(pool._kept, population.parents)

    def choose(self, population: Population, child: int, rng: Rng) -> int:
        parent = self.function(self.pool, rng, *self.arguments)
        return checked_index("member", parent, population.parents)


@compilable
def _forget(memory: Vector) -> None:
    for place in range(len(memory)):
        memory[place] = 0.0


class PlainOperator:
    """In place of a kernel: a plain function, which gets architectures and a `random.Random`."""

    def __init__(self, function: Callable[..., Any], context: Context) -> None:
        self._function = function
        self._stream = context.stream
        self._scale = context.scale

    def restart(self) -> None:
        """Each run has its own copy of a user's object, so there is nothing to reset."""

    def mutate(self, x: Candidate, rng: Rng) -> None:
        parent = from_genes(x.genes)
        _rewrite(x, parent, "mutation's child", self._call(rng, parent))

    def cross(self, x: Candidate, rng: Rng) -> None:
        parent = from_genes(x.genes)
        child = self._call(rng, parent, x.individuals.architecture(x.mate))
        _rewrite(x, parent, "crossover's child", child)

    def choose(self, population: Population, child: int, rng: Rng) -> int:
        fitnesses = self._fitnesses(population)[population.offspring :]
        parent = whole("what parent_selection returns", self._call(rng, fitnesses))
        if parent >= population.parents:
            raise InputError(
                f"parent_selection must return an index below {population.parents}, not "
                f"{quote(parent)}"
            )
        return parent

    def survive(self, population: Population, rng: Rng) -> None:
        given = self._call(rng, self._fitnesses(population))
        chosen = [whole("a survivor", i) for i in given] if isinstance(given, Iterable) else []
        if len(chosen) != population.parents or max(chosen) >= population.members:
            raise InputError(
                f"selection must return {population.parents} indices below {population.members}, "
                f"not {quote(chosen or given)}"
            )
        population.survivors[:] = chosen

    def _fitnesses(self, population: Population) -> list[Any]:
        return list(map(self._scale.fitness, population.scores[: population.members]))

    def _call(self, rng: Rng, *arguments: Any) -> Any:
        self._stream.state = rng.state
        try:
            return self._function(*arguments, self._stream)
        except AttributeError as error:
            if isinstance(error.obj, Architecture):
                error.add_note("For x.operate, x.get and the like, decorate it: @geonas.mutation")
            raise


def _rewrite(x: Candidate, parent: Architecture, name: str, child: ArchitectureLike) -> None:
    for cell, counts in enumerate(sized(x.cells + 1, name, child)):
        if counts != parent[cell]:
            x.write(cell, *counts)


@dataclass(frozen=True)
class CustomPart(Part):
    """A part that a user wrote.

    Attributes:
        source: the user's function or object.
    """

    name = "custom"

    source: Any

    @property
    def compiles(self) -> bool:
        return isinstance(self.source, OwnPart)

    @property
    def spelled(self) -> str:
        return f"{self.name}:{name_of(self.source)}"

    def kernel_around(self, context: Context, kind: Callable[..., Any], *fields: Any) -> Any:
        """A kernel of this `kind`, with further `fields`, or a `PlainOperator` in its place."""
        if not self.compiles:
            return PlainOperator(self.source, context)
        return kind(self.source.callee(context.compiled), self.source.arguments(), *fields)


class _CustomVariation(CustomPart):
    def kernel(self, context: Context, inner: Inner | None = None) -> Any:
        x = context.candidate
        offspring = Offspring(np.zeros(MEMORY), x)
        return self.kernel_around(context, DecoratedVariation, offspring, Mate(x))


class CustomMutation(_CustomVariation, Mutation):
    """A user's mutation, which stands for both the outer and the inner one."""


class CustomCrossover(_CustomVariation, Crossover):
    """A user's crossover. Its mate is drawn as for any other."""


class CustomParentSelection(CustomPart, ParentSelection):
    """A user's choice of parents."""

    def kernel(self, context: Context) -> Any:
        pool = _pool(context, first=context.population.offspring, places=0)
        return self.kernel_around(context, DecoratedChoice, pool)


class CustomSelection(CustomPart, Selection):
    """A user's selection of survivors, which may drop the best."""

    def kernel(self, context: Context) -> Any:
        pool = _pool(context, first=0, places=context.population.parents)
        return self.kernel_around(context, DecoratedChoice, pool)


def _pool(context: Context, *, first: int, places: int) -> Pool:
    memory = np.zeros(MEMORY)
    return Pool(memory, context.population, context.candidate, context.scale, first, places)
