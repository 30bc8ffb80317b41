"""Content that a crawl used to miss, and links that used to lead it astray."""

from collections import Counter

import lxml.html
import pytest

from preflight.sites import traps
from tests.harness.backends import wait_until
from tests.harness.tenant import PDF, ok
from tests.harness.web import Answer, page, redirect
from tests.pipeline.cases import FIELD, SIGN_IN
from tests.service.test_sites import LOGO, QUICK, listed, pages_of, site, text
from tests.service.test_uploads import pdf_of


def fates(tenant, scan):
    return {
        path: (each["failure"] or {}).get("code") or f"{each['asset_type']} {each['result']}"
        for path, each in pages_of(tenant, scan).items()
    }


def pdf(media_type=PDF):
    return Answer(pdf_of(1), media_type=media_type)


def test_embedded_framed_and_disguised_content_is_found_by_its_bytes(tenant, web_server):
    embeds = (
        "<iframe title=Minutes src=/1.pdf></iframe><object aria-label=Plan data=/2.pdf></object>"
        "<iframe title=Menu src=/menu></iframe><iframe title=Form src=/get?id=3></iframe>"
        "<iframe title=Viewer src=/viewer?file=/4.pdf></iframe>"
    )
    server = web_server(
        {
            "/": page(embeds, ["/talk.odg", "/get?id=1", "/get?id=2", "/wiki/File:Plan.pdf", "/blob/plan.pdf"]),
            "/menu": page(links=["/loans"]),
            "/viewer?file=/4.pdf": page(),
            "/get?id=1": pdf("application/force-download"),
            "/get?id=2": pdf("text/html"),
        }
        | dict.fromkeys(("/1.pdf", "/2.pdf", "/4.pdf", "/get?id=3"), pdf())
        | dict.fromkeys(("/loans", "/wiki/File:Plan.pdf", "/blob/plan.pdf"), page(FIELD))
    )
    scan = tenant.scan(site(server, include_documents=True), **QUICK)
    documents = ("/1.pdf", "/2.pdf", "/4.pdf", "/get?id=1", "/get?id=2", "/get?id=3")
    assert fates(tenant, scan) == (
        {"/": "url no_detected_failures", "/talk.odg": "unsupported_document"}
        | dict.fromkeys(documents, "pdf detected_failures")
        | dict.fromkeys(("/loans", "/wiki/File:Plan.pdf", "/blob/plan.pdf"), "url detected_failures")
    )
    for name in ("json", "html", "sarif", "junit"):
        assert f"{server.url}/talk.odg" in tenant.get(scan["links"][f"report_{name}"]).text
    alone = tenant.scan({"type": "url", "url": server.url}, options={"depth": "standard"}, **QUICK)
    [note] = [each for each in tenant.report(alone)["limitations"] if each["code"] == "embedded_documents"]
    assert f"{server.host}/1.pdf" in note["names"]


def test_documents_of_other_origins_are_listed_and_scanned_once_named(tenant, web_server):
    files = web_server({"/a.pdf": pdf(), "/robots.txt": text("User-agent: *\nDisallow: /private")})
    server = web_server(
        {"/": page(links=[f"{files.url}/a.pdf", f"{files.url}/private.pdf", "/a.pdf"]), "/a.pdf": pdf()}
    )
    scan = tenant.scan(site(server, include_documents=True), **QUICK)
    [note] = [each for each in tenant.report(scan)["limitations"] if each["names"]]
    assert (note["names"], files.seen) == ([f"{files.url}/a.pdf", f"{files.url}/private.pdf"], [])
    scan = tenant.scan(site(server, include_documents=True, document_origins=[files.url], cookies={"s": "1"}), **QUICK)
    statuses = {each["url"]: each["status"] for each in tenant.all(scan["links"]["pages"]) if each["external"]}
    assert statuses == {f"{files.url}/a.pdf": "completed", f"{files.url}/private.pdf": "skipped"}
    assert {each.headers["Cookie"] for each in files.seen} == {None}
    fingerprints = [each["fingerprint"] for each in tenant.findings(scan, rule_id="pdf.title")]
    assert len(set(fingerprints)) == 2


