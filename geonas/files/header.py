"""Finding a table's header among its titles and comments, and the wanted columns in it."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TypeAlias

from geonas.base.checks import squeeze
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.files.rows import (
    DELIMITERS,
    Row,
    counts_up,
    has_number,
    is_data,
    lines,
    split_rows,
    trimmed,
)
from geonas.files.text import is_comment, is_number

Columns: TypeAlias = Mapping[str, Sequence[str]]
"""A layout: each wanted column's heading, with the headings that may replace it, best first."""

_TopRows: TypeAlias = dict[str, list[Row]]  # a text's first rows, as each delimiter splits them

_HEADER_WITHIN_ROWS = 50
_PROSE = {"and", "or", "vs", "vs.", "versus", "against", "of", "the", "in", "for", "with", "&"}


class Header(NamedTuple):
    """A table's row of headings.

    Attributes:
        line: Where it stands, from 1.
        fields: A heading for each field of the rows below it.
        delimiter: That of the rows, which need not be the header's own.
        is_comment: Whether it is written as a comment, as NumPy writes it.
    """

    line: int
    fields: list[str]
    delimiter: str
    is_comment: bool

    def position(self, *names: str, option: str = "") -> int | None:
        """The column, from 0, of the first of these headings that is there.

        Args:
            names: The headings, best first. "" stands for a first column that has none.
            option: The option by which the user can choose the columns, to be named in messages.
        """
        headings = [squeeze(field) for field in self.fields]
        for name in map(squeeze, names):
            if not name:
                if not headings[0]:
                    return 0
                continue
            found = [k for k, heading in enumerate(headings) if heading == name]
            if not found:
                found = [k for k, heading in enumerate(headings) if _without_units(heading) == name]
            if len(found) > 1:
                remedy = f"Keep one, or number the columns with {option}" if option else "Keep one"
                raise InputError(f"line {self.line}: two columns are headed {name!r}. {remedy}")
            if found:
                return found[0]
        return None

    def positions(self, layouts: Sequence[Columns], option: str = "") -> list[int]:
        """The wanted columns: the first layout's, or else those of the only other complete one."""
        complete = [layout for layout in layouts if _has_layout(self.fields, layout)]
        if len(complete) > 1 and complete[0] is not layouts[0]:
            candidates = " or ".join(", ".join(layout) for layout in complete[:2])
            remedy = f"Head the right ones {', '.join(layouts[0])}"
            if option:
                remedy += f", or choose them with {option}"
            raise InputError(f"line {self.line}: the columns may be {candidates}. {remedy}")
        return [
            self.position(name, *others, option=option) or 0 for name, others in complete[0].items()
        ]


def _without_units(heading: str) -> str:
    """A heading without units in brackets and LaTeX's signs."""
    return re.sub(r"\(.*\)|\[.*\]|[#${}]", "", heading)


def _has_layout(fields: list[str], layout: Columns) -> bool:
    """Whether a row has a heading for every column of the layout."""
    headings = [squeeze(field) for field in fields]
    present = {*headings, *map(_without_units, headings)} - {""}
    present.add(headings[0])  # only a first column is known by its lack of a heading
    return all(
        present.intersection(map(squeeze, (name, *others))) for name, others in layout.items()
    )


def find_header(
    text: str, layouts: Sequence[Columns], option: str = ""
) -> tuple[Header | None, bool]:
    """The row that names the columns, if any, and whether the rows below it fit it.

    A title or a comment may name them too. Of those rows that fit the data, the header is the
    nearest to it, and a plain row goes before a comment.
    """
    top_rows = {delimiter: _top_rows(text, delimiter) for delimiter in DELIMITERS}
    candidates = sorted(_candidates(top_rows, layouts), key=lambda header: header.line)
    if not candidates:
        return None, False
    fitting = _fitting(text, candidates, top_rows, layouts, option)
    preferred = fitting[::-1] if fitting else candidates
    header = min(preferred, key=lambda header: header.is_comment)
    for line, fields in top_rows[header.delimiter]:
        if line < header.line and is_data(fields) and not is_comment(fields[0]):
            if header.is_comment and not fitting:
                return None, False
            raise InputError(
                f"line {line}: numbers stand above the header on line {header.line}. "
                "Put the header first"
            )
    if not fitting and _begins_with_lone_mark(header):
        header = header._replace(fields=header.fields[1:])
    return header, bool(fitting)


