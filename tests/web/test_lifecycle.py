"""A page or browser that hangs or dies fails one scan, and leaves nothing behind."""

import contextlib
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from preflight.engines.web.engine import WebEngine
from preflight.engines.web.options import Limits, Wait
from preflight.platform.failures import ScanFailure
from tests.web.scanning import NO_ALT, Scanner, found, page
from tests.web.servers import Reply, serving

IMAGE = [("image-alt", "failed")]
OWNER = """
import sys
from preflight.engines.contract import EngineRequest
from preflight.engines.web.engine import WebEngine
from preflight.platform.egress.policy import EgressPolicy
with WebEngine().session(EgressPolicy([sys.argv[1]], public=False)) as session:
    session.scan_url(f"http://{sys.argv[1]}/", EngineRequest(frozenset({"web.title"})))
"""
# Tells the server that it is about to hang.
HANGS = (
    "<script>const call = new XMLHttpRequest(); call.open('GET', '/hanging', false); call.send(); for (;;);</script>"
)


@contextlib.contextmanager
def own_engine(site, **limits):
    with contextlib.closing(WebEngine(limits=Limits(**limits))) as engine, Scanner.open(engine, site) as scanner:
        yield engine, scanner


def browser_of(engine):
    with engine.borrow_browser() as browser:
        return psutil.Process(browser.process.pid)


def survivors(processes):
    _, alive = psutil.wait_procs(processes, timeout=0)
    for _ in range(200):
        with contextlib.suppress(psutil.NoSuchProcess):
            if not (alive := [each for each in alive if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]):
                break
        threading.Event().wait(0.05)
    return alive


def test_a_page_that_hangs_as_it_loads_times_out_and_the_next_is_scanned(scanner):
    with pytest.raises(ScanFailure) as caught:
        scanner.scan(HANGS, "image-alt", wait=Wait("dom_ready", 1500))
    assert (caught.value.status, caught.value.code) == ("timed_out", "scan_timeout")
    assert found(scanner.scan(NO_ALT, "image-alt")) == IMAGE


def test_a_page_that_hangs_later_ends_the_rules_or_the_probes(scanner):
    with own_engine(scanner.site, rules_seconds=4, probe_seconds=3) as (_, own):
        with pytest.raises(ScanFailure) as caught:
            own.scan("<dialog id=d onclose='for (;;);'>Seeds</dialog><script>d.showModal()</script>", "image-alt")
        assert caught.value.code == "scan_timeout"
        result = own.scan(
            f"{NO_ALT}<a href=/a onkeydown='for (;;);'>A</a>", "image-alt", "keyboard-trap", "moving-content"
        )
    assert found(result) == IMAGE
    assert [result.checks[f"web.{rule}"].status for rule in ("keyboard-trap", "moving-content")] == ["error", "error"]


@pytest.mark.parametrize("victim", ["renderer", "browser"])
def test_a_crash_fails_that_scan_alone(scanner, victim):
    with own_engine(scanner.site) as (engine, own):
        browser = browser_of(engine)

        def crash(_):
            commands = {each: " ".join(each.cmdline()) for each in [browser, *browser.children(recursive=True)]}
            for process, command in commands.items():
                if "--type=renderer" in command if victim == "renderer" else "--type=" not in command:
                    process.kill()

        scanner.site.routes["/hanging"] = crash
        with pytest.raises(ScanFailure) as caught:
            own.scan(HANGS, "image-alt")
        assert (caught.value.status, caught.value.code) == ("engine_failed", "engine_crashed")
        assert found(own.scan(NO_ALT, "image-alt")) == IMAGE


def test_cancelling_stops_a_running_scan(scanner):
    cancel = threading.Event()
    scanner.site.routes["/hanging"] = lambda _: cancel.set()
    with pytest.raises(ScanFailure) as caught:
        scanner.scan(HANGS, "image-alt", cancel=cancel)
    assert caught.value.status == "cancelled"


@pytest.mark.usefixtures("engine")
def test_no_browser_process_outlives_a_killed_owner(other_site):
    hanging = threading.Event()
    other_site.routes = {"/": page(HANGS), "/hanging": lambda _: hanging.set()}
    with subprocess.Popen([sys.executable, "-c", OWNER, other_site.address]) as owner:
        try:
            assert hanging.wait(60)
            started = psutil.Process(owner.pid).children(recursive=True)
        finally:
            owner.kill()
    assert len(started) >= 3
    assert survivors(started) == []


def test_tabs_and_browsers_are_replaced_and_the_session_keeps_its_cookies(scanner):
    threads = threading.active_count()
    with own_engine(scanner.site, pages_per_browser=5, pages_per_tab=2) as (engine, own):
        first = browser_of(engine)
        started = [first, *first.children(recursive=True)]
        for number in range(7):
            assert found(own.scan(Reply(page(NO_ALT), headers={"Set-Cookie": f"page={number}"}), "image-alt")) == IMAGE
        assert survivors(started) == []
    sent = [headers["Cookie"] for _, path, headers in scanner.site.requests if path == "/"]
    assert sent == [None, *(f"page={number}" for number in range(6))]
    threading.Event().wait(0.5)
    assert threading.active_count() <= threads


def test_threads_scan_side_by_side_in_one_browser(engine):
    def scan(count):
        with serving() as site, Scanner.open(engine, site) as own:
            markup = NO_ALT * count + "<a href=/a style=outline:none>Seeds</a>"
            return len(own.scan(markup, "image-alt", "focus-visible").observations)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(scan, [1, 2, 3])) == [2, 3, 4]


@pytest.mark.parametrize("setting", ["/nowhere/chrome", "false"])
def test_a_missing_or_broken_browser_is_named_with_the_remedy(other_site, setting):
    with Scanner.open(WebEngine(setting), other_site) as own, pytest.raises(ScanFailure) as caught:
        own.scan("Seeds")
    assert caught.value.code == "engine_unavailable"
    assert "Install Chromium" in caught.value.message
