"""Writing a result file: creating or migrating it, and committing runs as they come."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geonas.base.checks import seed_or_draw
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.base.version import __version__
from geonas.experiments.database import connected, is_busy, only_writer
from geonas.experiments.setting import Setting
from geonas.experiments.store import (
    COLUMN_NAMES,
    FORMAT,
    ORPHANS,
    SCHEMA,
    Remarks,
    Store,
    crc_of,
    row_of,
)
from geonas.files.output import check_writable
from geonas.files.text import PathLike, located

_SECONDS_BETWEEN_COMMITS = 0.25
_MOST_PENDING_BYTES = 2**26
_BATCH_COLUMNS = "setting, first_run, runs, geonas, crc32, records"


class Writer(Store):
    """A result file in the hands of its only writer. Nothing changes before `register`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(connection)
        self._pending_batches: list[tuple[Any, ...]] = []  # rows, by `_BATCH_COLUMNS`
        self._pending_remarks: set[int] = set()  # the ids of the settings whose remarks changed
        self._pending_bytes = 0
        self._next_commit = 0.0

    def filled_settings(self) -> list[Setting]:
        """The settings that have a run."""
        filled = {number for (number,) in self._db.execute("SELECT DISTINCT setting FROM batches")}
        return [setting for setting, number in self.settings.items() if number in filled]

    def has_all(self, wanted: Iterable[Setting], runs: int) -> bool:
        """Whether these settings are stored under their names, each with so many sound runs."""
        return all(
            setting in self.settings
            and setting.name in (None, self.remarks(setting).name)
            and not self.missing(setting, runs)
            and all(batch.records is not None for batch in self._scan(setting))
            for setting in wanted
        )

    @property
    def is_outdated(self) -> bool:
        """Whether the file has an older format, to which nothing is written before `register`."""
        return self._format < FORMAT

    def register(
        self, wanted: list[Setting], replaced: Mapping[Setting, list[Setting]] | None = None
    ) -> None:
        """Bring the file to the present format, drop damaged batches, and add the new settings.

        Args:
            wanted: a setting with a name gives it to the stored one. One without keeps the old.
            replaced: for some of them, the stored settings with smaller budgets that they replace.
        """
        former = self._format
        # Format 1 gets new checksums throughout, which must not vouch for a damaged batch.
        checked = self.settings if former == 1 else self.settings.keys() & wanted
        try:
            with self._db:
                self._db.execute("BEGIN")
                dropped = self._drop_damaged(checked)
                self._upgrade()
                for setting in wanted:
                    if setting not in self.settings:
                        self._insert(setting)
                    self._mark_replaced(setting, replaced.get(setting, []) if replaced else [])
                    if setting.name is not None:
                        self._rename(setting)
                self._write_pending()
        finally:
            self._forget_pending()
        if former < FORMAT:
            note(
                f"its format is raised from {former} to {FORMAT}, which older versions cannot open"
            )
        if dropped:
            note(f"damaged batches were dropped ({dropped}); those asked for are made again")

    def _drop_damaged(self, settings: Iterable[Setting]) -> int:
        batches = (batch for setting in settings for batch in self._scan(setting))
        rowids = [(batch.rowid,) for batch in batches if batch.records is None]
        rowids += self._db.execute(f"SELECT rowid {ORPHANS}").fetchall()
        self._db.executemany("DELETE FROM batches WHERE rowid = ?", rowids)
        return len(rowids)

    def _upgrade(self) -> None:
        former = self._format
        if former == FORMAT:
            return
        _change_format(self._db, self.seed, former)
        self._format = FORMAT
        self._pending_remarks.update(self.settings.values())
        if former == 1:
            crcs = [(crc, number) for number, crc in self._crcs.items()]
            self._db.executemany("UPDATE settings SET options = '{}', crc32 = ? WHERE id = ?", crcs)
            self._db.create_function("checksum", 4, self._checksum)
            self._db.execute(
                "UPDATE batches SET crc32 = checksum(setting, first_run, runs, records)"
            )

    def _insert(self, setting: Setting) -> None:
        row = row_of(setting)
        crc = crc_of(self.seed, *row)
        places = ", ".join("?" for _ in row)
        insert = f"INSERT INTO settings ({COLUMN_NAMES}, options, crc32) VALUES ({places}, ?)"
        self._db.execute(insert, (*row, crc))
        ((number,),) = self._db.execute("SELECT last_insert_rowid()")
        self.settings[setting] = number
        self._crcs[number] = crc
        self._remarks[number] = Remarks()
        self._pending_remarks.add(number)

    def _mark_replaced(self, setting: Setting, smaller: list[Setting]) -> None:
        self.remark(setting, replaces=tuple(stored.max_generations for stored in smaller))
        for former in map(self.remarks, smaller):
            if self.remarks(setting).name is None:
                self.remark(setting, name=former.name)
            if former.imperfect_optimum:
                self.remark(setting, imperfect_optimum=True)
            if former.unrepeatable:
                self.remark(setting, unrepeatable=True)

    def replaced_by(self, setting: Setting) -> list[Setting]:
        """The stored settings with smaller budgets, whose place this one is to take."""
        budgets = self.remarks(setting).replaces
        smaller = (replace(setting, max_generations=budget) for budget in budgets)
        return [stored for stored in smaller if stored in self.settings]

    def _rename(self, setting: Setting) -> None:
        former = self.remarks(setting).name
        if former not in (None, setting.name):
            note(f"the runs of {former} are now called {setting.name}")
        self.remark(setting, name=setting.name)

    def remarks(self, setting: Setting) -> Remarks:
        """A stored setting's remarks, with the changes that are yet to be committed."""
        return self._remarks[self.settings[setting]]

    def with_remarks(self, setting: Setting) -> Setting:
        """A setting with what the file remarks on it, such as an earlier name."""
        return self.remarks(setting).on(setting)

    def remark(self, setting: Setting, **changes: Any) -> None:
        """Change some of a setting's `Remarks`, with the next commit."""
        number = self.settings[setting]
        changed = self._remarks[number]._replace(**changes)
        if changed != self._remarks[number]:
            self._remarks[number] = changed
            self._pending_remarks.add(number)

    def stored_runs(self, setting: Setting) -> list[range]:
        """The run indices of each committed batch, in order."""
        query = "SELECT first_run, runs FROM batches WHERE setting = ? ORDER BY first_run"
        batches = self._db.execute(query, (self.settings[setting],))
        return [range(first_run, first_run + count) for first_run, count in batches]

    def missing(self, setting: Setting, runs: int) -> list[range]:
        """The run indices that are not stored, below `runs` or the last run that it replaces."""
        for smaller in self.replaced_by(setting):
            runs = max([runs, *(stored.stop for stored in self.stored_runs(smaller))])
        gaps = []
        reached = 0
        for stored in self.stored_runs(setting):
            gaps.append(range(reached, min(stored.start, runs)))
            reached = max(reached, stored.stop)
        gaps.append(range(reached, runs))
        return [gap for gap in gaps if gap]

    def add(self, setting: Setting, first_run: int, records: NDArray[np.void]) -> None:
        """Take a batch of consecutive runs, for the next commit."""
        data = records.tobytes()
        number = self.settings[setting]
        crc = self._checksum(number, first_run, len(records), data)
        self._pending_batches.append((number, first_run, len(records), __version__, crc, data))
        self._pending_bytes += len(data)
        self.commit(wait=self._pending_bytes > _MOST_PENDING_BYTES)

    def commit(self, *, wait: bool = False) -> None:
        """Write what is pending: a few times a second at most, as each commit waits for the disk.

        While another program reads the file, it stays pending, unless this is to `wait`.
        """
        if wait:
            while not self.try_commit(milliseconds=1000):
                note("another program, such as a viewer, holds the result file. Waiting for it")
        elif time.monotonic() > self._next_commit:
            self.try_commit(milliseconds=20)

    def try_commit(self, milliseconds: int) -> bool:
        """Write what is pending, and return False if the file stays busy for so long."""
        if self.is_outdated or not (self._pending_batches or self._pending_remarks):
            return True
        ((usual_timeout,),) = self._db.execute("PRAGMA busy_timeout")
        self._db.execute(f"PRAGMA busy_timeout = {milliseconds}")
        try:
            with self._db:
                self._db.execute("BEGIN EXCLUSIVE")
                self._write_pending()
        except sqlite3.OperationalError as error:
            if is_busy(error):
                return False
            self._forget_pending()
            raise
        finally:
            self._next_commit = time.monotonic() + _SECONDS_BETWEEN_COMMITS
            self._db.execute(f"PRAGMA busy_timeout = {usual_timeout}")
        self._forget_pending()
        return True

    def _write_pending(self) -> None:
        insert = f"INSERT OR IGNORE INTO batches ({_BATCH_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)"
        self._db.executemany(insert, self._pending_batches)
        update = "UPDATE settings SET remarks = ?, remarks_crc32 = ? WHERE id = ?"
        for number in self._pending_remarks:
            text = self._remarks[number].text
            self._db.execute(update, (text, crc_of(self._crcs[number], text), number))

    def _forget_pending(self) -> None:
        self._pending_batches = []
        self._pending_remarks = set()
        self._pending_bytes = 0

    def finish(self, complete: Iterable[Setting]) -> Store:
        """Commit all, and drop the settings that the `complete` ones replace.

        Returns:
            The file as a reader now finds it. This writer is then of no more use.
        """
        self.commit(wait=True)
        with self._db:
            for setting in complete:
                if self.remarks(setting).replaces:
                    self._take_over(setting)
        return Store(self._db)

    def _take_over(self, setting: Setting) -> None:
        """Drop what a setting replaces. It gets the first one's id, and so its place in reports."""
        number = self.settings[setting]
        former_ids = [self.settings[stored] for stored in self.replaced_by(setting)]
        self.remark(setting, replaces=())
        self._write_pending()
        self._forget_pending()
        for former in former_ids:
            self._db.execute("DELETE FROM batches WHERE setting = ?", (former,))
            self._db.execute("DELETE FROM settings WHERE id = ?", (former,))
        move = (min(former_ids), number)
        self._db.execute("UPDATE settings SET id = ? WHERE id = ?", move)
        self._db.execute("UPDATE batches SET setting = ? WHERE setting = ?", move)


