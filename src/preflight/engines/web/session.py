"""The pages of one scan, site or local run, which share cookies, storage and a cache."""

import contextlib
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urljoin

from preflight.engines.contract import EngineRequest, EngineResult, ViewKind, Viewport
from preflight.engines.web import storage
from preflight.engines.web.audit import Audit
from preflight.engines.web.browser import Browser
from preflight.engines.web.devtools import Json, Overdue, ProtocolError
from preflight.engines.web.journeys import App, BrowserState, Journey
from preflight.engines.web.loading import PageLoad, timed_out
from preflight.engines.web.local_site import LocalSite
from preflight.engines.web.options import Limits, Login, Wait
from preflight.engines.web.pictures.records import PictureReader
from preflight.engines.web.resources import Recorder
from preflight.engines.web.responses import split_origin
from preflight.engines.web.states.driving import Driver, Trip
from preflight.engines.web.states.explorer import Exploration
from preflight.engines.web.states.exploring import explore
from preflight.engines.web.tab import Tab
from preflight.platform.egress.policy import EgressBlocked, EgressPolicy
from preflight.platform.failures import FetchFailure, ScanFailure, cancelled, rejected

_LEAVE_SECONDS = 5


def _cookies_of(login: Login) -> list[Json]:
    # Without its port, the browser binds a cookie to the scheme's default one.
    origin = split_origin(login.origin)
    place = {"url": login.origin, "path": "/", "sameSite": "Lax", "sourcePort": origin[2] if origin else -1}
    return [{"name": name, "value": value, **place} for name, value in login.cookies.items()]


