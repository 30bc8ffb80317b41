"""Examines a page with all that lies behind it: its login, its states, its routes and its journeys."""

import re
import threading
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from urllib.parse import urljoin, urlsplit

from preflight.assessment.extent import HELD_BACK
from preflight.assessment.globs import url_matches
from preflight.engines.contract import Check, EngineRequest, EngineResult, FetchedPage, Limitation, ViewKind
from preflight.engines.web.catalog.states import RULE_IDS
from preflight.engines.web.gaps import shown
from preflight.engines.web.journeys import App, BrowserState, Script
from preflight.engines.web.options import Login, Wait
from preflight.engines.web.session import Session
from preflight.engines.web.states.explorer import Exploration
from preflight.pipeline.links import may_act
from preflight.pipeline.secrets import Masker
from preflight.pipeline.sign_in import check_sign_in, signs_out
from preflight.pipeline.stand_ins import STAND_IN_PAGE, is_kept_for_outages, stands_in
from preflight.pipeline.states import add_state
from preflight.platform.failures import FetchFailure, ScanFailure
from preflight.platform.urls import origin_of, route_of

MAX_ROUTES = 200
# Of routes that differ only in an id, such as /orders/17.
MAX_ROUTES_ALIKE = 3
_ID = re.compile(r"(?<=[/=])(\d+|[0-9a-f-]{8,})(?=[/?&]|$)", re.IGNORECASE)
_HELD_BACK = (
    "Exploring held back requests that could change something, so what they would have shown was not checked. "
    "List the paths that are safe to read in `explore_fetches`, or write a journey."
)


@dataclass(frozen=True, slots=True)
class Visit:
    url: str
    request: EngineRequest
    # The URL that was asked for, if a redirect from it has already been followed.
    asked: str | None = None
    wait: Wait | None = None
    screenshot: bool = False
    explore: bool = False
    with_journeys: bool = False
    # Of a page in a folder.
    app: App | None = None
    note_resources: bool = False
    explore_fetches: tuple[str, ...] = ()
    view: ViewKind | None = None

    def allows(self, url: str) -> bool:
        """Whether the user has said that exploring may ask for it."""
        return any(url_matches(pattern, url) for pattern in self.explore_fetches)


