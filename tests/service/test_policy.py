"""Profiles, legal context, rule packs, suppressions, baselines and the gate, through the API."""

import hashlib
import io
from datetime import timedelta

import openpyxl
import pytest

from preflight.platform import clock
from tests.harness.tenant import code_of, ok
from tests.harness.web import page

BLOCK = {"block_on": ["blocker", "critical", "major"]}


@pytest.fixture
def faulty(tenant, examples):
    return tenant.asset_of(examples / "faulty.docx")


def pictures(*names):
    return {"type": "html", "html": page("".join(f'<img src="{name}.png" width="90" height="90">' for name in names))}


def test_profiles_are_listed_by_asset_type_and_read_by_concrete_version(tenant):
    assert len(ok(tenant.get("/v1/profiles"))["data"]) == 54
    assert "pdfua-1@1.0.0" not in [each["id"] for each in ok(tenant.get("/v1/profiles", asset_type="url"))["data"]]
    profile = ok(tenant.get("/v1/profiles/us-section-508-ict@1.0.0"))
    assert (profile["denominators"]["url"]["total"], profile["denominators"]["pdf"]["total"]) == (38, 34)
    assert code_of(tenant.get("/v1/profiles/pdfua-1@latest/mapping")) == (404, "not_found")


def test_a_mapping_and_its_workbook_carry_their_digests(tenant):
    for name in ("mapping", "mapping.xlsx"):
        response = tenant.get(f"/v1/profiles/wcag-2.2-aa@1.0.0/{name}")
        assert response.headers["ETag"] == f'"{hashlib.sha256(response.content).hexdigest()}"'
    assert openpyxl.load_workbook(io.BytesIO(response.content)).sheetnames == ["Read me", "Policy coverage", "Sources"]
    assert "attachment" in response.headers["Content-Disposition"]


def test_the_rule_registry_names_each_rules_profiles(tenant):
    rules = {rule["id"]: rule for rule in tenant.all("/v1/rules", asset_type="docx")}
    assert {rule_id.partition(".")[0] for rule_id in rules} == {"docx"}
    assert "wcag-2.2-aa@1.0.0" in rules["docx.image-alt"]["profiles"]


def test_a_profile_that_is_unknown_retired_gated_or_unfit_is_refused(service, tenant, faulty):
    for profile in ("nothing@latest", "wcag-2.2-aa@9.9", "pdfua-1@latest"):
        assert code_of(tenant.ask(faulty, profiles=[profile])) == (422, "profile_not_supported")
    past = tenant.scan(faulty)
    for settings in (
        {"retired_profiles": ("wcag-2.2-aa@1.0.0", "wcag-2.2-aa@1.1.0", "wcag-2.2-aa@1.2.0")},
        {"retired_profiles": (), "private_beta": False},
    ):
        service.configure(**settings)
        assert code_of(tenant.ask(faulty)) == (422, "profile_not_supported")
        assert code_of(tenant.get("/v1/profiles/wcag-2.2-aa@1.0.0")) == (404, "not_found")
        assert tenant.report(past)["findings"]


def test_a_legal_context_needs_its_declarations_and_removes_no_finding(tenant, faulty):
    profiles = ["us-ada-title-ii@latest", "de-bitv@latest"]
    refused = tenant.ask(faulty, profiles=profiles, legal_context={"jurisdiction": "US"})
    assert code_of(refused) == (422, "invalid_request")
    assert "entity_population" in refused.json()["error"]["details"]["missing"]
    context = {"jurisdiction": "US", "public_sector": True, "special_district": False, "entity_population": 80_000}
    declared, plain = (tenant.scan(faulty, profiles=profiles, legal_context=each) for each in (context, None))
    legal = tenant.report(declared)["legal"]
    assert [each["status"] for each in legal] == ["declared", "not_assessed"]
    assert legal[0]["indications"]
    assert declared["summary"] == plain["summary"]


