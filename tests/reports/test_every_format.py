"""What must hold in all formats alike."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import jsonschema
import openpyxl
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from preflight.assessment.records import AppliedSuppression, BaselineChanges
from preflight.engines.contract import Limitation
from preflight.reports import formats
from preflight.reports.formats import COMBINED, formats_of
from preflight.reports.json_report import read_json
from preflight.reports.mapping_workbook import mapping_workbook
from preflight.reports.model import DISCLAIMER
from preflight.standards.profiles import all_profiles
from tests.conftest import ROOT, unavailable
from tests.reports.reading import page, records, sheets, text_of
from tests.reports.samples import SECTION_508, digests, example, incomplete, refused, rendered, site, with_findings

MARKUP = '=1+1</script><img src=x onerror="alert(1)">]]>{{7*7}} _x000A_ &amp;'
UNRULY = MARKUP + "\x00\x1b[31m\u202e\ud800\uffff" + "😀long" * 20_000


def saying(text):
    """A report with `text` wherever a user can put some."""
    report = with_findings(3, text, limitations=[Limitation("blocked", text)])
    report.scan.metadata, report.scan.name = {text: text}, text
    report.scan.baseline = BaselineChanges("scn_before", 1, 2, 3, 0)
    for finding in report.findings:
        places = ("selector", "frame", "snippet", "file", "heading", "name", "excerpt")
        finding.location.update(dict.fromkeys(places, text))
        finding.message, finding.baseline_state = text, "new"
    report.findings[-1].suppression = AppliedSuppression("sup_1", text, None)
    return report


CASES = {
    "pdf": lambda: [example("faulty.pdf")],
    "clean": lambda: [with_findings(0)],
    "refused": lambda: [refused()],
    "site": lambda: [site(12)],
    "unruly": lambda: [saying(UNRULY)],
    "combined": lambda: [with_findings(0), example("faulty.docx"), refused(), incomplete(), site(2), saying(UNRULY)],
}


def test_a_scan_seals_the_formats_that_fit_it():
    common = ["json", "html", "xlsx", "sarif", "junit", "markdown", "csv"]
    assert formats_of(["wcag-2.2-aa@1.0.0"], site=False) == common
    assert formats_of(SECTION_508.profile_ids, site=True) == [*common, "acr", "openacr", "data"]


@pytest.mark.parametrize(("name", "count"), [("json", 2), ("html", 0)])
def test_a_combined_report_needs_targets_and_a_format_that_has_one(name, count):
    with pytest.raises(ValueError, match="combined report needs"):
        formats.write_combined(name, [refused()] * count, io.BytesIO())


def test_another_process_at_another_time_and_place_writes_the_same_bytes():
    reports = [example("faulty.pdf"), site(3), refused()]
    lines = [rendered("json", report) for report in reports]
    script = "import sys; from tests.reports.samples import digests; print(*digests(sys.stdin.buffer))"
    environment = os.environ | {"PYTHONHASHSEED": "2", "TZ": "NZST-12"}
    theirs = subprocess.check_output([sys.executable, "-c", script], input=b"".join(lines), env=environment, cwd=ROOT)
    assert len(ours := digests(lines)) == 26
    assert ours == theirs.decode().split()
    assert rendered("html", read_json(lines[0])) == rendered("html", reports[0])


@pytest.mark.parametrize("name", COMBINED)
def test_a_refused_target_is_no_pass(name):
    text = text_of(name, rendered(name, refused()))
    assert "Nothing was checked. The file needs a password." in text
    assert "No failures detected" not in text
    # A CSV file holds rows and nothing else.
    assert DISCLAIMER in text or name == "csv"


@pytest.mark.parametrize("name", COMBINED)
def test_an_incomplete_scan_without_findings_is_no_pass(name):
    text = text_of(name, rendered(name, incomplete()))
    assert "could not be checked" in text
    assert "Page 7 could not be read." in text
    assert "found nothing to fix" not in text


@pytest.mark.parametrize("name", COMBINED)
def test_a_refused_target_among_clean_ones_is_no_pass(name):
    text = text_of(name, rendered(name, with_findings(0), refused(), with_findings(0, "other.html")))
    assert "1 target was not scanned" in text or "Nothing was checked" in text


@pytest.mark.parametrize("name", COMBINED)
@pytest.mark.parametrize("others", [[], [refused()]], ids=["single", "combined"])
def test_users_text_stays_text(name, others):
    data = rendered(name, saying(UNRULY), *others)
    text = text_of(name, data).replace("_x005F", "")
    assert MARKUP in text
    assert not re.search("[\x00\x1b\u202e\uffff]", text)
    assert "😀long" * 4000 not in text
    if name == "html":
        assert not page(data).xpath("//img | //@onerror")
    if name in ("xlsx", "acr"):
        cells = [cell for sheet in openpyxl.load_workbook(io.BytesIO(data)) for row in sheet for cell in row]
        like_formulas = [cell for cell in cells if str(cell.value).startswith("=")]
        assert like_formulas
        assert all(cell.data_type == "s" and cell.quotePrefix for cell in like_formulas)


@settings(max_examples=4)
@given(st.text(st.characters(exclude_categories=()), min_size=1))
def test_any_text_leaves_every_format_readable(text):
    for name in COMBINED:
        # A CSV holds rows and nothing else.
        assert ("fingerprint" if name == "csv" else DISCLAIMER) in text_of(name, rendered(name, saying(text)))


@pytest.mark.parametrize("case", CASES)
def test_sarif_and_openacr_fit_their_schemas(case, corpora):
    schemas, reports = corpora.parent / "schemas", CASES[case]()
    sarif = json.loads((schemas / "sarif/sarif-schema-2.1.0.json").read_text())
    jsonschema.Draft4Validator(sarif, format_checker=jsonschema.FormatChecker()).validate(
        json.loads(rendered("sarif", *reports))
    )
    draft = yaml.safe_load(rendered("openacr", *reports))
    jsonschema.Draft7Validator(json.loads((schemas / "openacr/openacr-0.1.0.json").read_text())).validate(draft)
    catalog = yaml.load((schemas / f"openacr/{draft['catalog']}.yaml").read_text(), yaml.CSafeLoader)
    for chapter in catalog["chapters"]:
        for ours, theirs in zip(draft["chapters"][chapter["id"]]["criteria"], chapter["criteria"], strict=True):
            assert ours["num"] == theirs["id"]
            assert {component["name"] for component in ours["components"]} <= set(theirs["components"])


@pytest.mark.parametrize("every", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["unruly", "every case"])
def test_libreoffice_reads_every_workbook_as_it_was_written(tmp_path, every):
    if not (office := shutil.which("soffice")):
        unavailable("LibreOffice is not installed.")
    books = {case: rendered("xlsx", *reports()) for case, reports in CASES.items() if every or case == "unruly"}
    books |= {"acr": rendered("acr", saying(UNRULY)), "mapping": mapping_workbook(all_profiles()[0])}
    for name, data in books.items():
        (tmp_path / f"{name}.xlsx").write_bytes(data)
    options = [f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless", "--convert-to", "xlsx"]
    subprocess.run([office, *options, "--outdir", tmp_path / "saved", *tmp_path.glob("*.xlsx")], check=True)
    for name, data in books.items():
        assert _cells((tmp_path / f"saved/{name}.xlsx").read_bytes()) == _cells(data), name


def _cells(data):
    return {
        title: [
            re.sub("_?x005F_?", "_", str(cell)).replace("__", "_") for row in rows for cell in row if cell is not None
        ]
        for title, rows in sheets(data).items()
    }


@pytest.mark.parametrize("name", ["html", "xlsx", "sarif", "junit"])
@pytest.mark.parametrize("make", [lambda: with_findings(9), lambda: site(2)], ids=["single", "site"])
def test_a_scan_without_a_repair_plan_still_shows_its_faults(name, make):
    report = replace(make(), repair_plan=None)
    for finding in report.findings:
        finding.repair = None
    for others in ([], [with_findings(0)]):
        text = text_of(name, rendered(name, report, *others))
        assert "fault number 0" in text
        assert "How to fix" not in text


@pytest.mark.parametrize("profile", all_profiles()[::4], ids=lambda profile: profile.id)
def test_a_mapping_workbook_holds_the_whole_mapping(profile):
    data, mapping = mapping_workbook(profile), profile.mapping()
    book = sheets(data)
    assert list(book) == ["Read me", "Policy coverage", "Sources"]
    assert [(row["Requirement"], row["Automation"]) for row in records(book["Policy coverage"])] == [
        (item["id"], item["automation"]) for item in mapping["requirements"]
    ]
    assert [row["Address"] for row in records(book["Sources"])] == [each["url"] for each in mapping["sources"]]
    assert profile.sha256 in text_of("xlsx", data)
    assert mapping_workbook.__wrapped__(profile) == data
