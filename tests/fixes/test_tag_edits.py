"""Each correction of the tags, written to a real file and read back."""

import io
from random import Random
from unittest.mock import patch

import pikepdf
import pytest

from preflight.assessment.plan import Plan
from preflight.engines.pdf.reading.document import read_document
from preflight.engines.pdf.semantic.model import ROOT, Item, Model, PageSize, Part, items_in
from preflight.engines.pdf.semantic.paging import by_page
from preflight.engines.pdf.sight.masking import Sight
from preflight.fixes.reviewing import MOVE_REACH, Review, move_to
from preflight.platform import serial
from preflight.platform.errors import Refusal
from preflight.repair.contract import Comparison, FixOptions, FixRequest, TagEdit
from preflight.repair.corrections import corrected
from preflight.repair.outline import outline_of
from preflight.repair.pdf.fixer import fix
from preflight.repair.pdf.harm_check import compare
from tests.fixes.correcting import in_short, random_edits
from tests.fixes.notice import notice
from tests.pdf.builder import PROSE, Draft
from tests.repair.pdf_fixing import outline, page_models

SOURCE = notice()
RULES = Plan(("wcag-2.2-aa@1.2.0",)).request("pdf").rule_ids


def edited(*edits, source=SOURCE):
    request = FixRequest(RULES, edits=list(edits))
    result = fix(source, request)
    assert compare(source, Comparison(result.data, request.options, result.changes)) == []
    return outline(result.data)[0], [note.code for note in result.notes]


def previewed(edits, source=SOURCE):
    return outline_of(corrected(fix(source, FixRequest(RULES, review=True)).pages[0], edits).model)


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
    assert heard(written) == heard(previewed(edits)) != heard(page)
    assert set(written.unread) == set(previewed(edits).unread)


def test_an_edit_of_a_block_that_is_gone_is_reported(page):
    written, notes = edited(TagEdit(1, "1_1", "role", "H2"))
    assert "edit_left_out" in notes and heard(written) == heard(page)


def review_of(page, keys):
    parts = {number: Part("P", (Item("text", 1, key, text=key),)) for number, key in enumerate(keys, 1)}
    model = Model([PageSize(1, page.width, page.height)], {0: Part("Document", tuple(parts)), **parts})
    return Review(model, outline_of(model), 1, [], 0, False)


@pytest.mark.parametrize(
    ("now", "key", "number", "after"),
    [("bcde", "e", 3, "becd"), ("bcde", "b", 4, "cdbe"), ("abce", "a", 4, "bcae"), ("acde", "e", 2, "aecd")],
)
def test_a_move_goes_by_the_numbers_that_were_shown(page, now, key, number, after):
    review = review_of(page, now)
    edit = move_to(review, review_of(page, "abcde").numbering_around(0), key, number)
    assert "".join(block.key for block in outline_of(corrected(review.model, [edit]).model).blocks) == after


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
    assert "edit_left_out" not in notes and heard(written) == heard(previewed([edit], source))
    assert [each.role for each in written.blocks] == ["H1", "Table", "P"]
    assert written.blocks[1].rows == [[(text, row is HOURS[0]) for text in row] for row in HOURS]


def tagged_by_hand():
    draft = Draft()
    draft.heading("Library notice")
    draft.block(draft.tag("P", T="Welcome", Lang="en-GB"), *PROSE)
    draft.listing([("•", "Books"), ("•", "Maps"), ("•", "Films")])
    draft.table([["Day", "Hours"], ["Monday", "9 to 5"]])
    draft.link("Opening hours")
    draft.block("P", *reversed(PROSE))
    return draft.save()


def letters(page):
    texts = [block.text + "".join(text for row in block.rows for text, _ in row) for block in page.blocks]
    return sorted("".join("".join(texts + page.unread).split()))


@pytest.mark.parametrize("seed", range(12))
def test_any_corrections_come_out_as_previewed_and_lose_no_text(seed):
    source = tagged_by_hand() if seed % 2 else SOURCE
    [model] = fix(source, FixRequest(RULES, review=True)).pages
    stored = serial.encode(model)
    edits = random_edits(serial.decode(stored, Model), Random(seed), 10)
    preview = outline_of(corrected(model, edits).model)
    written, notes = edited(*edits, source=source)
    assert "edit_left_out" not in notes and in_short(written) == in_short(preview)
    assert letters(written) == letters(outline_of(model)) and serial.encode(model) == stored


