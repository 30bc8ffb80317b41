"""A monitor's figures are true, and add up."""

import pytest

from preflight.platform.paging import PageRequest
from preflight.tenants.audit import list_audit
from tests.docx import builder
from tests.harness.tenant import PDF, WCAG, ok
from tests.harness.web import Answer, page, redirect, sitemap
from tests.inventory.clerk import adds_up, items, letter, patch, served, uploaded
from tests.monitors.estate import NO_ALT, run, watch
from tests.pipeline.test_fixing_and_baselines import untagged

GONE, DOWN = Answer(status=404), Answer(status=403)


def point_after(tenant, monitor):
    """Also checks that it adds up."""
    before = ok(tenant.get(monitor["links"]["self"]))["last_run"]
    run(tenant, monitor)
    point = ok(tenant.get(monitor["links"]["self"]))["last_run"]
    assert adds_up(before["standing"] if before else {"open_failures": 0}, point["standing"])
    return point


def changes_in(point):
    names = ("new", "returned", "confirmed", "fixed", "removed", "set_aside")
    return {name: point["standing"][name] for name in names if point["standing"][name]}


def test_an_item_is_gone_only_when_its_own_address_says_so(tenant, web_server):
    documents = {f"/{name}.docx": served(letter(name)) for name in ("unlinked", "removed", "old", "moved")}
    site = web_server({"/": page(links=[*documents, "/broken", "/old.wpd"]), "/broken": page()} | documents)
    point_after(tenant, monitor := watch(tenant, site))
    before = items(tenant)
    ok(patch(tenant, f"/v1/items/{before['old.docx']['id']}", decision="fix"))

    site.routes |= {"/": page(links=["/broken", "/new.docx", "/to.docx"]), "/broken": DOWN, "/removed.docx": GONE}
    site.routes |= {"/new.docx": site.routes.pop("/old.docx"), "/to.docx": site.routes["/moved.docx"]}
    site.routes["/moved.docx"] = redirect("/to.docx")
    point, now = point_after(tenant, monitor), items(tenant)
    assert {name for name, each in now.items() if each["stage"] == "gone"} == {"removed.docx", "old.wpd"}
    assert (now["unlinked.docx"]["stage"], now["unlinked.docx"]["linked_from"]) == ("failing", [])
    assert (now["new.docx"]["id"], now["new.docx"]["decision"]) == (before["old.docx"]["id"], "fix")
    assert (now["to.docx"]["id"], now["broken"]["stage"]) == (before["moved.docx"]["id"], "not_scanned")
    assert (changes_in(point), "1 of the 5" in point["warning"]) == ({"removed": 1}, True)

    fingerprints = {each["fingerprint"] for each in tenant.all("/v1/issues")}
    for answer in (DOWN, served(letter("old"))):
        site.routes["/new.docx"] = answer
        assert changes_in(point_after(tenant, monitor)) == {}
    assert {each["fingerprint"] for each in tenant.all("/v1/issues")} == fingerprints


QUIET = page("<p>Nothing to see.</p>", title="Hello")
NOTICE = '<!doctype html><html lang="en"><title>Maintenance</title><main><h1>Down for maintenance</h1></main>'
OUTAGES = {
    "errors in mid-run": {"/a": DOWN, "/b": DOWN},
    "a page that says so": {"/": NOTICE, "/a": NOTICE, "/b": NOTICE, "/sitemap.xml": NOTICE},
    "a page that does not": {"/": QUIET, "/a": QUIET, "/b": QUIET},
    "a redirect": {"/down": QUIET} | dict.fromkeys(("/", "/a", "/b"), redirect("/down")),
}


@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_leaves_the_figures_as_they_were_and_says_why(tenant, web_server, outage):
    site = web_server({"/": page(NO_ALT), "/a": page("A", title="A"), "/b": page(NO_ALT + "B", title="B")})
    site.routes["/sitemap.xml"] = sitemap(f"{site.url}/{each}" for each in ("", "a", "b"))
    first, routes = point_after(tenant, monitor := watch(tenant, site)), dict(site.routes)
    site.routes |= OUTAGES[outage]
    point = point_after(tenant, monitor)
    assert (point["status"], point["failure"]["code"]) == ("failed", "site_unavailable")
    assert point["standing"] == first["standing"] | {"new": 0}
    assert {name: each["stage"] for name, each in items(tenant).items()} == {
        "": "failing",
        "a": "not_scanned",
        "b": "failing",
    }
    site.routes |= routes
    assert point_after(tenant, monitor)["standing"] == point["standing"]


