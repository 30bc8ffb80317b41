"""The HTML report in a real browser."""

import shutil
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pypdfium2
import pytest
from playwright.sync_api import expect, sync_playwright

from preflight.assessment.records import AppliedSuppression, BaselineChanges
from preflight.engines.web.engine import WebEngine
from preflight.pipeline.examined import Examined
from preflight.pipeline.judging import judge
from preflight.platform.egress.policy import EgressPolicy
from preflight.reports import html_report
from preflight.reports.formats import HTML_POLICY
from preflight.standards.legal import Indication, LegalAssessment
from tests.reports.reading import page
from tests.reports.samples import NOW, WCAG, example, incomplete, refused, rendered, site, with_findings

DARK = b"@media screen and (prefers-color-scheme: dark)"


def with_everything():
    report = example("faulty.pdf")
    first, second, *others = report.findings
    suppression = AppliedSuppression("sup_1", "Replaced in May.", NOW)
    indication = Indication("archived", "It may be exempt.", "Article 1(4)", {"archived": True}, "2019-09-23")
    return replace(
        report,
        scan=replace(report.scan, baseline=BaselineChanges("scn_before", 1, 6, 3, 0), metadata={"commit": "9f2c"}),
        findings=[replace(first, baseline_state="new"), *others, replace(second, suppression=suppression)],
        legal=[LegalAssessment("eu-wad@1.0.0", "declared", (indication,))],
    )


KINDS = {
    "document": lambda: [with_everything()],
    "site": lambda: [site(5)],
    "combined": lambda: [with_findings(0), with_findings(5, "b.html"), refused(), incomplete()],
}


@pytest.fixture(scope="module")
def engine():
    engine = WebEngine()
    yield engine
    engine.close()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))


@pytest.fixture
def show(browser):
    """Opens a report as the service serves it. Any complaint of the browser's, or any other request, fails."""
    served, complaints = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Security-Policy", HTML_POLICY)
            self.end_headers()
            self.wfile.write(served.pop())

    def show(*reports, **options):
        served.append(rendered("html", *reports))
        tab = browser.new_page(**options)
        for event in ("console", "pageerror", "requestfailed"):
            tab.on(event, lambda complaint: complaints.append(str(complaint)))
        tab.goto(f"http://127.0.0.1:{server.server_port}/")
        return tab

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield show
        for context in browser.contexts:
            context.close()
        server.shutdown()
    assert not complaints


def restyled(data, scheme):
    """The engine has no setting for the colour scheme, so the dark rules are made to hold always."""
    assert DARK in data
    if scheme == "light":
        return data
    return data.replace(DARK, b"@media screen").replace(b'http-equiv="Content-Security-Policy"', b'name="unused"')


@pytest.mark.parametrize(
    ("kind", "viewport", "scheme"),
    [
        ("document", "desktop", "light"),
        pytest.param("document", "mobile", "dark", marks=pytest.mark.slow),
        ("site", "desktop", "dark"),
        ("combined", "mobile", "light"),
    ],
)
def test_the_report_meets_our_own_checks_with_all_of_it_unfolded(engine, tmp_path, kind, viewport, scheme):
    data = restyled(rendered("html", *KINDS[kind]()), scheme).replace(b"<details", b"<details open")
    (tmp_path / "report.html").write_bytes(data.replace(b" open>", b">"))
    with engine.session(EgressPolicy(public=False), viewport=viewport) as session:
        result = session.scan_url(session.serve(tmp_path, "report.html"), WCAG.request("html"))
    assessment = judge(Examined("html", {"": result}), WCAG)
    assert [(each.rule_id, each.message, each.location) for each in assessment.findings if each.counts_as_failure] == []
    assert assessment.verdict.result != "incomplete"


