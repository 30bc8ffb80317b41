import subprocess
import sys

import pytest

from preflight.engines.contract import EngineRequest
from preflight.engines.docx import engine
from preflight.engines.docx.catalog import RULES, WORD_RULES
from preflight.engines.ooxml.rules.base import OfficeRule
from tests.docx.builder import PROSE, docx, heading, link, p, picture, run, table, text_box, val
from tests.docx.cases import CASES, FAILED, LABELS, REVIEW, ROWS, coloured, embedded
from tests.docx.scanning import EVERY_RULE, observations, outcomes


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.rule}, {case.situation}: {case.outcome or 'passes'}")
def test_rule(case):
    assert outcomes(case.document(), case.rule) == ([case.outcome] if case.outcome else [])


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_every_rule_has_a_failing_and_a_passing_case_and_a_repair_in_word(rule):
    covered = {case.outcome for case in CASES if f"docx.{case.rule}" == rule.id}
    assert {None, FAILED if rule.automation == "automated" else REVIEW} <= covered
    assert rule.repair.steps[0].startswith("Word: ")


def test_one_link_text_for_two_addresses_is_reported_on_both():
    links = {"roads": ("hyperlink", "https://example.org/roads")}
    data = docx(p(link("Annual report")), p(link("Annual report", to="roads")), links=links)
    assert outcomes(data, "link-text") == [REVIEW, REVIEW]


def test_a_finding_gives_the_part_heading_paragraph_and_words():
    data = docx(heading("Parks"), PROSE, heading("Walks", 2), p("Note: ", coloured("AAAAAA")))
    (found,) = observations(data, "contrast")
    place = found.location
    assert (place.part, place.heading, place.paragraph) == ("document body", "Walks", 4)
    assert place.excerpt == "Closed in winter"
    assert found.message == "The 11 pt text has a contrast of 2.32:1 (#aaaaaa on #ffffff) and needs 4.5:1."


def test_tables_and_pictures_are_named():
    data = docx(table(LABELS, *ROWS), table(LABELS, *ROWS, header=False), p(picture(name="Picture 7")))
    assert [found.location.name for found in observations(data)] == ["Table 2", "Picture 7"]


def test_text_in_a_box_is_placed_at_its_anchor():
    (found,) = observations(docx(PROSE, p(text_box(PROSE, p(coloured("AAAAAA"))))), "contrast")
    assert (found.location.part, found.location.paragraph) == ("text box in the document body", 2)


def test_messages_never_quote_the_source():
    for case in CASES:
        for found in observations(case.document()):
            quoted = found.location.excerpt or ""
            assert len(quoted) < 10 or quoted not in found.message


def test_only_requested_rules_run_and_each_gets_a_check():
    result = engine.scan(docx(p(picture()), title=""), EngineRequest(frozenset({"docx.title", "docx.table-header"})))
    assert {name: check.status for name, check in result.checks.items()} == {
        "docx.title": "ran",
        "docx.table-header": "inapplicable",
    }
    assert [found.rule_id for found in result.observations] == ["docx.title"]


def test_a_parameter_moves_the_threshold():
    request = EngineRequest(frozenset({"docx.small-text"}), {"docx.small-text": {"min_points": 12}})
    assert len(engine.scan(docx(p(run(PROSE, val("sz", 22)))), request).observations) == 1


def test_a_rule_that_throws_is_an_error_and_the_others_still_run(monkeypatch):
    first, *rest = WORD_RULES
    monkeypatch.setattr(engine, "WORD_RULES", (OfficeRule(first.rule, lambda *_: 1 / 0, first.applies), *rest))
    result = engine.scan(docx(p(picture())), EVERY_RULE)
    assert result.checks[first.rule.id].status == "error"
    assert [found.rule_id for found in result.observations] == ["docx.image-alt"]


@pytest.mark.parametrize(
    ("block", "code"),
    [('<w:altChunk r:id="chunk"/>', "docx_imported_content"), (p('<w:subDoc r:id="site"/>'), "docx_subdocument")],
)
def test_unread_content_makes_the_scan_incomplete(block, code):
    result = engine.scan(docx(PROSE, block), EVERY_RULE)
    assert [(each.code, each.incomplete) for each in result.limitations] == [(code, True)]
    assert result.checks["docx.image-alt"].status == "skipped"


def test_an_embedded_file_is_named_as_a_limitation():
    result = engine.scan(docx(embedded("Acrobat.Document.DC", "The map")), EVERY_RULE)
    assert [(each.code, each.incomplete) for each in result.limitations] == [("docx_embedded_object", False)]


def test_the_catalog_loads_no_parser():
    code = "import sys, preflight.engines.docx.catalog; print({'lxml', 'gcld3', 'PIL'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
