"""Writing files so that a failure never damages what was there."""

import csv
import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from geonas.base.errors import InputError
from geonas.files.ledger import is_same_file, real_path, record
from geonas.files.text import PathLike

RESULT_FILE_ID = int.from_bytes(b"geon")  # SQLite's application_id in a result file

# The start of an SQLite file (sqlite.org/fileformat.html, section 1.3).
_SQLITE_SIGNATURE = b"SQLite format 3\0"
_APPLICATION_ID = slice(68, 72)

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # what a spreadsheet would evaluate


@contextmanager
def _writing(path: PathLike) -> Iterator[None]:
    """Turn the system's refusal of any step inside into an InputError that names `path`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def check_writable(path: PathLike) -> Path:
    """Refuse, before any long work, a path that cannot be written or is the command's input.

    This is for a file that is added to. For one that is replaced, see `check_outputs`.
    """
    target = Path(path)
    record("output", target)
    with _writing(path):
        if target.is_dir():
            raise InputError(f"cannot write {path}: it is a folder. Name a file in it")
        if not target.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {target.parent}")
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(target.stat().st_mode) or not os.access(target, os.W_OK):
                raise InputError(f"cannot write {path}: it is read-only, or no ordinary file")
        tempfile.TemporaryFile(dir=real_path(target).parent).close()
    return target


def _check_replaceable(path: PathLike) -> Path:
    """Refuse a path that cannot be written, or that holds a result file."""
    target = check_writable(path)
    head = b""
    with _writing(path), suppress(FileNotFoundError), target.open("rb") as file:
        head = file.read(_APPLICATION_ID.stop)
    is_database = head.startswith(_SQLITE_SIGNATURE)
    if is_database and int.from_bytes(head[_APPLICATION_ID]) == RESULT_FILE_ID:
        raise InputError(
            f"cannot write {path}: it is a result file, and its runs would be lost. "
            "Give the output another name"
        )
    return target


def check_outputs(*paths: PathLike | None) -> None:
    """As `check_writable`, and let no output replace a result file or another output."""
    taken: list[Path] = []
    for path in map(_check_replaceable, filter(None, paths)):
        if any(is_same_file(path, other) for other in taken):
            raise InputError(
                f"cannot write {path}: this command already uses it. Choose another name"
            )
        taken.append(path)


def make_folder(path: PathLike) -> Path:
    """Create a folder if need be, and make sure that it can be written."""
    with _writing(path):
        Path(path).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    return Path(path)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a scratch file beside `path`, which takes its place only when the block succeeds."""
    target = real_path(_check_replaceable(path))
    scratch = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    try:
        with _writing(path):
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            if _check_replaceable(path).exists():  # a sweep may have made it meanwhile
                shutil.copymode(target, scratch)
            scratch.replace(target)
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: PathLike, text: str) -> None:
    """Write a whole text file, or leave the old one as it is."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a CSV file in which no text can be taken for a spreadsheet formula."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(map(_inert, row) for row in rows)


def _inert(value: object) -> object:
    """A value that a spreadsheet shows as it is, and does not evaluate."""
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def check_picture(path: PathLike, endings: Sequence[str] = (".png", ".svg", ".pdf")) -> Path:
    """Refuse a picture's path that cannot be written, or whose ending names no known format."""
    if Path(path).suffix.lower() not in endings:
        raise InputError(f"cannot write {path}: its name must end in {' or '.join(endings)}")
    return _check_replaceable(path)
