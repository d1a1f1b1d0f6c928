"""A problem of labelled points."""

import copy
import hashlib
import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike

from geonas.base import limits
from geonas.base.arrays import Bools, Floats, Ints
from geonas.base.checks import expect, finite, seed_or_draw
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.problem.disk import no_areas
from geonas.problem.faceless import FacelessProblem
from geonas.problem.labels import in_order, is_code, label_names, named_classes
from geonas.problem.transform import Transform

RADIUS = 0.9
"""All training points lie this near to the disk's centre, or nearer."""

_LARGEST = 1e100  # of a coordinate, so that no square overflows
_FEW_CLASSES = 10  # so many are never taken for a column of ids or of measurements
_FENCE = 3  # Tukey's: a value so many interquartile ranges beyond a quartile is far out
_SQUEEZED = 0.05  # the share of the radius within which most points are hard to tell apart


class Points(FacelessProblem):
    """A problem of labelled points in any units, of which some may be held out.

    Each axis is standardised on the training points, and they are then scaled to lie within a
    radius of 0.9. The classes are numbered in the order of their labels, but the commonest comes
    last, as class M needs no block. Held-out points have no part in either, nor in a search.

    Points have no wedges and no true areas, so `n`, `regions`, `labels_at` and the like raise an
    `InputError`. Two problems are equal if their training and held-out points and labels are.

    Args:
        xy: the training points, [N, 2]. They may repeat, even with different labels.
        labels: a name, a number or a truth value for each.
        name: what reports and pictures call the problem.
        columns: what pictures call x, y and the label, and how other tables head them.
        transform: in place of the scaling above, as a file holds it.
        class_names: in place of the order above, each class's label. A class may have no point.

    Attributes:
        classes: M.
        name: as given, or empty.
        columns: as given.
        r: 1, which stands for Mcc's r wherever a rule needs one.
        xy: the training points in the user's units, [N, 2].
        train_xy: the same in the disk's coordinates.
        train_labels: their classes, from 1, [N]. `class_names` has each class's label.
        held_out: the held-out points in the user's units, [T, 2].
        test_xy: the same in the disk's coordinates. They may lie outside the disk.
        test_labels: their classes, from 1, [T].

    >>> problem = Points([(1, 10), (2, 30), (3, 20)], ["oak", "elm", "elm"], name="trees")
    >>> problem, problem.class_names, problem.train_labels
    (<trees (M = 2, 3 points)>, ('oak', 'elm'), array([1, 2, 2]))
    """

    has_areas = False
    """False, as only the points have classes."""
    columns: tuple[str, ...]
    xy: Floats
    train_xy: Floats
    train_labels: Ints
    held_out: Floats
    test_xy: Floats
    test_labels: Ints

    def __init__(
        self,
        xy: ArrayLike,
        labels: Iterable[Any],
        *,
        name: str = "",
        columns: Sequence[str] = ("x", "y", "label"),
        transform: Transform | None = None,
        class_names: Sequence[str] | None = None,
    ) -> None:
        expect("name", name, str, '"iris"')
        if not isinstance(columns, list | tuple) or list(map(type, columns)) != [str] * 3:
            raise InputError(f"columns must be three names, not {quote(columns)}")
        places, names = _checked(xy, labels)
        limits.POINTS.check(len(places), "Take a sample of them")
        if not len(places):
            raise InputError("a problem needs training points, but there is none")
        class_names = _class_names(names) if class_names is None else _checked_names(class_names)
        transform = _scaling(places) if transform is None else transform
        expect("transform", transform, Transform, "problem.transform")
        vars(self).update(
            classes=len(class_names),
            r=1,
            name=name,
            columns=tuple(columns),
            transform=transform,
            _class_names=class_names,
        )
        self._keep(xy=places, train_xy=transform.to_disk(places))
        self._keep(train_labels=named_classes(self, names))
        self._hold_out(np.empty((0, 2)), [])
        if np.hypot(*self.train_xy.T).max() > RADIUS:
            raise InputError(f"the transform must bring all points within a radius of {RADIUS}")

    def _keep(self, **arrays: Floats | Ints) -> None:
        for array in arrays.values():
            array.flags.writeable = False
        vars(self).update(arrays)

    def _hold_out(self, places: Floats, names: list[str]) -> None:
        self._keep(held_out=places, test_xy=self.transform.to_disk(places))
        self._keep(test_labels=named_classes(self, names))

    def with_test(self, xy: ArrayLike, labels: Iterable[Any]) -> Self:
        """The same training points, with these as the held-out ones.

        Args:
            xy: in the same units, [T, 2].
            labels: one for each, among the `class_names`.

        Returns:
            Another problem.
        """
        places, names = _checked(xy, labels)
        limits.POINTS.check(len(self.xy) + len(places), "Take a sample of them")
        problem = copy.copy(self)
        problem._hold_out(places, names)
        return problem

    def split(self, test_share: float, *, seed: int) -> "Points":
        """Draw the held-out points anew from all the points, class by class.

        Args:
            test_share: the share to hold out, from 0 to under 1. Each class keeps at least one
                point for training.
            seed: for the draw.

        Returns:
            Another problem, which is scaled on its own training points.
        """
        if not 0 <= finite("test_share", test_share) < 1:
            raise InputError(f"test_share must be from 0 to under 1, as 0.3, not {test_share:g}")
        places = np.concatenate([self.xy, self.held_out])
        classes = np.concatenate([self.train_labels, self.test_labels])
        names = np.array(self.class_names, dtype=object)[classes - 1]
        held = _drawn_by_class(classes, test_share, seed_or_draw(seed))
        if test_share and not held.any():
            raise InputError(f"a test_share of {test_share:g} holds out no point. Raise it")
        problem = Points(places[~held], names[~held], name=self.name, columns=self.columns)
        return problem.with_test(places[held], names[held])

    def __str__(self) -> str:
        held_out = f" and {len(self.held_out):,} held out" if len(self.held_out) else ""
        size = f"M = {self.classes}, {len(self.xy):,} points{held_out}"
        return f"{self._short_name('Points')} ({size})"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Points)
            and self.digest == other.digest
            and self.transform == other.transform
            and self.class_names == other.class_names
            and np.array_equal(self.held_out, other.held_out)
            and np.array_equal(self.test_labels, other.test_labels)
        )

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def digest(self) -> str:
        """Sixteen hexadecimal digits that depend on M and the training set, and on nothing else."""
        digest = hashlib.sha256(b"points")
        digest.update((self.train_xy + 0.0).astype("<f8").tobytes())  # with unsigned zeros
        digest.update(np.append(self.classes, self.train_labels).astype("<i8").tobytes())
        return digest.hexdigest()[:16]

    @property
    def regions(self) -> NoReturn:
        """Refused, as only the points have classes."""
        raise no_areas(self, "regions", "Use train_xy and train_labels")

    def labels_at(self, points: ArrayLike) -> NoReturn:
        """Refused, as only the points have classes.

        Args:
            points: any.

        Returns:
            Never.
        """
        raise no_areas(self, "labels_at", "Use train_xy and train_labels")


