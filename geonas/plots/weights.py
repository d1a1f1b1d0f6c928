"""The hidden weights for which Lemma 3.2 holds."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from geonas.base.errors import InputError
from geonas.plots.legends import shared_legend
from geonas.plots.style import INK, axes_row, chart, new_figure
from geonas.proof.weights import WeightMap

_HOLDS = "#8fc3e6"
_PAPER = {"below": 0.5, "above": 0.4, "bias": 0.1}
_SYMBOLS = {"below": "α", "above": "β", "bias": "b"}
_NAMES = {
    "below": "α, the weight of the cell below",
    "above": "β, the weight of the cell above",
    "bias": "b, the last class's bias",
}


def plot_weights(weights: WeightMap, ax: Axes | None = None) -> Axes:
    """Shade the hidden weights for which Lemma 3.2 holds, and mark the paper's.

    Args:
        weights: from `map_weights`, with lists for two of its axes and one value for the third.
        ax: where to draw; by default a new figure.

    Returns:
        The axes.
    """
    values = {name: getattr(weights, name) for name in _PAPER}
    varied = [name for name in _PAPER if len(values[name]) > 1]
    if len(varied) != 2:
        raise InputError(f"two of below, above and bias must vary in a picture, not {len(varied)}")
    (ax,) = axes_row(ax, 1, (4.5, 4.5))
    (fixed,) = set(_PAPER) - set(varied)
    (x, columns), (y, rows) = (np.unique(values[name], return_index=True) for name in varied)
    holds = weights.holds.squeeze()[np.ix_(columns, rows)].T
    colours = ListedColormap(["none", _HOLDS])
    ax.pcolormesh(x, y, holds, cmap=colours, vmin=0, vmax=1, shading="nearest")
    ax.fill([], [], color=_HOLDS, label=f"Lemma 3.2 holds for all of {weights.problem}")
    if np.isclose(values[fixed][0], _PAPER[fixed]):
        ax.plot(*(_PAPER[name] for name in varied), "o", color=INK, label="the paper's weights")
    chart(ax, _NAMES[varied[0]], _NAMES[varied[1]], f"{_SYMBOLS[fixed]} = {values[fixed][0]:g}")
    return ax


def weights_figure(maps: Sequence[WeightMap]) -> Figure:
    """`plot_weights` for each of some maps, side by side on a figure of their own."""
    figure = new_figure(3.6 * len(maps), 4)
    for weights, ax in zip(maps, figure.subplots(1, len(maps), squeeze=False)[0], strict=True):
        plot_weights(weights, ax)
    shared_legend(figure, 2)
    return figure
