"""Scans in the service."""

from preflight.client import Client
from preflight.repair.pdf.ocr import reading
from tests.repair.scanning import under_seal


def test_a_scan_is_recognized_once_and_its_seal_is_asked_about_once(service, tenant, monkeypatch):
    read, read_scan = [], reading.read_scan
    monkeypatch.setattr(reading, "read_scan", lambda *given: read.append(given) or read_scan(*given))
    with Client(tenant.url, tenant.api_key) as client:
        uploads = [client.upload(under_seal(3, tilt), f"{tilt}.pdf", retention="24h") for tilt in (0, 2)]
        first, second = (client.fixes.wait(client.fixes.create({"upload_id": each.id}), timeout=90) for each in uploads)
        [seal] = [each for each in client.fixes.questions(first) if each.kind == "alt_text"]
        client.fixes.wait(client.fixes.answer(first, {seal.id: "The seal of the harbour board"}))
        assert seal.id in client.fixes.wait(second).answered and len(read) == 2

    for upload, fix in zip(uploads, (first, second), strict=True):
        tenant.delete(f"/v1/uploads/{upload.id}")
        tenant.delete(f"/v1/fixes/{fix.id}")
    assert list(service.runtime.store.listing(tenant.project_id)) == []
