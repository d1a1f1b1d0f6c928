"""Problems of shapes as GeoJSON and as WKT. Shapely reads each geometry. See docs/formats.md."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.files.text import located
from geonas.files.wkt import wkt_records
from geonas.problem.disk import Problem
from geonas.problem.labels import in_order, is_code, label_name
from geonas.problem.regions import Feature, Treatment, class_regions, simple_parts
from geonas.problem.shapes import Shapes
from geonas.problem.transform import IDENTITY, Transform

# The names of systems in degrees. EPSG numbers them from 4000, and the newest from 6318.
_GEOGRAPHIC = re.compile(r"(?i)CRS:?(84|83|27)|(?<![\d.])(4\d{3}|6318|6668|7844)(?![\d.])")


class _Entry(NamedTuple):
    """A feature, or a row of a table.

    Attributes:
        called: how a message names it, such as "feature 3 ('roof')" or "line 2".
        geometry: None if it has none.
        properties: by their names.
    """

    called: str
    geometry: BaseGeometry | None
    properties: dict[str, Any]


def member(data: Any, name: str) -> Any:
    """An object's member of this name, or else one in another case, or else None."""
    if not isinstance(data, dict):
        return None
    alike = (value for key, value in data.items() if key.strip().lower() == name.lower())
    return data[name] if name in data else next(alike, None)


def from_geojson(
    data: dict[str, Any], name: str, treatment: Treatment, class_property: str | None
) -> Shapes:
    """The problem in a FeatureCollection, a Feature or a bare geometry, as RFC 7946 has them.

    `name` serves if it has none of its own.
    """
    crs = member(member(data, "crs"), "properties")
    is_planar = crs is not None and not _GEOGRAPHIC.search(json.dumps(crs))
    treatment = treatment._replace(project=treatment.project and not is_planar)
    return _problem(_entries(data), _title(data, name), treatment, class_property)


def from_own_geojson(data: dict[str, Any], name: str, treatment: Treatment) -> Shapes:
    """The inverse of `to_geojson`. Its classes keep their numbers, and it is never projected."""
    features = []
    for called, geometry, properties in _entries(data):
        label = whole(f"the class of {called}", member(properties, "class"), 1)
        if geometry is None:
            raise InputError(f"{called} has no geometry. Remove it")
        features.append(Feature(called, limits.NETWORK_CLASSES.check(label), geometry))
    if not features:
        raise InputError("a problem of shapes needs at least one polygon, but there is none")
    stored = member(data, "transform")
    fit = treatment.fit and stored is None
    found = class_regions(features, Treatment(fit=fit, mend=treatment.mend))
    if stored is not None:
        found = found._replace(transform=Transform.from_data(stored))
    class_names = member(data, "class_names") or ()
    return Shapes.from_regions(found, _title(data, name), class_names, member(data, "classes"))


def from_wkt(text: str, name: str, treatment: Treatment, class_property: str | None) -> Shapes:
    """The problem in a list of geometries, or in a table with a column of them."""
    entries = []
    for line, source, properties in wkt_records(text):
        with located(f"line {line}"):
            geometry = _read(shapely.from_wkt, source) if source else None
        entries.append(_Entry(f"line {line}", geometry, properties))
    return _problem(entries, name, treatment._replace(project=False), class_property)


def _title(data: dict[str, Any], otherwise: str) -> str:
    title = member(data, "name")
    return title if isinstance(title, str) else otherwise


def _entries(data: dict[str, Any]) -> list[_Entry]:
    kind = member(data, "type")
    if kind == "Topology":
        raise InputError("it is TopoJSON. Convert it to GeoJSON")
    if kind == "FeatureCollection":
        features = member(data, "features")
    else:
        features = [data if kind == "Feature" else {"geometry": data}]
    if not isinstance(features, list):
        raise InputError(f'"features" must be a list, not {quote(features)}')
    entries = []
    for number, feature in enumerate(features, 1):
        properties = member(feature, "properties") or {}
        if not isinstance(feature, dict) or not isinstance(properties, dict):
            raise InputError(f"feature {number} and its properties must be objects")
        title = member(properties, "name")
        called = f"feature {number}" + ("" if title is None else f" ({quote(title)})")
        is_bare = member(feature, "coordinates") is not None and "geometry" not in feature
        geometry = feature if is_bare else member(feature, "geometry")
        if geometry is not None:
            with located(called):
                geometry = _read(shapely.from_geojson, json.dumps(_flat(geometry)))
        entries.append(_Entry(called, geometry, properties))
    return entries


def _flat(value: Any) -> Any:
    """A geometry's JSON without foreign members, and with two coordinates in each position."""
    if isinstance(value, dict):
        known = ("type", "coordinates", "geometries")
        return {key: _flat(item) for key, item in value.items() if key in known}
    if not isinstance(value, list):
        return value
    is_position = bool(value) and not isinstance(value[0], list | dict)
    return value[:2] if is_position else list(map(_flat, value))


