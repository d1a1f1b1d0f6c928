"""Commands that run many searches."""

from pathlib import Path
from typing import Annotated

import typer

import geonas
from geonas.cli import options as o
from geonas.cli.options import given, option
from geonas.cli.output import progress_bar, show, wrote
from geonas.cli.reports import report_data, report_lines


def sweep(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE.toml]", help="Options; flags override them.")
    ] = None,
    classes: Annotated[
        str | None, option("-M", "--classes", text="2,4,8 or 2:24:2.", value="LIST")
    ] = None,
    r: Annotated[str | None, option("-r", text="2,4,8 or 2:10:2.", value="LIST")] = None,
    problem: Annotated[
        list[Path] | None, option(text="In place of Mcc; may be repeated.", value="FILE")
    ] = None,
    outer: o.Outer = None,
    inner: o.Inner = None,
    population: Annotated[str | None, option(text="λ, the offspring.", value="LIST")] = None,
    parents: Annotated[str | None, option(text="μ; by default λ.", value="LIST")] = None,
    crossover: o.Crossover = None,
    selection: o.Selection = None,
    size: o.Size = None,
    validation: Annotated[
        str | None, option(text="Score on N points; exact for none.", value="LIST")
    ] = None,
    resample: o.Resample = None,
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

    The algorithm's options take comma-separated lists, but for --placement, --init-max and
    --max-generations. The evaluator is formula by default, or network where that cannot serve.
    The same command resumes, and a wider one adds only what is missing.

    Example: geonas sweep -M 2:24:2 -r 10 --outer one-bit,bit-wise --runs 1000 -o runs.sqlite
    """
    from geonas.experiments.grid import read_sweep_file, sweep_arguments

    options = {} if file is None else read_sweep_file(file)
    for name in ("classes", "r") if problem else ("problem",) if classes or r else ():
        options.pop(name, None)  # flags override the file's kind of problem too
    options |= given(problem=problem or None, parents=parents, selection=selection, size=size)
    options |= given(validation=validation, resample=resample)
    options |= given(classes=classes, r=r, outer=outer, inner=inner, population=population)
    options |= given(crossover=crossover, evaluator=evaluator, placement=placement)
    options |= given(init_max=init_max, max_generations=max_generations, runs=runs, seed=seed)
    options |= given(output=output, workers=workers, scheduler=scheduler)
    arguments = sweep_arguments(options)
    with progress_bar("Sweeping") as progress:
        result = geonas.sweep(**arguments, progress=progress)
    lines = report_lines(result) + wrote(options["output"])
    show(as_json, report_data(result) | {"seed": result.seeds[0]}, lines)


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
