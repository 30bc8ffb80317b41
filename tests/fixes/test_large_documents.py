"""Documents past the API's limits, through the command, the console and a site."""

import gzip
import io
import json
import threading
import zipfile
from contextlib import closing
from random import Random

import pikepdf
import pytest

from preflight.assessment.plan import Plan
from preflight.cli.fixing.memory import Folder
from preflight.client import Client
from preflight.engines.intake.contract import MAX_BYTES, MAX_DOCUMENT_BYTES
from preflight.engines.runner import Engines
from preflight.fixes.fixing import Order, fix_file
from preflight.platform.content import MAX_IN_MEMORY, Mapped, as_bytes, gathered
from preflight.platform.progress import watching
from preflight.repair.contract import FixOptions
from preflight.repair.pdf.ocr import reading, recognition
from tests.cli.test_fix import fix_json
from tests.console.conftest import owner  # noqa: F401
from tests.console.test_work import FILES, result_of
from tests.docx.builder import PROSE, docx, p
from tests.harness.tenant import PDF
from tests.harness.web import Answer, Raw, page
from tests.repair.scanning import as_pdf, printed
from tests.repair.untagged import STORY, Untagged

PLAN = Plan(("wcag-2.2-aa@1.2.0",))


def heavy(size, blank_pages=0):
    """A page of text, and that many bytes that cannot be compressed."""
    draft = Untagged()
    draft.write(*STORY)
    draft.catalog.Ballast = draft.pdf.make_stream(Random(0).randbytes(size), Filter=pikepdf.Name.DCTDecode)
    for _ in range(blank_pages):
        draft.new_page()
    return draft.save()


@pytest.fixture(scope="module")
def engines():
    with closing(Engines(one_user=True)) as started:
        yield started


@pytest.mark.parametrize("kind", ["pdf", "docx"])
def test_a_file_that_is_streamed_is_fixed_as_one_in_memory_is(engines, kind):
    data = b"Some junk\n" + heavy(MAX_IN_MEMORY) + bytes(5000)
    if kind == "docx":
        with zipfile.ZipFile(
            held := io.BytesIO(docx(p("1.\tPay"), p("2.\tClean"), p("3.\tGo"), p(PROSE))), "a"
        ) as file:
            file.writestr("word/media/film.bin", Random(0).randbytes(MAX_IN_MEMORY))
        data = held.getvalue()
    whole, streamed = (fix_file(engines, each, Order(PLAN, FixOptions(), {})) for each in (data, gathered([data])))
    assert isinstance(streamed.data, Mapped) and as_bytes(streamed.data) == as_bytes(whole.data)
    assert streamed.questions == whole.questions and streamed.after == whole.after


def test_the_command_refuses_what_is_past_the_limit_unread(tmp_path):
    with (tmp_path / "a.pdf").open("wb") as file:
        file.truncate(MAX_DOCUMENT_BYTES + 1)
    lines, _ = fix_json("a.pdf", "--output-dir", "out", status=2, cwd=tmp_path)
    assert lines["a.pdf"]["failure"]["code"] == "asset_too_large" and "500 MiB" in json.dumps(lines)


def test_the_console_takes_what_the_api_does_not(tenant, owner):  # noqa: F811
    assert tenant.upload(heavy(1, 500), PDF)["rejection"]["code"] == "page_limit_exceeded"
    scan = result_of(tenant, owner.send("start_scan", FILES, {"files": ("packet.pdf", heavy(MAX_BYTES, 500))}))
    assert (scan["status"], scan["asset"]["page_count"]) == ("completed", 501)


def test_a_sites_large_document_is_scanned_and_fixed(tenant, web_server):
    packed = Answer(gzip.compress(heavy(MAX_BYTES), 0), media_type=PDF, headers={"Content-Encoding": "gzip"})
    endless = Raw(b"Content-Length: %d\r\n\r\n%%PDF-1.7\n" % (MAX_DOCUMENT_BYTES + 1) + bytes(1 << 17))
    site = web_server({"/": page(links=["/a.pdf", "/b.pdf"]), "/a.pdf": packed, "/b.pdf": endless})
    scan = tenant.scan({"type": "site", "url": site.url, "include_documents": True})
    pages = {each["url"][-5:]: each for each in tenant.all(f"/v1/scans/{scan['id']}/pages")}
    assert "asset_too_large" in json.dumps(pages["b.pdf"])
    with Client(tenant.url, tenant.api_key) as client:
        [fix] = client.fixes.create_all(scan["id"])
        assert client.fixes.wait(fix).status == "fixed" and len(client.fixes.file(fix)) > MAX_BYTES


def test_a_fix_that_was_stopped_keeps_the_pages_that_it_has_recognized(engines, tmp_path, monkeypatch):
    scans = [pikepdf.open(io.BytesIO(as_pdf(printed([STORY[0]], title=f"Letter {n}")))) for n in range(3)]
    with pikepdf.new() as letters:
        letters.pages.extend(each.pages[0] for each in scans)
        letters.save(saved := io.BytesIO())
    read, told, stop, read_scan = [], [], threading.Event(), reading.read_scan

    def reading_two(patch, *rest):
        read.append(patch.number)
        if len(read) == 2:
            stop.set()
        return read_scan(patch, *rest)

    monkeypatch.setattr(reading, "read_scan", reading_two)
    monkeypatch.setattr(recognition, "_CORES", 1)
    order = Order(PLAN, FixOptions(), {}, memory=Folder(str(tmp_path)))
    assert fix_file(engines, saved.getvalue(), order, cancel=stop).failure.code == "cancelled"
    with watching(told.append):
        assert fix_file(engines, saved.getvalue(), order).status == "fixed"
    assert read == [1, 2, 3] and [each.pages_done for each in told if each.activity == "recognizing"] == [2, 3]
    assert len(list(tmp_path.glob("recognized/*.json"))) == 1
