"""Sealed reports, signed evidence and reviews."""

import hashlib
import io
import json
import re

import httpx
import openpyxl
import pytest
from sqlalchemy import delete

from preflight.client import VerificationError, verify_evidence
from preflight.scans.signing_keys import rotate_signing_key
from preflight.scans.tables import Artifact
from tests.conftest import ROOT
from tests.harness.processes import preflight
from tests.harness.tenant import code_of, ok

KEYS = "/.well-known/service-evidence-keys.json"
WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
SECTION_508 = ["us-section-508-ict@latest"]


@pytest.fixture
def scan(tenant, examples):
    return tenant.scan(tenant.asset_of(examples / "faulty.pdf"), profiles=SECTION_508)


def download(tenant, scan, name):
    return tenant.get(f"/v1/scans/{scan['id']}/reports/{name}")


@pytest.mark.parametrize(
    ("name", "media_type"),
    [
        ("json", "application/vnd.service.report+json"),
        ("html", "text/html; charset=utf-8"),
        ("xlsx", WORKBOOK),
        ("acr", WORKBOOK),
        ("evidence", "application/vnd.service.evidence+json"),
    ],
)
def test_a_report_is_served_with_its_type_and_validator(tenant, scan, name, media_type):
    response = download(tenant, scan, name)
    etag = f'"{hashlib.sha256(response.content).hexdigest()}"'
    assert [response.headers[each] for each in ("Content-Type", "ETag", "X-Content-Type-Options")] == [
        media_type,
        etag,
        "nosniff",
    ]
    assert scan["id"] in response.headers["Content-Disposition"]
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    cached = tenant.send("GET", response.url, headers={"If-None-Match": f'"other", W/{etag}'})
    assert (cached.status_code, cached.content, cached.headers["ETag"]) == (304, b"", etag)


def test_only_a_section_508_scan_has_an_acr(tenant, examples, scan):
    plain = tenant.scan(tenant.asset_of(examples / "faulty.pdf"))
    assert ("report_acr" in scan["links"], "report_acr" in plain["links"]) == (True, False)
    for name in ("acr", "data", "pdf"):
        assert code_of(download(tenant, plain, name)) == (404, "not_found")


def test_the_documented_lines_verify_evidence_without_our_code(tenant, scan, tmp_path, monkeypatch):
    [lines] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/evidence.md").read_text(), re.DOTALL)
    assert "preflight" not in lines
    monkeypatch.chdir(tmp_path)
    for name, response in {
        "evidence": download(tenant, scan, "evidence"),
        "report": download(tenant, scan, "json"),
        "keys": tenant.get(KEYS),
    }.items():
        (tmp_path / f"{name}.json").write_bytes(response.content)
    exec(lines, {})
    for name, before, after in (
        ("report", b"critical", b"criticaL"),
        ("evidence", b"detected_failures", b"detected_failureS"),
    ):
        file = tmp_path / f"{name}.json"
        whole = file.read_bytes()
        file.write_bytes(whole.replace(before, after, 1))
        with pytest.raises(Exception, match=r"^$|not listed"):
            exec(lines, {})
        file.write_bytes(whole)


