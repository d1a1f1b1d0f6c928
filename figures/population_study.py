"""Whether populations, comma selection or heavy tails save evaluations (docs/findings.md)."""

from pathlib import Path
from typing import Any

from studies import blocks, curve, evaluations, measure, save, sweep, ticks, write_table

from geonas import Mcc, exact_runtime
from geonas.base.intervals import Estimate
from geonas.plots.style import MUTED, chart, new_figure

PROBLEM = Mcc(20, 10)
RUNS = 2000
OFFSPRING = (2, 4, 8, 16, 32, 64)
SCHEMES: dict[str, dict[str, Any]] = {
    "(λ+λ)": {},
    "(λ+λ), uniform crossover": {"crossover": "uniform"},
    "(1+λ)": {"parents": 1},
    "(1,λ)": {"parents": 1, "selection": "comma"},
    "(λ,λ), tournament:3": {"selection": "tournament:3"},
}
EXPONENTS = (1.1, 1.5, 2, 2.5, 3)
STRENGTHS = (1, 2, 4, 8, 16, 32, 64, 128)


def populations(out: Path, scratch: Path) -> None:
    figure = new_figure(12, 3.9)
    sizes, tails, strengths = figure.subplots(1, 3, gridspec_kw={"wspace": 0.08})
    rows = []

    def cost(**options: Any) -> Estimate:
        summary = measure(scratch, PROBLEM, RUNS, **options)
        rows.append([summary.label, RUNS, summary.mean, *evaluations(summary)])
        return evaluations(summary)

    for k, (label, options) in enumerate(SCHEMES.items()):
        points = [(size, cost(population=size, **options)) for size in OFFSPRING]
        dashes = ":" if label == "(1,λ)" else "-"  # it lies on top of (1+λ)
        curve(sizes, k, points, label, linestyle=dashes)
    cost(outer="bit-wise:13")
    for options in SCHEMES.values():  # the table also asks whether the best rate changes the answer
        for size in OFFSPRING[:4]:
            cost(outer="bit-wise:13", population=size, **options)
    for k, part in enumerate(("outer", "inner")):
        points = [(beta, cost(**{part: f"heavy-tailed:{beta}"})) for beta in EXPONENTS]
        curve(tails, k, points, f"{part} heavy-tailed:β")
    for k, outer in enumerate(("one-bit", "bit-wise:13")):
        points = [(mean, cost(outer=outer, inner=f"global:{mean}")) for mean in STRENGTHS]
        curve(strengths, k, points, f"{outer}, global:K")

    chart(sizes, "λ", "mean evaluations", "Populations, with one-bit local mutation")
    sizes.set(xscale="log", yscale="log", ylim=(1700, 90_000))
    ticks(sizes.xaxis, OFFSPRING)
    ticks(sizes.yaxis, (2000, 5000, 10_000, 20_000, 50_000))
    chart(tails, "β", "mean evaluations", "Heavy tails, with (1+1)")
    chart(strengths, "K", "mean evaluations", "More operations in a cell, with (1+1)")
    strengths.set(xscale="log")
    ticks(strengths.xaxis, STRENGTHS)
    paper = 1 + exact_runtime(PROBLEM.classes, PROBLEM.r).mean
    for ax, place in ((sizes, "upper left"), (tails, "lower right"), (strengths, "upper right")):
        label = "(1+1), one-bit, local"
        ax.axhline(paper, color=MUTED, linestyle="--", linewidth=1, label=label)
        ax.legend(frameon=False, loc=place, fontsize=9)
        if ax is not sizes:
            ax.set_ylim(0, 3000)
            ticks(ax.yaxis, range(0, 3001, 500))
    save(figure, out / "populations.png")
    write_table(out / "populations.csv", "algorithm runs generations evaluations low high", rows)

    # Blocks are recorded with a validation set. One this large misses no face.
    rows = []
    for inner in ("local", "global:128"):
        report = sweep(scratch, PROBLEM, RUNS, inner=inner, validation=10**12)
        rows.append([inner, RUNS, *blocks(report)])
    write_table(out / "populations-blocks.csv", "inner runs blocks low high", rows)
