"""What the page shows and offers, held against the package."""

import json
import math
import os

import numpy as np
import pytest
from playwright.sync_api import expect

import geonas
from geonas.search.parts import REGISTRIES

ONE_SHORT = ";".join(["10,10,10"] * 10 + ["9,10,10"] + ["10,10,10"] * 12)
LABELS = {"triangles": [1, 1, 2, 3, 2, 1, 3, 2, 2, 3], "segments": [1, 2, 2, 1, 3, 3, 3, 1, 2, 2]}

pytestmark = pytest.mark.slow


def opens(app, name, text):
    app["file"].set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def test_the_opening_page_names_its_example_and_labels_every_control(app):
    expect(app["preset"]).to_have_value("The paper's example, Figure 2(b)")
    expect(app["score"]).to_have_text("10 of 12 triangles 8 of 12 segments")
    expect(app["winner"]).to_have_text("Class 2 wins: right")
    expect(app["seed"]).to_have_value("1")
    nameless = """[...document.querySelectorAll('input, select, textarea, button')]
        .filter(e => !e.ariaLabel && !e.labels.length && !(e.matches('button') && e.textContent))"""
    assert app.page.evaluate(f"{nameless}.map(e => e.id)") == []


def test_counts_sizes_and_placements_by_keyboard(app):
    red = app["wrong-count"].evaluate("(count) => getComputedStyle(count).color")
    app["placement"].select_option("paper")
    app.count("C", 1).press("ArrowUp")
    app.shows(geonas.lemma("0,3,1;1,3,0", 2).accuracy)
    expect(app.count("C", 1)).to_be_focused()
    app["classes"].press("ArrowUp")
    app["r"].press("ArrowUp")
    app.shows(geonas.lemma("0,3,1;1,3,0;1,1,1", 3).accuracy)
    app.type(app.page.get_by_label("A blocks in every cell"), "3\t3\t3")
    app.shows(1.0)
    expect(app["wrong-count"]).to_have_text("none")
    expect(app["wrong-count"]).not_to_have_css("color", red)
    app["preset"].select_option("Perfect without Section 3.1's conditions")
    app.shows(1.0)
    app["placement"].select_option("paper")
    app.shows("0.996811920")


def test_a_mistake_is_explained_beside_its_field_and_loses_nothing(app):
    app.count("B", 2).fill("61")
    app["play"].click()
    expect(app["fault-1"]).to_have_text("B blocks in cell 2 must be a whole number from 0 to 60.")
    expect(app.count("B", 2)).to_be_focused()
    expect(app["play"]).to_have_text("Play")
    app.count("B", 2).fill("3")
    expect(app["fault-1"]).to_be_empty()
    app["architecture"].fill("<b>1</b>,2,3")
    app["architecture"].press("Enter")
    expect(app["architecture-fault"]).to_contain_text("<b>1</b>")
    opens(app, "<b>.json", '{"cells": 3}')
    expect(app["error"]).to_contain_text("<b>.json: ")
    app.shows("0.825821610")


def test_links_open_and_a_bad_one_is_shown_as_text(app):
    history = geonas.evolve(geonas.Mcc(4, 3), geonas.Algorithm(inner="global"), seed=3).history
    rest = "outer=one-bit&inner=global&seed=3&layer=labels&snap=false"
    app.open(f"#r=3&architecture=1,1,1;1,1,1;1,1,1&placement=paper&{rest}&step=2")
    app.shows(history[2].accuracy)
    expect(app["snap"]).not_to_be_checked()
    app.open(f"#r=2&architecture=[[0, 1, 0]]&placement=custom&angles=1.25&{rest}")
    expect(app.handle("B", 1, 1)).to_have_attribute("aria-valuenow", "71.62")
    app.open("#r=2&architecture=<b>1</b>,2,3")
    expect(app["error"]).to_contain_text("<b>1</b>")
    assert app.page.locator("#error b").count() == 0


