"""Commands that run one search."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import geonas
from geonas.base import limits
from geonas.base.checks import seed_or_draw
from geonas.base.errors import CheckFailed, InputError
from geonas.cli import options as o
from geonas.cli import source as s
from geonas.cli.classes import UNMEASURED, measured
from geonas.cli.networks import evaluation_data, evaluation_lines
from geonas.cli.options import given, option
from geonas.cli.output import plain, progress_bar, show, table, wrote
from geonas.cli.source import Fit, read_problem, read_start
from geonas.files.output import check_outputs, check_picture, make_folder
from geonas.problem.architecture import abbreviate
from geonas.problem.mcc import need_faces
from geonas.problem.transform import PROJECTED

if TYPE_CHECKING:
    from geonas.search.result import SearchResult

_MOST_MEMBERS = 50


def _search_data(result: "SearchResult") -> dict[str, Any]:
    return {**plain(result), "reached_optimum": result.reached_optimum, "history": result.history}


def _search_line(result: "SearchResult", target: float | None = None) -> str:
    goal = "the optimum" if target is None else f"the target {target}"
    outcome = f"Reached {goal}" if result.reached_optimum else f"Cut off short of {goal}"
    gains = f", {len(result.history) - 1:,} improvements"
    if isinstance(result, geonas.ArchiveResult):
        outcome = "Found the whole exact front" if result.reached_optimum else "Spent the budget"
        gains = ""
    if target is not None and result.reached_optimum:
        outcome = f"Reached {goal}"
    if target is None and not result.evolved.problem.has_areas:
        outcome = "Spent the budget"
        gains = ""
    if result.stop_reason == "interrupted":
        outcome = "The best so far, not audited,"
    return (
        f"{outcome} after {result.generations:,} generations ({result.evaluations:,} evaluations"
        f"{gains}). Seed {result.seed}, run {result.run}"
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


def _further_lines(result: "SearchResult") -> list[str]:
    if isinstance(result, geonas.NoisyResult):
        first = "never reached 1"
        if result.validated_at is not None:
            first = (
                f"first reached 1 in generation {result.validated_at:,}, at a true accuracy of "
                f"{result.validated_accuracy:.12f}"
            )
        return [f"Validation accuracy {first}. The end has {result.blocks:,} blocks."]
    if not isinstance(result, geonas.ArchiveResult):
        return []
    members = result.archive
    stride = 1 + len(members) // _MOST_MEMBERS
    shown = members[::stride][: _MOST_MEMBERS - 1]
    rows = [
        (
            member.size,
            f"{member.accuracy:.12f}",
            member.score or "",
            abbreviate(member.architecture),
        )
        for member in dict.fromkeys([*shown, members[-1]])
    ]
    summary = (
        f"The archive has {len(members):,} members, and a hypervolume of {result.hypervolume:.6f} "
        f"up to {result.reference:,} {result.size}."
    )
    if len(rows) < len(members):
        summary += f" Here are {len(rows)}; --json lists all."
    return [
        "",
        summary,
        *table((result.size, "accuracy", "score", "architecture"), rows, left=(3,)),
    ]


def _search_lines(result: "SearchResult", target: float | None) -> list[str]:
    rows = [
        ("start", f"{result.history[0].accuracy:.12f}", abbreviate(result.start)),
        ("end", f"{result.accuracy:.12f}", abbreviate(result.architecture, 100)),
    ]
    return [
        _search_line(result, target),
        *table(("", "accuracy", "architecture"), rows, left=(0, 2)),
        *_further_lines(result),
    ]


@contextmanager
def _run_status() -> Iterator[Callable[[int, float], object] | None]:
    """A line on stderr that follows a run, if that is a terminal. No run knows its own length."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console

    with Console(stderr=True).status("Preparing the search") as status:
        yield lambda generation, accuracy: status.update(
            f"Generation {generation:,}: accuracy {accuracy:.9f}"
        )


