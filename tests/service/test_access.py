"""Every route, with no key, another tenant's key, a test key, and a key that lacks the scope."""

import httpx
import pytest

from preflight.tenants.access import SCOPES
from tests.conftest import ROOT
from tests.harness.tenant import HTML, code_of, content_headers, ok
from tests.harness.web import WebServer, page
from tests.publishing.town import published_in

READ, WRITE, REPORTS = {"scans:read"}, {"scans:write"}, {"reports:read"}
PACKS, PACKS_WRITE = {"rule-packs:read"}, {"rule-packs:write"}
HOOKS, HOOKS_WRITE = {"webhooks:read"}, {"webhooks:write"}
PUBLISH, CONNECTION, PUBLICATION = (
    {"publish:write"},
    "/v1/connections/{connection_id}",
    "/v1/publications/{publication_id}",
)
SCAN, MONITOR = "/v1/scans/{scan_id}", "/v1/monitors/{monitor_id}"
FIX, ITEM = "/v1/fixes/{fix_id}", "/v1/items/{item_id}"

# Each route: the scopes of which it needs one, and what another tenant gets. None where any key may call it.
ROUTES = {
    "GET /v1/me": None,
    "GET /v1/profiles": None,
    "GET /v1/profiles/{profile_id}": None,
    "GET /v1/profiles/{profile_id}/mapping": None,
    "GET /v1/profiles/{profile_id}/mapping.xlsx": None,
    "GET /v1/rules": None,
    "GET /v1/usage": ({"usage:read"}, 403),
    "POST /v1/uploads": (WRITE, 403),
    "GET /v1/uploads/{upload_id}": (READ | WRITE, 404),
    "DELETE /v1/uploads/{upload_id}": (WRITE, 404),
    "PUT /v1/uploads/{upload_id}/content": (WRITE, 404),
    "POST /v1/uploads/{upload_id}/complete": (WRITE, 404),
    "POST /v1/scans": (WRITE, 403),
    "GET /v1/scans": (READ, 404),
    f"GET {SCAN}": (READ, 404),
    f"DELETE {SCAN}": (WRITE, 404),
    f"POST {SCAN}/cancel": (WRITE, 404),
    f"POST {SCAN}/acknowledgements": (WRITE, 404),
    f"GET {SCAN}/findings": (READ, 404),
    f"GET {SCAN}/coverage": (READ, 404),
    f"GET {SCAN}/diff": (READ, 404),
    f"GET {SCAN}/reports/{{format}}": (REPORTS, 404),
    f"GET {SCAN}/screenshot": (REPORTS, 404),
    f"GET {SCAN}/pages": (READ, 404),
    f"GET {SCAN}/pages/{{page_id}}": (READ, 404),
    f"GET {SCAN}/pages/{{page_id}}/findings": (READ, 404),
    f"GET {SCAN}/pages/{{page_id}}/reports/{{format}}": (REPORTS, 404),
    f"GET {SCAN}/issue-groups": (READ, 404),
    f"POST {SCAN}/reviews": (WRITE, 404),
    f"GET {SCAN}/reviews": (READ, 404),
    f"GET {SCAN}/reviews/{{format}}": (REPORTS, 404),
    "POST /v1/monitors": (WRITE, 403),
    "GET /v1/monitors": (READ, 404),
    **{f"GET {MONITOR}{rest}": (READ, 404) for rest in ("", "/items", "/issues", "/history", "/progress")},
    **{f"PATCH {MONITOR}{rest}": (WRITE, 404) for rest in ("", "/items", "/items/{item_id}")},
    f"GET {MONITOR}/items/{{item_id}}": (READ, 404),
    f"GET {MONITOR}/exports/{{name}}": (REPORTS, 404),
    f"POST {MONITOR}/runs": (WRITE, 404),
    f"DELETE {MONITOR}": (WRITE, 404),
    "POST /v1/fixes": (WRITE, 403),
    "GET /v1/fixes": (READ, 404),
    **{f"GET {FIX}{rest}": (READ, 404) for rest in ("", "/questions")},
    f"GET {FIX}/html": (REPORTS, 404),
    **{f"GET {FIX}{rest}": (REPORTS, 404) for rest in ("/file", "/evidence", "/questions/{question_id}/picture")},
    f"POST {FIX}/answers": (WRITE, 404),
    f"DELETE {FIX}": (WRITE, 404),
    f"POST {SCAN}/fixes": (WRITE, 404),
    f"GET {SCAN}/fixes.zip": (REPORTS, 404),
    **{f"GET /v1/{name}": (READ, 404) for name in ("items", "issues", "issue-groups", "answers")},
    **{f"GET /v1/{name}.{{format}}": (REPORTS, 404) for name in ("items", "issues")},
    **{f"GET {ITEM}{rest}": (READ, 404) for rest in ("", "/versions", "/issues", "/scans", "/changes")},
    "PATCH /v1/items": (WRITE, 404),
    f"PATCH {ITEM}": (WRITE, 404),
    f"POST {ITEM}/fixes": (WRITE, 404),
    f"POST {ITEM}/check": (WRITE, 404),
    "POST /v1/issues/decisions": (WRITE, 404),
    "POST /v1/changes/{change_id}/undo": (WRITE, 404),
    "GET /v1/answers/{answer_id}": (READ, 404),
    "PATCH /v1/answers/{answer_id}": (WRITE, 404),
    f"DELETE {ITEM}": (WRITE, 404),
    **{f"POST /v1/{name}": (PUBLISH, 403) for name in ("connections", "publications")},
    **{f"GET /v1/{name}": (PUBLISH, 404) for name in ("connections", "publications")},
    **{f"{method} {CONNECTION}": (PUBLISH, 404) for method in ("GET", "PATCH", "DELETE")},
    f"POST {ITEM}/publish": (PUBLISH, 404),
    **{f"GET {PUBLICATION}{rest}": (PUBLISH, 404) for rest in ("", "/evidence")},
    **{f"POST {PUBLICATION}{rest}": (PUBLISH, 404) for rest in ("/check", "/undo")},
    "GET /v1/assets": (READ, 404),
    "DELETE /v1/assets/{asset_id}": (WRITE, 404),
    "GET /v1/deletion-requests/{deletion_id}": (READ | WRITE, 404),
    "POST /v1/rule-packs": (PACKS_WRITE, 403),
    "GET /v1/rule-packs": (PACKS, 404),
    "GET /v1/rule-packs/{rule_pack_id}": (PACKS, 404),
    "POST /v1/rule-packs/{rule_pack_id}/versions": (PACKS_WRITE, 404),
    "POST /v1/suppressions": (PACKS_WRITE, 403),
    "GET /v1/suppressions": (PACKS, 404),
    "POST /v1/suppressions/{suppression_id}/revoke": (PACKS_WRITE, 404),
    "POST /v1/webhook-endpoints": (HOOKS_WRITE, 403),
    "GET /v1/webhook-endpoints": (HOOKS, 403),
    "POST /v1/webhook-endpoints/{endpoint_id}": (HOOKS_WRITE, 404),
    "DELETE /v1/webhook-endpoints/{endpoint_id}": (HOOKS_WRITE, 404),
    "POST /v1/webhook-endpoints/{endpoint_id}/enable": (HOOKS_WRITE, 404),
    "POST /v1/webhook-endpoints/{endpoint_id}/rotate-secret": (HOOKS_WRITE, 404),
    "POST /v1/webhook-endpoints/{endpoint_id}/test": (HOOKS_WRITE, 404),
    "GET /v1/webhook-deliveries": (HOOKS, 403),
    "POST /v1/webhook-deliveries/{delivery_id}/replay": (HOOKS_WRITE, 404),
}
OPEN_TO_ALL = {"GET /healthz", "GET /readyz", "GET /metrics", "GET /.well-known/service-evidence-keys.json"}
OPEN_TO_ALL |= {"GET /wordpress-plugin.zip"}
GUARDED = [route for route, rule in ROUTES.items() if rule]


