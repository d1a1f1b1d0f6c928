"""Running the torch modules once for every block on every wedge, and for every hidden input."""

import numpy as np
import torch
from torch import Tensor

from geonas.base.arrays import Bools, Ints
from geonas.network.classifier import Network
from geonas.network.layers import decide
from geonas.network.placement import KINDS, Block
from geonas.problem.disk import Problem
from geonas.search.evaluators.tables.tabulate import firings
from geonas.search.evaluators.wedges.scorer import FAN_IN, INPUTS, WedgeTables

_MOST_PAIRS = 2**15  # of a distinct label and a cell: the scorer's `changes` then take 84 MB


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