def search(
    classes: o.OptionalClasses = None,
    r: o.ArchR = None,
    problem_file: o.ProblemFile = None,
    fit: Fit = False,
    planar: s.Planar = False,
    mend: s.Mend = False,
    class_property: s.ClassProperty = None,
    columns: s.Columns = None,
    test: s.Test = None,
    test_share: s.TestShare = None,
    outer: o.Outer = None,
    inner: o.Inner = None,
    population: Annotated[int, option(text="λ, the offspring.", value="N")] = 1,
    parents: Annotated[int | None, option(text="μ; by default λ.", value="N")] = None,
    crossover: o.Crossover = None,
    selection: o.Selection = None,
    parent_selection: o.ParentSelection = None,
    size: o.Size = None,
    validation: Annotated[int | None, option(text="Score on N points.", value="N")] = None,
    resample: o.Resample = None,
    evaluator: o.Evaluator = "network",
    placement: o.SearchPlacement = None,
    train_steps: o.TrainSteps = None,
    target: o.Target = None,
    max_blocks: o.MaxBlocks = None,
    block_cost: Annotated[
        float | None,
        option(text="The training points that a block must earn; ln(N)/4 by default.", value="C"),
    ] = None,
    init_max: o.InitMax = None,
    max_generations: o.Budget = None,
    start: Annotated[
        str | None, option(text="Start from this architecture, or network file.", value="ARCH")
    ] = None,
    run: Annotated[int, option(text="Replay this run of a sweep, from 0.", value="I")] = 0,
    save: Annotated[
        Path | None, option(text="Write the network that the run ends on.", value="FILE")
    ] = None,
    plot: Annotated[
        Path | None, option(text="Draw the fitness curve, or gsemo's archive.", value="FILE")
    ] = None,
    animate: Annotated[Path | None, option(text="Write the run as a .gif.", value="FILE")] = None,
    rim: Annotated[bool, option("--rim", text="For --animate: magnify the segments.")] = False,
    seed: o.Seed = None,
    as_json: o.Json = False,
) -> None:
    """Run ENAS once, by default on audited tables of the real network.

    Example: geonas search -M 6 -r 3 --outer bit-wise --evaluator forward --seed 1
    """
    flags = given(**locals())

    from geonas.network.placement import check_size
    from geonas.problem.file import Reading
    from geonas.search.evolve import check_result, run_search

    seed = seed_or_draw(seed)
    reading = {name: flags[name] for name in Reading._fields if name in flags}
    problem = read_problem(classes, r, problem_file, seed, **reading)
    chosen = {each.name for each in fields(geonas.Algorithm)} & flags.keys()
    algorithm = geonas.Algorithm(**{name: flags[name] for name in chosen})
    first = None if start is None else read_start(start)
    search = geonas.Search(problem, algorithm, seed=seed, run=run, start=first)
    plan = search.plan
    if placement is not None and plan.placement.spelled != algorithm.placement:
        need_faces(problem, f"the placement {algorithm.placement}", "Leave out --placement")
        raise InputError(f"--placement {placement} would lose the start's weights. Leave it out")
    if rim and animate is None:
        raise InputError("--rim goes with --animate FILE")
    check_outputs(save, plot and check_picture(plot), animate and check_picture(animate, [".gif"]))
    if animate is not None:
        limits.PLOT_CLASSES.check(problem.classes)
    if save is not None:
        check_size(problem)
    try:
        with _run_status() as progress:
            result = run_search(search, progress=progress)
    except KeyboardInterrupt:
        data = {"stop_reason": "interrupted", "seed": search.seed, "run": run}
        show(as_json, data, [f"Nothing was scored yet. Seed {search.seed}, run {run}"])
        raise

    written: list[Path] = []
    has_failed_audit = False
    by_class = UNMEASURED
    try:
        with progress_bar("Writing"):
            if save is not None:
                geonas.save_network(result.network, save)
                written.append(save)
            if result.stop_reason == "interrupted":
                raise KeyboardInterrupt
            check_result(plan, result)
            if algorithm.evaluator != "formula":  # which builds no network, and has no limit on one
                by_class = measured(result.network)
            if plot is not None:
                from geonas.plots.runs import result_figure

                geonas.plots.save_figure(result_figure(problem, algorithm, result), plot)
                written.append(plot)
            if animate is not None:
                geonas.plots.animate_search(
                    problem, algorithm, result, animate, start=first, rim=rim
                )
                written.append(animate)
    except CheckFailed as error:
        has_failed_audit = True
        sentences = [str(error), f"The run has seed {search.seed}", *wrote(*written)]
        raise CheckFailed(". ".join(sentences)) from error
    finally:  # whatever else has failed, the run is not lost
        if not has_failed_audit:
            lines = [*_search_lines(result, plan.target), *by_class.lines, *wrote(*written)]
            if problem.transform.meridian is not None:
                lines.insert(0, f"The map's {PROJECTED}")
            show(as_json, _search_data(result) | by_class.data, lines)