def test_a_crawl_keeps_its_login_and_notices_when_it_has_ended(tenant, web_server):
    links = '<a href="/logout">Leave</a><a href="/session/7">Sign out</a>'
    server = web_server({"/": page(links, ["/profile", "/loans"]), "/profile": page(FIELD), "/loans": page(SIGN_IN)})
    found = fates(tenant, tenant.scan(site(server, cookies={"sid": "1"}), **QUICK))
    assert (found["/logout"], found["/session/7"]) == ("sign_out_link", "sign_out_link")
    assert (found["/profile"], found["/loans"]) == ("url detected_failures", "login_required")
    assert not server.requests_for("/logout")


def test_a_signed_in_crawl_opens_no_link_that_could_act(tenant, web_server):
    acts = ["/records.php?do=del&id=7", "/orders/7/cancel", "/drop/7", "/index.php/purge", "/plan.pdf?do=del"]
    pages = ["/orders", "/orders/7", "/news/2024/05/fair", "/records.php?do=view&id=7", "/orders?utm_source=mail"]
    marked = '<a href="/basket/empty" data-method="delete">Empty</a>'
    server = web_server({"/": page(marked, [*acts, *pages]), "*": page(), "/robots.txt": text("")})
    asset = site(server, cookies={"sid": "1"}, include_documents=True)
    scan = tenant.scan(asset, **QUICK | {"options": {"explore_fetches": ["/records.php?do=view&*"]}})
    acts.append("/basket/empty")
    assert {each.path for each in server.seen} & {*acts, *pages} == set(pages[:4])
    [note] = [each for each in tenant.report(scan)["limitations"] if each["code"] == "links_held_back"]
    assert (scan["result"], sorted(note["names"])) == ("incomplete", sorted(server.url + each for each in acts))
    rest = ["/records.php*", "*/cancel", "/drop/*", "/index.php/*", "/plan.pdf", "/basket/*"]
    assert tenant.scan(asset | {"exclude": rest, "max_pages": 9}, **QUICK)["site"]["warnings"] == []


def test_a_wrong_relative_link_and_a_calendar_leave_room_for_the_real_pages(tenant, web_server):
    server = web_server({"*": page(links=["www.partner.example/privacy/", "contact/"]), "/robots.txt": text("")})
    scan = tenant.scan(site(server, max_pages=12), **QUICK)
    assert (len(fates(tenant, scan)), scan["site"]["warnings"]) == (3, ["endless_paths_capped"])

    server = web_server({"/": page(links=["/calendar/2026/1", "/a"]), "/a": page(links=["/b"]), "/b": page(FIELD)})
    server.routes |= {f"/calendar/2026/{n}": page(links=[f"/calendar/2026/{n + 1}"]) for n in range(1, 13)}
    scan = tenant.scan(site(server, max_pages=8), **QUICK)
    assert (scan["result"], scan["site"]["warnings"]) == ("detected_failures", ["calendar_capped"])


@pytest.mark.parametrize(
    ("path", "calendar"),
    [
        ("/events/2026-12-25/", "/events/"),
        ("/kalender/2026/dec.html", "/kalender/"),
        ("/calendar/3051/4/list", "/calendar/"),
        ("/2026/12/a-concert", None),
        ("/node/2026", None),
    ],
)
def test_only_a_path_that_ends_in_a_date_is_a_calendar(path, calendar):
    assert traps.calendar_of(f"https://example.org{path}") == calendar


def test_a_copy_is_skipped_but_a_wrong_canonical_link_hides_nothing(tenant, web_server):
    link = "<link rel=canonical href=/a>"
    routes = dict.fromkeys(("/a", "/a?ref=x"), page(link + FIELD)) | {"/b": page(link + LOGO)}
    server = web_server(routes | {"/": page(links=["/a?ref=x", "/a", "/b"])})
    found = fates(tenant, tenant.scan(site(server), **QUICK))
    assert (found["/a"], found["/a?ref=x"], found["/b"]) == ("url detected_failures", "duplicate", found["/a"])


