"""What the workbook, SARIF and JUnit say of one target and of several."""

import csv
import io
import json
from dataclasses import replace

import openpyxl
import pytest
from lxml import etree

from preflight.assessment.records import AppliedSuppression
from preflight.engines.contract import Check
from preflight.reports import sarif_report, xlsx_report
from tests.reports.reading import page, records, sheets, text_of
from tests.reports.samples import example, incomplete, observed, refused, rendered, report_of, site, with_findings


def sarif_run(*reports):
    (run,) = json.loads(rendered("sarif", *reports))["runs"]
    return run


def junit_marks(*reports):
    root = etree.fromstring(rendered("junit", *reports))
    for element in (root, *root):
        counted = [len(element.findall(f".//{tag}")) for tag in ("testcase", "failure", "error", "skipped")]
        assert [int(element.get(name)) for name in ("tests", "failures", "errors", "skipped")] == counted
    return {
        (case.get("classname"), case.get("name")): "".join(each.tag for each in case) for case in root.iter("testcase")
    }


def test_the_workbook_lists_every_finding_and_requirement_under_frozen_filtered_headers():
    report = example("faulty.pdf")
    data = rendered("xlsx", report)
    book = sheets(data)
    assert {row["Fingerprint"] for row in records(book["Findings"])} == {each.fingerprint for each in report.findings}
    assert [row["Rule"] for row in records(book["Repair plan"])] == [each.rule_id for each in report.repair_plan]
    assert [row["Requirement"] for row in records(book["Coverage"])] == [
        each.requirement_id for each in report.coverage.items
    ]
    for sheet in openpyxl.load_workbook(io.BytesIO(data)).worksheets[1:]:
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", sheet.dimensions)


def test_a_workbook_that_is_cut_keeps_some_of_each_fault_and_says_so(monkeypatch):
    monkeypatch.setattr(xlsx_report, "MAX_FINDINGS", 16)
    data = rendered("xlsx", with_findings(100))
    assert len({row["Rule"] for row in records(sheets(data)["Findings"])}) == 8
    assert "lists 16 of 100 issues" in text_of("xlsx", data)


def test_targets_are_ranked_and_the_unchecked_come_before_the_clean():
    reports = [with_findings(0, "clean"), incomplete("torn"), with_findings(1, "poor"), refused("locked")]
    reports.append(with_findings(40, "bad"))
    order = ["bad", "poor", "locked", "torn", "clean"]
    rows = records(sheets(rendered("xlsx", *reports))["Targets"])
    assert [row["Target"] for row in rows] == order
    assert [row["Risk"] for row in rows[2:]] == [None, None, 0]
    assert page(rendered("html", *reports)).xpath("//*[@id='targets']//h3//text()") == order
    assert etree.fromstring(rendered("junit", *reports)).xpath("testsuite/@name") == order


def test_a_combined_plan_adds_up_each_fault_over_the_targets():
    book = sheets(rendered("xlsx", with_findings(3, "a", kinds=1), with_findings(10, "b", kinds=1), refused()))
    (row,) = records(book["Repair plan"])
    assert (row["Failures"], row["Needs review"], row["Targets"]) == (11, 2, 2)


def test_sarif_gives_file_line_and_standing_of_each_finding():
    report = with_findings(5, "my site/a#1.html", kinds=1)
    for finding in report.findings:
        finding.location["file"] = report.target
    report.findings[0].baseline_state = "recurring"
    report.findings[1].suppression = AppliedSuppression("sup_1", "Replaced in May.", None)
    run = sarif_run(report)
    first, second, *_, last = run["results"]
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20site/a%231.html"},
        "region": {"startLine": 1, "snippet": {"text": '<p id="n0">'}},
    }
    assert first["baselineState"] == "unchanged"
    assert first["partialFingerprints"]["preflight/v1"] == report.findings[0].fingerprint
    assert second["partialFingerprints"]["preflight/v1"] == report.findings[2].fingerprint
    assert (first["kind"], last["kind"], last["level"]) == ("fail", "review", "none")
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [first["ruleId"]]
    assert run["invocations"][0]["executionSuccessful"]


@pytest.mark.parametrize(
    ("target", "uri"),
    [
        ("/srv/ä b.pdf", "file:///srv/%C3%A4%20b.pdf"),
        ("a:b.pdf", "a%3Ab.pdf"),
        ("http://[::1]:80/a b?q=[1]#/cart", "%3A%3A1/a%20b%3Fq%3D%5B1%5D%23/cart"),
    ],
)
def test_sarif_makes_a_uri_of_any_target(target, uri):
    (result,) = sarif_run(refused(target))["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == uri


@pytest.mark.parametrize("report", [refused("x"), incomplete("x")], ids=["refused", "incomplete"])
def test_what_was_not_checked_is_an_error_to_machines_even_without_a_gate(report):
    report = replace(report, scan=replace(report.scan, quality_gate=None))
    for others in ([], [with_findings(0)]):
        run = sarif_run(report, *others)
        assert [result["level"] for result in run["results"]] == ["error"]
        assert not run["invocations"][0]["executionSuccessful"]
        assert junit_marks(report, *others)["x", "The scan is complete"] == "error"


def test_junit_passes_only_rules_that_ran_and_found_nothing():
    result = observed(5)
    failing, review = result.observations[0].rule_id, result.observations[4].rule_id
    *_, passing, skipped, broken = result.checks
    result.checks |= {skipped: Check("skipped", "Too deep."), broken: Check("error", "It threw.")}
    marks = junit_marks(report_of("x", "html", result))
    expected = ["failure", "skipped", "", "skipped", "error", "failure"]
    assert [marks["x", name] for name in (failing, review, passing, skipped, broken, "Quality gate")] == expected


@pytest.mark.parametrize("name", ["html", "xlsx", "sarif"])
def test_a_report_says_which_rules_did_not_run_and_which_took_a_sample(name):
    result = observed(0)
    *_, sampled, skipped = result.checks
    result.checks |= {sampled: Check("ran", "It tried 40 of 90 controls."), skipped: Check("skipped", "Too deep.")}
    text = text_of(name, rendered(name, report_of("x", "html", result)))
    for expected in ("It tried 40 of 90 controls.", "Did not run. Too deep.", sampled, skipped):
        assert expected in text


def test_sarif_keeps_to_what_github_takes(monkeypatch):
    monkeypatch.setattr(sarif_report, "MAX_RESULTS", 12)
    run = sarif_run(site(4), with_findings(5, "a.html"), with_findings(5, "b.html"))
    places = [each["physicalLocation"] for result in run["results"] for each in result["locations"]]
    assert all(":" not in each["artifactLocation"]["uri"] and each["region"]["startLine"] for each in places)
    assert len({result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]}) == 12
    assert "none" not in {result["level"] for result in run["results"]}
    assert "least severe results are left out" in str(run["invocations"])


def test_markdown_fits_a_comment_and_csv_holds_every_finding_as_text():
    report = with_findings(3000)
    report.findings[0].message = "=cmd() | <img src=x> @everyone [a](https://example.org)"
    markdown = rendered("markdown", report)
    assert len(markdown) < 65_536 and report.findings[0].message in text_of("markdown", markdown)
    assert b"@everyone" not in markdown
    rows = list(csv.DictReader(io.StringIO(rendered("csv", report, refused()).decode("utf-8-sig"))))
    assert (len(rows), rows[0]["message"][:2], rows[-1]["outcome"]) == (3001, "'=", "not_scanned")
