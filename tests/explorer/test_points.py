"""Labelled points on the page: clicking, spraying, opening a table, and learning them."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

import geonas

pytestmark = pytest.mark.slow

MOONS = geonas.example_problem("moons")


def spray(app, start, stop):
    app.page.mouse.move(*app.pixel(start))
    app.page.mouse.down()
    app.page.mouse.move(*app.pixel(stop), steps=4)
    app.page.mouse.up()
    app.settle()


def downloaded(app):
    return geonas.load_problem(app.download("problem"))


def places(app, selector):
    """The points of the disk at which some paths have their marks."""
    outlines = "".join(path.get_attribute("d") for path in app.page.locator(selector).all())
    pairs = re.findall(r"M([-\d.]+),([-\d.]+)", outlines)
    return np.array(pairs, float).reshape(-1, 2) * (1, -1) / 108


def assert_shows(app, result):
    app.settle()
    expect(app["accuracy"]).to_have_text(f"{result.accuracy:.2%}".replace(".00", ""))
    expect(app["score"]).to_contain_text(f"{result.test_accuracy:.2%}".replace("100.00", "100"))


def test_clicked_points_stay_where_they_were_put_and_keep_their_class(app):
    clicks = [(-0.5, 0.1), (-0.4, 0.3), (-0.3, -0.2), (-0.6, -0.1)]
    app["spray"].click()
    for point in clicks:
        app.page.mouse.click(*app.pixel(point))
    app.page.get_by_label("Paint class 2", exact=True).click()
    app.page.mouse.click(*app.pixel((0.5, 0.5)))
    app["new-class"].click()
    app.page.mouse.click(*app.pixel((0.5, -0.5)))
    app.page.mouse.click(*app.pixel((0.95, 0)))
    expect(app["error"]).to_have_text("Points must lie within the dashed circle.")
    app.reopen()
    problem = downloaded(app)
    training = np.array([*clicks[:3], (0.5, 0.5), (0.5, -0.5)])
    assert problem.train_xy == pytest.approx(training, abs=0.01)
    assert problem.test_xy == pytest.approx(np.array(clicks[3:]), abs=0.01)
    assert (problem.train_labels.tolist(), problem.test_labels.tolist()) == ([1, 1, 1, 2, 3], [1])
    assert places(app, "#dots .training") == pytest.approx(problem.train_xy, abs=1e-3)
    expect(app["scores"].locator("tr", has_text="commonest")).to_contain_text("60.00%100%")


def test_a_spray_is_one_edit_and_its_points_play_to_the_commands_network(app):
    app["spray"].click()
    spray(app, (-0.5, -0.5), (-0.3, 0.5))
    first = downloaded(app)
    app.page.get_by_label("Paint class 2", exact=True).click()
    spray(app, (0.3, -0.5), (0.5, 0.5))
    both = downloaded(app)
    assert 25 < len(first.xy) < len(both.xy) and 20 < len(both.held_out) < len(both.xy) / 2
    app["undo"].click()
    assert downloaded(app) == first
    app["redo"].click()
    app["max_generations"].fill("40")
    app["end"].click()
    result = geonas.evolve(both, geonas.Algorithm(max_generations=40), seed=1, loop="plain")
    expect(app["progress"]).to_have_text("Generation 40: the budget is spent")
    network = app.network()
    assert (network.problem, network.free_blocks) == (both, result.network.free_blocks)


def test_the_moons_show_both_curves_and_ring_the_wrong_points(app):
    app["preset"].select_option("moons")
    app["max_generations"].fill("30")
    app["end"].click()
    result = geonas.evolve(MOONS, geonas.Algorithm(max_generations=30), seed=1, loop="plain")
    assert_shows(app, result)
    expect(app["keys"]).to_have_text("training pointsheld-out points")
    expect(app["curve"].locator("path.validated")).to_have_count(1)
    points = np.concatenate([MOONS.train_xy, MOONS.test_xy])
    labels = np.concatenate([MOONS.train_labels, MOONS.test_labels])
    wrong = points[result.network.predict(points).numpy() != labels]
    assert len(wrong) and places(app, "#mistakes") == pytest.approx(wrong, abs=1e-3)
    assert app.address["example"] == "moons"
    assert "held out" in "".join(ElementTree.parse(app.download("svg")).getroot().itertext())
    expect(app["validation"]).to_be_hidden()


def test_one_pull_at_the_cost_of_a_block_shows_overfitting(app):
    usual = geonas.evolve(MOONS, seed=1)
    free = geonas.evolve(MOONS, geonas.Algorithm(block_cost=0), seed=1)
    assert free.accuracy > usual.accuracy and free.test_accuracy < usual.test_accuracy
    app.open("#example=moons")
    expect(app["cost-value"]).to_have_text(f"{np.log(len(MOONS.xy)) / 4:.3f}")
    app["cost"].click(position={"x": 2, "y": 8})
    expect(app["progress"]).to_contain_text("the budget is spent", timeout=120_000)
    assert_shows(app, free)
    expect(app["block_cost"]).to_have_value("0")


def test_a_table_opens_in_its_own_units_by_the_columns_that_are_chosen(app, tmp_path):
    rows = [f"{k};{1000 + 7 * k % 40};0,{k % 9};{'<b>oak' if k % 3 else 'elm'}" for k in range(40)]
    path = tmp_path / "trees.csv"
    path.write_text("\n".join(["id;height;girth;kind", *rows]))
    app["file"].set_input_files(path)
    app.page.get_by_role("button", name="Cancel").click()
    app.shows("0.825821610")
    app["file"].set_input_files(path)
    app["x-column"].select_option("height")
    app["y-column"].select_option("girth")
    app["take-columns"].click()
    expect(app["note"]).to_contain_text("12 points are held out")
    expect(app["class-names"]).to_contain_text("<b>oak")
    expected = geonas.load_problem(path, columns="height,girth,kind", test_share=0.3, seed=1)
    assert downloaded(app) == expected

    app["spray"].click()
    app.page.mouse.click(*app.pixel((0.2, 0.1)))
    more = downloaded(app)
    [added] = {*map(tuple, [*more.xy, *more.held_out])} - {
        *map(tuple, [*expected.xy, *expected.held_out])
    }
    assert expected.transform.to_disk(added) == pytest.approx([0.2, 0.1], abs=0.01)

    saved = app.download("problem")
    app.open("#opening")
    app["file"].set_input_files(saved)
    assert downloaded(app) == more


def test_a_bad_table_is_refused_with_its_line_and_the_points_stay(app):
    app.open("#example=moons")
    app.drop({"bad.csv": "x,y,label\n" + "1,2,a\n2,1,b\n" * 20 + "one,2,a\n"})
    expect(app["error"]).to_contain_text("line 42")
    assert downloaded(app) == MOONS


def test_a_finger_sprays(phone):
    phone.open("#tool=spray")
    phone.swipe(phone.pixel((-0.5, 0)), phone.pixel((0.5, 0)))
    phone.settle()
    assert len(places(phone, "#dots path")) > 30
    assert phone.page.evaluate("scrollY + document.body.scrollWidth - innerWidth") == 0
