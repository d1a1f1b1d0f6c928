"""Showing that a function gives one answer for all high counts, by running it on intervals."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any


class _Undecided(Exception):
    """A comparison comes out one way for some members of an interval, and not for others."""


@dataclass(frozen=True, eq=False)
class _Interval:
    """Any whole number from `low` to `high`. It serves in sums, `min` and `max`."""

    low: float
    high: float

    def __add__(self, other: "_Interval | int") -> "_Interval":
        low, high = _ends(other)
        return _Interval(self.low + low, self.high + high)

    __radd__ = __add__

    def __neg__(self) -> "_Interval":
        return _Interval(-self.high, -self.low)

    def __sub__(self, other: "_Interval | int") -> "_Interval":
        return self + -other

    def __rsub__(self, other: int) -> "_Interval":
        return -self + other

    def __lt__(self, other: "_Interval | int") -> bool:
        low, high = _ends(other)
        if self.high >= low and self.low < high:
            raise _Undecided
        return self.high < low

    def __gt__(self, other: "_Interval | int") -> bool:
        return -self < -other

    def __bool__(self) -> bool:
        raise _Undecided

    def __eq__(self, other: object) -> bool:
        raise _Undecided


def _ends(value: _Interval | int) -> tuple[float, float]:
    return (value.low, value.high) if isinstance(value, _Interval) else (value, value)


def saturates(function: Callable[[Any, Any, Any], object], max_count: int) -> bool:
    """Whether `function(a, b, c)` is certain to stay the same when counts of `max_count` rise.

    Its own code runs with "any number from `max_count` up" in place of each such count, for all
    values of the others. It must reach plain numbers, by comparisons that go one way throughout.

    Args:
        function: of three counts, and made of sums, differences, `min` and `max`.
        max_count: the count from which on nothing should change.

    Returns:
        True if that holds for all counts, however high. False if it fails or cannot be decided.

    >>> saturates(lambda a, b, c: min(a + b, 4), 5), saturates(lambda a, b, c: min(c, 9), 5)
    (True, False)
    """
    any_higher = _Interval(max_count, math.inf)
    try:
        for counts in product(range(max_count + 1), repeat=3):
            if max_count in counts:
                raised = [any_higher if count == max_count else count for count in counts]
                if function(*raised) != function(*counts):
                    return False
    except (_Undecided, TypeError):
        return False
    return True
