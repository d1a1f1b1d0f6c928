"""Commands that run many searches, and report on them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import geonas
from geonas.base.errors import InputError
from geonas.base.output import check_outputs, check_picture
from geonas.cli import options as o
from geonas.cli.options import given, option
from geonas.cli.output import interval, number, plain, progress_bar, show, table, wrote

if TYPE_CHECKING:
    from geonas.experiments.reports import Report


def _report_lines(report: "Report") -> list[str]:
    header = ["M", "r", "algorithm", "runs", "mean", "95% interval", "sd", "5%", "median", "95%"]
    rows: list[list[object]] = [
        [
            *(
                s.classes,
                s.r,
                s.label,
                s.runs,
                number(s.mean),
                interval(s.low, s.high),
                number(s.sd),
            ),
            *(number(s.quantiles[level], 0) for level in ("0.05", "0.5", "0.95")),
            *(number(s.first_phase), number(s.second_phase)),
        ]
        for s in report.settings
    ]
    lines = table([*header, "phase 1", "phase 2"], rows, left=(2,))
    if cut := [s for s in report.settings if s.successes < s.runs]:
        rows = [
            [
                *(s.classes, s.r, s.label, f"{s.successes}/{s.runs}", f"{s.success_rate:.1%}"),
                *(number(s.ert), interval(s.ert_low, s.ert_high)),
            ]
            for s in cut
        ]
        header = [
            "M",
            "r",
            "algorithm",
            "successes",
            "rate",
            "expected running time",
            "95% interval",
        ]
        lines += ["", "Runs were cut off, so these have no mean:", *table(header, rows, left=(2,))]
    if report.ratios:
        rows = [
            [x.classes, x.r, x.algorithm, x.baseline, f"{x.ratio:.3f}", interval(x.low, x.high, 3)]
            for x in report.ratios
        ]
        header = ["M", "r", "algorithm", "relative to", "ratio", "95% interval"]
        lines += ["", *table(header, rows, left=(2, 3))]
    if not report.settings:
        return ["There are no finished runs yet."]
    return [*lines, "", f"Times are in generations. Seed {', '.join(map(str, report.seeds))}"]


def sweep(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE.toml]", help="Options; flags override them.")
    ] = None,
    classes: Annotated[
        str | None, option("-M", "--classes", text="2,4,8 or 2:24:2.", value="LIST")
    ] = None,
    r: Annotated[str | None, option("-r", text="2,4,8 or 2:10:2.", value="LIST")] = None,
    outer: o.Outer = None,
    inner: o.Inner = None,
    population: Annotated[str | None, option(text="The λ of (λ+λ).", value="LIST")] = None,
    crossover: o.Crossover = None,
    evaluator: o.Evaluator = None,
    placement: o.Placement = None,
    init_max: o.InitMax = None,
    max_generations: o.Budget = None,
    runs: Annotated[int | None, option(text="Runs of each setting.", value="N")] = None,
    output: Annotated[
        Path | None, option("-o", "--output", text="The result file.", value="FILE")
    ] = None,
    workers: o.Workers = None,
    scheduler: Annotated[str | None, option(text="A Dask scheduler.", value="ADDRESS")] = None,
    seed: o.Seed = None,
    as_json: o.Json = False,
) -> None:
    """Run a grid of problems and algorithms, resumably.

    --outer, --inner, --population, --crossover and --evaluator (by default formula) take
    comma-separated lists. The same command resumes, and a wider one adds only what is missing.

    Example: geonas sweep -M 2:24:2 -r 10 --outer one-bit,bit-wise --runs 1000 -o runs.sqlite
    """
    from geonas.experiments.grid import read_sweep_file, sweep_arguments

    options = {} if file is None else read_sweep_file(file)
    options |= given(classes=classes, r=r, outer=outer, inner=inner, population=population)
    options |= given(crossover=crossover, evaluator=evaluator, placement=placement)
    options |= given(init_max=init_max, max_generations=max_generations, runs=runs, seed=seed)
    options |= given(output=output, workers=workers, scheduler=scheduler)
    arguments = sweep_arguments(options)
    with progress_bar("Sweeping") as progress:
        result = geonas.sweep(**arguments, progress=progress)
    lines = _report_lines(result) + wrote(options["output"])
    show(as_json, plain(result) | {"seed": result.seeds[0]}, lines)


def report(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Result files of sweep.")],
    csv: Annotated[Path | None, option(text="Write a row for each run.", value="FILE")] = None,
    summary: Annotated[
        Path | None, option(text="Write a row for each setting.", value="FILE")
    ] = None,
    ioh: Annotated[Path | None, option(text="Export for IOHanalyzer.", value="DIR")] = None,
    plot: o.Plot = None,
    exact: Annotated[bool, option("--exact", text="Overlay exact runtimes on the plot.")] = False,
    as_json: o.Json = False,
) -> None:
    """Summarise, plot and export the results of sweeps.

    Example: geonas report runs.sqlite --csv runs.csv --plot scaling.png --exact
    """
    if exact and plot is None:
        raise InputError("--exact goes with --plot FILE")
    check_outputs(csv, summary, plot and check_picture(plot), inputs=files)
    result = geonas.report(*files)
    with progress_bar("Writing"):
        if ioh is not None:
            result.write_ioh(ioh)
        if csv is not None:
            result.write_csv(csv)
        if summary is not None:
            result.write_summary(summary)
        if plot is not None:
            from geonas.plots.charts import report_figure

            geonas.plots.save_figure(report_figure(result, exact=exact), plot)
    show(as_json, result, _report_lines(result) + wrote(csv, summary, ioh, plot))


def reproduce(
    output: o.Folder = Path("geonas-figures"),
    figures: Annotated[str, option(text="Which to redo.", value="LIST")] = "3,3-network,6,7",
    runs: Annotated[int, option(text="Runs of each setting.", value="N")] = 1000,
    workers: o.Workers = None,
    seed: o.Seed = None,
    as_json: o.Json = False,
) -> None:
    """Redo the paper's Figures 3, 6 and 7, resumably.

    Example: geonas reproduce --figures 3 -o my-figures
    """
    with progress_bar("Reproducing") as progress:
        result = geonas.reproduce(
            output,
            figures=figures,
            runs=runs,
            seed=seed,
            workers=workers,
            progress=progress,
        )
    show(as_json, result, [f"Seed {result.seed}", *wrote(*result.files)])
