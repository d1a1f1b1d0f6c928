"""Problems of shapes: their classes, their identity, their files and their refusals."""

import json
import math
import pickle

import numpy as np
import pytest
import shapely
from shapely import Polygon, box

import geonas
from geonas import InputError, Mcc, Note, Shapes
from geonas.base.limits import VERTICES
from geonas.problem.file import parse_problem, problem_data, problem_from
from geonas.problem.mcc import check_problem, need_faces

SQUARE = box(-0.5, -0.5, 0.5, 0.5)
LEFT, RIGHT = box(-1, -1, 0, 1), box(0, -1, 1, 1)
BOW_TIE = Polygon([(0, 0), (0.5, 0.5), (0.5, 0), (0, 0.5)])


def geojson(*features):
    entries = [
        {"type": "Feature", "properties": properties, "geometry": shape.__geo_interface__}
        for shape, properties in features
    ]
    return json.dumps({"type": "FeatureCollection", "features": entries})


def test_the_rest_of_the_disk_is_a_class_unless_the_regions_cover_it():
    assert Shapes([SQUARE]).classes == 2
    assert Shapes([LEFT, RIGHT]).classes == 2
    assert Shapes([LEFT, box(0, -1, 1, 0.99)]).classes == 3
    assert Shapes([LEFT, RIGHT], classes=4).classes == 4
    with pytest.warns(Note, match="gaps .* go to class 2"):
        assert Shapes([LEFT, box(1e-8, -1, 1, 1)]).classes == 2


def test_labels_follow_holes_parts_and_the_rim():
    frame = SQUARE - box(-0.2, -0.2, 0.2, 0.2)
    problem = Shapes([frame, box(-0.1, -0.1, 0.1, 0.1) | box(0.5, -1, 1, 1)])
    points = [[0.3, 0], [0, 0], [0.15, 0], [0.9, 0], [0.9, 0.9], [0.5, 0], [math.nan, 0]]
    assert problem.labels_at(points).tolist() == [1, 2, 3, 2, 0, 1, 0]
    assert problem.labels_at([0.3, 0]) == 1


def test_identity_ignores_winding_start_height_and_names():
    corners = [(0.5, 0.5, 7), (0.5, -0.5, 8), (-0.5, -0.5, 9), (-0.5, 0.5, 0)]
    same = Shapes([Polygon(corners)], name="other", class_names=["in"])
    assert len({same, Shapes([SQUARE]), pickle.loads(pickle.dumps(same))}) == 1
    assert same != Shapes([box(-0.5, -0.5, 0.5, 0.5 + 1e-15)])
    assert Shapes(same.regions) == same
    assert same.digest == "d1cdbf313e3c4953"  # result files hold it


def test_a_sliver_of_overlap_goes_to_the_lower_class():
    with pytest.warns(Note, match="mended 1 overlap, which changed under 0.01%"):
        problem = Shapes([LEFT, Polygon([(-1e-7, -1), (1, -1), (1, 0.5), (-3e-7, 0.5)])])
    assert (problem.regions[0] & problem.regions[1]).area < 1e-15
    assert problem_from(problem_data(problem)) == problem


def test_what_was_taken_once_is_taken_again(tmp_path):
    far_corner = Polygon([(0.3, 0.1), (2.1, 0.1), (0.3, 2.3)])  # alone, it is mostly outside
    problem = Shapes([far_corner, box(-1, -1, 1, 1) - far_corner])
    geonas.save_problem(problem, tmp_path / "first-class-only.wkt")
    assert geonas.load_problem(tmp_path / "first-class-only.wkt") == problem


def test_parts_of_one_class_may_touch_and_overlap():
    parts = [box(0, 0, 0.2, 0.2), box(0.2, 0, 0.4, 0.2), box(0.3, 0, 0.5, 0.2)]
    assert Shapes([shapely.MultiPolygon(parts)]).regions[0].area == pytest.approx(0.1)


def test_fit_makes_the_smallest_enclosing_circle_the_disk():
    obtuse = Polygon([(500_000, 4e6), (500_008, 4e6), (500_003, 4e6 + 1)])
    corners = shapely.get_coordinates(Shapes([obtuse], fit=True).regions[0])[:3]
    assert np.allclose(corners, [(-1, 0), (-0.25, 0.25), (1, 0)], rtol=0, atol=1e-14)


@pytest.mark.parametrize("problem", [Mcc(3, 2), geonas.Problem([1] * 8, [1, 3] * 4)], ids=str)
def test_a_labelling_has_regions_too(problem):
    shapes = Shapes(problem.regions)
    points = np.random.default_rng(0).uniform(-1, 1, (20_000, 2))
    assert shapes.classes == problem.classes
    assert np.array_equal(shapes.labels_at(points), problem.labels_at(points))


@pytest.mark.parametrize("suffix", [".json", ".geojson", ".wkt"])
def test_files_keep_every_digit(tmp_path, suffix):
    ring = shapely.Point(0.1, 1e-20).buffer(0.7, 3) - box(0, 0, 0.1, 1 / 3)
    regions = [ring, Polygon(), box(-0.9, -0.1, -0.8, 0.1)]
    problem = Shapes(regions, name="ring", class_names=["a", "", "ç"])
    geonas.save_problem(problem, tmp_path / f"ring{suffix}")
    loaded = geonas.load_problem(tmp_path / f"ring{suffix}")
    assert (loaded, loaded.name, loaded.classes) == (problem, "ring", 4)
    assert suffix == ".wkt" or loaded.class_names == ("a", "", "ç", "")


