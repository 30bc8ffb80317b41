"""Old formats and documents' URLs, through the command, a site and the console."""

import io
import json
import zipfile

import pytest

from preflight.engines.intake.contract import Restored
from preflight.engines.intake.descriptions import restore
from preflight.engines.intake.inspection import inspect
from preflight.platform.failures import ScanFailure
from preflight.platform.libreoffice.converter import absence
from tests.conftest import ROOT, unavailable
from tests.console.people import Person, text_of
from tests.console.test_work import FILES
from tests.docx import builder as word
from tests.docx.scanning import convert_with_libreoffice
from tests.harness.processes import preflight
from tests.harness.tenant import DOCX, PDF, ok
from tests.harness.web import Answer, page
from tests.office import sheets, slides
from tests.office.fixing import found, parts_of

OPEN = "urn:oasis:names:tc:opendocument:xmlns"
FAULTY = (ROOT / "examples/faulty.pdf").read_bytes()
MINUTES = (
    rb"{\rtf1 {\info{\title Minutes of May}}\lang1033 The council met in the garden, and its minutes are in "
    rb'{\field{\*\fldinst FILENAME}{\fldrslt minutes.rtf}}. {\field{\*\fldinst HYPERLINK "/docs/plan.pdf"}'
    rb'{\fldrslt Garden plan}} {\field{\*\fldinst HYPERLINK "../fees.pdf"}{\fldrslt List of fees}}\par}'
)
UNTITLED = rb"{\rtf1 \lang1033 The garden is open on every day of the week.\par}"


@pytest.fixture
def libreoffice():
    if absent := absence("docx"):
        unavailable(absent)


def odt(body, files=None, entry="", method=zipfile.ZIP_DEFLATED):
    names = {"office": "office", "text": "text", "draw": "drawing", "svg": "svg-compatible", "manifest": "manifest"}
    spaces = " ".join(f'xmlns:{prefix}="{OPEN}:{name}:1.0"' for prefix, name in names.items())
    spaces += ' xmlns:xlink="http://www.w3.org/1999/xlink"'
    kind = "application/vnd.oasis.opendocument.text"
    listed = "".join(
        f'<manifest:file-entry manifest:full-path="{path}" manifest:media-type="{each}">{entry}</manifest:file-entry>'
        for path, each in (("/", kind), ("content.xml", "text/xml"))
    )
    content = f"<office:body><office:text>{body}</office:text></office:body>"
    parts = {"mimetype": kind, "content.xml": f"<office:document-content {spaces}>{content}</office:document-content>"}
    parts["META-INF/manifest.xml"] = f"<manifest:manifest {spaces}>{listed}</manifest:manifest>"
    return word.zipped(parts | (files or {}), method)


def lines(done):
    return [json.loads(each) for each in done.stdout.splitlines()]


def fix(folder, *arguments):
    return lines(preflight("fix", *arguments, "--output-dir", "out", "--format", "json", cwd=folder))


def scan(folder, *arguments, **options):
    return lines(preflight("scan", *arguments, "--format", "json", cwd=folder, **options))


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (MINUTES[:-40], "malformed_document"),
        (odt("<text:p/>", entry="<manifest:encryption-data/>"), "password_required"),
        (odt("<text:p>Open</text:p>", method=zipfile.ZIP_STORED).replace(b">Open<", b">Shut<"), "malformed_document"),
    ],
    ids=["cut short", "encrypted", "altered"],
)
def test_intake_refuses_what_libreoffice_would_take_in_part(data, code):
    with pytest.raises(ScanFailure) as refusal:
        inspect(data, None)
    assert refusal.value.code == code


def test_a_file_with_no_failure_is_no_pass_and_its_copy_keeps_its_links(libreoffice, tmp_path):
    (tmp_path / "séance.rtf").write_bytes(MINUTES)
    [line] = fix(tmp_path, "séance.rtf")
    assert (line["status"], line["output"]) == ("fixed", "out/séance.docx")
    assert (line["before"]["result"], line["after"]["result"]) == ("review_required", "no_detected_failures")
    parts = parts_of((tmp_path / line["output"]).read_bytes())
    assert all(
        b'Target="%s"' % to in parts["word/_rels/document.xml.rels"] for to in (b"/docs/plan.pdf", b"../fees.pdf")
    )
    assert "séance.rtf".encode() in parts["word/document.xml"] and b"preflight-" not in b"".join(parts.values())


