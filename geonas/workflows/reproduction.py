"""Redoing the experiments of Section 5 and Appendix D."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from geonas.base.checks import choice, whole
from geonas.base.workers import Progress
from geonas.experiments.reports import Report
from geonas.experiments.statistics import Summary
from geonas.experiments.sweeps import sweep
from geonas.files.output import make_folder
from geonas.files.text import PathLike
from geonas.plots.paper import population_figure, single_figure
from geonas.plots.style import save_figure
from geonas.problem.mcc import Mcc
from geonas.search.algorithm import Algorithm

FIGURES = ("3", "3-network", "6", "7")
ALONG_CLASSES = [Mcc(classes, 10) for classes in range(2, 25, 2)]
ALONG_R = [Mcc(20, r) for r in range(2, 11, 2)]


class _Experiment(NamedTuple):
    """The runs behind one of the paper's figures.

    Attributes:
        problems: the sizes of Mcc.
        algorithms: the algorithms, each of which runs on every problem.
        draw: makes the figure from the report's settings.
        cost: roughly its share of the time, for the progress bar.
    """

    problems: list[Mcc]
    algorithms: list[Algorithm]
    draw: Callable[[Sequence[Summary]], Any]
    cost: int


@dataclass(frozen=True)
class Reproduction:
    """What `reproduce` made.

    Attributes:
        reports: the `Report` behind each figure, by its name.
        seed: the seed of all runs.
        files: the pictures and tables that were written.
    """

    reports: dict[str, Report]
    seed: int
    files: list[Path]


def reproduce(
    folder: PathLike = "geonas-figures",
    *,
    figures: str | int | Iterable[str | int] = FIGURES,
    runs: int = 1000,
    seed: int | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Reproduction:
    """Redo Figures 3, 6 and 7, each as PNG, CSV and PDF, and Figure 3 on the network's tables.

    Args:
        folder: where they go, with runs.sqlite, so that a second call resumes.
        figures: some of "3", "3-network", "6" and "7".
        runs: of each setting.
        seed: by default that of runs.sqlite, or a new one.
        workers: cores to use; by default all.
        progress: is called with the work done and the work in all.

    Returns:
        A `Reproduction`.
    """
    names = str(figures).split(",") if isinstance(figures, str | int) else list(figures)
    wanted = {choice("figures", str(name), FIGURES) for name in names or [""]}
    runs = whole("runs", runs, 1)
    home = make_folder(folder)
    experiments = {name: _experiment(name) for name in sorted(wanted)}
    total_cost = sum(experiment.cost for experiment in experiments.values())

    def advance(before: int, cost: int, done: float, of: float) -> None:
        if progress is not None:
            progress(before + cost * done / of, total_cost)

    reports = {}
    files = []
    spent = 0
    for name, experiment in experiments.items():
        report = sweep(
            experiment.problems,
            experiment.algorithms,
            home / "runs.sqlite",
            runs=runs,
            seed=seed,
            workers=workers,
            progress=partial(advance, spent, experiment.cost),
        )
        reports[name] = report
        seed = report.seeds[0]
        spent += experiment.cost

        picture, table, vector = (home / f"figure{name}.{end}" for end in ("png", "csv", "pdf"))
        figure = experiment.draw(report.settings)
        save_figure(figure, picture)
        save_figure(figure, vector)
        report.write_summary(table)
        files += [picture, table, vector]
    return Reproduction(reports, report.seeds[0], files)


def _experiment(figure: str) -> _Experiment:
    """Section 5 has Figure 3, of (1+1). Appendix D has Figures 6 and 7, of populations."""
    if figure == "3":
        return _Experiment(ALONG_CLASSES + ALONG_R, _mutations(), _draw_single, cost=1)
    if figure == "3-network":
        algorithms = _mutations(evaluator="network")
        return _Experiment(ALONG_CLASSES + ALONG_R, algorithms, _draw_single, cost=4)
    algorithms = [
        algorithm
        for size, crossover in product((2, 4, 10), ("none", "one-point", "uniform"))
        for algorithm in _mutations(population=size, crossover=crossover)
    ]
    if figure == "6":
        draw = partial(population_figure, along="classes")
        return _Experiment(ALONG_CLASSES, algorithms, draw, cost=75)
    return _Experiment(ALONG_R, algorithms, partial(population_figure, along="r"), cost=20)


def _mutations(evaluator: str = "formula", **options: Any) -> list[Algorithm]:
    """An algorithm for each of the paper's four mutations."""
    return [
        Algorithm(outer=outer, inner=inner, evaluator=evaluator, **options)
        for outer, inner in product(("one-bit", "bit-wise"), ("local", "global"))
    ]


def _draw_single(settings: Sequence[Summary]) -> Any:
    along_classes = [summary for summary in settings if summary.problem in ALONG_CLASSES]
    along_r = [summary for summary in settings if summary.problem in ALONG_R]
    return single_figure(along_classes, along_r)
