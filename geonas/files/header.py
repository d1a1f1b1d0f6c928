"""Finding the wanted columns of a table: by its header, by their numbers, or in their order."""

import numbers
import re
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

from geonas.base.checks import squeeze
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.files.table import Row, Table, are_row_numbers, split_rows, trimmed
from geonas.files.text import is_comment, is_number

Layout: TypeAlias = Mapping[str, Sequence[str]]
"""Each wanted column's heading, with the headings that may replace it, best first."""

ColumnsLike: TypeAlias = str | Sequence[str | int]
"""Columns as a user gives them: "lon,lat", "2,3", or a sequence of names or of numbers from 1."""

COLUMNS_OPTION = "--columns"

_Splits: TypeAlias = dict[str, list[Row]]  # a text's first rows, as each delimiter splits them

_DELIMITERS = "\t;|, "
_TOP_ROWS = 51  # a header stands among these
_TOP_CHARACTERS = 2**20
_PROSE = {"and", "or", "vs", "vs.", "versus", "against", "of", "the", "in", "for", "with", "&"}

_QUOTED = re.compile(r'(?<!\w)"[^"]*"')
_OPERATIONS = re.compile(r"\|[^,;\t]*~[^,;\t]*\|")  # a genotype such as |none~0|+|none~0|
_DECIMAL_COMMA_BESIDE_SPACE = re.compile(r",\d+ +[-+\d]|^[^,]*\d +[-+]?\d+,\d+%?$")


class _Candidate(NamedTuple):
    """A row that names the wanted columns, as the header of a table."""

    table: Table
    is_comment: bool


def find_table(text: str, *layouts: Layout, option: str = "") -> Table:
    """The table whose header names the columns, or else one that has just these, in this order.

    Args:
        text: The table.
        layouts: The ways to head the wanted columns, each a whole set. The first names them.
        option: The option by which the user can choose the columns, to be named in messages.

    >>> list(find_table("My points\\n\\nY;X\\n0,5;0,25\\n", {"x": (), "y": ()}).wanted_rows())
    [(4, ['0,25', '0,5'])]
    """
    return headed_table(text, *layouts, option=option) or _in_order(text, list(layouts[0]), option)


def headed_table(text: str, *layouts: Layout, option: str = "") -> Table | None:
    """As `find_table`, but None if no header names the columns.

    The header names them, under any delimiter, and the row below it is data that fits it.
    """
    splits = {delimiter: _top_rows(text, delimiter) for delimiter in _DELIMITERS}
    data_line = next((line for line, fields in splits["\t"] if _is_data(fields)), len(text))
    candidates = _candidates(text, splits, layouts)
    fitting = (
        table
        for candidate in candidates
        if candidate.table.top < data_line or not candidate.is_comment
        for table in _fitting_tables(candidate.table, splits, layouts)
    )
    # If none fits, reading the rows under a header will say why.
    uncommented = (candidate.table for candidate in candidates if not candidate.is_comment)
    table = next(chain(fitting, uncommented), None)
    if table is None:
        return None
    if data_line < table.top:
        raise InputError(
            f"line {data_line}: numbers stand above the header on line {table.top}. "
            "Put the header first"
        )
    return table._replace(positions=_positions(table, layouts, option))


def _candidates(text: str, splits: _Splits, layouts: Sequence[Layout]) -> list[_Candidate]:
    """The rows that name the columns, from the top down, so that no data is passed over.

    Of those that stand above the same row, the comments come last, and the lowest of them first.
    """
    found = []
    for delimiter, rows in splits.items():
        for line, fields in rows:
            table = Table(text, delimiter, trimmed(_without_comment_mark(fields)), line)
            is_sentence = delimiter == " " and _PROSE.intersection(map(str.lower, fields))
            mark_is_heading = fields[0] == "#" and delimiter not in " \t"  # as in "#,x,y"
            if _complete_layouts(table, layouts) and not is_sentence:
                found.append(_Candidate(table, is_comment(fields[0]) and not mark_is_heading))
    lines = [line for line, fields in splits["\t"] if not is_comment(fields[0])]
    return sorted(found, key=lambda it: (bisect(lines, it.table.top), it.is_comment, -it.table.top))


