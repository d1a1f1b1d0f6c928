"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from geonas.search.parts import REGISTRIES


def option(*names: str, text: str, value: str | None = None) -> Any:
    """An option with its help `text`, and the name of its `value`."""
    return typer.Option(*names, help=text, metavar=value)


Json = Annotated[bool, option("--json", text="Print one JSON object.")]
Seed = Annotated[int | None, option(text="Without one, a seed is drawn and reported.", value="S")]
Workers = Annotated[int | None, option(text="Cores to use; by default all.", value="N")]
Classes = Annotated[int, option("-M", "--classes", text="The number of classes.", value="M")]
R = Annotated[int, option("-r", text="Regions of each shape in a class.", value="R")]
OptionalClasses = Annotated[
    int | None, option("-M", "--classes", text="The number of classes.", value="M")
]
ProblemFile = Annotated[
    Path | None, option("--problem", text="A problem file, in place of Mcc.", value="FILE")
]
Plot = Annotated[Path | None, option(text="Write a picture: .png, .svg or .pdf.", value="FILE")]
Folder = Annotated[Path, option("-o", "--output", text="The folder to write to.", value="DIR")]

Arch = Annotated[
    str | None,
    typer.Argument(metavar="ARCH", help='"{(0,3,0),(1,3,0)}", "0,3,0;1,3,0", or a file.'),
]
ArchR = Annotated[int | None, option("-r", text="Regions of each shape in a class.", value="R")]
Placement = Annotated[str | None, option(text="paper (default), best or trained.", value="NAME")]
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
Inner = Annotated[str | None, _part("inner")]
Crossover = Annotated[str | None, _part("crossover")]
Selection = Annotated[str | None, _part("selection")]
Evaluator = Annotated[str | None, _part("evaluator", "network is tables of what forward runs.")]
Resample = Annotated[
    str | None, option(text="New points: never (default), generation or evaluation.", value="NAME")
]
Size = Annotated[str | None, option(text="For gsemo: blocks (default) or neurons.", value="NAME")]
InitMax = Annotated[int | None, option(text="Initial counts are in 1..S; by default r.", value="S")]
Budget = Annotated[int | None, option(text="Cut a run off after N generations.", value="N")]

Q = Annotated[int | None, option("-q", text="Positions that mutation 3 changes.", value="Q")]
L = Annotated[int | None, option("-L", text="A gene has the values 0..L.", value="L")]


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, so that the defaults live in one place."""
    return {name: value for name, value in options.items() if value is not None}
