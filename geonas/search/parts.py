"""The contract of each kind of operator that a search is made of, and the registries of all parts.

A part is a frozen dataclass (see `geonas.registry`). It says what it can do, and makes a *kernel*,
whose methods both Python and compiled code can call (see `compiling.kernels`). One kernel serves
run after run, so each has a `restart()`, which resets all that it remembers.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar, NamedTuple

import numpy as np

from geonas.compiling.kernels import zeros
from geonas.placements.base import PLACEMENTS, Placement
from geonas.problem.disk import Problem
from geonas.registry import Part, Registry
from geonas.search.candidate import Candidate
from geonas.search.evaluators.base import EVALUATORS
from geonas.search.outer_inner import Operations, OuterInner, table_of
from geonas.search.population import Population
from geonas.streams.splitmix import Stream


class Context(NamedTuple):
    """What a part may need to know to make its kernel.

    Attributes:
        problem: what is searched.
        candidate: the individual that the operators work on.
        population: the members that they choose from.
        scale: what the members' scores mean.
        size: the second objective, if there is one. The number of parents then varies.
        examples: gives the kernel that draws points with their classes.
        compiled: whether the kernel is to be compiled.
        stream: the `random.Random` that a user's plain functions share.
    """

    problem: Problem
    candidate: Candidate
    population: Population
    scale: Any
    size: str | None
    examples: Callable[[], Any]
    compiled: bool
    stream: Stream


@dataclass(frozen=True)
class Operator(Part):
    """A part that varies or selects individuals."""

    def check(self, problem: Problem) -> None:
        """Refuse, quickly, a problem that this operator cannot work on."""

    def check_placement(self, placement: Placement) -> None:
        """Refuse a placement whose blocks this operator cannot work on."""

    def check_sizes(self, parents: int, offspring: int) -> None:
        """Refuse a μ or a λ that this choice of parents, or this selection, cannot work with."""


@dataclass(frozen=True)
class Inner(Operator, ABC):
    """An inner mutation: how many operations a picked cell gets.

    Attributes:
        carves: whether it makes new blocks itself. An initial individual then keeps only those of
            its blocks that gain, and training makes none.
    """

    carves: ClassVar[bool] = False

    @abstractmethod
    def chances(self, r: int) -> Iterable[Decimal | float]:
        """The chance of 0 operations, of 1, and so on, on a problem with this r. It may not end."""

    @property
    def activity(self) -> float:
        """Roughly the chance that a picked cell gets any operation, for planning."""
        return 1.0

    def kernel(self, context: Context) -> Any:
        """The kernel that changes a picked cell, with the method of `Operations`."""
        return Operations(np.array(table_of(self, context.problem.r), np.int64))


@dataclass(frozen=True)
class Mutation(Operator, ABC):
    """A whole mutation, which changes an offspring's counts in any way. `--outer` names it.

    Attributes:
        uses_inner: whether the algorithm's inner mutation has a part in it.
    """

    uses_inner: ClassVar[bool] = False

    @abstractmethod
    def kernel(self, context: Context, inner: Inner) -> Any:
        """The kernel that mutates each offspring. It ignores `inner` unless it `uses_inner`.

        Its `mutate(x, rng)` changes the `Candidate`, by `x.write` or through an `Offspring`.
        """

    def picks_one(self, cells: int) -> bool:
        """Whether it gives the inner mutation to exactly one of so many cells, uniformly.

        The cells are then independent Markov chains, and the runtime can be computed exactly.
        """
        return False

    @property
    def activity(self) -> float:
        """Roughly the chance that it picks any cell, for planning."""
        return 1.0


@dataclass(frozen=True)
class Outer(Mutation, ABC):
    """An outer mutation: how many cells, picked uniformly, get the inner mutation."""

    uses_inner = True

    @abstractmethod
    def chances(self, cells: int) -> Iterable[Decimal | float]:
        """The chance that 0 of so many cells are picked, that 1 is, and so on."""

    @property
    def may_scan(self) -> bool:
        """Whether many cells may be picked in one scan: the same law, but another random stream."""
        return True

    def kernel(self, context: Context, inner: Inner) -> OuterInner:
        cells = context.candidate.cells
        table = np.array(table_of(self, cells), np.int64)
        # Picking a share s of the cells with redraws takes −ln(1 − s) draws a cell, and a scan
        # takes one. They are equal at s = 1 − 1/e, which is about two thirds.
        scan_from = 2 * cells // 3 + 1 if self.may_scan and len(table) else cells + 1
        return OuterInner(table, scan_from, zeros(cells), inner.kernel(context))

    def picks_one(self, cells: int) -> bool:
        chances = iter(self.chances(cells))
        return next(chances) == 0 and next(chances) == 1


@dataclass(frozen=True)
class Crossover(Operator, ABC):
    """A crossover, which comes before the mutation.

    Attributes:
        mates: whether it needs a second parent.
    """

    mates: ClassVar[bool] = True

    @abstractmethod
    def kernel(self, context: Context) -> Any:
        """The kernel whose `cross(x, rng)` changes a `Candidate` that has met its drawn mate."""


@dataclass(frozen=True)
class ParentSelection(Operator, ABC):
    """The choice of the parent that breeds each offspring."""

    @abstractmethod
    def kernel(self, context: Context) -> Any:
        """The kernel whose `choose(population, child, rng)` gives a child's parent, 0..μ − 1."""


@dataclass(frozen=True)
class Selection(Operator, ABC):
    """The choice of the survivors, who are the next generation's parents.

    Attributes:
        is_elitist: whether the best individual always survives.
        accepts_ties: if it is elitist, whether an offspring replaces an equal parent.
        archives: whether it keeps an archive for two objectives, and no population.
        notation: how the algorithm's label begins.
        implied: whether `notation` alone tells the selection, so that a label need not name it.
    """

    is_elitist: ClassVar[bool] = False
    accepts_ties: ClassVar[bool] = False
    archives: ClassVar[bool] = False
    notation: ClassVar[str] = "({parents}+{offspring})"
    implied: ClassVar[bool] = False

    @property
    def parent_selection(self) -> ParentSelection | None:
        """The choice of parents that belongs to this selection, or None if it has none."""
        return None

    @abstractmethod
    def kernel(self, context: Context) -> Any:
        """The kernel that chooses the survivors; or if it `archives`, an `Archive`.

        Its `survive(population, rng)` fills `population.survivors` with the next parents, in
        order. One may be repeated.
        """


OUTERS: Registry[Mutation] = Registry("outer", "geonas.search.mutation")
INNERS: Registry[Inner] = Registry("inner", "geonas.search.mutation", "geonas.search.carving")
CROSSOVERS: Registry[Crossover] = Registry("crossover", "geonas.search.crossover")
SELECTIONS: Registry[Selection] = Registry(
    "selection", "geonas.search.selection", "geonas.search.gsemo"
)
PARENT_SELECTIONS: Registry[ParentSelection] = Registry(
    "parent_selection", "geonas.search.selection"
)
REGISTRIES: dict[str, Registry[Any]] = {
    registry.option: registry
    for registry in (
        OUTERS,
        INNERS,
        CROSSOVERS,
        SELECTIONS,
        EVALUATORS,
        PLACEMENTS,
        PARENT_SELECTIONS,
    )
}
"""Each registry, by the field of `Algorithm` that names one of its parts."""
