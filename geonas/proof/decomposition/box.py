"""The *box* of architectures in which every count is in 0..max_count.

A *choice* is one cell's three counts as one number, an index into `all_counts`. Choice 0 is the
empty cell. A *seat* is a place that the paper placement can give to a block: a type and a wedge.
"""

from collections import defaultdict
from enum import IntEnum
from functools import lru_cache
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from geonas.base.arrays import Ints
from geonas.network.placement import Block, class_wedges, paper_cell
from geonas.problem.architecture import Architecture, unchecked
from geonas.problem.disk import Problem

Choices: TypeAlias = dict[int, int]
"""The choice of each of some cells, which count from 0. The other cells are empty."""

HIGHER_COUNTS = 3
"""An audited count beyond the box is up to so many times max_count."""

# An audit's architectures take turns among eight kinds. Those that `_Kind` omits stay uniform.
_KINDS = 8
_AUDIT_STREAM = 1  # with the seed, the key of its random numbers; `cells` has stream 0


class _Kind(IntEnum):
    EQUAL_CELLS = 0
    EMPTY_CELLS = 1
    ABSENT_TYPES = 2
    SMALL_COUNTS = 3
    BEYOND_THE_BOX = 4


class ClassShape(NamedTuple):
    """How many whole sectors, lone triangles and lone segments a class has."""

    sectors: int
    triangles: int
    segments: int


@lru_cache(maxsize=2)
def all_counts(max_count: int) -> Ints:
    """The counts (nA, nB, nC) of every choice, in lexical order: [(max_count + 1)³, 3]."""
    counts = np.indices((max_count + 1,) * 3).reshape(3, -1).T
    counts.flags.writeable = False
    return counts


def block_totals(max_count: int) -> Ints:
    """The number of blocks of every choice."""
    return np.asarray(all_counts(max_count).sum(1))


def smallest(candidates: list[Choices], blocks: Ints) -> Choices | None:
    """The first candidate with the fewest blocks, if any. `blocks` is from `block_totals`."""
    return min(candidates, key=lambda choices: blocks[list(choices.values())].sum(), default=None)


def choices_of(architecture: Architecture, max_count: int) -> Ints:
    """Each cell's choice, with higher counts lowered to `max_count`: [cells]."""
    base = max_count + 1
    return np.asarray(np.minimum(architecture, max_count) @ [base**2, base, 1])


def architecture_of(choices: Choices, cells: int, max_count: int) -> Architecture:
    """The architecture in which some cells make a choice, and the others are empty."""
    every_choice = [choices.get(cell, 0) for cell in range(cells)]
    return unchecked(all_counts(max_count)[every_choice].tolist())


def class_shape(problem: Problem, cell: int) -> ClassShape:
    """The shape of the class that belongs to a cell, which counts from 0."""
    return ClassShape(*(len(class_wedges(problem, cell + 1, kind)) for kind in ClassShape._fields))


@lru_cache(maxsize=2)
def choices_by_placement(problem: Problem, max_count: int, cell: int) -> list[list[int]]:
    """A cell's choices, in groups that fill the same seats and so differ only in doubled blocks.

    Only nA changes between most neighbouring groups, so that their other blocks can be reused.
    """
    base = max_count + 1
    bit_of_seat: dict[Block, int] = {}
    groups = defaultdict(list)
    for b, c, a in product(range(base), repeat=3):
        seats = set(paper_cell(problem, cell + 1, (a, b, c)))
        # As bits of one integer, since up to a million sets of blocks would not fit in memory.
        filled = sum(1 << bit_of_seat.setdefault(seat, len(bit_of_seat)) for seat in seats)
        groups[filled].append((a * base + b) * base + c)
    return list(groups.values())


def saturating_count(problem: Problem) -> int:
    """A count that fills every seat of any type with a block to spare: 2r + 1 on Mcc."""
    shapes = [class_shape(problem, cell) for cell in range(problem.classes - 1)]
    return 1 + max(shape.sectors + max(shape.triangles, shape.segments) for shape in shapes)


def count_architectures(cells: int, max_count: int) -> int:
    """How many architectures the box holds, exactly."""
    return int((max_count + 1) ** (3 * cells))


def draw_architectures(
    cells: int, max_count: int, count: int, seed: int, *, beyond: bool
) -> list[Architecture]:
    """`count` architectures of many kinds, or the whole box if that is no larger.

    Uniform counts alone would hardly ever leave a cell empty, small or equal to another. With
    `beyond`, one in eight has counts above the box.
    """
    rng = np.random.default_rng([seed, _AUDIT_STREAM])
    highest = HIGHER_COUNTS * max_count
    if count_architectures(cells, max_count) <= count:
        box = list(map(unchecked, product(all_counts(max_count).tolist(), repeat=cells)))
        if beyond:
            higher = rng.integers(0, highest + 1, (len(box) // _KINDS, cells, 3))
            box += map(unchecked, higher.tolist())
        return box
    drawn = rng.integers(0, max_count + 1, (count, cells, 3))
    for index, counts in enumerate(drawn):
        turn, kind = divmod(index, _KINDS)
        match kind:
            case _Kind.EQUAL_CELLS if turn == 0:
                counts[:] = 0
            case _Kind.EQUAL_CELLS if turn == 1:
                counts[:] = max_count
            case _Kind.EQUAL_CELLS:
                counts[:] = counts[0]
            case _Kind.EMPTY_CELLS:  # a random share of them
                counts[rng.random(cells) < rng.random()] = 0
            case _Kind.ABSENT_TYPES:
                counts[rng.random((cells, 3)) < rng.random()] = 0
            case _Kind.SMALL_COUNTS:
                counts %= rng.integers(max_count + 1) + 1
            case _Kind.BEYOND_THE_BOX if beyond:
                counts[:] = rng.integers(0, highest + 1, (cells, 3))
    return list(map(unchecked, drawn.tolist()))
