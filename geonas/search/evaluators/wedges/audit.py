"""Making the wedge tables, and holding them against real forward passes."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from geonas.base.errors import CheckFailed
from geonas.compiling.kernels import plain
from geonas.measure.probes import measure_probes
from geonas.network.placement import KINDS
from geonas.placements.base import WeightedBlock
from geonas.placements.inherited import Inherited
from geonas.problem.disk import Problem
from geonas.search.evaluators.audit import audits_of_tables, failure
from geonas.search.evaluators.base import Edit
from geonas.search.evaluators.edits import (
    changes_only_hidden_weights,
    edited_network,
    networks_of_all_sizes,
)
from geonas.search.evaluators.wedges.scorer import WedgeTables, wedge_scorer
from geonas.search.evaluators.wedges.tabulate import tabulate
from geonas.search.scores import packed_scale


@lru_cache(maxsize=32)
def standard_tables(problem: Problem) -> WedgeTables:
    """The audited tables of the network as the paper defines it."""
    tables = tabulate(problem, edited_network(problem, Inherited(), None, []))
    if tables is None:
        raise CheckFailed(
            f"the hidden values on {problem} cannot be ranked. Use the evaluator forward"
        )
    for error in _disagreements(problem, None, tables):
        raise error
    return tables


def edited_tables(problem: Problem, edit: Edit) -> WedgeTables | None:
    """The audited tables of an edited network, or None unless only hidden weights are edited."""
    if not changes_only_hidden_weights(edit, networks_of_all_sizes(problem)):
        return None
    tables = tabulate(problem, edited_network(problem, Inherited(), edit, []))
    if tables is None or any(_disagreements(problem, edit, tables)):
        return None
    return tables


def _disagreements(
    problem: Problem, edit: Edit | None, tables: WedgeTables
) -> Iterator[CheckFailed]:
    """Compare random networks face by face."""
    scorer = plain(wedge_scorer(problem, tables))
    rng = np.random.default_rng(0)
    for _ in range(audits_of_tables(problem, edit)):
        blocks = _random_blocks(problem, rng)
        scorer.clear()
        for slot, (cell, kind, weights) in enumerate(blocks):
            scorer.add(slot, cell, kind, weights, True)
        network = edited_network(problem, Inherited(), edit, blocks)
        probes = measure_probes(network)
        score = packed_scale(problem).fitness(scorer.total)
        right = [scorer.is_right(face) for face in range(2 * problem.n)]
        if score != probes.score or (right != (probes.predicted == problem.face_labels)).any():
            yield failure(
                problem, network.architecture, score, f"forward pass gives {probes.score}"
            )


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
