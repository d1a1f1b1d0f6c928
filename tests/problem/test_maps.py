"""Maps as they are published: mending, projecting, classes, and points in the file's units."""

import csv
import io
import json
import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely import Polygon, box

import geonas
from geonas import FreeBlock, InputError, Network, Note, Shapes, disk_area
from geonas.base.limits import FACELESS_CLASSES
from geonas.base.notes import collected_notes
from geonas.problem.file import parse_problem, problem_data, problem_from

pytestmark = pytest.mark.filterwarnings("error::geonas.Note")

BOXES = [box(x, 0, x + 0.2, 0.2) for x in (0, 0.2, 0.4)]
MIDDLES = [(0.1, 0.1), (0.3, 0.1), (0.5, 0.1)]


def geojson(shapes, properties=None, **members):
    features = [
        {"type": "Feature", "properties": fields, "geometry": shape and shape.__geo_interface__}
        for shape, fields in zip(shapes, properties or [{}] * len(shapes), strict=True)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features, **members})


def classes_at(problem, points):
    return problem.labels_at(problem.transform.to_disk(points)).tolist()


def test_a_spike_is_mended_in_one_note():
    with pytest.warns(Note, match="mended 1 invalid polygon, which changed under") as notes:
        problem = parse_problem("POLYGON((0 0,4 0,4 2,6 2,4 2,4 4,0 4,0 0))", fit=True)
    assert problem.regions[0].area == pytest.approx(2) and len(notes) == len(problem.notes) == 1


def test_an_overlap_goes_to_the_lower_class_but_an_enclave_stays():
    shapes = [box(0, 0, 1.0001, 1), box(1, 0, 2, 1), box(0.5, 0.5, 0.55, 0.55)]
    with pytest.warns(Note, match="mended 2 overlaps, which changed 0.13% of the area"):
        problem = Shapes(shapes, fit=True)
    assert classes_at(problem, [(1.00005, 0.5), (1.0002, 0.5), (0.52, 0.52)]) == [1, 2, 3]


def wiggly(vertices):
    turn = np.linspace(0, math.tau, vertices, endpoint=False)
    radius = 5 + np.sin(40 * turn) / 9
    land = Polygon(np.column_stack([radius * np.cos(turn), radius * np.sin(turn)]))
    return [land, box(-6, -6, 6, 6) - land]


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ([box(10, 50, 12, 52), box(11, 50, 13, 52)], r"overlap near \(11.5, 5[01]"),
        ([box(10, 50, 12, 52)] * 2, "overlap near"),
        ([Polygon([(10, 50), (12, 52), (12, 50), (10, 52)])], r"intersection at \(11 51\)"),
        (wiggly(26_000), "52,004 is over the limit"),
    ],
)
def test_the_advice_of_a_refusal_leads_to_a_problem(shapes, message):
    text = geojson(shapes)
    with pytest.raises(InputError, match=f"{message}.* add --mend"):
        parse_problem(text, fit=True)
    with pytest.warns(Note, match="which changed"):
        problem = parse_problem(text, fit=True, mend=True)
    assert problem.classes == len(shapes) + 1
    assert problem_from(problem_data(problem)) == problem


@given(
    st.lists(
        st.lists(st.tuples(*[st.integers(0, 6)] * 2), min_size=3, max_size=6),
        min_size=1,
        max_size=3,
    )
)
def test_mending_leaves_valid_regions_apart_and_loses_no_land(rings):
    shapes = [*map(Polygon, rings), box(7, 0, 8, 1)]
    with collected_notes():
        problem = Shapes(shapes, fit=True, mend=True)
    land = shapely.union_all(shapely.make_valid(shapes, method="structure", keep_collapsed=False))
    assert all(shapely.is_valid(problem.regions))
    area = shapely.area(problem.regions).sum() * math.prod(problem.transform.scale)
    assert area == pytest.approx(land.area)


