import hashlib
import re
from dataclasses import replace

import pytest

from preflight.platform.failures import ScanFailure
from tests.harness.backends import free_port, wait_until
from tests.harness.tenant import ZIP, code_of, ok
from tests.harness.web import Answer, page, redirect
from tests.service.test_uploads import zipped

PATH = ["created", "queued", "fetching", "scanning", "normalizing", "reporting", "completed"]
IMAGE = '<img src="data:image/gif;base64,R0lGODlhAQABAAAAACw=" width="90" height="90">'
STANDARD = {"depth": "standard"}


@pytest.mark.parametrize(
    ("name", "rule"), [("pdf", "pdf.figure-alt"), ("docx", "docx.image-alt"), ("html", "web.image-alt")]
)
def test_an_uploaded_file_is_scanned_from_end_to_end(tenant, examples, name, rule):
    file = examples / f"faulty.{name}"
    queued = tenant.start(tenant.asset_of(file), metadata={"ticket": "<b>7</b>"})
    assert (queued["status"], queued["result"], queued["name"]) == ("queued", None, "Scan 1")
    scan = tenant.wait(queued)
    assert [each["status"] for each in scan["state_transitions"]] == PATH
    assert (scan["result"], scan["quality_gate"], scan["asset_key"]) == ("detected_failures", None, file.name)
    assert (scan["asset"]["type"], scan["asset"]["sha256"]) == (name, hashlib.sha256(file.read_bytes()).hexdigest())
    assert scan["resolved_profiles"] == ["wcag-2.2-aa@1.2.0"]
    assert 0 < scan["risk_score"] <= 100

    findings = tenant.findings(scan, limit=3)
    [missing] = tenant.findings(scan, rule_id=rule)
    assert (missing["severity"], missing["outcome"], missing["automation"]) == ("critical", "failed", "automated")
    assert {"profile": "wcag-2.2-aa@1.2.0", "id": "1.1.1"} in missing["requirements"]
    assert missing["repair"]["steps"]
    assert len({each["fingerprint"] for each in findings}) == len(findings)
    assert scan["summary"]["major"] == len(tenant.findings(scan, severity="major", outcome="failed"))

    coverage, report = ok(tenant.get(scan["links"]["coverage"])), tenant.report(scan)
    assert len(coverage["items"]) == coverage["summary"]["total"] == 55
    assert (report["scan"], report["findings"], report["coverage"]) == (scan, findings, coverage)
    assert report["scan"]["metadata"] == {"ticket": "<b>7</b>"}


@pytest.mark.parametrize("name", ["pdf", "docx", "html"])
def test_a_mended_example_passes_its_gate(tenant, examples, name):
    scan = tenant.scan(tenant.asset_of(examples / f"mended.{name}"), quality_gate={"block_on": ["critical", "minor"]})
    assert (scan["result"], scan["risk_score"], scan["quality_gate"]["status"]) == ("no_detected_failures", 0, "passed")
    assert scan["summary"]["manual_checks_required"] > 0


def test_inline_html_is_read_as_characters_and_has_no_network(tenant, web_server):
    server = web_server({"*": "body {}"})
    html = page(f'<meta charset="windows-1252"><link rel="stylesheet" href="{server.url}/a.css"><img id="é☃" src=x>')
    scan = tenant.scan({"type": "html", "html": html}, options=STANDARD)
    assert scan["asset_key"] == "inline"
    assert "é☃" in tenant.findings(scan, rule_id="web.image-alt")[0]["location"]["snippet"]
    assert tenant.report(scan)["limitations"]
    assert not server.seen


def test_a_bundle_names_each_file_and_costs_a_credit_for_each(tenant):
    bundle = zipped(**dict.fromkeys(("index.html", "a/b.html"), page(IMAGE)))
    scan = tenant.scan({"type": "html", "upload_id": tenant.upload(bundle, ZIP)["id"]}, options=STANDARD)
    findings = tenant.findings(scan, rule_id="web.image-alt")
    assert {each["location"]["file"] for each in findings} == {"index.html", "a/b.html"}
    assert len({each["fingerprint"] for each in findings}) == 2
    assert tenant.usage()["components"]["html_documents"] == 2


