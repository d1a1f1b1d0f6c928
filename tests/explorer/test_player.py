"""Watching a search: its end, its company, its notes and its refusals."""

import base64
import io
import os

import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

import geonas

MCC_4_2 = "#r=2&architecture=1,1,1;1,1,1;1,1,1"

pytestmark = pytest.mark.slow


def test_gsemo_ends_on_the_commands_network_with_its_archive_on_the_front(app):
    result = geonas.evolve(geonas.Mcc(4, 2), geonas.Algorithm(selection="gsemo"), seed=1)
    app.open(f"{MCC_4_2}&selection=gsemo")
    app["step"].click()
    expect(app["members"].locator("circle")).to_have_count(1)
    app["end"].click()
    expect(app["progress"]).to_have_text("Generation 3,036: the whole exact front")
    assert app.network().architecture == result.architecture
    expect(app["members"].locator("circle")).to_have_count(len(result.archive))
    expect(app["keys"]).to_contain_text("the exact front")


def test_a_population_and_a_validation_set_are_labelled(app):
    algorithm = geonas.Algorithm(selection="aging:3", parents=6, validation=30)
    result = geonas.evolve(geonas.Mcc(4, 2), algorithm, seed=1)
    app.open(f"{MCC_4_2}&selection=aging:3&parents=6&validation=30&step=1")
    expect(app["members"].locator("circle")).to_have_count(6)
    for words in (
        "a population of 6",
        "true accuracy",
        "on the validation points",
        f"first 100% on the points: generation {result.validated_at}",
    ):
        expect(app["keys"]).to_contain_text(words)


def test_a_blind_walk_is_noted_while_it_is_shown(app):
    app.open(f"{MCC_4_2}&selection=comma&max_generations=50")
    app["step"].click()
    expect(app["note"]).to_contain_text("a blind walk")
    app["selection"].select_option("best")
    expect(app["note"]).to_be_hidden()
    app["init_max"].fill("1")
    app["max_blocks"].fill("10")
    app["step"].click()
    expect(app["note"]).to_contain_text("with “Most blocks”=10 every run goes on to its budget")


def test_play_after_painting_shows_the_decisions(app):
    app["paint"].click()
    app.page.mouse.click(*app.at(0.5, 45))
    expect(app["errors"].locator("path")).to_have_count(0)
    app["speed"].select_option("slow")
    app["play"].click()
    expect(app["progress"]).to_contain_text("Generation")
    expect(app["errors"].locator("path").first).to_be_visible()
    expect(app["paint"]).to_have_attribute("aria-pressed", "false")


def test_play_asks_again_for_a_search_that_failed(app, line):
    line.hold("beginning")
    app["end"].click()
    line.wait_for("seed").fulfill(status=500)
    expect(app["error"]).to_contain_text("answered 500")
    line.release()
    app["end"].click()
    expect(app["progress"]).to_contain_text("the optimum")
    expect(app["error"]).to_be_hidden()


def test_every_example_has_a_sentence(app):
    sentences = set()
    for name in app["preset"].locator("option:enabled").all_text_contents():
        app["preset"].select_option(name)
        sentences.add(app["sentence"].text_content())
    assert len(sentences) == 12 and "" not in sentences


def test_messages_leave_the_disk_of_a_small_phone_clear(phone):
    app = phone.open()

    def assert_clear_and_dismissable(box):
        expect(app[box]).to_be_visible()
        play = app["play"].bounding_box()
        assert app[box].bounding_box()["y"] >= play["y"] + play["height"]
        assert play["y"] >= app["disk"].bounding_box()["y"] + app["disk"].bounding_box()["height"]
        app[box].get_by_role("button", name="Dismiss").tap()
        expect(app[box]).to_be_hidden()

    app["play"].tap()
    assert_clear_and_dismissable("status")
    app.open("#seed=none")
    assert_clear_and_dismissable("alert")
    assert app.page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_refusal_stands_once_beside_its_setting_and_its_advice_works(phone):
    app = phone.open("#r=2&architecture=1,1,1&selection=gsemo&population=4&parents=2")
    app["play"].tap()
    refusal = app.page.get_by_text("Leave out")
    expect(refusal).to_have_count(1)
    expect(refusal).to_be_in_viewport(ratio=0.99)
    field = app.page.locator(".setting", has=refusal).locator("select, input").first
    field.tap(trial=True)  # nothing covers it
    for name in ("population", "parents"):
        app[name].fill("")
    app["end"].tap()
    expect(app["progress"]).to_contain_text("the whole exact front")


