"""Accuracy against size: the exact front, and a search's archive beside it."""

import math
from collections.abc import Iterable, Sequence
from typing import Protocol

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from geonas.base.checks import expect
from geonas.base.errors import InputError
from geonas.plots.legends import shared_legend
from geonas.plots.style import SERIES, axes_row, chart, new_figure
from geonas.problem.front import Front


class TradeOff(Protocol):
    """A point of a front, or a member of an archive."""

    @property
    def size(self) -> float:
        """In blocks or in neurons."""

    @property
    def accuracy(self) -> float:
        """The share of the disk that is right."""


def plot_front(
    front: Front | None,
    ax: Axes | None = None,
    *,
    archive: Iterable[TradeOff] = (),
    size: str | None = None,
) -> Axes:
    """Draw the best accuracy within each size, and what a search found.

    Args:
        front: from `pareto_front`, or None where no exact front is known.
        ax: where to draw; by default on a new figure.
        archive: anything whose members have a `size` and an `accuracy`.
        size: the measure's name on the axis; by default the front's.

    Returns:
        The axes.
    """
    members = _members(front, archive)
    (ax,) = axes_row(ax, 1, (6, 4))
    _draw(ax, front, members, size, error=False)
    ax.legend(frameon=False, loc="lower right")
    return ax


def front_figure(
    front: Front | None, *, archive: Iterable[TradeOff] = (), size: str | None = None
) -> Figure:
    """`plot_front`, beside the error on a logarithmic scale, where single segments show.

    Args:
        front: from `pareto_front`, or None where no exact front is known.
        archive: anything whose members have a `size` and an `accuracy`.
        size: the measure's name on the axes; by default the front's.

    Returns:
        A figure for `save_figure`.
    """
    members = _members(front, archive)
    figure = new_figure(11, 4.4)
    for ax, error in zip(figure.subplots(1, 2), (False, True), strict=True):
        _draw(ax, front, members, size, error=error)
    shared_legend(figure, 2)
    return figure


def _members(front: Front | None, archive: Iterable[TradeOff]) -> list[TradeOff]:
    members = sorted(archive, key=lambda member: member.size)
    if front is not None:
        expect("front", front, Front, "pareto_front(Mcc(3, 2))")
    elif not members:
        raise InputError("there is nothing to draw: give a front, an archive or both")
    return members


def _draw(
    ax: Axes, front: Front | None, archive: list[TradeOff], size: str | None, *, error: bool
) -> None:
    def series(points: Sequence[TradeOff]) -> tuple[list[float], list[float]]:
        return [p.size for p in points], [1 - p.accuracy if error else p.accuracy for p in points]

    exact = front.points if front else ()
    crowded = max(len(exact), len(archive)) > 80
    if exact:
        style = "-" if crowded else ".-"
        label = f"exact front ({len(exact):,} points)"
        ax.step(*series(exact), style, where="post", color=SERIES[0], label=label, gid="front")
    if archive:
        ax.step(
            *series(archive),
            "o" if exact else "o-",
            where="post",
            color=SERIES[1],
            fillstyle="none",
            markersize=2.5 if crowded else 7,
            label=f"archive ({len(archive):,} members)",
            gid="archive",
        )
    measure = size or (front.size if front else "size")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if not error:
        where = f" on {front.problem}" if front else ""
        chart(ax, measure, "accuracy", f"Accuracy against size{where}")
        return
    least = min(filter(None, series([*exact, *archive])[1]), default=1.0)
    decade = 10.0 ** math.floor(math.log10(least))
    ax.set_yscale("symlog", linthresh=decade, linscale=0.6)  # so that an error of 0 has a place
    ax.set_ylim(-decade / 3, 1.2)
    chart(ax, measure, "1 − accuracy", "The error, on a logarithmic scale")
