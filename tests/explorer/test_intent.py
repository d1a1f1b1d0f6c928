"""What the user has asked for survives a quick hand, and a server that is slow, deaf or gone."""

import math
import re

import pytest
from playwright.sync_api import expect

import geonas

TRAINED = "A block off the bisectors wins more"

pytestmark = pytest.mark.slow


def lemma(counts, r=2):
    return geonas.lemma(counts, r).accuracy


def test_play_and_downloads_take_what_was_just_typed(app, line):
    line.hold("scene")
    app["placement"].select_option("paper")
    app.type(app.count("C", 1), "2")
    assert str(app.network().architecture) == "{(0,3,2),(1,3,0)}"
    app.type(app.count("A", 2), "4")
    app["share"].click()
    expect(app["busy"]).to_contain_text("Link copied.")
    assert "architecture=0,3,2;4,3,0" in app.page.evaluate("navigator.clipboard.readText()")
    app.type(app["classes"], "4")
    app["play"].click()
    app["end"].click()
    line.release()
    result = geonas.evolve(geonas.Mcc(4, 2), seed=1)
    expect(app["progress"]).to_have_text(f"Generation {result.generations}: the optimum")
    expect(app["classes"]).to_have_value("4")
    assert app.network().architecture == result.architecture


def test_late_and_reordered_replies_overwrite_no_field(app, line):
    app.open("#r=2&architecture=1,1,1;1,1,1")
    line.hold("scene")
    app.type(app.count("A", 1), "2\t")
    first = line.wait_for("2,1,1;1,1,1")
    app.keys("3\t1")
    line.deliver(first)  # while 12 is half typed
    second = line.wait_for("2,3,1;1,1,1")
    app.keys("2\t0")
    third = line.wait_for("2,3,12;0,1,1")  # it does not wait for ever for the second
    line.deliver(third)
    app.shows(lemma("2,3,12;0,1,1"))
    line.deliver(second)
    assert app.address["architecture"] == "2,3,12;0,1,1"
    fields = app.page.locator("#cells tbody:not(.every) input:visible").all()
    assert [field.input_value() for field in fields] == ["2", "3", "12", "0", "1", "1"]
    app.shows(lemma("2,3,12;0,1,1"))


def test_a_lost_reply_is_asked_for_again(app, line):
    app["placement"].select_option("paper")
    line.hold("scene")
    app.type(app.count("C", 2), "5")
    line.wait_for("1,3,5").abort()
    expect(app["error"]).to_contain_text("does not answer")
    line.wait_for("1,3,5")  # and this one never comes back
    line.deliver(line.wait_for("1,3,5"))
    app.shows(lemma("0,3,0;1,3,5"))
    expect(app["error"]).to_be_hidden()


def test_training_loses_neither_a_count_nor_an_angle(app, line):
    app["preset"].select_option(TRAINED)
    app.settle()
    trained = app.network()
    handle = app.handle("C", 5, 1)
    box = handle.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    app.page.mouse.move(x, y)
    app.page.mouse.down()
    app.page.mouse.move(x + 1, y)
    app.page.mouse.up()
    expect(app.page.locator(".block:focus")).to_have_count(1)
    assert app.address["placement"] == "trained" and not trained.on_bisectors

    line.hold("scene")
    app.type(app.count("A", 1), "1")
    expect(app["busy"]).to_contain_text("Training")
    line.wait_for("trained")
    app.drag(app.handle("B", 1, 2), 105)
    line.release()
    app.settle()
    expect(app["busy"]).to_be_empty()
    network = app.network()
    assert str(network.architecture) == "{(1,0,5),(2,2,2)}"
    assert network.blocks[0][1:] == trained.blocks[0]
    assert math.degrees(network.blocks[1][2].angle) == pytest.approx(105)


def test_a_held_arrow_key_queues_nothing(app, line):
    line.hold("scene")
    app.handle("B", 1, 1).focus()
    for _ in range(14):
        app.page.keyboard.down("ArrowRight")
    app.page.keyboard.up("ArrowRight")
    expect(app.handle("B", 1, 1)).to_have_attribute("aria-valuenow", "75")
    app.type(app.count("C", 1), "1")
    line.wait_for("0,3,1")
    app["classes"].focus()
    assert len(line.held) < 14
    line.release()
    network = app.network()
    assert network.architecture[0] == (0, 3, 1)
    assert math.degrees(network.blocks[0][0].angle) == pytest.approx(75)


def test_undo_takes_back_a_search_an_example_and_a_number(app):
    app.drag(app.handle("B", 1, 1), 285)
    by_hand = app.address
    steps = [
        lambda: app["step"].click(click_count=3),
        lambda: app["preset"].select_option("A spare B wins a segment"),
        lambda: app.type(app.count("B", 1), "10"),
        lambda: app.type(app["r"], "3"),
    ]
    for step in steps:
        step()
        app.settle()
        assert app.address != by_hand
        app["undo"].click()
        expect(app.handle("B", 1, 1)).to_have_attribute("aria-valuenow", "285")
        expect(app.count("B", 1)).to_have_value("3")
        expect(app["r"]).to_have_value("2")
        assert app.address == by_hand
    app["undo"].click()
    app.shows("0.825821610")
    expect(app["undo"]).to_be_disabled()
    app["redo"].click()
    expect(app.handle("B", 1, 1)).to_have_attribute("aria-valuenow", "285")