@pytest.mark.slow
def test_without_libreoffice_it_is_listed_and_its_later_failures_are_not_new(libreoffice, tmp_path):
    (folder := tmp_path / "site").mkdir()
    (folder / "hours.rtf").write_bytes(UNTITLED)
    (folder / "good.docx").write_bytes(word.docx("The garden is open on every day of the week."))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", "/nowhere")
        done = preflight("scan", "site", "--format", "json", cwd=tmp_path)
    assert (done.returncode, "libreoffice-writer" in lines(done)[1]["scan"]["failure"]["message"]) == (0, True)
    (tmp_path / "before.json").write_text(done.stdout)
    old = scan(tmp_path, "site", "--baseline", "before.json", "--new-only")[1]
    [failure] = [each for each in old["findings"] if each["outcome"] == "failed"]
    assert (failure["rule_id"], failure["baseline_state"]) == ("docx.title", "not_compared")
    assert "converted from .rtf" in failure["message"]
    assert (old["scan"]["asset"]["type"], old["scan"]["quality_gate"]["status"]) == ("docx", "passed")


def test_linked_content_is_not_fetched(libreoffice, tmp_path, web_server):
    (secret := tmp_path / "secret.txt").write_text("Quillfeather")
    site = web_server({"/a.png": Answer(word.image(), media_type="image/png")})
    section = f'<text:section-source xlink:href="{secret.as_uri()}"/><text:p>As it was</text:p>'
    picture = f'<draw:frame svg:width="3cm" svg:height="3cm"><draw:image xlink:href="{site.url}/a.png"/></draw:frame>'
    (tmp_path / "a.odt").write_bytes(
        odt(f'<text:p>{picture}</text:p><text:section text:name="s">{section}</text:section>')
    )
    [line] = fix(tmp_path, "a.odt")
    text = parts_of((tmp_path / line["output"]).read_bytes())["word/document.xml"]
    assert (b"As it was" in text, b"Quillfeather" in text, site.seen) == (True, False, [])


def test_alt_text_that_libreoffice_drops_is_put_back_or_counts_as_lost():
    def shape(name):
        return f'<draw:custom-shape draw:name="{name}"><svg:desc>A map of the garden</svg:desc></draw:custom-shape>'

    copy = word.docx(word.p(word.picture(name="Map")), word.p(word.picture(name="Gate")))
    restored = restore(odt(shape("Map")), copy, "odt")
    assert ([each.location.name for each in found(restored.data, "image-alt")], restored.lacks_alt_text) == (
        ["Gate"],
        False,
    )
    assert restore(odt(shape("Plan")), copy, "odt") == Restored(copy, lacks_alt_text=True)


@pytest.mark.slow
def test_a_conversion_that_would_show_hidden_text_or_lose_macros_is_refused(libreoffice, tmp_path):
    hidden = '<text:section text:name="s" text:display="none"><text:p>Quillfeather</text:p></text:section>'
    (tmp_path / "a.odt").write_bytes(odt(f"<text:p>Shown</text:p>{hidden}"))
    (tmp_path / "b.odt").write_bytes(odt("<text:p>Shown</text:p>", {"Basic/Standard/Module1.xml": "<module/>"}))
    assert [each["failure"]["code"] for each in fix(tmp_path, "a.odt", "b.odt")] == [
        "fix_would_harm",
        "macro_enabled_document",
    ]


