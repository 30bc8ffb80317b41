"""The package as a user installs it, away from the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pypdfium2
import pytest

from tests.conftest import ROOT
from tests.harness.processes import environment
from tests.harness.web import WebServer, page
from tests.office import sheets, slides

UV = Path(sys.executable).with_name("uv")


@pytest.mark.timeout(900)
def test_a_built_wheel_scans_and_fixes_every_kind(examples, tmp_path):
    def run(*command, check=True, **settings):
        # The new environment has no bytecode, so each process would compile it all again.
        cached = environment(PYTHONDONTWRITEBYTECODE="", **settings)
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=cached)
        assert not (check and done.returncode), done.stderr
        return done

    # By way of the source distribution, which must hold all that the build needs.
    run(UV, "build", "--quiet", "--python", sys.executable, "--out-dir", tmp_path, ROOT)
    run(UV, "venv", "--quiet", "--python", sys.executable, "env")
    run(
        UV,
        "pip",
        "install",
        "--quiet",
        "--python",
        "env",
        "--constraint",
        ROOT / "requirements.lock",
        *tmp_path.glob("*.whl"),
    )
    files = [shutil.copy(each, tmp_path) for each in sorted(examples.glob("faulty.*"))]
    (tmp_path / "deck.pptx").write_bytes(slides.deck(slides.slide(slides.title(), slides.picture())))
    (tmp_path / "book.xlsx").write_bytes(sheets.workbook(sheets.table(header_row=False), title=""))
    files += ["deck.pptx", "book.xlsx", shutil.copy(examples / "town/documents/fees.pdf", tmp_path)]
    with WebServer({"/": page('<img src="a.png" width="90" height="90">')}) as server:
        scan = ["env/bin/preflight", "scan", *files, server.url, "--depth", "standard"]
        done = run(*scan, "--format", "json", check=False, egress_allow=server.host)
    scans = [json.loads(line)["scan"] for line in done.stdout.splitlines()]
    assert [(each["asset"]["type"], each["result"]) for each in scans] == [
        (kind, "detected_failures") for kind in ("docx", "html", "pdf", "pptx", "xlsx", "pdf", "url")
    ]
    documents = [each for each in files if not each.endswith(".html")]
    fix = ["env/bin/preflight", "fix", *documents, "--output-dir", "fixed", "--format", "json"]
    run(*fix, "--questions", "questions.xlsx", check=False)
    book = openpyxl.load_workbook(tmp_path / "questions.xlsx")
    for sheet in book:
        headings, *rows = sheet.rows
        names = [cell.value for cell in headings]
        for row in rows if "answer" in names else ():
            if row[names.index("kind")].value in ("alt_text", "title"):
                row[names.index("answer")].value = "Walks by the river"
    book.save(tmp_path / "questions.xlsx")
    done = run(*fix, "--answers", "questions.xlsx", check=False)
    assert [json.loads(line)["status"] for line in done.stdout.splitlines()] == ["fixed"] * 5, done.stderr
    with pypdfium2.PdfDocument(tmp_path / "fixed/fees.pdf") as scanned:
        assert "$180.00" in scanned[0].get_textpage().get_text_bounded()
    assert "<html" in run("env/bin/preflight", "scan", files[0], "--format", "html", "--block-on", "none").stdout
    assert json.loads(run("env/bin/preflight", "admin", "migrate").stdout)["schema"]
