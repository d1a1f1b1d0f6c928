"""Holding a scorer's claim against the real network, by measurements that share no code with it."""

import numpy as np

from geonas.base import limits
from geonas.base.errors import CheckFailed
from geonas.measure.labelled import measure_points
from geonas.measure.piece_probes import probe_pieces
from geonas.measure.polygons import measure_polygons, measure_weights
from geonas.measure.probes import measure_probes
from geonas.network.classifier import Network
from geonas.placements.base import Placement
from geonas.problem.architecture import Architecture, abbreviate, unchecked
from geonas.problem.disk import Problem, Score
from geonas.search.evaluators.base import Edit
from geonas.search.evaluators.edits import edited_network
from geonas.search.individuals import Individual
from geonas.search.scores import TOLERANCE, Fitness
from geonas.search.useful_counts import filling_counts

# How many random networks new tables are held against, up to a problem of _FULL_AUDIT_UP_TO wedges.
# Beyond that there are fewer, as a forward pass on the probes costs the square of the wedges.
_AUDITS = 4
_EDIT_AUDITS = 64
_FULL_AUDIT_UP_TO = 300

_BLOCKS_PER_WEDGE = 10  # in the largest claim that is built whole; three fill every seat
_EDITED_WORK = 10**8  # blocks × wedges of the largest edited one, which takes about a second


def check_claim(
    problem: Problem,
    placement: Placement,
    edit: Edit | None,
    individual: Individual,
    claimed: Fitness,
) -> None:
    """Raise `CheckFailed` unless an individual's real network, after `edit`, has this fitness."""
    architecture, blocks = individual
    built = _affordable(problem, edit, architecture) if blocks is None else blocks
    network = edited_network(problem, placement, edit, built)
    if isinstance(claimed, Score):
        score = measure_probes(network).score
        if score != claimed:
            raise failure(problem, architecture, claimed, f"forward pass gives {score}")
        return
    if not problem.has_areas:
        witness, real = "forward pass gives", measure_points(network).accuracy
    elif edit is None:
        witness, real = "polygons give", measure_polygons(network).accuracy
    else:  # an edit may have added hooks, which the polygons would refuse
        witness, real = "forward pass gives", forward_accuracy(network)
    if not abs(real - claimed) <= TOLERANCE:
        raise failure(problem, architecture, claimed, f"{witness} {real}")


def _affordable(problem: Problem, edit: Edit | None, architecture: Architecture) -> Architecture:
    """An architecture; or if it is very large, the same without blocks that only double up.

    An edit may move just those, so with one they are kept as far as that is affordable.
    """
    most_blocks = _BLOCKS_PER_WEDGE * problem.n
    if edit is not None:
        most_blocks = max(most_blocks, _EDITED_WORK // problem.n)
    if architecture.blocks <= min(most_blocks, limits.BLOCKS.most):
        return architecture
    return unchecked(np.minimum(architecture, filling_counts(problem)[:, None]).tolist())


def forward_accuracy(network: Network) -> float:
    """The accuracy by a forward pass through the middle of each of the polygons' pieces."""
    (polygons,) = measure_weights([network])
    return probe_pieces(network, polygons)


def audits_of_tables(problem: Problem, edit: Edit | None) -> int:
    """How many random networks new tables are held against: at least one."""
    audits = _AUDITS if edit is None else _EDIT_AUDITS
    affordable = round(audits * (_FULL_AUDIT_UP_TO / problem.n) ** 2)
    return max(1, min(audits, affordable))


def failure(problem: Problem, counts: Architecture, claimed: Fitness, found: str) -> CheckFailed:
    """The error for a network whose fitness is not the claimed one. `found` says what it is."""
    return CheckFailed(
        f"the evaluator network gives {abbreviate(counts)} on {problem} the fitness {claimed}, but "
        f"its {found}. Use the evaluator forward, which runs each network itself"
    )
