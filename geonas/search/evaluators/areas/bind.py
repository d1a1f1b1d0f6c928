"""The scorer for one problem, with its decision read from the network that it stands for."""

from collections.abc import Iterator, Sequence

import numpy as np

from geonas.base.notes import note
from geonas.network.classifier import Network, check_measurable
from geonas.network.layers import tie_slack, to_numpy
from geonas.network.placement import FreeBlock
from geonas.placements.base import InheritingPlacement, WeightedBlock
from geonas.placements.free import Free
from geonas.problem.disk import TAU, Problem
from geonas.search.evaluators.areas.audit import edited_network, forward_accuracy
from geonas.search.evaluators.areas.decision import Decision, decision_of
from geonas.search.evaluators.areas.partition import partition_of
from geonas.search.evaluators.areas.scorer import new_scorer
from geonas.search.evaluators.base import BlockScorer, Edit
from geonas.search.evaluators.measured import MeasuringScorer
from geonas.search.evaluators.tables.edits import uniform_effect

_CROWD = 3000  # blocks in the largest network that an edit is tried on


def decision_for(problem: Problem, edit: Edit | None) -> Decision | None:
    """The network's hidden layer, or None and a note if `edit` changes more than its weights."""
    if edit is not None:
        effect = uniform_effect(edit, _networks_of_all_sizes(problem))
        if effect is None or effect.changes_blocks:
            note("edit changes more than hidden weights, so each candidate gets a forward pass")
            return None
    network = edited_network(problem, Free(), edit, [])
    check_measurable(network)
    hidden = network.hidden
    return decision_of(to_numpy(hidden.weight), to_numpy(hidden.bias), tie_slack(network.dtype))


def area_scorer(
    problem: Problem, placement: InheritingPlacement, edit: Edit | None, slots: int
) -> BlockScorer:
    """The compiled scorer, or forward passes if `edit` changes more than the hidden weights."""
    decision = decision_for(problem, edit)
    if decision is not None:
        return new_scorer(partition_of(problem)[0], decision, slots)

    def measure(blocks: Sequence[WeightedBlock]) -> float:
        return forward_accuracy(edited_network(problem, placement, edit, blocks))

    return MeasuringScorer(problem, placement, measure)


def _networks_of_all_sizes(problem: Problem) -> Iterator[Network]:
    """Networks of random blocks, with the same count everywhere: many, a few, one and none."""
    rng = np.random.default_rng(0)
    cells = problem.classes - 1
    for count in (max(3, _CROWD // (3 * cells)), 2, 1, 0):
        sizes = [1, 2, 3] * count
        blocks = [FreeBlock(*rng.uniform((0, -1), (TAU, 1), (k, 2)).T.tolist()) for k in sizes]
        yield Network([blocks] * cells, problem)
