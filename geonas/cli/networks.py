"""Commands that measure one network."""

import json
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

import geonas
from geonas.base import limits
from geonas.base.checks import printable, whole
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.cli import options as o
from geonas.cli.classes import measured, of_classes
from geonas.cli.listings import point_lines, point_objects, print_json
from geonas.cli.options import option
from geonas.cli.output import interval, plain, progress_bar, show, table, wrote
from geonas.cli.source import Columns, Fit, Source, Test, seed_line
from geonas.files.output import check_outputs

if TYPE_CHECKING:
    from geonas.network.classifier import Network
    from geonas.problem.formula import Lemma
    from geonas.validation.evaluation import Evaluation


class _Row(NamedTuple):
    """One measurement in the table of `evaluate`."""

    name: str
    accuracy: float | None
    score: tuple[int, int] | None
    remark: str


def evaluation_data(result: "Evaluation") -> dict[str, Any]:
    """An evaluation's JSON."""
    polygons = {
        name: getattr(result.polygons, name) for name in ("accuracy", "coverage", "confusion")
    }
    problem = result.polygons.problem
    wedges = problem.n if problem.has_faces else None
    more = {"problem": str(problem), "n": wedges, "agree": result.agree, "gap": result.gap}
    return {**plain(result), "polygons": polygons, **more}


def evaluation_lines(result: "Evaluation") -> list[str]:
    """The measurements beside the formula, and the verdict."""
    from geonas.problem.architecture import abbreviate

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
        *_measurements(result),
        verdict,
    ]


def _measurements(result: "Evaluation") -> list[str]:
    """A table with a row for each measurement. Scores stand only where faces are whole."""
    formula = result.formula
    probes = result.network
    samples = result.samples
    if formula is None:
        rows = [_Row("formula", None, None, "Lemma 3.2 holds for Mcc alone")]
    else:
        rows = [_Row("formula", formula.accuracy, formula.score, _terms(formula))]
    if probes is not None:
        rows.append(_Row("probes", probes.accuracy, probes.score, ""))
    elif result.piece_probes is not None:
        pieces = len(result.polygons.areas)
        rows.append(_Row("probes", result.piece_probes, None, f"one in each of {pieces:,} pieces"))
    else:
        rows.append(_Row("probes", None, None, "a block is off the bisectors"))
    whole_faces = probes is not None
    polygon_score = result.polygons.score if whole_faces else None
    rows.append(_Row("polygons", result.polygons.accuracy, polygon_score, ""))
    sampled = f"95%: {interval(samples.low, samples.high, 6)} ({samples.count:,} points)"
    rows.append(_Row("samples", samples.accuracy, samples.score if whole_faces else None, sampled))

    faces = ("triangles", "segments") if result.polygons.problem.has_faces else ()
    no_score = [""] * len(faces)
    lines = [
        (name, "-" if accuracy is None else f"{accuracy:.12f}", *(score or no_score), remark)
        for name, accuracy, score, remark in rows
    ]
    header = ("", "accuracy", *faces, "")
    return table(header, lines, left=(0, len(header) - 1))


def _terms(formula: "Lemma") -> str:
    return f"ΣI = {sum(formula.I)}, ΣJ = {sum(formula.J)}, ε = {formula.epsilon}"


def evaluate(
    arch: o.Arch = None,
    r: o.ArchR = None,
    problem: o.ProblemFile = None,
    fit: Fit = False,
    placement: o.Placement = None,
    network: o.NetworkFile = None,
    test: Test = None,
    columns: Columns = None,
    samples: Annotated[int | None, option(text="Points; by default 100,000.", value="N")] = None,
    uniform: Annotated[bool, option("--uniform", text="Sample uniformly, not by face.")] = False,
    save: Annotated[Path | None, option(text="Write the network file.", value="FILE")] = None,
    time_limit: o.TimeLimit = None,
    train_from: o.TrainFrom = None,
    seed: o.Seed = None,
    as_json: o.Json = False,
) -> None:
    """Measure a network three ways, beside Lemma 3.2 where it applies, or on its labelled points.

    Example: geonas evaluate "{(0,3,0),(1,3,0)}" -r 2
    """
    source = Source(
        arch, r, placement, network, seed, time_limit, train_from, problem, fit, test, columns
    )
    if columns is not None and test is None:
        raise InputError("--columns goes with --test FILE")
    if samples is not None:
        limits.SAMPLES.check(whole("samples", samples, 1))
    check_outputs(save)
    with progress_bar("Evaluating") as progress:
        built, facts = source.build()
        if save is not None:  # a fitting may have been long, and a measurement may yet fail
            geonas.save_network(built, save)
        result = None
        if built.problem.has_areas:
            result = geonas.evaluate(
                built, samples=samples, stratified=not uniform, seed=source.seed, progress=progress
            )
    if result is None:
        _show_on_points(built, as_json, save)
        return
    classes = of_classes(result.polygons.by_class)
    lines = evaluation_lines(result)
    if network is None and (left_out := source.counts.blocks - result.architecture.blocks):
        lines.append(f"Blocks left out, as their class has no face of their shape: {left_out}.")
    if facts.get("optimal"):
        lines.append("No placement on bisectors is better.")
    elif "bound" in facts:
        lines.append(f"Not proved best: the bound is {facts['bound']['accuracy']:.12f}.")
    if as_json:
        data: dict[str, Any] = (
            evaluation_data(result) | classes.data | facts | {"seed": source.seed}
        )
        data["polygons"]["confusion"] = None  # it is printed in its place, row by row
        rows = (json.dumps(row.tolist()) for row in result.polygons.confusion)
        print_json(data, "confusion", rows)
    else:
        show(False, None, [*lines, "", *classes.lines, f"Seed {source.seed}", *wrote(save)])
    raise typer.Exit(0 if result.passed else 1)


