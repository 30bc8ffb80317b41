"""Words that a sighted reader cannot see are in no title, tag, question or report."""

import io

import pikepdf
import pypdfium2
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pikepdf import Dictionary, Name
from PIL import Image

from tests.pdf.builder import ARTIFACT, LEFT, PROSE, Draft
from tests.pdf.scanning import observe
from tests.pdf.typefaces import liberation
from tests.repair.pdf_fixing import CASES, fixed, page_models
from tests.repair.untagged import STORY, Untagged, texts


def tagged_text(data):
    """As PDFium reads it, since Preflight's own reader blots out what is hidden."""
    found = []
    with pypdfium2.PdfDocument(data) as document:
        text = (page := document[0]).get_textpage()
        for index in range(text.count_chars()):
            item = pypdfium2.raw.FPDFText_GetTextObject(text.raw, index)
            if item and pypdfium2.raw.FPDFPageObj_GetMarkedContentID(item) >= 0:
                found.append(chr(pypdfium2.raw.FPDFText_GetUnicode(text.raw, index)))
        page.close()
    return "".join("".join(found).split())


def all_that_is_said(result):
    strings = [str(value) for item in result.pdf.objects if isinstance(item, Dictionary) for value in item.values()
               if isinstance(value, pikepdf.String)]  # fmt: skip
    packet = result.pdf.Root.Metadata.read_bytes().decode() if "/Metadata" in result.pdf.Root else ""
    reports = [result.result.changes, result.result.questions, observe(result.source), observe(result.data)]
    return " ".join([tagged_text(result.data), *strings, packet, repr(reports)])


def annotation(page, box, subtype, **entries):
    page.annotate(subtype, None, Rect=[box[0], box[1], box[0] + box[2], box[1] + box[3]], Contents=None, **entries)


def picture_over(page, box):
    page.resources.XObject.Cover = page.pdf.make_stream(
        b"\x20\x40\x90", Subtype=Name.Image, Width=1, Height=1, ColorSpace=Name.DeviceRGB, BitsPerComponent=8
    )
    page.draw(None, "q {2} 0 0 {3} {0} {1} cm /Cover Do Q".format(*box))


def stamp_over(page, box):
    annotation(page, box, "Stamp", AP=Dictionary(N=page.form("0 g 0 0 612 792 re f")))


def replaced(page, box):
    page.draw(None, "1 g {} {} {} {} re f".format(*box))
    page.draw(None, f"BT 0 g /Regular {box[3] * 0.7} Tf {box[0]} {page.y} Td (withheld) Tj ET")


def drawing(operators):
    return lambda page, box: page.draw(None, operators.format(*box, mid=box[1] + box[3] / 2, end=box[0] + box[2]))


def middle(box):
    return [box[0], box[1] + box[3] / 2, box[0] + box[2], box[1] + box[3] / 2]


def corners(box):
    left, bottom, right, top = box[0], box[1], box[0] + box[2], box[1] + box[3]
    return [left, bottom, right, bottom, right, top, left, top]


def hatching(box):
    return [f"{box[0]:f} {box[1] + y:f} m {box[0] + box[2]:f} {box[1] + y:f} l" for y in range(int(box[3]) + 1)]


COVERS = {
    "black box": drawing("0 g {} {} {} {} re f"),
    "white box": drawing("1 g {} {} {} {} re f"),
    "thick line": drawing("q 0 G {3} w {0} {mid} m {end} {mid} l S Q"),
    "picture": picture_over,
    "square": lambda page, box: annotation(page, box, "Square", IC=[0, 0, 0], C=[0, 0, 0]),
    "stamp": stamp_over,
    "other words": replaced,
    "redaction mark": lambda page, box: annotation(page, box, "Redact"),
    "bare line": lambda page, box: annotation(page, box, "Line", L=middle(box), C=[0], BS=Dictionary(W=box[3])),
    "bare polygon": lambda page, box: annotation(page, box, "Polygon", Vertices=corners(box), IC=[0, 0, 0]),
    "black field": lambda page, box: annotation(page, box, "Widget", FT=Name.Tx, T="a", MK=Dictionary(BG=[0])),
    "drawn field": lambda page, box: annotation(
        page, box, "Widget", FT=Name.Tx, T="b", AP=Dictionary(N=page.form("0 g 0 0 612 792 re f"))
    ),
    "thin lines": lambda page, box: page.draw(None, f"q 0 G 1.5 w {' S '.join(hatching(box))} S Q"),
    "scribble": lambda page, box: page.draw(None, f"q 0 G 1.5 w {' '.join(hatching(box))} S Q"),
}
GROUNDS = {"black on black": ("0 g", "0 g"), "ink on black": ("0 g", "0 0 0 1 k"), "blue": ("0 0 .6 rg", "0 0 .6 rg")}
STATES = {"white": "1 g", "unpainted": "3 Tr", "clipped": "0 0 9 9 re W n", "transparent": "/Clear gs"}


