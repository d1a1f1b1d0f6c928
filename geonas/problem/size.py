"""The size of an architecture: the second objective, beside accuracy."""

from geonas.base.checks import choice
from geonas.problem.architecture import Architecture, ArchitectureLike

SIZES = {"blocks": (1, 1, 1), "neurons": (1, 3, 4)}
"""What a block of type A, B and C adds to each measure. Neurons include the block's AND."""


def check_measure(size: str) -> str:
    """The standard name of one of the `SIZES`."""
    return choice("size", size, list(SIZES))


def size_of(architecture: ArchitectureLike, size: str = "blocks") -> int:
    """Measure an architecture's size.

    Args:
        architecture: the counts (nA, nB, nC) of each cell.
        size: "blocks", or "neurons": 1 for A, 3 for B and 4 for C.

    Returns:
        The sum over all cells.

    >>> size_of("{(0,3,0),(1,3,0)}"), size_of("{(0,3,0),(1,3,0)}", "neurons")
    (7, 19)
    """
    of_a, of_b, of_c = SIZES[check_measure(size)]
    return sum(of_a * a + of_b * b + of_c * c for a, b, c in Architecture(architecture))