@pytest.mark.slow
def test_each_format_is_fixed_as_its_modern_kind_with_steady_questions(libreoffice, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (tmp_path / "faulty.docx").write_bytes(word.docx("The garden is open.", word.p(word.picture()), title=""))
    (tmp_path / "faulty.pptx").write_bytes(slides.deck(slides.slide(slides.picture())))
    (tmp_path / "faulty.xlsx").write_bytes(sheets.workbook(sheets.rows(), sheets.chart()))
    for kind, suffixes in {"docx": ("doc", "rtf", "odt"), "pptx": ("ppt", "odp"), "xlsx": ("xls", "ods")}.items():
        for suffix in suffixes:
            convert_with_libreoffice([tmp_path / f"faulty.{kind}"], suffix, folder)
    first, second = fix(tmp_path, "in"), fix(tmp_path, "in")
    assert sorted(each["output"].partition(".")[2] for each in first) == [
        *("doc.docx", "odp.pptx", "ods.xlsx", "odt.docx", "ppt.pptx", "rtf.docx", "xls.xlsx")
    ]
    assert [each["questions"] for each in first] == [each["questions"] for each in second]
    for path in [each for each in folder.iterdir() if each.suffix in (".doc", ".xls", ".ppt")]:
        with pytest.raises(ScanFailure, match="damaged"):
            inspect(path.read_bytes()[: path.stat().st_size // 2], None)


@pytest.mark.slow
def test_a_sites_old_file_is_scanned_fixed_and_answered(libreoffice, service, tenant, web_server, monkeypatch):
    site = web_server({"/": page(links=["/hours.rtf"]), "/hours.rtf": Answer(UNTITLED, media_type="application/rtf")})
    whole = tenant.scan({"type": "site", "url": site.url, "include_documents": True})
    [started] = ok(tenant.post(f"{whole['links']['self']}/fixes", {}), 202)["data"]

    def ended():
        return tenant.poll(started["links"]["self"], lambda each: each["status"] not in ("queued", "running"))

    [title] = tenant.all(ended()["links"]["questions"])
    monkeypatch.setattr(service.bench.engines.libreoffice, "convert", lambda *_: pytest.fail("It is converted again."))
    ok(tenant.post(started["links"]["answers"], {"answers": [{"id": title["id"], "answer": "Opening hours"}]}), 202)
    assert (ended()["before"]["summary"]["major"], ended()["after"]["result"]) == (1, "no_detected_failures")
    file = tenant.get(started["links"]["file"])
    assert (file.headers["Content-Type"], "hours.docx" in file.headers["Content-Disposition"]) == (DOCX, True)
    names = zipfile.ZipFile(io.BytesIO(tenant.get(f"{whole['links']['self']}/fixes.zip").content)).namelist()
    assert names[0].endswith("/hours.docx")


@pytest.mark.slow
def test_the_console_takes_an_old_file_and_the_api_does_not(libreoffice, service, tenant):
    owner = Person.joined(service, tenant, "owner")
    answer = owner.send("start_scan", FILES, files={"files": ("hours.rtf", UNTITLED)})
    assert "/items/" in str(answer.url), text_of(answer)
    [item] = tenant.poll("/v1/items", lambda found: found["data"] and found["data"][0]["summary"])["data"]
    assert (item["asset_type"], "Next: fix it" in text_of(owner.open("one_item", item_id=item["id"]))) == ("docx", True)
    assert tenant.post("/v1/uploads", tenant.declaration(UNTITLED, "application/rtf")).status_code == 422


@pytest.mark.slow
def test_a_monitor_follows_an_old_file_by_its_url(libreoffice, tenant, web_server):
    site = web_server({"/hours.rtf": Answer(UNTITLED, media_type="application/rtf")})
    body = tenant.scan_body({"type": "url", "url": f"{site.url}/hours.rtf"}, name="Hours") | {"schedule": "0 3 1 1 *"}
    monitor = tenant.create("/v1/monitors", **body)
    for runs in (1, 2):
        scan = tenant.wait(ok(tenant.post(monitor["links"]["runs"]), 202))
        tenant.poll(monitor["links"]["history"], lambda found, runs=runs: len(found["data"]) == runs, seconds=30)
    assert (scan["asset"]["converted_from"], bool(scan["reused_from"])) == ("rtf", True)
    assert {each["baseline_state"] for each in tenant.findings(scan)} == {"recurring"}
    assert [each["asset_type"] for each in tenant.all(monitor["links"]["items"])] == ["docx"]


def test_the_command_scans_and_fixes_documents_by_their_urls(tmp_path, web_server):
    pdf = Answer(FAULTY, media_type=PDF)
    site = web_server({"/a/guide.pdf": pdf, "/b/guide.pdf": pdf, "/View/12": pdf, "/": page()})
    allowed = {"egress_allow": site.host}
    urls = [site.url + each for each in ("/a/guide.pdf", "/b/guide.pdf", "/View/12", "/")]
    named, unnamed = scan(tmp_path, urls[0], urls[2], **allowed)
    assert named["scan"]["asset"]["type"] == unnamed["scan"]["asset"]["type"] == "pdf"
    assert "pdf.figure-alt" in {each["rule_id"] for each in unnamed["findings"]}
    done = lines(preflight("fix", *urls, "--output-dir", "out", "--format", "json", cwd=tmp_path, **allowed))
    assert [each["output"] for each in done] == ["out/a/guide.pdf", "out/b/guide.pdf", "out/View/12.pdf", None]
    assert done[3]["failure"]["code"] == "not_fixable"
    assert fix(tmp_path, urls[0])[0]["failure"]["code"] == "fetch_target_blocked"


def test_the_service_scans_a_url_as_its_document_and_can_compare_and_fix_it(service, tenant, web_server):
    site = web_server({"/guide.pdf": Answer(FAULTY, media_type=PDF)})
    asset, profiles = {"type": "url", "url": f"{site.url}/guide.pdf"}, ["pdfua-1@latest"]
    first = tenant.scan(asset, profiles=profiles)
    second = tenant.scan(asset, profiles=profiles, options={"compare_to_baseline": first["id"]})
    assert (second["asset"]["type"], second["result"]) == ("pdf", "detected_failures")
    assert {each["baseline_state"] for each in tenant.findings(second)} == {"recurring"}
    for kind in ("html", "xlsx", "sarif"):
        assert tenant.get(f"{second['links']['self']}/reports/{kind}").status_code == 200
    [item] = tenant.all("/v1/items")
    owner, ids = Person.joined(service, tenant, "owner"), {"scan_id": second["id"], "item_id": item["id"]}
    ids["finding_id"] = next(each["id"] for each in tenant.findings(second) if "bbox" in each["location"])
    for route in ("scan_summary", "scan_findings", "one_finding", "scan_comparison", "one_item"):
        assert (route, owner.open(route, **ids).status_code) == (route, 200)
    assert f"{site.url}/guide.pdf" in owner.open("new_scan", {"again": second["id"]}).text
    path = ok(tenant.post(f"/v1/items/{item['id']}/fixes", {}), 202)["links"]["self"]
    assert tenant.poll(path, lambda each: each["status"] not in ("queued", "running"))["status"] == "fixed"


@pytest.mark.slow
def test_a_site_lists_an_old_file_until_libreoffice_is_there(libreoffice, tenant, web_server):
    site = web_server({"/": page(links=["/hours.rtf"]), "/hours.rtf": Answer(UNTITLED, media_type="application/rtf")})
    asset = {"type": "site", "url": site.url, "include_documents": True}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("preflight.platform.libreoffice.converter.program_folder", lambda: None)
        first = tenant.scan(asset)
    [listed] = tenant.all(first["links"]["pages"], status="skipped")
    assert (listed["failure"]["code"], tenant.usage()["used"]) == ("unsupported_document", 1)
    second = tenant.scan(asset, options={"compare_to_baseline": first["id"]})
    assert [each["baseline_state"] for each in tenant.findings(second, rule_id="docx.title")] == ["not_compared"]


@pytest.mark.slow
def test_with_a_server_a_url_is_fixed_and_an_old_file_is_listed(service, tenant, web_server, tmp_path):
    site = web_server({"/View/12": Answer(FAULTY, media_type=PDF)})
    (tmp_path / "hours.rtf").write_bytes(UNTITLED)
    (tmp_path / "guide.pdf").write_bytes(FAULTY)
    through = "--server", service.url, "--format", "json"
    given = {"cwd": tmp_path, "api_key": tenant.api_key, "egress_allow": site.host}
    pdf, old = lines(preflight("scan", ".", *through, **given))
    assert (pdf["scan"]["status"], old["scan"]["failure"]["phase"]) == ("completed", "listing")
    [line] = lines(preflight("fix", f"{site.url}/View/12", "--output-dir", "out", *through, **given))
    assert (tmp_path / line["output"]).name == "12.pdf" and (tmp_path / line["output"]).read_bytes().startswith(b"%PDF")
