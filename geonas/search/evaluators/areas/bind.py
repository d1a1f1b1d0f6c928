"""The scorer for one problem, with its decision read from the network that it stands for."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from geonas.base.notes import note
from geonas.network.classifier import Network, check_measurable
from geonas.network.layers import tie_slack, to_numpy
from geonas.network.placement import FreeBlock
from geonas.placements.base import InheritingPlacement, WeightedBlock
from geonas.problem.disk import TAU, Problem
from geonas.search.evaluators.areas.audit import edited_network, forward_accuracy
from geonas.search.evaluators.areas.decision import decision_of
from geonas.search.evaluators.areas.labels import LabelTree
from geonas.search.evaluators.areas.partition import label_tree
from geonas.search.evaluators.areas.scorer import new_scorer
from geonas.search.evaluators.base import BlockScorer, Edit
from geonas.search.evaluators.measured import MeasuringScorer
from geonas.search.evaluators.tables.edits import uniform_effect

_CROWD = 3000  # blocks in the largest network that an edit is tried on


def area_scorer(
    problem: Problem, placement: InheritingPlacement, edit: Edit | None, slots: int
) -> BlockScorer:
    """The compiled scorer, or forward passes if `edit` changes more than the hidden weights."""
    if edit is not None:
        effect = uniform_effect(edit, _networks_of_all_sizes(problem))
        if effect is None or effect.changes_blocks:
            note("edit changes more than hidden weights, so each candidate gets a forward pass")

            def measure(blocks: Sequence[WeightedBlock]) -> float:
                return forward_accuracy(edited_network(problem, placement, edit, blocks))

            return MeasuringScorer(problem, placement, measure)
    network = edited_network(problem, placement, edit, [])
    check_measurable(network)
    hidden = network.hidden
    decision = decision_of(to_numpy(hidden.weight), to_numpy(hidden.bias), tie_slack(network.dtype))
    return new_scorer(_labels(problem), decision, slots)


@lru_cache(maxsize=8)
def _labels(problem: Problem) -> LabelTree:
    return label_tree(problem.regions[:-1], problem.classes)


def _networks_of_all_sizes(problem: Problem) -> Iterator[Network]:
    """Networks of random blocks, with the same count everywhere: many, a few, one and none."""
    rng = np.random.default_rng(0)
    cells = problem.classes - 1
    for count in (max(3, _CROWD // (3 * cells)), 2, 1, 0):
        sizes = [1, 2, 3] * count
        blocks = [FreeBlock(*rng.uniform((0, -1), (TAU, 1), (k, 2)).T.tolist()) for k in sizes]
        yield Network([blocks] * cells, problem)
