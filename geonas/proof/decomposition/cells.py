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
from geonas.proof.decomposition.box import all_counts, class_shape, placements
from geonas.proof.decomposition.family import (
    SPLIT,
    Obstacle,
    Subject,
    as_bits,
    has_neurons,
    is_opaque,
    output_like,
    run_head,
    verdicts,
)
from geonas.proof.decomposition.terms import CellTable


class Reading(NamedTuple):
    """Row k says that cell `cells[k]` with `choices[k]` fires on the probes packed in `fired[k]`.

    `runs` counts the cell modules that were run, and `opaque` is set if a hook or a foreign module
    saw the points.
    """

    cells: Ints
    choices: Ints
    fired: NDArray[np.uint8]
    runs: int
    opaque: bool = False


def plan(subject: Subject, top: int, seed: int) -> tuple[list[Callable[[], Reading]], float]:
    """The tasks that together read every choice of every cell, and a guess at their seconds."""
    problem, choices = subject.problem, (top + 1) ** 3
    one_run = 1.5e-4 + 1.5e-8 * problem.n * top
    if subject.edit is None:
        seconds = one_run * choices / 4
        parts = math.ceil(seconds / TASK_SECONDS)
        shapes = [class_shape(problem, cell) for cell in range(subject.cells)]
        return [
            partial(_read_placements, problem, top, cell, shapes.index(shape), part, parts)
            for cell, shape in enumerate(shapes)
            for part in range(parts)
        ], seconds * subject.cells
    # An edit can tell doubled blocks apart, so every choice is built. Each network reads all its
    # cells, each of which goes through its choices in an order of its own.
    rng = np.random.default_rng([seed, 0])
    orders = np.stack([rng.permutation(choices) for _ in range(subject.cells)], axis=1)
    seconds = choices * (1e-3 + 3 * one_run * subject.cells)
    batches = np.array_split(orders, min(choices, math.ceil(seconds / TASK_SECONDS)))
    return [partial(_read_networks, subject, top, batch) for batch in batches], seconds


class _RunOnce(Blocks):
    """Blocks that recur in many placements and only ever see the probes, so run once."""

    fired: Tensor | None = None

    def forward(self, points: Tensor) -> Tensor:
        if self.fired is None:
            self.fired = super().forward(points)
        return self.fired


def _read_placements(
    problem: Problem, top: int, cell: int, alike: int, part: int, parts: int
) -> Reading:
    """Run an unedited cell on a share of its placements. `alike` has as many seats of each kind."""
    groups = placements(problem, top, alike)
    groups = groups[len(groups) * part // parts : len(groups) * (part + 1) // parts]
    probes, module = torch.tensor(probe_points(problem)), Cell([], problem.n)
    seats: set[Block] = set()

    @lru_cache(maxsize=2 * top + 8)
    def group_of(kind: str, angles: tuple[float, ...]) -> Blocks:
        seats.update(Block(kind, angle) for angle in angles)
        return _RunOnce(kind, angles, problem.n)

    outputs = np.empty((len(groups), len(probes)))
    with torch.inference_mode():
        for row, group in zip(outputs, groups, strict=True):
            blocks = paper_cell(problem, cell + 1, tuple(all_counts(top)[group[0]].tolist()))
            module.a, module.b, module.c = (
                group_of(kind, tuple([block.angle for block in blocks if block.type == kind]))
                for kind in KINDS
            )
            row[:] = module(probes).numpy()
    empty = Cell([], problem.n)
    if splits_faces(Network([seats, *[empty] * (problem.classes - 2)], problem)):
        raise Obstacle(SPLIT)
    choices = np.array([choice for group in groups for choice in group], dtype=np.int64)
    fired = np.packbits(as_bits(outputs, None), axis=1).repeat(list(map(len, groups)), axis=0)
    return Reading(np.full(len(choices), cell), choices, fired, len(groups))


def _read_networks(subject: Subject, top: int, batch: Ints) -> Reading:
    """Build and edit a network for each row of choices. Check its head, and read its cells."""
    probes, reference = probe_points(subject.problem), subject.build()
    patterns = torch.from_numpy(_trial_patterns(subject.cells)).to(output_like(reference))
    head = run_head(reference, patterns)
    whole: set[bytes] = set()  # the blocks that are known to split no face
    fired, opaque = [], False
    for choices in batch:
        counts = unchecked(all_counts(top)[choices].tolist())
        network = subject.build(counts)
        if has_neurons(network):
            blocks = set(map(bytes, np.hstack(half_planes(network)[1:])))
            if not blocks <= whole and splits_faces(network):
                raise Obstacle(SPLIT, counts)
            whole |= blocks
        if not torch.equal(run_head(network, patterns), head):
            raise Obstacle("the hidden layer differs from one network to another", counts)
        with torch.inference_mode():
            outputs = network.cell_outputs(probes)
        if is_opaque(network, head=False):
            opaque = True
            if (verdicts(network, outputs) != network.predict(probes).numpy(force=True)).any():
                raise Obstacle("the network is more than its cells and later layers", counts)
        fired.append(np.packbits(as_bits(outputs.double().numpy(force=True), counts).T, axis=1))
    cells = np.tile(np.arange(subject.cells), len(batch))
    return Reading(cells, batch.ravel(), np.concatenate(fired), batch.size, opaque)


def _trial_patterns(cells: int) -> Bools:
    """No cell, each cell, each pair of neighbours, and some at random: these fix a linear layer."""
    alone = np.eye(cells + 1, cells, dtype=bool)
    mixed = np.random.default_rng(0).random((16, cells)) < 0.5
    return np.concatenate([alone, alone[1:] | alone[:-1], mixed])


class Tabulator:
    """Gathers readings into a table for each cell."""

    def __init__(self, subject: Subject, top: int) -> None:
        self._faces, self._top = 2 * subject.problem.n, top
        self._rows: list[dict[bytes, int]] = [{} for _ in range(subject.cells)]
        self._row_of = np.full((subject.cells, (top + 1) ** 3), -1)

    def add(self, reading: Reading) -> None:
        """Take in one task's reading."""
        self._row_of[reading.cells, reading.choices] = [
            self._rows[cell].setdefault(bytes(fired), len(self._rows[cell]))
            for cell, fired in zip(reading.cells.tolist(), reading.fired, strict=True)
        ]

    def tables(self) -> list[CellTable]:
        """The tables, once every choice has been read."""
        assert (self._row_of >= 0).all(), "a choice was never read"
        tables = []
        for rows, row_of in zip(self._rows, self._row_of, strict=True):
            packed = np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)
            fired = np.unpackbits(packed, axis=1, count=self._faces).view(bool)
            tables.append(CellTable.of(fired, row_of, all_counts(self._top).sum(1)))
        return tables
