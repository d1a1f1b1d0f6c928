"""An accuracy class by class, which shows what a good total can hide."""

from dataclasses import dataclass

import numpy as np

from geonas.base.arrays import Floats, Ints
from geonas.problem.disk import Problem


@dataclass(frozen=True)
class ClassAccuracy:
    """How a network does on one class.

    Attributes:
        label: the class's number, from 1.
        name: its name, or an empty text.
        share: the share of the disk, or of the points, that has this class.
        accuracy: the part of that share which the network gets right, or None if it is 0.
        predicted: the share to which the network gives this class. It is 0 if it never does.
    """

    label: int
    name: str
    share: float
    accuracy: float | None
    predicted: float


def class_accuracies(
    problem: Problem, true: Floats, right: Floats, predicted: Floats
) -> list[ClassAccuracy]:
    """One for each class, from its true, its rightly predicted and its predicted amount: [M]."""
    total = float(true.sum())
    rows = zip(problem.class_names, true.tolist(), right.tolist(), predicted.tolist(), strict=True)
    return [
        ClassAccuracy(label, name, has / total, min(hit / has, 1.0) if has else None, gets / total)
        for label, (name, has, hit, gets) in enumerate(rows, 1)
    ]


def amounts(problem: Problem, classes: Ints, weights: Floats | None = None) -> Floats:
    """How many items each class has, or with `weights` their sum: [M]."""
    return np.bincount(classes, weights, problem.classes + 1)[1:].astype(np.float64)
