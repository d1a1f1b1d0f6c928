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
from geonas.files.rows import filled, is_data, lines, split_rows
from geonas.files.text import is_comment, is_number

SUMMARY = r"(?:sub-?|grand )?totals?|sum|summe|gesamt|mean|average|avg|median|Σ"


class Table(NamedTuple):
    """A table whose wanted columns have been found. Its rows are read when they are asked for."""

    text: str
    header: Header  # without a header: the columns' names, on the last line above the rows
    headed: bool
    names: list[str]
    places: list[int]

    def rows(self) -> Iterator[Row]:
        """The wanted fields of each row."""
        for line, fields in self.whole_rows():
            yield Row(line, [fields[place] for place in self.places])

    def whole_rows(self) -> Iterator[Row]:
        """Each row with all its fields, of which the wanted ones are there."""
        header, first, last = self.header, None, None
        spare = [k for k in range(len(header.fields)) if k not in self.places]
        headings = [field for field in header.fields if field and not is_comment(field)]
        for line, raw in split_rows(self.text, header.delimiter, header.line):
            fields = filled(raw)
            if is_comment(fields[0]) or [*filter(None, fields)] == headings:  # two exports, joined
                continue
            self._check(line, fields)
            first, last = first or fields, Row(line, fields)
            _refuse_summary(last, first, spare, only="total")
            yield last
        if not first or not last:
            raise InputError(f"no rows follow the header on line {header.line}")
        _refuse_summary(last, first, spare)

    def _check(self, line: int, fields: list[str]) -> None:
        delimiter, width = self.header.delimiter, len(self.header.fields)
        # Between spaces, a missing field would shift the later ones.
        exact = delimiter == " " or not self.headed
        if len(fields) > width or (exact and len(fields) < width):
            raise InputError(f"line {line}: {self._misfit(fields)}")
        for name, place in zip(self.names, self.places, strict=True):
            if place >= len(fields) or not fields[place]:
                raise InputError(f"line {line}: no value for {name} in {quote(fields)}")

    def _misfit(self, fields: list[str]) -> str:
        line, headings, delimiter, _ = self.header
        row = delimiter.join(fields)
        if self.headed:
            what = f"{len(fields)} fields under {len(headings)} headings, in {quote(row)}"
            advice = f"Give each column of line {line} one heading, and each row all its fields"
        else:
            wanted = ", ".join(self.names)
            what = (
                f"expected {len(headings)} values ({wanted}), found {len(fields)} in {quote(row)}"
            )
            advice = "Give the table a header that names them"
        split_numbers = re.search(r"(^|,)[-+]?\d+,\d", row) and not re.search(r"\d\.\d", row)
        if delimiter == "," and len(fields) > len(headings) and split_numbers:
            advice += "; with decimal commas, separate the columns by semicolons"
        return f"{what}. {advice}"


def _refuse_summary(row: Row, first: list[str], spare: list[int], only: str = "") -> None:
    """A row of totals, or a last row of means, has numbers in the wanted columns too."""
    for place in spare:
        word = row.fields[place].rstrip(": ") if place < len(row.fields) else ""
        summary = only in word.lower() and re.fullmatch(SUMMARY, word, re.I)
        if summary and row.fields[place] not in first:
            raise InputError(
                f"line {row.line}: the row {quote(word)} seems to sum up the others. "
                "Delete it, or rename it if it is data"
            )


def find_table(text: str, *layouts: Columns, remedy: str = "Rename them") -> Table:
    """Find a table's columns by its header, or else take them in order.

    Args:
        text: The table.
        layouts: The ways to head the wanted columns, each a whole set. The first names them.
        remedy: What to tell a user whose headings are others.
    """
    names = list(layouts[0])
    # pandas heads the columns of an array 0, 1, … and gives its index no heading.
    numbered = {"": (), **{str(k): () for k in range(len(names))}}
    header, fits = find_header(text, layouts)
    if header is None:
        index, fits = find_header(text, [numbered])
        if index and fits and index.fields == list(numbered):
            return Table(text, index, True, names, list(range(1, len(numbered))))
    elif header.comment and not fits:
        with suppress(InputError):
            return _without_header(text, names, remedy)
    if header is None:
        return _without_header(text, names, remedy)
    return Table(text, header, True, names, header.places(layouts))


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
    """As `read_columns`, but nothing if no header names the columns."""
    table = headed_table(text, *_layouts(columns))
    return list(table.rows()) if table else []


def headed_table(text: str, *layouts: Columns) -> Table | None:
    """As `find_table`, but None if no header names the columns."""
    header, fits = find_header(text, layouts)
    if header is None or (header.comment and not fits):
        return None
    return Table(text, header, True, list(layouts[0]), header.places(layouts))


def _layouts(columns: Columns | Sequence[Columns]) -> Sequence[Columns]:
    return [columns] if isinstance(columns, Mapping) else columns


def _without_header(text: str, names: list[str], remedy: str) -> Table:
    wanted, delimiter = ", ".join(names), _delimiter(text)
    rows = (row for row in split_rows(text, delimiter) if not is_comment(row.fields[0]))
    for line, raw in rows:
        fields = filled(raw)
        if is_data(fields) or any(is_number(field.removesuffix("%")) for field in fields):
            break
        title = len(fields) < len(names) or (delimiter == " " and len(fields) > len(names))
        if not title:
            raise InputError(
                f"line {line}: the headings {quote(fields)} do not name the columns "
                f"{wanted}. {remedy}, or if this is a title, begin it with '# '"
            )
    else:
        raise InputError(f"found no rows with the columns {wanted}")
    places = list(range(len(names)))
    table = Table(text, Header(line - 1, names, delimiter, False), False, names, places)
    next(table.rows())
    if fields == [*map(str, places)] and next(rows, None):
        note(
            f"line {line}: {delimiter.join(fields)} is read as data. If it is the header that "
            f"pandas wrote, change it to {delimiter.join(names)}"
        )
    for number, above in enumerate(islice(lines(text), line - 1), 1):
        named = [word for word in re.findall(r"\w+", above) if word in names]
        if sorted(named) == sorted(names) and named != names:
            note(f"line {number} is no header, so the columns are read in the order {wanted}")
    return table


def _delimiter(text: str) -> str:
    """That of the last row, since titles and comments may have any."""
    last, end = "", len(text)
    while end > 0 and (not last or is_comment(last)):
        start = text.rfind("\n", 0, end)
        last, end = text[start + 1 : end].strip(), start
    marks = "\t;, " if "~" in last else "\t;|, "  # |none~0| is a genotype
    delimiter = next((mark for mark in marks if mark in last), ",")
    return " " if delimiter == "," and re.search(r"\d +[-+\d]", last) else delimiter  # 0,5 0,25
