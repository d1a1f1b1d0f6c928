"""Holding the wedge tables against the network that they stand for, by real forward passes."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from geonas.base.errors import CheckFailed
from geonas.compiling.kernels import plain
from geonas.measure.probes import measure_probes
from geonas.network.classifier import Network
from geonas.network.placement import KINDS
from geonas.placements.base import WeightedBlock
from geonas.placements.inherited import Inherited
from geonas.problem.architecture import abbreviate
from geonas.problem.disk import Problem, Score
from geonas.search.evaluators.base import Edit
from geonas.search.evaluators.tables.audit import AUDITS, EDIT_AUDITS, affordable_audits
from geonas.search.evaluators.tables.edits import apply_edit, networks_of_all_sizes, uniform_effect
from geonas.search.evaluators.wedges.scorer import WedgeTables, wedge_scorer
from geonas.search.evaluators.wedges.tabulate import tabulate
from geonas.search.scores import unpack


def edited_network(problem: Problem, edit: Edit | None, blocks: Sequence[WeightedBlock]) -> Network:
    """The network that has these blocks, after `edit`."""
    network = Inherited().network(problem, blocks)
    if edit is not None:
        apply_edit(edit, network)
    return network


def check_blocks(
    problem: Problem, edit: Edit | None, blocks: Sequence[WeightedBlock], score: Score
) -> None:
    """Raise `CheckFailed` unless the real network with these blocks has the tables' score."""
    network = edited_network(problem, edit, blocks)
    real = measure_probes(network).score
    if real != score:
        raise _failure(network, score, real)


def _failure(network: Network, score: Score, real: Score) -> CheckFailed:
    return CheckFailed(
        f"the tables of the evaluator network give a network of {abbreviate(network.architecture)} "
        f"with inherited weights on {network.problem} the score {score}, but its forward pass "
        f"gives {real}. Use the evaluator forward, which runs the network itself"
    )


@lru_cache(maxsize=32)
def standard_tables(problem: Problem) -> WedgeTables:
    """The audited tables of the network as the paper defines it."""
    tables = tabulate(problem, edited_network(problem, None, []))
    if tables is None:
        raise CheckFailed(
            f"the hidden values on {problem} cannot be ranked. Use the evaluator forward"
        )
    for failure in _disagreements(problem, None, tables, AUDITS):
        raise failure
    return tables


def edited_tables(problem: Problem, edit: Edit) -> WedgeTables | None:
    """The audited tables of an edited network, or None unless only hidden weights are edited."""
    effect = uniform_effect(edit, networks_of_all_sizes(problem))
    if effect is None or effect.changes_blocks:
        return None
    tables = tabulate(problem, edited_network(problem, edit, []))
    if tables is None or any(_disagreements(problem, edit, tables, EDIT_AUDITS)):
        return None
    return tables


def _disagreements(
    problem: Problem, edit: Edit | None, tables: WedgeTables, audits: int
) -> Iterator[CheckFailed]:
    """Compare random networks face by face."""
    scorer = plain(wedge_scorer(problem, tables))
    rng = np.random.default_rng(0)
    for _ in range(affordable_audits(problem, audits)):
        blocks = _random_blocks(problem, rng)
        scorer.clear()
        for slot, (cell, kind, weights) in enumerate(blocks):
            scorer.add(slot, cell, kind, weights, True)
        network = edited_network(problem, edit, blocks)
        probes = measure_probes(network)
        score = unpack(problem, scorer.total)
        right = [scorer.is_right(face) for face in range(2 * problem.n)]
        if score != probes.score or (right != (probes.predicted == problem.face_labels)).any():
            yield _failure(network, score, probes.score)


def _random_blocks(problem: Problem, rng: np.random.Generator) -> list[WeightedBlock]:
    """Up to three blocks on each wedge.

    Half are of the cells next to the wedge's class, where the hidden layer has most to decide.
    """
    cells = problem.classes - 1
    wedges = np.repeat(np.arange(problem.n), rng.integers(0, 4, problem.n))
    near = problem.face_labels[wedges] - 1 + rng.integers(-1, 2, len(wedges))
    anywhere = rng.integers(0, cells, len(wedges))
    owners = np.where(rng.random(len(wedges)) < 0.5, near % cells, anywhere)
    kinds = rng.integers(0, len(KINDS), len(wedges))
    drawn = zip(owners.tolist(), kinds.tolist(), wedges.tolist(), strict=True)
    return [WeightedBlock(cell, kind, (wedge,)) for cell, kind, wedge in drawn]
