"""The ACR workbook and the OpenACR draft."""

import csv
from dataclasses import replace

import yaml

from preflight.reports.model import FindingDecision, RequirementVerdict, Review
from tests.reports.reading import records, sheets
from tests.reports.samples import NOW, SECTION_508, example, incomplete, refused, rendered, with_findings

PROFILE = SECTION_508.profile_ids[0]


def criteria(*reports):
    return {row["Criterion"]: row for row in records(sheets(rendered("acr", *reports))["Criteria"])}


def components(*reports):
    chapters = yaml.safe_load(rendered("openacr", *reports))["chapters"].values()
    return {
        (row["num"], each["name"]): each for part in chapters for row in part["criteria"] for each in row["components"]
    }


def review(reviewer, verdicts=(), decisions=()):
    return Review("rev_1", "scn_sample", "key_1", reviewer, NOW, list(verdicts), list(decisions))


def test_every_row_is_there_and_no_level_is_set(corpora):
    report = example("faulty.pdf", PROFILE)
    rows = criteria(report)
    with (corpora.parent / "standards/section508.csv").open() as table:
        assert list(rows) == [row["id"] for row in csv.DictReader(table)]
    assert {row["Conformance level"] for row in rows.values()} == {None}
    assert not any("adherence" in each for each in components(report).values())
    assert (rows["1.1.1"]["Scan status"], rows["2.4.1"]["Scan status"]) == ("Failed", "Not tested")
    assert rows["2.4.1"]["Required by Section 508"] == "For web content only"


def test_the_later_review_sets_the_level_and_notes():
    first = [RequirementVerdict(PROFILE, "1.1.1", "supports", "Old."), RequirementVerdict(PROFILE, "1.2.1", "supports")]
    second = [
        RequirementVerdict(PROFILE, "1.1.1", "partially_supports", "One chart lacks a description."),
        RequirementVerdict("pdfua-2@1.0.0", "1.2.1", "does_not_support"),
    ]
    report = replace(example("faulty.pdf", PROFILE), reviews=[review("First", first), review("Second", second)])
    rows = criteria(report)
    assert [rows[each]["Conformance level"] for each in ("1.1.1", "1.2.1", "1.2.2")] == [
        "Partially Supports",
        "Supports",
        None,
    ]
    assert rows["1.1.1"]["Remarks and explanations"] == "One chart lacks a description."
    assert rows["1.1.1"]["Reviewed by"].startswith("Second, ")
    assert components(report)["1.1.1", "electronic-docs"]["adherence"] == {
        "level": "partially-supports",
        "notes": "One chart lacks a description.",
    }


def test_the_later_decision_on_a_finding_is_counted():
    report = with_findings(5)
    finding = report.findings[-1]
    report.reviews = [
        review(None, decisions=[FindingDecision(finding.id, finding.fingerprint, decision)])
        for decision in ("dismiss", "confirm")
    ]
    assert "confirmed 1 and dismissed 0" in criteria(report)[finding.requirements[0].id]["Scan evidence"]


def test_each_row_of_an_incomplete_scan_says_so():
    assert criteria(with_findings(0))["1.1.1"]["Scan status"] == "No failures detected"
    for reports in ([incomplete()], [with_findings(0), refused()]):
        assert criteria(*reports)["1.1.1"]["Scan status"] == "No failures detected in what was checked"
        assert "in what was checked" in components(*reports)["1.1.1", "web"]["x-scan-evidence"]


def test_pages_and_documents_are_separate_components():
    found = components(with_findings(0), example("faulty.pdf", PROFILE))
    assert found["1.1.1", "web"]["x-scan-evidence"].startswith("No failures detected")
    assert found["1.1.1", "electronic-docs"]["x-scan-evidence"].startswith("Failed")
