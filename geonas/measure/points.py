"""Tracing single points through the network."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from geonas.base import limits
from geonas.network.classifier import Network, problem_of
from geonas.network.layers import decide


@dataclass(frozen=True)
class Classified:
    """One point's way through the network. Outside the disk it has a prediction and no label."""

    x: float
    y: float
    label: int | None
    cells: list[int]
    hidden: list[float]
    probabilities: list[float]
    predicted: int


def classify(network: Network, points: ArrayLike) -> list[Classified]:
    """Trace one point (x, y), or many, through the cells, the hidden layer and softmax."""
    problem = problem_of(network)
    if isinstance(points, list | np.ndarray):
        limits.TRACED.check(len(points) * problem.classes, "Use network.predict")
    cells = network.cell_outputs(points)
    hidden = network.hidden(cells)
    chances = network.softmax(hidden)
    places = np.asarray(points, dtype=np.float64).reshape(-1, 2)
    labels = [label or None for label in problem.labels_at(places).tolist()]
    layers = (cells.long().tolist(), hidden.tolist(), chances.tolist(), decide(chances).tolist())
    return [Classified(*row) for row in zip(*places.T.tolist(), labels, *layers, strict=True)]
