"""Adds the console to the API's application, and takes each request from its headers to its answer."""

import re
from collections import defaultdict
from collections.abc import Awaitable, Callable
from importlib import import_module
from pkgutil import iter_modules
from urllib.parse import urlsplit

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import ValidationError
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from preflight.api.errors import error_response
from preflight.console import pages
from preflight.console.forms import Form
from preflight.console.routing import ROUTES, Route
from preflight.console.visit import Visit
from preflight.engines.runner import Engines
from preflight.platform.errors import Refusal, not_found

log = structlog.get_logger()
MAX_FIELDS = 5000
# The longest pasted HTML, with every character escaped.
MAX_FIELD_BYTES = 13 << 20
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_CRASH = "Preflight had an internal error. Try again, and if it happens again, give the operator the request id below."

# Each adds its routes to the table.
for _module in iter_modules(pages.__path__):
    import_module(f"{pages.__name__}.{_module.name}")
_PATHS = {name: route.path for name, route in ROUTES.items()}


def mount_console(app: FastAPI, engines: Engines) -> None:
    """`engines` draw the pages of PDFs, and make their web versions for the API too."""
    app.state.engines = engines
    unknown = [Route(method, "/console/{rest:path}", "anyone", _no_such_page) for method in ("GET", "POST")]
    for route in (*ROUTES.values(), *unknown):
        app.add_api_route(route.path, _endpoint(route, engines), methods=[route.method], include_in_schema=False)


def _endpoint(route: Route, engines: Engines) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        visit, sent = Visit(request, engines, _PATHS), FormData()
        try:
            _require_storable(*request.path_params.values(), *request.query_params.values())
            # Before the body is read, so that a stranger cannot fill the disk.
            await run_in_threadpool(visit.admit, route.handler.__name__, route.audience)
            if route.method == "POST":
                sent = await _read_form(request, route.max_bytes)
                visit.form = Form(sent)
            response = await run_in_threadpool(_answer, route, visit)
        except Refusal as refusal:
            response = await run_in_threadpool(_refuse, visit, refusal)
        except Exception:
            log.exception("request_crashed")
            response = _refuse(visit, Refusal(500, "service_unavailable", _CRASH))
        finally:
            await sent.close()
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        if visit.problem and visit.problem.retry_after:
            response.headers["Retry-After"] = str(visit.problem.retry_after)
        visit.cookies.write_to(response)
        return response

    return endpoint


async def _read_form(request: Request, max_bytes: int) -> FormData:
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        raise Refusal(411, "content_length_required", "A form needs a Content-Length header.")
    if int(length) > max_bytes:
        raise Refusal(413, "body_too_large", f"This form takes at most {max_bytes >> 20} MiB. Send less at a time.")
    try:
        sent = await request.form(max_fields=MAX_FIELDS, max_part_size=MAX_FIELD_BYTES)
    except (HTTPException, ClientDisconnect, ValueError) as error:
        raise Refusal(400, "invalid_request", "The form could not be read, or held too much. Send it again.") from error
    _require_storable(*(value for _, value in sent.multi_items() if isinstance(value, str)))
    return sent


def _require_storable(*texts: str) -> None:
    if any("\0" in text for text in texts):
        raise Refusal(400, "invalid_request", "The request holds a NUL character. Remove it and try again.")


def _answer(route: Route, visit: Visit) -> Response:
    if route.method == "POST":
        try:
            visit.cookies.require_own_form(visit.form.text("csrf"))
        except Refusal as stale:
            # After a new sign-in in another tab. The browser vouches that the form is ours, so nothing typed is lost.
            if (
                not (route.form_page and visit.request.headers.get("sec-fetch-site") == "same-origin")
                or visit.wants_json
            ):
                raise
            visit.problem = Refusal(403, stale.code, "This page was out of date, so nothing was saved. Send it again.")
            return route.form_page(visit)
    try:
        return route.handler(visit)
    except (Refusal, ValidationError) as error:
        refusal = error if isinstance(error, Refusal) else visit.form.refusal_for(error)
        if route.form_page is None or visit.wants_json or refusal.code in ("forbidden", "not_found"):
            raise refusal from None
    visit.problem = refusal
    return route.form_page(visit)


def _refuse(visit: Visit, refusal: Refusal) -> Response:
    visit.problem = refusal
    if visit.wants_json:
        return error_response(visit.request.state.request_id, refusal)
    if visit.presence and visit.presence.lacks_factor and refusal.status == 403:
        return visit.go(visit.url("second_factor"))
    if refusal.status == 401:
        if visit.request.method == "GET":
            return visit.go(visit.url("sign_in_form", back=visit.here))
        came_from = urlsplit(visit.request.headers.get("referer", ""))._replace(scheme="", netloc="").geturl()
        back = _page_of_form(came_from)
        return visit.go(visit.url("sign_in_form", back=back), "Your session had ended, so nothing was changed.")
    return visit.show("problem.html")


def _page_of_form(address: str) -> str | None:
    """The page to return to after signing in. A form that was refused once stands at its action's address."""
    for route in ROUTES.values():
        if found := re.fullmatch(re.sub(r"{(\w+)}", r"(?P<\1>[\\w-]+)", route.path), address.partition("?")[0]):
            if route.method == "GET":
                return address
            if route.form_page:
                return ROUTES[route.form_page.__name__].path.format_map(defaultdict(str, found.groupdict()))
    return None


def _no_such_page(_visit: Visit) -> Response:
    raise not_found("page")
