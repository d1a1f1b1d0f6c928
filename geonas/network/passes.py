"""Forward passes of many paper networks on the same points. Only a changed cell runs again."""

from collections.abc import Callable
from functools import lru_cache

import torch
from torch import Tensor

from geonas.base.arrays import Floats, Ints
from geonas.network.classifier import Network
from geonas.network.layers import Cell, decide
from geonas.network.placement import check_size, paper_cell
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.problem.notation import Counts

_REMEMBERED = 2**23  # outputs
_CHUNK = 2**20  # values in the widest layer


class PaperModules:
    """The torch modules of a problem's paper networks."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._head = Network([[]] * (problem.classes - 1), problem)
        self._cell = lru_cache(maxsize=4 * problem.classes + 1024)(self._build)

    def _build(self, index: int, counts: Counts) -> Cell:
        check_size(self._problem, sum(counts))
        return Cell(paper_cell(self._problem, index + 1, counts), self._problem.n)

    def on(self, places: Floats) -> Callable[[Architecture], Ints]:
        """The function that gives an architecture's predicted class for each point."""
        points, cells = torch.tensor(places), self._problem.classes - 1
        fired, held = points.new_zeros(cells, len(points)), [(-1, -1, -1)] * cells

        @lru_cache(maxsize=max(2 * cells, _REMEMBERED // len(points)))
        def output(index: int, counts: Counts) -> Tensor:
            cell, step = self._cell(index, counts), max(16, _CHUNK // (1 + 3 * max(counts)))
            return _in_chunks(cell, points, step)

        @torch.inference_mode()
        def predict(architecture: Architecture) -> Ints:
            for index, counts in enumerate(architecture):
                if counts != held[index]:
                    fired.data[index], held[index] = output(index, counts), counts
            return _in_chunks(self._decide, fired.T, max(16, _CHUNK // cells)).numpy()

        return predict

    def _decide(self, cells: Tensor) -> Tensor:
        return decide(self._head.softmax(self._head.hidden(cells)))


def _in_chunks(layer: Callable[[Tensor], Tensor], rows: Tensor, step: int) -> Tensor:
    return layer(rows) if len(rows) <= step else torch.cat(list(map(layer, rows.split(step))))
