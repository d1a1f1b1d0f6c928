"""Polygons: a network's exact decision regions, derived from its weights. No point is forwarded."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from shapely import MultiPolygon

from geonas.base.arrays import Bools, Floats, Ints
from geonas.base.errors import InputError
from geonas.measure.classes import ClassAccuracy, amounts, class_accuracies
from geonas.measure.decisions import decide_pieces
from geonas.measure.fans import Fan, piece_fan, polygon_fan, shared_areas
from geonas.measure.outlines import (
    AROUND_DISK,
    Geometries,
    merge,
    piece_areas,
    piece_middles,
    piece_polygons,
)
from geonas.measure.overlays import NO_AREA, common, solid, united, without
from geonas.measure.subdivision import (
    Bands,
    Pieces,
    block_bands,
    join_bands,
    subdivide,
    without_overlaps,
)
from geonas.measure.trapezoids import Trapezoids, cut_disk
from geonas.network.classifier import Network, check_measurable, problem_of
from geonas.network.hooks import check_hooks
from geonas.network.layers import to_numpy
from geonas.network.readable import check_readable
from geonas.problem.disk import TAU, Problem, Score, no_areas, no_faces

UNSPLIT_ANGLE = 1e-9
"""An edge that is off a wedge's ray by less than this, in radians, splits no face."""

_TRIANGLES = -1  # the owner of the problem's own triangles; a cell's bands are owned by its index
_REMEMBERED_PIECES = 200_000
_FILLING_THREE = {neurons: np.arange(3) % neurons for neurons in (1, 2, 3)}


class Polygons:
    """What a network does on each piece of the disk, and the areas that follow.

    Classes and cells count from 1. Outlines reach up to 0.008% beyond the circle;
    `geonas.disk_area` gives their exact area inside it. On `Shapes`, which have no faces and whose
    borders run through the pieces, `score`, `face_accuracy` and `labels` raise an `InputError`.
    On `Points`, so does all that needs true areas, such as `accuracy`; see `measure_points`.

    Attributes:
        problem: the network's.
        predicted: the predicted class of each piece, [pieces].
        areas: its area, [pieces].
    """

    def __init__(self, problem: Problem, pieces: Pieces, predicted: Ints) -> None:
        self.problem = problem
        self.pieces = pieces
        self.predicted = predicted
        self.areas = piece_areas(pieces)
        self._covered = pieces.covered
        self._covered_by = pieces.covered_by

    def __repr__(self) -> str:
        return f"Polygons(accuracy={self.accuracy!r}, score={self.score})"

    @cached_property
    def accuracy(self) -> float:
        """The share of the disk that is classified correctly."""
        return float((self.areas * (self.predicted == self.labels)).sum() / self.areas.sum())

    @cached_property
    def by_class(self) -> list[ClassAccuracy]:
        """Each class's share of the disk, and the accuracy within it."""
        predicted = amounts(self.problem, self.predicted, self.areas)
        return class_accuracies(self.problem, *self._true_and_right(), predicted)

    def _true_and_right(self) -> tuple[Floats, Floats]:
        right = self.areas * (self.predicted == self.labels)
        true = amounts(self.problem, self.labels, self.areas)
        return true, amounts(self.problem, self.labels, right)

    @property
    def middles(self) -> Floats:
        """A point well inside each piece, [pieces, 2]."""
        return piece_middles(self.pieces)

    @cached_property
    def faces(self) -> Ints:
        """The face that holds each piece, as an index into `Problem.face_labels`: [pieces]."""
        problem = self.problem
        if not problem.has_faces:
            instead = "Use accuracy, confusion, errors or label_regions"
            raise no_faces(problem, "a score, or the label of a piece,", instead)
        pieces = self.pieces
        wedge = np.searchsorted(_wedge_rays(problem), pieces.rays[pieces.slab], side="right") - 1
        return np.asarray(wedge + problem.n * ~self.covered_by(_TRIANGLES))

    @cached_property
    def labels(self) -> Ints:
        """The true class of each piece, [pieces]."""
        faces = self.faces
        return self.problem.face_labels[faces]

    @cached_property
    def face_accuracy(self) -> Floats:
        """The share of each face that is right, triangles first: [2n]."""
        right = self.areas * (self.predicted == self.labels)
        return np.asarray(np.bincount(self.faces, right) / np.bincount(self.faces, self.areas))

    @cached_property
    def score(self) -> Score:
        """The faces that are mostly right. It is exact for blocks on bisectors."""
        return self.problem.score_of(self.face_accuracy > 0.5)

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
        return {cell: self.outline(self.covered_by(cell - 1)) for cell in cells}

    @cached_property
    def errors(self) -> MultiPolygon:
        """Where the decision is not the label."""
        return self.outline(self.predicted != self.labels)

    @property
    def coverage(self) -> float:
        """Eq. (1): the share of the disk that its own cell covers, or for class M no cell."""
        piece = self._covered
        owner = self._covered_by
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

    def covered_by(self, owner: int) -> Bools:
        """Find the pieces on which a cell fires.

        Args:
            owner: the cell's index, from 0.

        Returns:
            [pieces].
        """
        covered = np.zeros(len(self.areas), dtype=bool)
        covered[self._covered[self._covered_by == owner]] = True
        return covered


