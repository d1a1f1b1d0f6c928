"""A differentiable copy of a network, with sigmoids for its steps."""

import copy
from collections.abc import Iterator

import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from geonas.base.checks import positive
from geonas.base.errors import InputError
from geonas.network.classifier import Network, problem_of
from geonas.network.hooks import check_hooks
from geonas.network.inputs import as_points
from geonas.network.layers import HiddenLayer, to_numpy
from geonas.network.placement import EVOLVE_INSTEAD, KINDS, Block, neuron_layout
from geonas.network.readable import check_readable, runs_as
from geonas.problem.mcc import need_faces


class SmoothNetwork(nn.Module):
    """A copy of a network whose blocks' directions can be trained by gradient.

    Each step becomes a sigmoid, AND a product, OR one less the product of the complements, and the
    hidden layer is divided by the temperature. As that falls to 0, the most probable class becomes
    the one that `harden()` predicts. Biases and angle differences stay as Appendix A gives them.

    Args:
        network: the blocks to start from, and the hidden layer. It is left as it is.
        temperature: a sigmoid's width, as a share of a wedge (sides) or of a segment's depth
            (chords).

    Attributes:
        angles: each block's μ in radians, [blocks], in the order of `Network.blocks`. It is the
            one parameter, unless a hidden module of your own has more.
        temperature: can be set between steps.
        problem: the network's.

    >>> smooth = SmoothNetwork(Network([[Block("B", 0.5)]], r=2))
    >>> smooth([0.5, 0.0])[0].backward()  # class 1 gains if the block turns towards the point
    >>> bool(smooth.angles.grad < 0), smooth.harden().blocks
    (True, [[Block(type='B', angle=0.5)]])
    """

    _cells: Tensor
    _by_kind: Tensor

    def __init__(self, network: Network, temperature: float = 0.3) -> None:
        super().__init__()
        self.problem = need_faces(problem_of(network), "a SmoothNetwork", EVOLVE_INSTEAD)
        self.temperature = temperature
        for check in (check_readable, check_hooks):
            check(network, "a SmoothNetwork", "It copies the blocks and the hidden layer only")
        if not network.is_regular():
            raise InputError(
                "network has free or edited biases or angle differences, which a SmoothNetwork "
                "cannot hold: it trains whole blocks"
            )
        self.hidden = copy.deepcopy(network.hidden)
        like = network.like_weights(0.0)
        placed = [(index, block) for index, cell in enumerate(network.blocks) for block in cell]
        self._cells_and_types = [(index, block.type) for index, block in placed]
        self.angles = nn.Parameter(like.new_tensor([block.angle for _, block in placed]))
        members = [[k for k, (_, b) in enumerate(placed) if b.type == kind] for kind in KINDS]
        self._counts = [len(blocks) for blocks in members]
        by_kind = [k for blocks in members for k in blocks]
        for name, values in ("_cells", [index for index, _ in placed]), ("_by_kind", by_kind):
            self.register_buffer(name, like.new_tensor(values, dtype=torch.int64), persistent=False)

    @property
    def temperature(self) -> float:
        """How soft the steps are; above 0."""
        return self._temperature

    @temperature.setter
    def temperature(self, value: float) -> None:
        self._temperature = positive(
            "temperature", float(value) if isinstance(value, Tensor) else value
        )

    def forward(self, points: ArrayLike | Tensor) -> Tensor:
        """The class probabilities.

        Args:
            points: [..., 2].

        Returns:
            [..., M].
        """
        return self.logits(points).softmax(-1)

    def logits(self, points: ArrayLike | Tensor) -> Tensor:
        """What goes into the softmax, for `cross_entropy`, which wants the classes less 1.

        Args:
            points: [..., 2]. Memory grows with points × blocks.

        Returns:
            [..., M].
        """
        given = as_points(points, self.angles)
        flat = given.reshape(-1, 2)
        x, y = flat[:, :1], flat[:, 1:]
        log_silent = flat.new_zeros(self.problem.classes - 1, flat.shape[0])
        for blocks, offsets, biases in self._kinds():
            normals = self.angles[blocks][:, None, None] + offsets
            silent = self._log_silent(x * normals.cos() + y * normals.sin(), biases)
            log_silent = log_silent.index_add(0, self._cells[blocks], silent)
        return self._head(log_silent).reshape(*given.shape[:-1], self.problem.classes)

    def logits_on_rays(self, directions: Tensor, radii: Tensor, near: Tensor) -> Tensor:
        """`logits` on a polar grid, at a cost that does not grow with blocks × rays.

        Args:
            directions: the grid's rays in radians, [rays].
            radii: its rings, [rings].
            near: the indices of the rays that each block can reach, [blocks, any number]. On all
                others it counts as silent.

        Returns:
            [rays, rings, M].
        """
        cells = self.problem.classes - 1
        rays = len(directions)
        log_silent = radii.new_zeros(cells * rays, len(radii))
        for blocks, offsets, biases in self._kinds():
            turned = directions[near[blocks]] - self.angles[blocks, None]
            facing = (turned[..., None] - offsets).cos()
            silent = self._log_silent(radii[:, None] * facing[:, :, None], biases)
            rows = self._cells[blocks, None] * rays + near[blocks]
            log_silent = log_silent.index_add(0, rows.flatten(), silent.flatten(0, 1))
        return self._head(log_silent.reshape(cells, -1)).reshape(rays, len(radii), -1)

    def harden(self) -> Network:
        """The network of step neurons at the present angles.

        Returns:
            A new `Network` in float64 on the CPU, with the placement "custom".
        """
        cells: list[list[Block]] = [[] for _ in range(self.problem.classes - 1)]
        for (index, kind), angle in zip(
            self._cells_and_types, to_numpy(self.angles).tolist(), strict=True
        ):
            cells[index].append(Block(kind, angle))
        network = Network(cells, self.problem)
        if not runs_as(self.hidden, HiddenLayer):
            network.hidden = copy.deepcopy(self.hidden).cpu().double()
            return network
        for name, exact in network.hidden.named_buffers():
            own = getattr(self.hidden, name)
            if not torch.equal(exact.to(own), own):  # edited, and not just rounded to float32
                exact.copy_(own.detach().cpu())
        return network

    def _kinds(self) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """For each type: the indices of its blocks, and their neurons' offsets and biases."""
        for kind, blocks in zip(KINDS, self._by_kind.split(self._counts), strict=True):
            offsets, biases = neuron_layout(kind, self.problem.n)
            yield blocks, self.angles.new_tensor(offsets), self.angles.new_tensor(biases)

    def _log_silent(self, heights: Tensor, biases: Tensor) -> Tensor:
        """x · normal for each neuron, [..., neurons] → log(1 − the block's output), [...]."""
        unit = torch.where(biases == 0, self.problem.theta, 1 - self.problem.chord_distance)
        fires = ((heights - biases) / (self.temperature * unit)).sigmoid().prod(-1)  # AND
        most = min(0.999999, 1 - torch.finfo(fires.dtype).eps)  # keeps the logarithm finite
        return (-most * fires).log1p()

    def _head(self, log_silent: Tensor) -> Tensor:
        """[M − 1, points] → the logits, [points, M]."""
        hidden: Tensor = self.hidden(-log_silent.expm1().T)  # OR
        return hidden / self.temperature

    def extra_repr(self) -> str:
        return (
            f"{self.problem}, {len(self._cells_and_types)} blocks, temperature {self.temperature:g}"
        )
