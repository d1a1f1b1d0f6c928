"""GSEMO: an archive of the architectures that no other beats in both accuracy and size."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from geonas.base.errors import InputError
from geonas.compiling.kernels import Vector, compilable, zeros
from geonas.search.parts import SELECTIONS, Context, Selection


@compilable
class Archive(NamedTuple):
    """Members by rising size, and so by rising score. It needs room for one more than it has."""

    members: Vector  # one number
    sizes: Vector
    scores: Vector
    rows: Vector  # where each member's genes are, and then the free rows

    def offer(self, size: int, score: Any, near: int) -> tuple[int, bool]:
        """Let an offspring in unless a member strictly dominates it, and drop those it covers.

        `near` is a member of about its size. Returns the row for its genes, or −1, and whether
        its pair of size and score is new.
        """
        count, sizes, scores, rows = self.members[0], self.sizes, self.scores, self.rows
        place = near
        while place > 0 and sizes[place - 1] >= size:
            place -= 1
        while place < count and sizes[place] < size:
            place += 1
        same_size = place < count and sizes[place] == size
        if (place > 0 and scores[place - 1] >= score) or (same_size and scores[place] > score):
            return -1, False
        new, end = not (same_size and scores[place] == score), place
        while end < count and scores[end] <= score:
            end += 1
        if end == place:
            for k in range(count, place, -1):
                self.swap(k, k - 1)
        elif end > place + 1:
            for k in range(end, count):
                self.swap(k, k - (end - place - 1))
        self.members[0] = count + 1 - (end - place)
        sizes[place], scores[place] = size, score
        return rows[place], new

    def swap(self, i: int, j: int) -> None:
        """Exchange two places, so that no row is ever lost."""
        self.sizes[i], self.sizes[j] = self.sizes[j], self.sizes[i]
        self.scores[i], self.scores[j] = self.scores[j], self.scores[i]
        self.rows[i], self.rows[j] = self.rows[j], self.rows[i]

    def hypervolume(self, gauge: Any, reference: int) -> float:
        """The share that the members dominate of the box of sizes below `reference`."""
        area = 0.0
        for k in range(self.members[0]):
            end = min(self.sizes[k + 1], reference) if k + 1 < self.members[0] else reference
            area += max(0, end - self.sizes[k]) * gauge.accuracy(self.scores[k])
        return area / reference


@SELECTIONS.register
@dataclass(frozen=True)
class Gsemo(Selection):
    """Keeps every best trade of accuracy against size, and mutates one of them at random."""

    name = "gsemo"
    order = 4
    archives = True
    notation = "GSEMO"
    implied = True

    def check(self, parents: int, offspring: int) -> None:
        if (parents, offspring) != (1, 1):
            raise InputError(
                "selection gsemo makes one offspring at a time from its archive. Leave out "
                "population and parents"
            )

    def rule(self, context: Context) -> Archive:
        room = context.parents
        return Archive(zeros(1), zeros(room), zeros(room), np.arange(room))
