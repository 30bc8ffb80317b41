"""Each correction of the tags, written to a real file and read back."""

import pytest

from preflight.assessment.plan import Plan
from preflight.repair.contract import Comparison, FixRequest, TagEdit
from preflight.repair.outline import previewed
from preflight.repair.pdf.comparing import compare
from preflight.repair.pdf.fixer import fix
from preflight.repair.pdf.review.outlining import outline
from tests.fixes.notice import notice

SOURCE = notice()
RULES = Plan(("wcag-2.2-aa@1.1.0",)).request("pdf").rule_ids


def edited(*edits):
    request = FixRequest(RULES, edits=list(edits))
    result = fix(SOURCE, request)
    assert compare(SOURCE, Comparison(result.data, request.options, result.changes)) == []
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
