"""The best rate C of bit-wise mutation, and its gain over one-bit (docs/findings.md)."""

from pathlib import Path

import numpy as np
from studies import (
    NORMAL_95,
    SEED,
    curve,
    generations,
    measure,
    relative_reach,
    save,
    ticks,
    write_table,
)

from geonas import Mcc, exact_runtime
from geonas.base.intervals import Estimate
from geonas.plots.style import MUTED, chart, new_figure

RATES = {  # by r
    2: (2, 3, 4, 6, 8, 11, 13, 16, 23),
    10: (1, 2, 3, 4, 6, 8, 11, 13, 16, 19, 23, 32),
    30: (2, 3, 4, 6, 8, 11, 16, 23, 32, 45),
}
# by M
RUNS = {5: 4000, 10: 4000, 20: 4000, 40: 1600, 80: 800, 160: 400, 320: 200, 640: 100, 1280: 60}
SHOWN = (10, 20, 80, 1280)  # the M whose whole curves are drawn
REDRAWS = 2000


def best_rate(means: dict[int, Estimate]) -> tuple[Estimate, Estimate]:
    """The best rate and its runtime, within the rates that were run.

    They are the lowest point of a parabola through (ln C, ln T), for the rates within a factor 2 of
    the best one measured. The intervals come from redrawing each mean within its own error.
    """
    lowest = min(means, key=lambda rate: means[rate].value)
    near = [rate for rate in means if lowest / 2 <= rate <= 2 * lowest]
    x = np.log(near)
    value = np.array([means[rate].value for rate in near])
    relative_error = np.array([relative_reach(means[rate]) for rate in near]) / NORMAL_95
    noise = np.random.default_rng(SEED).normal(size=(1 + REDRAWS, len(near)))
    noise[0] = 0  # the first sample is the measurement itself
    samples = np.log(value * (1 + noise * relative_error))
    fine = np.linspace(x[0], x[-1], 400)
    parabolas = np.vander(fine, 3) @ np.polyfit(x, samples.T, 2)  # [fine, samples]

    def estimate(by_sample: np.ndarray) -> Estimate:
        return Estimate(by_sample[0], *np.quantile(by_sample[1:], (0.025, 0.975)))

    return estimate(np.exp(fine[parabolas.argmin(0)])), estimate(np.exp(parabolas.min(0)))


def rates(out: Path, scratch: Path) -> None:
    figure = new_figure(12, 3.9)
    sweep, best, gain = figure.subplots(1, 3, gridspec_kw={"wspace": 0.08})
    rows = []
    optima = []
    for k, (r, tried) in enumerate(RATES.items()):
        found = []
        for classes, runs in RUNS.items():
            grid = sorted({min(rate, classes - 1) for rate in tried})
            count = runs // 2 if r > 10 else runs
            means = {
                rate: generations(
                    measure(scratch, Mcc(classes, r), count, outer=f"bit-wise:{rate}")
                )
                for rate in grid
            }
            one_bit = exact_runtime(classes, r).mean
            rate, time = best_rate(means)
            ratio = Estimate(one_bit / time.value, one_bit / time.high, one_bit / time.low)
            found.append((classes, rate, ratio))
            rows += [[classes, r, c, count, *mean] for c, mean in means.items()]
            optima.append([classes, r, one_bit, *rate, *time, *ratio])
            if r == 10 and classes in SHOWN:
                points = [(c, mean.times(1 / one_bit)) for c, mean in means.items()]
                curve(sweep, 3 + SHOWN.index(classes), points, f"M = {classes:,}")
        curve(best, k, [(classes, rate) for classes, rate, _ in found], f"r = {r}")
        curve(gain, k, [(classes, ratio) for classes, _, ratio in found], f"r = {r}")

    sweep.axhline(1, color=MUTED, linestyle="--", linewidth=1, label="one-bit")
    chart(sweep, "C", "generations, over one-bit's", "Runtime of bit-wise:C at r = 10")
    sweep.set(xscale="log", ylim=(0, None))
    ticks(sweep.xaxis, (1, 2, 4, 8, 16, 32))
    sizes = np.geomspace(5, 33, 50)
    best.plot(sizes, sizes - 1, ":", color=MUTED, linewidth=1, label="every cell: M − 1")
    chart(best, "M", "C", "The best rate")
    chart(gain, "M", "one-bit's generations, over the best rate's", "Its gain")
    for ax, bottom in ((best, 0), (gain, 1)):
        ax.set(xscale="log", ylim=(bottom, None))
        ticks(ax.xaxis, (5, 20, 80, 320, 1280))
    for ax, place in ((sweep, "lower left"), (best, "upper right"), (gain, "lower right")):
        ax.legend(frameon=False, loc=place, fontsize=9)
    save(figure, out / "rates.png")
    write_table(out / "rates.csv", "classes r C runs mean low high", rows)
    header = "classes r one_bit C C_low C_high mean low high gain gain_low gain_high"
    write_table(out / "rates-best.csv", header, optima)
