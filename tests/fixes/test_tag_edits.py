"""Each correction of the tags, written to a real file and read back."""

from dataclasses import replace

import pytest

from preflight.assessment.plan import Plan
from preflight.fixes.reviewing import MOVE_REACH, Review, move_to
from preflight.platform.errors import Refusal
from preflight.repair.contract import Comparison, FixRequest, TagEdit
from preflight.repair.outline import previewed
from preflight.repair.pdf.comparing import compare
from preflight.repair.pdf.fixer import fix
from preflight.repair.pdf.review.outlining import outline
from tests.fixes.notice import notice
from tests.pdf.builder import Draft

SOURCE = notice()
RULES = Plan(("wcag-2.2-aa@1.1.0",)).request("pdf").rule_ids


def edited(*edits, source=SOURCE):
    request = FixRequest(RULES, edits=list(edits))
    result = fix(source, request)
    assert compare(source, Comparison(result.data, request.options, result.changes)) == []
    return outline(result.data)[0], [note.code for note in result.notes]


def heard(page):
    return [(block.key, block.role, block.text.split(), block.rows) for block in page.blocks]


@pytest.fixture(scope="module")
def page():
    return edited()[0]


CASES = {
    "heading": lambda b: [TagEdit(1, b[2].key, "role", "H2")],
    "list, and out of it": lambda b: [
        *(TagEdit(1, each.key, "role", "LI") for each in b[1:4]),
        TagEdit(1, b[2].key, "role", "P"),
    ],
    "earlier": lambda b: [TagEdit(1, b[3].key, "before", b[2].key)],
    "later": lambda b: [TagEdit(1, b[3].key, "after", b[4].key)],
    "later, past a block that it has passed already": lambda b: [TagEdit(1, b[4].key, "after", b[1].key)],
    "join": lambda b: [TagEdit(1, b[2].key, "join", b[1].key)],
    "split, then a role for the new block": lambda b: [
        TagEdit(1, b[1].key, "split", b[1].lines[1][0]),
        TagEdit(1, b[1].lines[1][0], "role", "H2"),
    ],
    "decoration": lambda b: [TagEdit(1, b[2].key, "decoration"), TagEdit(1, b[5].key, "decoration")],
    "headers": lambda b: [TagEdit(1, b[4].key, "headers", rows=2, columns=1)],
}


@pytest.mark.parametrize("case", CASES)
def test_the_file_comes_out_as_the_preview_showed_it(page, case):
    edits = CASES[case](page.blocks)
    written, notes = edited(*edits)
    assert "edit_left_out" not in notes
    assert heard(written) == heard(previewed(page, edits)) != heard(page)
    assert set(written.unread) == set(previewed(page, edits).unread)


def test_an_edit_of_a_block_that_is_gone_is_reported(page):
    written, notes = edited(TagEdit(1, "1_1", "role", "H2"))
    assert "edit_left_out" in notes and heard(written) == heard(page)


def review_of(page, keys):
    return Review(replace(page, blocks=[replace(page.blocks[0], key=key) for key in keys]), 1, [], 0, False)


@pytest.mark.parametrize(
    ("now", "key", "number", "after"),
    [("bcde", "e", 3, "becd"), ("bcde", "b", 4, "cdbe"), ("abce", "a", 4, "bcae"), ("acde", "e", 2, "aecd")],
)
def test_a_move_goes_by_the_numbers_that_were_shown(page, now, key, number, after):
    review = review_of(page, now)
    edit = move_to(review, review_of(page, "abcde").numbering_around(0), key, number)
    assert "".join(block.key for block in previewed(review.page, [edit]).blocks) == after


def test_a_block_that_is_gone_is_not_moved(page):
    with pytest.raises(Refusal, match="has changed"):
        move_to(review_of(page, "acd"), review_of(page, "abcd").numbering_around(1), "b", 4)


def test_on_a_crowded_page_a_move_reaches_the_nearest_blocks(page):
    review = review_of(page, [f"k{number}" for number in range(1, 1001)])
    seen = review.numbering_around(999)
    assert len(seen.keys) == MOVE_REACH and move_to(review, seen, "k1000", 800) == TagEdit(1, "k1000", "before", "k800")
    with pytest.raises(Refusal, match="from 701 to 1000"):
        move_to(review, seen, "k1000", 1)


HOURS = [["Day", "Opens", "Desk"], ["Monday", "9:00", "Front hall"], ["Friday", "", "Quay"]]


@pytest.mark.parametrize("tagged_by", ["row", "column", "cell"])
def test_paragraphs_become_a_table(tagged_by):
    draft, paragraphs = Draft(), {}
    draft.heading("Opening hours")
    for y, row in enumerate(HOURS):
        for x, text in enumerate(row):
            for line, words in enumerate(text.split()):
                key = {"row": y, "column": x, "cell": (x, y)}[tagged_by]
                paragraphs[key] = paragraphs[key] if key in paragraphs else draft.tag("P")
                draft.y = 600 - 36 * y - 13 * line
                draft.text(paragraphs[key], words, 72 + 120 * x)
    draft.y = 450
    draft.block("P", "The office is closed on public holidays.")
    source = draft.save()
    [page] = outline(source)
    edit = TagEdit(1, page.blocks[1].key, "table", page.blocks[-2].key)
    written, notes = edited(edit, source=source)
    assert "edit_left_out" not in notes and heard(written) == heard(previewed(page, [edit]))
    assert [each.role for each in written.blocks] == ["H1", "Table", "P"]
    assert written.blocks[1].rows == [[(text, row is HOURS[0]) for text in row] for row in HOURS]