def test_filters_reach_findings_that_are_not_yet_shown(show):
    tab = show(with_findings(400, kinds=2))
    shown = tab.locator(".findings > li:visible")
    expect(shown).to_have_count(10)
    tab.get_by_label("Search").fill("NUMBER 399.")
    expect(shown).to_have_count(1)
    expect(tab.get_by_role("status")).to_have_text("1 of 400 issues match.")
    tab.get_by_label("Search").fill("")
    tab.get_by_label("Outcome").select_option("Needs review")
    expect(tab.get_by_role("status")).to_have_text("80 of 400 issues match.")
    tab.get_by_role("button", name="Show 30 more").first.click()
    expect(shown).to_have_count(50)
    expect(shown.nth(10)).to_be_focused()


def test_the_plan_leads_to_the_findings_even_past_a_filter(show):
    tab = show(with_findings(80))
    tab.get_by_label("Search").fill("nothing is called this")
    tab.locator("#plan a").last.click()
    expect(tab.locator("details:target .findings > li").first).to_be_visible()


def test_targets_are_found_by_name_and_by_result(show):
    tab = show(refused(), *(with_findings(2, f"file-{number}.html") for number in range(30)))
    shown = tab.locator("#targets h3:visible")
    expect(shown).to_have_count(25)
    tab.get_by_label("Result").select_option("Not scanned")
    expect(shown).to_have_text(["locked.pdf"])


def test_the_last_of_many_targets_can_be_searched_and_read(show):
    worse = [with_findings(5, "worse.html")] * html_report.LIVE_TARGETS
    last = with_findings(4, "last.html", kinds=1)
    last.findings[0].message = "Only here."
    tab = show(last, *worse)
    tab.locator("input").fill("only here")
    tab.locator("#targets h3:visible").click()
    expect(tab.locator(".findings > li:visible")).to_have_count(3)
    tab.locator("#targets button:visible").click()
    expect(tab.locator(".findings > li:visible")).to_have_count(4)


def test_all_findings_can_be_read_without_the_script(show):
    tab = show(with_findings(25, kinds=1), java_script_enabled=False)
    assert tab.locator(".findings > li:visible").count() == 25
    assert not tab.get_by_label("Search").is_visible()


def test_print_unfolds_the_report_and_leaves_nothing_out(show):
    printed = pypdfium2.PdfDocument(show(with_findings(40, kinds=2)).pdf())
    text = " ".join(sheet.get_textpage().get_text_range() for sheet in printed)
    assert "fault number 1." in text
    assert ("fault number 39." in text, "Showing" in text) == (True, False)
    assert "Non-text Content" in text


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_scrolls_sideways_on_a_small_phone(show, kind):
    reports = [replace(each, target="x" * 300) for each in KINDS[kind]()]
    tab = show(*reports, viewport={"width": 320, "height": 600})
    tab.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert tab.evaluate("document.documentElement.scrollWidth") == 320


def test_each_fault_of_a_pdf_is_marked_on_a_drawing_with_no_picture_unless_the_scan_took_one():
    report = example("faulty.pdf")
    document = page(rendered("html", report))
    placed = [each for each in report.findings if "bbox" in each.location]
    assert len(document.find_class("mark")) == len(placed) > 0
    assert set(document.xpath("//use/@href")) == {f"#{name}" for name in document.xpath("//defs/g/@id")}
    assert not document.xpath("//image")
    assert page(rendered("html", example("faulty.pdf", pictures=True))).xpath("//image")


def test_the_report_shows_baseline_suppressions_law_and_metadata():
    text = page(rendered("html", with_everything())).text_content()
    for expected in ("1 new, 6 recurring, 3 resolved", "Replaced in May.", "Article 1(4)", "archived: True", "9f2c"):
        assert expected in text


@pytest.mark.parametrize("others", [[], [refused()]], ids=["single", "combined"])
def test_a_report_that_is_cut_keeps_every_count_and_says_so(monkeypatch, others):
    monkeypatch.setattr(html_report, "MAX_FINDINGS", 10)
    document = page(rendered("html", with_findings(40, kinds=2), *others))
    assert [len(each) for each in document.find_class("findings")] == [5, 5]
    assert document.text_content().count("This list leaves out 15 more issues.") == 2


