"""One cell of (1+1)-ENAS as a Markov chain on (nA, nB, nC), absorbed at the cell's optimum.

A *visit* is a generation that mutates this cell, and selects. Counts drift without bound on
plateaus, and a mutation may have any number of operations, so the chain must be cut short. Whatever
probability that discards is added up as `lost`, never found by subtraction, and bounds the error.
So no cut below can make a result wrong: one that is too coarse shows in `lost`, and one that is too
fine costs time.
"""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from geonas.base.arrays import Bools, Floats, Ints
from geonas.base.workers import count_workers, thread_pool
from geonas.compiling.jit import kernel
from geonas.runtime import jumps, spread
from geonas.runtime.cell import CellChain
from geonas.runtime.cube import Cube, collect, score_levels
from geonas.runtime.distribution import Survival

# The shares into which threads divide a visit. They are fixed, so that the rounding is too.
_JUMP_SHARES = 4
_SPREAD_SHARES = 2

# The least probability that is followed, as a share of all that the chain may lose. Each is about
# 1 / (how often so little is dropped), which is up to states × visits × flows from a state: for one
# operation 10⁵ × 10² × 1, and more flows for longer mutations. The leading digits are empirical.
_LEAST_LOCAL_MASS = 1e-7
_LEAST_SPREAD_FLOW = 1.5e-8
_LEAST_JUMP_FLOW = 2e-9
# Long mutations are dropped in each of a cell's some 10² visits, and so take 1% of the loss.
_LEAST_TAIL = 1e-4


class _Visit(NamedTuple):
    """One mutation and selection of every followed state.

    Attributes:
        move: Adds the survivors' probability to `grids`, and returns the probability that it lost.
        grids: One for each share of the work: [shares, side³].
        kept_shares: The share of each state's mass that stays there without passing the grids.
    """

    move: Callable[[], float]
    grids: Floats
    kept_shares: Floats


@lru_cache(maxsize=64)
def survival(cell: CellChain, is_last: bool, digits: int) -> Survival:
    """How long a cell stays short of its optimum, with cuts that aim to lose 10^−digits.

    Args:
        cell: The chain.
        is_last: Whether it is cell M − 1, which Lemma 3.2 scores differently.
        digits: The precision.
    """
    cap = max(2 * cell.r, cell.init_max) + _drift(cell, digits)
    # Each of up to 10² visits may jump out of reach, and together they get a tenth of the loss.
    jumps_reach = jumps.chance_out_of_reach(cell.law) < 10.0 ** -(digits + 3)
    by_jumps = not cell.is_local and cell.operations <= 1 and jumps_reach
    overshoot = jumps.REACH if by_jumps else 2  # coordinates beyond the cap, where offspring land
    levels = score_levels(cell.r, is_last, side=cap + 1 + overshoot)
    unfinished = (levels >= 0) & (levels < levels.max())
    coordinates = np.argwhere(unfinished[: cap + 1, : cap + 1, : cap + 1])
    cube = Cube(
        side=len(levels),
        levels=levels.ravel(),
        margin=0 if cell.accepts_ties else 1,
        followed=np.asarray(np.ravel_multi_index(tuple(coordinates.T), levels.shape)),
    )

    counts = coordinates - 1
    mass = np.asarray(((counts >= 1) & (counts <= cell.init_max)).all(1) / cell.init_max**3)
    alive = [float(mass.sum())]
    allowed_loss = alive[0] * 10.0**-digits
    lost = 0.0
    with thread_pool(count_workers(None)) as (pool, stop):
        if cell.is_local:
            visit = _local_visit(cube, mass, allowed_loss)
        elif by_jumps:
            visit = _jump_visit(cube, mass, allowed_loss, cell.law, pool)
        else:
            visit = _spread_visit(cube, mass, allowed_loss, cell.law, pool, stop)
        while alive[-1] > allowed_loss / 10:  # stopping takes a tenth of the loss
            lost += visit.move()
            alive.append(kernel(collect)(visit.grids, cube.followed, visit.kept_shares, mass))
    # What lands on an optimum or beyond the cap is never collected, and so is still in the grids.
    beyond_cap = sum(float(grid[unfinished.ravel()].sum()) for grid in visit.grids)
    return Survival(np.array(alive), lost + alive[-1] + beyond_cap)


