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
from geonas.problem.disk import Problem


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
            Points outside the disk count too.
        outside: how many of the points lie outside the disk, where the problem has no classes.
    """

    accuracy: float | None = None
    outside: int = 0


class Routes(NamedTuple):
    """Many points' ways through the network. Points on which the same cells fire share a route.

    Attributes:
        points: [points, 2].
        labels: each point's class in the problem, or 0 outside the disk, [points].
        route: each point's route, as an index into the four fields below, [points].
        cells: what the cells output on each route.
        hidden: the hidden layer's values on each route.
        probabilities: softmax's values on each route.
        predicted: the network's class on each route, from 1.
    """

    points: Floats
    labels: Ints
    route: Ints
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
        A list of the points' traces, with their count `outside` the disk and any `accuracy`.

    >>> from geonas import build_network
    >>> traced = classify(build_network("2,2,2", r=2), [(0.5, 0.1), (0.1, 0.5)], labels=[1, 1])
    >>> [point.predicted for point in traced], traced.accuracy
    ([1, 2], 0.5)
    """
    routes = find_routes(network, points)
    given = None if labels is None else check_labels(labels, network.problem.classes)
    if given is not None and len(given) != len(routes.points):
        raise InputError(f"there are {len(routes.points):,} points but {len(given):,} labels")
    xs, ys = routes.points.T.tolist()
    predicted = routes.predicted.tolist()
    traced = Classification(
        Classified(
            x=x,
            y=y,
            label=label or None,
            cells=routes.cells[route].copy(),
            hidden=routes.hidden[route].copy(),
            probabilities=routes.probabilities[route].copy(),
            predicted=predicted[route],
        )
        for x, y, label, route in zip(
            xs, ys, routes.labels.tolist(), routes.route.tolist(), strict=True
        )
    )
    traced.outside = count_outside(network.problem, routes.points)
    if given is not None and traced:
        traced.accuracy = float(np.mean(routes.predicted[routes.route] == given))
    return traced


def count_outside(problem: Problem, points: ArrayLike) -> int:
    """How many of the points, [..., 2], lie outside the disk."""
    return int(np.count_nonzero(problem.labels_at(points) == 0))


def check_labels(labels: ArrayLike | Tensor, classes: int) -> Ints:
    """The labels as a flat array, if all are classes from 1."""
    wanted = f"labels must be the classes 1..{classes}"
    try:
        values = to_numpy(labels) if isinstance(labels, Tensor) else np.asarray(labels, float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{wanted}, not {quote(labels)}") from error
    if _has_column_for_each_class(values):
        raise InputError(
            f"{wanted}, but these are one-hot, or probabilities, of shape {list(values.shape)}. "
            "Give labels.argmax(-1) + 1"
        )
    values = values.ravel()
    valid = np.arange(1, classes + 1)
    is_valid = np.isin(values, valid)
    if not is_valid.all():
        point = int(is_valid.argmin())
        advice = ". If yours count from 0, add 1" if np.isin(values + 1, valid).all() else ""
        raise InputError(f"{wanted}, but that of point {point + 1:,} is {values[point]:g}{advice}")
    return values.astype(np.int64)


def _has_column_for_each_class(labels: Floats) -> bool:
    """Whether each row of two or more labels sums to 1, which classes from 1 cannot do."""
    if labels.ndim < 2 or labels.shape[-1] < 2 or labels.size == 0:
        return False
    return bool(np.allclose(labels.sum(axis=-1), 1, atol=0.01))  # half precision rounds so much


@torch.no_grad()
def find_routes(network: Network, points: ArrayLike | Tensor) -> Routes:
    """Send every point through the cells, and each pattern of cells through the later layers."""
    problem = check_measurable(network)
    flat = to_numpy(as_points(points, torch.empty(0, dtype=torch.float64))).reshape(-1, 2)
    limits.TRACED.check(len(flat) * problem.classes, "Use --summary, or network.predict")
    fired = network.cell_outputs(torch.from_numpy(flat))
    first_points, route = _distinct_rows(to_numpy(fired))
    cells = fired[first_points.tolist()]
    hidden = network.hidden(cells)
    probabilities = network.softmax(hidden)
    return Routes(
        points=flat,
        labels=problem.labels_at(flat),
        route=route,
        cells=cells.long().tolist(),
        hidden=hidden.tolist(),
        probabilities=probabilities.tolist(),
        predicted=decide(probabilities).numpy(force=True),
    )


def _distinct_rows(rows: Floats) -> tuple[Ints, Ints]:
    """Where each distinct row first stands, and which of them each row is."""
    bits = rows == 1
    if not (bits | (rows == 0)).all():  # a hook has made the cells' outputs fractions
        return np.arange(len(rows)), np.arange(len(rows))
    packed = np.ascontiguousarray(np.packbits(bits, axis=1))
    width = packed.shape[1]
    # One key for each row: an integer if it fits two bytes, and otherwise the raw bytes.
    keys = packed.view(f"u{width}" if width <= 2 else f"V{width}")[:, 0]
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return first, which
