"""Reading points, from an option or from a table."""

import re

from geonas.base.errors import InputError, quote
from geonas.base.table import read_columns
from geonas.base.text import PathLike, located, parse_number, read_text, tidy


def parse_point(text: str) -> tuple[float, float]:
    """A point as people type it.

    >>> parse_point("(0.5, -0.25)") == parse_point("0,5; -0,25")
    True
    """
    bare = tidy(text).strip().strip("()[]").strip()
    fields = bare.split(";") if ";" in bare else re.split(r"\s*,\s*|\s+", bare)
    if len(fields) != 2:
        raise InputError(f"point must be two numbers, such as 0.5,0.25, not {quote(text)}")
    return parse_number("the point's x", fields[0]), parse_number("the point's y", fields[1])


def read_points(path: PathLike) -> list[tuple[float, float]]:
    """The columns x and y of a table."""
    points = []
    with located(path):
        for line, (x, y) in read_columns(read_text(path), {"x": ("x1",), "y": ("x2",)}):
            points.append((parse_number(f"line {line}: x", x), parse_number(f"line {line}: y", y)))
    return points