class _WithoutFaces(Polygons):
    """The same on shapes or points. Only the network cuts the disk; `fans` adds the labels."""

    def __init__(self, problem: Problem, trapezoids: Trapezoids, predicted: Ints) -> None:
        self.problem = problem
        self.predicted = predicted
        self.areas = trapezoids.areas()
        self._trapezoids = trapezoids
        self._covered = trapezoids.covered
        self._covered_by = trapezoids.covered_by

    def __repr__(self) -> str:
        if not self.problem.has_areas:
            return f"Polygons({self.problem})"
        return f"Polygons(accuracy={self.accuracy!r})"

    @cached_property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    def _true_and_right(self) -> tuple[Floats, Floats]:
        return self.confusion.sum(1), self.confusion.diagonal()

    @property
    def middles(self) -> Floats:
        return self._trapezoids.middles()

    def outline(self, chosen: Bools) -> MultiPolygon:
        return self._trapezoids.outline(np.asarray(chosen))

    @cached_property
    def confusion(self) -> Floats:
        return self._by_label(self.predicted, self.problem.classes)

    @cached_property
    def label_regions(self) -> dict[int, MultiPolygon]:
        given = [common(AROUND_DISK, region) for region in self.problem.regions[:-1]]
        return dict(enumerate([*given, without(AROUND_DISK, united(given))], 1))

    @cached_property
    def errors(self) -> MultiPolygon:
        labelled = self.label_regions
        return united([solid(without(self.regions[k], labelled[k])) for k in labelled])

    @property
    def coverage(self) -> float:
        cells = range(self.problem.classes - 1)
        silent = np.bincount(self._covered, minlength=len(self.areas)) == 0
        counted = self._by_label(silent.astype(np.int64), 1)[-1, 0]
        for cell in cells:
            fan = piece_fan(self._trapezoids.bands, self.covered_by(cell).astype(np.int64))
            counted += shared_areas(polygon_fan((self.problem.regions[cell],)), fan, 1, 1).item()
        return float(counted / self.areas.sum())

    def _by_label(self, numbers: Ints, highest: int) -> Floats:
        """The area that each class shares with the pieces of each number from 1: [M, highest]."""
        if not self.problem.has_areas:
            raise no_areas(self.problem, "this measurement", "Use measure_points")
        fan = piece_fan(self._trapezoids.bands, numbers)
        given = shared_areas(_label_fan(self.problem), fan, self.problem.classes - 1, highest)
        rest = np.bincount(numbers, self.areas, highest + 1)[1:] - given.sum(0)
        areas = np.vstack([given, rest])
        return np.where(areas > NO_AREA, areas, 0.0)  # where triangles should cancel


@lru_cache(maxsize=8)
def _label_fan(problem: Problem) -> Fan:
    return polygon_fan(problem.regions[:-1])