class Pages:
    """The pages of one session."""

    def __init__(
        self, session: Session, script: Script, cancel: threading.Event, home: str | None, login: Login | None
    ) -> None:
        self._session = session
        self._script = script
        self._cancel = cancel
        self._home = home
        self._has_login = login is not None or script.signs_in
        self._masker = Masker(script.secrets, login)
        self._entered: set[str] = set()
        self._login_failure: str | None = None

    def examine(self, visit: Visit) -> EngineResult:
        try:
            result = self._examine(visit)
        except ScanFailure as failure:
            failure.message = self._masker.text(failure.message)
            failure.args = (failure.message,)
            if isinstance(failure, FetchFailure):
                failure.final_url = failure.final_url and self._masker.text(failure.final_url)
            raise
        self._masker.result(result)
        return result

    def enter(self, url: str, *, again: bool = False) -> str | None:
        """Signs in to the origin of `url`, once. Gives the reason if that fails, and then never tries again,
        since a site may lock the account."""
        origin, script = origin_of(url), self._script
        # A site may redirect to another origin, which the login is not for.
        if self._home and origin != self._home:
            url, origin = f"{self._home}/", self._home
        is_first = origin not in self._entered
        self._entered.add(origin)
        if is_first and script.state:
            self._session.adopt(_for_folder(script.state, origin) if self._home is None else script.state)
        if script.login and not self._login_failure and (again or (is_first and not script.state)):
            nothing = EngineRequest(frozenset())
            trip = self._session.take(script.login, url, nothing, script.secrets, signs_in=True, cancel=self._cancel)
            self._login_failure = trip.failure and self._masker.text(f"Signing in did not work. {trip.failure}")
        return self._login_failure

    def _examine(self, visit: Visit) -> EngineResult:
        result = self._scan(visit)
        if result.fetched is None:
            return result
        tried: set[str] = set()
        tally, links = Exploration(), list(result.fetched.links)
        if visit.explore:
            links += self._explore(result, visit, tried, tally)
            result.fetched = replace(result.fetched, links=links)
        if visit.app:
            self._follow_routes(result, visit, visit.app, links, tried, tally)
        if visit.explore:
            _note_exploring(result, visit.request, tally)
        for journey in self._script.journeys if visit.with_journeys else ():
            way, secrets = f"journey {journey.name}", self._script.secrets
            trip = self._session.take(journey, visit.url, visit.request, secrets, cancel=self._cancel)
            result.ways.append(way)
            for state in trip.states:
                add_state(result, state.result, f"Journey “{journey.name}”: {state.steps}", way, state.route)
            if trip.failure:
                message = f"The journey “{journey.name}” stopped, so its later states were not checked. {trip.failure}"
                result.limitations.append(Limitation("journey_failed", message, incomplete=True))
        return result

    def _scan(self, visit: Visit) -> EngineResult:
        """Signs in again if the login has ended."""
        for again in (False, True):
            if failure := self.enter(visit.url, again=again):
                checks = dict.fromkeys(visit.request.rule_ids, Check("skipped", "Signing in did not work."))
                return EngineResult(checks=checks, limitations=[Limitation("login_failed", failure, incomplete=True)])
            try:
                return self._scan_once(visit)
            except FetchFailure as error:
                has_ended = error.code == "login_required" or error.http_status == 401
                if again or not (has_ended and self._script.login):
                    raise
        raise AssertionError

    def _scan_once(self, visit: Visit) -> EngineResult:
        result = self._session.scan_url(
            visit.url,
            visit.request,
            wait=visit.wait,
            screenshot=visit.screenshot,
            secrets=self._script.secrets,
            note_resources=visit.note_resources,
            view=visit.view,
            cancel=self._cancel,
        )
        if page := result.fetched:
            # In a folder, a page that sends visitors on is one of its files, and so is the page that it names.
            page = replace(page, refresh_url=None) if visit.app else page
            result.limitations += check_sign_in(visit.asked or visit.url, page, has_login=self._has_login)
            if page.short and stands_in(page.short) and not (visit.app and is_kept_for_outages(visit.url)):
                result.limitations.append(STAND_IN_PAGE)
            result.fetched = replace(result.fetched, short=None)
        return result

    def _explore(
        self, whole: EngineResult, visit: Visit, tried: set[str], tally: Exploration, route: str = ""
    ) -> list[str]:
        """Gives the addresses to which its controls led, and that may be opened."""
        found = self._session.explore(
            visit.url, visit.request, tried, allows=visit.allows, wait=visit.wait, cancel=self._cancel
        )
        for state in found.states:
            steps = f"Go to {route}, then {state.steps[:1].lower()}{state.steps[1:]}" if route else state.steps
            add_state(whole, state.result, steps, "explore", route)
        for name in ("opened", "forms", "alike", "left", "held_back"):
            setattr(tally, name, getattr(tally, name) + getattr(found, name))
        # Opening such an address would let it send all that was just held back.
        safe = [each for each in found.routes if not self._session.has_network or visit.allows(each)]
        tally.held_back += [("route", each) for each in found.routes if each not in safe]
        return safe

    def _follow_routes(
        self, whole: EngineResult, first: Visit, app: App, links: Iterable[str], tried: set[str], tally: Exploration
    ) -> None:
        assert whole.fetched
        routes, views = _Routes(self._session, app), {whole.fetched.content_digest}
        routes.known |= {route_of(first.url), route_of(whole.fetched.shown_url or first.url)}
        routes.add((urljoin(first.url, each) for each in app.routes if app.spa and first.with_journeys), named=True)
        self._hold_back(routes, whole.fetched, first)
        routes.add(links, whole.fetched.sign_out_links)
        scanned: list[str] = []
        while routes.waiting and len(scanned) < MAX_ROUTES:
            url = routes.waiting.popleft()
            route, visit = route_of(url), replace(first, url=url, asked=None, screenshot=False, view=None)
            try:
                result = self._scan(visit)
                # An application answers any address, if only with the view of another.
                if result.fetched and result.fetched.content_digest in views:
                    continue
                add_state(whole, result, f"Go to {route}", "routes", route)
                scanned.append(route)
                if page := result.fetched:
                    views.add(page.content_digest)
                    self._hold_back(routes, page, visit)
                    routes.add(page.links, page.sign_out_links)
                    routes.add(self._explore(whole, visit, tried, tally, route) if visit.explore else ())
            except ScanFailure as failure:
                if failure.status == "cancelled":
                    raise
                message = (
                    f"The route {route} was not scanned. {failure.message} `exclude` under `[app]` leaves a route out."
                )
                whole.limitations.append(Limitation("route_failed", message, incomplete=True))
        whole.ways += ["routes"] * bool(app.spa or scanned)
        whole.limitations += _route_notes(app, routes, scanned)

    def _hold_back(self, routes: "_Routes", page: FetchedPage, visit: Visit) -> None:
        """An application may tell its server to act as soon as a route opens."""
        if self._has_login and self._session.has_network:
            routes.acting.update(url for url in may_act(page) if not visit.allows(url))


