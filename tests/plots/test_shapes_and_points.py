"""Pictures of shapes and of free weights, and a user's points over them."""

import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from matplotlib.path import Path
from torch import nn

import geonas
from geonas import FreeBlock, InputError, Network, Shapes, disk_area, plots
from geonas.plots.paths import block_paths, clipped_path
from geonas.plots.style import render

HOUSE = geonas.example_problem("house")
WALL = FreeBlock([0, math.pi / 2, -2.3], [-0.5, -0.6, -0.4])
GROUND = FreeBlock([-math.pi / 2], [0.6])


@pytest.fixture
def network():
    return Network([[WALL], [FreeBlock([1.6, -0.9], [0.1, -0.5])], [GROUND]], HOUSE)


def artist(ax, gid):
    (found,) = [child for child in ax.get_children() if child.get_gid() == gid]
    return found


def area(path):
    """The area inside a path of lines and quadratic curves, by Green's theorem."""
    total = 0.0
    for curve, code in path.iter_bezier(simplify=False) if len(path) else ():
        points = curve.control_points @ (1, 1j)
        total += (points[0].conjugate() * points[-1]).imag / 2
        if code == Path.CURVE3:
            total += ((points[1] - points[0]).conjugate() * (points[2] - points[0])).imag / 3
    return pytest.approx(total, abs=1e-5)


COORDINATES = st.sampled_from([-2, -1, 0, 0.6, 0.8, 1, 2]) | st.floats(-2, 2)


@given(st.lists(st.tuples(COORDINATES, COORDINATES), min_size=3, max_size=7))
def test_any_polygon_is_clipped_to_the_disk(corners):
    shape = shapely.make_valid(shapely.Polygon(corners), method="structure", keep_collapsed=False)
    for region in (shape, shapely.box(-3, -3, 3, 3) - shape):
        path = clipped_path(region)
        assert area(path) == disk_area(region)
        assert np.hypot(*path.vertices.T).max(initial=0) < 1.002  # an arc's control point


def test_free_blocks_are_drawn_as_their_regions():
    everywhere, nowhere = FreeBlock([0], [-9]), FreeBlock([0, math.pi], [0.1, 0.1])
    for block in (WALL, GROUND, everywhere, nowhere, FreeBlock([0, 0], [0, 0])):
        alone = Network([[block]], 2)
        fired = geonas.measure_polygons(alone).confusion[:, 0].sum()
        assert area(block_paths(alone)[0]) == fired


def test_regions_on_shapes(network):
    axes = plots.plot_regions(network, Figure().subplots(1, 3))
    polygons = geonas.measure_polygons(network)
    for index in range(4):
        labelled, decided = (artist(ax, f"class-{index + 1}").get_path() for ax in axes[:2])
        assert area(labelled) == polygons.confusion[index].sum()
        assert area(decided) == polygons.confusion[:, index].sum()
    assert area(artist(axes[2], "errors").get_path()) == math.pi * (1 - polygons.accuracy)
    assert axes[1].get_legend().get_texts()[1].get_text() == "2 roof"


def test_a_comparison_on_shapes(network):
    other = Network([[], [WALL], [GROUND]], HOUSE)
    difference = plots.plot_comparison(network, other, Figure().subplots(1, 3))[2]
    gained, lost, wrong = (
        area(artist(difference, gid).get_path()).expected for gid in ("gained", "lost", "wrong")
    )
    old, new = (geonas.measure_polygons(each).accuracy for each in (network, other))
    assert gained - lost == pytest.approx(math.pi * (new - old), abs=1e-5)
    assert min(gained, lost, wrong) > 0.001


