import asyncio
import base64
import json
import math
import mimetypes
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from starlette.exceptions import HTTPException

import geonas
from geonas.explorer.request_queue import RequestQueue, stop_if_abandoned
from geonas.explorer.server import _listen
from geonas.explorer.serving import ExplorerServer
from geonas.problem.file import parse_problem, problem_text

STATE = {"r": 2, "architecture": "0,3,0;1,3,0"}
LABELS = {"triangles": [1, 1, 2, 3, 2, 1, 3, 2, 2, 3], "segments": [1, 2, 2, 1, 3, 3, 3, 1, 2, 2]}


@pytest.fixture(scope="module")
def client():
    """A client of the real server. That runs in this process, which has already imported torch."""
    server = ExplorerServer()
    with _listen(0) as listener, ThreadPoolExecutor(1) as thread:
        thread.submit(server.run, [listener])
        url = "http://{}:{}".format(*listener.getsockname())
        try:
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.should_exit = True


@pytest.fixture(scope="module")
def ask(client):
    return lambda route, **body: client.post(f"/api/{route}", json=body).json()


def upload(ask, data, name="mine.txt"):
    return ask("open", name=name, data=base64.b64encode(data).decode())


def test_the_server_checks_host_size_and_type(client):
    assert client.get("/", headers={"Host": "other.example"}).status_code == 400
    for route in ("point", "scene", "open", "problem", "search"):
        assert client.post(f"/api/{route}", json={"pad": " " * 2**22}).status_code == 413
        assert client.post(f"/api/{route}", content=json.dumps(STATE)).status_code == 415
    asked = {"Origin": "http://other.example", "Access-Control-Request-Method": "POST"}
    assert "access-control-allow-origin" not in client.options("/api/open", headers=asked).headers
    assert client.get("/app.py").status_code == 404
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"r": 500}, "r: "),
        ({"r": None}, "either r or a problem"),
        ({"problem": LABELS}, "either r or a problem"),
        ({"r": None, "problem": LABELS | {"segments": [4] * 10}}, "class 4"),
        ({"architecture": "999,0,0"}, "up to 24 classes"),
        ({"architecture": "examples/figure2b.json"}, "three counts"),
        ({"angles": [1.0]}, "angles must be 7"),
        ({"angles": ["nan"] * 7}, "angles: "),
        ({"placement": "custom"}, "angles"),
    ],
)
def test_bad_requests_get_a_message(client, change, named):
    reply = client.post("/api/scene", json=STATE | change)
    assert reply.status_code == 400 and named in reply.json()["error"]


@settings(max_examples=6)
@given(st.lists(st.floats(0, 6.28), min_size=7, max_size=7))
def test_the_wrong_faces_lead_to_points_that_are_wrong(ask, angles):
    scene = ask("scene", **STATE, angles=angles)
    problem, lost = geonas.Mcc(3, 2), 0
    for wrong in scene["wrong"]:
        area = problem.triangle_area if wrong["face"] < 12 else problem.segment_area
        lost += wrong["share"] * area / math.pi
        x, y = wrong["point"]
        point = ask("point", state=scene["state"], x=x, y=y)
        assert point["face"] == wrong["face"]
        assert point["label"] != point["predicted"] == wrong["predicted"]
    assert 1 - lost == pytest.approx(scene["accuracy"], abs=1e-5)


def test_cells_that_are_kept_measure_as_new_ones_do(ask):
    for counts in ("1,2,0;0,3,1;2,1,1", "1,2,0;0,1,1;2,1,1", "0,1,1;1,2,0;2,1,1"):
        fresh = geonas.evaluate(geonas.build_network(counts, 3), samples=4000, seed=0)
        scores = ask("scene", r=3, architecture=counts)["scores"]
        assert scores[2][2] == list(fresh.network.score)
        low, high = map(float, scores[3][1].split(" to "))
        assert low <= fresh.samples.low < low + 1e-3 and high - 1e-3 < fresh.samples.high <= high


def test_a_block_with_no_angle_takes_a_free_seat(ask):
    seats = [geonas.Mcc(2, 2).bisector(wedge) for wedge in (1, 3)]
    scene = ask("scene", r=2, architecture="0,2,0", placement="custom", angles=[seats[1], None])
    assert scene["angles"] == [[], seats[::-1], []]


def test_a_point_is_traced_through_every_neuron(ask):
    point = ask("point", state=STATE, x=0.9, y=0.2)
    assert point["blocks"] == [[[], [1, 0, 0], []], [[0], [0, 0, 0], []]]
    assert point["neurons"][0][1][:2] == [[1, 1], [0, 1]]
    assert not point["onEdge"] and ask("point", state=STATE, x=0.0, y=0.5)["onEdge"]


