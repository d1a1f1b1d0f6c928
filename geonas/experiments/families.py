"""Families of problems: Mcc, one name at several sizes, or a numbered series such as "star 5"."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from geonas.experiments.grouping import grouped
from geonas.problem.disk import Problem

PROBLEM_SYMBOLS = {"classes": "M", "r": "r", "n": "n", "number": "number"}
"""The symbol of each coordinate that a problem can have within its family."""

# A dash is a minus sign in "shift -1" and "shift=-1", but not in "star-5".
_NUMBER = re.compile(r"(?:(?<=[ =])-)?\d+(?:\.\d+)?")
_ANY_NUMBER = "#"


class Line(NamedTuple):
    """Problems that one curve runs through.

    Attributes:
        title: what they share, such as "r = 10" or "star #". It is empty for a lone problem.
        problems: each has a value of its own for the curve's coordinate.
    """

    title: str
    problems: list[Problem]


def coordinates(problem: Problem) -> dict[str, float]:
    """A problem's sizes, and the last number in its name, by the keys of `PROBLEM_SYMBOLS`."""
    found: dict[str, float] = {"classes": problem.classes}
    if problem.has_faces:
        found |= {"r": problem.r, "n": problem.n}
    if numbers := _NUMBER.findall(problem.name):
        found["number"] = float(numbers[-1])
    return found


def largest(problems: Iterable[Problem]) -> Problem:
    """The problem with the most wedges, and then the most classes. Of equals, it is the first."""
    return max(problems, key=lambda p: (p.n if p.has_faces else 0, p.classes))


def lines_along(problems: Iterable[Problem], coordinate: str) -> list[Line]:
    """Sort problems into the lines of their families. A problem without kin is a line by itself."""
    families = grouped(dict.fromkeys(problems), _family_of)
    return [line for family in families.values() for line in _split(family, coordinate)]


def _family_of(problem: Problem) -> str | Problem:
    if problem.has_formula:
        return ""
    return _NUMBER.sub(_ANY_NUMBER, problem.name) or problem


def _split(family: list[Problem], coordinate: str) -> list[Line]:
    """A family as one line, or as a line for each value of one other coordinate."""
    if family[0].has_formula:
        return _holding(family, "classes" if coordinate == "r" else "r")
    for held in (None, "number", "r", "classes", "n"):
        if held == coordinate:
            continue
        lines = _holding(family, held)
        if all(_is_curve(line.problems, coordinate) for line in lines):
            return lines
    return [Line("", [problem]) for problem in family]


def _is_curve(problems: list[Problem], coordinate: str) -> bool:
    values = {coordinates(problem).get(coordinate) for problem in problems}
    return len(values) == len(problems)


def _holding(family: list[Problem], held: str | None) -> list[Line]:
    by_value = grouped(family, lambda problem: coordinates(problem).get(held or ""))
    lines = []
    for value, problems in by_value.items():
        if len(problems) == 1 and not problems[0].has_formula:
            lines.append(Line("", problems))
            continue
        words = [] if problems[0].has_formula else [_shared_name(problems)]
        if held in ("classes", "r", "n") and value is not None:
            words.append(f"{PROBLEM_SYMBOLS[held]} = {value:g}")
        lines.append(Line(", ".join(words), problems))
    return lines


def _shared_name(problems: list[Problem]) -> str:
    """The name of a family's members, with "#" for each number in which they differ."""
    columns = zip(*(_NUMBER.findall(problem.name) for problem in problems), strict=False)
    numbers = iter([column[0] if len(set(column)) == 1 else _ANY_NUMBER for column in columns])
    return _NUMBER.sub(lambda _: next(numbers, _ANY_NUMBER), problems[0].name)
