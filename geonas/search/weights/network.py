"""The blocks of the candidate. Every change of them goes into a journal."""

from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from geonas.base.errors import InputError
from geonas.compiling.kernels import (
    NONNEGATIVE,
    Fixed,
    Vector,
    compilable,
    make_room,
    subroutine,
    zeros,
)
from geonas.search.individuals import Individuals, counts_of
from geonas.search.weights.block import MateBlock, OwnBlock
from geonas.search.weights.count_tree import CountTree, new_count_tree
from geonas.search.weights.geometry import FreeBirths, WedgeBirths
from geonas.search.weights.journal import ADDED, MOVED, REMOVED, Journal, new_journal
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below

_UNSAVED = -1  # the version of a group that no row holds
_NO_KIND = 3  # one past the last kind


@compilable
@dataclass(frozen=True)
class NoWeights:
    """What a candidate has in place of a `WorkingNetwork` where its counts decide its blocks."""

    def load(self, individuals: Individuals, row: int) -> None:
        pass

    def save(self, individuals: Individuals, row: int) -> None:
        pass

    def undo_all(self) -> None:
        pass

    def resize(self, *_: Any) -> NoReturn:
        raise InputError("only the placements inherited and free let a part work on single blocks")

    load_group = stored_block = resize


@compilable
@dataclass
class WorkingNetwork:
    """Blocks by group (see `individuals`) and by position in it. Each stays in one *slot*.

    Attributes:
        weights: [slots, width]: the numbers of the block in each slot.
        group_in: the group of the block in each slot.
        birth_in: for each slot, a number that no earlier block has had; or 0 if it is empty.
        slot_at: [groups, room]: the slot of the block at each position.
        counts: the blocks of each group.
        versions: that of each group in the table of individuals, or `_UNSAVED`.
        empty_slots: a stack of the slots that blocks have left.
        tree: the counts again, kept only if `is_ranked`.
        journal: the changes since the candidate was its parent.
        births: gives a new block its weights.
        rng: a stream of its own, so that mutation draws as it does under any placement.
        width: the numbers of one block.
        wedges: n if the blocks sit on bisectors, and else 0.
        is_ranked: whether blocks are ever drawn from the whole network.
        empty: how many `empty_slots` there are.
        slots_used: how many slots have had a block.
        last_birth: the highest number in `birth_in` so far.
        last_version: the highest version so far.
    """

    weights: Vector
    group_in: Vector
    birth_in: Vector
    slot_at: Vector
    counts: Vector
    versions: Vector
    empty_slots: Vector
    tree: CountTree
    journal: Journal
    births: WedgeBirths | FreeBirths
    rng: Rng
    width: Fixed
    wedges: int
    is_ranked: bool
    empty: int = 0
    slots_used: int = 0
    last_birth: int = 0
    last_version: int = 1

    def block(self, group: int, position: int) -> OwnBlock:
        """The block at a position."""
        return self.block_in(self._slot(group, position))

    def block_in(self, slot: int) -> OwnBlock:
        """The block in a slot."""
        return OwnBlock(self, slot, self.birth_in[slot])

    def stored_block(self, table: Individuals, row: int, group: int, position: int) -> MateBlock:
        """A block of the individual in a row."""
        return MateBlock(self, table, row, group, position)

    def any_block(self) -> OwnBlock:
        """A uniformly drawn block."""
        group, position = self.tree.find(below(self.rng.state, self.tree.total()))
        return self.block(group, position)

    # Changes

    def insert(self, group: int, position: int) -> int:
        """Add a block, and return its slot. The block that had its position becomes the last.

        Until it is changed, it has the numbers of the block that was removed last.
        """
        slot = self._occupy(group, position)
        self._note(ADDED, group, position, slot)
        return slot

    def remove(self, group: int, position: int) -> None:
        """Delete a block. The last one of its group takes its position."""
        self._note(REMOVED, group, position, self._slot(group, position))
        self._vacate(group, position)

    def open(self, slot: int) -> None:
        """Let a block's numbers be written to, until the next change of another block."""
        journal = self.journal
        if journal.length == journal.followed or journal.entry(journal.length - 1)[3] != slot:
            self._note(MOVED, self.group_in[slot], 0, slot)
        self.versions[self.group_in[slot] & NONNEGATIVE] = _UNSAVED

    def renew(self, slot: int, rng: Rng) -> None:
        """Give the block that was added or opened last new weights, and an empty memory."""
        for k in range(self.width):
            self.weights[slot][k] = 0.0
        self.births.create(self, slot, rng)

    def seal(self) -> None:
        """Complete the journal's last entry with the numbers that its block has got."""
        journal = self.journal
        last = max(journal.length - 1, 0) & NONNEGATIVE  # if there is none, no harm is done
        self._copy(self.weights[journal.entry(last)[3]], 0, journal.after[last], 0)

    def undo_last(self) -> None:
        """Reverse the journal's last change, and drop its entry."""
        journal = self.journal
        journal.length -= 1
        action, group, position, slot = journal.entry(journal.length)
        if action == ADDED:
            self._vacate(group, position)
        elif action == REMOVED:
            self._occupy(group, position)  # which gives it the slot that it had
        self._copy(journal.before[journal.length & NONNEGATIVE], 0, self.weights[slot], 0)
        self.versions[group] = _UNSAVED

    def undo_all(self) -> None:
        """Reverse every change. The scorer must know of none of them."""
        if self.journal.length:
            _undo_all(self)

    def resize(self, cell: int, genes: Vector) -> None:
        """Give a cell its counts in `genes`: delete uniformly drawn blocks, then add new ones.

        The first new block is a modification of the last that was deleted, if any was.
        """
        lost_kind = _NO_KIND
        while True:
            kind = _first_above(self.counts, genes, cell)
            if kind == _NO_KIND:
                break
            group = (3 * cell + kind) & NONNEGATIVE
            self.remove(group, below(self.rng.state, self.counts[group]))
            lost_kind = kind
        while True:
            kind = _first_above(genes, self.counts, cell)
            if kind == _NO_KIND:
                break
            group = (3 * cell + kind) & NONNEGATIVE
            slot = self.insert(group, self.counts[group])
            if lost_kind == _NO_KIND:
                self.renew(slot, self.rng)
            else:
                self.births.modify(self, slot, lost_kind + 1, self.rng)
                lost_kind = _NO_KIND

    # The table of individuals

    @subroutine
    def clear(self) -> None:
        """Hold no blocks, with no entry in the journal. The scorer must be cleared too."""
        for group in range(len(self.counts)):
            self._recount(group, -self.counts[group])
            self.versions[group] = _UNSAVED
        self.empty = 0
        self.slots_used = 0
        self.journal.clear()

    @subroutine
    def load(self, individuals: Individuals, row: int) -> None:
        """Get the blocks of the individual in a row. The journal then holds just these changes."""
        self.journal.clear()
        versions = individuals.versions[row]
        for group in range(len(versions)):
            if self.versions[group] != versions[group]:
                self.load_group(individuals, row, group)

    @subroutine
    def load_group(self, individuals: Individuals, row: int, group: int) -> None:
        """Make one group as it is in a row. Blocks that are already in place are left alone."""
        if self.versions[group] == individuals.versions[row][group]:
            return
        numbers = individuals.weights[row][group]
        wanted = individuals.genes[row][group]
        for position in range(max(wanted, self.counts[group])):
            if position < wanted and self._has(group, position, numbers):
                continue
            # Beyond the wanted positions, each round removes one of the surplus blocks.
            unwanted = min(position, wanted)
            if unwanted < self.counts[group]:
                self.remove(group, unwanted)
            if position < wanted:
                slot = self.insert(group, position)
                self._copy(numbers, position * self.width, self.weights[slot], 0)
        self.versions[group] = individuals.versions[row][group]

    @subroutine
    def save(self, individuals: Individuals, row: int) -> None:
        """Give a row these blocks."""
        saved_versions = individuals.versions[row]
        for group in range(len(saved_versions)):
            if saved_versions[group] != self.versions[group]:
                if self.versions[group] == _UNSAVED:
                    self.last_version += 1
                    self.versions[group] = self.last_version
                saved_versions[group] = self.versions[group]
                numbers = individuals.weights[row][group]
                make_room(numbers, self.counts[group] * self.width)
                for position in range(self.counts[group]):
                    slot = self._slot(group, position)
                    self._copy(self.weights[slot], 0, numbers, position * self.width)

    # Bookkeeping

    def _slot(self, group: int, position: int) -> int:
        return self.slot_at[group & NONNEGATIVE][position & NONNEGATIVE] & NONNEGATIVE  # type: ignore[no-any-return]

    def _copy(self, source: Vector, start: int, target: Vector, target_start: int) -> None:
        for k in range(self.width):
            target[(target_start + k) & NONNEGATIVE] = source[(start + k) & NONNEGATIVE]

    def _has(self, group: int, position: int, numbers: Vector) -> bool:
        """Whether the block at a position is the one that a saved group has there."""
        if position >= self.counts[group & NONNEGATIVE]:
            return False
        own = self.weights[self._slot(group, position)]
        is_same = True
        for k in range(self.width):
            is_same &= own[k] == numbers[(position * self.width + k) & NONNEGATIVE]
        return is_same

    def _note(self, action: int, group: int, position: int, slot: int) -> None:
        self.seal()
        index = self.journal.push(action, group, position, slot)
        self._copy(self.weights[slot], 0, self.journal.before[index], 0)
        self.versions[group & NONNEGATIVE] = _UNSAVED

    def _occupy(self, group: int, position: int) -> int:
        if self.empty == 0:
            self._add_slot()
        self.empty -= 1
        slot: int = self.empty_slots[self.empty & NONNEGATIVE] & NONNEGATIVE
        self.last_birth += 1
        self.birth_in[slot] = self.last_birth
        self.group_in[slot] = group

        slots = self.slot_at[group & NONNEGATIVE]
        last = self.counts[group & NONNEGATIVE] & NONNEGATIVE
        make_room(slots, last + 1)
        slots[last] = slots[position & NONNEGATIVE]
        slots[position & NONNEGATIVE] = slot
        self._recount(group, 1)
        return slot

    def _vacate(self, group: int, position: int) -> None:
        slot = self._slot(group, position)
        self._recount(group, -1)
        last = self._slot(group, self.counts[group & NONNEGATIVE])
        self.slot_at[group & NONNEGATIVE][position & NONNEGATIVE] = last
        self.birth_in[slot] = 0
        self.empty_slots[self.empty & NONNEGATIVE] = slot
        self.empty += 1

    @subroutine
    def _add_slot(self) -> None:
        self.slots_used += 1
        make_room(self.weights, self.slots_used)
        make_room(self.group_in, self.slots_used)
        make_room(self.birth_in, self.slots_used)
        make_room(self.empty_slots, self.slots_used)
        self.empty_slots[0] = self.slots_used - 1
        self.empty = 1

    def _recount(self, group: int, change: int) -> None:
        self.counts[group & NONNEGATIVE] += change
        if self.is_ranked:
            self.tree.add(group, change)