def test_robots_rules_match_the_link_as_written(tenant, web_server):
    robots = text("User-agent: *\nDisallow: /w?title=Special:")
    server = web_server({"/": page(links=["/w?title=Special:X&action=edit"]), "/robots.txt": robots})
    assert list(fates(tenant, tenant.scan(site(server), **QUICK))) == ["/"]


def test_robots_are_read_again_after_a_day(service, tenant, web_server, travel, monkeypatch):
    monkeypatch.setattr("preflight.sites.lanes.PAGES_PER_TURN", 1)
    service.configure(site_concurrency=1)
    server = web_server({"/": page(), "/2": page(), "/robots.txt": [text(""), text("User-agent: *\nDisallow: /2")]})
    server.routes |= {"/sitemap.xml": listed(server, "/1", "/2"), "/1": server.hang}
    scan = tenant.start(site(server), **QUICK)
    wait_until(lambda: server.requests_for("/1"))
    travel(hours=24)
    server.closing.set()
    assert fates(tenant, tenant.wait(scan))["/2"] == "robots_disallowed"


def test_every_finding_of_a_sites_baseline_lands_in_a_count(tenant, web_server):
    links = ["/mended", "/member", "/gone.pdf", "/damaged.pdf", "/moved"]
    server = web_server({"/": page(links=[*links, "/unlinked"]), "/gone.pdf": pdf(), "/damaged.pdf": b"%PDF-1.7"})
    server.routes |= dict.fromkeys(("/mended", "/member", "/unlinked", "/moved"), page(LOGO))
    asset = site(server, include_documents=True)
    before = tenant.scan(asset, **QUICK)
    in_pdf = len([each for each in tenant.findings(before) if each["rule_id"].startswith("pdf.")])
    server.routes |= {
        "/": page(links=links),
        "/mended": page(),
        "/member": page(SIGN_IN),
        "/moved": redirect("/mended"),
    }
    server.routes["/damaged.pdf"] = server.routes.pop("/gone.pdf")
    after = tenant.scan(asset, options={"compare_to_baseline": before["id"]}, **QUICK)
    counts = {"new": in_pdf, "recurring": 0, "resolved": 1, "not_compared": 0, "removed": in_pdf + 1, "unchecked": 2}
    diff = ok(tenant.get(f"/v1/scans/{after['id']}/diff", baseline=before["id"]))
    assert (
        {name: len(each) for name, each in diff.items()} == counts == {name: after["baseline"][name] for name in diff}
    )
    assert fates(tenant, after)["/member"] == "url incomplete"


def test_an_issue_group_is_what_one_edit_fixes(tenant, web_server):
    def photo(name):
        return f'<img class="img-fluid" src="/{name}.png" width="90" height="90">'

    footer = f"</main><footer>{photo('logo')}</footer><main>"
    server = web_server({"/": page(photo("a") + footer, ["/b", "/1.pdf", "/2.pdf"]), "/b": page(photo("b") + footer)})
    server.routes |= {"/1.pdf": pdf(), "/2.pdf": pdf()}
    scan = tenant.scan(site(server, include_documents=True), **QUICK)
    groups = tenant.all(scan["links"]["issue_groups"])
    pictures = [(each["page_count"], each["in_template"]) for each in groups if each["rule_id"] == "web.image-alt"]
    assert pictures == [(2, True), (1, False), (1, False)] and groups[2]["rule_id"] == "web.image-alt"
    assert [each["page_count"] for each in groups if each["rule_id"] == "pdf.title"] == [1, 1]
    report = lxml.html.fromstring(tenant.get(scan["links"]["report_html"]).content)
    assert report.xpath("//*[@id='documents']//h3//text()") == [f"{server.url}/1.pdf", f"{server.url}/2.pdf"]


@pytest.mark.parametrize("first", ["/", "/index.html"])
def test_a_folder_and_its_index_file_are_one_page_if_they_show_the_same(tenant, web_server, first):
    home = page(links=["/", "/index.html", "/a/index.html", "/a/"])
    server = web_server({"/": home, "/index.html": home, "/a/": page(), "/a/index.html": page(FIELD)})
    found = fates(tenant, tenant.scan(site(server) | {"url": server.url + first}, **QUICK))
    assert sorted(found[each] for each in ("/", "/index.html")) == ["duplicate", "url no_detected_failures"]
    assert (found["/a/"], found["/a/index.html"]) == ("url no_detected_failures", "url detected_failures")


