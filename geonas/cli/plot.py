"""The command that draws a network."""

from pathlib import Path
from typing import Annotated

import geonas
from geonas.base import limits
from geonas.base.checks import squeeze
from geonas.cli import options as o
from geonas.cli.options import option
from geonas.cli.output import progress_bar, show, wrote
from geonas.cli.source import Columns, Fit, Source, Test, seed_line
from geonas.files.output import check_picture
from geonas.files.text import located


def plot(
    output: Annotated[Path, option("-o", "--output", text=".png, .svg or .pdf.", value="FILE")],
    arch: o.Arch = None,
    r: o.ArchR = None,
    problem: o.ProblemFile = None,
    fit: Fit = False,
    placement: o.Placement = None,
    network: o.NetworkFile = None,
    view: Annotated[
        str,
        option(
            text="regions, blocks, network, faces, wedge, landscape or confusion.", value="NAME"
        ),
    ] = "regions",
    compare: Annotated[
        str | None, option(text="For regions: a second placement, or a network file.", value="NAME")
    ] = None,
    point: Annotated[str | None, option(text="For network: a point to trace.", value="X,Y")] = None,
    points: Annotated[
        Path | None, option(text="For regions: a table of points, perhaps labelled.", value="FILE")
    ] = None,
    test: Test = None,
    columns: Columns = None,
    cell: Annotated[int | None, option(text="For blocks and landscape.", value="K")] = None,
    wedge: Annotated[int | None, option(text="For faces and wedge: the zoom.", value="K")] = None,
    rim: Annotated[
        bool, option("--rim", text="For regions, blocks and network: magnify the segments.")
    ] = False,
    seed: o.Seed = None,
    as_json: o.Json = False,
) -> None:
    """Draw a network from its exact geometry.

    Example: geonas plot "{(0,3,0),(1,3,0)}" -r 2 --rim -o regions.png
    """
    from geonas.placements.base import PLACEMENTS
    from geonas.problem.point_tables import parse_point

    source = Source(
        arch, r, placement, network, seed, problem_file=problem, fit=fit, test=test, columns=columns
    )
    check_picture(output)
    place = None if point is None else parse_point(point)
    places, labels = source.read_points(points) or (None, None)
    refit = next((part for part in PLACEMENTS if part.name == squeeze(compare or "")), None)
    with progress_bar("Drawing"):
        from geonas.measure.points import check_labels
        from geonas.plots.matrices import check_landscape
        from geonas.plots.views import check_view

        view = check_view(
            view, compare=compare, point=point, cell=cell, wedge=wedge, rim=rim, points=points
        )
        if network is None:  # before a fitting, which may be long
            limits.PLOT_CLASSES.check(source.problem.classes)
            if view == "landscape":
                check_landscape(source.problem)
        other = None if compare is None or refit else geonas.load_network(compare)
        built, facts = source.build()
        limits.PLOT_CLASSES.check(built.problem.classes)
        if labels is not None:
            with located(points):
                check_labels(labels, built.problem)
        if refit is not None:
            counts = source.counts if network is None else built.architecture
            other = geonas.build_network(counts, built.problem, refit.name, seed=source.seed)
            if "seed" in refit.options:
                facts["seed"] = source.seed
        figure = geonas.plots.view_figure(
            built,
            view,
            compare=other,
            point=place,
            cell=cell,
            wedge=wedge,
            rim=rim,
            points=places,
            labels=labels,
        )
        geonas.plots.save_figure(figure, output)
    show(as_json, {"file": output, "view": view} | facts, seed_line(facts) + wrote(output))
