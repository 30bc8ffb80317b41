"""Each correction of the tags, written to a real file and read back."""

import io
from random import Random
from unittest.mock import patch

import pikepdf
import pytest
from msgspec.structs import replace

from preflight.assessment.plan import Plan
from preflight.engines.pdf.doubts import Place, Query
from preflight.engines.pdf.reading.document import read_document
from preflight.engines.pdf.semantic.model import ROOT, Item, Model, PageSize, Part, items_in
from preflight.engines.pdf.semantic.paging import by_page, together
from preflight.engines.pdf.sight.masking import Sight
from preflight.platform import serial
from preflight.repair.contract import Comparison, FixOptions, FixRequest, TagEdit
from preflight.repair.corrections import corrected
from preflight.repair.corrections.draft import Unfit
from preflight.repair.edit_requests import Request, edit_for
from preflight.repair.outline import outline_of
from preflight.repair.pdf import job
from preflight.repair.pdf.fixer import fix
from preflight.repair.pdf.harm_check import compare
from tests.fixes.correcting import drawn_letters, in_short, random_edits
from tests.fixes.newsletter import newsletter
from tests.fixes.notice import notice
from tests.pdf.builder import ARTIFACT, PROSE, Draft
from tests.repair.pdf_fixing import observe, outline, page_models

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


def skipped(page):
    return [block.text for block in page.skipped if block.text]


def cells(table):
    return [[(cell.text, bool(cell.scope)) for cell in row] for row in table.rows]


def word(block, text):
    return next(each.items[0].key for each in block.words if each.text == text)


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
        TagEdit(1, b[1].key, "split", word(b[1], "paths")),
        TagEdit(1, word(b[1], "paths"), "role", "H2"),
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
    assert set(skipped(written)) == set(skipped(previewed(edits)))


def test_an_edit_of_a_block_that_is_gone_is_reported(page):
    written, notes = edited(TagEdit(1, "1_1", "role", "H2"))
    assert "edit_left_out" in notes and heard(written) == heard(page)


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
    assert cells(written.blocks[1]) == [[(text, row is HOURS[0]) for text in row] for row in HOURS]


def tagged_by_hand():
    draft = Draft()
    draft.heading("Library notice")
    draft.block(draft.tag("P", T="Welcome", Lang="en-GB"), *PROSE)
    draft.listing([("•", "Books"), ("•", "Maps"), ("•", "Films")])
    draft.table([["Day", "Hours"], ["Monday", "9 to 5"]])
    draft.link("Opening hours")
    draft.block("P", *reversed(PROSE))
    return draft.save()


@pytest.mark.parametrize("seed", range(18))
def test_any_corrections_come_out_as_previewed_lose_no_text_and_can_all_be_undone(seed):
    source = (SOURCE, tagged_by_hand(), newsletter())[seed % 3]
    first = fix(source, FixRequest(RULES, review=True))
    model, stored = first.pages[0], serial.encode(first.pages[0])
    edits = random_edits(serial.decode(stored, Model), Random(seed), 10)
    result = fix(source, request := FixRequest(RULES, edits=edits, review=True))
    written = outline_of(result.pages[0])
    assert len(edits) == 10 and "edit_left_out" not in [note.code for note in result.notes]
    assert in_short(written) == in_short(outline_of(corrected(model, edits).model))
    assert drawn_letters(written) == drawn_letters(outline_of(model)) and serial.encode(model) == stored
    assert compare(source, Comparison(result.data, request.options, result.changes)) == []
    # An undo shows this at once, and the next round writes it.
    assert in_short(outline_of(result.uncorrected[0])) == in_short(outline_of(model))
    assert fix(source, FixRequest(RULES, edits=[], review=True)).data == first.data


class Editor:
    """Asks for corrections as the console does, and reads the file that they give."""

    def __init__(self, source):
        self.source, self.edits = source, []
        self.first = together(*fix(source, FixRequest(RULES, review=True)).pages)

    def shown(self, number=1):
        return outline_of(corrected(self.first, self.edits).model, number)

    def block(self, text, number=1):
        page = self.shown(number)
        return next(each for each in page.blocks + page.skipped if text in each.text or text in str(cells(each)))

    def ask(self, action, text_of_block=None, number=1, **fields):
        keys = (self.block(text_of_block, number).key,) if text_of_block else ()
        request = Request(number, action, **{"keys": keys} | fields)
        self.edits.append(edit_for(corrected(self.first, self.edits).model, request))

    def written(self):
        result = fix(self.source, request := FixRequest(RULES, edits=self.edits))
        assert compare(self.source, Comparison(result.data, request.options, result.changes)) == []
        assert result.notes == [] and not [each for each in observe(result.data) if each.outcome == "failed"]
        self.data = result.data
        return outline(result.data)


