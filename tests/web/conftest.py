import contextlib

import pytest

from preflight.engines.web.audit import Audit
from preflight.engines.web.browser import find_browser
from preflight.engines.web.engine import WebEngine
from tests.conftest import unavailable
from tests.web.scanning import Scanner
from tests.web.servers import serving


@pytest.fixture(scope="package")
def engine():
    if not find_browser(None):
        unavailable("No browser is installed.")
    with contextlib.closing(WebEngine()) as engine:
        yield engine


@pytest.fixture(scope="module")
def _module_scanner(engine):
    with serving() as site, Scanner.open(engine, site) as scanner:
        yield scanner


@pytest.fixture
def scanner(_module_scanner):
    """One session and one site for a module's tests, as in a crawl."""
    _module_scanner.site.routes.clear()
    _module_scanner.site.requests.clear()
    return _module_scanner


@pytest.fixture
def one_tab(request, monkeypatch):
    """For tests of what a rule finds. A probed page is not cut off, so the next one needs no new browser process."""
    callspec = getattr(request.node, "callspec", None)
    # These leave the tab's clock, mouse or focus changed.
    changing = ("moving-content", "hover-content", "hover-menu", "keyboard-trap")
    if not callspec or callspec.params.get("rule") not in changing:
        monkeypatch.setattr(Audit, "_cut_off", lambda _: None)


@pytest.fixture
def other_site():
    """A second server, which no policy allows unless the test says so."""
    with serving() as site:
        yield site