def _checked(xy: ArrayLike, labels: Iterable[Any]) -> tuple[Floats, list[str]]:
    """A copy of the points, and the name of each one's label."""
    try:
        places = np.asarray(xy, dtype=np.float64).copy()
    except (TypeError, ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"xy must be pairs of numbers: {error}") from error
    if places.size and (places.ndim != 2 or places.shape[1] != 2):
        raise InputError(f"xy must have the shape [N, 2], not {list(places.shape)}")
    places = places.reshape(-1, 2)
    listed = labels.tolist() if hasattr(labels, "tolist") else labels
    if isinstance(listed, str | bytes | Set | Mapping) or not isinstance(listed, Iterable):
        raise InputError(f"labels must be a list with one for each point, not {quote(labels)}")
    names = label_names(listed)
    if len(names) != len(places):
        raise InputError(f"there are {len(places):,} points but {len(names):,} labels")
    is_usable = (np.abs(places) < _LARGEST).all(1)
    if not is_usable.all():
        point = is_usable.argmin() + 1
        raise InputError(f"point {point:,} has a coordinate that is NaN, infinite or huge")
    if "" in names:
        raise InputError(f"point {names.index('') + 1:,} has no label")
    return places, names


def _checked_names(class_names: Sequence[str]) -> tuple[str, ...]:
    names = label_names(class_names) if isinstance(class_names, list | tuple) else []
    if "" in names or not 2 <= len(names) == len(set(names)):
        raise InputError(f"class_names must be two or more labels, not {quote(class_names)}")
    limits.FACELESS_CLASSES.check(len(names))
    return tuple(names)


