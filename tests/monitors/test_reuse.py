"""What is reused gives what a fresh look would."""

import hashlib
import random
import shutil
from contextlib import closing
from dataclasses import replace

import pytest

from preflight.assessment.plan import Plan
from preflight.cli.scanning.cache import open_cache
from preflight.pipeline.examining import Access, Examiner
from preflight.pipeline.judging import judge
from preflight.pipeline.sources import Url
from preflight.platform.egress.policy import EgressPolicy
from tests.cli.test_scan import QUICK, scan_json
from tests.harness.tenant import ok
from tests.harness.web import Answer, WebServer, page
from tests.monitors.estate import FAULTY, MENDED, NO_ALT, home, run, watch

PLAN = Plan(("wcag-2.2-aa@1.2.0",), depth="standard")
PAGE = page(
    """<link rel=stylesheet href=/style.css><p class=note>Beans</p><p style="background:url(/back.svg)">Peas</p>
    <div id=data></div><iframe title=Hours src=/frame></iframe><script src=/script.js></script>"""
)
FETCH = "fetch('/data').then((reply) => reply.text()).then((text) => data.innerHTML += text);"
SVG = "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><rect width='9' height='9' fill='{}'/></svg>"
# Each part as it is sound, and with a fault of its own.
PARTS = {
    "/": ("text/html", PAGE, PAGE.replace("<h1>", "<a href=/a></a><h1>")),
    "/style.css": ("text/css", "@import '/more.css';", "@import '/more.css'; h1 { color: #ccc }"),
    "/more.css": ("text/css", ".note { color: #000 }", ".note { color: #aaa }"),
    "/script.js": ("text/javascript", FETCH, FETCH + "data.innerHTML = '<button></button>'"),
    "/back.svg": ("image/svg+xml", SVG.format("#fff"), SVG.format("#111")),
    "/data": ("text/plain", "Kale", "<input>"),
    "/frame": ("text/html", page(), page(NO_ALT)),
}


def serving(faults):
    def answer(request):
        media_type, *bodies = PARTS[request.path]
        return Answer(bodies[request.path in faults], media_type=media_type)

    return dict.fromkeys(PARTS, answer)


def test_no_change_is_missed(service, tmp_path):
    faults, order = set(), random.Random(0).sample(sorted(PARTS), len(PARTS))

    def look(cache):
        access = Access(EgressPolicy([site.host], public=False))
        with closing(Examiner(service.bench.engines, access, reuse=open_cache(cache))) as examiner:
            examined = examiner.examine(Url(f"{site.url}/"), PLAN)
        return examined.reused_from is not None, [each.fingerprint for each in judge(examined, PLAN).findings]

    with WebServer(serving(faults)) as site:
        assert look(tmp_path) == (False, before := [])
        for part in order:
            faults.add(part)
            reused, found = look(tmp_path)
            assert (reused, len(found) > len(before)) == (False, True), part
            assert look(tmp_path) == (True, before := found)
        assert look(None) == (False, before)


def looking(service, site, cache):
    def look(source):
        access = Access(EgressPolicy([site.host], public=False))
        with closing(Examiner(service.bench.engines, access, reuse=open_cache(cache))) as examiner:
            examined = examiner.examine(source, PLAN)
        return examined.reused_from is not None, any(each.counts_as_failure for each in judge(examined, PLAN).findings)

    return look


def conditional(answer, **validators):
    """As a lazy server does it: any condition is met."""
    headers = {name.replace("_", "-"): value for name, value in validators.items()}

    def reply(request):
        is_asked = request.headers["If-None-Match"] or request.headers["If-Modified-Since"]
        return Answer(status=304) if is_asked else replace(answer, headers=answer.headers | headers)

    return reply


@pytest.mark.parametrize(
    "etag", [None, '"5e0be100-1a2b"', '"1a2b-59b08c1fa4000"', '"0c0569e36c0d51:0"', '"1577836800.0-9-77"', 'W/"a"']
)
def test_neither_a_date_nor_an_etag_made_of_it_proves_a_document_unchanged(service, web_server, tmp_path, etag):
    validators = {"Last_Modified": "Wed, 01 Jan 2020 00:00:00 GMT"} | ({"ETag": etag} if etag else {})
    site = web_server({"/a.pdf": conditional(MENDED, **validators)})
    look, source = looking(service, site, tmp_path), Url(f"{site.url}/a.pdf", None, False, True, ["pdf"], True)
    assert [look(source), look(source)] == [(False, False), (True, False)]
    site.routes["/a.pdf"] = conditional(FAULTY, **validators)
    assert look(source) == (False, True)


