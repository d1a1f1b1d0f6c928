"""A sweep as its flags or its TOML file give it."""

import math
import re
import tomllib
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

from geonas.base import limits
from geonas.base.checks import choice, squeeze, whole
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.files.text import PathLike, check_nesting, located, read_text, tidy
from geonas.problem.file import load_problem
from geonas.problem.mcc import Mcc
from geonas.problem.size import SIZES
from geonas.search.algorithm import Algorithm
from geonas.search.evaluators.validation import RESAMPLES
from geonas.search.parts import REGISTRIES

FORMAT = 1
_NUMBERS = ("population", "parents", "validation")
_NAMES = {"resample": RESAMPLES, "size": tuple(SIZES)}
_LISTS = (*REGISTRIES, *_NUMBERS, *_NAMES)
_SINGLE = ("placement", "init_max", "max_generations")
_RUNNING = ("runs", "seed", "workers", "scheduler")
_KEYS = ("format", "classes", "r", "problem", *_LISTS, *_SINGLE, *_RUNNING, "output")
_UNSET = ("none", "exact")  # in a list of parents or of validation sets: an algorithm without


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
        parts = re.split(r"\s*(?::|\.\.)\s*", item)
        if len(parts) > 3 or not all(re.fullmatch(r"[0-9]{1,18}", part) for part in parts):
            raise InputError(f"{name} must be a list such as 2,4,8 or 2:24:2, not {quote(value)}")
        first, last = int(parts[0]), int(parts[min(1, len(parts) - 1)])
        step = int(parts[2]) if len(parts) == 3 else 1
        if last < first or not step:
            raise InputError(f"{name}: the range {item} is empty. Write first:last:step, as 2:24:2")
        limits.SETTINGS.check(len(numbers) + (last - first) // step + 1)
        numbers += range(first, last + 1, step)
    return list(dict.fromkeys(numbers))


def _items(value: object) -> list[Any]:
    if isinstance(value, str):
        return [item.strip() for item in re.split("[,;]", tidy(value).strip("[] "))]
    return list(value) if isinstance(value, list | tuple) and value else [value]


def read_sweep_file(path: PathLike) -> dict[str, Any]:
    """The options in a TOML file, under their standard names. Section headings are ignored."""
    names = {squeeze(key): key for key in _KEYS} | {"m": "classes", "o": "output"}
    with located(path):
        text = read_text(path)
        check_nesting(text)
        try:
            data = tomllib.loads(text)
        except ValueError as error:
            raise InputError(
                f'not valid TOML: {error}. A line reads r = 10 or M = "2:8:2"'
            ) from error
        options: dict[str, Any] = {}
        for outer_key, entry in data.items():
            for key, value in entry.items() if isinstance(entry, dict) else [(outer_key, entry)]:
                name = names.get(squeeze(key))
                if name is None:
                    raise InputError(f"unknown key {quote(key)}. The keys are {', '.join(_KEYS)}")
                if name in options:
                    raise InputError(f"{name} is given twice. Keep one")
                options[name] = value
        if whole("format", options.pop("format", FORMAT), 1) > FORMAT:
            raise InputError("its format is newer than this geonas. Upgrade it")
        for name in ("output", "scheduler"):
            if not isinstance(options.get(name, ""), str):
                raise InputError(f"{name} must be text in quotes, not {quote(options[name])}")
        files = options.get("problem", [])
        files = files if isinstance(files, list) else [files]
        if not all(isinstance(file, str) for file in files):
            raise InputError(f"problem must be a path in quotes, or a list, not {quote(files)}")
    if files:
        options["problem"] = [Path(path).parent / file for file in files]
    if "output" in options:
        options["output"] = Path(path).parent / options["output"]
    return options


def sweep_arguments(options: Mapping[str, Any]) -> dict[str, Any]:
    """The keyword arguments of `sweep`."""
    if "problem" in options and {"classes", "r"} & set(options):
        raise InputError("--problem FILE stands in place of -M and -r: leave them out")
    needed = {"runs": "--runs", "output": "-o"}
    for name, flag in (
        needed if "problem" in options else {"classes": "-M", "r": "-r"} | needed
    ).items():
        if name not in options:
            raise InputError(
                f"{flag} is missing. Try: geonas sweep -M 2:8:2 -r 4 --runs 100 -o runs.sqlite"
            )
    single = {name: options[name] for name in _SINGLE if name in options}
    axes = {name: _axis(name, options[name]) for name in _LISTS if name in options}
    fitted = squeeze(str(single.get("placement", "paper"))) != "paper"
    real = fitted or "problem" in options or "validation" in options
    axes.setdefault("evaluator", ["network" if real else "formula"])
    variants = math.prod(map(len, axes.values()))
    if "problem" in options:
        limits.SETTINGS.check(len(options["problem"]) * variants)
        problems = list(map(load_problem, options["problem"]))
    else:
        classes, rs = parse_list("M", options["classes"]), parse_list("r", options["r"])
        limits.SETTINGS.check(len(classes) * len(rs) * variants)
        problems = [Mcc(*size) for size in product(classes, rs)]
    return {
        "problems": problems,
        "algorithms": _algorithms(axes, single),
        "path": options["output"],
        **{name: options[name] for name in _RUNNING if name in options},
    }


def _axis(name: str, value: object) -> list[Any]:
    if name in REGISTRIES:
        return [REGISTRIES[name].parse(item).spelled for item in _items(value)]
    if name not in _NUMBERS:
        return [choice(name, item, _NAMES[name]) for item in _items(value)]
    if name == "population":
        return parse_list(name, value)
    lists = ([None] if squeeze(str(i)) in _UNSET else parse_list(name, i) for i in _items(value))
    return [number for numbers in lists for number in numbers]


def _algorithms(axes: dict[str, list[Any]], single: dict[str, Any]) -> list[Algorithm]:
    """The product of the lists, less what does not go together, such as crossover for one parent.

    A value that is in no algorithm at all is refused, with the reason.
    """
    algorithms, used, refusals = [], set(), {}
    sized = [x for x in axes.get("selection", ()) if REGISTRIES["selection"].parse(x).archives]
    for values in product(*axes.values()):
        chosen = dict(zip(axes, values, strict=True))
        if chosen.get("validation") is None and any(axes.get("validation", ())):
            chosen.pop("resample", None)
        if sized and chosen["selection"] not in sized:
            chosen.pop("size", None)
        pairs = [(name, str(value)) for name, value in chosen.items()]
        try:
            algorithms.append(Algorithm(**chosen, **single))
            used.update(pairs)
        except InputError as error:
            refusals.update(dict.fromkeys(pairs, error))
    for (name, value), refusal in refusals.items():
        alone = (name, value) == ("population", "1") and algorithms  # beside larger ones that cross
        if (name, value) not in used and not alone:
            raise refusal
    for reason in dict.fromkeys(map(str, refusals.values())):
        note(f"some combinations are left out: {reason}")
    return list(dict.fromkeys(algorithms))
