"""The rules of ENAS: initialisation, mutation, crossover and selection, each written once.

`genes` is an architecture laid flat: nA, nB, nC of the first cell, then of the second, and so on.
What a rule draws, and in which order, is part of the result file's format: see docs/formats.md.
"""

import math
from collections.abc import Callable
from decimal import Decimal, localcontext
from functools import lru_cache
from typing import NamedTuple

from geonas.search.stream import Vector, below, draw, draw_count, scale, wrap

OUTERS = ("one-bit", "bit-wise")
INNERS = ("local", "global")
CROSSOVERS = ("none", "one-point", "uniform")
MOST_PICKS = 24  # more cells in one mutation have a probability below 2⁻⁶²

# Definition 2.1 as 18 equally likely changes to (nA, nB, nC). For each type: add it (twice), delete
# it (twice), or modify it into either other type.
MOVES = tuple(
    tuple((k == gained) - (k == lost) for k in range(3))
    for v in range(3)
    for lost, gained in [(None, v)] * 2 + [(v, None)] * 2 + [(v, (v + 1) % 3), (v, (v + 2) % 3)]
)


class Law(NamedTuple):
    """A mutation as tables. An empty table of thresholds means "exactly one"."""

    cells: int
    picks: Vector  # thresholds for the number of cells that are picked
    steps: Vector  # thresholds for the number of operations on a picked cell
    moves: Vector  # MOVES, laid flat


@lru_cache(maxsize=64)
def mutation_law(cells: int, outer: str, inner: str) -> Law:
    """Bit-wise mutation draws how many cells it picks, then which: O(1) work, not O(M)."""

    def binomial(k: int) -> Decimal:
        return math.comb(cells, k) * (1 - 1 / Decimal(cells)) ** cells / Decimal(cells - 1) ** k

    def poisson(k: int) -> Decimal:
        return Decimal(-1).exp() / math.factorial(k)

    return Law(
        cells,
        _thresholds(binomial, min(cells, MOST_PICKS)) if outer == "bit-wise" and cells > 1 else (),
        _thresholds(poisson, MOST_PICKS) if inner == "global" else (),
        sum(MOVES, ()),
    )


def _thresholds(probability: Callable[[int], Decimal], most: int) -> tuple[int, ...]:
    with localcontext(prec=50):  # decimal, because float functions differ between machines
        sums = [sum(map(probability, range(k + 1))) for k in range(most)]
        return (*(round(total * 2**62) for total in sums), 2**62)


def initialise(state: Vector, genes: Vector, init_max: int) -> None:
    """Draw every count uniformly from 1..init_max."""
    for position in range(len(genes)):
        genes[position] = 1 + below(state, init_max)


def pick_move(word: int) -> int:
    """The index into MOVES that random bits choose."""
    return scale(word, 18)


def operate(law: Law, move: int, a: int, b: int, c: int) -> tuple[int, int, int]:
    """One operation of Definition 2.1. Deleting or modifying at count 0 does nothing."""
    x, y, z = a + law.moves[3 * move], b + law.moves[3 * move + 1], c + law.moves[3 * move + 2]
    possible = (x | y | z) >= 0
    return x if possible else a, y if possible else b, z if possible else c


def pick_cell(state: Vector, law: Law) -> tuple[int, int]:
    """A uniform cell, and the bits of the draw that it left unused."""
    word = draw(state)
    return scale(word, law.cells), wrap(word * wrap(law.cells))


def mutate_cell(
    state: Vector, law: Law, word: int, genes: Vector, cell: int
) -> tuple[int, int, int]:
    """The inner mutation: a cell's counts after one operation, or after a Poisson number."""
    a, b, c = genes[3 * cell], genes[3 * cell + 1], genes[3 * cell + 2]
    if len(law.steps) == 0:
        return operate(law, pick_move(word), a, b, c)
    for _ in range(draw_count(state, law.steps)):
        a, b, c = operate(law, pick_move(draw(state)), a, b, c)
    return a, b, c


def mutate(state: Vector, law: Law, genes: Vector, undo: Vector) -> int:
    """Mutate `genes` in place, and return how many cells were picked.

    `undo` receives four numbers for each: the cell, and its counts before.
    """
    picks = draw_count(state, law.picks) if len(law.picks) else 1
    done = 0
    while done < picks:
        cell, word = pick_cell(state, law)
        fresh = True
        for earlier in range(done):
            fresh &= undo[4 * earlier] != cell
        if fresh:
            undo[4 * done] = cell
            for k in range(3):
                undo[4 * done + 1 + k] = genes[3 * cell + k]
            counts = mutate_cell(state, law, word, genes, cell)
            genes[3 * cell], genes[3 * cell + 1], genes[3 * cell + 2] = counts
            done += 1
    return picks


def cross(state: Vector, uniform: bool, genes: Vector, mate: Vector) -> None:
    """Take cells from `mate`: each with probability 1/2, or all those after a uniform cut."""
    cells = len(genes) // 3
    if uniform:
        for first in range(0, cells, 62):
            coins = below(state, 1 << 62)
            for cell in range(first, min(first + 62, cells)):
                taken = -(coins >> (cell - first) & 1)  # all bits or none, in place of a branch
                for k in range(3 * cell, 3 * cell + 3):
                    genes[k] += (mate[k] - genes[k]) & taken
    elif cells > 1:
        for k in range(3 * (1 + below(state, cells - 1)), len(genes)):
            genes[k] = mate[k]


def select(state: Vector, scores: Vector, survivors: Vector) -> None:
    """The best λ of 2λ; among equals offspring first, then at random.

    `scores` holds the offspring's, then the parents'. `survivors` receives λ indices into it, in
    rising order. Nothing is drawn unless equals compete, so λ = 1 is the (1+1) rule.
    """
    size = len(survivors)
    # The cut is the λ-th best score: the highest that at least λ reach.
    cut = scores[size]
    for i in range(size + 1, 2 * size):
        cut = min(cut, scores[i])
    while True:
        above, step = 0, cut
        for i in range(2 * size):
            if scores[i] > cut:
                step = scores[i] if above == 0 else min(step, scores[i])
                above += 1
        if above < size:
            break
        cut = step

    places, chosen = size - above, 0
    for first in (0, size):
        equal = 0
        for i in range(first, first + size):
            equal += scores[i] == cut
        for i in range(first, first + size):
            survives = scores[i] > cut
            if scores[i] == cut:  # selection sampling: `places` of the `equal` that remain
                survives = places >= equal or (places > 0 and below(state, equal) < places)
                places -= survives
                equal -= 1
            if survives:
                survivors[chosen] = i
                chosen += 1


def first_best(scores: Vector, first: int, last: int) -> int:
    """The index of the first highest score in first..last − 1."""
    best = first
    for i in range(first + 1, last):
        if scores[i] > scores[best]:
            best = i
    return best
