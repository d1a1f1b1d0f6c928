"""Commands on one network."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import geonas
from geonas.base import limits
from geonas.base.checks import squeeze, whole
from geonas.base.errors import InputError
from geonas.base.output import check_outputs, check_picture
from geonas.cli import options as o
from geonas.cli.options import option
from geonas.cli.output import interval, plain, show, table, wrote
from geonas.cli.source import Source

if TYPE_CHECKING:
    from geonas.theory.evaluation import Evaluation


def evaluation_data(result: "Evaluation") -> dict[str, Any]:
    """An evaluation's JSON."""
    polygons = {
        name: getattr(result.polygons, name) for name in ("accuracy", "coverage", "confusion")
    }
    return plain(result) | {"polygons": polygons, "agree": result.agree, "gap": result.gap}  # type: ignore[no-any-return]


def evaluation_lines(result: "Evaluation") -> list[str]:
    """The measurements beside the formula, and the verdict."""
    from geonas.problem.architecture import abbreviate

    formula, probes, samples = result.formula, result.network, result.samples
    terms = f"ΣI = {sum(formula.I)}, ΣJ = {sum(formula.J)}, ε = {formula.epsilon}"
    sampled = f"95%: {interval(samples.low, samples.high, 6)} ({samples.count:,} points)"
    unsplit = result.polygons.score if probes else ("", "")
    rows: list[tuple[object, ...]] = [
        ("formula", f"{formula.accuracy:.12f}", *formula.score, terms),
        ("probes", f"{probes.accuracy:.12f}", *probes.score, "")
        if probes
        else ("probes", "-", "", "", "a block is off the bisectors"),
        ("polygons", f"{result.polygons.accuracy:.12f}", *unsplit, ""),
        ("samples", f"{samples.accuracy:.12f}", *((probes and samples.score) or ("", "")), sampled),
    ]
    verdict = "The measurements agree" if result.consistent else "The measurements DISAGREE"
    if result.versus_formula == "equal":
        verdict += ", and equal Lemma 3.2." if result.consistent else "."
    else:
        verdict += f". The network is {abs(result.gap):.3g} {result.versus_formula} Lemma 3.2."
    if abs(result.polygons.coverage - result.polygons.accuracy) > 1e-12:
        verdict += f" Eq. (1) would give {result.polygons.coverage:.6f}."
    problem = result.polygons.problem
    return [
        f"{abbreviate(result.architecture)} on {problem}, {result.placement} placement",
        *table(("", "accuracy", "triangles", "segments", ""), rows, left=(0, 4)),
        verdict,
    ]


def evaluate(
    arch: o.Arch = None,
    r: o.ArchR = None,
    placement: o.Placement = None,
    network: o.NetworkFile = None,
    samples: Annotated[int | None, option(text="Points; by default 100,000.", value="N")] = None,
    uniform: Annotated[bool, option("--uniform", text="Sample uniformly, not by face.")] = False,
    save: Annotated[Path | None, option(text="Write the network file.", value="FILE")] = None,
    time_limit: o.TimeLimit = None,
    train_from: o.TrainFrom = None,
    seed: o.Seed = None,
    as_json: o.Json = False,
) -> None:
    """Measure a network three ways, beside Lemma 3.2.

    Example: geonas evaluate "{(0,3,0),(1,3,0)}" -r 2
    """
    source = Source(arch, r, placement, network, seed, time_limit, train_from)
    if samples is not None:
        limits.SAMPLES.check(whole("samples", samples, 1))
    check_outputs(save, inputs=[arch or ""])
    built, fit = source.build()
    result = geonas.evaluate(built, samples=samples, stratified=not uniform, seed=source.seed)
    if save is not None:
        geonas.save_network(built, save)
    lines = evaluation_lines(result)
    if fit.get("optimal"):
        lines.append("No placement on bisectors is better.")
    elif "bound" in fit:
        lines.append(f"Not proved best: the bound is {fit['bound']['accuracy']:.12f}.")
    data = evaluation_data(result) | fit | {"seed": source.seed}
    show(as_json, data, [*lines, f"Seed {source.seed}", *wrote(save)])
    raise typer.Exit(0 if result.passed else 1)


