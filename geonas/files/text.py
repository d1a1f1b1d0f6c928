"""The one way in for users' files: bytes to text, and text to numbers or JSON."""

import json
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

from geonas.base import limits
from geonas.base.errors import InputError, quote
from geonas.base.notes import noting_at
from geonas.files.ledger import record

PathLike: TypeAlias = str | os.PathLike[str]

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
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
_COMMENT = re.compile(r"\s*[#%](\s|$)")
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
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1)
    # Not `best()`, which takes some short UTF-8 for Windows-1252, and so garbles a name.
    best = max(readings, key=lambda it: it.encoding == "utf_8" and 0 not in data, default=None)
    text = tidy(str(best)).rstrip(_DOS_END_OF_FILE)
    if best is None or "\0" in text:
        raise InputError("it is not a text file. Unzip it, or save its data as CSV or JSON")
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
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or "_" in text or not text.isascii():
        raise InputError(f"{name} must be a finite number such as 0.25, not {quote(text)}")
    return number


def parse_whole(name: str, text: str) -> int:
    """A whole number, which may be written as 3.0, but not as 3.000 or 3,000."""
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        raise InputError(f"{name} is ambiguous: {text!r}. Write it without a separator")
    with suppress(InputError):
        if (number := parse_number(name, text)).is_integer():
            return int(number)
    raise InputError(f"{name} must be a whole number, not {quote(text)}")


def is_number(text: str) -> bool:
    """Whether a field is meant as a number, be it a usable one or not."""
    return bool(re.fullmatch(r"[+-]?([\d.,]*\d[\d.,]*([eE][+-]?\d+)?|nan|inf)", text, re.I))


def is_comment(text: str) -> bool:
    """Whether a line is a comment. A spreadsheet's #DIV/0! is not: it stands for a value."""
    return _COMMENT.match(text) is not None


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
