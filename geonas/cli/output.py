"""Printing results: JSON, tables and progress bars."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from geonas.base.workers import Progress
from geonas.cli.streams import spelled, stdout_is_abandoned

_BATCH = 512  # lines, or items of an array, to a write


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
        data: Anything that `plain` takes. In a dict, a value may be an iterator over JSON's own
            types, which becomes an array.
        lines: The text, without line ends.
    """
    if as_json:
        pieces = _json_pieces(plain(data))
    else:
        pieces = ("\n".join(batch) + "\n" for batch in _batches(lines))
    for piece in pieces:
        sys.stdout.write(piece)
        if stdout_is_abandoned():
            return


def _batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    rest = iter(items)
    while batch := list(islice(rest, _BATCH)):
        yield batch


def _json_pieces(data: Any) -> Iterator[str]:
    """The text that `json.dumps` would give if the iterators among a dict's values were lists."""
    dumps = json.JSONEncoder(allow_nan=False).encode
    if not isinstance(data, dict) or not any(isinstance(v, Iterator) for v in data.values()):
        yield dumps(data) + "\n"
        return
    yield "{"
    for index, (key, value) in enumerate(data.items()):
        if index > 0:
            yield ", "
        yield f"{dumps(key)}: "
        if not isinstance(value, Iterator):
            yield dumps(value)
            continue
        yield "["
        for batch_index, batch in enumerate(_batches(value)):
            if batch_index > 0:
                yield ", "
            yield dumps(batch)[1:-1]  # without its own brackets
        yield "]"
    yield "}\n"


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)
) -> list[str]:
    """Aligned columns: the `left` ones flush left, the others flush right."""
    cells = [[spelled(str(value), sys.stdout) for value in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return list(long_table(cells[0], cells[1:], widths, left))


def long_table(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    widths: Sequence[int],
    left: Sequence[int] = (0,),
) -> Iterator[str]:
    """As `table`, a row at a time. `widths` are those of each column's longest value."""
    formats = []
    for column, (name, width) in enumerate(zip(header, widths, strict=True)):
        alignment = "-" if column in left else ""
        formats.append(f"%{alignment}{max(width, len(name))}s")
    line = "  ".join(formats)
    return ((line % tuple(row)).rstrip() for row in chain([header], rows))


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
