"""The Memory page for one person's browser, on loopback."""

import secrets
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from wellkept.errors import WellkeptError
from wellkept.locales import _, speaking
from wellkept.service.memory import Memory
from wellkept.views.page import api
from wellkept.views.page.request import Viewer
from wellkept.web import page_files

_COOKIE = "wellkept"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server:
    """The socket is opened at once, so the addresses are known before `run` is called."""

    def __init__(self, memory: Memory, port: int = 0) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except (OSError, OverflowError) as error:
            message = _("Cannot listen on port {port}: {cause}").format(port=port, cause=error)
            raise WellkeptError("INVALID_INPUT", message) from None
        self._memory, self._files = memory, page_files()
        self._host = f"127.0.0.1:{self._socket.getsockname()[1]}"
        self._token, self._cookie, self._single_use = (secrets.token_urlsafe(24) for _each in range(3))
        # A browser sends a cookie to every port of a host. Under a secret path, no other server gets it.
        self._path = f"/{secrets.token_urlsafe(12)}/"
        self.address = f"http://{self._host}/?token={self._token}"
        # Any process can read a browser's command line, so the address that goes there works only once.
        self.single_use_address = f"http://{self._host}/?token={self._single_use}"

    def run(self) -> None:
        """Serve until the process is interrupted."""
        routes = [
            Route("/", self._log_in),
            Route(f"{self._path}api", self._answer, methods=["GET", "POST"]),
            Route(self._path + "{name:path}", self._file),
        ]
        app = Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=self._guard)])
        settings = uvicorn.Config(
            app,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=3,
        )
        with self._socket, suppress(KeyboardInterrupt):
            uvicorn.Server(settings).run([self._socket])

    async def _guard(self, request: Request, serve: Callable[[Request], Awaitable[Response]]) -> Response:
        # A browser always sends Origin with a POST. Checking Host stops DNS rebinding.
        own = f"http://{self._host}"
        origin = request.headers.get("origin", own if request.method != "POST" else "")
        if request.headers.get("host") != self._host or origin != own:
            response = self._refusal(403)
        elif request.url.path != "/" and not _matches(request.cookies.get(_COOKIE), self._cookie):
            response = self._refusal(401)
        else:
            response = await serve(request)
        response.headers.update(_HEADERS)
        return response

    async def _log_in(self, request: Request) -> Response:
        token = request.query_params.get("token")
        if _matches(token, self._single_use):
            self._single_use = secrets.token_urlsafe(24)
        elif not _matches(token, self._token):
            return self._refusal(401)
        response = RedirectResponse(self._path, 303)
        response.set_cookie(_COOKIE, self._cookie, path=self._path, httponly=True, samesite="strict")
        return response

    async def _file(self, request: Request) -> Response:
        found = self._files.get(request.path_params["name"] or "index.html")
        return FileResponse(found[0], media_type=found[1]) if found else Response(status_code=404)

    async def _answer(self, request: Request) -> Response:
        action, length = None, request.headers.get("content-length", "")
        if request.method == "POST":
            if not length.isdecimal() or int(length) > api.max_action_bytes(self._memory.config):
                return Response(status_code=413)
            action = await request.body()
        answer = await run_in_threadpool(
            api.respond, Viewer(self._memory), dict(request.query_params), action
        )
        return Response(msgspec.json.encode(answer), media_type="application/json")

    def _refusal(self, status: int) -> Response:
        with speaking(self._memory.config.language):
            return PlainTextResponse(_("Open the address that `wellkept ui` has printed."), status)


def _matches(given: str | None, secret: str) -> bool:
    return secrets.compare_digest((given or "").encode("utf-8", "replace"), secret.encode())
