"""What the page is built from: limits, colours, examples, placements and a search's settings."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from geonas.base import limits
from geonas.explorer import requests
from geonas.explorer.examples import examples
from geonas.placements.base import PLACEMENTS, Placement
from geonas.plots.style import class_colour
from geonas.problem.disk import FEWEST_WEDGES
from geonas.problem.points import RADIUS
from geonas.problem.size import SIZES
from geonas.registry import Part, Registry
from geonas.search import parts
from geonas.search.algorithm import Algorithm
from geonas.search.evaluators.validation import RESAMPLES

_BACKGROUND = "#c4c9d0"  # of shapes: a grey that is no class's colour


@cache
def setup() -> dict[str, Any]:
    """Everything that does not depend on a network."""
    return {
        "limits": {
            "classes": requests.MOST_CLASSES,
            "r": requests.MOST_R,
            "count": requests.MOST_COUNT,
            "blocks": requests.MOST_BLOCKS,
            "wedges": requests.MOST_WEDGES,
            "fewestWedges": FEWEST_WEDGES,
            "corners": requests.MOST_CORNERS,
            "points": requests.MOST_POINTS,
            "pointRadius": RADIUS,
            "number": requests.MOST_NUMBER,
            "name": requests.MOST_NAME,
            "file": requests.MOST_FILE_BYTES,
        },
        "colours": [class_colour(k + 1) for k in range(requests.MOST_CLASSES)],
        "background": _BACKGROUND,
        **examples(),
        "placements": list(map(_placement, PLACEMENTS)),
        "settings": _settings(),
    }


def _placement(part: type[Placement]) -> dict[str, Any]:
    """A placement's properties, and the `defaults` that it gives to settings left empty."""
    return {
        **_variant(part),
        "fitted": part.fitted,
        "inherits": part.inherits,
        "onBisectors": part.on_bisectors,
        "takesShapes": not part.needs_faces,
        "defaults": {
            "inner": part.default_inner,
            "train_steps": part.default_train_steps,
            "init_max": part.default_init_max,
        },
    }


def _settings() -> list[dict[str, Any]]:
    """The fields of a search.

    One that `needs` something counts only where that holds. `factsOf` in intent.js has the names.
    """
    most = requests.MOST_POPULATION
    return [
        _number("seed", "Seed", 0, requests.MOST_SEED, usual=1),
        _menu(parts.OUTERS, "Outer mutation"),
        _optional(_menu(parts.INNERS, "Inner mutation"), "as usual"),
        _menu(parts.CROSSOVERS, "Crossover"),
        _menu(parts.SELECTIONS, "Selection"),
        _choice("size", "Size in", SIZES) | {"needs": "archives"},
        _number("population", "Offspring λ", 1, most, usual=Algorithm().population),
        _number("parents", "Parents μ", 1, most, empty="as many as λ"),
        _optional(_menu(parts.PARENT_SELECTIONS, "Who breeds"), "as usual"),
        _number("train_steps", "Training steps", 0, requests.MOST_TRAIN_STEPS)
        | {"needs": "inherits"},
        _number("max_blocks", "Most blocks", 0, requests.MOST_BLOCKS, empty="no cap"),
        _number("init_max", "Start counts up to", 1, requests.MOST_COUNT, empty="r"),
        _number("target", "Target accuracy", 0, 1, empty="none") | {"whole": False},
        _number("block_cost", "Cost of a block", 0, requests.MOST_POINTS, empty="0")
        | {"whole": False, "needs": "learnsPoints"},
        _number("max_generations", "Generations", 0, limits.GENERATIONS.most, empty="to the end"),
        _number("validation", "Validation points", 1, limits.VALIDATION.most, empty="exact areas")
        | {"needs": "hasAreas"},
        _choice("resample", "Resample", RESAMPLES) | {"needs": "validatesCounts"},
    ]


def _variant(part: type[Part]) -> dict[str, Any]:
    """A part as an entry of a menu, with its `parameter` if it has one."""
    entry = {"name": part.name, "text": (part.__doc__ or "").partition("\n")[0], "parameter": None}
    if part.symbols:
        symbol = part.symbols[0]
        return entry | {"parameter": {"symbol": symbol, "usual": part().parameters[symbol]}}
    return entry


def _menu(registry: Registry[Any], label: str) -> dict[str, Any]:
    variants = [
        _variant(part) | {"archives": issubclass(part, parts.Selection) and part.archives}
        for part in registry
    ]
    return {"name": registry.option, "label": label, "usual": registry.default, "parts": variants}


def _optional(menu: dict[str, Any], empty: str) -> dict[str, Any]:
    """A menu that is usually left without a part. The entry for that reads `empty`."""
    no_part = {"name": "", "text": "", "parameter": None}
    return menu | {"usual": "", "empty": empty, "parts": [no_part, *menu["parts"]]}


def _choice(name: str, label: str, words: Iterable[str]) -> dict[str, Any]:
    """A menu of plain words, of which the first is the usual one."""
    variants = [{"name": word, "text": "", "parameter": None} for word in words]
    return {"name": name, "label": label, "usual": variants[0]["name"], "parts": variants}


def _number(
    name: str, label: str, least: int, most: int, usual: int | None = None, empty: str = ""
) -> dict[str, Any]:
    """A whole number. With no `usual` value it may be left `empty`, which means what that says."""
    bounds = {"least": least, "most": most, "whole": True}
    return {"name": name, "label": label, "usual": usual, "empty": empty, **bounds}