def test_one_changed_byte_anywhere_fails_verification(tenant, scan):
    evidence, keys = download(tenant, scan, "evidence").content, ok(tenant.get(KEYS))
    listed = json.loads(evidence)["manifest"]["artifacts"]
    artifacts = [download(tenant, scan, each["format"]).content for each in listed]
    assert [len(each) for each in artifacts] == [each["size_bytes"] for each in listed]
    assert verify_evidence(evidence, keys, artifacts)["scan_id"] == scan["id"]

    def flipped(data, index):
        return data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :]

    for artifact in artifacts:
        with pytest.raises(VerificationError):
            verify_evidence(evidence, keys, [flipped(artifact, len(artifact) // 2)])
    for index in range(len(evidence)):
        with pytest.raises(VerificationError):
            verify_evidence(flipped(evidence, index), keys)


def test_old_evidence_verifies_after_rotation(service, tenant, examples, scan):
    with service.runtime.write() as db:
        kid = rotate_signing_key(db)
    later = tenant.scan(tenant.asset_of(examples / "mended.docx"))
    response = httpx.get(service.url + KEYS)
    assert (response.headers["Content-Type"], response.headers["Cache-Control"]) == (
        "application/jwk-set+json",
        "public, max-age=3600, must-revalidate",
    )
    assert not any("d" in key for key in response.json()["keys"])
    signed = [download(tenant, each, "evidence") for each in (scan, later)]
    assert [each.json()["signature"]["kid"] == kid for each in signed] == [False, True]
    assert all(verify_evidence(each.content, response.json()) for each in signed)


@pytest.mark.any_backend
def test_the_command_verifies_evidence_and_says_what_does_not(service, tenant, scan, tmp_path):
    files = {name: tmp_path / name for name in ("evidence", "xlsx")}
    for name, file in files.items():
        file.write_bytes(download(tenant, scan, name).content)
    done = preflight("verify", *files.values(), "--keys", service.url)
    assert (done.returncode, "it is the signed xlsx report" in done.stdout) == (0, True)
    files["xlsx"].write_bytes(files["xlsx"].read_bytes() + b" ")
    done = preflight("verify", *files.values(), "--keys", service.url)
    assert (done.returncode, f"NOT verified {files['xlsx']}" in done.stderr) == (1, True)
    assert preflight("verify", files["evidence"], cwd=tmp_path).returncode == 2


def test_a_damaged_or_lost_report_is_an_error(service, tenant, scan):
    digest = download(tenant, scan, "json").headers["ETag"].strip('"')
    service.runtime.store._store.put(f"{tenant.project_id}/{scan['id']}/{digest}", b"{}")
    assert code_of(download(tenant, scan, "json")) == (503, "storage_integrity_metadata_unavailable")
    with service.runtime.write() as db:
        db.change(delete(Artifact).where(Artifact.scan_id == scan["id"]))
    assert code_of(download(tenant, scan, "xlsx")) == (409, "report_artifact_state_conflict")


def test_reviews_are_chained_addenda_that_fill_a_copy_of_the_acr(tenant, scan):
    path, sealed = f"/v1/scans/{scan['id']}/reviews", download(tenant, scan, "acr").content
    doubt, certain = (tenant.findings(scan, outcome=each)[0] for each in ("needs_review", "failed"))
    verdict = {"requirement_id": "1.1.1", "verdict": "partially_supports", "note": "The map lacks a text"}
    first = ok(tenant.post(path, {"reviewer": "Web team", "requirements": [verdict]}), 201)
    second = ok(tenant.post(path, {"findings": [{"finding_id": doubt["id"], "decision": "dismiss"}]}), 201)
    assert tenant.all(path) == [first, second]

    manifest = verify_evidence(json.dumps(second["addendum"]).encode(), ok(tenant.get(KEYS)))
    assert (
        manifest["extends"]["evidence_sha256"] == hashlib.sha256(download(tenant, scan, "evidence").content).hexdigest()
    )
    assert (manifest["findings"][0]["fingerprint"], bool(manifest["previous_addendum_sha256"])) == (
        doubt["fingerprint"],
        True,
    )
    workbook = openpyxl.load_workbook(io.BytesIO(tenant.get(f"{path}/acr").content))
    assert any("The map lacks a text" in str(cell) for sheet in workbook for row in sheet.values for cell in row)
    assert download(tenant, scan, "acr").content == sealed

    for body in (
        {},
        {"requirements": [verdict | {"requirement_id": "9.9"}]},
        {"findings": [{"finding_id": certain["id"], "decision": "dismiss"}]},
    ):
        assert code_of(tenant.post(path, body)) == (422, "invalid_request")
