"""How GSEMO's runtime scales, and which mutations reach the whole front (docs/findings.md)."""

from itertools import product
from pathlib import Path

import numpy as np
from studies import NORMAL_95, curve, generations, measure, relative_reach, save, ticks, write_table

from geonas import Mcc
from geonas.base.intervals import Estimate
from geonas.plots.style import chart, new_figure

SIZES = ("blocks", "neurons")
OUTERS = ("one-bit", "bit-wise")
# For each axis and each place on it, the problem and its runs: fewer where they are longer.
LINES = {
    "M − 1": {
        cells: (Mcc(cells + 1, 4), min(1000, 1920 // cells)) for cells in (2, 4, 8, 16, 32, 64)
    },
    "r": {r: (Mcc(4, r), min(1000, 6400 // r)) for r in (2, 4, 8, 16, 32, 64)},
}
FITTED = 3  # an exponent is fitted to so many of a line's largest problems
BUDGET = 10**6


def exponent(points: list[tuple[int, Estimate]]) -> Estimate:
    """The slope on logarithmic axes, by weighted least squares. Its interval is sampling error."""
    x = np.log([at for at, _ in points])
    y = np.log([mean.value for _, mean in points])
    weights = [NORMAL_95 / relative_reach(mean) for _, mean in points]  # 1 / y's standard error
    (slope, _), covariance = np.polyfit(x, y, 1, w=weights, cov="unscaled")
    reach = NORMAL_95 * np.sqrt(covariance[0, 0])
    return Estimate(slope, slope - reach, slope + reach)


def gsemo(out: Path, scratch: Path) -> None:
    figure = new_figure(10.5, 4)
    rows = []
    slopes = []
    for ax, (along, line) in zip(
        figure.subplots(1, 2, gridspec_kw={"wspace": 0.08}), LINES.items(), strict=True
    ):
        for k, (size, outer) in enumerate(product(SIZES, OUTERS)):
            points = []
            for x, (problem, runs) in line.items():
                summary = measure(scratch, problem, runs, selection="gsemo", size=size, outer=outer)
                points.append((x, generations(summary)))
                rows.append([size, outer, problem.classes, problem.r, runs, *points[-1][1]])
            slope = exponent(points[-FITTED:])
            early = exponent(points[:FITTED])
            slopes.append([along.split()[0], size, outer, *slope, *early])
            curve(ax, k, points, f"{size}, {outer}: exponent {slope.value:.2f}")
        held = "M = 4" if along == "r" else "r = 4"
        chart(ax, along, "mean generations", f"GSEMO's time to the whole front, at {held}")
        ax.set(xscale="log", yscale="log")
        ticks(ax.xaxis, list(line))
        ax.legend(frameon=False, loc="upper left", fontsize=9)
    save(figure, out / "gsemo.png")
    write_table(out / "gsemo.csv", "size outer classes r runs mean low high", rows)
    header = "along size outer exponent low high small_exponent small_low small_high"
    write_table(out / "gsemo-exponents.csv", header, slopes)


def reach(out: Path, scratch: Path) -> None:
    """Which mutations find the whole front within a budget. The last one mutates every cell."""
    problem = Mcc(8, 2)
    rows = []
    outers = ("one-bit", "bit-wise", "heavy-tailed", "bit-wise:4", "bit-wise:7")
    for size, outer, inner in product(SIZES, outers, ("local", "global", "heavy-tailed")):
        options = {"size": size, "outer": outer, "inner": inner, "max_generations": BUDGET}
        s = measure(scratch, problem, 50, selection="gsemo", **options)
        rows.append([size, s.outer, s.inner, s.runs, s.successes, s.mean, s.low, s.high])
    write_table(out / "gsemo-reach.csv", "size outer inner runs successes mean low high", rows)
