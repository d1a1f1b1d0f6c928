"""A population's genes and scores, as both loops keep them."""

from typing import Any, NamedTuple

import numpy as np

from geonas.compiling.kernels import Vector, compilable, copy, zeros
from geonas.search.individuals import RowStore


@compilable
def first_best(scores: Vector, first: int, last: int) -> int:
    """The index of the first highest score in first..last − 1."""
    best = first
    for index in range(first + 1, last):
        if scores[index] > scores[best]:
            best = index
    return best


@compilable
class Population(NamedTuple):
    """The *members*: λ offspring, and then μ parents. Selection moves row numbers, and no genes.

    Attributes:
        genes: [λ + μ + 1, length]. The last row belongs to no member: see `spare_row`.
        rows: the row that holds each member.
        scores: each member's score.
        survivors: the μ members that the selection chose.
        offspring: λ.
        old_rows: scratch for `replace_parents`, as are the fields after it.
    """

    genes: Vector
    rows: Vector
    scores: Vector
    survivors: Vector
    offspring: int
    old_rows: Vector
    old_scores: Vector
    has_own_row: Vector
    free_rows: Vector

    @property
    def parents(self) -> int:
        """μ."""
        return len(self.survivors)

    @property
    def members(self) -> int:
        """λ + μ."""
        return len(self.rows)

    @property
    def spare_row(self) -> int:
        """A row in which to keep the best individual so far, where that may not survive."""
        return len(self.rows)

    def best_offspring(self) -> int:
        """The first member with the highest score among the offspring."""
        return first_best(self.scores, 0, self.offspring)

    def best_parent(self) -> int:
        """The first member with the highest score among the parents."""
        return first_best(self.scores, self.offspring, self.members)

    def copy_row(self, source: int, target: int, carried: RowStore) -> None:
        """Copy a whole individual: its genes, and what else is `carried` for it."""
        copy(self.genes[source], self.genes[target])
        carried.copy(source, target)

    def replace_parents(self, carried: RowStore) -> None:
        """Make the survivors the parents, and give the others' rows to the next offspring."""
        rows, scores = self.rows, self.scores
        if len(rows) == 2:  # (1+1) needs none of the bookkeeping below, which is most of its time
            survivor = self.survivors[0]
            rows[0], rows[1] = rows[1 - survivor], rows[survivor]
            scores[1] = scores[survivor]
            return
        free = self.find_free_rows()
        for child in range(self.offspring):
            rows[child] = self.free_rows[child]
        for parent in range(self.parents):
            survivor = self.survivors[parent]
            row = self.old_rows[survivor]
            if not self.has_own_row[survivor]:  # it survives twice, so it needs a second row
                free -= 1
                self.copy_row(row, self.free_rows[free], carried)
                row = self.free_rows[free]
            self.has_own_row[survivor] = 0
            rows[self.offspring + parent] = row
            scores[self.offspring + parent] = self.old_scores[survivor]

    def find_free_rows(self) -> int:
        """Fill the scratch vectors. Returns how many rows no survivor has."""
        for member in range(self.members):
            self.old_rows[member] = self.rows[member]
            self.old_scores[member] = self.scores[member]
            self.has_own_row[member] = 0
        for survivor in self.survivors:
            self.has_own_row[survivor] = 1
        free = 0
        for member in range(self.members):  # with no branch, which chance would mispredict
            self.free_rows[free] = self.old_rows[member]
            free += 1 - self.has_own_row[member]
        return free


def new_population(
    parents: int, offspring: int, length: int, score_type: Any = np.int64
) -> Population:
    """Room for a population whose members have `length` genes."""
    members = parents + offspring
    return Population(
        genes=zeros(members + 1, length),
        rows=np.arange(members),
        scores=np.zeros(members, score_type),
        survivors=zeros(parents),
        offspring=offspring,
        old_rows=zeros(members),
        old_scores=np.zeros(members, score_type),
        has_own_row=zeros(members),
        free_rows=zeros(members + 1),
    )
