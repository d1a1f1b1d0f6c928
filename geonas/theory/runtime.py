"""The exact runtime of (1+1)-ENAS under one-bit mutation, and the bounds on it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from geonas.base import limits
from geonas.base.arrays import Floats
from geonas.base.checks import choice, positive, whole
from geonas.base.errors import InputError
from geonas.search.operators import INNERS, OUTERS

LIMITS = {"local": limits.RUNTIME_LOCAL, "global": limits.RUNTIME_GLOBAL}
_ROUNDING = 1e-12  # relative allowance for floating point and quadrature
_FINEST = {"local": 1e-10, "global": 1e-7}


@dataclass(frozen=True)
class Runtime:
    """Generations until the optimum. The true mean is within `error_bound` of `mean`."""

    classes: int
    r: int
    inner: str
    init_max: int
    mean: float
    sd: float
    error_bound: float


def exact_runtime(
    classes: int,
    r: int,
    *,
    inner: str = "local",
    outer: str = "one-bit",
    init_max: int | None = None,
    tolerance: float = 1e-6,
) -> Runtime:
    """The mean and standard deviation of the runtime, to a relative `tolerance`.

    The cells' chains do not depend on M and are remembered, so further M cost milliseconds.

    >>> round(exact_runtime(3, 2).mean, 4)
    24.1314
    """
    cells = limits.RUNTIME_CLASSES.check(whole("classes (M)", classes, 2)) - 1
    r, inner = whole("r", r, 2), choice("inner", inner, INNERS)
    if choice("outer", outer, OUTERS) != "one-bit":
        raise InputError(
            "there is no exact method for bit-wise mutation, which accepts or rejects several "
            "cells together. Simulate it: geonas sweep --outer bit-wise"
        )
    init_max = r if init_max is None else whole("init_max", init_max, 1)
    LIMITS[inner].check(max(r, init_max), "Simulate it with geonas sweep")
    if not _FINEST[inner] <= positive("tolerance", tolerance) <= 1:
        raise InputError(f"tolerance must be between {_FINEST[inner]} and 1, not {tolerance}")
    from geonas.theory.chain import survival

    # A cell that was lost needs at most 2r more triangles, each won with chance 2/9 a visit, and
    # then 2r segments, at 1/9. A global mutation is a single operation with chance 1/e.
    visits_left = 27 * r * (math.e if inner == "global" else 1)
    first = math.ceil(-math.log10(tolerance) - 1e-9)
    for digits in range(first, first + 6, 2):
        other = survival(r, inner, init_max, False, digits + 10)  # 10⁹ of these may add up
        last = survival(r, inner, init_max, True, digits + 3)
        mean, sd = _moments(other.alive, last.alive, cells)
        error = cells * ((cells - 1) * other.lost + last.lost) * visits_left + _ROUNDING * mean
        if error <= tolerance * mean:
            break
    return Runtime(cells + 1, r, inner, init_max, mean, sd, error)


def _moments(other: Floats, last: Floats, cells: int) -> tuple[float, float]:
    """Give each cell a rate-1 Poisson clock. That makes the cells independent.

    If τ is the time at which the last one is absorbed, E[T] = cells · E[τ] and
    E[T(T + 1)] = cells² · E[τ²].
    """
    from scipy.special import gammaln

    visits = max(len(other), len(last))
    edges = np.linspace(0, math.sqrt(visits) + 8, 4 * math.isqrt(visits) + 32) ** 2
    nodes, weights = np.polynomial.legendre.leggauss(16)
    half = np.diff(edges)[:, None] / 2
    times, weights = (edges[:-1, None] + half * (nodes + 1)).ravel(), (half * weights).ravel()
    k = np.arange(visits)
    poisson = np.exp(np.log(times)[:, None] * k - times[:, None] - gammaln(k + 1))
    poisson /= np.where(times < visits / 2 - 50, poisson.sum(1), 1)[:, None]  # shed its rounding
    log_other, log_last = (
        np.log1p(-np.minimum(poisson[:, : len(alive)] @ alive, 1 - 1e-16))
        for alive in (other, last)
    )
    running = -np.expm1((cells - 1) * log_other + log_last)
    mean = cells * float(weights @ running)
    rising = cells**2 * float(weights @ (2 * times * running))
    return mean, math.sqrt(max(0.0, rising - mean - mean**2))


class Bounds(NamedTuple):
    """Bounds on the expected runtime, with the explicit constants of their proofs."""

    upper: float
    lower: float
    per_cell: float | None


def theorem_bounds(classes: int, r: int, outer: str = "one-bit") -> Bounds:
    """Theorems 4.1 and 4.2 (one-bit) or 4.3 and 4.4 (bit-wise), as the paper states them.

    `per_cell` is the O(M(r + ln M)) bound of docs/runtime.md, for one-bit local mutation.
    """
    classes, r, outer = (
        whole("classes (M)", classes, 2),
        whole("r", r, 2),
        choice("outer", outer, OUTERS),
    )
    cells, levels = classes - 1, 2 * r * (classes - 1)
    upper = (9 / 2 + 9) * levels * (1 + math.log(levels))  # the two phases
    lower = max(1, classes - 2) * math.log(cells) * r * (1 - 1 / math.e) / 2  # Appendix C.1
    if outer == "bit-wise":
        return Bounds(math.e * upper, lower, None)  # Appendix C.2
    return Bounds(upper, lower, 18 * cells * (4 * r * math.log(2) + math.log(cells)))
