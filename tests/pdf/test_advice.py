"""The profile `best-practices`."""

import pytest
from pikepdf import Dictionary, Name

from benchmarks.accuracy.pdf import findings
from tests.pdf.builder import ARTIFACT, LEFT, PROSE, Draft
from tests.pdf.scanning import observe


def advice(draft):
    return [finding.rule_id.removeprefix("pdf.") for finding in findings(draft.save(), "best-practices")]


def justified(draft):
    paragraph = draft.tag("P")
    for line in PROSE * 2:
        spacing = (540 - Draft().text(None, line)) / line.count(" ")
        draft.draw(paragraph, f"BT /Regular 11 Tf {spacing:f} Tw {LEFT} {draft.y} Td ({line}) Tj 0 Tw ET")
        draft.y -= 15


def numbered(draft, first):
    for number in range(first, first + 4):
        draft.y = 40
        draft.text(ARTIFACT, f"Page {number} of 30", size=8)
        draft.new_page()


FAULTS = {
    "small-text": lambda draft: [draft.block("P", *PROSE, size=7) for _ in range(3)],
    "all-capitals": lambda draft: draft.block("P", *map(str.upper, PROSE)),
    "justified-text": justified,
    "heading-levels": lambda draft: draft.heading("Holidays", "H3"),
    "blank-spacing": lambda draft: [draft.block("P", " ") for _ in range(3)],
    "page-labels": lambda draft: numbered(draft, 7),
}


@pytest.fixture
def draft():
    draft = Draft()
    draft.heading("OPENING HOURS")
    draft.block("P", *PROSE * 2)
    return draft


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_gives_one_piece_of_advice_and_fails_no_wcag_scan(draft, name):
    FAULTS[name](draft)
    assert advice(draft) == [name]
    assert not [finding for finding in findings(draft.save(), "wcag-2.2-aaa") if finding.outcome == "failed"]


def test_sound_text_note_numbers_and_the_lettering_of_figures_get_no_advice(draft):
    draft.text(draft.tag("P"), "12", size=6)
    draft.block(
        draft.tag("Figure", Alt="Visits by month", A=Dictionary(O=Name.Layout, BBox=[72, 720, 99, 740])),
        "January",
        size=6,
    )
    draft.table([("Day", "Hours"), ("Monday", " ")])
    numbered(draft, 1)
    assert advice(draft) == []


def test_page_labels_settle_the_numbering(draft):
    numbered(draft, 7)
    draft.catalog.PageLabels = Dictionary(Nums=[0, Dictionary(S=Name.D, St=7)])
    assert advice(draft) == []


def test_a_heading_below_level_six():
    draft = Draft(2)
    for level in range(1, 8):
        draft.heading("Holidays", f"H{level}")
    assert advice(draft) == ["heading-too-deep"]


def test_advice_on_an_untagged_document_keeps_its_own_finding(draft):
    FAULTS["small-text"](draft)
    del draft.catalog.StructTreeRoot
    found = findings(draft.save(), "wcag-2.2-aa", "best-practices")
    assert [finding.rule_id for finding in found] == ["pdf.tagged", "pdf.small-text"]


def test_only_a_long_document_needs_headings():
    draft = Draft()
    for _ in range(3):
        assert observe(draft, "headings-missing") == []
        draft.new_page()
        draft.block("P", *PROSE * 9)
    assert len(observe(draft, "headings-missing")) == 1
    draft.heading("Opening hours")
    assert observe(draft, "headings-missing") == []
