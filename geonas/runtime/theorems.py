"""The bounds that Theorems 4.1–4.4 put on the expected runtime."""

import math
from typing import NamedTuple

from geonas.base.checks import choice
from geonas.problem.disk import Problem
from geonas.runtime.cell import mcc_size


class Bounds(NamedTuple):
    """Bounds on the expected runtime, with the explicit constants of their proofs.

    Attributes:
        upper: By Theorem 4.1 or 4.3.
        lower: By Theorem 4.2 or 4.4.
        per_cell: The O(M(r + ln M)) bound of docs/runtime.md for one-bit local mutation, or None.
    """

    upper: float
    lower: float
    per_cell: float | None


def theorem_bounds(classes: int | Problem, r: int | None = None, outer: str = "one-bit") -> Bounds:
    """Theorems 4.1 and 4.2 (one-bit) or 4.3 and 4.4 (bit-wise), as the paper states them.

    Args:
        classes: M, or an `Mcc` in place of both.
        r: That of Mcc(M, r).
        outer: "one-bit" or "bit-wise".

    Returns:
        The bounds on E[T].
    """
    classes, r = mcc_size(classes, r, "each of the theorems")
    outer = choice("outer", outer, ("one-bit", "bit-wise"))
    cells = classes - 1
    levels = 2 * r * cells  # N, the most steps in each of the two phases
    upper = (9 / 2 + 9) * levels * (1 + math.log(levels))  # a step has the chance 2/9, then 1/9
    lower = max(1, classes - 2) * math.log(cells) * r * (1 - 1 / math.e) / 2  # Appendix C.1
    if outer == "bit-wise":
        return Bounds(math.e * upper, lower, per_cell=None)  # Appendix C.2
    per_cell = 18 * cells * (4 * r * math.log(2) + math.log(cells))  # proved in docs/runtime.md
    return Bounds(upper, lower, per_cell)
