"""A problem whose classes are any polygons."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property
from typing import Any, NoReturn, Self

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely import MultiPolygon

from geonas.base import limits
from geonas.base.arrays import Ints
from geonas.base.checks import expect, whole
from geonas.base.errors import InputError, quote
from geonas.problem.disk import Problem, no_faces
from geonas.problem.regions import Feature, class_regions, count_classes


class Shapes(Problem):
    """A problem whose classes are polygons, with holes and in many parts.

    Only what lies in the unit disk counts. What is left of the disk is one more class, unless the
    regions cover it or the last is empty. Shapes have no wedges, so `n`, `face_labels` and all else
    that is about faces raises an `InputError`. Two are equal if their classes and vertices are.

    Args:
        regions: a Shapely geometry for each class, from 1. They may share borders.
        name: what reports and pictures call the problem.
        fit: whether to move and scale the regions, so that their smallest enclosing circle is the
            disk.
        class_names: what pictures call the classes, from 1.
        classes: M, in place of the rule above. Class M gets what no region covers.

    Attributes:
        classes: M.
        name: as given, or empty.
        r: 1, which stands for Mcc's r wherever a rule needs one.

    >>> square = Shapes([shapely.box(-0.5, -0.5, 0.5, 0.5)], name="square")
    >>> square, square.labels_at([[0, 0], [0.9, 0], [2, 0]])
    (<square (M = 2, 4 vertices)>, array([1, 2, 0]))
    """

    _regions: tuple[MultiPolygon, ...]
    _class_names: tuple[str, ...]

    def __init__(
        self,
        regions: Iterable[shapely.Geometry],
        *,
        name: str = "",
        fit: bool = False,
        class_names: Iterable[str] = (),
        classes: int | None = None,
    ) -> None:
        given = _listed("regions", regions, "a Shapely geometry")
        features = [Feature(f"region {k}", k, region) for k, region in enumerate(given, 1)]
        self._fill(features, name, fit, class_names, classes)

    @classmethod
    def from_features(
        cls,
        features: Sequence[Feature],
        *,
        name: str = "",
        fit: bool = False,
        class_names: Iterable[str] = (),
        classes: int | None = None,
    ) -> Self:
        """The problem of a file, where a class can have several geometries.

        Args:
            features: each geometry with its class, and the words by which an error names it.
            name: as for `Shapes`.
            fit: the same.
            class_names: the same.
            classes: the same.

        Returns:
            The problem.
        """
        problem = cls.__new__(cls)
        problem._fill(features, name, fit, class_names, classes)
        return problem

    def _fill(
        self,
        features: Sequence[Feature],
        name: str,
        fit: bool,
        class_names: Iterable[str],
        classes: int | None,
    ) -> None:
        expect("name", name, str, '"square"')
        if not features:
            raise InputError("a problem of shapes needs at least one polygon, but there is none")
        regions = class_regions(features, fit)
        if classes is None:
            classes = count_classes(regions)
        classes = limits.NETWORK_CLASSES.check(whole("classes (M)", classes, max(2, len(regions))))
        names = _listed("class_names", class_names, "a text")
        if len(names) > classes or not all(isinstance(text, str) for text in names):
            raise InputError(f"class_names must be up to {classes} texts, not {quote(names)}")
        regions += [MultiPolygon()] * (classes - len(regions))
        names += [""] * (classes - len(names))
        vars(self).update(
            classes=classes, r=1, name=name, _regions=tuple(regions), _class_names=tuple(names)
        )

    def __str__(self) -> str:
        return f"{self._short_name('Shapes')} (M = {self.classes}, {self._vertices:,} vertices)"

    @cached_property
    def _vertices(self) -> int:
        rings = shapely.get_rings(shapely.get_parts(self._regions))
        return int((shapely.get_num_points(rings) - 1).sum())

    @property
    def regions(self) -> tuple[MultiPolygon, ...]:
        """Each class's region within the square around the disk: [M]. The last may be empty."""
        return self._regions

    @property
    def class_names(self) -> tuple[str, ...]:
        """The name of each class, or an empty text for one that has none: [M]."""
        return self._class_names

    @cached_property
    def digest(self) -> str:
        """Sixteen hexadecimal digits that depend on M and the vertices, and on nothing else."""
        digest = hashlib.sha256(b"shapes")
        for region in self._regions[:-1]:  # class M is whatever the others leave
            unsigned_zeros = shapely.transform(region, lambda xy: xy + 0.0)
            digest.update(shapely.to_wkb(unsigned_zeros, output_dimension=2, byte_order=1))
        return digest.hexdigest()[:16]

    @property
    def has_faces(self) -> bool:
        """False, as the disk is not cut into wedges."""
        return False

    @property
    def has_formula(self) -> bool:
        """False, as Lemma 3.2 counts faces."""
        return False

    @property
    def n(self) -> NoReturn:
        """Refused, as shapes have no wedges. Every other property of faces reads this one."""
        raise no_faces(self, "this", "Use Mcc, or a labelling of wedges")

    @property
    def face_labels(self) -> NoReturn:
        """Refused, as shapes have no faces."""
        raise no_faces(self, "face_labels", "Use labels_at or regions")

    def labels_at(self, points: ArrayLike) -> Ints:
        """Find each point's true class. On a border it is the lowest of those that meet there.

        Args:
            points: [..., 2].

        Returns:
            Classes from 1, or 0 outside the disk: [...].
        """
        x, y = np.moveaxis(np.asarray(points, dtype=np.float64), -1, 0)
        labels = np.where(np.hypot(x, y) <= 1, self.classes, 0)
        for label, region in enumerate(self._regions[:-1], 1):
            left, bottom, right, top = region.bounds
            near = (labels == self.classes) & (left <= x) & (x <= right)
            near &= (bottom <= y) & (y <= top)
            # A copy, as a prepared geometry is not safe to share between threads.
            prepared = shapely.transform(region, lambda xy: xy)
            shapely.prepare(prepared)
            inside = shapely.intersects_xy(prepared, x[near], y[near])
            labels[near] = np.where(inside, label, self.classes)
        return labels


def _listed(name: str, values: Iterable[Any], each: str) -> list[Any]:
    if isinstance(values, str | bytes | Set | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list with {each} for each class, not {quote(values)}")
    return list(values)
