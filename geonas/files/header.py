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
from geonas.files.rows import DELIMITERS, Row, counts_up, filled, is_data, lines, split_rows
from geonas.files.text import is_comment, is_number

# One way to head the wanted columns: each one's heading, and those that may replace it, best first.
Columns: TypeAlias = Mapping[str, Sequence[str]]

_HEADER_WITHIN = 50  # rows
_PROSE = {"and", "or", "vs", "vs.", "versus", "against", "of", "the", "in", "for", "with", "&"}


class Header(NamedTuple):
    """A header, with a heading for each field of the rows below it."""

    line: int
    fields: list[str]
    delimiter: str  # of the rows
    comment: bool

    def place(self, *options: str) -> int | None:
        """The column of the first of these headings that is there. "" is a first without one."""
        headings = [squeeze(field) for field in self.fields]
        for option in map(squeeze, options):
            if not option and not headings[0]:
                return 0
            found = [k for k, heading in enumerate(headings) if heading == option]
            found = found or [k for k, heading in enumerate(headings) if _bare(heading) == option]
            if option and len(found) > 1:
                raise InputError(f"line {self.line}: two columns are headed {option!r}. Keep one")
            if option and found:
                return found[0]
        return None

    def places(self, layouts: Sequence[Columns]) -> list[int]:
        """The wanted columns: the first layout's, or else those of the only other whole one."""
        whole = [layout for layout in layouts if _names_all(self.fields, layout)]
        if len(whole) > 1 and whole[0] is not layouts[0]:
            one, other, best = (", ".join(layout) for layout in (*whole[:2], layouts[0]))
            raise InputError(
                f"line {self.line}: the columns may be {one} or {other}. Head the right ones {best}"
            )
        return [self.place(name, *others) or 0 for name, others in whole[0].items()]


def _bare(heading: str) -> str:
    """Units in brackets and LaTeX are no part of a heading, unless they were asked for."""
    return re.sub(r"\(.*\)|\[.*\]|[#${}]", "", heading)


def _names_all(fields: list[str], layout: Columns) -> bool:
    headings = [squeeze(field) for field in fields]
    found = {headings[0], *filter(None, (*headings, *map(_bare, headings)))}
    return all(found.intersection(map(squeeze, (name, *others))) for name, others in layout.items())


def find_header(text: str, layouts: Sequence[Columns]) -> tuple[Header | None, bool]:
    """The row that names the columns, if any, and whether the rows below it fit it.

    A title or a comment may name them too. The header is the nearest to the data that fits them.
    """
    heads = {delimiter: _head(text, delimiter) for delimiter in DELIMITERS}
    named = sorted(_naming(heads, layouts), key=lambda header: header.line)
    fitting: list[Header] = []
    first_row = math.inf
    for header in named:
        if header.line >= first_row:
            break
        for delimiter in dict.fromkeys((header.delimiter, *DELIMITERS)):
            below = [row for row in heads[delimiter] if row.line > header.line]
            below = [row for row in below if not is_comment(row.fields[0])]
            if below and (aligned := _fit(text, header, delimiter, below, layouts)):
                fitting.append(aligned)
                first_row = below[0].line
                break
    best = min(fitting[::-1] or named, key=lambda header: header.comment, default=None)
    if best is None:
        return None, False
    for line, fields in heads[best.delimiter]:
        if line < best.line and is_data(fields) and not is_comment(fields[0]):
            if best.comment and not fitting:
                return None, False
            raise InputError(
                f"line {line}: numbers stand above the header on line {best.line}. "
                "Put the header first"
            )
    if not fitting and _may_be_marked(best):
        best = best._replace(fields=best.fields[1:])
    return best, bool(fitting)


def _may_be_marked(header: Header) -> bool:
    """Whether its first field is a # that may be a comment's mark as well as a heading."""
    return is_comment(header.fields[0]) and header.delimiter in " \t"


def _head(text: str, delimiter: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(InputError):  # it may be the wrong delimiter; if not, reading will say so
        rows.extend(islice(split_rows(text, delimiter), _HEADER_WITHIN + 1))
    return rows


def _naming(heads: dict[str, list[Row]], layouts: Sequence[Columns]) -> Iterator[Header]:
    """Every row that has all the headings of a layout, and is no sentence."""
    for delimiter, rows in heads.items():
        for line, (first, *rest) in rows:
            comment = is_comment(first)  # NumPy writes its header as one
            fields = filled([first[1:].strip() or first if comment else first, *rest])
            if delimiter == " " and _PROSE.intersection(map(str.lower, fields)):
                continue
            if any(_names_all(fields, layout) for layout in layouts):
                yield Header(line, fields, delimiter, comment)


def _fit(
    text: str, header: Header, delimiter: str, below: list[Row], layouts: Sequence[Columns]
) -> Header | None:
    """The header, with a heading for each field of these rows, or None if it is not theirs."""
    fields, first = header.fields, filled(below[0].fields)
    numbered = counts_up([row.fields[0] for row in below])
    if _may_be_marked(header):
        full = any(len(row.fields) >= len(fields) for row in below)
        if not full or (header.delimiter == " " and not numbered):
            fields = fields[1:]
        if numbered and not full and delimiter == "\t" and len(fields) > len(layouts[0]):
            raise InputError(
                f"line {header.line}: {header.fields[0]} may head the first column, or begin a "
                f"comment, and the rows are too short to tell. Remove it, or rename the column"
            )
    elif all(len(filled(row.fields)) == len(fields) + 1 for row in below):
        quoted = _has_quoted_row_names(text, header, below[0])
        if quoted or (numbered and len(below) > 1 and delimiter == header.delimiter != ","):
            fields = ["", *fields]  # R and pandas give the rows' names no heading
            if not quoted:
                note(f"line {header.line}: a heading is missing; column 1 is read as row numbers")
    exact = delimiter == " " or delimiter != header.delimiter
    if len(first) > len(fields) or (exact and len(first) < len(fields)):
        return None
    if delimiter == " " and first[0].endswith((",", ";")):
        return None
    if not any(is_number(field.removesuffix("%")) for field in first):
        return None
    aligned = header._replace(fields=fields, delimiter=delimiter)
    if _names_all(first, layouts[0]) or max(aligned.places(layouts)) >= len(first):
        return None
    return aligned


def _has_quoted_row_names(text: str, header: Header, row: Row) -> bool:
    """Whether these are as R's write.table has them: quoted headings, names, and no numbers."""
    above, line = (next(islice(lines(text), k - 1, None)).strip() for k in (header.line, row.line))
    numbers = [field for field in row.fields[1:] if is_number(field)]
    return above[0] == line[0] == '"' and any(f'"{field}"' not in line[1:] for field in numbers)
