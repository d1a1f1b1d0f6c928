"""Holding the incremental areas against the polygons, with which they share no code."""

from collections.abc import Sequence

from geonas.base.errors import CheckFailed
from geonas.measure.labelled import measure_points
from geonas.measure.piece_probes import probe_pieces
from geonas.measure.polygons import measure_polygons, measure_weights
from geonas.network.classifier import Network
from geonas.placements.base import InheritingPlacement, WeightedBlock
from geonas.problem.architecture import abbreviate
from geonas.problem.disk import Problem
from geonas.search.evaluators.base import Edit
from geonas.search.evaluators.tables.edits import call_edit
from geonas.search.scores import TOLERANCE


def edited_network(
    problem: Problem,
    placement: InheritingPlacement,
    edit: Edit | None,
    blocks: Sequence[WeightedBlock],
) -> Network:
    """The network that has these blocks, after `edit`."""
    network = placement.network(problem, blocks)
    if edit is not None:
        call_edit(edit, network)
    return network


def forward_accuracy(network: Network) -> float:
    """The accuracy by a forward pass through the middle of each of the polygons' pieces."""
    (polygons,) = measure_weights([network])
    return probe_pieces(network, polygons)


def check_accuracy(
    problem: Problem,
    placement: InheritingPlacement,
    edit: Edit | None,
    blocks: Sequence[WeightedBlock],
    accuracy: float,
) -> None:
    """Raise `CheckFailed` unless the real network with these blocks has this accuracy.

    An edit may have added hooks, which the polygons would refuse, so it gets a forward pass.
    """
    network = edited_network(problem, placement, edit, blocks)
    if not problem.has_areas:
        real = measure_points(network).accuracy
    else:
        real = measure_polygons(network).accuracy if edit is None else forward_accuracy(network)
    witness = "polygons give" if problem.has_areas else "forward pass gives"
    if not abs(real - accuracy) <= TOLERANCE:
        raise CheckFailed(
            f"the evaluator network gives a network of {abbreviate(network.architecture)} with "
            f"free weights on {problem} the accuracy {accuracy!r}, but its {witness} {real!r}. "
            "Use the evaluator forward, which measures each network afresh"
        )
