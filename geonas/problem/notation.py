"""Reading an architecture's counts as people write them: in the paper, in LaTeX, in a sheet."""

import re
from typing import TypeAlias

from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError, quote
from geonas.files.header import find_table, headed_table
from geonas.files.text import check_nesting, is_comment, located, parse_whole, tidy

Counts: TypeAlias = tuple[int, int, int]

_EXAMPLE = "Write it as {(0,3,0),(1,3,0)} or 0,3,0;1,3,0"
_COLUMNS = [
    {heading.format(kind): () for kind in "ABC"}
    for heading in ("n{}", "{}", "{} blocks", "{}-type", "type {}")
]
_LATEX = re.compile(r"\\(left|right|[bB]igg?[lr]?|quad)(?![a-zA-Z])|\\[,;:! ()\[\]]|[$~]")
_NAME = re.compile(r"\A[^=(\[\d,;]*\d?[^=(\[\d,;]*=")  # x =, \bm{x}_0 =
_COUNT_NAME = re.compile(r"n_?\{?([ABC])\}?(?:\^\{?\d+\}?)?\s*=")  # n_{A}^{1} =
_CELL = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
_WRAPPED = re.compile(r"\A\s*(?:\{(.*)\}|\[(.*)\]|\((.*)\))\s*\Z", re.S)


def parse_cells(text: str) -> list[Counts]:
    r"""The cells that a text holds.

    >>> parse_cells(r"$x = \{(0, 3, 0), (1, 3, 0)\}$") == parse_cells("0,3,0;1,3,0")
    True
    """
    text = tidy(text).rstrip()  # empty lines above still count in line numbers
    check_nesting(text)
    table = headed_table(text, *_COLUMNS) if "\n" in text else None
    lines = [line for line in text.split("\n") if line.strip() and not is_comment(line)]
    if table is None and re.search(r"[(\[{][\s\\]*([-+.\d]|n_?\{?A.{0,8}=)", "\n".join(lines)):
        return _bracketed(lines)
    if table is None and len(lines) < 2:
        return _one_line("".join(lines).strip().strip("\"'"))
    table = table or find_table(re.sub(r"(?m)(?<=\d);$", "", text), *_COLUMNS)
    cells: list[Counts] = []
    for line, fields in table.wanted_rows():
        with located(f"line {line}"):
            cells.append(_cell(fields, len(cells) + 1))
    return cells


def _bracketed(lines: list[str]) -> list[Counts]:
    text = "\n".join(lines)
    while len(lines) > 1 and not re.search(r"[(\[{#]|\d[\s,;]+\d", lines[0]):
        del lines[0]  # a title
    body = _LATEX.sub(" ", "\n".join(lines)).replace("\\{", "{").replace("\\}", "}")
    named = "".join(_COUNT_NAME.findall(body))
    if named != "ABC" * (len(named) // 3):
        raise InputError(f"name each cell's counts in the order nA, nB, nC. {_EXAMPLE}")
    body = _NAME.sub("", _COUNT_NAME.sub("", body).replace('"', " ")).strip(" \n\t.,;'")
    found = _CELL.findall(body)
    around = _WRAPPED.sub(lambda match: match.group(match.lastindex or 0), _CELL.sub(" ", body))
    if not found or around.strip(" \n\t,;"):
        raise InputError(
            f"cannot read the architecture {quote(text)}: a bracket is unmatched, or text stands "
            f"between the cells. {_EXAMPLE}"
        )
    if len(found) == 1 and ";" in found[0]:  # [0 3 0; 1 3 0]
        return _one_line(found[0])
    return [_cell(_split(cell), number) for number, cell in enumerate(found, 1)]


def _one_line(text: str) -> list[Counts]:
    parts = _NAME.sub("", text).strip().rstrip(";").split(";")
    if len(parts) == 3 and all(part.strip().isdecimal() for part in parts):
        return [_cell(parts, 1)]  # one row of a spreadsheet
    return [_cell(_split(part), number) for number, part in enumerate(parts, 1)]


def _split(cell: str) -> list[str]:
    return re.split(r"\s*[,;]\s*|\s+", cell.strip().removesuffix(",").rstrip())


def _cell(fields: list[str], number: int) -> Counts:
    if len(fields) != 3:
        raise InputError(
            f"cell {number} must be three counts (nA, nB, nC), not {quote(','.join(fields))}. "
            + _EXAMPLE
        )
    names = (f"n{kind} of cell {number}" for kind in "ABC")
    return check_counts(list(map(parse_whole, names, fields)), number)


def check_counts(cell: object, number: int) -> Counts:
    """One cell as three whole numbers. `number` names it in a message."""
    try:
        a, b, c = () if isinstance(cell, str | bytes | set | dict) else cell  # type: ignore[misc]
    except (TypeError, ValueError):
        raise InputError(
            f"cell {number} of the architecture must be three counts (nA, nB, nC), "
            f"not {quote(cell)}"
        ) from None
    a, b, c = (
        limits.COUNT.check(whole(f"n{kind} of cell {number}", count))
        for kind, count in zip("ABC", (a, b, c), strict=True)  # type: ignore[has-type]
    )
    return a, b, c