class Session:
    """For one thread at a time."""

    def __init__(
        self,
        borrow_browser: Callable[[], AbstractContextManager[Browser]],
        limits: Limits,
        policy: EgressPolicy,
        viewport: Viewport,
        login: Login | None,
        picture_reader: PictureReader | None,
    ) -> None:
        self._picture_reader = picture_reader
        self.state = BrowserState(_cookies_of(login) if login else [])
        # Without a login, each new tab starts with empty storage, as a first visit does.
        self._keeps_storage = False
        self._borrow_browser = borrow_browser
        self._limits = limits
        self._policy = policy
        self._viewport = viewport
        self._login = login
        self._tab: Tab | None = None
        self._site: LocalSite | None = None

    def adopt(self, state: BrowserState) -> None:
        self.close()
        self.state, self._keeps_storage = replace(state, cookies=[*self.state.cookies, *state.cookies]), True

    def serve(self, root: Path, path: str, app: App | None = None) -> str:
        """Serves `root` as a site of its own from now on, and gives the URL of the page at `path`."""
        if not self._site or self._site.root != root.resolve():
            self._site = LocalSite(root)
        site = self._site
        site.app, site.page = app or App(), (site.root / path.lstrip("/")).resolve()
        url = site.url_of(path)
        if site.file_at(url) != site.page:
            raise FetchFailure("fetch_failed", "The file is missing, or is a link that leads out of its folder.")
        return url

    @property
    def site(self) -> LocalSite | None:
        return self._site

    @property
    def has_network(self) -> bool:
        return self._policy.public or bool(self._policy.allow)

    def is_route(self, url: str) -> bool:
        """Whether it is a view of the application that is served, and no file of its own."""
        return self._site is not None and self._site.is_route(url)

    def scan_url(
        self,
        url: str,
        request: EngineRequest,
        *,
        wait: Wait | None = None,
        screenshot: bool = False,
        secrets: Collection[str] = (),
        note_resources: bool = False,
        view: ViewKind | None = None,
        cancel: threading.Event | None = None,
    ) -> EngineResult:
        """A page that shows one of the `secrets` gets no screenshot."""
        with self._page(url, cancel) as load:
            if note_resources:
                load.tab.allow(self._limits.load_seconds)
                load.recorder = Recorder(load.tab)
            load.load(url, wait)
            load.tab.allow(self._limits.rules_seconds)
            self._keep_state(load.tab)
            audit = Audit(load, request, self._limits, self._site.page if self._site and self._serves(url) else None)
            result = audit.run(screenshot=screenshot, secrets=secrets, view=view)
            # What a probe set off must never reach the network, so its tab is not used again.
            load.tab.reusable = not audit.probed and self._leave(load)
            return result

    def explore(
        self,
        url: str,
        request: EngineRequest,
        tried: set[str],
        *,
        allows: Callable[[str], bool] = lambda _: False,
        wait: Wait | None = None,
        cancel: threading.Event | None = None,
    ) -> Exploration:
        """In a load of its own, so that it neither meets nor changes what the page's scan does."""
        with self._page(url, cancel) as load:
            load.load(url, wait)
            return explore(load, request, self._limits, tried, allows)

    def take(
        self,
        journey: Journey,
        url: str,
        request: EngineRequest,
        secrets: Collection[str],
        *,
        signs_in: bool = False,
        cancel: threading.Event | None = None,
    ) -> Trip:
        """`url` is the page that is scanned. Only what a login leaves in the browser is kept."""
        start = urljoin(url, journey.start or "")
        with self._page(start, cancel) as load:
            trip = Driver(load, request, self._limits, (url, start), secrets).take(journey, url)
            if signs_in and not trip.failure:
                self._keeps_storage = True
                self._keep_state(load.tab)
                # Some applications keep their login where it cannot be copied from, so this tab goes on.
                load.tab.reusable = self._leave(load)
            return trip

    def close(self) -> None:
        tab, self._tab = self._tab, None
        if tab:
            tab.close()

    def _serves(self, url: str) -> bool:
        return self._site is not None and url.startswith(f"http://{self._site.host}/")

    def _keep_state(self, tab: Tab) -> None:
        self.state = storage.state_of(tab, self.state) if self._keeps_storage else BrowserState(tab.cookies())

    @contextlib.contextmanager
    def _page(self, url: str, cancel: threading.Event | None) -> Iterator[PageLoad]:
        if cancel and cancel.is_set():
            raise cancelled()
        try:
            if not self._serves(url):
                self._policy.check_url(url, resolve=False)
        except EgressBlocked as refusal:
            raise rejected("fetch_target_blocked", str(refusal)) from refusal
        with self._borrow_browser() as browser:
            try:
                tab = self._tab_in(browser, cancel)
                tab.proxy.local_hosts = {self._site.host: self._site.answer} if self._site and self._serves(url) else {}
                tab.pages, tab.reusable = tab.pages + 1, False
                yield PageLoad(tab, self._login, self._limits, self._picture_reader)
            except Overdue:
                raise timed_out(
                    f"Checking the page took more than {self._limits.rules_seconds:g} seconds. It may be very large, "
                    "or run a script that never ends."
                ) from None
            except ProtocolError as error:
                message = "The page could not be checked: it replaced or closed itself, or the browser refused a step."
                raise ScanFailure("engine_failed", "engine_crashed", f"{message} Try again.") from error
            finally:
                if self._tab and not (self._tab.reusable and self._tab.pages < self._limits.pages_per_tab):
                    self.close()

    def _tab_in(self, browser: Browser, cancel: threading.Event | None) -> Tab:
        if self._tab and self._tab.browser is browser:
            self._tab.cancel = cancel
            return self._tab
        self.close()
        self._tab = tab = Tab(browser, self._policy, self._viewport)
        tab.cancel = cancel
        tab.open(self.state.cookies)
        tab.first_page_script = storage.seed(tab, self.state)
        return tab

    @staticmethod
    def _leave(load: PageLoad) -> bool:
        load.tab.allow(_LEAVE_SECONDS)
        try:
            load.leave()
        except (Overdue, ProtocolError, ScanFailure):
            return False
        return True
