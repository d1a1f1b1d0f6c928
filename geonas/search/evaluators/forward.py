"""The evaluator `forward`: every candidate runs through the torch modules."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from geonas.base import limits
from geonas.base.arrays import Floats, Ints
from geonas.problem.architecture import Architecture
from geonas.problem.disk import TAU, Problem, Score
from geonas.search.evaluators.base import Judge, Watchful
from geonas.search.evaluators.measured import Measured, builder
from geonas.search.evaluators.validation import Sampling
from geonas.search.parts import EVALUATORS
from geonas.search.scores import Fitness
from geonas.streams.splitmix import Stream

if TYPE_CHECKING:
    from geonas.network.classifier import Network

Predictor = Callable[[Architecture], Ints]
"""The class that an architecture's network gives each of some fixed points."""


@EVALUATORS.register
@dataclass(frozen=True)
class Forward(Measured):
    """Runs each candidate's torch modules on one probe in each face, or on real points."""

    name = "forward"
    order = 1
    seconds = 5e-4

    def measure(self, network: "Network") -> Score:
        from geonas.measure.probes import measure_probes

        return measure_probes(network).score

    def takes_points(self, placement: str) -> bool:
        return True

    def bind(self, problem: Problem, placement: str) -> Callable[[Architecture], Fitness]:
        if placement != "paper":
            return super().bind(problem, placement)
        from geonas.measure.probes import probe_points
        from geonas.network.passes import PaperModules

        predict = PaperModules(problem).on(probe_points(problem))
        return lambda x: problem.score_of(predict(x) == problem.face_labels)

    def judge(self, problem: Problem, placement: str, validation: Sampling | None) -> Judge:
        truth = self.bind(problem, placement)
        if validation is None:
            return Judge(truth)
        from geonas.network.passes import PaperModules

        if placement == "paper":
            return RealPoints(problem, truth, validation, PaperModules(problem).on)
        return RealPoints(problem, truth, validation, whole_networks(builder(problem, placement)))


def whole_networks(build: Callable[[Architecture], "Network"]) -> Callable[[Floats], Predictor]:
    """Predictors that run the whole network of each architecture."""
    remembered = lru_cache(maxsize=64)(build)

    def predict(points: Floats, architecture: Architecture) -> Ints:
        return remembered(architecture).predict(points).numpy(force=True)

    return lambda points: partial(predict, points)


class RealPoints(Watchful):
    """A validation set of points that are really drawn, and really go through the network."""

    def __init__(
        self,
        problem: Problem,
        truth: Callable[[Architecture], Fitness],
        sampling: Sampling,
        on: Callable[[Floats], Predictor],
    ) -> None:
        limits.FORWARD_POINTS.check(sampling.points * problem.classes, "Use the evaluator network")
        super().__init__(problem, truth)
        self._sampling, self._on = sampling, on

    def restart(self, noise: Stream) -> None:
        super().restart(noise)
        self._rng, self._stale = np.random.default_rng(noise.getrandbits(128)), True

    def turn(self, generation: int) -> None:
        super().turn(generation)
        self._stale |= self._sampling.rescores

    def observe(self, architecture: Architecture, truth: Fitness) -> float:
        if self._stale:
            share, turn = self._rng.random((2, self._sampling.points))
            points = (np.sqrt(share) * [np.cos(TAU * turn), np.sin(TAU * turn)]).T
            self._predict, self._labels = self._on(points), self.problem.labels_at(points)
            self._stale = self._sampling.private
        right = np.count_nonzero(self._predict(architecture) == self._labels)
        return int(right) / self._sampling.points