def test_every_change_of_the_open_failures_is_counted(service, tenant, web_server):
    vague = builder.docx(builder.heading("Seeds"), builder.p(builder.link("click here")))
    documents = {f"/{name}.docx": served(letter(name)) for name in "abc"} | {"/vague.docx": served(vague)}
    site = web_server({"/": page(NO_ALT + "<input>", list(documents))} | documents)
    monitor = watch(tenant, site, sections=[{"name": "Files", "include": ["*.docx"]}])
    standing = point_after(tenant, monitor)["standing"]
    assert (standing["documents_without_failures"], standing["documents_in_review"]) == (1, 1)
    assert standing["criteria_not_run"] > 0

    ok(tenant.post("/v1/issues/decisions", {"group": {"rule_id": "docx.link-text"}, "decision": "confirm"}))
    tenant.create("/v1/suppressions", reason="Later", match={"rule_id": "docx.image-alt", "url_pattern": "/a.docx"})
    tenant.delete(f"/v1/items/{items(tenant)['b.docx']['id']}")
    pack = tenant.create("/v1/rule-packs", name="Ours", rules={"web.image-alt": {"enabled": False}})
    asset = monitor["asset"] | {"exclude": ["/b.docx", "/c.docx"]}
    ok(patch(tenant, monitor["links"]["self"], rule_pack_id=pack["id"], asset=asset))
    point = point_after(tenant, monitor)
    assert changes_in(point) == {"confirmed": 1, "set_aside": 1, "removed": 3}
    assert (point["sections"]["Files"]["removed"], set(items(tenant))) == (2, {"", "a.docx", "vague.docx"})
    assert [each["state"] for each in tenant.all(monitor["links"]["issues"], rule_id="web.image-alt")] == ["removed"]
    with service.runtime.read() as db:
        entries = list_audit(db, tenant.organization_id, PageRequest("", limit=100)).data
    [change] = [each.detail for each in entries if each.action == "monitor.changed"]
    assert change["exclude"] == {"from": [], "to": asset["exclude"]} and set(change) == {"exclude", "rule_pack_id"}


def test_a_monitor_is_edited_without_losing_its_sign_in(tenant, web_server):
    site, other = web_server({"/": page()}), web_server()
    monitor = watch(tenant, site, "url", asset={"cookies": {"pass": "radish"}})
    path, asset = monitor["links"]["self"], monitor["asset"]
    assert ok(patch(tenant, path, asset=asset | {"viewport": "mobile"}, keep_sign_in=True))["has_login"]
    assert patch(tenant, path, asset=asset | {"url": other.url}, keep_sign_in=True).status_code == 422


def test_an_exception_rests_on_a_declared_date_and_never_shows_on_a_form_in_use(tenant, web_server):
    form = builder.docx(builder.heading("Apply"), builder.p("Name", builder.control("Type here", "<w:text/>")))
    site = web_server({"/": page(links=["/old.docx", "/apply.docx"]), "/old.docx": served(letter())})
    site.routes["/apply.docx"] = served(form)
    law = {"jurisdiction": "US", "public_sector": True, "entity_population": 9000, "special_district": False}
    run(tenant, watch(tenant, site, profiles=[WCAG, "us-ada-title-ii@latest"], legal_context=law))

    def excepted(**plan):
        ok(patch(tenant, "/v1/items", ids=[each["id"] for each in items(tenant).values()], change=plan))
        found = items(tenant, kind="documents").items()
        return {name for name, each in found if any("may_apply" in it["code"] for it in each["legal_indications"])}

    assert excepted(decision="archive") == set()
    assert excepted(published="2001-01-01") == {"old.docx"}
    assert excepted(in_use=False) == {"old.docx", "apply.docx"}


def test_a_document_has_as_many_criteria_not_run_on_a_site_as_when_it_is_uploaded(tenant, web_server):
    site = web_server({"/": page(links=["/found.pdf"]), "/found.pdf": Answer(data := untagged(), media_type=PDF)})
    run(tenant, watch(tenant, site))
    tenant.scan(uploaded(tenant, data, "sent.pdf", PDF))
    listed = items(tenant)
    assert listed["found.pdf"]["criteria_not_run"] == listed["sent.pdf"]["criteria_not_run"] > 0