def test_wordpress_archives_are_sampled_and_the_rest_are_named(tenant, web_server, monkeypatch):
    monkeypatch.setattr("preflight.sites.crawl.MAX_ARCHIVE_PAGES", 1)
    paths = ["/post/", "/tag/a/", "/tag/b/", "/author/c/", "/author/c/page/2/"]
    home = page(links=[*paths, "/post/?replytocom=7#respond"])
    server = web_server(
        dict.fromkeys(paths, page()) | {"/": home, "/robots.txt": text("User-agent: *\nDisallow: /wp-admin/")}
    )
    scan = tenant.scan(site(server), **QUICK)
    found = fates(tenant, scan)
    assert set(found) == {"/", *paths}
    assert [path for path in paths if found[path] == "archive_not_scanned"] == ["/tag/b/", "/author/c/page/2/"]
    [note] = [each for each in tenant.report(scan)["limitations"] if each["code"] == "archives_sampled"]
    assert f"{server.url}/tag/b/" in note["names"]
    assert (scan["result"], note["incomplete"]) == ("incomplete", True)
    assert traps.archive_of(f"{server.url}/author/c/", robots="") is None


def test_a_fault_is_the_templates_when_the_same_thing_recurs(tenant, web_server):
    def showing(vague, links=()):
        header = '<div id="header"><img src="/crest.png" width="90" height="90"></div>'
        own = f'<div><a href="/">{vague}</a></div><p style="color:#aaa">{vague} is what this page says.</p>'
        return page(header + own, links)

    server = web_server({"/": showing("Click here", ["/a", "/b"]), "/a": showing("Read more"), "/b": showing("More")})
    groups = tenant.all(tenant.scan(site(server))["links"]["issue_groups"])
    assert [(each["rule_id"], each["page_count"]) for each in groups if each["in_template"]] == [("web.image-alt", 3)]
    assert [each["page_count"] for each in groups if not each["in_template"]] == [1] * 6


def test_a_finding_is_the_templates_only_if_it_recurs_and_a_new_page_may_then_have_it(tenant, web_server):
    def showing(name, links=()):
        photo = f'<header><div class="hero" style="height:90px;background:url(/{name}.png)"></div></header>'
        sentence = f"<aside><p>To pay for {name}, press the green button.</p></aside>"
        pale = f'<p class="MsoNormal"><font color="#aaaaaa"><b>The {name} are closed.</b></font></p>'
        return page(f'<div id="top"><img src="/crest.png" width="90" height="90"></div>{photo}{sentence}{pale}', links)

    spanish = "La biblioteca presta semillas en primavera y pide que se devuelvan algunas después de la cosecha. "
    routes = {"/": showing("parks", ["/a", "/b", "/es", "/new"]), "/a": showing("pools"), "/b": showing("halls")}
    routes["/es"] = f'<!doctype html><html lang="en"><title>Semillas</title><main><p>{spanish * 3}</p></main>'
    server = web_server(routes)
    first = tenant.scan(site(server))
    findings = tenant.report(first)["findings"]
    own = Counter(each["rule_id"] for each in findings if not each["in_template"])
    assert [each["rule_id"] for each in findings if each["in_template"]] == ["web.image-alt"] * 3
    assert [own[f"web.{rule}"] for rule in ("background-image", "sensory-instruction", "contrast")] == [3, 3, 3]
    assert own["web.language-mismatch"] == 1
    server.routes["/new"] = showing("roads")
    later = tenant.report(tenant.scan(site(server), options={"compare_to_baseline": first["id"]}))["findings"]
    states = {each["rule_id"]: each["baseline_state"] for each in later if each["page"]["url"].endswith("/new")}
    assert (states["web.image-alt"], states["web.contrast"]) == ("recurring", "new")
