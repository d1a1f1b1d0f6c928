import html
import json
import math
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
import shapely
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.path import Path
from PIL import Image

import geonas
from geonas import Algorithm, Mcc, Problem, build_network, plots
from geonas.plots.paths import block_paths, wedge_numbers
from geonas.plots.style import ALERT, class_colour, render
from geonas.problem.front import pareto_front

VIEWS = ["regions", "blocks", "network", "faces", "landscape", "confusion"]


def artist(ax, gid):
    (found,) = [child for child in ax.get_children() if child.get_gid() == gid]
    return found


def area(path):
    """The area inside a path of lines and quadratic curves, by Green's theorem."""
    total = 0.0
    for curve, code in path.iter_bezier(simplify=False):
        points = curve.control_points @ (1, 1j)
        total += (points[0].conjugate() * points[-1]).imag / 2
        if code == Path.CURVE3:
            total += ((points[1] - points[0]).conjugate() * (points[2] - points[0])).imag / 3
    return total


def test_regions_are_drawn_with_true_arcs(example):
    axes = Figure().subplots(1, 3)
    assert plots.plot_regions(example, axes) == list(axes)
    polygons = geonas.measure_polygons(example)
    for label in (1, 2, 3):
        patch = artist(axes[1], f"class-{label}")
        assert to_hex(patch.get_facecolor()) == class_colour(label)
        assert area(patch.get_path()) == pytest.approx(
            polygons.confusion[:, label - 1].sum(), abs=1e-8
        )
        assert area(artist(axes[0], f"class-{label}").get_path()) == pytest.approx(math.pi / 3)
    errors = artist(axes[2], "errors")
    assert errors.get_hatch() and area(errors.get_path()) / math.pi == pytest.approx(
        1 - polygons.accuracy
    )
    assert [text.get_text() for text in axes[0].texts] == [str(k) for k in range(1, 13)]


@pytest.mark.parametrize("angle", [0.0, 0.1, 3.0])
def test_blocks_are_drawn_as_their_shapes(angle):
    network = geonas.Network([[geonas.Block(kind, angle) for kind in "ABC"]], 2)
    segment, triangle = network.problem.segment_area, network.problem.triangle_area
    paths = block_paths(network)
    assert list(map(area, paths)) == pytest.approx(
        [segment, segment + triangle, triangle], abs=1e-6
    )
    assert paths[0].contains_point((0.96 * math.cos(angle), 0.96 * math.sin(angle)))
    texts = [text.get_text() for text in plots.plot_blocks(network, Figure().subplots()).texts]
    assert f"φ₃ = {180 + math.degrees(angle):.5g}°,  b₃ = -0.92388" in texts


def test_one_wrong_segment_shows_at_the_papers_largest_size():
    network = build_network([(9, 10, 10)] + [(10, 10, 10)] * 22, 10)
    ax = plots.plot_faces(network, Figure().subplots())
    wrong = artist(ax, "wrong-segments").get_path()
    assert not len(artist(ax, "wrong-triangles").get_path())
    triangle = artist(ax, "triangles").get_paths()[0]
    assert abs(area(wrong)) == pytest.approx(abs(area(triangle)), rel=0.02)
    zoom = plots.plot_wedge(network, Figure().subplots())
    assert "wedge 480" in zoom.get_title()
    assert area(artist(zoom, "errors").get_path()) == pytest.approx(4 / 3, rel=1e-3)


def test_the_diagram_traces_a_point(example):
    ax = plots.plot_network(example, Figure().subplots(), point=(-0.96, -0.25))
    texts = {text.get_text() for text in ax.texts}
    assert {"cell 1 = 1", "cell 2 = 1", "1.4", "1.5", "class 2\np = 0.43"} <= texts
    trace = example.trace((-0.96, -0.25))
    firing = sum(int(bits.sum()) for cell in trace.neurons + trace.blocks for bits in cell.values())
    assert (artist(ax, "lit").get_path().codes == Path.MOVETO).sum() == firing + 2 + 1


