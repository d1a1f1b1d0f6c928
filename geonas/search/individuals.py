"""The individuals of a run, in a table with a row for each.

An individual is its blocks. Its *genes* count them: nA, nB, nC of the first cell, then of the
second, and so on. The blocks that one gene counts are a *group*, which has that gene's index,
3 · cell + kind. Under the paper placement the counts say everything, and the table has no weights.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from geonas.compiling.kernels import (
    NONNEGATIVE,
    Vector,
    compilable,
    copy,
    listed,
    make_room,
    subroutine,
    zeros,
)
from geonas.placements.base import WeightedBlock
from geonas.problem.architecture import Architecture

# The first rows belong to no member of the population.
START = 0  # the individual that the user gave to start from
BEST = 1  # a copy of the best so far, where that may not survive
TRULY_BEST = 2  # under noise, a copy of the best by its true score
FIRST_MEMBER = 3


class Individual(NamedTuple):
    """One individual, outside any table.

    Attributes:
        architecture: its counts.
        blocks: its blocks with their weights, or None if those follow from the counts.
    """

    architecture: Architecture
    blocks: tuple[WeightedBlock, ...] | None = None


@compilable
class Individuals(NamedTuple):
    """The table.

    Attributes:
        genes: [rows, groups].
        true_scores: [rows]: what is reported of each individual, whatever the selection saw.
        weights: [rows, groups, room]: the numbers of a group's blocks, one block after another.
        versions: [rows, groups]. Two groups with one version have the same blocks in the same
            order. Relatives share most of their groups, which then need no copying.
        width: the numbers of one block: its weights, and then its memory.
    """

    genes: Vector
    true_scores: Vector
    weights: Vector
    versions: Vector
    width: int

    @subroutine
    def copy(self, source: int, target: int) -> None:
        """Copy one row into another."""
        copy(self.genes[source], self.genes[target])
        self.true_scores[target] = self.true_scores[source]
        for group in range(len(self.versions[source])):
            if self.versions[target][group] != self.versions[source][group]:
                self.versions[target][group] = self.versions[source][group]
                numbers = self.genes[source][group] * self.width
                make_room(self.weights[target][group], numbers)
                for k in range(numbers):
                    self.weights[target][group][k] = self.weights[source][group][k]

    def make_room(self, rows: int) -> None:
        """Let the table have at least so many rows."""
        make_room(self.genes, rows)
        make_room(self.true_scores, rows)
        make_room(self.weights, rows)
        make_room(self.versions, rows)

    def architecture(self, row: int) -> Architecture:
        """The counts in a row."""
        return from_genes(listed(self.genes[row]))

    def read(self, row: int, weights_per_block: int) -> Individual:
        """The individual in a row, without its blocks' memory."""
        if self.width == 0:
            return Individual(self.architecture(row))
        blocks = []
        for group, count in enumerate(self.genes[row]):
            numbers = self.weights[row][group][: count * self.width].tolist()
            for start in range(0, len(numbers), self.width):
                weights = tuple(numbers[start : start + weights_per_block])
                blocks.append(WeightedBlock(group // 3, group % 3, weights))
        return Individual(self.architecture(row), tuple(blocks))


def new_individuals(
    members: int,
    groups: int,
    score_type: Any = int,
    *,
    width: int = 0,
    room: int = 0,
    start: Individual | None = None,
) -> Individuals:
    """A table of individuals with no blocks, but for the one in the row `START`.

    Args:
        members: how many the population has room for.
        groups: 3(M − 1).
        score_type: that of true scores.
        width: the numbers of one block, or 0 if it has none.
        room: the most blocks in a group.
        start: what the row `START` holds.
    """
    rows = FIRST_MEMBER + members
    weighted_groups = groups if width else 0
    table = Individuals(
        genes=zeros(rows, groups),
        true_scores=np.zeros(rows, score_type),
        weights=np.zeros((rows, weighted_groups, room * width)),
        versions=zeros(rows, weighted_groups),
        width=width,
    )
    if start is not None:
        table.genes[START] = np.ravel(start.architecture)
        table.versions[START] = 1  # the first version. Only empty groups have 0
        filled = zeros(groups)
        for cell, kind, weights in start.blocks or ():
            group = 3 * cell + kind
            table.weights[START, group, filled[group] :][: len(weights)] = weights
            filled[group] += width
    return table


def from_genes(genes: Sequence[int]) -> Architecture:
    """The architecture of a flat list of counts, which are not checked."""
    counts = iter(genes)
    return tuple.__new__(Architecture, zip(counts, counts, counts, strict=True))


@compilable
def counts_of(genes: Vector, cell: int) -> tuple[int, int, int]:
    """The counts (nA, nB, nC) of one cell."""
    first = (3 * cell) & NONNEGATIVE
    return genes[first], genes[first + 1], genes[first + 2]


@compilable
def set_counts(genes: Vector, cell: int, a: int, b: int, c: int) -> None:
    """Give one cell new counts."""
    first = (3 * cell) & NONNEGATIVE
    genes[first] = a
    genes[first + 1] = b
    genes[first + 2] = c


@compilable
def count_blocks(genes: Vector) -> int:
    """The number of blocks in all cells."""
    total = 0
    for gene in range(len(genes)):
        total += genes[gene]
    return total
