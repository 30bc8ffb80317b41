import hashlib
import hmac
import json
import time
from datetime import datetime
from importlib import import_module

import pytest
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from sqlalchemy import create_engine, select

from preflight.platform import clock
from preflight.service.schema import all_tables
from preflight.webhooks import delivery
from tests.harness.backends import wait_until
from tests.harness.tenant import HTML, PDF, code_of, ok
from tests.harness.web import Answer, redirect


@pytest.fixture
def receiver(web_server):
    return web_server({"/": Answer(status=204)})


@pytest.fixture
def endpoint(tenant, receiver):
    made = tenant.create("/v1/webhook-endpoints", url=f"{receiver.url}/")
    made["path"] = f"/v1/webhook-endpoints/{made['id']}"
    yield made
    tenant.send("DELETE", made["path"])


def deliveries(tenant):
    return tenant.all("/v1/webhook-deliveries", project_id=tenant.project_id)


def after_attempt(tenant, number):
    return wait_until(lambda: next((each for each in deliveries(tenant)[:1] if each["attempts"] >= number), None))


def signed_by(request, secret):
    timestamp, *signatures = (part.partition("=")[2] for part in request.headers["Service-Signature"].split(","))
    assert abs(int(timestamp) - clock.now().timestamp()) < 300
    return hmac.new(secret.encode(), f"{timestamp}.".encode() + request.body, hashlib.sha256).hexdigest() in signatures


def test_an_upload_and_its_scan_are_announced_and_signed(tenant, receiver, endpoint, examples):
    scan = tenant.scan(tenant.asset_of(examples / "faulty.docx"))
    tenant.upload(b"not a PDF", PDF)
    wait_until(lambda: len(receiver.seen) == 3)
    events = {json.loads(each.body)["type"]: each for each in receiver.seen}
    assert set(events) == {"upload.ready", "scan.completed", "upload.rejected"}
    request, event = events["scan.completed"], json.loads(events["scan.completed"].body)
    assert signed_by(request, endpoint["secret"])
    assert (request.headers["Service-Event-ID"], request.headers["Service-Delivery-ID"][:4]) == (event["id"], "whd_")
    assert event["data"] == {name: scan[name] for name in ("status", "result", "risk_score", "summary")} | {
        "scan_id": scan["id"],
        "quality_gate_status": "not_evaluated",
        "retrieval_url": scan["links"]["self"],
    }


def test_an_endpoint_hears_only_its_events_of_any_terminal_status(tenant, receiver, held_engine):
    tenant.create("/v1/webhook-endpoints", url=receiver.url, events=["scan.completed"])
    scan = tenant.start({"type": "upload", "upload_id": tenant.upload(b"<p>a", HTML)["id"]})
    tenant.post(f"/v1/scans/{scan['id']}/cancel")
    assert [each["event_type"] for each in deliveries(tenant)] == ["scan.completed"]
    assert json.loads(wait_until(lambda: receiver.seen)[0].body)["data"]["status"] == "cancelled"


def test_secrets_are_shown_once_and_never_stored_plain(service, tenant, endpoint):
    rotated = ok(tenant.post(f"{endpoint['path']}/rotate-secret", key="k"))
    assert ok(tenant.post(f"{endpoint['path']}/rotate-secret", key="k")) == rotated
    assert "whsec_" not in tenant.get("/v1/webhook-endpoints", project_id=tenant.project_id).text
    with service.runtime.read() as db:
        stored = str(
            [db.execute(select(table)).all() for table in all_tables().sorted_tables if table.name != "findings"]
        )
    assert endpoint["id"] in stored
    assert not any(secret in stored for secret in (endpoint["secret"], rotated["secret"], tenant.api_key))


def test_both_secrets_sign_until_the_overlap_ends(tenant, receiver, endpoint, travel):
    secrets = (endpoint["secret"], ok(tenant.post(f"{endpoint['path']}/rotate-secret"))["secret"])
    for minutes, expected in ((24 * 60 - 1, [True, True]), (1, [False, True])):
        travel(minutes=minutes)
        receiver.seen.clear()
        ok(tenant.post(f"{endpoint['path']}/test"), 202)
        request = wait_until(lambda: receiver.seen)[0]
        assert [signed_by(request, secret) for secret in secrets] == expected


def test_retries_go_on_for_three_days_and_are_signed_afresh(service, tenant, receiver, endpoint, travel):
    receiver.routes["/"] = Answer(status=500)
    started, gaps = clock.now(), []
    ok(tenant.post(f"{endpoint['path']}/test"), 202)
    record = after_attempt(tenant, 1)
    while record["status"] == "pending":
        assert signed_by(receiver.seen[-1], endpoint["secret"])
        due = datetime.fromisoformat(record["next_attempt_at"])
        gaps.append((due - datetime.fromisoformat(record["last_attempt_at"])).total_seconds())
        # The queue keeps real time, so its wait is checked and then cut short.
        [job] = [
            each
            for each in service.runtime.queue.list_workflows(status="DELAYED", name="webhooks.deliver")
            if list(each.input["args"]) == [record["id"], record["attempts"]]
        ]
        assert job.delay_until_epoch_ms / 1000 - time.time() == pytest.approx(gaps[-1], abs=4)
        travel(seconds=gaps[-1])
        delivery.attempt_delivery(service.bench, record["id"], record["attempts"])
        record = after_attempt(tenant, record["attempts"] + 1)
    assert (record["status"], record["last_response_status"], len(receiver.seen)) == ("failed", 500, len(gaps) + 1)
    assert 5 < gaps[0] <= 6
    assert sum(delivery.RETRY_DELAYS) >= 72 * 3600
    assert (clock.now() - started).total_seconds() >= sum(delivery.RETRY_DELAYS)
    assert len({each.body for each in receiver.seen}) == 1


