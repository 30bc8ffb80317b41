import base64
import hashlib
import io
import socket

import pytest
from PIL import Image

from preflight.engines.web.options import Login, Wait
from preflight.platform.egress.policy import EgressPolicy
from preflight.platform.failures import FetchFailure, ScanFailure
from tests.web.scanning import NO_ALT, Scanner, found, limitations, page, request
from tests.web.servers import Reply

LATE = "<script>fetch('/slow').then(() => document.body.append(Object.assign(new Image(9, 9), {id: 'late'})))</script>"


def failure_of(scanner, markup, **options):
    with pytest.raises(ScanFailure) as caught:
        scanner.scan(markup, "image-alt", **options)
    return caught.value


@pytest.mark.parametrize(
    ("wait", "images"),
    [(Wait("dom_ready", 9000), 0), (Wait("network_idle", 9000), 1), (Wait("selector", 9000, "#late"), 1)],
)
def test_each_wait_strategy_ends_when_it_says(scanner, wait, images):
    scanner.site.routes["/slow"] = Reply(delay=0.7 if images else 30)
    assert len(scanner.scan(LATE, "image-alt", wait=wait).observations) == images


@pytest.mark.parametrize(
    ("wait", "cause"), [(Wait("network_idle", 1500), "did not go idle"), (Wait("selector", 1500, "#no"), "No element")]
)
def test_a_wait_that_never_ends_times_out_with_its_cause(scanner, wait, cause):
    scanner.site.routes["/slow"] = Reply(delay=30)
    failure = failure_of(scanner, LATE, wait=wait)
    assert (failure.status, failure.code) == ("timed_out", "scan_timeout")
    assert cause in failure.message


def test_a_selector_that_is_not_css_is_refused_at_once(scanner):
    assert failure_of(scanner, "Seeds", wait=Wait("selector", 30000, "p[")).code == "invalid_request"


@pytest.mark.parametrize(("viewport", "size", "images"), [("desktop", (1280, 800), 0), ("mobile", (390, 844), 1)])
def test_the_viewport_decides_what_is_seen_and_pictured(engine, scanner, viewport, size, images):
    head = (
        '<meta name=viewport content="width=device-width"><style>@media (width > 500px) {img {display: none}}</style>'
    )
    with Scanner.open(engine, scanner.site, viewport=viewport) as own:
        result = own.scan(page(NO_ALT, head), "image-alt", screenshot=True)
    assert len(result.observations) == images
    assert Image.open(io.BytesIO(base64.b64decode(result.fetched.screenshot_png_base64))).size == size


@pytest.mark.parametrize(
    "start", [Reply(status=302, headers={"Location": "/end"}), "<script>location = '/end'</script>"]
)
def test_the_final_url_its_digest_and_its_links_are_recorded(scanner, start):
    scanner.site.routes["/end"] = end = page('<a href="a#b">A</a><a href="mailto:a@example.org">B</a>')
    fetched = scanner.scan(start, "image-alt").fetched
    assert (fetched.final_url, fetched.links) == (f"{scanner.site.url}/end", [f"{scanner.site.url}/a#b"])
    assert (fetched.sha256, fetched.screenshot_png_base64) == (hashlib.sha256(end.encode()).hexdigest(), None)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (Reply(page("Gone"), 404), ("fetch_failed", False, 404, None, "text/html")),
        (Reply(page("Busy"), 429, {"Retry-After": "7"}), ("fetch_failed", True, 429, 7, "text/html")),
        (
            Reply(b"%PDF-1.7", 200, {"Content-Type": "application/pdf"}),
            ("not_html", False, 200, None, "application/pdf"),
        ),
        (Reply(status=302, headers={"Location": "/"}), ("fetch_failed", False, None, None, None)),
    ],
    ids=["not found", "rate limit", "document", "redirect loop"],
)
def test_what_is_no_page_fails_with_the_details_that_a_crawl_needs(scanner, reply, expected):
    failure = failure_of(scanner, reply)
    assert (failure.code, failure.transient, failure.http_status, failure.retry_after, failure.media_type) == expected
    assert failure.final_url == f"{scanner.site.url}/"


def test_a_refused_connection_is_transient(engine):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with engine.session(EgressPolicy([address], public=False)) as session, pytest.raises(FetchFailure) as caught:
            session.scan_url(f"http://{address}/", request("image-alt"))
    assert (caught.value.code, caught.value.transient) == ("fetch_failed", True)


