"""GSEMO: an archive of the architectures that no other beats in both accuracy and size."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from geonas.base.errors import InputError
from geonas.compiling.kernels import Vector, compilable, zeros
from geonas.search.parts import SELECTIONS, Context, Selection

REJECTED = -1
"""What `Archive.offer` gives for the row of an offspring that does not enter."""


@compilable
class Archive(NamedTuple):
    """The members by rising size, and so by rising score. It needs room for one more than it has.

    Attributes:
        length: one number: how many members there are.
        sizes: each member's size.
        scores: each member's score.
        rows: the row that holds each member's genes, and after them the free rows.
    """

    length: Vector
    sizes: Vector
    scores: Vector
    rows: Vector

    def restart(self) -> None:
        self.length[0] = 0

    def offer(self, size: int, score: Any, near: int) -> tuple[int, bool]:
        """Let an offspring in unless a member strictly dominates it, and drop those it dominates.

        Args:
            size: the offspring's.
            score: the offspring's.
            near: the place of a member of about that size, at which to begin looking.

        Returns:
            The row for its genes, or `REJECTED`; and whether its size and score are a new pair.
        """
        count = self.length[0]
        place = self.place_of(size, near)
        same_size = place < count and self.sizes[place] == size
        if place > 0 and self.scores[place - 1] >= score:
            return REJECTED, False
        if same_size and self.scores[place] > score:
            return REJECTED, False
        is_new = not (same_size and self.scores[place] == score)

        dominated = 0
        while place + dominated < count and self.scores[place + dominated] <= score:
            dominated += 1
        if dominated == 0:  # open a gap
            for later in range(count, place, -1):
                self.swap(later, later - 1)
        elif dominated > 1:  # close all of the gap but one place
            for later in range(place + dominated, count):
                self.swap(later, later - dominated + 1)
        self.length[0] = count + 1 - dominated
        self.sizes[place] = size
        self.scores[place] = score
        return self.rows[place], is_new

    def place_of(self, size: int, near: int) -> int:
        """The place of the first member that is not smaller than `size`."""
        place = near
        while place > 0 and self.sizes[place - 1] >= size:
            place -= 1
        while place < self.length[0] and self.sizes[place] < size:
            place += 1
        return place

    def swap(self, one: int, other: int) -> None:
        """Exchange two places. Members move by exchanges, so that no row is ever lost."""
        self.sizes[one], self.sizes[other] = self.sizes[other], self.sizes[one]
        self.scores[one], self.scores[other] = self.scores[other], self.scores[one]
        self.rows[one], self.rows[other] = self.rows[other], self.rows[one]

    def hypervolume(self, scale: Any, reference: int) -> float:
        """The mean, over the sizes below `reference`, of the best accuracy within each size."""
        area = 0.0
        count = self.length[0]
        for place in range(count):
            end = min(self.sizes[place + 1], reference) if place + 1 < count else reference
            area += max(0, end - self.sizes[place]) * scale.accuracy(self.scores[place])
        return area / reference


def new_archive(room: int) -> Archive:
    """An empty archive with room for so many members."""
    return Archive(length=zeros(1), sizes=zeros(room), scores=zeros(room), rows=np.arange(room))


@SELECTIONS.register
@dataclass(frozen=True)
class Gsemo(Selection):
    """Keeps every best trade of accuracy against size, and mutates one of them at random."""

    name = "gsemo"
    order = 4
    archives = True
    notation = "GSEMO"
    implied = True

    def check_sizes(self, parents: int, offspring: int) -> None:
        if (parents, offspring) != (1, 1):
            raise InputError(
                "selection gsemo makes one offspring at a time from its archive. Leave out "
                "population and parents"
            )

    def kernel(self, context: Context) -> Archive:
        return new_archive(room=1)
