"""What the page is built from: limits, colours, presets and the settings of a search."""

from typing import Any

from geonas.explorer import requests
from geonas.explorer.requests import State
from geonas.plots.style import class_colour
from geonas.problem.disk import FEWEST_WEDGES
from geonas.problem.mcc import Mcc
from geonas.search.algorithm import Algorithm
from geonas.search.operators import CROSSOVERS, INNERS, OUTERS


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
    """The fields of a search: a menu of `parts`, or a number from `least` to `most`."""
    usual = Algorithm()

    def menu(name: str, label: str, parts: Any) -> dict[str, Any]:
        options = [{"name": part, "text": "", "parameter": None} for part in parts]
        return {"name": name, "label": label, "usual": getattr(usual, name), "parts": options}

    def number(name: str, label: str, least: int, most: int, usual: int | None) -> dict[str, Any]:
        return {"name": name, "label": label, "usual": usual, "least": least, "most": most}

    return [
        menu("outer", "Outer mutation", OUTERS),
        menu("inner", "Inner mutation", INNERS),
        menu("crossover", "Crossover", CROSSOVERS),
        number("population", "Offspring λ", 1, requests.MOST_POPULATION, usual.population),
        number("seed", "Seed", 0, 2**53 - 1, 1),
    ]