def test_a_document_beside_the_pages_of_a_bundle_is_no_pass(tenant):
    bundle = zipped(**{"index.html": page("<p>Minutes</p>"), "files/minutes.pdf": "%PDF-1.7"})
    scan = tenant.scan({"type": "html", "upload_id": tenant.upload(bundle, ZIP)["id"]}, options=STANDARD)
    unread = [each["names"] for each in tenant.report(scan)["limitations"] if each["code"] == "documents_not_scanned"]
    assert (scan["result"], unread) == ("incomplete", [["files/minutes.pdf"]])


def test_a_page_that_hangs_leaves_the_rest_of_its_bundle(service, tenant, monkeypatch):
    web = service.bench.engines.web
    monkeypatch.setattr(web, "limits", replace(web.limits, load_seconds=4))
    bundle = zipped(**{"hung.html": page("<script>while (true);</script>"), "sound.html": page(IMAGE)})
    scan = tenant.scan({"type": "html", "upload_id": tenant.upload(bundle, ZIP)["id"]}, options=STANDARD)
    assert (scan["result"], scan["summary"]["critical"], tenant.usage()["used"]) == ("incomplete", 1, 1)
    assert "hung.html" in tenant.report(scan)["limitations"][0]["message"]


def test_a_url_is_normalized_and_its_final_address_recorded(tenant, web_server):
    server = web_server({"/old?a=1&b=2": redirect("/new"), "/new": page(IMAGE)})
    scan = tenant.scan({"type": "url", "url": f"{server.url}/x/../old?b=2&utm_source=mail&a=1#top"}, options=STANDARD)
    normal = f"{server.url}/old?a=1&b=2"
    assert (scan["asset"]["url"], scan["asset"]["final_url"]) == (normal, f"{server.url}/new")
    assert scan["asset"]["sha256"] == hashlib.sha256(normal.encode()).hexdigest()
    source = ok(tenant.get(scan["links"]["evidence"]))["manifest"]["source"]
    assert source["fetched_sha256"] == hashlib.sha256(page(IMAGE).encode()).hexdigest()


def test_a_login_reaches_its_origin_and_is_then_erased(service, tenant, web_server):
    from preflight.scans.tables import Scan

    server = web_server({"/": page()})
    secrets = {"headers": {"X-Token": "header-secret"}, "cookies": {"session": "cookie-secret"}}
    scan = tenant.scan({"type": "url", "url": server.url} | secrets, options=STANDARD)
    assert (server.seen[0].headers["X-Token"], server.seen[0].headers["Cookie"]) == (
        "header-secret",
        "session=cookie-secret",
    )
    assert not any("-secret" in tenant.get(link).text for link in scan["links"].values())
    with service.runtime.read() as db:
        assert db.get(Scan, scan["id"]).private_input is None


@pytest.mark.parametrize(
    ("answer", "wait", "status", "code"),
    [
        (Answer(page(), 500), None, "fetch_failed", "fetch_failed"),
        (Answer(b"\x89PNG", media_type="image/png"), None, "unsupported", "unsupported_media_type"),
        (page(), {"strategy": "selector", "selector": "#never", "timeout_ms": 1000}, "timed_out", "scan_timeout"),
    ],
)
def test_a_url_that_gives_no_page_has_no_result_and_no_charge(tenant, web_server, answer, wait, status, code):
    scan = tenant.scan({"type": "url", "url": web_server({"/": answer}).url, "wait": wait}, quality_gate={})
    assert (scan["status"], scan["failure"]["code"], scan["result"], scan["summary"]) == (status, code, None, None)
    assert scan["quality_gate"]["status"] == "failed"
    for part in ("findings", "coverage", "reports/json"):
        assert code_of(tenant.get(f"/v1/scans/{scan['id']}/{part}")) == (409, "scan_not_completed")
    assert (tenant.usage()["used"], tenant.usage()["reserved"]) == (0, 0)


