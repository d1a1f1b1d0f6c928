"""The example problems. Their files lie beside this one."""

from functools import cache
from pathlib import Path

from geonas.base.checks import choice
from geonas.problem.disk import Problem
from geonas.problem.file import load_problem

EXAMPLES = ("triangle", "xor", "frame", "house", "star", "checks", "spirals")
"""The names of those of shapes, roughly from the easiest to evolve to the hardest."""

POINT_EXAMPLES = ("moons",)
"""The names of those of labelled points. examples/two_moons.py makes the file."""


def example_problem(name: str) -> Problem:
    """One of the example problems.

    Args:
        name: "triangle", "xor", "frame", "house", "star", "checks", "spirals" or "moons".

    Returns:
        Its `Shapes`, or for "moons" its `Points`.

    >>> example_problem("house").class_names
    ('wall', 'roof', 'ground', 'sky')
    """
    return _load(choice("name", name, EXAMPLES + POINT_EXAMPLES))


def file_or_example(path: Path) -> Path:
    """The file that --problem means: an example's if `path` is its bare name, and no file's."""
    if str(path) in EXAMPLES + POINT_EXAMPLES and not path.is_file():
        return _file(str(path))
    return path


@cache
def _load(name: str) -> Problem:
    return load_problem(_file(name))


def _file(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.geojson" if name in EXAMPLES else f"{name}.json")