def test_a_document_whose_etag_vouches_for_it_is_not_downloaded_again(service, web_server, tmp_path):
    site = web_server({"/a.pdf": conditional(FAULTY, ETag=f'"{hashlib.sha256(FAULTY.body).hexdigest()}"')})
    look, source = looking(service, site, tmp_path), Url(f"{site.url}/a.pdf", None, False, True, ["pdf"], True)
    assert [look(source), look(source)] == [(False, True), (True, True)]
    assert [bool(each.headers["If-None-Match"]) for each in site.seen] == [False, True]


@pytest.mark.parametrize(
    ("path", "change"),
    [
        ("/style.css", {"media_type": "text/plain"}),
        ("/style.css", {"body": "p { color: #aaa !important }"}),
        ("/", {"headers": {"Content-Security-Policy": "style-src 'unsafe-inline'"}}),
    ],
    ids=["type", "bytes", "policy"],
)
def test_a_change_that_a_server_calls_not_modified_is_seen(service, web_server, tmp_path, path, change):
    parts = {
        "/": Answer(page('<link rel=stylesheet href=/style.css><p style="color: #aaa">Beans</p>')),
        "/style.css": Answer("p { color: #000 !important }", media_type="text/css"),
    }
    site = web_server({name: conditional(each, ETag='"same"') for name, each in parts.items()})
    look, source = looking(service, site, tmp_path), Url(f"{site.url}/")
    assert [look(source), look(source)] == [(False, False), (True, False)]
    site.routes[path] = conditional(replace(parts[path], **change), ETag='"same"')
    reused, fails = look(source)
    assert (reused, fails or path == "/") == (False, True)


@pytest.mark.parametrize("script", ["fetch('/data', {method: 'POST'})", "new WebSocket(`ws://${location.host}/`)"])
def test_what_cannot_be_asked_again_is_not_reused(tenant, web_server, script):
    monitor = watch(tenant, web_server({"*": page(f"<script>{script}</script>")}), "url")
    assert [run(tenant, monitor)["reused_from"] for _ in range(2)] == [None, None]


def test_reuse_is_free_shown_bounded_and_judged_afresh(service, tenant, web_server, travel):
    shared = '<link rel="stylesheet" href="/style.css">'
    site = web_server({"/": page(shared, ["/a", "/a.pdf"]), "/a": page(shared + NO_ALT), "/a.pdf": FAULTY})
    site.routes["/style.css"] = Answer("p { margin: 1em }", media_type="text/css")
    monitor = watch(tenant, site)
    first, used = run(tenant, monitor), tenant.usage()["used"]
    tenant.create("/v1/suppressions", reason="Soon", match={"rule_id": "web.image-alt"})
    site.seen.clear()
    second = run(tenant, monitor)
    assert [each["site"]["counters"]["unchanged"] for each in (first, second)] == [0, 3]
    assert (tenant.usage()["used"], len(site.requests_for("/style.css"))) == (used, 1)
    assert (second["summary"]["suppressed"], second["baseline"]["new"]) == (1, 0)
    assert all(each["reused_from"] for each in tenant.all(second["links"]["pages"]))

    other = service.tenant()
    assert run(other, watch(other, site))["site"]["counters"]["unchanged"] == 0
    ok(tenant.send("PATCH", monitor["links"]["self"], json={"profiles": ["wcag-2.2-aaa@latest"]}))
    site.routes["/"] = home("/a.pdf")
    del site.routes["/a"]
    assert [run(tenant, monitor)["site"]["counters"]["unchanged"] for _ in range(2)] == [0, 2]
    travel(days=31)
    assert run(tenant, monitor)["site"]["counters"]["unchanged"] == 0


def test_the_command_keeps_a_cache(tmp_path, examples):
    (folder := tmp_path / "site").mkdir()
    shutil.copy(examples / "faulty.pdf", folder)
    (folder / "index.html").write_text(page('<link rel="stylesheet" href="style.css"><p>Beans</p>'))
    (folder / "style.css").write_text("p { color: #000 }")

    def scan():
        reports = scan_json(folder, *QUICK, "--cache", tmp_path / "cache", status=1)
        return [(bool(each["scan"]["reused_from"]), len(each["findings"])) for each in reports]

    [(_, faults), _] = first = scan()
    assert (first, scan()) == ([(False, faults), (False, 0)], [(True, faults), (True, 0)])
    (folder / "style.css").write_text("p { color: #aaa }")
    assert scan() == [(True, faults), (False, 1)]
