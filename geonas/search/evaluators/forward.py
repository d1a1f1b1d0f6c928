"""The evaluator `forward`: every candidate runs through the torch modules."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from geonas.base import limits
from geonas.base.arrays import Floats, Ints
from geonas.placements.base import InheritingPlacement, Placement
from geonas.problem.architecture import Architecture
from geonas.problem.disk import TAU, Problem, Score
from geonas.search.evaluators.base import EVALUATORS, BlockScorer, Evaluate
from geonas.search.evaluators.examples import PointSet
from geonas.search.evaluators.measured import BlockList, Build, Measured, builder
from geonas.search.evaluators.points import point_scores
from geonas.search.evaluators.runs import RunEvaluator
from geonas.search.evaluators.validation import Sampling
from geonas.search.scores import Fitness
from geonas.streams.splitmix import Stream

if TYPE_CHECKING:
    from geonas.network.classifier import Network

Predictor: TypeAlias = Callable[[Architecture], Ints]
"""Gives the class that an architecture's network predicts for each of some fixed points."""


@EVALUATORS.register
@dataclass(frozen=True)
class Forward(Measured):
    """Runs each candidate's torch modules on one probe in each face, or on real points."""

    name = "forward"
    order = 1
    takes_points = True
    seconds = 5e-4

    def measure(self, network: "Network") -> Score:
        from geonas.measure.probes import measure_probes

        return measure_probes(network).score

    def measure_split(self, network: "Network") -> float:
        from geonas.search.evaluators.audit import forward_accuracy

        return forward_accuracy(network)

    def block_scorer(
        self, problem: Problem, placement: InheritingPlacement, slots: int
    ) -> BlockScorer:
        if not placement.on_bisectors or self.network_edit is not None:
            return super().block_scorer(problem, placement, slots)
        from geonas.search.evaluators.wedges.passes import ForwardScorer

        return ForwardScorer(problem)

    def point_scorer(
        self, problem: Problem, placement: InheritingPlacement, points: Any, block_cost: float
    ) -> BlockScorer:
        return PassesOnPoints(problem, placement, self.network_edit, points, block_cost)

    def run_evaluator(
        self, problem: Problem, placement: Placement, sampling: Sampling | None = None
    ) -> RunEvaluator:
        from geonas.measure.probes import probe_points
        from geonas.network.passes import PaperModules

        predictor_on: Callable[[Floats], Predictor]
        if placement.by_rule and self.network_edit is None:
            predictor_on = PaperModules(problem).on
            truth = partial(_score_on_probes, problem, predictor_on(probe_points(problem)))
            exact = RunEvaluator(truth)
        else:
            predictor_on = _whole_networks(builder(problem, placement, self.network_edit))
            exact = super().run_evaluator(problem, placement)
        if sampling is None:
            return exact
        return RealPoints(problem, exact.evaluate, sampling, predictor_on)


def _score_on_probes(problem: Problem, predict: Predictor, architecture: Architecture) -> Score:
    return problem.score_of(predict(architecture) == problem.face_labels)


@dataclass
class PassesOnPoints(BlockList):
    """A `BlockScorer` for Python that sends the training points through each network."""

    holds_kernels = True

    points: PointSet
    block_cost: float

    def scores(self) -> tuple[float, float]:
        predicted = self.network().predict(np.column_stack([self.points.x, self.points.y]))
        is_right = predicted.numpy(force=True) == self.points.labels
        right = [int(part.sum()) for part in np.split(is_right, [self.points.size])]
        return point_scores(self.points, right, self.block_cost * len(self.blocks))


def _whole_networks(build: Build) -> Callable[[Floats], Predictor]:
    """For any points, the predictor that runs the whole network of each architecture on them."""
    build_once = lru_cache(maxsize=64)(build)

    def predict(points: Floats, architecture: Architecture) -> Ints:
        return build_once(architecture).predict(points).numpy(force=True)

    return lambda points: partial(predict, points)


class RealPoints(RunEvaluator):
    """A validation set of points that are really drawn, and really go through the network."""

    def __init__(
        self,
        problem: Problem,
        truth: Evaluate,
        sampling: Sampling,
        predictor_on: Callable[[Floats], Predictor],
    ) -> None:
        limits.FORWARD_POINTS.check(sampling.points * problem.classes, "Use the evaluator network")
        super().__init__(truth)
        self._problem = problem
        self._sampling = sampling
        self._predictor_on = predictor_on

    def restart(self, noise: Stream) -> None:
        self._rng = np.random.default_rng(noise.getrandbits(128))
        self._needs_new_set = True

    def begin_generation(self) -> None:
        self._needs_new_set |= self._sampling.rescores

    def observe(self, architecture: Architecture, truth: Fitness) -> float:
        if self._needs_new_set:
            self._draw_set()
        right = np.count_nonzero(self._predict(architecture) == self._labels)
        return int(right) / self._sampling.points

    def _draw_set(self) -> None:
        squared_radii, turns = self._rng.random((2, self._sampling.points))
        points = (np.sqrt(squared_radii) * [np.cos(TAU * turns), np.sin(TAU * turns)]).T
        self._predict = self._predictor_on(points)
        self._labels = self._problem.labels_at(points)
        self._needs_new_set = self._sampling.per_evaluation
