"""Short mutations as tables of jumps: where a whole mutation leads from a state, and how likely.

`spread.many_operations` gives the same for any law, but must treat each level by itself. For the
inner mutation `global` the tables are quicker, and more so as r grows.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from geonas.base.arrays import Floats, Ints
from geonas.compiling.jit import kernel
from geonas.runtime.cube import Cube
from geonas.search.operation import MOVES

REACH = 14
"""The furthest that a jump is followed in any count. `global` goes further with chance 3e-22."""

# The three limits below cost only time: what they cut off is counted as lost.
_FINEST_CUT = 1e-24  # the finest that `solving` asks of any chain
_LONGEST_LAW = 25  # a Poisson(1) number reaches this with chance 2e-26, below the finest cut
_LEAST_WEIGHT = 1e-3  # a rare k must not drop mass that a likelier, higher k still needs


class _Jumps(NamedTuple):
    """Where one mutation leads from a state, likeliest first.

    Attributes:
        shifts: The change of (nA, nB, nC): [jumps, 3].
        chances: [jumps].
        tails: The chance of each jump or a later one, with those not followed: [jumps + 1].
    """

    shifts: NDArray[np.int8]
    chances: Floats
    tails: Floats


class JumpTable(NamedTuple):
    """The jumps of all followed states, as lists laid end to end. Many states share a list.

    Attributes:
        offsets: Each jump as a change of the index in the cube.
        chances: Each jump's chance. A 0 ends each list.
        tails: Beside `chances`, the chance of that jump or a later one.
        first_offset: Where each state's list begins in `offsets`.
        first_chance: Where it begins in `chances` and `tails`.
        accepts: 1 or 0 for each change of level, with no change in the middle.
    """

    offsets: NDArray[np.int32]
    chances: Floats
    tails: Floats
    first_offset: Ints
    first_chance: Ints
    accepts: Floats


def chance_out_of_reach(law: tuple[float, ...]) -> float:
    """Roughly the chance that a mutation with this law of operations jumps beyond `REACH`.

    That takes REACH + 1 operations which all move one count the same way. There are three counts
    and two ways, and an operation makes a given one of these six moves with chance 2/9.
    """
    return math.fsum(law[REACH + 1 :]) * 6 * (2 / 9) ** (REACH + 1)


def tabulate(cube: Cube, law: tuple[float, ...]) -> JumpTable:
    """The jumps of a cube's states, if a mutation has k operations with chance `law[k]`.

    States differ only in how near each count is to 0, and the three types are alike. So one list of
    chances serves every state with the same sorted counts, capped beyond reach.
    """
    counts = np.stack(np.unravel_index(cube.followed, (cube.side,) * 3)) - 1
    shape = (REACH + 2,) * 3
    capped = np.ravel_multi_index(tuple(np.minimum(counts, REACH + 1)), shape)
    kinds, kind_of = np.unique(capped, return_inverse=True)
    strides = np.array([cube.side**2, cube.side, 1])
    offsets, chances, tails = [], [], []
    first_offset, first_chance = [], []
    start_by_counts: dict[tuple[int, ...], int] = {}
    used_offsets = used_chances = 0
    for kind in np.stack(np.unravel_index(kinds, shape), axis=1):
        order = np.argsort(kind)
        sorted_counts = tuple(kind[order].tolist())
        jumps = _jumps_from(sorted_counts, law)
        if sorted_counts not in start_by_counts:
            start_by_counts[sorted_counts] = used_chances
            chances.append(np.append(jumps.chances, 0.0))
            tails.append(jumps.tails)
            used_chances += len(jumps.tails)
        first_chance.append(start_by_counts[sorted_counts])
        first_offset.append(used_offsets)
        offsets.append((jumps.shifts @ strides[order]).astype(np.int32))
        used_offsets += len(jumps.shifts)
    levels = cube.levels.max() + 1
    return JumpTable(
        offsets=np.concatenate(offsets),
        chances=np.concatenate(chances),
        tails=np.concatenate(tails),
        first_offset=np.array(first_offset)[kind_of],
        first_chance=np.array(first_chance)[kind_of],
        accepts=np.repeat([0.0, 1.0], [levels + cube.margin, levels - cube.margin]),
    )


@lru_cache(maxsize=1024)  # the sorted triples of 0..REACH + 1 are 816
def _jumps_from(counts: tuple[int, ...], law: tuple[float, ...]) -> _Jumps:
    moves, repeats = np.unique(MOVES, axis=0, return_counts=True)
    landed, before, after = np.zeros((3, *(2 * REACH + 1,) * 3))
    lost = math.fsum(law[_LONGEST_LAW:])
    lost += kernel(_mix_walks)(
        np.array(counts),
        moves,
        repeats / len(MOVES),
        np.array(law[:_LONGEST_LAW]),
        landed,
        before,
        after,
    )
    reached = landed > 0
    order = np.argsort(-landed[reached], kind="stable")
    chances = landed[reached][order]
    return _Jumps(
        shifts=(np.argwhere(reached)[order] - REACH).astype(np.int8),
        chances=chances,
        tails=np.cumsum(np.append(chances, lost)[::-1])[::-1],
    )


def _mix_walks(
    counts: Ints,
    moves: Ints,
    move_chances: Floats,
    law: Floats,
    landed: Floats,
    before: Floats,
    after: Floats,
) -> float:
    """Fill `landed` with where k operations lead from `counts`, weighted by `law[k]`.

    `landed`, `before` and `after` are empty cubes of shifts, with no shift in their middle.

    Returns:
        The chance that was lost, as too small or as out of reach.
    """
    side = len(landed)
    middle = side // 2
    lost = 0.0
    escaped = 0.0  # the chance that the walk so far was not followed
    before[middle, middle, middle] = 1.0
    for k in range(len(law)):
        lost += law[k] * escaped
        reached = range(max(0, middle - k), min(side, middle + k + 1))
        for a in reached:
            for b in reached:
                for c in reached:
                    mass = before[a, b, c]
                    before[a, b, c] = 0.0
                    landed[a, b, c] += law[k] * mass
                    if mass < _FINEST_CUT / max(law[k], _LEAST_WEIGHT):
                        escaped += mass
                        continue
                    for move in range(len(moves)):
                        x, y, z = a + moves[move, 0], b + moves[move, 1], c + moves[move, 2]
                        flow = mass * move_chances[move]
                        if min(counts[0] + x, counts[1] + y, counts[2] + z) < middle:
                            after[a, b, c] += flow  # a count would be negative, so nothing happens
                        elif min(x, y, z) < 0 or max(x, y, z) >= side:
                            escaped += flow
                        else:
                            after[x, y, z] += flow
        before, after = after, before
    return lost


def jump(
    cube: Cube, table: JumpTable, parents: Ints, mass: Floats, grid: Floats, least_flow: float
) -> float:
    """Mutate some states and select, adding the survivors' probability to `grid`.

    Args:
        cube: The states.
        table: Their jumps.
        parents: Indices into `mass`.
        mass: The probability of each followed state.
        grid: The probability of each state after the visit: [side³].
        least_flow: A state's jumps are followed for as long as they carry more than this.

    Returns:
        The probability of the jumps that were not followed.
    """
    lost = 0.0
    for k in range(len(parents)):
        i = parents[k]
        parent = cube.followed[i]
        held = mass[i]
        offset_index = table.first_offset[i]
        chance_index = table.first_chance[i]
        to_change_of_level = len(table.accepts) // 2 - cube.levels[parent]
        rejected = 0.0
        while held * table.chances[uint64(chance_index)] > least_flow:
            flow = held * table.chances[uint64(chance_index)]
            offspring = uint64(parent + table.offsets[uint64(offset_index)])
            # With a comparison in place of this lookup, `global` takes 1.3 times as long.
            accepted = flow * table.accepts[uint64(cube.levels[offspring] + to_change_of_level)]
            grid[offspring] += accepted
            rejected += flow - accepted
            offset_index += 1
            chance_index += 1
        grid[parent] += rejected
        lost += held * table.tails[chance_index]
    return lost