@given(st.floats(-170, 100), st.floats(-89, 0), st.floats(0.01, 60), st.floats(0.01, 40))
def test_areas_are_shares_of_the_sphere(west, south, width, height):
    parallels = [south, south + height, south + 2 * height]
    bands = [box(west, parallels[k], west + width, parallels[k + 1]) for k in (0, 1)]
    problem = parse_problem(geojson(bands), fit=True)
    zones = np.diff(np.sin(np.radians(parallels))) * math.radians(width)  # by Archimedes
    areas = np.array([disk_area(region) for region in problem.regions[:2]])
    assert areas * math.prod(problem.transform.scale) == pytest.approx(zones, rel=1e-6)
    middles = [band.centroid.coords[0] for band in bands]
    assert classes_at(problem, middles) == [1, 2]
    assert np.allclose(problem.transform.from_disk(problem.transform.to_disk(middles)), middles)


def test_an_island_that_is_cut_at_180_degrees_joins():
    halves = shapely.MultiPolygon([box(178, -18, 180, -16), box(-180, -18, -179, -16)])
    problem = parse_problem(geojson([halves]), fit=True)
    (island,) = problem.regions[0].geoms
    left, bottom, right, top = island.bounds
    assert (right - left) / (top - bottom) == pytest.approx(1.5 * math.cos(0.2967), rel=1e-3)
    assert classes_at(problem, [(179, -17), (-179.5, -17), (180.5, -17), (0, -17)]) == [1, 1, 1, 0]
    assert "projected" in problem.notes[0]


def test_the_whole_world_keeps_its_edges():
    problem = parse_problem(geojson([box(-180, -90, 180.0001, -60), box(-9, 0, 9, 9)]), fit=True)
    assert classes_at(problem, [(-179, -70), (179, -70), (0, 5), (90, 5)]) == [1, 1, 2, 3]
    with pytest.raises(InputError, match=r"latitude 120\. .* longitude and then"):
        problem.transform.to_disk([30, 120])


def test_what_is_not_projected():
    square = [box(10, 50, 12, 52)]
    planar = Shapes(square, fit=True)

    def crs(name):
        return geojson(square, crs={"type": "name", "properties": {"name": name}})

    assert parse_problem(geojson(square), fit=True, planar=True) == planar
    assert parse_problem(crs("urn:ogc:def:crs:EPSG::25832"), fit=True) == planar
    for name in ("urn:ogc:def:crs:OGC:1.3:CRS84", "EPSG:4326", "urn:ogc:def:crs:EPSG::4269"):
        assert parse_problem(crs(name), fit=True).transform.meridian == 11
    with pytest.warns(Note, match="too large for degrees"):
        assert (
            parse_problem(geojson([box(5e5, 4e6, 6e5, 5e6)]), fit=True).transform.meridian is None
        )


def test_points_follow_the_fit_through_the_network_file(cli, tmp_path):
    rows = [{"name": "west"}, {"name": "east"}]
    problem = parse_problem(geojson([box(10, 50, 11, 52), box(11, 50, 12, 52)], rows), fit=True)
    network = Network([[FreeBlock([math.pi], [0])], [FreeBlock([0], [0])]], problem)
    geonas.save_network(network, tmp_path / "n.json")
    (tmp_path / "p.csv").write_text("x,y,label\n10.2,51,west\n10.9,50.1,1\n11.8,51,east\n11.2,51,1")
    result = cli("classify --network n.json --points p.csv --json").json
    assert [(p["x"], p["label"]) for p in result["points"]][1:3] == [(10.9, 1), (11.8, 2)]
    assert (result["accuracy"], result["outside"]) == (0.75, 0)
    assert cli("classify --network n.json --points p.csv --summary --json").json["right"] == 3
    assert cli("plot --network n.json --points p.csv -o p.svg").code == 0
    assert "<!-- 1 wrong -->" in (tmp_path / "p.svg").read_text()
    with pytest.warns(Note, match="1 of 1 points lie outside the disk"):
        geonas.classify(network, [(0.5, 0.5)], ["west"])