def test_an_unlisted_server_is_not_reached_directly_or_by_redirect(tenant, web_server):
    unlisted = web_server({"*": page()}, allowed=False)
    assert code_of(tenant.ask({"type": "url", "url": unlisted.url})) == (422, "fetch_target_blocked")
    scan = tenant.scan({"type": "url", "url": web_server({"/": redirect(unlisted.url)}).url})
    assert (scan["status"], scan["failure"]["code"]) == ("rejected", "fetch_target_blocked")
    assert not unlisted.seen


@pytest.mark.parametrize(
    "change",
    [
        {"asset": {"type": "html"}},
        {"asset": {"type": "html", "html": ""}},
        {"asset": {"type": "html", "html": "x" * 1_048_577}},
        {"asset": {"type": "url", "url": "ftp://127.0.0.1/"}},
        {"asset": {"type": "url", "url": "http://user:word@127.0.0.1/"}},
        {"asset": {"type": "url", "url": "http://127.0.0.1/", "wait": {"strategy": "selector", "timeout_ms": 1000}}},
        {"asset": {"type": "url", "url": "http://127.0.0.1/", "headers": {"X": "a\r\nb"}}},
        {"asset": {"type": "site", "url": "http://127.0.0.1/", "max_pages": 25_001}},
        {"profiles": []},
        {"profiles": ["wcag-2.2-aa"]},
        {"profiles": ["wcag-2.2-aa@latest"] * 2},
        {"options": {"include_screenshots": True}},
        {"metadata": {str(n): "" for n in range(21)}},
        {"metadata": {"a": "x" * 501}},
        {"quality_gate": {"block_on": ["fatal"]}},
        {"unknown": 1},
    ],
    ids=lambda change: str(change)[:70],
)
def test_a_request_outside_the_contract_is_refused(tenant, change):
    body = tenant.scan_body({"type": "html", "html": "<p>"}) | change
    assert code_of(tenant.post("/v1/scans", body)) == (422, "invalid_request")


def test_the_longest_inline_html_is_taken_however_it_is_escaped(tenant, held_engine):
    import json

    body = json.dumps(tenant.scan_body({"type": "html", "html": "🌱" * 1_048_576}))
    scan = ok(tenant.send("POST", "/v1/scans", headers={"Content-Type": "application/json"}, content=body), 202)
    assert ok(tenant.post(f"/v1/scans/{scan['id']}/cancel"), 202)["status"] == "cancelled"


def test_cancelling_stops_the_engine_and_keeps_a_clean_reason(service, tenant, web_server):
    server = web_server()
    server.routes["/"] = server.hang
    scan = tenant.start({"type": "url", "url": server.url})
    wait_until(lambda: server.seen)
    cancelled = ok(tenant.post(f"/v1/scans/{scan['id']}/cancel", {"reason": "  wrong \n\t pa\x00ge\x1b "}), 202)
    assert (cancelled["status"], cancelled["state_transitions"][-1]["reason"]) == ("cancelled", "wrong page")
    wait_until(lambda: scan["id"] not in service.bench.watched.values(), 10)
    assert ok(tenant.post(f"/v1/scans/{scan['id']}/cancel", {"reason": "again"}), 202) == cancelled
    assert code_of(tenant.get(f"/v1/scans/{scan['id']}/reports/json")) == (409, "scan_not_completed")


