"""Files that look tagged and are not read as they look: each is found, and the fix mends it."""

import io

import pikepdf
import pypdfium2
import pytest
from pikepdf import Array, Dictionary, Name
from PIL import Image

from preflight.engines.pdf.engine import scan
from preflight.engines.pdf.joining import join_runs
from tests.pdf import typefaces
from tests.pdf.builder import LEFT, PROSE, Draft
from tests.pdf.scanning import PART_ONE, observe
from tests.repair.pdf_fixing import CASES, fixed


def case(name):
    return (CASES / f"{name}.pdf").read_bytes()


def outcomes(data, rule):
    return [seen.outcome for seen in observe(data, rule)]


def spoken(done):
    return " ".join(join_runs([run for piece in done.document.structure.pieces for run in piece.runs]).split())


def merged_with_a_link():
    def part(words):
        draft = Draft()
        draft.block("P", words)
        draft.link("Opening hours")
        return pikepdf.open(io.BytesIO(draft.save()))

    first, second, saved = part(PROSE[0]), part(PROSE[1]), io.BytesIO()
    first.pages.append(second.pages[0])
    first.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("make", [lambda: case("merged-tagged"), merged_with_a_link])
def test_a_page_merged_in_from_another_tagged_file_fails_and_is_tagged(make):
    data = make()
    assert {(seen.outcome, seen.location.page_number) for seen in observe(data, "untagged-text")} == {("failed", 2)}
    done = fixed(data)
    pieces = done.document.structure.pieces
    assert all(run.mark.piece for run in done.document.pages[1].runs if run.text.strip())
    assert all(len({run.page for run in piece.runs}) < 2 for piece in pieces)
    assert len({link.element for link in done.document.annotations()}) == len(done.document.annotations())


def word_by_word():
    draft = Draft()
    paragraph, x = draft.tag("P"), LEFT
    for word in ("Bring", "your", "library", "card"):
        x = draft.text(draft.tag("Span", paragraph), word, x) + 3
    return draft.save()


@pytest.mark.parametrize(
    ("make", "words"),
    [(lambda: case("joined-words"), "Notes for plot holders"), (word_by_word, "Bring your library card")],
)
def test_words_that_only_gaps_part_fail_and_get_spaces(make, words):
    assert outcomes(make(), "word-spaces") == ["failed"]
    done = fixed(make())
    assert done.changes == {("word-spaces", "certain")}
    runs = [run for piece in done.document.structure.pieces for run in piece.runs]
    assert words in "".join(run.text for run in runs)
    assert not any(run.gaps for run in runs)


def test_spaced_letters_and_a_tab_are_no_joined_words():
    draft = Draft()
    draft.draw(draft.tag("H1"), "BT /Bold 18 Tf 72 750 Td [(N)-400(O)-400(T)-400(E)-400(S)] TJ ET")
    draft.draw(draft.tag("P"), "BT /Regular 11 Tf 72 700 Td [(Opens)-800(on Monday at nine)] TJ ET")
    assert outcomes(draft, "word-spaces") == []


def test_the_ligatures_of_a_bitmap_font_fail_and_are_recovered():
    assert outcomes(case("type3-ligatures"), "missing-letters") == ["failed"]
    done = fixed(case("type3-ligatures"))
    assert ("unicode-map", "inferred") in done.changes
    assert "The first office on the field offers sufficient coffee." in spoken(done)
    assert "first office" in pypdfium2.PdfDocument(done.data)[0].get_textpage().get_text_range()
    assert outcomes(done.data, "missing-letters") == []


def test_a_bitmap_font_with_other_shapes_at_the_letters_codes_is_not_guessed():
    with pikepdf.open(CASES / "type3-ligatures.pdf") as pdf:
        shapes = pdf.pages[0].Resources.Font.F33.CharProcs
        for short, other in (("/a97", "/a112"), ("/a101", "/a108"), ("/a111", "/a121")):
            shapes[short], shapes[other] = shapes[other], shapes[short]
        pdf.save(saved := io.BytesIO())
    assert outcomes(fixed(saved.getvalue()).data, "missing-letters") != []


