"""What a sighted reader cannot see is in no title, question, picture or report."""

import io
import random

import pytest
from PIL import Image

from preflight.engines.ooxml.package import Package
from preflight.engines.ooxml.properties import read_title
from preflight.repair.journal import picture_id
from tests.docx import builder as word
from tests.office import sheets, slides
from tests.office.fixing import CASES, fix, found, halves, parts_of

BLACK = slides.solid("000000")


def said(data, **options):
    """All that a scan and a fix tell anyone, and all that the fix adds to the file."""
    result = fix(data, **options)
    before, after = parts_of(data), parts_of(result.data or data)
    reports = [(each.message, each.location) for each in found(data) + found(result.data or data)]
    return (
        repr((reports, result.changes, result.questions, result.notes, read_title(Package(result.data or data)))),
        before,
        after,
    )


def test_a_title_with_blacked_out_words_is_asked_for():
    data = (CASES / "title-blacked-out.docx").read_bytes()
    assert [each.suggestion for each in fix(data).questions if each.kind == "title"] == ["Complaint against"]
    assert "Quillfeather" not in said(data)[0]


def in_word(choose, secret):
    ink = lambda colour: word.val("color", colour)  # noqa: E731
    box = word.drawing(word.SHAPE, f"<wps:wsp><wps:spPr>{BLACK}</wps:spPr></wps:wsp>", floating=True, size=(200, 20))
    box = box.replace('behindDoc="1"', 'behindDoc="0"').replace('V relativeFrom="margin"', 'V relativeFrom="paragraph"')
    old_box = word.vml(
        "", 'style="position:absolute;margin-top:2pt;width:99pt;height:14pt;z-index:5" fillcolor="black"'
    )
    looks = [
        word.val("highlight", "black"),
        ink("000000") + word.shade("000000"),
        ink("1F3864") + word.shade("1F3864"),
        ink("FFFFFF"),
        ink("FDFDFD"),
        "<w:vanish/>",
        word.val("sz", 2),
    ]
    deleted = f'<w:del w:id="9" w:author="A"><w:r><w:delText>{secret}</w:delText></w:r></w:del>'
    ways = [*(word.run(secret, look) for look in looks), deleted, word.run(secret) + box, word.run(secret) + old_box]
    hidden = lambda: choose(ways)  # noqa: E731
    blocks = [
        word.p("Complaint against ", hidden(), style=choose(["Title", "Heading1", "Heading3"])),
        word.p(word.picture()),
        word.p("Figure of ", hidden(), style="Caption"),
        word.p("Name of ", hidden(), ": ", word.control(word.run("Type"), "<w:text/>")),
        word.p(word.link("https://example.org/a/", hidden())),
        word.table([word.cell(word.p("Who")), word.cell(word.p(hidden()))], ["a", "1"], ["b", "2"], header=False),
        word.p(word.text_box(word.p("See ", hidden()), floating=True)),
        word.p(word.PROSE),
    ]
    return word.docx(*blocks, title="", styles=word.style("Title") + word.style("Caption"))


def on_slides(choose, secret):
    def hidden(make, box):
        looks = [slides.solid("bg1"), "<a:noFill/>", slides.solid("000000", '<a:alpha val="2000"/>')]
        looks.append(BLACK + '<a:highlight><a:srgbClr val="000000"/></a:highlight>')
        runs = [*(slides.run(secret, look) for look in looks), slides.run(secret, attributes='sz="100"')]
        bar = (box[0], box[1], box[2] / 2, box[3])
        return choose(
            [
                *(make(slides.run("Against ") + each, box=box) for each in runs),
                make(secret, box=box) + slides.shape(box=box, fill=BLACK),
                make(secret, box=box) + slides.shape(box=bar, fill=BLACK, outline="ellipse"),
                make(secret, box=box) + slides.picture("A bar", box=box),
                make(secret, box=(-900, *box[1:])),
                slides.shape(box=box, fill=BLACK) + make(secret, box=box),
            ]
        )

    first = slides.slide(hidden(slides.title, (40, 20, 600, 60)), slides.picture())
    second = slides.slide(hidden(slides.shape, (40, 20, 600, 60)), slides.picture(source="animation"))
    return slides.deck(first, second, edits=[("docProps/core.xml", "Parks report", "")])


def in_sheets(choose, secret):
    def rich(book, sheet):
        sheet.write_rich_string("B1", "Against ", book.add_format({"font_color": "white"}), secret)

    plain = sheets.write("B1", secret)
    ways = [
        [sheets.write("B1", secret, font_color="white")],
        [sheets.write("B1", secret, bg_color="black")],
        [sheets.write("B1", secret, font_size=1)],
        [sheets.write("B1", secret, num_format=choose([";;;", "0;0;0;"]))],
        [plain, sheets.call("set_row", 0, None, None, {"hidden": True})],
        [plain, sheets.call("set_row", 0, 0.75)],
        [plain, sheets.call("set_column", 1, 1, None, None, {"hidden": True})],
        [plain, sheets.call("insert_textbox", "B1", "", {"fill": {"color": "black"}, "height": 20})],
        [plain, sheets.condition("B1", {"font_color": "white"}, type="no_blanks")],
        [sheets.merge("A1:B1", "Fees"), plain],
        [rich],
        [sheets.call("insert_textbox", "H9", secret, {"font": {"color": "white"}})],
    ]
    steps = [sheets.rows([["Walk", "Day", "Fee"], *sheets.ROWS[1:]], choose([0, 1])), *choose(ways)]
    return sheets.workbook(*steps, sheets.picture(choose(["E1", "C2"])), name="Sheet1", title="")