def test_the_network_fires_for_the_hovered_point_and_a_click_pins_it(app):
    def firing(shape):
        """How many blocks or neurons of each cell are drawn as firing."""
        paths = app.page.locator(f"#network .{shape}.fires").all()
        return [path.get_attribute("d").count("M") for path in paths]

    app.page.mouse.move(*app.at(0.9, 195))
    expect(app["point-summary"]).to_have_text(
        "In the segment of wedge 7, class 2. Cells 1 and 2 fire."
    )
    assert (firing("frames"), firing("dots")) == ([1, 1], [3, 4])
    expect(app.page.locator("#network .output")).to_have_text(["1.40.39", "1.50.43", "0.60.18"])
    expect(app.page.locator("#network .won")).to_have_attribute("data-class", "2")
    expect(app.page.locator(".block.fires")).to_have_count(2)
    app.page.mouse.click(*app.at(0.5, 225))
    app.page.mouse.move(*app.at(0.5, 15))
    expect(app["winner"]).to_have_text("Class 1 wins: right")
    app.page.mouse.move(0, 0)
    expect(app["winner"]).to_have_text("Class 3 wins: wrong")
    assert firing("frames") == [0, 0]


@pytest.mark.parametrize("view", ["", "&rim=false", "&wedge=1"])
def test_the_picture_has_at_each_place_what_the_network_does_there(app, view):
    """Blocks off the bisectors, through each projection, against the forward pass."""
    angles = [0.4, 5.9, 0.1, 6.0, 0.7, 3.0]
    app.open(f"#r=2&architecture=1,1,1;1,1,1&placement=custom&angles={str(angles)[1:-1]}{view}")
    network = app.network()
    places = np.random.default_rng(1).uniform(-110, 110, (1500, 2)).tolist()
    read = """async (places) => {
      const { view } = await import("./disk.js");
      const paths = [...document.querySelectorAll("#regions path")];
      return places.filter((place) => view.fromScreen(place).face !== null).map(([x, y]) => [
        ...view.fromScreen([x, y]).point,
        Number(paths.find((path) => path.isPointInFill({ x, y }))?.dataset.class ?? 0),
        Number(!document.getElementById("lit").isPointInFill({ x, y })),
      ]);
    }"""
    row = app.page.locator("#network .cell >> nth=0 >> .letters").bounding_box()
    dots = app.page.locator("#network .cell >> nth=0 >> .dots.fires").bounding_box()
    unit = app["network"].bounding_box()["width"] / 340
    for kind, neuron, aside in (("A", 0, 0), ("C", None, 0), ("C", 2, 6), ("B", 0, -3)):
        x = app["network"].bounding_box()["x"] + unit * (34.5 + 25 * "ABC".index(kind) + aside)
        box = row if neuron is None else dots
        app.page.mouse.move(x, box["y"] + box["height"] / 2)
        seen = np.array(app.page.evaluate(read, places))
        trace = network.trace(seen[:, :2])
        fires = trace.blocks[0][kind] if neuron is None else trace.neurons[0][kind][..., neuron]
        assert len(seen) > 500
        assert (seen[:, 2] != trace.predicted.numpy()).mean() < 0.004  # outlines are polygons
        assert (seen[:, 3] != fires[:, 0].numpy()).mean() < 0.004


def test_one_wrong_segment_of_480_is_seen_and_leads_to_its_wedge(visit):
    app = visit(1024, 768).open(f"#r=10&architecture={ONE_SHORT}")
    [face] = np.flatnonzero(geonas.measure_polygons(app.network()).face_accuracy < 0.5)
    expect(app["accuracy"]).to_have_text(">99.99%")
    for mark in ("#errors path", "#marks circle"):
        box = app.page.locator(mark).bounding_box()
        assert math.hypot(box["width"], box["height"]) > 7
    for name in ("#disk", "#play", "#network .won", "#network .output >> nth=23"):
        expect(app.page.locator(name)).to_be_in_viewport(ratio=0.99)
    app.page.get_by_role("button", name=f"Segment {face - 479}").click()
    expect(app["point-summary"]).to_contain_text(f"segment of wedge {face - 479}, class 11")
    expect(app["numbers"]).to_contain_text(f"wedge {face - 479}")
    box = app.page.locator("#errors path").bounding_box()
    assert min(box["width"], box["height"]) > 40
    app.page.mouse.click(box["x"] + box["width"] / 3, box["y"] + box["height"] / 2)
    assert geonas.Mcc(24, 10).faces_at(app.point) == face
    assert app.page.evaluate("document.documentElement.scrollWidth") <= 1024


