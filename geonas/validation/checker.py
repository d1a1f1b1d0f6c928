"""Measuring many networks of one problem by all three routes, for `validate`."""

import math
from functools import lru_cache

import numpy as np
import torch

from geonas.measure.polygons import PolygonMemory
from geonas.measure.probes import probe_points
from geonas.measure.samples import measure_samples, points_in_faces
from geonas.network.classifier import Network, PaperNetworks
from geonas.network.layers import decide
from geonas.problem.architecture import Architecture
from geonas.problem.formula import lemma
from geonas.validation.evaluation import compare
from geonas.validation.rows import NO_COUNT, Row
from geonas.validation.task import ValidationTask

# These bound the memory of a worker, to some tens of megabytes each.
_REMEMBERED_FACES = 200_000  # summed over the rows that are kept
_REMEMBERED_POINTS = 2**22  # summed over the cells whose outputs are kept


class NetworkChecker:
    """Builds the networks of a task, and measures each one's row.

    Where many networks differ only in doubled blocks, each is still run on its probes and samples,
    but a cell that recurs is run once. Networks with the same predictions, polygons and formula
    then share a row. At M = 3, r = 2 that halves the time.
    """

    def __init__(self, task: ValidationTask) -> None:
        problem = task.problem
        self._task = task
        self._paper_networks = PaperNetworks(problem)
        self._polygons = PolygonMemory()
        self._shared_rows: dict[object, Row] = {}
        faces = np.arange(task.samples) % (2 * problem.n)  # the very points of `measure_samples`
        samples = points_in_faces(problem, faces, np.random.default_rng(task.seed))
        points = torch.from_numpy(np.concatenate([probe_points(problem), samples]))
        self._output_of = lru_cache(_REMEMBERED_POINTS // len(points))(lambda cell: cell(points))

    def row(self, index: int) -> Row:
        """The row of the task's network with this index."""
        task = self._task
        architecture = task.architecture(index)
        if task.placement.by_rule:
            network = self._paper_networks(architecture)
        else:
            network = task.placement.build(architecture, task.problem, task.seed)
        with torch.inference_mode():
            if task.has_duplicates:
                return self._shared_row(network, architecture)
            return self._measure(network, architecture)

    def _shared_row(self, network: Network, architecture: Architecture) -> Row:
        problem = self._task.problem
        cells = torch.stack([self._output_of(cell) for cell in network.cells], dim=1)
        predicted = decide(network.softmax(network.hidden(cells))).numpy().tobytes()
        key = predicted, self._polygons.measure(network), lemma(architecture, problem.r).score
        if key not in self._shared_rows:
            if len(self._shared_rows) * 2 * problem.n > _REMEMBERED_FACES:
                self._shared_rows.clear()
            self._shared_rows[key] = self._measure(network, architecture)
        return self._shared_rows[key]._replace(blocks=architecture.blocks)

    def _measure(self, network: Network, architecture: Architecture) -> Row:
        samples = measure_samples(network, self._task.samples, seed=self._task.seed)
        result = compare(network, self._polygons.measure(network), samples)
        formula = result.formula
        probes = result.network
        assert formula is not None and result.versus_formula is not None  # the problem is Mcc
        return Row(
            blocks=architecture.blocks,
            formula=formula.accuracy,
            probes=math.nan if probes is None else probes.accuracy,
            polygons=result.polygons.accuracy,
            samples=samples.accuracy,
            formula_triangles=formula.score.triangles,
            formula_segments=formula.score.segments,
            probes_triangles=NO_COUNT if probes is None else probes.score.triangles,
            probes_segments=NO_COUNT if probes is None else probes.score.segments,
            versus_formula=result.versus_formula,
            passed=result.passed,
        )
