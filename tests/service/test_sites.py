import gzip
import io
import json
import zipfile
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from preflight.pipeline import fetching
from preflight.platform import clock
from preflight.retention.sweeps import sweep_expired
from preflight.sites import bounds, crawl, recording
from tests.harness.backends import wait_until
from tests.harness.tenant import PDF, code_of, ok
from tests.harness.web import Answer, page, redirect, sitemap
from tests.service.test_uploads import pdf_of

LOGO = '<header><img src="/logo.png" width="90" height="90"></header>'
QUICK = {"profiles": ["wcag-2.2-a@latest"]}


def text(body):
    return Answer(body, media_type="text/plain")


def site(server, path="/", **options):
    return {"type": "site", "url": server.url + path} | options


def listed(server, *paths):
    return sitemap(server.url + path for path in paths)


def pages_of(tenant, scan, **filters):
    return {"/" + each["url"].split("/", 3)[3]: each for each in tenant.all(scan["links"]["pages"], **filters)}


def counts(scan):
    counters = dict(scan["site"]["counters"])
    assert counters.pop("unchanged") == 0
    assert counters.pop("discovered") == sum(counters.values())
    return {status: count for status, count in counters.items() if count}


@pytest.fixture
def quick_retries(monkeypatch):
    for module in (fetching, recording):
        monkeypatch.setattr(module, "pause_after", lambda failure, _attempt: (failure and failure.retry_after) or 0.05)


def test_a_crawl_gives_pages_groups_and_all_reports(tenant, web_server):
    links = ["/a?utm_source=x#top", "a", "/b?y=2&x=1", "/missing", "/logo.png", "mailto:a@b.c", "/guide.pdf"]
    own = '<input type="text">'
    server = web_server({"/": page(LOGO, links), "/a": page(LOGO, ["/guide.pdf"]), "/b?x=1&y=2": page(LOGO + own)})
    scan = tenant.scan(site(server), quality_gate={"block_on": ["critical"]})
    assert (scan["kind"], scan["result"], scan["options"]["depth"]) == ("site", "detected_failures", "standard")
    assert (scan["site"]["discovery_method"], scan["site"]["truncated"]) == ("crawl", False)
    assert counts(scan) == {"completed": 3, "skipped": 2}
    assert scan["site"]["warnings"] == ["documents_not_scanned"]
    assert all("Preflight/" in each.headers["User-Agent"] for each in server.seen)

    pages = pages_of(tenant, scan)
    assert (pages["/missing"]["failure"]["code"], pages["/guide.pdf"]["asset_type"]) == ("not_found", "pdf")
    assert pages["/guide.pdf"]["linked_from"] == [f"{server.url}/", f"{server.url}/a"]
    assert scan["risk_score"] == max(each["risk_score"] or 0 for each in pages.values())
    top = tenant.all(scan["links"]["issue_groups"])[0]
    assert (top["rule_id"], top["finding_count"], top["page_count"], len(top["examples"])) == ("web.image-alt", 3, 3, 3)

    findings, one = tenant.findings(scan, limit=2), f"{scan['links']['pages']}/{pages['/a']['id']}"
    assert len({each["fingerprint"] for each in findings}) == len(findings)
    of_one = [each for each in findings if each["page"] == {"id": pages["/a"]["id"], "url": f"{server.url}/a"}]
    assert of_one == tenant.all(f"{one}/findings") == tenant.findings(scan, page_id=pages["/a"]["id"]) != []
    assert ok(tenant.get(f"{one}/reports/json"))["findings"] == of_one
    assert tenant.get(f"{one}/reports/html").content == tenant.get(f"{one}/reports/html").content
    assert code_of(tenant.get(f"{scan['links']['pages']}/{pages['/missing']['id']}/reports/json")) == (
        409,
        "scan_not_completed",
    )

    assert tenant.report(scan)["findings"] == findings
    data = zipfile.ZipFile(io.BytesIO(tenant.get(scan["links"]["report_data"]).content))
    assert [json.loads(line) for line in data.open("findings.ndjson")] == findings
    assert (tenant.usage()["used"], tenant.usage()["reserved"]) == (3, 0)


