"""A user's mutation, crossover or selection as a part, be it decorated or a plain function."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from geonas.base.checks import whole
from geonas.base.errors import InputError, Refusal, quote
from geonas.compiling import kernels as rules
from geonas.compiling.kernels import Vector, compilable, raising, with_first, zeros
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.search.custom.decorators import OwnPart
from geonas.search.custom.identity import name_of
from geonas.search.offspring import GENERATION, MEMORY, Mate, Offspring, from_genes
from geonas.search.parts import Context, Crossover, Inner, Outer, Part, Selection
from geonas.streams.rng import Rng
from geonas.streams.splitmix import Stream


@raising
def _refuse_member(member: float, members: int) -> None:
    raise Refusal("there is no member {:g}: the members are 0..{}", member, members - 1)


@raising
def _refuse_kept(kept: int, parents: int) -> None:
    raise Refusal("a selection must keep {} members, but this one kept {}", parents, kept)


@compilable
def _checked(member: int, members: int) -> int:
    if not (0 <= member < members and member == int(member)):
        _refuse_member(float(member), members)
    return int(member)


@compilable
class Pool(NamedTuple):
    """What a compiled selection chooses from: first the offspring, and then the parents.

    Attributes:
        offspring: λ. The offspring are the members 0..λ − 1.
        parents: μ. The parents are the members λ..λ + μ − 1.
        memory: 16 floats that last for one run, and start at 0.
    """

    scores: Vector
    offspring: int
    parents: int
    memory: Vector
    gauge: Any
    status: Vector
    chosen: Vector
    kept: Vector  # one number

    @property
    def generation(self) -> int:
        """The generation of the offspring, from 1."""
        return int(self.status[GENERATION])

    def fitness(self, member: int) -> float:
        """The accuracy of `member`, as the evaluator gave it."""
        return float(self.gauge.accuracy(self.scores[_checked(member, len(self.scores))]))

    def better(self, one: int, other: int) -> bool:
        """Whether member `one` is strictly fitter than `other`. It is exact where floats tie."""
        members = len(self.scores)
        return bool(self.scores[_checked(one, members)] > self.scores[_checked(other, members)])

    def keep(self, member: int) -> None:
        """Make `member` the next of the μ next parents. It may be kept more than once."""
        if self.kept[0] == self.parents:
            _refuse_kept(self.parents + 1, self.parents)
        self.chosen[self.kept[0]] = _checked(member, len(self.scores))
        self.kept[0] += 1


@compilable
class Calling(NamedTuple):
    """The record of a decorated mutation or crossover."""

    function: Any
    arguments: tuple[Any, ...]

    def mutate(self, x: Offspring, rng: Rng) -> None:
        self.function(x, rng, *self.arguments)

    def cross(self, x: Offspring, mate: Mate, rng: Rng) -> None:
        self.function(x, mate, rng, *self.arguments)


@compilable
class Choosing(NamedTuple):
    """The record of a decorated selection."""

    function: Any
    arguments: tuple[Any, ...]
    pool: Pool

    def survive(self, scores: Vector, survivors: Vector, rng: Rng) -> None:
        pool = with_first(self.pool, scores)
        for k in range(MEMORY if pool.generation == 1 else 0):
            pool.memory[k] = 0.0
        pool.kept[0] = 0
        self.function(pool, rng, *self.arguments)
        if pool.kept[0] != pool.parents:
            _refuse_kept(pool.kept[0], pool.parents)
        rules.copy(pool.chosen, survivors)


class _Plain:
    """In place of a record: a plain function, which gets architectures and a `random.Random`."""

    def __init__(self, function: Callable[..., Any], stream: Stream) -> None:
        self._function, self._stream = function, stream

    def mutate(self, x: Offspring, rng: Rng) -> None:
        self._fill(x, "mutation's child", self._call(rng, from_genes(x.genes)))

    def cross(self, x: Offspring, mate: Mate, rng: Rng) -> None:
        child = self._call(rng, from_genes(x.genes), from_genes(mate.genes))
        self._fill(x, "crossover's child", child)

    def survive(self, scores: Vector, survivors: Vector, rng: Rng) -> None:
        given = self._call(rng, scores[:])
        chosen = [whole("a survivor", i) for i in given] if isinstance(given, Iterable) else []
        if len(chosen) != len(survivors) or max(chosen) >= len(scores):
            raise InputError(
                f"selection must return {len(survivors)} indices below {len(scores)}, "
                f"not {quote(chosen or given)}"
            )
        survivors[:] = chosen

    def _call(self, rng: Rng, *arguments: Any) -> Any:
        self._stream.state = rng.state
        try:
            return self._function(*arguments, self._stream)
        except AttributeError as error:
            if isinstance(error.obj, Architecture):
                error.add_note("For x.operate, x.get and the like, decorate it: @geonas.mutation")
            raise

    def _fill(self, x: Offspring, name: str, child: ArchitectureLike) -> None:
        x.genes[:] = chain(*sized(x.cells + 1, name, child))


def sized(classes: int, name: str, architecture: ArchitectureLike) -> Architecture:
    """An architecture that has the problem's number of cells."""
    try:
        cells = Architecture(architecture)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if cells.classes != classes:
        raise InputError(f"{name} has {len(cells)} cells, but M = {classes} needs {classes - 1}")
    return cells


@dataclass(frozen=True)
class Own(Part):
    """A part whose `source` is the user's."""

    name = "custom"

    source: Any

    @property
    def compiles(self) -> bool:
        return isinstance(self.source, OwnPart)

    @property
    def spelled(self) -> str:
        return f"{self.name}:{name_of(self.source)}"

    def record(self, context: Context, kind: Callable[..., Any], *more: Any) -> Any:
        """A record of this kind around a decorated function, or what stands for one."""
        if not self.compiles:
            return _Plain(self.source, context.stream)
        return kind(self.source.callee(context.compiled), self.source.arguments(), *more)


class OwnMutation(Own, Outer):
    """It stands for both the outer and the inner mutation."""

    def chances(self, cells: int) -> list[float]:
        raise InputError(f"the law of {name_of(self.source)} is not known")

    def rule(self, context: Context, inner: Inner) -> Any:
        return self.record(context, Calling)


class OwnCrossover(Own, Crossover):
    """The mate is drawn as for any other."""

    def rule(self, context: Context) -> Any:
        return self.record(context, Calling)


class OwnSelection(Own, Selection):
    """It may drop the best."""

    def rule(self, context: Context) -> Any:
        sizes, status = (context.offspring, context.parents), context.x.status
        vectors = (status, zeros(context.parents), zeros(1))
        return self.record(
            context, Choosing, Pool(zeros(0), *sizes, np.zeros(MEMORY), context.gauge, *vectors)
        )