def test_a_reload_keeps_everything_and_a_lower_m_keeps_its_cells(app):
    app.open("#r=3&architecture=1,2,3;4,5,6;7,8,9")
    app.type(app["classes"], "3")
    app["handles"].select_option("cell 2")
    app["layer"].select_option("labels")
    app["inner"].select_option("global")
    app["speed"].select_option("fast")
    app["snap"].uncheck()
    app["rim"].uncheck()
    app.type(app["x"], "-0.25")
    app["zoom"].click()
    controls = """[...document.querySelectorAll('input, select, textarea, #zoom')]
        .filter(e => e.offsetParent).map(e => [e.value, e.checked, e.innerText])"""
    before = app.page.evaluate(controls)
    app.page.reload()
    app.settle()
    assert app.page.evaluate(controls) == before
    app.type(app["classes"], "4")
    app.shows(lemma("1,2,3;4,5,6;7,8,9", 3))


def leave_the_address_behind(app):
    """Change the view more often than the address may be written, and never renew its allowance."""
    app.page.add_init_script("window.setInterval = () => {}")
    app.open()
    app.page.evaluate("""async () => {
      for (let click = 0; click < 30; click++) await document.getElementById("snap").click();
    }""")
    app.type(app["r"], "7")
    expect(app.page.locator("body")).to_have_attribute("data-addressed", "false")
    assert "r=2" in app.page.url


def test_a_reload_keeps_what_the_address_had_no_time_to_take(visit):
    app = visit()
    leave_the_address_behind(app)
    app.page.reload()
    assert app.address["r"] == "7"
    app.type(app["r"], "4")
    app.settle()
    app.page.evaluate(
        "history.replaceState(null, '', '#r=7')"
    )  # as if the reload had begun earlier
    app.page.reload()
    assert app.address["r"] == "4"


def test_a_link_is_not_overruled_by_what_the_page_before_left_unwritten(visit):
    app = visit()
    leave_the_address_behind(app)
    app.page.goto("about:blank")
    assert app.open("#r=5").address["r"] == "5"


def test_the_page_opens_in_a_browser_that_refuses_storage(visit):
    app = visit()
    app.page.add_init_script("""Object.defineProperty(window, "sessionStorage", {
      get() { throw new DOMException("Access is denied", "SecurityError"); },
    })""")
    assert app.open("#r=5").address["r"] == "5"


def test_a_new_setting_ends_the_run_and_its_notice(app, line):
    app["speed"].select_option("slow")
    app["play"].click()
    expect(app["progress"]).to_have_text("Generation 0")
    app.type(app["seed"], "5")
    expect(app["play"]).to_have_text("Play")
    assert app.address["seed"] == "5" and "step" not in app.address
    line.hold("beginning")
    app["play"].click()
    expect(app["busy"]).to_contain_text("Searching…")
    app["outer"].select_option("bit-wise")
    expect(app["busy"]).to_be_empty()
    line.release()
    app["end"].click()
    result = geonas.evolve(geonas.Mcc(3, 2), geonas.Algorithm(outer="bit-wise"), seed=5)
    expect(app["progress"]).to_have_text(f"Generation {result.generations}: the optimum")


def test_edits_wait_their_turn_behind_a_paste_that_is_being_read(app, line):
    line.hold("open")
    app["architecture"].fill(r"\{(2, 2, 2), (1, 1, 1), (0, 0, 0)\}")
    app.type(app.count("A", 1), "0")
    app["save-network"].click()
    network = geonas.load_network(app.saved_by(line.release))
    assert str(network.architecture) == "{(0,2,2),(1,1,1),(0,0,0)}"
    expect(app["architecture"]).to_have_value("0,2,2;1,1,1;0,0,0")


def test_a_restarted_server_goes_on_where_the_page_was(app, server, visit):
    history = geonas.evolve(geonas.Mcc(3, 2), seed=1).history
    app["step"].click()
    app.shows(history[0].accuracy)
    other = visit().open("#r=2&architecture=1,1,1;1,1,1")
    server.stop()
    try:
        for _ in range(3):
            app["step"].click()
            expect(app["error"]).to_contain_text("does not answer")
        other.type(other.count("B", 2), "2")
        expect(other["error"]).to_contain_text("does not answer")
        expect(other.page.locator("body")).to_have_class(re.compile("stale"))
    finally:
        server.start()
    app.shows(history[1].accuracy)
    expect(app["progress"]).to_have_text(f"Generation {history[1].generation}")
    other.shows(lemma("1,1,1;1,2,1"))
    for tab in (app, other):
        expect(tab["error"]).to_be_hidden()


def test_a_search_and_a_training_go_on_after_ctrl_c_and_a_restart(app, server, visit):
    algorithm = geonas.Algorithm(placement="trained", max_generations=12)
    app.open("#r=2&architecture=1,1,1;1,1,1&max_generations=12&seed=77")
    app["placement"].select_option("trained")
    other = visit().open("#r=4&architecture=" + ";".join(["1,3,7"] * 5))
    with app.page.expect_request("**/api/beginning"):
        app["end"].click()
    other["placement"].select_option("trained")
    expect(other["busy"]).to_contain_text("Training")
    try:
        assert "Traceback" not in server.interrupt()
        expect(app["error"]).to_contain_text("does not answer")
    finally:
        server.start()
    result = geonas.evolve(geonas.Mcc(3, 2), algorithm, seed=77)
    expect(app["progress"]).to_contain_text(f"Generation {result.generations}: ", timeout=120_000)
    expect(other["busy"]).to_be_empty(timeout=120_000)
    other.settle()
    assert not other.network().on_bisectors
    for tab in (app, other):
        expect(tab["error"]).to_be_hidden()
