"""Making the tables of the paper placement, and holding them against real forward passes."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

import numpy as np
import torch

from geonas.base.errors import CheckFailed
from geonas.measure.probes import measure_probes, probe_points
from geonas.network.classifier import paper_network
from geonas.placements.paper import Paper
from geonas.problem.architecture import Architecture, unchecked
from geonas.problem.disk import Problem
from geonas.search.evaluators.audit import audits_of_tables, failure
from geonas.search.evaluators.base import Edit
from geonas.search.evaluators.edits import (
    apply_edit,
    edited_network,
    networks_of_all_sizes,
    uniform_effect,
)
from geonas.search.evaluators.runs import Incremental
from geonas.search.evaluators.tables.seats import Tables, table_scorer
from geonas.search.evaluators.tables.tabulate import full_network, tabulate
from geonas.search.evaluators.validation import NoPoints
from geonas.search.useful_counts import filling_counts, plainest_optimum


@lru_cache(maxsize=32)
def standard_tables(problem: Problem) -> Tables:
    """The audited tables of the network as the paper defines it."""
    tables = tabulate(full_network(problem))
    if tables is None:
        raise CheckFailed(
            f"blocks on {problem} fire far from their wedges. Use the evaluator forward"
        )
    for error in _disagreements(problem, None, tables, _random_claims(problem, None)):
        raise error
    return tables


def edited_tables(problem: Problem, edit: Edit) -> Tables | None:
    """The audited tables of an edited network, or None if tables cannot express the edit."""
    claims = _random_claims(problem, edit)
    random_networks = (paper_network(claim, problem) for claim in claims)
    tried = chain([full_network(problem)], networks_of_all_sizes(problem), random_networks)
    if uniform_effect(edit, tried) is None or _seatless_blocks_count(problem, edit):
        return None
    network = full_network(problem)
    apply_edit(edit, network, on_bisectors=True)
    tables = tabulate(network)
    if tables is None or any(_disagreements(problem, edit, tables, claims)):
        return None
    return tables


@torch.no_grad()
def _seatless_blocks_count(problem: Problem, edit: Edit) -> bool:
    """Whether the edit makes a block matter that has no seat in the tables.

    In a class with no lone segment, an A finds no seat once Bs hold all the sectors. It is put
    under the first B, where it adds nothing until an edit moves one of them. So it is with a C.
    """
    optimum = plainest_optimum(problem)
    only_bs = optimum * (0, 1, 0)
    seatless = (optimum == 0) * (1, 0, 1)
    if not seatless.any():
        return False
    without = edited_network(problem, Paper(), edit, unchecked(only_bs.tolist()))
    with_them = edited_network(problem, Paper(), edit, unchecked((only_bs + seatless).tolist()))
    probes = torch.tensor(probe_points(problem)).to(without.hidden.bias)
    cells = zip(without.cells, with_them.cells, strict=True)
    return not all(torch.equal(one(probes), other(probes)) for one, other in cells)


def _random_claims(problem: Problem, edit: Edit | None) -> list[Architecture]:
    """Random architectures, in turn with about enough blocks, with few and with many."""
    rng = np.random.default_rng(0)
    enough = filling_counts(problem)[:, None]
    most_counts = (enough, enough // 3, 4 * enough)
    return [
        unchecked(rng.integers(0, 1 + most_counts[index % 3], (len(enough), 3)).tolist())
        for index in range(audits_of_tables(problem, edit))
    ]


def _disagreements(
    problem: Problem, edit: Edit | None, tables: Tables, claims: list[Architecture]
) -> Iterator[CheckFailed]:
    """The failure for each architecture on which the tables and the network differ in a face."""
    tabled = Incremental(problem, table_scorer(problem, tables, NoPoints()))
    for claim in claims:
        score = tabled.evaluate(claim)
        right_by_tables = tables.right[tabled.scorer.entry]
        probes = measure_probes(edited_network(problem, Paper(), edit, claim))
        if (right_by_tables != (probes.predicted == problem.face_labels)).any():
            yield failure(problem, claim, score, f"forward pass gives {probes.score}")
