"""Polygons: a network's exact decision regions, derived from its weights. No point is forwarded."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from shapely import MultiPolygon

from geonas.base.arrays import Bools, Floats, Ints
from geonas.base.errors import InputError
from geonas.measure.outlines import Geometries, merge, piece_areas, piece_polygons
from geonas.measure.subdivision import Bands, Pieces, block_bands, subdivide
from geonas.network.classifier import Network, check_measurable, problem_of
from geonas.network.layers import tie_slack, to_numpy
from geonas.problem.disk import TAU, Problem, Score

_TRIANGLES = -1  # the owner of the problem's own triangles; a cell's bands are owned by its index


class Polygons:
    """What a network does on each piece of the disk, and the areas that follow.

    Classes and cells count from 1. Outlines reach up to 0.008% beyond the circle;
    `geonas.disk_area` gives their exact area inside it.

    Attributes:
        accuracy: the share of the disk that is classified correctly.
        score: the faces that are mostly right. It is exact for blocks on bisectors.
        face_accuracy: the share of each face that is right, triangles first: [2n].
        problem: the network's.
        predicted: the predicted class of each piece, [pieces].
        labels: its true class, [pieces].
        areas: its area, [pieces].
    """

    def __init__(self, problem: Problem, pieces: Pieces, predicted: Ints) -> None:
        self.problem, self.pieces, self.predicted = problem, pieces, predicted
        wedge = np.searchsorted(_wedge_rays(problem), pieces.rays[pieces.slab], side="right") - 1
        self.faces: Ints = wedge + problem.n * ~self._covered_by(_TRIANGLES)
        self.labels: Ints = problem.face_labels[self.faces]
        self.areas = piece_areas(pieces)
        right = self.areas * (self.predicted == self.labels)
        self.accuracy = float(right.sum() / self.areas.sum())
        self.face_accuracy: Floats = np.bincount(self.faces, right) / np.bincount(
            self.faces, self.areas
        )
        self.score: Score = problem.score_of(self.face_accuracy > 0.5)

    def __repr__(self) -> str:
        return f"Polygons(accuracy={self.accuracy!r}, score={self.score})"

    @cached_property
    def confusion(self) -> Floats:
        """Areas, which add up to π: row i is the true class i + 1, column j the predicted one."""
        classes = self.problem.classes
        entry = (self.labels - 1) * classes + self.predicted - 1
        return np.asarray(np.bincount(entry, self.areas, classes**2), float).reshape(classes, -1)

    @cached_property
    def regions(self) -> dict[int, MultiPolygon]:
        """Each class's decision region."""
        return self._by_class(self.predicted)

    @cached_property
    def label_regions(self) -> dict[int, MultiPolygon]:
        """Each class's true region."""
        return self._by_class(self.labels)

    @cached_property
    def cell_regions(self) -> dict[int, MultiPolygon]:
        """Where each cell fires."""
        cells = range(1, self.problem.classes)
        return {cell: self.outline(self._covered_by(cell - 1)) for cell in cells}

    @cached_property
    def errors(self) -> MultiPolygon:
        """Where the decision is not the label."""
        return self.outline(self.predicted != self.labels)

    @property
    def coverage(self) -> float:
        """Eq. (1): the share of the disk that its own cell covers, or for class M no cell."""
        piece, owner = self.pieces.covered, self.pieces.covered_by
        counted = self.labels == self.problem.classes
        counted[piece[owner != _TRIANGLES]] = False
        counted[piece[owner == self.labels[piece] - 1]] = True
        return float((self.areas * counted).sum() / self.areas.sum())

    def outline(self, chosen: Bools) -> MultiPolygon:
        """The union of some pieces.

        Args:
            chosen: which to take, [pieces], such as `predicted == 2`.

        Returns:
            Their outline.
        """
        return merge(self._polygons[chosen], self.pieces.slab[chosen])

    @cached_property
    def _polygons(self) -> Geometries:
        return piece_polygons(self.pieces)

    def _by_class(self, classes: Ints) -> dict[int, MultiPolygon]:
        return {k: self.outline(classes == k) for k in range(1, self.problem.classes + 1)}

    def _covered_by(self, owner: int) -> Bools:
        covered = np.zeros(len(self.pieces.slab), dtype=bool)
        covered[self.pieces.covered[self.pieces.covered_by == owner]] = True
        return covered


def measure_polygons(network: Network) -> Polygons:
    """Measure a network exactly from its weights. No point is forwarded, and no hook runs.

    Args:
        network: on any problem, with any finite angles, biases and hidden weights.

    Returns:
        Its accuracy, confusion matrix and regions.
    """
    return measure_together([network])[0]


