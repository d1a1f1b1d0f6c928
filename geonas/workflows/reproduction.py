"""Redoing the experiments of Section 5 and Appendix D."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from geonas.base.checks import choice, whole
from geonas.base.workers import Progress
from geonas.experiments.reports import Report
from geonas.experiments.sweeps import sweep
from geonas.files.output import make_folder
from geonas.files.text import PathLike
from geonas.plots.paper import population_figure, single_figure
from geonas.plots.style import save_figure
from geonas.problem.mcc import Mcc
from geonas.search.algorithm import Algorithm

_OUTERS, _INNERS = ("one-bit", "bit-wise"), ("local", "global")
_CROSSOVERS = ("none", "one-point", "uniform")

FIGURES = ("3", "3-network", "6", "7")
ALONG_CLASSES = [Mcc(classes, 10) for classes in range(2, 25, 2)]
ALONG_R = [Mcc(20, r) for r in range(2, 11, 2)]
_SHARE_OF_TIME = {"3": 1, "3-network": 4, "6": 75, "7": 20}  # for the progress bar


@dataclass(frozen=True)
class Reproduction:
    """What `reproduce` made.

    Attributes:
        reports: the `Report` behind each figure, by its name.
        seed: that of the runs.
        files: those written.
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
    runs, home = whole("runs", runs, 1), make_folder(folder)
    total, done = sum(_SHARE_OF_TIME[name] for name in wanted), 0
    reports, files = {}, []
    for name in sorted(wanted):

        def advance(part: float, of: float, before: int = done, name: str = name) -> None:
            if progress is not None:
                progress(before + _SHARE_OF_TIME[name] * part / of, total)

        problems = {"6": ALONG_CLASSES, "7": ALONG_R}.get(name, ALONG_CLASSES + ALONG_R)
        path = home / "runs.sqlite"
        report = reports[name] = sweep(
            problems,
            _algorithms(name),
            path,
            runs=runs,
            seed=seed,
            workers=workers,
            progress=advance,
        )
        seed, done = report.seeds[0], done + _SHARE_OF_TIME[name]
        if name in ("6", "7"):
            figure = population_figure(report.settings, "classes" if name == "6" else "r")
        else:
            figure = single_figure(
                *(
                    [s for s in report.settings if s.problem in line]
                    for line in (ALONG_CLASSES, ALONG_R)
                )
            )
        picture, vector, table = (home / f"figure{name}.{end}" for end in ("png", "pdf", "csv"))
        save_figure(figure, picture)
        save_figure(figure, vector)
        report.write_summary(table)
        files += [picture, table, vector]
    return Reproduction(reports, report.seeds[0], files)


def _algorithms(figure: str) -> list[Algorithm]:
    populations = product((2, 4, 10), _CROSSOVERS) if figure in ("6", "7") else [(1, "none")]
    evaluator = "network" if figure == "3-network" else "formula"
    return [
        Algorithm(
            outer=outer, inner=inner, population=size, crossover=crossover, evaluator=evaluator
        )
        for (size, crossover), outer, inner in product(populations, _OUTERS, _INNERS)
    ]
