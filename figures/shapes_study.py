"""How search and training share the work on shapes, and what a cap costs (docs/findings.md)."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from studies import SEED, curve, save, ticks, write_table

import geonas
from geonas import Algorithm, Problem, SearchResult, example_problem, plots
from geonas.base.intervals import Estimate, mean_estimate
from geonas.plots.charts import series_style
from geonas.plots.style import chart, new_figure

PROBLEMS = ("star", "frame", "house")
RUNS = 12
EVALUATIONS = 30_000
TRAIN_STEPS = (0, 1, 3, 8, 32, 128, 1024)
DEFAULT_STEPS = 8
CAPS = (3, 6, 9, 12, 24)
PATIENCE = 4  # times the budget, for the control that asks whether a cap only slows a run down


def runs_of(problem: Problem, steps: int, evaluations: int, **options: Any) -> list[SearchResult]:
    """Runs that stop at no target, and spend no more than so many evaluations."""
    starts = options.pop("starts", [None] * RUNS)
    generations = (evaluations - 1) // (1 + steps)
    algorithm = Algorithm(train_steps=steps, max_generations=generations, target=1, **options)
    return [
        geonas.evolve(problem, algorithm, seed=SEED, run=run, start=start, loop="compiled")
        for run, start in enumerate(starts)
    ]


def error(results: list[SearchResult]) -> Estimate:
    """The geometric mean of 1 − accuracy, since the runs' errors differ by factors."""
    digits, fewest, most = mean_estimate([-math.log10(1 - result.accuracy) for result in results])
    return Estimate(10**-digits, 10**-most, 10**-fewest)


def shapes(out: Path, scratch: Path) -> None:
    figure = new_figure(12, 3.9)
    by_steps, alone, by_cap = figure.subplots(1, 3, sharey=True, gridspec_kw={"wspace": 0.04})
    rows = []

    def noted(name: str, setting: str, results: list[SearchResult]) -> Estimate:
        blocks = float(np.mean([result.architecture.blocks for result in results]))
        rows.append([name, setting, RUNS, results[0].evaluations, *error(results), blocks])
        return error(results)

    for index, name in enumerate(PROBLEMS):
        problem = example_problem(name)
        trained = {steps: runs_of(problem, steps, EVALUATIONS) for steps in TRAIN_STEPS}
        errors = {steps: noted(name, f"T={steps}", trained[steps]) for steps in TRAIN_STEPS}
        curve(by_steps, index, [(1 + steps, errors[steps]) for steps in TRAIN_STEPS], name)

        # One generation is one mutation, and then nothing but training.
        cells = problem.classes - 1
        starts = {
            "1 of each\ntype": [None] * RUNS,
            "10 of each\ntype": [[(10, 10, 10)] * cells] * RUNS,
            "10 of\ntype C": [[(0, 0, 10)] * cells] * RUNS,
            "the counts\nsearch found": [result.architecture for result in trained[DEFAULT_STEPS]],
        }
        points = []
        for place, (label, start) in enumerate(starts.items()):
            results = runs_of(problem, EVALUATIONS - 2, EVALUATIONS, starts=start)
            setting = f"training alone: {' '.join(label.split())}"
            points.append((place + 0.12 * (index - 1), noted(name, setting, results)))
        curve(alone, index, points, name, linestyle="none")

        for budget, dashes in ((EVALUATIONS, "-"), (PATIENCE * EVALUATIONS, ":")):
            points = []
            for cap in CAPS if budget == EVALUATIONS else CAPS[:3]:
                if cap >= 3 * cells:  # the start must fit
                    results = runs_of(problem, DEFAULT_STEPS, budget, max_blocks=cap)
                    points.append((cap, noted(name, f"max_blocks={cap}", results)))
            curve(by_cap, index, points, name, linestyle=dashes)
        for ax in (alone, by_cap):
            colour = series_style(index)["color"]
            ax.axhline(errors[DEFAULT_STEPS].value, color=colour, linestyle="--", linewidth=1)

    wrong = f"error after {EVALUATIONS:,} evaluations"
    chart(by_steps, "training steps T", wrong, "Search and training together")
    by_steps.set(xscale="log", yscale="log")
    ticks(by_steps.xaxis, [1 + steps for steps in TRAIN_STEPS])
    by_steps.set_xticklabels(map(str, TRAIN_STEPS))
    by_steps.legend(frameon=False, fontsize=9)
    chart(alone, "blocks in each cell", "", "Training alone (dashed: T = 8)")
    alone.set_xticks(range(len(starts)), list(starts))
    alone.set_xlim(-0.5, len(starts) - 0.5)
    chart(by_cap, "--max-blocks", "", f"Under a cap (dotted: {PATIENCE} times as long)")
    by_cap.set_xscale("log")
    ticks(by_cap.xaxis, CAPS)
    save(figure, out / "shapes.png")
    write_table(out / "shapes.csv", "problem setting runs evaluations error low high blocks", rows)


def growing(out: Path, scratch: Path) -> None:
    """The README's animation, as `geonas search --problem house --seed 1 --animate` makes it."""
    problem = example_problem("house")
    result = geonas.evolve(problem, seed=SEED)
    plots.animate_search(problem, Algorithm(), result, out / "growing.gif")
