"""A site's reports: bounded, plain about it, and sparing with its streams."""

import io
import json
import zipfile

import pytest

from preflight.platform import serial
from preflight.reports import html_report, junit_report, sarif_report, xlsx_report
from preflight.reports.formats import COMBINED
from tests.reports.reading import page, records, sheets, text_of
from tests.reports.samples import SITE, rendered, site

BOUNDED = {"html": html_report, "xlsx": xlsx_report, "sarif": sarif_report, "junit": junit_report}


@pytest.mark.parametrize("name", COMBINED)
def test_no_report_reads_any_stream_twice(name):
    report = site(5)
    rendered(name, report)
    assert max(report.findings.passes, report.pages.passes, report.issue_groups.passes) <= 1


@pytest.mark.parametrize("name", BOUNDED)
def test_a_report_stops_at_its_bound_and_says_what_it_left_out(name, monkeypatch):
    report = site(20)
    assert "Only the first" not in text_of(name, rendered(name, report))
    monkeypatch.setattr(BOUNDED[name], "MAX_GROUPS", 12)
    report.issue_groups.read = 0
    text = text_of(name, rendered(name, report))
    left_out = sum(group.finding_count for group in report.issue_groups.items[12:])
    assert report.issue_groups.read == 12 or name == "html"
    assert f"Only the first 12 issue groups are listed. The others hold {left_out} issues" in text


@pytest.mark.parametrize("name", ["html", "xlsx"])
def test_a_report_names_the_ten_fixes_and_what_was_not_scanned(name):
    report = site(20)
    text = text_of(name, rendered(name, report))
    removed = sum(group.finding_count for group in report.issue_groups.items[:10])
    assert f"These 10 fixes remove {removed} of the 100 failures found ({removed}%)." in text
    for expected in ("The server answered 500.", f"{SITE}/links-to-broken", f"{SITE}/links-to-budget.pdf"):
        assert expected in text


def test_the_workbook_has_every_page_and_no_figures_for_those_not_scanned():
    book = sheets(rendered("xlsx", site(4)))
    assert list(book)[:4] == ["Summary", "Pages", "Issue groups", "Findings"]
    pages = records(book["Pages"])
    assert len(pages) == 6
    assert [(row["Result"], row["Risk"], row["Major"]) for row in pages[4:]] == [("Not scanned", None, None)] * 2


def test_the_riskiest_pages_are_listed_wherever_they_come(monkeypatch):
    monkeypatch.setattr(html_report, "MAX_LISTED_PAGES", 2)
    report = site(6)
    report.pages.items[4].risk_score, report.pages.items[2].risk_score = 99, 98
    section = page(rendered("html", report)).get_element_by_id("pages")
    assert section.xpath(".//div[@class='fix']//a/@href") == [f"{SITE}/news/4", f"{SITE}/news/2"]
    assert "the first 2 of 6" in section.text_content()


def test_only_a_web_address_becomes_a_link():
    report = site(1)
    report.pages.items[-1].linked_from = ["javascript:alert(1)"]
    document = page(rendered("html", report))
    assert "javascript:alert(1)" in document.text_content()
    assert all(href.startswith(("#", SITE)) for href in document.xpath("//a/@href"))


def test_the_data_zip_is_complete():
    report = site(40)
    archive = zipfile.ZipFile(io.BytesIO(rendered("data", report)))
    for name, stream in {
        "pages": report.pages,
        "findings": report.findings,
        "issue-groups": report.issue_groups,
    }.items():
        assert archive.read(f"{name}.ndjson").splitlines() == [serial.encode(each) for each in stream.items]
        assert stream.passes == 1
    assert json.loads(archive.read("scan.json"))["scan"]["result"] == "incomplete"
    assert {member.date_time[0] for member in archive.infolist()} == {1980}