def classify(
    arch: o.Arch = None,
    r: o.ArchR = None,
    placement: o.Placement = None,
    network: o.NetworkFile = None,
    point: Annotated[
        list[str] | None, option(text="A point; may be repeated.", value="X,Y")
    ] = None,
    points: Annotated[Path | None, option(text="A table with columns x, y.", value="FILE")] = None,
    seed: o.Seed = None,
    as_json: o.Json = False,
) -> None:
    """Trace points through every layer of a network.

    Example: geonas classify "{(0,3,0),(1,3,0)}" -r 2 --point 0.5,0.5
    """
    from geonas.problem.points import parse_point

    source = Source(arch, r, placement, network, seed)
    if bool(point) == (points is not None):
        raise InputError("give either --point X,Y or --points FILE")
    places = [*map(parse_point, point or ())] if points is None else geonas.read_points(points)
    built, fit = source.build()
    traced = geonas.classify(built, places)
    rows = (
        (
            f"{p.x:g}, {p.y:g}",
            p.label or "outside",
            "".join(map(str, p.cells)),
            " ".join(f"{value:.1f}" for value in p.hidden),
            " ".join(f"{value:.2f}" for value in p.probabilities),
            p.predicted,
        )
        for p in traced
    )
    lines = [] if as_json else table(("point", "label", "cells", "h", "softmax", "predicted"), rows)
    show(as_json, {"points": traced} | fit, lines + _seed_line(fit))


def plot(
    output: Annotated[Path, option("-o", "--output", text=".png, .svg or .pdf.", value="FILE")],
    arch: o.Arch = None,
    r: o.ArchR = None,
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
    cell: Annotated[int | None, option(text="For blocks and landscape.", value="K")] = None,
    wedge: Annotated[int | None, option(text="For faces and wedge: the zoom.", value="K")] = None,
    seed: o.Seed = None,
    as_json: o.Json = False,
) -> None:
    """Draw a network from its exact geometry.

    Example: geonas plot "{(0,3,0),(1,3,0)}" -r 2 -o regions.png
    """
    from geonas.network.placement import PLACEMENTS
    from geonas.problem.points import parse_point

    source = Source(arch, r, placement, network, seed)
    check_picture(output)
    place = None if point is None else parse_point(point)
    from geonas.plots.views import check_view

    view = check_view(view, compare=compare, point=point, cell=cell, wedge=wedge)
    (built, fit), other = source.build(), None
    limits.PLOT_CLASSES.check(built.problem.classes)
    if compare is not None and squeeze(compare) in PLACEMENTS:
        other, more = Source(
            str(built.architecture), built.problem.r, compare, None, source.seed
        ).build()
        fit |= {"seed": more["seed"]} if "seed" in more else {}
    elif compare is not None:
        other = geonas.load_network(compare)
    figure = geonas.plots.view_figure(
        built, view, compare=other, point=place, cell=cell, wedge=wedge
    )
    geonas.plots.save_figure(figure, output)
    show(as_json, {"file": output, "view": view} | fit, _seed_line(fit) + wrote(output))


def _seed_line(fit: dict[str, Any]) -> list[str]:
    return [f"Seed {fit['seed']}"] if "seed" in fit else []


def explore(
    port: Annotated[int | None, option(text="By default 8765, or any free one.", value="N")] = None,
    browser: Annotated[bool, option(text="Open the page in a browser.")] = True,
    as_json: o.Json = False,
) -> None:
    """Serve the live explorer on 127.0.0.1, until Ctrl-C.

    Example: geonas explore --port 8000
    """

    def announce(url: str) -> None:
        text = f"The explorer is at {url} (Ctrl-C stops it)"
        print(json.dumps({"url": url}) if as_json else text, flush=True)

    geonas.explore(port=port, browser=browser, announce=announce)
