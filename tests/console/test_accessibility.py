"""Preflight scans its own console, at full depth."""

import pytest

from tests.console.furnishing import SITE, furnish, pages_of
from tests.console.people import COOKIE

FOR_STRANGERS = ("sign_in_form", "join_form")
EMPTY = ("overview", "inventory", "scans", "suppressions", "rule_packs", "webhooks")


@pytest.mark.parametrize("viewport", ["desktop", "mobile"])
def test_no_page_fails_wcag(service, tenant, owner, web_server, viewport):
    site, auditor = web_server(dict(SITE)), service.tenant()
    service.configure(egress_allow=(site.host, service.url.removeprefix("http://")))
    cookies = {COOKIE: owner.http.cookies[COOKIE]}

    def faults_in(paths):
        asset = {"type": "url", "viewport": viewport}
        assets = {name: asset | {"url": service.url + path} for name, path in paths.items()}
        faults = {}
        for name, asset in assets.items():
            scan = auditor.scan(asset | {"cookies": {} if name in FOR_STRANGERS else cookies})
            assert (name, scan["status"], scan["options"]["depth"]) == (name, "completed", "full"), scan
            if scan["result"] in ("detected_failures", "incomplete"):
                failed = auditor.findings(scan, outcome="failed")
                faults[name] = [(each["message"], each["location"]) for each in failed] or scan
        return faults

    assert faults_in({name: owner.path(name) for name in EMPTY}) == {}
    paths = pages_of(*furnish(service, tenant, site))
    # A page that answers 404 is not scanned, so it is checked as markup.
    refusal = owner.http.get(paths.pop("not_found")).text
    assert auditor.scan({"type": "html", "html": refusal.replace("<link", "<meta")})["summary"]["failures"] == 0
    assert faults_in(paths) == {}
    site.routes["/slow"] = site.hang
    busy = tenant.start({"type": "url", "url": f"{site.url}/slow"})
    assert faults_in({name: owner.path(name, scan_id=busy["id"]) for name in ("scan_summary", "scans")}) == {}
    tenant.post(f"{busy['links']['self']}/cancel")