def test_the_tags_outside_a_correction_stay_as_their_author_wrote_them():
    def tags(data):
        with pikepdf.open(io.BytesIO(data)) as pdf:
            return [
                {key: value for key, value in each.node.raw.items() if key not in ("/P", "/Pg")}
                | {"ids": [piece.mcid for piece in document.structure.pieces_of(each)]}
                for document in [read_document(pdf, data)]
                for each in document.structure.top[0].children
            ]

    source = tagged_by_hand()
    source = fix(source, FixRequest(RULES, edits=[TagEdit(1, outline(source)[0].blocks[0].key, "role", "H1")])).data
    last = outline(source)[0].blocks[-1]
    result = fix(source, FixRequest(RULES, edits=[TagEdit(1, last.key, "split", last.lines[1][0])]))
    before, after = tags(source), tags(result.data)
    assert after[:-2] == before[:-1] and after[1]["/T"] == "u:Welcome"


def test_a_list_item_that_is_hidden_leaves_the_list_within_it():
    text = {key: Item("text", 1, key, text=key) for key in ("outer", "inner")}
    parts = [Part("Document", (1,)), Part("L", (2,)), Part("LI", (text["outer"], 3)), Part("L", (4,))]
    model = Model([PageSize(1, 600, 800)], dict(enumerate([*parts, Part("LI", (text["inner"],))])))
    page = outline_of(corrected(model, [TagEdit(1, "outer", "decoration")]).model)
    assert ([block.text for block in page.blocks], page.unread) == (["inner"], ["outer"])


def test_a_table_over_pages_has_its_headers_counted_from_its_first_row():
    cells = [Part("TD", (Item("text", number, "a", text="Fee"),), cell=(number - 1, 0)) for number in (1, 2)]
    parts = [Part("Document", (1,)), Part("Table", (2, 3)), Part("TR", (4,)), Part("TR", (5,)), *cells]
    pages = by_page(Model([PageSize(1, 600, 800), PageSize(2, 600, 800)], dict(enumerate(parts))))
    shown = [corrected(page, [TagEdit(number, "a", "headers", rows=1)]) for number, page in enumerate(pages, 1)]
    assert [outline_of(each.model).blocks[0].rows for each in shown] == [[[("Fee", True)]], [[("Fee", False)]]]


@pytest.mark.parametrize(("is_tagged", "retag", "reads"), [(True, False, 1), (True, True, 2), (False, False, 2)])
def test_the_pages_are_read_again_only_after_they_were_marked(is_tagged, retag, reads):
    source = tagged_by_hand() if is_tagged else SOURCE
    edits = [TagEdit(1, outline(source)[0].blocks[1].key, "role", role) for role in ("H2", "P")] if reads == 1 else []
    with patch.object(Sight, "mask", autospec=True, side_effect=Sight.mask) as read:
        result = fix(source, FixRequest(RULES, FixOptions(retag=retag), edits=edits, review=True))
    assert read.call_count == reads
    assert any(part.probability for part in result.pages[0].parts.values()) == (reads == 2)


def test_a_stored_correction_keeps_to_its_place_though_a_later_tagger_finds_larger_blocks():
    source = tagged_by_hand()
    [model] = page_models(source)
    paragraph = outline_of(model).blocks[1]
    x, y = paragraph.lines[-1][0].split("_")
    cell = next(item for item in items_in(model.parts, ROOT) if "Monday" in item.text)
    edits = [TagEdit(1, f"{int(x) + 20}_{y}", "decoration"), TagEdit(1, cell.key, "decoration")]
    written, notes = edited(*edits, source=source)
    assert (written.unread, written.blocks[1].lines) == ([paragraph.lines[-1][1]], paragraph.lines[:-1])
    assert "edit_left_out" in notes and any(block.rows for block in written.blocks)
