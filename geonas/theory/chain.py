"""One cell of (1+1)-ENAS as a Markov chain on (nA, nB, nC), absorbed at the cell's optimum.

Counts drift without bound on plateaus, and a global mutation has any number of operations, so the
chain must be cut short. Whatever probability that discards is added up as `lost`, never by
subtraction, and bounds the error.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Floats, Ints
from geonas.base.jit import kernel, share
from geonas.base.workers import count_workers, thread_pool
from geonas.problem.formula import cell_score, cell_terms
from geonas.search.operators import MOVES

_REACH = {"local": 1, "global": 14}  # the furthest that one mutation is followed in any count
_PARTS = {"local": 1, "global": 4}  # shares for threads; fixed, so that rounding is too
_MOST_OPERATIONS = 24

share(cell_terms, cell_score)


class Survival(NamedTuple):
    """`alive[k]` is the chance that a cell is short of its optimum after k visits, less `lost`."""

    alive: Floats
    lost: float


class _Jumps(NamedTuple):
    """Where one mutation leads from a kind of state, likeliest first."""

    shifts: Ints  # [jumps, 3]
    chances: Floats
    tails: Floats  # the chance of this jump or any later one, those not followed included


class _Chain(NamedTuple):
    """The chain on a flattened grid of counts."""

    levels: NDArray[np.int32]
    accepts: Floats  # 0 in its first half, then 1: a lookup is quicker than an unguessable branch
    places: Ints  # the states that are followed
    offsets: Ints
    chances: Floats
    tails: Floats
    rows: Ints


@lru_cache(maxsize=64)
def survival(r: int, inner: str, init_max: int, last: bool, digits: int) -> Survival:
    """Follow the chain with cuts that aim to lose about 10^−digits."""
    cap = max(2 * r, init_max) + math.ceil(1.3 * digits + 3.1 * math.sqrt(digits * (r + 3)))
    side = cap + _REACH[inner]
    levels = _levels(r, last, side)
    unfinished = levels < levels.max()
    states = np.argwhere(unfinished[:cap, :cap, :cap])
    strides = np.array([side * side, side, 1])
    places = states @ strides

    mass = np.asarray(((states >= 1) & (states <= init_max)).all(1) / init_max**3)
    alive, lost = [float(mass.sum())], 0.0
    enough = alive[0] * 10.0**-digits
    least = enough * (2e-9 if inner == "global" else 1e-8)
    grids, visit = np.zeros((_PARTS[inner], levels.size)), kernel(_visit)
    parts = [np.flatnonzero(states[:, 1] % len(grids) == part) for part in range(len(grids))]

    accepts = np.repeat([0.0, 1.0], levels.max() + 1)
    chain = _Chain(levels.ravel(), accepts, places, *_tabulate(states, strides, inner))

    def visit_part(grid: Floats, part: Ints) -> float:
        return visit(chain, part, mass, grid, least)

    with thread_pool(count_workers(None)) as (pool, _):
        apply: Any = pool.map if len(parts) > 1 else map
        while alive[-1] > enough / 10:
            lost += sum(apply(visit_part, grids, parts))
            alive.append(kernel(_collect)(grids, places, mass))
    # What lands on an optimum or beyond the cap stays in the grids, as only `places` are emptied.
    beyond = float(grids.sum(0)[unfinished.ravel()].sum())
    return Survival(np.array(alive), lost + alive[-1] + beyond)


def _levels(r: int, last: bool, side: int) -> NDArray[np.int32]:
    """Each state's score as one number. Counts above 2r score as 2r does."""
    table = np.empty((2 * r + 1,) * 3, dtype=np.int32)
    kernel(_score_states, cell_score)(table, r, last)
    return np.pad(table, (0, side - len(table)), mode="edge")


def _score_states(table: NDArray[np.int32], r: int, last: bool) -> None:
    for a in range(2 * r + 1):
        for b in range(2 * r + 1):
            for c in range(2 * r + 1):
                triangles, segments = cell_score(a, b, c, r, last)
                table[a, b, c] = triangles * (2 * r + 1) + segments


def _tabulate(states: Ints, strides: Ints, inner: str) -> tuple[Ints, Floats, Floats, Ints]:
    """All jumps in flat arrays, and for each state: its first offset and its first chance.

    States differ only in how near each count is to 0, and the three types are alike, so one list
    of jumps serves every state with the same sorted counts, capped beyond reach.
    """
    far = _REACH[inner] + 1
    codes, kind_of = np.unique(
        np.ravel_multi_index(tuple(np.minimum(states, far).T), (far + 1,) * 3), return_inverse=True
    )
    offsets, chances, tails, rows = [], [], [], []
    shared: dict[tuple[int, ...], int] = {}
    used_offsets = used_chances = 0
    for counts in np.stack(np.unravel_index(codes, (far + 1,) * 3), axis=1):
        order = np.argsort(counts)
        key = tuple(counts[order].tolist())
        jumps = _jumps(key, inner)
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
def _jumps(counts: tuple[int, ...], inner: str) -> _Jumps:
    reach = _REACH[inner]
    if inner == "local":
        weights, lost = np.array([0.0, 1.0]), 0.0
    else:
        weights = np.array([math.exp(-1) / math.factorial(k) for k in range(_MOST_OPERATIONS + 1)])
        lost = 1 / math.factorial(_MOST_OPERATIONS + 1)
    moves, repeats = np.unique(MOVES, axis=0, return_counts=True)
    landed, now, after = np.zeros((3, *(2 * reach + 1,) * 3))
    lost += kernel(_spread)(np.array(counts), moves, repeats / 18, weights, landed, now, after)
    shifts = np.argwhere(landed > 0)
    order = np.argsort(-landed[landed > 0], kind="stable")
    chances = landed[landed > 0][order]
    tails = np.cumsum(np.append(chances, lost)[::-1])[::-1]
    return _Jumps((shifts[order] - reach).astype(np.int8), chances, tails)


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


def _visit(chain: _Chain, part: Ints, mass: Floats, grid: Floats, least: float) -> float:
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


def _collect(grids: Floats, places: Ints, mass: Floats) -> float:
    """Move what lies on `places` from the grids to `mass`, and return its sum."""
    alive = 0.0
    for i in range(len(places)):
        mass[i] = 0.0
        for part in range(len(grids)):
            mass[i] += grids[part, places[i]]
            grids[part, places[i]] = 0.0
        alive += mass[i]
    return alive
