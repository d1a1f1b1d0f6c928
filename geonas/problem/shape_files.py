"""Problems of shapes as GeoJSON and as WKT. Shapely reads each geometry. See docs/formats.md."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.files.text import is_comment, json_fields, located
from geonas.problem.disk import Problem
from geonas.problem.regions import Feature
from geonas.problem.shapes import Shapes


def from_geojson(data: dict[str, Any], name: str, fit: bool) -> Shapes:
    """The problem in a FeatureCollection, a Feature or a bare geometry.

    `name` serves if it has none of its own.
    """
    fields = json_fields(data, "type")
    geometries, properties, called = [], [], []
    for number, entry in enumerate(_features(data), 1):
        with located(f"feature {number}"):
            feature = json_fields(entry, "geometry")
            properties.append(json_fields(feature.get("properties") or {}))
        title = properties[-1].get("name")
        called.append(f"feature {number}" + ("" if title is None else f" ({quote(title)})"))
        if feature["geometry"] is None:
            raise InputError(f"{called[-1]} has no geometry. Remove it")
        with located(called[-1]):
            geometries.append(_read(shapely.from_geojson, json.dumps(feature["geometry"])))
    labels, class_names = _classes(properties, called)
    return Shapes.from_features(
        list(map(Feature, called, labels, geometries)),
        name=fields["name"] if isinstance(fields.get("name"), str) else name,
        fit=fit,
        class_names=fields.get("class_names", class_names),
        classes=fields.get("classes"),
    )


def _features(data: dict[str, Any]) -> list[Any]:
    kind = json_fields(data)["type"]
    if kind == "Topology":
        raise InputError("it is TopoJSON. Convert it to GeoJSON")
    if kind == "Feature":
        return [data]
    if kind != "FeatureCollection":
        return [{"geometry": data}]
    features = json_fields(data, "features")["features"]
    if not isinstance(features, list):
        raise InputError(f'"features" must be a list, not {quote(features)}')
    return features


def _classes(properties: list[dict[str, Any]], called: list[str]) -> tuple[list[int], list[str]]:
    """Each feature's class, and the names of the classes if they have any."""
    values = [fields.get("class") for fields in properties]
    if all(value is None for value in values):
        titles = [fields.get("name") for fields in properties]
        return list(range(1, len(values) + 1)), ["" if t is None else str(t) for t in titles]
    for index, (feature, value) in enumerate(zip(called, values, strict=True)):
        if isinstance(value, str):  # a table's column of text holds numbers as their digits
            text = value.strip()
            value = values[index] = int(text) if re.fullmatch(r"-?[0-9]{1,9}", text) else text
        if value is None or value == "":
            raise InputError(f'{feature} has no property "class", but others do. Give each one')
        if isinstance(value, str) != isinstance(values[0], str):
            raise InputError(
                f"{feature} has the class {quote(value)}, but {called[0]} has {quote(values[0])}. "
                "Use either numbers or names"
            )
    if isinstance(values[0], str):
        numbers = {text: number for number, text in enumerate(dict.fromkeys(values), 1)}
        return [numbers[value] for value in values], list(map(str, numbers))
    labels = [whole(f"the class of {f}", v, 1) for f, v in zip(called, values, strict=True)]
    highest = limits.NETWORK_CLASSES.check(max(labels))
    if unused := set(range(1, highest)) - set(labels):
        note(f"the classes go up to {highest}, but no feature has class {min(unused)}")
    return labels, []


def to_geojson(problem: Problem) -> dict[str, Any]:
    """A problem's regions as a FeatureCollection, with all that `from_geojson` needs."""
    regions = shapely.orient_polygons(problem.regions)  # as RFC 7946 asks
    if regions[-1].is_empty:
        regions = regions[:-1]
    data: dict[str, Any] = {"type": "FeatureCollection"}
    if problem.name:
        data["name"] = problem.name
    data["classes"] = problem.classes
    if any(problem.class_names):
        data["class_names"] = list(problem.class_names)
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


def from_wkt(text: str, name: str, fit: bool) -> Shapes:
    """The problem in a text with one geometry for each class, each starting on a new line."""
    features: list[Feature] = []
    for line, source in _wkt_entries(text):
        with located(f"line {line}"):
            geometry = _read(shapely.from_wkt, source)
        features.append(Feature(f"line {line}", len(features) + 1, geometry))
    return Shapes.from_features(features, name=name, fit=fit)


def _wkt_entries(text: str) -> Iterator[tuple[int, str]]:
    """Each geometry's first line number and its text, which runs until its brackets close."""
    lines: list[str] = []
    first = depth = 0
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or is_comment(line):
            continue
        if not lines:
            first = number
        lines.append(line)
        for bracket in re.findall(r"[()]", line):
            depth = limits.NESTING.check(depth + (1 if bracket == "(" else -1))
        if depth <= 0:
            yield first, " ".join(lines)
            lines.clear()
    if lines:
        raise InputError(f"line {first}: a bracket is never closed")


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
