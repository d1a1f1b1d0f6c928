"""ENAS without the oracle: the placement inherited against the paper's (docs/findings.md)."""

import math
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from studies import (
    SEED,
    blocks,
    curve,
    evaluations,
    generations,
    measure,
    ratio,
    relative_reach,
    save,
    share,
    smallest_optimum,
    ticks,
    write_table,
)

import geonas
from geonas import Algorithm, Block, Mcc, Network, Problem, Report, Summary, measure_probes
from geonas.base.intervals import Estimate
from geonas.experiments.statistics import compare
from geonas.plots.regions import draw_decisions, draw_labels
from geonas.plots.style import MUTED, chart, new_figure, percent
from geonas.workflows.reproduction import ALONG_CLASSES, ALONG_R

MUTATIONS = list(product(("one-bit", "bit-wise"), ("local", "global")))
FIGURE_RUNS = 20  # at each size of the paper's Figure 3
BASELINE_RUNS = 100  # of one-bit local mutation, at those sizes and at these:
FURTHER_SIZES = [
    *(Mcc(classes, r) for classes in (2, 4, 8) for r in (2, 4, 8, 16, 32)),
    Mcc(12, 2),
    Mcc(16, 2),
]
ORACLE_RUNS = 1000

CROWDED = Mcc(20, 2)  # the paper's size with the most classes for its r, and the longest tail
LATE = 200_000  # generations: three times what a coupon collector needs there

RATE_RUNS = {Mcc(4, 2): 2000, Mcc(8, 4): 400, Mcc(20, 10): 100, Mcc(12, 2): 200}
RATES = (1, 2, 3, 4)
HIGH_RATES = {Mcc(8, 4): (5, 6, 7), Mcc(20, 10): (6, 8, 13, 19)}  # up to every cell
HIGH_RATE_RUNS = 20
HIGH_RATE_BUDGET = 3  # times the mean runtime of one-bit mutation
NONEMPTY_RUNS = {Mcc(4, 2): 4000, Mcc(8, 4): 2000, Mcc(20, 10): 200}
NONEMPTY_RATES = (1.0, 2.0)
TRAINING_RUNS = RATE_RUNS | {CROWDED: 100}
TRAIN_STEPS = (0, 1, 4, 16, 64)
LAST_CELL_RUNS = 400
LAST_CELL_STEPS = (4, 16)

STRICT_SIZES = (Mcc(2, 2), Mcc(3, 2), Mcc(4, 2), Mcc(8, 4))
STRICT_RUNS = 200
STRICT_BUDGET = 50_000
SHOWN_STUCK = Mcc(3, 2)


def inherited(scratch: Path, problem: Problem, runs: int, **options: Any) -> Report:
    """Sweep one setting under the placement inherited."""
    algorithm = Algorithm(placement="inherited", **options)
    path = scratch / f"inherited-{algorithm.max_generations}.sqlite"
    return geonas.sweep(problem, algorithm, path, runs=runs, seed=SEED)


def cost_ratio(summary: Summary, baseline: Summary) -> Estimate:
    """One setting's evaluations over another's."""
    found = compare(summary, baseline)
    return Estimate(found.evaluations, found.evaluations_low, found.evaluations_high)


def with_last_cell(problem: Mcc) -> Problem:
    """The same labels with one more class declared, which gives class M a cell."""
    labels = problem.face_labels.reshape(2, -1).tolist()
    return Problem(*labels, classes=problem.classes + 1, name="a cell for every label")


def size_label(problem: Problem) -> str:
    return f"M = {problem.classes}, r = {problem.r}"


def level_line(ax: Axes) -> None:
    ax.axhline(1, color=MUTED, linestyle="--", linewidth=1)


# What the oracle is worth


def coupon_time(problem: Mcc) -> float:
    """(M − 1) n ln(rM): about rM blocks must each be drawn with the right cell and wedge."""
    return (problem.classes - 1) * problem.n * math.log(problem.r * problem.classes)