def test_a_rule_pack_changes_rules_and_a_scan_pins_its_version(tenant, faulty):
    rules = {"docx.image-alt": {"enabled": False}, "docx.title": {"severity": "blocker"}}
    pack = tenant.create(
        "/v1/rule-packs", name="Ours", profiles=["best-practices@latest"], rules=rules, quality_gate=BLOCK
    )
    scan = tenant.scan(faulty, rule_pack_id=pack["id"])
    assert scan["resolved_profiles"] == ["wcag-2.2-aa@1.2.0", "best-practices@1.2.0"]
    assert (scan["summary"]["blocker"], scan["quality_gate"]["status"], scan["risk_score"] >= 70) == (1, "failed", True)
    assert tenant.findings(scan, rule_id="docx.image-alt") == []
    [item] = [each for each in ok(tenant.get(scan["links"]["coverage"]))["items"] if each["requirement_id"] == "1.1.1"]
    assert (item["status"], item["rules_not_run"]) == ("not_run", ["docx.image-alt"])
    assert tenant.scan(faulty, rule_pack_id=pack["id"], quality_gate={})["quality_gate"]["status"] == "passed"

    path = f"/v1/rule-packs/{pack['id']}"
    second = ok(tenant.post(f"{path}/versions", {}), 201)
    assert (second["version"], second["name"], second["sha256"] != pack["sha256"]) == (2, "Ours", True)
    assert (ok(tenant.get(path)), ok(tenant.get(path, version=1))) == (second, pack)
    assert tenant.all("/v1/rule-packs", project_id=tenant.project_id) == [second]
    assert code_of(tenant.get(path, version=3)) == (404, "not_found")
    assert ok(tenant.get(scan["links"]["self"]))["rule_pack"] == {
        name: pack[name] for name in ("id", "version", "sha256")
    }


def test_a_rule_pack_with_an_unknown_rule_or_parameter_is_refused(tenant):
    body = {"project_id": tenant.project_id, "name": "Ours"}
    assert code_of(tenant.post("/v1/rule-packs", body | {"rules": {"web.nothing": {}}})) == (422, "rule_not_supported")
    rules = {"docx.title": {"parameters": {"size": 3}}}
    assert code_of(tenant.post("/v1/rule-packs", body | {"rules": rules})) == (422, "invalid_request")


def test_a_suppression_applies_to_its_asset_while_it_is_active(tenant, faulty, travel):
    gate = {"block_on": ["critical"]}
    [finding] = tenant.findings(tenant.scan(faulty), severity="critical")
    match = {"fingerprint": finding["fingerprint"], "asset_key": "faulty.docx"}
    expiry = (clock.now() + timedelta(hours=1)).isoformat()
    suppression = tenant.create("/v1/suppressions", reason="A logo", match=match, expires_at=expiry)

    scan = tenant.scan(faulty, quality_gate=gate)
    assert (scan["summary"]["critical"], scan["quality_gate"]["status"]) == (0, "passed")
    assert tenant.findings(scan, severity="critical")[0]["suppression"]["reason"] == "A logo"
    assert ok(tenant.get(scan["links"]["evidence"]))["manifest"]["suppressions"][0]["id"] == suppression["id"]
    assert tenant.scan(faulty, asset_key="another")["summary"]["critical"] == 1
    travel(hours=1)
    assert tenant.scan(faulty)["summary"]["critical"] == 1
    assert tenant.all("/v1/suppressions", project_id=tenant.project_id) == []
    assert tenant.all("/v1/suppressions", project_id=tenant.project_id, state="expired")[0]["id"] == suppression["id"]


