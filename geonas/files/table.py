"""The rows of a table as spreadsheets save it. `header.py` finds the wanted columns in it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from geonas.base.checks import squeeze
from geonas.base.errors import InputError, quote
from geonas.files.text import is_comment

Row: TypeAlias = tuple[int, list[str]]
"""The line on which a row stands, from 1, and its fields."""

_MARKDOWN_RULE = re.compile(r":?-{3,}:?")  # a field of the line under a Markdown table's header
_UNITS_AND_LATEX = re.compile(r"\(.*\)|\[.*\]|[#${}]")
_TOTAL = re.compile(r"(?i)(sub-?|grand )?totals?[: ]*")
_SUMMARY = re.compile(r"(?i)(sum|summe|gesamt|mean|average|avg|median|Σ)[: ]*")


class Table(NamedTuple):
    """A table and the columns that are wanted of it. Its rows are read when they are asked for.

    Attributes:
        text: The whole file.
        delimiter: What separates the fields of a row.
        headings: One for each field, or "" where it has none.
        top: The line of the header or, without one, the line above the first row.
        positions: Where each wanted column stands in a row, from 0.
    """

    text: str
    delimiter: str
    headings: list[str]
    top: int
    positions: Sequence[int] = ()

    def name(self, position: int) -> str:
        """What messages call a column."""
        return self.headings[position] or f"column {position + 1}"

    def find(self, *names: str) -> list[int]:
        """The columns under the first of these headings that is there.

        Case and units are ignored. The name "" stands for a first column without a heading.
        """
        headings = list(map(squeeze, self.headings))
        bare = [_UNITS_AND_LATEX.sub("", heading) for heading in headings]
        for name in map(squeeze, names):
            for spelled in (headings, bare) if name else (headings[:1],):
                if name in spelled:
                    return [k for k, heading in enumerate(spelled) if heading == name]
        return []

    def position(self, *names: str, option: str = "") -> int | None:
        """As `find`, but for one column. `option` lets the user choose, and is named if need be."""
        found = self.find(*names)
        if len(found) > 1:
            remedy = f"Keep one, or number the columns with {option}" if option else "Keep one"
            raise InputError(
                f"line {self.top}: two columns are headed {quote(self.name(found[0]))}. {remedy}"
            )
        return found[0] if found else None

    def rows(self) -> Iterator[Row]:
        """Each row of data, with a field for each heading. A missing value is ""."""
        width = len(self.headings)
        header = list(filter(None, self.headings))
        header_ends = {*header, ""}
        may_have_totals = "total" in self.text.lower()
        may_have_comments = "#" in self.text or "%" in self.text
        first: list[str] = []
        for line, fields in split_rows(self.text, self.delimiter):
            if line <= self.top or (may_have_comments and is_comment(fields[0])):
                continue
            if fields[-1] in header_ends and list(filter(None, fields)) == header:
                continue  # two exports were joined
            if len(fields) != width:
                fields = self._padded(line, fields)
            first = first or fields
            last = line, fields
            if may_have_totals:
                self._refuse_summary(_TOTAL, last, first)
            yield last
        if not first:
            raise InputError(f"no rows follow the header on line {self.top}")
        self._refuse_summary(_SUMMARY, last, first)

    def wanted_rows(self) -> Iterator[Row]:
        """The wanted fields of each row, none of which may be empty."""
        for line, fields in self.rows():
            wanted = [fields[position] for position in self.positions]
            if not all(wanted):
                name = self.name(self.positions[wanted.index("")])
                raise InputError(f"line {line}: no value for {name} in {quote(trimmed(fields))}")
            yield line, wanted

    def _padded(self, line: int, fields: list[str]) -> list[str]:
        """A row with empty fields added or cut at its end, if no value can have moved."""
        width = len(self.headings)
        values = trimmed(fields)
        # Without headings or visible delimiters, a missing field would shift the others unnoticed.
        may_be_short = self.delimiter != " " and any(self.headings)
        if len(values) <= width and (may_be_short or len(fields) >= width):
            return values + [""] * (width - len(values))
        row = self.delimiter.join(values)
        advice = "Give each column one heading, and each row all its fields"
        may_be_split = self.delimiter == "," and len(values) > width and "." not in row
        if may_be_split and re.search(r"\d,\d", row):
            advice += "; with decimal commas, separate the columns by semicolons"
        raise InputError(
            f"line {line}: expected {width} fields, found {len(values)} in {quote(row)}. {advice}"
        )

    def _refuse_summary(self, names: re.Pattern[str], row: Row, first: list[str]) -> None:
        """Refuse a row with a name such as "Total", unless the first row has it as a category."""
        line, fields = row
        for position, field in enumerate(fields):
            if position not in self.positions and names.fullmatch(field) and field not in first:
                raise InputError(
                    f"line {line}: the row {quote(field.rstrip(': '))} seems to sum up the others. "
                    "Delete it, or rename it if it is data"
                )


def split_rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that are not empty, with their fields stripped."""
    # StringIO would hold four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    has_odd_quote = text.count('"') % 2 == 1
    may_have_rule = "---" in text
    line = 0
    try:
        for raw in reader:
            if has_odd_quote and any("\n" in field for field in raw):
                raise InputError(f"line {line + 1}: a quotation mark is never closed")
            line = reader.line_num
            fields = list(map(str.strip, raw))
            is_rule = may_have_rule and all(map(_MARKDOWN_RULE.fullmatch, filter(None, fields)))
            if any(fields) and not is_rule:
                yield line, trimmed(fields) if delimiter == " " else fields
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: not a row of a table ({error})") from error


def trimmed(fields: list[str]) -> list[str]:
    """Fields without the empty ones at the end."""
    end = len(fields)
    while end and not fields[end - 1]:
        end -= 1
    return fields[:end]


def are_row_numbers(values: Sequence[str]) -> bool:
    """Whether the values are 0, 1, 2, … or 1, 2, 3, …, in any order."""
    return any(set(values) == set(map(str, range(k, k + len(values)))) for k in (0, 1))