def oracle(out: Path, scratch: Path) -> None:
    """The paper's Figure 3 with and without the oracle, and how the runtime grows."""
    figure = new_figure(12, 4.2)
    by_classes, by_r, scaled = figure.subplots(1, 3, gridspec_kw={"wspace": 0.08})
    rows = []
    baseline = {}
    for index, (outer, inner) in enumerate(MUTATIONS):
        is_baseline = index == 0
        problems = ALONG_CLASSES + ALONG_R + (FURTHER_SIZES if is_baseline else [])
        means, oracle_means = {}, {}
        for problem in dict.fromkeys(problems):
            runs = BASELINE_RUNS if is_baseline or problem == CROWDED else FIGURE_RUNS
            (summary,) = inherited(scratch, problem, runs, outer=outer, inner=inner).settings
            paper = measure(scratch, problem, ORACLE_RUNS, outer=outer, inner=inner)
            means[problem] = generations(summary)
            oracle_means[problem] = generations(paper)
            setting = [problem.classes, problem.r, outer, inner, runs]
            found = [*means[problem], summary.median, summary.blocks.mean]
            rows.append([*setting, *found, paper.mean, *ratio(summary, paper)])
        if is_baseline:
            baseline = means
        for ax, line, along in ((by_classes, ALONG_CLASSES, "classes"), (by_r, ALONG_R, "r")):
            curve(ax, index, [(getattr(p, along), means[p]) for p in line], f"{outer}, {inner}")
            curve(
                ax, index, [(getattr(p, along), oracle_means[p]) for p in line], "", linestyle=":"
            )

    chart(by_classes, "M", "generations", "r = 10. Dotted: with the oracle")
    chart(by_r, "r", "generations", "M = 20")
    for ax in (by_classes, by_r):
        ax.set(yscale="log", ylim=(20, 5e6))
    ticks(by_classes.xaxis, range(4, 25, 4))
    ticks(by_r.xaxis, [problem.r for problem in ALONG_R])
    by_r.legend(frameon=False, loc="lower right", fontsize=9, ncols=2)
    draw_scaled(scaled, baseline)
    save(figure, out / "oracle.png")
    header = "classes r outer inner runs mean low high median blocks oracle_mean"
    write_table(out / "oracle.csv", f"{header} worth worth_low worth_high", rows)
    header = "of sizes exponent low high coupon_exponent"
    write_table(out / "oracle-fit.csv", header, exponents(baseline))


def draw_scaled(ax: Axes, means: dict[Mcc, Estimate]) -> None:
    """The runtime over a coupon collector's, which would be level if that were the whole story."""
    for index, classes in enumerate((2, 4, 8, 20)):
        line = sorted((p for p in means if p.classes == classes), key=lambda p: p.r)
        points = [(classes / p.r, means[p].times(1 / coupon_time(p))) for p in line]
        curve(ax, 4 + index, points, f"M = {classes}")
    chart(ax, "M / r", "generations / ((M − 1) n ln(rM))", "One-bit, local: against a collector")
    ax.set(xscale="log", yscale="log")
    ticks(ax.xaxis, (0.1, 0.3, 1, 3, 10))
    ticks(ax.yaxis, (10, 20, 50, 100))
    ax.legend(frameon=False, loc="upper left", fontsize=9)


def exponents(means: dict[Mcc, Estimate]) -> Iterator[list[object]]:
    """Fit c (M − 1)^a r^b where r ≥ max(M, 8), to the measurements and to `coupon_time`.

    The intervals cover sampling error, and not the choice of a power law.
    """
    sizes = [problem for problem in means if problem.r >= max(problem.classes, 8)]
    design = np.array([[1, math.log(p.classes - 1), math.log(p.r)] for p in sizes])
    solve = np.linalg.pinv(design)
    fitted = solve @ np.log([means[problem].value for problem in sizes])
    reaches = np.array([relative_reach(means[problem]) for problem in sizes])
    reach = np.sqrt(solve**2 @ reaches**2)
    predicted = solve @ np.log([coupon_time(problem) for problem in sizes])
    for k, name in ((1, "M - 1"), (2, "r")):
        yield [
            name,
            len(sizes),
            fitted[k],
            fitted[k] - reach[k],
            fitted[k] + reach[k],
            predicted[k],
        ]


