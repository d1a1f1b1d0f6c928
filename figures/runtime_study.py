"""The figures and tables of docs/experiments.md, docs/runtime.md and docs/hitting-times.md."""

import math
import shutil
from pathlib import Path

from matplotlib.axes import Axes

import geonas
from geonas import Algorithm, Encoding, Mcc, Summary, exact_runtime, plots, theorem_bounds
from geonas.files.output import write_csv
from geonas.plots.charts import hitting_figure
from geonas.plots.legends import shared_legend
from geonas.plots.style import MARKERS, SERIES, chart, new_figure

UPPER_THEOREMS = {"one-bit": "4.1", "bit-wise": "4.3"}
SCALES = {
    "T / (rM ln M)": lambda s: s.r * s.classes * math.log(s.classes),
    "T / (M(r + ln M))": lambda s: s.classes * (s.r + math.log(s.classes)),
}
DIAGONAL = "along M = 4r"
# The runs of each problem, on each line.
LINES = {
    "along M, at r = 10": {Mcc(4**k, 10): 200 for k in range(1, 8)},
    "along r, at M = 20": {Mcc(20, 2**k): 200 for k in range(1, 11)},
    DIAGONAL: {Mcc(4**k, 4 ** (k - 1)): 200 if k < 6 else 4 for k in range(2, 8)},
}
LARGEST_EXACT_R = 16  # beyond it the chain takes long to solve


def paper(out: Path, scratch: Path) -> None:
    for path in geonas.reproduce(scratch, seed=1).files:
        if path.suffix != ".pdf":
            shutil.copy(path, out)


def theorems(out: Path, scratch: Path) -> None:
    """Theorems 4.1–4.4 against exact and simulated runtimes, under local mutation."""
    figure = new_figure(12, 8.4)
    *panels, scaled = figure.subplots(2, 2).flat
    rows = []
    for ax, (title, line) in zip(panels, LINES.items(), strict=True):
        found = {outer: simulate(scratch, line, outer) for outer in UPPER_THEOREMS}
        draw_bounds(ax, title, found)
        if title == DIAGONAL:
            draw_scaled(scaled, found)
        for outer, summaries in found.items():
            for s in summaries:
                values = [s.mean, s.low, s.high, *(s.mean / scale(s) for scale in SCALES.values())]
                rows.append([title, outer, s.classes, s.r, s.runs, *(round(v, 2) for v in values)])
    shared_legend(figure, 4)
    plots.save_figure(figure, out / "theorems.png", dpi=100)
    header = ["line", "outer", "classes", "r", "runs", "mean", "low", "high"]
    write_csv(out / "theorems.csv", [*header, "over_rM_lnM", "over_M_r_plus_lnM"], rows)


def simulate(scratch: Path, line: dict[Mcc, int], outer: str) -> list[Summary]:
    algorithm = Algorithm(outer=outer, evaluator="formula")
    return [
        geonas.sweep(problem, algorithm, scratch / "runs", runs=runs, seed=1).settings[0]
        for problem, runs in line.items()
    ]


def draw_bounds(ax: Axes, title: str, found: dict[str, list[Summary]]) -> None:
    sizes = [(s.classes, s.r) for s in found["one-bit"]]
    along_r = title.startswith("along r")
    x = [r if along_r else classes for classes, r in sizes]
    for k, (outer, summaries) in enumerate(found.items()):
        means = [s.mean for s in summaries]
        ax.plot(x, means, MARKERS[k], color=SERIES[k], label=f"{outer}, simulated")
        upper = [theorem_bounds(*size, outer).upper for size in sizes]
        label = f"Theorem {UPPER_THEOREMS[outer]}: upper, {outer}"
        ax.plot(x, upper, "--", color=SERIES[k], label=label)
    bounds = [theorem_bounds(*size) for size in sizes]
    ax.plot(x, [b.lower for b in bounds], "-.", color=SERIES[3], label="Theorems 4.2, 4.4: lower")
    ax.plot(x, [b.per_cell for b in bounds], ":", color=SERIES[2], label="per-cell bound, one-bit")
    exact = [exact_runtime(m, r).mean if r <= LARGEST_EXACT_R else math.nan for m, r in sizes]
    ax.plot(x, exact, "k+-", linewidth=0.8, label="one-bit, exact")
    chart(ax, "r" if along_r else "M", "generations", title)
    ax.set(xscale="log", yscale="log")


def draw_scaled(ax: Axes, found: dict[str, list[Summary]]) -> None:
    """The runtimes over each candidate for their order of growth. The right one stays level."""
    for (name, scale), dashes in zip(SCALES.items(), ("-", "--"), strict=True):
        for k, summaries in enumerate(found.values()):
            x = [s.classes for s in summaries]
            y = [s.mean / scale(s) for s in summaries]
            ax.plot(x, y, MARKERS[k] + dashes, color=SERIES[k])
        ax.annotate(name, (x[3], y[3]), (0, 9), textcoords="offset points", ha="center")
    chart(ax, "M", "mean runtime T, scaled", f"{DIAGONAL}: which scale fits")
    ax.set(xscale="log", ylim=(0, 15))


def hitting(out: Path, scratch: Path, macro: Path | None) -> None:
    cases = {"101": (Encoding(21, 5, 2), None, [(1, None), (2, None), (3, 2), (4, None)])}
    if macro is None:
        print("  hitting-macro is kept as it is: no --macro FILE was given")
    else:
        table = geonas.read_table(macro)
        cases["macro"] = (table, table.optima[0], [(1, None), (2, None), (3, 2), (4, None)])
    names = ["mutation", "q", "population", "runs", "cut_off", "mean", "low", "high"]
    names += ["lower_bound", "lower_bound_low", "lower_bound_high"]
    for name, (space, target, mutations) in cases.items():
        results = [
            geonas.hitting_time(space, mutation, q=q, population=size, target=target, seed=1)
            for mutation, q in mutations
            for size in (1, 2, 4, 8, 16, 32)
        ]
        plots.save_figure(hitting_figure(results), out / f"hitting-{name}.png", dpi=100)
        rows = ([getattr(result, column) for column in names] for result in results)
        write_csv(
            out / f"hitting-{name}.csv",
            names,
            ([None if v is None else round(v, 2) for v in row] for row in rows),
        )
