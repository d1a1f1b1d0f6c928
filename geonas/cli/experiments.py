"""Commands that run many searches."""

from pathlib import Path
from typing import Annotated, Any

import typer

import geonas
from geonas.cli import options as o
from geonas.cli import source as s
from geonas.cli.options import given, option
from geonas.cli.output import progress_bar, show, wrote
from geonas.cli.reports import Measure, report_data, report_lines
from geonas.cli.source import Fit
from geonas.placements.base import PLACEMENTS
from geonas.search.parts import PARENT_SELECTIONS


def _list(text: str) -> Any:
    """An option that takes a comma-separated list."""
    return option(text=text, value="LIST")


def sweep(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE.toml]", help="Options; flags override them.")
    ] = None,
    classes: Annotated[
        str | None, option("-M", "--classes", text="2,4,8 or 2:24:2.", value="LIST")
    ] = None,
    r: Annotated[str | None, option("-r", text="2,4,8 or 2:10:2.", value="LIST")] = None,
    problem: Annotated[
        list[Path] | None,
        option(
            text="In place of Mcc: a file, or an example such as house. May be repeated.",
            value="FILE",
        ),
    ] = None,
    fit: Fit = False,
    planar: s.Planar = False,
    mend: s.Mend = False,
    class_property: s.ClassProperty = None,
    columns: s.Columns = None,
    test: s.Test = None,
    test_share: s.TestShare = None,
    outer: o.Outer = None,
    inner: o.Inner = None,
    population: Annotated[str | None, _list("λ, the offspring.")] = None,
    parents: Annotated[str | None, _list("μ; by default λ.")] = None,
    crossover: o.Crossover = None,
    selection: o.Selection = None,
    parent_selection: Annotated[
        str | None, _list(f"Who breeds: {PARENT_SELECTIONS.usage}.")
    ] = None,
    size: o.Size = None,
    validation: Annotated[str | None, _list("Score on N points; exact for none.")] = None,
    resample: o.Resample = None,
    evaluator: o.Evaluator = None,
    placement: Annotated[
        str | None, _list(f"{PLACEMENTS.usage}; by default paper, or free on shapes.")
    ] = None,
    train_steps: Annotated[str | None, _list("Steps that train inherited weights.")] = None,
    target: Annotated[str | None, _list("The accuracy at which a run ends.")] = None,
    block_cost: Annotated[str | None, _list("The training points that a block must earn.")] = None,
    max_blocks: Annotated[str | None, _list("A cap on the blocks; none for no cap.")] = None,
    init_max: o.InitMax = None,
    max_generations: o.Budget = None,
    runs: Annotated[int | None, option(text="Runs of each setting.", value="N")] = None,
    output: Annotated[
        Path | None, option("-o", "--output", text="The result file.", value="FILE")
    ] = None,
    workers: o.Workers = None,
    scheduler: Annotated[str | None, option(text="A Dask scheduler.", value="ADDRESS")] = None,
    measure: Measure = None,
    seed: o.Seed = None,
    as_json: o.Json = False,
) -> None:
    """Run a grid of problems and algorithms, resumably.

    The algorithm's options take comma-separated lists, but for --init-max and --max-generations.
    The evaluator is formula by default, or network where that cannot serve. The same command
    resumes, and a wider one adds only what is missing. With a larger --max-generations, the runs
    that were cut off are made again; without one, the budget is the file's own.

    Example: geonas sweep -M 2:24:2 -r 10 --outer one-bit,bit-wise --runs 1000 -o runs.sqlite
    """
    flags = given(**locals())  # the parameters, which have the names of a sweep file's keys

    from geonas.experiments.grid import read_sweep_file, sweep_arguments
    from geonas.problem.file import Reading

    options = {} if file is None else read_sweep_file(file)
    # Flags override the file's kind of problem too.
    if problem:
        options.pop("classes", None)
        options.pop("r", None)
    elif classes or r:
        for name in ("problem", *Reading._fields):
            options.pop(name, None)
    if test is not None or test_share is not None:
        options.pop("test", None)
        options.pop("test_share", None)
    options |= flags
    arguments = sweep_arguments(options)
    with progress_bar("Sweeping") as progress:
        result = geonas.sweep(**arguments, measure=measure, progress=progress)
    if as_json:  # only the form that is asked for is made, as a grid may have thousands of settings
        show(as_json, report_data(result) | {"seed": result.seeds[0]}, lines=())
    else:
        show(as_json, data=None, lines=report_lines(result) + wrote(options["output"]))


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
