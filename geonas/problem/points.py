"""Reading points, from an option or from a table."""

import csv
import re
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

import numpy as np

from geonas.base import limits
from geonas.base.arrays import Floats, Ints
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.files.columns import OPTION, ColumnsLike, chosen_table, parse_columns
from geonas.files.formats import naming_other_formats
from geonas.files.rows import lines
from geonas.files.table import SUMMARY_WORDS, Table, find_table
from geonas.files.text import PathLike, located, parse_number, read_text, tidy

_LAYOUTS = [{x: (), y: ()} for x, y in (("x", "y"), ("x1", "x2"), ("x0", "x1"))]
_LABEL_HEADINGS = ("label", "class", "target", "labels", "y")
_COMMENT_OR_SUMMARY = re.compile(rf"(?im)^\s*(?:[#%]|(?:{SUMMARY_WORDS})[:\s]*$)")
_BATCH_ROWS = 256  # below the 700 new lists that wake Python's garbage collector
_EXACT_INTEGERS = 2**53  # a float holds every whole number below this


class PointTable(NamedTuple):
    """The points of a file.

    Attributes:
        points: x and y, of shape [points, 2].
        labels: Each point's class as the file gives it, of shape [points], or None.
    """

    points: Floats
    labels: Ints | None


class _NeedsCare(ValueError):
    """A row is not plain numbers, so the table must be read one row at a time."""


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
    with _opened(path, columns) as table:
        unlabelled = table._replace(names=table.names[:2], positions=table.positions[:2])
        xs, ys = _read_numbers(unlabelled, label_position=None).T.tolist()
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
    with _opened(path, columns) as table:
        label_position = _usual_label_position(table) if columns is None else _chosen_label(table)
        numbers = _read_numbers(table, label_position)
        if label_position is None:
            return PointTable(numbers, None)
        points = np.ascontiguousarray(numbers[:, :2])
        labels = numbers[:, 2]
        is_whole = (labels == labels.round()) & (abs(labels) < _EXACT_INTEGERS)
        if is_whole.all():
            return PointTable(points, labels.astype(np.int64))
        first_bad = int(is_whole.argmin())
        if columns is not None:
            line, fields = next(islice(table.rows(), first_bad, None))
            raise InputError(
                f"line {line}: a label must be a class's number, not {quote(fields[2])}. "
                f"Number the classes from 1, or leave {table.names[2]} out of {OPTION}"
            )
        heading = quote(table.header.fields[label_position])
        note(f"the column {heading} is left out: point {first_bad + 1} has no whole number there")
        return PointTable(points, None)


@contextmanager
def _opened(path: PathLike, columns: ColumnsLike | None) -> Iterator[Table]:
    """The file's table. A refusal inside names the file, and its format if that is another."""
    chosen = None if columns is None else parse_columns(columns)
    if chosen is not None and len(chosen) not in (2, 3):
        raise InputError(f"columns must be X,Y or X,Y,LABEL, not {quote(columns)}")
    with located(path):
        text = read_text(path, limits.POINT_BYTES)
        with naming_other_formats(text):
            yield _usual_table(text) if chosen is None else chosen_table(text, chosen)


def _usual_table(text: str) -> Table:
    table = find_table(text, *_LAYOUTS, option=OPTION)
    if table.header.position("x") is None and table.header.position("x3") is not None:
        note("a point has two coordinates, so the column x3 is left out")
    return table


def _usual_label_position(table: Table) -> int | None:
    position = table.header.position(*_LABEL_HEADINGS, option=OPTION)
    return None if position in table.positions else position


def _chosen_label(table: Table) -> int | None:
    return table.positions[2] if len(table.positions) == 3 else None


def _read_numbers(table: Table, label_position: int | None) -> Floats:
    """A row for each point: x, y and any label. A label that is no number is NaN."""
    try:
        return np.concatenate(list(_plain_batches(table, label_position)))
    except (ValueError, csv.Error):
        return _row_by_row(table, label_position)


def _row_by_row(table: Table, label_position: int | None) -> Floats:
    """Read any table, with its comments and short rows, and name the line of whatever is wrong."""
    x_position, y_position = table.positions[:2]
    x_name, y_name = table.names[:2]
    values = array("d")
    for line, fields in table.whole_rows():
        values.append(parse_number(f"line {line}: {x_name}", fields[x_position]))
        values.append(parse_number(f"line {line}: {y_name}", fields[y_position]))
        if label_position is not None:
            values.append(_label(fields, label_position))
    return np.array(values).reshape(-1, 2 if label_position is None else 3)


def _label(fields: list[str], position: int) -> float:
    try:
        return parse_number("label", fields[position])
    except (InputError, IndexError):
        return np.nan


def _plain_batches(table: Table, label_position: int | None) -> Iterator[Floats]:
    """Read a table of plain numbers a column at a time, or raise a ValueError.

    It gives what `_row_by_row` gives, four times as fast.
    """
    header = table.header
    wanted = table.positions[:2]
    if label_position is not None:
        wanted.append(label_position)
    body = islice(lines(table.text), header.line, None)
    reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    rows = filter(any, reader)
    while batch := list(islice(rows, _BATCH_ROWS)):
        columns = list(zip(*batch, strict=True))
        ends_in_space = header.delimiter == " " and "" in columns[-1]
        if len(columns) != len(header.fields) or ends_in_space:
            raise _NeedsCare
        for position, column in enumerate(columns):
            if position not in wanted:
                _check_ignorable(column)
        numbers = np.array([_floats(columns[position]) for position in wanted]).T
        if not np.isfinite(numbers).all():
            raise _NeedsCare
        yield numbers


def _check_ignorable(column: tuple[str, ...]) -> None:
    """Make sure that an unread column marks no comment or total, and has no field of two lines."""
    joined = "\n".join(column)
    if _COMMENT_OR_SUMMARY.search(joined) or joined.count("\n") >= len(column):
        raise _NeedsCare


def _floats(column: tuple[str, ...]) -> list[float]:
    joined = "".join(column)
    if "_" in joined or "\n" in joined or not joined.isascii():  # float() would take these
        raise _NeedsCare
    if "," in joined:
        return [float(field.replace(",", ".")) for field in column]
    return list(map(float, column))
