"""Reading points, from an option or from a table."""

import csv
import re
from array import array
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from geonas.base import limits
from geonas.base.arrays import Floats, Ints
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.files.rows import lines
from geonas.files.table import SUMMARY, Table, find_table
from geonas.files.text import PathLike, located, parse_number, read_text, tidy

_LAYOUTS = [{x: (), y: ()} for x, y in (("x", "y"), ("x1", "x2"), ("x0", "x1"))]
_LABELS = ("label", "class", "target", "labels", "y")
_SUSPECT = re.compile(rf"(?im)^\s*(?:[#%]|(?:{SUMMARY})[:\s]*$)")  # a comment, or a row of totals
_BATCH = 256  # rows; few enough not to wake the garbage collector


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


def read_points(path: PathLike) -> list[tuple[float, float]]:
    """Read the points of a table as a list.

    Args:
        path: A table with the columns x and y, or x1 and x2, or x0 and x1. See docs/inputs.md.

    Returns:
        The pairs (x, y), in the file's order.
    """
    with located(path):
        table = _table(path)
        return list(zip(*_numbers(table, None).T.tolist(), strict=True))


def read_point_table(path: PathLike) -> PointTable:
    """Read the points of a table as an array, with their labels if it has any.

    Args:
        path: As for `read_points`. The labels are the column label, class or target, or y beside
            x1 and x2. Unless all are whole numbers, they are left out with a `Note`.

    Returns:
        The points and their labels.
    """
    with located(path):
        table = _table(path)
        label = table.header.place(*_LABELS)
        label = None if label in table.places else label
        numbers = _numbers(table, label)
        if label is None:
            return PointTable(numbers, None)
        points, labels = np.ascontiguousarray(numbers[:, :2]), numbers[:, 2]
        whole = (labels == labels.round()) & (abs(labels) < 2**53)
        if whole.all():
            return PointTable(points, labels.astype(np.int64))
        heading, point = table.header.fields[label], whole.argmin() + 1
        note(f"the column {quote(heading)} is left out: point {point} has no whole number there")
        return PointTable(points, None)


def _table(path: PathLike) -> Table:
    table = find_table(read_text(path, limits.POINT_BYTES), *_LAYOUTS)
    if table.header.place("x") is None and table.header.place("x3") is not None:
        note("a point has two coordinates, so the column x3 is left out")
    return table


def _numbers(table: Table, label: int | None) -> Floats:
    """[points, x and y and any label]. A label that is no number is NaN."""
    try:
        return np.concatenate(list(_plain_batches(table, label)))
    except (ValueError, csv.Error):
        pass  # the careful way takes odd rows too, and names what is wrong
    values, (x, y) = array("d"), table.places
    for line, fields in table.whole_rows():
        values.append(parse_number(f"line {line}: x", fields[x]))
        values.append(parse_number(f"line {line}: y", fields[y]))
        if label is not None:
            values.append(_label(fields[label] if label < len(fields) else ""))
    return np.array(values).reshape(-1, 2 if label is None else 3)


def _label(text: str) -> float:
    try:
        return parse_number("label", text)
    except InputError:
        return np.nan


def _plain_batches(table: Table, label: int | None) -> Iterator[Floats]:
    """Whole columns at a time. A ValueError says that some row needs a closer look."""
    header, wanted = table.header, table.places if label is None else [*table.places, label]
    body = islice(lines(table.text), header.line, None)
    reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    rows = filter(any, reader)
    while batch := list(islice(rows, _BATCH)):
        columns = list(zip(*batch, strict=True))
        if len(columns) != len(header.fields) or (header.delimiter == " " and "" in columns[-1]):
            raise ValueError
        for place in set(range(len(columns))).difference(wanted):
            spare = "\n".join(columns[place])
            if _SUSPECT.search(spare) or spare.count("\n") >= len(batch):
                raise ValueError
        numbers = np.array([_floats(columns[place]) for place in wanted]).T
        if not np.isfinite(numbers).all():
            raise ValueError
        yield numbers


def _floats(fields: tuple[str, ...]) -> list[float]:
    joined = "".join(fields)
    if "_" in joined or "\n" in joined or not joined.isascii():  # float() would take these
        raise ValueError
    if "," in joined:
        return [float(field.replace(",", ".")) for field in fields]
    return list(map(float, fields))