def test_a_broken_engine_fails_that_scan_alone(service, tenant, examples, monkeypatch):
    asset = tenant.asset_of(examples / "faulty.pdf")
    for error, code in [
        (ScanFailure("engine_failed", "engine_crashed", "It died."), "engine_crashed"),
        (KeyError(), "engine_unavailable"),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(service.bench.engines, "scan_document", lambda *_, error=error: (_ for _ in ()).throw(error))
            scan = tenant.scan(asset)
        assert (scan["status"], scan["failure"]["code"], scan["failure"]["phase"]) == (
            "engine_failed",
            code,
            "scanning",
        )
    assert tenant.scan(asset)["status"] == "completed"


def test_options_leave_out_repairs_and_excerpts(tenant, examples):
    asset = tenant.asset_of(examples / "faulty.docx")
    assert "footbridge" in str(tenant.report(tenant.scan(asset)))
    report = tenant.report(tenant.scan(asset, options={"include_repair_plan": False, "include_excerpts": False}))
    assert not re.search("footbridge|Riverside", str(report))
    assert report["repair_plan"] is None
    assert {each["repair"] for each in report["findings"]} == {None}


def test_a_screenshot_needs_the_setting_and_lasts_a_day(service, tenant, web_server, travel):
    from preflight.retention.sweeps import sweep_expired

    asset, options = {"type": "url", "url": web_server({"/": page()}).url}, STANDARD | {"include_screenshots": True}
    assert code_of(tenant.ask(asset, options=options)) == (422, "retention_policy_not_allowed")
    service.change(tenant, screenshots_allowed=True)
    scan = tenant.scan(asset, options=options)
    picture = tenant.get(scan["links"]["screenshot"])
    digest = picture.headers["ETag"].strip('"')
    assert picture.content.startswith(b"\x89PNG")
    assert digest not in tenant.get(scan["links"]["evidence"]).text
    assert tenant.usage()["components"]["screenshots"] == 1
    travel(hours=23, minutes=59)
    assert tenant.get(scan["links"]["screenshot"]).status_code == 200
    travel(minutes=1)
    assert code_of(tenant.get(scan["links"]["screenshot"])) == (404, "not_found")
    sweep_expired(service.bench)
    assert not any(digest in key for key, _ in service.runtime.store.listing(tenant.project_id))


def test_scans_are_listed_newest_first_with_cursors_bound_to_key_and_filters(service, tenant, examples):
    asset, mine = tenant.asset_of(examples / "mended.docx", environment="test"), {"project_id": tenant.project_id}
    for environment in ("test", "production", "test"):
        tenant.scan(asset, environment=environment)
    assert [each["sequence_number"] for each in tenant.all("/v1/scans", limit=1, **mine)] == [3, 2, 1]
    assert [each["name"] for each in tenant.all("/v1/scans", environment="test", **mine)] == ["Scan 3", "Scan 1"]
    assert tenant.all("/v1/scans", status="cancelled", **mine) == []
    cursor = ok(tenant.get("/v1/scans", limit=1, **mine))["next_cursor"]
    assert code_of(tenant.get("/v1/scans", cursor=cursor, status="completed", **mine)) == (422, "invalid_request")
    assert code_of(service.other_key(tenant).get("/v1/scans", cursor=cursor, **mine)) == (422, "invalid_request")
    assert code_of(tenant.get("/v1/scans", limit=101, **mine)) == (422, "invalid_request")


def test_the_inventory_gives_each_asset_its_latest_result(tenant, examples):
    faulty, mended = (tenant.asset_of(examples / f"{name}.docx") for name in ("faulty", "mended"))
    tenant.scan(faulty, asset_key="guide")
    worst = tenant.scan(faulty, asset_key="notice")
    latest = tenant.scan(mended, asset_key="guide")
    assets = tenant.all("/v1/assets", project_id=tenant.project_id, sort="risk", limit=1)
    assert [(each["id"], each["latest_scan_id"], each["risk_score"]) for each in assets] == [
        (scan["asset_id"], scan["id"], scan["risk_score"]) for scan in (worst, latest)
    ]
    assert tenant.all("/v1/assets", sort="risk") == assets


def test_a_server_that_is_down_is_a_fetch_failure(service, tenant):
    host = f"127.0.0.1:{free_port()}"
    service.configure(egress_allow=(host,))
    assert tenant.scan({"type": "url", "url": f"http://{host}/"})["status"] == "fetch_failed"
