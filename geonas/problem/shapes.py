"""A problem whose classes are any polygons."""

import hashlib
from collections.abc import Iterable, Mapping, Set
from functools import cached_property
from typing import Any, Self

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely import MultiPolygon

from geonas.base import limits
from geonas.base.arrays import Ints
from geonas.base.checks import expect, whole
from geonas.base.errors import InputError, quote
from geonas.base.notes import kept_notes
from geonas.problem.faceless import FacelessProblem
from geonas.problem.regions import (
    Feature,
    Regions,
    Treatment,
    class_regions,
    count_classes,
    count_vertices,
)
from geonas.problem.transform import Transform


class Shapes(FacelessProblem):
    """A problem whose classes are polygons, with holes and in many parts.

    Only what lies in the unit disk counts. What is left of the disk is one more class, unless the
    regions cover it or the last is empty. Shapes have no wedges, so `n`, `face_labels` and all else
    that is about faces raises an `InputError`. Two are equal if their classes and vertices are.

    Args:
        regions: a Shapely geometry for each class, from 1. They may share borders. Invalid rings
            and overlaps are mended with a `Note`, if that changes under 1% of their area.
        name: what reports and pictures call the problem.
        fit: whether to move and scale the regions, so that their smallest enclosing circle is the
            disk. The problem keeps that as its `transform`.
        mend: whether to mend them however much that changes, and simplify detailed outlines.
        class_names: what pictures and labels call the classes, from 1.
        classes: M, in place of the rule above. Class M gets what no region covers.
        transform: in place of `fit`, the one that has already brought the regions into the disk.

    Attributes:
        classes: M.
        name: as given, or empty.
        r: 1, which stands for Mcc's r wherever a rule needs one.

    >>> square = Shapes([shapely.box(-0.5, -0.5, 0.5, 0.5)], name="square")
    >>> square, square.labels_at([[0, 0], [0.9, 0], [2, 0]])
    (<square (M = 2, 4 vertices)>, array([1, 2, 0]))
    """

    _regions: tuple[MultiPolygon, ...]

    def __init__(
        self,
        regions: Iterable[shapely.Geometry],
        *,
        name: str = "",
        fit: bool = False,
        mend: bool = False,
        class_names: Iterable[str] = (),
        classes: int | None = None,
        transform: Transform | None = None,
    ) -> None:
        given = _listed("regions", regions, "a Shapely geometry")
        if not given:
            raise InputError("a problem of shapes needs at least one polygon, but there is none")
        limits.FACELESS_CLASSES.check(len(given))
        features = [Feature(f"region {k}", k, region) for k, region in enumerate(given, 1)]
        with kept_notes() as notes:
            found = class_regions(features, Treatment(fit=fit, mend=mend))
            if transform is not None:
                expect("transform", transform, Transform, "problem.transform")
                if fit:
                    raise InputError("give either fit, or the transform of regions that are fitted")
                found = found._replace(transform=transform)
            self._fill(found, name, class_names, classes)
        limits.FACELESS_CLASSES.check(self.classes)
        vars(self).update(notes=tuple(notes))

    @classmethod
    def from_regions(
        cls, found: Regions, name: str, class_names: Iterable[str], classes: int | None = None
    ) -> Self:
        """The problem of a file, whose features `class_regions` has joined."""
        problem = cls.__new__(cls)
        problem._fill(found, name, class_names, classes)
        return problem

    def _fill(
        self, found: Regions, name: str, class_names: Iterable[str], classes: int | None
    ) -> None:
        expect("name", name, str, '"square"')
        regions = list(found.regions)
        if classes is None:
            classes = count_classes(found)
        classes = limits.NETWORK_CLASSES.check(whole("classes (M)", classes, max(2, len(regions))))
        names = _listed("class_names", class_names, "a text")
        if len(names) > classes or not all(isinstance(text, str) for text in names):
            raise InputError(f"class_names must be up to {classes} texts, not {quote(names)}")
        regions += [MultiPolygon()] * (classes - len(regions))
        names += [""] * (classes - len(names))
        vars(self).update(
            classes=classes,
            r=1,
            name=name,
            transform=found.transform,
            _regions=tuple(regions),
            _class_names=tuple(names),
        )

    def __str__(self) -> str:
        return f"{self._short_name('Shapes')} (M = {self.classes}, {self._vertices:,} vertices)"

    @cached_property
    def _vertices(self) -> int:
        return count_vertices(self._regions)

    @property
    def regions(self) -> tuple[MultiPolygon, ...]:
        """Each class's region within the square around the disk: [M]. The last may be empty."""
        return self._regions

    @cached_property
    def digest(self) -> str:
        """Sixteen hexadecimal digits that depend on M and the vertices, and on nothing else."""
        digest = hashlib.sha256(b"shapes")
        for region in self._regions[:-1]:  # class M is whatever the others leave
            unsigned_zeros = shapely.transform(region, lambda xy: xy + 0.0)
            digest.update(shapely.to_wkb(unsigned_zeros, output_dimension=2, byte_order=1))
        return digest.hexdigest()[:16]

    def labels_at(self, points: ArrayLike) -> Ints:
        """Find each point's true class. On a border it is the lowest of those that meet there.

        Args:
            points: in the disk's coordinates, [..., 2].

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
