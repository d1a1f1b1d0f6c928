"""How much room the kernels of a search get. No run depends on it.

Compiled code cannot allocate. When it runs out of room, its runs are made again with twice as much.
"""

from typing import TYPE_CHECKING, NamedTuple

from geonas.base import limits
from geonas.search.gsemo import reference_size

if TYPE_CHECKING:
    from geonas.search.plan import SearchPlan

# The first room for the blocks of one type in one cell. Under the placement inherited, runs at the
# paper's sizes end with 1.6 r to 7 r of them on average (figures/oracle.csv).
_BLOCKS_PER_R = 16
_FEWEST_BLOCKS = 64
_FIRST_ARCHIVE_WITH_WEIGHTS = 32  # the most members that there is room for at first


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


def room_for(plan: "SearchPlan", growth: int | None) -> Room:
    """`growth` times a plan's first room, if that fits. None is the least, for lists that grow."""
    members = plan.parents + plan.offspring
    largest_group = plan.init_max if plan.start is None else max(map(max, plan.start.architecture))
    if growth is None:
        return Room(members, max(1, largest_group), 1)
    archived = reference_size(plan.problem, plan.size) if plan.size else 0
    if plan.width:
        archived = min(archived, _FIRST_ARCHIVE_WITH_WEIGHTS)
    usual_group = _BLOCKS_PER_R * plan.problem.r
    blocks = max(_FEWEST_BLOCKS, usual_group, largest_group)
    slots = _FEWEST_BLOCKS + max(usual_group * plan.genes, plan.largest_start)
    if plan.algorithm.max_blocks is not None:
        blocks = min(blocks, max(1, plan.algorithm.max_blocks))
    room = Room(members + growth * archived, growth * blocks, growth * slots)
    numbers = room.members * plan.genes * room.blocks * plan.width
    limits.INHERITED_WEIGHTS.check(numbers, _remedies(plan, room))
    return room


def _remedies(plan: "SearchPlan", room: Room) -> str:
    """The largest population, and the largest cap, with which the weights would fit."""
    blocks = limits.INHERITED_WEIGHTS.most // max(1, plan.width)
    population = blocks // (plan.genes * room.blocks) // 2
    cap = blocks // (plan.genes * room.members)
    remedies = []
    if population >= 1 and not plan.size:
        sizes = "a population" if plan.algorithm.parents is None else "parents and a population"
        remedies.append(f"{sizes} of at most {population:,}")
    if cap >= plan.largest_start:
        remedies.append(f"a max_blocks of at most {cap:,}")
    return f"Use {' or '.join(remedies)}" if remedies else ""
