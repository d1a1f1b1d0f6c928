"""Reading points, from an option or from a table."""

import re
import sys
from array import array
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from geonas.base import limits
from geonas.base.arrays import Floats, Ints
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.files.header import (
    COLUMNS_OPTION,
    ColumnsLike,
    any_table,
    chosen_table,
    find_table,
    headed_table,
    parse_columns,
)
from geonas.files.table import Table
from geonas.files.text import PathLike, located, parse_number, read_text, tidy
from geonas.problem.labels import label_names

_LAYOUTS = [{x: (), y: ()} for x, y in (("x", "y"), ("x1", "x2"), ("x0", "x1"))]
LABEL_HEADINGS = ("label", "class", "target", "labels", "y")
_GAPS = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"}
_GAPS_AMONG_NUMBERS = _GAPS | {"-", ".", "None"}  # these three may well be labels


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
    with located(path):
        table = _open(path, columns)
        xs, ys = read_rows(table._replace(positions=table.positions[:2]))[0].T.tolist()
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
    with located(path):
        table = _with_usual_label(_open(path, columns), columns)
        points, labels = read_rows(table)
        if not labels:
            return PointTable(points, None)
        names = label_names(labels)
        unusable = {name for name in set(names) if not re.fullmatch(r"-?[0-9]{1,15}", name)}
        if not unusable:
            return PointTable(points, np.array(list(map(int, names))))
        first_bad = next(k for k, name in enumerate(names) if name in unusable)
        name = table.name(table.positions[2])
        if columns is not None:
            line, fields = next(islice(table.wanted_rows(), first_bad, None))
            raise InputError(
                f"line {line}: a label must be a class's number, not {quote(fields[2])}. "
                f"Number the classes from 1, or leave {name} out of {COLUMNS_OPTION}"
            )
        note(f"the column {name!r} is left out: point {first_bad + 1} has no whole number there")
        return PointTable(points, None)


def read_named_points(
    path: PathLike, columns: ColumnsLike | None, known: Sequence[str] = ()
) -> tuple[Floats, list[str] | None]:
    """The points of a table and any labels as they are written, for classes that have names.

    Args:
        path: as for `read_point_table`. A row without a coordinate is skipped.
        columns: the same.
        known: the headings of x, y and the label in the table that a network has learnt from.
    """
    with located(path):
        table = _with_usual_label(_open(path, columns, known), columns, known[2:])
        points, labels = read_rows(table, skip_gaps=True)
    return points, labels if any(labels) else None


def chosen_columns(columns: ColumnsLike) -> list[str]:
    """The names or the numbers of two or three columns."""
    chosen = parse_columns(columns)
    if len(chosen) not in (2, 3):
        raise InputError(f"columns must be X,Y or X,Y,LABEL, not {quote(columns)}")
    return chosen


def _open(path: PathLike, columns: ColumnsLike | None, known: Sequence[str] = ()) -> Table:
    chosen = None if columns is None else chosen_columns(columns)
    text = read_text(path, limits.POINT_BYTES)
    if chosen:
        return chosen_table(text, chosen)
    if known and (table := headed_table(text, dict.fromkeys(known[:2], ()))):
        return table
    if known and (bare := any_table(text)).headings == ["", "", ""]:
        return bare._replace(positions=range(3))
    table = find_table(text, *_LAYOUTS, option=COLUMNS_OPTION)
    if table.find("x3") and not table.find("x"):
        note("a point has two coordinates, so the column x3 is left out")
    return table


def _with_usual_label(table: Table, columns: ColumnsLike | None, also: Sequence[str] = ()) -> Table:
    """A table with its column of labels too, unless the user has chosen the columns."""
    if columns is not None:
        return table
    label = table.position(*also, *LABEL_HEADINGS, option=COLUMNS_OPTION)
    if label is None or label in table.positions:
        return table
    return table._replace(positions=[*table.positions, label])


def is_gap(field: str) -> bool:
    """Whether a field stands for a missing number."""
    return field in _GAPS_AMONG_NUMBERS


def read_rows(
    table: Table, *, skip_gaps: bool = False, skip_unlabelled: bool = False
) -> tuple[Floats, list[str]]:
    """The points of a table, [points, 2], and their labels if it has a third wanted column.

    Args:
        table: with the positions of x, y and perhaps the label.
        skip_gaps: whether to skip a row that lacks a coordinate, with a note, and not refuse it.
        skip_unlabelled: whether to skip a row that lacks a coordinate or its label.
    """
    x, y, *label = table.positions
    x_name, y_name = table.name(x), table.name(y)
    values = array("d")
    labels = []
    skipped = []
    for line, fields in table.rows():
        if (skip_gaps or skip_unlabelled) and (is_gap(fields[x]) or is_gap(fields[y])):
            skipped.append(line)
            continue
        if skip_unlabelled and fields[label[0]] in _GAPS:
            skipped.append(line)
            continue
        try:
            values.append(parse_number(x_name, fields[x]))
            values.append(parse_number(y_name, fields[y]))
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None
        if label:
            labels.append(sys.intern(fields[label[0]]))  # a million points share a few labels
    if not values:
        raise InputError("every row has a gap in one of the columns")
    if skipped:
        rows = (
            "1 row with a gap is" if len(skipped) == 1 else f"{len(skipped):,} rows with a gap are"
        )
        note(f"{rows} skipped, the first on line {skipped[0]}")
    return np.array(values).reshape(-1, 2), labels