def test_the_diagram_fills_each_neurons_region():
    network = geonas.Network([[geonas.Block("B", 1.0)]], 2)
    ax = plots.plot_network(network, Figure().subplots())
    filled = [p for p in ax.patches if to_hex(p.get_facecolor()) == class_colour(1)]
    half_disks, sectors, labels = 2 * 0.2**2 / 2, (0.42**2 + 2 * 0.62**2) / 8, 0.85**2 / 2
    total = sum(area(patch.get_path()) for patch in filled)
    assert total == pytest.approx(math.pi * (half_disks + sectors + labels), rel=1e-5)


def test_the_landscape_hatches_epsilon():
    for cell, expected in ((2, {(b, c) for b in range(3, 7) for c in (0, 1)}), (1, set())):
        left, _ = plots.plot_landscape("0,3,0;1,3,0", 2, Figure().subplots(1, 2), cell=cell)
        squares = artist(left, "epsilon").get_paths()
        assert {tuple(path.vertices[:4].mean(0)) for path in squares} == expected
        assert left.images[0].get_array()[0, 3] == pytest.approx(0.825822, abs=1e-6)


def test_the_comparison_marks_what_was_gained():
    paper, best = (build_network("2,2,4;2,2,2;0,4,2", 2, name) for name in ("paper", "best"))
    difference = plots.plot_comparison(paper, best, Figure().subplots(1, 3))[2]
    gained = area(artist(difference, "gained").get_path())
    assert gained == pytest.approx(2 * paper.problem.segment_area, abs=1e-8)
    assert not len(artist(difference, "lost").get_path())


@pytest.mark.parametrize(
    ("view", "classes", "r", "rim"),
    [(view, *size, False) for view in VIEWS for size in [(2, 2), (3, 2), (8, 3), (24, 10)]]
    + [("regions", 30, 2, True), ("regions", 2, 2500, True), ("network", 2, 2, True)],
)
def test_no_text_overlaps_or_is_clipped(view, classes, r, rim):
    network = build_network(np.random.default_rng(classes).integers(0, r + 2, (classes - 1, 3)), r)
    point = (0.5, 0.5) if view == "network" else None
    figure = plots.view_figure(network, view, point=point, rim=rim)
    FigureCanvasAgg(figure).draw()
    items = []
    for ax in figure.axes:
        items += [*ax.texts, ax.title, ax.get_legend()] + [
            ax.xaxis.label,
            ax.yaxis.label,
        ] * ax.axison
    extents = [item.get_window_extent() for item in items if item is not None]
    boxes = [shapely.box(*box.extents) for box in extents if box.width and box.height]
    assert shapely.contains(shapely.box(*figure.bbox.extents), boxes).all()
    one, other = shapely.STRtree(boxes).query(boxes, "intersects")
    assert (one == other).all()


def test_24_classes_have_distinct_colours_and_none_has_that_of_mistakes():
    colours = [to_rgb(class_colour(label)) for label in range(1, 25)]
    assert min(math.dist(*pair) for pair in combinations(colours, 2)) > 0.1
    assert min(math.dist(colour, to_rgb(ALERT)) for colour in colours) > 0.25


def test_past_24_classes_no_colour_repeats_and_the_legend_goes_on():
    colours = [to_rgb(class_colour(label)) for label in range(1, 241)]
    assert len(set(colours)) == 240 and min(map(math.dist, colours, colours[1:])) > 0.1
    axes = plots.plot_regions(build_network([(1, 1, 1)] * 29, 2), Figure().subplots(1, 3))
    (bar,) = axes[1].child_axes
    assert np.allclose(bar.images[0].get_array()[0], colours[:30])
    assert "more than 24" in bar.get_xlabel()


