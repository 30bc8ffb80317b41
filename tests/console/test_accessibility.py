"""Preflight scans its own console."""

from dataclasses import replace

import pytest

from preflight.console.rendering import static_files
from tests.console.furnishing import pages_of
from tests.console.people import COOKIE, Person
from tests.harness.web import Answer

FOR_STRANGERS = ("sign_in_form", "join_form")
EMPTY = ("overview", "inventory", "scans", "fixes", "questions", "monitors", "suppressions", "rule_packs", "webhooks")
# Between them, they have every kind of control.
SAMPLE = ("sign_in_form", "new_scan", "one_finding", "questions", "review_tags", "monitor_items")
EXPLORED = (
    *("fixes", "one_fix", "new_fix", "new_inventory_fix", "inventory", "questions", "picture_question", "review_tags"),
    *("monitors", "new_monitor", "monitor_progress", "monitor_items", "monitor_item", "monitor_issues"),
    "monitor_settings",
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
    return {"depth": "full" if name in SAMPLE else "standard"}


def thorough(name):
    return {"depth": "full", "explore": name in EXPLORED}


def explored(name):
    return thorough(name) if name in EXPLORED else {"depth": "standard"}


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

    def check(person, paths, origin=service.url):
        for name, path in paths.items():
            cookies = {} if name in FOR_STRANGERS else {COOKIE: person.http.cookies[COOKIE]}
            asset = {"type": "url", "url": origin + path, "viewport": viewport, "cookies": cookies}
            scan = auditor.scan(asset, options=options_of(name))
            assert (name, scan["status"]) == (name, "completed"), scan
            if scan["result"] in ("detected_failures", "incomplete"):
                failed = [(each["message"], each["location"]) for each in auditor.findings(scan, outcome="failed")]
                faults[name] = failed or auditor.report(scan)["limitations"]

    check(owner, {f"empty {name}": owner.path(name) for name in EMPTY})
    paths = pages_of(ids, others)
    # An answer of 4xx is not scanned, so another server repeats these as pages.
    refused = member.http.post(paths["new_scan_site"], data={"csrf": member.csrf(), "kind": "site", "gate": "yes"})
    site.routes |= {"/refusal": member.http.get(paths.pop("not_found")).text, "/form": refused.text}
    site.routes["*"] = lambda request: repeated(member.http.get(request.path))
    check(member, {"refusal": "/refusal", "refused form": "/form"}, site.url)
    check(member, paths)
    site.routes["/slow"] = site.hang
    busy = tenant.start({"type": "url", "url": f"{site.url}/slow"})
    check(member, {f"busy {name}": member.path(name, scan_id=busy["id"]) for name in ("scan_summary", "scans")})
    tenant.post(f"{busy['links']['self']}/cancel")
    assert faults == {}
