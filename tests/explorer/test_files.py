"""Files, pastes, downloads and links: nothing is lost or changed without a word."""

import json
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import geonas
from geonas.network.file import network_text
from geonas.problem.file import problem_text

SVG = "{http://www.w3.org/2000/svg}"

pytestmark = pytest.mark.slow


def test_blocks_that_the_network_file_lacks_are_noted(app):
    app.open("#r=2&architecture=2,2,2;2,2,2")
    app["paint"].click()
    app.page.get_by_label("Paint class 2", exact=True).click()
    for angle in range(15, 360, 30):
        app.page.mouse.click(*app.at(0.9, angle))
    expect(app["note"]).to_contain_text("Blocks left out")
    app.page.get_by_label("Dismiss the note").click()
    expect(app["note"]).to_be_hidden()
    network = app.network()
    assert network.architecture.blocks < 12
    expect(app["note"]).to_be_visible()
    expect(app["note"]).to_contain_text(f"has the counts {network.architecture}")


def test_a_mistyped_architecture_stops_a_download_and_a_search(app):
    earlier = set(app.folder.iterdir())
    for button in ("save-network", "play"):
        app["architecture"].fill(f"1,2;3 {button}")
        app[button].click()
        expect(app["architecture"]).to_be_focused()
        expect(app["architecture-fault"]).not_to_be_empty()
    app["architecture"].fill("1,2,3")
    assert str(app.network().architecture) == "{(1,2,3)}"
    assert len(set(app.folder.iterdir()) - earlier) == 1 and "step" not in app.address


def test_only_a_present_fault_in_the_network_stops_a_download(app):
    app["paint"].click()
    app.page.mouse.click(*app.at(0.5, 45))
    app["classes"].fill("2")
    app["architecture"].fill("1,1,1")
    app["architecture"].press("Enter")
    expect(app["problem-fault"]).to_contain_text("Some faces have class 3")
    expect(app["architecture-fault"]).to_contain_text("takes 2 cells")
    app["to-mcc"].click()
    app["x"].fill("")
    app["seed"].fill("-1")
    assert str(app.network().architecture) == "{(0,3,0),(1,3,0)}"
    expect(app["architecture"]).to_have_value("0,3,0;1,3,0")
    expect(app["classes"]).to_have_value("3")


@pytest.mark.parametrize("tool", ["paint", "draw"])
def test_a_problem_and_its_own_network_are_dropped_from_disk_without_a_warning(app, tool):
    app[tool].click()
    for degrees in (45, 165, 285):
        app.page.mouse.click(*app.at(0.5, degrees))
    problem = app.download("problem")
    network = app.download("network")
    app.open("#opening").drop_from_disk(problem, network)
    expect(app["problem-name"]).to_have_text(problem.stem)
    app.shows(geonas.measure_polygons(geonas.load_network(network)).accuracy)
    expect(app["notes"]).to_be_hidden()


def test_a_problem_and_a_network_open_together_as_one_edit(app):
    labels = geonas.Mcc(2, 3).face_labels.reshape(2, -1)
    problem = geonas.Problem(labels[1], labels[0], name="swapped")
    network = geonas.build_network("1,2,1", 3)
    app.drop({"network.json": network_text(network), "mine.json": problem_text(problem)})
    expect(app["problem-name"]).to_have_text("swapped")
    expect(app["note"]).to_contain_text("is shown on mine.json")
    opened = app.network()
    assert (opened.problem, opened.blocks) == (problem, network.blocks)
    app["undo"].click()
    app.shows("0.825821610")

    app.drop({"a.json": network_text(network), "b.json": problem_text(geonas.Mcc(4, 2))})
    expect(app["error"]).to_contain_text("a.json was made for other classes or wedges")
    app.drop({"a.json": network_text(network), "b.csv": "1,1,1"})
    expect(app["error"]).to_contain_text("a.json and b.csv would replace each other")
    expect(app["undo"]).to_be_disabled()


def test_a_file_of_the_wrong_kind_is_told_what_would_open(app):
    app.drop({"result.json": json.dumps({"accuracy": 1.0})})
    expect(app["error"]).to_contain_text("result.json: this JSON is no network")


def test_the_largest_network_opens_again(app):
    app.open("#r=10&architecture=" + ";".join(["60,60,60"] * 23))
    path = app.download("network")
    assert path.stat().st_size > 190_000
    app.open("#opening")
    app["file"].set_input_files(path)
    expect(app.count("C", 23)).to_have_value("60")
    app.shows(1.0)


def test_a_link_says_what_it_cannot_take_and_plays_no_other_run(app):
    for fault in ("outer=burst", "seed=abc", "outer=bit-wise:x", "mutation=mine"):
        app.open(f"#r=3&architecture=1,1,1&step=2&{fault}")
        expect(app["error"]).to_contain_text(fault.partition("=")[0])
        assert app.address["r"] == "3" and "step" not in app.address
    app.open("#r=3&architecture=1,1,1&layer=both")
    expect(app["error"]).to_contain_text("decisions and labels")


def test_the_svg_has_the_layer_and_the_zoom_of_the_screen(app):
    def saved():
        picture = ElementTree.parse(app.download("svg"))
        regions = picture.findall(f".//*[@id='regions']/{SVG}path")
        on_screen = [path.get_attribute("d") for path in app["regions"].locator("path").all()]
        assert [path.get("d") for path in regions] == on_screen
        errors = picture.findall(f".//*[@id='errors']/{SVG}path")
        return " ".join(picture.getroot().itertext()), len(errors)

    text, errors = saved()
    assert "Decisions, accuracy 82.58%" in text and errors
    app["layer"].select_option("labels")
    app["zoom"].click()
    text, errors = saved()
    assert "Labels" in text and "wedge 2" in text and not errors


def test_a_paste_and_a_download_wait_for_a_server_that_is_away(app, line):
    line.hold("open", "network")
    app["architecture"].fill("(2, 2, 2), (1, 1, 1)")
    app["save-network"].click()
    line.wait_for("data").abort()
    expect(app["error"]).to_contain_text("does not answer")
    line.deliver(line.wait_for("data"))
    line.wait_for("2,2,2;1,1,1").fulfill(status=503)
    expect(app["error"]).to_contain_text("does not answer")
    assert str(geonas.load_network(app.saved_by(line.release)).architecture) == "{(2,2,2),(1,1,1)}"
    expect(app["error"]).to_be_hidden()
    expect(app["architecture-fault"]).to_be_empty()
