"""The id and the name by which IOHprofiler knows a problem.

Its readers hold an id in 16 bits, and pool all runs with the same algorithm, id and dimension. So
few ids cannot be unique to every problem: each has a preferred one, and yields it if it is taken.
"""

import re
import zlib
from collections.abc import Mapping
from itertools import chain

from geonas.base.errors import InputError
from geonas.problem.disk import Problem, Score

LAST_ID = 2**16 - 1
_FIRST_HASHED_ID = 2**15  # those below are Mcc's alone


def function_name(problem: Problem) -> str:
    """A name that no other problem of the same dimension has. The dimension tells Mcc's M."""
    return f"Mcc_r{problem.r}" if problem.has_formula else f"Problem_{problem.digest[:16]}"


def name_with_classes(problem: Problem) -> str:
    """The name for the package `ioh`, which needs another one for each dimension."""
    return function_name(problem).replace("Mcc", f"Mcc_M{problem.classes}")


def function_id(problem: Problem, taken: Mapping[int, str]) -> int:
    """Mcc's r, or else an id that follows from the problem's name, or the next one that is free.

    Args:
        problem: any.
        taken: the name of the function behind each id that is in use.
    """
    if problem.has_formula and problem.r < _FIRST_HASHED_ID:
        return problem.r
    name = function_name(problem)
    for number, holder in taken.items():
        if re.sub(r"^Mcc_M\d+", "Mcc", holder) == name and number <= LAST_ID:
            return number
    if problem.has_formula and problem.r <= LAST_ID:
        preferred = problem.r
    else:
        preferred = _FIRST_HASHED_ID + zlib.crc32(name.encode()) % (LAST_ID + 1 - _FIRST_HASHED_ID)
    for number in chain(range(preferred, LAST_ID + 1), range(_FIRST_HASHED_ID, preferred)):
        if number not in taken:
            return number
    raise InputError(f"IOHprofiler has no function id left for {problem}. Use another folder")


def hides_a_segment(problem: Problem) -> bool:
    """Whether an accuracy, as a float, can be 1 although a segment is wrong."""
    return problem.has_faces and problem.accuracy(Score(problem.n, problem.n - 1)) == 1