@subroutine
def _undo_all(network: WorkingNetwork) -> None:
    while network.journal.length:
        network.undo_last()


@compilable
def _first_above(counts: Vector, others: Vector, cell: int) -> int:
    """The first kind of which a cell has more in `counts` than in `others`, or else `_NO_KIND`.

    It does not branch, as a processor cannot predict which kind a mutation has changed.
    """
    a, b, c = counts_of(counts, cell)
    other_a, other_b, other_c = counts_of(others, cell)
    past_a = a <= other_a
    past_b = past_a & (b <= other_b)
    past_c = past_b & (c <= other_c)
    return past_a + past_b + past_c


def new_working_network(
    groups: int, *, width: int, wedges: int, room: int, slots: int, train_steps: int
) -> WorkingNetwork:
    """A network with no blocks.

    Args:
        groups: 3(M − 1).
        width: the numbers of one block.
        wedges: n if blocks sit on bisectors, and else 0.
        room: the most blocks in a group.
        slots: the most blocks in all.
        train_steps: T.
    """
    return WorkingNetwork(
        weights=np.zeros((slots, width)),
        group_in=zeros(slots),
        birth_in=zeros(slots),
        slot_at=zeros(groups, room),
        counts=zeros(groups),
        versions=np.full(groups, _UNSAVED),
        empty_slots=zeros(slots),
        tree=new_count_tree(groups),
        journal=new_journal(slots + train_steps, width),
        births=WedgeBirths() if wedges else FreeBirths(),
        rng=Rng(np.zeros(1, np.uint64)),
        width=Fixed(width),
        wedges=wedges,
        is_ranked=train_steps > 0,
    )
