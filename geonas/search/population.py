"""A population: which individuals are the offspring and the parents, and what scores they got."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from geonas.compiling.kernels import Vector, compilable, make_room, subroutine, zeros
from geonas.search.individuals import FIRST_MEMBER, Individuals


@compilable
@dataclass
class Population:
    """The *members*: λ offspring, and then the parents. Selection moves row numbers, and no genes.

    Attributes:
        individuals: the table that holds them.
        rows: the row of each member, and after them the rows that former members had.
        scores: each member's score, as the selection sees it.
        bred_from: for each offspring, the index of its parent among the parents.
        survivors: the μ members that are to be the next parents.
        old_rows: scratch for `replace_parents`, as are the three vectors after it.
        offspring: λ.
        parents: μ. Under GSEMO it varies.
        rows_given: how many of `rows` have been handed out.
        leader: the first of the parents with the highest score, as a member.
    """

    individuals: Individuals
    rows: Vector
    scores: Vector
    bred_from: Vector
    survivors: Vector
    old_rows: Vector
    old_scores: Vector
    has_own_row: Vector
    free_rows: Vector
    offspring: int
    parents: int
    rows_given: int
    leader: int = 0

    @property
    def members(self) -> int:
        """λ + μ."""
        return self.offspring + self.parents

    def best_offspring(self) -> int:
        """The first member with the highest score among the offspring."""
        return _first_best(self.scores, 0, self.offspring)

    def best_parent(self) -> int:
        """The first member with the highest score among the parents."""
        return _first_best(self.scores, self.offspring, self.members)

    def swap(self, one: int, other: int) -> None:
        """Exchange two members."""
        self.rows[one], self.rows[other] = self.rows[other], self.rows[one]
        self.scores[one], self.scores[other] = self.scores[other], self.scores[one]

    def add_parent(self) -> None:
        """Append a parent, whose row and score are still to be filled."""
        if self.members == self.rows_given:
            self.individuals.make_room(FIRST_MEMBER + self.rows_given + 1)
            make_room(self.rows, self.rows_given + 1)
            make_room(self.scores, self.rows_given + 1)
            self.rows[self.rows_given] = FIRST_MEMBER + self.rows_given
            self.rows_given += 1
        self.parents += 1

    def replace_parents(self) -> None:
        """Make the survivors the parents, and give the others' rows to the next offspring."""
        if self.members > 2:
            self._reassign_rows()
        elif self.survivors[0] == 0:  # (1+1) needs no bookkeeping, which would be most of its time
            self.swap(0, 1)
        self.leader = self.best_parent()

    @subroutine
    def _reassign_rows(self) -> None:
        free = self._find_free_rows()
        for child in range(self.offspring):
            self.rows[child] = self.free_rows[child]
        for parent in range(self.parents):
            survivor = self.survivors[parent]
            row = self.old_rows[survivor]
            if not self.has_own_row[survivor]:  # it survives twice, so it needs a second row
                free -= 1
                self.individuals.copy(row, self.free_rows[free])
                row = self.free_rows[free]
            self.has_own_row[survivor] = 0
            self.rows[self.offspring + parent] = row
            self.scores[self.offspring + parent] = self.old_scores[survivor]

    def _find_free_rows(self) -> int:
        """Fill the scratch vectors. Returns how many rows no survivor has."""
        for member in range(self.members):
            self.old_rows[member] = self.rows[member]
            self.old_scores[member] = self.scores[member]
            self.has_own_row[member] = 0
        for parent in range(self.parents):
            self.has_own_row[self.survivors[parent]] = 1
        free = 0
        for member in range(self.members):  # with no branch, which chance would mispredict
            self.free_rows[free] = self.old_rows[member]
            free += 1 - self.has_own_row[member]
        return free


@compilable
def _first_best(scores: Vector, first: int, stop: int) -> int:
    best = first
    for member in range(first + 1, stop):
        if scores[member] > scores[best]:
            best = member
    return best


def new_population(
    individuals: Individuals, parents: int, offspring: int, score_type: Any = int
) -> Population:
    """A population in a table, all of whose further rows it may come to use."""
    members = parents + offspring
    rows = np.arange(FIRST_MEMBER, len(individuals.genes))
    return Population(
        individuals=individuals,
        rows=rows,
        scores=np.zeros(len(rows), score_type),
        bred_from=zeros(offspring),
        survivors=zeros(parents),
        old_rows=zeros(members),
        old_scores=np.zeros(members, score_type),
        has_own_row=zeros(members),
        free_rows=zeros(members + 1),
        offspring=offspring,
        parents=parents,
        rows_given=len(rows),
    )