def last_faces(out: Path, scratch: Path) -> None:
    """Which faces are still wrong in the runs that are late.

    Class M has no cell, so its faces are right only where no block at all fires. The control gives
    it one.
    """
    algorithm = Algorithm(placement="inherited", max_generations=LATE)
    rows = []
    for problem in (CROWDED, with_last_cell(CROWDED)):
        report = inherited(scratch, problem, BASELINE_RUNS)
        (summary,) = report.settings
        late = np.flatnonzero(report.runs[0].records["generations"] > LATE).tolist()
        only_last_class = 0
        for run in late:
            network = geonas.evolve(problem, algorithm, seed=SEED, run=run).network
            is_wrong = measure_probes(network).predicted != problem.face_labels
            only_last_class += bool((problem.face_labels[is_wrong] == CROWDED.classes).all())
        found = [
            *generations(summary),
            summary.median,
            summary.blocks.mean,
            len(late),
            only_last_class,
        ]
        rows.append([str(problem), BASELINE_RUNS, *found])
    header = "problem runs mean low high median blocks late only_last_class_wrong"
    write_table(out / "oracle-late.csv", header, rows)


# One-bit against bit-wise mutation


def rates(out: Path, scratch: Path) -> None:
    """Bit-wise mutation at each rate, over one-bit. The control has the oracle."""
    figure = new_figure(9, 3.9)
    without, with_oracle = figure.subplots(1, 2, sharey=True, gridspec_kw={"wspace": 0.08})
    rows = []
    for index, (problem, runs) in enumerate(RATE_RUNS.items()):
        (one_bit,) = inherited(scratch, problem, runs).settings
        oracle_one_bit = measure(scratch, problem, ORACLE_RUNS)
        ratios, oracle_ratios = {}, {}
        for rate in (rate for rate in RATES if rate < problem.classes):
            outer = f"bit-wise:{rate}"
            (summary,) = inherited(scratch, problem, runs, outer=outer).settings
            paper = measure(scratch, problem, ORACLE_RUNS, outer=outer)
            ratios[rate] = ratio(summary, one_bit)
            oracle_ratios[rate] = ratio(paper, oracle_one_bit)
            found = [*generations(summary), *ratios[rate], *oracle_ratios[rate]]
            rows.append([problem.classes, problem.r, rate, runs, *found])
        curve(without, index, ratios.items(), size_label(problem))
        curve(with_oracle, index, oracle_ratios.items(), size_label(problem))

    chart(without, "C", "generations of bit-wise:C, over one-bit's", "Inherited weights")
    chart(with_oracle, "C", "", "With the oracle")
    for ax in (without, with_oracle):
        ax.set(xscale="log", yscale="log")
        ticks(ax.xaxis, RATES)
        ticks(ax.yaxis, (0.5, 0.7, 1, 1.5, 2, 3))
        level_line(ax)
    with_oracle.legend(frameon=False, loc="upper right", fontsize=9)
    save(figure, out / "oracle-rates.png")
    header = "classes r C runs mean low high ratio ratio_low ratio_high"
    write_table(out / "oracle-rates.csv", f"{header} oracle_ratio oracle_low oracle_high", rows)


def high_rates(out: Path, scratch: Path) -> None:
    """How many runs finish at higher rates, which are too slow to wait for. C = 0 is one-bit."""
    rows = []
    for problem, high in HIGH_RATES.items():
        (one_bit,) = inherited(scratch, problem, RATE_RUNS[problem]).settings
        budget = round(HIGH_RATE_BUDGET * one_bit.mean)
        for rate in (0, *high):
            outer = f"bit-wise:{rate}" if rate else "one-bit"
            report = inherited(
                scratch, problem, HIGH_RATE_RUNS, outer=outer, max_generations=budget
            )
            (summary,) = report.settings
            fastest = report.runs[0].records["generations"].min()
            counts = [summary.runs, summary.successes, fastest]
            rows.append([problem.classes, problem.r, rate, budget, *counts])
    header = "classes r C budget runs successes fastest"
    write_table(out / "oracle-high-rates.csv", header, rows)


