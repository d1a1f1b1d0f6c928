"""Compiled code that moves a cell's probability by the operations of Definition 2.1.

An operation adds or deletes a block of one type with chance 1/9 each, and turns a block of one type
into a given other with chance 1/18. On the cube these are twelve steps. A *row* of the cube is the
line of states that share nA and nB.

Indices are cast to `uint64`, which spares Numba's test for a negative one. At r = 4, the chains of
`global` and `global:3` take 1.8 times as long without that. An unsigned counter is cast back to
`int64` before any arithmetic, as the sum of a signed and an unsigned integer is a float in NumPy.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from geonas.base.arrays import Floats, Ints
from geonas.compiling.kernels import compilable
from geonas.runtime.cube import Cube

_IDLE = 2 / 9  # the chance to delete or modify a type, which does nothing if its count is 0


class SparseGrid(NamedTuple):
    """A value for each state of the cube, which is 0 outside one span in each row.

    Attributes:
        values: [side³].
        starts: The first coordinate of each row's span, or `side` if it is empty: [side²].
        ends: The coordinate after its last, or 0 if it is empty: [side²].
    """

    values: Floats
    starts: Ints
    ends: Ints


class Scratch(NamedTuple):
    """One thread's memory, which is empty between calls.

    Attributes:
        before: The probability of each state before an operation.
        after: That after it.
        landed: The probability that a whole mutation ends on each state.
    """

    before: SparseGrid
    after: SparseGrid
    landed: SparseGrid


class _Box(NamedTuple):
    """The rows in use: those with coordinates a and b within these bounds, inclusive."""

    a_low: int
    a_high: int
    b_low: int
    b_high: int


def new_scratch(side: int) -> Scratch:
    """Empty memory for a cube with this side."""
    grids = (
        SparseGrid(np.zeros(side**3), np.full(side**2, side), np.zeros(side**2, np.int64))
        for _ in Scratch._fields
    )
    return Scratch(*grids)


def one_operation(cube: Cube, mass: Floats, grid: Floats, least_mass: float) -> float:
    """Mutate by one operation and select, adding the survivors' probability to `grid`.

    Returns:
        The probability that was dropped: that of the states with at most `least_mass`.
    """
    side, levels, margin, followed = cube
    plane = side * side
    lost = 0.0
    for i in range(len(followed)):
        parent = followed[i]
        held = mass[i]
        if held <= least_mass:
            lost += held
            continue
        needed = levels[uint64(parent)] + margin
        rejected = 0.0
        for k, step in enumerate((1, side, plane, side - 1, plane - 1, plane - side)):
            flow = held / 9 if k < 3 else held / 18  # the first three add or delete; others modify
            for offspring in (parent + step, parent - step):
                accepted = flow * (levels[uint64(offspring)] >= needed)
                grid[uint64(offspring)] += accepted
                rejected += flow - accepted
        grid[uint64(parent)] += rejected
    return lost


def many_operations(
    cube: Cube,
    parents: Ints,
    mass: Floats,
    law: Floats,
    tails: Floats,
    least_flow: float,
    scratch: Scratch,
    grid: Floats,
) -> float:
    """Mutate some states by any number of operations, and add the accepted offspring to `grid`.

    Args:
        cube: The states.
        parents: Indices into `mass`, of states that share a level, and so a rule of acceptance.
        mass: The probability of each followed state.
        law: The chance of k operations, for as many k as are followed.
        tails: The chance of k or more, up to k = len(law), so with one more entry than `law`.
        least_flow: Probability up to this is dropped.
        scratch: This thread's memory.
        grid: The probability of each state after the visit: [side³].

    Returns:
        The probability that was dropped: small flows, those that reach the cap, and mutations
        longer than `law`.
    """
    side = cube.side
    before, after, landed = scratch
    box = _Box(side, 0, side, 0)
    lost = 0.0
    for i in parents:
        if mass[i] <= least_flow:
            lost += mass[i]
            continue
        lost += mass[i] * tails[len(law)]
        row, c = divmod(cube.followed[i], side)
        _put(before, side, row, c, mass[i])
        _put(landed, side, row, c, mass[i] * law[0])
        box = _including(box, row // side, row % side)
    for k in range(1, len(law)):
        negligible = least_flow / max(tails[k + 1], least_flow)  # as few mutations go on from here
        box, capped, pruned = _operate_on_box(before, after, landed, side, box, law[k], negligible)
        lost += capped * tails[k] + pruned * tails[k + 1]
        before, after = after, before
    needed = cube.levels[cube.followed[parents[0]]] + cube.margin
    _add_accepted(landed, cube, box, needed, grid)
    _clear_box(landed, side, box)
    _clear_box(before, side, box)
    return lost


@compilable
def _operate_on_box(
    before: SparseGrid,
    after: SparseGrid,
    landed: SparseGrid,
    side: int,
    box: _Box,
    last_chance: float,
    negligible: float,
) -> tuple[_Box, float, float]:
    """Move all of `before` into `after` by one operation. With `last_chance` it lands there.

    Returns:
        The grown box, the probability that went beyond the cap, and that of the `negligible`
        values which were cut from the ends of the rows.
    """
    edge = side - 2  # the first coordinate beyond the cap
    grown = box
    capped = 0.0
    pruned = 0.0
    for a in range(max(1, box.a_low - 1), min(box.a_high + 1, edge) + 1):
        for b in range(max(1, box.b_low - 1), min(box.b_high + 1, edge) + 1):
            row = a * side + b
            start, end = _span_around(before, side, row)
            if end == 0:
                continue
            start = max(start - 1, 1)
            end += 1
            _operate_on_row(before, after, landed, side, a, b, start, end, last_chance)
            grown = _including(grown, a, b)
            capped_end = edge if max(a, b) < edge else start
            while end > capped_end:
                end -= 1
                capped += _take(after, row * side + end)
            pruned += _keep_span(after, side, row, start, end, negligible)
    _clear_box(before, side, box)
    return grown, capped, pruned


@compilable
def _keep_span(
    grid: SparseGrid, side: int, row: int, start: int, end: int, negligible: float
) -> float:
    """Record a row's span, less the negligible values at its ends. Return the sum of those."""
    origin = row * side
    pruned = 0.0
    while end > start and grid.values[uint64(origin + end - 1)] <= negligible:
        end -= 1
        pruned += _take(grid, origin + end)
    while start < end and grid.values[uint64(origin + start)] <= negligible:
        pruned += _take(grid, origin + start)
        start += 1
    if start < end:
        _widen(grid, row, start, end)
    return pruned


