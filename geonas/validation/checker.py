"""Measuring many networks of one problem by all three routes, for `validate`."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from geonas.measure.polygons import PolygonMemory
from geonas.measure.probes import probe_points
from geonas.measure.samples import measure_samples, points_in_faces
from geonas.network.classifier import Network, PaperNetworks
from geonas.network.layers import decide
from geonas.placements.build import build_network
from geonas.problem.architecture import Architecture
from geonas.problem.formula import lemma
from geonas.problem.mcc import Mcc
from geonas.validation.evaluation import compare

_REMEMBERED_FACES = 200_000
_REMEMBERED_POINTS = 2**22


class Listing:
    """Builds networks, and gives each one's row of a validation.

    Args:
        problem: the problem of every network.
        placement: "paper", "best" or "trained".
        samples: how many points to sample, a multiple of the number of faces.
        seed: that of the samples, and of training.
        repeats: whether many networks will differ only in doubled blocks. Each is still run on its
            probes and samples, but a cell that recurs is run once. Networks with the same
            predictions, polygons and formula then share their tallies and intervals.
    """

    def __init__(
        self, problem: Mcc, placement: str, samples: int, seed: int, repeats: bool
    ) -> None:
        self._problem, self._placement, self._samples = problem, placement, samples
        self._seed, self._repeats = seed, repeats
        self._paper, self._polygons = PaperNetworks(problem), PolygonMemory()
        self._known: dict[object, tuple[Any, ...]] = {}
        faces = np.arange(samples) % (2 * problem.n)  # the very points of `measure_samples`
        sampled = points_in_faces(problem, faces, np.random.default_rng(seed))
        points = torch.from_numpy(np.concatenate([probe_points(problem), sampled]))
        self._output = lru_cache(_REMEMBERED_POINTS // len(points))(lambda cell: cell(points))

    def row(self, counts: Architecture) -> tuple[Any, ...]:
        """The fields of `Validation.rows` for one architecture."""
        if self._placement == "paper":
            network = self._paper(counts)
        else:
            network = build_network(counts, self._problem, self._placement, seed=self._seed)
        with torch.inference_mode():
            if not self._repeats:
                return (counts.blocks, *self._judge(network))
            cells = torch.stack([self._output(cell) for cell in network.cells], dim=1)
            predicted = decide(network.softmax(network.hidden(cells))).numpy().tobytes()
            key = predicted, self._polygons.measure(network), lemma(counts, self._problem.r).score
            if key not in self._known:
                if len(self._known) * 2 * self._problem.n > _REMEMBERED_FACES:
                    self._known.clear()
                self._known[key] = self._judge(network)
        return (counts.blocks, *self._known[key])

    def _judge(self, network: Network) -> tuple[Any, ...]:
        sampled = measure_samples(network, self._samples, seed=self._seed)
        result = compare(network, self._polygons.measure(network), sampled)
        formula, probes = result.formula, result.network
        assert formula is not None  # the problem is Mcc
        return (
            formula.accuracy,
            math.nan if probes is None else probes.accuracy,
            result.polygons.accuracy,
            sampled.accuracy,
            *formula.score,
            *((-1, -1) if probes is None else probes.score),
            result.versus_formula,
            result.passed,
        )
