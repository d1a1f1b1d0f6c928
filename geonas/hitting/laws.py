"""The supplement's transition laws, Eqs. (1), (2), (4) and (5), and the drift bounds on them."""

from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, xlog1py, xlogy

from geonas.base import limits
from geonas.base.arrays import Floats
from geonas.base.checks import whole
from geonas.base.errors import InputError
from geonas.hitting.encoding import Encoding, make_operator


def transitions(
    encoding: Encoding, mutation: int, distance: tuple[int, int], *, q: int | None = None
) -> Floats:
    """The law of an offspring's distance, 0..n, when its parent is at distance (d1, d2).

    Args:
        encoding: The genotypes' shape.
        mutation: 1, 2, 3 or 4.
        distance: The parent's wrong bits and wrong genes.
        q: The positions that Mutation 3 changes.

    Returns:
        The chance of each distance, of shape [n + 1].

    >>> transitions(Encoding(5, 0, 1), 1, (2, 0)).tolist()
    [0.0, 0.4, 0.0, 0.6, 0.0, 0.0]
    """
    operator = make_operator(encoding, mutation, q)
    d1 = whole("distance d1", distance[0])
    d2 = whole("distance d2", distance[1])
    if d1 > encoding.bits or d2 > encoding.genes:
        raise InputError(
            f"distance ({d1}, {d2}) must be at most ({encoding.bits}, {encoding.genes}), "
            "the numbers of bits and of genes"
        )
    n = encoding.n
    L = encoding.L
    d = d1 + d2
    # `law` gives the chances of the distances from `lowest` up.
    if mutation == 1:  # Eq. (1)
        lowest = d - 1
        law = np.array([d1 * L + d2, d2 * (L - 1), (n - d) * L]) / (n * L)
    elif mutation == 2:  # Eq. (2)
        lowest = d - 1
        law = np.array([d, d2 * (L - 1), encoding.neighbours - d1 - L * d2]) / encoding.neighbours
    elif mutation == 3:  # Eq. (4)
        lowest = d - operator.q
        law = _q_positions(n, d1, d2, L, operator.q)
    else:  # Eq. (5). Positions change independently, so its sum over q is a convolution.
        mended = np.convolve(_binomial(d1, 1 / n), _binomial(d2, 1 / (n * L)))
        lowest = d + 1 - len(mended)
        law = np.convolve(mended[::-1], _binomial(n - d, 1 / n))
    distances = lowest + np.arange(len(law))
    possible = (distances >= 0) & (distances <= n)
    return np.bincount(distances[possible], law[possible], n + 1).astype(np.float64)


def _log_choose(n: ArrayLike, k: ArrayLike) -> Floats:
    """log C(n, k), which is −∞ outside 0 ≤ k ≤ n."""
    top = np.asarray(n, dtype=np.float64)
    bottom = np.asarray(k, dtype=np.float64)
    return np.asarray(gammaln(top + 1) - gammaln(bottom + 1) - gammaln(top - bottom + 1))


@lru_cache(maxsize=8192)
def _binomial(trials: int, chance: float) -> Floats:
    """The binomial law, without the zeros at its end."""
    k = np.arange(trials + 1)
    law = np.exp(_log_choose(trials, k) + xlogy(k, chance) + xlog1py(trials - k, -chance))
    return np.asarray(np.trim_zeros(law / law.sum(), "b"))


def _q_positions(n: int, d1: int, d2: int, L: int, q: int) -> Floats:
    """Eq. (4), for the distances d − q..d + q.

    Of the q positions, a are wrong bits and b wrong genes, c of which get mended. The distance
    changes by q − (2a + b + c).
    """
    a = np.arange(min(q, d1) + 1)
    law = np.zeros(4 * q + 1)  # of 2a + b + c; beyond 2q there is only room for zeros
    for b in range(min(q, d2) + 1):
        ways = _log_choose(d1, a) + _log_choose(d2, b) + _log_choose(n - d1 - d2, q - a - b)
        twice_a = np.zeros(2 * len(a) - 1)
        twice_a[::2] = np.exp(ways - _log_choose(n, q))
        joint = np.convolve(twice_a, _binomial(b, 1 / L))
        law[b : b + len(joint)] += joint
    return np.asarray(law[2 * q :: -1] / law.sum())


def start_distance(encoding: Encoding, population: int) -> float:
    """E[d(ξ0)]: the expected least distance in a uniformly random population."""
    wrong_gene = encoding.L / (encoding.L + 1)
    law = np.convolve(_binomial(encoding.bits, 1 / 2), _binomial(encoding.genes, wrong_gene))
    at_least = np.cumsum(law[::-1])[:-1]  # P(one member's distance ≥ d), for d from n down to 1
    return float((at_least**population).sum())


def drift_bounds(encoding: Encoding, mutation: int, q: int | None, population: int) -> Floats:
    """Upper bounds on a population's drift, as [its distance d, its γ members at that distance]."""
    d = np.arange(encoding.n + 1)[:, None]
    members = np.arange(population + 1)
    if mutation in (1, 2):  # Eq. (8); Mutation 1 moves closer with chance at most d / n
        return np.asarray(d * members / (encoding.n if mutation == 1 else encoding.neighbours))
    with np.errstate(divide="ignore"):
        any_within = -np.expm1(population * np.log1p(-_best_chances(encoding, mutation, q)))
    drift = np.tril(any_within, -1).sum(1, keepdims=True)  # Eq. (12): the sum over k < d
    return np.repeat(drift, population + 1, axis=1)


def check_pairs(encoding: Encoding, mutation: int) -> None:
    """Refuse a bound whose minimum would run over too many (d1, d2)."""
    if mutation > 2:
        limits.DISTANCE_PAIRS.check((encoding.bits + 1) * (encoding.genes + 1))


@lru_cache(maxsize=4)
def _best_chances(encoding: Encoding, mutation: int, q: int | None) -> Floats:
    """[d, k]: the most that a parent at distance d or more has of a child within distance k."""
    best = np.zeros((encoding.n + 1, encoding.n + 1))
    for d1, d2 in product(range(encoding.bits + 1), range(encoding.genes + 1)):
        within = transitions(encoding, mutation, (d1, d2), q=q).cumsum()
        best[d1 + d2] = np.maximum(best[d1 + d2], within)
    return np.minimum(np.maximum.accumulate(best[::-1])[::-1], 1.0)
