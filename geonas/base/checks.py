"""Argument checks. Each returns the clean value, or raises an error that names the argument."""

import math
import numbers
import re
import secrets
from collections.abc import Sequence
from typing import Any, TypeVar

from geonas.base.errors import InputError, quote

Name = TypeVar("Name", bound=str)


def whole(name: str, value: object, least: int = 0) -> int:
    """A whole number of at least `least`. 3.0 passes; 3.5, NaN and True do not."""
    if type(value) is int and value >= least:  # the usual case, without the slower checks below
        return value
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        number: Any = value
        is_whole = isinstance(value, numbers.Integral) or float(value).is_integer()
        if is_whole and number >= least:
            return int(number)
    raise InputError(f"{name} must be a whole number of at least {least}, not {quote(value)}")


def finite(name: str, value: object) -> float:
    """A real number that is neither NaN nor infinite."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        try:
            if math.isfinite(value):
                return float(value)
        except OverflowError:
            pass
    raise InputError(f"{name} must be a finite number, not {quote(value)}")


def positive(name: str, value: object) -> float:
    """A finite number above 0."""
    number = finite(name, value)
    if number <= 0:
        raise InputError(f"{name} must be above 0, not {quote(value)}")
    return number


def expect(name: str, value: object, kind: type, example: str) -> None:
    """Refuse a value that is no `kind`. `example` is code that would give one."""
    if not isinstance(value, kind):
        raise InputError(
            f"{name} must be of type {kind.__name__}, as from {example}, not {quote(value)}"
        )


def squeeze(text: str) -> str:
    """A name without its case, spaces, dashes and underscores."""
    return re.sub(r"[\s_\-‐‑–]", "", text).casefold()


def printable(text: str) -> str:
    """A user's text with a space in place of each line break or other unprintable character."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def choice(name: str, value: object, options: Sequence[Name]) -> Name:
    """One of `options`, however it is spelled.

    >>> choice("outer", "Bit_Wise", ["one-bit", "bit-wise"])
    'bit-wise'
    """
    if isinstance(value, str):
        spelled = squeeze(value).replace("1", "one")  # as in 1-bit
        for option in options:
            if spelled == squeeze(option):
                return option
    raise InputError(f"{name} must be one of {', '.join(options)}, not {quote(value)}")


def seed_or_draw(seed: object) -> int:
    """The given seed, or a fresh one that is short enough to type."""
    if seed is None:
        return secrets.randbelow(2**32)
    number = whole("seed", seed)
    if number >= 2**128:
        raise InputError(f"seed must be below 2**128, not {quote(number)}")
    return number