def test_a_login_goes_to_its_origin_and_nowhere_else(engine, scanner, other_site):
    site = scanner.site
    site.routes["/away"] = Reply(status=302, headers={"Location": f"{other_site.url}/redirected"})
    login = Login(site.url, {"Authorization": "Bearer secret"}, {"session": "secret"})
    with Scanner.open(engine, site, other_site, login=login) as own:
        for _ in range(2):  # the probes end the first page's tab
            result = own.scan(f'<img src=/own><img src=/away><iframe src="{other_site.url}/framed"></iframe>')
    assert {"/", "/own", "/away"} <= set(site.paths)
    assert {(sent["Authorization"], sent["Cookie"]) for _, _, sent in site.requests} == {
        ("Bearer secret", "session=secret")
    }
    assert {"/redirected", "/framed"} <= set(other_site.paths)
    assert "secret" not in str([str(sent) for _, _, sent in other_site.requests]) + str(result)


def test_a_service_worker_does_not_answer_in_place_of_the_site(engine, scanner):
    scanner.site.routes["/service.js"] = "onfetch = (event) => event.respondWith(new Response(''))"
    scanner.site.routes["/add.js"] = "document.body.append(new Image(9, 9))"
    register = """<script>navigator.serviceWorker.register('/service.js');
        navigator.serviceWorker.ready.then(() => document.body.id = 'ready')</script>"""
    with Scanner.open(engine, scanner.site) as own:
        own.scan(register, "image-alt", wait=Wait("selector", 20000, "#ready"))
        assert found(own.scan("<script src=/add.js></script>", "image-alt")) == [("image-alt", "failed")]


def test_sessions_share_no_cookies(engine, scanner):
    for _ in range(2):
        with Scanner.open(engine, scanner.site) as own:
            for _ in range(2):
                own.scan(Reply(page("Seeds"), headers={"Set-Cookie": "seen=1"}), "title")
    assert [sent["Cookie"] for _, path, sent in scanner.site.requests if path == "/"] == [None, "seen=1"] * 2


@pytest.fixture
def offline(engine):
    with engine.session(EgressPolicy(public=False)) as session:
        yield session


def test_a_local_page_gets_the_files_beside_it_and_no_network(offline, tmp_path, other_site):
    (tmp_path / "sub dir").mkdir()
    (tmp_path / "Site.css").write_text("p { color: #aaa }")
    (tmp_path / "sub dir/app.js").write_text("document.body.append(new Image(9, 9))")
    body = f'<p>Seeds</p><script type=module src="app.js"></script><script src="{other_site.url}/a.js"></script>'
    (tmp_path / "sub dir/päge #1.html").write_text(page(body, '<link rel=stylesheet href="/site.css">'))
    result = offline.scan_url(offline.serve(tmp_path, "sub dir/päge #1.html"), request("contrast", "image-alt"))
    assert found(result) == [("contrast", "failed"), ("image-alt", "failed")]
    assert [seen.location.line for seen in result.observations] == [1, None]
    assert (limitations(result), other_site.connections) == ({"resources_blocked": False}, 0)


def test_a_local_page_reads_nothing_outside_its_folder(offline, tmp_path):
    (root := tmp_path / "site").mkdir()
    for file in (tmp_path / "outside.txt", root / "inside.txt", root / ".env"):
        file.write_text("text")
    (root / "link.txt").symlink_to(tmp_path / "outside.txt")
    paths = ["inside.txt", "..%2foutside.txt", "link.txt", ".env", (tmp_path / "outside.txt").as_uri()]
    script = f"for (const alt of {paths}) fetch(alt).then((reply) => reply.ok && document.body.append(new Image(9, 9)))"
    (root / "index.html").write_text(page(f"<script>{script}</script>"))
    assert len(offline.scan_url(offline.serve(root, "index.html"), request("image-alt")).observations) == 1


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r"), ("utf-8", "\n")]
)
def test_a_file_gives_the_same_result_however_it_was_saved(offline, tmp_path, encoding, newline):
    markup = page('\n<!-- <p> -->\n<p>Saatgut</p>\n<p style="color:#aaa">Größe für Bohnen</p>').replace("\n", newline)
    (tmp_path / "a.htm").write_bytes(markup.encode(encoding))
    (seen,) = offline.scan_url(offline.serve(tmp_path, "a.htm"), request("contrast")).observations
    assert (seen.location.line, seen.location.excerpt) == (4, "Größe für Bohnen")
