"""From a user's own units to the unit disk, and back."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from geonas.base.arrays import Floats
from geonas.base.checks import finite, positive
from geonas.base.errors import InputError, quote
from geonas.files.text import json_fields, located

POLE = 90.001
"""The greatest latitude, with room for the rounding of published maps."""

PROJECTED = "longitude and latitude are projected by equal area; --planar takes them as x and y"
"""What a user is told of a transform that has a meridian."""


@dataclass(frozen=True)
class Transform:
    """Takes points from the units of a map or a table into the disk, where the network works.

    A point p goes to (p − centre) / scale. On a map, p is first projected by equal area: it becomes
    its longitude east of the meridian in radians, and the sine of its latitude.

    Attributes:
        centre: what goes to the origin.
        scale: for x and for y, the length that becomes 1.
        meridian: the longitude of a map's middle in degrees, or None if nothing is projected.

    >>> Transform(centre=(10, 50), scale=(2, 4)).to_disk([11, 48])
    array([ 0.5, -0.5])
    """

    centre: tuple[float, float] = (0.0, 0.0)
    scale: tuple[float, float] = (1.0, 1.0)
    meridian: float | None = None

    def __post_init__(self) -> None:
        for name, check in (("centre", finite), ("scale", positive)):
            pair = getattr(self, name)
            if not isinstance(pair, list | tuple) or len(pair) != 2:
                raise InputError(f"{name} must be two numbers, not {quote(pair)}")
            object.__setattr__(self, name, tuple(check(name, value) for value in pair))
        if self.meridian is not None:
            object.__setattr__(self, "meridian", finite("meridian", self.meridian))

    def to_disk(self, points: ArrayLike) -> Floats:
        """Points in the disk's coordinates, as `Network.predict` and `Problem.labels_at` take them.

        Args:
            points: in the user's units, [..., 2]. On a map, the longitude comes first.

        Returns:
            [..., 2].
        """
        places = np.asarray(points, dtype=np.float64)
        if self.meridian is not None:
            longitude, latitude = np.moveaxis(places, -1, 0)
            if (np.abs(latitude) > POLE).any():
                raise InputError(
                    f"a point has the latitude {latitude.flat[np.abs(latitude).argmax()]:g}. On a "
                    "map, give each point's longitude and then its latitude, in degrees"
                )
            places = equal_area(_wrapped(longitude - self.meridian), latitude)
        return np.asarray((places - self.centre) / self.scale)

    def from_disk(self, points: ArrayLike) -> Floats:
        """The inverse of `to_disk`. On a map, what lies beyond a pole goes to that pole.

        Args:
            points: in the disk's coordinates, [..., 2].

        Returns:
            The points in the user's units, [..., 2]. Longitudes are from −180 to 180.
        """
        places = np.asarray(points, dtype=np.float64) * self.scale + self.centre
        if self.meridian is None:
            return np.asarray(places)
        longitude = np.degrees(places[..., 0]) + self.meridian
        latitude = np.degrees(np.arcsin(places[..., 1].clip(-1, 1)))
        return np.stack([_wrapped(longitude), latitude], axis=-1)

    def data(self) -> dict[str, Any]:
        """The JSON object by which files hold it."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    @classmethod
    def from_data(cls, data: Any) -> Self:
        """The inverse of `data`."""
        with located("transform"):
            fields = json_fields(data, "centre", "scale")
            return cls(fields["centre"], fields["scale"], fields.get("meridian"))


IDENTITY = Transform()
"""That of a problem which was given in the disk's own coordinates."""


def equal_area(longitude: Floats, latitude: Floats) -> Floats:
    """Lambert's cylindrical projection of degrees, which keeps the areas of the unit sphere."""
    return np.stack([np.radians(longitude), np.sin(np.radians(latitude))], axis=-1)


def _wrapped(longitude: Floats) -> Floats:
    """The same longitude, from −180 to 180."""
    return np.asarray(longitude - 360 * np.rint(longitude / 360))