@pytest.fixture
def editor():
    return Editor(newsletter())


def test_a_column_line_cuts_runs_of_text_on_all_pages_of_its_table(editor):
    editor.ask("join", "East", 2)
    table = editor.block("North")
    place = table.rows[1][1].words[1].items[0].left - 5
    editor.ask("add-line", "North", value="column", line=(place,))
    first, second = editor.written()
    assert [[text for text, _ in row] for row in cells(first.blocks[-1]) + cells(second.blocks[0])] == [
        ["Berth", "Fee and deposit"], ["North", "120", "40"], ["South", "95", "30"], ["West", "80", "25"],
        ["East", "60", "20"], ["Quay", "", ""],
    ]  # fmt: skip
    assert first.blocks[-1].rows[0][1].column_span == 2 and skipped(second) == ["Berth Fee and deposit"]


def test_a_corrected_word_keeps_the_spaces_around_it_and_the_others_their_own_text(editor):
    editor.ask("text", "527,000", text="A mooring costs $2,000 a year. Pay it by the first of May.")
    editor.ask("text", "$2,000", text="A mooring costs $2,500 a year. Pay by the first of May.")
    [page, _] = editor.written()
    assert page.blocks[2].text == "A mooring costs $2,500 a year. Pay by the first of May." and "it" in skipped(page)
    with pikepdf.open(io.BytesIO(editor.data)) as pdf:
        texts = [
            each.ActualText for each in pdf.objects if isinstance(each, pikepdf.Dictionary) and "/ActualText" in each
        ]
    assert texts == ["$2,500 "]


def test_a_long_document_is_corrected_though_its_editor_knew_only_whole_lines(monkeypatch):
    monkeypatch.setattr(job, "MAX_PAGES_AT_ONCE", 1)
    editor = Editor(newsletter())
    assert len(editor.block("527,000").words) == 2
    editor.ask("text", "527,000", text="A mooring costs $2,000 a year. Pay it by the first of May.")
    editor.ask("join", "East", 2)
    editor.ask("remove-line", "North", value="column", line=(150,))
    first, second = editor.written()
    assert first.blocks[2].text == "A mooring costs $2,000 a year. Pay it by the first of May."
    assert cells(second.blocks[0]) == [[("East 60 20", False)], [("Quay", False)]]


def test_a_box_takes_words_out_of_the_middle_of_a_paragraph(editor):
    words = editor.block("527,000").words
    box = editor.shown().upright.around([item for each in words[6:8] for item in each.items])
    editor.ask("role", value="H2", box=box)
    roles = [(block.role, block.text) for block in editor.written()[0].blocks[2:5]]
    assert roles == [("P", "A mooring costs 527,000 a year."), ("H2", "Pay it"), ("P", "by the first of May.")]


def test_what_only_the_page_shows_can_be_written_into_an_empty_cell(editor):
    across, down = editor.block("Quay", 2).lines
    editor.ask("text", "Quay", 2, box=(across[1] + 9, down[2] + 3) * 2, text="Free")
    editor.ask("text", "Quay", 2, box=(across[1] + 9, down[2] + 3) * 2, text="No fee")
    assert cells(editor.written()[1].blocks[0])[-1] == [("Quay", False), ("No fee", False)]


def test_one_corrected_word_does_not_settle_a_doubt_about_its_whole_page(editor):
    poor = Query("q_1", "scan-poor", "The scan is poor.", (Place(1, (0, 0, 612, 792)),), takes_text=True)
    editor.first = replace(editor.first, doubts=[poor])
    editor.ask("text", "Moorings", text="Berths")
    editor.ask("role", value="Table", box=(0, 0, 612, 792))
    assert [each.query for each in editor.shown().doubts] == [poor]
    editor.ask("accept", value="q_1")
    assert editor.shown().doubts == []


