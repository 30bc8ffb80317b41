"""A project that has one of everything, and the addresses of all its pages."""

from urllib.parse import urlencode

from preflight.console.app import ROUTES
from preflight.tenants.access import operator
from preflight.tenants.keys import create_key
from preflight.tenants.people import invitations
from preflight.tenants.people.roles import Grant, Member
from tests.conftest import ROOT
from tests.console.people import Person
from tests.harness.tenant import PDF, WCAG, ok
from tests.harness.web import Answer, page

LOGO = '<header><img src="/logo.png" width="90" height="90"></header>'
SITE = {
    "/": page(LOGO, ["/about", "/missing", "/guide.pdf"]),
    "/about": page(LOGO + "<input><a href=/talk.mp3>Our talk</a>"),
    "/guide.pdf": Answer((ROOT / "examples/faulty.pdf").read_bytes(), media_type=PDF),
    "/hook": Answer(status=204),
}
NOT_PAGES = {"home", "static_file", "open_issue", "start_sign_on", "finish_sign_on", "code_form"} | {
    name for name in ROUTES if name.startswith(("download_", "moved_")) or name.endswith("_picture")
}


def furnish(service, tenant, site):
    """Gives the ids for all routes, and for each route that needs others, those."""
    service.change(tenant, screenshots_allowed=True)
    endpoint = tenant.create("/v1/webhook-endpoints", url=f"{site.url}/hook", description="Ticket system")
    pack = tenant.create("/v1/rule-packs", name="Library policy", rules={"pdf.language": {"severity": "minor"}})
    suppression = tenant.create("/v1/suppressions", reason="Replaced in May", match={"rule_id": "pdf.title"})
    gated = {
        "profiles": [WCAG, "us-section-508-ict@latest"],
        "asset_key": "Seed guide.pdf",
    }
    gated |= {
        "quality_gate": {"block_on": ["critical"]},
        "legal_context": {"jurisdiction": "US", "public_sector": True},
    }
    first = tenant.scan(tenant.asset_of(ROOT / "examples/mended.pdf"), **gated)
    options = {"compare_to_baseline": first["id"]}
    document = tenant.scan(tenant.asset_of(ROOT / "examples/faulty.pdf"), options=options, **gated)
    whole = tenant.scan({"type": "site", "url": site.url, "include_documents": True})
    options = {"depth": "standard", "include_screenshots": True}
    pictured = tenant.scan({"type": "url", "url": f"{site.url}/about"}, options=options)
    failed = tenant.scan({"type": "url", "url": f"{site.url}/missing"})
    body = tenant.scan_body({"type": "site", "url": site.url, "include_documents": True}, name="Seed library")
    body |= {"schedule": "0 3 1 1 *", "sections": [{"name": "Guides", "include": ["/guide*"], "owner": "Front desk"}]}
    monitor = tenant.create("/v1/monitors", **body)
    for _ in range(2):
        tenant.wait(ok(tenant.post(monitor["links"]["runs"]), 202))
    fix, question = tenant.fix(ROOT / "examples/faulty.pdf")
    ok(tenant.post(fix["links"]["answers"], {"answers": [{"id": question["id"], "answer": "A seed tray"}]}), 202)
    tenant.poll(fix["links"]["self"], lambda each: each["status"] == "fixed")
    item = tenant.all(monitor["links"]["items"], kind="documents")[0]
    change = ok(tenant.send("PATCH", "/v1/items", json={"ids": [item["id"]], "change": {"due": "2040-01-01"}}))
    issue = tenant.all(f"/v1/items/{item['id']}/issues", review="waiting")[0]
    doubts = tenant.findings(document, outcome="needs_review")
    with service.runtime.write() as db:
        key, _ = create_key(db, operator(tenant.organization_id, tenant.project_id), "Pipeline", ["scans:read"])
        by = Member.operator(tenant.organization_id)
        link = invitations.invite(db, by, f"{tenant.project_id[-6:]}@example.org", Grant("viewer"))
        [invitation] = invitations.list_invitations(db, by)
    ids = {
        "project_id": tenant.project_id,
        "scan_id": document["id"],
        "finding_id": next(each["id"] for each in doubts if "bbox" in each["location"]),
        "page_id": tenant.all(whole["links"]["pages"], status="completed")[0]["id"],
        "rule_pack_id": pack["id"],
        "suppression_id": suppression["id"],
        "endpoint_id": endpoint["id"],
        "delivery_id": ok(tenant.get("/v1/webhook-deliveries", project_id=tenant.project_id))["data"][-1]["id"],
        "monitor_id": monitor["id"],
        "item_id": item["id"],
        "fixed_id": fix["item_id"],
        "issue_id": issue["id"],
        "rule": issue["rule_id"],
        "change_id": change["change_id"],
        "answer_id": tenant.all("/v1/answers")[0]["id"],
        "part": "checks",
        "table": "csv",
        "export": "all.xlsx",
        "fix_id": fix["id"],
        "question_id": question["id"],
        "key_id": key.id,
        "user_id": Person.joined(service, tenant, "viewer").id,
        "invitation_id": invitation.id,
        "token": link.rpartition("/")[2],
        "name": "console.css",
        "format": "acr",
        "number": 1,
        "site_id": whole["id"],
        "failed_id": failed["id"],
    }
    of_site = ("site_pages", "site_groups", "scan_embeds", "download_page_report", "new_site_fix", "start_site_fix")
    others = {name: {"scan_id": whole["id"]} for name in of_site}
    others["check_item"] = {"item_id": tenant.all(monitor["links"]["items"], kind="pages")[0]["id"]}
    return ids, others | {
        name: {"scan_id": pictured["id"]} for name in ("download_screenshot", "scan_view", "view_picture")
    }


def pages_of(ids, others):
    """By name. Those that need an id that is not given are left out."""
    names = [name for name, route in ROUTES.items() if route.method == "GET" and name not in NOT_PAGES]
    wanted = {name: (name, others.get(name, {}), {}) for name in names}
    wanted |= {f"new_scan_{kind}": ("new_scan", {}, {"kind": kind}) for kind in ("url", "site", "html")}
    wanted["not_found"] = "scan_summary", {"scan_id": "none"}, {}
    if "site_id" in ids:
        site = {"scan_id": ids["site_id"]}
        wanted |= {
            "site_summary": ("scan_summary", site, {}),
            "site_findings": ("scan_findings", site, {"page": ids["page_id"]}),
            "site_view": ("scan_view", site, {}),
            "site_comparison": ("scan_comparison", site, {}),
            "failed_scan": ("scan_summary", {"scan_id": ids["failed_id"]}, {}),
            "picture_question": ("questions", {}, {"only": ids["fix_id"], "question": ids["question_id"]}),
            "fixed_item": ("one_item", {"item_id": ids["fixed_id"]}, {}),
            "like_findings": ("waiting", {}, {"rule": ids["rule"]}),
            "scan_again": ("new_scan", {}, {"again": ids["scan_id"]}),
        }
    paths = {}
    for name, (route, own, query) in wanted.items():
        if ROUTES[route].path.count("{") == sum(f"{{{each}}}" in ROUTES[route].path for each in ids | own):
            paths[name] = ROUTES[route].path.format(**ids | own) + "?" * bool(query) + urlencode(query)
    return paths
