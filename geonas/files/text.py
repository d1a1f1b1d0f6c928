"""The one way in for users' files: bytes to text, and text to numbers or JSON."""

import codecs
import json
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from geonas.base import limits
from geonas.base.errors import InputError, quote
from geonas.base.notes import noting_at
from geonas.files.formats import refuse_binary
from geonas.files.ledger import record

PathLike: TypeAlias = str | os.PathLike[str]

_BYTE_ORDER_MARKS = (  # UTF-32's go first, since one of them begins with one of UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_PLAIN_CHARACTERS = {
    "\N{ZERO WIDTH NO-BREAK SPACE}": "",
    "\N{ZERO WIDTH SPACE}": "",
    "\N{NO-BREAK SPACE}": " ",
    "\N{NARROW NO-BREAK SPACE}": " ",
    "\N{THIN SPACE}": " ",
    "\N{MINUS SIGN}": "-",
    "\r\n": "\n",
    "\r": "\n",
}
_DOS_END_OF_FILE = "\x1a"
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[\[\]{}]')


def tidy(text: str) -> str:
    """Text with plain line ends, spaces and minus signs, and without Markdown's fences."""
    for old, new in _PLAIN_CHARACTERS.items():
        text = text.replace(old, new)
    if "`" in text:
        text = re.sub(r"(?m)^```\w*$", "", text)
    return text


def read_text(path: PathLike, limit: limits.Limit = limits.FILE_BYTES) -> str:
    """A text file, in any encoding that editors and spreadsheets save."""
    return decode_text(_read_bytes(path, limit))


def decode_text(data: bytes) -> str:
    """The tidied text of a file's bytes, such as an upload's."""
    refuse_binary(data)
    text = tidy(_decode(data)).rstrip(_DOS_END_OF_FILE)
    if "\0" in text:
        raise InputError("it is not a text file. Save its data as CSV or JSON")
    if not text or text.isspace():
        raise InputError("it is empty")
    return text


def _read_bytes(path: PathLike, limit: limits.Limit) -> bytes:
    try:
        with Path(path).open("rb") as file:
            record("input", Path(path))
            limit.check(os.fstat(file.fileno()).st_size)
            data = file.read(limit.most + 1)  # a pipe has no size
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from error
    limit.check(len(data))
    return data


def _decode(data: bytes) -> str:
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and b"\0" in data[:2]:  # UTF-16 without its mark
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        return data.decode("utf-8-sig" if encoding == "utf-8" else encoding)
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            raise InputError(f"it is damaged {encoding.upper()} text: {error.reason}") from error
        return data.decode("cp1252", errors="replace")


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a file's name, or a line's number, before any InputError or note inside."""
    try:
        with noting_at(place):
            yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error.__cause__


def parse_number(name: str, text: str) -> float:
    """A finite number, with a decimal point or a decimal comma.

    >>> parse_number("x", " -0,25 ")
    -0.25
    """
    plain = text.strip().replace(",", ".")
    if not _NUMBER.fullmatch(plain) or math.isinf(float(plain)):
        raise InputError(f"{name} must be a finite number such as 0.25, not {quote(text)}")
    return float(plain)


def is_number(text: str) -> bool:
    """Whether a field is meant as a number, be it a usable one or not."""
    return bool(re.fullmatch(r"[+-]?([\d.,]*\d[\d.,]*([eE][+-]?\d+)?|nan|inf)", text, re.I))


def is_comment(text: str) -> bool:
    """Whether a line is a comment. A spreadsheet's #DIV/0! is not: it stands for a value."""
    return bool(re.match(r"\s*[#%](\s|$)", text))


def check_nesting(text: str) -> None:
    """Refuse brackets so deep that a parser would recurse without end."""
    depth = 0
    for match in _STRING_OR_BRACKET.finditer(text):
        token = match.group()
        if token in "[{":
            depth = limits.NESTING.check(depth + 1)
        elif token in "]}":
            depth -= 1


def parse_json(text: str, line: int = 1) -> Any:
    """JSON in which no key stands twice. The text begins on this `line` of its file."""
    check_nesting(text)
    try:
        return json.loads(text, object_pairs_hook=_unique_keys)
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {line + error.lineno - 1}, column {error.colno}: not valid JSON ({error.msg})"
        ) from error
    except InputError:
        raise
    except ValueError as error:
        raise InputError("it holds a number with too many digits") from error


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"the key {quote(key)} is repeated. Keep one of the two")
        found[key] = value
    return found


def json_fields(entry: Any, *names: str) -> dict[str, Any]:
    """An object's fields, whatever the case of their keys. Other keys are the user's notes."""
    if not isinstance(entry, dict):
        raise InputError(f"expected an object with {', '.join(names)}, not {quote(entry)}")
    fields = {key.strip().lower(): value for key, value in entry.items()}
    if len(fields) < len(entry):
        raise InputError(f"a key is repeated in another case, in {quote(list(entry))}")
    for name in names:
        if name not in fields:
            raise InputError(f'"{name}" is missing. See docs/formats.md')
    return fields
