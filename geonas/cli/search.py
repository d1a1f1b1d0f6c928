"""Commands that run one search."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import geonas
from geonas.base import limits
from geonas.base.output import check_picture, make_folder
from geonas.cli import options as o
from geonas.cli.networks import evaluation_data, evaluation_lines
from geonas.cli.options import given, option
from geonas.cli.output import plain, progress_bar, show, table, wrote
from geonas.cli.source import read_architecture

if TYPE_CHECKING:
    from geonas.search.result import SearchResult


def _search_data(result: "SearchResult") -> dict[str, Any]:
    return {**plain(result), "reached_optimum": result.reached_optimum, "history": result.history}


def _search_line(result: "SearchResult") -> str:
    outcome = "Reached the optimum" if result.reached_optimum else "Cut off short of the optimum"
    return (
        f"{outcome} after {result.generations:,} generations ({result.evaluations:,} evaluations, "
        f"{len(result.history) - 1:,} improvements). Seed {result.seed}, run {result.run}"
    )


def demo(
    output: o.Folder = Path("geonas-demo"), seed: o.Seed = None, as_json: o.Json = False
) -> None:
    """Evolve a real network, measure it, and draw it.

    Example: geonas demo -o my-demo --seed 1
    """
    make_folder(output)
    result = geonas.demo(output, seed=seed)
    data = {
        "search": _search_data(result.search),
        "start": evaluation_data(result.start),
        "end": evaluation_data(result.end),
        "seed": result.search.seed,
        "files": result.files,
    }
    lines = ["Start", *evaluation_lines(result.start), "", _search_line(result.search), ""]
    show(as_json, data, [*lines, "End", *evaluation_lines(result.end), "", *wrote(*result.files)])
    raise typer.Exit(0 if result.start.passed and result.end.passed else 1)


def search(
    classes: o.Classes,
    r: o.R,
    outer: o.Outer = None,
    inner: o.Inner = None,
    population: Annotated[int, option(text="The λ of (λ+λ).", value="N")] = 1,
    crossover: o.Crossover = None,
    evaluator: o.Evaluator = "network",
    placement: o.Placement = None,
    init_max: o.InitMax = None,
    max_generations: o.Budget = None,
    start: Annotated[str | None, option(text="Start from this architecture.", value="ARCH")] = None,
    run: Annotated[int, option(text="Replay this run of a sweep, from 0.", value="I")] = 0,
    animate: Annotated[Path | None, option(text="Write the run as a .gif.", value="FILE")] = None,
    seed: o.Seed = None,
    as_json: o.Json = False,
) -> None:
    """Run ENAS once, by default on the real network.

    Example: geonas search -M 6 -r 3 --outer bit-wise --seed 1
    """
    from geonas.problem.architecture import abbreviate

    problem = geonas.Mcc(classes, r)
    algorithm = geonas.Algorithm(
        population=population,
        init_max=init_max,
        max_generations=max_generations,
        **given(outer=outer, inner=inner, crossover=crossover),
        **given(evaluator=evaluator, placement=placement),
    )
    first = None if start is None else read_architecture(start)
    if animate is not None:
        check_picture(animate, [".gif"])
        limits.PLOT_CLASSES.check(classes)
    with progress_bar("Searching"):
        result = geonas.evolve(problem, algorithm, seed=seed, run=run, start=first)
        if animate is not None:
            geonas.plots.animate_search(problem, algorithm, result, animate, start=first)
    rows = [
        ("start", f"{result.history[0].accuracy:.12f}", abbreviate(result.start)),
        ("end", f"{result.accuracy:.12f}", abbreviate(result.architecture, 100)),
    ]
    lines = [_search_line(result), *table(("", "accuracy", "architecture"), rows, left=(0, 2))]
    show(as_json, _search_data(result), lines + wrote(animate))
