"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from geonas.placements.base import PLACEMENTS
from geonas.search.parts import REGISTRIES


def option(*names: str, text: str, value: str | None = None) -> Any:
    """An option with its help `text`, and the name of its `value`."""
    return typer.Option(*names, help=text, metavar=value)


Json = Annotated[bool, option("--json", text="Print one JSON object.")]
Seed = Annotated[int | None, option(text="Without one, a seed is drawn and reported.", value="S")]
Workers = Annotated[int | None, option(text="Cores to use; by default all.", value="N")]
OptionalClasses = Annotated[
    int | None, option("-M", "--classes", text="The number of classes.", value="M")
]
ProblemFile = Annotated[
    Path | None,
    option(
        "--problem",
        text="In place of Mcc: wedges, shapes, a table of points, or an example such as house.",
        value="FILE",
    ),
]
WedgesFile = Annotated[
    Path | None,
    option("--problem", text="A file that labels wedges, in place of Mcc.", value="FILE"),
]
MccFile = Annotated[
    Path | None, option("--problem", text="A file with the labels of an Mcc.", value="FILE")
]
Plot = Annotated[Path | None, option(text="Write a picture: .png, .svg or .pdf.", value="FILE")]
Folder = Annotated[Path, option("-o", "--output", text="The folder to write to.", value="DIR")]

Arch = Annotated[
    str | None,
    typer.Argument(metavar="ARCH", help='"{(0,3,0),(1,3,0)}", "0,3,0;1,3,0", or a file.'),
]
ArchR = Annotated[
    int | None, option("-r", text="Sets the size: the disk has 2rM wedges.", value="R")
]
NetworkFile = Annotated[
    Path | None, option("--network", text="A network file, in place of ARCH.", value="FILE")
]
TimeLimit = Annotated[float | None, option(text="For the solver of best.", value="SECONDS")]
TrainFrom = Annotated[
    str | None, option(text="Where trained starts: paper (default) or random.", value="NAME")
]


def _part(name: str, more: str = "") -> Any:
    """The option for one kind of part, with the names in its registry."""
    return option(
        text=f"One of {REGISTRIES[name].usage}. {more or 'By default the first.'}", value="NAME"
    )


Outer = Annotated[str | None, _part("outer")]
Inner = Annotated[str | None, _part("inner", "By default local, or carving under free.")]
Crossover = Annotated[str | None, _part("crossover")]
Selection = Annotated[str | None, _part("selection")]
ParentSelection = Annotated[
    str | None, _part("parent_selection", "By default --selection and --parents decide.")
]
SearchPlacement = Annotated[str | None, _part("placement", "By default paper, or free on shapes.")]
_FOR_COUNTS = ", ".join(variant.name for variant in PLACEMENTS if not variant.inherits)
Placement = Annotated[
    str | None, option(text=f"One of {_FOR_COUNTS}. By default the first.", value="NAME")
]
Evaluator = Annotated[str | None, _part("evaluator", "network is tables of what forward runs.")]
Resample = Annotated[
    str | None, option(text="New points: never (default), generation or evaluation.", value="NAME")
]
Size = Annotated[str | None, option(text="For gsemo: blocks (default) or neurons.", value="NAME")]
InitMax = Annotated[
    int | None, option(text="Initial counts are in 1..S; by default r, or 1 under free.", value="S")
]
Budget = Annotated[int | None, option(text="Cut a run off after N generations.", value="N")]
TrainSteps = Annotated[
    int | None,
    option(text="Training steps of each offspring: 0 under inherited, 8 under free.", value="T"),
]
Target = Annotated[
    float | None, option(text="End at this accuracy; 0.999 or more under free.", value="ACCURACY")
]
MaxBlocks = Annotated[
    int | None, option(text="An offspring with more blocks is a copy of its parent.", value="B")
]

Q = Annotated[int | None, option("-q", text="Positions that mutation 3 changes.", value="Q")]
L = Annotated[int | None, option("-L", text="A gene has the values 0..L.", value="L")]


def given(**options: Any) -> dict[str, Any]:
    """The options and flags that the user set, so that the defaults live in one place."""
    return {k: value for k, value in options.items() if value is not None and value is not False}