@pytest.mark.parametrize(
    ("properties", "labels", "names"),
    [
        ([{"class": 2}, {"class": 1}, {"Class": 2.0}], [2, 1, 2], ("", "", "")),
        ([{"class": "2"}, {"class": "1"}, {"class": 2}], [2, 1, 2], ("", "", "")),
        ([{"class": "sea"}, {"class": "ice"}, {"class": "sea"}], [1, 2, 1], ("sea", "ice", "")),
        ([{"name": "x"}, None, {"name": "z"}], [1, 2, 3], ("x", "", "z", "")),
    ],
)
def test_geojson_classes(properties, labels, names):
    boxes = [box(x, 0, x + 0.2, 0.2) for x in (0, 0.2, 0.4)]
    problem = parse_problem(geojson(*zip(boxes, properties, strict=True)).encode("utf-16"))
    assert problem.labels_at([[0.1, 0.1], [0.3, 0.1], [0.5, 0.1]]).tolist() == labels
    assert problem.class_names == names


@pytest.mark.parametrize(
    "text",
    [
        SQUARE.wkt,
        "# a square\n\n" + SQUARE.wkt.lower().replace(", ", ",\n  "),
        shapely.force_3d(SQUARE, 5).wkt,
        shapely.GeometryCollection([SQUARE]).wkt,
        shapely.to_geojson(shapely.force_3d(SQUARE.reverse(), 5)),
        json.dumps({"type": "Feature", "geometry": SQUARE.__geo_interface__}),
    ],
)
def test_spellings_of_a_square(text):
    assert parse_problem(text) == Shapes([SQUARE])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            geojson((BOW_TIE, {"name": "tie"})),
            r"feature 1 \('tie'\) .* Self-intersection at \(0.25",
        ),
        (geojson((SQUARE, {}), (LEFT, {})), "feature 1 and feature 2 .* overlap near .* 19.45%"),
        (geojson((shapely.Point(0, 0), {})), "one polygon, but feature 1 holds a Point"),
        (geojson((SQUARE, {}), (box(5, 40, 9, 45), {})), "mostly outside .* feature 2 .* --fit"),
        (geojson((SQUARE, {}), (box(0.9, 0.9, 1, 1), {})), "feature 2 has no area inside"),
        (geojson((LEFT, {"class": 1}), (RIGHT, {})), 'feature 2 has no property "class"'),
        (geojson((LEFT, {"class": [1]})), "feature 1: a label must be a name or a number"),
        (geojson(), "at least one polygon"),
        ('{"type": "Feature", "geometry": null}', "feature 1 has no geometry"),
        ('{"type": "Polygon", "coordinates": [[0, 1]]}', "feature 1: .* finite numbers"),
        ('{"type": "Topology"}', "TopoJSON"),
        (f"POLYGN ((0 0, 1 0, 1 1, 0 0))\n{SQUARE.wkt}", "line 1: cannot read"),
        (f"{SQUARE.wkt}\n\nPOLYGN ((0 0, 1 0, 1 1, 0 0))", "line 3: "),
        (f'class,wkt\noak,lost\nelm,"{SQUARE.wkt}"', "line 2: cannot read"),
        (f"{SQUARE.wkt},a,b", "needs a header"),
        (f"{LEFT.wkt} {RIGHT.wkt}", "line 1: cannot read"),
        ("POLYGON ((0 0, 1 0, 1 1, 0 1))", "line 1: .* must end on the point"),
        ("POLYGON ((0 0, 1 0, 1 nan, 0 0))", "line 1 has a coordinate that is NaN"),
        ("POLYGON ((0 0, 1 0, 1 1, 0 0)", "line 1: a bracket is never closed"),
        ("CURVEPOLYGON (CIRCULARSTRING (0 0, 1 0, 0 0))", "line 1: it has curved borders"),
        ("GEOMETRYCOLLECTION (" * 99, "levels of brackets"),
        ("POLYGON EMPTY", "every geometry is empty"),
        (box(-1, -1, 1, 1).wkt, "needs two"),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_shapes_are_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_problem(text)


def test_the_limit_on_vertices_is_exact():
    quarter = VERTICES.most // 4
    disk = shapely.Point(0, 0).buffer(0.5, quarter)
    assert "50,000 vertices" in str(Shapes([disk]))
    with pytest.raises(InputError, match=r"50,004 is over .* add --mend"):
        Shapes([box(0.6, 0, 0.7, 0.1), disk])


def test_what_needs_faces_says_so(tmp_path):
    problem = Shapes([SQUARE], name="square")
    for ask in (
        lambda: problem.theta,
        lambda: problem.optimum,
        lambda: problem.face_labels,
        lambda: problem.faces_at([0, 0]),
        lambda: need_faces(problem, "this", "Do that"),
        lambda: geonas.build_network("1,1,1", problem),
        lambda: geonas.save_problem(problem, tmp_path / "square.csv"),
    ):
        with pytest.raises(InputError, match=r"needs the faces .* square .* is made of shapes"):
            ask()
    with pytest.raises(InputError, match=r"needs Lemma 3\.2"):
        geonas.lemma("1,1,1", problem)
    with pytest.raises(InputError, match="--fit goes with shapes"):
        parse_problem(json.dumps(problem_data(Mcc(2, 2))), fit=True)


def test_a_subclass_may_only_supply_regions():
    class Square(Shapes):
        def __init__(self):
            super().__init__([SQUARE])

    class Relabelled(Square):
        def labels_at(self, points):
            return 1

    assert check_problem(Square()) == Shapes([SQUARE])
    with pytest.raises(InputError, match="cannot honour"):
        check_problem(Relabelled())
