"""The class of each piece, from the cells that fire on it."""

import numpy as np
import torch
from torch import Tensor

from geonas.base.arrays import Bools, Floats, Ints
from geonas.base.errors import InputError
from geonas.network.classifier import Network
from geonas.network.layers import HiddenLayer, tie_slack, to_numpy
from geonas.network.readable import runs_as

_CHUNK = 2**18  # pieces × classes at a time


def decide_pieces(network: Network, count: int, piece: Ints, cell: Ints) -> Ints:
    """The class of each of `count` pieces, where `cell[k]`, from 0, fires on `piece[k]`.

    The paper's hidden layer is read from its weights. Any other module is run on the patterns of
    cells that occur.
    """
    classes = network.problem.classes
    hidden_of = _by_weights if runs_as(network.hidden, HiddenLayer) else _by_running
    tie = tie_slack(network.dtype)
    predicted = np.empty(count, dtype=np.int64)
    step = max(1, _CHUNK // classes)
    for start in range(0, count, step):
        first, last = np.searchsorted(piece, (start, start + step))
        fired = np.zeros((min(step, count - start), classes - 1), dtype=bool)
        fired[piece[first:last] - start, cell[first:last]] = True
        hidden = hidden_of(network, fired)
        winners = hidden - hidden.max(1, keepdims=True) >= -tie
        predicted[start : start + step] = winners.argmax(1) + 1
    return predicted


def _by_weights(network: Network, fired: Bools) -> Floats:
    weight = to_numpy(network.hidden.weight)
    hidden = to_numpy(network.hidden.bias)
    padded = np.zeros((len(fired), len(hidden) + 2))
    padded[:, 1:-2] = fired
    for column in range(3):  # the cell before, the class's own, and the one after
        hidden = hidden + padded[:, column : column + len(weight)] * weight[:, column]
    return hidden


def _by_running(network: Network, fired: Bools) -> Floats:
    patterns, pattern = np.unique(fired, axis=0, return_inverse=True)
    cells = network.like_weights(patterns)
    hidden = _run_hidden(network, cells)
    # Run again in another order and company, as dropout or a batch's statistics would then show.
    company = torch.cat([cells.flip(0), cells.new_ones(64, cells.shape[1])])
    again = _run_hidden(network, company)
    slack = tie_slack(network.dtype) * max(1.0, np.abs(hidden).max())
    moved = np.abs(again[: len(cells)][::-1] - hidden).max()
    if max(moved, np.ptp(again[len(cells) :], axis=0).max()) > slack:
        raise InputError(
            "polygons cannot read network.hidden, as its output for the same cells varies. If it "
            "has dropout or batch normalisation, call network.eval()"
        )
    return hidden[pattern.reshape(-1)]


def _run_hidden(network: Network, cells: Tensor) -> Floats:
    wanted = (len(cells), network.problem.classes)
    task = f"network.hidden must turn [points, {cells.shape[1]}] in {cells.dtype} into {wanted[1]}"
    try:
        with torch.no_grad():
            hidden = network.hidden(cells.clone())
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{task} finite values for each point, but it fails: {error}") from error
    if not isinstance(hidden, Tensor) or hidden.shape != wanted or not hidden.isfinite().all():
        raise InputError(f"{task} finite values for each point, but it does not")
    return to_numpy(hidden)
