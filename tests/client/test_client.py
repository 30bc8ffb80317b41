import hashlib
import hmac
import json
import re
import shutil
import time

import pytest

from preflight import client as api
from tests.conftest import ROOT
from tests.harness.backends import free_port
from tests.harness.web import Answer, WebServer, page


@pytest.fixture
def pauses(monkeypatch):
    """The client's waits, recorded and cut short."""
    taken = []

    class QuickTime:
        monotonic = staticmethod(time.monotonic)

        @staticmethod
        def sleep(seconds):
            taken.append(seconds)
            time.sleep(0.02)

    for module in (api.client, api.transport):
        monkeypatch.setattr(module, "time", QuickTime)
    return taken


@pytest.fixture
def client(service, tenant, pauses):
    with api.Client(service.url, tenant.api_key) as opened:
        yield opened


def refusal(status, code, **headers):
    return Answer(json.dumps({"error": {"code": code, "message": "No."}}), status, "application/json", headers)


def test_the_documented_examples_run(service, tenant, examples, web_server, pauses, tmp_path, monkeypatch):
    site = web_server({"/": page('<img src="a.png" width="90" height="90">'), "/hook": Answer()})
    shutil.copy(examples / "faulty.pdf", tmp_path / "notice.pdf")
    (tmp_path / "empty.pdf").write_bytes(b"%PDF-1.7")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PREFLIGHT_API_KEY", tenant.api_key)
    text = (ROOT / "docs/reference/client.md").read_text().replace("http://127.0.0.1:8000", service.url)
    names, printed = {}, []
    for lines in re.findall(r"```python\n(.*?)```", text.replace("https://www.example.org", site.url), re.DOTALL):
        exec(lines, names | {"print": lambda *parts: printed.append(parts)}, names)
    assert {"pdf.figure-alt", "web.image-alt", "malformed_document", "not_found"} <= {
        part for parts in printed for part in parts
    }
    assert (tmp_path / "report.html").read_bytes().startswith(b"<!doctype html")
    from tests.harness.backends import wait_until

    request = wait_until(lambda: site.requests_for("/hook"))[0]
    event = api.verify_webhook(request.body, request.headers["Service-Signature"], names["endpoint"]["secret"])
    assert event["type"] == "webhook.test"


def test_polling_follows_the_schedule_and_can_time_out(client, held_engine, pauses):
    scan = client.create_scan({"type": "html", "html": "<p>"})
    with pytest.raises(api.WaitTimeout):
        client.wait(scan, timeout=0.05)
    pauses.clear()
    client.wait(scan, on_progress=lambda each: len(pauses) == 6 and client.cancel(each))
    assert pauses[:6] == pytest.approx([2, 3, 5, 8, 10, 10], rel=0.16)
    assert len(set(pauses[4:6])) == 2


def test_lists_are_iterated_across_pages(client, examples):
    scan = client.scan_file(examples / "faulty.docx")
    assert len(list(client.findings(scan, limit=2))) == scan.summary.failures + scan.summary.needs_review > 4
    assert [each.id for each in client.scans()] == [scan.id]
    assert (client.diff(scan, scan).new, client.coverage(scan).summary) == ([], scan.coverage)


def test_a_retry_waits_as_told_and_keeps_its_key(pauses):
    answers = [
        refusal(429, "rate_limited", **{"Retry-After": 7}),
        Answer("Bad gateway", 502),
        refusal(409, "malware_scan_pending", **{"Retry-After": 1}),
        Answer("{}"),
    ]
    with WebServer({"/v1/x": answers}) as server, api.Client(server.url, "ap_test_x") as client:
        assert client.request("POST", "/v1/x", {"a": 1}) == {}
    assert len({(each.headers["Idempotency-Key"], each.body) for each in server.seen}) == 1
    assert (len(pauses), 7 <= pauses[0] < 9) == (3, True)


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (refusal(429, "quota_exceeded", **{"Retry-After": 1}), api.LimitReached),
        (refusal(409, "conflict"), api.Conflict),
        (refusal(422, "invalid_request"), api.InvalidRequest),
        (refusal(503, "storage_unavailable", **{"Retry-After": 3600}), api.Unavailable),
    ],
)
def test_what_waiting_cannot_mend_is_raised_at_once_with_its_request_id(pauses, answer, error):
    answer.headers["X-Request-ID"] = "req_1"
    with (
        WebServer({"*": answer}) as server,
        api.Client(server.url, "ap_test_x") as client,
        pytest.raises(error) as raised,
    ):
        client.request("GET", "/v1/me")
    assert (raised.value.request_id, pauses) == ("req_1", [])


def test_a_wrong_address_fails_quickly(pauses):
    with api.Client(f"http://127.0.0.1:{free_port()}", "ap_test_x") as client, pytest.raises(api.Unreachable):
        _ = client.me
    assert sum(pauses) < 3


def test_a_webhook_needs_one_right_signature_that_is_fresh():
    def header(body, age=0):
        at = int(time.time()) - age
        return f"t={at},v1={'0' * 64},v1={hmac.new(b'secret', b'%d.%b' % (at, body), hashlib.sha256).hexdigest()}"

    assert api.verify_webhook(b'{"id":1}', header(b'{"id":1}'), "secret") == {"id": 1}
    for signature in (header(b"{ }"), header(b"{}", age=301), "", "t=é,v1=é"):
        with pytest.raises(api.VerificationError):
            api.verify_webhook(b"{}", signature, "secret")
