"""The files that one command reads and writes, so that no output ever replaces an input.

`read_text` and `check_writable` report here, so no option can be forgotten. A result file needs no
entry as an input, since no output may replace one. Outside a command nothing is recorded: a program
may well load a file, and save it again under the same name.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Literal, TypeAlias

from geonas.base.errors import InputError

Use: TypeAlias = Literal["input", "output"]

_uses: ContextVar[dict[Use, set[Path]] | None] = ContextVar("uses", default=None)


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """Keep a ledger for the command that runs inside."""
    token = _uses.set({"input": set(), "output": set()})
    try:
        yield
    finally:
        _uses.reset(token)


def record(use: Use, path: Path) -> None:
    """Note that a file is an input or an output. The second of the two uses is refused."""
    uses = _uses.get()
    if uses is None:
        return
    for other in uses["output" if use == "input" else "input"]:
        if is_same_file(path, other):
            output = path if use == "output" else other
            raise InputError(
                f"cannot write {output}: this command already uses it as an input, which would be "
                "lost. Give the output another name"
            )
    uses[use].add(path)


def real_path(path: Path) -> Path:
    """Where a path's links lead. Unlike `Path.resolve`, it does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def is_same_file(one: Path, other: Path) -> bool:
    """Whether two paths name one file, be it through a symbolic or a hard link."""
    try:
        return one.samefile(other)
    except OSError:  # one of them is yet to be written
        return real_path(one) == real_path(other)