@geonas.mutation
def nonempty(x, rng, rate=1.0):
    """Bit-wise local mutation, drawn again until it picks a cell."""
    picked = False
    while not picked:
        for cell in range(x.cells):
            if rng.random() < rate / x.cells:
                x.operate(cell, rng)
                picked = True


def nonempty_rates(out: Path, scratch: Path) -> None:
    """The control: bit-wise mutation spends no evaluation on an offspring with no cell picked."""
    rows = []
    for problem, runs in NONEMPTY_RUNS.items():
        (one_bit,) = inherited(scratch, problem, runs).settings
        oracle_one_bit = measure(scratch, problem, ORACLE_RUNS)
        for rate in NONEMPTY_RATES:
            mutation = nonempty(rate=rate)
            (summary,) = inherited(scratch, problem, runs, mutation=mutation).settings
            paper = measure(scratch, problem, ORACLE_RUNS, mutation=mutation)
            setting = [problem.classes, problem.r, rate, runs]
            times = [one_bit.mean, *generations(summary)]
            ratios = [*ratio(summary, one_bit), *ratio(paper, oracle_one_bit)]
            rows.append([*setting, *times, *ratios])
    header = "classes r C runs one_bit mean low high ratio ratio_low ratio_high"
    write_table(out / "oracle-nonempty.csv", f"{header} oracle_ratio oracle_low oracle_high", rows)


# Training, growth and strict selection


def training(out: Path, scratch: Path) -> None:
    """What training steps save in generations and in blocks, and what they cost in evaluations."""
    figure = new_figure(12, 3.9)
    axes = by_generations, by_evaluations, by_blocks = figure.subplots(
        1, 3, gridspec_kw={"wspace": 0.08}
    )
    rows = []
    for index, (problem, runs) in enumerate(TRAINING_RUNS.items()):
        (untrained,) = inherited(scratch, problem, runs, train_steps=0).settings
        times, costs, sizes = [], [], []
        for steps in TRAIN_STEPS:
            report = inherited(scratch, problem, runs, train_steps=steps)
            (summary,) = report.settings
            cost = cost_ratio(summary, untrained)
            time = ratio(summary, untrained)
            if steps == 0:
                time = cost = Estimate(1, None, None)
            times.append((1 + steps, time))
            costs.append((1 + steps, cost))
            sizes.append((1 + steps, blocks(report).times(1 / smallest_optimum(problem))))
            found = [*evaluations(summary), *cost, *blocks(report)]
            rows.append([problem.classes, problem.r, steps, runs, summary.mean, *found])
        for ax, points in zip(axes, (times, costs, sizes), strict=True):
            curve(ax, index, points, size_label(problem))

    chart(by_generations, "training steps T", "over those at T = 0", "Generations")
    chart(by_evaluations, "training steps T", "over those at T = 0", "Evaluations")
    chart(by_blocks, "training steps T", "over those of the smallest optimum", "Blocks at the end")
    for ax in axes:
        ax.set_xscale("log")
        ax.set_xticks([1 + steps for steps in TRAIN_STEPS], map(str, TRAIN_STEPS))
        ax.set_xticks([], minor=True)
        level_line(ax)
    for ax in (by_generations, by_evaluations):
        ax.set_yscale("log")
    ticks(by_generations.yaxis, (0.01, 0.03, 0.1, 0.3, 1))
    ticks(by_evaluations.yaxis, (0.5, 1, 2, 4))
    by_generations.legend(frameon=False, loc="lower left", fontsize=9)
    save(figure, out / "oracle-training.png")
    header = "classes r train_steps runs generations evaluations low high"
    header += " ratio ratio_low ratio_high blocks blocks_low blocks_high"
    write_table(out / "oracle-training.csv", header, rows)


