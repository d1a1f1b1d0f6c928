"""The architectures to cover: every cell chooses its three counts from 0..top."""

from collections import defaultdict
from functools import lru_cache
from itertools import product

import numpy as np

from geonas.base.arrays import Ints
from geonas.network.placement import FACES, Block, class_wedges, paper_cell
from geonas.problem.architecture import Architecture, unchecked
from geonas.problem.disk import Problem


@lru_cache(maxsize=2)
def all_counts(top: int) -> Ints:
    """A cell's choices, [(top + 1)³, 3]. A *choice* is an index into this; 0 is the empty cell."""
    counts = np.indices((top + 1,) * 3).reshape(3, -1).T
    counts.flags.writeable = False
    return counts


def choices_of(architecture: Architecture, top: int) -> Ints:
    """Each cell's choice, with higher counts lowered to `top`: [cells]."""
    return np.asarray(np.minimum(architecture, top) @ [(top + 1) ** 2, top + 1, 1])


def architecture_of(chosen: dict[int, int], cells: int, top: int) -> Architecture:
    """The architecture in which some cells, from 0, make a choice, and the others are empty."""
    return unchecked(all_counts(top)[[chosen.get(cell, 0) for cell in range(cells)]].tolist())


def class_shape(problem: Problem, cell: int) -> tuple[int, ...]:
    """How many sectors, lone triangles and lone segments the class of a cell, from 0, has."""
    return tuple(len(class_wedges(problem, cell + 1, faces)) for faces in FACES)


@lru_cache(maxsize=2)
def placements(problem: Problem, top: int, cell: int) -> list[list[int]]:
    """A cell's choices, grouped by the set of seats that they fill. nA runs fastest."""
    seats: dict[Block, int] = {}
    groups = defaultdict(list)
    for b, c, a in all_counts(top).tolist():
        blocks = set(paper_cell(problem, cell + 1, (a, b, c)))
        filled = sum(1 << seats.setdefault(block, len(seats)) for block in blocks)
        groups[filled].append((a * (top + 1) + b) * (top + 1) + c)
    return list(groups.values())


def full_count(problem: Problem) -> int:
    """A count that fills every seat of any type with a block to spare: 2r + 1 on Mcc."""
    shapes = [class_shape(problem, cell) for cell in range(problem.classes - 1)]
    return 1 + max(sectors + max(lone) for sectors, *lone in shapes)


def count_architectures(cells: int, top: int) -> int:
    """How many architectures have counts in 0..top, exactly."""
    return int((top + 1) ** (3 * cells))


def draw_architectures(
    cells: int, top: int, count: int, seed: int, beyond: bool
) -> list[Architecture]:
    """`count` architectures of many kinds, or the whole box if that is no larger.

    Uniform counts alone would hardly ever leave a cell empty, small or equal to another. With
    `beyond`, one in eight has counts up to 3·top.
    """
    rng = np.random.default_rng([seed, 1])
    if count_architectures(cells, top) <= count:
        box = [unchecked(x) for x in product(all_counts(top).tolist(), repeat=cells)]
        higher = rng.integers(0, 3 * top + 1, (len(box) // 8 * beyond, cells, 3))
        return box + [unchecked(x) for x in higher.tolist()]
    drawn = rng.integers(0, top + 1, (count, cells, 3))
    for index, counts in enumerate(drawn):
        match index % 8:
            case 0:  # all cells alike: first empty, then full, then as drawn
                counts[:] = {0: 0, 8: top}.get(index, counts[0])
            case 1:  # any share of the cells is empty
                counts[rng.random(cells) < rng.random()] = 0
            case 2:  # any share of the types is absent
                counts[rng.random((cells, 3)) < rng.random()] = 0
            case 3:  # small counts
                counts %= rng.integers(top + 1) + 1
            case 4 if beyond:
                counts[:] = rng.integers(0, 3 * top + 1, (cells, 3))
    return [unchecked(x) for x in drawn.tolist()]
