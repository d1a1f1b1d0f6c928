"""The exact error of networks that learn a shape from N uniform points (docs/findings.md)."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from studies import SEED, curve, median, save, ticks, write_table

import geonas
from geonas import Algorithm, example_problem
from geonas.base.intervals import Estimate
from geonas.plots.charts import series_style
from geonas.plots.style import MUTED, chart, new_figure

PROBLEMS = ("star", "frame", "house")
RUNS = 21  # each draws its own points
GENERATIONS = 3333  # about 30,000 evaluations
POINTS = (30, 100, 300, 1000, 3000, 10_000)
CAPPED = "frame"
CAPPED_POINTS = (100, 1000, 10_000)
CAPS = (3, 4, 6, 9)
CONTROL_POINTS = (100, 1000)
PATIENCE = 4  # times the budget, for the control that asks whether the search is only unfinished


class Outcome(NamedTuple):
    """The medians at the end of a setting's runs."""

    error: Estimate
    blocks: Estimate


class Study:
    """Runs settings, and keeps a row of generalisation.csv for each.

    Its column `fitted` counts the runs that got every training point right. With a cost for each
    block it is empty, as no fitness is then 1.
    """

    HEADER = "problem N inner cap block_cost generations runs fitted error low high blocks"

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.rows: list[list[object]] = []

    def run(self, name: str, points: int, budget: int = GENERATIONS, **options: Any) -> Outcome:
        """Runs without a target, which would let the true accuracy decide when they end."""
        algorithm = Algorithm(validation=points, target=1, max_generations=budget, **options)
        path = self.scratch / f"budget-{budget}.sqlite"
        report = geonas.sweep(example_problem(name), algorithm, path, runs=RUNS, seed=SEED)
        (s,) = report.settings
        records = report.runs[0].records
        error = median(1 - records["accuracy"])
        blocks = median(records["blocks"])
        fitted = None if s.block_cost else s.validated
        setting = [name, points, s.inner, s.max_blocks, s.block_cost, budget, RUNS]
        self.rows.append([*setting, fitted, *error, blocks.value])
        return Outcome(error, blocks)


def generalisation(out: Path, scratch: Path) -> None:
    figure = new_figure(12, 3.9)
    errors, sizes, by_cap = figure.subplots(1, 3, gridspec_kw={"wspace": 0.08})
    study = Study(scratch)
    for index, name in enumerate(PROBLEMS):
        line = {points: study.run(name, points) for points in POINTS}
        slope = np.polyfit(np.log(POINTS), np.log([at.error.value for at in line.values()]), 1)[0]
        label = f"{name}: slope {slope:.2f}".replace("-", "−")
        curve(errors, index, [(points, at.error) for points, at in line.items()], label)
        curve(sizes, index, [(points, at.blocks) for points, at in line.items()], name)
        if name == CAPPED:
            draw_caps(by_cap, study, line)
        for points in CONTROL_POINTS:
            study.run(name, points, PATIENCE * GENERATIONS)
            study.run(name, points, block_cost=math.log(points) / 4)  # the default on `Points`
            study.run(name, points, inner="local")  # it keeps every block that does no harm

    ends = np.array([POINTS[0], POINTS[-1]])
    errors.plot(ends, 10 / ends, color=MUTED, linestyle=":", linewidth=1, label="10 / N")
    chart(errors, "training points N", "median true error", "More points")
    errors.set_yscale("log")
    errors.legend(frameon=False, fontsize=9)
    chart(sizes, "training points N", "median blocks", "The networks that they make")
    sizes.set_ylim(bottom=0)
    for ax in (errors, sizes):
        ax.set_xscale("log")
        ticks(ax.xaxis, POINTS)
    save(figure, out / "generalisation.png")
    write_table(out / "generalisation.csv", Study.HEADER, study.rows)


def draw_caps(ax: Axes, study: Study, uncapped: dict[int, Outcome]) -> None:
    for index, points in enumerate(CAPPED_POINTS, len(PROBLEMS)):  # the first colours are theirs
        line = [(cap, study.run(CAPPED, points, max_blocks=cap).error) for cap in CAPS]
        curve(ax, index, line, f"N = {points:,}")
        colour = series_style(index)["color"]
        ax.axhline(uncapped[points].error.value, color=colour, linestyle="--", linewidth=1)
    chart(ax, "--max-blocks", "median true error", f"The {CAPPED}. Dashed: no cap")
    ax.set_yscale("log")
    ticks(ax.xaxis, CAPS)
    ax.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 0.08), fontsize=9)
