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
from geonas.base.notes import note
from geonas.network.classifier import Network, check_measurable
from geonas.network.inputs import as_points
from geonas.network.layers import decide, to_numpy
from geonas.problem.disk import Problem
from geonas.problem.labels import named_classes


@dataclass(frozen=True)
class Classified:
    """One point's way through the network.

    Attributes:
        x: its first coordinate, in the user's units.
        y: its second.
        label: the class that the problem gives it, or None outside the disk and on `Points`.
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
            Points outside the disk count too, with a `Note`.
        outside: how many of the points lie outside the disk, where the problem has no classes.
            On `Points` it is 0, as their classes do not end at the rim.
    """

    accuracy: float | None = None
    outside: int = 0


class Routes(NamedTuple):
    """Many points' ways through the network. Points on which the same cells fire share a route.

    Attributes:
        points: in the user's units, [points, 2].
        labels: each point's class in the problem, or 0 where it has none, [points].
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

    This makes an object of each point. For the classes alone, `network.predict` is far lighter,
    but it takes the disk's coordinates, as from `network.problem.transform.to_disk(points)`.

    Args:
        network: on any problem.
        points: one point (x, y), or many, [..., 2], in the units of the problem's file or table.
        labels: the class that each should get, [...]: its name, or else its number from 1. On
            `Points`, and where the names are codes such as 0 and 1, only the names count.

    Returns:
        A list of the points' traces, with their count `outside` the disk and any `accuracy`.

    >>> from geonas import build_network
    >>> traced = classify(build_network("2,2,2", r=2), [(0.5, 0.1), (0.1, 0.5)], labels=[1, 1])
    >>> [point.predicted for point in traced], traced.accuracy
    ([1, 2], 0.5)
    """
    routes = find_routes(network, points)
    given = None if labels is None else check_labels(labels, network.problem)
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
    traced.outside = count_outside(network.problem, routes.points, are_scored=given is not None)
    if given is not None and traced:
        traced.accuracy = float(np.mean(routes.predicted[routes.route] == given))
    return traced


def user_points(points: ArrayLike | Tensor) -> Floats:
    """Checked points of any shape, as [points, 2] in float64."""
    return to_numpy(as_points(points, torch.empty(0, dtype=torch.float64))).reshape(-1, 2)


def count_outside(problem: Problem, points: Floats, *, are_scored: bool) -> int:
    """How many of a user's points lie beyond the rim of a problem that ends there.

    Those that go into an accuracy get a note.
    """
    if not problem.has_areas:
        return 0
    outside = int(np.count_nonzero(np.hypot(*problem.transform.to_disk(points).T) > 1))
    if outside and are_scored:
        note(
            f"{outside:,} of {len(points):,} points lie outside the disk, where {problem} has no "
            "classes, but they count in the accuracy. Are they in the problem's units?"
        )
    return outside


def check_labels(labels: ArrayLike | Tensor, problem: Problem) -> Ints:
    """The classes, from 1, that a user's labels mean, as a flat array."""
    if any(problem.class_names):
        listed = labels.tolist() if isinstance(labels, Tensor) else labels
        return named_classes(problem, np.array(listed, dtype=object).ravel())
    classes = problem.classes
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
    flat = user_points(points)
    limits.TRACED.check(len(flat) * problem.classes, "Use --summary, or network.predict")
    in_disk = problem.transform.to_disk(flat)
    fired = network.cell_outputs(torch.from_numpy(in_disk))
    first_points, route = _distinct_rows(to_numpy(fired))
    cells = fired[first_points.tolist()]
    hidden = network.hidden(cells)
    probabilities = network.softmax(hidden)
    return Routes(
        points=flat,
        labels=problem.labels_at(in_disk) if problem.has_areas else np.zeros(len(flat), np.int64),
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
