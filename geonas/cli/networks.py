"""Commands that measure one network."""

import json
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import geonas
from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.cli import options as o
from geonas.cli.listings import point_lines, point_objects, print_json
from geonas.cli.options import option
from geonas.cli.output import interval, plain, progress_bar, show, table, wrote
from geonas.cli.source import Source, seed_line
from geonas.files.output import check_outputs

if TYPE_CHECKING:
    from geonas.problem.formula import Lemma
    from geonas.validation.evaluation import Evaluation


def evaluation_data(result: "Evaluation") -> dict[str, Any]:
    """An evaluation's JSON."""
    polygons = {
        name: getattr(result.polygons, name) for name in ("accuracy", "coverage", "confusion")
    }
    problem = result.polygons.problem
    more = {"problem": str(problem), "n": problem.n, "agree": result.agree, "gap": result.gap}
    return {**plain(result), "polygons": polygons, **more}


def evaluation_lines(result: "Evaluation") -> list[str]:
    """The measurements beside the formula, and the verdict."""
    from geonas.problem.architecture import abbreviate

    formula, probes, samples = result.formula, result.network, result.samples
    sampled = f"95%: {interval(samples.low, samples.high, 6)} ({samples.count:,} points)"
    unsplit = result.polygons.score if probes else ("", "")
    rows: list[tuple[object, ...]] = [
        ("formula", f"{formula.accuracy:.12f}", *formula.score, _terms(formula))
        if formula
        else ("formula", "-", "", "", "Lemma 3.2 holds for Mcc alone"),
        ("probes", f"{probes.accuracy:.12f}", *probes.score, "")
        if probes
        else ("probes", "-", "", "", "a block is off the bisectors"),
        ("polygons", f"{result.polygons.accuracy:.12f}", *unsplit, ""),
        ("samples", f"{samples.accuracy:.12f}", *((probes and samples.score) or ("", "")), sampled),
    ]
    verdict = "The measurements agree" if result.consistent else "The measurements DISAGREE"
    if result.gap is None:
        verdict += "."
    elif result.versus_formula == "equal":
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


def _terms(formula: "Lemma") -> str:
    return f"ΣI = {sum(formula.I)}, ΣJ = {sum(formula.J)}, ε = {formula.epsilon}"


def evaluate(
    arch: o.Arch = None,
    r: o.ArchR = None,
    problem: o.ProblemFile = None,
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
    """Measure a network three ways, beside Lemma 3.2 where it applies.

    Example: geonas evaluate "{(0,3,0),(1,3,0)}" -r 2
    """
    source = Source(arch, r, placement, network, seed, time_limit, train_from, problem_file=problem)
    if samples is not None:
        limits.SAMPLES.check(whole("samples", samples, 1))
    check_outputs(save, inputs=[arch or "", problem or ""])
    with progress_bar("Evaluating") as progress:
        built, fit = source.build()
        result = geonas.evaluate(
            built, samples=samples, stratified=not uniform, seed=source.seed, progress=progress
        )
    if save is not None:
        geonas.save_network(built, save)
    lines = evaluation_lines(result)
    if network is None and (left_out := source.counts.blocks - result.architecture.blocks):
        lines.append(f"Blocks left out, as their class has no face of their shape: {left_out}.")
    if fit.get("optimal"):
        lines.append("No placement on bisectors is better.")
    elif "bound" in fit:
        lines.append(f"Not proved best: the bound is {fit['bound']['accuracy']:.12f}.")
    if as_json:
        data: dict[str, Any] = evaluation_data(result) | fit | {"seed": source.seed}
        confusion, data["polygons"]["confusion"] = data["polygons"]["confusion"], None
        print_json(data, "confusion", (json.dumps(row.tolist()) for row in confusion))
    else:
        show(False, None, [*lines, f"Seed {source.seed}", *wrote(save)])
    raise typer.Exit(0 if result.passed else 1)


def classify(
    arch: o.Arch = None,
    r: o.ArchR = None,
    problem: o.ProblemFile = None,
    placement: o.Placement = None,
    network: o.NetworkFile = None,
    point: Annotated[
        list[str] | None, option(text="A point; may be repeated.", value="X,Y")
    ] = None,
    points: Annotated[
        Path | None, option(text="A table with columns x, y and perhaps label.", value="FILE")
    ] = None,
    summary: Annotated[bool, option("--summary", text="Count the points; list none.")] = False,
    seed: o.Seed = None,
    as_json: o.Json = False,
) -> None:
    """Trace points through every layer of a network. If they have labels, give the accuracy.

    Example: geonas classify "{(0,3,0),(1,3,0)}" -r 2 --point 0.5,0.5
    """
    import numpy as np

    from geonas.problem.points import PointTable, parse_point, read_point_table

    source = Source(arch, r, placement, network, seed, problem_file=problem)
    if bool(point) == (points is not None):
        raise InputError("give either --point X,Y or --points FILE")
    typed = PointTable(np.array([*map(parse_point, point or ())]), None)
    places, given = typed if points is None else read_point_table(points)

    from geonas.measure.points import check_labels, find_routes  # torch, now that all is read

    with progress_bar("Classifying") as progress:
        built, fit = source.build()
        if summary:
            predicted = built.predict(places, progress=progress).numpy()
        else:
            routes = find_routes(built, places)
            predicted = routes.predicted[routes.route]
    try:
        given = None if given is None else check_labels(given, built.problem.classes)
    except InputError as error:
        note(f"{points}: there is no accuracy, as {error}")
        given = None
    right = None if given is None else int(np.count_nonzero(predicted == given))
    accuracy = None if right is None else right / len(places)
    counts = np.bincount(predicted, minlength=built.problem.classes + 1)[1:].tolist()
    data = {"count": len(places), "by_class": counts, "right": right, "accuracy": accuracy} | fit
    lines = seed_line(fit)
    if right is not None:
        lines.insert(0, f"Accuracy {accuracy:.6f}: {right:,} of {len(places):,} labelled points")
    if summary:
        show(as_json, data, [*table(("predicted", "points"), enumerate(counts, 1)), *lines])
    elif as_json:
        print_json({"points": None} | data, "points", point_objects(routes, given))
    else:
        show(False, None, chain(point_lines(routes, given), lines))
