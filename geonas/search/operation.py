"""Definition 2.1: one operation on a cell."""

from collections.abc import Iterable
from random import Random

from geonas.compiling.kernels import compilable, scale
from geonas.problem.notation import Counts, check_counts
from geonas.streams.rng import Rng
from geonas.streams.splitmix import draw

# 18 equally likely changes to (nA, nB, nC). For each type: add it (twice), delete it (twice), or
# modify it into either other type.
MOVES = tuple(
    tuple((k == gained) - (k == lost) for k in range(3))
    for v in range(3)
    for lost, gained in [(None, v)] * 2 + [(v, None)] * 2 + [(v, (v + 1) % 3), (v, (v + 2) % 3)]
)
# For each type its changes plus 1, two bits to a move, so that a kernel needs no table.
_A, _B, _C = (sum(move[k] + 1 << 2 * i for i, move in enumerate(MOVES)) for k in range(3))


@compilable
def pick_move(word: int) -> int:
    """The index into MOVES that random bits choose."""
    return scale(word, 18)


@compilable
def shifted(a: int, b: int, c: int, da: int, db: int, dc: int) -> tuple[int, int, int]:
    """A cell's counts after a row of MOVES. Deleting or modifying at count 0 does nothing."""
    x, y, z = a + da, b + db, c + dc
    possible = (x | y | z) >= 0
    return x if possible else a, y if possible else b, z if possible else c


@compilable
def apply_move(move: int, a: int, b: int, c: int) -> tuple[int, int, int]:
    """The same for an index into MOVES."""
    k = 2 * move & 63  # the mask changes nothing, but spares a kernel its checks
    return shifted(a, b, c, (_A >> k & 3) - 1, (_B >> k & 3) - 1, (_C >> k & 3) - 1)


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
    word = draw(rng.state) if isinstance(rng, Rng) else rng.getrandbits(64)
    return apply_move(pick_move(word), *check_counts(cell, 1))
