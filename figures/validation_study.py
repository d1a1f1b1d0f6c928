"""How large a validation set must be (docs/findings.md)."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from studies import blocks, curve, generations, save, sweep, ticks, write_table

from geonas import Mcc, Summary, exact_runtime
from geonas.base.intervals import Estimate
from geonas.experiments.statistics import compare
from geonas.plots.style import MUTED, chart, new_figure

RUNS = {Mcc(4, 2): 4000, Mcc(8, 4): 2000, Mcc(12, 8): 300, Mcc(24, 10): 100}
DETAILED = Mcc(8, 4)
RESAMPLES = ("never", "generation", "evaluation")
BUDGET = 10**8
POINTS = [digit * 10**power for power in range(1, 11) for digit in (1, 2, 5)]


def threshold(problem: Mcc) -> float:
    """N*, at which a segment gets about one point on average."""
    return 3 * problem.n**3 / (2 * math.pi**2)


def crossing(points: list[tuple[float, Estimate]], level: float) -> Estimate:
    """Where a falling curve, and the ends of its intervals, last pass a level; on log axes."""
    x, found = np.log([at for at, _ in points]), []
    for y in np.log([estimate for _, estimate in points]).T:
        k = np.flatnonzero(y > math.log(level))[-1]
        found.append(math.exp(np.interp(math.log(level), y[[k + 1, k]], x[[k + 1, k]])))
    return Estimate(*found)


def validation(out: Path, scratch: Path) -> None:
    figure = new_figure(10.5, 7.4)
    fixed, noisy, bloat, advice = figure.subplots(
        2, 2, gridspec_kw={"wspace": 0.06, "hspace": 0.06}
    ).flat
    rows, needs, ends = [], [], {}

    def run(problem: Mcc, size: int, budget: int = BUDGET, **options: Any) -> Summary:
        options |= {"validation": size, "max_generations": budget}
        report = sweep(scratch, problem, RUNS[problem], **options)
        (s,) = report.settings
        ends[s.label, problem] = blocks(report)
        row = [s.classes, s.r, s.outer, s.selection, s.resample, size, s.runs, s.successes]
        row += [s.mean, s.low, s.high, *ends[s.label, problem], s.validated, s.validated_at]
        rows.append([*row, s.validated_accuracy and 1 - s.validated_accuracy])
        return s

    def line(problem: Mcc, sizes: Iterable[int], **options: Any) -> dict[float, Summary]:
        return {size / threshold(problem): run(problem, size, **options) for size in sizes}

    for k, problem in enumerate(RUNS):
        exact, star = exact_runtime(problem.classes, problem.r).mean, threshold(problem)
        least = 0.001 if problem.n <= DETAILED.n else 0.1
        sizes = [size for size in POINTS if least <= size / star <= 1000]
        for j, resample in enumerate(RESAMPLES):
            found = line(problem, sizes, resample=resample)
            slowdown = [(x, generations(s).times(1 / exact)) for x, s in found.items()]
            twice = crossing(slowdown, 2)
            needs.append([problem.classes, problem.r, problem.n, round(star), resample, *twice])
            if resample != "generation":
                label = f"M = {problem.classes}, r = {problem.r}: n = {problem.n}"
                curve(fixed if resample == "never" else noisy, k, slowdown, label)
            if problem == DETAILED:
                style = {"color": ("#22252a", "#56b4e9", "#e69f00")[j]}
                curve(
                    bloat,
                    j,
                    [(x, ends[s.label, problem]) for x, s in found.items()],
                    resample,
                    **style,
                )
                for outer, dashes in (("bit-wise", "-"), ("bit-wise:4", "--")):
                    other = line(problem, sizes, resample=resample, outer=outer)
                    ratios = {x: compare(s, found[x]) for x, s in other.items()}
                    points = [(x, Estimate(q.ratio, q.low, q.high)) for x, q in ratios.items()]
                    label = resample if dashes == "-" else "_hidden"
                    curve(advice, j, points, label, linestyle=dashes, **style)

    # Two controls: (1,1) keeps every offspring and so is blind, and strict never moves on a tie.
    blind = run(DETAILED, 1, selection="comma")
    run(DETAILED, 10**12)
    for size in (1000, 10_000, 100_000, 1_000_000):
        run(DETAILED, size, 20_000, selection="strict")

    over = "generations, over those with exact areas"
    chart(fixed, "N / N*", over, "One fixed set")
    chart(noisy, "N / N*", over, "A new set for each evaluation")
    for ax in (fixed, noisy):
        ax.set(yscale="log", ylim=(0.85, 200))
        ticks(ax.yaxis, (1, 2, 5, 10, 20, 50, 100))
    needed = 3 * DETAILED.r * (DETAILED.classes - 1)
    for name, height in (("a blind walk", blind.blocks), ("the smallest optimum", needed)):
        bloat.axhline(height, color=MUTED, linestyle="--", linewidth=1)
        bloat.text(1000, height - 4, name, color=MUTED, fontsize=9, ha="right", va="top")
    chart(bloat, "N / N*", "mean blocks of the optimum found", "Bloat at M = 8, r = 4")
    bloat.set_ylim(0, 265)
    advice.axhline(1, color=MUTED, linewidth=0.8)
    for name, height in (("C = 1, the paper's", 1.15), ("C = 4", 0.36)):
        advice.text(1.2e-3, height, name)
    chart(advice, "N / N*", "generations, over one-bit's", "Bit-wise mutation at M = 8, r = 4")
    advice.set_ylim(0, 1.5)
    for ax in figure.axes:
        ax.set(xscale="log", xlim=(8e-4, 1300))
        ticks(ax.xaxis, (0.001, 0.01, 0.1, 1, 10, 100, 1000))
        ax.axvline(1, color=MUTED, linestyle=":", linewidth=1)
    for ax, place in ((fixed, "upper right"), (noisy, "upper right"), (advice, "lower right")):
        ax.legend(frameon=False, loc=place, fontsize=9)
    bloat.legend(frameon=False, loc="lower left", fontsize=9)
    save(figure, out / "validation.png")
    header = "classes r outer selection resample N runs successes mean low high"
    header += " blocks blocks_low blocks_high validated validated_at true_error_then"
    write_table(out / "validation.csv", header, rows)
    header = "classes r n threshold resample N_over_threshold low high"
    write_table(out / "validation-twice.csv", header, needs)
