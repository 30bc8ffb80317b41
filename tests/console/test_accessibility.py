"""Preflight scans its own console."""

from dataclasses import replace

import pytest

from preflight.console.rendering import static_files
from tests.console.furnishing import pages_of
from tests.console.people import COOKIE, Person
from tests.console.queuing import album, fix_all, ledger, minutes
from tests.console.test_batches import look_at_all
from tests.harness.web import Answer, page, sitemap

FOR_STRANGERS = ("sign_in_form", "join_form")
EMPTY = (
    "overview",
    "items",
    "waiting",
    "questions",
    "all_batches",
    "monitors",
    "suppressions",
    "rule_packs",
    "webhooks",
)
# Between them, they have every kind of control.
SAMPLE = ("sign_in_form", "new_scan", "questions", "review_tags", "items", "fixed_item")
EXPLORED = (
    *("items", "one_item", "fixed_item", "issues", "waiting", "answers", "one_answer", "questions", "picture_question"),
    *("review_tags", "new_site_fix", "monitors", "new_scan_site", "monitor_progress", "monitor_settings"),
)
DARK_ONLY = b"@media screen and (prefers-color-scheme: dark)"


def repeated(response):
    return Answer(response.content, response.status_code, response.headers["Content-Type"])


def turn_dark(monkeypatch):
    """A scan's browser prefers the light theme, so the dark one is made the only one."""
    style = static_files()["console.css"]
    assert DARK_ONLY in style.content
    dark = replace(style, content=style.content.replace(DARK_ONLY, b"@media screen"), version="dark")
    monkeypatch.setitem(static_files(), "console.css", dark)


def quick(name):
    return {"depth": "full"} if name in SAMPLE else None


def thorough(name):
    return {"depth": "full", "explore": name in EXPLORED}


def explored(name):
    return thorough(name) if name in EXPLORED else None


def test_a_german_laws_name_is_marked_as_german(owner):
    assert '<span lang="de">Barrierefreiheitsstärkungsgesetz</span> (Germany)' in owner.open("new_scan").text


@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    ("viewport", "theme", "options_of"),
    [
        ("desktop", "light", quick),
        pytest.param("mobile", "light", thorough, marks=pytest.mark.slow),
        pytest.param("desktop", "dark", explored, marks=pytest.mark.slow),
    ],
)
def test_no_page_fails_wcag(service, owner, furnished, web_server, monkeypatch, viewport, theme, options_of):
    (tenant, ids, others), site, auditor = furnished, web_server(), service.tenant()
    service.configure(egress_allow=(site.host, service.url.removeprefix("http://")))
    member, faults = Person.joined(service, tenant, "owner"), {}
    if theme == "dark":
        turn_dark(monkeypatch)

    def note(name, scan):
        assert (name, scan["status"]) == (name, "completed"), scan
        if scan["result"] in ("detected_failures", "incomplete"):
            failed = auditor.findings(scan, outcome="failed")
            found = [((each.get("page") or {}).get("url"), each["message"], each["location"]) for each in failed]
            faults[name] = found or auditor.report(scan)["limitations"]

    def check(person, paths):
        """A page with no options of its own is copied to a site, since one scan of that costs far less."""
        for name, path in paths.items():
            cookies = {} if name in FOR_STRANGERS else {COOKIE: person.http.cookies[COOKIE]}
            if options := options_of(name):
                asset = {"type": "url", "url": service.url + path, "viewport": viewport, "cookies": cookies}
                note(name, auditor.scan(asset, options=options))
            else:
                copies[f"/{name}"] = (person if cookies else Person(service.url)).http.get(path).text

    paths, copies = pages_of(ids, others), {}
    refused = member.http.post(paths["new_scan_site"], data={"csrf": member.csrf(), "kind": "site", "gate": "yes"})
    # An answer of 4xx is not scanned, so these can only be copies.
    copies |= {"/refusal": member.http.get(paths.pop("not_found")).text, "/form": refused.text}
    check(owner, {f"empty_{name}": owner.path(name) for name in EMPTY})
    check(member, paths)
    site.routes["/slow"] = site.hang
    busy = tenant.start({"type": "url", "url": f"{site.url}/slow"})
    [item] = tenant.all("/v1/items", q=f"{site.url}/slow")
    own = {"scan_id": busy["id"], "item_id": item["id"]}
    check(member, {f"busy_{name}": member.path(name, **own) for name in ("scan_summary", "one_item", "items")})
    site.routes |= copies | {"/": page(), "/sitemap.xml": sitemap(site.url + each for each in copies)}
    site.routes |= {"/robots.txt": Answer(status=404), "*": lambda request: repeated(member.http.get(request.path))}
    note("copies", whole := auditor.scan({"type": "site", "url": site.url, "viewport": viewport}))
    tenant.post(f"{busy['links']['self']}/cancel")
    scanned = {each["url"].removeprefix(site.url) for each in auditor.all(whole["links"]["pages"], status="completed")}
    assert (faults, copies.keys() - scanned) == ({}, set())


@pytest.mark.slow
@pytest.mark.timeout(1800)
@pytest.mark.parametrize(("viewport", "theme"), [("mobile", "light"), ("desktop", "dark")])
def test_no_state_of_the_queue_or_a_batch_fails_wcag(service, owner, tenant, monkeypatch, viewport, theme):
    auditor, faults = service.tenant(), {}
    service.configure(egress_allow=(service.url.removeprefix("http://"),))
    if theme == "dark":
        turn_dark(monkeypatch)

    def check(name, shown):
        asset = {"type": "url", "url": str(shown.url), "viewport": viewport}
        options = {"depth": "full", "explore": True, "explore_fetches": ["/console/*"]}
        scan = auditor.scan(asset | {"cookies": {COOKIE: owner.http.cookies[COOKIE]}}, options=options)
        if scan["result"] not in ("no_detected_failures", "review_required"):
            failed = [(each["message"], each["location"]) for each in auditor.findings(scan, outcome="failed")]
            faults[name] = failed or auditor.report(scan)["limitations"]
        return shown

    files = {f"minutes-{number}.pdf": minutes(number) for number in range(5)}
    fees = fix_all(tenant, files | {"fees.pdf": ledger(), "album.pdf": album(0, 90)})["fees.pdf"]
    check(
        "places",
        owner.open("questions", {"at": fees["id"], "question": tenant.all(fees["links"]["questions"])[-1]["id"]}),
    )
    owner.press(check("words", owner.open("questions", {"kind": "check"})), "Save and go on")
    for kind in ("check", "alt_text", "confirm"):
        check(kind, owner.open("questions", {"kind": kind, "view": "many"}))
    shown = check("sample", owner.press(owner.open("all_batches"), "Draw the sample"))
    check("ready", ready := look_at_all(owner, shown))
    check("confirmed", owner.press(ready, "Confirm 2"))
    check("stopped", owner.press(shown, "Stop the batch"))
    check("batches", owner.open("all_batches"))
    assert faults == {}
