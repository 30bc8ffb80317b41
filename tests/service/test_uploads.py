import hashlib
import io
import re
import socket
import zipfile

import pytest

from tests.harness.backends import wait_until
from tests.harness.tenant import DOCX, HTML, PDF, ZIP, code_of, content_headers, ok

PAGE = b"<!doctype html><title>Seeds</title><p>Sow in spring."


@pytest.fixture
def intent(tenant):
    return ok(tenant.post("/v1/uploads", tenant.declaration(PAGE, HTML)), 201)


def put(tenant, intent, data=PAGE, key=None, **headers):
    sent = {name: value for name, value in (content_headers(PAGE, HTML) | headers).items() if value is not None}
    return tenant.send("PUT", intent["upload"]["url"], key, sent, content=data)


def begin_put(tenant, intent, key):
    """Sends the head and the first byte, and leaves the connection open."""
    host, port = tenant.url.removeprefix("http://").split(":")
    headers = intent["upload"]["required_headers"] | {
        "Authorization": f"Bearer {tenant.api_key}",
        "Idempotency-Key": key,
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    connection = socket.create_connection((host, int(port)))
    connection.sendall(f"PUT /v1/uploads/{intent['id']}/content HTTP/1.1\r\nHost: x\r\n{head}\r\n<".encode())
    tenant.poll(f"/v1/uploads/{intent['id']}", lambda upload: upload["status"] == "uploading")
    return connection


def test_an_intent_names_the_api_as_its_target(tenant, intent):
    assert re.fullmatch(r"upl_[a-f0-9]{12}7[a-f0-9]{3}[89ab][a-f0-9]{15}", intent["id"])
    assert (intent["status"], intent["page_count"], intent["malware_scan"]) == (
        "awaiting_upload",
        None,
        "not_configured",
    )
    assert intent["upload"]["url"] == f"{tenant.url}/v1/uploads/{intent['id']}/content"
    assert intent["upload"]["required_headers"] == content_headers(PAGE, HTML) | {"Content-Length": str(len(PAGE))}


@pytest.mark.parametrize(
    ("name", "media_type", "basis"),
    [("faulty.pdf", PDF, "pdf_parser"), ("faulty.docx", DOCX, "docx_structural_estimate_v1")],
)
def test_a_document_becomes_ready_with_its_page_count(tenant, examples, name, media_type, basis):
    upload = tenant.upload((examples / name).read_bytes(), media_type)
    assert (upload["status"], upload["detected_media_type"], upload["page_count_basis"]) == ("ready", media_type, basis)
    assert upload["page_count"] == 1
    assert upload["upload"] is None
    assert upload["source_retained_until"] > upload["created_at"]


@pytest.mark.parametrize(
    "change",
    [
        {"size_bytes": 0},
        {"size_bytes": 52_428_801},
        {"size_bytes": "12"},
        {"sha256": "A" * 64},
        {"file_name": ""},
        {"file_name": "x" * 256},
        {"file_name": "a\0b"},
        {"declared_media_type": "image/png"},
        {"retention": "1y"},
        {"extra": 1},
    ],
)
def test_a_declaration_outside_the_contract_is_refused(tenant, change):
    response = tenant.post("/v1/uploads", tenant.declaration(PAGE, HTML) | change)
    assert code_of(response) == (422, "invalid_request")
    assert response.json()["error"]["details"]["fields"][0]["field"] == next(iter(change))


@pytest.mark.parametrize(
    ("data", "headers", "expected"),
    [
        (PAGE, {"Content-Type": PDF}, (415, "unsupported_media_type")),
        (PAGE, {"Content-Digest": None}, (400, "invalid_request")),
        (PAGE, {"Content-Digest": "sha-256=abc"}, (400, "invalid_request")),
        (PAGE, {"Idempotency-Key": "two words"}, (400, "invalid_request")),
        (PAGE, content_headers(b"other", HTML), (422, "content_digest_mismatch")),
        (PAGE + b"!", {}, (413, "asset_too_large")),
        (PAGE[:-1], {}, (422, "asset_size_mismatch")),
        (PAGE.upper(), {}, (422, "checksum_mismatch")),
        ([PAGE], {}, (411, "content_length_required")),
    ],
)
def test_wrong_content_is_refused_and_can_be_sent_again(tenant, intent, data, headers, expected):
    assert code_of(put(tenant, intent, iter(data) if isinstance(data, list) else data, **headers)) == expected
    ok(put(tenant, intent), 204)


def test_only_the_same_request_replays_the_content(tenant, intent):
    assert "Idempotent-Replayed" not in put(tenant, intent, key="k").headers
    replay = put(tenant, intent, key="k")
    assert (replay.status_code, replay.headers["Idempotent-Replayed"]) == (204, "true")
    assert code_of(put(tenant, intent, b"x", "k", **content_headers(b"x", HTML))) == (409, "idempotency_key_reused")
    assert code_of(put(tenant, intent, key="other")) == (409, "upload_content_already_stored")


def test_a_second_writer_waits_and_a_broken_one_lets_go(tenant, intent):
    with begin_put(tenant, intent, "k"):
        assert code_of(put(tenant, intent, key="k")) == (409, "idempotency_in_progress")
        assert code_of(put(tenant, intent, key="other")) == (409, "upload_state_conflict")
    wait_until(lambda: put(tenant, intent, key="k").status_code == 204)


def test_content_for_an_upload_deleted_meanwhile_is_refused(tenant, intent):
    with begin_put(tenant, intent, "k") as connection:
        tenant.delete(f"/v1/uploads/{intent['id']}")
        connection.sendall(PAGE[1:])
        answer = connection.makefile("rb")
        assert b"409" in answer.readline()
        wait_until(lambda: b"upload_changed" in answer.read1())
    assert code_of(put(tenant, intent)) == (409, "upload_not_writable")


def test_only_a_ready_upload_is_completed_or_scanned(tenant, intent):
    asset = {"type": "upload", "upload_id": intent["id"]}
    assert code_of(tenant.post(f"/v1/uploads/{intent['id']}/complete")) == (409, "upload_incomplete")
    assert code_of(tenant.ask(asset)) == (409, "upload_not_ready")


def zipped(**files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def pdf_of(pages, **save):
    import pikepdf

    out, pdf = io.BytesIO(), pikepdf.new()
    for _ in range(pages):
        pdf.add_blank_page()
    pdf.save(out, encryption=pikepdf.Encryption(**save) if save else None)
    return out.getvalue()


@pytest.mark.parametrize(
    ("data", "media_type", "code"),
    [
        (PAGE, PDF, "media_type_mismatch"),
        (b"MZ\0\0" + bytes(100), PDF, "executable_content"),
        (b"%PDF-1.7\nnothing more", PDF, "malformed_document"),
        (pdf_of(501), PDF, "page_limit_exceeded"),
        (pdf_of(1, user="secret", owner="secret"), PDF, "password_required"),
        (zipped(**{"notes.txt": "none"}), ZIP, "no_html_in_bundle"),
        (zipped(**{"../index.html": PAGE}), ZIP, "unsafe_archive_path"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_intake_rejects_by_content_and_keeps_nothing(service, tenant, data, media_type, code):
    upload = tenant.upload(data, media_type)
    assert (upload["status"], upload["rejection"]["code"]) == ("rejected", code)
    assert code_of(tenant.ask({"type": "upload", "upload_id": upload["id"]})) == (409, "asset_not_ready")
    assert code_of(tenant.post(f"/v1/uploads/{upload['id']}/complete")) == (409, "upload_not_completable")
    wait_until(lambda: not list(service.runtime.store.listing(tenant.project_id)))


def test_a_source_changed_in_the_store_is_not_scanned(service, tenant, examples):
    data = (examples / "faulty.pdf").read_bytes()
    asset = tenant.asset_of(examples / "faulty.pdf")
    service.runtime.store._store.put(
        f"{tenant.project_id}/{asset['upload_id']}/{hashlib.sha256(data).hexdigest()}", b"other"
    )
    scan = tenant.scan(asset)
    assert (scan["status"], scan["failure"]["code"]) == ("fetch_failed", "source_artifact_state_conflict")
