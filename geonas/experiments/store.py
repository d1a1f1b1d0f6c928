"""Reading a result file: settings and batches of runs, each with a checksum.

docs/formats.md describes the tables. `writer.py` adds to them.
"""

import ast
import json
import re
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import fields, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.experiments.database import check_exists, connected
from geonas.experiments.setting import HELD, Setting
from geonas.files.output import RESULT_FILE_ID
from geonas.files.text import PathLike, located
from geonas.problem.file import problem_data, problem_from
from geonas.search.scores import TOLERANCE

FORMAT = 4

COLUMN_FIELDS = [column for column in fields(Setting) if not column.kw_only]
"""The fields of a setting that have a column each. They are all that format 1 has."""

COLUMN_NAMES = ", ".join(f'"{column.name}"' for column in COLUMN_FIELDS)

_OPTIONS = [
    column.name for column in fields(Setting) if column.kw_only and column.compare and column.repr
]
"""The fields that the column `options` holds as JSON, where they are set."""

# An argument in a name such as "burst(k=2, T=np.float64(0.5), weights=(1, 2), mode='fast')".
_ARGUMENT = re.compile(r"(?:\(|, )(\w+)=(np\.\w+\([^(),]*\)?|\([^()]*\)|'[^']*'|[^(),]*)(?=, |\)$)")
_NUMPY_NUMBER = re.compile(r"np\.((?:float|u?int)\d+)\((.*)\)")
_LONGEST_TEXT = 30  # characters of a value in formats 1 to 3, which cut a longer one short

ORPHANS = "FROM batches WHERE setting NOT IN (SELECT id FROM settings)"
"""The end of a query for the batches of no setting."""

SCHEMA = {
    1: (
        f"PRAGMA application_id = {RESULT_FILE_ID}",
        "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
        f"CREATE TABLE settings (id INTEGER PRIMARY KEY, {COLUMN_NAMES})",
        """CREATE TABLE batches (
        setting INTEGER NOT NULL REFERENCES settings, first_run INTEGER NOT NULL,
        runs INTEGER NOT NULL, geonas TEXT NOT NULL, crc32 INTEGER NOT NULL, records BLOB NOT NULL,
        PRIMARY KEY (setting, first_run))""",
    ),
    2: (
        "ALTER TABLE settings ADD COLUMN options",
        "ALTER TABLE settings ADD COLUMN crc32",
    ),
    3: (
        "ALTER TABLE settings ADD COLUMN remarks",
        "ALTER TABLE settings ADD COLUMN remarks_crc32",
    ),
    4: (),  # only its JSON has other keys
}
"""The statements that lead to each format from the one before."""


class Remarks(NamedTuple):
    """What may change about a stored setting. It has no part in the checksums of its runs.

    Attributes:
        name: as in `Setting`.
        imperfect_optimum: as in `Setting`.
        unrepeatable: as in `Setting`.
        replaces: smaller budgets of the same setting, whose runs are dropped once this one has
            made them all again.
    """

    name: str | None = None
    imperfect_optimum: bool = False
    unrepeatable: bool = False
    replaces: Sequence[int] = ()

    def on(self, setting: Setting) -> Setting:
        """A setting with these remarks."""
        return replace(
            setting,
            name=self.name,
            imperfect_optimum=self.imperfect_optimum,
            unrepeatable=self.unrepeatable,
        )

    @property
    def text(self) -> str:
        """The JSON that the file holds, which leaves out what is unset."""
        return json.dumps({key: value for key, value in self._asdict().items() if value})


class Batch(NamedTuple):
    """A stored row of consecutive runs. Its `records` are None if it is damaged."""

    rowid: int
    first_run: int
    records: NDArray[np.void] | None


def crc_of(*values: Any) -> int:
    """The checksum of some numbers and texts."""
    return zlib.crc32(json.dumps(values, default=repr).encode())


def row_of(setting: Setting) -> tuple[Any, ...]:
    """A setting's values for `COLUMN_FIELDS`, and then for the column `options`."""
    options = {name: value for name in _OPTIONS if (value := getattr(setting, name)) is not None}
    if setting.parameters:
        options["parameters"] = setting.parameters
    if setting.labels is not None:
        options["problem"] = problem_data(setting.labels)
    return (*(getattr(setting, column.name) for column in COLUMN_FIELDS), json.dumps(options))


