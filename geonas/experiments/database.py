"""Opening a result file's SQLite database, as a reader or as its only writer."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from urllib.parse import quote

from filelock import FileLock, Timeout

from geonas.base.errors import InputError
from geonas.files.text import PathLike

_BUSY_SECONDS = 30  # how long a statement waits for another program to let go of the file


def uri_of(path: PurePath, mode: str) -> str:
    """An absolute path as SQLite takes it: a network drive's server is no authority there."""
    text = path.as_posix()
    return f"file://{quote(text if text.startswith('/') else '/' + text, safe='/:')}?mode={mode}"


def check_exists(path: PathLike) -> None:
    """Refuse a path at which no file can be read, with the system's reason."""
    try:
        is_file = stat.S_ISREG(Path(path).stat().st_mode)
    except (FileNotFoundError, ValueError):
        is_file = False
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if not is_file:
        raise InputError(f"{path}: there is no such file")
    # Not by opening it: closing any handle would release this process's SQLite locks on it.
    if not os.access(path, os.R_OK):
        raise InputError(f"cannot read {path}: Permission denied")


def is_busy(error: sqlite3.Error) -> bool:
    """Whether the cause is another program's hold on the file."""
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))


@contextmanager
def connected(path: PathLike, mode: str) -> Iterator[sqlite3.Connection]:
    """A connection, whose errors become messages with a remedy."""
    try:
        uri = uri_of(Path(path).resolve(), mode)
        with closing(sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS)) as connection:
            try:
                connection.execute("SELECT 1 FROM sqlite_master").fetchall()
            except UnicodeDecodeError as error:  # in SQLite's own words on a broken definition
                raise sqlite3.DatabaseError("its tables' definitions are damaged") from error
            yield connection
    except sqlite3.Error as error:
        advice = "Is it a whole geonas result file?"
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            advice = "Finished runs are safe. Free some space, and the same command resumes"
        elif is_busy(error):
            advice = "Another program, such as a viewer, holds it. Close that, and try again"
        raise InputError(f"{path}: {error}. {advice}") from error


@contextmanager
def only_writer(path: Path) -> Iterator[None]:
    """Hold a lock that the system frees when the process dies, wherever it has `flock`."""
    lock = FileLock(f"{path}.lock", timeout=0)
    try:
        if Path(lock.lock_file).is_file() and Path(lock.lock_file).stat().st_size:
            raise Timeout(lock.lock_file)  # a lock without `flock`, or someone's own file
        lock.acquire()
    except Timeout:
        raise InputError(
            f"{path}: another sweep is writing it. Wait for that one, or write to another file. "
            f"If none is running, delete {lock.lock_file}"
        ) from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    try:
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()