def test_code_in_a_message_is_marked_and_stays_text():
    report = with_findings(1)
    report.findings[0].message = 'Write `<html lang="en">` & <b>save</b>.'
    (message,) = page(rendered("html", report)).xpath("//p[code='<html lang=\"en\">']")
    assert message.text_content() == 'Write <html lang="en"> & <b>save</b>.'


def test_a_folders_search_finds_a_fault_only_where_it_is_and_links_lead_both_ways(show):
    tab = show(example("faulty.pdf"), example("faulty.docx"), *[with_findings(5, "worse.html")] * 30)
    shown = tab.locator("#targets h3:visible")
    for words, name in (("pdf.figure-alt", "faulty.pdf"), ("Document does not state its language", "faulty.docx")):
        tab.get_by_label("Search").fill(words)
        expect(shown.filter(has_text=name)).to_have_count(1)
        expect(shown.filter(has_text="worse")).to_have_count(0)
    tab.get_by_label("Search").fill("2.4.2")
    expect(shown.filter(has_text="faulty")).to_have_count(2)
    tab.get_by_label("Search").fill("worse")
    tab.evaluate("location.hash = 'fix-docx.image-alt'")
    fix = tab.locator("[id='fix-docx.image-alt']")
    fix.get_by_text("Where it occurs").click()
    fix.get_by_role("link", name="faulty.docx").click()
    tab.locator("li:target").get_by_role("link", name="How to fix it").first.click()
    expect(tab.locator("li:target .fix")).to_be_visible()


def test_a_sites_search_reaches_its_worst_issues_and_one_page_shows_its_findings(show):
    report = site(20)
    tab = show(report)
    tab.locator("#issues").get_by_label("Search").fill(report.issue_groups.items[0].examples[0].message)
    expect(tab.locator("#issues .rows > li").first).to_be_visible()
    tab.locator("#pages").get_by_label("Search").fill("/news/17")
    tab.locator("#pages h3:visible").click()
    expect(tab.locator("#pages .findings > li:visible")).to_have_count(6)


def test_a_page_picture_can_be_enlarged(show):
    tab = show(example("faulty.pdf"))
    picture = tab.locator(".zoom svg").first
    small = picture.bounding_box()["width"]
    picture.click()
    assert picture.bounding_box()["width"] > 4 * small


def test_the_headline_explains_a_passed_gate_and_names_what_was_not_checked():
    lenient = replace(WCAG, gate=replace(WCAG.gate, block_on=("blocker",)))
    [verdict] = page(rendered("html", with_findings(2, plan=lenient, kinds=1))).find_class("verdict")
    assert "Passed It blocks only on blocker failures" in verdict.text_content()
    [verdict] = page(rendered("html", with_findings(0), incomplete("torn.html"))).find_class("verdict")
    assert "torn.html" in verdict.text_content()


def test_a_printed_folder_starts_with_a_short_ranking(show):
    tab = show(example("faulty.pdf"), example("faulty.docx"), *[with_findings(1, "other.html")] * 15)
    expect(tab.locator("#ranking")).to_be_hidden()
    first = pypdfium2.PdfDocument(tab.pdf())[0].get_textpage().get_text_range()
    ranking = first.partition("Ranking")[2]
    assert "first 15 of 17" in ranking and "faulty.pdf" in ranking and "faulty.docx" in ranking


def test_a_search_for_alt_text_finds_only_the_documents_with_that_fault(show):
    other = with_findings(1, "other.html")
    mention = {"title": "Form field has no label", "message": "Its tag has no alt text."}
    other = replace(other, findings=[replace(each, **mention) for each in other.findings])
    tab = show(*map(example, ("faulty.pdf", "faulty.docx", "mended.pdf")), other)
    tab.get_by_label("Search").fill("alt text")
    assert sorted(tab.locator("#targets h3:visible").all_inner_texts()) == ["faulty.docx", "faulty.pdf"]
