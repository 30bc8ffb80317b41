"""What holds for every route: envelope, request ids, idempotency and limits."""

import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from preflight.api.app import create_app
from preflight.platform.runtime import Db
from preflight.scans import admission
from tests.conftest import ROOT
from tests.harness.service import serving
from tests.harness.tenant import HTML, Tenant, code_of, ok

JSON = {"Content-Type": "application/json"}


def test_success_carries_a_request_id_too(tenant):
    response = tenant.get("/v1/me")
    assert re.fullmatch(r"req_[a-f0-9]{32}", response.headers["X-Request-ID"])
    assert (response.json()["project_id"], len(response.json()["scopes"])) == (tenant.project_id, 9)


def test_a_monitor_may_ask_with_head(tenant):
    assert [tenant.send("HEAD", path).status_code for path in ("/healthz", "/readyz")] == [200, 200]


def test_unknown_routes_and_methods_get_the_envelope(tenant):
    assert code_of(tenant.get("/v1/nothing")) == (404, "not_found")
    assert code_of(tenant.send("PATCH", "/v1/scans")) == (405, "invalid_request")


def test_a_crash_gets_the_envelope_and_leaves_nothing_behind(tenant, monkeypatch):
    body = tenant.scan_body({"type": "html", "html": "<p>"})
    with monkeypatch.context() as patch:
        patch.setattr(admission, "audit", lambda *_: 1 / 0)
        response = tenant.post("/v1/scans", body, "k")
    assert code_of(response) == (500, "service_unavailable")
    assert "Zero" not in response.text
    assert tenant.usage()["reserved"] == 0
    assert ok(tenant.post("/v1/scans", body, "k"), 202)["sequence_number"] == 1


@pytest.mark.parametrize(
    "content", [b"", b"{", b"\xff\xfe\xfd", b"[" * 100_000, b"a=1"], ids=lambda each: repr(each[:4])
)
def test_a_body_that_is_not_json_is_a_400(tenant, content):
    assert code_of(tenant.send("POST", "/v1/scans", headers=JSON, content=content)) == (400, "invalid_request")


def test_half_a_character_is_refused(tenant):
    import json

    body = json.dumps(tenant.scan_body({"type": "html", "html": "\ud83c"}, metadata={"a": "\ud83c"}))
    assert code_of(tenant.send("POST", "/v1/scans", headers=JSON, content=body)) == (422, "invalid_request")


@pytest.mark.parametrize("streamed", [False, True])
def test_a_body_past_the_limit_is_a_413(tenant, streamed):
    pieces = [b" " * (1 << 20)] * 14
    response = tenant.send("POST", "/v1/scans", headers=JSON, content=iter(pieces) if streamed else b"".join(pieces))
    assert code_of(response) == (413, "body_too_large")


@pytest.mark.parametrize("key", [None, "", "a b", "x" * 256])
def test_a_missing_or_malformed_idempotency_key_is_a_400(tenant, key):
    headers = {} if key is None else {"Idempotency-Key": key}
    response = tenant.http.post("/v1/uploads", json=tenant.declaration(b"x", HTML), headers=headers)
    assert code_of(response) == (400, "invalid_request")


def test_twelve_concurrent_requests_with_one_key_make_one_scan(tenant, examples):
    body = tenant.scan_body(tenant.asset_of(examples / "mended.docx"))
    with ThreadPoolExecutor(12) as pool:
        responses = list(pool.map(lambda _: tenant.post("/v1/scans", body, "once"), range(12)))
    assert {(each.status_code, each.content) for each in responses} == {(202, responses[0].content)}
    assert sum("Idempotent-Replayed" in each.headers for each in responses) == 11
    [scan] = tenant.all("/v1/scans", project_id=tenant.project_id)
    tenant.wait(scan)
    assert tenant.usage()["used"] == 1


