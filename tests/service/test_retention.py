import io

import pytest
from sqlalchemy import select

from preflight.platform.errors import Outage
from preflight.retention import erasure, requests
from preflight.retention.sweeps import sweep_expired, sweep_orphans
from preflight.retention.tables import DeletionRequest
from preflight.service.schema import all_tables
from preflight.tenants.access import operator
from tests.harness.backends import wait_until
from tests.harness.tenant import HTML, code_of, content_headers, ok
from tests.harness.web import Answer, page


def blobs(service, *folder):
    return [key for key, _ in service.runtime.store.listing("/".join(folder))]


def status_of(tenant, asset):
    return ok(tenant.get(f"/v1/uploads/{asset['upload_id']}"))["status"]


@pytest.mark.parametrize(("retention", "hours"), [("0h", 1), ("24h", 24), ("7d", 168), ("30d", 720)])
def test_a_source_lasts_as_long_as_its_retention(service, tenant, examples, travel, retention, hours):
    asset = tenant.asset_of(examples / "faulty.docx", retention=retention)
    travel(hours=hours, minutes=-1)
    sweep_expired(service.bench)
    assert (status_of(tenant, asset), len(blobs(service, tenant.project_id))) == ("ready", 1)
    travel(minutes=1)
    assert code_of(tenant.ask(asset)) == (409, "source_expired")
    sweep_expired(service.bench)
    wait_until(lambda: (status_of(tenant, asset), blobs(service, tenant.project_id)) == ("deleted", []))


def test_a_source_kept_for_no_time_goes_with_its_last_running_scan(service, tenant, examples, held_engine, travel):
    asset = tenant.asset_of(examples / "faulty.docx", retention="0h")
    first, second = tenant.start(asset), tenant.start(asset)
    tenant.post(f"/v1/scans/{first['id']}/cancel")
    travel(hours=2)
    sweep_expired(service.bench)
    assert blobs(service, tenant.project_id, asset["upload_id"])
    assert code_of(tenant.send("DELETE", f"/v1/uploads/{asset['upload_id']}")) == (409, "upload_state_conflict")
    held_engine.set()
    assert tenant.report(tenant.wait(second))["findings"]
    wait_until(lambda: status_of(tenant, asset) == "deleted")
    assert not blobs(service, tenant.project_id, asset["upload_id"])


def test_an_organization_chooses_the_retentions_that_it_allows(service):
    tenant = service.tenant(allowed_retentions=["0h"])
    assert code_of(tenant.post("/v1/uploads", tenant.declaration(b"x", HTML))) == (422, "retention_policy_not_allowed")


def test_an_unfinished_intent_expires_after_an_hour(service, tenant, travel):
    path = tenant.store(b"<p>a", HTML)
    travel(hours=1)
    assert ok(tenant.get(path))["status"] == "expired"
    assert code_of(tenant.post(f"{path}/complete")) == (409, "upload_not_completable")
    again = tenant.send("PUT", f"{path}/content", headers=content_headers(b"<p>a", HTML), content=b"<p>a")
    assert code_of(again) == (409, "upload_not_writable")
    sweep_expired(service.bench)
    wait_until(lambda: not blobs(service, tenant.project_id))


def test_idempotency_records_and_finished_jobs_are_forgotten(service, tenant, travel):
    body = tenant.declaration(b"x", HTML)
    first = ok(tenant.post("/v1/uploads", body, "k"), 201)
    tenant.upload(b"<p>a", HTML)
    finished = lambda: service.runtime.queue.list_workflows(name="uploads.validate", status="SUCCESS")  # noqa: E731
    wait_until(finished)
    travel(hours=24)
    sweep_expired(service.bench)
    assert ok(tenant.post("/v1/uploads", body, "k"), 201) == first
    travel(hours=25)
    sweep_expired(service.bench)
    assert ok(tenant.post("/v1/uploads", body, "k"), 201)["id"] != first["id"]
    assert not finished()


def test_reports_stay_unless_the_operator_sets_a_period(service, tenant, examples, travel):
    scan = tenant.scan(tenant.asset_of(examples / "faulty.docx"))
    travel(days=400)
    sweep_expired(service.bench)
    assert tenant.report(scan)
    service.configure(report_retention_days=365)
    wait_until(lambda: sweep_expired(service.bench) or tenant.get(scan["links"]["self"]).status_code == 404)
    wait_until(lambda: not blobs(service, tenant.project_id))


def test_only_old_blobs_that_nothing_names_are_swept(service, tenant, examples, travel):
    scan = tenant.scan(tenant.asset_of(examples / "faulty.docx", retention="30d"))
    named = blobs(service, tenant.project_id)
    for folder in (scan["id"], "scn_gone"):
        service.runtime.store.put(f"{tenant.project_id}/{folder}", io.BytesIO(b"left by a crash"))
    sweep_orphans(service.bench)
    assert len(blobs(service, tenant.project_id)) == len(named) + 2
    travel(hours=25)
    sweep_orphans(service.bench)
    assert sorted(blobs(service, tenant.project_id)) == sorted(named)


