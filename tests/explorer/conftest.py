"""A real server and a real browser, with a line between them that a test can slow down or cut."""

import json
import math
import os
import shutil
import signal
from contextlib import suppress
from itertools import combinations
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import Error, expect, sync_playwright
from support import GEONAS, start

import geonas

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI",  # a second a tab
]
FIREFOX = os.environ.get("FIREFOX")
PARTIAL = (".crdownload", ".part")


class Server:
    def __init__(self):
        self.port = 0

    def start(self):
        self.process = start(*GEONAS, "explore", "--port", self.port, "--no-browser", "--json")
        self.url = json.loads(self.process.stdout.readline())["url"]
        self.port = urlsplit(self.url).port

    def stop(self):
        self.process.kill()
        self.process.communicate()

    def interrupt(self):
        """Press Ctrl-C, and return what the server has printed on stderr."""
        self.process.send_signal(signal.SIGINT)
        return self.process.communicate(timeout=60)[1]


class Line:
    """Holds the requests to some routes, until the test delivers or drops each."""

    def __init__(self, page):
        self.page, self.routes, self.held = page, (), []
        page.route("**/api/*", self._arrive)

    def _arrive(self, route):
        if urlsplit(route.request.url).path.split("/")[-1] in self.routes:
            self.held.append(route)
        else:
            self.deliver(route)

    def hold(self, *routes):
        self.routes = routes

    def wait_for(self, text):
        """The first held request whose body has this text."""
        for _ in range(1500):
            for route in self.held:
                if route.request.post_data is None:
                    pytest.skip("in Firefox, Playwright cannot read a request's body")
                if text in route.request.post_data:
                    self.held.remove(route)
                    return route
            self.page.wait_for_timeout(20)
        raise AssertionError(f"no request had {text}")

    def deliver(self, route):
        with suppress(Error):  # the page may have given it up
            route.continue_()

    def release(self):
        """Deliver what is held, the newest first, and hold no more."""
        self.routes = ()
        while self.held:
            self.deliver(self.held.pop())


