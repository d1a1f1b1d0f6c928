"""The members of a population, as a user's compiled selection or choice of parents sees them."""

from typing import Any, NamedTuple

import numpy as np

from geonas.base.errors import Refusal
from geonas.compiling.kernels import Vector, compilable, raising, zeros
from geonas.search.offspring import GENERATION, MEMORY
from geonas.search.parts import Context


@raising
def _refuse_member(member: float, members: int) -> None:
    raise Refusal("there is no member {:g}: the members are 0..{}", member, members - 1)


@raising
def refuse_kept(kept: int, places: int) -> None:
    """Refuse a selection that has kept too many members, or too few."""
    if places == 0:
        raise Refusal("a parent_selection keeps no member: it returns the one that breeds")
    raise Refusal("a selection must keep {} members, but this one kept {}", places, kept)


@compilable
def checked_member(member: int, members: int) -> int:
    """An index that a user's code gave, if it is that of one of so many members."""
    if not (0 <= member < members and member == int(member)):
        _refuse_member(float(member), members)
    return int(member)


@compilable
class Pool(NamedTuple):
    """What a compiled selection chooses from: first the offspring, and then the parents.

    A `parent_selection` gets a pool with no offspring, so the parents are its members 0..μ − 1.

    Attributes:
        offspring: λ. The offspring are the members 0..λ − 1.
        parents: μ. The parents are the members λ..λ + μ − 1.
        memory: 16 floats that last for one run, and start at 0.
    """

    scores: Vector
    offspring: int
    parents: int
    memory: Vector
    scale: Any  # turns a score into an accuracy
    status: Vector  # that of the `Offspring`
    chosen: Vector  # the members kept so far
    kept: Vector  # one number: how many they are

    @property
    def generation(self) -> int:
        """The generation of the offspring, from 1."""
        return int(self.status[GENERATION])

    def fitness(self, member: int) -> float:
        """The accuracy of `member`, as the evaluator gave it."""
        return float(self.scale.accuracy(self.scores[checked_member(member, len(self.scores))]))

    def better(self, one: int, other: int) -> bool:
        """Whether member `one` is strictly fitter than `other`. It is exact where floats tie."""
        score = self.scores[checked_member(one, len(self.scores))]
        other_score = self.scores[checked_member(other, len(self.scores))]
        return bool(score > other_score)

    def keep(self, member: int) -> None:
        """Make `member` the next of the μ next parents. It may be kept more than once."""
        places = len(self.chosen)
        if self.kept[0] == places:
            refuse_kept(places + 1, places)
        self.chosen[self.kept[0]] = checked_member(member, len(self.scores))
        self.kept[0] += 1


def new_pool(context: Context, *, offspring: int, places: int) -> Pool:
    """A pool with so many offspring, of which `places` members are to be kept. It has no scores."""
    return Pool(
        scores=zeros(0),
        offspring=offspring,
        parents=context.parents,
        memory=np.zeros(MEMORY),
        scale=context.scale,
        status=context.status,
        chosen=zeros(places),
        kept=zeros(1),
    )


@compilable
def clear_memory(pool: Pool) -> None:
    """Set a pool's memory to 0, for a new run."""
    for place in range(len(pool.memory)):
        pool.memory[place] = 0.0