class World:
    """One tenant with one of everything, in production."""

    def __init__(self, service, server):
        self.owner = owner = service.tenant()
        scan = owner.scan({"type": "site", "url": server.url}, profiles=["us-section-508-ict@latest"])
        endpoint = owner.create("/v1/webhook-endpoints", url=server.url)
        suppression = {"reason": "Known", "match": {"rule_id": "web.image-alt"}}
        watching = owner.scan_body({"type": "site", "url": server.url}, name="Site", schedule="0 0 29 2 *")
        monitor = owner.create("/v1/monitors", **watching)
        owner.wait(ok(owner.post(monitor["links"]["runs"]), 202))
        fix, question = owner.fix(ROOT / "examples/faulty.pdf")
        self.ids = {
            "fix_id": fix["id"],
            "question_id": question["id"],
            "monitor_id": monitor["id"],
            "item_id": owner.all(monitor["links"]["items"])[0]["id"],
            "name": "items.csv",
            "profile_id": "pdfua-1@1.0.0",
            "scan_id": scan["id"],
            "asset_id": scan["asset_id"],
            "page_id": owner.all(scan["links"]["pages"])[0]["id"],
            "upload_id": owner.upload(b"<p>a", HTML)["id"],
            "deletion_id": owner.delete(owner.store(b"<p>b", HTML))["id"],
            "rule_pack_id": owner.create("/v1/rule-packs", name="Pack")["id"],
            "suppression_id": owner.create("/v1/suppressions", **suppression)["id"],
            "endpoint_id": endpoint["id"],
            "delivery_id": ok(owner.post(f"/v1/webhook-endpoints/{endpoint['id']}/test"), 202)["id"],
        }
        planned = {"ids": [self.ids["item_id"]], "change": {"note": "Ask the vendor"}}
        self.ids["change_id"] = ok(owner.send("PATCH", "/v1/items", json=planned))["change_id"]
        ok(owner.post(fix["links"]["answers"], {"answers": [{"id": question["id"], "answer": "Peas"}]}), 202)
        self.ids["answer_id"] = owner.all("/v1/answers")[0]["id"]
        issue = owner.all(f"/v1/items/{fix['item_id']}/issues")[0]
        self.ids |= published_in(service, owner)
        mine = {"project_id": owner.project_id}
        self.bodies = {
            "uploads": owner.declaration(b"<p>a", HTML),
            "scans": owner.scan_body({"type": "upload", "upload_id": self.ids["upload_id"]}),
            "reviews": {"requirements": [{"requirement_id": "1.1.1", "verdict": "supports"}]},
            "monitors": watching,
            "/v1/fixes": mine | {"environment": "production", "upload_id": self.ids["upload_id"]},
            "answers": {"answers": [{"id": question["id"], "answer": "Beans"}]},
            "items": {"ids": [self.ids["item_id"]], "change": {}},
            "decisions": {"ids": [issue["id"]], "decision": "confirm"},
            self.ids["answer_id"]: {"answer": "Beans"},
            endpoint["id"]: {"url": server.url},
            "connections": mine | {"name": "Files", "type": "folder", "settings": {"location": "files"}},
            "publications": mine,
            "rule-packs": mine | {"name": "Pack"},
            "suppressions": mine | suppression,
            "webhook-endpoints": mine | {"url": server.url},
        }
        self.query = mine | {"organization_id": owner.organization_id, "baseline": scan["id"]}

    def call(self, caller, route):
        method, pattern = route.split()
        format = "acr" if "reviews" in pattern else "csv" if ".{format}" in pattern else "json"
        path = pattern.format(**self.ids, format=format)
        if method == "PUT":
            return caller.send(method, path, headers=content_headers(b"<p>a", HTML), content=b"<p>a")
        body = (
            self.bodies.get(path, self.bodies.get(path.rpartition("/")[2], {})) if method in ("POST", "PATCH") else None
        )
        return caller.send(method, path, params=self.query, json=body)