@pytest.mark.any_backend
def test_sitemaps_are_read_as_sites_really_serve_them(tenant, web_server):
    server = web_server({"*": page(links=["/unlisted"])})
    url = server.url
    server.routes |= {
        "/robots.txt": text(
            f"\ufeff\r\nUser-agent: *\r\nDisallow: /private\r\nAllow: /private/open\r\nSitemap: {url}/index\r\n"
        ),
        "/index": sitemap(
            [f"{url}/{name}" for name in ("index", "packed.xml", "list", "feed")], "sitemapindex", "sitemap"
        ),
        "/packed.xml": gzip.compress(
            b"\xef\xbb\xbf\n\n" + listed(server, "/1", "/private/shut", "/private/open").encode()
        ),
        "/list": text(f"{url}/2\r\n{url}/1\r\n"),
        "/feed": f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="{url}/3"/></entry></feed>',
    }
    scan = tenant.scan(site(server), **QUICK)
    assert (scan["site"]["discovery_method"], scan["site"]["warnings"]) == ("robots_sitemap", ["robots_disallowed"])
    assert set(pages_of(tenant, scan)) == {"/1", "/2", "/3", "/private/open"}
    assert not server.requests_for("/private/shut")

    explicit = tenant.scan(site(server, "/list", follow_links=True, exclude=["/2"]), **QUICK)
    assert explicit["site"]["discovery_method"] == "explicit_sitemap"
    assert set(pages_of(tenant, explicit)) == {"/", "/1", "/unlisted"}


def test_the_redirected_origin_is_scanned_without_the_login_of_the_first(tenant, web_server):
    new = web_server({"/start": page(links=["/docs/a", "/blog/b"]), "/docs/a": page(), "/sitemap.xml": page()})
    old = web_server({"*": redirect(f"{new.url}/start")})
    scan = tenant.scan(site(old, include=["/docs/*"], headers={"X-Token": "secret"}), **QUICK)
    assert [each["url"] for each in pages_of(tenant, scan).values()] == [f"{new.url}/start", f"{new.url}/docs/a"]
    assert (scan["site"]["discovery_method"], scan["site"]["warnings"]) == ("crawl", ["origin_redirected"])
    assert {each.headers["X-Token"] for each in old.seen} == {"secret"}
    assert {each.headers["X-Token"] for each in new.seen} == {None}


def test_a_login_opens_sitemap_pages_and_documents(tenant, web_server):
    server = web_server()
    content = {
        "/sitemap.xml": listed(server, "/a", "/a.pdf"),
        "/a": page(),
        "/a.pdf": Answer(pdf_of(1), media_type=PDF),
    }
    server.routes["*"] = lambda seen: (
        content.get(seen.path, Answer(status=404)) if seen.headers["Cookie"] == "s=1" else Answer(status=401)
    )
    assert counts(tenant.scan(site(server, cookies={"s": "1"}, include_documents=True), **QUICK)) == {"completed": 2}
    assert tenant.scan(site(server), **QUICK)["status"] == "fetch_failed"


def test_redirects_to_one_page_count_once_and_those_to_a_login_are_failures(tenant, web_server):
    server = web_server(
        {"/new": page(LOGO), "/old1": redirect("/new"), "/old2": redirect("/new"), "/login?next=1": page()}
    )
    server.routes |= {
        "/account": redirect("/login?next=1"),
        "/sitemap.xml": listed(server, "/old1", "/old2", "/account"),
    }
    scan = tenant.scan(site(server), quality_gate={}, **QUICK)
    assert counts(scan) == {"completed": 1, "skipped": 1, "failed": 1}
    assert pages_of(tenant, scan)["/account"]["failure"]["code"] == "login_required"
    assert (scan["result"], scan["summary"]["critical"], scan["quality_gate"]["status"]) == ("incomplete", 1, "failed")


@pytest.mark.parametrize(
    ("robots", "status", "code"),
    [
        (Answer(status=503), "fetch_failed", "robots_unreachable"),
        (text("User-agent: preflight\nDisallow: /"), "rejected", "robots_disallowed"),
    ],
)
def test_robots_can_forbid_the_whole_scan(tenant, web_server, quick_retries, robots, status, code):
    scan = tenant.scan(site(web_server({"/": page(), "/robots.txt": robots})))
    assert (scan["status"], scan["failure"]["code"], tenant.usage()["reserved"]) == (status, code, 0)


def test_transient_failures_get_three_attempts_and_a_pause_is_kept(service, tenant, web_server, quick_retries):
    service.configure(site_concurrency=1)
    busy = Answer(status=429, headers={"Retry-After": 1})
    server = web_server(
        {"/": page(), "/busy": [busy, page()], "/broken": Answer(status=500), "/shut": Answer(status=403)}
    )
    server.routes["/sitemap.xml"] = listed(server, "/busy", "/broken", "/shut")
    scan = tenant.scan(site(server), **QUICK)
    outcomes = {path: (each["status"], each["attempts"]) for path, each in pages_of(tenant, scan).items()}
    assert outcomes == {"/busy": ("completed", 2), "/broken": ("failed", 3), "/shut": ("failed", 1)}
    assert server.requests_for("/broken")[0].at - server.requests_for("/busy")[0].at >= 1
    assert (scan["result"], tenant.usage()["used"], tenant.usage()["reserved"]) == ("incomplete", 1, 0)


