"""The result file: settings and batches of runs, each with a checksum. See docs/formats.md."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geonas.base.errors import InputError
from geonas.experiments.database import connected
from geonas.experiments.setting import Setting
from geonas.files.output import RESULT_FILE_ID
from geonas.files.text import PathLike, located
from geonas.problem.file import problem_data, problem_from

FORMAT = 2
FIRST = [column for column in fields(Setting) if not column.kw_only]  # format 1's columns
_OPTIONS = ("parents", "validation", "resample", "size")
ORPHANS = "FROM batches WHERE setting NOT IN (SELECT id FROM settings)"
COLUMNS = ", ".join(f'"{column.name}"' for column in FIRST)

_FORMAT_1 = (
    f"PRAGMA application_id = {RESULT_FILE_ID}",
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    f"CREATE TABLE settings (id INTEGER PRIMARY KEY, {COLUMNS})",
    """CREATE TABLE batches (
        setting INTEGER NOT NULL REFERENCES settings, first_run INTEGER NOT NULL,
        runs INTEGER NOT NULL, geonas TEXT NOT NULL, crc32 INTEGER NOT NULL, records BLOB NOT NULL,
        PRIMARY KEY (setting, first_run))""",
)
_TO_FORMAT_2 = (
    "ALTER TABLE settings ADD COLUMN options",
    "ALTER TABLE settings ADD COLUMN crc32",
    "PRAGMA user_version = 2",
)
SCHEMA = (_FORMAT_1, _TO_FORMAT_2)
"""The statements that lead to each format from the one before."""


def _layout(connection: sqlite3.Connection) -> list[Any]:
    tables = ("meta", "settings", "batches")
    return [connection.execute(f"PRAGMA table_info({name})").fetchall() for name in tables]


def _check_structure(connection: sqlite3.Connection, version: int) -> None:
    """No checksum covers SQLite's own pages, nor the tables' definitions."""
    with closing(sqlite3.connect(":memory:")) as model:
        for statement in chain(*SCHEMA[:version]):
            model.execute(statement)
        sound = version > 0 and _layout(connection) == _layout(model)
    if not sound or connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        raise InputError("it is damaged: its tables are not those of a result file")


def crc_of(*values: Any) -> int:
    """The checksum of some numbers and texts."""
    return zlib.crc32(json.dumps(values, default=repr).encode())


def row_of(setting: Setting) -> tuple[Any, ...]:
    """Format 1's columns, and then all else as JSON, which leaves out what is unset."""
    options = {name: getattr(setting, name) for name in (*_OPTIONS, "held")}
    options["problem"] = setting.labels and problem_data(setting.labels)
    text = json.dumps({name: value for name, value in options.items() if value})
    return (*(getattr(setting, column.name) for column in FIRST), text)


def _setting(row: tuple[Any, ...]) -> Setting:
    *values, text = row
    for column, value in zip(FIRST, values, strict=True):
        if not isinstance(value, column.type):  # type: ignore[arg-type]
            raise InputError(f"it is damaged: a setting has no proper {column.name}")
    options = json.loads(text)
    options["held"] = tuple(map(tuple, options.get("held", ())))
    if "problem" in options:
        problem = problem_from(options.pop("problem"))
        options |= {"labels": problem, "labelling": str(problem)}
    if unknown := set(options) - {*_OPTIONS, "held", "labels", "labelling"}:
        raise InputError(f"its option {min(unknown)} is newer than this geonas. Upgrade it")
    return Setting(*values, **options)


class Store:
    """An open result file of any format.

    Attributes:
        settings: each one's id, in the order in which they were first asked for.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        application, self._format = (
            connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version")
        )
        if application != RESULT_FILE_ID:
            raise InputError("it is not a geonas result file")
        if self._format > FORMAT:
            raise InputError(f"its format {self._format} is newer than this geonas. Upgrade it")
        _check_structure(connection, self._format)
        meta, old = dict(connection.execute("SELECT key, value FROM meta")), self._format == 1
        seed = str(meta.get("seed"))
        if not seed.isdecimal() or not (old or meta.get("crc32") == str(crc_of(seed))):
            raise InputError("it is damaged: its seed is gone or changed")
        if meta.get("format") != str(self._format):
            raise InputError("it is damaged: it gives two formats")
        self.seed = int(seed)
        self.settings: dict[Setting, int] = {}
        self._crcs: dict[int, int] = {}
        more = "'{}', NULL" if old else "options, crc32"
        query = f"SELECT id, {COLUMNS}, {more} FROM settings ORDER BY id"
        for number, *row, crc in connection.execute(query).fetchall():
            self._crcs[number] = crc_of(self.seed, *row)
            if not old and crc != self._crcs[number]:
                raise InputError(f"it is damaged: setting {number} is not as it was written")
            self.settings[_setting(tuple(row))] = number

    def _checksum(self, number: int, first: Any, count: Any, data: bytes) -> int:
        """From format 2 on it also covers whose runs they are."""
        return zlib.crc32(
            data, 0 if self._format == 1 else crc_of(self._crcs[number], first, count)
        )

    def _scan(self, setting: Setting) -> Iterator[tuple[int, Any, NDArray[np.void] | None]]:
        """Each batch's row, first run and records, or None if it is damaged."""
        number = self.settings[setting]
        query = "SELECT rowid, first_run, runs, crc32 FROM batches WHERE setting = ? ORDER BY 2"
        for row, first, count, crc in self._db.execute(query, (number,)).fetchall():
            ((data,),) = self._db.execute("SELECT records FROM batches WHERE rowid = ?", (row,))
            whole = isinstance(data, bytes) and isinstance(first, int)
            whole = whole and len(data) / setting.record.itemsize == count
            sound = whole and self._checksum(number, first, count, data) == crc
            yield row, first, np.frombuffer(data, setting.record) if sound else None

    def batches(self, setting: Setting) -> Iterator[tuple[int, NDArray[np.void]]]:
        """The first run and the records of each of a setting's batches, in order."""
        for _, first, records in self._scan(setting):
            if records is None:
                raise InputError(
                    f"it is damaged: the runs of {setting.label} from {first} on. The sweep that "
                    "made them will make them again"
                )
            yield first, records

    def sound_batches(self, setting: Setting) -> Iterator[tuple[int, NDArray[np.void]]]:
        """As `batches`, but passing over the damaged ones."""
        return ((first, data) for _, first, data in self._scan(setting) if data is not None)

    def check_whole(self) -> None:
        """Refuse a file with runs of no setting."""
        if self._db.execute(f"SELECT 1 {ORPHANS}").fetchone():
            raise InputError("it is damaged: some runs have lost their setting. Sweep it again")


@contextmanager
def reading(path: PathLike) -> Iterator[Store]:
    """Open a result file, even while a sweep is writing it."""
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such file")
    # Not read-only: after a crash SQLite has to roll the last, unfinished commit back.
    with connected(path, "rw") as connection, located(path):
        results = Store(connection)
        results.check_whole()
        yield results
