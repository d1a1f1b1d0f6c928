"""The changes that have turned a parent's blocks into its offspring's, to be scored or undone."""

from dataclasses import dataclass

import numpy as np

from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, make_room, zeros

ADDED, REMOVED, MOVED = range(3)
"""What can happen to a block."""


@compilable
@dataclass
class Journal:
    """A stack of changes, each to one block.

    Attributes:
        entries: for each, what happened, and the block's group, its position there and its slot.
        before: [entries, width]: the block's numbers before the change.
        after: the same after it. Those of the last entry may still be changing: see
            `WorkingNetwork.seal`.
        length: how many entries there are.
        followed: how many of them the scorer has been told of.
    """

    entries: Vector
    before: Vector
    after: Vector
    length: int = 0
    followed: int = 0

    def push(self, action: int, group: int, position: int, slot: int) -> int:
        """Append an entry, whose numbers are still to be filled in. Returns its index."""
        index = self.length & NONNEGATIVE
        if index >= len(self.before):
            make_room(self.entries, 4 * (index + 1))
            make_room(self.before, index + 1)
            make_room(self.after, index + 1)
        self.length = index + 1
        self.entries[4 * index] = action
        self.entries[4 * index + 1] = group
        self.entries[4 * index + 2] = position
        self.entries[4 * index + 3] = slot
        return index

    def entry(self, index: int) -> tuple[int, int, int, int]:
        """What happened, and the block's group, position and slot."""
        entries = self.entries
        first = 4 * (index & NONNEGATIVE)
        group = entries[first + 1] & NONNEGATIVE
        return entries[first], group, entries[first + 2], entries[first + 3] & NONNEGATIVE

    def clear(self) -> None:
        """Forget every change, which can then no longer be undone."""
        self.length = 0
        self.followed = 0


def new_journal(room: int, width: int) -> Journal:
    """An empty journal with room for so many changes."""
    return Journal(zeros(4 * room), np.zeros((room, width)), np.zeros((room, width)))