@pytest.fixture(scope="module")
def world(shared_service):
    settings = shared_service.runtime.settings
    with WebServer({"/": page()}) as server:
        shared_service.configure(egress_allow=(server.host,), webhook_allow=(server.host,))
        yield World(shared_service, server)
    shared_service.runtime.settings = settings


def test_every_route_is_covered_here(service):
    paths = httpx.get(f"{service.url}/openapi.json").json()["paths"]
    assert {f"{method.upper()} {path}" for path in paths for method in paths[path]} == ROUTES.keys() | OPEN_TO_ALL


@pytest.mark.parametrize("authorization", [None, "Bearer ap_live_wrong", "Basic abc"])
def test_a_stranger_gets_401_everywhere(service, world, authorization):
    stranger = service.tenant()
    stranger.http.headers = {"Authorization": authorization} if authorization else {}
    assert {code_of(world.call(stranger, route)) for route in ROUTES} == {(401, "unauthenticated")}
    assert code_of(stranger.post("/v1/scans", {"not": "valid"})) == (401, "unauthenticated")


@pytest.mark.parametrize("route", GUARDED)
def test_another_tenant_and_a_key_without_the_scope_are_refused(service, world, route):
    scopes, status = ROUTES[route]
    assert code_of(world.call(service.tenant(), route)) == (status, "forbidden" if status == 403 else "not_found")
    assert code_of(world.call(service.other_key(world.owner, SCOPES - scopes), route)) == (403, "forbidden")


