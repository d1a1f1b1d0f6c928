"""The command that reports on sweeps, and a report as text."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import geonas
from geonas.base.checks import choice, whole
from geonas.base.errors import InputError
from geonas.cli import options as o
from geonas.cli.options import option
from geonas.cli.output import interval, number, plain, progress_bar, show, table, wrote
from geonas.files.output import check_outputs, check_picture

if TYPE_CHECKING:
    from geonas.experiments.ranks import RankTest
    from geonas.experiments.reports import Report

_TABLE_OR_PICTURE = (".csv", ".png", ".svg", ".pdf")


def _section(
    title: str, header: Sequence[str], rows: Sequence[tuple[Any, list[object]]], texts: int = 1
) -> list[str]:
    """A table whose rows begin with their problem, and then `texts` labels."""
    if not rows:
        return []
    named = any(source.labelling for source, _ in rows)
    lead = ["problem"] if named else ["M", "r"]
    cells = [
        [s.labelling or geonas.Mcc(s.classes, s.r), *rest] if named else [s.classes, s.r, *rest]
        for s, rest in rows
    ]
    left = [0] * named + list(range(len(lead), len(lead) + texts))
    return ["", *[title] * bool(title), *table([*lead, *header], cells, left=left)]


def report_lines(report: "Report") -> list[str]:
    """Every table that has a row."""
    if not report.settings:
        return ["There are no finished runs yet."]
    settings, span = report.settings, "95% interval"
    lines = _section(
        "",
        [
            "algorithm",
            "runs",
            "mean",
            span,
            "sd",
            "5%",
            "median",
            "95%",
            "phase 1",
            "phase 2",
            "evaluations",
        ],
        [
            (
                s,
                [s.label, s.runs, number(s.mean), interval(s.low, s.high), number(s.sd)]
                + [number(s.quantiles[level], 0) for level in ("0.05", "0.5", "0.95")]
                + [number(s.first_phase), number(s.second_phase), number(s.evaluations)],
            )
            for s in settings
        ],
    )[1:]
    lines += _section(
        "Runs were cut off, so these have no mean:",
        ["algorithm", "successes", "rate", "expected running time", span, "accuracy"],
        [
            (
                s,
                [
                    s.label,
                    f"{s.successes}/{s.runs}",
                    f"{s.success_rate:.1%}",
                    number(s.ert),
                    interval(s.ert_low, s.ert_high),
                    number(s.accuracy, 6),
                ],
            )
            for s in settings
            if s.successes < s.runs
        ],
    )
    lines += _section(
        "When the noisy accuracy first reached 1, on average:",
        ["algorithm", "runs", "generation", "true accuracy then", "blocks at the end"],
        [
            (
                s,
                [
                    s.label,
                    s.validated,
                    number(s.validated_at),
                    number(s.validated_accuracy, 6),
                    number(s.blocks),
                ],
            )
            for s in settings
            if s.validated is not None
        ],
    )
    lines += _section(
        "The archives at the end:",
        ["algorithm", "hypervolume", span],
        [
            (
                s,
                [
                    s.label,
                    number(s.hypervolume, 6),
                    interval(s.hypervolume_low, s.hypervolume_high, 6),
                ],
            )
            for s in settings
            if s.hypervolume is not None and s.successes < s.runs
        ],
    )
    lines += _section(
        "",
        ["algorithm", "relative to", "ratio", span, "in evaluations", span],
        [
            (
                x,
                [
                    x.algorithm,
                    x.baseline,
                    number(x.ratio, 3),
                    interval(x.low, x.high, 3),
                    number(x.evaluations, 3),
                    interval(x.evaluations_low, x.evaluations_high, 3),
                ],
            )
            for x in report.ratios
        ],
        texts=2,
    )
    seeds = ", ".join(map(str, report.seeds))
    return [*lines, "", f"Times are in generations, unless they say evaluations. Seed {seeds}"]


def report_data(report: "Report") -> dict[str, Any]:
    """A report's JSON."""
    return plain(report) | {"settings": [plain(s) | {"label": s.label} for s in report.settings]}  # type: ignore[no-any-return]


def _test_lines(tests: "list[RankTest]", unit: str) -> list[str]:
    rows: list[tuple[Any, list[object]]] = [
        (t, [t.algorithm, t.baseline, f"{t.faster:.3f}", f"{t.p:.2g}", f"{t.holm:.2g}"])
        for t in tests
    ]
    header = ["algorithm", "against", "chance of being faster", "p", "p after Holm"]
    return _section(f"Mann-Whitney tests, in {unit}:", header, rows, texts=2) or [
        "No two algorithms share a problem, so there is nothing to test."
    ]


def _file(text: str) -> Any:
    return option(text=text, value="FILE")


def report(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Result files of sweep.")],
    csv: Annotated[Path | None, _file("Write a row for each run.")] = None,
    summary: Annotated[Path | None, _file("Write a row for each setting.")] = None,
    latex: Annotated[Path | None, _file("Write the running times as a LaTeX table.")] = None,
    ioh: Annotated[Path | None, option(text="Export for IOHanalyzer.", value="DIR")] = None,
    plot: o.Plot = None,
    along: Annotated[
        str | None, option(text="Plot against M, r, C, beta, K, lambda, mu or N.", value="NAME")
    ] = None,
    exact: Annotated[bool, option("--exact", text="Overlay exact runtimes on the plot.")] = False,
    tests: Annotated[bool, option("--tests", text="Rank tests between the algorithms.")] = False,
    unit: Annotated[
        str | None,
        option(text="generations (the plot's default) or evaluations (the tests').", value="NAME"),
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
    from geonas.experiments.ranks import UNITS

    if (exact or along) and plot is None:
        raise InputError(f"--{'exact' if exact else 'along'} goes with --plot FILE")
    unit, replays = unit and choice("unit", unit, UNITS), whole("replays", replays, 1)
    named = {"fixed_budget": fixed_budget, "drift": drift, "sizes": sizes}
    traced = {name: check_picture(path, _TABLE_OR_PICTURE) for name, path in named.items() if path}
    check_outputs(csv, summary, latex, plot and check_picture(plot), *traced.values(), inputs=files)
    result = geonas.report(*files)
    data, lines = report_data(result), report_lines(result)
    with progress_bar("Writing") as progress:
        if plot is not None:
            from geonas.plots.scaling import report_figure

            figure = report_figure(result, exact=exact, along=along, unit=unit or UNITS[0])
            geonas.plots.save_figure(figure, plot)
        writers: list[Any] = [
            result.write_ioh,
            result.write_csv,
            result.write_summary,
            result.write_latex,
        ]
        for write, path in zip(writers, (ioh, csv, summary, latex), strict=True):
            if path is not None:
                write(path)
        if traced:
            trajectories = result.trajectories(replays, progress=progress)
        for name, path in traced.items():
            if path.suffix.lower() == ".csv":
                trajectories.write_csv(name, path)
            else:
                from geonas.plots.trajectories import trajectory_figure

                geonas.plots.save_figure(trajectory_figure(trajectories, name), path)
        if tests:
            data["tests"] = result.rank_tests(unit or UNITS[1])
            lines += _test_lines(data["tests"], unit or UNITS[1])
    show(as_json, data, lines + wrote(csv, summary, latex, ioh, plot, *traced.values()))
