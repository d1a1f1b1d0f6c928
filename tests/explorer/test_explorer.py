import json
import math
import os
import shutil

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright
from support import GEONAS, start

import geonas

STATE = {"r": 2, "architecture": "0,3,0;1,3,0"}


@pytest.fixture(scope="module")
def url():
    with start(*GEONAS, "explore", "--port", "0", "--no-browser", "--json") as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.kill()


@pytest.fixture(scope="module")
def client(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not path and not os.environ.get("CI"):
        pytest.skip("Chromium is not on the PATH, and CHROMIUM is not set")
    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def page(browser, url):
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page, problems = context.new_page(), []
        page.on("pageerror", problems.append)
        page.on(
            "request",
            lambda r: r.url.removeprefix("blob:").startswith(url) or problems.append(r.url),
        )
        page.goto(url)
        shows(page, "0.825821610")
        yield page
        assert not problems


def shows(page, accuracy):
    text = accuracy if isinstance(accuracy, str) else f"{accuracy:.9f}"
    expect(page.locator("#scores tr", has_text="Polygons")).to_contain_text(text)


def on_screen(page, radius, degrees):
    box, angle = page.locator("#disk").bounding_box(), math.radians(degrees)
    unit = radius * min(box["width"], box["height"]) / 3
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    return x + unit * math.cos(angle), y - unit * math.sin(angle)


def test_the_server_checks_host_size_and_type(client):
    assert client.get("/", headers={"Host": "other.example"}).status_code == 400
    assert client.post("/api/view", json={"state": STATE, "pad": " " * 2**18}).status_code == 413
    assert client.post("/api/view", content=json.dumps({"state": STATE})).status_code == 415
    assert client.get("/app.py").status_code == 404
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"r": 500}, "r: "),
        ({"architecture": "999,0,0"}, "up to 24 classes"),
        ({"architecture": "examples/figure2b.json"}, "three counts"),
        ({"angles": [1.0]}, "angles must be 7"),
        ({"angles": ["nan"] * 7}, "angles: "),
        ({"placement": "custom"}, "angles"),
    ],
)
def test_bad_requests_get_a_message(client, change, named):
    reply = client.post("/api/view", json={"state": STATE | change})
    assert reply.status_code == 400 and named in reply.json()["error"]


def test_counts_sizes_and_placements_by_keyboard(page):
    page.get_by_label("C blocks in cell 1").focus()
    page.keyboard.press("ArrowUp")
    shows(page, geonas.lemma("0,3,1;1,3,0", 2).accuracy)
    expect(page.get_by_label("C blocks in cell 1")).to_be_focused()
    page.locator("#classes").press("ArrowUp")
    shows(page, geonas.lemma("0,3,1;1,3,0;1,1,1", 2).accuracy)
    page.locator("#r").press("ArrowUp")
    shows(page, geonas.lemma("0,3,1;1,3,0;1,1,1", 3).accuracy)
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280
    page.select_option("#preset", "Perfect without Section 3.1's conditions")
    shows(page, 1.0)
    page.select_option("#placement", "paper")
    shows(page, "0.996811920")


def test_hovering_shows_a_point_and_lights_a_block(page):
    page.mouse.move(*on_screen(page, 0.985, 195))
    expect(page.locator("#point")).to_contain_text("h1.41.50.6softmax0.390.430.18")
    expect(page.locator("#point-summary")).to_have_text("Label 2; predicted 2.")
    page.locator(".block").first.hover()
    expect(page.locator("#lit")).not_to_have_attribute("d", "")


def test_dragging_sharing_and_downloading(page, tmp_path):
    block = page.locator(".block").first
    for snap, target in ((True, 285), (False, 280)):
        page.locator("#snap").set_checked(snap)
        block.hover()
        page.mouse.down()
        page.mouse.move(*on_screen(page, 1.2, 280), steps=4)
        page.mouse.up()
        page.wait_for_function(
            f"() => Math.abs(document.querySelector('.block').ariaValueNow - {target}) < 0.5"
        )
    expect(page.locator("#scores")).to_contain_text("off the bisectors")
    with page.expect_download() as download:
        page.click("#save-network")
    network = geonas.load_network(download.value.path())
    with page.expect_download() as download:
        page.click("#save-svg")
    assert 'id="class-3"' in download.value.path().read_text()
    other = page.context.new_page()
    other.goto(page.url)
    shows(other, geonas.measure_polygons(network).accuracy)
    other.locator("#snap").check()
    other.locator(".block").first.focus()
    for _ in range(2):
        other.keyboard.press("ArrowRight")
    expect(other.locator(".block").first).to_have_attribute("aria-valuenow", "345")


def test_the_search_is_the_seeded_one(page):
    history = geonas.evolve(geonas.Mcc(3, 2), seed=1).history
    for step in history[:2]:
        page.click("#step")
        expect(page.locator("#progress")).to_have_text(f"Generation {step.generation}")
        shows(page, step.accuracy)
    page.reload()
    expect(page.locator("#progress")).to_have_text(f"Generation {history[1].generation}")
    page.click("#play")
    page.get_by_role("button", name="Pause").click()
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#progress")).to_have_text(f"Generation {history[-1].generation}: done")
    shows(page, 1.0)


def test_a_slow_fit_freezes_nothing_and_its_late_reply_is_dropped(page):
    page.evaluate("""() => {
      const real = window.fetch;
      const gate = new Promise((open) => (window.release = open));
      window.fetch = async (route, options) => {
        if (!options.body.includes("trained")) return real(route, options);
        const reply = await (await real(route, { ...options, signal: null })).json();
        await gate;
        setTimeout(() => (window.delivered = true), 50);
        return { ok: true, json: async () => reply };
      };
    }""")
    page.select_option("#preset", "A block off the bisectors wins more")
    expect(page.locator("#busy")).to_contain_text("Training")
    page.select_option("#preset", "A spare B wins a segment")
    shows(page, "0.662910805")
    page.evaluate("window.release()")
    page.wait_for_function("() => window.delivered")
    shows(page, "0.662910805")


def test_a_bad_link_is_shown_as_text(page, url):
    page.goto(f"{url}#r=2&architecture=<b>1</b>,2,3")
    expect(page.locator("#error")).to_contain_text("<b>1</b>")
    assert page.locator("#error b").count() == 0
