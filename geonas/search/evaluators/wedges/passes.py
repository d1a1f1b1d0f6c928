"""Forward passes of one network after another on the probes. Only a changed cell runs again."""

from typing import Any

import torch

from geonas.compiling.kernels import Vector
from geonas.measure.probes import probe_points
from geonas.network.classifier import Network
from geonas.network.inputs import in_chunks
from geonas.network.layers import Blocks, decide
from geonas.network.placement import KINDS, check_size
from geonas.problem.disk import Problem
from geonas.search.scores import pack

_CHUNK = 2**20  # values in the widest layer


class ForwardScorer:
    """A `BlockScorer` for the plain loop that runs the torch modules for every score."""

    def __init__(self, problem: Problem) -> None:
        cells = problem.classes - 1
        self._problem = problem
        self._network = Network([[]] * cells, problem)
        self._probes = torch.tensor(probe_points(problem))
        self._fired = self._probes.new_zeros(len(self._probes), cells)
        self.clear()

    def clear(self) -> None:
        groups = [(cell, kind) for cell in range(self._problem.classes - 1) for kind in KINDS]
        self._wedges: dict[tuple[int, str], dict[int, int]] = {group: {} for group in groups}
        self._changed = set(groups)

    def add(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        self._wedges[cell, KINDS[kind]][slot] = int(weights[0])
        self._changed.add((cell, KINDS[kind]))

    def remove(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        del self._wedges[cell, KINDS[kind]][slot]
        self._changed.add((cell, KINDS[kind]))

    def move(self, slot: int, cell: int, kind: int, old: Vector, new: Vector, scored: bool) -> None:
        self.add(slot, cell, kind, new, scored)

    def assume(self, score: Any, true_score: Any) -> None:
        pass

    @torch.inference_mode()
    def scores(self) -> tuple[int, int]:
        problem = self._problem
        cells = self._network.cells
        for cell, kind in self._changed:
            angles = [problem.bisector(wedge + 1) for wedge in self._wedges[cell, kind].values()]
            check_size(problem, len(angles))
            setattr(cells[cell], kind.lower(), Blocks(kind, angles, problem.n))
        for cell in {cell for cell, _ in self._changed}:
            neurons = len(KINDS) * max(len(self._wedges[cell, kind]) for kind in KINDS)
            self._fired[:, cell] = in_chunks(cells[cell], self._probes, _rows(neurons))
        self._changed.clear()
        predicted = in_chunks(self._decide, self._fired, _rows(problem.classes))
        score = pack(problem, problem.score_of(predicted.numpy() == problem.face_labels))
        return score, score

    def _decide(self, fired: torch.Tensor) -> torch.Tensor:
        return decide(self._network.softmax(self._network.hidden(fired)))


def _rows(width: int) -> int:
    """How many probes go at once through a layer of this width."""
    return max(16, _CHUNK // max(1, width))
