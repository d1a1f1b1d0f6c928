"""The contract between the generation loops and what an individual is made of.

A loop keeps each individual's counts in a *row* of a table, and moves row numbers about. Whatever
else an individual carries, such as its blocks' weights, is kept under the same row number by an
`Individuals` kernel, which also scores it. So no loop, selection or crossover knows what that is.
"""

from typing import Any, NamedTuple, Protocol

from geonas.compiling.kernels import Vector, compilable
from geonas.placements.base import WeightedBlock
from geonas.problem.architecture import Architecture
from geonas.search.offspring import Offspring

NO_MATE = -1
"""The row of the mate where there is no crossover."""


class OutOfRoom(Exception):
    """A kernel, which cannot allocate, needs more room. The run is made again with more."""


class Individual(NamedTuple):
    """One individual, outside any loop.

    Attributes:
        architecture: its counts.
        blocks: its blocks with their weights, or None if those follow from the counts.
    """

    architecture: Architecture
    blocks: tuple[WeightedBlock, ...] | None = None


@compilable
class Lineage(NamedTuple):
    """Where an offspring comes from.

    Attributes:
        parent: the parent's row.
        mate: the mate's row, or `NO_MATE`.
        parent_score: the parent's score, as the selection saw it.
    """

    parent: int
    mate: int
    parent_score: Any


class RowStore(Protocol):
    """Whatever keeps something for each row, beside its counts."""

    def copy(self, source: int, target: int) -> None:
        """Copy what one row carries into another row."""


@compilable
class NothingCarried(NamedTuple):
    """The `RowStore` of individuals that are only genes."""

    def copy(self, source: int, target: int) -> None:
        pass


class Individuals(RowStore, Protocol):
    """The kernel that completes and scores the individuals of a run.

    A score is a packed integer (see `scores.pack`) or a float accuracy, and higher is better.
    `genes` are counts laid flat: nA, nB, nC of the first cell, then of the second, and so on.
    """

    def restart(self, word: int) -> None:
        """Begin a run. `word` is the first state of the random stream that this kernel uses."""

    def create(self, row: int, genes: Vector) -> Any:
        """Make `row` an initial individual with these counts, and return its score."""

    def develop(self, row: int, x: Offspring, lineage: Lineage) -> Any:
        """Give an offspring all that it carries beside its counts, and return its score.

        Args:
            row: the offspring's own, which is neither the parent's nor the mate's. Only GSEMO gives
                the parent's, which is why it takes no individuals that carry anything.
            x: its final counts in `genes`. `from_mate[cell]` is 1 for each cell that crossover
                took from the mate, and is valid only if there is a mate.
            lineage: its parent and its mate.
        """

    def develop_in_place(self, row: int, x: Offspring, score: Any) -> Any:
        """Turn the individual in `row`, which has this `score`, into its offspring on trial.

        It gives the same offspring as `develop`, but at a cost that depends only on the cells that
        `x` has logged as changed. The last individual created or kept must be the one in `row`.
        `keep` or `undo` must follow before any other call. Returns the offspring's score.
        """

    def keep(self, row: int) -> None:
        """Let the offspring on trial replace its parent in `row`."""

    def undo(self, row: int, x: Offspring, score: Any) -> None:
        """Drop the offspring on trial. `x.genes` are the parent's again, and `score` is too."""

    def rescore(self, row: int, genes: Vector) -> Any:
        """The true score of the individual in `row`, for a caller that has no score of it."""

    def true_score(self, row: int, score: Any) -> Any:
        """The score to report for the individual in `row`, which was given `score`.

        The two differ under free weights, by the sum of the tiny changes that counted as ties.
        """

    def weighted_blocks(self, row: int) -> tuple[WeightedBlock, ...] | None:
        """The blocks of the individual in `row`, or None if it has only counts. Never compiled."""
