"""Individuals that are only their counts, as under the paper placement."""

from typing import Any, NamedTuple, Protocol

from geonas.compiling.kernels import Vector, compilable
from geonas.search.individuals import Lineage
from geonas.search.offspring import CHANGED, Offspring, counts_of, logged


class CountScorer(Protocol):
    """The kernel that holds one architecture, and keeps its packed score up to date."""

    @property
    def total(self) -> Vector:
        """One number: the packed score of the architecture held."""

    @property
    def points(self) -> Any:
        """What is told of each face that turns right or wrong: `NoPoints` or a `ValidationSet`."""

    def put(self, cell: int, a: int, b: int, c: int) -> None:
        """Give one cell of the architecture held new counts."""

    def gain(self, x: Offspring) -> int:
        """What the logged changes of `x` add to its score. It may change what is held."""


@compilable
class CountsOnly(NamedTuple):
    """The `Individuals` kernel where the counts alone decide the network.

    Attributes:
        scorer: works out the scores.
        by_gain: whether an offspring's score is its parent's plus the gain of its mutation. It is
            not after a crossover, nor where the parent's score is noisy.
    """

    scorer: CountScorer
    by_gain: bool

    def restart(self, word: int) -> None:
        pass

    def create(self, row: int, genes: Vector) -> int:
        return self.rescore(row, genes)

    def develop(self, row: int, x: Offspring, lineage: Lineage) -> int:
        if self.by_gain:
            return int(lineage.parent_score + self.scorer.gain(x))
        return self.rescore(row, x.genes)

    def develop_in_place(self, row: int, x: Offspring, score: int) -> int:
        self.put_changed_cells(x)
        return int(self.scorer.total[0])

    def keep(self, row: int) -> None:
        pass

    def undo(self, row: int, x: Offspring, score: int) -> None:
        self.put_changed_cells(x)

    def copy(self, source: int, target: int) -> None:
        pass

    def rescore(self, row: int, genes: Vector) -> int:
        for cell in range(len(genes) // 3):
            a, b, c = counts_of(genes, cell)
            self.scorer.put(cell, a, b, c)
        return int(self.scorer.total[0])

    def true_score(self, row: int, score: int) -> int:
        return score

    def weighted_blocks(self, row: int) -> None:
        return None

    def put_changed_cells(self, x: Offspring) -> None:
        """Give the scorer the present counts of each cell in the log."""
        for entry in range(x.status[CHANGED]):
            cell = logged(x, entry)[0]
            a, b, c = counts_of(x.genes, cell)
            self.scorer.put(cell, a, b, c)