def _problem(
    entries: list[_Entry], name: str, treatment: Treatment, class_property: str | None
) -> Shapes:
    """The problem in the entries of a file that is not geonas's own."""
    entries = _with_polygons(entries)
    labels, class_names = _classes(entries, class_property)
    properties = list(dict.fromkeys(key for entry in entries for key in entry.properties))
    advice = "Join some of the shapes"
    if properties:
        advice = f"To group the shapes, give --class-property one of {', '.join(properties[:30])}"
    limits.FACELESS_CLASSES.check(max(labels) + 1, advice)
    features = [
        Feature(entry.called, label, entry.geometry or shapely.MultiPolygon())
        for entry, label in zip(entries, labels, strict=True)
    ]
    return Shapes.from_regions(class_regions(features, treatment), name, class_names)


def _with_polygons(entries: list[_Entry]) -> list[_Entry]:
    """The entries less their points and lines, and less those that have no geometry."""
    kept = []
    skipped = []
    for entry in entries:
        parts = [] if entry.geometry is None else simple_parts(entry.geometry)
        polygons = [part for part in parts if isinstance(part, shapely.Polygon)]
        strays = [part.geom_type for part in parts if not isinstance(part, shapely.Polygon)]
        if entry.geometry is None:
            skipped.append(f"{entry.called} has no geometry")
        elif strays:
            skipped.append(f"{entry.called} holds a {strays[0]}")
        if polygons or (entry.geometry is not None and not strays):
            kept.append(entry._replace(geometry=shapely.MultiPolygon(polygons)))
    if not kept:
        cause = skipped[0] if skipped else "there is none"
        raise InputError(f"a problem of shapes needs at least one polygon, but {cause}")
    if skipped:
        more = f", and {len(skipped) - 1:,} more likewise" if len(skipped) > 1 else ""
        note(f"what has no area is skipped: {skipped[0]}{more}")
    return kept


def _classes(entries: list[_Entry], class_property: str | None) -> tuple[list[int], list[str]]:
    """Each entry's class, and the names of the classes if they have any."""
    key = class_property or "class"
    values = []
    for entry in entries:
        with located(entry.called):
            values.append(label_name(member(entry.properties, key)))
    if not any(values) and class_property is None:
        titles = [member(entry.properties, "name") for entry in entries]
        return list(range(1, len(values) + 1)), ["" if t is None else str(t) for t in titles]
    if not any(values):
        known = ", ".join(list(entries[0].properties)[:30]) or "none"
        raise InputError(f"no shape has the property {quote(key)}. The properties are: {known}")
    if not all(values):
        called = entries[values.index("")].called
        raise InputError(f'{called} has no property "{key}", but others do. Give each one')
    names = in_order(values) if all(map(is_code, values)) else list(dict.fromkeys(values))
    numbers = {text: number for number, text in enumerate(names, 1)}
    are_own_numbers = all(text == str(number) for text, number in numbers.items())
    return [numbers[value] for value in values], [] if are_own_numbers else names


def to_geojson(problem: Problem) -> dict[str, Any]:
    """A problem's regions as a FeatureCollection, with its names and its transform."""
    regions = shapely.orient_polygons(problem.regions)  # as RFC 7946 asks
    if regions[-1].is_empty:
        regions = regions[:-1]
    data: dict[str, Any] = {"type": "FeatureCollection"}
    if problem.name:
        data["name"] = problem.name
    data["classes"] = problem.classes
    if any(problem.class_names):
        data["class_names"] = list(problem.class_names)
    if problem.transform != IDENTITY:
        data["transform"] = problem.transform.data()
    data["features"] = [
        {
            "type": "Feature",
            "properties": {"class": label},
            "geometry": {"type": "MultiPolygon", "coordinates": _coordinates(region)},
        }
        for label, region in enumerate(regions, 1)
    ]
    return data


def _coordinates(region: shapely.MultiPolygon) -> list[list[list[list[float]]]]:
    """The points of each ring of each part."""
    parts = map(shapely.get_rings, region.geoms)
    return [[shapely.get_coordinates(ring).tolist() for ring in rings] for rings in parts]


def to_wkt(problem: Problem) -> str:
    """A problem's regions with a line for each class, and every coordinate in full."""
    lines = []
    for region in problem.regions[:-1]:
        parts = []
        for rings in _coordinates(region):  # shapely.to_wkt would round to 16 digits
            outlines = (", ".join(f"{x!r} {y!r}" for x, y in ring) for ring in rings)
            parts.append("(" + ", ".join(f"({outline})" for outline in outlines) + ")")
        lines.append(f"MULTIPOLYGON ({', '.join(parts)})" if parts else "MULTIPOLYGON EMPTY")
    return "\n".join([*lines, "# The last class is the rest of the disk.", "MULTIPOLYGON EMPTY"])


def _read(reader: Callable[[str], BaseGeometry], text: str) -> BaseGeometry:
    try:
        with np.errstate(invalid="ignore", over="ignore"):  # such coordinates are refused later
            return reader(text)
    except NotImplementedError as error:
        raise InputError("it has curved borders. Replace them by straight edges") from error
    except (shapely.errors.GEOSException, UnicodeError) as error:
        reason = re.sub(r"^\w+Exception: ", "", str(error)).strip()[:200]
        if "closed linestring" in reason:
            reason = "a ring must end on the point at which it starts"
        elif "JSON" in reason or "json.exception" in reason:
            reason = "it needs coordinates that are finite numbers, in lists as deep as its type's"
        raise InputError(f"cannot read the geometry {quote(text)}: {reason}") from error
