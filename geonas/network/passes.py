"""Forward passes of many paper networks on the same points. Only a changed cell runs again."""

from collections.abc import Callable
from functools import lru_cache

import torch
from torch import Tensor, nn

from geonas.base.arrays import Floats, Ints
from geonas.network.classifier import Network
from geonas.network.layers import Blocks, decide
from geonas.network.placement import check_size, paper_wedges
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.problem.notation import Counts

_REMEMBERED = 2**23  # outputs
_GROUPS = 256  # of blocks
_CHUNK = 2**20  # values in the widest layer


class _Remembering(Blocks):
    """Blocks that run once on the same points, however often their cell does."""

    def __init__(self, kind: str, angles: list[float], n: int) -> None:
        super().__init__(kind, angles, n)
        self._last: list[Tensor] = []

    def forward(self, points: Tensor) -> Tensor:
        if self._last and self._last[0] is points:
            return self._last[1]
        fired = super().forward(points)
        self._last[:] = (points, fired) if fired.numel() <= _REMEMBERED // _GROUPS else ()
        return fired


class PaperModules:
    """One torch network, whose cells take the blocks of each architecture in turn."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._network = Network([[]] * (problem.classes - 1), problem)
        self._cells = list(self._network.cells)
        self._group = lru_cache(maxsize=_GROUPS)(self._build)

    def _build(self, kind: str, wedges: tuple[int, ...]) -> Blocks:
        return _Remembering(kind, list(map(self._problem.bisector, wedges)), self._problem.n)

    def _cell(self, index: int, counts: Counts) -> nn.Module:
        check_size(self._problem, sum(counts))
        cell = self._cells[index]
        for kind, wedges in paper_wedges(self._problem, index + 1, counts).items():
            setattr(cell, kind.lower(), self._group(kind, tuple(wedges)))
        return cell

    def on(self, places: Floats) -> Callable[[Architecture], Ints]:
        """The function that gives an architecture's predicted class for each point."""
        points = torch.tensor(places)
        cells = self._problem.classes - 1
        fired = points.new_zeros(len(points), cells)
        held = [(-1, -1, -1)] * cells
        rows = fired.numpy().T  # NumPy copies a small column much sooner than torch

        @lru_cache(maxsize=max(2 * cells, _REMEMBERED // len(points)))
        def output(index: int, counts: Counts) -> Floats:
            cell = self._cell(index, counts)
            step = max(16, _CHUNK // (1 + 3 * max(counts)))
            return _in_chunks(cell, points, step).numpy()

        @torch.inference_mode()
        def predict(architecture: Architecture) -> Ints:
            for index, counts in enumerate(architecture):
                if counts != held[index]:
                    rows[index][...] = output(index, counts)
                    held[index] = counts
            return _in_chunks(self._decide, fired, max(16, _CHUNK // cells)).numpy()

        return predict

    def _decide(self, cells: Tensor) -> Tensor:
        return decide(self._network.softmax(self._network.hidden(cells)))


def _in_chunks(layer: Callable[[Tensor], Tensor], rows: Tensor, step: int) -> Tensor:
    return layer(rows) if len(rows) <= step else torch.cat(list(map(layer, rows.split(step))))