def test_deleting_an_upload_keeps_its_reports_and_deleting_the_asset_does_not(service, tenant, examples):
    assets = [tenant.asset_of(examples / "faulty.docx") for _ in range(2)]
    scans = [tenant.scan(asset) for asset in assets]
    assert tenant.delete(f"/v1/uploads/{assets[0]['upload_id']}")["resource_type"] == "upload"
    assert (status_of(tenant, assets[0]), bool(tenant.report(scans[0]))) == ("deleted", True)
    tenant.delete(scans[0]["links"]["self"])
    assert [tenant.get(scan["links"]["report_json"]).status_code for scan in scans] == [404, 200]
    tenant.delete(f"/v1/assets/{scans[1]['asset_id']}")
    assert (tenant.all("/v1/assets", project_id=tenant.project_id), blobs(service, tenant.project_id)) == ([], [])
    assert tenant.usage()["used"] == 2


def test_a_deletion_hides_at_once_and_resumes_after_an_outage(service, tenant, examples, held_engine, monkeypatch):
    asset = tenant.asset_of(examples / "faulty.docx")
    scan = tenant.start(asset)

    def down(_folder):
        raise Outage("storage_unavailable", "Down.")

    with monkeypatch.context() as patch:
        patch.setattr(service.runtime.store, "delete_folder", down)
        request = ok(tenant.send("DELETE", f"/v1/assets/{scan['asset_id']}"), 202)
        assert code_of(tenant.get(scan["links"]["self"])) == (404, "not_found")
        assert code_of(tenant.ask(asset)) in [(409, "deletion_in_progress"), (409, "source_expired")]
        assert code_of(tenant.ask({"type": "html", "html": "<p>"}, asset_key="faulty.docx")) == (
            409,
            "deletion_in_progress",
        )
        assert tenant.usage()["reserved"] == 0
    tenant.poll(f"/v1/deletion-requests/{request['id']}", lambda each: each["status"] == "completed")
    erasure.erase(service.bench, request["id"])
    assert not blobs(service, tenant.project_id)


@pytest.mark.parametrize("delete", [requests.delete_project, requests.delete_organization])
def test_nothing_of_a_deleted_project_is_left(service, examples, web_server, delete):
    mark = f"mark{delete.__name__}".replace("_", "")
    tenant, neighbour = service.tenant(), service.tenant()
    server = web_server({f"/{mark}": page(f'<img src="{mark}.png" width="90" height="90">'), "/hook": Answer()})
    kept = neighbour.scan(neighbour.asset_of(examples / "mended.docx"))
    tenant.create("/v1/webhook-endpoints", url=f"{server.url}/hook", description=mark)
    tenant.create("/v1/rule-packs", name=mark)
    tenant.create("/v1/suppressions", reason=mark, match={"rule_id": "web.contrast", "url_pattern": mark})
    upload = tenant.upload(f"<p>{mark}".encode(), HTML, file_name=mark)
    site = tenant.scan({"type": "site", "url": f"{server.url}/{mark}"}, metadata={mark: mark})
    review = {"reviewer": mark, "requirements": [{"requirement_id": "1.1.1", "verdict": "supports", "note": mark}]}
    ok(tenant.post(f"/v1/scans/{site['id']}/reviews", review), 201)
    tenant.start({"type": "upload", "upload_id": upload["id"]})

    def tables_holding(text):
        with service.runtime.read() as db:
            return {table.name for table in all_tables().sorted_tables if text in str(db.execute(select(table)).all())}

    assert {"audit_log", "findings", "site_pages", "reviews", "uploads"} <= tables_holding(mark)
    with service.runtime.write() as db:
        request = delete(db, operator(tenant.organization_id, tenant.project_id))
    assert code_of(tenant.get("/v1/me")) == (401, "unauthenticated")

    def done():
        with service.runtime.read() as db:
            return db.get(DeletionRequest, request.id).completed_at

    wait_until(done)
    assert tables_holding(mark) == set()
    assert tables_holding(tenant.project_id) <= {"audit_log", "deletion_requests"}
    wait_until(lambda: not blobs(service, tenant.project_id))
    if service.runtime.on_sqlite:
        service.runtime.empty_journal()
        files = list(service.runtime.settings.data_dir.glob("preflight.db*"))
        wait_until(
            lambda: service.runtime.empty_journal() or not any(mark.encode() in file.read_bytes() for file in files), 20
        )
    assert neighbour.report(kept)
