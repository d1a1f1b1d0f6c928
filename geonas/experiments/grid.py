"""A sweep as its flags or its TOML file give it."""

import math
import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise, product
from pathlib import Path
from typing import Any

from geonas.base import limits
from geonas.base.checks import choice, seed_or_draw, squeeze, whole
from geonas.base.errors import InputError, quote
from geonas.base.notes import collected_notes, note
from geonas.experiments.database import connected
from geonas.experiments.store import Store
from geonas.files.text import (
    PathLike,
    check_nesting,
    is_number,
    located,
    parse_number,
    read_text,
    tidy,
)
from geonas.placements.base import PLACEMENTS
from geonas.problem.disk import Problem
from geonas.problem.examples import file_or_example
from geonas.problem.file import Reading, read_problem_file
from geonas.problem.mcc import Mcc
from geonas.problem.size import SIZES
from geonas.search.algorithm import Algorithm
from geonas.search.evaluators.validation import RESAMPLES
from geonas.search.parts import REGISTRIES, SELECTIONS
from geonas.search.plan import SearchPlan

FORMAT = 3
"""That of the sweep file. Formats 1 and 2 have fewer keys, and two other defaults."""

_DEFAULT = "default"  # in a list: an algorithm that leaves the option out
_WITHOUT = (_DEFAULT, "none", "exact")  # the same, where that means to do without


