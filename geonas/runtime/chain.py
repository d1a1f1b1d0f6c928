"""One cell of (1+1)-ENAS as a Markov chain on (nA, nB, nC), absorbed at the cell's optimum.

Counts drift without bound on plateaus, and a mutation may have any number of operations, so the
chain must be cut short. Whatever probability that discards is added up as `lost`, never by
subtraction, and bounds the error.
"""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Bools, Floats, Ints
from geonas.base.workers import count_workers, thread_pool
from geonas.compiling.jit import kernel
from geonas.compiling.kernels import compilable
from geonas.problem.formula import cell_score, cell_terms
from geonas.runtime import jumps, spread
from geonas.runtime.cell import Cell
from geonas.runtime.distribution import Survival

_PARTS = 2  # shares for threads; fixed, so that rounding is too

compilable(cell_terms)
compilable(cell_score)


class _Visit(NamedTuple):
    """One mutation and selection: `move()` fills `grids` and returns what it lost."""

    move: Callable[[], float]
    grids: Floats
    stays: Floats  # the share of each state's mass that `move` leaves to it


@lru_cache(maxsize=64)
def survival(cell: Cell, last: bool, digits: int) -> Survival:
    """Follow the chain with cuts that aim to lose about 10^−digits."""
    r, init_max = cell.r, cell.init_max
    drift = (1.3 * digits + 3.1 * math.sqrt(digits * (r + 3))) * max(1, cell.operations) ** 0.2
    cap = max(2 * r, init_max) + math.ceil(drift)
    # A jump is out of reach only if each of 15 operations takes one count the same way.
    too_far = math.fsum(cell.law[jumps.REACH + 1 :]) * 6 * (2 / 9) ** (jumps.REACH + 1)
    short = not cell.is_local and cell.operations <= 1 and too_far < 10.0 ** -(digits + 3)
    levels = _levels(r, last, cap + 1 + (jumps.REACH if short else 2))
    unfinished = (levels >= 0) & (levels < levels.max())
    states = np.argwhere(unfinished[: cap + 1, : cap + 1, : cap + 1])
    places = np.ravel_multi_index(tuple(states.T), levels.shape)
    cube = spread.Cube(len(levels), levels.ravel(), int(not cell.accepts_ties), np.asarray(places))

    mass = np.asarray(((states >= 2) & (states <= init_max + 1)).all(1) / init_max**3)
    alive, lost = [float(mass.sum())], 0.0
    enough = alive[0] * 10.0**-digits
    with thread_pool(count_workers(None)) as (pool, stop):
        if cell.is_local:
            visit = _local(cube, mass, enough)
        elif short:
            visit = _by_jumps(cube, mass, enough, cell.law, pool)
        else:
            visit = _any_law(cube, mass, enough, cell.law, pool, stop)
        while alive[-1] > enough / 10:
            lost += visit.move()
            alive.append(kernel(spread.collect)(visit.grids, cube.places, visit.stays, mass))
    # What lands on an optimum or beyond the cap stays in the grids, as only `places` are emptied.
    beyond = sum(float(grid[unfinished.ravel()].sum()) for grid in visit.grids)
    return Survival(np.array(alive), lost + alive[-1] + beyond)


def _local(cube: spread.Cube, mass: Floats, enough: float) -> _Visit:
    grids, move = np.zeros((1, len(cube.levels))), kernel(spread.one_operation)
    return _Visit(lambda: move(cube, mass, grids[0], enough * 1e-7), grids, np.zeros(len(mass)))


def _by_jumps(
    cube: spread.Cube, mass: Floats, enough: float, law: tuple[float, ...], pool: Executor
) -> _Visit:
    chain, move = jumps.chain_of(cube, law[:25], math.fsum(law[25:])), kernel(jumps.visit)
    grids = np.zeros((2 * _PARTS, len(cube.levels)))
    b = cube.places // cube.side % cube.side
    parts = [np.flatnonzero(b % len(grids) == part) for part in range(len(grids))]

    def move_part(grid: Floats, part: Ints) -> float:
        return move(chain, part, mass, grid, enough * 2e-9)

    return _Visit(lambda: sum(pool.map(move_part, grids, parts)), grids, np.zeros(len(mass)))


def _any_law(
    cube: spread.Cube,
    mass: Floats,
    enough: float,
    law: tuple[float, ...],
    pool: Executor,
    stop: Bools,
) -> _Visit:
    """Whether an offspring is accepted depends on its parent's level, so each spreads alone."""
    tails = np.cumsum([0.0, *law[::-1]])[::-1].copy()
    followed = np.array(law[: np.count_nonzero(tails > enough * 1e-4)])
    level = cube.levels[cube.places]
    order = np.argsort(level, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(level[order])) + 1)
    grids, stays = np.zeros((_PARTS, len(cube.levels))), np.zeros(len(mass))
    spans = np.zeros((_PARTS, 3, 2 * cube.side**2), np.int64)
    scratch = [spread.Scratch(np.zeros((3, len(cube.levels))), own) for own in spans]
    rejections, many = kernel(spread.rejections), kernel(spread.many_operations)

    def prepare(part: int) -> None:
        for states in groups[part::_PARTS]:
            if not stop[0]:
                rejections(cube, states, followed, scratch[part], stays)

    def move(part: int) -> float:
        rest = (mass, followed, tails, enough * 1.5e-8, scratch[part], grids[part])
        return sum(many(cube, states, *rest) for states in groups[part::_PARTS] if not stop[0])

    list(pool.map(prepare, range(_PARTS)))
    return _Visit(lambda: sum(pool.map(move, range(_PARTS))), grids, stays)


def _levels(r: int, last: bool, side: int) -> NDArray[np.int32]:
    """Each state's score as one number. Counts above 2r score as 2r does."""
    table = np.empty((2 * r + 1,) * 3, dtype=np.int32)
    kernel(_score_states, cell_score)(table, r, last)
    table = np.pad(table, (0, side - 1 - len(table)), mode="edge")
    return np.pad(table, (1, 0), constant_values=-1)


def _score_states(table: NDArray[np.int32], r: int, last: bool) -> None:
    for a in range(2 * r + 1):
        for b in range(2 * r + 1):
            for c in range(2 * r + 1):
                triangles, segments = cell_score(a, b, c, r, last)
                table[a, b, c] = triangles * (2 * r + 1) + segments
