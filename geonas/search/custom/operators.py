"""A user's operator as a part, be it decorated or a plain function."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from geonas.base.checks import whole
from geonas.base.errors import InputError, quote
from geonas.compiling.kernels import Vector, compilable, copy, with_first
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.registry import Part
from geonas.search.custom.decorators import OwnPart
from geonas.search.custom.identity import name_of
from geonas.search.custom.pool import Pool, checked_member, clear_memory, new_pool, refuse_kept
from geonas.search.offspring import Mate, Offspring, from_genes
from geonas.search.parts import Context, Crossover, Inner, Mutation, ParentSelection, Selection
from geonas.streams.rng import Rng
from geonas.streams.splitmix import Stream


@compilable
class DecoratedVariation(NamedTuple):
    """The kernel of a decorated mutation or crossover. The breeder clears its memory.

    Attributes:
        function: the user's, compiled or not.
        arguments: the values of its parameters.
    """

    function: Any
    arguments: tuple[Any, ...]

    def restart(self) -> None:
        pass

    def mutate(self, x: Offspring, rng: Rng) -> None:
        self.function(x, rng, *self.arguments)

    def cross(self, x: Offspring, mate: Mate, rng: Rng) -> None:
        self.function(x, mate, rng, *self.arguments)


@compilable
class DecoratedChoice(NamedTuple):
    """The kernel of a decorated selection or choice of parents.

    Attributes:
        function: the user's, compiled or not.
        arguments: the values of its parameters.
        pool: what it is given, once the scores are put in.
    """

    function: Any
    arguments: tuple[Any, ...]
    pool: Pool

    def restart(self) -> None:
        clear_memory(self.pool)

    def survive(self, scores: Vector, survivors: Vector, rng: Rng) -> None:
        pool = with_first(self.pool, scores)
        pool.kept[0] = 0
        self.function(pool, rng, *self.arguments)
        if pool.kept[0] != pool.parents:
            refuse_kept(pool.kept[0], pool.parents)
        copy(pool.chosen, survivors)

    def choose(self, scores: Vector, child: int, rng: Rng) -> int:
        parent = self.function(with_first(self.pool, scores), rng, *self.arguments)
        return checked_member(parent, len(scores))


class PlainOperator:
    """In place of a kernel: a plain function, which gets architectures and a `random.Random`."""

    def __init__(self, function: Callable[..., Any], stream: Stream) -> None:
        self._function = function
        self._stream = stream

    def restart(self) -> None:
        """Each run has its own copy of a user's object, so there is nothing to reset."""

    def mutate(self, x: Offspring, rng: Rng) -> None:
        child = self._call(rng, from_genes(x.genes))
        x.genes[:] = chain(*sized(x.cells + 1, "mutation's child", child))

    def cross(self, x: Offspring, mate: Mate, rng: Rng) -> None:
        child = self._call(rng, from_genes(x.genes), from_genes(mate.genes))
        x.genes[:] = chain(*sized(x.cells + 1, "crossover's child", child))

    def choose(self, scores: Vector, child: int, rng: Rng) -> int:
        parent = whole("what parent_selection returns", self._call(rng, scores[:]))
        if parent >= len(scores):
            raise InputError(
                f"parent_selection must return an index below {len(scores)}, not {quote(parent)}"
            )
        return parent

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


def sized(classes: int, name: str, architecture: ArchitectureLike) -> Architecture:
    """An architecture, if it fits a problem with so many classes. Errors call it `name`."""
    try:
        cells = Architecture(architecture)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if cells.classes != classes:
        raise InputError(f"{name} has {len(cells)} cells, but M = {classes} needs {classes - 1}")
    return cells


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
            return PlainOperator(self.source, context.stream)
        return kind(self.source.callee(context.compiled), self.source.arguments(), *fields)


class CustomMutation(CustomPart, Mutation):
    """A user's mutation, which stands for both the outer and the inner one."""

    def kernel(self, context: Context, inner: Inner) -> Any:
        return self.kernel_around(context, DecoratedVariation)


class CustomCrossover(CustomPart, Crossover):
    """A user's crossover. Its mate is drawn as for any other."""

    def kernel(self, context: Context) -> Any:
        return self.kernel_around(context, DecoratedVariation)


class CustomParentSelection(CustomPart, ParentSelection):
    """A user's choice of parents."""

    def kernel(self, context: Context) -> Any:
        pool = new_pool(context, offspring=0, places=0)
        return self.kernel_around(context, DecoratedChoice, pool)


class CustomSelection(CustomPart, Selection):
    """A user's selection of survivors, which may drop the best."""

    def kernel(self, context: Context) -> Any:
        pool = new_pool(context, offspring=context.offspring, places=context.parents)
        return self.kernel_around(context, DecoratedChoice, pool)
