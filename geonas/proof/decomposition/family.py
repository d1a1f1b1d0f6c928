"""The family of networks under test, and what one whole network of it does."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from geonas.base.arrays import Bools, Floats, Ints
from geonas.base.errors import InputError
from geonas.measure.polygons import measure_polygons, splits_faces
from geonas.measure.probes import probe_points
from geonas.measure.samples import points_in_faces
from geonas.network.classifier import Network
from geonas.network.layers import Blocks, Cell, StepNeurons, decide
from geonas.placements.build import build_network
from geonas.problem.architecture import Architecture, abbreviate, unchecked
from geonas.problem.disk import Problem, Score

SAMPLES_PER_FACE = 3

SPLIT = "a block covers part of a face, which one probe cannot judge"


class Obstacle(InputError):
    """Why the networks cannot be taken apart cell by cell, and the one that showed it, if any."""

    def __init__(self, message: str, architecture: Architecture | None = None) -> None:
        super().__init__(message)
        self.architecture = architecture


class Observation(NamedTuple):
    """One whole network, measured.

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


class Subject(NamedTuple):
    """The paper networks of a problem, with the `hidden` weights and then the `edit` applied."""

    problem: Problem
    hidden: tuple[float, float, float] | None = None
    edit: Callable[[Network], object] | None = None

    @property
    def cells(self) -> int:
        """M − 1."""
        return self.problem.classes - 1

    def build(self, architecture: Architecture | None = None) -> Network:
        """The network of an architecture; by default of the one without blocks."""
        counts = architecture or unchecked([(0, 0, 0)] * self.cells)
        network = build_network(counts, self.problem)
        if self.hidden is not None:
            set_hidden(network, *self.hidden)
        if self.edit is None:
            return network
        try:
            with torch.no_grad():
                returned = self.edit(network)
        except IndexError as error:
            raise InputError(
                f"edit fails on {abbreviate(counts)}: {error}. It gets every architecture, some "
                "without the block that it means. Index by a slice, as in bias[:1]"
            ) from error
        if isinstance(returned, Network) and returned is not network:
            raise InputError("edit returned another network. It must change its own, in place")
        return network

    def observe(self, architecture: Architecture, seed: int) -> Observation:
        """Build a network, and measure it by probes, by random points and by polygons."""
        problem, network = self.problem, self.build(architecture)
        rng = np.random.default_rng([seed, *np.ravel(architecture).tolist()])
        faces = np.tile(np.arange(2 * problem.n), SAMPLES_PER_FACE)
        points = np.concatenate([probe_points(problem), points_in_faces(problem, faces, rng)])
        with torch.inference_mode():
            outputs = network.cell_outputs(points).double().numpy(force=True)
            predicted = network.predict(points).numpy(force=True)
        outputs = outputs.reshape(-1, 2 * problem.n, self.cells)
        predicted = predicted.reshape(-1, 2 * problem.n)
        whole = (outputs == outputs[0]).all() and (predicted == predicted[0]).all()
        whole = whole and not (has_neurons(network) and splits_faces(network))
        return Observation(
            architecture,
            problem.score_of(predicted[0] == problem.face_labels) if whole else None,
            None if is_opaque(network) else measure_polygons(network).accuracy,
            outputs[0].copy(),
            predicted[0].copy(),
        )


def set_hidden(network: Network, below: float, above: float, bias: float) -> None:
    """Make h_i = below·c_{i−1} + c_i + above·c_{i+1}, with `bias` on h_M."""
    network.hidden.weight[:, 0], network.hidden.weight[:, 2] = below, above
    network.hidden.bias[-1] = bias


def output_like(network: Network) -> Tensor:
    """A tensor of the type, and on the device, that the cells hand to the hidden layer."""
    return network.cell_outputs([[0.0, 0.0]])


def run_head(network: Network, outputs: Tensor) -> Tensor:
    """The hidden layer and softmax: [rows, cells] → [rows, M]."""
    with torch.inference_mode():
        probabilities: Tensor = network.softmax(network.hidden(outputs.clone()))
    if not probabilities.isfinite().all():
        raise InputError("the hidden layer gives values that are NaN or infinite")
    return probabilities


def verdicts(network: Network, outputs: Tensor) -> Ints:
    """The class, from 1, for each row of the cells' outputs: [rows, cells] → [rows]."""
    return decide(run_head(network, outputs)).numpy(force=True)


def as_bits(outputs: Floats, architecture: Architecture | None) -> Bools:
    """Cells' outputs as booleans. Any value but 0 and 1 is an obstacle."""
    bits: Bools = outputs == 1
    if not (bits | (outputs == 0)).all():
        raise Obstacle("a cell outputs values other than 0 and 1", architecture)
    return bits


def has_neurons(network: Network) -> bool:
    """Whether every cell still consists of blocks of step neurons, whose lines can be read."""
    cells: list[nn.Module] = list(network.cells)
    return all(isinstance(cell, Cell) for cell in cells) and all(
        isinstance(group, Blocks) and isinstance(group.neurons, StepNeurons)
        for _, group in network.groups()
    )


def is_opaque(network: Network, head: bool = True) -> bool:
    """Whether a hook or a foreign module makes the network more than its weights say.

    Without `head`, only the modules that see the points count: they alone can split a face.
    """
    modules = network.modules() if head else [network, *network.cells.modules()]
    return not has_neurons(network) or any(
        module._forward_hooks
        or module._forward_pre_hooks
        or any(map(callable, vars(module).values()))
        or not (
            type(module) in (nn.ModuleList, nn.Softmax)
            or type(module).__module__.startswith("geonas.network.")
        )
        for module in modules
    )
