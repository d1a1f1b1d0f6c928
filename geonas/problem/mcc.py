"""The benchmark Mcc(M, r): its wedges, faces and labels (Definition 3.1)."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geonas.base import limits
from geonas.base.checks import expect, whole

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]

TAU = 2 * math.pi


class Score(NamedTuple):
    """How many faces are classified correctly.

    One triangle outweighs all segments, so scores order as accuracies do, with exact ties.
    """

    triangles: int
    segments: int

    def __str__(self) -> str:
        return f"({self.triangles}, {self.segments})"


def segment_area(angle: ArrayLike) -> Floats:
    """The area between a unit circle's arc and its chord, (θ − sin θ)/2, without cancellation."""
    theta = np.asarray(angle, dtype=np.float64)
    square = theta * theta
    series = np.ones_like(theta)
    for k in (12, 10, 8, 6, 4):
        series = 1 - series * square / (k * (k + 1))
    return np.where(np.abs(theta) < 0.25, series * square * theta / 12, (theta - np.sin(theta)) / 2)


@dataclass(frozen=True)
class Mcc:
    """The unit disk in n = 2rM wedges, each cut by its chord into a triangle and a segment.

    Arrays over these 2n faces hold the n triangles first, then the n segments.

    >>> Mcc(classes=3, r=2).face_labels.reshape(2, 12)
    array([[1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3],
           [1, 2, 3, 1, 2, 3, 2, 3, 1, 2, 3, 1]])
    """

    classes: int
    r: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "classes", whole("classes (M)", self.classes, 2))
        object.__setattr__(self, "r", whole("r", self.r, 2))
        limits.CLASSES.check(self.classes)
        limits.WEDGES.check(self.n)

    def __str__(self) -> str:
        return f"Mcc(M = {self.classes}, r = {self.r})"

    @property
    def n(self) -> int:
        """The number of wedges."""
        return 2 * self.r * self.classes

    @property
    def theta(self) -> float:
        """The angle of a wedge."""
        return TAU / self.n

    @property
    def chord_distance(self) -> float:
        """How far each chord lies from the origin: cos(π/n)."""
        return math.cos(math.pi / self.n)

    @property
    def triangle_area(self) -> float:
        """The area of one triangle."""
        return math.sin(self.theta) / 2

    @cached_property
    def segment_area(self) -> float:
        """The area of one segment."""
        return float(segment_area(self.theta))

    @property
    def optimum(self) -> Score:
        """The score of a perfect classifier."""
        return Score(self.n, self.n)

    @cached_property
    def face_labels(self) -> Ints:
        """The class of each face, from 1."""
        wedge = np.arange(self.n)
        shifted = wedge + (wedge >= self.n // 2)
        labels: Ints = np.concatenate([wedge, shifted]) % self.classes + 1
        labels.flags.writeable = False
        return labels

    def bisector(self, wedge: int) -> float:
        """The direction that halves a wedge. Wedges count from 1."""
        return (wedge - 0.5) * self.theta

    def wedge_at(self, angle: float) -> int:
        """The wedge, from 1, into which a direction points."""
        return math.floor(angle % TAU / self.theta) % self.n + 1

    def accuracy(self, score: tuple[int, int]) -> float:
        """The share of the disk that so many triangles and segments cover."""
        missing = (self.n - score[0]) * self.triangle_area + (self.n - score[1]) * self.segment_area
        return max(0.0, 1 - missing / math.pi)

    def score_of(self, right: Bools) -> Score:
        """Count the faces that are marked as right."""
        return Score(int(np.count_nonzero(right[: self.n])), int(np.count_nonzero(right[self.n :])))

    def faces_at(self, points: ArrayLike) -> Ints:
        """The index of the face that holds each point, or −1 outside the disk."""
        x, y = np.moveaxis(np.asarray(points, dtype=np.float64), -1, 0)
        wedge = np.minimum(np.arctan2(y, x) % TAU // self.theta, self.n - 1).astype(np.int64)
        middle = (wedge + 0.5) * self.theta
        beyond_chord = x * np.cos(middle) + y * np.sin(middle) > self.chord_distance
        return np.where(np.hypot(x, y) <= 1, wedge + self.n * beyond_chord, -1)

    def labels_at(self, points: ArrayLike) -> Ints:
        """The class of each point, or 0 outside the disk."""
        faces = self.faces_at(points)
        return np.where(faces >= 0, self.face_labels[faces], 0)


def check_problem(problem: object) -> None:
    """Refuse anything but an `Mcc`."""
    expect("problem", problem, Mcc, "Mcc(3, 2)")
