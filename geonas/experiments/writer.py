"""Writing a result file: creating or migrating it, and committing runs as they come."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geonas.base.checks import seed_or_draw
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.base.version import __version__
from geonas.experiments.database import connected, is_busy, only_writer
from geonas.experiments.setting import Setting, grid_point
from geonas.experiments.store import FIRST, ORPHANS, SCHEMA, Store, crc_of, row_of
from geonas.files.output import check_writable
from geonas.files.text import PathLike, located

_COMMIT_EVERY = 0.25  # seconds
_MOST_PENDING = 2**26  # bytes


class Writer(Store):
    """A result file in the hands of its only writer. Nothing changes before `register`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(connection)
        self._pending: list[tuple[Any, ...]] = []
        self._bytes, self._committed = 0, -_COMMIT_EVERY

    def check_new(self, wanted: list[Setting]) -> None:
        """Refuse a new setting that is one with stored runs, but for its other options."""
        asked = set(wanted)
        filled = {number for (number,) in self._db.execute("SELECT DISTINCT setting FROM batches")}
        others = {
            grid_point(s): s for s, k in self.settings.items() if k in filled and s not in asked
        }
        for setting in wanted:
            if setting not in self.settings and (old := others.get(grid_point(setting))):
                name = next(f.name for f in FIRST if vars(old)[f.name] != vars(setting)[f.name])
                held = f"{name} = {vars(old)[name]}, not {vars(setting)[name]}"
                raise InputError(
                    f"it holds runs of {old.label} on {old.problem} made with "
                    f"{'another version of your function' if name == 'code' else held}. Ask for "
                    "the same, or write to another file"
                )

    def register(self, wanted: list[Setting]) -> None:
        """Bring the file to the present format, drop damaged batches, and add the new settings."""
        with self._db:
            self._db.execute("BEGIN")
            old = self._format == 1
            stored = list(self.settings) if old else [s for s in wanted if s in self.settings]
            damaged = [(row,) for s in stored for row, _, data in self._scan(s) if data is None]
            damaged += self._db.execute(f"SELECT rowid {ORPHANS}").fetchall()
            self._db.executemany("DELETE FROM batches WHERE rowid = ?", damaged)
            if old:
                self._upgrade()
            insert = f"INSERT INTO settings VALUES (NULL{', ?' * (len(FIRST) + 2)})"
            for setting in wanted:
                if setting not in self.settings:
                    crc = crc_of(self.seed, *row_of(setting))
                    number = self._db.execute(insert, (*row_of(setting), crc)).lastrowid or 0
                    self.settings[setting], self._crcs[number] = number, crc
        if damaged:
            note(f"damaged batches were dropped ({len(damaged)}); those asked for are made again")

    def _upgrade(self) -> None:
        _to_format_2(self._db, self.seed)
        self._format = 2
        marked = [(crc, number) for number, crc in self._crcs.items()]
        self._db.executemany("UPDATE settings SET options = '{}', crc32 = ? WHERE id = ?", marked)
        self._db.create_function("checksum", 4, self._checksum)
        self._db.execute("UPDATE batches SET crc32 = checksum(setting, first_run, runs, records)")

    def missing(self, setting: Setting, runs: int) -> list[range]:
        """The run indices below `runs` that are not stored."""
        query = "SELECT first_run, runs FROM batches WHERE setting = ? ORDER BY first_run"
        gaps, reached = [], 0
        for first, count in [*self._db.execute(query, (self.settings[setting],)), (runs, 0)]:
            gaps.append(range(reached, min(first, runs)))
            reached = max(reached, first + count)
        return [gap for gap in gaps if gap]

    def add(self, setting: Setting, first: int, records: NDArray[np.void]) -> None:
        """Take a batch of consecutive runs, for the next commit."""
        data, head = records.tobytes(), (self.settings[setting], first, len(records))
        self._pending.append((*head, __version__, self._checksum(*head, data), data))
        self._bytes += len(data)
        self.commit(wait=self._bytes > _MOST_PENDING)

    def commit(self, *, wait: bool = False) -> None:
        """Write what is pending: a few times a second at most, as each commit waits for the disk.

        While another program reads the file, it stays pending, unless this is to `wait`.
        """
        while self._pending and (wait or time.monotonic() > self._committed + _COMMIT_EVERY):
            if not self.try_commit(1000 if wait else 20) and wait:
                note("another program, such as a viewer, holds the result file. Waiting for it")

    def try_commit(self, milliseconds: int) -> bool:
        """Write what is pending, unless the file stays busy for so long."""
        ((usual,),) = self._db.execute("PRAGMA busy_timeout")
        self._db.execute(f"PRAGMA busy_timeout = {milliseconds}")
        try:
            with self._db:
                self._db.execute("BEGIN EXCLUSIVE")
                self._db.executemany(
                    "INSERT OR IGNORE INTO batches VALUES (?,?,?,?,?,?)", self._pending
                )
            self._pending, self._bytes = [], 0
        except sqlite3.OperationalError as error:
            if not is_busy(error):
                self._pending = []
                raise
        finally:
            self._committed = time.monotonic()
            self._db.execute(f"PRAGMA busy_timeout = {usual}")
        return not self._pending


def _to_format_2(connection: sqlite3.Connection, seed: int) -> None:
    for statement in SCHEMA[1]:
        connection.execute(statement)
    meta = [("format", "2"), ("crc32", str(crc_of(str(seed))))]
    connection.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", meta)


@contextmanager
def writing(path: PathLike, seed: int | None) -> Iterator[Writer]:
    """Open or create a result file as its only writer. With no seed, the file's own is used."""
    target = check_writable(path).resolve()
    with only_writer(target), connected(path, "rwc") as connection:
        with located(path):
            if not connection.execute("SELECT count(*) FROM sqlite_master").fetchall()[0][0]:
                _create(connection, seed_or_draw(seed))
            results = Writer(connection)
            if seed not in (None, results.seed):
                raise InputError(
                    f"it holds runs with seed {results.seed}, not {seed}. Use that seed, or write "
                    "to another file"
                )
        try:
            yield results
        except BaseException:
            with suppress(sqlite3.Error):
                results.try_commit(500)  # what is finished outlives a failure, or Ctrl-C
            raise


def _create(connection: sqlite3.Connection, seed: int) -> None:
    with connection:
        connection.execute("BEGIN")
        for statement in SCHEMA[0]:
            connection.execute(statement)
        meta = [("seed", str(seed)), ("geonas", __version__)]
        connection.executemany("INSERT INTO meta VALUES (?, ?)", meta)
        _to_format_2(connection, seed)
