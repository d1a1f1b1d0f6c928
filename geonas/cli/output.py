"""Printing results: JSON, tables and progress bars."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from geonas.base.workers import Progress
from geonas.cli.streams import spelled, stdout_is_abandoned
from geonas.experiments.alignment import aligned

_BATCH = 512  # lines to a write


def plain(value: Any) -> Any:
    """A result as JSON's types. Fields that its repr hides are left out."""
    if is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in fields(value) if f.repr}
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    return str(value) if isinstance(value, Path) else value


def show(as_json: bool, data: Any, lines: Iterable[str]) -> None:
    """Print a result in the form that was asked for, without holding all its text.

    Args:
        as_json: Whether to print `data`, and not `lines`.
        data: Anything that `plain` takes.
        lines: The text, without line ends.
    """
    if as_json:
        print(json.dumps(plain(data), allow_nan=False))
        return
    rest = iter(lines)
    while not stdout_is_abandoned() and (batch := list(islice(rest, _BATCH))):
        print("\n".join(batch))


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)
) -> list[str]:
    """Aligned columns: the `left` ones flush left, the others flush right."""
    cells = [[spelled(str(value), sys.stdout) for value in row] for row in (header, *rows)]
    return aligned(zip(*cells, strict=True), left)


def number(value: float | None, digits: int = 1) -> str:
    """A number, or a dash if there is none."""
    return "-" if value is None else f"{value:.{digits}f}"


def interval(low: float | None, high: float | None, digits: int = 1) -> str:
    """An interval, or a dash if there is none."""
    return "-" if low is None else f"{number(low, digits)} to {number(high, digits)}"


def wrote(*paths: Path | None) -> list[str]:
    """A line for each file that was written."""
    return [f"Wrote {path}" for path in paths if path is not None]


@contextmanager
def progress_bar(description: str) -> Iterator[Progress | None]:
    """A bar with a time estimate on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