class PolygonMemory:
    """Measures networks that share cells, and skips those that only repeat known blocks.

    A cell is an OR, so its region depends on its set of distinct blocks alone. The networks must
    all have one problem and one hidden layer, and must not be edited.
    """

    def __init__(self) -> None:
        self._distinct = lru_cache(maxsize=4096)(_distinct_blocks)
        self._known: dict[tuple[frozenset[bytes], ...], Polygons] = {}

    def measure(self, network: Network) -> Polygons:
        """The same as `measure_polygons`."""
        key = tuple(map(self._distinct, network.cells))
        if key not in self._known:
            if len(self._known) * network.problem.n > 100_000:
                self._known.clear()
            self._known[key] = measure_polygons(network)
        return self._known[key]


def _distinct_blocks(cell: Any) -> frozenset[bytes]:
    neurons = [group.neurons for group in cell.groups]
    weights = [np.hstack([to_numpy(bank.angle), to_numpy(bank.bias)]) for bank in neurons]
    return frozenset(row.tobytes() for rows in weights for row in rows)


def measure_together(networks: Sequence[Network]) -> list[Polygons]:
    """Measure networks for one problem on the same pieces, so that they can be compared."""
    problem, *others = map(problem_of, networks)
    if any(other != problem for other in others):
        raise InputError("the networks to compare must have the same problem")
    cells = problem.classes - 1
    weights = [half_planes(network, index * cells) for index, network in enumerate(networks)]
    bands = block_bands(*map(np.concatenate, zip(*weights, strict=True)))
    joined = Bands._make(map(np.concatenate, zip(bands, _triangles(problem), strict=True)))
    pieces = subdivide(joined, _wedge_rays(problem))
    measured = []
    for index, network in enumerate(networks):
        owner = pieces.covered_by - index * cells
        mine = (owner >= 0) & (owner < cells)
        kept = mine | (pieces.covered_by == _TRIANGLES)
        own = pieces._replace(
            covered=pieces.covered[kept], covered_by=np.where(mine, owner, _TRIANGLES)[kept]
        )
        predicted = _decide(network, len(pieces.slab), pieces.covered[mine], owner[mine])
        measured.append(Polygons(problem, own, predicted))
    return measured


def splits_faces(network: Network) -> bool:
    """Whether some block has an edge that is neither a wedge's ray nor its chord."""
    problem, bands = network.problem, block_bands(*half_planes(network))
    wide = bands.stop - bands.start > 1e-9
    ends = np.stack([bands.start[wide], bands.stop[wide]])
    if np.abs(ends - np.rint(ends / problem.theta) * problem.theta).max(initial=0) > 1e-9:
        return True
    angle, bias = np.moveaxis(np.stack([bands.inner[wide], bands.outer[wide]]), -1, 0)
    facing = np.abs(np.sin(angle - ends.mean(0))) < 1e-9
    chord = facing & (np.abs(bias - problem.chord_distance) < 1e-14)
    return not (chord | (bias == 0) | (bias == 1)).all()


def half_planes(network: Network, first_owner: int = 0) -> tuple[Ints, Floats, Floats]:
    """Each block's cell, and the angles and biases of its neurons, repeated to fill three."""
    check_measurable(network)
    owners, angles, biases = [], [], []
    for cell, group in network.groups():
        neurons = group.neurons
        angle, bias = to_numpy(neurons.angle), to_numpy(neurons.bias)
        columns = np.arange(3) % angle.shape[1]
        owners.append(np.full(len(angle), first_owner + cell))
        angles.append(angle[:, columns])
        biases.append(bias[:, columns])
    return np.concatenate(owners), np.concatenate(angles), np.concatenate(biases)


def _wedge_rays(problem: Problem) -> Floats:
    return np.append(np.arange(problem.n) * problem.theta, TAU)


def _triangles(problem: Problem) -> Bands:
    rays = _wedge_rays(problem)
    chords = np.stack(
        [rays[:-1] + problem.theta / 2, np.full(problem.n, problem.chord_distance)], 1
    )
    return Bands(np.full(problem.n, _TRIANGLES), rays[:-1], rays[1:], np.zeros_like(chords), chords)


def _decide(network: Network, count: int, piece: Ints, cell: Ints) -> Ints:
    """Each piece's class, from the hidden layer's weights and the cells that cover the piece."""
    weight, bias = to_numpy(network.hidden.weight), to_numpy(network.hidden.bias)
    tie = tie_slack(network.hidden.bias.dtype)
    predicted = np.empty(count, dtype=np.int64)
    step = max(1, 2**18 // len(bias))
    for start in range(0, count, step):
        first, last = np.searchsorted(piece, (start, start + step))
        fired = np.zeros((min(step, count - start), len(bias) + 2))
        fired[piece[first:last] - start, cell[first:last] + 1] = 1
        hidden = sum((fired[:, k : k + len(bias)] * weight[:, k] for k in range(3)), start=bias)
        winners = hidden - hidden.max(1, keepdims=True) >= -tie
        predicted[start : start + step] = winners.argmax(1) + 1
    return predicted
