"""Fixes of the tag tree, and of the annotations in it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pikepdf import Dictionary, Name, parse_content_stream
from PIL import Image

from preflight.engines.pdf.layout.grid import grids
from preflight.repair.contract import FixRequest, FixResult
from preflight.repair.journal import picture_id
from preflight.repair.pdf.fixer import fix
from tests.pdf.builder import ARTIFACT, LEFT, PROSE, Draft, attributes
from tests.pdf.scanning import observe
from tests.repair.pdf_fixing import Fixed, fixed

HOURS = [("Day", "Opens", "Closes"), ("Monday", "9", "17"), ("Thursday", "9", "21")]


def spoken(done):
    return done.document.structure.text_of(done.document.structure.top[0], 10_000)


@pytest.mark.parametrize(
    ("damaged", "mended"),
    [
        ("LI(LBody) LI(LBody)", "L(LI(LBody) LI(LBody))"),
        ("L(LI(Lbl P))", "L(LI(Lbl LBody(P)))"),
        ("L(LI(LBody L(LI(LBody))))", "L(LI(LBody(L(LI(LBody)))))"),
        ("L(Lbl LBody Lbl LBody)", "L(LI(Lbl LBody) LI(Lbl LBody))"),
        ("L(P LI(LBody) P LI(LBody))", "P L(LI(LBody(P)) LI(LBody))"),
        ("TD TD", "Table(TR(TD TD))"),
        ("Table(P TR(TD TD) P)", "P Table(TR(TD TD)) P"),
        ("Table(TR(TD P) TR(TD TD))", "Table(TR(TD TD(P)) TR(TD TD))"),
        ("Table(THead(TR(TD)) TR(TD))", "Table(THead(TR(TD)) TBody(TR(TD)))"),
        ("Table(TR(TD) Caption TR(TD))", "Table(TR(TD) TR(TD(P)) TR(TD))"),
        ("TOC(H1 TOCI P TOCI)", "H1 TOC(TOCI TOCI(P) TOCI)"),
        ("H2 H4 H4 H3 H2", "H1 H2 H2 H2 H1"),
        ("H1 H", "H1 H1"),
    ],
)
def test_tags_are_nested_without_changing_what_is_read(damaged, mended):
    draft = Draft()
    draft.tree(damaged)
    done = fixed(draft)
    assert (done.outline, done.failures) == (mended, [])
    numbers = [int(word) for word in spoken(done).split()[1::2]]
    assert numbers == sorted(numbers) and len(numbers) == len(draft.content)


def with_guess(name):
    draft = Draft()
    if name == "suspects":
        draft.tree("P")
        draft.catalog.MarkInfo.Suspects = True
    elif name == "table-headers":
        draft.table(HOURS, headers=False)
    elif name == "table-scope":
        draft.table(HOURS).K[2].K[2].S = Name.TH
    elif name == "link-tag":
        draft.tree("P")
        draft.annotate("Link", None, Rect=[LEFT, 300, 200, 320])
    else:
        draft.tree(name)
    return draft


GUESSED = ["LI(LBody)", "Table(P TR(TD TD))", "TOCI", "Table(TR(TD TD) TR(TD))", "H2 H4", "H1 H", "Intro"]


@pytest.mark.parametrize("name", [*GUESSED, "suspects", "table-headers", "table-scope", "link-tag"])
def test_after_a_no_the_tags_stay_as_their_author_made_them(name):
    guessed = fixed(with_guess(name))
    refused = guessed.answered(confirm="no")
    assert any(basis == "inferred" for _, basis in guessed.changes)
    assert [rule for rule, basis in refused.changes if basis == "inferred"] == []
    assert refused.outline == Fixed(guessed.source, FixResult()).outline


def test_a_yes_does_not_cover_what_another_profile_guesses_and_a_no_does():
    draft = with_guess("table-headers")
    draft.tree("H2")
    source = draft.save()
    [first] = fix(source, FixRequest(frozenset())).questions
    later = fixed(source, {first.id: "yes"})
    assert "header cells" in later.question("confirm").prompt and "header cells" not in first.prompt
    assert fix(source, FixRequest(frozenset(), answers={later.question("confirm").id: "yes"})).questions == []
    assert fixed(later.data, {later.question("confirm").id: "yes"}).asked == []
    assert fixed(source, {first.id: "no"}).changes == set()


def test_role_maps_are_completed():
    draft = Draft()
    draft.tree("Heading1 Intro(Loud) Loop P")
    draft.root.RoleMap = Dictionary(Loop=Name.Pool, Pool=Name.Loop, P=Name.Figure)
    done = fixed(draft)
    assert (done.outline, done.failures) == ("H1 Div(P) P P", [])


def test_notes_get_ids_that_viewers_can_look_up():
    draft = Draft()
    first, second, _ = draft.tree("Note Note Note")
    first.ID = second.ID = "note-1"
    done = fixed(draft)
    assert done.failures == []
    assert list(done.pdf.Root.StructTreeRoot.IDTree.Names)[::2] == ["note-1", "note-2", "note-3"]


def test_parents_are_rebuilt_and_a_tag_on_the_wrong_page_keeps_its_content():
    draft = Draft()
    first = draft.block("P", "First page")
    draft.new_page()
    second = draft.block("P", "Second page")
    draft.block("P", "Not in the parent tree")
    draft.parents[1].pop()
    first.K[0], second.Pg = Dictionary(Type=Name.MCR, MCID=0, Pg=first.Pg), first.Pg
    del first.P
    done = fixed(draft)
    assert (spoken(done), done.failures, done.asked) == ("First page Second page Not in the parent tree", [], [])


def test_a_bold_first_row_becomes_headers():
    draft = Draft()
    draft.table(HOURS, headers=False)
    done = fixed(draft)
    assert done.outline.startswith("Table(TR(TH TH TH) TR(TH TD")
    assert done.changes == {("table-headers", "inferred")}


def test_header_cells_get_the_scope_of_their_place():
    draft = Draft()
    table = draft.table(HOURS)
    for cell in (*table.K[0].K, table.K[1].K[0], table.K[2].K[0]):
        cell.S, cell.A = Name.TH, attributes("Layout", TextAlign=Name.Start)
    done = fixed(draft)
    headers = done.document.with_role("TH")
    assert [cell.attribute("Table", "/Scope") for cell in headers] == ["/Column"] * 3 + ["/Row"] * 2
    assert all(cell.attribute("Layout", "/TextAlign") for cell in headers)
    assert done.changes == {("table-scope", "certain")}


def test_short_rows_are_filled_where_the_page_shows_the_gap():
    draft = Draft()
    table = draft.table(HOURS)
    for cells in ({0: "Weekend"}, {0: "Saturday", 2: "13"}, {1: "10", 2: "12"}):
        row = draft.tag("TR", table)
        for column, words in cells.items():
            draft.text(draft.tag("TD", row), words, LEFT + 160 * column)
        draft.y -= 20
    table.K[-1].K[0].A = attributes("Table", RowSpan=4)
    done = fixed(draft)
    (grid,) = grids(done.document)
    rows = [[(done.document.structure.text_of(c.element), c.column_span) for c in row] for row in grid.rows[3:]]
    assert rows == [[("Weekend", 3)], [("Saturday", 1), ("", 1), ("13", 1)], [("", 1), ("10", 1), ("12", 1)]]
    assert done.failures == []


def test_a_long_document_gets_bookmarks_that_lead_to_its_headings():
    draft = Draft()
    for number in range(21):
        if number % 10 == 0:
            draft.heading(f"Part {number}", "H2" if number == 10 else "H1")
        draft.block("P", PROSE[number % 3])
        draft.new_page()
    pdf = fixed(draft).pdf
    first, last = pdf.open_outline().root
    assert [item.title for item in (first, *first.children, last)] == ["Part 0", "Part 10", "Part 20"]
    assert last.destination[0] == pdf.pages[20].obj and 730 < last.destination[3] < 760


@pytest.mark.parametrize("in_one_string", [False, True])
def test_a_loose_link_takes_its_text_into_a_link_tag_and_is_described_by_it(in_one_string):
    draft = Draft()
    paragraph = draft.tag("P")
    start = draft.text(paragraph, "See the ")
    end = draft.text(paragraph, "opening hours", start)
    draft.text(paragraph, " before you come.", end)
    if in_one_string:
        draft = Draft()
        draft.text(draft.tag("P"), "See the opening hours before you come.")
    draft.annotate("Link", None, Rect=[start, draft.y - 3, end, draft.y + 10], Contents=None, Border=[0, 0, 0])
    done = fixed(draft)
    (link,) = done.document.annotations("Link")
    assert link.contents == done.document.structure.text_of(link.element) == "opening hours"
    assert (spoken(done), done.failures, done.asked) == ("See the opening hours before you come.", [], [])


def test_a_vague_link_is_asked_about():
    draft = Draft()
    draft.link("click here", Contents=None)
    done = fixed(draft)
    assert "https://www.example.org/hours" in done.question("link_text").prompt
    answered = done.answered(link_text="Opening hours")
    assert answered.document.annotations("Link")[0].contents == "Opening hours"
    assert observe(answered.data) == []


def test_comments_are_tagged_and_described_without_changing_what_they_say():
    draft = Draft()
    draft.annotate("Highlight", None, Contents=None, Rect=[LEFT, draft.y - 3, LEFT + 200, draft.y + 10])
    draft.block("P", "Closed on Sundays")
    draft.annotate("Ink", None, Contents=None, Rect=[LEFT, 300, 200, 400])
    done = fixed(draft).answered(alt_text="An arrow to the side door")
    described = [(each.contents, each.element.alt) for each in done.document.annotations()]
    assert described == [(None, "Closed on Sundays"), (None, "An arrow to the side door")]
    assert done.failures == []


def test_fields_are_tagged_and_labelled_from_the_text_beside_them():
    draft = Draft()

    def field(name, left, right, **entries):
        box = [left, draft.y - 3, right, draft.y + 10]
        draft.field(name, None, TU=None, Contents=None, Rect=box, **entries)
        draft.y += 24

    line = draft.tag("P")
    field("Text1", draft.text(line, "Family name: "), 280)
    field("Text2", draft.text(line, "Phone: ", 300), 500)
    draft.y -= 40
    field("Check1", LEFT, LEFT + 12, FT=Name.Btn)
    draft.block("P", "Send me the newsletter", x=LEFT + 18)
    draft.block("P", "Your message")
    draft.y += 9
    field("Text3", LEFT, 400)
    draft.y -= 200
    field("Text4", LEFT, 400)
    done = fixed(draft)
    labels = [widget.node.text("/TU") for widget in done.document.annotations()]
    assert labels == ["Family name", "Phone", "Send me the newsletter", "Your message", None]
    assert (done.outline, done.asked) == ("P(Form Form) P(Form) P(Form Form)", ["label", "confirm"])
    assert done.answered(label="Signature").failures == []


def test_a_form_tag_that_holds_text_too_is_divided():
    draft = Draft()
    form = draft.tag("Form", Alt="Family name")
    draft.text(form, "Name")
    draft.field(holder=form, TU=None)
    done = fixed(draft)
    assert (done.outline, done.failures) == ("Div(Form)", [])
    assert done.document.annotations()[0].node.text("/TU") == "Family name"


def with_logo(colour="navy", width=80):
    draft = Draft()
    draft.block("P", f"A notice that is {width} wide")
    figure = draft.image(draft.tag("Figure"), Image.new("RGB", (20, 10), colour), width, 40)
    draft.block("Caption", "The library's crest")
    return draft, figure


def test_one_picture_has_one_question_in_every_file():
    first, other_size, other_picture = (
        fixed(with_logo(*look)[0]).question("alt_text") for look in (("navy", 80), ("navy", 200), ("red", 80))
    )
    assert first.id == other_size.id != other_picture.id
    assert first.suggestion == "The library's crest" and "A notice that is 80 wide" in first.nearby_text


def test_a_jpeg_has_the_id_of_its_file(tmp_path):
    Image.new("RGB", (20, 10), "navy").save(file := tmp_path / "logo.jpg")
    draft, _ = with_logo()
    draft.resources.XObject.Im0.write(file.read_bytes(), filter=Name.DCTDecode)
    assert fixed(draft).question("alt_text").id == picture_id(file.read_bytes())


def test_alt_text_comes_from_the_answer_alone():
    done = fixed(with_logo()[0])
    assert (done.changes, done.document.with_role("Figure")[0].alt) == (set(), None)
    assert done.answered(alt_text="A blue shield").document.with_role("Figure")[0].alt == "A blue shield"
    decorated = done.answered(alt_text="decorative")
    assert (decorated.outline, decorated.failures) == ("P Caption", [])
    assert decorated.document.pages[0].graphics[0].mark.artifact


@pytest.mark.parametrize("alt", ["P7#yIS1", "P120C3T2#y1", "IMG_2041.jpg", "6f9619ff-8b86-d011-b42d-00c04fc964ff"])
def test_alt_text_that_says_nothing_is_asked_again(alt):
    draft, figure = with_logo()
    figure.Alt = alt
    assert [seen.outcome for seen in observe(draft, "alt-quality")] == ["needs_review"]
    assert alt in fixed(draft).question("alt_text").prompt


def test_twin_figures_differ_in_their_surroundings_and_address():
    draft = Draft()
    for words in ("North branch", "South branch"):
        draft.block("P", words)
        draft.image(draft.tag("Figure"), Image.new("RGB", (20, 10)), 80, 40)
    north, south = observe(draft, "figure-alt")
    assert north.identity == south.identity
    assert north.surroundings != south.surroundings and north.address != south.address


def test_contrast_is_fixed_only_when_asked_and_by_as_little_as_passes():
    draft = Draft()
    draft.block("P", "Pale blue on white", colour="0.5 0.7 1")
    draft.draw(ARTIFACT, f"0 0 0.4 rg {LEFT - 5} {draft.y - 8} 300 24 re f")
    draft.block("P", "Grey on navy", colour="0.35 0.35 0.35")
    draft.block("P", "Black stays")
    assert fixed(draft).failures == ["contrast"]
    done = fixed(draft, fix_contrast=True)
    blue, grey, black = ([float(part) for part in run.ink.fill[1].split()] for run in done.document.pages[0].runs)
    assert done.failures == []
    assert 0.6 < blue[2] < 0.8 and blue[0] < blue[1] < blue[2] and 0.35 < grey[0] < 0.7 and black == [0.1] * 3


def test_a_colour_that_was_set_after_a_path_comes_back_without_the_path():
    draft = Draft()
    draft.draw(ARTIFACT, "72 500 200 100 re 0.7 0.7 0.7 rg f")
    draft.draw(draft.tag("P"), "BT /Regular 11 Tf 72 700 Td (Pale grey on white) Tj ET")
    done = fixed(draft, fix_contrast=True)
    operators = [str(step.operator) for step in parse_content_stream(done.pdf.pages[0])]
    assert (done.changes, operators.count("re")) == ({("contrast", "certain")}, 1)


CELLS = st.tuples(st.integers(0, 4), st.sampled_from([1, 1, 1, 2, 3, 9]), st.sampled_from([1, 1, 1, 2, 3]))


@given(st.lists(st.lists(CELLS, max_size=4, unique_by=lambda cell: cell[0]), min_size=1, max_size=5))
def test_any_table_comes_out_regular_with_its_cells_in_order(rows):
    draft = Draft()
    table = draft.tag("Table")
    for number, cells in enumerate(rows):
        row = draft.tag("TR", table)
        for column, row_span, column_span in sorted(cells):
            cell = draft.tag("TD", row, A=attributes("Table", RowSpan=row_span, ColSpan=column_span))
            draft.text(cell, f"Cell {number}{column}", LEFT + 90 * column)
        draft.y -= 20
    done = fixed(draft)
    assert done.failures == []
    assert spoken(done).split()[1::2] == [
        f"{number}{cell[0]}" for number, row in enumerate(rows) for cell in sorted(row)
    ]
