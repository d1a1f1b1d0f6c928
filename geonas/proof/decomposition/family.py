"""The family of networks under test, and what one whole network of it does."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch

from geonas.base.arrays import Floats, Ints
from geonas.base.errors import InputError
from geonas.measure.polygons import measure_polygons, splits_faces
from geonas.measure.probes import probe_points
from geonas.measure.samples import points_in_faces
from geonas.network.classifier import Network
from geonas.placements.build import build_network
from geonas.problem.architecture import Architecture, abbreviate, unchecked
from geonas.problem.disk import Problem, Score
from geonas.proof.decomposition.layers import has_step_neurons, is_opaque, set_hidden

SAMPLES_PER_FACE = 3


class Measurement(NamedTuple):
    """One whole network's outputs on the probes, and its score.

    Attributes:
        architecture: its counts.
        score: the pair by probes, or None if a face is split.
        polygons: the accuracy by polygons, or None if hooks or foreign modules hide it from them.
        outputs: each cell's output on each probe: [2n, cells].
        predicted: each probe's class: [2n].
    """

    architecture: Architecture
    score: Score | None
    polygons: float | None
    outputs: Floats
    predicted: Ints


class NetworkFamily(NamedTuple):
    """A network for each architecture: that of the paper placement, perhaps changed.

    Attributes:
        problem: the problem of every network.
        hidden: the weights (below, above, bias) of the hidden layer, or None for the paper's.
        edit: a user's function that then changes each network in place, or None.
    """

    problem: Problem
    hidden: tuple[float, float, float] | None = None
    edit: Callable[[Network], object] | None = None

    @property
    def cells(self) -> int:
        """The number of cells, M − 1."""
        return self.problem.classes - 1

    def build(self, architecture: Architecture | None = None) -> Network:
        """The network of an architecture; by default of the one without blocks."""
        if architecture is None:
            architecture = unchecked([(0, 0, 0)] * self.cells)
        network = build_network(architecture, self.problem)
        if self.hidden is not None:
            set_hidden(network, *self.hidden)
        if self.edit is None:
            return network
        try:
            with torch.no_grad():
                returned = self.edit(network)
        except IndexError as error:
            raise InputError(
                f"edit fails on {abbreviate(architecture)}: {error}. It gets every architecture, "
                "some without the block that it means. Index by a slice, as in bias[:1]"
            ) from error
        if isinstance(returned, Network) and returned is not network:
            raise InputError("edit returned another network. It must change its own, in place")
        return network

    def measure(self, architecture: Architecture, seed: int) -> Measurement:
        """Build a network, and measure it by probes, by random points and by polygons."""
        problem = self.problem
        faces = 2 * problem.n
        network = self.build(architecture)
        rng = np.random.default_rng([seed, *np.ravel(architecture).tolist()])
        samples = points_in_faces(problem, np.tile(np.arange(faces), SAMPLES_PER_FACE), rng)
        points = np.concatenate([probe_points(problem), samples])
        with torch.inference_mode():
            all_outputs = network.cell_outputs(points).double().numpy(force=True)
            all_predicted = network.predict(points).numpy(force=True)
        all_outputs = all_outputs.reshape(1 + SAMPLES_PER_FACE, faces, self.cells)
        all_predicted = all_predicted.reshape(1 + SAMPLES_PER_FACE, faces)
        outputs = all_outputs[0].copy()  # on the probes
        predicted = all_predicted[0].copy()
        samples_differ = (all_outputs != outputs).any() or (all_predicted != predicted).any()
        is_split = samples_differ or (has_step_neurons(network) and splits_faces(network))
        return Measurement(
            architecture=architecture,
            score=None if is_split else problem.score_of(predicted == problem.face_labels),
            polygons=None if is_opaque(network) else measure_polygons(network).accuracy,
            outputs=outputs,
            predicted=predicted,
        )