def test_the_crawl_delay_spaces_the_pages(tenant, web_server):
    server = web_server({"/robots.txt": text("User-agent: *\nCrawl-delay: 1.5"), "*": page()})
    server.routes["/sitemap.xml"] = listed(server, "/p1", "/p2", "/p3")
    assert counts(tenant.scan(site(server), **QUICK)) == {"completed": 3}
    times = [each.at for each in server.seen if each.path.startswith("/p")]
    assert min(later - earlier for earlier, later in pairwise(times)) >= 1.4


@pytest.mark.parametrize(("max_pages", "truncated"), [(2, True), (3, False)])
def test_only_a_bound_that_leaves_pages_out_truncates(tenant, web_server, max_pages, truncated):
    server = web_server({"/": page(links=["/a", "/b"]), "/a": page(), "/b": page()})
    scan = tenant.scan(site(server, max_pages=max_pages), **QUICK)
    assert (counts(scan), scan["site"]["truncated"], scan["result"] == "incomplete") == (
        {"completed": max_pages},
        truncated,
        truncated,
    )
    assert scan["site"]["warnings"] == ["max_pages_reached"] * truncated


@pytest.mark.any_backend
def test_endless_calendars_end(tenant, web_server, monkeypatch):
    monkeypatch.setattr(crawl, "MAX_LINK_DEPTH", 4)
    monkeypatch.setattr(crawl, "MAX_LINKED_VARIANTS", 2)
    server = web_server(
        {"/": page(links=["/day?n=1", "/month/1"]), "/robots.txt": text(""), "/sitemap.xml": Answer(status=404)}
    )
    server.routes["*"] = lambda seen: page(links=[seen.path + "1"])
    scan = tenant.scan(site(server), **QUICK)
    assert (counts(scan), scan["site"]["warnings"]) == (
        {"completed": 7},
        ["link_depth_reached", "query_variants_capped"],
    )


@pytest.mark.parametrize(("exclude", "result"), [([], "incomplete"), (["/index.php?*"], "no_detected_failures")])
def test_pages_left_out_for_their_query_are_no_pass(tenant, web_server, monkeypatch, exclude, result):
    monkeypatch.setattr(crawl, "MAX_LINKED_VARIANTS", 1)
    server = web_server({"/": page(links=["/index.php?id=1", "/index.php?id=2"]), "/index.php?id=1": page()})
    scan = tenant.scan(site(server, exclude=exclude), **QUICK)
    assert scan["result"].replace("review_required", "no_detected_failures") == result


def test_linked_documents_go_through_intake_and_are_charged_by_their_pages(tenant, web_server, examples):
    server = web_server(
        {
            "/": page(links=["/long.PDF", "/download?id=7", "/locked.pdf", "/data"]),
            "/long.PDF": Answer(pdf_of(25), media_type=PDF),
            "/download?id=7": Answer((examples / "faulty.docx").read_bytes(), media_type="application/octet-stream"),
            "/locked.pdf": Answer(pdf_of(1, user="secret", owner="secret"), media_type=PDF),
            "/data": Answer("{}", media_type="application/json"),
        }
    )
    scan = tenant.scan(site(server, include_documents=True), profiles=["wcag-2.2-aa@latest", "pdfua-1@latest"])
    pages = pages_of(tenant, scan)
    assert counts(scan) == {"completed": 3, "failed": 1, "skipped": 1}
    assert (pages["/download?id=7"]["asset_type"], pages["/locked.pdf"]["failure"]["code"]) == (
        "docx",
        "password_required",
    )
    assert tenant.findings(scan, rule_id="docx.image-alt")[0]["page"]["id"] == pages["/download?id=7"]["id"]
    assert tenant.usage()["components"] == {"web_pages": 1, "document_pages": 4, "html_documents": 0, "screenshots": 0}


@pytest.mark.parametrize("by_sitemap", [True, False])
def test_pages_that_the_credits_do_not_cover_are_not_queued(service, web_server, by_sitemap):
    tenant, server = service.tenant(monthly_allowance=2), web_server({"*": page(links=["/a", "/b", "/c"])})
    if by_sitemap:
        server.routes["/sitemap.xml"] = listed(server, "/a", "/b", "/c")
    scan = tenant.scan(site(server), **QUICK)
    assert (counts(scan), scan["site"]["warnings"], scan["result"]) == (
        {"completed": 2},
        ["credits_exhausted"],
        "incomplete",
    )
    assert (tenant.usage()["used"], tenant.usage()["reserved"]) == (2, 0)