def write_line(page, before, secret, after, way, size=11, tag=None):
    def end_of(words, x):
        return x + sum(liberation("Regular")[2][code] for code in words.encode()) * size / 1000

    start = end_of(before, LEFT)
    end = end_of(secret, start)
    box = (start - 0.5, page.y - 0.25 * size, end - start + 1, 1.1 * size)
    if way in COVERS:
        page.text(tag, before + secret + after, size=size)
        COVERS[way](page, box)
    else:
        page.resources.ExtGState = Dictionary(Clear=Dictionary(ca=0))
        ground, state = GROUNDS.get(way, (None, STATES.get(way)))
        if ground:
            page.draw(None if tag is None else ARTIFACT, ground + " {} {} {} {} re f".format(*box))
        page.text(tag, before, size=size)
        page.draw(tag, f"q {state} BT /Regular {size} Tf {start:.2f} {page.y} Td ({secret}) Tj ET Q")
        page.text(tag, after, end, size)
    page.y -= 2 * size


secrets = st.text("qxzjkv", min_size=5, max_size=9).map(lambda letters: "Z" + letters)
ways = st.sampled_from([*COVERS, *GROUNDS, *STATES])


@settings(max_examples=25, deadline=None, derandomize=True, database=None, phases=[Phase.generate])
@given(hidden=st.lists(st.tuples(secrets, ways), min_size=3, max_size=3), turn=st.sampled_from([0, 90]))
def test_random_words_hidden_in_random_ways_are_said_nowhere(hidden, turn):
    page = Untagged()
    page.page.Rotate = turn
    write_line(page, "Complaint about ", hidden[0][0], "", hidden[0][1], size=20)
    page.write(*STORY)
    write_line(page, "The witness is ", hidden[1][0], " from the north end.", hidden[1][1])
    page.image(None, Image.radial_gradient("L"), 100, 60)
    page.field("field1", None, TU=None, Contents=None, Rect=[300, page.y - 3, 400, page.y + 10])
    page.y += 24
    write_line(page, "Name of ", hidden[2][0], "", hidden[2][1])
    result = fixed(page, pictures=False)
    said = all_that_is_said(result)
    for secret, _ in hidden:
        assert secret[:3] not in said and secret[-3:] not in said
    for shown in ("Complaintabout", "Thewitnessis", "fromthenorthend.", "Nameof"):
        assert shown in tagged_text(result.data)


@pytest.mark.parametrize("way", sorted({*COVERS, "black on black"} - {"other words"}))
def test_covered_words_are_reported_and_leave_the_authors_tags(way):
    page = Draft()
    page.heading("Complaint")
    write_line(page, "The witness is ", "Zelda Quarry", " from the north end.", way, tag=page.tag("P"))
    page.block("P", *PROSE)
    assert "Zelda" in tagged_text(page.save())
    (finding,) = observe(page, "covered-text")
    assert finding.outcome == "needs_review" and finding.message.startswith("11 letters")
    result = fixed(page)
    assert "Thewitnessisfromthenorthend." in tagged_text(result.data)
    assert "Zel" not in all_that_is_said(result)


