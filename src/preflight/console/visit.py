"""One request to the console: who makes it, in which project, and the ways to answer."""

import re
from collections.abc import Collection, Mapping
from typing import Literal, ParamSpec, TypeVar
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from preflight.api.call import Operation
from preflight.console.cookies import Cookies, Notice, Undo
from preflight.console.forms import Form
from preflight.console.reach import WITHIN_SECTIONS, WITHOUT_FACTOR
from preflight.console.rendering import render_template
from preflight.engines.runner import Engines
from preflight.platform import clock
from preflight.platform.errors import Refusal, forbidden, not_found
from preflight.platform.paging import PageRequest
from preflight.platform.runtime import Runtime
from preflight.tenants.access import Actor
from preflight.tenants.organizations import find_project, list_projects
from preflight.tenants.people.members import names_of
from preflight.tenants.people.roles import Member, Right
from preflight.tenants.people.sessions import Presence, presence_of
from preflight.tenants.tables import Project

P = ParamSpec("P")
T = TypeVar("T")
Choice = TypeVar("Choice", bound=str)
Audience = Literal[Right, "anyone", "member"]
PAGE_SIZE = 50


class Visit:
    def __init__(self, request: Request, engines: Engines, paths: Mapping[str, str]) -> None:
        """`paths` are those of all routes, by name."""
        self.request, self.engines, self._paths = request, engines, paths
        self.runtime: Runtime = request.app.state.runtime
        self.path: dict[str, str] = request.path_params
        self.query = request.query_params
        self.base_url = (self.runtime.settings.base_url or str(request.base_url)).rstrip("/")
        self.cookies = Cookies(request, self.runtime.vault, secure=self.base_url.startswith("https:"))
        self.form, self._began_at = Form(), clock.now()
        self.problem: Refusal | None = None
        self.presence: Presence | None = None
        # The one in the path. Elsewhere, the last one that was opened stays in the menu.
        self.project: Project | None = None

    def admit(self, route: str, audience: Audience) -> None:
        """Another organization's project looks like none at all, whatever the role."""
        with self.runtime.read() as db:
            self.presence = presence_of(db, self.cookies.token) if self.cookies.token else None
            if audience == "anyone":
                return
            member = self.member
            if "project_id" in self.path:
                project = find_project(db, self.path["project_id"])
                if project.organization_id != member.organization_id:
                    raise not_found("project")
                self.project = project
                self.cookies.keep_project(project.id)
            else:
                projects = list_projects(db, member.organization_id)
                self.project = next(
                    (each for each in projects if len(projects) == 1 or each.id == self.cookies.project_id), None
                )
        if self.presence and self.presence.lacks_factor and route not in WITHOUT_FACTOR:
            raise Refusal(403, "forbidden", "Your organization requires a second factor. Set yours up first.")
        if audience != "member":
            member.require(audience)
            if not self.opens(route):
                raise forbidden("This is about more than your sections. Ask an admin for it.")

    @property
    def signed_in(self) -> Member | None:
        return self.presence.member if self.presence else None

    def opens(self, route: str) -> bool:
        """Whether their sections allow it. Their role must too."""
        return not (self.signed_in and self.signed_in.sections) or route in WITHIN_SECTIONS

    @property
    def member(self) -> Member:
        if self.signed_in is None:
            raise Refusal(401, "unauthenticated", "Your session has ended. Sign in again.")
        return self.signed_in

    @property
    def actor(self) -> Actor:
        return self.member.actor(self.path.get("project_id", ""))

    @property
    def address(self) -> str:
        return self.request.client.host if self.request.client else ""

    @property
    def wants_json(self) -> bool:
        """The script asks so when it sends files one by one."""
        return self.request.headers.get("accept") == "application/json"

    @property
    def here(self) -> str:
        query = self.request.url.query
        return quote(self.request.scope["path"]) + (f"?{query}" if query else "")

    @property
    def seen_at(self) -> str:
        """For a form. One that comes back with a mistake has not shown what others did meanwhile."""
        is_mistaken = self.problem is not None and self.problem.status != 409
        return (is_mistaken and self.form.text("seen_at")) or self._began_at.isoformat()

    def can(self, right: Right) -> bool:
        return self.signed_in is not None and self.signed_in.can(right)

    def fetch(self, operation: Operation[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self.runtime.read() as db:
            return operation(db, self.actor, *args, **kwargs)

    def change(self, operation: Operation[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self.runtime.write() as db:
            return operation(db, self.actor, *args, **kwargs)

    def names(self, ids: Collection[str]) -> dict[str, str]:
        with self.runtime.read() as db:
            known = names_of(db, self.member.organization_id, ids)
        return {
            each: known.get(each, "A key of a deleted project" if each.startswith("key_") else "A former member")
            for each in ids
        }

    def chosen(self, name: str, options: Collection[Choice]) -> Choice | None:
        """A filter in the address. One that is not on offer is no filter."""
        return next((option for option in options if option == self.query.get(name)), None)

    def paging(self, limit: int = PAGE_SIZE) -> PageRequest:
        context = f"{self.member.id} {self.at_cursor(None)}"
        return PageRequest(context, self.query.get("cursor") or None, limit)

    def at_cursor(self, cursor: str | None) -> str:
        query = {name: value for name, value in sorted(self.query.items()) if value} | {"cursor": cursor}
        return _with_query(quote(self.request.scope["path"]), query)

    def url(self, route: str, /, **values: object) -> str:
        """Ids that are not given are those of this request. Values that the path has no place for go in the query."""
        known = ({"project_id": self.project.id} if self.project else {}) | self.path

        def fill(match: re.Match[str]) -> str:
            return quote(str(values.pop(match[1]) if match[1] in values else known[match[1]]), safe="")

        return _with_query(re.sub(r"{(\w+)}", fill, self._paths[route]), values)

    def back_or(self, fallback: str) -> str:
        """Where a form or link asks to return to, if that is within the console."""
        back = self.form.text("back") or self.query.get("back", "")
        return back if re.fullmatch(r"/console/[!-\[\]-~]*", back) else fallback

    def show(self, template: str, /, **context: object) -> Response:
        # A page that refreshes itself in another tab must not take it.
        is_opened = self.request.method == "GET" and "x-refresh" not in self.request.headers
        notice = self.cookies.take_notice() if is_opened else None
        html = render_template(template, visit=self, url=self.url, can=self.can, notice=notice, **context)
        return HTMLResponse(html, self.problem.status if self.problem else 200)

    def go(self, url: str, message: str | None = None, secret: str | None = None, undo: Undo | None = None) -> Response:
        if message:
            self.cookies.leave_notice(Notice(message, secret, undo))
        return RedirectResponse(url, 303)


def _with_query(path: str, values: "dict[str, object] | dict[str, str | None]") -> str:
    query = urlencode({name: value for name, value in values.items() if value})
    return f"{path}?{query}" if query else path
