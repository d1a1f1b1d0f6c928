"""The command that checks Lemma 3.2."""

import math
import re
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import geonas
from geonas.base.errors import InputError, quote
from geonas.cli import options as o
from geonas.cli.options import given, option
from geonas.cli.output import progress_bar, show, table, wrote
from geonas.cli.source import read_problem
from geonas.files.output import check_outputs, check_picture
from geonas.placements.base import PLACEMENTS

if TYPE_CHECKING:
    from geonas.proof.results import Interaction, Proof, Witness
    from geonas.validation.validate import Validation

_LARGEST_SHOWN_IN_FULL = 10**18


def validate(
    classes: o.OptionalClasses = None,
    r: o.ArchR = None,
    problem_file: o.WedgesFile = None,
    every: Annotated[
        bool, option("--all", text="Cover every architecture, without listing them.")
    ] = False,
    hidden: Annotated[
        str | None,
        option(text="With --all: other weights than 0.5,0.4,0.1.", value="BELOW,ABOVE,BIAS"),
    ] = None,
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

    --all proves it for every architecture, or gives one on which it fails. With --problem it tells
    whether the score is a sum over cells. It takes up to 2 billion cells x choices of counts x
    wedges, such as M = 24 and r = 20. Without --all, networks are listed one by one.

    Exits 1 on a failure. A fitted network that beats the lemma is a finding, not a failure.

    Example: geonas validate -M 24 -r 10 --all
    """
    problem = read_problem(classes, r, problem_file)
    if every:
        from geonas.proof.prove import prove
        from geonas.validation.task import counted_placement

        if listing := given(random=random, csv=csv, plot=plot):
            raise InputError(f"--all lists no networks, so it cannot go with --{min(listing)}")
        if placement is not None and not counted_placement(placement).by_rule:
            raise InputError("--all needs the paper placement. Check another with --random 1000")
        weights = None if hidden is None else _read_weights(hidden)
        with progress_bar("Proving") as progress:
            options = given(hidden=weights, max_count=max_count, seed=seed, workers=workers)
            proof = prove(problem, progress=progress, **options)
        show(as_json, proof, _proof_lines(proof))
        raise typer.Exit(0 if proof.proved else 1)
    if hidden is not None:
        raise InputError("--hidden goes with --all")
    if plot is not None:
        check_picture(plot)
    check_outputs(csv, plot)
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
    if PLACEMENTS.parse(result.placement).by_rule:
        lines.append(f"Mismatches: {result.mismatches:,}")
    else:
        lines.append(f"Below the lemma, or inconsistent: {result.failures:,}")
        lines.append(f"Above the lemma: {result.gaps:,} ({result.gap_share:.1%})")
    for example in result.examples:
        if example.network_score is None:
            change = f"{example.formula:.9f} -> {example.polygons:.9f}"
        else:
            change = f"{example.formula_score} -> {example.network_score}"
        kind = "FAILURE" if example.failure else "gap"
        lines.append(f"  {kind}, {change}: {example.command}")
    return [*lines, f"Seed {result.seed}"]


def _read_weights(text: str) -> list[float]:
    fields = re.split(r"\s*,\s*|\s+", text.replace("−", "-").strip("()[] "))
    try:
        below, above, bias = map(float, fields)
    except ValueError:
        raise InputError(
            f"--hidden takes three numbers, as in 0.5,0.4,0.1, not {quote(text)}"
        ) from None
    return [below, above, bias]


def _proof_lines(proof: "Proof") -> list[str]:
    networks = proof.problem
    if proof.hidden is not None:
        networks += " with the hidden weights {:g}, {:g} and the bias {:g}".format(*proof.hidden)
    if proof.proved:
        power = f"{proof.max_count + 1}^{3 * (proof.classes - 1)}"
        size = (
            f"= {proof.checked:,}"
            if proof.checked < _LARGEST_SHOWN_IN_FULL
            else f"≈ {_rounded(proof.checked)}"
        )
        higher = "Higher counts change nothing." if proof.higher_counts else "No higher ones."
        lines = [
            f"Proved: on {networks}, {proof.claim}.",
            f"Checked: all {power} {size} architectures with counts 0..{proof.max_count}. {higher}",
        ]
    else:
        lines = [f"False: on {networks}, it is not true that {proof.claim}."]
    for example in proof.examples:
        if example.formula is not None:  # the others are the interaction's, and follow
            lines += _example_lines(example)
    if proof.interaction is not None:
        lines += _interaction_lines(proof.interaction)
    for title, sentences in (("It rests on:", proof.rests_on), ("It assumes:", proof.assumptions)):
        if sentences:
            lines.append(title)
        for sentence in sentences:
            lines += textwrap.wrap(sentence, 100, initial_indent="  - ", subsequent_indent="    ")
    return [*lines, f"Seed {proof.seed}"]


def _rounded(number: int) -> str:
    exponent, fraction = divmod(math.log10(number), 1)
    return f"{10**fraction:.1f} × 10^{exponent:.0f}"


def _example_lines(example: "Witness") -> list[str]:
    by_pairs = example.network_score not in (None, example.formula_score)
    measured = example.network_score if by_pairs else example.polygons
    formula = example.formula_score if by_pairs else example.formula
    lines = [f"The network {example.architecture} scores {measured}, and the lemma {formula}."]
    if example.command is not None:
        lines.append(f"  {example.command}")
    return lines


def _interaction_lines(interaction: "Interaction") -> list[str]:
    one, other = interaction.cells
    names = ("neither", f"cell {one}", f"cell {other}", "both")
    rows = [
        (f"  {name}", network.network_score, network.architecture)
        for name, network in zip(names, interaction.networks, strict=True)
    ]
    return [
        f"Cells {one} and {other} interact: together they gain {interaction.excess} more than "
        "apart, as (triangles, segments).",
        *table(("  Blocks in", "Score", "Network"), rows, left=(0, 2)),
    ]
