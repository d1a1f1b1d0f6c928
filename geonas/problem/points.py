"""Reading points, from an option or from a table."""

import math
import re
from array import array
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from geonas.base import limits
from geonas.base.arrays import Floats, Ints
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.files.header import COLUMNS_OPTION, ColumnsLike, chosen_table, find_table, parse_columns
from geonas.files.table import Table
from geonas.files.text import PathLike, located, parse_number, read_text, tidy

_LAYOUTS = [{x: (), y: ()} for x, y in (("x", "y"), ("x1", "x2"), ("x0", "x1"))]
_LABEL_HEADINGS = ("label", "class", "target", "labels", "y")
_EXACT_INTEGERS = 2**53  # a float holds every whole number below this


class PointTable(NamedTuple):
    """The points of a file.

    Attributes:
        points: x and y, of shape [points, 2].
        labels: Each point's class as the file gives it, of shape [points], or None.
    """

    points: Floats
    labels: Ints | None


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


def read_points(path: PathLike, columns: ColumnsLike | None = None) -> list[tuple[float, float]]:
    """Read the points of a table as a list.

    Args:
        path: A table with the columns x and y, or x1 and x2, or x0 and x1. See docs/inputs.md.
        columns: The columns of x and y in any other table: their names, as in "lon,lat", or their
            numbers from 1, as in (2, 3).

    Returns:
        The pairs (x, y), in the file's order.
    """
    chosen = _chosen(columns)
    with located(path):
        table = _open(path, chosen)
        xs, ys = _read_numbers(table, table.positions[:2]).T.tolist()
    return list(zip(xs, ys, strict=True))


def read_point_table(path: PathLike, columns: ColumnsLike | None = None) -> PointTable:
    """Read the points of a table as an array, with their labels if it has any.

    Args:
        path: As for `read_points`. The labels are the column label, class or target, or y beside
            x1 and x2. Unless all are whole numbers, they are left out with a `Note`.
        columns: The columns of x, y and perhaps the labels, by name or by number from 1, as in
            "lon,lat,kind" or (2, 3, 1). No other column is then read.

    Returns:
        The points and their labels.
    """
    chosen = _chosen(columns)
    with located(path):
        table = _open(path, chosen)
        positions = list(table.positions)
        usual = None if chosen else table.position(*_LABEL_HEADINGS, option=COLUMNS_OPTION)
        if usual is not None and usual not in positions:
            positions.append(usual)
        numbers = _read_numbers(table, positions)
        points = np.ascontiguousarray(numbers[:, :2])
        if len(positions) == 2:
            return PointTable(points, None)
        labels = numbers[:, 2]
        is_whole = (labels == labels.round()) & (abs(labels) < _EXACT_INTEGERS)
        if is_whole.all():
            return PointTable(points, labels.astype(np.int64))
        first_bad = int(is_whole.argmin())
        name = table.name(positions[2])
        if chosen:
            line, fields = next(islice(table.wanted_rows(), first_bad, None))
            raise InputError(
                f"line {line}: a label must be a class's number, not {quote(fields[2])}. "
                f"Number the classes from 1, or leave {name} out of {COLUMNS_OPTION}"
            )
        note(f"the column {name!r} is left out: point {first_bad + 1} has no whole number there")
        return PointTable(points, None)


def _chosen(columns: ColumnsLike | None) -> list[str]:
    chosen = [] if columns is None else parse_columns(columns)
    if columns is not None and len(chosen) not in (2, 3):
        raise InputError(f"columns must be X,Y or X,Y,LABEL, not {quote(columns)}")
    return chosen


def _open(path: PathLike, chosen: list[str]) -> Table:
    text = read_text(path, limits.POINT_BYTES)
    if chosen:
        return chosen_table(text, chosen)
    table = find_table(text, *_LAYOUTS, option=COLUMNS_OPTION)
    if table.find("x3") and not table.find("x"):
        note("a point has two coordinates, so the column x3 is left out")
    return table


def _read_numbers(table: Table, positions: Sequence[int]) -> Floats:
    """A row for each point: x, y and any label. A label that is no number is NaN."""
    x, y, *label = positions
    x_name, y_name = table.name(x), table.name(y)
    values = array("d")
    for line, fields in table.rows():
        try:
            values.append(parse_number(x_name, fields[x]))
            values.append(parse_number(y_name, fields[y]))
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None
        if label:
            try:
                values.append(parse_number("label", fields[label[0]]))
            except InputError:
                values.append(math.nan)
    return np.array(values).reshape(-1, len(positions))