def _show_on_points(network: "Network", as_json: bool, saved: Path | None) -> None:
    from geonas.problem.architecture import abbreviate

    data, lines = measured(network)
    problem = network.problem
    head = {"architecture": network.architecture, "classes": problem.classes}
    title = f"{abbreviate(network.architecture)} on {problem}"
    show(as_json, head | {"problem": str(problem)} | data, [title, *lines, *wrote(saved)])


def classify(
    arch: o.Arch = None,
    r: o.ArchR = None,
    problem: o.ProblemFile = None,
    fit: Fit = False,
    placement: o.Placement = None,
    network: o.NetworkFile = None,
    point: Annotated[
        list[str] | None, option(text="A point; may be repeated.", value="X,Y")
    ] = None,
    points: Annotated[
        Path | None, option(text="A table with columns x, y and perhaps label.", value="FILE")
    ] = None,
    columns: Columns = None,
    summary: Annotated[bool, option("--summary", text="Count the points; list none.")] = False,
    seed: o.Seed = None,
    as_json: o.Json = False,
) -> None:
    """Trace points through every layer of a network. If they have labels, give the accuracy.

    Example: geonas classify "{(0,3,0),(1,3,0)}" -r 2 --point 0.5,0.5
    """
    import numpy as np

    from geonas.problem.point_tables import parse_point

    source = Source(
        arch, r, placement, network, seed, problem_file=problem, fit=fit, columns=columns
    )
    if bool(point) == (points is not None):
        raise InputError("give either --point X,Y or --points FILE")
    typed = np.array([*map(parse_point, point or ())])
    places, labels = source.read_points(points) or (typed, None)

    from geonas.measure.points import check_labels, count_outside, find_routes  # loads torch

    with progress_bar("Classifying") as progress:
        built, facts = source.build()
        if summary:
            in_disk = built.problem.transform.to_disk(places)
            predicted = built.predict(in_disk, progress=progress).numpy()
        else:
            routes = find_routes(built, places)
            predicted = routes.predicted[routes.route]
    try:
        given = None if labels is None else check_labels(labels, built.problem)
    except InputError as error:
        note(f"{points}: there is no accuracy, as {error}")
        given = None
    right = None if given is None else int(np.count_nonzero(predicted == given))
    accuracy = None if right is None else right / len(places)
    counts = np.bincount(predicted, minlength=built.problem.classes + 1)[1:].tolist()
    outside = count_outside(built.problem, places, are_scored=given is not None)
    data = {"count": len(places), "by_class": counts, "right": right, "accuracy": accuracy}
    data |= {"outside": outside} | facts
    names = built.problem.class_names
    if any(names):
        data["class_names"] = names
    lines = []
    if outside and (summary or right is not None):  # a list of points shows them by itself
        lines.append(f"{outside:,} of {len(places):,} points lie outside the disk")
    if right is not None:
        lines.append(f"Accuracy {accuracy:.6f}: {right:,} of {len(places):,} labelled points")
    lines += seed_line(facts)
    if summary:
        rows = [(printable(name) or k, counts[k - 1]) for k, name in enumerate(names, 1)]
        show(as_json, data, [*table(("predicted", "points"), rows), *lines])
    elif as_json:
        print_json({"points": None} | data, "points", point_objects(routes, given))
    else:
        show(False, None, chain(point_lines(routes, given, built.problem), lines))