def test_the_end_of_an_unfinished_run_is_the_last_frame_known(app, line):
    app.open(f"{MCC_4_2}&selection=gsemo")
    line.hold("beginning", "search")
    app["end"].click()
    asked = line.wait_for("gsemo")
    whole = asked.fetch().json()
    before_last, last = whole["frames"][5:7]
    asked.fulfill(json=whole | {"frames": whole["frames"][:7], "stop": "unfinished"})
    expect(app["progress"]).to_have_text(f"Generation {last['generation']}. Searching…")
    expect(app["keys"]).to_contain_text(f"the archive of {len(last['archive'])};")
    assert str(app.network().architecture) == whole["networks"][last["network"]]["architecture"]
    app["step-back"].click()
    expect(app["progress"]).to_have_text(f"Generation {before_last['generation']}")
    app.count("A", 1).fill("9")
    expect(app["keys"]).not_to_contain_text("the archive of")


def test_a_sentence_goes_with_its_example_and_moves_nothing(phone):
    app = phone.open()
    place = app["disk"].bounding_box()
    app["step"].tap()
    expect(app["sentence"]).to_be_empty()
    assert app["disk"].bounding_box() == place
    app["undo"].tap()
    expect(app["sentence"]).to_contain_text("Cell 1's B block")
    app["classes"].fill("4")
    expect(app["sentence"]).to_be_empty()


@pytest.mark.skipif("FIREFOX" in os.environ, reason="only Chromium can be filmed")
def test_no_other_panel_is_painted_over_the_chart(visit):
    """Stale pixels last a single frame, which a screenshot would miss."""
    app = visit(1366, 768).open()
    chromium = app.page.context.new_cdp_session(app.page)
    film = []

    def keep(frame):
        film.append(frame["data"])
        chromium.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    def play_to(step):
        app.page.wait_for_function(f"() => document.getElementById('scrubber').value >= {step}")

    chromium.on("Page.screencastFrame", keep)
    app.type(app["classes"], "12")
    app["play"].click()
    play_to(1)
    chromium.send("Page.startScreencast", {"format": "png"})
    play_to(8)
    chromium.send("Page.stopScreencast")
    box = app["curve"].evaluate("(chart) => chart.getBoundingClientRect().toJSON()")
    top, bottom, left, right = (int(box[side]) for side in ("top", "bottom", "left", "right"))
    app.page.close()
    pictures = (imread(io.BytesIO(base64.b64decode(data))) for data in film)
    inked = [(picture[top:bottom, left:right] < 0.99).any(axis=2).mean() for picture in pictures]
    assert 0 < max(inked) < 1.3 * min(inked)


def test_inherited_blocks_play_to_the_commands_network_and_can_then_be_moved(app):
    settings = {"train_steps": 3, "max_blocks": 30}
    algorithm = geonas.Algorithm(placement="inherited", **settings)
    result = geonas.evolve(geonas.Mcc(3, 2), algorithm, seed=1)
    expect(app["train_steps"]).to_be_hidden()
    app["placement"].select_option("inherited")
    app.shows("0.825821610")
    for name, value in settings.items():
        app[name].fill(str(value))
    app["step"].click(click_count=2)
    app.shows(result.history[1].accuracy)
    app["speed"].select_option("fast")
    app["play"].click()
    expect(app["progress"]).to_have_text(f"Generation {result.generations:,}: the optimum")
    app.reopen()
    assert app.network().blocks == result.network.blocks
    expect(app["blocks"].locator(".block")).to_have_count(result.architecture.blocks)
    app["blocks"].locator(".block").first.press("ArrowRight")
    assert app.address["placement"] == "inherited" and "step" not in app.address
    app["undo"].click()
    expect(app["progress"]).to_contain_text("the optimum")
