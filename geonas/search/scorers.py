"""Incremental scoring, as rules for both loops.

A scorer holds one architecture and its score. Putting new counts into a cell redoes that cell's
share only. Scores are packed as triangles · (n + 1) + segments, which orders them like the pair.
"""

from typing import NamedTuple

from geonas.network.placement import paper_seats
from geonas.problem.disk import Score
from geonas.problem.formula import cell_score
from geonas.problem.mcc import Mcc
from geonas.search.stream import Vector


def pack(problem: Mcc, score: tuple[int, int]) -> int:
    """A score as one integer."""
    return score[0] * (problem.n + 1) + score[1]


def unpack(problem: Mcc, packed: int) -> Score:
    """The pair behind a packed score."""
    return Score(*divmod(packed, problem.n + 1))


class FormulaScorer(NamedTuple):
    """Lemma 3.2, cell by cell."""

    total: Vector  # one packed score
    r: int
    weight: int  # of a triangle
    parts: Vector  # what each cell adds


def formula_scorer(problem: Mcc) -> FormulaScorer:
    """A scorer that holds the architecture with no blocks."""
    empty = pack(problem, (2 * problem.r, 2 * problem.r))
    return FormulaScorer([empty], problem.r, problem.n + 1, [0] * (problem.classes - 1))


def formula_part(scorer: FormulaScorer, cell: int, a: int, b: int, c: int) -> int:
    """What a cell with these counts would add to the packed score."""
    triangles, segments = cell_score(a, b, c, scorer.r, cell == len(scorer.parts) - 1)
    return triangles * scorer.weight + segments


def put_formula_cell(scorer: FormulaScorer, cell: int, a: int, b: int, c: int) -> None:
    """Give one cell new counts."""
    part = formula_part(scorer, cell, a, b, c)
    scorer.total[0] += part - scorer.parts[cell]
    scorer.parts[cell] = part


class NetworkScorer(NamedTuple):
    """A real network, through tables of what its modules output on the probes.

    A *seat* is a place where the paper placement may put a block, and a *link* is a cell together
    with a face on which one of its seats fires.
    """

    total: Vector  # one packed score
    r: int
    seat_start: Vector  # seat s fires on the links seat_links[seat_start[s]:seat_start[s + 1]]
    seat_links: Vector
    link_face: Vector
    link_bit: Vector  # which of the face's links it is, as a power of two
    worth: Vector  # for each face and each pattern of its links: its packed score if right, else 0
    entry: Vector  # each face's current place in `worth`
    cover: Vector  # how many blocks now fire on each link
    counts: Vector  # the architecture now held, laid flat
    spans: Vector  # the seats now filled: first and last, for each row of each cell


def put_network_cell(scorer: NetworkScorer, cell: int, a: int, b: int, c: int) -> None:
    """Give one cell new counts, by seating and unseating the blocks that differ."""
    held, k = scorer.counts, 3 * cell
    if (held[k] ^ a) | (held[k + 1] ^ b) | (held[k + 2] ^ c) == 0:
        return
    held[k], held[k + 1], held[k + 2] = a, b, c
    row = 6 * cell
    for first, last in paper_seats(a, b, c, scorer.r, scorer.r, scorer.r):
        old_first, old_last = scorer.spans[2 * row], scorer.spans[2 * row + 1]
        if first < last or old_first < old_last:
            base = row * scorer.r
            move_end(scorer, base + old_last, base + last, 1)
            move_end(scorer, base + old_first, base + first, -1)
        scorer.spans[2 * row], scorer.spans[2 * row + 1] = first, last
        row += 1


def move_end(scorer: NetworkScorer, old: int, new: int, sign: int) -> None:
    """Move the upper (sign 1) or the lower (sign −1) end of a span of filled seats."""
    if old == new:
        return
    change = sign if new > old else -sign
    for k in range(scorer.seat_start[min(old, new)], scorer.seat_start[max(old, new)]):
        link = scorer.seat_links[k]
        before = scorer.cover[link]
        scorer.cover[link] = before + change
        flipped = (before + change > 0) - (before > 0)  # the cell's OR neuron, on this face
        face = scorer.link_face[link]
        was = scorer.entry[face]
        scorer.entry[face] = now = was + flipped * scorer.link_bit[link]
        scorer.total[0] += scorer.worth[now] - scorer.worth[was]
