"""Tables whose columns the user has chosen, by name or by number, so that none is guessed."""

import numbers
import re
from collections.abc import Sequence
from typing import TypeAlias

from geonas.base.checks import squeeze
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.files.header import Header, find_header
from geonas.files.rows import Row, is_data, last_rows_delimiter, trimmed, uncommented_rows
from geonas.files.table import Table, note_pandas_header
from geonas.files.text import is_number

ColumnsLike: TypeAlias = str | Sequence[str | int]
"""Columns as a user gives them: "lon,lat", "2,3", or a sequence of names or of numbers from 1."""

OPTION = "--columns"


def parse_columns(columns: ColumnsLike) -> list[str] | list[int]:
    """The columns' names, or their numbers from 1.

    >>> parse_columns("lon, lat"), parse_columns("3,1")
    (['lon', 'lat'], [3, 1])
    """
    items = columns.split(",") if isinstance(columns, str) else columns
    if isinstance(items, bytes) or not isinstance(items, Sequence) or not all(map(_is_item, items)):
        raise InputError(
            f"columns must be names or numbers, as in lon,lat or 2,3, not {quote(columns)}"
        )
    words = [str(item).strip() for item in items]
    numbered = [int(word) for word in words if re.fullmatch(r"[-+]?[0-9]{1,9}", word)]
    if 0 < len(numbered) < len(words):
        raise InputError(f"columns must be all names or all numbers, not {quote(columns)}")
    if any(number < 1 for number in numbered):
        raise InputError(f"columns are numbered from 1, so they cannot be {quote(columns)}")
    if len(set(numbered or map(squeeze, words))) < len(words):
        raise InputError(f"columns must differ from each other, unlike {quote(columns)}")
    return numbered or words


def _is_item(item: object) -> bool:
    if isinstance(item, str):
        return bool(squeeze(item))
    return isinstance(item, numbers.Integral) and not isinstance(item, bool)


def chosen_table(text: str, columns: list[str] | list[int]) -> Table:
    """The table with these columns, as `parse_columns` gives them."""
    names = [column for column in columns if isinstance(column, str)]
    if names:
        return _by_names(text, names)
    return _by_numbers(text, [int(column) for column in columns])


def _by_names(text: str, names: list[str]) -> Table:
    layouts = [dict.fromkeys(names, ())]
    header, _ = find_header(text, layouts, OPTION)
    if header is not None:
        return Table(text, header, True, names, header.positions(layouts, OPTION))
    above, first = _split_at_data(text, last_rows_delimiter(text), [])
    if above:
        found = f"Line {above[-1].line} has {quote(trimmed(above[-1].fields))}"
    else:
        found = f"The data begins on line {first.line}, with no header"
    raise InputError(
        f"no header has all the columns {', '.join(names)}. {found}. "
        f"Give {OPTION} the file's own headings, or the columns' numbers"
    )


def _by_numbers(text: str, numbers: list[int]) -> Table:
    """The columns at these places, below any titles and at most one header."""
    delimiter = last_rows_delimiter(text)
    positions = [number - 1 for number in numbers]
    above, first = _split_at_data(text, delimiter, positions)
    width = len(first.fields)
    if max(numbers) > width:
        raise InputError(
            f"line {first.line}: {OPTION} asks for column {max(numbers)}, but the row "
            f"{quote(first.fields)} has only {width}"
        )
    header = _header_among(above, max(numbers), width, delimiter)
    if header is None:
        headings = [f"c{number}" for number in range(1, width + 1)]
        note_pandas_header(first, headings, delimiter)
    else:
        headings = header.fields
        if len(trimmed(first.fields)) > len(headings):
            raise InputError(
                f"line {header.line} has {len(headings)} headings, but line {first.line} has "
                f"{width} fields. Give each column a heading, or begin a title with '# '; with "
                "decimal commas, separate the columns by semicolons"
            )
        if set(map(str, numbers)) <= set(headings):
            note(f"line {header.line}: {OPTION} counts columns from 1, whatever their headings")
    return Table(
        text=text,
        header=Header(first.line - 1, headings, delimiter, is_comment=False),
        has_header=header is not None,
        names=[f"column {number}" for number in numbers],
        positions=positions,
    )


def _split_at_data(text: str, delimiter: str, positions: list[int]) -> tuple[list[Row], Row]:
    """The titles and the header, and the first row of data.

    Data begins at the first row that is mostly numbers, or has one at any of `positions`.
    """
    above: list[Row] = []
    for row in uncommented_rows(text, delimiter):
        chosen = [row.fields[k] for k in positions if k < len(row.fields)]
        has_numbers = is_data(row.fields) or any(map(is_number, chosen))
        if has_numbers and (above or not _is_pandas_header(row)):
            return above, row
        above.append(row)
    raise InputError(f"found no rows with numbers in the columns of {OPTION}")


def _is_pandas_header(row: Row) -> bool:
    """Whether a row is ",0,1,…": an unheaded index, and then the columns of an array."""
    return row.fields == ["", *map(str, range(len(row.fields) - 1))]


def _header_among(rows: list[Row], last_column: int, width: int, delimiter: str) -> Row | None:
    """The row above the data that reaches its last chosen column. The others are titles.

    Between spaces, a row with more words than the data has fields is a title as well.
    """
    headers = [row for row in rows if len(trimmed(row.fields)) >= last_column]
    if delimiter == " ":
        headers = [row for row in headers if len(row.fields) <= width]
    if len(headers) > 1:
        raise InputError(
            f"lines {headers[0].line} and {headers[1].line} both have no numbers, and only one "
            "can be the header. Begin a title with '# ', and delete a row without values"
        )
    return headers[0] if headers else None
