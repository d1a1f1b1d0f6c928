"""Making the wedge tables, and holding them against real forward passes.

The torch modules run once for every block on every wedge, and for every hidden input.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from geonas.base.arrays import Bools, Ints
from geonas.base.errors import CheckFailed
from geonas.compiling.kernels import plain
from geonas.measure.probes import measure_probes
from geonas.network.classifier import Network
from geonas.network.layers import decide
from geonas.network.placement import KINDS, Block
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
from geonas.search.evaluators.tables.making import firings
from geonas.search.evaluators.wedges.scorer import FAN_IN, INPUTS, WedgeTables, wedge_scorer
from geonas.search.scores import packed_scale

_MOST_PAIRS = 2**15  # of a distinct label and a cell: the scorer's `changes` then take 84 MB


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


@torch.inference_mode()
def tabulate(problem: Problem, head: Network) -> WedgeTables | None:
    """The tables of unedited blocks under the hidden layer of `head`, or None if it has none."""
    levels = _levels(head)
    if levels is None or len(np.unique(levels, axis=0)) * problem.classes > _MOST_PAIRS:
        return None
    wedges = range(1, problem.n + 1)
    every_block = [Block(kind, problem.bisector(wedge)) for kind in KINDS for wedge in wedges]
    other_cells: list[list[Block]] = [[]] * (problem.classes - 2)
    blocks, faces = firings(Network([every_block, *other_cells], problem))
    return WedgeTables(np.searchsorted(blocks, np.arange(len(every_block) + 1)), faces, levels)


def _levels(network: Network) -> Ints | None:
    """`WedgeTables.levels`, or None if some values each tie with the next, but not all together."""
    hidden = _hidden_values(network)
    if not hidden.isfinite().all():
        return None
    values, which = hidden.unique(return_inverse=True)
    rises = ~_tie(network, values[:-1], values[1:])
    lowest = values[np.append(True, rises)]
    highest = values[np.append(rises, True)]
    if not _tie(network, lowest, highest).all():
        return None
    ranks = np.append(0, rises.cumsum())
    return np.asarray(ranks[which.numpy(force=True)])


def _hidden_values(network: Network) -> Tensor:
    """Each class's hidden value under each of its inputs: [M, INPUTS].

    Eight passes suffice. Outputs that repeat every three cells give each class all of its inputs.
    """
    classes = torch.arange(network.problem.classes)[:, None]
    periods = torch.arange(INPUTS)
    cells = classes[:-1].T
    fired = (periods[:, None] >> (cells % FAN_IN)) & 1
    hidden: Tensor = network.hidden(network.like_weights(fired))
    inputs = torch.zeros(len(classes), INPUTS, dtype=torch.int64)  # of each class in each pass
    for bit in range(FAN_IN):
        feeding_cells = classes - 1 + bit
        outputs = (periods >> (feeding_cells % FAN_IN)) & 1
        inputs += outputs << bit
    return torch.empty_like(hidden.T).scatter_(1, inputs, hidden.T)


def _tie(network: Network, lower: Tensor, higher: Tensor) -> Bools:
    """Whether a class with the lower hidden value is still chosen before a later one."""
    chosen = decide(network.softmax(torch.stack([lower, higher], dim=1)))
    return np.asarray(chosen.numpy(force=True) == 1)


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
            found = f"forward pass gives {probes.score}"
            yield failure(problem, network.architecture, score, found)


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
