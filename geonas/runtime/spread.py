"""Kernels that move a cell's probability by Definition 2.1, on a flattened cube of counts.

A count v stands at the coordinate v + 1. Coordinate 0 stays empty, and so does the last, so that a
step needs no test for the edge. Indices are unsigned, since Numba then does not check their sign.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as u
from numpy.typing import NDArray

from geonas.base.arrays import Floats, Ints
from geonas.compiling.kernels import compilable

_IDLE = 2 / 9  # the share of operations that do nothing, for each count that is 0


class Cube(NamedTuple):
    """The states of a cell."""

    side: int
    levels: NDArray[np.int32]  # each one's score; −1 where a count would be negative
    margin: int  # how many levels an offspring must be above its parent
    places: Ints  # those that are followed: short of the optimum, and within the cap


class Scratch(NamedTuple):
    """One thread's memory, which is empty between calls."""

    values: Floats  # [3, side³]: before an operation, after it, and where mutations have ended
    spans: Ints  # [3, 2 · side²]: each of their rows is in use from side − spans[0] to spans[1]


def one_operation(cube: Cube, mass: Floats, grid: Floats, least: float) -> float:
    """Mutate by one operation and select, into `grid`. Returns what was too little to follow."""
    side, levels, margin, places = cube
    plane, lost = side * side, 0.0
    for i in range(len(places)):
        here, held, stays = places[i], mass[i], 0.0
        if held <= least:
            lost += held
            continue
        needed = levels[u(here)] + margin
        for k, step in enumerate((1, side, plane, side - 1, plane - 1, plane - side)):
            flow = held / 9 if k < 3 else held / 18  # add or delete; modify
            for there in (here + step, here - step):
                accepted = flow * (levels[u(there)] >= needed)
                grid[u(there)] += accepted
                stays += flow - accepted
        grid[u(here)] += stays
    return lost


@compilable
def _operated(before: Floats, side: int, p: int, stays: float) -> float:
    """A state's value after one operation. Its matrix is symmetric, so this also looks backward."""
    plane = side * side
    resized = before[u(p - 1)] + before[u(p + 1)] + (before[u(p - side)] + before[u(p + side)])
    resized += before[u(p - plane)] + before[u(p + plane)]
    modified = before[u(p - side + 1)] + before[u(p + side - 1)]
    modified += before[u(p - plane + 1)] + before[u(p + plane - 1)]
    modified += before[u(p - plane + side)] + before[u(p + plane - side)]
    return float(resized * (1 / 9) + modified * (1 / 18) + stays * before[u(p)])


@compilable
def _span(spans: Ints, side: int, row: int) -> tuple[int, int]:
    return side - spans[u(2 * row)], spans[u(2 * row + 1)]


@compilable
def _widen(spans: Ints, side: int, row: int, low: int, high: int) -> None:
    was = _span(spans, side, row)
    spans[u(2 * row)], spans[u(2 * row + 1)] = side - min(low, was[0]), max(high, was[1])


@compilable
def _clear(values: Floats, spans: Ints, side: int, row: int) -> None:
    low, high = _span(spans, side, row)
    if high:
        for p in range(u(row * side + low), u(row * side + high)):
            values[p] = 0.0
        spans[u(2 * row)] = spans[u(2 * row + 1)] = 0


