import contextlib
import io
import zipfile

import pikepdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preflight.engines.docx import story
from preflight.engines.docx.engine import scan
from preflight.engines.intake.contract import DOCX, HTML, MAX_BYTES, PDF, ZIP, Intake
from preflight.engines.intake.inspection import inspect
from preflight.engines.ooxml import package
from preflight.platform.failures import ScanFailure
from tests.docx.builder import PROSE, WORD_TYPE, docx, image, parts, zipped
from tests.docx.cases import CASES
from tests.docx.scanning import EVERY_RULE

PAGE = "<!doctype html><html lang=en><title>Café</title><p>Open daily</p></html>"
MAIN, TYPES = "word/document.xml", "[Content_Types].xml"
WINDOWS_PROGRAM = b"MZ\x90\0\x03\0\0\0" + bytes(100)
ENTITIES = '<!DOCTYPE d [<!ENTITY a "aaaaaaaaaa"><!ENTITY b "&a;&a;&a;&a;">]>'


def pdf(pages=1, **options):
    file = io.BytesIO()
    with pikepdf.new() as document:
        for _ in range(pages):
            document.add_blank_page()
        document.save(file, **options)
    return file.getvalue()


def altered(name, change):
    files = parts(PROSE)
    return zipped(files | {name: change(files[name])})


def without(name):
    return zipped({other: content for other, content in parts(PROSE).items() if other != name})


def with_main_type(kind):
    return altered(TYPES, lambda text: text.replace(f"{WORD_TYPE}.document.main+xml", kind))


def refusal(data, declared=None):
    with pytest.raises(ScanFailure) as raised:
        inspect(data, declared)
    assert raised.value.status == "rejected"
    return raised.value


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (pdf(3), Intake(PDF, "pdf", 3, "pdf_parser")),
        (pdf(500), Intake(PDF, "pdf", 500, "pdf_parser")),
        (b"<b>Warning</b>: headers sent\n" + pdf(), Intake(PDF, "pdf", 1, "pdf_parser")),
        (pdf(encryption=pikepdf.Encryption(owner="secret")), Intake(PDF, "pdf", 1, "pdf_parser")),
        (docx(PROSE), Intake(DOCX, "docx", 1, "docx_structural_estimate_v1")),
        (docx(*["Page\f"] * 499, "Last"), Intake(DOCX, "docx", 500, "docx_structural_estimate_v1")),
        (zipped({"index.html": PAGE}), Intake(ZIP, "html", html_files=["index.html"])),
    ],
    ids=["PDF", "500 pages", "junk before a PDF", "owner password", "Word", "500 Word pages", "bundle"],
)
def test_content_decides_the_type(data, expected):
    assert inspect(data, None) == inspect(data, expected.media_type) == expected


HTML_FORMS = {
    **{codec: PAGE.encode(codec) for codec in ("utf-8", "utf-8-sig", "utf-16", "cp1252")},
    "fragment": b"<img src=a.png>",
    "XHTML": b'<?xml version="1.0"?>\r\n<!-- made by hand --><html xmlns="http://www.w3.org/1999/xhtml"/>',
    "long comment": b"<!--" + b"licence " * 10_000 + b"-->" + PAGE.encode(),
    "padded": PAGE.encode() + bytes(512),
    "about PDF": b"<html><pre>%PDF-1.7 1 0 obj endobj</pre></html>",
    "starts like a program": b"MZ motorcycles <p>For sale</p>",
}


@pytest.mark.parametrize("form", HTML_FORMS)
def test_html_is_admitted_as_people_save_it(form):
    assert inspect(HTML_FORMS[form], HTML) == Intake(HTML, "html")