def test_dragging_off_the_bisectors_sharing_and_downloading(app):
    app["snap"].uncheck()
    app.drag(app.handle("B", 1, 1), 280)
    expect(app["scores"]).to_contain_text("off the bisectors")
    network = app.network()
    assert math.degrees(network.blocks[0][0].angle) == pytest.approx(280, abs=0.5)
    assert 'data-class="3"' in app.download("svg").read_text()
    app.reopen()
    app.shows(geonas.measure_polygons(network).accuracy)


def test_the_player_goes_through_the_seeded_search(app):
    history = geonas.evolve(geonas.Mcc(3, 2), seed=1).history

    def is_at(step):
        expect(app["progress"]).to_contain_text(f"Generation {step.generation}")
        app.shows(step.accuracy)

    app["step"].click(click_count=2)
    is_at(history[1])
    app.reopen()
    is_at(history[1])
    app["scrubber"].fill("3")
    is_at(history[3])
    app["step-back"].click()
    is_at(history[2])
    app["speed"].select_option("fast")
    app["play"].click()
    is_at(history[-1])
    expect(app["play"]).to_have_text("Play")
    app["restart"].click()
    is_at(history[0])


def test_a_search_uses_the_placement_and_says_why_it_cannot_run(app):
    result = geonas.evolve(geonas.Mcc(3, 2), geonas.Algorithm(placement="best"), seed=1)
    app["placement"].select_option("best")
    app["crossover"].select_option("uniform")
    app["play"].click()
    expect(app["settings"]).to_contain_text("“Crossover” needs a mate: set “Offspring λ” to 2")
    expect(app["play"]).to_have_text("Play")
    app["crossover"].select_option("none")
    app["step"].click(click_count=2)
    app.shows(result.history[1].accuracy)
    expect(app["placement"]).to_have_value("best")


def test_the_menus_hold_the_registered_parts_and_run_them_on_a_validation_set(app):
    for name in ("outer", "inner", "crossover", "selection"):
        usual = ["as usual: local"] if name == "inner" else []
        names = [part.name for part in REGISTRIES[name]]
        expect(app[name].locator("option")).to_have_text(usual + names)
    chosen = {"outer": "bit-wise", "selection": "comma", "resample": "evaluation"}
    chosen["parent_selection"] = "tournament"
    numbers = {"population": 4, "parents": 2, "validation": 50, "init_max": 1}
    expect(app["resample"]).to_be_hidden()
    for name, value in numbers.items():
        app[name].fill(str(value))
    for name, value in chosen.items():
        app[name].select_option(value)
    app.page.get_by_label("C of the outer mutation").fill("1.5")
    app["end"].click()
    algorithm = geonas.Algorithm(**numbers, **chosen | {"outer": "bit-wise:1.5"})
    result = geonas.evolve(geonas.Mcc(3, 2), algorithm, seed=1)
    expect(app["progress"]).to_have_text(f"Generation {result.generations}: the optimum")
    expect(app["keys"]).to_contain_text("on the validation points")
    assert app.network().architecture == result.architecture
    assert app.address["outer"] == "bit-wise:1.5"


def test_a_painted_problem_is_measured_searched_and_downloaded(app):
    labels = geonas.Mcc(3, 2).face_labels.copy()
    labels[[0, 12, 13]] = 3
    app["paint"].click()
    app.page.get_by_label("Paint class 3").click()
    app.page.mouse.click(*app.at(0.5, 15))
    app.page.mouse.move(*app.at(0.92, 15))
    app.page.mouse.down()
    app.page.mouse.move(*app.at(0.92, 45))
    app.page.mouse.up()
    problem = geonas.load_problem(app.download("problem"))
    assert problem.face_labels.tolist() == labels.tolist()
    network = app.network()
    assert network.problem == problem
    app.reopen()
    app.shows(geonas.measure_polygons(network).accuracy)
    expect(app["scores"]).to_contain_text("only for Mcc")
    app["end"].click()
    generations = geonas.evolve(problem, seed=1).generations
    expect(app["progress"]).to_have_text(f"Generation {generations}: the optimum")
    app.shows(1.0)
    app["to-mcc"].click()
    expect(app["verdict"]).to_contain_text("Lemma 3.2")