def test_every_view_takes_a_problem_or_says_why_not(cli, root, tmp_path):
    name = r"$\nonsense$ <b>"
    labels = json.loads((root / "examples" / "irregular.json").read_text())
    (tmp_path / "p.json").write_text(json.dumps(labels | {"name": name}))
    plot = "plot '0,0,1;0,3,0' --problem p.json -o out.svg --view"
    for view in ("regions --rim", "blocks --rim", "network --rim", "faces", "confusion"):
        assert cli(f"{plot} {view}").code == 0
        assert html.escape(name) in (tmp_path / "out.svg").read_text(encoding="utf-8")
    assert cli(f"{plot} regions --compare best").code == 0
    gain = Problem(labels["triangles"], labels["segments"]).segment_area / math.pi
    assert f"Difference: +{gain:.2g}" in (tmp_path / "out.svg").read_text(encoding="utf-8")
    refused = cli(f"{plot} landscape")
    assert refused.code == 2 and "needs Lemma 3.2" in refused.err and "regions" in refused.err
    assert "rim goes with the view regions" in cli(f"{plot} faces --rim").err


@pytest.mark.parametrize("n", [8, 29, 116, 480, 4001])
def test_wedge_numbers_go_all_round_for_any_n(n):
    numbers = [k for k, _ in wedge_numbers(Problem([1] * n, [2] * n))]
    gaps = np.diff([*numbers, n + 1])
    assert 8 <= len(numbers) <= 24 and gaps[0] == gaps.min() and gaps.max() < 2 * gaps[0]


@pytest.mark.parametrize(
    ("kind", "magic"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_a_picture_is_reproducible(example, kind, magic):
    first, second = (render(plots.view_figure(example, "confusion"), kind) for _ in range(2))
    assert first == second and first.startswith(magic)


def test_a_network_shows_itself_in_a_notebook(example):
    assert example._repr_png_().startswith(b"\x89PNG")


def test_an_animation_has_a_frame_for_each_improvement(tmp_path):
    result = geonas.evolve(Mcc(3, 2), seed=1)
    plots.animate_search(Mcc(3, 2), Algorithm(), result, tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as image:
        assert image.n_frames == len(result.history) > 2


def test_charts_plot_the_reports_numbers(tmp_path):
    algorithm = Algorithm(evaluator="formula")
    result = geonas.sweep([Mcc(2, 2), Mcc(3, 2)], algorithm, tmp_path / "r", runs=50, seed=1)
    measured, exact = plots.plot_scaling(result.settings, Figure().subplots(), exact=True).lines
    assert measured.get_xydata().tolist() == [[s.classes, s.mean] for s in result.settings]
    assert exact.get_ydata() == pytest.approx([8.5291, 24.1314], abs=1e-4)
    large = geonas.sweep(Mcc(2, 61), algorithm, tmp_path / "r", runs=2)
    beyond_exact = plots.plot_scaling(large, Figure().subplots(), exact=True)
    assert len(beyond_exact.lines) == 1
    plots.save_figure(beyond_exact, tmp_path / "axes.svg")
    x, y = plots.plot_ecdf(result, Figure().subplots()).lines[0].get_data()
    assert np.diff(x) @ (1 - np.array(y[:-1])) == pytest.approx(result.settings[1].mean)


def test_an_archive_is_drawn_against_the_exact_front():
    front = pareto_front(Mcc(3, 2))
    archive = [SimpleNamespace(size=13, accuracy=1.0), SimpleNamespace(size=2, accuracy=0.4)]
    plain, errors = plots.front_figure(front, archive=iter(archive)).axes
    exact = [[point.size, point.accuracy] for point in front.points]
    assert artist(plain, "front").get_xydata().tolist() == exact
    assert artist(errors, "archive").get_xydata().tolist() == [[2, 0.6], [13, 0]]
    assert errors.get_ylim()[0] < 0 and plain.get_xlabel() == "blocks"
    alone = plots.plot_front(None, Figure().subplots(), archive=archive, size="neurons")
    assert [line.get_gid() for line in alone.lines] == ["archive"]
    assert alone.get_xlabel() == "neurons"
    with pytest.raises(geonas.InputError, match="nothing to draw"):
        plots.front_figure(None)
