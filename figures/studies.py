"""What the studies of docs/findings.md share: one seed, one kind of table, one kind of curve."""

import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from numpy.typing import ArrayLike
from PIL import Image
from scipy.stats import binom

import geonas
from geonas import Algorithm, Mcc, Problem, Report, Summary
from geonas.base.intervals import CONFIDENCE, Estimate, mean_estimate, proportion_interval
from geonas.experiments.statistics import compare
from geonas.files.output import write_csv
from geonas.plots.charts import series_marker, series_style, with_intervals
from geonas.plots.style import render

SEED = 1
NORMAL_95 = 1.96  # the standard errors that a 95% interval reaches to each side


def sweep(scratch: Path, problem: Problem, runs: int, **options: Any) -> Report:
    """Sweep one setting, with the evaluator that `geonas sweep` would choose."""
    needs_network = "validation" in options or not problem.has_formula
    algorithm = Algorithm(evaluator="network" if needs_network else "formula", **options)
    path = scratch / f"budget-{algorithm.max_generations}.sqlite"
    return geonas.sweep(problem, algorithm, path, runs=runs, seed=SEED)


def measure(scratch: Path, problem: Problem, runs: int, **options: Any) -> Summary:
    """The statistics of one setting."""
    return sweep(scratch, problem, runs, **options).settings[0]


def blocks(report: Report) -> Estimate:
    """The mean blocks at the end, which runs on a validation set record."""
    return mean_estimate(report.runs[0].records["blocks"])


def generations(summary: Summary) -> Estimate:
    """The mean runtime. A setting with a cut-off run has none, and stops the study."""
    if summary.mean is None:
        raise RuntimeError(f"{summary.label} on {summary.problem} has runs that were cut off")
    return Estimate(summary.mean, summary.low, summary.high)


def evaluations(summary: Summary) -> Estimate:
    """The same in evaluations."""
    return Estimate(*map(summary.cost, generations(summary)))


def ratio(summary: Summary, baseline: Summary) -> Estimate:
    """One setting's generations over another's."""
    found = compare(summary, baseline)
    return Estimate(found.ratio, found.low, found.high)


def relative_reach(mean: Estimate) -> float:
    """The margin of error of a mean, as a share of that mean.

    A narrow interval is symmetric about the mean, and a wide one about its logarithm.
    """
    if math.isclose(mean.high - mean.value, mean.value - mean.low):
        return mean.high / mean.value - 1
    return math.log(mean.high / mean.value)


def median(values: ArrayLike) -> Estimate:
    """The median of six or more values, between the two that hold it with a chance of 95%."""
    ordered = np.sort(values).astype(float)
    rank = int(binom.ppf((1 - CONFIDENCE) / 2, len(ordered), 0.5))  # counted from 1
    return Estimate(np.median(ordered), ordered[rank - 1], ordered[-rank])


def share(hits: int, runs: int) -> Estimate:
    """A share of runs, with Clopper and Pearson's interval."""
    return Estimate(hits / runs, *proportion_interval(hits, runs, 1 - CONFIDENCE))


def smallest_optimum(problem: Mcc) -> int:
    """Its blocks: r of each type in each of the M − 1 cells."""
    return 3 * problem.r * (problem.classes - 1)


def write_table(path: Path, header: str, rows: Iterable[Iterable[object]]) -> None:
    """A CSV file whose columns `header` names, with measurements to five digits."""
    write_csv(path, header.split(), (map(_short, row) for row in rows))


def _short(value: object) -> object:
    if not isinstance(value, float):
        return value
    return round(value) if value >= 10_000 else float(f"{value:.5g}")


def save(figure: Figure, path: Path) -> None:
    """Write a PNG with a palette, which takes a third of the room."""
    picture = Image.open(io.BytesIO(render(figure, "png"))).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        path, optimize=True
    )


def curve(
    ax: Axes, index: int, points: Iterable[tuple[float, Estimate]], label: str, **style: Any
) -> None:
    """A chart's nth series, with its 95% intervals."""
    look = series_style(index) | {"marker": series_marker(index), "label": label} | style
    with_intervals(ax, [(x, *estimate) for x, estimate in points], **look)


def ticks(axis: Axis, values: Sequence[float]) -> None:
    """Plain numbers on an axis, and no others."""
    axis.set_ticks(values, [f"{value:,g}" for value in values])
    axis.set_minor_locator(NullLocator())