def test_files_open(app, root):
    opens(app, "mine.json", json.dumps(LABELS | {"name": "<b>mine</b>"}))
    expect(app["problem-name"]).to_have_text("<b>mine</b>")
    opens(app, "counts.csv", "A,B,C\n3,0,1\n0,2,4")
    expect(app["score"]).to_have_text("8 of 10 triangles 8 of 10 segments")
    path = root / "examples/overlap.json"
    app["file"].set_input_files(path)
    app.shows(geonas.measure_polygons(geonas.load_network(path)).accuracy)
    expect(app["r"]).to_be_enabled()


def test_a_phone_keeps_the_disk_in_view_and_scrolls_beside_it(visit):
    app = visit(390, 664, has_touch=True, is_mobile=True).open()
    app.swipe(app.at(1.2, 15), app.at(1.2, 75))
    expect(app.handle("B", 1, 1)).to_have_attribute("aria-valuenow", "75")
    assert app.page.evaluate("scrollY") == 0
    app.swipe(app.at(1.6, 200), app.at(1.6, 160))
    app.page.wait_for_function("() => scrollY > 30")
    app["seed"].fill("-1")
    app["step"].click()  # a tap would only stop the swipe's glide
    for name in ("disk", "play", "seed-fault", "seed"):
        expect(app[name]).to_be_in_viewport(ratio=0.99)
    expect(app["alert"]).to_be_hidden()
    assert app.page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_coordinates_are_always_those_of_the_traced_point(app):
    def assert_traced():
        app.settle()
        face = geonas.Mcc(3, 2).faces_at(app.point)
        shape = "triangle" if face < 12 else "segment"
        expect(app["point-summary"]).to_contain_text(f"{shape} of wedge {face % 12 + 1},")
        return face

    app.page.mouse.move(*app.at(0.5, 195))
    assert assert_traced() == 6
    app.type(app["x"], "0.1\t-0.6")
    assert assert_traced() == 9
    app.page.mouse.move(*app.at(0.9, 105))
    assert assert_traced() == 15
    app.page.mouse.move(0, 0)
    assert assert_traced() == 9


@pytest.mark.skipif("FIREFOX" in os.environ, reason="there Playwright sends two single clicks")
def test_a_double_click_on_a_wrong_segments_marker_zooms_to_it(app):
    marker = app["marks"].locator("g:has(> g > circle)").last
    wedge = int(marker.get_attribute("data-face")) - 11
    marker.dblclick()
    expect(app["numbers"].locator("text").nth(1)).to_have_text(f"wedge {wedge}")
    app.page.mouse.move(0, 0)
    expect(app["point-summary"]).to_contain_text(f"segment of wedge {wedge},")


@pytest.mark.parametrize("piled", ["9,9,9;9,9,9", "9,9,9;9,9,9&wedge=1", "60,60,60;60,60,60"])
def test_no_handle_in_a_pile_hides_another(app, piled):
    app.open(f"#r=2&architecture={piled}")
    handles = app["blocks"].locator(".body")
    assert handles.count() > 15
    app.assert_apart(handles)
    app["handles"].select_option("hidden")
    app.reopen()
    expect(handles).to_have_count(0)


def test_a_wedges_two_marks_stand_apart_among_480(app):
    app.open("#r=10&architecture=" + ";".join(["10,10,10"] * 22 + ["10,9,10"]))
    expect(app["wrong-count"]).to_have_text("▲ 1 triangle ● 1 segment")
    app.assert_apart(app["marks"].locator("path, circle"))


def test_counts_are_shown_whole_and_the_wheel_scrolls_past_them(app):
    app.open("#r=2&architecture=" + ";".join(["1,1,1"] * 23))
    count = app.count("B", 2)
    # Chromium steps a number only if a script could cancel the wheel, as an extension's may.
    count.evaluate("(field) => field.addEventListener('wheel', () => {}, { passive: false })")
    count.click(position={"x": 8, "y": 8})
    app.page.mouse.wheel(0, 120)
    app.page.wait_for_function("() => document.getElementById('counts').scrollTop > 0")
    expect(count).to_have_value("1")
    app.open("#r=2&architecture=0,888,0&placement=custom&handles=hidden&angles=" + "1," * 887 + "1")
    assert app.count("B", 1).evaluate("(field) => field.scrollWidth <= field.clientWidth")
