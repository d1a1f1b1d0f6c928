"""The whole network: cells, the fixed hidden layer and softmax."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from geonas.base.arrays import Floats
from geonas.base.checks import expect
from geonas.base.errors import InputError
from geonas.network.layers import Blocks, Cell, HiddenLayer, decide
from geonas.network.placement import Block, check_size, paper_cell
from geonas.problem.architecture import Architecture, ArchitectureLike, unchecked
from geonas.problem.disk import Problem
from geonas.problem.mcc import problem_for

_CHUNK = 2**19  # values in the widest layer of one chunk of points


class Trace(NamedTuple):
    """Every layer's output, with a row for each point.

    `neurons[i]["B"]` is [points, blocks, 2] for the B blocks of cell i + 1, and `blocks[i]["B"]`
    is [points, blocks].
    """

    neurons: list[dict[str, Tensor]]
    blocks: list[dict[str, Tensor]]
    cells: Tensor
    hidden: Tensor
    probabilities: Tensor
    predicted: Tensor


class Network(nn.Module):
    """The classifier of Figure 1 from M − 1 lists of blocks at any angles.

    `r` is that of Mcc(M, r), or any `Problem`.
    `placement` says where the angles came from: "paper", "best", "trained" or "custom".

    >>> network = Network([[Block("B", 0.26)], [Block("C", 0.79)]], r=2)
    >>> network.predict([[0.9, 0.1], [0.5, 0.5], [-0.5, 0.0]])
    tensor([1, 2, 3])
    """

    def __init__(
        self,
        cells: Iterable[Iterable[Block] | Cell],
        r: int | Problem,
        *,
        placement: str = "custom",
    ) -> None:
        super().__init__()
        given = [cell if isinstance(cell, Cell) else list(cell) for cell in cells]
        self.problem = problem_for(len(given) + 1, r)
        check_size(self.problem, sum(len(cell) for cell in given if isinstance(cell, list)))
        self.placement = placement
        self.cells = nn.ModuleList(
            cell if isinstance(cell, Cell) else Cell(cell, self.problem.n) for cell in given
        )
        self.hidden = HiddenLayer(self.problem.classes)
        self.softmax = nn.Softmax(dim=-1)

    def groups(self) -> Iterator[tuple[int, Blocks]]:
        """The A, B and C blocks of each cell in turn, with the cell's index from 0."""
        for index, cell in enumerate(self.cells):
            for group in cell.groups:  # type: ignore[union-attr]
                yield index, group

    @property
    def architecture(self) -> Architecture:
        """How many blocks of each type each cell has."""
        sizes = [len(group) for _, group in self.groups()]
        return unchecked(zip(sizes[::3], sizes[1::3], sizes[2::3], strict=True))

    @property
    def blocks(self) -> list[list[Block]]:
        """Each cell's blocks, at the angles that the weights now have."""
        cells: list[list[Block]] = [[] for _ in self.cells]
        for index, group in self.groups():
            cells[index] += [Block(group.kind, angle) for angle in group.directions().tolist()]
        return cells

    def offsets(self) -> Floats:
        """How far each block's μ lies from the nearest bisector, in radians."""
        theta = self.problem.theta
        angles = np.concatenate([group.directions() for _, group in self.groups()])
        return np.asarray(np.abs(angles - (np.floor(angles / theta) + 0.5) * theta))

    @property
    def on_bisectors(self) -> bool:
        """Whether every block sits on a bisector. With unedited neurons, no face is then split."""
        return bool((self.offsets() <= 1e-13).all())

    def forward(self, points: ArrayLike | Tensor) -> Tensor:
        """[..., 2] → the M class probabilities, [..., M]."""
        flat, shape = self._flatten(points)
        parts = [self._head(self._cell_outputs(chunk)) for chunk in self._chunks(flat)]
        joined = parts[0] if len(parts) == 1 else torch.cat(parts)
        return joined.reshape(*shape, self.problem.classes)

    def predict(self, points: ArrayLike | Tensor) -> Tensor:
        """[..., 2] → the predicted class, from 1. Memory does not grow with points × M."""
        flat, shape = self._flatten(points)
        chunks = flat.split(max(16, 4 * _CHUNK // self.problem.classes))
        return torch.cat([decide(self(chunk)) for chunk in chunks]).reshape(shape)

    def cell_outputs(self, points: ArrayLike | Tensor) -> Tensor:
        """[points, 2] → what each cell outputs, [points, M − 1]."""
        return torch.cat(list(map(self._cell_outputs, self._chunks(self._flatten(points)[0]))))

    def trace(self, points: ArrayLike | Tensor) -> Trace:
        """[points, 2] → the output of every neuron, block, cell and later layer."""
        flat, _ = self._flatten(points)
        neurons: list[dict[str, Tensor]] = [{} for _ in self.cells]
        blocks: list[dict[str, Tensor]] = [{} for _ in self.cells]
        for index, group in self.groups():
            neurons[index][group.kind] = group.neurons(flat)
            blocks[index][group.kind] = group(flat)
        cells = self._cell_outputs(flat)
        chances = self._head(cells)
        return Trace(neurons, blocks, cells, self.hidden(cells), chances, decide(chances))

    def _cell_outputs(self, points: Tensor) -> Tensor:
        return torch.stack([cell(points) for cell in self.cells]).T

    def _head(self, cells: Tensor) -> Tensor:
        probabilities: Tensor = self.softmax(self.hidden(cells))
        return probabilities

    def _flatten(self, points: ArrayLike | Tensor) -> tuple[Tensor, torch.Size]:
        bias = self.hidden.bias
        try:
            given = points if isinstance(points, Tensor) else torch.tensor(np.array(points, float))
        except (TypeError, ValueError) as error:
            raise InputError(f"points must be pairs of numbers (x, y): {error}") from error
        if given.shape[-1:] != (2,):
            raise InputError(f"points must have the shape [..., 2], not {list(given.shape)}")
        if given.numel() and not math.isfinite(given.detach().abs().amax()):
            raise InputError("points must be finite, but one is NaN or infinite")
        return given.to(bias.device, bias.dtype).reshape(-1, 2), given.shape[:-1]

    def _chunks(self, points: Tensor) -> tuple[Tensor, ...]:
        widest = max(self.problem.classes, *(3 * len(group) for _, group in self.groups()))
        return tuple(points.split(max(16, _CHUNK // widest)))

    def extra_repr(self) -> str:
        return f"{self.problem}, {self.placement} placement"

    def _repr_png_(self) -> bytes | None:
        from geonas.plots.views import notebook_picture

        return notebook_picture(self)


def problem_of(network: Network) -> Problem:
    """The problem of an argument that must be a network."""
    expect("network", network, Network, "build_network(architecture, r)")
    return network.problem


def paper_network(architecture: ArchitectureLike, r: int | Problem) -> Network:
    """The network in which each block sits where the paper's analysis puts it."""
    counts = Architecture(architecture)
    problem = problem_for(counts.classes, r)
    check_size(problem, counts.blocks)
    cells = [paper_cell(problem, number, cell) for number, cell in enumerate(counts, 1)]
    return Network(cells, problem, placement="paper")


class PaperNetworks:
    """Builds many paper networks for one problem. They share equal cells: never edit them."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._cell = lru_cache(maxsize=4096)(
            lambda number, counts: Cell(paper_cell(problem, number, counts), problem.n)
        )

    def __call__(self, architecture: Architecture) -> Network:
        check_size(self._problem, architecture.blocks)
        cells = [self._cell(number, counts) for number, counts in enumerate(architecture, 1)]
        return Network(cells, self._problem, placement="paper")
