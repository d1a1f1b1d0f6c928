"""The command that checks Lemma 3.2."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import geonas
from geonas.base.output import check_outputs, check_picture
from geonas.cli import options as o
from geonas.cli.options import given, option
from geonas.cli.output import progress_bar, show, wrote

if TYPE_CHECKING:
    from geonas.theory.validation import Validation


def validate(
    classes: o.Classes,
    r: o.R,
    max_count: Annotated[
        int | None, option(text="Counts 0..K; by default 2r+1.", value="K")
    ] = None,
    random: Annotated[int | None, option(text="Check N random ones, not all.", value="N")] = None,
    placement: o.Placement = None,
    csv: Annotated[Path | None, option(text="Write a row per architecture.", value="FILE")] = None,
    plot: o.Plot = None,
    workers: o.Workers = None,
    seed: o.Seed = None,
    as_json: o.Json = False,
) -> None:
    """Hold real networks against Lemma 3.2.

    Exits 1 on a failure. A fitted network that beats the lemma is a finding, not a failure.

    Example: geonas validate -M 4 -r 2 --random 300 --placement best
    """
    problem = geonas.Mcc(classes, r)
    check_outputs(csv, plot and check_picture(plot))
    options = given(max_count=max_count, random=random, placement=placement, seed=seed)
    with progress_bar("Validating") as progress:
        result = geonas.validate(problem, workers=workers, progress=progress, **options)
    if csv is not None:
        result.write_csv(csv)
    if plot is not None:
        from geonas.plots.charts import parity_figure

        geonas.plots.save_figure(parity_figure(result), plot)
    show(as_json, result, _validation_lines(result) + wrote(csv, plot))
    raise typer.Exit(1 if result.failures else 0)


def _validation_lines(result: "Validation") -> list[str]:
    routes = ", ".join(f"{count:,} by {route}" for route, count in result.routes.items())
    error = "-" if result.max_polygon_error is None else f"{result.max_polygon_error:.2g}"
    lines = [
        f"Checked {result.checked:,} architectures of {geonas.Mcc(result.classes, result.r)} with "
        f"counts 0..{result.max_count}, {result.placement} placement: {routes}.",
        f"Largest polygon error: {error}",
    ]
    if result.placement == "paper":
        lines.append(f"Mismatches: {result.mismatches:,}")
    else:
        lines.append(f"Below the lemma, or inconsistent: {result.failures:,}")
        lines.append(f"Above the lemma: {result.gaps:,} ({result.gap_share:.1%})")
    for example in result.examples:
        measured = example.network_score or f"{example.polygons:.9f}"
        formula = example.formula_score if example.network_score else f"{example.formula:.9f}"
        kind = "FAILURE" if example.failure else "gap"
        lines.append(f"  {kind}, {formula} -> {measured}: {example.command}")
    return [*lines, f"Seed {result.seed}"]
