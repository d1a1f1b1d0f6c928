"""Undo takes back one thing that the user did, and nothing else, however quick the hand."""

import pytest
import shapely
from playwright.sync_api import expect

import geonas

LARGE = "#r=2&architecture=" + ";".join(["1,1,1"] * 23)

pytestmark = pytest.mark.slow


def degrees(handle):
    return float(handle.get_attribute("aria-valuenow"))


def test_a_key_just_after_undo_moves_from_the_undone_place(app, line):
    app.open(LARGE)
    handle = app.handle("B", 1, 1)
    start = degrees(handle)
    for _ in range(5):
        handle.press("ArrowRight")
    app.settle()
    line.hold("scene")
    app.page.keyboard.press("Control+z")
    expect(app["undo"]).to_be_disabled()
    app.page.keyboard.press("ArrowRight")
    line.release()
    app.settle()
    assert degrees(handle) == pytest.approx(start + 360 / 96, abs=0.02)


def test_a_key_just_after_a_new_placement_moves_from_that_placement(app, line):
    app.open("#r=2&architecture=0,1,0;0,1,0&angles=3.4,4.4")
    line.hold("scene")
    app["placement"].select_option("paper")
    app.handle("B", 1, 1).press("ArrowRight")
    line.release()
    expect(app.handle("B", 1, 1)).to_have_attribute("aria-valuenow", "45")
    expect(app.handle("B", 1, 2)).to_have_attribute("aria-valuenow", "45")


def test_ctrl_z_undoes_the_latest_edit_and_not_the_latest_typing(app):
    app.type(app.count("C", 1), "2")
    app.drag(app.handle("B", 1, 1), 285)
    app.page.keyboard.press("Control+z")
    expect(app.handle("B", 1, 1)).to_have_attribute("aria-valuenow", "15")
    expect(app.count("C", 1)).to_have_value("2")
    app.count("C", 1).press("Control+z")
    expect(app.count("C", 1)).to_have_value("0")
    app.page.keyboard.press("Control+Shift+z")
    app["redo"].click()
    expect(app.handle("B", 1, 1)).to_have_attribute("aria-valuenow", "285")
    expect(app["redo"]).to_be_disabled()


def test_every_one_of_many_edits_is_undone(app):
    app["seed"].focus()
    for _ in range(69):
        app.page.keyboard.press("ArrowUp")
    assert app.address["seed"] == "70"
    app["undo"].focus()
    for _ in range(68):
        app.page.keyboard.press("Enter")
    expect(app["seed"]).to_have_value("2")
    app.page.keyboard.press("Enter")
    expect(app["undo"]).to_be_disabled()
    assert app.address["seed"] == "1"


def test_back_and_forward_neither_undo_nor_redo(app):
    opening = app.address
    app.open("#seed=2")
    unmoved = app.address
    app.drag(app.handle("B", 1, 1), 285)
    app.drag(app.handle("B", 1, 2), 255)
    assert app.address != unmoved
    app["undo"].click(click_count=2)
    app.page.reload()
    assert app.address == unmoved
    app.back()
    assert app.address == opening
    app.navigate("history.forward()")
    assert app.address == unmoved


def test_the_browser_asks_before_it_leaves_what_no_address_can_hold(app):
    may_leave = """() => dispatchEvent(new Event("beforeunload", { cancelable: true }))"""
    assert app.page.evaluate(may_leave)
    app.drop({"coast.wkt": shapely.Point(0, 0).buffer(0.5, quad_segs=6500).wkt})
    expect(app["problem-name"]).to_have_text("coast")
    assert app.address == {} and not app.page.evaluate(may_leave)


def test_a_number_of_two_digits_is_one_edit(app):
    app.type(app["classes"], "5")
    app.type(app.count("A", 4), "10")
    app["undo"].click()
    assert app.address["architecture"] == "0,3,0;1,3,0;1,1,1;1,1,1"
    expect(app.count("A", 4)).to_have_value("1")


def test_undo_leaves_the_view_alone(app):
    app.type(app.count("C", 1), "2")
    app.page.mouse.click(*app.at(0.5, 225))
    app["snap"].uncheck()
    point = app.address["point"]
    app["undo"].click()
    expect(app.count("C", 1)).to_have_value("0")
    assert (app.address["point"], app.address["snap"]) == (point, "false")


def test_r_outlives_a_painted_problem(app):
    app.type(app["r"], "5")
    app.settle()
    app["paint"].click()
    app.page.get_by_label("Paint class 3").click()
    for angle in (6, 18):
        app.page.mouse.click(*app.at(0.5, angle))
    app["undo"].click()
    app.reopen()
    app["to-mcc"].click()
    expect(app["r"]).to_have_value("5")


@pytest.mark.parametrize("leave", ["undo", "escape"])
def test_a_block_keeps_the_focus_when_the_zoom_changes(app, leave):
    app.open(f"{LARGE}&wedge=2")
    handle = app.handle("B", 1, 2)
    start = degrees(handle)
    for _ in range(4):
        handle.press("ArrowRight")
    assert app.address["wedge"] == "6"
    if leave == "undo":
        app.page.keyboard.press("Control+z")
        expect(handle).to_have_attribute("aria-valuenow", f"{start:g}")
        assert app.address["wedge"] == "2"
    else:
        app.page.keyboard.press("Escape")
        expect(app["handles"]).to_have_value("1")
    before = degrees(handle)
    app.page.keyboard.press("ArrowRight")
    expect(handle).to_be_focused()
    assert degrees(handle) == pytest.approx(before + 360 / 96, abs=0.02)


def test_a_number_that_is_too_large_changes_nothing(app):
    before = app.address
    app.type(app["classes"], "25")
    expect(app["problem-fault"]).to_contain_text("from 2 to 24")
    expect(app["classes"]).to_have_value("25")
    app.type(app.count("B", 1), "77")
    expect(app["fault-0"]).to_contain_text("from 0 to 60")
    assert app.address == before
    expect(app["undo"]).to_be_disabled()
    app.page.keyboard.press("Control+z")
    expect(app.count("B", 1)).to_have_value("3")
    expect(app["classes"]).to_have_value("3")
    app.shows("0.825821610")


def test_a_mistake_after_a_finished_number_keeps_that_number(app):
    app["placement"].select_option("paper")
    app.type(app.count("B", 1), "5")
    app.page.keyboard.press("Backspace")
    app.keys("77")
    app.shows(geonas.lemma("0,5,0;1,3,0", 2).accuracy)
    assert app.address["architecture"] == "0,5,0;1,3,0"
