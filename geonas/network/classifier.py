"""The whole network: cells, the fixed hidden layer and softmax."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from geonas.base.arrays import Floats
from geonas.base.checks import expect
from geonas.base.errors import InputError, quote
from geonas.base.workers import Progress
from geonas.network.inputs import as_points, in_chunks, is_captured
from geonas.network.layers import Blocks, Cell, FreeBlocks, HiddenLayer, decide, to_numpy
from geonas.network.placement import EVOLVE_INSTEAD, Block, FreeBlock, check_size, paper_cell
from geonas.problem.architecture import Architecture, ArchitectureLike, unchecked
from geonas.problem.disk import Problem
from geonas.problem.mcc import need_faces, problem_for

_CHUNK = 2**19  # values in the widest layer of one chunk of points

Item = TypeVar("Item")


class Trace(NamedTuple):
    """Every layer's output, with a row for each point.

    Attributes:
        neurons: `neurons[i]["B"]` is [points, blocks, 2] for the B blocks of cell i + 1.
        blocks: `blocks[i]["B"]` is [points, blocks].
        cells: [points, M − 1].
        hidden: h, [points, M].
        probabilities: [points, M].
        predicted: the class, from 1, [points].
    """

    neurons: list[dict[str, Tensor]]
    blocks: list[dict[str, Tensor]]
    cells: Tensor
    hidden: Tensor
    probabilities: Tensor
    predicted: Tensor


class Network(nn.Module):
    """The classifier of Figure 1, in float64. Its steps have no gradient; see `SmoothNetwork`.

    It works in the disk's coordinates. For a map's or a table's own units, use `classify`, or
    convert the points with `problem.transform.to_disk`.

    Args:
        cells: M − 1 lists of blocks: each a `Block` at any angle, or a `FreeBlock`.
        r: that of Mcc(M, r), or any `Problem`. `Shapes` and `Points` take free blocks only.
        placement: where the weights came from: a placement's name, or "custom".

    Attributes:
        problem: what the network is measured on.
        cells: each has the blocks `a`, `b` and `c`, whose `neurons.angle` and `neurons.bias` are
            [blocks, neurons].
        hidden: its `weight` is [M, 3], for the cell before, the class's own and the one after, and
            its `bias` is [M].

    >>> network = Network([[Block("B", 0.26)], [Block("C", 0.79)]], r=2)
    >>> network.predict([[0.9, 0.1], [0.5, 0.5], [-0.5, 0.0]])
    tensor([1, 2, 3])
    """

    def __init__(
        self,
        cells: Iterable[Iterable[Block | FreeBlock] | Cell],
        r: int | Problem,
        *,
        placement: str = "custom",
    ) -> None:
        super().__init__()
        given = [cell if isinstance(cell, Cell) else _listed(cell) for cell in _listed(cells)]
        self.problem = problem_for(len(given) + 1, r)
        check_size(self.problem, sum(len(cell) for cell in given if isinstance(cell, list)))
        wedges = self.problem.n if self.problem.has_faces else None
        self.cells = nn.ModuleList(
            cell if isinstance(cell, Cell) else Cell(cell, wedges) for cell in given
        )
        self.hidden = HiddenLayer(self.problem.classes)
        self.softmax = nn.Softmax(dim=-1)
        self.placement = placement

    @property
    def placement(self) -> str:
        """Where the weights came from. It is "custom" once other blocks are loaded or assigned."""
        placed = vars(self).get("_placed")
        present = self._origins()
        kept = placed is None or (
            len(placed) == len(present) and all(map(operator.is_, placed, present))
        )
        return str(vars(self)["placement"]) if kept else "custom"

    @placement.setter
    def placement(self, name: str) -> None:
        vars(self).update(placement=name, _placed=self._origins())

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
    def blocks(self) -> list[list[Any]]:
        """Each cell's blocks as they are now: a `Block`, or a `FreeBlock` if built as one."""
        cells: list[list[Block | FreeBlock]] = [[] for _ in self.cells]
        for index, group in self.groups():
            is_free = isinstance(group, FreeBlocks)
            cells[index] += group.free_blocks() if is_free else group.centred_blocks()
        return cells

    @property
    def free_blocks(self) -> list[list[FreeBlock]]:
        """Each cell's blocks with every neuron's weights, however they were built or edited."""
        cells: list[list[FreeBlock]] = [[] for _ in self.cells]
        for index, group in self.groups():
            cells[index] += group.free_blocks()
        return cells

    @property
    def is_free(self) -> bool:
        """Whether it is on shapes or has a `FreeBlock`, so that directions do not describe it."""
        free = (isinstance(group, FreeBlocks) and len(group) for group in self._own_groups())
        return not self.problem.has_faces or any(free)

    def offsets(self) -> Floats:
        """How far each block's μ lies from the nearest bisector, in radians: [blocks]."""
        theta = need_faces(self.problem, "an offset from a bisector", "Use free_blocks").theta
        angles = np.concatenate([group.directions() for _, group in self.groups()])
        return np.asarray(np.abs(angles - (np.floor(angles / theta) + 0.5) * theta))

    @property
    def on_bisectors(self) -> bool:
        """Whether every block sits on a bisector. With unedited neurons, no face is then split."""
        return not self.is_free and bool((self.offsets() <= 1e-13).all())

    def is_regular(self) -> bool:
        """Whether each block's type and direction give its neurons, as in Appendix A."""
        if self.is_free:
            return False
        n = self.problem.n
        return all(not len(g) or (g.n == n and g.is_regular()) for _, g in self.groups())

    def forward(self, points: ArrayLike | Tensor) -> Tensor:
        """The class probabilities.

        Args:
            points: [..., 2]. One that is not finite is refused, or in a captured graph gives NaN.

        Returns:
            [..., M].
        """
        given = self._points(points)
        chances = self._apply_to(lambda chunk: self._head(self._cell_outputs(chunk)), given)
        if is_captured():
            return chances.where(given.isfinite().all(-1, keepdim=True), math.nan)
        return chances

    def predict(self, points: ArrayLike | Tensor, *, progress: Progress | None = None) -> Tensor:
        """The predicted classes. Memory does not grow with points × M.

        Args:
            points: [..., 2]. One that is not finite is refused, or in a captured graph gives 0.
            progress: called with the points done and the points in all.

        Returns:
            Classes from 1, [...]. Among equals it is the lowest.
        """
        with torch.no_grad():
            return self._apply_to(self._classes, self._points(points), 4, progress)

    def cell_outputs(self, points: ArrayLike | Tensor) -> Tensor:
        """What each cell outputs.

        Args:
            points: [..., 2], taken row by row.

        Returns:
            0 or 1, [points, M − 1].
        """
        return self._apply_to(self._cell_outputs, self._points(points).reshape(-1, 2))

    def trace(self, points: ArrayLike | Tensor) -> Trace:
        """The output of every neuron, block, cell and later layer.

        Args:
            points: [..., 2], taken row by row. Memory grows with points × neurons.

        Returns:
            A `Trace`.
        """
        flat = self._points(points).reshape(-1, 2)
        neurons: list[dict[str, Tensor]] = [{} for _ in self.cells]
        blocks: list[dict[str, Tensor]] = [{} for _ in self.cells]
        for index, group in self.groups():
            neurons[index][group.kind] = group.neurons(flat)
            blocks[index][group.kind] = group(flat)
        cells = self._cell_outputs(flat)
        chances = self._head(cells)
        return Trace(neurons, blocks, cells, self.hidden(cells), chances, decide(chances))

    @property
    def dtype(self) -> torch.dtype:
        """The precision of its weights."""
        return self._some_weights().dtype

    def like_weights(self, values: ArrayLike) -> Tensor:
        """Numbers as a tensor that its layers take.

        Args:
            values: of any shape.

        Returns:
            A copy, on the device and in the precision of the weights.
        """
        return torch.tensor(np.asarray(values)).to(self._some_weights())

    def _some_weights(self) -> Tensor:
        hidden = self.hidden
        return hidden.bias if isinstance(hidden, HiddenLayer) else next(self.parameters())

    def _points(self, points: ArrayLike | Tensor) -> Tensor:
        return as_points(points, self._some_weights())

    def _cell_outputs(self, points: Tensor) -> Tensor:
        return torch.stack([cell(points) for cell in self.cells]).T

    def _head(self, cells: Tensor) -> Tensor:
        probabilities: Tensor = self.softmax(self.hidden(cells))
        return probabilities

    def _classes(self, points: Tensor) -> Tensor:
        chances: Tensor = self(points)
        if is_captured() or chances.is_meta:
            return decide(chances) * chances[:, 0].isfinite()
        if math.isnan(chances.select(1, 0).sum()):
            raise InputError("network has a hidden weight or bias that is NaN or infinite")
        return decide(chances)

    def _apply_to(
        self,
        work: Callable[[Tensor], Tensor],
        points: Tensor,
        chunks: int = 1,
        progress: Progress | None = None,
    ) -> Tensor:
        """`work` on [points, 2], for points of any shape, so many `chunks` at a time."""
        flat = points if points.dim() == 2 else points.reshape(-1, 2)
        if is_captured():
            result = work(flat)
        else:
            step = max(16, _CHUNK // (3 * max(map(len, self._origins()), default=0) + 1))
            # A call to a cell costs as much as a thousand points, however many classes there are.
            step = min(chunks * step, max(1024, chunks * _CHUNK // self.problem.classes))
            result = in_chunks(work, flat, step, progress)
        return result if flat is points else result.reshape((*points.shape[:-1], *result.shape[1:]))

    def _own_groups(self) -> list[Blocks]:
        """All groups, less any module that a user has put in place of one."""
        cells = (cell for cell in self.cells if isinstance(cell, Cell))
        return [group for cell in cells for group in cell.groups if isinstance(group, Blocks)]

    def _origins(self) -> list[Floats]:
        return [group.origin for group in self._own_groups()]

    def extra_repr(self) -> str:
        return f"{self.problem}, {self.placement} placement"

    def _repr_png_(self) -> bytes | None:
        from geonas.plots.views import notebook_picture

        return notebook_picture(self)


def _listed(values: Iterable[Item]) -> list[Item]:
    if not isinstance(values, Iterable) or isinstance(values, str | Tensor):
        raise InputError(
            f'cells must be a list with a list of blocks for each cell, as in [[Block("A", 1)]], '
            f"but there is {quote(values)} in place of a list"
        )
    return list(values)


def problem_of(network: Network) -> Problem:
    """The problem of an argument that must be a network."""
    expect("network", network, Network, "build_network(architecture, r)")
    return network.problem


def check_measurable(network: Network) -> Problem:
    """As `problem_of`, and refuse weights that would make any measurement meaningless."""
    problem = problem_of(network)
    modules = [*network.hidden.modules(), *(group.neurons for group in network._own_groups())]
    weights = [w for m in modules for w in (*m._parameters.values(), *m._buffers.values())]
    values = np.concatenate([to_numpy(w) for w in weights if w is not None], axis=None)
    if not np.isfinite(values).all():
        name = next(name for name, w in network.state_dict().items() if not w.isfinite().all())
        raise InputError(f"network has a weight that is NaN or infinite, in {name}")
    return problem


def paper_network(architecture: ArchitectureLike, r: int | Problem) -> Network:
    """The network in which each block sits where the paper's analysis puts it."""
    counts = Architecture(architecture)
    problem = need_faces(problem_for(counts.classes, r), "the paper placement", EVOLVE_INSTEAD)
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
