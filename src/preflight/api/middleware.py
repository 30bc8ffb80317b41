"""What every request passes: its id, the limit on its body, the log, and the answer to a crash."""

import time

import structlog
from prometheus_client import CollectorRegistry, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from preflight.api.errors import error_response
from preflight.platform.errors import Refusal
from preflight.platform.ids import new_id

log = structlog.get_logger()
# The longest inline HTML, with every character written as a pair of escapes.
MAX_JSON_BYTES = 13 << 20
_UNLOGGED = ("/healthz", "/readyz", "/metrics")
_CRASH = "The service had an internal error. Try again, and if it happens again, give the operator this request id."


class Doorway:
    def __init__(self, app: ASGIApp, metrics: CollectorRegistry) -> None:
        self._app = app
        self._seconds = Histogram(
            "preflight_http_request_seconds",
            "The requests that this process served.",
            ["route", "status"],
            buckets=(0.005, 0.025, 0.1, 0.5, 2.5, 10),
            registry=metrics,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request_id, started, status = new_id("req"), time.perf_counter(), 0
        state = scope["state"] = {**scope.get("state", {}), "request_id": request_id}
        own_headers = [(b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")]

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *own_headers]
            await send(message)

        # An upload's content has its own limit, and so have the console's forms.
        takes_json = scope["method"] != "PUT" and scope["path"].startswith("/v1/")
        with structlog.contextvars.bound_contextvars(request_id=request_id):
            try:
                await self._app(scope, _limited(scope, receive) if takes_json else receive, send_marked)
            except Exception:
                log.exception("request_crashed")
                if not status:
                    await error_response(request_id, Refusal(500, "service_unavailable", _CRASH))(
                        scope, receive, send_marked
                    )
            # The route's pattern, since a path may hold a one-time link.
            route = getattr(scope.get("route"), "path", "unknown")
            if route not in _UNLOGGED:
                seconds = time.perf_counter() - started
                self._seconds.labels(route, status).observe(seconds)
                ids = {name: value[:40] for name, value in scope.get("path_params", {}).items() if name.endswith("_id")}
                fields = {"method": scope["method"], "route": route, "status": status, "ms": round(seconds * 1000, 1)}
                log.info("request", **{"key_id": state.get("key_id")} | ids, **fields)
        return None


def _limited(scope: Scope, receive: Receive) -> Receive:
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        declared = next((value for name, value in scope["headers"] if name == b"content-length"), b"0")
        if int(declared) <= MAX_JSON_BYTES:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= MAX_JSON_BYTES:
                return message
        raise Refusal(413, "body_too_large", "A JSON body has at most 13 MiB. Send large HTML as an upload.")

    return receive_within_limit
