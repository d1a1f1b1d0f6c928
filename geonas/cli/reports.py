"""The command that reports on sweeps."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import geonas
from geonas.base.checks import choice, whole
from geonas.base.errors import InputError
from geonas.base.workers import Progress
from geonas.cli import options as o
from geonas.cli.options import option
from geonas.cli.output import plain, progress_bar, show, wrote
from geonas.cli.streams import spelled
from geonas.files.output import check_outputs, check_picture

if TYPE_CHECKING:
    from geonas.experiments.ranks import RankTest
    from geonas.experiments.reports import Report

_TABLE_OR_PICTURE = (".csv", ".png", ".svg", ".pdf")

Measure = Annotated[
    str | None,
    option(
        text="What to compare: time, error or blocks. By default error for a goal that most runs "
        "missed, and else time.",
        value="NAME",
    ),
]


def report_lines(report: "Report", tests: "list[RankTest] | None" = None) -> list[str]:
    """A report's tables, in characters that stdout can print."""
    from geonas.experiments import overview

    tables = overview.of_results(report.settings, report.ratios, report.seeds, tests)
    return tables.lines(partial(spelled, stream=sys.stdout))


def report_data(report: "Report") -> dict[str, Any]:
    """A report's JSON. Its own `measure` is None unless all its settings have the same."""
    measures = {summary.measure for summary in report.settings}
    return {
        "measure": measures.pop() if len(measures) == 1 else None,
        "settings": [plain(summary) | {"label": summary.label} for summary in report.settings],
        "ratios": plain(report.ratios),
        "seeds": report.seeds,
    }


def _file(text: str) -> Any:
    return option(text=text, value="FILE")


def report(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Result files of sweep.")],
    measure: Measure = None,
    csv: Annotated[Path | None, _file("Write a row for each run.")] = None,
    summary: Annotated[Path | None, _file("Write a row for each setting.")] = None,
    latex: Annotated[Path | None, _file("Write the measure as a LaTeX table.")] = None,
    ioh: Annotated[Path | None, option(text="Export for IOHanalyzer.", value="DIR")] = None,
    plot: o.Plot = None,
    along: Annotated[
        str | None,
        option(
            text="Plot against a parameter, such as M, r, C, lambda, N, B or one of your own.",
            value="NAME",
        ),
    ] = None,
    log: Annotated[
        str | None, option(text="The plot's logarithmic axes: x, y, xy or none.", value="AXES")
    ] = None,
    exact: Annotated[bool, option("--exact", text="Overlay exact runtimes on the plot.")] = False,
    tests: Annotated[bool, option("--tests", text="Rank tests between the algorithms.")] = False,
    unit: Annotated[
        str | None,
        option(
            text="generations (the plot's default) or evaluations (that of --tests and --latex).",
            value="NAME",
        ),
    ] = None,
    fixed_budget: Annotated[Path | None, _file("Accuracy by budget: .csv, or a picture.")] = None,
    drift: Annotated[Path | None, _file("Drift by fitness level: .csv, or a picture.")] = None,
    sizes: Annotated[Path | None, _file("Blocks over time: .csv, or a picture.")] = None,
    replays: Annotated[int, option(text="Runs of a setting behind those three.", value="N")] = 1000,
    as_json: o.Json = False,
) -> None:
    """Summarise, plot and export the results of sweeps.

    Example: geonas report runs.sqlite --csv runs.csv --plot scaling.png --exact
    """
    from geonas.experiments.samples import UNITS

    for flag, value in {"exact": exact, "along": along, "log": log}.items():
        if value and plot is None:
            raise InputError(f"--{flag} goes with --plot FILE")
    if unit is not None:
        unit = choice("unit", unit, UNITS)
        if measure in ("error", "blocks"):
            raise InputError(f"--unit goes with --measure time, and not with {measure}")
    replays = whole("replays", replays, 1)
    if plot is not None:
        check_picture(plot)
    asked = {"fixed_budget": fixed_budget, "drift": drift, "sizes": sizes}
    traced = {name: check_picture(path, _TABLE_OR_PICTURE) for name, path in asked.items() if path}
    check_outputs(csv, summary, latex, plot, *traced.values())

    result = geonas.report(*files, measure=measure)
    with progress_bar("Writing") as progress:
        if plot is not None:
            from geonas.plots.scaling import report_figure

            figure = report_figure(
                result, exact=exact, along=along, unit=unit or "generations", log=log
            )
            geonas.plots.save_figure(figure, plot)
        if ioh is not None:
            result.write_ioh(ioh)
        if csv is not None:
            result.write_csv(csv)
        if summary is not None:
            result.write_summary(summary)
        if latex is not None:
            result.write_latex(latex, unit=unit or "evaluations")
        if traced:
            _write_trajectories(result, traced, replays, progress)
        rank_tests = result.rank_tests(unit or "evaluations") if tests else None

    data = report_data(result)
    if rank_tests is not None:
        data["tests"] = rank_tests
    written = wrote(csv, summary, latex, ioh, plot, *traced.values())
    show(as_json, data, report_lines(result, rank_tests) + written)


def _write_trajectories(
    result: "Report", paths: dict[str, Path], replays: int, progress: Progress | None
) -> None:
    """Replay the runs once, and write each table that `paths` names as CSV or as a picture."""
    trajectories = result.trajectories(replays, progress=progress, tables=list(paths))
    for table, path in paths.items():
        if path.suffix.lower() == ".csv":
            trajectories.write_csv(table, path)
        else:
            from geonas.plots.trajectories import trajectory_figure

            geonas.plots.save_figure(trajectory_figure(trajectories, table), path)
