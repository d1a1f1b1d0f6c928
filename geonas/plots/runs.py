"""Pictures of one search: its fitness curve, its start and end, and its animation."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from geonas.base.arrays import Floats
from geonas.base.errors import InputError
from geonas.files.output import check_picture, replacing
from geonas.files.text import PathLike
from geonas.measure.polygons import Polygons, measure_polygons
from geonas.network.classifier import Network
from geonas.plots.front import front_figure
from geonas.plots.paths import block_paths, draw, joined
from geonas.plots.regions import draw_decisions, draw_labels
from geonas.plots.rim import magnify_path
from geonas.plots.style import ALERT, INK, SERIES, axes_row, chart, error_axis, new_figure, percent
from geonas.problem.architecture import ArchitectureLike
from geonas.problem.disk import Problem
from geonas.problem.front import pareto_front
from geonas.search.algorithm import Algorithm
from geonas.search.frames import Frame, replay_frames, thinned
from geonas.search.plan import SearchPlan
from geonas.search.result import ArchiveResult, Improvement, NoisyResult, SearchResult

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
    ax.step(*_best_so_far(result), where="post", color=SERIES[0])
    chart(ax, "generation", "accuracy", "Fitness")
    return ax


def _best_so_far(result: SearchResult) -> tuple[list[int], Floats]:
    """The corners of a run's fitness curve, up to its last generation."""
    generations = [step.generation for step in result.history] + [result.generations]
    return generations, np.array([step.accuracy for step in (*result.history, result.history[-1])])


def _plot_errors(problem: Problem, result: SearchResult, ax: Axes, title: str) -> None:
    generations, accuracies = _best_so_far(result)
    ax.step(generations, 1 - accuracies, where="post", color=SERIES[0])
    chart(ax, "generation", "1 − accuracy", title)
    error_axis(ax, problem)
    if result.stop_reason == "target":  # such a run is not meant to reach 0
        ax.set_ylim(bottom=(1 - result.accuracy) / 2)


def result_figure(problem: Problem, algorithm: Algorithm, result: SearchResult) -> Figure:
    """GSEMO's archive, against the exact front if there is one; or else the fitness curve."""
    if isinstance(result, ArchiveResult):
        plan = SearchPlan(problem, algorithm, result.start)
        has_front = plan.follows_lemma and result.evolved.placement.by_rule
        front = pareto_front(problem, result.size) if has_front else None
        return front_figure(front, archive=result.archive, size=result.size)
    figure = new_figure(10, 4)
    whole, fine = figure.subplots(1, 2)
    plot_history(result, whole)
    _plot_errors(problem, result, fine, str(problem))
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
    start: ArchitectureLike | Network | None = None,
    rim: bool = False,
) -> None:
    """Replay a run as a GIF: the regions fill in beside the fitness curve.

    Where weights are inherited, each block is outlined, so that it can be seen to find its place.

    Args:
        problem: the one on which the run was made.
        algorithm: the one that made it.
        result: from `evolve`. Up to 48 of its improvements become frames.
        path: the file, ending in .gif.
        start: the architecture or the network that the run was given, if any.
        rim: whether to magnify the rim, so that every segment is a band.
    """
    check_picture(path, [".gif"])
    shown = thinned([step.accuracy for step in result.history], _MOST_FRAMES)
    steps = [result.history[index] for index in shown]
    replay = replay_frames(
        problem,
        algorithm,
        [step.generation for step in steps],
        seed=result.seed,
        run=result.run,
        start=start,
        best_so_far=True,
    )
    frames = list(replay)
    _check_replay(steps, frames)
    inherits = frames[0].evolved.placement.inherits

    first, *rest = _pictures(problem, result, frames, inherits=inherits, rim=rim)
    with replacing(path) as scratch:
        milliseconds = [300] * len(rest) + [2000]
        first.save(scratch, "GIF", save_all=True, append_images=rest, duration=milliseconds, loop=0)


def _pictures(
    problem: Problem, result: SearchResult, frames: list[Frame], *, inherits: bool, rim: bool
) -> Iterator[Image.Image]:
    """Each frame's decisions, beside the run's curve with a marker at its generation."""
    figure = new_figure(9, 4.4)
    canvas: Any = FigureCanvasAgg(figure)
    disk, curve = figure.subplots(1, 2)
    if inherits:  # most of such a run goes into the last per cent
        _plot_errors(problem, result, curve, "Error")
    else:
        plot_history(result, curve)
    (marker,) = curve.plot([], [], "o", color=ALERT, clip_on=False, in_layout=False)

    # The layout is fixed by the first frame, so that nothing jitters. The curve is drawn only
    # once, as it takes longer than the disk.
    _draw_frame(disk, frames[0], inherits=inherits, rim=rim)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    disk.set_visible(False)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)
    disk.set_visible(True)

    for frame in frames:
        _draw_frame(disk, frame, inherits=inherits, rim=rim)
        marker.set_data([frame.generation], [1 - frame.accuracy if inherits else frame.accuracy])
        canvas.restore_region(background)
        figure.draw_artist(disk)
        figure.draw_artist(marker)
        yield Image.fromarray(np.array(canvas.buffer_rgba())).convert("RGB")


def _draw_frame(ax: Axes, frame: Frame, *, inherits: bool, rim: bool) -> None:
    """Replace what the axes show by a frame's decisions."""
    network = frame.network()
    title = f"Generation {frame.generation:,}: {percent(frame.accuracy)}"
    if inherits:
        title += f", {frame.architecture.blocks:,} blocks"
    ax.clear()
    draw_decisions(ax, measure_polygons(network), title, rim)
    if inherits:
        _outline_blocks(ax, network, rim)


def _check_replay(steps: list[Improvement], frames: list[Frame]) -> None:
    """Refuse to draw another run beside a result's curve."""
    replayed = {frame.generation: frame.accuracy for frame in frames}
    for step in steps:
        if not math.isclose(replayed.get(step.generation, -1), step.accuracy, abs_tol=1e-9):
            raise InputError(
                f"the replay differs from the result in generation {step.generation:,}. Give the "
                "problem, the algorithm and the start that made it, and draw from rng alone"
            )


def _outline_blocks(ax: Axes, network: Network, rim: bool) -> None:
    outlines = joined(block_paths(network))
    if rim and len(outlines):
        outlines = magnify_path(network.problem, outlines)
    draw(ax, outlines, edgecolor=INK, linewidth=0.7, gid="blocks")
