"""What a finite validation set costs in time and in blocks (docs/findings.md)."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from studies import blocks, curve, generations, save, smallest_optimum, sweep, ticks, write_table

from geonas import Mcc, Summary, exact_runtime
from geonas.base.intervals import Estimate
from geonas.experiments.statistics import compare
from geonas.plots.style import INK, MUTED, SERIES, chart, new_figure

RUNS = {Mcc(4, 2): 4000, Mcc(8, 4): 2000, Mcc(12, 8): 300, Mcc(24, 10): 100}
DETAILED = Mcc(8, 4)
COLOURS = {"never": INK, "generation": SERIES[5], "evaluation": SERIES[4]}  # by resampling
BUDGET = 10**8
POINTS = [digit * 10**power for power in range(1, 11) for digit in (1, 2, 5)]


def threshold(problem: Mcc) -> float:
    """N*, at which a segment gets about one point on average."""
    return 3 * problem.n**3 / (2 * math.pi**2)


def crossing(points: list[tuple[float, Estimate]], level: float) -> Estimate:
    """Where a falling curve, and the ends of its intervals, last pass a level; on log axes."""
    x = np.log([at for at, _ in points])
    found = []
    for y in np.log([estimate for _, estimate in points]).T:
        last = np.flatnonzero(y > math.log(level))[-1]
        around = [last + 1, last]
        found.append(math.exp(np.interp(math.log(level), y[around], x[around])))
    return Estimate(*found)


class Outcome(NamedTuple):
    summary: Summary
    blocks: Estimate


Line = dict[float, Outcome]  # by N / N*


class Study:
    """Runs settings, and keeps a row of validation.csv for each."""

    HEADER = (
        "classes r outer selection resample N runs successes mean low high "
        "blocks blocks_low blocks_high validated validated_at true_error_then"
    )

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.rows: list[list[object]] = []

    def run(self, problem: Mcc, size: int, budget: int = BUDGET, **options: Any) -> Outcome:
        options |= {"validation": size, "max_generations": budget}
        report = sweep(self.scratch, problem, RUNS[problem], **options)
        (s,) = report.settings
        error = None if s.validated_accuracy is None else 1 - s.validated_accuracy
        setting = [s.classes, s.r, s.outer, s.selection, s.resample, size]
        runtime = [s.runs, s.successes, s.mean, s.low, s.high]
        self.rows.append([*setting, *runtime, *blocks(report), s.validated, s.validated_at, error])
        return Outcome(s, blocks(report))

    def line(self, problem: Mcc, sizes: Iterable[int], **options: Any) -> Line:
        return {size / threshold(problem): self.run(problem, size, **options) for size in sizes}


def validation(out: Path, scratch: Path) -> None:
    figure = new_figure(10.5, 7.4)
    grid = figure.subplots(2, 2, gridspec_kw={"wspace": 0.06, "hspace": 0.06})
    fixed, noisy, bloat, advice = grid.flat
    study = Study(scratch)
    doublings = []
    for index, problem in enumerate(RUNS):
        exact = exact_runtime(problem.classes, problem.r).mean
        star = threshold(problem)
        least = 0.001 if problem.n <= DETAILED.n else 0.1  # large problems take too long below it
        sizes = [size for size in POINTS if least <= size / star <= 1000]
        label = f"M = {problem.classes}, r = {problem.r}: n = {problem.n}"
        for resample in COLOURS:
            line = study.line(problem, sizes, resample=resample)
            slowdown = [(x, generations(at.summary).times(1 / exact)) for x, at in line.items()]
            twice = crossing(slowdown, 2)
            doublings.append([problem.classes, problem.r, problem.n, round(star), resample, *twice])
            if resample != "generation":
                curve(fixed if resample == "never" else noisy, index, slowdown, label)
            if problem == DETAILED:
                draw_details(study, line, sizes, resample, bloat, advice)

    # Two controls: (1,1) keeps every offspring and so is blind, and strict never moves on a tie.
    blind = study.run(DETAILED, 1, selection="comma")
    study.run(DETAILED, 10**12)
    for size in (1000, 10_000, 100_000, 1_000_000):
        study.run(DETAILED, size, 20_000, selection="strict")

    label_panels(fixed, noisy, bloat, advice, blind.blocks.value)
    save(figure, out / "validation.png")
    write_table(out / "validation.csv", Study.HEADER, study.rows)
    header = "classes r n threshold resample N_over_threshold low high"
    write_table(out / "validation-twice.csv", header, doublings)


def draw_details(
    study: Study, one_bit: Line, sizes: list[int], resample: str, bloat: Axes, advice: Axes
) -> None:
    """For one way of resampling: one-bit's blocks, and the bit-wise mutations against one-bit."""
    index = list(COLOURS).index(resample)
    colour = COLOURS[resample]
    curve(bloat, index, [(x, at.blocks) for x, at in one_bit.items()], resample, color=colour)
    for outer, dashes, label in (("bit-wise", "-", resample), ("bit-wise:4", "--", "_hidden")):
        points = []
        for x, at in study.line(DETAILED, sizes, resample=resample, outer=outer).items():
            ratio = compare(at.summary, one_bit[x].summary)
            points.append((x, Estimate(ratio.ratio, ratio.low, ratio.high)))
        curve(advice, index, points, label, linestyle=dashes, color=colour)


def label_panels(fixed: Axes, noisy: Axes, bloat: Axes, advice: Axes, blind_blocks: float) -> None:
    over = "generations, over those with exact areas"
    chart(fixed, "N / N*", over, "One fixed set")
    chart(noisy, "N / N*", over, "A new set for each evaluation")
    for ax in (fixed, noisy):
        ax.set(yscale="log", ylim=(0.85, 200))
        ticks(ax.yaxis, (1, 2, 5, 10, 20, 50, 100))
    levels = {"a blind walk": blind_blocks, "the smallest optimum": smallest_optimum(DETAILED)}
    for name, height in levels.items():
        bloat.axhline(height, color=MUTED, linestyle="--", linewidth=1)
        bloat.text(1000, height - 4, name, color=MUTED, fontsize=9, ha="right", va="top")
    chart(bloat, "N / N*", "mean blocks of the optimum found", "Bloat at M = 8, r = 4")
    bloat.set_ylim(0, 265)
    advice.axhline(1, color=MUTED, linewidth=0.8)
    for name, height in (("C = 1, the paper's", 1.15), ("C = 4", 0.36)):
        advice.text(1.2e-3, height, name)
    chart(advice, "N / N*", "generations, over one-bit's", "Bit-wise mutation at M = 8, r = 4")
    advice.set_ylim(0, 1.5)
    corners = {
        fixed: "upper right",
        noisy: "upper right",
        bloat: "lower left",
        advice: "lower right",
    }
    for ax, corner in corners.items():
        ax.set(xscale="log", xlim=(8e-4, 1300))
        ticks(ax.xaxis, (0.001, 0.01, 0.1, 1, 10, 100, 1000))
        ax.axvline(1, color=MUTED, linestyle=":", linewidth=1)
        ax.legend(frameon=False, loc=corner, fontsize=9)
