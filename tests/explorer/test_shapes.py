"""Problems of shapes, and searches with free weights: choosing, drawing, opening and playing."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from playwright.sync_api import expect

import geonas

TRIANGLE = [(-0.6, -0.4), (0.7, -0.3), (0.0, 0.7)]
SQUARE = [(0.0, 0.0), (0.5, 0.0), (0.5, 0.5), (0.0, 0.5)]
ASIDE = [(0.2, -0.5), (0.7, -0.5), (0.3, -0.8)]  # clear of the other two
BOW_TIE = [(-0.5, -0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, 0.5)]
SHORT = 60  # generations, which need no compiling

pytestmark = pytest.mark.slow


def evolved(problem, generations=SHORT, **settings):
    algorithm = geonas.Algorithm(placement="free", max_generations=generations, **settings)
    return geonas.evolve(problem, algorithm, seed=1, loop="plain")


def click_corners(app, corners):
    for corner in corners:
        app.page.mouse.click(*app.pixel(corner))


def draw(app, corners):
    click_corners(app, [*corners, corners[0]])
    app.settle()


def drag_corner(app, *path):
    app.page.mouse.move(*app.pixel(path[0]))
    app.page.mouse.down()
    for point in path[1:]:
        app.page.mouse.move(*app.pixel(point), steps=2)
        app.settle()
    app.page.mouse.up()


def regions(app):
    """Those of the downloaded problem, without the background."""
    return geonas.load_problem(app.download("problem")).regions[:-1]


def assert_region(region, expected):
    """Equal up to a pixel or so along the outline."""
    assert (region ^ expected).area < 0.01 * expected.length


def test_an_example_plays_to_the_commands_network_which_the_link_and_the_file_keep(app):
    house = geonas.example_problem("house")
    result = evolved(house, train_steps=5, max_blocks=12, selection="aging:2", parents=3)
    app["preset"].select_option("house")
    expect(app["class-names"]).to_contain_text("class 2, roof")
    app["selection"].select_option("aging")
    numbers = {"train_steps": 5, "max_blocks": 12, "parents": 3, "max_generations": SHORT}
    for name, value in numbers.items():
        app[name].fill(str(value))
    app["speed"].select_option("fastest")
    app["play"].click()
    expect(app["progress"]).to_have_text(f"Generation {SHORT}: the budget is spent")
    expect(app["members"].locator("circle")).to_have_count(3)
    app.shows(result.accuracy)
    assert app.address["example"] == "house"
    app.reopen()
    path = app.download("network")
    network = geonas.load_network(path)
    assert (network.problem, network.free_blocks) == (house, result.network.free_blocks)
    assert geonas.load_problem(app.download("problem")) == house
    assert "class 2, roof" in "".join(ElementTree.parse(app.download("svg")).getroot().itertext())

    app.open("#opening")
    app["file"].set_input_files(path)
    app.shows(result.accuracy)
    app["undo"].click()
    app.shows("0.825821610")


def test_the_picture_and_the_trace_of_shapes_agree_with_the_forward_pass(app):
    app.open(f"#example=house&max_generations={SHORT}&step=999")
    network = app.network()
    points = np.random.default_rng(1).uniform(-1, 1, (1500, 2))
    points = points[np.hypot(*points.T) < 0.999]
    predicted = network.trace(points).predicted.numpy()
    labels = network.problem.labels_at(points)
    classes_drawn = """(paths, points) => points.map(([x, y]) => {
      const place = new DOMPoint(108 * x, -108 * y);
      return Number(paths.find((path) => path.isPointInFill(place))?.dataset.class ?? 0);
    })"""

    def share_unlike(group, expected):
        drawn = app[group].locator("path").evaluate_all(classes_drawn, points.tolist())
        return (drawn != expected).mean()

    assert share_unlike("regions", predicted) < 0.003
    assert share_unlike("errors", np.where(predicted == labels, 0, labels)) < 0.003
    app["layer"].select_option("labels")
    assert share_unlike("regions", labels) < 0.003

    app.page.mouse.click(*app.pixel((0.1, 0.3)))
    app.settle()
    assert app.point == pytest.approx([0.1, 0.3], abs=0.01)
    expect(app["point-summary"]).to_contain_text("In class 2, roof.")
    winner = int(network.trace(np.array(app.point)).predicted[0])
    expect(app["winner"]).to_contain_text(f"Class {winner} wins")


def test_a_new_example_ends_the_drawing_and_shows_no_mistake_along_the_rim(app):
    app["draw"].click()
    app["preset"].select_option("triangle")
    app.settle()
    expect(app["errors"].locator("path")).to_have_attribute("data-class", "1")


def test_polygons_are_drawn_with_a_quick_hand_undone_and_played(app, line):
    line.hold("draw", "scene")
    app["draw"].click()
    click_corners(app, [*TRIANGLE, (-0.8, 0.1)])
    app.page.keyboard.press("Control+z")
    click_corners(app, TRIANGLE[:1])
    line.release()
    app["new-class"].click()
    click_corners(app, SQUARE)
    app.page.keyboard.press("Enter")
    first, second, _ = geonas.load_problem(app.download("problem")).regions
    assert_region(first, shapely.Polygon(TRIANGLE) - shapely.Polygon(SQUARE))
    assert_region(second, shapely.Polygon(SQUARE))

    app["undo"].click()
    expect(app["classes"]).to_have_value("2")
    app["max_generations"].fill(str(SHORT))
    app["background"].click()
    click_corners(app, SQUARE)  # and it is left open
    app["end"].click()
    expect(app["progress"]).to_contain_text(f"Generation {SHORT}")
    problem = geonas.load_problem(app.download("problem"))
    assert_region(problem.regions[0], shapely.Polygon(TRIANGLE) - shapely.Polygon(SQUARE))
    app.reopen()
    app.shows(evolved(problem).accuracy)
    app["to-mcc"].click()
    expect(app["verdict"]).to_contain_text("Lemma 3.2")


def test_an_outline_that_crosses_itself_keeps_its_corners_and_starts_no_search(app):
    app["draw"].click()
    click_corners(app, BOW_TIE)
    app["play"].click()
    expect(app["error"]).to_contain_text("crosses itself")
    expect(app["draft"].locator(".corner")).to_have_count(4)
    assert not {"step", "shapes"} & set(app.address)
    app["undo"].click()
    app["close-polygon"].click()
    [region] = regions(app)
    assert_region(region, shapely.Polygon(BOW_TIE[:3]))


def test_a_brush_keeps_its_meaning_as_classes_come_and_go(app):
    def background_colour():
        return app["regions"].locator("path").last.get_attribute("fill")

    app["draw"].click()
    draw(app, TRIANGLE)
    colour = background_colour()
    expect(app["palette"].locator("button:visible")).to_have_text(
        ["1", "New class", "Background", "Close", "Discard"]
    )
    app["new-class"].click()
    draw(app, ASIDE)
    app["undo"].click()
    expect(app["classes"]).to_have_value("2")
    expect(app["draft"].locator(".corner")).to_have_count(0)
    draw(app, ASIDE)
    first, second = regions(app)
    assert_region(first, shapely.Polygon(TRIANGLE))
    assert_region(second, shapely.Polygon(ASIDE))
    assert background_colour() == colour
    expect(app["class-names"]).to_contain_text("class 3, background")

    app["background"].click()
    draw(app, [(-x, y) for x, y in ASIDE])
    expect(app["error"]).to_contain_text("changes nothing, as all of it belongs to the background")
    app.page.get_by_label("Paint class 2", exact=True).click()
    app["close-polygon"].click()
    assert len(regions(app)[1].geoms) == 2


def test_open_corners_are_closed_or_kept_whatever_is_pressed(app):
    open_corners = app["draft"].locator(".corner")
    app["draw"].click()
    click_corners(app, SQUARE[:2])
    app["draw"].click(click_count=2)
    click_corners(app, SQUARE[2:])
    app.page.keyboard.press("Escape")
    expect(open_corners).to_have_count(0)
    app["undo"].click()
    app["preset"].select_option("xor")
    app["undo"].click()
    expect(open_corners).to_have_count(4)
    app["draw"].click()
    app["undo"].click()
    app.page.keyboard.press("Enter")
    assert_region(regions(app)[0], shapely.Polygon(SQUARE[:3]))

    app["new-class"].click()
    click_corners(app, ASIDE)
    with_corners = app.address
    app.back()
    app.navigate("history.forward()")
    app.page.reload()
    assert app.address == with_corners
    expect(open_corners).to_have_count(3)
    assert_region(regions(app)[1], shapely.Polygon(ASIDE))  # the download has closed it

    click_corners(app, [(-x, y) for x, y in ASIDE])
    app["draw"].click()
    expect(app["draw"]).to_have_attribute("aria-pressed", "false")
    expect(open_corners).to_have_count(0)
    assert len(regions(app)[1].geoms) == 2


def test_corners_move_and_leave_no_trace_on_their_way(app):
    app["draw"].click()
    click_corners(app, [*ASIDE[:2], (0, -0.8)])
    drag_corner(app, (0, -0.8), ASIDE[2])
    expect(app["draft"].locator(".corner")).to_have_count(3)
    app["close-polygon"].click()
    app["new-class"].click()
    draw(app, SQUARE)
    drag_corner(app, SQUARE[1], (0.4, -0.7), (0.8, 0.0))  # by way of the first class
    first, second = regions(app)
    assert_region(first, shapely.Polygon(ASIDE))
    assert_region(second, shapely.Polygon([SQUARE[0], (0.8, 0.0), *SQUARE[2:]]))
    app["undo"].click()
    assert_region(regions(app)[1], shapely.Polygon(SQUARE))


def test_wkt_and_geojson_open_and_far_shapes_can_be_fitted(app):
    app.drop({"two.wkt": f"{shapely.Polygon(SQUARE).wkt}\n{shapely.box(-0.5, -0.5, 0, 0).wkt}"})
    expect(app["problem-name"]).to_have_text("two")
    app.shows(1 - 0.5 / np.pi)

    far = shapely.geometry.mapping(shapely.box(100, 50, 102, 52))
    feature = {"type": "Feature", "properties": {"class": "<b>lake</b>"}, "geometry": far}
    app.drop({"map.geojson": json.dumps({"type": "FeatureCollection", "features": [feature]})})
    misfit = "The shapes in map.geojson are not to the scale of the unit disk."
    expect(app["error"]).to_have_text(misfit)
    expect(app["problem-name"]).to_have_text("two")
    app["remedy"].click()
    expect(app["class-names"]).to_contain_text("class 1, <b>lake</b>")
    app.reopen()
    problem = geonas.load_problem(app.download("problem"))
    width, height = np.ptp(shapely.get_coordinates(problem.regions[0]), axis=0)
    assert width / height == pytest.approx(np.cos(np.radians(51)), rel=1e-3)  # it is projected
    app.shows(1 - width * height / np.pi)
    app.open(f"#shapes={shapely.box(100, 50, 102, 52).wkt}")
    expect(app["error"]).to_contain_text("not to the scale")


def test_many_free_blocks_are_hidden_at_first_and_no_letter_covers_another(app):
    def link(count):
        weights = ",".join(f"{k / 20},0.5" for k in range(count))
        return f"#example=triangle&architecture={count},0,0&weights={weights}"

    chips = app["outlines"].locator(".body")
    app.open(link(30))
    expect(chips).to_have_count(30)
    app.open(link(120))
    expect(app["handles"]).to_have_value("hidden")
    expect(app["outlines"].locator("*")).to_have_count(0)
    app["handles"].select_option("all cells")
    expect(chips).to_have_count(120)
    app.assert_apart(chips)


def test_a_long_run_plays_while_its_rest_is_searched_and_then_goes_on(app, line):
    generations = 400
    app.open(f"#example=checks&max_generations={generations}&speed=fastest&handles=0")
    line.hold("search")
    app["play"].click()
    expect(app["curve"]).to_contain_text("generations so far")
    expect(app["progress"]).to_contain_text(". Searching…")  # it has played all that has come
    expect(app["play"]).to_have_text("Pause")
    assert app["outlines"].locator(".chip").count() > 0
    line.release()
    end = f"Generation {generations}: the budget is spent"
    expect(app["progress"]).to_have_text(end, timeout=400_000)
    app.shows(evolved(geonas.example_problem("checks"), generations).accuracy)


@pytest.mark.parametrize(
    "address", ["example=house", "r=2&architecture=1,1,1;1,1,1&placement=inherited&train_steps=2"]
)
def test_blocks_are_seen_to_move_appear_and_vanish(app, address):
    app.open(f"#{address}&max_generations=200&speed=fast&handles=0")
    app.page.evaluate("""() => {
      window.motions = new Set();
      window.animate ??= Element.prototype.animate;
      Element.prototype.animate = function ([from, to], timing) {
        if (to.opacity === 0) motions.add("vanish");
        else motions.add(from.transform.endsWith("scale(0)") ? "appear" : "move");
        return window.animate.call(this, [from, to], timing);
      };
    }""")
    app["play"].click()
    app.page.wait_for_function("() => motions.size === 3")
    app["end"].click()
    expect(app["ghosts"].locator("*")).to_have_count(0)


def test_free_weights_play_on_wedges_too(app):
    app["placement"].select_option("free")
    app["max_generations"].fill(str(SHORT))
    app["end"].click()
    app.shows(evolved(geonas.Mcc(3, 2)).accuracy)
    expect(app["blocks"].locator(".block")).to_have_count(0)
    app["outlines"].locator(".chip").last.hover()
    expect(app["lit"]).not_to_have_attribute("d", "")
    app["placement"].select_option("paper")
    expect(app["verdict"]).to_have_text("The network scores exactly Lemma 3.2.")


def test_a_finger_draws_on_a_small_phone(phone):
    app = phone.open()
    app["draw"].tap()
    near_the_first = (TRIANGLE[0][0] + 0.07, TRIANGLE[0][1])
    for corner in [*TRIANGLE, near_the_first]:
        app.page.touchscreen.tap(*app.pixel(corner))
    expect(app["score"]).to_have_text("of the disk's area")
    app.swipe(app.pixel(TRIANGLE[2]), app.pixel((0.0, 0.2)))
    assert app.page.evaluate("scrollY") == 0
    assert_region(regions(app)[0], shapely.Polygon([*TRIANGLE[:2], (0.0, 0.2)]))
    for name in ("disk", "play", "new-class"):
        expect(app[name]).to_be_in_viewport(ratio=0.99)
    assert app.page.evaluate("document.documentElement.scrollWidth") <= 360


def test_each_class_has_its_share_and_its_accuracy(app):
    app.open(f"#example=house&max_generations={SHORT}&step=999")
    network = app.network()
    points = np.random.default_rng(1).uniform(-1, 1, (200_000, 2))
    points = points[np.hypot(*points.T) < 1]
    labels = network.problem.labels_at(points)
    is_right = network.predict(points).numpy() == labels
    for label, name in enumerate(network.problem.class_names, 1):
        cells = app["by-class"].locator("tr", has_text=name).locator("td").all_inner_texts()
        expected = [100 * np.mean(labels == label), 100 * is_right[labels == label].mean()]
        assert [float(cell.strip(">%")) for cell in cells] == pytest.approx(expected, abs=1)


def test_choosing_a_member_of_the_front_shows_its_network(app):
    archive = evolved(geonas.example_problem("house"), selection="gsemo").archive
    app.open(f"#example=house&selection=gsemo&max_generations={SHORT}&step=999")
    app.shows(archive[-1].accuracy)
    app["members"].locator("circle").nth(1).click()
    app.shows(archive[1].accuracy)
    app.reopen()
    assert app.network().free_blocks == archive[1].network.free_blocks
    app["member"].select_option(str(archive[2].size))
    app.shows(archive[2].accuracy)
    app["member"].select_option("")
    app.shows(archive[-1].accuracy)


def geojson(*boxes):
    features = [
        {"type": "Feature", "properties": {"class": k}, "geometry": box.__geo_interface__}
        for k, box in enumerate(boxes, 1)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def test_a_map_says_that_it_was_mended_and_projected_and_keeps_its_units_when_drawn_on(app):
    app.drop({"map.geojson": geojson(shapely.box(5, 47, 10, 52), shapely.box(9, 47, 15, 52))})
    app.page.get_by_role("button", name="Mend").click()
    app.page.get_by_role("button", name="Fit into the disk").click()
    expect(app["note"]).to_contain_text("overlap")
    expect(app["note"]).to_contain_text("projected by equal area")
    transform = geonas.load_problem(app.download("problem")).transform
    assert transform.from_disk([0, 0]) == pytest.approx([10, 49.5], abs=0.1)
    app["draw"].click()
    draw(app, ASIDE)
    app.reopen()
    expect(app["wedge-count"]).to_have_text("a map, projected by equal area")
    assert geonas.load_problem(app.download("problem")).transform == transform
