"""The figures and tables of docs/lemma.md."""

from pathlib import Path

import numpy as np
from gallery import EXAMPLES

import geonas
from geonas import Algorithm, Mcc, build_network, plots
from geonas.base.intervals import student_quantile
from geonas.files.output import write_csv
from geonas.plots.charts import parity_figure
from geonas.plots.style import FAINT, SERIES, chart, new_figure
from geonas.plots.weights import weights_figure
from geonas.proof.prove import prove
from geonas.proof.weights import map_weights


def proofs(out: Path, scratch: Path) -> None:
    """Every architecture, at every size in the paper's experiments."""
    sizes = [(classes, 10) for classes in range(2, 25, 2)] + [(20, r) for r in range(2, 10, 2)]
    names = ["classes", "r", "proved", "higher_counts", "cell_runs", "audited", "checked"]
    results = [prove(Mcc(*size), seed=1) for size in sizes]
    write_csv(out / "proofs.csv", names, ([getattr(x, name) for name in names] for x in results))


def weights(out: Path, scratch: Path) -> None:
    """Three cuts through the paper's hidden weights, in steps of 0.01."""
    problem = Mcc(24, 10)
    wide = np.arange(-120, 121) / 100
    narrow = np.arange(-20, 101) / 100
    maps = [
        map_weights(problem, below=wide, above=wide),
        map_weights(problem, below=narrow, bias=narrow),
        map_weights(problem, above=wide, bias=narrow),
    ]
    for cut in maps:
        grid = np.meshgrid(cut.below, cut.above, cut.bias, indexing="ij")
        below, above, bias = np.rint(100 * np.array(grid))
        if (cut.holds != (above < below) & (bias > 0) & (abs(below) + bias <= 100)).any():
            raise SystemExit("the map is not the region that docs/lemma.md states")
    plots.save_figure(weights_figure(maps), out / "lemma-weights.png", dpi=100)


def claims(out: Path, scratch: Path) -> None:
    def save(name: str, network: geonas.Network, view: str, **options: geonas.Network) -> None:
        plots.save_figure(plots.view_figure(network, view, **options), out / f"{name}.png", dpi=90)

    for name, counts in (("best", "2,2,4;2,2,2;0,4,2"), ("trained", "0,0,5;2,2,2")):
        fitted = build_network(counts, 2, name)
        save(f"lemma-{name}", build_network(counts, 2), "regions", compare=fitted)
    save("lemma-equation1", geonas.load_network(EXAMPLES / "overlap.json"), "regions")
    save("lemma-example", geonas.load_network(EXAMPLES / "figure2b.json"), "faces")
    literal = build_network("2,2,2;2,2,2", 2)
    for cell in literal.cells:
        cell.c.neurons.bias[:, 2] *= -1
    save("lemma-bias", literal, "regions")


def parity(out: Path, scratch: Path) -> None:
    results = [
        geonas.validate(Mcc(3, 2), seed=1),
        geonas.validate(Mcc(24, 10), random=1000, seed=1),
    ]
    results += [
        geonas.validate(Mcc(*size), random=count, placement="best", seed=1)
        for size, count in (
            ((2, 2), None),
            ((3, 2), 2000),
            ((4, 2), 2000),
            ((6, 3), 500),
            ((24, 10), 100),
        )
    ]
    results.append(geonas.validate(Mcc(3, 2), random=200, placement="trained", seed=1))
    for result in (results[0], results[4]):
        plots.save_figure(parity_figure(result), out / f"parity-{result.placement}.png", dpi=100)
    names = ["classes", "r", "placement", "checked", "gaps", "failures", "max_polygon_error"]
    write_csv(out / "parity.csv", names, ([getattr(x, name) for name in names] for x in results))


def training(out: Path, scratch: Path) -> None:
    """How often training from random angles reaches the lemma, on uniform counts 0..2r + 1."""
    trials = 50
    rows = []
    for classes, r in ((2, 2), (3, 2), (4, 2), (6, 3)):
        drawn = np.random.default_rng(1).integers(0, 2 * r + 2, (trials, classes - 1, 3))
        for jumps in (False, True):
            gaps = np.array(
                [
                    geonas.train_placement(x, r, start="random", jumps=jumps, seed=seed).accuracy
                    - geonas.lemma(x, r).accuracy
                    for seed, x in enumerate(drawn)
                ]
            )
            rows.append([classes, r, jumps, trials, (gaps > -1e-12).sum(), round(gaps.mean(), 4)])
    write_csv(
        out / "training.csv", ["classes", "r", "jumps", "trials", "reached", "mean_gap"], rows
    )


def fitted_runtimes(out: Path, scratch: Path) -> None:
    """Runs are paired: each placement gets the same random streams."""
    cases = [("best", 3, 2, 1000), ("best", 4, 2, 500), ("best", 6, 2, 200)]
    cases += [("trained", 2, 2, 400), ("trained", 3, 2, 100)]
    rows = []
    for placement, classes, r, runs in cases:
        paper, fitted = (
            geonas.sweep(
                Mcc(classes, r), Algorithm(placement=name), scratch / name, runs=runs, seed=1
            )
            .runs[0]
            .records["generations"]
            for name in ("paper", placement)
        )
        change = fitted - paper
        reach = student_quantile(runs) * change.std(ddof=1) / runs**0.5
        means = [round(value, 2) for value in (paper.mean(), fitted.mean(), change.mean(), reach)]
        rows.append([placement, classes, r, runs, np.count_nonzero(change), *means])
    header = ["placement", "classes", "r", "runs", "changed", "paper", "fitted", "change", "reach"]
    write_csv(out / "fitted-runtime.csv", header, rows)

    figure = new_figure(7.5, 3.2)
    ax = figure.subplots()
    for y, (placement, *_, paper, _, change, reach) in enumerate(rows):
        colour = SERIES[1] if placement == "trained" else SERIES[0]
        ax.errorbar(100 * change / paper, y, xerr=100 * reach / paper, fmt="o", color=colour)
    ax.axvline(0, color=FAINT)
    ax.set_yticks(range(len(rows)), ["{}, M = {}, r = {}".format(*row) for row in rows])
    ax.invert_yaxis()
    chart(ax, "change in mean generations, % (95% interval)", "", "(1+1) under a fitted placement")
    plots.save_figure(figure, out / "fitted-runtime.png", dpi=100)
