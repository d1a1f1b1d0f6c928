"""Scoring from tables of what a network's modules output on the probes.

A *seat* is a place where the paper placement may put a block. Each cell has six `ROWS` of seats,
and fills one span of consecutive seats in each. A *link* is a cell together with a face on which
one of its seats fires. Whether a face is right depends only on its *pattern*: which of its links
have a block that fires.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from geonas.base.arrays import Bools, Ints
from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, subroutine, zeros
from geonas.network.placement import ROWS, paper_seats
from geonas.problem.disk import Problem
from geonas.search.candidate import Candidate
from geonas.search.individuals import counts_of, set_counts
from geonas.search.scores import pack

compilable(paper_seats)

_ROWS = len(ROWS)
# Rows whose lengths are the numbers of a class's lone segments, sectors and lone triangles.
_SEGMENT_ROW = ROWS.index(("A", "segments"))
_SECTOR_ROW = ROWS.index(("B", "sectors"))
_TRIANGLE_ROW = ROWS.index(("C", "triangles"))


class Tables(NamedTuple):
    """What was read off the network of one problem. Seats and links are numbered across all cells.

    Attributes:
        row_start: the first seat of each row of each cell, and then the number of seats.
        seat_start: seat s fires on the links `seat_links[seat_start[s]:seat_start[s + 1]]`.
        seat_links: see `seat_start`.
        link_face: the face of each link.
        link_bit: each link's bit in the pattern of its face.
        near_start: cell k shares faces with the cells `near[near_start[k]:near_start[k + 1]]`.
        near: see `near_start`.
        right: for each face, and then each of its patterns, whether the face gets its own class.
        entry: where each face's patterns begin in `right`.
    """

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
@dataclass
class TableScorer:
    """Holds one architecture and its score, and changes both by filling and clearing seats.

    The fields from `row_start` to `near` are those of `Tables`.

    Attributes:
        total: the packed score of the architecture held.
        points: the validation set or `NoPoints`, which is told of each face that may have flipped.
        worth: as `Tables.right`, with what the face adds to the packed score in place of True.
        entry: the place in `worth` of each face's present pattern.
        cover: how many blocks fire on each link.
        counts: the architecture held, laid flat.
        spans: for each row of each cell, the first filled seat and the one after the last.
    """

    total: int
    points: Any
    row_start: Vector
    seat_start: Vector
    seat_links: Vector
    link_face: Vector
    link_bit: Vector
    near_start: Vector
    near: Vector
    worth: Vector
    entry: Vector
    cover: Vector
    counts: Vector
    spans: Vector

    def put(self, cell: int, a: int, b: int, c: int) -> None:
        """Give one cell of the architecture held these counts."""
        held = self.counts
        gene = (3 * cell) & NONNEGATIVE
        if (held[gene] ^ a) | (held[gene + 1] ^ b) | (held[gene + 2] ^ c):  # any of them differs
            self._reseat(cell, a, b, c)

    @subroutine
    def _reseat(self, cell: int, a: int, b: int, c: int) -> None:
        set_counts(self.counts, cell, a, b, c)
        starts = self.row_start
        row = (_ROWS * cell) & NONNEGATIVE
        segments = starts[row + _SEGMENT_ROW + 1] - starts[row + _SEGMENT_ROW]
        sectors = starts[row + _SECTOR_ROW + 1] - starts[row + _SECTOR_ROW]
        triangles = starts[row + _TRIANGLE_ROW + 1] - starts[row + _TRIANGLE_ROW]
        spans = self.spans
        for first, end in paper_seats(a, b, c, sectors, triangles, segments):
            old_first = spans[2 * row]
            old_end = spans[2 * row + 1]
            if first != old_first or end != old_end:
                if first < end or old_first < old_end:  # else an empty span has only shifted
                    base = starts[row]
                    if end != old_end:
                        self.move_edge(base + old_end, base + end, 1)
                    if first != old_first:
                        self.move_edge(base + old_first, base + first, -1)
                spans[2 * row] = first
                spans[2 * row + 1] = end
            row += 1

    def move_edge(self, old: int, new: int, sign: int) -> None:
        """Move the upper (sign 1) or the lower (sign −1) edge of a span of filled seats."""
        change = sign if new > old else -sign
        for firing in range(self.seat_start[min(old, new)], self.seat_start[max(old, new)]):
            link = self.seat_links[firing & NONNEGATIVE] & NONNEGATIVE
            covered = self.cover[link]
            self.cover[link] = covered + change
            switched = (covered + change > 0) - (covered > 0)  # the cell's OR neuron, on this face
            face = self.link_face[link] & NONNEGATIVE
            old_entry = self.entry[face]
            new_entry = old_entry + switched * self.link_bit[link]
            self.entry[face] = new_entry
            gain = self.worth[new_entry] - self.worth[old_entry]
            self.total += gain
            self.points.flip(face, gain)

    @subroutine
    def gain(self, x: Candidate) -> int:
        """The offspring's packed score less its parent's, whatever architecture is held.

        That depends only on the changed cells and on those that share a face with them. So these
        alone are made the parent's, and then the offspring's.
        """
        changed = x.changed
        for entry in range(changed):
            cell = x.logged(entry)[0]
            for place in range(self.near_start[cell], self.near_start[cell + 1]):
                neighbour = self.near[place]
                a, b, c = counts_of(x.genes, neighbour)
                self.put(neighbour, a, b, c)
        for entry in range(changed):
            cell, a, b, c = x.logged(entry)
            self.put(cell, a, b, c)
        as_parent = self.total
        for entry in range(changed):
            cell = x.logged(entry)[0]
            a, b, c = counts_of(x.genes, cell)
            self.put(cell, a, b, c)
        return int(self.total - as_parent)


def table_scorer(problem: Problem, tables: Tables, points: Any) -> TableScorer:
    """A scorer that holds the architecture with no blocks."""
    cells = problem.classes - 1
    of_triangle = np.arange(len(tables.right)) < tables.entry[problem.n]  # triangles come first
    worth = tables.right * np.where(of_triangle, pack(problem, (1, 0)), pack(problem, (0, 1)))
    return TableScorer(
        total=int(worth[tables.entry].sum()),
        points=points,
        row_start=tables.row_start,
        seat_start=tables.seat_start,
        seat_links=tables.seat_links,
        link_face=tables.link_face,
        link_bit=tables.link_bit,
        near_start=tables.near_start,
        near=tables.near,
        worth=worth,
        entry=tables.entry,
        cover=np.zeros_like(tables.link_face),
        counts=zeros(3 * cells),
        spans=zeros(2 * _ROWS * cells),
    )
