"""The accuracy on labelled points, by the network's forward pass."""

from dataclasses import dataclass

import numpy as np

from geonas.base.arrays import Floats, Ints
from geonas.base.errors import InputError
from geonas.measure.classes import ClassAccuracy, amounts, class_accuracies
from geonas.network.classifier import Network, check_measurable
from geonas.problem.points import Points


@dataclass(frozen=True)
class PointAccuracy:
    """How a network does on its problem's training points, and on those held out.

    Attributes:
        accuracy: the share of the training points that are right. Blocks cost nothing here.
        test_accuracy: the same of the held-out points, or None if there are none.
        baseline: the `accuracy` of always guessing the commonest class of the training points.
        test_baseline: the `test_accuracy` of that guess.
        by_class: for each class, on the training points.
        test_by_class: the same on the held-out points, or None.
    """

    accuracy: float
    test_accuracy: float | None
    baseline: float
    test_baseline: float | None
    by_class: list[ClassAccuracy]
    test_by_class: list[ClassAccuracy] | None


def measure_points(network: Network) -> PointAccuracy:
    """Send a problem's training and held-out points through the network, and count the right ones.

    Args:
        network: on `Points`. For any other points and problems, see `classify`.

    Returns:
        Both accuracies, beside those of always guessing the commonest class.

    >>> from geonas import FreeBlock
    >>> problem = Points([(1, 0), (2, 1), (2, 0), (5, 1)], "a a a b".split())
    >>> result = measure_points(Network([[FreeBlock([0.0], [0.0])]], problem))
    >>> result.accuracy, result.baseline
    (1.0, 0.75)
    """
    problem = check_measurable(network)
    if not isinstance(problem, Points):
        raise InputError(f"measure_points needs labelled points, not {problem}. Use evaluate")
    accuracy, by_class = _measured(network, problem.train_xy, problem.train_labels)
    commonest = max(reversed(by_class), key=lambda one: one.share)
    if not len(problem.test_labels):
        return PointAccuracy(accuracy, None, commonest.share, None, by_class, None)
    test_accuracy, test_by_class = _measured(network, problem.test_xy, problem.test_labels)
    baselines = commonest.share, test_by_class[commonest.label - 1].share
    return PointAccuracy(accuracy, test_accuracy, *baselines, by_class, test_by_class)


def _measured(network: Network, points: Floats, labels: Ints) -> tuple[float, list[ClassAccuracy]]:
    problem = network.problem
    predicted = network.predict(points).numpy(force=True)
    is_right = predicted == labels
    counts = (amounts(problem, classes) for classes in (labels, labels[is_right], predicted))
    return float(np.mean(is_right)), class_accuracies(problem, *counts)
