"""The rows of an IOHprofiler data file, written so that iohinspector keeps every run.

That reader begins a run at each row with 1 evaluation. By default it also drops a row that has the
same value as the row before, even if that one ends another run. So a run may open with a
*placeholder* at 1 evaluation, whose value is below any that the run has.
"""

from collections.abc import Sequence
from typing import TextIO, TypeAlias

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
