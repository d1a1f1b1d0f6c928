"""Cutting a text into rows and fields, a piece at a time."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from geonas.base.errors import InputError
from geonas.files.text import is_comment, is_number

DELIMITERS = ("\t", ";", ",", "|", " ")

# StringIO holds four bytes for each character, so it is given a long text in pieces.
_PIECE_CHARACTERS = 2**16
_MARKDOWN_RULE = re.compile(r":?-{3,}:?")  # a field of the line under a Markdown table's header


class Row(NamedTuple):
    """The fields of one row, and the line on which it stands, from 1."""

    line: int
    fields: list[str]


def lines(text: str) -> Iterator[str]:
    """A text's lines with their ends, without a copy of all of it."""
    return chain.from_iterable(map(io.StringIO, _pieces(text)))


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        line_end = text.find("\n", start + _PIECE_CHARACTERS)
        end = len(text) if line_end == -1 else line_end + 1
        yield text[start:end]
        start = end


def split_rows(text: str, delimiter: str, after: int = 0) -> Iterator[Row]:
    """The rows below line `after` that are not empty. Their fields are stripped."""
    reader = csv.reader(lines(text), delimiter=delimiter, skipinitialspace=True)
    has_odd_quote = text.count('"') % 2 == 1
    line = 0
    try:
        for raw in reader:
            if has_odd_quote and any("\n" in field for field in raw):
                raise InputError(f"line {line + 1}: a quotation mark is never closed")
            line = reader.line_num
            fields = [field.strip() for field in raw]
            is_blank = all(map(_MARKDOWN_RULE.fullmatch, filter(None, fields)))
            if line > after and not is_blank:
                yield Row(line, trimmed(fields) if delimiter == " " else fields)
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: not a row of a table ({error})") from error


def uncommented_rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that are neither empty nor comments."""
    return (row for row in split_rows(text, delimiter) if not is_comment(row.fields[0]))


def last_rows_delimiter(text: str) -> str:
    """The delimiter of a table's last row. Titles and comments, above it, may have any."""
    last = ""
    end = len(text)
    while end > 0 and (not last or is_comment(last)):
        start = text.rfind("\n", 0, end)
        last = text[start + 1 : end].strip()
        end = start
    candidates = "\t;, " if "~" in last else "\t;|, "  # the bars of |none~0| are a genotype's
    delimiter = next((mark for mark in candidates if mark in last), ",")
    if delimiter == "," and re.search(r"\d +[-+\d]", last):  # decimal commas, as in 0,5 0,25
        return " "
    return delimiter


def trimmed(fields: list[str]) -> list[str]:
    """Fields without the empty ones at the end."""
    end = len(fields)
    while end and not fields[end - 1]:
        end -= 1
    return fields[:end]


def has_number(fields: list[str]) -> bool:
    """Whether any field is a number or a percentage."""
    return any(is_number(field.removesuffix("%")) for field in fields)


def is_data(fields: list[str]) -> bool:
    """Whether a row is mostly numbers, whatever separates them."""
    words = re.split(r"[\s,;|]+", " ".join(fields).strip())
    return len(words) > 1 and 2 * sum(map(is_number, words)) > len(words)


def counts_up(values: Sequence[str]) -> bool:
    """Whether a column only numbers its rows, from 0 or from 1."""
    return any(
        all(value == str(number) for number, value in enumerate(values, first)) for first in (0, 1)
    )
