"""Pictures of one search: its fitness curve, its start and end, and its animation."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from geonas.files.output import check_picture, replacing
from geonas.files.text import PathLike
from geonas.measure.polygons import Polygons, measure_polygons
from geonas.placements.build import build_network
from geonas.plots.front import front_figure
from geonas.plots.regions import draw_decisions, draw_labels, percent
from geonas.plots.style import ALERT, SERIES, axes_row, chart, error_axis, new_figure
from geonas.problem.architecture import ArchitectureLike
from geonas.problem.disk import Problem
from geonas.problem.front import pareto_front
from geonas.search.algorithm import Algorithm
from geonas.search.evaluators.network import NetworkEvaluator
from geonas.search.evolve import snapshots
from geonas.search.plan import Job
from geonas.search.result import ArchiveResult, NoisyResult, SearchResult

_MOST_FRAMES = 48


def plot_history(result: SearchResult, ax: Axes | None = None) -> Axes:
    """Draw the best accuracy so far, over the generations.

    Args:
        result: from `evolve`.
        ax: where to draw; by default on a new figure.

    Returns:
        The axes.
    """
    (ax,) = axes_row(ax, 1, (6, 4))
    generations = [step.generation for step in result.history] + [result.generations]
    accuracies = [step.accuracy for step in (*result.history, result.history[-1])]
    ax.step(generations, accuracies, where="post", color=SERIES[0])
    chart(ax, "generation", "accuracy", "Fitness")
    return ax


def result_figure(problem: Problem, algorithm: Algorithm, result: SearchResult) -> Figure:
    """GSEMO's archive, against the exact front if there is one; or else the fitness curve."""
    if isinstance(result, ArchiveResult):
        front = pareto_front(problem, result.size) if Job(problem, algorithm).is_standard else None
        return front_figure(front, archive=result.archive, size=result.size)
    figure = new_figure(10, 4)
    whole, fine = figure.subplots(1, 2)
    (curve,) = plot_history(result, whole).get_lines()
    fine.step(curve.get_xdata(), 1 - np.asarray(curve.get_ydata()), where="post", color=SERIES[0])
    chart(fine, "generation", "1 − accuracy", str(problem))
    error_axis(fine, problem)
    if isinstance(result, NoisyResult) and result.validated_at is not None:
        fine.axvline(result.validated_at, color=ALERT, linestyle=":", label="validation first at 1")
        fine.legend(frameon=False)
    return figure


def journey_figure(
    result: SearchResult, start: Polygons, end: Polygons, *, rim: bool = False
) -> Figure:
    """The labels, the decisions at the start and at the end, and the fitness curve."""
    figure = new_figure(14, 4.2)
    labels, before, after, curve = figure.subplots(1, 4, width_ratios=[1, 1, 1, 1.1])
    draw_labels(labels, start, rim).class_legend()
    draw_decisions(before, start, f"Start: {percent(start.accuracy)} (errors hatched)", rim)
    draw_decisions(after, end, f"Generation {result.generations:,}: {percent(end.accuracy)}", rim)
    plot_history(result, curve).set_box_aspect(0.9)
    return figure


def animate_search(
    problem: Problem,
    algorithm: Algorithm,
    result: SearchResult,
    path: PathLike,
    *,
    start: ArchitectureLike | None = None,
    rim: bool = False,
) -> None:
    """Replay a run as a GIF: the regions fill in beside the fitness curve.

    Args:
        problem: the one on which the run was made.
        algorithm: the one that made it.
        result: from `evolve`. Up to 48 of its improvements become frames.
        path: the file, ending in .gif.
        start: the architecture that the run was given, if any.
        rim: whether to magnify the rim, so that every segment is a band.
    """
    check_picture(path, [".gif"])
    steps = snapshots(problem, algorithm, result, _MOST_FRAMES, start)
    figure = new_figure(9, 4.4)
    sheet = FigureCanvasAgg(figure)
    disk, curve = figure.subplots(1, 2)
    (marker,) = plot_history(result, curve).plot([], [], "o", color=ALERT)

    def frames() -> Iterator[Image.Image]:
        for step, architecture in steps:
            network = build_network(architecture, problem, algorithm.placement)
            if isinstance(algorithm.evaluator, NetworkEvaluator):
                algorithm.evaluator.edit(network)
            disk.clear()
            title = f"Generation {step.generation:,}: {percent(step.accuracy)}"
            draw_decisions(disk, measure_polygons(network), title, rim)
            marker.set_data([step.generation], [step.accuracy])
            sheet.draw()  # type: ignore[no-untyped-call]
            figure.set_layout_engine("none")  # so that the frames do not jitter
            yield Image.fromarray(np.array(sheet.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]

    first, *rest = frames()
    with replacing(path) as scratch:
        durations = [300] * len(rest) + [2000]
        first.save(scratch, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