def test_an_idempotency_key_is_bound_to_its_body_route_and_principal(service, tenant):
    body = tenant.declaration(b"x", HTML)
    first = ok(tenant.post("/v1/uploads", body, "k"), 201)
    assert code_of(tenant.post("/v1/uploads", body | {"file_name": "b"}, "k")) == (409, "idempotency_key_reused")
    assert ok(service.other_key(tenant).post("/v1/uploads", body, "k"), 201)["id"] != first["id"]
    ok(tenant.post("/v1/rule-packs", {"project_id": tenant.project_id, "name": "a"}, "k"), 201)


def test_the_rate_limit_holds_across_api_processes(service, tenant, travel):
    service.configure(rate_limit=10)
    with serving(create_app(service.runtime)) as one, serving(create_app(service.runtime)) as two:
        callers = [Tenant(url, "", "", tenant.api_key) for url in (one, two)]
        responses = [callers[n % 2].get("/v1/me") for n in range(16)]
        assert [each.status_code for each in responses] == [200] * 10 + [429] * 6
        assert code_of(responses[-1]) == (429, "rate_limited")
        assert Tenant(one, "", "", service.other_key(tenant).api_key).get("/v1/me").status_code == 200
        travel(seconds=int(responses[-1].headers["Retry-After"]))
        assert callers[0].get("/v1/me").status_code == 200


def test_a_refusal_for_open_scans_is_not_stored_under_its_key(service, tenant, examples, held_engine):
    service.configure(max_open_scans=1)
    asset = tenant.asset_of(examples / "mended.docx")
    first = tenant.start(asset)
    refused = tenant.post("/v1/scans", tenant.scan_body(asset), "k")
    assert (*code_of(refused), int(refused.headers["Retry-After"]) >= 1) == (429, "rate_limited", True)
    held_engine.set()
    tenant.wait(first)
    ok(tenant.post("/v1/scans", tenant.scan_body(asset), "k"), 202)


def test_a_full_disk_refuses_new_work_and_readiness(service, tenant, monkeypatch):
    assert ok(tenant.get("/readyz"))["workers"] == 1
    monkeypatch.setattr(service.runtime.store, "_min_free", 1 << 60)
    response = tenant.post("/v1/uploads", tenant.declaration(b"x", HTML))
    assert (*code_of(response), "Retry-After" in response.headers) == (503, "storage_unavailable", True)
    assert tenant.get("/readyz").status_code == 503
    assert tenant.get("/healthz").status_code == 200


def test_metrics_need_the_operators_token(service, tenant, examples):
    tenant.scan(tenant.asset_of(examples / "mended.docx"))
    assert code_of(tenant.get("/metrics")) == (401, "unauthenticated")
    service.configure(metrics_token="token")
    assert code_of(tenant.get("/metrics")) == (401, "unauthenticated")
    text = httpx.get(f"{service.url}/metrics", headers={"Authorization": "Bearer token"}).text
    assert re.search(r'preflight_scans_ended_recently\{status="completed"} [1-9]', text)
    for name in (
        "queue_depth",
        "queue_oldest_seconds",
        "scan_seconds",
        "webhook_deliveries",
        "http_request_seconds_count",
    ):
        assert f"\npreflight_{name}{{" in text


def test_the_reference_page_needs_no_other_host(service):
    text = httpx.get(f"{service.url}/docs").text
    assert "/v1/scans/{scan_id}/findings" in text
    assert not re.search(r"<script|(src|href)=\"(https?:)?//", text)


def test_a_key_that_expires_under_its_replay_asks_for_a_repeat(tenant, monkeypatch):
    with monkeypatch.context() as patch:
        # As if the record were there at the insert, and swept before the read.
        patch.setattr(Db, "create_missing", lambda *_: 0)
        response = tenant.post("/v1/uploads", tenant.declaration(b"x", HTML))
    assert code_of(response) == (409, "idempotency_state_conflict")


def test_every_documented_error_code_is_produced_by_a_test_or_reserved():
    rows = re.findall(r"^\| `([a-z_]+)` \|(.*)", (ROOT / "docs/reference/errors.md").read_text(), re.MULTILINE)
    tests = "".join(path.read_text() for path in (ROOT / "tests").rglob("*.py"))
    assert len(rows) >= 52
    assert [code for code, meaning in rows if f'"{code}"' not in tests and "Reserved" not in meaning] == []
