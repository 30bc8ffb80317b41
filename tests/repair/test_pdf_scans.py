"""Scanned pages, through the command, the sandbox and Tesseract itself."""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pikepdf
import pypdfium2
import pytest
from PIL import Image

from preflight.engines.pdf.reading.document import read_document
from preflight.repair.pdf.ocr import tesseract
from tests.repair.untagged import STORY, Untagged

needs_tesseract = pytest.mark.skipif(not tesseract.is_installed(), reason="Tesseract is not installed")
GERMAN = (
    "Die meisten Arbeiten übernehmen Betriebe aus der Gegend, und die Fähre",
    "fährt während der Bauzeit öfter über den Fluss als früher.",
)


def scan_of(lines, turn=0, language=None, dpi=200):
    page = Untagged()
    page.page.MediaBox = [50, 580, 500, 770]
    page.title("Harbour report" if lines == STORY else "Bericht")
    page.write(*lines)
    page.write(*lines)
    with pypdfium2.PdfDocument(page.save()) as document:
        picture = document[0].render(scale=dpi / 72, rotation=turn).to_pil().convert("L")
    picture.save(data := io.BytesIO(), "PDF", resolution=dpi)
    with pikepdf.open(data) as pdf:
        if language:
            pdf.Root.Lang = language
        pdf.save(saved := io.BytesIO())
    return saved.getvalue()


def fix(tmp_path, data, path=None):
    """The command's report, its notes by code, and each tag of the result with its text."""
    (tmp_path / "scan.pdf").write_bytes(data)
    command = [
        Path(sys.executable).with_name("preflight"),
        "fix",
        "scan.pdf",
        "--output-dir",
        "out",
        "--format",
        "json",
    ]
    environment = os.environ | {"PREFLIGHT_EGRESS_PUBLIC": "false"} | ({"PATH": str(path)} if path else {})
    report = json.loads(subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True).stdout)
    with pikepdf.open(tmp_path / "out/scan.pdf") as pdf:
        structure = read_document(pdf, b"").structure
        tags = [(each.role, structure.text_of(each, 1000)) for each in structure.top[0].children]
    return report, {note["code"]: note["message"] for note in report["notes"]}, tags


@needs_tesseract
def test_a_scan_on_its_side_gets_text_and_tags(tmp_path):
    report, notes, tags = fix(tmp_path, scan_of(STORY, turn=90))
    assert [role for role, _ in tags] == ["H1", "P", "P"]
    assert {(change["rule_id"], change["basis"]) for change in report["changes"]} >= {("pdf.scanned-page", "inferred")}
    assert (
        "harbour board met on Monday"
        in pypdfium2.PdfDocument(tmp_path / "out/scan.pdf")[0].get_textpage().get_text_range()
    )
    assert not [code for code in notes if code.startswith("ocr")]


@needs_tesseract
def test_a_scan_is_read_in_the_language_that_it_turns_out_to_have(tmp_path):
    if "deu" not in tesseract.installed_data():
        pytest.skip("Tesseract's German data is not installed")
    assert fix(tmp_path, scan_of(GERMAN))[2][1] == ("P", " ".join(GERMAN))


@needs_tesseract
def test_a_poor_scan_in_a_language_that_is_not_installed_is_reported(tmp_path):
    if "cym" in tesseract.installed_data():
        pytest.skip("Tesseract's Welsh data is installed")
    _, notes, _ = fix(tmp_path, scan_of(GERMAN, language="cy", dpi=48))
    assert "tesseract-ocr-cym" in notes["ocr_language_missing"]
    assert "page 1" in notes.get("ocr_low_confidence", "") + notes.get("ocr_no_text", "")


def test_without_tesseract_the_rest_is_fixed(tmp_path):
    report, notes, tags = fix(tmp_path, scan_of(STORY), path=tmp_path)
    assert "apt-get install tesseract-ocr" in notes["ocr_unavailable"]
    assert tags == [("Figure", "")] and "alt_text" in [question["kind"] for question in report["questions"]]


def test_a_broken_tesseract_is_not_taken_for_a_blank_page(tmp_path):
    (tmp_path / "tesseract").symlink_to(shutil.which("false"))
    Image.new("L", (200, 200), 255).save(blank := io.BytesIO(), "PDF")
    _, notes, _ = fix(tmp_path, blank.getvalue(), path=tmp_path)
    assert "ended with status 1" in notes["ocr_failed"] and "ocr_no_text" not in notes