@pytest.mark.parametrize(
    "route", [each for each in GUARDED if "_id}" in each and "rule-packs" not in each and "suppress" not in each]
)
def test_a_test_key_does_not_see_production(service, world, route):
    assert code_of(world.call(service.other_key(world.owner, live=False), route)) == (404, "not_found")


def test_a_test_key_does_not_list_create_or_weaken_production(service, world):
    tester = service.other_key(world.owner, live=False)
    for name in (
        "scans",
        "assets",
        "items",
        "issues",
        "answers",
        "webhook-endpoints",
        "webhook-deliveries",
        "connections",
        "publications",
    ):
        assert ok(world.call(tester, f"GET /v1/{name}"))["data"] == []
    for route in (
        "/v1/scans",
        "/v1/uploads",
        "/v1/rule-packs/{rule_pack_id}/versions",
        "/v1/suppressions/{suppression_id}/revoke",
    ):
        assert code_of(world.call(tester, f"POST {route}")) == (403, "forbidden")


def test_foreign_ids_in_a_body_look_like_none(service, world):
    other, inline = service.tenant(), {"type": "html", "html": "<p>"}
    assert code_of(other.ask({"type": "upload", "upload_id": world.ids["upload_id"]})) == (404, "not_found")
    assert code_of(other.ask(inline, rule_pack_id=world.ids["rule_pack_id"])) == (404, "not_found")
    assert code_of(other.ask(inline, options={"compare_to_baseline": world.ids["scan_id"]})) == (404, "not_found")


def test_the_scope_alone_is_enough(service):
    """The control: these are the requests that the other tests see refused."""
    with WebServer({"/": page()}) as server:
        service.configure(egress_allow=(server.host,), webhook_allow=(server.host,))
        world = World(service, server)
        for route in sorted(ROUTES, key=lambda route: (route.startswith("DELETE"), "assets" in route)):
            caller = service.other_key(world.owner, {min(ROUTES[route][0])} if ROUTES[route] else {"usage:read"})
            response = world.call(caller, route)
            assert (
                response.status_code not in (401, 403, 404) or "screenshot" in route or "DELETE /v1/assets" in route
            ), route