class Explorer:
    """The page, as its user sees it."""

    def __init__(self, page, url, folder):
        self.page, self.url, self.folder = page, url, folder

    def __getitem__(self, name):
        return self.page.locator(f"#{name}")

    def open(self, address=""):
        if self.page.url.startswith(self.url):
            self.navigate(f"location.assign({json.dumps(address or '#')})")
        else:
            self.page.goto(self.url + address)
        self.settle()
        return self

    def navigate(self, script):
        """Move within the page's history. In Firefox, Playwright's own ways wait for a new page."""
        self.page.evaluate(f"""() => new Promise((done) => {{
          addEventListener("popstate", () => setTimeout(done), {{ once: true }});
          {script};
        }})""")

    def back(self):
        self.navigate("history.back()")

    def reopen(self):
        """Leave the address, and follow it as a link."""
        link = f"#{urlencode(self.address)}"
        self.open("#opening").open(link)

    def settle(self):
        self.page.wait_for_selector("body[data-settled=true]")

    def shows(self, accuracy):
        self.settle()
        text = accuracy if isinstance(accuracy, str) else f"{accuracy:.9f}"
        expect(self.page.locator("#scores tr", has_text="Polygons")).to_contain_text(text)

    def count(self, kind, cell):
        return self.page.get_by_label(f"{kind} blocks in cell {cell}", exact=True)

    def handle(self, kind, number, cell):
        return self.page.get_by_role("slider", name=f"{kind} block {number} of cell {cell}")

    def type(self, field, text):
        """Type over a field's text, and stay in it."""
        field.select_text()
        self.keys(text)

    def keys(self, text):
        for key in text:
            self.page.keyboard.press(key.replace("\t", "Tab"))

    def at(self, radius, degrees):
        """The pixel at a share of the disk's radius on the screen."""
        box = self.page.evaluate("document.getElementById('regions').getBoundingClientRect()")
        reach, angle = radius * box["width"] / 2, math.radians(degrees)
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        return x + reach * math.cos(angle), y - reach * math.sin(angle)

    def pixel(self, point):
        """The pixel of a point (x, y), on a disk that is drawn to scale."""
        script = """([x, y]) => new DOMPoint(108 * x, -108 * y)
            .matrixTransform(document.getElementById("disk").getScreenCTM()).toJSON()"""
        place = self.page.evaluate(script, list(point))
        return place["x"], place["y"]

    def assert_apart(self, marks):
        """No two of some round marks overlap on the screen."""
        boxes = marks.evaluate_all(
            "(all) => all.map((one) => one.getBoundingClientRect().toJSON())"
        )
        centres = [(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes]
        nearest = min(math.dist(*pair) for pair in combinations(centres, 2))
        assert nearest > min(box["width"] for box in boxes)

    def drag(self, handle, degrees):
        handle.hover()
        self.page.mouse.down()
        self.page.mouse.move(*self.at(1.2, degrees), steps=3)
        self.page.mouse.up()

    def swipe(self, start, stop):
        """Move a finger from one pixel to another. Only Chromium can."""
        chromium = self.page.context.new_cdp_session(self.page)
        for k in range(6):
            x, y = (a + (b - a) * k / 5 for a, b in zip(start, stop, strict=True))
            touch = {"type": "touchMove" if k else "touchStart", "touchPoints": [{"x": x, "y": y}]}
            chromium.send("Input.dispatchTouchEvent", touch)
        chromium.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def download(self, name):
        return self.saved_by(self[f"save-{name}"].click)

    def saved_by(self, action):
        """The one file that the browser saves. In Firefox, Playwright reports no download."""
        before = set(self.folder.iterdir())
        action()
        for _ in range(3000):
            new = set(self.folder.iterdir()) - before
            with suppress(FileNotFoundError):  # a partial file was renamed
                if new and all(path.suffix not in PARTIAL and path.stat().st_size for path in new):
                    [path] = new
                    return path
            self.page.wait_for_timeout(20)
        raise AssertionError("nothing was saved")

    def drop(self, files):
        """Drop files, each a name and its text, on the page."""
        script = """(files) => {
          const dataTransfer = new DataTransfer();
          for (const name in files) dataTransfer.items.add(new File([files[name]], name));
          document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }"""
        self.page.evaluate(script, files)

    def drop_from_disk(self, *paths):
        """Drag files over the page and let go, as a file manager does. Only Chromium can."""
        if FIREFOX:
            pytest.skip("in Firefox, Playwright cannot drag a file")
        chromium = self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            chromium.send(
                "Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 300, "data": data}
            )

    def network(self):
        return geonas.load_network(self.download("network"))

    @property
    def point(self):
        return [float(self[name].input_value()) for name in "xy"]

    @property
    def address(self):
        self.page.wait_for_selector("body[data-addressed=true]")
        return dict(parse_qsl(self.page.evaluate("location.hash")[1:]))


@pytest.fixture(scope="session")
def server():
    server = Server()
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    """Chromium, or the Firefox that FIREFOX names, which is driven through WebDriver BiDi."""
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not (path or FIREFOX or os.environ.get("CI")):
        pytest.skip("Chromium is not on the PATH, and CHROMIUM is not set")
    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        if FIREFOX:
            saving = {
                "browser.download.dir": str(downloads),
                "browser.download.folderList": 2,  # use that folder
                "browser.download.alwaysOpenPanel": False,  # it would keep the focus
            }
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=FIREFOX, firefox_user_prefs=saving
            )
        else:
            yield playwright.chromium.launch(
                executable_path=path, args=QUIET, downloads_path=downloads
            )


@pytest.fixture(scope="module")
def visit(browser, server, downloads):
    """Makes a tab. It fails if a script does, or if it asks anything of another site."""
    problems = []

    def tab(width=1280, height=720, **device):
        if device and FIREFOX:
            pytest.skip("in Firefox, Playwright has no touch")
        context = browser.new_context(viewport={"width": width, "height": height}, **device)
        if not FIREFOX:
            context.grant_permissions(["clipboard-read", "clipboard-write"])
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda r: server.url in r.url or problems.append(r.url))
        return Explorer(page, server.url, downloads)

    yield tab
    assert not problems


@pytest.fixture(scope="module")
def desk(visit):
    return visit()


@pytest.fixture(scope="module")
def phone(visit):
    """A small one. Tests share it, and each opens its own address."""
    return visit(360, 640, has_touch=True, is_mobile=True)


@pytest.fixture
def app(desk):
    """The opening page. Tests share its tab, since a new one costs more than most of them do."""
    desk.page.bring_to_front()  # in Firefox, a window that another test opened would keep the focus
    desk.page.mouse.move(0, 0)
    return desk.open("#opening")


@pytest.fixture
def line(app):
    line = Line(app.page)
    yield line
    line.release()
    app.page.unroute_all(behavior="ignoreErrors")
