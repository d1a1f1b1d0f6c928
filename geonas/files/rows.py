"""Cutting a text into rows and fields, a piece at a time."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from geonas.base.errors import InputError
from geonas.files.text import is_number

DELIMITERS = ("\t", ";", ",", "|", " ")
_PIECE = 2**16  # characters
_RULE = re.compile(r":?-{3,}:?")  # under the header of a Markdown table


class Row(NamedTuple):
    """The fields of one row, and the line on which it stands."""

    line: int
    fields: list[str]


def lines(text: str) -> Iterator[str]:
    """A text's lines with their ends, without a copy of all of it."""

    def pieces() -> Iterator[str]:
        start = 0
        while start < len(text):
            end = text.find("\n", start + _PIECE) + 1 or len(text)
            yield text[start:end]
            start = end

    return chain.from_iterable(map(io.StringIO, pieces()))


def split_rows(text: str, delimiter: str, after: int = 0) -> Iterator[Row]:
    """The rows below line `after` that are not empty. Their fields are stripped."""
    reader = csv.reader(lines(text), delimiter=delimiter, skipinitialspace=True)
    unpaired, line = text.count('"') % 2, 0
    try:
        for raw in reader:
            if unpaired and any("\n" in field for field in raw):
                raise InputError(f"line {line + 1}: a quotation mark is never closed")
            line, fields = reader.line_num, [field.strip() for field in raw]
            if line > after and not all(map(_RULE.fullmatch, filter(None, fields))):
                yield Row(line, filled(fields) if delimiter == " " else fields)
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: not a row of a table ({error})") from error


def filled(fields: list[str]) -> list[str]:
    """Fields without the empty ones at the end."""
    end = len(fields)
    while end and not fields[end - 1]:
        end -= 1
    return fields[:end]


def is_data(fields: list[str]) -> bool:
    """Whether a row is mostly numbers, whatever separates them."""
    words = re.split(r"[\s,;|]+", " ".join(fields).strip())
    return len(words) > 1 and 2 * sum(map(is_number, words)) > len(words)


def counts_up(values: Sequence[str]) -> bool:
    """Whether a column only numbers its rows, from 0 or from 1."""
    return any(
        all(value == str(number) for number, value in enumerate(values, first)) for first in (0, 1)
    )
