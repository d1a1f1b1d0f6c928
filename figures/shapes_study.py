"""How search and training share the work on shapes, and what a cap costs (docs/findings.md)."""

from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from studies import SEED, curve, median, save, ticks, write_table

import geonas
from geonas import Algorithm, example_problem, plots
from geonas.base.intervals import Estimate
from geonas.plots.charts import series_style
from geonas.plots.style import chart, new_figure

PROBLEMS = ("star", "frame", "house")
RUNS = 21
EVALUATIONS = 30_000
TRAIN_STEPS = (0, 1, 3, 8, 32, 128)
DEFAULT_STEPS = 8
CAPS = (3, 4, 6, 9, 12)
PATIENCE = 4  # times the budget, for the control that asks whether a cap only slows a run down
PATIENT_CAPS = (3, 6)
GUESS = 10  # blocks of type C in each cell: a good guess of the counts


class Study:
    """Runs settings, and keeps a row of shapes.csv for each."""

    HEADER = "problem inner train_steps cap guessed runs evaluations error low high blocks"

    def __init__(self) -> None:
        self.rows: list[list[object]] = []

    def error(
        self,
        name: str,
        *,
        inner: str = "carving",
        steps: int = DEFAULT_STEPS,
        cap: int | None = None,
        guessed: bool = False,
        evaluations: int = EVALUATIONS,
    ) -> Estimate:
        """The median error of runs that have no target, and start from the guess if `guessed`."""
        problem = example_problem(name)
        start = [(0, 0, GUESS)] * cells_of(name) if guessed else None
        algorithm = Algorithm(
            inner=inner,
            train_steps=steps,
            max_blocks=cap,
            max_generations=(evaluations - 1) // (1 + steps),
            target=1,
        )
        results = [
            geonas.evolve(problem, algorithm, seed=SEED, run=run, start=start, loop="compiled")
            for run in range(RUNS)
        ]
        error = median([1 - result.accuracy for result in results])
        blocks = median([result.architecture.blocks for result in results])
        setting = [name, inner, steps, cap, guessed, RUNS, evaluations]
        self.rows.append([*setting, *error, blocks.value])
        return error


def cells_of(name: str) -> int:
    return example_problem(name).classes - 1


def shapes(out: Path, scratch: Path) -> None:
    figure = new_figure(11, 7.4)
    grid = figure.subplots(2, 2, sharey=True, gridspec_kw={"wspace": 0.04, "hspace": 0.06})
    by_steps, by_cap, carving, local = grid.flat
    study = Study()
    for index, name in enumerate(PROBLEMS):
        errors = {steps: study.error(name, steps=steps) for steps in TRAIN_STEPS}
        curve(by_steps, index, [(1 + steps, errors[steps]) for steps in TRAIN_STEPS], name)
        default = errors[DEFAULT_STEPS]
        draw_caps(by_cap, index, study, name, default)
        draw_guess(carving, index, study, name, "carving", default)
        draw_guess(local, index, study, name, "local", study.error(name, inner="local"))

    wrong = f"median error after {EVALUATIONS:,} evaluations"
    chart(by_steps, "training steps T", wrong, "Search and training together")
    by_steps.set(xscale="log", yscale="log")
    ticks(by_steps.xaxis, [1 + steps for steps in TRAIN_STEPS])
    by_steps.set_xticklabels(map(str, TRAIN_STEPS))
    by_steps.legend(frameon=False, fontsize=9)
    title = f"Under a cap. Dashed: none. Dotted: {PATIENCE} times as long"
    chart(by_cap, "--max-blocks", "", title)
    by_cap.set_xscale("log")
    ticks(by_cap.xaxis, CAPS)
    chart(carving, "", wrong, f"Carving, and a guess of {GUESS} Cs in each cell")
    chart(local, "", "", "The same with --inner local")
    save(figure, out / "shapes.png")
    write_table(out / "shapes.csv", Study.HEADER, study.rows)


def draw_caps(ax: Axes, index: int, study: Study, name: str, uncapped: Estimate) -> None:
    """The error under each cap that holds the start, which has three blocks in each cell."""
    lines = ((CAPS, EVALUATIONS, "-"), (PATIENT_CAPS, PATIENCE * EVALUATIONS, ":"))
    for caps, budget, dashes in lines:
        possible = [cap for cap in caps if cap >= 3 * cells_of(name)]
        points = [(cap, study.error(name, cap=cap, evaluations=budget)) for cap in possible]
        if points:
            curve(ax, index, points, name, linestyle=dashes)
    ax.axhline(uncapped.value, color=series_style(index)["color"], linestyle="--", linewidth=1)


def draw_guess(
    ax: Axes, index: int, study: Study, name: str, inner: str, default: Estimate
) -> None:
    """The controls that tell what a guess of the counts gives from what its few blocks give."""
    cap = GUESS * cells_of(name)
    controls: dict[str, dict[str, Any]] = {
        "search from\nthe guess": {"guessed": True},
        "search, capped\nat its size": {"cap": cap},
        "from the guess,\nand capped": {"guessed": True, "cap": cap},
        # One generation is one mutation, and then nothing but training.
        "training\nthe guess": {"guessed": True, "steps": EVALUATIONS - 2},
    }
    errors = {"search": default}
    for label, options in controls.items():
        errors[label] = study.error(name, inner=inner, **options)
    shift = 0.12 * (index - 1)
    points = [(place + shift, error) for place, error in enumerate(errors.values())]
    curve(ax, index, points, name, linestyle="none")
    ax.set_xticks(range(len(errors)), list(errors), fontsize=9)
    ax.set_xlim(-0.5, len(errors) - 0.5)


def growing(out: Path, scratch: Path) -> None:
    """The README's animation, as `geonas search --problem house --seed 1 --animate` makes it."""
    problem = example_problem("house")
    result = geonas.evolve(problem, seed=SEED)
    plots.animate_search(problem, Algorithm(), result, out / "growing.gif")