@pytest.mark.parametrize("build", [in_word, on_slides, in_sheets])
def test_words_that_are_hidden_in_any_way_are_quoted_nowhere_and_stay_hidden(build):
    chance = random.Random(28)
    for _ in range(40):
        secret = "".join(chance.choices("bcdfghjklmnpqrstvwxz", k=9)).title()
        text, before, after = said(build(chance.choice, secret), fix_contrast=True)
        assert secret not in text
        assert b"".join(after.values()).count(secret.encode()) == b"".join(before.values()).count(secret.encode())


def test_words_that_are_seen_are_still_quoted():
    shaded = word.run("Hall fees", word.shade("000000"))
    document = word.docx(word.p(shaded, style="Title"), title="", styles=word.style("Title"))
    banner = slides.shape(box=(40, 20, 600, 60), fill=BLACK)
    white = slides.title(slides.run("Hall fees", slides.solid("bg1")), box=(40, 20, 600, 60))
    deck = slides.deck(slides.slide(banner, white), edits=[("docProps/core.xml", "Parks report", "")])
    assert [read_title(Package(fix(each).data)) for each in (document, deck)] == ["Hall fees"] * 2


def sides(question):
    image = Image.open(io.BytesIO(question.picture))
    pixels = (image.getpixel((x, image.height // 2)) for x in (3, image.width - 4))
    return ["red" if red > 200 else "blue" if blue > 200 else "covered" for red, _, blue in pixels]


def with_picture(kind, crop="", turn=""):
    data, part = {
        "docx": (word.docx(word.p(word.picture())), "word/document.xml"),
        "pptx": (slides.deck(slides.slide(slides.title(), slides.picture())), "ppt/slides/slide1.xml"),
        "xlsx": (sheets.workbook(sheets.picture()), "xl/drawings/drawing1.xml"),
    }[kind]
    parts = {name: halves() if name.endswith(".png") else each for name, each in parts_of(data).items()}
    markup = parts[part].decode().replace("<a:stretch>", f"<a:srcRect {crop}/><a:stretch>")
    return word.zipped(parts | {part: markup.replace("<a:xfrm", f"<a:xfrm {turn}")})


def asked(data):
    return [each for each in fix(data).questions if each.kind == "alt_text"]


@pytest.mark.parametrize(
    ("crop", "turn", "shown"),
    [
        ('r="50000"', "", ["red", "red"]),
        ('l="50000"', "", ["blue", "blue"]),
        ("", 'rot="10800000"', ["blue", "red"]),
        ("", 'flipH="1"', ["blue", "red"]),
    ],
)
def test_each_view_of_a_picture_has_its_own_question_in_every_kind_of_file(crop, turn, shown):
    questions = [asked(with_picture(kind, crop, turn))[0] for kind in ("docx", "pptx", "xlsx")]
    assert [sides(each) for each in questions] == [shown] * 3
    assert len({each.id for each in questions} - {picture_id(halves())}) == 1


def test_a_whole_picture_keeps_its_id_and_four_views_get_four():
    assert {asked(with_picture(kind))[0].id for kind in ("docx", "pptx", "xlsx")} == {picture_id(halves())}
    assert len(asked((CASES / "crops.pptx").read_bytes())) == 4


def test_an_old_drawing_is_cropped_too():
    old = word.vml('<v:imagedata r:id="picture" cropleft="32768f"/>')
    [question] = asked(word.docx(word.p(old), files={"word/media/image1.png": halves()}))
    assert (question.id, sides(question)) == (asked(with_picture("pptx", 'l="50000"'))[0].id, ["blue", "blue"])


def test_what_a_shape_covers_is_not_in_the_picture_of_a_question():
    slide = slides.slide(slides.title(), slides.picture(), slides.shape(box=(500, 300, 100, 100), fill=BLACK))
    assert sides(asked(slides.deck(slide, files={"ppt/media/image1.png": halves()}))[0]) == ["red", "covered"]
    box = sheets.call("insert_textbox", "E2", "", {"fill": {"color": "black"}})
    assert asked(sheets.workbook(sheets.picture(), box))[0].picture is None


def test_the_answer_for_a_whole_picture_is_not_written_on_a_covered_copy():
    def covered(left):
        slide = slides.slide(slides.title(), slides.picture(), slides.shape(box=(left, 300, 100, 100), fill=BLACK))
        return slides.deck(slide, files={"ppt/media/image1.png": halves()})

    box = sheets.call("insert_textbox", "E2", "", {"fill": {"color": "black"}})
    sheet = sheets.workbook(sheets.picture(), box)
    [whole] = asked(sheets.workbook(sheets.picture()))
    answers = dict.fromkeys((picture_id(halves()), whole.id), "Ann Quillfeather beside the mayor")
    for data in (covered(500), sheet):
        assert "Quillfeather" not in repr(parts_of(fix(data, answers=answers).data or data))
        own = {asked(data)[0].id: "The mayor"}
        assert "The mayor" in repr(parts_of(fix(data, answers=own).data))
    assert asked(covered(500))[0].id != asked(covered(450))[0].id
