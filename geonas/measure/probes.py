"""Probes: one point in each face, sent through the network."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from geonas.base.arrays import Floats, Ints
from geonas.network.classifier import Network, problem_of
from geonas.problem.disk import Problem, Score


@dataclass(frozen=True)
class Probes:
    """The faces whose probe is classified correctly, and the class predicted for each face."""

    accuracy: float
    triangles: int
    segments: int
    predicted: Ints = field(repr=False, compare=False)

    @property
    def score(self) -> Score:
        """The exact pair."""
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


def measure_probes(network: Network) -> Probes:
    """Judge each face by one point. This is exact if `network.on_bisectors`."""
    problem = problem_of(network)
    predicted = network.predict(probe_points(problem)).numpy(force=True)
    score = problem.score_of(predicted == problem.face_labels)
    return Probes(problem.accuracy(score), *score, predicted)
