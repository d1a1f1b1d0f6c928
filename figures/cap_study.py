"""The best mutation rate under a cap on the network's size (docs/findings.md)."""

import math
from pathlib import Path
from typing import NamedTuple

from matplotlib.axes import Axes
from studies import curve, generations, measure, ratio, save, smallest_optimum, ticks, write_table

import geonas
from geonas import Mcc, Summary
from geonas.base.intervals import Estimate
from geonas.plots.style import MUTED, chart, new_figure

RUNS = {Mcc(8, 4): 2000, Mcc(20, 10): 1000, Mcc(80, 10): 100}
DETAILED = Mcc(20, 10)
SPARE = (2, 5, 10, 15, 20, 30, 40, 60, 100)  # per cent above the smallest optimum
SHOWN = (5, 10, 20, 30, None)
RATES = (1, 1.5, 2, 3, 4, 6, 8, 13, 19)
SKIPPING_SPARE = (2, 5, 10)
SKIPPING_RATES = (1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 13.0)
HOPELESS = 3  # higher rates are not run once one takes so many times as long as one-bit
RELATIVE = "generations, over one-bit's\nunder the same cap"


class Scan(NamedTuple):
    """One-bit mutation, and bit-wise mutation by its rate C, on one problem under one cap."""

    one_bit: Summary
    bit_wise: dict[float, Summary]

    @property
    def slowdowns(self) -> dict[float, Estimate]:
        return {rate: ratio(summary, self.one_bit) for rate, summary in self.bit_wise.items()}

    @property
    def best_rate(self) -> float:
        return min(self.bit_wise, key=lambda rate: generations(self.bit_wise[rate]).value)


def cap_of(problem: Mcc, spare: int | None) -> int | None:
    return None if spare is None else math.floor(smallest_optimum(problem) * (100 + spare) / 100)


def scan_rates(scratch: Path, problem: Mcc, spare: int | None) -> Scan:
    runs = RUNS[problem]
    cap = cap_of(problem, spare)
    scan = Scan(measure(scratch, problem, runs, max_blocks=cap), {})
    for rate in sorted({min(rate, problem.classes - 1) for rate in RATES}):
        summary = measure(scratch, problem, runs, max_blocks=cap, outer=f"bit-wise:{rate}")
        scan.bit_wise[rate] = summary
        if ratio(summary, scan.one_bit).value > HOPELESS:
            break
    return scan


def caps(out: Path, scratch: Path) -> None:
    scans = {
        problem: {spare: scan_rates(scratch, problem, spare) for spare in (*SPARE, None)}
        for problem in RUNS
    }
    figure = new_figure(12, 3.9)
    by_rate, best_rates, gains = figure.subplots(1, 3, gridspec_kw={"wspace": 0.08})
    draw_rates(by_rate, scans[DETAILED])
    draw_best(best_rates, gains, scans)
    save(figure, out / "caps.png")

    rows = []
    for problem, by_spare in scans.items():
        for spare, scan in by_spare.items():
            setting = [problem.classes, problem.r, spare, cap_of(problem, spare), RUNS[problem]]
            rows.append([*setting, "one-bit", *generations(scan.one_bit), None, None, None])
            for rate, summary in scan.bit_wise.items():
                rows.append([*setting, summary.outer, *generations(summary), *scan.slowdowns[rate]])
    header = "classes r spare_percent cap runs outer mean low high ratio ratio_low ratio_high"
    write_table(out / "caps.csv", header, rows)


def draw_rates(ax: Axes, scans: dict[int | None, Scan]) -> None:
    for index, spare in enumerate(SHOWN, len(RUNS)):  # the first colours are the problems'
        label = "no cap" if spare is None else f"cap +{spare}%"
        curve(ax, index, scans[spare].slowdowns.items(), label)
    chart(ax, "C", RELATIVE, "bit-wise:C at M = 20, r = 10")
    ax.set(xscale="log", yscale="log")
    ticks(ax.xaxis, (1, 2, 4, 8, 16))
    ticks(ax.yaxis, (0.5, 1, 2, 4, 8))
    ax.axhline(1, color=MUTED, linestyle="--", linewidth=1)
    ax.legend(frameon=False, loc="upper left", fontsize=9)