def _drift(cell: CellChain, digits: int) -> int:
    """How far a count drifts past its useful values, but for a chance of about 10^−digits.

    On a plateau a count is a random walk: an operation moves it up with chance 2/9, and down with
    2/9. After V operations its variance is 4V/9, so by Bernstein's inequality it passes

        a · digits + √(2 · (4V/9) · ln 10 · digits)

    with about that chance. A cell takes V ≈ 4.7(r + 3) operations, which makes the root
    3.1 · √(digits · (r + 3)). The linear term stands for runs that take far longer, and the last
    factor for longer mutations, which move further but finish in fewer visits. V, a = 1.3 and that
    factor's exponent are empirical; the tests check that they keep the loss near its aim.
    """
    single = 1.3 * digits + 3.1 * math.sqrt(digits * (cell.r + 3))
    return math.ceil(single * math.pow(max(1, cell.operations), 0.2))


def _local_visit(cube: Cube, mass: Floats, allowed_loss: float) -> _Visit:
    """The visit for a mutation of exactly one operation."""
    grids = np.zeros((1, len(cube.levels)))
    one_operation = kernel(spread.one_operation)

    def move() -> float:
        return one_operation(cube, mass, grids[0], allowed_loss * _LEAST_LOCAL_MASS)

    return _Visit(move, grids, kept_shares=np.zeros(len(mass)))


def _jump_visit(
    cube: Cube, mass: Floats, allowed_loss: float, law: tuple[float, ...], pool: Executor
) -> _Visit:
    """The visit for mutations that are nearly always short."""
    table = jumps.tabulate(cube, law)
    grids = np.zeros((_JUMP_SHARES, len(cube.levels)))
    b_coordinates = cube.followed // cube.side % cube.side
    shares = [np.flatnonzero(b_coordinates % _JUMP_SHARES == k) for k in range(_JUMP_SHARES)]
    jump = kernel(jumps.jump)

    def move_share(grid: Floats, parents: Ints) -> float:
        return jump(cube, table, parents, mass, grid, allowed_loss * _LEAST_JUMP_FLOW)

    def move() -> float:
        return sum(pool.map(move_share, grids, shares))

    return _Visit(move, grids, kept_shares=np.zeros(len(mass)))


def _spread_visit(
    cube: Cube,
    mass: Floats,
    allowed_loss: float,
    law: tuple[float, ...],
    pool: Executor,
    stop: Bools,
) -> _Visit:
    """The visit for any law. Acceptance depends on the parent's level, so each spreads alone."""
    tails = np.cumsum([0.0, *law[::-1]])[::-1].copy()
    followed_law = np.array(law[: np.count_nonzero(tails > allowed_loss * _LEAST_TAIL)])
    least_flow = allowed_loss * _LEAST_SPREAD_FLOW
    levels = cube.levels[cube.followed]
    order = np.argsort(levels, kind="stable")
    by_level = np.split(order, np.flatnonzero(np.diff(levels[order])) + 1)
    shares = [by_level[k::_SPREAD_SHARES] for k in range(_SPREAD_SHARES)]
    scratches = [spread.new_scratch(cube.side) for _ in shares]
    grids = np.zeros((_SPREAD_SHARES, len(cube.levels)))
    kept_shares = np.zeros(len(mass))
    rejections = kernel(spread.rejections)
    many_operations = kernel(spread.many_operations)

    def find_rejections(share: list[Ints], scratch: spread.Scratch) -> None:
        for parents in share:
            if not stop[0]:
                rejections(cube, parents, followed_law, scratch, kept_shares)

    def move_share(share: list[Ints], scratch: spread.Scratch, grid: Floats) -> float:
        return sum(
            many_operations(cube, parents, mass, followed_law, tails, least_flow, scratch, grid)
            for parents in share
            if not stop[0]
        )

    def move() -> float:
        return sum(pool.map(move_share, shares, scratches, grids))

    list(pool.map(find_rejections, shares, scratches))
    return _Visit(move, grids, kept_shares)
