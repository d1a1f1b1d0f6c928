"""A problem: the unit disk in wedges, with a class for each of their triangles and segments."""

import hashlib
import math
from collections.abc import Iterable, Mapping, Set
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from geonas.base import limits
from geonas.base.arrays import Bools, Floats, Ints
from geonas.base.checks import expect, printable, whole
from geonas.base.errors import InputError, quote
from geonas.problem.transform import IDENTITY, Transform

if TYPE_CHECKING:
    from shapely import MultiPolygon

TAU = 2 * math.pi
FEWEST_WEDGES = 8  # with fewer, the segments together outweigh a triangle


class Score(NamedTuple):
    """How many faces are classified correctly.

    One triangle outweighs all segments, so scores order as accuracies do, with exact ties.

    Attributes:
        triangles: how many of the n are right.
        segments: the same.
    """

    triangles: int
    segments: int

    def __str__(self) -> str:
        return f"({self.triangles}, {self.segments})"


def segment_area(angle: ArrayLike) -> Floats:
    """The area between a unit circle's arc and its chord, (θ − sin θ)/2, without cancellation."""
    theta = np.asarray(angle, dtype=np.float64)
    square = theta * theta
    # Taylor's series θ³/12 · (1 − θ²/(4·5) · (1 − θ²/(6·7) · …)). Below θ = 0.25, the first term
    # left out is under 1e-18 of the sum.
    series = np.ones_like(theta)
    for k in (12, 10, 8, 6, 4):
        series = 1 - series * square / (k * (k + 1))
    return np.where(np.abs(theta) < 0.25, series * square * theta / 12, (theta - np.sin(theta)) / 2)


