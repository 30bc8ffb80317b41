"""One authenticated request. Handlers are plain functions, so each request changes thread only once."""

from collections.abc import Callable
from typing import Annotated, Concatenate, ParamSpec, TypeVar
from urllib.parse import urlencode

from fastapi import Depends, Query, Request, Response

from preflight.platform import serial
from preflight.platform.paging import PageRequest
from preflight.platform.runtime import Db, Runtime
from preflight.tenants.access import Actor
from preflight.tenants.idempotency import once, request_identity
from preflight.tenants.keys import authenticate

P = ParamSpec("P")
T = TypeVar("T")
Operation = Callable[Concatenate[Db, Actor, P], T]
Cursor = Annotated[str | None, Query(min_length=1, max_length=512, description="`next_cursor`, unchanged.")]
Limit = Annotated[int, Query(ge=1, le=100)]
REPLAYED = {"Idempotent-Replayed": "true"}


def json_response(content: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    body = content if isinstance(content, bytes) else serial.encode(content)
    return Response(body, status, headers, media_type="application/json")


class Call:
    def __init__(self, request: Request, body: bytes = b"") -> None:
        self.request = request
        self.runtime: Runtime = request.app.state.runtime
        self._body = body
        self._actor: Actor | None = None

    @property
    def actor(self) -> Actor:
        if self._actor is None:
            scheme, _, key = self.request.headers.get("authorization", "").partition(" ")
            with self.runtime.read() as db:
                self._actor = authenticate(db, key.strip() if scheme.lower() == "bearer" else None)
            self.request.state.key_id = self._actor.id
            self.request.app.state.rate_limiter.admit(self._actor.id)
        return self._actor

    @property
    def base_url(self) -> str:
        return (self.runtime.settings.base_url or str(self.request.base_url)).rstrip("/")

    def identity(self) -> str:
        """Of an idempotent request."""
        actor, keys = self.actor, self.request.headers.getlist("idempotency-key")
        route = f"{self.request.method} {self.request.scope['path']}"
        return request_identity(actor, route, keys[0] if len(keys) == 1 else None)

    def page(self, cursor: str | None, limit: int) -> PageRequest:
        filters = sorted(pair for pair in self.request.query_params.items() if pair[0] not in ("cursor", "limit"))
        return PageRequest(f"{self.actor.id} {self.request.scope['path']}?{urlencode(filters)}", cursor, limit)

    def fetch(self, operation: Operation[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        actor = self.actor
        with self.runtime.read() as db:
            return operation(db, actor, *args, **kwargs)

    def read(self, operation: Operation[P, object], *args: P.args, **kwargs: P.kwargs) -> Response:
        return json_response(self.fetch(operation, *args, **kwargs))

    def change(self, operation: Operation[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        actor = self.actor
        with self.runtime.write() as db:
            return operation(db, actor, *args, **kwargs)

    def once(self, operation: Operation[P, object], *args: P.args, **kwargs: P.kwargs) -> Response:
        """Answers with the route's own status, the first time and at every replay."""
        actor, identity = self.actor, self.identity()
        with self.runtime.write() as db:
            body, replayed = once(
                db, actor, identity, self._body, lambda: serial.encode(operation(db, actor, *args, **kwargs))
            )
        return json_response(body, self.request.scope["route"].status_code or 200, REPLAYED if replayed else None)


async def _call(request: Request) -> Call:
    return Call(request, await request.body() if request.method == "POST" else b"")


Caller = Annotated[Call, Depends(_call)]