@pytest.mark.parametrize("view", ["regions", "blocks", "network", "confusion"])
def test_names_stay_plain_text_in_every_view(view):
    problem = Shapes([shapely.box(0, 0, 1, 1)], name="$\\x$", class_names=["$\\y$"])
    network = Network([[WALL]], problem)
    network.hidden = nn.Linear(1, 2).double()
    assert render(plots.view_figure(network, view), "png", dpi=20).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "options",
    [
        {"view": "faces"},
        {"view": "wedge"},
        *({"view": view, "rim": True} for view in ("regions", "blocks", "network")),
    ],
)
def test_views_of_faces_refuse_shapes(network, options):
    with pytest.raises(InputError, match="needs the faces of wedges"):
        plots.view_figure(network, **options)


def test_wrong_points_are_ringed(network):
    points, labels = [(0, -0.8), (-0.4, -0.5), (0.9, 0), (0, -3)], [3, 2, 4, 3]
    ax = plots.plot_regions(network, Figure().subplots(1, 3), points=points, labels=labels)[1]
    assert np.array_equal(artist(ax, "points").get_offsets(), points)
    assert artist(ax, "wrong-points").get_xydata().tolist() == [[-0.4, -0.5]]
    texts = [text.get_text() for text in ax.get_legend().get_texts()]
    assert texts == ["4 points, 1 outside the disk", "1 wrong"]
    assert ax.get_ylim()[0] > -1.1


def test_points_move_with_the_magnified_rim(example):
    on_chord = example.problem.chord_distance * np.exp(1j * example.problem.bisector(1))
    points = [(on_chord.real, on_chord.imag)]
    ax = plots.view_figure(example, rim=True, points=points).axes[1]
    assert np.hypot(*artist(ax, "points").get_offsets()[0]) == pytest.approx(0.8)


def test_bad_points_are_refused(example):
    for options, message in [
        ({"labels": [1]}, "labels go with points"),
        ({"points": [(0, 0)], "labels": [1, 2]}, "1 points but 2 labels"),
        ({"points": [(0, 0)], "labels": [0]}, "add 1"),
        ({"points": [(0, 0)], "view": "blocks"}, "points goes with the view regions"),
    ]:
        with pytest.raises(InputError, match=message):
            plots.view_figure(example, **options)


def test_the_commands_on_shapes(cli, network, tmp_path):
    geonas.save_network(network, tmp_path / "house.json")
    (tmp_path / "own.csv").write_text("kind,lon,lat\n3,0,-0.8\n2,-0.4,-0.5\n3,0,-3\n")
    result = cli("evaluate --network house.json --samples 500 --json").json
    assert (result["n"], result["formula"], result["agree"]) == (None, None, True)
    assert result["piece_probes"] == pytest.approx(result["polygons"]["accuracy"], abs=1e-12)
    assert "triangles" not in cli("evaluate --network house.json --samples 500").out

    own = "--network house.json --points own.csv --columns lon,lat,kind"
    counted = cli(f"classify {own} --summary --json").json
    assert (counted["right"], counted["outside"]) == (2, 1)
    assert "1 of 3 points lie outside the disk\nAccuracy" in cli(f"classify {own} --summary").out
    assert cli(f"plot {own} -o own.svg").code == 0
    assert 'id="wrong-points"' in (tmp_path / "own.svg").read_text()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate 1,1,1 --problem far.wkt", "add --fit"),
        ("evaluate 1,1,1 --problem far.wkt --fit", "geonas search --problem"),
        ("evaluate 1,1,1 -r 2 --fit", "--fit goes with --problem"),
        ("evaluate 1,1,1 -r 2 --placement inherited", "--placement inherited --save FILE"),
        ("classify 1,1,1 -r 2 --point 0,0 --columns 1,2", "--columns goes with --points"),
        ("front --problem far.wkt --fit", "needs Lemma 3.2"),
    ],
)
def test_the_commands_say_what_to_do_instead(cli, tmp_path, command, message):
    (tmp_path / "far.wkt").write_text(shapely.box(10, 50, 11, 51).wkt)
    outcome = cli(command)
    assert outcome.code == 2 and message in " ".join(outcome.err.split())