class _Routes:
    """Those of an application that are still to be scanned."""

    def __init__(self, session: Session, app: App) -> None:
        self.waiting: deque[str] = deque()
        self.known: set[str] = set()
        self.sampled_away = 0
        self.acting: set[str] = set()
        self.held_back: list[str] = []
        self._session = session
        self._app = app
        self._alike: Counter[str] = Counter()

    def add(self, urls: Iterable[str], sign_out_links: Iterable[str] = (), *, named: bool = False) -> None:
        self.known.update(map(route_of, sign_out_links))
        for url in urls:
            route = route_of(url)
            is_ours = named or (self._session.is_route(url) and not signs_out(url))
            is_excluded = any(url_matches(each, route.replace("/#/", "/")) for each in self._app.exclude)
            if route in self.known or not is_ours or is_excluded:
                continue
            self.known.add(route)
            if url in self.acting:
                self.held_back.append(route)
                continue
            self._alike[pattern := _ID.sub("*", route).partition("?")[0]] += 1
            if named or self._alike[pattern] <= MAX_ROUTES_ALIKE:
                self.waiting.append(url if "#" in route else url.partition("#")[0])
            else:
                self.sampled_away += 1


def _route_notes(app: App, routes: _Routes, scanned: list[str]) -> Iterable[Limitation]:
    if app.base_path not in (None, "/"):
        yield Limitation("base_path", f"The folder was served under {app.base_path}, where its pages expect it.")
    if app.spa or scanned:
        message = f"It was scanned as a single-page app. Further routes that were followed: {len(scanned)}."
        yield Limitation("single_page_app", message, names=tuple(scanned))
    if routes.sampled_away:
        message = f"Routes left out because they differ from {MAX_ROUTES_ALIKE} others only in an id or a query"
        yield Limitation("routes_sampled", f"{message}: {routes.sampled_away}.")
    if routes.held_back:
        message = (
            "The scan was signed in, so it did not open routes that could change something. "
            "List those that are safe under `routes`, and the others under `exclude`."
        )
        yield Limitation("links_held_back", message, incomplete=True, names=tuple(routes.held_back))
    if routes.waiting:
        message = f"The app has more than {MAX_ROUTES} routes. Leave some out, or serve it and scan it as a site."
        yield Limitation("routes_capped", message, incomplete=True)


def _note_exploring(whole: EngineResult, request: EngineRequest, tally: Exploration) -> None:
    note = f"Menus, dialogs and panels opened: {tally.opened}. Empty forms submitted: {tally.forms}."
    note += f" Controls skipped because they are similar to others: {tally.alike}." * bool(tally.alike)
    if tally.left:
        left = f"Controls not opened, as time ran out or they disappeared: {tally.left}. A journey can open them."
        whole.limitations.append(Limitation("controls_not_tried", left))
        note += f" {left}"
    if names := tuple(dict.fromkeys(f"{method} {shown(url)}" for method, url in tally.held_back)):
        held = Limitation("requests_held_back", _HELD_BACK, names=names)
        whole.limitations.append(held)
        note += f" {held.text}"
    for rule_id in request.rule_ids.intersection(RULE_IDS):
        if whole.checks[rule_id].status != "error":
            whole.checks[rule_id] = Check("ran", note)
    whole.ways.append("explore")
    whole.ways += [HELD_BACK] * any(method in ("GET", "route") for method, _ in tally.held_back)


def _for_folder(state: BrowserState, origin: str) -> BrowserState:
    """A state that was saved against a development server is meant for the folder's own origin."""

    def is_local(host: str | None) -> bool:
        return (host or "").lstrip(".") in ("localhost", "127.0.0.1", "::1")

    host = urlsplit(origin).hostname
    cookies = [each | {"domain": host} if is_local(each.get("domain")) else each for each in state.cookies]
    storage = {
        origin if is_local(urlsplit(each).hostname) else each: items for each, items in state.local_storage.items()
    }
    return replace(state, cookies=cookies, local_storage=storage)
