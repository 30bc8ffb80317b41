"""A doubt is asked, recorded in the file, reported by scans, and settled only by its own answer or a correction."""

import io
from dataclasses import replace

import pytest

from preflight.engines.pdf.doubts import Doubt, shown_box
from preflight.engines.pdf.geometry import IDENTITY, transform
from preflight.engines.pdf.model import Page
from preflight.repair.contract import FixRequest, TagEdit
from preflight.repair.pdf.fixer import fix
from tests.pdf.scanning import observe
from tests.repair.doubting import REASON, doubted, doubts_of, fees, raising
from tests.repair.pdf_fixing import fixed, outline
from tests.repair.untagged import STORY, Untagged

SOURCE = fees()
AMOUNT, TABLE = doubts_of(SOURCE)


def checks(result):
    return [each for each in result.questions if each.kind == "check"]


def reported(data):
    return [(seen.outcome, seen.location.page_number) for seen in observe(data, "doubtful-reading")]


def is_declared(done):
    return done.document.metadata.identification.get("part") == "1"


def test_a_doubt_is_a_question_that_a_fixed_copy_asks_again():
    with raising(AMOUNT, TABLE):
        done = fixed(SOURCE, declare_pdfua=True)
        assert checks(fixed(done.data).result) == checks(done.result)
    amount, table = checks(done.result)
    assert (amount.reason, amount.reading, amount.location.page_number) == (REASON, "527,000", 1)
    assert amount.picture and amount.location.bbox == pytest.approx(AMOUNT.box, abs=1)
    assert "North" in table.reading and "mooring" not in table.reading
    assert checks(fixed(done.data).result) == [amount, table]
    assert reported(done.data) == [("needs_review", 1)] * 2 and not is_declared(done)


@pytest.mark.parametrize("of_copy", [False, True])
def test_yes_settles_it_and_no_leaves_a_failure(of_copy):
    with raising(AMOUNT, TABLE):
        first = fixed(SOURCE)
        amount, table = (each.id for each in checks(first.result))
        source = first.data if of_copy else SOURCE
        wrong = fixed(source, {amount: "Yes.", table: "no"}, declare_pdfua=True)
        assert (wrong.asked, reported(wrong.data), is_declared(wrong)) == ([], [("failed", 1)], False)
        again = fixed(wrong.data, declare_pdfua=True)
        assert again.question("check").id == table and "reading_wrong" in again.notes and not is_declared(again)
        right = fixed(wrong.data, {table: "yes"}, declare_pdfua=True)
        assert (right.asked, reported(right.data), is_declared(right)) == ([], [], True)


@pytest.mark.parametrize("of_copy", [False, True])
def test_the_right_text_is_read_in_place_of_the_words_in_the_box(of_copy):
    with raising(AMOUNT):
        first = fixed(SOURCE)
        key = first.question("check").id
        done = fixed(first.data if of_copy else SOURCE, {key: "$2,000"})
        assert outline(fixed(done.data).data)[0].blocks[1].text == "A mooring costs $2,000 a year."
        assert (done.asked, reported(done.data)) == ([], [])
        assert outline(fixed(done.data, {key: '"No"'}).data)[0].blocks[1].text == "A mooring costs No a year."


@pytest.mark.parametrize(
    ("doubt", "answer"), [(TABLE, "The header is Berth"), (AMOUNT, "ok"), (replace(AMOUNT, box=(5, 5, 20, 20)), "12")]
)
def test_an_answer_that_does_not_fit_leaves_it_open_and_says_why(doubt, answer):
    with raising(doubt):
        done = fixed(SOURCE).answered(check=answer)
    assert done.asked == ["check"] and "answer_not_used" in done.notes


def test_like_doubts_are_one_question_that_confirming_does_not_answer():
    page = Untagged()
    page.write(*STORY)
    page.new_page()
    page.write(*reversed(STORY))
    with raising(
        *(Doubt("order", number, (70, 60, 500, 110), "The order is a guess.", like="top") for number in (2, 1))
    ):
        done = fixed(page).answered(confirm="yes")
    asked = done.question("check")
    assert "confirm" not in done.asked and "page 2" in asked.prompt and "harbour board" in asked.reading
    assert [each.page_number for each in (asked.location, *asked.other_places)] == [1, 2]
    assert reported(done.data) == [("needs_review", 1), ("needs_review", 2)]


def test_a_correction_answers_the_doubt_about_its_place_but_leaves_a_misread_figure():
    _, paragraph, table = outline(copy := doubted())[0].blocks
    edits = [TagEdit(1, table.key, "headers", rows=1, columns=1), TagEdit(1, paragraph.key, "role", "H2")]
    result = fix(copy, FixRequest(frozenset(), edits=edits))
    assert [each.reason for each in checks(result)] == [REASON] and len(reported(result.data)) == 1


@pytest.mark.parametrize("turns", range(4))
def test_a_box_of_a_turned_page_is_turned_back(turns):
    page = Page(1, None, 600, 800, IDENTITY, turns=turns)
    page.turn(turns)
    assert shown_box(page, transform((10, 20, 30, 70), page.matrix)) == (10, 20, 30, 70)


@pytest.mark.parametrize("release", ["this", "1.1"])
def test_a_tree_that_preflight_made_is_known_again(release):
    page = Untagged()
    page.write(*STORY)
    done = fixed(page)
    if release == "1.1":
        del done.pdf.Root.PieceInfo.Preflight.Private["/MadeTree"]
        done.pdf.Root.StructTreeRoot.K[0].PreflightConfidence = 0.9
    done.pdf.save(saved := io.BytesIO())
    assert "tags_kept" in fixed(saved.getvalue(), retag=True).notes
