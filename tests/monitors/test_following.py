"""An issue is closed only by a run that could have seen it."""

import pytest

from tests.harness.tenant import ok
from tests.harness.web import Answer, page
from tests.monitors.estate import NO_ALT, run, watch

SHOW = "fetch('/help').then((reply) => reply.text()).then((text) => panel.innerHTML = text)"


def issues(tenant, monitor, rule_id):
    run(tenant, monitor)
    ok(tenant.get(monitor["links"]["self"]))
    return tenant.all(monitor["links"]["issues"], rule_id=rule_id)


@pytest.mark.parametrize("kind", ["url", "site"])
def test_an_issue_behind_a_request_that_is_now_held_back_stays_open(tenant, web_server, kind):
    def home(more):
        details = f"<details><summary>More</summary>{more}</details>"
        return page(f'<button onclick="{SHOW}">Help</button><p id=panel></p>{details}')

    site = web_server({"/": home("<input>"), "/help": NO_ALT})
    options = {"explore": True, "depth": "standard"}
    monitor = watch(tenant, site, kind, options=options | {"explore_fetches": ["/help"]})
    assert [each["state"] for each in issues(tenant, monitor, "web.image-alt")] == ["open"]
    ok(tenant.send("PATCH", monitor["links"]["self"], json={"options": options | {"explore_fetches": []}}))
    run(tenant, monitor)
    site.routes["/"] = home("Nothing")
    assert [each["state"] for each in issues(tenant, monitor, "web.image-alt")] == ["open"]
    assert "fixed" in {each["state"] for each in tenant.all(monitor["links"]["issues"])}


def test_a_dismissal_about_appearance_ends_when_the_styles_change(tenant, web_server):
    body = '<link rel=stylesheet href=/s.css><p class=a>Seeds</p><img src="data:," alt=IMG_2041.jpg>'
    sheet = ".a { color: %s; background: url(/gone.png) }"
    site = web_server({"/": page(body), "/s.css": Answer(sheet % "#888", media_type="text/css")})
    monitor = watch(tenant, site, "url")
    scan = run(tenant, monitor)
    doubts = tenant.findings(scan, outcome="needs_review")
    decisions = [{"finding_id": each["id"], "decision": "dismiss"} for each in doubts]
    ok(tenant.post(f"/v1/scans/{scan['id']}/reviews", {"findings": decisions}), 201)

    def dismissed():
        reviews = tenant.all(f"/v1/scans/{run(tenant, monitor)['id']}/reviews")
        ok(tenant.get(monitor["links"]["self"]))
        kept = [each["rule_id"] for each in tenant.all(monitor["links"]["issues"]) if each["review"]]
        assert len(kept) == sum(len(each["findings"]) for each in reviews)
        return sorted(kept)

    assert dismissed() == ["web.contrast", "web.image-alt-placeholder"]
    site.routes["/s.css"] = Answer(sheet % "#eee", media_type="text/css")
    assert dismissed() == dismissed() == ["web.image-alt-placeholder"]
