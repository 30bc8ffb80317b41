"""The web engine's door: one browser, and a session for each scan, site or local run."""

import contextlib
import threading
import weakref
from collections import Counter
from collections.abc import Iterator

from preflight.engines.contract import Viewport
from preflight.engines.web.browser import Browser
from preflight.engines.web.options import Limits, Login
from preflight.engines.web.pictures.records import PictureReader
from preflight.engines.web.session import Session
from preflight.platform.egress.policy import EgressPolicy


def _close_all(browsers: Counter[Browser]) -> None:
    while browsers:
        browsers.popitem()[0].close()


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
        self,
        policy: EgressPolicy,
        *,
        viewport: Viewport = "desktop",
        login: Login | None = None,
        picture_reader: PictureReader | None = None,
    ) -> Iterator[Session]:
        """Pages of one session share cookies and a cache; sessions share nothing."""
        session = Session(self.borrow_browser, self.limits, policy, viewport, login, picture_reader)
        try:
            yield session
        finally:
            session.close()

    @property
    def browser_version(self) -> str:
        if browser := self._current:
            return browser.version
        with self.borrow_browser() as browser:
            return browser.version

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
