"""The result file: one SQLite database, committed batch by batch. See docs/formats.md."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple, fields
from itertools import product
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from geonas.base.arrays import Ints
from geonas.base.checks import seed_or_draw
from geonas.base.errors import InputError
from geonas.base.output import check_writable
from geonas.base.text import PathLike, located
from geonas.base.version import __version__
from geonas.experiments.setting import Setting, grid_point
from geonas.search.result import RUN_RECORD

FORMAT = 1
_APPLICATION = int.from_bytes(b"geon")
_COLUMNS = ", ".join(f'"{field.name}"' for field in fields(Setting))
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    f"CREATE TABLE settings (id INTEGER PRIMARY KEY, {_COLUMNS})",
    """CREATE TABLE batches (
        setting INTEGER NOT NULL REFERENCES settings, first_run INTEGER NOT NULL,
        runs INTEGER NOT NULL, geonas TEXT NOT NULL, crc32 INTEGER NOT NULL, records BLOB NOT NULL,
        PRIMARY KEY (setting, first_run))""",
)


class Store:
    """An open result file."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        application, version = (
            connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version")
        )
        if application != _APPLICATION:
            raise InputError("it is not a geonas result file")
        if version > FORMAT:
            raise InputError(f"its format {version} is newer than this geonas. Upgrade it")
        try:
            self.seed = int(dict(connection.execute("SELECT key, value FROM meta"))["seed"])
        except (KeyError, ValueError) as error:
            raise InputError("it is damaged: its seed is gone") from error
        rows = connection.execute(f"SELECT id, {_COLUMNS} FROM settings ORDER BY id")
        self.settings: dict[Setting, int] = {Setting(*row[1:]): row[0] for row in rows}
        for setting, column in product(self.settings, fields(Setting)):
            if not isinstance(getattr(setting, column.name), column.type):
                raise InputError(f"it is damaged: a setting has no proper {column.name}")

    def register(self, wanted: list[Setting]) -> None:
        """Add the new settings, unless one is a stored one with other options."""
        asked = set(wanted)
        others = {grid_point(old): old for old in self.settings if old not in asked}
        new = [setting for setting in wanted if setting not in self.settings]
        for setting in new:
            if old := others.get(grid_point(setting)):
                name, was = next((k, v) for k, v in vars(old).items() if v != vars(setting)[k])
                now = vars(setting)[name]
                held = f"{name} = {was}, not {now}"
                if name == "code":
                    held = "another version of your function"
                raise InputError(
                    f"it holds runs of {old.problem} made with {held}. Ask for the same, or write "
                    "to another file"
                )
        insert = (
            f"INSERT INTO settings ({_COLUMNS}) VALUES ({', '.join('?' * len(fields(Setting)))})"
        )
        with self._db:
            for setting in new:
                self.settings[setting] = self._db.execute(insert, astuple(setting)).lastrowid or 0

    def missing(self, setting: Setting, runs: int) -> list[range]:
        """The run indices below `runs` that are not stored."""
        query = "SELECT first_run, runs FROM batches WHERE setting = ? ORDER BY first_run"
        gaps, reached = [], 0
        for first, count in [*self._db.execute(query, (self.settings[setting],)), (runs, 0)]:
            gaps.append(range(reached, min(first, runs)))
            reached = max(reached, first + count)
        return [gap for gap in gaps if gap]

    def add(self, setting: Setting, first: int, records: NDArray[np.void]) -> None:
        """Commit a batch of consecutive runs."""
        data = records.tobytes()
        row = (self.settings[setting], first, len(records), __version__, zlib.crc32(data), data)
        with self._db:
            self._db.execute("INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?)", row)

    def runs(self, setting: Setting) -> tuple[Ints, NDArray[np.void]]:
        """The indices and the records of a setting's stored runs, in order."""
        query = "SELECT first_run, runs, crc32, records FROM batches WHERE setting = ? ORDER BY 1"
        indices, blobs = [np.arange(0)], []
        for first, count, crc, data in self._db.execute(query, (self.settings[setting],)):
            whole = isinstance(data, bytes) and len(data) == count * RUN_RECORD.itemsize
            if not whole or zlib.crc32(data) != crc:
                raise InputError(f"it is damaged: the runs of {setting.label} from {first} on")
            indices.append(np.arange(first, first + count))
            blobs.append(data)
        return np.concatenate(indices), np.frombuffer(b"".join(blobs), RUN_RECORD)


@contextmanager
def _connected(path: PathLike, mode: str) -> Iterator[sqlite3.Connection]:
    try:
        uri = f"{Path(path).resolve().as_uri()}?mode={mode}"
        with closing(sqlite3.connect(uri, uri=True, timeout=30)) as connection:
            yield connection
    except sqlite3.Error as error:
        advice = "Is it a whole geonas result file?"
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            advice = "Finished runs are safe. Free some space, and the same command resumes"
        raise InputError(f"{path}: {error}. {advice}") from error


@contextmanager
def reading(path: PathLike) -> Iterator[Store]:
    """Open a result file, even while a sweep is writing it."""
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such file")
    # Not read-only: after a crash SQLite has to roll the last, unfinished commit back.
    with _connected(path, "rw") as connection, located(path):
        yield Store(connection)


@contextmanager
def writing(path: PathLike, seed: int | None, settings: list[Setting]) -> Iterator[Store]:
    """Open or create a result file as its only writer. With no seed, the file's own is used."""
    target = check_writable(path).resolve()
    with _only_writer(target), _connected(path, "rwc") as connection:
        with located(path):
            if not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                _create(connection, seed_or_draw(seed))
            store = Store(connection)
            if seed not in (None, store.seed):
                raise InputError(
                    f"it holds runs with seed {store.seed}, not {seed}. Use that seed, or write to "
                    "another file"
                )
            store.register(settings)
        yield store


def _create(connection: sqlite3.Connection, seed: int) -> None:
    with connection:
        connection.execute("BEGIN")
        for statement in _SCHEMA:
            connection.execute(statement)
        meta = {"format": FORMAT, "seed": seed, "geonas": __version__}
        connection.executemany(
            "INSERT INTO meta VALUES (?, ?)", [(k, str(v)) for k, v in meta.items()]
        )


@contextmanager
def _only_writer(path: Path) -> Iterator[None]:
    """Hold a lock that the system frees when the process dies, however it dies."""
    lock = FileLock(f"{path}.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"{path}: another sweep is writing it. Wait for that one, or write to another file"
        ) from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    try:
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()
