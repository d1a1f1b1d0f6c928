"""The command for the exact front of accuracy against size."""

import json
from typing import TYPE_CHECKING, Annotated

import geonas
from geonas.cli import options as o
from geonas.cli.options import option
from geonas.cli.output import progress_bar, table, wrote
from geonas.cli.source import Fit, read_problem
from geonas.files.output import check_picture

if TYPE_CHECKING:
    from geonas.problem.front import Front

_MOST_ROWS = 40


def front(
    classes: o.OptionalClasses = None,
    r: o.ArchR = None,
    problem: o.MccFile = None,
    fit: Fit = False,
    size: Annotated[str, option(text="blocks (default) or neurons.", value="NAME")] = "blocks",
    every: Annotated[bool, option("--all", text="Print every point of a long front.")] = False,
    plot: o.Plot = None,
    as_json: o.Json = False,
) -> None:
    """Compute the exact Pareto front of accuracy against size.

    Example: geonas front -M 3 -r 2 --size neurons --plot front.png
    """
    from geonas.problem.front import pareto_front

    named = read_problem(classes, r, problem, fit=fit)
    if plot is not None:
        check_picture(plot)
    with progress_bar("Computing the front"):
        result = pareto_front(named, size)
        if plot is not None:
            geonas.plots.save_figure(geonas.plots.front_figure(result), plot)
    if as_json:  # not by `show`, which would copy every count of every point first
        named_points = [point._asdict() for point in result.points]
        data = {"classes": named.classes, "r": named.r, "size": result.size}
        print(json.dumps(data | {"points": named_points}))
    else:
        print("\n".join(_lines(result, every) + wrote(plot)))


def _lines(result: "Front", every: bool) -> list[str]:
    from geonas.problem.architecture import abbreviate

    points = result.points
    cells = result.problem.classes if every else 6  # the most that an architecture shows
    count = len(points) if every or len(points) <= _MOST_ROWS else _MOST_ROWS // 2 + 1
    shown = (points[k * (len(points) - 1) // (count - 1)] for k in range(count))
    rows = (
        (p.size, *p.score, f"{p.accuracy:.12f}", abbreviate(p.architecture, cells)) for p in shown
    )
    header = (result.size, "triangles", "segments", "accuracy", "architecture")
    lines = [f"The exact front of {result.problem} has {len(points):,} points"]
    lines += table(header, rows, left=(4,))
    if count < len(points):
        lines.append(f"These are {count} of them. --all or --json gives every one")
    return lines
