"""A sweep as its flags or its TOML file give it."""

import re
import tomllib
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

from geonas.base import limits
from geonas.base.checks import choice, squeeze, whole
from geonas.base.errors import InputError, quote
from geonas.base.text import PathLike, check_nesting, located, read_text, tidy
from geonas.problem.mcc import Mcc
from geonas.search.algorithm import Algorithm
from geonas.search.operators import CROSSOVERS

FORMAT = 1
_LISTS = ("outer", "inner", "crossover", "evaluator")
_SINGLE = ("placement", "init_max", "max_generations")
_RUNNING = ("runs", "seed", "workers", "scheduler")
_KEYS = ("format", "classes", "r", "population", *_LISTS, *_SINGLE, *_RUNNING, "output")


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
    if "output" in options:
        options["output"] = Path(path).parent / options["output"]
    return options


def sweep_arguments(options: Mapping[str, Any]) -> dict[str, Any]:
    """The keyword arguments of `sweep`. Crossover is left out for a population of 1."""
    for name, flag in (("classes", "-M"), ("r", "-r"), ("runs", "--runs"), ("output", "-o")):
        if name not in options:
            raise InputError(
                f"{flag} is missing. Try: geonas sweep -M 2:8:2 -r 4 --runs 100 -o runs.sqlite"
            )
    single = {name: options[name] for name in _SINGLE if name in options}
    fitted = squeeze(str(single.get("placement", "paper"))) != "paper"
    defaults = ("one-bit", "local", "none", "network" if fitted else "formula")
    outers, inners, crossovers, evaluators = (
        _items(options.get(name, default)) for name, default in zip(_LISTS, defaults, strict=True)
    )
    crossovers = [choice("crossover", name, CROSSOVERS) for name in crossovers]
    sizes = parse_list("population", options.get("population", 1))
    classes, rs = parse_list("M", options["classes"]), parse_list("r", options["r"])
    variants = len(outers) * len(inners) * len(sizes) * len(crossovers) * len(evaluators)
    limits.SETTINGS.check(len(classes) * len(rs) * variants)
    algorithms = [
        Algorithm(outer=o, inner=i, population=size, crossover=x, evaluator=e, **single)
        for o, i, size, x, e in product(outers, inners, sizes, crossovers, evaluators)
        if x == "none" or size != 1 or sizes == [1]  # alone, it is refused with the reason
    ]
    return {
        "problems": [Mcc(*size) for size in product(classes, rs)],
        "algorithms": algorithms,
        "path": options["output"],
        **{name: options[name] for name in _RUNNING if name in options},
    }
