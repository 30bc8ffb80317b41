"""The web engine's door: one browser, and a session for each scan, site or local run."""

import contextlib
import threading
import weakref
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from preflight.engines.contract import EngineRequest, EngineResult, Viewport
from preflight.engines.web.audit import Audit
from preflight.engines.web.browser import Browser
from preflight.engines.web.devtools import Json, Overdue, ProtocolError
from preflight.engines.web.loading import PageLoad, timed_out
from preflight.engines.web.local_site import LocalSite
from preflight.engines.web.options import Limits, Login, Wait
from preflight.engines.web.responses import origin_of
from preflight.engines.web.tab import Tab
from preflight.platform.egress.policy import EgressBlocked, EgressPolicy
from preflight.platform.failures import FetchFailure, ScanFailure, cancelled, rejected

_LEAVE_SECONDS = 5


def _close_all(browsers: Counter[Browser]) -> None:
    while browsers:
        browsers.popitem()[0].close()


def _cookies_of(login: Login) -> list[Json]:
    # Without its port, the browser binds a cookie to the scheme's default one.
    origin = origin_of(login.origin)
    place = {"url": login.origin, "path": "/", "sameSite": "Lax", "sourcePort": origin[2] if origin else -1}
    return [{"name": name, "value": value, **place} for name, value in login.cookies.items()]


class WebEngine:
    """Starts its browser when first needed, and replaces it when it dies or has served enough pages."""

    def __init__(self, browser: str | None = None, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self._setting = browser
        self._lock = threading.Lock()
        self._current: Browser | None = None
        self._pages = 0
        self._scans: Counter[Browser] = Counter()
        weakref.finalize(self, _close_all, self._scans)

    @contextlib.contextmanager
    def session(
        self, policy: EgressPolicy, *, viewport: Viewport = "desktop", login: Login | None = None
    ) -> Iterator["Session"]:
        """Pages of one session share cookies and a cache; sessions share nothing."""
        session = Session(self, policy, viewport, login)
        try:
            yield session
        finally:
            session.close()

    def close(self) -> None:
        with self._lock:
            self._current = None
            _close_all(self._scans)

    @contextlib.contextmanager
    def borrow_browser(self) -> Iterator[Browser]:
        """For one page. A replaced browser is closed as soon as its last page is done."""
        with self._lock:
            if not (self._current and self._current.connection.alive and self._pages < self.limits.pages_per_browser):
                self._current, self._pages = None, 0
                self._close_replaced()
                self._current = Browser.start(self._setting)
            browser = self._current
            self._pages += 1
            self._scans[browser] += 1
        try:
            yield browser
        finally:
            with self._lock:
                self._scans[browser] -= 1
                self._close_replaced()

    def _close_replaced(self) -> None:
        for browser in [b for b, scans in self._scans.items() if scans <= 0 and b is not self._current]:
            del self._scans[browser]
            browser.close()


class Session:
    """For one thread at a time."""

    def __init__(self, engine: WebEngine, policy: EgressPolicy, viewport: Viewport, login: Login | None) -> None:
        self._engine = engine
        self._policy = policy
        self._viewport = viewport
        self._login = login
        self._tab: Tab | None = None
        self._site: LocalSite | None = None
        self._cookies = _cookies_of(login) if login else []

    def scan_url(
        self,
        url: str,
        request: EngineRequest,
        *,
        wait: Wait | None = None,
        screenshot: bool = False,
        cancel: threading.Event | None = None,
    ) -> EngineResult:
        try:
            self._policy.check_url(url, resolve=False)
        except EgressBlocked as refusal:
            raise rejected("fetch_target_blocked", str(refusal)) from refusal
        return self._scan(url, request, wait=wait, screenshot=screenshot, cancel=cancel)

    def scan_file(
        self, root: Path, path: str, request: EngineRequest, *, cancel: threading.Event | None = None
    ) -> EngineResult:
        """Scans `path`, with `root` served as the root of its site."""
        if not self._site or self._site.root != root.resolve():
            self._site = LocalSite(root)
        url = self._site.url_of(path)
        self._site.page = (self._site.root / path.lstrip("/")).resolve()
        if self._site.file_at(url) != self._site.page:
            raise FetchFailure("fetch_failed", "The file is missing, or is a link that leads out of its folder.")
        return self._scan(url, request, site=self._site, cancel=cancel)

    def close(self) -> None:
        tab, self._tab = self._tab, None
        if tab:
            tab.close()

    def _scan(
        self,
        url: str,
        request: EngineRequest,
        *,
        cancel: threading.Event | None,
        wait: Wait | None = None,
        screenshot: bool = False,
        site: LocalSite | None = None,
    ) -> EngineResult:
        if cancel and cancel.is_set():
            raise cancelled()
        limits = self._engine.limits
        with self._engine.borrow_browser() as browser:
            reusable = False
            try:
                tab = self._tab_in(browser, cancel)
                tab.proxy.local_hosts = {site.host: site.answer} if site else {}
                load = PageLoad(tab, self._login, limits)
                load.load(url, wait)
                tab.allow(limits.rules_seconds)
                self._cookies = tab.cookies()
                audit = Audit(load, request, limits, site.page if site else None)
                result = audit.run(screenshot=screenshot)
                # What a probe set off must never reach the network, so its tab is not used again.
                tab.pages += 1
                reusable = not audit.probed and tab.pages < limits.pages_per_tab and self._leave(load)
                return result
            except Overdue:
                raise timed_out(
                    f"Checking the page took more than {limits.rules_seconds:g} seconds. It may be very large, or "
                    "run a script that never ends."
                ) from None
            except ProtocolError as error:
                message = "The page could not be checked: it replaced or closed itself, or the browser refused a step."
                raise ScanFailure("engine_failed", "engine_crashed", f"{message} Try again.") from error
            finally:
                if not reusable:
                    self.close()

    def _tab_in(self, browser: Browser, cancel: threading.Event | None) -> Tab:
        if self._tab and self._tab.browser is browser:
            self._tab.cancel = cancel
            return self._tab
        self.close()
        self._tab = tab = Tab(browser, self._policy, self._viewport)
        tab.cancel = cancel
        tab.open(self._cookies)
        return tab

    @staticmethod
    def _leave(load: PageLoad) -> bool:
        load.tab.allow(_LEAVE_SECONDS)
        try:
            load.leave()
        except (Overdue, ProtocolError, ScanFailure):
            return False
        return True