def test_the_queue_makes_the_next_attempt_by_itself(tenant, receiver, endpoint, monkeypatch):
    monkeypatch.setattr(delivery, "RETRY_DELAYS", (0.1,))
    receiver.routes["/"] = [Answer(status=500), Answer()]
    tenant.post(f"{endpoint['path']}/test")
    assert after_attempt(tenant, 2)["status"] == "succeeded"


def test_retry_after_is_honoured_and_a_redirect_is_not_followed(tenant, receiver, endpoint):
    receiver.routes["/"] = [Answer(status=429, headers={"Retry-After": 600}), redirect("/elsewhere")]
    tenant.post(f"{endpoint['path']}/test")
    assert (datetime.fromisoformat(after_attempt(tenant, 1)["next_attempt_at"]) - clock.now()).total_seconds() > 550
    tenant.post(f"{endpoint['path']}/test")
    assert (after_attempt(tenant, 1)["last_response_status"], receiver.requests_for("/elsewhere")) == (302, [])


def test_a_receiver_that_hangs_is_cut_off_and_delays_no_other(tenant, web_server, receiver, endpoint, monkeypatch):
    slow = web_server()
    slow.routes["*"] = slow.hang
    path = f"/v1/webhook-endpoints/{tenant.create('/v1/webhook-endpoints', url=slow.url)['id']}"
    for _ in range(40):
        tenant.post(f"{path}/test")
    tenant.post(f"{endpoint['path']}/test")
    assert after_attempt(tenant, 1)["status"] == "succeeded"
    assert {each["attempts"] for each in deliveries(tenant)[1:]} == {0}
    tenant.send("DELETE", path)
    slow.closing.set()
    monkeypatch.setattr(delivery, "ATTEMPT_SECONDS", 0.3)
    receiver.routes["/"] = receiver.hang
    tenant.post(f"{endpoint['path']}/test")
    assert "No HTTP answer" in after_attempt(tenant, 1)["last_error"]


def test_disabling_cancels_what_is_pending_and_a_replay_is_a_new_generation(tenant, receiver, endpoint):
    receiver.routes["/"] = [Answer(status=500), Answer()]
    first = ok(tenant.post(f"{endpoint['path']}/test"), 202)
    after_attempt(tenant, 1)
    ok(tenant.send("DELETE", endpoint["path"]), 204)
    assert deliveries(tenant)[0]["status"] == "cancelled"
    replay = f"/v1/webhook-deliveries/{first['id']}/replay"
    assert code_of(tenant.post(replay)) == (409, "conflict")
    assert ok(tenant.post(f"{endpoint['path']}/enable"))["enabled"]
    second = ok(tenant.post(replay), 202)
    assert (second["generation"], second["event_id"], second["id"] != first["id"]) == (2, first["event_id"], True)
    assert after_attempt(tenant, 1)["status"] == "succeeded"
    assert signed_by(receiver.seen[-1], endpoint["secret"])


def test_a_target_is_checked_at_creation_and_again_at_delivery(service, tenant, receiver, endpoint):
    service.configure(webhook_allow=())
    body = {"project_id": tenant.project_id, "url": receiver.url}
    assert code_of(tenant.post("/v1/webhook-endpoints", body)) == (422, "webhook_target_blocked")
    tenant.post(f"{endpoint['path']}/test")
    assert "webhook_target_blocked" in after_attempt(tenant, 1)["last_error"]
    assert not receiver.seen


def test_an_edit_leaves_earlier_deliveries_their_address(tenant, receiver, endpoint, web_server):
    ok(tenant.post(f"{endpoint['path']}/test"), 202)
    first = after_attempt(tenant, 1)
    moved = web_server({"/": Answer(status=204)})
    ok(tenant.post(endpoint["path"], {"url": f"{moved.url}/"}))
    ok(tenant.post(f"/v1/webhook-deliveries/{first['id']}/replay"), 202)
    after_attempt(tenant, 1)
    assert [each["url"] for each in deliveries(tenant)] == [f"{moved.url}/", f"{receiver.url}/"]
    assert (len(receiver.seen), len(moved.seen)) == (1, 1)


def test_a_delivery_of_the_last_release_gets_its_address_only_where_that_is_known():
    with create_engine("sqlite://").begin() as connection, Operations.context(MigrationContext.configure(connection)):
        for statement in (
            "CREATE TABLE sites (scan_id)",
            "CREATE TABLE suppressions (id)",
            "CREATE TABLE webhook_endpoints AS SELECT 'whe' AS id, 'https://new.test/' AS url",
            "CREATE TABLE audit_log AS SELECT 'whe' AS resource_id, 'webhook_endpoint.changed' AS action, 5 AS at",
            "CREATE TABLE webhook_deliveries (id, endpoint_id, last_attempt_at)",
            "INSERT INTO webhook_deliveries VALUES (1, 'whe', 4), (2, 'whe', 6), (3, 'whe', NULL)",
        ):
            connection.exec_driver_sql(statement)
        import_module("preflight.service.migrations.versions.0008_samples_and_addresses").upgrade()
        found = connection.exec_driver_sql("SELECT url FROM webhook_deliveries ORDER BY id").scalars().all()
    assert found == [None, "https://new.test/", "https://new.test/"]
