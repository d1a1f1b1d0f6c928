"""The changes that turned a parent into its offspring, so that they can be undone."""

from typing import NamedTuple

import numpy as np

from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, zeros
from geonas.search.inheritance.working import UNSCORED, WorkingNetwork

ADDED, REMOVED, MOVED = range(3)
"""What can happen to a block."""


@compilable
class Journal(NamedTuple):
    """A stack of changes to the working network.

    Attributes:
        length: one number, the entries.
        actions: for each entry, `ADDED`, `REMOVED` or `MOVED`.
        groups: the block's group.
        positions: its position.
        weights: [entries, width], laid flat: its weights before a removal or a move.
    """

    length: Vector
    actions: Vector
    groups: Vector
    positions: Vector
    weights: Vector

    def clear(self) -> None:
        """Forget every change."""
        self.length[0] = 0

    def note(self, network: WorkingNetwork, action: int, group: int, position: int) -> None:
        """Log the change that `network` has just made."""
        entry = self.length[0] & NONNEGATIVE
        self.length[0] = entry + 1
        self.actions[entry] = action
        self.groups[entry] = group
        self.positions[entry] = position
        network.copy_block(network.current, 0, self.weights, entry * len(network.columns))

    def undo(self, network: WorkingNetwork) -> None:
        """Reverse every change, unscored."""
        for entry in range(self.length[0] - 1, -1, -1):
            group = self.groups[entry] & NONNEGATIVE
            position = self.positions[entry]
            network.copy_block(self.weights, entry * len(network.columns), network.proposed, 0)
            if self.actions[entry] == ADDED:
                network.remove(group, position, UNSCORED)
            elif self.actions[entry] == REMOVED:
                network.add(group, position, UNSCORED)
            else:
                network.move(group, position, UNSCORED)


def new_journal(entries: int, width: int, weight_type: type) -> Journal:
    """An empty journal with room for so many changes."""
    return Journal(
        length=zeros(1),
        actions=zeros(entries),
        groups=zeros(entries),
        positions=zeros(entries),
        weights=np.zeros(entries * width, weight_type),
    )
