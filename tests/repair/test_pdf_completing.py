"""Content that a tagged document leaves out or marks twice, and replacing its tags."""

import pytest
from PIL import Image

from tests.pdf.builder import ARTIFACT, PROSE, Draft
from tests.pdf.scanning import observe
from tests.repair.pdf_fixing import fixed
from tests.repair.untagged import STORY, artifacts, texts

PICTURE = Image.effect_mandelbrot((40, 30), (-2, -1, 1, 1), 20)


def test_loose_text_is_tagged_in_its_place_and_lines_become_artifacts():
    draft = Draft()
    draft.heading("Library notice")
    draft.block("P", *PROSE)
    draft.block(None, *STORY)
    draft.draw(None, f"72 {draft.y + 14} 400 0.5 re f")
    draft.block("P", "The end.")
    result = fixed(draft)
    assert texts(result, "P") == [" ".join(PROSE), " ".join(STORY), "The end."]
    assert {("untagged-text", "inferred"), ("untagged-graphics", "certain")} <= result.changes
    assert result.failures == []


@pytest.mark.parametrize(
    ("path", "basis"), [("0 0 612 792 re", "certain"), ("0 0 m 0 792 612 792 612 0 c h", "inferred")]
)
def test_a_shape_with_curves_becomes_decoration_only_as_a_guess(path, basis):
    draft = Draft()
    draft.draw(None, f"0.95 g {path} f")
    draft.block("P", *PROSE)
    assert fixed(draft).changes == {("untagged-graphics", basis)}


def test_after_a_no_a_small_loose_picture_stays_as_it_is():
    draft = Draft()
    draft.block("P", *PROSE)
    draft.image(None, PICTURE, 60, 20)
    guessed = fixed(draft)
    assert (guessed.outline, guessed.answered(confirm="no").changes) == ("P Figure", set())


def test_a_loose_word_joins_the_tag_of_its_line():
    draft = Draft()
    paragraph = draft.tag("P")
    x = draft.text(None, "not ", draft.text(paragraph, "The library is "))
    draft.text(paragraph, "open on Sundays.", x)
    assert texts(fixed(draft), "P") == ["The library is not open on Sundays."]


def test_loose_running_feet_become_artifacts_and_a_loose_picture_is_asked_about():
    draft = Draft()
    draft.image(None, PICTURE, 160, 120)
    for number in (1, 2, 3):
        draft.block("P", *PROSE)
        draft.y = 30
        draft.text(None, f"Library notice, page {number}", size=9)
        draft.new_page()
    result = fixed(draft)
    assert result.outline == "Figure P P P P" and len(artifacts(result)) == 2
    assert "alt_text" in result.asked


def test_the_inner_of_two_contradicting_marks_holds():
    draft = Draft()
    draft.draw(draft.tag("P"), "BT /Regular 11 Tf 72 700 Td (Read this.) Tj ET /Artifact BMC 72 690 99 1 re f EMC")
    draft.content.append("/Artifact BMC 72 650 99 1 re f")
    draft.y = 600
    draft.block("P", "And this.")
    draft.content.append("EMC")
    assert len(observe(draft, "artifact-nesting")) == 2
    result = fixed(draft)
    assert texts(result, "P") == ["Read this.", "And this."] and result.failures == []


def test_a_repeated_id_is_given_up():
    draft = Draft()
    draft.block("P", "One.")
    draft.content.append("/P <</MCID 0>> BDC BT /Regular 11 Tf 72 716 Td (Two.) Tj ET EMC")
    result = fixed(draft)
    assert texts(result, "P") == ["One. Two."] and result.failures == []


def test_content_whose_tag_was_deleted_is_tagged_again():
    draft = Draft()
    draft.block("P", *PROSE)
    draft.content.append("/P <</MCID 40>> BDC BT /Regular 11 Tf 72 500 Td (Forgotten.) Tj ET EMC")
    result = fixed(draft)
    assert texts(result, "P")[-1] == "Forgotten." and result.failures == []


def test_a_tagged_form_that_is_drawn_twice_is_tagged_at_each_place():
    draft = Draft()
    draft.block("P", "First.")
    draft.content.clear()
    draft.resources.XObject.Fm = draft.form("/P <</MCID 0>> BDC BT /Regular 11 Tf 72 500 Td (First.) Tj ET EMC")
    draft.draw(None, "/Fm Do q 1 0 0 1 0 -14 cm /Fm Do Q")
    assert observe(draft, "xobjects")
    result = fixed(draft)
    assert texts(result, "P") == ["First. First."] and result.failures == []


def flat():
    """Every line is a paragraph, whatever it looks like."""
    draft = Draft()
    draft.image(draft.tag("Figure", Alt="A map of the harbour"), PICTURE, 80, 60)
    draft.image(ARTIFACT, PICTURE, 30, 30)
    for subject in ("Wall", "Paths", "Ferry", "Market", "Costs", "Dates"):
        draft.block("P", subject, size=16, style="Bold")
        draft.block("P", *PROSE)
    return draft


def test_a_scan_reports_a_useless_tree_only():
    (seen,) = observe(flat(), "tags-useless")
    assert seen.outcome == "needs_review" and "6 headings" in seen.message
    assert observe(fixed(flat(), retag=True).data, "tags-useless") == []
    plain = Draft()
    for _ in range(8):
        plain.block("P", *PROSE)
    assert observe(plain, "tags-useless") == []


def test_text_that_is_all_in_figures_is_useless():
    draft = Draft()
    draft.block(draft.tag("Figure", Alt="Page 1"), *PROSE * 5)
    assert "0% of the text" in observe(draft, "tags-useless")[0].message
    assert " ".join(texts(fixed(draft, retag=True), "P")) == " ".join(PROSE * 5)


@pytest.mark.parametrize(("size", "kept"), [(11, ["Opening hours"]), (20, [])])
def test_retag_keeps_a_phrases_description_unless_the_phrase_is_now_in_parts(size, kept):
    draft = Draft()
    phrase = draft.tag("Span", draft.tag("P"), Alt="Opening hours")
    draft.block(phrase, "When the library is", size=size)
    draft.y += 10 if size == 11 else 0
    draft.block(phrase, ("open" if size == 11 else "Open") + " to all who live in the town")
    elements = fixed(draft, retag=True).document.structure.elements
    assert [each.alt for each in elements if each.alt] == kept


def test_retag_replaces_the_tree_and_keeps_alt_text_and_decoration():
    assert fixed(flat()).outline == "Figure" + " H1 P" * 6
    result = fixed(flat(), retag=True)
    assert result.outline == "Figure" + " H1 P" * 6
    assert result.document.with_role("Figure")[0].alt == "A map of the harbour"
    assert "alt_text" not in result.asked and result.failures == []
