"""Finding geometries in WKT, be they alone in a text or a column of a table."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from geonas.base import limits
from geonas.base.errors import InputError, quote
from geonas.files.table import split_rows, trimmed
from geonas.files.text import is_comment

# A keyword with coordinates or another keyword after it, so that "West Point (NY)" is none.
_GEOMETRY = re.compile(
    r"(?i)\b(?:SRID=\d+;\s*)?(?P<keyword>[A-Z]{0,9}"
    r"(POLYGON|POINT|STRING|COLLECTION|CURVE|SURFACE))\s*[ZM]*\s*"
    r"(EMPTY\b|(?P<open>\()(?=\s*([-+.\d]+\s+[-+.\d]|\(|[A-Z]+\s*[ZM]*\s*(\(|EMPTY))))"
)
_BRACKET = re.compile(r"[()]")
_MARK = "\N{OBJECT REPLACEMENT CHARACTER}"  # with a number, it stands for a geometry
_DELIMITER_BESIDE_MARK = re.compile(rf'{_MARK}\d+"? *([\t;|,])|([\t;|,]) *"?{_MARK}')


class Record(NamedTuple):
    """One geometry, and what stands beside it.

    Attributes:
        line: on which it starts, from 1.
        wkt: its text, without any SRID. It is empty where a table's row has no geometry.
        properties: the row's other fields, by their headings.
    """

    line: int
    wkt: str
    properties: dict[str, str]


def has_wkt(text: str) -> bool:
    """Whether a geometry starts near the top of a text."""
    return _GEOMETRY.search(_without_comments(text[:10_000])) is not None


def wkt_records(text: str) -> Iterator[Record]:
    """Each geometry of a text. In a table it is the first column of them that counts.

    The geometries are cut out first, as they hold commas and line breaks, quoted or not.
    """
    rest, geometries = _cut_out(_without_comments(text))
    beside = _DELIMITER_BESIDE_MARK.search(rest)
    rows = list(split_rows(rest, "," if beside is None else beside[1] or beside[2]))
    first = next((k for k, (_, fields) in enumerate(rows) if _MARK in "".join(fields)), 0)
    fields = trimmed(rows[first][1])
    column = next((k for k, field in enumerate(fields) if _MARK in field), 0)
    for line, above in rows[:first]:
        if re.search(r"\(\s*[-+.\d]+\s+[-+.\d]", ",".join(above)):
            raise InputError(f"line {line}: cannot read the geometry {quote(','.join(above))}")
    # The header is the highest row that is wide enough. Any below it has lost its geometry.
    headers = [k for k in range(first) if len(trimmed(rows[k][1])) >= len(fields)]
    if headers:
        headings = rows[headers[0]][1]
    elif len(fields) <= 2:
        headings = ["class", "class"]
    else:
        raise InputError(f"line {rows[first][0]}: a table of geometries needs a header")
    for line, fields in rows[headers[0] + 1 if headers else first :]:
        if len(trimmed(fields)) > len(headings):
            raise InputError(f"line {line}: it has more fields than the header has headings")
        field = fields[column] if column < len(fields) else ""
        if field and field not in geometries:
            raise InputError(f"line {line}: cannot read it. Give each line or row one geometry")
        pairs = enumerate(zip(headings, fields, strict=False))
        properties = {key: value for k, (key, value) in pairs if k != column and _MARK not in value}
        yield Record(line, geometries.get(field, ""), properties)


def _without_comments(text: str) -> str:
    return "\n".join("" if is_comment(line) else line for line in text.split("\n"))


def _cut_out(text: str) -> tuple[str, dict[str, str]]:
    """A text with a mark in place of each geometry, and the geometries by their marks.

    Every row keeps the line on which it starts.
    """
    kept: list[str] = []
    geometries: dict[str, str] = {}
    end = owed_breaks = 0
    while match := _GEOMETRY.search(text, end):
        between = text[end : match.start()]
        kept.append(between.replace("\n", "\n" * (1 + owed_breaks), 1))
        if "\n" in between:
            owed_breaks = 0
        end = _closing(text, match.start("open")) if match["open"] else match.end()
        owed_breaks += text.count("\n", match.start(), end)
        kept.append(f"{_MARK}{len(geometries)}")
        geometries[kept[-1]] = text[match.start("keyword") : end]
    kept.append(text[end:].replace("\n", "\n" * (1 + owed_breaks), 1))
    return "".join(kept), geometries


def _closing(text: str, opening: int) -> int:
    """The place after the bracket that closes the one at `opening`."""
    depth = 0
    for bracket in _BRACKET.finditer(text, opening):
        depth = limits.NESTING.check(depth + (1 if bracket[0] == "(" else -1))
        if depth == 0:
            return bracket.end()
    line = 1 + text.count("\n", 0, opening)
    raise InputError(f"line {line}: a bracket is never closed")
