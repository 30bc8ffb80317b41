"""Preflight scans its own console, at full depth."""

import pytest

from tests.console.furnishing import SITE, furnish, pages_of
from tests.console.people import COOKIE
from tests.harness.web import Answer

FOR_STRANGERS = ("sign_in_form", "join_form")
EMPTY = ("overview", "inventory", "scans", "suppressions", "rule_packs", "webhooks")


def repeated(response):
    return Answer(response.content, response.status_code, response.headers["Content-Type"])


@pytest.mark.timeout(900)
@pytest.mark.parametrize("viewport", ["desktop", pytest.param("mobile", marks=pytest.mark.slow)])
def test_no_page_fails_wcag(service, tenant, owner, web_server, viewport):
    site, auditor = web_server(dict(SITE)), service.tenant()
    service.configure(egress_allow=(site.host, service.url.removeprefix("http://")))
    cookies = {COOKIE: owner.http.cookies[COOKIE]}

    def faults_in(paths, origin=service.url):
        faults = {}
        for name, path in paths.items():
            asset = {"type": "url", "url": origin + path, "viewport": viewport}
            scan = auditor.scan(asset | {"cookies": {} if name in FOR_STRANGERS else cookies})
            assert (name, scan["status"], scan["options"]["depth"]) == (name, "completed", "full"), scan
            if scan["result"] in ("detected_failures", "incomplete"):
                failed = auditor.findings(scan, outcome="failed")
                faults[name] = [(each["message"], each["location"]) for each in failed] or scan
        return faults

    assert faults_in({name: owner.path(name) for name in EMPTY}) == {}
    paths = pages_of(*furnish(service, tenant, site))
    # An answer of 4xx is not scanned, so another server repeats these as pages.
    refused_form = owner.http.post(paths["new_scan_site"], data={"csrf": owner.csrf(), "kind": "site", "gate": "yes"})
    site.routes |= {"/refusal": owner.http.get(paths.pop("not_found")).text, "/form": refused_form.text}
    site.routes["*"] = lambda request: repeated(owner.http.get(request.path))
    assert faults_in({"refusal": "/refusal", "refused form": "/form"}, site.url) == {}
    assert faults_in(paths) == {}
    site.routes["/slow"] = site.hang
    busy = tenant.start({"type": "url", "url": f"{site.url}/slow"})
    assert faults_in({name: owner.path(name, scan_id=busy["id"]) for name in ("scan_summary", "scans")}) == {}
    tenant.post(f"{busy['links']['self']}/cancel")
