"""Definition 2.1: one operation on a cell."""

from collections.abc import Iterable, Iterator
from random import Random

from geonas.compiling.kernels import compilable, scale
from geonas.problem.notation import Counts, check_counts
from geonas.streams.rng import Rng
from geonas.streams.splitmix import draw


def _moves() -> Iterator[tuple[int, ...]]:
    """The 18 equally likely changes to (nA, nB, nC), in the order in which they are drawn.

    For each type: add a block of it (twice), delete one (twice), or modify one into either other
    type. So adding, deleting and modifying are equally likely.
    """
    for kind in range(3):
        add = (None, kind)
        delete = (kind, None)
        modifications = (kind, (kind + 1) % 3), (kind, (kind + 2) % 3)
        for lost, gained in (add, add, delete, delete, *modifications):
            yield tuple((other == gained) - (other == lost) for other in range(3))


MOVES = tuple(_moves())


def _packed_changes(kind: int) -> int:
    """One type's change under each move, plus 1, in two bits each. A kernel then needs no table."""
    return sum((move[kind] + 1) << (2 * index) for index, move in enumerate(MOVES))


_CHANGES_OF_A = _packed_changes(0)
_CHANGES_OF_B = _packed_changes(1)
_CHANGES_OF_C = _packed_changes(2)
_MOVE_COUNT = len(MOVES)


@compilable
def pick_move(bits: int) -> int:
    """The index into MOVES that 64 random bits choose."""
    return scale(bits, _MOVE_COUNT)


@compilable
def shifted(a: int, b: int, c: int, da: int, db: int, dc: int) -> tuple[int, int, int]:
    """A cell's counts after a row of MOVES. Deleting or modifying at count 0 does nothing."""
    new_a, new_b, new_c = a + da, b + db, c + dc
    possible = (new_a | new_b | new_c) >= 0  # none of the three has its sign bit set
    return new_a if possible else a, new_b if possible else b, new_c if possible else c


@compilable
def apply_move(move: int, a: int, b: int, c: int) -> tuple[int, int, int]:
    """A cell's counts after the move that has this index in MOVES."""
    shift = 2 * move & 63  # the mask changes nothing, but spares Numba its check of the range
    da = (_CHANGES_OF_A >> shift & 3) - 1
    db = (_CHANGES_OF_B >> shift & 3) - 1
    dc = (_CHANGES_OF_C >> shift & 3) - 1
    return shifted(a, b, c, da, db, dc)


def operate(cell: Iterable[int], rng: Random | Rng) -> Counts:
    """One operation of Definition 2.1, for a mutation that is a plain function.

    It picks a type, and then adds, deletes or modifies a block of it, all uniformly.

    Args:
        cell: the counts (nA, nB, nC).
        rng: the stream that the mutation was given, or any `random.Random`.

    Returns:
        The new counts.

    >>> operate((2, 2, 2), Random(1))
    (2, 1, 3)
    """
    bits = draw(rng.state) if isinstance(rng, Rng) else rng.getrandbits(64)
    return apply_move(pick_move(bits), *check_counts(cell, 1))
