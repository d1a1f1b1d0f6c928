"""Running every cell's torch module on every probe, for every choice of its counts."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from geonas.base.arrays import Bools, Ints
from geonas.base.sharing import TASK_SECONDS
from geonas.measure.polygons import half_planes, splits_faces
from geonas.measure.probes import probe_points
from geonas.network.classifier import Network
from geonas.network.layers import Blocks, Cell
from geonas.network.placement import KINDS, Block, paper_cell
from geonas.problem.architecture import unchecked
from geonas.problem.disk import Problem
from geonas.proof.decomposition.box import (
    all_counts,
    block_totals,
    choices_by_placement,
    class_shape,
)
from geonas.proof.decomposition.family import NetworkFamily
from geonas.proof.decomposition.layers import (
    as_bits,
    as_head_input,
    has_opaque_cells,
    has_step_neurons,
    head_classes,
    run_head,
)
from geonas.proof.decomposition.obstacle import SPLIT_FACE, NotDecomposable
from geonas.proof.decomposition.terms import CellTable

# Rough timings, in seconds. They decide only how the work is shared out, and no result.
_CELL_CALL = 1.5e-4  # one forward pass of a cell, whatever its size
_CELL_WORK = 1.5e-8  # and more for each wedge × count
_BUILD = 1e-3  # one network, whatever its size
_BUILT_CELL = 3  # building, checking and running a cell, as a multiple of running it
_CHOICES_PER_PLACEMENT = 4  # 22³ choices have 3,531 placements at r = 10

_ORDER_STREAM = 0  # with the seed, the key of the random orders; `box` has stream 1
_RANDOM_PATTERNS = 16


class CellOutputs(NamedTuple):
    """What one task found: row k says where cell `cells[k]` fires with the choice `choices[k]`.

    Attributes:
        cells: [rows], from 0.
        choices: [rows].
        fired: a bit for each probe, packed: [rows, bytes].
        runs: how many cell modules were run for this.
        opaque: whether a hook or a foreign module saw the points.
    """

    cells: Ints
    choices: Ints
    fired: NDArray[np.uint8]
    runs: int
    opaque: bool = False


class CellTasks(NamedTuple):
    """The `tasks` that together run every choice of every cell, and a guess at their `seconds`."""

    tasks: list[Callable[[], CellOutputs]]
    seconds: float


def cell_tasks(family: NetworkFamily, max_count: int, seed: int) -> CellTasks:
    """Divide the running of all cells into tasks of about `TASK_SECONDS`."""
    problem = family.problem
    choices = (max_count + 1) ** 3
    one_run = _CELL_CALL + _CELL_WORK * problem.n * max_count
    if family.edit is None:
        one_cell = one_run * choices / _CHOICES_PER_PLACEMENT
        shares = math.ceil(one_cell / TASK_SECONDS)
        shapes = [class_shape(problem, cell) for cell in range(family.cells)]
        return CellTasks(
            [
                partial(_run_placements, problem, max_count, cell, shapes.index(shape), k, shares)
                for cell, shape in enumerate(shapes)
                for k in range(shares)
            ],
            seconds=one_cell * family.cells,
        )
    # An edit can tell doubled blocks apart, so every choice is built. Each network runs all its
    # cells, each of which goes through its choices in an order of its own.
    rng = np.random.default_rng([seed, _ORDER_STREAM])
    orders = np.stack([rng.permutation(choices) for _ in range(family.cells)], axis=1)
    seconds = choices * (_BUILD + _BUILT_CELL * one_run * family.cells)
    batches = np.array_split(orders, min(choices, math.ceil(seconds / TASK_SECONDS)))
    return CellTasks([partial(_run_edited, family, max_count, rows) for rows in batches], seconds)


class _CachedBlocks(Blocks):
    """Blocks that only ever see the probes, and so keep their first output.

    The same blocks of one type recur in many placements of a cell. Without this, a proof at r = 10
    takes 1.3 times as long.
    """

    fired: Tensor | None = None

    def forward(self, points: Tensor) -> Tensor:
        if self.fired is None:
            self.fired = super().forward(points)
        return self.fired


def _run_placements(
    problem: Problem, max_count: int, cell: int, first_alike: int, share: int, shares: int
) -> CellOutputs:
    """Run an unedited cell once for each placement in one share of them.

    Args:
        problem: the problem.
        max_count: the highest count.
        cell: the cell, from 0.
        first_alike: the first cell whose class has this shape, and so these groups of choices.
        share: which share to run, from 0.
        shares: how many there are.
    """
    groups = choices_by_placement(problem, max_count, first_alike)
    groups = groups[len(groups) * share // shares : len(groups) * (share + 1) // shares]
    probes = torch.tensor(probe_points(problem))
    module = Cell([], problem.n)
    seats: set[Block] = set()

    # Room for two sweeps of nA through its values, and for the Bs and Cs beside them.
    @lru_cache(maxsize=2 * (max_count + 4))
    def blocks_at(kind: str, angles: tuple[float, ...]) -> Blocks:
        seats.update(Block(kind, angle) for angle in angles)
        return _CachedBlocks(kind, angles, problem.n)

    outputs = np.empty((len(groups), len(probes)))
    with torch.inference_mode():
        for row, group in zip(outputs, groups, strict=True):
            counts = tuple(all_counts(max_count)[group[0]].tolist())
            blocks = paper_cell(problem, cell + 1, counts)
            module.a, module.b, module.c = (
                blocks_at(kind, tuple([block.angle for block in blocks if block.type == kind]))
                for kind in KINDS
            )
            row[:] = module(probes).numpy()
    other_cells = [Cell([], problem.n)] * (problem.classes - 2)
    if splits_faces(Network([seats, *other_cells], problem)):
        raise NotDecomposable(SPLIT_FACE)
    choices = np.array([choice for group in groups for choice in group], dtype=np.int64)
    fired = np.packbits(as_bits(outputs, None), axis=1).repeat(list(map(len, groups)), axis=0)
    return CellOutputs(np.full(len(choices), cell), choices, fired, runs=len(groups))


def _run_edited(family: NetworkFamily, max_count: int, rows: Ints) -> CellOutputs:
    """Build and edit a network for each row of choices, check its head, and run its cells."""
    probes = probe_points(family.problem)
    reference = family.build()
    patterns = as_head_input(reference, _test_patterns(family.cells))
    reference_head = run_head(reference, patterns)
    harmless: set[bytes] = set()  # the blocks that are known to split no face
    fired = []
    opaque = False
    for choices in rows:
        architecture = unchecked(all_counts(max_count)[choices].tolist())
        network = family.build(architecture)
        if has_step_neurons(network):
            blocks = _block_weights(network)
            if not blocks <= harmless and splits_faces(network):
                raise NotDecomposable(SPLIT_FACE, architecture)
            harmless |= blocks
        if not torch.equal(run_head(network, patterns), reference_head):
            raise NotDecomposable(
                "the hidden layer differs from one network to another", architecture
            )
        with torch.inference_mode():
            outputs = network.cell_outputs(probes)
        if has_opaque_cells(network):
            opaque = True
            if (head_classes(network, outputs) != network.predict(probes).numpy(force=True)).any():
                raise NotDecomposable(
                    "the network is more than its cells and later layers", architecture
                )
        bits = as_bits(outputs.double().numpy(force=True), architecture)
        fired.append(np.packbits(bits.T, axis=1))
    return CellOutputs(
        cells=np.tile(np.arange(family.cells), len(rows)),
        choices=rows.ravel(),
        fired=np.concatenate(fired),
        runs=rows.size,
        opaque=opaque,
    )


def _block_weights(network: Network) -> set[bytes]:
    """The lines of each block, as bytes, whatever cell it is in."""
    _cells, *lines = half_planes(network)
    return set(map(bytes, np.hstack(lines)))


def _test_patterns(cells: int) -> Bools:
    """No cell, each cell, each pair of neighbours, and some at random: these fix a linear layer."""
    single = np.eye(cells + 1, cells, dtype=bool)  # the last row is empty
    mixed = np.random.default_rng(0).random((_RANDOM_PATTERNS, cells)) < 0.5
    return np.concatenate([single, single[1:] | single[:-1], mixed])


class CellTableBuilder:
    """Gathers the tasks' outputs into a table for each cell.

    Attributes:
        runs: how many cell modules were run for the outputs so far.
        opaque: whether for any of them a hook or a foreign module saw the points.
    """

    def __init__(self, family: NetworkFamily, max_count: int) -> None:
        self.runs = 0
        self.opaque = False
        self._faces = 2 * family.problem.n
        self._max_count = max_count
        # For each cell: its distinct outputs with their rows, and each choice's row, or −1.
        self._rows: list[dict[bytes, int]] = [{} for _ in range(family.cells)]
        self._row_of = np.full((family.cells, (max_count + 1) ** 3), -1)

    def add(self, outputs: CellOutputs) -> None:
        """Take in what one task found."""
        self.runs += outputs.runs
        self.opaque |= outputs.opaque
        self._row_of[outputs.cells, outputs.choices] = [
            self._rows[cell].setdefault(bytes(fired), len(self._rows[cell]))
            for cell, fired in zip(outputs.cells.tolist(), outputs.fired, strict=True)
        ]

    def tables(self) -> list[CellTable]:
        """The tables, once every choice has been run."""
        assert (self._row_of >= 0).all(), "a choice was never run"
        tables = []
        for rows, row_of in zip(self._rows, self._row_of, strict=True):
            packed = np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)
            fired = np.unpackbits(packed, axis=1, count=self._faces).view(bool)
            tables.append(CellTable.of(fired, row_of, block_totals(self._max_count)))
        return tables