def _top_rows(text: str, delimiter: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(InputError):  # it may be the wrong delimiter; if not, reading will say so
        rows.extend(islice(split_rows(text, delimiter), _HEADER_WITHIN_ROWS + 1))
    return rows


def _candidates(top_rows: _TopRows, layouts: Sequence[Columns]) -> Iterator[Header]:
    """Every row that has all the headings of a layout, and is no sentence."""
    for delimiter, rows in top_rows.items():
        for line, (first, *rest) in rows:
            commented = is_comment(first)
            if commented and first[1:].strip():  # a lone # stays, as it may be a heading
                first = first[1:].strip()
            fields = trimmed([first, *rest])
            if delimiter == " " and _PROSE.intersection(map(str.lower, fields)):
                continue
            if any(_has_layout(fields, layout) for layout in layouts):
                yield Header(line, fields, delimiter, commented)


def _fitting(
    text: str, candidates: list[Header], top_rows: _TopRows, layouts: Sequence[Columns], option: str
) -> list[Header]:
    """The candidates above the data that fit it, each with the delimiter under which it does."""
    fitting = []
    data_line = math.inf
    for candidate in candidates:
        if candidate.line >= data_line:
            break
        for delimiter in dict.fromkeys((candidate.delimiter, *DELIMITERS)):
            below = [
                row
                for row in top_rows[delimiter]
                if row.line > candidate.line and not is_comment(row.fields[0])
            ]
            if not below:
                continue
            headings = _align(text, candidate, delimiter, below, len(layouts[0]))
            header = candidate._replace(fields=headings, delimiter=delimiter)
            if _fits(header, candidate.delimiter, below[0], layouts, option):
                fitting.append(header)
                data_line = below[0].line
                break
    return fitting


def _begins_with_lone_mark(header: Header) -> bool:
    """Whether the first field is a # that may begin a comment, or may head the rows' numbers."""
    return is_comment(header.fields[0]) and header.delimiter in " \t"


def _align(text: str, header: Header, delimiter: str, rows: list[Row], wanted: int) -> list[str]:
    """A heading for each field of the rows: without a comment's #, and with "" over row names."""
    headings = header.fields
    is_numbered = counts_up([row.fields[0] for row in rows])
    if _begins_with_lone_mark(header):
        if any(len(row.fields) >= len(headings) for row in rows):
            heads_a_column = header.delimiter == "\t" or is_numbered
            return headings if heads_a_column else headings[1:]
        if is_numbered and delimiter == "\t" and len(headings) - 1 > wanted:
            raise InputError(
                f"line {header.line}: {headings[0]} may head the first column, or begin a "
                f"comment, and the rows are too short to tell. Remove it, or rename the column"
            )
        return headings[1:]
    if all(len(trimmed(row.fields)) == len(headings) + 1 for row in rows):
        # R and pandas give the rows' names no heading. Between commas, the further field may
        # come from a decimal comma instead.
        if _has_quoted_row_names(text, header, rows[0]):
            return ["", *headings]
        if is_numbered and len(rows) > 1 and delimiter == header.delimiter != ",":
            note(f"line {header.line}: a heading is missing; column 1 is read as row numbers")
            return ["", *headings]
    return headings


def _fits(
    header: Header, own_delimiter: str, row: Row, layouts: Sequence[Columns], option: str
) -> bool:
    """Whether `row` can be the first row of data under a header that `own_delimiter` split."""
    fields = trimmed(row.fields)
    needs_every_field = header.delimiter == " " or header.delimiter != own_delimiter
    if len(fields) > len(header.fields) or (needs_every_field and len(fields) < len(header.fields)):
        return False
    if header.delimiter == " " and fields[0].endswith((",", ";")):  # "1, 2" is not split at spaces
        return False
    if not has_number(fields) or _has_layout(fields, layouts[0]):
        return False
    return max(header.positions(layouts, option)) < len(fields)


def _has_quoted_row_names(text: str, header: Header, row: Row) -> bool:
    """Whether the lines are as R's write.table has them: headings and names quoted, numbers not."""
    header_text = _line_text(text, header.line)
    row_text = _line_text(text, row.line)
    if not (header_text.startswith('"') and row_text.startswith('"')):
        return False
    numbers = [field for field in row.fields[1:] if is_number(field)]
    return any(f'"{number}"' not in row_text[1:] for number in numbers)


def _line_text(text: str, line: int) -> str:
    return next(islice(lines(text), line - 1, None)).strip()
