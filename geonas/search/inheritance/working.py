"""The one network that a run is working on, which its scorer follows change by change."""

from typing import NamedTuple

import numpy as np

from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, zeros
from geonas.search.inheritance.count_tree import CountTree, new_count_tree
from geonas.search.inheritance.scorer import BlockScorer
from geonas.search.inheritance.store import KIND_COUNT, UNSAVED, BlockStore

SCORED, UNSCORED = True, False
"""Whether a change is to be scored, or only restores a known network: see `BlockScorer`."""


@compilable
class WorkingNetwork(NamedTuple):
    """Blocks by group and position (see `store`). Each stays in one slot while it lives.

    Attributes:
        scorer: told of every change.
        weights: [slots, width], laid flat.
        slots: [groups, room], laid flat: the slot of the block at each position. The positions
            beyond a group's count have its empty slots.
        counts: the blocks of each group.
        versions: that of each group in the store, or `UNSAVED`.
        tree: the counts again, kept only if `ranked`.
        ranked: whether blocks are ever drawn from the whole network.
        room: the most blocks in a group.
        columns: 0..width − 1. The compiler knows a tuple's length, and so unrolls the copies.
        current: scratch, for the weights that a block has.
        proposed: the weights that `add` and `move` give a block.
    """

    scorer: BlockScorer
    weights: Vector
    slots: Vector
    counts: Vector
    versions: Vector
    tree: CountTree
    ranked: bool
    room: int
    columns: tuple[int, ...]
    current: Vector
    proposed: Vector

    def slot_of(self, group: int, position: int) -> int:
        """The slot of a block."""
        return int(self.slots[(group * self.room + position) & NONNEGATIVE]) & NONNEGATIVE

    def copy_block(self, source: Vector, start: int, target: Vector, target_start: int) -> None:
        """Copy one block's weights between two vectors."""
        for k in range(len(self.columns)):
            target[target_start + k] = source[start + k]

    def read(self, slot: int, target: Vector) -> None:
        """Copy the weights in a slot into `target`."""
        self.copy_block(self.weights, slot * len(self.columns), target, 0)

    def add(self, group: int, position: int, scored: bool) -> None:
        """Insert a block with the weights `proposed`. The one at `position` becomes the last."""
        self.swap(group, position, self.counts[group])
        self.recount(group, 1)
        slot = self.slot_of(group, position)
        self.copy_block(self.proposed, 0, self.weights, slot * len(self.columns))
        self.scorer.add(slot, group // KIND_COUNT, group % KIND_COUNT, self.proposed, scored)

    def remove(self, group: int, position: int, scored: bool) -> None:
        """Delete a block, and leave its weights in `current`. The last one takes its position."""
        slot = self.slot_of(group, position)
        self.recount(group, -1)
        self.swap(group, position, self.counts[group])
        self.read(slot, self.current)
        self.scorer.remove(slot, group // KIND_COUNT, group % KIND_COUNT, self.current, scored)

    def move(self, group: int, position: int, scored: bool) -> None:
        """Give a block the weights `proposed`, and leave its old ones in `current`."""
        slot = self.slot_of(group, position)
        self.read(slot, self.current)
        self.copy_block(self.proposed, 0, self.weights, slot * len(self.columns))
        self.versions[group] = UNSAVED
        self.scorer.move(
            slot, group // KIND_COUNT, group % KIND_COUNT, self.current, self.proposed, scored
        )

    def swap(self, group: int, position: int, other: int) -> None:
        """Exchange the slots of two positions."""
        first = (group * self.room + position) & NONNEGATIVE
        second = (group * self.room + other) & NONNEGATIVE
        self.slots[first], self.slots[second] = self.slots[second], self.slots[first]

    def recount(self, group: int, change: int) -> None:
        """Note that a group has gained or lost blocks."""
        self.counts[group] += change
        self.versions[group] = UNSAVED
        if self.ranked:
            self.tree.add(group, change)

    def clear(self) -> None:
        """Hold the network with no blocks."""
        for group in range(len(self.counts)):
            self.recount(group, -self.counts[group])
        self.scorer.clear()

    def load(self, store: BlockStore, row: int, group: int, scored: bool) -> None:
        """Make one group as it is in a row. Blocks that are already in place are left alone."""
        if self.versions[group] == store.versions[row][group]:
            return
        wanted = store.counts[row][group]
        for position in range(max(wanted, self.counts[group])):
            start = store.start(row, group, position)
            if position < wanted and self.has(group, position, store.weights, start):
                continue
            # Beyond the wanted positions, each round removes one of the surplus blocks.
            unwanted = min(position, wanted)
            if unwanted < self.counts[group]:
                self.remove(group, unwanted, scored)
            if position < wanted:
                self.copy_block(store.weights, start, self.proposed, 0)
                self.add(group, position, scored)
        self.versions[group] = store.versions[row][group]

    def has(self, group: int, position: int, weights: Vector, start: int) -> bool:
        """Whether there is a block at this position, with the weights from `start` on."""
        if position >= self.counts[group]:
            return False
        own_start = self.slot_of(group, position) * len(self.columns)
        same = True
        for k in range(len(self.columns)):
            same &= self.weights[own_start + k] == weights[start + k]
        return same

    def save(self, store: BlockStore, row: int) -> None:
        """Make a row hold this network."""
        saved_versions = store.versions[row]
        for group in range(len(self.counts)):
            if saved_versions[group] != self.versions[group]:
                if self.versions[group] == UNSAVED:
                    self.versions[group] = store.new_version()
                saved_versions[group] = self.versions[group]
                store.counts[row][group] = self.counts[group]
                for position in range(self.counts[group]):
                    start = self.slot_of(group, position) * len(self.columns)
                    target_start = store.start(row, group, position)
                    self.copy_block(self.weights, start, store.weights, target_start)


def new_working_network(
    scorer: BlockScorer, groups: int, room: int, width: int, weight_type: type, *, ranked: bool
) -> WorkingNetwork:
    """A network that must be cleared before use, with a scorer that has groups · room slots."""
    return WorkingNetwork(
        scorer=scorer,
        weights=np.zeros(groups * room * width, weight_type),
        slots=np.arange(groups * room, dtype=np.int32),
        counts=zeros(groups),
        versions=np.full(groups, UNSAVED),
        tree=new_count_tree(groups),
        ranked=ranked,
        room=room,
        columns=tuple(range(width)),
        current=np.zeros(width, weight_type),
        proposed=np.zeros(width, weight_type),
    )
