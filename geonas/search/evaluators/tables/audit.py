"""Holding tables against the network that they stand for, by real forward passes."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import torch

from geonas.base import limits
from geonas.base.errors import CheckFailed, InputError
from geonas.measure.polygons import splits_faces
from geonas.measure.probes import measure_probes
from geonas.network.classifier import Network, paper_network
from geonas.problem.architecture import Architecture, abbreviate, unchecked
from geonas.problem.disk import Problem, Score
from geonas.search.evaluators.base import Incremental
from geonas.search.evaluators.tables.seats import Tables, table_scorer
from geonas.search.evaluators.tables.tabulate import full_network, tabulate
from geonas.search.evaluators.validation import ExactAreas
from geonas.search.useful_counts import filling_counts

Edit: TypeAlias = Callable[[Network], object]

_AUDITS = 4  # random networks, or fewer where they are large
_EDIT_AUDITS = 64
_FULL_AUDIT_UP_TO = 300  # wedges


def edited_network(problem: Problem, edit: Edit | None, architecture: Architecture) -> Network:
    """The paper network of an architecture, after `edit`."""
    network = paper_network(architecture, problem)
    if edit is not None:
        _apply(edit, network)
    return network


def _apply(edit: Edit, network: Network) -> None:
    try:
        with torch.no_grad():
            edit(network)
    except IndexError as error:
        raise InputError(
            f"edit fails on the network of {abbreviate(network.architecture)}: {error}. Its "
            "indices address each candidate's blocks, of which there may be none: use a slice, [:1]"
        ) from error
    if splits_faces(network):
        raise InputError(
            "edit makes a block cover part of a face, which one probe cannot judge. Score such "
            "a network by measure_polygons, in an evaluator of your own"
        )


def check_claim(problem: Problem, edit: Edit | None, claim: Architecture, score: Score) -> None:
    """Raise `CheckFailed` unless the architecture's real network has the tables' score."""
    built = claim
    if claim.blocks > min(limits.BLOCKS.most, 10 * problem.n):  # the rest only double up
        cells = zip(claim, filling_counts(problem).tolist(), strict=True)
        built = unchecked([min(count, most) for count in cell] for cell, most in cells)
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
    for failure in _disagreements(problem, None, tables, _AUDITS):
        raise failure
    return tables


def edited_tables(problem: Problem, edit: Edit) -> Tables | None:
    """The audited tables of an edited network, or None if tables cannot express the edit.

    They can if it changes only weights, and those of a cell's blocks of one type all alike: a
    seat's block has another index in each architecture.
    """
    network, before = full_network(problem), full_network(problem)
    _apply(edit, network)
    if _wiring(network) != _wiring(before):
        return None
    for (_, now), (_, was) in zip(network.groups(), before.groups(), strict=True):
        if now.neurons.angle.shape != was.neurons.angle.shape:
            return None
        for change in (now.neurons.angle - was.neurons.angle, now.neurons.bias):
            if not torch.allclose(change, change[:1], rtol=0, atol=1e-12):
                return None
    tables = tabulate(network)
    if tables is None or any(_disagreements(problem, edit, tables, _EDIT_AUDITS)):
        return None
    return tables


def _wiring(network: Network) -> list[Any]:
    """All that decides a forward pass, but for the weights."""
    return [
        (name, type(m), "forward" in vars(m), len(m._forward_hooks), len(m._forward_pre_hooks))
        for name, m in network.named_modules()
    ]


def _disagreements(
    problem: Problem, edit: Edit | None, tables: Tables, audits: int
) -> Iterator[CheckFailed]:
    """Compare random architectures face by face. Some have few blocks, and some many."""
    evaluate = Incremental(problem, table_scorer(problem, tables, ExactAreas()))
    rng, top = np.random.default_rng(0), filling_counts(problem)[:, None]
    for index in range(max(1, min(audits, round(audits * (_FULL_AUDIT_UP_TO / problem.n) ** 2)))):
        drawn = rng.integers(0, 1 + (top, top // 3, 4 * top)[index % 3], (len(top), 3))
        claim = unchecked(drawn.tolist())
        score, probes = evaluate(claim), measure_probes(edited_network(problem, edit, claim))
        if (tables.right[evaluate.scorer.entry] != (probes.predicted == problem.face_labels)).any():
            yield _failure(problem, claim, score, probes.score)