REFUSED = {
    "nothing": (b"", None, "empty_file", "saved or downloaded"),
    "blank": (b" \r\n", HTML, "empty_file", "empty"),
    "PDF as Word": (pdf(), DOCX, "media_type_mismatch", PDF),
    "Word as ZIP": (docx(PROSE), ZIP, "media_type_mismatch", DOCX),
    "ZIP as Word": (zipped({"a.html": PAGE}), DOCX, "media_type_mismatch", ZIP),
    "login page as PDF": (PAGE.encode(), PDF, "media_type_mismatch", HTML),
    "picture as PDF": (image(), PDF, "signature_mismatch", "PNG"),
    "RTF as Word": (b"{\\rtf1 Hello}", DOCX, "signature_mismatch", "RTF"),
    "text as HTML": (b"Just words", HTML, "signature_mismatch", "no HTML"),
    "SVG": (b"<svg><title>Map</title></svg>", None, "unsupported_media_type", "export"),
    "JSON": (b'{"body": "<p>Hello</p>"}', None, "unsupported_media_type", "export"),
    "OpenDocument": (
        zipped({"mimetype": "application/vnd.oasis.opendocument.text"}),
        None,
        "unsupported_media_type",
        "OpenDocument",
    ),
    "Excel": (with_main_type("application/x.spreadsheetml.sheet.main+xml"), DOCX, "media_type_mismatch", "Excel"),
    "Windows program": (WINDOWS_PROGRAM, PDF, "executable_content", "program"),
    "Linux program": (b"\x7fELF" + bytes(60), None, "executable_content", "program"),
    "script": (b"#!/bin/sh\necho '<html>'", HTML, "executable_content", "program"),
    "PDF password": (pdf(encryption=pikepdf.Encryption(user="a", owner="b")), PDF, "password_required", "Save a copy"),
    "macro type": (
        with_main_type("application/vnd.ms-word.document.macroEnabled.main+xml"),
        DOCX,
        "macro_enabled_document",
        "Save As",
    ),
    "macro part": (docx(PROSE, files={"word/vbaProject.bin": b"x"}), DOCX, "macro_enabled_document", "Save As"),
    "broken PDF": (b"%PDF-1.7\nnothing", PDF, "malformed_document", "again"),
    "broken Office file": (bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600), DOCX, "malformed_document", "again"),
    "cut short": (docx(PROSE)[:2000], DOCX, "malformed_document", "Download it again"),
    "no main part": (without(MAIN), DOCX, "malformed_document", "main part"),
    "no content types": (without(TYPES), DOCX, "malformed_document", "content types"),
    "broken XML": (altered(MAIN, lambda text: text[:-9]), DOCX, "malformed_document", "Open and Repair"),
    "two main parts": (docx(PROSE, files={"WORD/document.xml": "<a/>"}), DOCX, "malformed_document", "same name"),
    "entities": (altered(MAIN, lambda text: text.replace("\n", ENTITIES)), DOCX, "xml_bomb", "DTD"),
    "entities in UTF-16": (
        altered(MAIN, lambda text: text.replace("\n", ENTITIES).encode("utf-16")),
        DOCX,
        "xml_bomb",
        "DTD",
    ),
    "deep nesting": (docx("<w:sdt>" * 300 + "</w:sdt>" * 300), DOCX, "xml_bomb", "levels deep"),
    "path out of a Word file": (docx(PROSE, files={"../a": "x"}), DOCX, "unsafe_archive_path", "leads out"),
    "bzip2": (zipped(parts(PROSE), zipfile.ZIP_BZIP2), DOCX, "unsupported_compression", "Deflate"),
    "3,001 PDF pages": (pdf(3001), PDF, "page_limit_exceeded", "3,001 pages"),
    "3,001 Word pages": (docx(*["Page\f"] * 3000, "Last"), DOCX, "page_limit_exceeded", "estimated 3,001"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_each_refusal_has_its_code_and_says_why(name):
    data, declared, code, words = REFUSED[name]
    failure = refusal(data, declared)
    assert failure.code == code
    assert words in failure.message


def test_the_size_limit_is_exact():
    page = PAGE.encode().ljust(MAX_BYTES)
    assert inspect(page, HTML).asset_type == "html"
    assert refusal(page + b" ").code == "asset_too_large"


@pytest.mark.parametrize(
    ("module", "limit", "value", "code"),
    [
        (package, "MAX_XML_BYTES", 50_000, "xml_bomb"),
        (package, "MAX_XML_NODES", 10_000, "xml_bomb"),
        (story, "MAX_PARAGRAPHS", 1000, "page_limit_exceeded"),
    ],
)
def test_markup_is_bounded(monkeypatch, module, limit, value, code):
    monkeypatch.setattr(module, limit, value)
    assert inspect(docx(PROSE), DOCX).page_count == 1
    assert refusal(docx("<w:p/>" * 12_000)).code == code


@settings(max_examples=150)
@given(st.sampled_from([docx(PROSE), zipped({"a/index.html": PAGE, "b.css": "p{}"})]), st.data())
def test_damaged_bytes_are_admitted_or_refused_and_never_crash(data, draws):
    damaged = bytearray(data)
    # The directory at the end says the most about the rest.
    for position in draws.draw(st.lists(st.integers(-min(len(data), 900), -1), min_size=1, max_size=4)):
        damaged[position] = draws.draw(st.integers(0, 255))
    with contextlib.suppress(ScanFailure):
        assert inspect(bytes(damaged), None).asset_type in ("docx", "html")


@settings(max_examples=150)
@given(st.sampled_from(CASES), st.sampled_from(["", "-1", "0", "9" * 30, "1e9", "NaN", "٣", "12.5%"]), st.data())
def test_odd_attribute_values_stop_no_rule(case, value, draws):
    files = parts(*case.blocks, **case.options)
    name = draws.draw(st.sampled_from([MAIN, "word/styles.xml"]))
    pieces = files[name].split('"')
    values = [i for i in range(1, len(pieces), 2) if "xmlns" not in pieces[i - 1] and i > 5]
    for index in draws.draw(st.lists(st.sampled_from(values), min_size=3, max_size=30)):
        pieces[index] = value
    result = scan(zipped(files | {name: '"'.join(pieces)}), EVERY_RULE)
    assert "error" not in {check.status for check in result.checks.values()}