def test_text_on_a_picture_under_a_highlight_or_in_white_on_a_box_is_seen():
    page = Untagged()
    page.image(None, Image.linear_gradient("L").point(lambda value: 200 + value // 5), 500, 100)
    page.y += 80
    page.write(STORY[0])
    page.y -= 100
    page.draw(None, f"0 0 .5 rg 60 {page.y - 5} 500 20 re f")
    page.write(STORY[1], colour="1 1 1")
    corners = [70, page.y + 10, 500, page.y + 10, 70, page.y - 3, 500, page.y - 3]
    annotation(page, (70, page.y - 3, 430, 13), "Highlight", C=[1, 1, 0], QuadPoints=corners)
    page.write(PROSE[0])
    assert " ".join(texts(fixed(page), "P")) == " ".join([*STORY, PROSE[0]])
    assert not observe(page, "covered-text")


def test_a_fix_that_follows_its_scan_hides_the_same_words():
    page = Untagged()
    page.image(None, Image.new("L", (4, 4)), 500, 100)
    page.y += 80
    page.write(STORY[0], colour="1 1 1")
    page.write("Zelda Quarry")
    source = page.save()
    alone = fixed(source).data
    observe(source)
    assert fixed(source).data == alone
    assert tagged_text(alone) == "".join(STORY[0].split())


@pytest.mark.parametrize("mode", [0, 3])
def test_a_copiers_text_is_seen_where_its_scan_shows_it(mode):
    printed = Untagged()
    write_line(printed, "The witness is ", "Zelda Quarry", " from the north end.", "black box")
    printed.write(*STORY)
    with pypdfium2.PdfDocument(printed.save()) as document:
        picture = document[0].render(scale=2).to_pil().convert("L")
    page = Untagged()
    page.draw(None, f"{mode} Tr")
    page.write("The witness is Zelda Quarry from the north end.", gap=8.25)
    page.write(*STORY)
    page.resources.XObject.Scan = page.pdf.make_stream(
        picture.tobytes(), Subtype=Name.Image, Width=1224, Height=1584, ColorSpace=Name.DeviceGray, BitsPerComponent=8
    )
    page.draw(None, "q 612 0 0 792 0 0 cm /Scan Do Q")
    text = tagged_text(fixed(page).data)
    assert text == "".join(["Thewitnessisfromthenorthend.", *"".join(STORY).split()])


@pytest.mark.parametrize(
    ("name", "asks_title"), [("text-blacked-out", True), ("unseen-text", True), ("clipped-text", False)]
)
def test_hidden_text_gives_no_title_and_no_tag(name, asks_title):
    source = (CASES / f"{name}.pdf").read_bytes()
    result = fixed(source)
    with pypdfium2.PdfDocument(io.BytesIO(source)) as document:
        everything = "".join(document[0].get_textpage().get_text_range().split())
    assert ("title" in result.asked) == asks_title
    assert len(tagged_text(result.data)) < len(everything) - 40
    assert not [run for run in result.document.pages[0].runs if run.unseen and not run.mark.artifact]
    if name == "text-blacked-out":
        assert texts(result, "H1") == ["Complaint against"]
        assert len(observe(source, "covered-text")) == 1


def test_an_amount_under_the_spaces_that_pad_its_currency_sign_is_seen():
    page = Untagged()
    page.image(None, Image.new("L", (4, 4), 250), 300, 60)
    page.y += 60
    page.draw(None, f"q 72 {page.y - 1} 95 9 re W n")
    page.text(None, "14,265,108", 110)
    page.text(None, "$" + " " * 26)
    page.draw(None, "Q")
    assert "14,265,108" in tagged_text(fixed(page).data)


def test_text_in_a_faded_group_is_unseen_whatever_its_own_state():
    page = Untagged()
    page.write(*STORY)
    page.resources.ExtGState = Dictionary(Faded=Dictionary(ca=0.01), Plain=Dictionary(ca=1, BM=Name.Normal))
    group = page.form("/Plain gs BT /Regular 12 Tf 72 200 Td (Zelda Quarry) Tj ET")
    group.Group, group.Resources = Dictionary(S=Name.Transparency), page.resources
    page.resources.XObject.Group = group
    page.draw(None, "q /Faded gs /Group Do Q")
    result = fixed(page)
    assert "Zel" not in all_that_is_said(result) + repr(texts(result))


def test_the_authors_title_and_link_descriptions_do_not_give_covered_words_away():
    page = Draft()
    page.heading("Complaint")
    box = [LEFT, page.y - 3, LEFT + 200, page.y + 11]
    write_line(page, "The witness is ", "Zelda Quarry", " from the north end.", "black box", tag=page.tag("P"))
    page.annotate("Link", None, Rect=box, Contents="The witness is Zelda Quarry")
    page.block("P", *PROSE)
    with pikepdf.open(io.BytesIO(page.save())) as pdf:
        del pdf.Root.Metadata, pdf.Root.ViewerPreferences
        pdf.docinfo.Title = "Complaint by Zelda Quarry"
        pdf.save(source := io.BytesIO())
    (finding,) = observe(source.getvalue(), "covered-text")
    assert finding.message.endswith("also in the title, and in a comment or a link's description.")
    result = fixed(source.getvalue())
    assert "Zel" not in all_that_is_said(result).replace("Complaint by Zelda Quarry", "", 1)
    assert "/ViewerPreferences" not in result.pdf.Root
    [question] = [each for each in result.result.questions if each.kind == "title"]
    answered = fixed(source.getvalue(), answers={question.id: "Complaint"})
    assert "Zel" not in all_that_is_said(answered) and answered.pdf.Root.ViewerPreferences.DisplayDocTitle


def test_a_note_under_a_box_is_not_described_by_its_words():
    page, box = Untagged(), (300, 100, 200, 30)
    page.write(*STORY)
    note = page.form("BT /Regular 12 Tf 0 0 Td (Zelda Quarry) Tj ET")
    note.Resources = page.resources
    annotation(page, box, "FreeText", AP=Dictionary(N=note))
    COVERS["square"](page, box)
    assert "Zel" not in all_that_is_said(fixed(page))


def test_bookmarks_and_the_review_hold_no_covered_words():
    page = Draft()
    for _ in range(21):
        page.heading("Hearing")
        write_line(page, "Statement of ", "Zelda Quarry", " today", "black box", size=16, tag=page.tag("H2"))
        page.block("P", *PROSE)
        page.new_page()
    result = fixed(page)
    assert result.pdf.Root.Outlines.First.Title == "Hearing"
    assert "Zel" not in all_that_is_said(result) + repr(page_models(result.data))