def draw_best(best_rates: Axes, gains: Axes, scans: dict[Mcc, dict[int | None, Scan]]) -> None:
    for index, (problem, by_spare) in enumerate(scans.items()):
        capped = {spare: by_spare[spare] for spare in SPARE}
        rates = [(spare, Estimate(scan.best_rate, None, None)) for spare, scan in capped.items()]
        ratios = [(spare, scan.slowdowns[scan.best_rate]) for spare, scan in capped.items()]
        label = f"M = {problem.classes}, r = {problem.r}"
        dashes = ":" if problem.classes > DETAILED.classes else "-"  # it lies on top of DETAILED
        curve(best_rates, index, rates, label, linestyle=dashes)
        curve(gains, index, ratios, label, linestyle=dashes)
    spare_label = "cap, % above the smallest optimum"
    chart(best_rates, spare_label, "C", "The best of the rates run")
    ticks(best_rates.yaxis, (1, 2, 4, 6, 8, 13))
    best_rates.legend(frameon=False, loc="upper left", fontsize=9)
    chart(gains, spare_label, RELATIVE, "Its runtime")
    gains.set_ylim(bottom=0)
    gains.axhline(1, color=MUTED, linestyle="--", linewidth=1)
    for ax in (best_rates, gains):
        ax.set_xscale("log")
        ticks(ax.xaxis, (2, 5, 10, 20, 40, 100))


@geonas.mutation
def redrawn(x, rng, cap=0, rate=0.0):
    """Local mutation, drawn again until the offspring fits. The rate 0 stands for one-bit."""
    parent = [x.get(cell) for cell in range(x.cells)]
    while True:
        if rate == 0:
            x.operate(rng.randrange(x.cells), rng)
        else:
            for cell in range(x.cells):
                if rng.random() < rate / x.cells:
                    x.operate(cell, rng)
        blocks = 0
        for cell in range(x.cells):
            blocks += sum(x.get(cell))
        if blocks <= cap:
            return
        for cell in range(x.cells):
            a, b, c = parent[cell]
            x.set(cell, a, b, c)


def redraws(out: Path, scratch: Path) -> None:
    """The control: an oversized offspring costs no evaluation, as its size is known beforehand."""
    cap = cap_of(DETAILED, 10)
    runs = RUNS[DETAILED]
    one_bit = measure(scratch, DETAILED, runs, mutation=redrawn(cap=cap))
    rows = [[cap, runs, "one-bit", *generations(one_bit), None, None, None]]
    for rate in (1.0, 3.0, 4.0, 6.0, 13.0):
        summary = measure(scratch, DETAILED, runs, mutation=redrawn(cap=cap, rate=rate))
        outer = f"bit-wise:{rate:g}"
        rows.append([cap, runs, outer, *generations(summary), *ratio(summary, one_bit)])
    header = "cap runs outer mean low high ratio ratio_low ratio_high"
    write_table(out / "caps-redrawn.csv", header, rows)


@geonas.mutation
def skipping(x, rng, cap=0, rate=1.0):
    """Bit-wise local mutation, cell after cell, without each operation that would break the cap."""
    blocks = 0
    for cell in range(x.cells):
        blocks += sum(x.get(cell))
    for cell in range(x.cells):
        if rng.random() < rate / x.cells:
            a, b, c = x.get(cell)
            x.operate(cell, rng)
            growth = sum(x.get(cell)) - (a + b + c)
            if blocks + growth > cap:
                x.set(cell, a, b, c)
            else:
                blocks += growth


def skips(out: Path, scratch: Path) -> None:
    """The control: an offspring loses only the operation that breaks the cap, and keeps the rest.

    One-bit mutation has one operation, so for it that is what `max_blocks` does.
    """
    runs = RUNS[DETAILED]
    rows = []
    for spare in SKIPPING_SPARE:
        cap = cap_of(DETAILED, spare)
        one_bit = measure(scratch, DETAILED, runs, max_blocks=cap)
        rows.append([cap, runs, "one-bit", *generations(one_bit), None, None, None])
        for rate in SKIPPING_RATES:
            summary = measure(scratch, DETAILED, runs, mutation=skipping(cap=cap, rate=rate))
            slowdown = ratio(summary, one_bit)
            rows.append([cap, runs, f"bit-wise:{rate:g}", *generations(summary), *slowdown])
            if slowdown.value > HOPELESS:
                break
    header = "cap runs outer mean low high ratio ratio_low ratio_high"
    write_table(out / "caps-skipped.csv", header, rows)
