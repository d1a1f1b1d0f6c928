"""Tables as spreadsheets save them: any delimiter, a title, empty rows, columns in any order."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.files.header import Columns, Header, find_header
from geonas.files.rows import Row as Row
from geonas.files.rows import (
    has_number,
    is_data,
    last_rows_delimiter,
    lines,
    split_rows,
    trimmed,
    uncommented_rows,
)
from geonas.files.text import is_comment

SUMMARY_WORDS = r"(?:sub-?|grand )?totals?|sum|summe|gesamt|mean|average|avg|median|Σ"
"""A pattern for the names that spreadsheets give to a row that sums up the others."""


class Table(NamedTuple):
    """A table whose wanted columns have been found. Its rows are read when they are asked for.

    Attributes:
        text: The whole file.
        header: The row of headings. For a table that has none, it is a stand-in, placed on the
            line above the first row.
        has_header: Whether `header` is really in the file.
        names: What messages call each wanted column.
        positions: Where each wanted column stands in a row, from 0.
    """

    text: str
    header: Header
    has_header: bool
    names: list[str]
    positions: list[int]

    def rows(self) -> Iterator[Row]:
        """The wanted fields of each row."""
        for line, fields in self.whole_rows():
            yield Row(line, [fields[position] for position in self.positions])

    def whole_rows(self) -> Iterator[Row]:
        """Each row with all its fields, checked to have a value in every wanted column."""
        header = self.header
        unwanted = [k for k in range(len(header.fields)) if k not in self.positions]
        headings = [field for field in header.fields if field and not is_comment(field)]
        first = last = None
        for line, fields in split_rows(self.text, header.delimiter, after=header.line):
            repeats_header = list(filter(None, fields)) == headings  # two exports, joined
            if is_comment(fields[0]) or repeats_header:
                continue
            self._check_fields(line, fields)
            last = Row(line, trimmed(fields))
            if first is None:
                first = last
            _refuse_summary(last, first, unwanted, totals_only=True)
            yield last
        if first is None or last is None:
            raise InputError(f"no rows follow the header on line {header.line}")
        _refuse_summary(last, first, unwanted, totals_only=False)

    def _check_fields(self, line: int, fields: list[str]) -> None:
        width = len(self.header.fields)
        values = trimmed(fields)
        # Without headings or visible delimiters, a missing field would shift the others unnoticed.
        needs_every_field = self.header.delimiter == " " or not self.has_header
        if len(values) > width or (needs_every_field and len(fields) < width):
            raise InputError(f"line {line}: {self._wrong_width(values)}")
        for name, position in zip(self.names, self.positions, strict=True):
            if position >= len(values) or not values[position]:
                raise InputError(f"line {line}: no value for {name} in {quote(values)}")

    def _wrong_width(self, fields: list[str]) -> str:
        """The message for a row with too many or too few fields."""
        header = self.header
        width = len(header.fields)
        row = header.delimiter.join(fields)
        if self.has_header:
            fault = f"{len(fields)} fields under {width} headings"
            advice = "Give each column one heading, and each row all its fields"
        elif header.fields == self.names:
            fault = f"expected {width} values ({', '.join(self.names)}), found {len(fields)}"
            advice = "Give the table a header that names them"
        else:
            fault = f"expected {width} values, as on line {header.line + 1}, found {len(fields)}"
            advice = "Give each row the same fields"
        split_numbers = re.search(r"(^|,)[-+]?\d+,\d", row) and not re.search(r"\d\.\d", row)
        if header.delimiter == "," and len(fields) > width and split_numbers:
            advice += "; with decimal commas, separate the columns by semicolons"
        return f"{fault} in {quote(row)}. {advice}"


def _refuse_summary(row: Row, first: Row, unwanted: list[int], *, totals_only: bool) -> None:
    """Refuse a row named "Total", "Mean" or the like, whose numbers would pass for data.

    Subtotals may stand anywhere, and other summaries only last. A name that the first row has too
    is taken for a category of the data.
    """
    for position in unwanted:
        if position >= len(row.fields):
            return
        field = row.fields[position]
        word = field.rstrip(": ")
        if totals_only and "total" not in word.lower():
            continue
        if re.fullmatch(SUMMARY_WORDS, word, re.IGNORECASE) and field not in first.fields:
            raise InputError(
                f"line {row.line}: the row {quote(word)} seems to sum up the others. "
                "Delete it, or rename it if it is data"
            )


def find_table(text: str, *layouts: Columns, option: str = "") -> Table:
    """Find a table's columns by its header, or else take them in order.

    Args:
        text: The table.
        layouts: The ways to head the wanted columns, each a whole set. The first names them.
        option: The option by which the user can choose the columns, to be named in messages.
    """
    names = list(layouts[0])
    header, fits_rows = find_header(text, layouts, option)
    if header is None:
        return _pandas_array(text, names) or _without_header(text, names, option)
    if header.is_comment and not fits_rows:  # it may only happen to mention the columns
        with suppress(InputError):
            return _without_header(text, names, option)
    return Table(text, header, True, names, header.positions(layouts, option))


def headed_table(text: str, *layouts: Columns) -> Table | None:
    """As `find_table`, but None if no header names the columns."""
    header, fits_rows = find_header(text, layouts)
    if header is None or (header.is_comment and not fits_rows):
        return None
    return Table(text, header, True, list(layouts[0]), header.positions(layouts))


def read_columns(text: str, columns: Columns | Sequence[Columns]) -> list[Row]:
    """The wanted columns of a table, as text, in the order of `columns`.

    `columns` maps each name to the other headings that it may have, best first. Headings that go
    together are given as a list of such mappings. A table with no header must have exactly these
    columns, in this order.

    >>> read_columns("My points\\n\\nY;X\\n0,5;0,25\\n", {"x": (), "y": ()})
    [Row(line=4, fields=['0,25', '0,5'])]
    """
    return list(find_table(text, *_layouts(columns)).rows())


def read_headed(text: str, columns: Columns | Sequence[Columns]) -> list[Row]:
    """As `read_columns`, but no rows if no header names the columns."""
    table = headed_table(text, *_layouts(columns))
    return [] if table is None else list(table.rows())


def _layouts(columns: Columns | Sequence[Columns]) -> Sequence[Columns]:
    return [columns] if isinstance(columns, Mapping) else columns


def _pandas_array(text: str, names: list[str]) -> Table | None:
    """The table, if pandas saved it from an array: an unheaded index, then the columns 0, 1, …"""
    headings = ["", *map(str, range(len(names)))]
    header, fits_rows = find_header(text, [dict.fromkeys(headings, ())])
    if header is None or not fits_rows or header.fields != headings:
        return None
    return Table(text, header, True, names, list(range(1, len(headings))))


def _without_header(text: str, names: list[str], option: str) -> Table:
    """A table that has exactly the wanted columns, in their order, below any titles."""
    delimiter = last_rows_delimiter(text)
    rows = uncommented_rows(text, delimiter)
    first = _skip_titles(rows, names, delimiter, option)
    stand_in = Header(first.line - 1, names, delimiter, is_comment=False)
    table = Table(text, stand_in, False, names, list(range(len(names))))
    try:
        next(table.rows())
    except InputError as error:
        if option and len(first.fields) > len(names):
            raise InputError(f"{error}. Or choose the columns with {option}") from None
        raise
    if next(rows, None) is not None:
        note_pandas_header(first, names, delimiter)
    _note_other_order(text, first.line, names)
    return table


def _skip_titles(rows: Iterator[Row], names: list[str], delimiter: str, option: str) -> Row:
    """Take rows up to the first that holds a number. A header with other names is refused."""
    wanted = ", ".join(names)
    for line, padded in rows:
        fields = trimmed(padded)
        if is_data(fields) or has_number(fields):
            return Row(line, fields)
        is_sentence = delimiter == " " and len(fields) > len(names)
        if len(fields) >= len(names) and not is_sentence:
            remedy = f"Choose them with {option}" if option else "Rename them"
            raise InputError(
                f"line {line}: the headings {quote(fields)} do not name the columns "
                f"{wanted}. {remedy}, or if this is a title, begin it with '# '"
            )
    remedy = f". If they have other names, choose them with {option}" if option else ""
    raise InputError(f"found no rows with the columns {wanted}{remedy}")


def note_pandas_header(first: Row, headings: Sequence[str], delimiter: str) -> None:
    """Say so if a first row that is read as data is 0, 1, …, which pandas writes as a header."""
    if first.fields == [str(k) for k in range(len(first.fields))]:
        note(
            f"line {first.line}: {delimiter.join(first.fields)} is read as data. If it is the "
            f"header that pandas wrote, change it to {delimiter.join(headings)}"
        )


def _note_other_order(text: str, first_line: int, names: list[str]) -> None:
    """Say so if a title mentions the columns in another order than that in which they are read."""
    for line, title in enumerate(islice(lines(text), first_line - 1), 1):
        mentioned = [word for word in re.findall(r"\w+", title) if word in names]
        if sorted(mentioned) == sorted(names) and mentioned != names:
            order = ", ".join(names)
            note(f"line {line} is no header, so the columns are read in the order {order}")
