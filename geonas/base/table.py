"""Tables as spreadsheets save them: any delimiter, a title, empty rows, columns in any order."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from geonas.base.checks import squeeze
from geonas.base.errors import InputError, quote
from geonas.base.text import is_comment, is_number

_DELIMITERS = ("\t", ";", ",", "|", " ")
_HEADER_WITHIN = 50  # rows


class Row(NamedTuple):
    """The fields of one row, and the line on which it stands."""

    line: int
    fields: list[str]


def read_columns(text: str, columns: Mapping[str, Sequence[str]]) -> list[Row]:
    """The wanted columns of a table, as text, in the order of `columns`.

    `columns` maps each name to the other headings that it may have, best first. A table with no
    header must have exactly these columns, in this order.

    >>> read_columns("My points\\n\\nY;X\\n0,5;0,25\\n", {"x": (), "y": ()})
    [Row(line=4, fields=['0,25', '0,5'])]
    """
    return read_headed(text, columns) or _without_header(text, list(columns))


def read_headed(text: str, columns: Mapping[str, Sequence[str]]) -> list[Row]:
    """As `read_columns`, but nothing if no header names the columns."""
    headings = [[squeeze(name) for name in (first, *rest)] for first, rest in columns.items()]
    for delimiter in _DELIMITERS:
        rows = _rows(text, delimiter)
        above: list[Row] = []
        for row in islice(rows, _HEADER_WITHIN):
            header = _uncommented(row)  # NumPy writes its header as a comment
            if places := _find_headings(header, headings):
                _refuse_data_above(above, header)
                return _under_header(header, places, rows, list(columns), delimiter)
            above.append(row)
    return []


def _uncommented(row: Row) -> Row:
    first, *rest = row.fields
    if not is_comment(first):
        return row
    return Row(row.line, [first[1:].strip(), *rest] if first[1:] else rest)


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    unpaired, line = text.count('"') % 2, 0
    try:
        for raw in reader:
            if unpaired and any("\n" in field for field in raw):
                raise InputError(f"line {line + 1}: a quotation mark is never closed")
            line = reader.line_num
            fields = [field.strip() for field in raw]
            while fields and not fields[-1]:
                fields.pop()
            if fields:
                yield Row(line, fields)
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: not a row of a table ({error})") from error


def _find_headings(row: Row, headings: list[list[str]]) -> list[int]:
    """Where each wanted column stands in this row, or nothing if the row is not the header."""
    # Units in brackets and LaTeX are no part of a heading, unless they were asked for.
    asked = {name for options in headings for name in options}
    found = [
        field if field in asked else re.sub(r"\(.*\)|\[.*\]|[#${}]", "", field)
        for field in map(squeeze, row.fields)
    ]
    names = [next((name for name in options if name in found), "") for options in headings]
    if not all(names):
        return []
    for name in names:
        if found.count(name) > 1:
            raise InputError(f"line {row.line}: two columns are headed {name!r}. Keep one")
    return [found.index(name) for name in names]


def _is_data(row: Row) -> bool:
    """Whether a row is mostly numbers, whatever separates them."""
    words = re.split(r"[\s,;|]+", " ".join(row.fields).strip())
    return len(words) > 1 and 2 * sum(map(is_number, words)) > len(words)


def _refuse_data_above(above: list[Row], header: Row) -> None:
    for row in above:
        if _is_data(row) and not is_comment(row.fields[0]):
            raise InputError(
                f"line {row.line}: numbers stand above the header on line {header.line}. "
                "Put the header first"
            )


def _under_header(
    header: Row, places: list[int], rows: Iterator[Row], names: list[str], delimiter: str
) -> list[Row]:
    table = []
    for line, fields in rows:
        if is_comment(fields[0]) or fields == header.fields:  # or two exports, joined
            continue
        # Between spaces, a missing field would shift the later ones.
        if len(fields) > len(header.fields) or (
            delimiter == " " and len(fields) < len(header.fields)
        ):
            raise InputError(
                f"line {line}: {len(fields)} fields under {len(header.fields)} headings. "
                "With decimal commas, separate the columns by semicolons"
            )
        for name, place in zip(names, places, strict=True):
            if place >= len(fields) or not fields[place]:
                raise InputError(f"line {line}: no value for {name} in {quote(fields)}")
        table.append(Row(line, [fields[place] for place in places]))
    if not table:
        raise InputError(f"no rows follow the header on line {header.line}")
    return table


def _without_header(text: str, names: list[str]) -> list[Row]:
    wanted = ", ".join(names)
    body = [line.strip() for line in text.splitlines() if line.strip() and not is_comment(line)]
    last = body[-1] if body else ""
    delimiter = next((mark for mark in _DELIMITERS if mark in last), ",")
    if delimiter == "," and re.search(r"\d +[-+\d]", last):  # 0,5 0,25
        delimiter = " "
    table: list[Row] = []
    for row in _rows(text, delimiter):
        if is_comment(row.fields[0]):
            continue
        if not table and not _is_data(row) and not any(map(is_number, row.fields)):
            if len(row.fields) < len(names) or (delimiter == " " and len(row.fields) > len(names)):
                continue  # a title
            raise InputError(
                f"line {row.line}: the headings {quote(row.fields)} do not name the columns "
                f"{wanted}. Rename them, or if this is a title, begin it with '# '"
            )
        if len(row.fields) != len(names):
            raise InputError(
                f"line {row.line}: expected {len(names)} values ({wanted}), found "
                f"{len(row.fields)} in {quote(delimiter.join(row.fields))}. Give the table a "
                "header; with decimal commas, separate the columns by semicolons"
            )
        table.append(row)
    if not table:
        raise InputError(f"found no rows with the columns {wanted}")
    return table