class Problem:
    """Any labelling of the unit disk's n wedges, each cut by its chord in two faces.

    Arrays over the 2n faces hold the n triangles first, then the n segments. Problems are
    immutable, and two of one type are equal if their classes and labels are. `Shapes` and `Points`
    are the kinds of problem that have no faces.

    Args:
        triangles: the class, from 1, of each wedge's triangle, counter-clockwise from +x.
        segments: the same for each wedge's segment. There must be at least 8 of each.
        classes: M, by default the highest label. A class need not have a face.
        name: what reports and pictures call the problem.

    Attributes:
        classes: M.
        name: as given, or empty.
        r: ⌈n / 2M⌉, which stands for Mcc's r wherever a rule needs one.
        has_areas: whether every place in the disk has a class. Only on `Points` it is False.
        transform: from the user's units to the disk. It changes nothing, but for `Points` and for
            `Shapes` that were fitted.
        notes: what was skipped, mended or projected when the problem was read, a sentence for each.

    >>> problem = Problem([1, 1, 2, 3, 2, 1, 3, 2, 2, 3], [1, 2, 2, 1, 3, 3, 3, 1, 2, 2])
    >>> problem.classes, problem.n, problem.r, problem.has_formula
    (3, 10, 2, False)
    """

    classes: int
    r: int
    name: str = ""
    has_areas: bool = True
    transform: Transform = IDENTITY
    notes: tuple[str, ...] = ()
    _labels: Ints

    def __init__(
        self,
        triangles: Iterable[int],
        segments: Iterable[int],
        classes: int | None = None,
        *,
        name: str = "",
    ) -> None:
        inner = _labels("triangle", triangles)
        outer = _labels("segment", segments)
        n = len(inner)
        if n != len(outer):
            raise InputError(
                f"there are {n} triangles but {len(outer)} segments. Each wedge has one of each"
            )
        if n < FEWEST_WEDGES:
            raise InputError(
                f"a problem needs at least {FEWEST_WEDGES} wedges, not {n}, so that one triangle "
                "outweighs all segments"
            )
        limits.NETWORK_WEDGES.check(n)
        labels = inner + outer
        highest = max(labels)
        classes = whole("classes (M)", max(2, highest) if classes is None else classes, 2)
        limits.NETWORK_CLASSES.check(classes)
        if highest > classes:
            shape, wedge = divmod(labels.index(highest), n)
            raise InputError(
                f"{('triangle', 'segment')[shape]} {wedge + 1} has class {quote(highest)}, but "
                f"the classes are 1..{classes}"
            )
        expect("name", name, str, '"mirrored"')
        r = math.ceil(n / (2 * classes))
        vars(self).update(classes=classes, r=r, name=name, _labels=np.array(labels, np.int64))

    def __setattr__(self, name: str, value: object) -> None:
        if hasattr(Problem, name) or name in ("classes", "r"):
            raise AttributeError(f"a problem cannot be changed. Make another to set {name}")
        super().__setattr__(name, value)  # a subclass's own

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __str__(self) -> str:
        return f"{self._short_name('Problem')} (M = {self.classes}, n = {self.n})"

    def _short_name(self, kind: str) -> str:
        """The name on one short line, or else `kind` with the start of the digest."""
        name = printable(self.name[:41]).strip()
        if len(name) > 40:
            return name[:39] + "…"
        return name or f"{kind} {self.digest[:6]}"

    def __repr__(self) -> str:
        return f"<{self}>"

    @property
    def n(self) -> int:
        """The number of wedges."""
        return len(self._labels) // 2

    @cached_property
    def face_labels(self) -> Ints:
        """The class of each face, from 1: [2n]."""
        labels = self._labels.view()
        labels.flags.writeable = False
        return labels

    @cached_property
    def regions(self) -> "tuple[MultiPolygon, ...]":
        """The region of each class, from class 1: [M].

        They have straight edges and do not overlap, but may reach beyond the disk. Only what lies
        inside it counts, and what none of them covers has class M.
        """
        import shapely

        rays = np.arange(self.n) * self.theta
        start = np.stack([np.cos(rays), np.sin(rays)], axis=1)
        stop = np.roll(start, -1, axis=0)
        # A segment lies in the triangle between its chord and the tangents at the chord's ends.
        apex = (start + stop) / (2 * self.chord_distance**2)
        triangles = np.stack([np.zeros_like(start), start, stop], axis=1)
        segments = np.stack([start, apex, stop], axis=1)
        faces = np.asarray(shapely.polygons(np.concatenate([triangles, segments])))
        labels = range(1, self.classes + 1)
        unions = (shapely.union_all(faces[self.face_labels == label]) for label in labels)
        return tuple(shapely.MultiPolygon(list(shapely.get_parts(union))) for union in unions)

    @property
    def class_names(self) -> tuple[str, ...]:
        """The name of each class, or an empty text for one that has none: [M]."""
        return ("",) * self.classes

    @cached_property
    def digest(self) -> str:
        """Sixteen hexadecimal digits that depend on M and the labels, and on nothing else."""
        values = np.append(self.classes, self.face_labels).astype("<i8")
        return hashlib.sha256(values.tobytes()).hexdigest()[:16]

    @property
    def has_faces(self) -> bool:
        """Whether the disk is cut into wedges, with one class for each triangle and segment."""
        return True

    @property
    def has_formula(self) -> bool:
        """Whether Lemma 3.2 applies: whether the labels are those of Mcc(M, r)."""
        shaped = self.r >= 2 and self.n == 2 * self.r * self.classes
        return shaped and np.array_equal(self.face_labels, mcc_labels(self.classes, self.n))

    @property
    def theta(self) -> float:
        """The angle of a wedge."""
        return TAU / self.n

    @property
    def chord_distance(self) -> float:
        """How far each chord lies from the origin: cos(π/n)."""
        return math.cos(math.pi / self.n)

    @property
    def triangle_area(self) -> float:
        """The area of one triangle."""
        return math.sin(self.theta) / 2

    @cached_property
    def segment_area(self) -> float:
        """The area of one segment."""
        return float(segment_area(self.theta))

    @property
    def optimum(self) -> Score:
        """The score of a perfect classifier."""
        return Score(self.n, self.n)

    def bisector(self, wedge: int) -> float:
        """The direction that halves a wedge.

        Args:
            wedge: its number, from 1.

        Returns:
            The angle in radians, counter-clockwise from +x.
        """
        return (wedge - 0.5) * self.theta

    def wedge_at(self, angle: float) -> int:
        """The wedge into which a direction points.

        Args:
            angle: in radians, counter-clockwise from +x.

        Returns:
            The wedge's number, from 1.
        """
        return math.floor(angle % TAU / self.theta) % self.n + 1

    def accuracy(self, score: tuple[int, int]) -> float:
        """The share of the disk that so many triangles and segments cover.

        Args:
            score: the number of triangles, and that of segments.

        Returns:
            A number in [0, 1], which is exactly 1 for the optimum.
        """
        missing = (self.n - score[0]) * self.triangle_area + (self.n - score[1]) * self.segment_area
        return max(0.0, 1 - missing / math.pi)

    def score_of(self, right: Bools) -> Score:
        """Count the faces that are marked as right.

        Args:
            right: [2n], triangles first.

        Returns:
            The marked triangles and segments.
        """
        return Score(int(np.count_nonzero(right[: self.n])), int(np.count_nonzero(right[self.n :])))

    def faces_at(self, points: ArrayLike) -> Ints:
        """Find the face that holds each point.

        Args:
            points: [..., 2].

        Returns:
            Indices into `face_labels`, or −1 outside the disk: [...].
        """
        x, y = np.moveaxis(np.asarray(points, dtype=np.float64), -1, 0)
        wedge = np.minimum(np.arctan2(y, x) % TAU // self.theta, self.n - 1).astype(np.int64)
        middle = (wedge + 0.5) * self.theta
        beyond_chord = x * np.cos(middle) + y * np.sin(middle) > self.chord_distance
        return np.where(np.hypot(x, y) <= 1, wedge + self.n * beyond_chord, -1)

    def labels_at(self, points: ArrayLike) -> Ints:
        """Find each point's true class.

        Args:
            points: [..., 2].

        Returns:
            Classes from 1, or 0 outside the disk: [...].
        """
        faces = self.faces_at(points)
        return np.where(faces >= 0, self.face_labels[faces], 0)


def no_faces(problem: Problem, what: str, instead: str) -> InputError:
    """The error for asking `what` of a problem of shapes or points, which suggests `instead`."""
    parts = "shapes" if problem.has_areas else "points"
    return InputError(
        f"{what} needs the faces of wedges, but {problem} is made of {parts}. {instead}"
    )


def no_areas(problem: Problem, what: str, instead: str) -> InputError:
    """The error for asking `what` of a problem of points, which suggests `instead`."""
    return InputError(f"{what} needs true areas, but {problem} is made of points. {instead}")


def mcc_labels(classes: int, n: int) -> Ints:
    """Definition 3.1: the classes take turns, and in the lower half a segment is one ahead."""
    wedge = np.arange(n)
    return np.concatenate([wedge, wedge + (wedge >= n // 2)]) % classes + 1


def _labels(shape: str, values: Iterable[int]) -> list[int]:
    if isinstance(values, str | bytes | Set | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"{shape}s must be a list of classes, not {quote(values)}")
    return [whole(f"the class of {shape} {k}", value, 1) for k, value in enumerate(values, 1)]