@pytest.fixture
def stalled(service, tenant, web_server):
    """Starts a scan of four pages, and returns once one is done and the second hangs."""
    service.configure(site_concurrency=1)
    server = web_server({"*": page(LOGO)})
    server.routes |= {"/sitemap.xml": listed(server, "/1", "/2", "/3", "/4"), "/2": server.hang}

    def start():
        scan = tenant.start(site(server), **QUICK)
        wait_until(lambda: server.requests_for("/2"))
        assert tenant.usage()["reserved"] == 4
        return scan, server

    return start


def test_a_cancelled_site_has_a_partial_report_and_pays_for_what_it_got(tenant, stalled):
    scan, server = stalled()
    scan = ok(tenant.post(f"/v1/scans/{scan['id']}/cancel", {"reason": "Enough"}), 202)
    assert (scan["status"], scan["result"], scan["state_transitions"][-1]["reason"]) == (
        "cancelled",
        "incomplete",
        "Enough",
    )
    assert counts(scan) == {"completed": 1, "cancelled": 3}
    assert {each["page"]["url"] for each in tenant.report(scan)["findings"]} == {f"{server.url}/1"}
    assert (tenant.usage()["used"], tenant.usage()["reserved"], server.requests_for("/3")) == (1, 0, [])
    assert code_of(tenant.post(f"/v1/scans/{scan['id']}/acknowledgements")) == (409, "scan_state_conflict")


def test_a_site_cancelled_during_discovery_has_no_report(tenant, web_server):
    server = web_server()
    server.routes["/"] = server.hang
    scan = tenant.start(site(server))
    wait_until(lambda: server.seen)
    cancelled = ok(tenant.post(f"/v1/scans/{scan['id']}/cancel"), 202)
    assert (cancelled["status"], cancelled["result"], "report_json" in cancelled["links"]) == ("cancelled", None, False)


def test_after_seven_days_unfinished_pages_are_cancelled(service, tenant, stalled, travel):
    scan, _ = stalled()
    travel(days=7)
    sweep_expired(service.bench)
    scan = tenant.wait(scan)
    assert (scan["status"], scan["result"], scan["site"]["warnings"]) == (
        "completed",
        "incomplete",
        ["deadline_reached"],
    )
    assert counts(scan) == {"completed": 1, "cancelled": 3}


def test_a_scan_is_charged_to_its_first_month_and_judged_by_its_last_suppressions(tenant, stalled, travel):
    travel(seconds=(datetime(clock.now().year + 1, 1, 31, 23, tzinfo=UTC) - clock.now()) / timedelta(seconds=1))
    scan, server = stalled()
    travel(hours=2)
    tenant.create("/v1/suppressions", reason="Known", match={"rule_id": "web.image-alt", "url_pattern": "/1"})
    server.closing.set()
    scan = tenant.wait(scan)
    assert [tenant.usage(period=f"{clock.now().year}-0{month}")["used"] for month in (1, 2)] == [4, 0]
    assert (scan["summary"]["critical"], scan["summary"]["suppressed"]) == (2, 1)
    assert pages_of(tenant, scan)["/1"]["summary"]["suppressed"] == 1


def test_a_site_is_compared_page_by_page_on_any_host(tenant, web_server):
    def version(routes):
        server = web_server(routes | {"/": page()})
        server.routes["/sitemap.xml"] = listed(server, *routes)
        return site(server)

    before = tenant.scan(
        version({"/same": page(LOGO), "/mended": page(LOGO), "/failed": Answer(status=403), "/lost": page(LOGO)}),
        **QUICK,
    )
    routes = {"/same": page(LOGO), "/mended": page(), "/failed": page(LOGO), "/lost": Answer(status=403)}
    after = tenant.scan(version(routes), options={"compare_to_baseline": before["id"]}, **QUICK)
    states = {each["page"]["url"].rpartition("/")[2]: each["baseline_state"] for each in tenant.findings(after)}
    assert states == {"same": "recurring", "failed": "not_compared"}
    diff = ok(tenant.get(f"/v1/scans/{after['id']}/diff", baseline=before["id"]))
    assert {state: len(each) for state, each in diff.items()} == {state: after["baseline"][state] for state in diff}
    assert (len(diff["resolved"]), len(diff["new"])) == (1, 0)

    gate = {"block_on": ["critical"], "block_on_new_only": True, "fail_on_incomplete": False}
    added = tenant.scan(
        version(routes | {"/added": page(LOGO)}),
        options={"compare_to_baseline": after["id"]},
        quality_gate=gate,
        **QUICK,
    )
    assert (added["baseline"]["new"], added["quality_gate"]["status"]) == (1, "failed")


def test_every_warning_has_its_words():
    from typing import get_args

    assert all(bounds.limitation_of(warning).message for warning in get_args(bounds.SiteWarning))
