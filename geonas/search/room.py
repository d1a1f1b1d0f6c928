"""How much room the kernels of a search get. No run depends on it.

Compiled code cannot allocate. When it runs out of room, its runs are made again with twice as much.
"""

from typing import NamedTuple

from geonas.base import limits

# The first room for the blocks of one type in one cell. Under the placement inherited, runs at the
# paper's sizes end with 1.6 r to 7 r of them on average (figures/oracle.csv).
_BLOCKS_PER_R = 16
_FEWEST_BLOCKS = 64


class Room(NamedTuple):
    """What a search has room for.

    Attributes:
        members: individuals in its population.
        blocks: in one group of an individual.
        slots: blocks in the whole candidate.
    """

    members: int
    blocks: int
    slots: int


class Needs(NamedTuple):
    """What decides the room of a search.

    Attributes:
        members: μ + λ.
        archived: roughly how many more members GSEMO comes to have, and 0 for other selections.
        names_parents: whether μ was given, and so does not follow λ.
        groups: 3(M − 1).
        r: that of the problem.
        width: the numbers of one block, or 0 if it has none.
        largest_group: the most blocks in a group of an initial individual.
        largest_start: the most in all its groups.
        max_blocks: the cap, if there is one.
    """

    members: int
    archived: int
    names_parents: bool
    groups: int
    r: int
    width: int
    largest_group: int
    largest_start: int
    max_blocks: int | None

    def room(self, growth: int | None) -> Room:
        """`growth` times the first room, if that fits. None is the least, for lists that grow."""
        if growth is None:
            return Room(self.members, max(1, self.largest_group), 1)
        blocks = max(_FEWEST_BLOCKS, _BLOCKS_PER_R * self.r, self.largest_group)
        slots = _FEWEST_BLOCKS + max(_BLOCKS_PER_R * self.r * self.groups, self.largest_start)
        if self.max_blocks is not None:
            blocks = min(blocks, max(1, self.max_blocks))
        room = Room(self.members + growth * self.archived, growth * blocks, growth * slots)
        numbers = room.members * self.groups * room.blocks * self.width
        limits.INHERITED_WEIGHTS.check(numbers, self._remedies(room))
        return room

    def _remedies(self, room: Room) -> str:
        """The largest population, and the largest cap, with which the weights would fit."""
        blocks = limits.INHERITED_WEIGHTS.most // max(1, self.width)
        population = blocks // (self.groups * room.blocks) // 2
        cap = blocks // (self.groups * room.members)
        remedies = []
        if population >= 1 and not self.archived:
            sizes = "parents and a population" if self.names_parents else "a population"
            remedies.append(f"{sizes} of at most {population:,}")
        if cap >= self.largest_start:
            remedies.append(f"a max_blocks of at most {cap:,}")
        return f"Use {' or '.join(remedies)}" if remedies else ""
