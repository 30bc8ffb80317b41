"""A page cannot reach a server outside the allow list. The control lists that server, and the same page reaches it."""

import contextlib

import pytest

from preflight.engines.web.options import Wait
from preflight.platform.failures import ScanFailure
from tests.web.scanning import Scanner, request
from tests.web.servers import Reply

# Each page adds #done once its attempt has ended, whichever way.
DONE = (
    "<script>const done = () => document.body.append(Object.assign(document.createElement('i'), {id: 'done'}))</script>"
)
ATTEMPTS = {
    "redirected image": "<img src=/away onerror=done()>",
    "redirected frame": "<iframe src=/away onload=done()></iframe>",
    "frame": "<iframe src=http://TARGET/ onload=done()></iframe>",
    "fetch": "<script>fetch('http://TARGET/').catch(() => 0).then(done)</script>",
    "worker": "<script>new Worker('/worker.js').onmessage = done</script>",
    "shared worker": "<script>new SharedWorker('/shared.js').port.onmessage = done</script>",
    "service worker": "<script>navigator.serviceWorker.register('/service.js').catch(() => 0).then(done)</script>",
    "WebSocket": "<script>new WebSocket('ws://TARGET/').onclose = done</script>",
    "WebSocket in a worker": "<script>new Worker('/socket.js').onmessage = done</script>",
}
SCRIPTS = {
    "/worker.js": "fetch('http://TARGET/').catch(() => 0).then(() => postMessage(0))",
    "/shared.js": "onconnect = ({ports}) => fetch('http://TARGET/').catch(() => 0).then(() => ports[0].postMessage(0))",
    "/service.js": "importScripts('http://TARGET/a.js')",
    "/socket.js": "new WebSocket('ws://TARGET/').onclose = () => postMessage(0)",
}


@pytest.mark.parametrize("listed", [False, True], ids=["guarded", "control"])
@pytest.mark.parametrize("way", ATTEMPTS)
def test_a_page_reaches_a_second_server_only_if_it_is_listed(engine, scanner, other_site, way, listed):
    site = scanner.site
    site.routes |= {path: script.replace("TARGET", other_site.address) for path, script in SCRIPTS.items()}
    site.routes["/away"] = Reply(status=302, headers={"Location": other_site.url})
    with Scanner.open(engine, site, other_site) if listed else contextlib.nullcontext(scanner) as own:
        markup = DONE + ATTEMPTS[way].replace("TARGET", other_site.address)
        own.scan(markup, "title", wait=Wait("selector", 20000, "#done"))
    assert bool(other_site.connections) == listed


@pytest.mark.parametrize("listed", [False, True], ids=["guarded", "control"])
@pytest.mark.parametrize("way", ["header", "script"])
def test_a_page_redirects_to_a_second_server_only_if_it_is_listed(engine, scanner, other_site, way, listed):
    other_site.routes["/"] = "<p>Seeds</p>"
    by_header = Reply(status=307, headers={"Location": other_site.url})
    refused = contextlib.nullcontext() if listed else pytest.raises(ScanFailure, match="allow list")
    with Scanner.open(engine, scanner.site, *[other_site] * listed) as own, refused as caught:
        own.scan(by_header if way == "header" else f"<script>location = '{other_site.url}'</script>", "title")
    assert bool(other_site.connections) == listed
    assert listed or (caught.value.status, caught.value.code) == ("rejected", "fetch_target_blocked")


def test_a_url_outside_the_list_is_refused(scanner, other_site):
    with pytest.raises(ScanFailure) as caught:
        scanner.session.scan_url(other_site.url, request("title"))
    assert (caught.value.code, other_site.connections) == ("fetch_target_blocked", 0)
