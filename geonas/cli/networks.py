"""Commands that measure one network."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import geonas
from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError
from geonas.base.output import check_outputs
from geonas.cli import options as o
from geonas.cli.options import option
from geonas.cli.output import interval, plain, show, table, wrote
from geonas.cli.source import Source, seed_line

if TYPE_CHECKING:
    from geonas.problem.formula import Lemma
    from geonas.theory.evaluation import Evaluation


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
    built, fit = source.build()
    result = geonas.evaluate(built, samples=samples, stratified=not uniform, seed=source.seed)
    if save is not None:
        geonas.save_network(built, save)
    lines = evaluation_lines(result)
    if network is None and (left_out := source.counts.blocks - result.architecture.blocks):
        lines.append(f"Blocks left out, as their class has no face of their shape: {left_out}.")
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
    problem: o.ProblemFile = None,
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

    source = Source(arch, r, placement, network, seed, problem_file=problem)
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
    show(as_json, {"points": traced} | fit, lines + seed_line(fit))