@compilable
def _add_accepted(landed: SparseGrid, cube: Cube, box: _Box, needed: int, grid: Floats) -> None:
    """Add to `grid` the probability that landed on states of at least the `needed` level."""
    side = cube.side
    for a in range(box.a_low, box.a_high + 1):
        for row in range(a * side + box.b_low, a * side + box.b_high + 1):
            first = uint64(row * side + landed.starts[uint64(row)])
            for index in range(first, uint64(row * side + landed.ends[uint64(row)])):
                grid[index] += landed.values[index] * (cube.levels[index] >= needed)


def rejections(cube: Cube, parents: Ints, law: Floats, scratch: Scratch, chances: Floats) -> None:
    """Write into `chances` how likely an offspring of each parent is to be rejected.

    With Q the matrix of one operation, that is Σ law[k] · Qᵏ · [rejected]. Horner's rule sums it
    from the highest k down, in a box that shrinks onto the parents. They share a level.
    """
    side, levels, margin, followed = cube
    before = scratch.before.values
    after = scratch.after.values
    needed = levels[followed[parents[0]]] + margin
    box = _Box(side, 0, side, 0)
    c_low = side
    c_high = 0
    for i in parents:
        row, c = divmod(followed[i], side)
        box = _including(box, row // side, row % side)
        c_low = min(c_low, c)
        c_high = max(c_high, c)
    most = len(law) - 1
    for k in range(most, -1, -1):
        start, end = _within_reach(c_low, c_high, k, side)
        for a in range(*_within_reach(box.a_low, box.a_high, k, side)):
            for b in range(*_within_reach(box.b_low, box.b_high, k, side)):
                origin = (a * side + b) * side
                idle = _idle_chance(a, b)
                chance = law[k]
                for j in range(uint64(end - start)):
                    state = origin + start + int(np.int64(j))
                    rejected = chance * (levels[uint64(state)] < needed)
                    after[uint64(state)] = _operated(before, side, state, idle) + rejected
                if start == 1:  # nC = 0
                    after[origin + 1] += before[origin + 1] * _IDLE
        before, after = after, before
    for i in parents:
        chances[i] = before[followed[i]]
    start, end = _within_reach(c_low, c_high, most, side)
    for a in range(*_within_reach(box.a_low, box.a_high, most, side)):
        for b in range(*_within_reach(box.b_low, box.b_high, most, side)):
            origin = (a * side + b) * side
            before[origin + start : origin + end] = 0.0
            after[origin + start : origin + end] = 0.0


@compilable
def _within_reach(low: int, high: int, operations: int, side: int) -> tuple[int, int]:
    """The range of coordinates below the cap that so many operations reach from low..high."""
    return max(1, low - operations), min(side - 2, high + operations + 1)


@compilable
def _operate_on_row(
    before: SparseGrid,
    after: SparseGrid,
    landed: SparseGrid,
    side: int,
    a: int,
    b: int,
    start: int,
    end: int,
    last_chance: float,
) -> None:
    """Fill a span of a row of `after`. With `last_chance` the mutation ends there, in `landed`."""
    row = a * side + b
    origin = row * side
    idle = _idle_chance(a, b)
    for j in range(uint64(end - start)):
        state = origin + start + int(np.int64(j))
        value = _operated(before.values, side, state, idle)
        after.values[uint64(state)] = value
        landed.values[uint64(state)] += last_chance * value
    if start == 1:  # nC = 0
        unmoved = before.values[uint64(origin + 1)] * _IDLE
        after.values[uint64(origin + 1)] += unmoved
        landed.values[uint64(origin + 1)] += unmoved * last_chance
    _widen(landed, row, start, end)


@compilable
def _operated(values: Floats, side: int, state: int, idle: float) -> float:
    """A state's value after one operation. Its matrix is symmetric, so this also looks backward."""
    plane = side * side
    resized = _both_ways(values, state, 1) + _both_ways(values, state, side)
    resized += _both_ways(values, state, plane)
    modified = _both_ways(values, state, side - 1) + _both_ways(values, state, plane - 1)
    modified += _both_ways(values, state, plane - side)
    return float(resized * (1 / 9) + modified * (1 / 18) + idle * values[uint64(state)])


@compilable
def _both_ways(values: Floats, state: int, step: int) -> float:
    return float(values[uint64(state - step)] + values[uint64(state + step)])


@compilable
def _idle_chance(a: int, b: int) -> float:
    """The chance that an operation does nothing because nA or nB is 0, given their coordinates."""
    return ((a == 1) + (b == 1)) * _IDLE


@compilable
def _span_around(grid: SparseGrid, side: int, row: int) -> tuple[int, int]:
    """The span that covers those of a row and of the six rows one operation away."""
    start = side
    end = 0
    for step in (0, 1, -1, side, -side, side - 1, 1 - side):
        start = min(start, grid.starts[uint64(row + step)])
        end = max(end, grid.ends[uint64(row + step)])
    return start, end


@compilable
def _widen(grid: SparseGrid, row: int, start: int, end: int) -> None:
    """Make a row's span cover these coordinates too."""
    grid.starts[uint64(row)] = min(start, grid.starts[uint64(row)])
    grid.ends[uint64(row)] = max(end, grid.ends[uint64(row)])


@compilable
def _put(grid: SparseGrid, side: int, row: int, c: int, value: float) -> None:
    """Set the value of the state with the coordinate `c` in a row."""
    grid.values[row * side + c] = value
    _widen(grid, row, c, c + 1)


@compilable
def _clear_box(grid: SparseGrid, side: int, box: _Box) -> None:
    """Empty every row of a box."""
    for a in range(box.a_low, box.a_high + 1):
        for row in range(a * side + box.b_low, a * side + box.b_high + 1):
            end = grid.ends[uint64(row)]
            if end == 0:
                continue
            first = uint64(row * side + grid.starts[uint64(row)])
            for state in range(first, uint64(row * side + end)):
                grid.values[state] = 0.0
            grid.starts[uint64(row)] = side
            grid.ends[uint64(row)] = 0


@compilable
def _take(grid: SparseGrid, state: int) -> float:
    """Remove a state's value, and return it."""
    value = float(grid.values[uint64(state)])
    grid.values[uint64(state)] = 0.0
    return value


@compilable
def _including(box: _Box, a: int, b: int) -> _Box:
    return _Box(min(box.a_low, a), max(box.a_high, a), min(box.b_low, b), max(box.b_high, b))
