"""Tracing single points through the network."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from geonas.base import limits
from geonas.base.arrays import Floats, Ints
from geonas.base.errors import InputError, quote
from geonas.network.classifier import Network, check_measurable
from geonas.network.inputs import as_points
from geonas.network.layers import decide, to_numpy


@dataclass(frozen=True)
class Classified:
    """One point's way through the network.

    Attributes:
        x: its first coordinate.
        y: its second.
        label: the class that the problem gives it, or None outside the disk.
        cells: what each cell outputs, [M − 1].
        hidden: h, [M].
        probabilities: [M].
        predicted: the network's class, from 1.
    """

    x: float
    y: float
    label: int | None
    cells: list[int]
    hidden: list[float]
    probabilities: list[float]
    predicted: int


class Classification(list[Classified]):
    """A list with a `Classified` for each point.

    Attributes:
        accuracy: the share of the points that get the labels you gave, or None if you gave none.
    """

    accuracy: float | None = None


class Routes(NamedTuple):
    """Many points' ways through the network. Points on which the same cells fire share a route."""

    points: Floats  # [points, 2]
    labels: Ints  # [points]: the problem's, or 0 outside the disk
    route: Ints  # [points]: an index into each of the following
    cells: list[list[int]]
    hidden: list[list[float]]
    probabilities: list[list[float]]
    predicted: Ints


def classify(
    network: Network, points: ArrayLike | Tensor, labels: ArrayLike | Tensor | None = None
) -> Classification:
    """Trace points through the cells, the hidden layer and softmax.

    This makes an object of each point. For the classes alone, `network.predict` is far lighter.

    Args:
        network: on any problem.
        points: one point (x, y), or many, [..., 2].
        labels: the class that each should get, from 1, [...].

    Returns:
        A list of the points' traces, which with labels also has an `accuracy`.

    >>> from geonas import build_network
    >>> traced = classify(build_network("2,2,2", r=2), [(0.5, 0.1), (0.1, 0.5)], labels=[1, 1])
    >>> [point.predicted for point in traced], traced.accuracy
    ([1, 2], 0.5)
    """
    routes = find_routes(network, points)
    given = None if labels is None else check_labels(labels, network.problem.classes)
    if given is not None and len(given) != len(routes.points):
        raise InputError(f"there are {len(routes.points):,} points but {len(given):,} labels")
    cells, hidden, chances, predicted = *routes[3:6], routes.predicted.tolist()
    columns = *routes.points.T.tolist(), routes.labels.tolist(), routes.route.tolist()
    traced = Classification(
        Classified(x, y, label or None, cells[k][:], hidden[k][:], chances[k][:], predicted[k])
        for x, y, label, k in zip(*columns, strict=True)
    )
    if given is not None and traced:
        traced.accuracy = float(np.mean(routes.predicted[routes.route] == given))
    return traced


def check_labels(labels: ArrayLike | Tensor, classes: int) -> Ints:
    """Classes from 1, as a flat array."""
    try:
        values = to_numpy(labels) if isinstance(labels, Tensor) else np.asarray(labels, float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"labels must be the classes 1..{classes}, not {quote(labels)}") from error
    values = values.ravel()
    for place in np.flatnonzero(~np.isin(values, np.arange(1, classes + 1)))[:1]:
        advice = ". If yours count from 0, add 1" if values[place] == 0 else ""
        raise InputError(
            f"labels must be the classes 1..{classes}, but that of point {place + 1:,} is "
            f"{values[place]:g}{advice}"
        )
    return values.astype(np.int64)


@torch.no_grad()
def find_routes(network: Network, points: ArrayLike | Tensor) -> Routes:
    """Send every point through the cells, and each pattern of cells through the later layers."""
    problem = check_measurable(network)
    places = to_numpy(as_points(points, torch.empty(0, dtype=torch.float64))).reshape(-1, 2)
    limits.TRACED.check(len(places) * problem.classes, "Use --summary, or network.predict")
    fired = network.cell_outputs(torch.from_numpy(places))
    first, route = _distinct_rows(to_numpy(fired))
    cells = fired[first.tolist()]
    hidden = network.hidden(cells)
    chances = network.softmax(hidden)
    layers = cells.long().tolist(), hidden.tolist(), chances.tolist()
    predicted = decide(chances).numpy(force=True)
    return Routes(places, problem.labels_at(places), route, *layers, predicted)


def _distinct_rows(rows: Floats) -> tuple[Ints, Ints]:
    """Where each distinct row first stands, and which of them each row is."""
    bits = rows == 1
    if not (bits | (rows == 0)).all():  # a hook has made the cells' outputs fractions
        return np.arange(len(rows)), np.arange(len(rows))
    packed = np.ascontiguousarray(np.packbits(bits, axis=1))
    width = packed.shape[1]
    keys = packed.view(f"u{width}" if width <= 2 else f"V{width}")[:, 0]
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return first, which
