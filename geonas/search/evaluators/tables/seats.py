"""Scoring from tables of what a network's modules output on the probes.

A *seat* is a place where the paper placement may put a block, and a *link* is a cell together with
a face on which one of its seats fires.
"""

from typing import Any, NamedTuple

import numpy as np

from geonas.base.arrays import Bools, Ints
from geonas.compiling.kernels import Vector, compilable, zeros
from geonas.network.placement import paper_seats
from geonas.problem.disk import Problem
from geonas.search.offspring import CHANGED, Offspring, counts_of, logged

compilable(paper_seats)


class Tables(NamedTuple):
    """The fixed part of a `TableScorer`, whose fields these are; `right` becomes its `worth`."""

    row_start: Ints
    seat_start: Ints
    seat_links: Ints
    link_face: Ints
    link_bit: Ints
    near_start: Ints
    near: Ints
    right: Bools
    entry: Ints


@compilable
class TableScorer(NamedTuple):
    """Seats and unseats the blocks that differ."""

    total: Vector
    points: Any
    row_start: Vector  # the first seat of each row of each cell
    seat_start: Vector  # seat s fires on the links seat_links[seat_start[s]:seat_start[s + 1]]
    seat_links: Vector
    link_face: Vector
    link_bit: Vector  # which of the face's links it is, as a power of two
    near_start: Vector  # cell k shares faces with near[near_start[k]:near_start[k + 1]]
    near: Vector
    worth: Vector  # for each face and each pattern of its links: its packed score if right, else 0
    entry: Vector  # each face's current place in `worth`
    cover: Vector  # how many blocks now fire on each link
    counts: Vector  # the architecture now held, laid flat
    spans: Vector  # the seats now filled: first and last, for each row of each cell

    def put(self, cell: int, a: int, b: int, c: int) -> None:
        held, k = self.counts, 3 * cell
        if (held[k] ^ a) | (held[k + 1] ^ b) | (held[k + 2] ^ c) == 0:
            return
        held[k], held[k + 1], held[k + 2] = a, b, c
        row, starts, spans = 6 * cell, self.row_start, self.spans
        segments, sectors = starts[row + 1] - starts[row], starts[row + 2] - starts[row + 1]
        triangles = starts[row + 4] - starts[row + 3]
        for first, last in paper_seats(a, b, c, sectors, triangles, segments):
            old_first, old_last = spans[2 * row], spans[2 * row + 1]
            if first != old_first or last != old_last:
                if first < last or old_first < old_last:
                    base = starts[row]
                    if last != old_last:
                        self.move_end(base + old_last, base + last, 1)
                    if first != old_first:
                        self.move_end(base + old_first, base + first, -1)
                spans[2 * row], spans[2 * row + 1] = first, last
            row += 1

    def move_end(self, old: int, new: int, sign: int) -> None:
        """Move the upper (sign 1) or the lower (sign −1) end of a span of filled seats."""
        change = sign if new > old else -sign
        for k in range(self.seat_start[min(old, new)], self.seat_start[max(old, new)]):
            link = self.seat_links[k]
            before = self.cover[link]
            self.cover[link] = before + change
            flipped = (before + change > 0) - (before > 0)  # the cell's OR neuron, on this face
            face = self.link_face[link]
            was = self.entry[face]
            self.entry[face] = now = was + flipped * self.link_bit[link]
            gain = self.worth[now] - self.worth[was]
            self.total[0] += gain
            self.points.flip(face, gain)

    def gain(self, x: Offspring) -> int:
        """Only cells that share a face with a changed one can affect what the change is worth."""
        changed, before = x.status[CHANGED], 0
        for stage in range(3):  # the neighbours, the old counts, the new ones
            before = self.total[0]
            for entry in range(changed):
                own, a, b, c = logged(x, entry)
                first, last = self.near_start[own], self.near_start[own + 1]
                for k in range(first, last if stage == 0 else first + 1):
                    cell = self.near[k] if stage == 0 else own
                    if stage != 1:
                        a, b, c = counts_of(x.genes, cell)
                    self.put(cell, a, b, c)
        return int(self.total[0] - before)


def table_scorer(problem: Problem, tables: Tables, points: Any) -> TableScorer:
    """A scorer that holds the architecture with no blocks."""
    in_triangle = np.arange(len(tables.right)) < tables.entry[problem.n]
    worth, cells = tables.right * np.where(in_triangle, problem.n + 1, 1), problem.classes - 1
    state = (tables.entry, np.zeros_like(tables.link_face), zeros(3 * cells), zeros(12 * cells))
    return TableScorer(np.array([worth[tables.entry].sum()]), points, *tables[:7], worth, *state)
