"""Cells that last from one redraw to the next, since an edit seldom changes more than one."""

from collections import Counter, deque
from functools import lru_cache
from itertools import islice

import torch
from torch import Tensor

from geonas.network.layers import Cell
from geonas.network.placement import KINDS, Block, paper_cell
from geonas.problem.disk import Problem
from geonas.problem.notation import Counts


class _RememberingCell(Cell):
    """A cell that is never edited, and so need not run twice on the same probes or samples.

    It remembers around the call, and keeps `forward`, so its weights still describe it.
    """

    def __init__(self, blocks: list[Block], n: int) -> None:
        super().__init__(blocks, n)
        self._seen: deque[tuple[Tensor, Tensor]] = deque(maxlen=4)

    def __call__(self, points: Tensor) -> Tensor:
        for known, remembered in tuple(self._seen):
            if torch.equal(known, points):
                return remembered
        fired: Tensor = super().__call__(points)
        if len(points) > 1:  # a traced point would push the others out
            self._seen.append((points, fired))
        return fired


@lru_cache(maxsize=256)
def placed_cell(
    problem: Problem, number: int, counts: Counts, angles: tuple[float | None, ...] | None = None
) -> Cell:
    """A cell, from 1, under the paper placement or else with its blocks at `angles`.

    Blocks whose angle is None take the paper's seats that the others leave free.
    """
    seats = paper_cell(problem, number, counts)
    if angles is None:
        return _RememberingCell(seats, problem.n)
    blocks = []
    remaining = iter(angles)
    for kind, count in zip(KINDS, counts, strict=True):
        row = list(islice(remaining, count))
        taken = Counter(angle for angle in row if angle is not None)
        free = (Counter(seat.angle for seat in seats if seat.type == kind) - taken).elements()
        filled = (next(free, None) if angle is None else angle for angle in row)
        blocks += [Block(kind, angle) for angle in filled if angle is not None]
    return _RememberingCell(blocks, problem.n)
