"""Holding tables against the network that they stand for, by real forward passes."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

import numpy as np
import torch

from geonas.base import limits
from geonas.base.errors import CheckFailed
from geonas.measure.probes import measure_probes, probe_points
from geonas.network.classifier import Network, paper_network
from geonas.problem.architecture import Architecture, unchecked
from geonas.problem.disk import Problem, Score
from geonas.search.evaluators.base import Edit
from geonas.search.evaluators.runs import Incremental
from geonas.search.evaluators.tables.edits import (
    apply_edit,
    networks_of_all_sizes,
    uniform_effect,
)
from geonas.search.evaluators.tables.seats import Tables, table_scorer
from geonas.search.evaluators.tables.tabulate import full_network, tabulate
from geonas.search.evaluators.validation import NoPoints
from geonas.search.useful_counts import filling_counts, plainest_optimum

# How many random networks the tables are held against, up to a problem of _FULL_AUDIT_UP_TO wedges.
# Beyond that there are fewer, as a forward pass on the probes costs the square of the wedges.
AUDITS = 4
EDIT_AUDITS = 64
_FULL_AUDIT_UP_TO = 300

_BLOCKS_PER_WEDGE = 10  # in the largest claim that is built whole; three fill every seat
_EDITED_WORK = 10**8  # blocks × wedges of the largest edited one, which takes about a second


def edited_network(problem: Problem, edit: Edit | None, architecture: Architecture) -> Network:
    """The paper network of an architecture, after `edit`."""
    network = paper_network(architecture, problem)
    if edit is not None:
        apply_edit(edit, network)
    return network


def check_claim(problem: Problem, edit: Edit | None, claim: Architecture, score: Score) -> None:
    """Raise `CheckFailed` unless the architecture's real network has the tables' score.

    A very large one is built without the blocks that only double up on others. An edit may move
    just those, so with one they are built as far as that is affordable.
    """
    most_blocks = _BLOCKS_PER_WEDGE * problem.n
    if edit is not None:
        most_blocks = max(most_blocks, _EDITED_WORK // problem.n)
    built = claim
    if claim.blocks > min(most_blocks, limits.BLOCKS.most):
        built = unchecked(np.minimum(claim, filling_counts(problem)[:, None]).tolist())
    real = measure_probes(edited_network(problem, edit, built)).score
    if real != score:
        raise _failure(problem, claim, score, real)


def _failure(problem: Problem, claim: Architecture, score: Score, real: Score) -> CheckFailed:
    return CheckFailed(
        f"the tables of the evaluator network give {claim} on {problem} the score {score}, but its "
        f"forward pass gives {real}. Use the evaluator forward, which runs the network itself"
    )


@lru_cache(maxsize=32)
def standard_tables(problem: Problem) -> Tables:
    """The audited tables of the network as the paper defines it."""
    tables = tabulate(full_network(problem))
    if tables is None:
        raise CheckFailed(
            f"blocks on {problem} fire far from their wedges. Use the evaluator forward"
        )
    for failure in _disagreements(problem, None, tables, _random_claims(problem, AUDITS)):
        raise failure
    return tables


def edited_tables(problem: Problem, edit: Edit) -> Tables | None:
    """The audited tables of an edited network, or None if tables cannot express the edit."""
    claims = _random_claims(problem, EDIT_AUDITS)
    random_networks = (paper_network(claim, problem) for claim in claims)
    tried = chain([full_network(problem)], networks_of_all_sizes(problem), random_networks)
    if uniform_effect(edit, tried) is None or _seatless_blocks_count(problem, edit):
        return None
    network = full_network(problem)
    apply_edit(edit, network)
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
    without = edited_network(problem, edit, unchecked(only_bs.tolist()))
    with_them = edited_network(problem, edit, unchecked((only_bs + seatless).tolist()))
    probes = torch.tensor(probe_points(problem)).to(without.hidden.bias)
    cells = zip(without.cells, with_them.cells, strict=True)
    return not all(torch.equal(one(probes), other(probes)) for one, other in cells)


def affordable_audits(problem: Problem, audits: int) -> int:
    """So many audits, or on a large problem fewer, but at least one."""
    affordable = round(audits * (_FULL_AUDIT_UP_TO / problem.n) ** 2)
    return max(1, min(audits, affordable))


def _random_claims(problem: Problem, audits: int) -> list[Architecture]:
    """Random architectures, in turn with about enough blocks, with few and with many."""
    rng = np.random.default_rng(0)
    enough = filling_counts(problem)[:, None]
    most_counts = (enough, enough // 3, 4 * enough)
    return [
        unchecked(rng.integers(0, 1 + most_counts[index % 3], (len(enough), 3)).tolist())
        for index in range(affordable_audits(problem, audits))
    ]


def _disagreements(
    problem: Problem, edit: Edit | None, tables: Tables, claims: list[Architecture]
) -> Iterator[CheckFailed]:
    """The failure for each architecture on which the tables and the network differ in a face."""
    evaluate = Incremental(problem, table_scorer(problem, tables, NoPoints()))
    for claim in claims:
        score = evaluate(claim)
        right_by_tables = tables.right[evaluate.scorer.entry]
        probes = measure_probes(edited_network(problem, edit, claim))
        if (right_by_tables != (probes.predicted == problem.face_labels)).any():
            yield _failure(problem, claim, score, probes.score)