def _top_rows(text: str, delimiter: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(InputError):  # it may be the wrong delimiter; if not, reading will say so
        rows.extend(islice(split_rows(text[:_TOP_CHARACTERS], delimiter), _TOP_ROWS))
    return rows


def _is_data(fields: list[str]) -> bool:
    """Whether a row is mostly numbers, whatever separates them."""
    words = re.split(r"[\s,;|]+", " ".join(fields).strip())
    is_mostly_numbers = len(words) > 1 and 2 * sum(map(is_number, words)) > len(words)
    return is_mostly_numbers and not is_comment(fields[0])


def _has_number(fields: list[str]) -> bool:
    return any(is_number(field.removesuffix("%")) for field in fields)


def _without_comment_mark(fields: list[str]) -> list[str]:
    """The fields of a comment such as "# x,y". A lone # stays, as it may head the rows' numbers."""
    first, *rest = fields
    return [first[1:].strip() or "#", *rest] if is_comment(first) else fields


def _complete_layouts(header: Table, layouts: Sequence[Layout]) -> list[Layout]:
    """The layouts for which a header has every column."""
    return [
        layout
        for layout in layouts
        if all(header.find(name, *others) for name, others in layout.items())
    ]


def _positions(header: Table, layouts: Sequence[Layout], option: str) -> list[int]:
    """The wanted columns: the first layout's, or else those of the only other complete one."""
    layout, *rivals = _complete_layouts(header, layouts)
    if rivals and layout is not layouts[0]:
        raise InputError(
            f"line {header.top}: the columns may be {', '.join(layout)} or {', '.join(rivals[0])}. "
            f"Head the right ones {', '.join(layouts[0])}"
            + (f", or choose them with {option}" if option else "")
        )
    return [header.position(name, *others, option=option) or 0 for name, others in layout.items()]


def _fitting_tables(header: Table, splits: _Splits, layouts: Sequence[Layout]) -> Iterator[Table]:
    """The table under each delimiter by which the next row is data that fits the header.

    The header's own delimiter is tried first. NumPy may give the rows another.
    """
    for delimiter in dict.fromkeys(header.delimiter + _DELIMITERS):
        below = [
            row for line, row in splits[delimiter] if line > header.top and not is_comment(row[0])
        ]
        first = trimmed(below[0]) if below else []
        if not _has_number(first) or _complete_layouts(header._replace(headings=first), layouts):
            continue
        if delimiter == " " and first[0].endswith((",", ";")):  # as in "1, 2"
            continue
        headings = _headings_over(below, header, delimiter)
        may_be_short = delimiter == header.delimiter and delimiter != " "
        fits = len(first) <= len(headings) if may_be_short else len(first) == len(headings)
        if fits and _complete_layouts(header._replace(headings=headings[: len(first)]), layouts):
            yield header._replace(delimiter=delimiter, headings=headings)


def _headings_over(rows: list[list[str]], header: Table, delimiter: str) -> list[str]:
    """A heading for each field of the rows: without a comment's #, and with "" over row names."""
    headings = header.headings
    is_numbered = are_row_numbers([fields[0] for fields in rows])
    if headings[0] == "#" and header.delimiter in " \t":
        has_field_for_mark = max(map(len, rows)) >= len(headings)
        if has_field_for_mark and (is_numbered or header.delimiter == "\t"):
            return headings
        if not has_field_for_mark and is_numbered and delimiter == "\t" and len(headings) > 3:
            raise InputError(
                f"line {header.top}: # may head the first column, or begin a comment, and the "
                "rows are too short to tell. Remove it, or rename the column"
            )
        return headings[1:]
    if all(len(trimmed(fields)) == len(headings) + 1 for fields in rows):
        # R's write.table quotes the headings and the rows' names, but no numbers.
        as_in_r = rf'(?m)^"{re.escape(headings[0])}".*\n+"{re.escape(rows[0][0])}".*[ ,;\t][-\d]'
        if re.search(as_in_r, header.text[:_TOP_CHARACTERS]):
            return ["", *headings]
        # Between commas, the further field may come from a decimal comma.
        if is_numbered and len(rows) > 1 and delimiter == header.delimiter and delimiter != ",":
            note(f"line {header.top}: a heading is missing; column 1 is read as row numbers")
            return ["", *headings]
    return headings


def any_table(text: str, positions: Sequence[int] = ()) -> Table:
    """A table with any headings, or none. Its delimiter is that of its last row.

    The data begins at the first row with a number, at one of `positions` if any are given. The
    header is the row above that is wide enough, and other rows above are titles.
    """
    delimiter = _last_delimiter(text)
    above, (line, fields) = _split_at_data(text, delimiter, positions)
    fewest = max(positions) + 1 if positions else max(len(trimmed(fields)), min(2, len(fields)))
    headers = [
        (number, headings)
        for number, headings in above
        if len(trimmed(headings)) >= fewest and (delimiter != " " or len(headings) <= len(fields))
    ]
    if len(headers) > 1:
        raise InputError(
            f"lines {headers[0][0]} and {headers[1][0]} both have no numbers, and only one can be "
            "the header. Begin a title with '# ', and delete a row without values"
        )
    is_one_row = text.count("\n", 0, len(text.rstrip())) < line
    if not headers and not is_one_row and fields == list(map(str, range(len(fields)))):
        note(
            f"line {line}: {delimiter.join(fields)} is read as data. If it is the header that "
            "pandas wrote, name the columns instead"
        )
    headings = headers[0][1] if headers else [""] * len(fields)
    return Table(text, delimiter, headings, line - 1, positions)


def _split_at_data(text: str, delimiter: str, positions: Sequence[int]) -> tuple[list[Row], Row]:
    """The titles and the header, and the first row of data."""
    above: list[Row] = []
    for line, fields in split_rows(text, delimiter):
        if is_comment(fields[0]):
            continue
        is_pandas_header = not above and fields == ["", *map(str, range(len(fields) - 1))]
        chosen = [field for k, field in enumerate(fields) if k in positions or not positions]
        if (_has_number(chosen) or _is_data(fields)) and not is_pandas_header:
            return above, (line, fields)
        above.append((line, fields))
    raise InputError("found no rows with numbers")


def _last_delimiter(text: str) -> str:
    """The delimiter of the last row. Titles, above it, may have any."""
    lines = (line.strip() for line in reversed(text[-_TOP_CHARACTERS:].split("\n")))
    last = next((line for line in lines if line and not is_comment(line)), "")
    last = _OPERATIONS.sub("0", _QUOTED.sub("0", last))  # what these hold separates nothing
    delimiter = next((mark for mark in _DELIMITERS if mark in last), ",")
    return " " if delimiter == "," and _DECIMAL_COMMA_BESIDE_SPACE.search(last) else delimiter


def _in_order(text: str, names: list[str], option: str) -> Table:
    """A table with no header, which has exactly the wanted columns, in their order."""
    wanted = ", ".join(names)
    remedy = f"Choose them with {option}" if option else "Rename them"
    try:
        table = any_table(text)
    except InputError as error:
        raise InputError(f"no header names the columns {wanted}, and {error}. {remedy}") from None
    columns = range(len(names))
    if table.headings == ["", *map(str, columns)]:  # as pandas saves an array
        return table._replace(positions=range(1, len(names) + 1))
    if any(table.headings):
        raise InputError(
            f"line {table.top}: the headings {quote(trimmed(table.headings))} do not name the "
            f"columns {wanted}. {remedy}, or if this is a title, begin it with '# '"
        )
    table = table._replace(headings=[""] * len(names), positions=columns)
    try:
        next(table.rows())
    except InputError as error:
        hint = f", or choose them with {option}" if option else ""
        raise InputError(f"{error}. Name the columns {wanted}{hint}") from None
    for line, title in enumerate(text.split("\n", table.top)[:-1], 1):
        mentioned = [word for word in re.findall(r"\w+", title) if word in names]
        if sorted(mentioned) == sorted(names) and mentioned != names:
            note(f"line {line} is no header, so the columns are read in the order {wanted}")
    return table


def chosen_table(text: str, columns: list[str]) -> Table:
    """The table with the columns that the user chose, as `parse_columns` gives them."""
    if not columns[0].isdecimal():
        table = headed_table(text, dict.fromkeys(columns, ()), option=COLUMNS_OPTION)
        if table is not None:
            return table
        headings = trimmed(any_table(text).headings)
        found = f"The headings are {quote(headings)}" if headings else "The data has no header"
        raise InputError(
            f"no header has all the columns {', '.join(columns)}. {found}. "
            f"Give {COLUMNS_OPTION} the file's own headings, or the columns' numbers"
        )
    table = any_table(text, [int(column) - 1 for column in columns])
    if max(table.positions) >= len(table.headings):
        raise InputError(
            f"line {table.top + 1}: {COLUMNS_OPTION} asks for column {max(table.positions) + 1}, "
            f"but the row has only {len(table.headings)}"
        )
    if set(columns) <= set(table.headings):
        note(f"{COLUMNS_OPTION} counts columns from 1, whatever their headings")
    return table


def parse_columns(columns: ColumnsLike) -> list[str]:
    """The columns' names, or else their numbers from 1.

    >>> parse_columns("lon, lat"), parse_columns((3, 1))
    (['lon', 'lat'], ['3', '1'])
    """
    items = columns.split(",") if isinstance(columns, str) else columns
    if isinstance(items, bytes) or not isinstance(items, Sequence) or not all(map(_is_item, items)):
        raise InputError(
            f"columns must be names or numbers, as in lon,lat or 2,3, not {quote(columns)}"
        )
    words = [str(item).strip() for item in items]
    numbered = [int(word) for word in words if re.fullmatch(r"[-+]?\d{1,9}", word)]
    if 0 < len(numbered) < len(words):
        raise InputError(f"columns must be all names or all numbers, not {quote(columns)}")
    if any(number < 1 for number in numbered):
        raise InputError(f"columns are numbered from 1, so they cannot be {quote(columns)}")
    if len(set(numbered or map(squeeze, words))) < len(words):
        raise InputError(f"columns must differ from each other, unlike {quote(columns)}")
    return list(map(str, numbered)) or words


def _is_item(item: object) -> bool:
    if isinstance(item, str):
        return bool(squeeze(item))
    return isinstance(item, numbers.Integral) and not isinstance(item, bool)
