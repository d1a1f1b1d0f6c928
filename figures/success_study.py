"""How often a search on a fixed validation set ends on a perfect network (docs/findings.md)."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from studies import curve, save, share, sweep, ticks, write_table
from validation_study import threshold

from geonas import Mcc, exact_runtime
from geonas.plots.style import MUTED, chart, new_figure

RUNS = {Mcc(4, 2): 2000, Mcc(8, 4): 2000, Mcc(12, 8): 1000, Mcc(24, 10): 500}
MULTIPLES = (0.5, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12)  # of N*
PATIENCE = 10  # the budget, in mean runtimes with exact areas
TITLES = {
    "strict": "strict: runs that reach the optimum",
    "best": "best: perfect when the validation accuracy is first 1",
}


def run(scratch: Path, problem: Mcc, selection: str, size: int, patience: int) -> NDArray[np.void]:
    usual = exact_runtime(problem.classes, problem.r, selection=selection).mean
    options = {"selection": selection, "max_generations": round(patience * usual)}
    return sweep(scratch, problem, RUNS[problem], validation=size, **options).runs[0].records


def success(out: Path, scratch: Path) -> None:
    figure = new_figure(10.5, 4)
    axes = figure.subplots(1, 2, gridspec_kw={"wspace": 0.06})
    rows = []

    def count(problem: Mcc, selection: str, multiple: float, patience: int = PATIENCE) -> int:
        """Record a setting, and return its successes by the measure of its panel."""
        size = round(multiple * threshold(problem))
        records = run(scratch, problem, selection, size, patience)
        # A user sees only the validation accuracy, and would stop when that reaches 1.
        validated_at = records["validated_at"]
        stopped_early = (validated_at >= 0) & (validated_at < records["generations"])
        solved = int(records["reached_optimum"].sum())
        perfect = int((records["reached_optimum"] & ~stopped_early).sum())
        setting = [problem.classes, problem.r, problem.n, selection, multiple, size, patience]
        rows.append([*setting, len(records), solved, perfect])
        return solved if selection == "strict" else perfect

    for ax, (selection, title) in zip(axes, TITLES.items(), strict=True):
        for index, (problem, runs) in enumerate(RUNS.items()):
            points = [(x, share(count(problem, selection, x), runs)) for x in MULTIPLES]
            curve(ax, index, points, f"M = {problem.classes}, r = {problem.r}: n = {problem.n}")
        ax.axhline(0.95, color=MUTED, linestyle="--", linewidth=1, label="95%")
        chart(ax, "N / N*", "share of runs", title)
        ticks(ax.xaxis, range(13))
    # The control: if the budget were to blame for the failures, ten times as much would show it.
    for multiple in (1, 3):
        count(Mcc(8, 4), "strict", multiple, 10 * PATIENCE)

    axes[1].legend(frameon=False, loc="lower right", fontsize=9)
    save(figure, out / "success.png")
    header = "classes r n selection multiple N patience runs solved perfect_when_validated"
    write_table(out / "success.csv", header, rows)