def many_operations(
    cube: Cube,
    states: Ints,
    mass: Floats,
    law: Floats,
    tails: Floats,
    least: float,
    scratch: Scratch,
    grid: Floats,
) -> float:
    """Add to `grid` the accepted offspring of these states, which share a level.

    `law[k]` is the chance of k operations, and `tails[k]` that of k or more. Returns what was lost:
    flows up to `least`, those that touch the cap, and mutations longer than `law`.
    """
    side, levels, margin, places = cube
    now, after, landed = scratch.values[0], scratch.values[1], scratch.values[2]
    spans, next_spans, landed_spans = scratch.spans[0], scratch.spans[1], scratch.spans[2]
    cap, lost = side - 2, 0.0
    a_low = b_low = side
    a_high = b_high = 0
    for i in states:
        lost += mass[i] * (tails[len(law)] if mass[i] > least else 1.0)
        if mass[i] > least:
            row, c = divmod(places[i], side)
            now[places[i]], landed[places[i]] = mass[i], mass[i] * law[0]
            _widen(spans, side, row, c, c + 1)
            _widen(landed_spans, side, row, c, c + 1)
            a_low, a_high = min(a_low, row // side), max(a_high, row // side)
            b_low, b_high = min(b_low, row % side), max(b_high, row % side)
    for k in range(1, len(law)):
        rows_a = range(max(1, a_low - 1), min(a_high + 1, cap) + 1)
        rows_b = range(max(1, b_low - 1), min(b_high + 1, cap) + 1)
        chance, small, dropped = law[k], least / max(tails[k + 1], least), 0.0
        for a in rows_a:
            for b in rows_b:
                row, low, high = a * side + b, side, 0
                for near in (0, 1, -1, side, -side, side - 1, 1 - side):
                    span = _span(spans, side, row + near)
                    low, high = min(low, span[0]), max(high, span[1])
                if high == 0:
                    continue
                low, high = max(low - 1, 1), high + 1
                start, stays = row * side, ((a == 1) + (b == 1)) * _IDLE
                whole_vectors = min((high - low + 3) & -4, cap + 1 - low)  # the extra values are 0
                for j in range(u(whole_vectors)):
                    p = start + low + int(np.int64(j))
                    after[u(p)] = value = _operated(now, side, p, stays)
                    landed[u(p)] += chance * value
                if low == 1:
                    after[u(start + 1)] += now[u(start + 1)] * _IDLE
                    landed[u(start + 1)] += now[u(start + 1)] * _IDLE * chance
                _widen(landed_spans, side, row, low, high)
                a_low, a_high = min(a_low, a), max(a_high, a)
                b_low, b_high = min(b_low, b), max(b_high, b)
                while high > (cap if max(a, b) < cap else low):
                    high -= 1
                    lost, after[u(start + high)] = lost + after[u(start + high)] * tails[k], 0.0
                while high > low and after[u(start + high - 1)] <= small:
                    high -= 1
                    dropped, after[u(start + high)] = dropped + after[u(start + high)], 0.0
                while low < high and after[u(start + low)] <= small:
                    dropped, after[u(start + low)] = dropped + after[u(start + low)], 0.0
                    low += 1
                if low < high:
                    _widen(next_spans, side, row, low, high)
        for a in rows_a:
            for b in rows_b:
                _clear(now, spans, side, a * side + b)
        lost += dropped * tails[k + 1]
        now, after, spans, next_spans = after, now, next_spans, spans
    needed = levels[places[states[0]]] + margin
    for a in range(a_low, a_high + 1):
        for row in range(a * side + b_low, a * side + b_high + 1):
            low, high = _span(landed_spans, side, row)
            for p in range(u(row * side + low), u(row * side + high)):
                grid[p] += landed[p] * (levels[p] >= needed)
            _clear(landed, landed_spans, side, row)
            _clear(now, spans, side, row)
    return lost


def rejections(cube: Cube, states: Ints, law: Floats, scratch: Scratch, chances: Floats) -> None:
    """Write into `chances` how likely each of these states, which share a level, is to stay.

    It is Σ law[k] · Qᵏ · [rejected] by Horner's rule, in a box that shrinks onto the states.
    """
    side, levels, margin, places = cube
    before, after, needed = scratch.values[0], scratch.values[1], levels[places[states[0]]] + margin
    a_low = b_low = c_low = side
    a_high = b_high = c_high = 0
    for i in states:
        a, b, c = places[i] // (side * side), places[i] // side % side, places[i] % side
        a_low, b_low, c_low = min(a_low, a), min(b_low, b), min(c_low, c)
        a_high, b_high, c_high = max(a_high, a), max(b_high, b), max(c_high, c)
    cap, most = side - 2, len(law) - 1
    for turn in range(most, -2, -1):
        k = most if turn < 0 else turn  # the last turn empties the largest box
        low, high = max(1, c_low - k), min(cap, c_high + k + 1)
        for a in range(max(1, a_low - k), min(cap, a_high + k + 1)):
            for row in range(a * side + max(1, b_low - k), a * side + min(cap, b_high + k + 1)):
                if turn < 0:
                    before[row * side + low : row * side + high] = 0.0
                    after[row * side + low : row * side + high] = 0.0
                    continue
                chance, start = law[k], row * side
                stays = ((a == 1) + (row == a * side + 1)) * _IDLE
                for j in range(u(high - low)):
                    p = start + low + int(np.int64(j))
                    after[u(p)] = _operated(before, side, p, stays) + chance * (
                        levels[u(p)] < needed
                    )
                if low == 1:
                    after[start + 1] += before[start + 1] * _IDLE
        before, after = after, before
        if turn == 0:
            for i in states:
                chances[i] = before[places[i]]


def collect(grids: Floats, places: Ints, stays: Floats, mass: Floats) -> float:
    """Give `mass` what stays and what lies on `places` in the grids, and return its sum."""
    alive = 0.0
    for i in range(len(places)):
        mass[i] *= stays[i]
        for part in range(len(grids)):
            mass[i] += grids[part, places[i]]
            grids[part, places[i]] = 0.0
        alive += mass[i]
    return alive
