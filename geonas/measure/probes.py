"""Probes: one point in each face, sent through the network."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from geonas.base.arrays import Floats, Ints
from geonas.base.workers import Progress
from geonas.network.classifier import Network, check_measurable
from geonas.problem.disk import Problem, Score
from geonas.problem.mcc import need_faces


@dataclass(frozen=True)
class Probes:
    """The faces whose probe is classified correctly.

    Attributes:
        accuracy: the share of the disk that they cover.
        triangles: how many are triangles.
        segments: how many are segments.
        predicted: the class predicted for each face, from 1, triangles first: [2n].
    """

    accuracy: float
    triangles: int
    segments: int
    predicted: Ints = field(repr=False, compare=False)

    @property
    def score(self) -> Score:
        """The counts of right triangles and segments, as a pair."""
        return Score(self.triangles, self.segments)


@lru_cache(maxsize=8)
def probe_points(problem: Problem) -> Floats:
    """A point on each wedge's bisector, well inside its triangle; then one inside each segment."""
    angles = (np.arange(problem.n) + 0.5) * problem.theta
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    chord = problem.chord_distance
    points = np.concatenate([directions * chord * 2 / 3, directions * (chord + 1) / 2])
    points.flags.writeable = False
    return points


def measure_probes(network: Network, *, progress: Progress | None = None) -> Probes:
    """Judge each face by one point, sent through the network.

    Args:
        network: on any problem with faces. The result is exact if no block splits a face, as when
            `network.on_bisectors` and no neuron is edited.
        progress: called with the points done and the points in all.

    Returns:
        The faces that are right.
    """
    instead = "Use measure_polygons or measure_samples"
    problem = need_faces(check_measurable(network), "a probe in each face", instead)
    predicted = network.predict(probe_points(problem), progress=progress).numpy(force=True)
    score = problem.score_of(predicted == problem.face_labels)
    return Probes(problem.accuracy(score), *score, predicted)