def _setting_from(row: Sequence[Any], remarks: Remarks) -> Setting:
    """The inverse of `row_of`."""
    *values, text = row
    for column, value in zip(COLUMN_FIELDS, values, strict=True):
        if not isinstance(value, column.type):  # type: ignore[arg-type]
            raise InputError(f"it is damaged: a setting has no proper {column.name}")
    options = _known_keys(text, (*_OPTIONS, "parameters", "problem", "held", "state"))
    options.pop("state", None)  # a second digest, of formats 2 and 3
    held = options.pop("held", ())
    stored = options.pop("parameters", None)
    if "problem" in options:
        problem = problem_from(options.pop("problem"))
        options |= {"labels": problem, "labelling": str(problem)}
    setting = Setting(*values, **options)
    parameters = _older_parameters(setting, held) if stored is None else map(tuple, stored)
    return remarks.on(replace(setting, parameters=tuple(parameters)))


def _older_parameters(setting: Setting, held: Sequence[tuple[str, str]]) -> Iterator[Any]:
    """The parameters that formats 1 to 3 hold as text.

    Args:
        setting: its parts' names show their arguments, but cut a long NumPy number short.
        held: the names and texts of all parts' plain values, with or without the arguments.
    """
    unshown = [(name, _literal(text)) for name, text in held]
    for part in ("outer", "crossover", "selection", "evaluator", "parent_selection"):
        call = (getattr(setting, part) or "").partition(" truth=")[0].removesuffix(" unrescored")
        for name, text in _ARGUMENT.findall(call):
            value = _literal(text)
            if text.startswith("np.float64(") and not text.endswith(")"):
                digits = text.partition("(")[2]
                whole = (float(t) for other, t in held if other == name and t.startswith(digits))
                value = next(whole, text)
            if (name, value) in unshown:
                unshown.remove((name, value))
            yield part, name, value
    yield from ((HELD, name, value) for name, value in unshown)


def _literal(text: str) -> Any:
    """The number, truth value or string of which a text is the whole repr, or else the text."""
    if number := _NUMPY_NUMBER.fullmatch(text):
        return np.dtype(number[1]).type(number[2]).item()
    if text.startswith("'"):
        return text.strip("'")
    if len(text) < _LONGEST_TEXT and not text.startswith("("):
        for read in (ast.literal_eval, float):  # only the second reads inf
            with suppress(ValueError, SyntaxError):
                return read(text)
    return text


def _records_from(data: bytes, setting: Setting) -> NDArray[np.void]:
    """A batch's records. A success that geonas 1.2 stored short of its target counts as none."""
    records = np.frombuffer(data, setting.record)
    if setting.target is None:
        return records
    is_false = records["reached_optimum"] & (records["accuracy"] < setting.target - TOLERANCE)
    if is_false.any():
        note(
            f"some runs of {setting.label} on {setting.problem} were stored as successes below "
            "their target, and count as cut off. Sweep them again into a new file"
        )
        records = records.copy()
        records["reached_optimum"][is_false] = False
    return records


def _known_keys(text: str, known: Sequence[str]) -> dict[str, Any]:
    values: dict[str, Any] = json.loads(text)
    if unknown := set(values) - set(known):
        raise InputError(f"its option {min(unknown)} is newer than this geonas. Upgrade it")
    return values


