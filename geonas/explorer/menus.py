"""What the page is built from: limits, colours, presets and the settings of a search."""

from typing import Any

from geonas.base import limits
from geonas.explorer import requests
from geonas.explorer.requests import State
from geonas.plots.style import class_colour
from geonas.problem.disk import FEWEST_WEDGES
from geonas.problem.mcc import Mcc
from geonas.search import parts
from geonas.search.algorithm import Algorithm
from geonas.search.evaluators.validation import RESAMPLES


def setup() -> dict[str, Any]:
    """Everything that does not depend on a network."""
    figure_2b = tuple(map(Mcc(3, 2).bisector, (1, 4, 7, 7, 2, 5, 11)))
    presets = {
        "The paper's example, Figure 2(b)": ("0,3,0;1,3,0", "custom", figure_2b),
        "A spare B wins a segment": ("0,0,0;0,3,2", "best", None),
        "Perfect without Section 3.1's conditions": ("2,2,4;2,2,2;0,4,2", "best", None),
        "A block off the bisectors wins more": ("0,0,5;2,2,2", "trained", None),
    }
    return {
        "limits": {
            "classes": requests.MOST_CLASSES,
            "r": requests.MOST_R,
            "count": requests.MOST_COUNT,
            "wedges": requests.MOST_WEDGES,
            "fewestWedges": FEWEST_WEDGES,
            "name": requests.MOST_NAME,
            "file": requests.MOST_FILE_BYTES,
        },
        "colours": [class_colour(k + 1) for k in range(requests.MOST_CLASSES)],
        "presets": {
            name: State(r=2, architecture=counts, placement=placement, angles=angles).model_dump(  # type: ignore[arg-type]
                exclude={"problem"}
            )
            for name, (counts, placement, angles) in presets.items()
        },
        "settings": _settings(),
    }


def _settings() -> list[dict[str, Any]]:
    """The fields of a search. One that `needs` another counts only if that is filled in."""
    most = requests.MOST_POPULATION
    sets = [{"name": name, "text": "", "parameter": None} for name in RESAMPLES]
    return [
        _menu(parts.OUTERS, "Outer mutation"),
        _menu(parts.INNERS, "Inner mutation"),
        _menu(parts.CROSSOVERS, "Crossover"),
        _menu(parts.SELECTIONS, "Selection"),
        _number("population", "Offspring λ", 1, most, usual=Algorithm().population),
        _number("parents", "Parents μ", 1, most, empty="as many as λ"),
        _number("validation", "Validation points", 1, limits.VALIDATION.most, empty="exact areas"),
        {
            "name": "resample",
            "label": "Resample",
            "usual": RESAMPLES[0],
            "parts": sets,
            "needs": "validation",
        },
        _number("seed", "Seed", 0, requests.MOST_SEED, usual=1),
    ]


def _menu(registry: parts.Registry[Any], label: str) -> dict[str, Any]:
    variants = [
        {
            "name": part.name,
            "text": (part.__doc__ or "").partition("\n")[0],
            "parameter": part.symbol and {"symbol": part.symbol, "usual": part().parameter},
        }
        for part in registry
    ]
    return {"name": registry.option, "label": label, "usual": registry.default, "parts": variants}


def _number(
    name: str, label: str, least: int, most: int, usual: int | None = None, empty: str = ""
) -> dict[str, Any]:
    """With no `usual` value it may be left `empty`, which means what that says."""
    bounds = {"least": least, "most": most}
    return {"name": name, "label": label, "usual": usual, "empty": empty, **bounds}
