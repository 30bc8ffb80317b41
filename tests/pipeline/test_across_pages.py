"""The rules that compare a site's pages."""

from preflight.engines.web.catalog.site import RULE_IDS
from tests.harness.tenant import ok
from tests.service.test_sites import pages_of, site

AA = {"profiles": ["wcag-2.2-aa@latest"]}
MENU = {"/": "Home", "/seeds": "Seeds", "/events": "Events"}
HELP = "<a href=mailto:desk@example.org>Contact us</a>"


def furnished(title, menu=MENU, top="", bottom=HELP, body=""):
    links = " ".join(f"<a href={path}>{name}</a>" for path, name in menu.items())
    return f"""<!doctype html><html lang=en><title>{title}</title><header>{top}<nav>{links}</nav></header>
        <main><h1>{title}</h1>{body}</main><footer>{bottom}</footer></html>"""


def routes(**changed):
    pages = {
        "/": furnished("Seed library"),
        "/seeds": furnished("Our seeds", body="<a href=/beans>Beans</a> <a href=/peas>Peas</a>"),
        "/events": furnished("Our events", body="<a href=/swap>The swap</a> <a href=/talk>The talk</a>"),
    }
    pages |= {f"/{name}": furnished(f"About {name}") for name in ("beans", "peas", "swap", "talk")}
    return pages | {f"/{name}": markup for name, markup in changed.items()}


def across(tenant, scan):
    found = (each for each in tenant.findings(scan) if each["rule_id"] in RULE_IDS)
    return {(each["rule_id"][4:], each["page"]["url"].rpartition("/")[2]): each["baseline_state"] for each in found}


def statuses(tenant, scan):
    return {each["status"] for each in tenant.report(scan)["coverage"]["rules"] if each["rule_id"] in RULE_IDS}


def test_pages_that_depart_from_the_site_are_found_and_followed_until_mended(tenant, web_server):
    reordered = furnished("About beans", dict(reversed(MENU.items())))
    server = web_server(
        routes(
            beans=reordered,
            peas=furnished("About peas", MENU | {"/events": "Diary"}),
            swap=furnished("About talk", top=HELP, bottom="", body="<h2>The swap</h2>"),
        )
    )
    before = tenant.scan(site(server), **AA)
    assert across(tenant, before).keys() == {
        ("navigation-order", "beans"),
        ("name-inconsistent", "peas"),
        ("help-order", "swap"),
        ("title-duplicate", "swap"),
        ("title-duplicate", "talk"),
        ("multiple-ways", ""),
    }
    assert statuses(tenant, before) == {"ran"}
    assert pages_of(tenant, before)["/beans"]["summary"]["needs_review"] == 1

    search = "<form role=search><input aria-label=Search></form>"
    server.routes.update(routes(beans=reordered, talk=furnished("About talk", MENU | {"/": "Start"}, top=search)))
    after = tenant.scan(site(server), options={"compare_to_baseline": before["id"]}, **AA)
    assert across(tenant, after) == {("navigation-order", "beans"): "recurring", ("name-inconsistent", "talk"): "new"}
    diff = ok(tenant.get(f"/v1/scans/{after['id']}/diff", baseline=before["id"]))
    assert {state: len(each) for state, each in diff.items()} == {state: after["baseline"][state] for state in diff}
    earlier = {each["fingerprint"] for each in tenant.findings(before) if each["rule_id"] in RULE_IDS}
    assert len(earlier.intersection(diff["resolved"])) == 5


def test_one_page_is_not_compared(tenant, web_server):
    server = web_server(routes())
    alone = tenant.scan({"type": "url", "url": server.url}, options={"depth": "standard"}, **AA)
    assert statuses(tenant, alone) == statuses(tenant, tenant.scan(site(server, max_pages=1), **AA)) == {"skipped"}