def test_the_stored_formats_keep_the_transform(root):
    problem = geonas.load_problem(root / "tests" / "data" / "problem-3.geojson")
    network = geonas.load_network(root / "tests" / "data" / "network-4.json")
    assert network.problem == problem and network.problem.transform == problem.transform
    assert problem.class_names == ("112", "311", "")
    traced = geonas.classify(network, [(179, -17), (-179.5, -17)], [112, 311])
    assert traced.accuracy == 1 and [point.label for point in traced] == [1, 2]
    with pytest.raises(InputError, match="point 1 is '1', which none has"):
        geonas.classify(network, [(179, -17)], [1])


def table(header, rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue()


WKTS = [shape.wkt for shape in BOXES]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(f"SRID=4326;{wkt}" for wkt in WKTS),
        "\n".join(f'"{wkt}"' for wkt in WKTS),
        "\n".join(wkt.replace(" (", "\n(") for wkt in WKTS),
        "\n".join(["geometry", *WKTS]),
        "\n".join(f"{wkt},{k}" for k, wkt in enumerate(WKTS)),
        table(["WKT", "name"], [(wkt, "West Point (NY), US") for wkt in WKTS]),
        table(["", "geometry"], enumerate(WKTS), delimiter=";"),
        table(["Class", "geom", "centre"], [(k, w, "POINT (0 0)") for k, w in enumerate(WKTS)]),
    ],
)
def test_what_gis_tools_export(text):
    assert parse_problem(text) == Shapes(BOXES)


def test_a_row_without_a_geometry_is_skipped_by_its_line():
    text = table(["id", "wkt"], [(1, ""), (2, WKTS[0].replace(", ", ",\n")), (3, "POINT (0 0)")])
    with pytest.warns(Note, match="line 2 has no geometry, and 1 more"):
        assert parse_problem(text) == Shapes(BOXES[:1])
    with pytest.warns(Note, match="line 7 holds a Point"):
        parse_problem(text.replace("1,\r\n", ""))


def test_rfc_7946():
    shapes = [BOXES[0], None, shapely.LineString([(0, 0), (1, 1)]), BOXES[1]]
    properties = [{"NAME": "A", "name": "a"}, None, {}, {"NAME": "B"}]
    members = {"format": "GeoJSON", "classes": 5, "class_names": ["x"], "cells": 7, "NAME": 1}
    text = geojson(shapes, properties, name="two", **members).replace("0.2]", "0.2, 7, 8]")
    with pytest.warns(Note, match="skipped: feature 2 has no geometry, and 1 more"):
        problem = parse_problem(text)
    assert (problem, problem.name) == (Shapes(BOXES[:2]), "two")
    assert problem.class_names == ("a", "B", "")


@pytest.mark.parametrize(
    ("values", "labels", "names"),
    [
        ([1, 0, 1], [2, 1, 2], ("0", "1", "")),
        ([True, False, True], [2, 1, 2], ("false", "true", "")),
        ([512, 112, "311"], [3, 1, 2], ("112", "311", "512", "")),
        (["2.0", "1.0", 2], [2, 1, 2], ("", "", "")),
        (["10", "09", "10"], [2, 1, 2], ("09", "10", "")),
        (["2a", 1, "2a"], [1, 2, 1], ("2a", "1", "")),
    ],
)
def test_codes_are_that_many_classes(values, labels, names):
    text = geojson(BOXES, [{"use": value, "class": "road"} for value in values])
    problem = parse_problem(text, class_property="use")
    assert (classes_at(problem, MIDDLES), problem.class_names) == (labels, names)
    with pytest.raises(InputError, match=r"'kind'\. The properties are: use, class"):
        parse_problem(text, class_property="kind")


def test_too_many_classes_are_refused_with_a_way_out():
    count = FACELESS_CLASSES.most
    strips = [box(k, 0, k + 1, 1) for k in range(count)]
    text = geojson(strips, [{"county": k // 100} for k in range(count)])
    with pytest.raises(InputError, match=r"over the limit .* --class-property one of county"):
        parse_problem(text, fit=True, planar=True)
    assert parse_problem(text, fit=True, planar=True, class_property="county").classes == 6
