"""Blocks and where they sit. An architecture only counts blocks; a placement gives each its μ."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from geonas.base import limits
from geonas.base.checks import choice, finite
from geonas.base.errors import InputError, quote
from geonas.problem.disk import TAU, Problem
from geonas.problem.notation import Counts

KINDS = ("A", "B", "C")
EVOLVE_INSTEAD = (
    "Evolve a network with `geonas search --problem FILE --save NETWORK`, and then use --network"
)
"""The advice where a placement by faces is asked of shapes."""


@dataclass(frozen=True, slots=True)
class Block:
    """A block of type A (segment), B (sector) or C (triangle), centred on a direction.

    Args:
        type: "A", "B" or "C".
        angle: the direction μ in radians, which is kept in [0, 2π).
    """

    type: str
    angle: float

    def __post_init__(self) -> None:
        if self.type not in KINDS:
            object.__setattr__(self, "type", choice("type", self.type, KINDS))
        # Twice, because a tiny negative angle first rounds up to 2π itself.
        object.__setattr__(self, "angle", finite("angle", self.angle) % TAU % TAU)


@dataclass(frozen=True, slots=True)
class FreeBlock:
    """A block with any weights: the points x with x · (cos φ, sin φ) ≥ b for each of its neurons.

    One neuron makes an A, which is a half-plane. Two make a B, and three a C, such as a triangle.

    Args:
        angles: each neuron's φ, in radians.
        biases: each neuron's b.

    >>> FreeBlock(angles=[0, math.pi / 2], biases=[0, 0]).type  # the first quadrant
    'B'
    """

    angles: Sequence[float]
    biases: Sequence[float]

    def __post_init__(self) -> None:
        for name in ("angles", "biases"):
            values = getattr(self, name)
            if isinstance(values, str | dict | set) or not isinstance(values, Iterable):
                raise InputError(f"{name} must be a list of numbers, not {quote(values)}")
            numbers = tuple(finite(f"each of the {name}", value) for value in values)
            object.__setattr__(self, name, numbers)
        if not 1 <= len(self.angles) == len(self.biases) <= len(KINDS):
            raise InputError(
                f"a block has 1, 2 or 3 neurons with an angle and a bias each, not "
                f"{len(self.angles)} angles and {len(self.biases)} biases"
            )

    @property
    def type(self) -> str:
        """The type that has so many neurons: "A", "B" or "C"."""
        return KINDS[len(self.angles) - 1]


def neuron_layout(kind: str, n: int) -> tuple[list[float], list[float]]:
    """The angles, relative to μ, and the biases of a block's neurons (Appendix A.1)."""
    side = math.pi / 2 - math.pi / n
    chord = math.cos(math.pi / n)
    if kind == "A":
        return [0.0], [chord]
    if kind == "B":
        return [side, -side], [0.0, 0.0]
    # The appendix gives a distance. This normal points inward, so the signed bias is negative.
    return [side, -side, math.pi], [0.0, 0.0, -chord]


def check_size(problem: Problem, blocks: int = 0) -> None:
    """Refuse a network that is too large to build."""
    limits.NETWORK_CLASSES.check(problem.classes)
    if problem.has_faces:
        limits.NETWORK_WEDGES.check(problem.n)
    limits.BLOCKS.check(blocks)


# A cell's blocks sit in six rows of seats. A row is a block type and a list of its class's wedges.
ROWS = (
    ("A", "segments"),
    ("A", "sectors"),
    ("B", "sectors"),
    ("B", "triangles"),
    ("C", "triangles"),
    ("C", "sectors"),
)
FACES = ("sectors", "triangles", "segments")
_SHAPE = {"A": "segments", "B": "sectors", "C": "triangles"}
Span: TypeAlias = tuple[int, int]


def paper_seats(
    a: int, b: int, c: int, sectors: int, triangles: int, segments: int
) -> tuple[Span, Span, Span, Span, Span, Span]:
    """The paper placement: the seats [first, last) that a cell fills in each of the ROWS.

    Its class has so many sectors, lone triangles and lone segments; on Mcc, r of each.
    """
    by_a, by_b, by_c = min(a, segments), min(b, sectors), min(c, triangles)
    return (
        (0, by_a),
        (by_b, min(by_b + a - by_a, sectors)),  # spare As complete sectors that have no B
        (0, by_b),
        (by_c, min(by_c + b - by_b, triangles)),  # spare Bs take triangles that have no C
        (0, by_c),
        (by_b, min(by_b + c - by_c, sectors)),  # spare Cs complete sectors that have no B
    )


def class_wedges(problem: Problem, label: int, faces: str) -> tuple[int, ...]:
    """The wedges, from 1, that hold a class's "sectors", lone "triangles" or lone "segments"."""
    return _wedges_by_class(problem).get((label, faces), ())


@lru_cache(maxsize=32)
def _wedges_by_class(problem: Problem) -> dict[tuple[int, str], tuple[int, ...]]:
    found = defaultdict(list)
    for wedge, (inner, outer) in enumerate(problem.face_labels.reshape(2, -1).T.tolist(), 1):
        if inner == outer:
            found[inner, "sectors"].append(wedge)
        else:
            found[inner, "triangles"].append(wedge)
            found[outer, "segments"].append(wedge)
    return {key: tuple(wedges) for key, wedges in found.items()}


def _with_spares(
    problem: Problem, cell: int, counts: Counts, wedges: dict[str, list[int]]
) -> dict[str, list[int]]:
    """The wedges given for each type, and those of the blocks left over.

    They double up on the first of their type. If there is none they take a face of the cell's own
    class, where they can spoil nothing, and if their shape fits none they are left out.
    """
    seated = {}
    for kind, count in zip(KINDS, counts, strict=True):
        own = class_wedges(problem, cell, "sectors") or class_wedges(problem, cell, _SHAPE[kind])
        taken = wedges[kind]
        seated[kind] = taken + list(taken[:1] or own[:1]) * (count - len(taken))
    return seated


def _blocks(problem: Problem, wedges: dict[str, list[int]]) -> list[Block]:
    made = {(k, w): Block(k, problem.bisector(w)) for k in KINDS for w in set(wedges[k])}
    return [made[kind, wedge] for kind in KINDS for wedge in wedges[kind]]


def seat_cell(
    problem: Problem, cell: int, counts: Counts, wedges: dict[str, list[int]]
) -> list[Block]:
    """A cell's blocks on the bisectors of the wedges given for each type, and the spare ones."""
    return _blocks(problem, _with_spares(problem, cell, counts, wedges))


def paper_wedges(problem: Problem, cell: int, counts: Counts) -> dict[str, list[int]]:
    """The wedge of each block of one cell, from 1, under the paper placement, by type."""
    own = {faces: class_wedges(problem, cell, faces) for faces in FACES}
    spans = paper_seats(*counts, *map(len, own.values()))
    wedges: dict[str, list[int]] = {kind: [] for kind in KINDS}
    for (kind, faces), (first, last) in zip(ROWS, spans, strict=True):
        wedges[kind] += own[faces][first:last]
    return _with_spares(problem, cell, counts, wedges)


def paper_cell(problem: Problem, cell: int, counts: Counts) -> list[Block]:
    """The blocks of one cell, from 1, under the paper placement."""
    return _blocks(problem, paper_wedges(problem, cell, counts))