def test_covered_text_cannot_be_brought_back():
    draft = Draft()
    draft.heading("Harbour news")
    draft.text(ARTIFACT, "The witness was Mallory")
    draft.draw(ARTIFACT, f"0 g 60 {draft.y - 5} 300 20 re f")
    [model] = fix(draft.save(), FixRequest(RULES, review=True)).pages
    assert skipped(outline_of(model)) == []
    with pytest.raises(Unfit, match="nothing in that place"):
        edit_for(model, Request(1, "role", value="P", box=(50, 85, 400, 200)))


@pytest.mark.parametrize(
    ("action", "block", "fields", "reason"),
    [
        ("role", "Moorings", {"value": "P"}, "so already"),
        ("role", "Moorings", {"value": "Script"}, "no such role"),
        ("decoration", "Name of the boat", {}, "labelled and moved"),
        ("text", "A chart", {"text": "chart.png"}, "must say what is shown"),
        ("text", "Moorings", {"text": " "}, "hide it"),
        ("earlier", "Harbour news", {}, "nothing on this page"),
        ("indent", "Moorings", {}, "items of a list"),
        ("add-line", "North", {"value": "column", "line": (590,)}, "nothing on one of its sides"),
    ],
)
def test_a_request_that_does_not_fit_says_why(editor, action, block, fields, reason):
    with pytest.raises(Unfit, match=reason):
        editor.ask(action, block, **fields)


def test_a_sideways_table_is_made_as_its_reader_holds_the_page():
    draft = Draft()
    draft.heading("Opening hours", size=11)
    for y, row in enumerate(HOURS * 3):
        for x, text in enumerate(row):
            steps = f"BT /Regular 11 Tf 0 1 -1 0 {200 + 20 * y} {100 + 120 * x} Tm ({text} ) Tj ET"
            draft.draw(draft.tag("P"), steps)
    [model] = fix(source := draft.save(), FixRequest(RULES, review=True)).pages
    edit = edit_for(model, Request(1, "role", tuple(each.key for each in outline_of(model).blocks[1:]), "Table"))
    [written] = fix(source, FixRequest(RULES, edits=[edit], review=True)).pages
    assert [[text for text, _ in row] for row in cells(outline_of(written).blocks[1])] == HOURS * 3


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
    result = fix(source, FixRequest(RULES, edits=[TagEdit(1, last.key, "split", last.words[-2].items[0].key)]))
    before, after = tags(source), tags(result.data)
    assert after[:-2] == before[:-1] and after[1]["/T"] == "u:Welcome"


def test_a_list_item_that_is_hidden_leaves_the_list_within_it():
    text = {key: Item("text", 1, key, text=key) for key in ("outer", "inner")}
    parts = [Part("Document", (1,)), Part("L", (2,)), Part("LI", (text["outer"], 3)), Part("L", (4,))]
    model = Model([PageSize(1, 600, 800)], dict(enumerate([*parts, Part("LI", (text["inner"],))])))
    page = outline_of(corrected(model, [TagEdit(1, "outer", "decoration")]).model)
    assert ([block.text for block in page.blocks], skipped(page)) == (["inner"], ["outer"])


def test_a_table_over_pages_has_its_headers_counted_from_its_first_row():
    own = [Part("TD", (Item("text", number, "a", text="Fee"),), cell=(number - 1, 0)) for number in (1, 2)]
    parts = [Part("Document", (1,)), Part("Table", (2, 3)), Part("TR", (4,)), Part("TR", (5,)), *own]
    pages = by_page(Model([PageSize(1, 600, 800), PageSize(2, 600, 800)], dict(enumerate(parts))))
    shown = [corrected(page, [TagEdit(number, "a", "headers", rows=1)]) for number, page in enumerate(pages, 1)]
    assert [cells(outline_of(each.model).blocks[0]) for each in shown] == [[[("Fee", True)]], [[("Fee", False)]]]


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
    x, y = paragraph.items[-1].key.split("_")
    cell = next(item for item in items_in(model.parts, ROOT) if "Monday" in item.text)
    edits = [TagEdit(1, f"{int(x) + 20}_{y}", "decoration"), TagEdit(1, cell.key, "decoration")]
    written, notes = edited(*edits, source=source)
    assert (skipped(written), written.blocks[1].text) == ([PROSE[-1]], " ".join(PROSE[:-1]))
    assert "edit_left_out" in notes and any(block.rows for block in written.blocks)