def test_a_letter_that_is_mapped_to_a_control_character_fails_and_is_recovered_from_its_name():
    draft = Draft()
    font = typefaces.truetype(draft.pdf)
    font.ToUnicode = typefaces.to_unicode(draft.pdf, {code: chr(code) for code in range(32, 127)} | {102: "\x1c"})
    draft.show(font, b"The office is open".hex())
    assert outcomes(draft, "missing-letters") == ["failed"]
    done = fixed(draft)
    assert (spoken(done), done.changes) == ("The office is open", {("unicode-map", "certain")})


@pytest.mark.parametrize("turn", [0, 90])
def test_text_in_bitmap_fonts_is_tagged(turn):
    with pikepdf.open(CASES / "type3-not-tagged.pdf") as pdf:
        pdf.pages[0].Rotate, pdf.pages[0].MediaBox = turn, [0, turn, 595 - turn / 7, 842]
        pdf.save(saved := io.BytesIO())
    done = fixed(saved.getvalue())
    assert done.outline.startswith("H1 P")
    assert "Bonfires are allowed" in spoken(done)


def held_by_an_earlier_tag():
    draft = Draft()
    heading, _ = draft.heading("Rooms"), draft.block("P", PROSE[0])
    heading.K.append(Dictionary(Type=Name.MCR, Pg=draft.page, MCID=1))
    return draft.save()


@pytest.mark.parametrize("make", [lambda: case("shared-mcid"), held_by_an_earlier_tag])
def test_content_in_two_tags_fails_and_stays_in_the_one_that_it_names(make):
    assert outcomes(make(), "shared-content") == ["failed"]
    done = fixed(make())
    structure = done.document.structure
    assert (done.failures, structure.shared) == ([], [])
    assert structure.text_of(done.document.with_role("H1")[0]) == "Rooms"


def with_attachment(name, *, pinned):
    draft = Draft()
    draft.block("P", *PROSE)
    file = pikepdf.AttachedFileSpec(draft.pdf, b"content", filename=name)
    if pinned:
        draft.annotate("FileAttachment", FS=file.obj)
    else:
        draft.pdf.attachments[name] = file
    return draft.save()


@pytest.mark.parametrize(
    ("make", "unread"),
    [
        (lambda: case("portfolio"), ["minutes.pdf"]),
        (lambda: with_attachment("budget.xlsx", pinned=False), ["budget.xlsx"]),
        (lambda: with_attachment("Annex", pinned=True), ["Annex"]),
        (lambda: with_attachment("factur-x.xml", pinned=False), []),
    ],
)
def test_attached_documents_make_the_scan_incomplete(make, unread):
    assert [name for each in scan(make(), PART_ONE).limitations if each.incomplete for name in each.names] == unread


def boxes_of(done, role):
    return [element.attribute("Layout", "/BBox") for element in done.document.with_role(role)]


@pytest.mark.parametrize("retag", [False, True])
def test_figures_and_tables_state_their_boxes(retag):
    draft = Draft()
    draft.page.CropBox = Array([20, 30, 600, 780])
    draft.image(draft.tag("Figure", Alt="The crest"), Image.effect_mandelbrot((40, 40), (-2, -1, 1, 1), 20), 80, 60)
    draft.table([("Day", "Opens", "Closes"), ("Monday", "9", "17"), ("Thursday", "9", "21"), ("Friday", "9", "17")])
    assert outcomes(draft, "bounding-box") == ["failed"]
    done = fixed(draft, retag=retag)
    assert boxes_of(done, "Figure") == [[72, 680, 152, 740]]
    ((left, bottom, right, top),) = boxes_of(done, "Table")
    assert (left, right > 392, bottom < 592, 652 < top < 680) == (72, True, True, True)


def test_a_table_over_two_pages_has_no_box():
    draft = Draft()
    draft.image(draft.tag("Figure", Alt="The crest"), Image.new("RGB", (8, 8), "navy"), 80, 60)
    table = draft.table([("Day", "Opens"), ("Monday", "9")])
    draft.new_page()
    row = draft.tag("TR", table)
    for column, words in enumerate(("Friday", "10")):
        draft.text(draft.tag("TD", row), words, LEFT + 160 * column)
    assert boxes_of(fixed(draft), "Table") == [None]
