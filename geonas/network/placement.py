"""Blocks and where they sit. An architecture only counts blocks; a placement gives each its μ."""

import math
from dataclasses import dataclass
from typing import TypeAlias

from geonas.base import limits
from geonas.base.checks import choice, finite
from geonas.problem.mcc import TAU, Mcc
from geonas.problem.notation import Counts

KINDS = ("A", "B", "C")
PLACEMENTS = ("paper", "best", "trained")


@dataclass(frozen=True, slots=True)
class Block:
    """A block of type A (segment), B (sector) or C (triangle), centred on the direction `angle`.

    The angle is μ in radians, and is kept in [0, 2π).
    """

    type: str
    angle: float

    def __post_init__(self) -> None:
        if self.type not in KINDS:
            object.__setattr__(self, "type", choice("type", self.type, KINDS))
        # Twice, because a tiny negative angle first rounds up to 2π itself.
        object.__setattr__(self, "angle", finite("angle", self.angle) % TAU % TAU)


def neuron_layout(kind: str, n: int) -> tuple[list[float], list[float]]:
    """The angles, relative to μ, and the biases of a block's neurons (Appendix A.1)."""
    side, chord = math.pi / 2 - math.pi / n, math.cos(math.pi / n)
    if kind == "A":
        return [0.0], [chord]
    if kind == "B":
        return [side, -side], [0.0, 0.0]
    # The appendix gives a distance. This normal points inward, so the signed bias is negative.
    return [side, -side, math.pi], [0.0, 0.0, -chord]


def check_size(problem: Mcc, blocks: int = 0) -> None:
    """Refuse a network that is too large to build."""
    limits.NETWORK_CLASSES.check(problem.classes)
    limits.NETWORK_WEDGES.check(problem.n)
    limits.BLOCKS.check(blocks)


# A cell's blocks sit in six rows of r seats each. A row is a block type and a list of wedges.
ROWS = (
    ("A", "segments"),
    ("A", "sectors"),
    ("B", "sectors"),
    ("B", "triangles"),
    ("C", "triangles"),
    ("C", "sectors"),
)
Span: TypeAlias = tuple[int, int]


def paper_seats(a: int, b: int, c: int, r: int) -> tuple[Span, Span, Span, Span, Span, Span]:
    """The paper placement: the seats [first, last) that a cell fills in each of the ROWS."""
    segments, sectors, triangles = min(a, r), min(b, r), min(c, r)
    return (
        (0, segments),
        (sectors, min(sectors + a - segments, r)),  # spare As complete sectors that have no B
        (0, sectors),
        (triangles, min(triangles + b - sectors, r)),  # spare Bs take triangles that have no C
        (0, triangles),
        (sectors, min(sectors + c - triangles, r)),  # spare Cs complete sectors that have no B
    )


def class_wedges(problem: Mcc, label: int, faces: str) -> range:
    """The r wedges, from 1, that hold a class's "sectors", "triangles" or "segments"."""
    half = problem.n // 2
    if faces == "sectors":
        return range(label, half + 1, problem.classes)
    first = label if faces == "triangles" else (label - 2) % problem.classes + 1
    return range(half + first, problem.n + 1, problem.classes)


def seat_cell(problem: Mcc, cell: int, counts: Counts, wedges: dict[str, list[int]]) -> list[Block]:
    """A cell's blocks on the bisectors of the wedges given for each type.

    Blocks left over double up on the first of their type. If there is none they take a sector of
    the cell's own class, where they can spoil nothing.
    """
    blocks = []
    for kind, count in zip(KINDS, counts, strict=True):
        taken = wedges[kind]
        spare = Block(kind, problem.bisector(taken[0] if taken else cell))
        blocks += [Block(kind, problem.bisector(wedge)) for wedge in taken]
        blocks += [spare] * (count - len(taken))
    return blocks


def paper_cell(problem: Mcc, cell: int, counts: Counts) -> list[Block]:
    """The blocks of one cell, from 1, under the paper placement."""
    wedges: dict[str, list[int]] = {kind: [] for kind in KINDS}
    for (kind, faces), (first, last) in zip(ROWS, paper_seats(*counts, problem.r), strict=True):
        wedges[kind] += class_wedges(problem, cell, faces)[first:last]
    return seat_cell(problem, cell, counts, wedges)
