"""Slow clients, slow stores, and databases that the operator has set up in their own way."""

import hashlib
import socket
import sqlite3
import threading
import time
from datetime import timedelta

import pytest
from sqlalchemy import make_url, text

from preflight.api import connections
from preflight.platform import mail, storage
from preflight.platform.database import open_engine
from preflight.platform.errors import Outage, SetupError
from preflight.platform.settings import Settings
from tests.harness.mail import mail_server
from tests.harness.tenant import HTML, code_of, content_headers, ok
from tests.harness.web import Answer, WebServer, page


@pytest.mark.parametrize(
    "sent", [b"", b"GET /healthz HTTP/1.1\r\nHo", b"POST /v1/scans HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{"]
)
def test_a_request_that_never_ends_is_closed(service, monkeypatch, sent):
    monkeypatch.setattr(connections, "STALL_SECONDS", 0.3)
    with socket.create_connection(("127.0.0.1", int(service.url.rpartition(":")[2])), timeout=20) as connection:
        connection.sendall(sent)
        assert connection.recv(1) == b""


def test_a_slow_upload_that_keeps_coming_is_taken(tenant, monkeypatch):
    monkeypatch.setattr(connections, "STALL_SECONDS", 1)
    data = page("x" * 8000).encode()
    intent = ok(tenant.post("/v1/uploads", tenant.declaration(data, HTML)), 201)
    pieces = (time.sleep(0.2) or data[start : start + 1000] for start in range(0, len(data), 1000))
    headers = content_headers(data, HTML) | {"Content-Length": str(len(data))}
    ok(tenant.send("PUT", intent["upload"]["url"], headers=headers, content=pieces), 204)


def test_a_key_that_was_used_refuses_any_other_body(tenant):
    data = page("one").encode()
    url = ok(tenant.post("/v1/uploads", tenant.declaration(data, HTML), key="a"), 201)["upload"]["url"]
    assert code_of(tenant.post("/v1/uploads", {"project_id": 1}, key="a")) == (409, "idempotency_key_reused")
    ok(tenant.send("PUT", url, "b", content_headers(data, HTML), content=data), 204)
    for other in ("two", "longer"):
        replay = tenant.send("PUT", url, "b", content_headers(data, HTML), content=page(other).encode())
        assert code_of(replay) == (409, "idempotency_key_reused")


def test_a_production_upload_stays_out_of_the_reach_of_test_keys(tenant, examples):
    asset = tenant.asset_of(examples / "mended.pdf")
    assert code_of(tenant.ask(asset, environment="test")) == (422, "invalid_request")


def s3_at(url, tmp_path, monkeypatch):
    for name, value in {"ENDPOINT_URL": url, "ACCESS_KEY_ID": "a", "SECRET_ACCESS_KEY": "b", "REGION": "c"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    return storage.Store(Settings(data_dir=tmp_path, storage_url="s3://bucket"))


def test_a_missing_bucket_is_an_outage_and_a_missing_key_is_damage(tmp_path, monkeypatch):
    with WebServer() as server:
        store = s3_at(server.url, tmp_path, monkeypatch)
        for code, error in (("NoSuchBucket", Outage), ("NoSuchKey", storage.DamagedBlob)):
            server.routes["*"] = Answer(f"<Error><Code>{code}</Code></Error>", 404, "application/xml")
            with pytest.raises(error, match="bucket" if error is Outage else "digest"):
                store.read(storage.Blob("a", "0" * 64, 1))


@pytest.mark.slow
def test_a_read_from_s3_may_take_any_time_while_bytes_keep_coming(tmp_path, monkeypatch):
    """obstore's own limit on a whole answer is 30 seconds."""
    monkeypatch.setattr(storage, "S3_SILENCE", timedelta(seconds=5))
    body = b"x" * 32

    def drip(listener):
        with listener.accept()[0] as connection:
            connection.recv(9999)
            connection.sendall(
                b"HTTP/1.1 200 OK\r\nContent-Length: 32\r\nLast-Modified: Fri, 02 Jan 2026 00:00:00 GMT\r\n"
            )
            connection.sendall(b'ETag: "1"\r\n\r\n')
            for _ in body:
                time.sleep(1)
                connection.sendall(b"x")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, args=(listener,), daemon=True).start()
        store = s3_at(f"http://127.0.0.1:{listener.getsockname()[1]}", tmp_path, monkeypatch)
        assert store.read(storage.Blob("a", hashlib.sha256(body).hexdigest(), 32)) == body


def test_an_old_sqlite_is_named_with_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(SetupError, match=r"3\.35 or later"):
        open_engine(make_url(f"sqlite:///{tmp_path}/a.db"))


def test_the_operators_postgresql_options_are_kept(service):
    if service.runtime.on_sqlite:
        pytest.skip("It runs with --fleet.")
    engine = open_engine(service.runtime.engine.url.update_query_dict({"options": "-c work_mem=7MB"}))
    with engine.connect() as connection:
        shown = [
            connection.scalar(text(f"SHOW {name}")) for name in ("work_mem", "idle_in_transaction_session_timeout")
        ]
    engine.dispose()
    assert shown == ["7MB", "30s"]


def test_mail_is_7_bit_and_reaches_an_international_domain(service):
    with mail_server(service) as received:
        service.configure(mail_from="Bücherei Süd <post@straße.example>")
        mail.send(service.runtime.settings, "ada@bücher.example", "Größe", "Grüße aus Köln")
    [(recipients, message)] = received
    assert (recipients, message["From"]) == (["ada@xn--bcher-kva.example"], "Bücherei Süd <post@xn--strae-oqa.example>")
    assert (message.as_bytes().isascii(), message.get_content().strip()) == (True, "Grüße aus Köln")
