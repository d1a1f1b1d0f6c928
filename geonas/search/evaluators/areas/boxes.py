"""An index of the blocks' bounding boxes, which finds those that meet another box."""

import math
from dataclasses import dataclass

import numpy as np

from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, make_room, subroutine, zeros
from geonas.search.evaluators.areas.convex import Box

_LEVELS = 32  # steps across the square
_WORD = 62  # slots in one word of a set, whose value then fits a signed integer
_MODULUS = 67  # the least prime that leaves a different remainder for each bit of a word
_RIGHT, _LEFT, _UP, _DOWN = range(4)


@compilable
@dataclass
class BoxIndex:
    """For four directions and some levels in each, the set of slots whose box reaches that far.

    Two boxes meet if each reaches the other from all four directions. So a query intersects four
    sets, 62 slots at a time, and a box that moves a little changes few sets or none.

    Attributes:
        reach: for each slot and direction, how far its box extends that way.
        sets: for each word of slots, direction and level, a bit for each slot.
        bit_of: a power of two's exponent, by its remainder.
        words_used: the words in which a slot has been used. At least one more stays empty.
    """

    reach: Vector
    sets: Vector
    bit_of: Vector
    words_used: int = 0

    def clear(self) -> None:
        """Hold no box."""
        for k in range(self.words_used * 4 * _LEVELS):
            self.sets[k] = 0
        for k in range(self.words_used * 4 * _WORD):
            self.reach[k] = -math.inf
        self.words_used = 0

    @subroutine
    def put(self, slot: int, box: Box) -> None:
        """Give a slot a box, in place of any that it had."""
        if slot >= self.words_used * _WORD:
            self.words_used = slot // _WORD + 1
            make_room(self.reach, (self.words_used + 1) * 4 * _WORD)
            make_room(self.sets, (self.words_used + 1) * 4 * _LEVELS)
        _extend(self, slot, _RIGHT, box.right)
        _extend(self, slot, _LEFT, -box.left)
        _extend(self, slot, _UP, box.top)
        _extend(self, slot, _DOWN, -box.bottom)

    def meets(self, slot: int, box: Box) -> bool:
        """Whether a slot's box overlaps another."""
        first = (4 * slot) & NONNEGATIVE
        return bool(
            (self.reach[first + _RIGHT] > box.left)
            & (self.reach[first + _LEFT] > -box.right)
            & (self.reach[first + _UP] > box.bottom)
            & (self.reach[first + _DOWN] > -box.top)
        )

    def find(self, box: Box, but: int, found: Vector) -> int:
        """List the slots, but for one, whose boxes meet or nearly meet a box. Returns how many."""
        right = _RIGHT * _LEVELS + _level(box.left)
        left = _LEFT * _LEVELS + _level(-box.right)
        up = _UP * _LEVELS + _level(box.bottom)
        down = _DOWN * _LEVELS + _level(-box.top)
        count = 0
        for word in range(self.words_used):
            first = word * 4 * _LEVELS
            slots = self.sets[first + right] & self.sets[first + left]
            slots &= self.sets[first + up] & self.sets[first + down]
            while slots:
                lowest = slots & -slots
                slots ^= lowest
                slot = word * _WORD + self.bit_of[lowest % _MODULUS]
                if slot != but:
                    found[count] = slot
                    count += 1
        return count


@compilable
def _level(reach: float) -> int:
    """The highest level that a reach attains, or −1 for that of an empty box."""
    if reach == -math.inf:
        return -1
    return min(int((reach + 1) * (_LEVELS / 2)), _LEVELS - 1)


@compilable
def _extend(index: BoxIndex, slot: int, direction: int, reach: float) -> None:
    old = _level(index.reach[4 * slot + direction])
    new = _level(reach)
    index.reach[4 * slot + direction] = reach
    if old != new:
        _flip(index, slot, direction, min(old, new) + 1, max(old, new) + 1)


@subroutine
def _flip(index: BoxIndex, slot: int, direction: int, start: int, stop: int) -> None:
    """Put a slot into the sets of a range of levels, or take it out of them."""
    first = (slot // _WORD * 4 + direction) * _LEVELS
    bit = 1 << slot % _WORD
    for level in range(start, stop):
        index.sets[(first + level) & NONNEGATIVE] ^= bit


def box_index(slots: int) -> BoxIndex:
    """An empty index for so many slots."""
    words = slots // _WORD + 2
    bit_of = zeros(_MODULUS)
    for bit in range(_WORD):
        bit_of[2**bit % _MODULUS] = bit
    return BoxIndex(
        reach=np.full(words * 4 * _WORD, -math.inf),
        sets=zeros(words * 4 * _LEVELS),
        bit_of=bit_of,
    )
