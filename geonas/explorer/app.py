"""The explorer's routes, and the checks that every request passes first.

The routes under /api/ are the page's own, and change with it. `requests.py` has what they take.

    setup                  Limits, colours, examples and the search's settings
    scene                  A network's pieces of the disk, its scores and its wrong faces
    point                  Every layer's output at a point
    search                 A run's frames
    beginning              The first of those, quickly. If more follow, `stop` is "unfinished".
    draw, corner           Shapes with one more polygon, or with a corner moved
    network, problem       A file to download
    open                   What an uploaded file holds
"""

import asyncio
import mimetypes
from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from geonas.base.errors import InputError
from geonas.explorer import drawing, menus, problems, scenes, searches, uploads
from geonas.explorer.networks import is_fitted, network_of
from geonas.explorer.request_queue import RequestQueue
from geonas.explorer.requests import MOST_BYTES, CornerMove, Point, Run, State, Stroke, Upload
from geonas.network.file import network_text
from geonas.problem.architecture import Architecture
from geonas.problem.file import problem_text

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
# Windows' registry often calls these text/plain, which a browser refuses for a module.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)


async def _guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
    """Take only small JSON bodies. Another site's page cannot send JSON without asking first."""
    if request.method == "POST":
        length = request.headers.get("content-length", "")
        if not length.isdecimal() or "transfer-encoding" in request.headers:
            return _refusal(411, "a request must state its length")
        if len(length) > 9 or int(length) > MOST_BYTES:
            return _refusal(413, f"a request may have at most {MOST_BYTES:,} bytes")
        if not request.headers.get("content-type", "").startswith("application/json"):
            return _refusal(415, "a request must be JSON")
    response = await proceed(request)
    response.headers.update(_HEADERS)
    return response


def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _refusal(error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        name = next(part for part in reversed(first["loc"]) if isinstance(part, str))
        return _refusal(400, f"{ascii(name[:40])[1:-1]}: {first['msg']}")
    return _refusal(400, str(error))


def create_app(stopping: asyncio.Event) -> FastAPI:
    """The explorer as an ASGI application. The server sets `stopping` when it shuts down."""
    app = FastAPI(openapi_url=None)  # its documentation pages would load from a CDN
    app.middleware("http")(_guard)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    for kind in (InputError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    fitting = RequestQueue(2, stopping)
    beginning = RequestQueue(2, stopping)
    searching = RequestQueue(2, stopping)  # these may all be waiting for the compiler
    measuring = RequestQueue(2, stopping)
    reading = RequestQueue(2, stopping)

    async def fit(request: Request, state: State) -> None:
        """Slow fits have a queue of their own, so that they hold up nothing else."""
        if is_fitted(state):
            await fitting.run(request, network_of, state)

    @app.post("/api/scene")
    async def scene(state: State, request: Request) -> Response:
        await fit(request, state)
        return JSONResponse(await measuring.run(request, scenes.scene, state))

    @app.post("/api/point")
    async def point(body: Point, request: Request) -> Response:
        await fit(request, body.state)
        return JSONResponse(await measuring.run(request, scenes.point, body))

    @app.post("/api/beginning")
    async def search_beginning(body: Run, request: Request) -> Response:
        return JSONResponse(await beginning.run(request, searches.beginning, body))

    @app.post("/api/search")
    async def search(body: Run, request: Request) -> Response:
        return JSONResponse(await searching.run(request, searches.whole, body))

    @app.post("/api/network")
    async def network(state: State, request: Request) -> Response:
        await fit(request, state)
        text = network_text(await measuring.run(request, network_of, state))
        return Response(text, media_type="application/json")

    @app.post("/api/problem")
    def problem(state: State) -> Response:
        asked = problems.problem_asked(Architecture(state.architecture).classes, state)
        return Response(problem_text(asked) + "\n", media_type="application/json")

    @app.post("/api/draw")
    async def draw(stroke: Stroke, request: Request) -> object:
        return await reading.run(request, drawing.draw, stroke)

    @app.post("/api/corner")
    async def corner(move: CornerMove, request: Request) -> object:
        return await reading.run(request, drawing.move_corner, move)

    @app.post("/api/open")
    async def open_file(upload: Upload, request: Request) -> object:
        return await reading.run(request, uploads.read, upload)

    app.get("/api/setup")(menus.setup)
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app