def _change_format(connection: sqlite3.Connection, seed: int, former: int) -> None:
    """Give the tables and the header of format `former`, or of none if 0, the present format."""
    for step in range(former + 1, FORMAT + 1):
        for statement in SCHEMA[step]:
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {FORMAT}")
    meta = [("format", str(FORMAT)), ("crc32", str(crc_of(str(seed))))]
    connection.executemany("INSERT OR REPLACE INTO meta (key, value) VALUES (?, ?)", meta)


def _create(connection: sqlite3.Connection, seed: int) -> None:
    with connection:
        connection.execute("BEGIN")
        _change_format(connection, seed, former=0)
        meta = [("seed", str(seed)), ("geonas", __version__)]
        connection.executemany("INSERT INTO meta (key, value) VALUES (?, ?)", meta)


@contextmanager
def writing(path: PathLike | None, seed: int | None) -> Iterator[Writer]:
    """Open or create a result file as its only writer.

    Args:
        path: the file, or None for one that is held in memory.
        seed: None for the file's own, or for a new one.
    """
    if path is None:
        with closing(sqlite3.connect(":memory:")) as connection:
            _create(connection, seed_or_draw(seed))
            yield Writer(connection)
        return
    target = check_writable(path).resolve()
    with only_writer(target), connected(path, "rwc") as connection:
        with located(path):
            ((tables,),) = connection.execute("SELECT count(*) FROM sqlite_master")
            if not tables:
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
            with suppress(sqlite3.Error):  # what is finished outlives a failure, or Ctrl-C
                results.try_commit(milliseconds=500)
            raise
