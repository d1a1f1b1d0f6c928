"""Short mutations as tables of jumps, which is quicker than spreading each level by itself."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Floats, Ints
from geonas.compiling.jit import kernel
from geonas.runtime.spread import Cube
from geonas.search.operation import MOVES

REACH = 14  # the furthest that a jump is followed in any count


class _Jumps(NamedTuple):
    """Where one mutation leads from a kind of state, likeliest first."""

    shifts: Ints  # [jumps, 3]
    chances: Floats
    tails: Floats  # the chance of this jump or any later one, those not followed included


class Chain(NamedTuple):
    """The chain on a flattened grid of counts."""

    levels: NDArray[np.int32]
    accepts: (
        Floats  # by the change of level, 0 or 1: a lookup is quicker than an unguessable branch
    )
    places: Ints  # the states that are followed
    offsets: Ints
    chances: Floats
    tails: Floats
    rows: Ints


def chain_of(cube: Cube, law: tuple[float, ...], longer: float) -> Chain:
    """The jumps of a cube's states. `longer` is the chance of more operations than `law` has."""
    counts = np.stack(np.unravel_index(cube.places, (cube.side,) * 3), axis=1) - 1
    strides, levels = np.array([cube.side**2, cube.side, 1]), cube.levels.max() + 1
    accepts = np.repeat([0.0, 1.0], [levels + cube.margin, levels - cube.margin])
    return Chain(cube.levels, accepts, cube.places, *_tabulate(counts, strides, law, longer))


def _tabulate(
    states: Ints, strides: Ints, law: tuple[float, ...], longer: float
) -> tuple[Ints, Floats, Floats, Ints]:
    """All jumps in flat arrays, and for each state: its first offset and its first chance.

    States differ only in how near each count is to 0, and the three types are alike, so one list
    of jumps serves every state with the same sorted counts, capped beyond reach.
    """
    far = REACH + 1
    codes, kind_of = np.unique(
        np.ravel_multi_index(tuple(np.minimum(states, far).T), (far + 1,) * 3), return_inverse=True
    )
    offsets, chances, tails, rows = [], [], [], []
    shared: dict[tuple[int, ...], int] = {}
    used_offsets = used_chances = 0
    for counts in np.stack(np.unravel_index(codes, (far + 1,) * 3), axis=1):
        order = np.argsort(counts)
        key = tuple(counts[order].tolist())
        jumps = _jumps(key, law, longer)
        if key not in shared:
            shared[key] = used_chances
            chances.append(np.append(jumps.chances, 0.0))
            tails.append(jumps.tails)
            used_chances += len(jumps.tails)
        offsets.append((jumps.shifts @ strides[order]).astype(np.int32))
        rows.append((used_offsets, shared[key]))
        used_offsets += len(jumps.shifts)
    return (*map(np.concatenate, (offsets, chances, tails)), np.array(rows)[kind_of])  # type: ignore[return-value]


@lru_cache(maxsize=1024)
def _jumps(counts: tuple[int, ...], law: tuple[float, ...], lost: float) -> _Jumps:
    weights = np.array(law)
    moves, repeats = np.unique(MOVES, axis=0, return_counts=True)
    landed, now, after = np.zeros((3, *(2 * REACH + 1,) * 3))
    lost += kernel(_spread)(np.array(counts), moves, repeats / 18, weights, landed, now, after)
    shifts = np.argwhere(landed > 0)
    order = np.argsort(-landed[landed > 0], kind="stable")
    chances = landed[landed > 0][order]
    tails = np.cumsum(np.append(chances, lost)[::-1])[::-1]
    return _Jumps((shifts[order] - REACH).astype(np.int8), chances, tails)


def _spread(
    counts: Ints,
    moves: Ints,
    odds: Floats,
    weights: Floats,
    landed: Floats,
    now: Floats,
    after: Floats,
) -> float:
    """Fill `landed` with the law of k operations, mixed by `weights`. Returns the chance lost."""
    side = len(landed)
    reach, lost, escaped = side // 2, 0.0, 0.0
    now[reach, reach, reach] = 1.0
    for k in range(len(weights)):
        lost += weights[k] * escaped
        low, high = max(0, reach - k), min(side, reach + k + 1)
        for i in range(low, high):
            for j in range(low, high):
                for l in range(low, high):
                    mass, now[i, j, l] = now[i, j, l], 0.0
                    landed[i, j, l] += weights[k] * mass
                    if mass < 1e-24 / max(weights[k], 1e-3):
                        escaped += mass
                        continue
                    for m in range(len(moves)):
                        x, y, z = i + moves[m, 0], j + moves[m, 1], l + moves[m, 2]
                        if min(counts[0] + x, counts[1] + y, counts[2] + z) < reach:
                            after[i, j, l] += mass * odds[m]  # a count of 0 stays 0
                        elif min(x, y, z) < 0 or max(x, y, z) >= side:
                            escaped += mass * odds[m]
                        else:
                            after[x, y, z] += mass * odds[m]
        now, after = after, now
    return lost


def visit(chain: Chain, part: Ints, mass: Floats, grid: Floats, least: float) -> float:
    """Mutate and select once from some states, into `grid`. Flows up to `least` are lost."""
    levels, accepts, places, offsets, chances, tails, rows = chain
    lost = 0.0
    for k in range(len(part)):
        i = part[k]
        here, offset, chance, stays = places[i], rows[i, 0], rows[i, 1], 0.0
        held, shift = mass[i], len(accepts) // 2 - levels[here]
        while held * chances[np.uint64(chance)] > least:  # unsigned indices need no checks
            flow = held * chances[np.uint64(chance)]
            there = np.uint64(here + offsets[np.uint64(offset)])
            accepted = flow * accepts[np.uint64(levels[there] + shift)]
            grid[there] += accepted
            stays += flow - accepted
            offset, chance = offset + 1, chance + 1
        grid[here] += stays
        lost += held * tails[chance]
    return lost