def measure_polygons(network: Network) -> Polygons:
    """Measure a network exactly from its weights.

    Args:
        network: on any problem, with any finite angles, biases and hidden weights. Another module
            in place of `hidden` is run on the patterns of cells. One in any other place is refused,
            and so is a forward hook that changes an output. Hooks are run to find that out.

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
        self._pieces = 0

    def measure(self, network: Network) -> Polygons:
        """The same as `measure_polygons`."""
        key = tuple(map(self._distinct, network.cells))
        if key not in self._known:
            if self._pieces > _REMEMBERED_PIECES:
                self._known.clear()
                self._pieces = 0
            self._known[key] = measure_polygons(network)
            self._pieces += len(self._known[key].areas)
        return self._known[key]


def _distinct_blocks(cell: Any) -> frozenset[bytes]:
    neurons = [group.neurons for group in cell.groups]
    weights = [np.hstack([to_numpy(bank.angle), to_numpy(bank.bias)]) for bank in neurons]
    return frozenset(row.tobytes() for rows in weights for row in rows)


def measure_together(networks: Sequence[Network]) -> list[Polygons]:
    """Measure networks for one problem on the same pieces, so that they can be compared."""
    measured = measure_weights(networks)
    for network in networks:
        check_hooks(network, "polygons", "measure_samples runs any hook")
    return measured


def measure_weights(networks: Sequence[Network]) -> list[Polygons]:
    """As `measure_together`, but blind to hooks: for a caller that runs the forward pass too."""
    problem, *others = map(problem_of, networks)
    if any(other != problem for other in others):
        raise InputError("the networks to compare must have the same problem")
    cells = problem.classes - 1
    for network in networks:
        check_readable(network, "polygons", "measure_samples takes any module")
    weights = [half_planes(network, index * cells) for index, network in enumerate(networks)]
    bands = block_bands(*map(np.concatenate, zip(*weights, strict=True)))
    if any(network.is_free for network in networks):
        bands = without_overlaps(bands)
    pieces: Pieces | Trapezoids
    if problem.has_faces:
        pieces = subdivide(join_bands(bands, _triangles(problem)), _wedge_rays(problem))
        count = len(pieces.slab)
    else:
        pieces = cut_disk(bands)
        count = len(pieces.bands.owner)
    measured = []
    for index, network in enumerate(networks):
        owner = pieces.covered_by - index * cells
        mine = (owner >= 0) & (owner < cells)
        kept = mine | (pieces.covered_by == _TRIANGLES)
        own = pieces._replace(
            covered=pieces.covered[kept], covered_by=np.where(mine, owner, _TRIANGLES)[kept]
        )
        predicted = decide_pieces(network, count, pieces.covered[mine], owner[mine])
        if isinstance(own, Pieces):
            measured.append(Polygons(problem, own, predicted))
        else:
            measured.append(_WithoutFaces(problem, own, predicted))
    return measured


def splits_faces(network: Network) -> bool:
    """Whether some block has an edge that is neither a wedge's ray nor its chord."""
    problem = network.problem
    bands = block_bands(*half_planes(network))
    wide = bands.stop - bands.start > UNSPLIT_ANGLE
    ends = np.stack([bands.start[wide], bands.stop[wide]])
    if np.abs(ends - np.rint(ends / problem.theta) * problem.theta).max(initial=0) > UNSPLIT_ANGLE:
        return True
    angle, bias = np.moveaxis(np.stack([bands.inner[wide], bands.outer[wide]]), -1, 0)
    facing = np.abs(np.sin(angle - ends.mean(0))) < UNSPLIT_ANGLE
    chord = facing & (np.abs(bias - problem.chord_distance) < 1e-14)
    return not (chord | (bias == 0) | (bias == 1)).all()


def half_planes(network: Network, first_owner: int = 0) -> tuple[Ints, Floats, Floats]:
    """Each block's cell, and the angles and biases of its neurons, repeated to fill three."""
    check_measurable(network)
    owners, angles, biases = [], [], []
    for cell, group in network.groups():
        neurons = group.neurons
        angle = to_numpy(neurons.angle)
        columns = _FILLING_THREE[angle.shape[1]]
        owners += [first_owner + cell] * len(angle)
        angles.append(angle.take(columns, axis=1))
        biases.append(to_numpy(neurons.bias).take(columns, axis=1))
    return np.array(owners, dtype=np.int64), np.concatenate(angles), np.concatenate(biases)


def _wedge_rays(problem: Problem) -> Floats:
    return np.append(np.arange(problem.n) * problem.theta, TAU)


def _triangles(problem: Problem) -> Bands:
    rays = _wedge_rays(problem)
    chords = np.stack(
        [rays[:-1] + problem.theta / 2, np.full(problem.n, problem.chord_distance)], 1
    )
    return Bands(np.full(problem.n, _TRIANGLES), rays[:-1], rays[1:], np.zeros_like(chords), chords)
