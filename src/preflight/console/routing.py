"""The console's table of routes. Each names who may use it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from fastapi import Response

from preflight.console.visit import Audience, Visit

Handler = Callable[[Visit], Response]
PROJECT = "/console/projects/{project_id}"
SCAN = PROJECT + "/scans/{scan_id}"
ITEM = PROJECT + "/items/{item_id}"
FIX = PROJECT + "/fixes/{fix_id}"
MONITOR = PROJECT + "/monitors/{monitor_id}"
FORM_BYTES = 1 << 20


@dataclass(frozen=True, slots=True)
class Route:
    method: Literal["GET", "POST"]
    path: str
    audience: Audience
    handler: Handler
    # The page that holds an action's form, and so shows it again when it is refused.
    form_page: Handler | None = None
    max_bytes: int = FORM_BYTES


# By the name of the handler, which is how templates link to them.
ROUTES: dict[str, Route] = {}


def page(path: str, audience: Audience) -> Callable[[Handler], Handler]:
    return lambda handler: _add(Route("GET", path, audience, handler))


def action(
    path: str, audience: Audience, form_page: Handler | None = None, max_bytes: int = FORM_BYTES
) -> Callable[[Handler], Handler]:
    return lambda handler: _add(Route("POST", path, audience, handler, form_page, max_bytes))


def _add(route: Route) -> Handler:
    if ROUTES.setdefault(route.handler.__name__, route) is not route:
        raise ValueError(f"Two routes are named {route.handler.__name__}.")
    return route.handler