@settings(max_examples=15)
@given(st.integers(0, 30), st.tuples(*[st.integers(-10, 10).map(lambda k: k / 10)] * 2))
def test_any_corner_can_go_anywhere_and_the_shapes_stay_a_problem(ask, number, to):
    first = ask("draw", corners=[(-0.6, -0.4), (0.7, -0.3), (0, 0.7)])
    shapes = ask("draw", shapes=first["shapes"], corners=[(0, 0), (0.6, 0), (0.5, 0.5)])["shapes"]
    corners = shapely.get_coordinates(parse_problem(shapes).regions).tolist()
    moved = ask("corner", shapes=shapes, corner=corners[number % len(corners)], to=to)
    one, two, _ = parse_problem(moved["shapes"]).regions
    assert (one & two).area < 1e-9 < (one | two).area


def test_a_moved_corner_keeps_a_border_shared_and_covers_what_it_reaches(ask):
    def moved(corner, to):
        return parse_problem(ask("corner", shapes=shapes, corner=corner, to=to)["shapes"]).regions

    wall = shapely.box(-0.5, -0.5, 0.5, 0)
    shapes = f"{wall.wkt}\n{shapely.Polygon([(-0.2, 0), (0.2, 0), (0, 0.4)]).wkt}"
    for corner, to in [((0.2, 0), (0.2, 0.1)), ((0.2, 0), (0.2, -0.2))]:
        whole = shapely.union_all(moved(corner, to))
        assert whole.geom_type == "Polygon" and not whole.interiors
    below, above, _ = moved((0, 0.4), (0, -0.4))
    assert (above.area, below.area) == pytest.approx((0.08, wall.area - 0.08))


def test_a_polygon_that_would_do_nothing_or_leave_nothing_is_refused(ask):
    def refusal(polygon, label):
        return ask("draw", shapes=shapes, corners=polygon.exterior.coords[1:], label=label)["error"]

    shapes = shapely.box(0, 0, 0.5, 0.5).wkt
    assert "belongs to class 1 already" in refusal(shapely.box(0, 0, 0.2, 0.2), 1)
    assert "outside the disk" in refusal(shapely.box(0.9, 0.9, 1, 1), 1)
    assert "only the background" in refusal(shapely.box(-1, -1, 1, 1), 2)


def test_uploads_are_told_apart(ask, root):
    network = upload(ask, (root / "examples/figure2b.json").read_bytes())
    assert (network["kind"], network["r"], len(network["angles"])) == ("network", 2, 7)
    rows = [f"{inner};{outer}" for inner, outer in zip(*LABELS.values(), strict=True)]
    for text in (json.dumps(LABELS), "\r\n".join(["Triangle;Segment", *rows]), "\n".join(rows)):
        problem = upload(ask, text.encode("utf-16"))
        assert problem["problem"] == LABELS | {"name": "mine"} and problem["classes"] == 3
    for text in ("A,B,C\n0,3,0\n1,3,0", r"$x = \{(0, 3, 0), (1, 3, 0)\}$"):
        assert upload(ask, text.encode())["architecture"] == "{(0,3,0),(1,3,0)}"
    assert upload(ask, b"")["error"] == "mine.txt: it is empty"
    assert "up to 24 classes" in upload(ask, b"1,1,1;" * 30)["error"]


def test_work_that_nobody_waits_for_is_dropped():
    class Page:
        def __init__(self):
            self.gone = asyncio.Event()

        async def receive(self):
            await self.gone.wait()
            return {"type": "http.disconnect"}

    started = []

    def endless(job):
        started.append(job)
        for _ in range(3000):
            threading.Event().wait(0.01)
            stop_if_abandoned()

    async def leave():
        queue, pages = RequestQueue(1, asyncio.Event()), [Page(), Page()]
        jobs = [asyncio.create_task(queue.run(page, endless, k)) for k, page in enumerate(pages)]
        while not started:
            await asyncio.sleep(0.01)
        for page in reversed(pages):
            page.gone.set()
        return await asyncio.gather(*jobs, return_exceptions=True)

    assert [type(end) for end in asyncio.run(leave())] == [HTTPException] * 2
    assert started == [0]


def test_the_pages_files_have_their_types_whatever_the_system_says(root, monkeypatch):
    from geonas.explorer.app import create_app

    files = list((root / "geonas" / "explorer" / "static").iterdir())
    mimetypes.init()
    for file in files:
        monkeypatch.setitem(mimetypes.types_map, file.suffix, "text/plain")
    assert mimetypes.guess_type("main.js") == ("text/plain", None)

    async def served_types():
        transport = httpx.ASGITransport(create_app(asyncio.Event()))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            replies = [await client.get(f"/{file.name}") for file in files]
        return {reply.headers["content-type"].split(";")[0] for reply in replies}

    with ThreadPoolExecutor(1) as pool:  # Playwright may have an event loop on this thread
        served = pool.submit(asyncio.run, served_types()).result()
    assert served == {"text/css", "text/html", "text/javascript", "image/svg+xml"}


def test_points_that_the_page_would_misplace_are_refused(ask):
    on_a_map = geonas.Transform(meridian=10)
    points = geonas.Points([(10, 5), (12, 6)], ["oak", "elm"], transform=on_a_map)
    assert "projected map" in upload(ask, problem_text(points).encode())["error"]