def _class_names(names: list[str]) -> tuple[str, ...]:
    """The distinct labels in their order, but for the commonest, which comes last."""
    counts = Counter(names)
    if len(counts) < 2:
        raise InputError(f"a problem needs two classes, but the labels are {quote(list(counts))}")
    is_measured = all(map(is_code, counts)) and any("." in name or "," in name for name in counts)
    if len(counts) > _FEW_CLASSES and (is_measured or len(counts) > len(names) / 2):
        cause = "are measurements" if is_measured else "are nearly all different"
        raise InputError(
            f"the labels {cause}, and no classes: {len(names):,} points have {len(counts):,} "
            f"values, such as {quote(list(counts)[:3])}. Choose another column, or group them"
        )
    limits.FACELESS_CLASSES.check(len(counts), "Group the labels")
    ordered = in_order(counts)
    spellings: dict[str, str] = {}
    for name in ordered:
        if (other := spellings.setdefault(name.casefold().rstrip("."), name)) != name:
            note(f"the labels {quote(other)} and {quote(name)} are two classes")
    commonest = max(reversed(ordered), key=counts.__getitem__)
    ordered.remove(commonest)
    return (*ordered, commonest)


def _scaling(places: Floats) -> Transform:
    """Standardise each axis, and bring all the points within `RADIUS`."""
    if (places == places[0]).all():
        raise InputError("all the points lie in one place, so no line can part them")
    centre, spread = zip(*map(_mean_and_deviation, places.T), strict=True)
    distances = np.hypot(*Transform(centre, spread).to_disk(places).T)
    if np.quantile(distances, 0.75) < _SQUEEZED * distances.max():
        x, y = places[distances.argmax()]
        note(
            f"the point ({x:g}, {y:g}) lies so far out that most others crowd the disk's centre. "
            "If it is a mistake, remove it. If the values span magnitudes, take their logarithms"
        )
    reach = float(distances.max()) / RADIUS * (1 + 1e-12)  # so that rounding keeps them within
    return Transform(centre, (spread[0] * reach, spread[1] * reach))


def _mean_and_deviation(values: Floats) -> tuple[float, float]:
    """Those of one axis, or a deviation of 1 if it is constant.

    Values that are far out count as if they stood at Tukey's fence. One of them would otherwise
    set the deviation alone, and flatten all the other points to a line.
    """
    low, high = np.quantile(values, (0.25, 0.75), method="nearest")
    if low < high:
        values = values.clip(low - _FENCE * (high - low), high + _FENCE * (high - low))
    if values.min() == values.max():
        return float(values[0]), 1.0
    mean = math.fsum(values) / len(values)  # an exact sum is the same on every machine
    return mean, math.hypot(*(values - mean)) / math.sqrt(len(values))


def _drawn_by_class(classes: Ints, share: float, seed: int) -> Bools:
    """Choose a share of each class's points, but never all of them."""
    rng = random.Random(seed)  # Python promises that the stream of `random()` stays the same
    keys = np.array([rng.random() for _ in classes])
    chosen = np.zeros(len(classes), dtype=bool)
    seen = taken = 0
    for label in np.unique(classes):
        members = np.flatnonzero(classes == label)
        seen += len(members)
        due = round(share * seen) - taken  # what one class rounds off, the next makes up for
        count = min(due, math.ceil(share * len(members)), len(members) - 1)
        chosen[members[np.argsort(keys[members])[:count]]] = True
        taken += count
    return chosen
