"""The figures and tables of docs/experiments.md, docs/runtime.md and docs/hitting-times.md."""

import math
import shutil
from pathlib import Path

import geonas
from geonas import Algorithm, Encoding, Mcc, exact_runtime, plots, theorem_bounds
from geonas.files.output import write_csv
from geonas.plots.charts import hitting_figure
from geonas.plots.style import SERIES, chart, new_figure, shared_legend

OUTERS = ("one-bit", "bit-wise")


def paper(out: Path, scratch: Path) -> None:
    for path in geonas.reproduce(scratch, seed=1).files:
        if path.suffix != ".pdf":
            shutil.copy(path, out)


def theorems(out: Path, scratch: Path) -> None:
    """Theorems 4.1–4.4 against exact and simulated runtimes, under local mutation."""
    lines = {
        "along M, at r = 10": [(4**k, 10, 200) for k in range(1, 8)],
        "along r, at M = 20": [(20, 2**k, 200) for k in range(1, 11)],
        "along M = 4r": [(4**k, 4 ** (k - 1), 200 if k < 6 else 4) for k in range(2, 8)],
    }
    algorithms = [Algorithm(outer=outer, evaluator="formula") for outer in OUTERS]
    figure = new_figure(12, 8.4)
    *panels, ratios = figure.subplots(2, 2).flat
    rows = []
    for ax, (title, sizes) in zip(panels, lines.items(), strict=True):
        x = [r if "along r" in title else classes for classes, r, _ in sizes]
        reports = [
            geonas.sweep(Mcc(classes, r), algorithms, scratch / "runs", runs=runs, seed=1)
            for classes, r, runs in sizes
        ]
        for k, outer in enumerate(OUTERS):
            found = [report.settings[k] for report in reports]
            bounds = [theorem_bounds(s.classes, s.r, outer) for s in found]
            ax.plot(
                x, [s.mean for s in found], "os"[k], color=SERIES[k], label=f"{outer}, simulated"
            )
            name = f"Theorem 4.{1 + 2 * k}: upper, {outer}"
            ax.plot(x, [b.upper for b in bounds], "--", color=SERIES[k], label=name)
            for s in found:
                scales = (
                    s.r * s.classes * math.log(s.classes),
                    s.classes * (s.r + math.log(s.classes)),
                )
                values = (s.mean, s.low, s.high, *(s.mean / scale for scale in scales))
                rows.append([title, outer, s.classes, s.r, s.runs, *(round(v, 2) for v in values)])
        bounds = [theorem_bounds(classes, r) for classes, r, _ in sizes]
        ax.plot(
            x, [b.lower for b in bounds], "-.", color=SERIES[3], label="Theorems 4.2, 4.4: lower"
        )
        ax.plot(
            x, [b.per_cell for b in bounds], ":", color=SERIES[2], label="per-cell bound, one-bit"
        )
        exact = [exact_runtime(classes, r).mean if r <= 16 else math.nan for classes, r, _ in sizes]
        ax.plot(x, exact, "k+-", linewidth=0.8, label="one-bit, exact")
        chart(ax, "r" if "along r" in title else "M", "generations", title)
        ax.set(xscale="log", yscale="log")
    for k, outer in enumerate(OUTERS):
        line = [row for row in rows if row[:2] == ["along M = 4r", outer]]
        for column, dashes, name in ((-2, "-", "T / (rM ln M)"), (-1, "--", "T / (M(r + ln M))")):
            y = [row[column] for row in line]
            ratios.plot([row[2] for row in line], y, "os"[k] + dashes, color=SERIES[k])
            if k:
                ratios.annotate(
                    name, (line[3][2], y[3]), (0, 9), textcoords="offset points", ha="center"
                )
    chart(ratios, "M", "mean runtime T, scaled", "along M = 4r: which scale fits")
    ratios.set(xscale="log", ylim=(0, 15))
    shared_legend(figure, 4)
    plots.save_figure(figure, out / "theorems.png", dpi=100)
    header = ["line", "outer", "classes", "r", "runs", "mean", "low", "high"]
    write_csv(out / "theorems.csv", [*header, "over_rM_lnM", "over_M_r_plus_lnM"], rows)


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
            out / f"hitting-{name}.csv", names, ([v and round(v, 2) for v in row] for row in rows)
        )