def training_with_last_cell(out: Path, scratch: Path) -> None:
    """The control: whether training still saves evaluations once class M has a cell."""
    rows = []
    for problem in (CROWDED, with_last_cell(CROWDED)):
        (untrained,) = inherited(scratch, problem, LAST_CELL_RUNS, train_steps=0).settings
        for steps in LAST_CELL_STEPS:
            (summary,) = inherited(scratch, problem, LAST_CELL_RUNS, train_steps=steps).settings
            setting = [str(problem), steps, LAST_CELL_RUNS]
            costs = [evaluations(untrained).value, *evaluations(summary)]
            rows.append([*setting, *costs, *cost_ratio(summary, untrained)])
    header = "problem train_steps runs untrained evaluations low high ratio ratio_low ratio_high"
    write_table(out / "oracle-last-cell.csv", header, rows)


def neighbours(network: Network) -> Iterator[Network]:
    """Every network that one operation can make: a block is added, deleted, or changes its type.

    A block of a new type is a new block, and may be on any wedge.
    """
    problem = network.problem
    angles = [problem.bisector(wedge + 1) for wedge in range(problem.n)]
    new_blocks = [Block(kind, angle) for kind in "ABC" for angle in angles]
    cells = [list(cell) for cell in network.blocks]
    for index, cell in enumerate(cells):
        changed = [[*cell, new] for new in new_blocks]
        for place, old in enumerate(cell):
            rest = cell[:place] + cell[place + 1 :]
            changed.append(rest)
            changed += [[*rest, new] for new in new_blocks if new.type != old.type]
        for new_cell in changed:
            yield Network([*cells[:index], new_cell, *cells[index + 1 :]], problem)


def blocks_on_wrong_wedges(network: Network) -> Iterator[str]:
    """For each wedge with a wrong face, the blocks that sit on it, in words."""
    problem = network.problem
    is_wrong = measure_probes(network).predicted != problem.face_labels
    for wedge in 1 + np.flatnonzero(is_wrong.reshape(2, -1).any(0)):
        names = [
            f"{block.type} of cell {number}"
            for number, cell in enumerate(network.blocks, 1)
            for block in cell
            if math.isclose(block.angle, problem.bisector(wedge))
        ]
        yield f"On wedge {wedge}: {', '.join(names) or 'no block'}"


def stuck(out: Path, scratch: Path) -> None:
    """How often `strict` finishes, and the first network on which it does not."""
    strict = {"selection": "strict", "max_generations": STRICT_BUDGET}
    rows = []
    for problem in STRICT_SIZES:
        (summary,) = inherited(scratch, problem, STRICT_RUNS, **strict).settings
        paper = measure(scratch, problem, STRICT_RUNS, **strict)
        setting = [problem.classes, problem.r, STRICT_BUDGET, STRICT_RUNS]
        rows.append([*setting, *share(summary.successes, STRICT_RUNS), paper.success_rate])
    header = "classes r budget runs finished low high finished_with_oracle"
    write_table(out / "oracle-strict.csv", header, rows)

    records = inherited(scratch, SHOWN_STUCK, STRICT_RUNS, **strict).runs[0].records
    run = int(records["reached_optimum"].argmin())
    algorithm = Algorithm(placement="inherited", **strict)
    network = geonas.evolve(SHOWN_STUCK, algorithm, seed=SEED, run=run).network
    score = measure_probes(network).score
    scores = [measure_probes(neighbour).score for neighbour in neighbours(network)]
    if max(scores) > score:
        raise RuntimeError(f"run {run} is only slow: one operation can improve its network")

    figure = new_figure(9, 4.9)
    truth, decisions = figure.subplots(1, 2)
    polygons = geonas.measure_polygons(network)
    draw_labels(truth, polygons, rim=True).class_legend()
    title = (
        f"Run {run} of strict, at {percent(polygons.accuracy)}. Of {len(scores)} neighbours none "
        f"is better, and {scores.count(score)} tie. {'; '.join(blocks_on_wrong_wedges(network))}"
    )
    draw_decisions(decisions, polygons, title, rim=True, legend=True)
    save(figure, out / "oracle-stuck.png")