def parse_list(name: str, value: object) -> list[int]:
    """Whole numbers, from a list or from text with commas and ranges first:last:step.

    >>> parse_list("M", "2:8:2, 20")
    [2, 4, 6, 8, 20]
    """
    numbers: list[int] = []
    for item in _items(value):
        if not isinstance(item, str):
            numbers.append(whole(name, item))
            continue
        bounds = re.split(r"\s*(?::|\.\.)\s*", item)
        if len(bounds) > 3 or not all(re.fullmatch(r"[0-9]{1,18}", bound) for bound in bounds):
            raise InputError(f"{name} must be a list such as 2,4,8 or 2:24:2, not {quote(value)}")
        first = int(bounds[0])
        last = int(bounds[1]) if len(bounds) > 1 else first
        step = int(bounds[2]) if len(bounds) > 2 else 1
        if last < first or not step:
            raise InputError(f"{name}: the range {item} is empty. Write first:last:step, as 2:24:2")
        limits.SETTINGS.check(len(numbers) + (last - first) // step + 1)
        numbers += range(first, last + 1, step)
    return list(dict.fromkeys(numbers))


def _items(value: object) -> list[Any]:
    """The items of a list, of a text with commas or semicolons, or else the value alone."""
    if isinstance(value, str):
        return [item.strip() for item in re.split("[,;]", tidy(value).strip("[] "))]
    if isinstance(value, list | tuple) and value:
        return list(value)
    return [value]


def _is_among(item: object, words: tuple[str, ...]) -> bool:
    return squeeze(str(item)) in words


def _optional_numbers(name: str, value: object, unset: tuple[str, ...]) -> list[int | None]:
    numbers: list[int | None] = []
    for item in _items(value):
        if _is_among(item, unset):
            numbers.append(None)
        else:
            numbers += parse_list(name, item)
    return numbers


def _names(name: str, value: object, known: tuple[str, ...]) -> list[str]:
    return [choice(name, item, known) for item in _items(value)]


def _parts(name: str, value: object, unset: tuple[str, ...] = ()) -> list[str | None]:
    items = _items(value)
    if isinstance(value, str):
        for part, following in pairwise(items):
            if ":" in part and ":" not in following and is_number(following.rpartition("=")[2]):
                raise InputError(
                    f"{name}: in a sweep a comma separates settings, so "
                    f"{quote(f'{part},{following}')} is not one. Write two settings as in "
                    "aging:3,aging:5, a fraction as in bit-wise:1.5, and : between parameters"
                )
    registry = REGISTRIES[name]
    return [None if _is_among(item, unset) else registry.parse(item).spelled for item in items]


def _fractions(name: str, value: object) -> list[float | None]:
    items = _items(value)
    if (
        name == "target"
        and isinstance(value, str)
        and (comma := re.search(r"(?<![\d.])0,(\d+)", value))
    ):
        raise InputError(f"{name}: in a sweep a comma separates settings. Write 0.{comma[1]}")
    return [
        None if _is_among(item, (_DEFAULT,)) else parse_number(name, str(item)) for item in items
    ]


_AXES: dict[str, Callable[[str, object], list[Any]]] = {
    **dict.fromkeys(REGISTRIES, _parts),
    "inner": partial(_parts, unset=(_DEFAULT,)),
    "parent_selection": partial(_parts, unset=_WITHOUT),
    "population": parse_list,
    "parents": partial(_optional_numbers, unset=_WITHOUT),
    "validation": partial(_optional_numbers, unset=_WITHOUT),
    "resample": partial(_names, known=RESAMPLES),
    "size": partial(_names, known=tuple(SIZES)),
    "train_steps": partial(_optional_numbers, unset=(_DEFAULT,)),
    "target": _fractions,
    "block_cost": _fractions,
    "max_blocks": partial(_optional_numbers, unset=_WITHOUT),
}
"""The fields of `Algorithm` that take a list, each with the function that reads it."""

_SINGLE = ("init_max", "max_generations")
_RUNNING = ("runs", "seed", "workers", "scheduler")
_KEYS = (
    "format",
    "classes",
    "r",
    "problem",
    *Reading._fields,
    *_AXES,
    *_SINGLE,
    *_RUNNING,
    "output",
)
_KEY_BY_SPELLING = {squeeze(key): key for key in _KEYS} | {"m": "classes", "o": "output"}


def read_sweep_file(path: PathLike) -> dict[str, Any]:
    """The options in a TOML file, under their standard names. Section headings are ignored."""
    with located(path):
        text = read_text(path)
        check_nesting(text)
        try:
            data = tomllib.loads(text)
        except ValueError as error:
            raise InputError(
                f'not valid TOML: {error}. A line reads r = 10 or M = "2:8:2"'
            ) from error
        options = _standard_options(data)
        for name in ("output", "scheduler", "test", "class_property"):
            if not isinstance(options.get(name, ""), str):
                raise InputError(f"{name} must be text in quotes, not {quote(options[name])}")
        for name in ("fit", "planar", "mend"):
            if not isinstance(options.get(name, False), bool):
                raise InputError(f"{name} must be true or false, not {quote(options[name])}")
        files = options.pop("problem", [])
        if not isinstance(files, list):
            files = [files]
        if not all(isinstance(file, str) for file in files):
            raise InputError(f"problem must be a path in quotes, or a list, not {quote(files)}")
    folder = Path(path).parent
    if files:
        options["problem"] = [_problem_beside(folder, file) for file in files]
    for name in options.keys() & {"output", "test"}:
        options[name] = folder / options[name]
    return options


def _problem_beside(folder: Path, file: str) -> Path:
    """A sweep file's problem: the file beside it, or without one the example of that name."""
    example = file_or_example(Path(file))
    is_example = example != Path(file) and not (folder / file).is_file()
    return example if is_example else folder / file


def _standard_options(data: dict[str, Any]) -> dict[str, Any]:
    """A sweep file's options but for its format, which is checked first."""
    entries: list[tuple[str, Any]] = []
    for key, value in data.items():
        entries += value.items() if isinstance(value, dict) else [(key, value)]
    stated = [whole("format", value, 1) for key, value in entries if squeeze(key) == "format"]
    version = max(stated, default=FORMAT)
    if version > FORMAT:
        raise InputError("its format is newer than this geonas. Upgrade it")
    options: dict[str, Any] = {}
    for key, value in entries:
        name = _KEY_BY_SPELLING.get(squeeze(key))
        if name is None:
            raise InputError(f"unknown key {quote(key)}. The keys are {', '.join(_KEYS)}")
        if name in options:
            raise InputError(f"{name} is given twice. Keep one")
        options[name] = value
    options.pop("format", None)
    if version < 3:
        options.setdefault("inner", "local")
        if options.get("fit") is True:
            options.setdefault("planar", True)
    return options


def sweep_arguments(options: Mapping[str, Any]) -> dict[str, Any]:
    """The keyword arguments of `sweep`, from a sweep file's options or the command's."""
    _check_complete(options)
    if "test_share" in options and "seed" not in options:  # the held-out points depend on it
        options = {**options, "seed": _seed_of(Path(options["output"]))}
    axes = {name: read(name, options[name]) for name, read in _AXES.items() if name in options}
    problems = _problems(options, algorithms=math.prod(map(len, axes.values())))
    return {
        "problems": problems,
        "algorithms": _algorithms(axes, options, problems),
        "path": options["output"],
        **{name: options[name] for name in _RUNNING if name in options},
    }


def _seed_of(results: Path) -> int:
    """The seed of a result file that is to be resumed, or else a new one."""
    if not results.is_file() or not results.stat().st_size:
        return seed_or_draw(None)
    with connected(results, "rw") as connection, located(results):
        return Store(connection).seed


def _reading(options: Mapping[str, Any]) -> Reading:
    return Reading(**{name: options[name] for name in Reading._fields if name in options})


def _check_complete(options: Mapping[str, Any]) -> None:
    needed = {"runs": "--runs", "output": "-o"}
    if "problem" not in options:
        needed = {"classes": "-M", "r": "-r"} | needed
        _reading(options).refuse(Reading._fields, "{} goes with --problem FILE")
    elif "classes" in options or "r" in options:
        raise InputError("--problem FILE stands in place of -M and -r: leave them out")
    for name, flag in needed.items():
        if name not in options:
            raise InputError(
                f"{flag} is missing. Try: geonas sweep -M 2:8:2 -r 4 --runs 100 -o runs.sqlite"
            )


def _problems(options: Mapping[str, Any], algorithms: int) -> list[Problem]:
    """The grid's problems, unless it would be too large with so many algorithms."""
    if "problem" in options:
        limits.SETTINGS.check(len(options["problem"]) * algorithms)
        files = [file_or_example(Path(file)) for file in options["problem"]]
        return _load_problems(files, _reading(options), options.get("seed"))
    classes = parse_list("M", options["classes"])
    rs = parse_list("r", options["r"])
    limits.SETTINGS.check(len(classes) * len(rs) * algorithms)
    return [Mcc(*size) for size in product(classes, rs)]


def _load_problems(files: list[Path], reading: Reading, seed: int | None) -> list[Problem]:
    """Problems are called by their files, with as many folders as tell those apart."""
    by_stem = defaultdict(set)
    for file in files:
        by_stem[file.stem].add(file.absolute())
    problems = []
    for file in files:
        name = file.stem
        if len(namesakes := by_stem[name]) > 1:
            name = file.absolute().relative_to(os.path.commonpath(list(namesakes))).as_posix()
        problems.append(read_problem_file(file, name, reading, seed))
    return problems


def _algorithms(
    axes: dict[str, list[Any]], options: Mapping[str, Any], problems: list[Problem]
) -> list[Algorithm]:
    """The product of the lists, less what does not go together, such as crossover for one parent.

    A value that is in no algorithm at all is refused, with the reason.
    """
    single = {name: options[name] for name in _SINGLE if name in options}
    algorithms: list[Algorithm] = []
    used: set[tuple[str, object]] = set()
    refusals: dict[tuple[str, object], InputError] = {}
    for values in product(*axes.values()):
        chosen = _meaningful(dict(zip(axes, values, strict=True)), axes)
        chosen.setdefault("evaluator", _default_evaluator(chosen, options))
        try:
            algorithm = Algorithm(**chosen, **single)
            _check_runs_somewhere(algorithm, problems)
        except InputError as error:
            refusals.update(dict.fromkeys(chosen.items(), error))
        else:
            algorithms.append(algorithm)
            used.update(chosen.items())
    if algorithms:
        used.add(("population", 1))  # a list from 1 on may well be crossed throughout
    for value, refusal in refusals.items():
        if value not in used:
            raise refusal
    for reason in dict.fromkeys(map(str, refusals.values())):
        note(f"some combinations are left out: {reason}")
    return list(dict.fromkeys(algorithms))


def _meaningful(chosen: dict[str, Any], axes: dict[str, list[Any]]) -> dict[str, Any]:
    """One point of the grid, less the options that mean something only at other points."""
    needs: list[tuple[str, str, Callable[[Any], bool]]] = [
        ("resample", "validation", lambda points: points is not None),
        ("block_cost", "validation", lambda points: points is not None),
        ("block_cost", "placement", lambda placement: PLACEMENTS.parse(placement).inherits),
        ("size", "selection", lambda selection: SELECTIONS.parse(selection).archives),
        ("train_steps", "placement", lambda placement: PLACEMENTS.parse(placement).inherits),
    ]
    for option, axis, gives_meaning in needs:
        if any(map(gives_meaning, axes.get(axis, ()))) and not gives_meaning(chosen[axis]):
            chosen.pop(option, None)
    return chosen


def _default_evaluator(chosen: dict[str, Any], options: Mapping[str, Any]) -> str:
    """The formula, which is the quickest, unless the sweep needs a real network."""
    by_rule = PLACEMENTS.parse(chosen.get("placement", PLACEMENTS.default)).by_rule
    needs_network = not by_rule or "problem" in options or "validation" in options
    return "network" if needs_network else "formula"


def _check_runs_somewhere(algorithm: Algorithm, problems: list[Problem]) -> None:
    """Refuse an algorithm that no problem takes. If only some do not, `sweep` refuses those."""
    refusals = []
    for problem in problems:
        try:
            with collected_notes():  # `sweep` will give them
                SearchPlan(problem, algorithm)
        except InputError as error:
            refusals.append(error)
        else:
            return
    raise refusals[0]
