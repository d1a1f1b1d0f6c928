"""The rows of an IOHprofiler data file, written so that iohinspector keeps every run.

That reader begins a run at each row with 1 evaluation. By default it also drops a row that has the
same value as the row before, even if that one ends another run. So a run may open with a
*placeholder* at 1 evaluation, whose value is below any that the run has.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO, TypeAlias

from geonas.base.errors import InputError

Row: TypeAlias = tuple[int, str]
"""The evaluations so far, and the best accuracy as text."""

_HEADER = "evaluations raw_y\n"  # before each run's rows
_JUST_AFTER_1 = "1.000001"  # it is read as 1, but begins no run


class RowWriter:
    """Writes one run after another into a data file."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._last_accuracy: str | None = None

    def write_run(self, rows: Sequence[Row]) -> None:
        """Write a run, whose first row is the best of the initial population."""
        lines = [f"{evaluations} {accuracy}\n" for evaluations, accuracy in rows]
        initial_evaluations, initial_accuracy = rows[0]
        placeholder = f"1 {_placeholder(float(initial_accuracy))!r}\n"
        if initial_evaluations > 1:
            lines.insert(0, placeholder)
        elif initial_accuracy == self._last_accuracy:
            lines[:1] = placeholder, f"{_JUST_AFTER_1} {initial_accuracy}\n"
        self._file.write(_HEADER + "".join(lines))
        self._last_accuracy = rows[-1][1]


def _placeholder(accuracy: float) -> float:
    """The first of 1/2, 1/4, 1/16, 1/256, … that is below an accuracy.

    By default iohinspector spreads its targets from the least value to 1, on a logarithmic scale.
    So 0 would fail, and from nearly half of all other values its last target rounds to above 1.
    """
    value = 0.5
    while value >= accuracy and value > 0:
        value *= value
    return value


def read_runs(path: Path, count: int, parents: int) -> Iterator[list[Row]]:
    """The first `count` runs of a data file, as `write_run` takes them.

    The initial population's best is put at `parents` evaluations. geonas 1.2 had it at 1.
    """
    runs = path.read_text(encoding="ascii", errors="ignore").split(_HEADER)[1:]
    if len(runs) < count:
        raise InputError(f"cannot add to {path}: it has lost runs. Export to another folder")
    for text in runs[:count]:
        try:
            rows = [(int(float(spent)), y) for spent, y in map(str.split, text.splitlines())]
            *_, initial_accuracy = (y for spent, y in rows if spent <= parents)
        except ValueError:
            raise InputError(
                f"cannot add to {path}: it is damaged. Export to another folder"
            ) from None
        yield [(parents, initial_accuracy), *(row for row in rows if row[0] > parents)]
