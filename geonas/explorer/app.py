"""The explorer's routes, and the checks that every request passes first."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from geonas.base.errors import InputError
from geonas.explorer import scenes
from geonas.explorer.requests import MOST_BYTES, State, View
from geonas.network.file import network_text
from geonas.plots.style import render
from geonas.plots.views import view_figure

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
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


def create_app() -> FastAPI:
    """The explorer as an ASGI application."""
    app = FastAPI(openapi_url=None)  # its documentation pages would load from a CDN
    app.middleware("http")(_guard)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    for kind in (InputError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    fitting, drawing = asyncio.Semaphore(2), threading.Lock()

    @app.post("/api/view")
    async def view(body: View, request: Request) -> Any:
        if body.state.placement == "trained" and body.state.angles is None:
            async with fitting:  # slow fits queue here, and those that nobody awaits are dropped
                if await request.is_disconnected():
                    return _refusal(408, "the page has moved on")
                await run_in_threadpool(scenes.network_of, body.state)
        return await run_in_threadpool(scenes.view, body)

    @app.post("/api/svg")
    def svg(state: State) -> Response:
        network = scenes.network_of(state)
        with drawing:  # matplotlib's settings are global
            return Response(render(view_figure(network), "svg"), media_type="image/svg+xml")

    @app.post("/api/network")
    def network(state: State) -> Response:
        return Response(network_text(scenes.network_of(state)), media_type="application/json")

    app.get("/api/setup")(scenes.setup)
    app.post("/api/point")(scenes.point)
    app.post("/api/search")(scenes.run)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app