def test_revoking_a_suppression_is_audited_and_the_log_cannot_be_changed(service, tenant, faulty):
    from sqlalchemy import delete, exc, update

    from preflight.platform.paging import PageRequest
    from preflight.tenants.audit import list_audit
    from preflight.tenants.tables import AuditEntry

    body = {"project_id": tenant.project_id, "reason": "Known", "match": {"fingerprint": "a" * 64}}
    assert code_of(tenant.post("/v1/suppressions", body)) == (422, "invalid_request")
    suppression = tenant.create("/v1/suppressions", reason="Known", match={"rule_id": "docx.image-alt"})
    assert ok(tenant.post(f"/v1/suppressions/{suppression['id']}/revoke", {"reason": "Wrong"}))["state"] == "revoked"
    with service.runtime.read() as db:
        entries = list_audit(db, tenant.organization_id, PageRequest("", limit=2)).data
    key = ok(tenant.get("/v1/me"))["key_id"]
    assert [(each.actor, each.action, each.reason) for each in entries] == [
        (key, "suppression.revoked", "Wrong"),
        (key, "suppression.created", "Known"),
    ]
    assert tenant.scan(faulty)["summary"]["critical"] == 1
    for statement in (delete(AuditEntry), update(AuditEntry).values(reason="Other")):
        with pytest.raises(exc.IntegrityError, match="append-only"), service.runtime.write() as db:
            db.change(statement)


def test_a_new_only_gate_blocks_on_the_one_added_fault(tenant):
    options, gate = {"depth": "standard"}, BLOCK | {"block_on_new_only": True}
    before = tenant.scan(pictures("a", "twin", "twin"), options=options, quality_gate=gate)
    assert before["quality_gate"]["status"] == "failed"
    options |= {"compare_to_baseline": before["id"]}
    assert (
        tenant.scan(pictures("twin", "a", "twin"), options=options, quality_gate=gate)["quality_gate"]["status"]
        == "passed"
    )

    after = tenant.scan(pictures("twin", "twin", "twin"), options=options, quality_gate=gate)
    assert after["quality_gate"]["reasons"] == [
        {"code": "critical_findings", "message": "1 new critical failure.", "count": 1}
    ]
    diff = ok(tenant.get(f"/v1/scans/{after['id']}/diff", baseline=before["id"]))
    assert [len(diff[state]) for state in ("new", "recurring", "resolved")] == [1, 2, 1]
    assert [each["fingerprint"] for each in tenant.findings(after, baseline_state="new")] == diff["new"]


def test_what_one_scan_did_not_check_is_neither_new_nor_resolved(tenant, faulty):
    pack = tenant.create("/v1/rule-packs", name="Less", rules={"docx.image-alt": {"enabled": False}})
    less = tenant.scan(faulty, rule_pack_id=pack["id"])
    more = tenant.scan(
        faulty, options={"compare_to_baseline": less["id"]}, quality_gate=BLOCK | {"block_on_new_only": True}
    )
    assert tenant.findings(more, rule_id="docx.image-alt")[0]["baseline_state"] == "not_compared"
    assert more["quality_gate"]["status"] == "passed"
    assert ok(tenant.get(f"/v1/scans/{less['id']}/diff", baseline=more["id"]))["resolved"] == []


def test_a_baseline_of_another_type_or_profile_is_incompatible(tenant, examples, faulty):
    scan, pdf = tenant.scan(faulty), tenant.scan(tenant.asset_of(examples / "faulty.pdf"))
    assert code_of(tenant.get(f"/v1/scans/{scan['id']}/diff", baseline=pdf["id"])) == (409, "baseline_incompatible")
    other = tenant.ask(faulty, profiles=["wcag-2.1-aa@latest"], options={"compare_to_baseline": scan["id"]})
    assert code_of(other) == (409, "baseline_incompatible")


def test_acknowledging_settles_the_gate_and_leaves_the_report(tenant, examples):
    gate = {"require_manual_checklist_acknowledgement": True}
    scan = tenant.scan(tenant.asset_of(examples / "mended.docx"), quality_gate=gate)
    assert scan["quality_gate"]["status"] == "pending_acknowledgement"
    settled = ok(tenant.post(f"/v1/scans/{scan['id']}/acknowledgements", {"note": "Read it"}))
    assert (settled["quality_gate"], settled["acknowledgement"]["note"]) == (
        {"status": "passed", "reasons": []},
        "Read it",
    )
    assert tenant.report(scan)["scan"] == scan