class Store:
    """An open result file of any format.

    Attributes:
        seed: that of all its runs.
        settings: each one's id, in the order in which they were first asked for.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._format = self._read_format()
        self.seed = self._read_seed()
        self._read_settings()

    def _read_format(self) -> int:
        ((application,),) = self._db.execute("PRAGMA application_id")
        ((version,),) = self._db.execute("PRAGMA user_version")
        if application != RESULT_FILE_ID:
            raise InputError("it is not a geonas result file")
        if version > FORMAT:
            raise InputError(f"its format {version} is newer than this geonas. Upgrade it")
        _check_structure(self._db, version)
        return int(version)

    def _read_seed(self) -> int:
        meta = dict(self._db.execute("SELECT key, value FROM meta"))
        seed = str(meta.get("seed"))
        is_unchanged = self._format == 1 or meta.get("crc32") == str(crc_of(seed))
        if not (seed.isdecimal() and is_unchanged):
            raise InputError("it is damaged: its seed is gone or changed")
        if meta.get("format") != str(self._format):
            raise InputError("it is damaged: it gives two formats")
        return int(seed)

    def _read_settings(self) -> None:
        self.settings: dict[Setting, int] = {}
        self._crcs: dict[int, int] = {}
        self._remarks: dict[int, Remarks] = {}
        options = "options, crc32" if self._format >= 2 else "'{}', NULL"
        remarks = "remarks, remarks_crc32" if self._format >= 3 else "'{}', NULL"
        query = f"SELECT id, {COLUMN_NAMES}, {options}, {remarks} FROM settings ORDER BY id"
        for number, *row, crc, remarks_text, remarks_crc in self._db.execute(query).fetchall():
            self._crcs[number] = crc_of(self.seed, *row)
            row_changed = self._format >= 2 and crc != self._crcs[number]
            remarks_changed = self._format >= 3 and remarks_crc != crc_of(crc, remarks_text)
            if row_changed or remarks_changed:
                raise InputError(f"it is damaged: setting {number} is not as it was written")
            self._remarks[number] = Remarks(**_known_keys(remarks_text, Remarks._fields))
            self.settings[_setting_from(row, self._remarks[number])] = number

    def _checksum(self, number: int, first_run: Any, count: Any, data: bytes) -> int:
        """A batch's checksum. From format 2 on it also covers whose runs they are."""
        start = 0 if self._format == 1 else crc_of(self._crcs[number], first_run, count)
        return zlib.crc32(data, start)

    def _scan(self, setting: Setting, within: range | None = None) -> Iterator[Batch]:
        """A setting's batches in order, or those that have a run `within` a range."""
        number = self.settings[setting]
        query = "SELECT rowid, first_run, runs, crc32 FROM batches WHERE setting = ?"
        values = [number]
        if within is not None:
            query += " AND first_run < ? AND first_run + runs > ?"
            values += [within.stop, within.start]
        heads = self._db.execute(f"{query} ORDER BY first_run", values).fetchall()
        for rowid, first_run, count, crc in heads:
            ((data,),) = self._db.execute("SELECT records FROM batches WHERE rowid = ?", (rowid,))
            is_sound = (
                isinstance(data, bytes)
                and isinstance(first_run, int)
                and len(data) / setting.record.itemsize == count
                and self._checksum(number, first_run, count, data) == crc
            )
            yield Batch(rowid, first_run, _records_from(data, setting) if is_sound else None)

    def batches(self, setting: Setting) -> Iterator[tuple[int, NDArray[np.void]]]:
        """The first run and the records of each of a setting's batches, in order."""
        for _, first_run, records in self._scan(setting):
            if records is None:
                raise InputError(
                    f"it is damaged: the runs of {setting.label} from {first_run} on. The sweep "
                    "that made them will make them again"
                )
            yield first_run, records

    def sound_batches(
        self, setting: Setting, within: range | None = None
    ) -> Iterator[tuple[int, NDArray[np.void]]]:
        """As `batches`, less the damaged ones, and those that have no run `within` a range."""
        for _, first_run, records in self._scan(setting, within):
            if records is not None:
                yield first_run, records

    def check_whole(self) -> None:
        """Refuse a file with runs of no setting."""
        if self._db.execute(f"SELECT 1 {ORPHANS}").fetchone():
            raise InputError("it is damaged: some runs have lost their setting. Sweep it again")


def _check_structure(connection: sqlite3.Connection, version: int) -> None:
    """Check what no checksum covers: the tables' definitions, and SQLite's own pages."""
    with closing(sqlite3.connect(":memory:")) as model:
        for statement in chain.from_iterable(SCHEMA[step] for step in range(1, version + 1)):
            model.execute(statement)
        has_tables = version > 0 and _layout(connection) == _layout(model)
    if not has_tables or connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        raise InputError("it is damaged: its tables are not those of a result file")


def _layout(connection: sqlite3.Connection) -> list[Any]:
    tables = ("meta", "settings", "batches")
    return [connection.execute(f"PRAGMA table_info({name})").fetchall() for name in tables]


@contextmanager
def reading(path: PathLike) -> Iterator[Store]:
    """Open a result file, even while a sweep is writing it."""
    check_exists(path)
    # Not read-only: after a crash SQLite has to roll the last, unfinished commit back.
    with connected(path, "rw") as connection, located(path):
        results = Store(connection)
        results.check_whole()
        yield results
