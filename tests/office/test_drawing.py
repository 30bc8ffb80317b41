"""A question shows its chart, shapes or slide, and nothing of them that a sighted reader does not see."""

import io
from contextlib import closing

import pytest
from PIL import Image

from preflight.assessment.plan import Plan
from preflight.cli.fixing.memory import Folder
from preflight.engines.runner import Engines
from preflight.fixes.fixing import Order, fix_file
from preflight.repair.contract import FixOptions, Subject
from preflight.repair.office.pptx.proof import proof_of
from tests.conftest import unavailable
from tests.docx import builder as word
from tests.office import sheets, slides
from tests.office.fixing import fix, halves, parts_of

# What is seen is green, and what is not is magenta.
GREEN, MAGENTA, BLACK = "00C000", "FF00FF", "000000"


@pytest.fixture(scope="module")
def engines():
    with closing(Engines(one_user=True)) as started:
        if lack := started.libreoffice.lack("docx"):
            unavailable(lack)
        yield started


def asked(engines, data, memory=None):
    report = fix_file(engines, data, Order(Plan(("wcag-2.2-aa@1.1.0",)), FixOptions(), {}, memory=memory))
    return [each for each in report.questions if each.kind == "alt_text" or each.location.slide]


def colours(question):
    pixels = [colour for _, colour in Image.open(io.BytesIO(question.picture)).getcolors(1 << 20)]
    tests = {
        GREEN: lambda r, g, b: g > 150 and max(r, b) < 60,
        MAGENTA: lambda r, g, b: min(r, b) > 200 and g < 80,
    }
    return {name for name, test in tests.items() if any(test(*each) for each in pixels)}


def drawn_deck():
    def box(colour, at, **said):
        return slides.shape(box=at, fill=slides.solid(colour), **said)

    secret = slides.shape(slides.run("Quillfeather", slides.solid(MAGENTA), 'sz="4000"'), box=(60, 100, 400, 60))
    cropped = slides.picture("Half").replace("<a:stretch>", '<a:srcRect r="55000"/><a:stretch>')
    seen = (
        *(secret, box(BLACK, (60, 100, 100, 60)), cropped),
        *(box(MAGENTA, (60, 400, 90, 90), attributes='hidden="1"'), box(MAGENTA, (800, 0, 90, 90))),
    )
    hidden = slides.slide(box(MAGENTA, (0, 0, 720, 540)), slides.picture(), attributes='show="0"')
    covered = slides.slide(slides.title(), slides.chart(), box(BLACK, (100, 160, 200, 100), alt="A cover"))
    titled = (
        "<c:chart><c:title><c:tx><c:rich><a:bodyPr/><a:p><a:r><a:t>Fees</a:t></a:r></a:p></c:rich></c:tx></c:title>"
    )
    files = {"ppt/media/image1.png": halves(f"#{GREEN}", f"#{MAGENTA}")}
    files["ppt/charts/chart1.xml"] = slides.chart_part("barChart", "").replace("<c:chart>", titled)
    return slides.deck(hidden, slides.slide(*seen), covered, files=files)


def test_a_slide_is_drawn_once_and_as_its_audience_sees_it(engines, tmp_path, monkeypatch):
    memory = Folder(str(tmp_path))
    questions = asked(engines, drawn_deck(), memory)
    hidden, seen, covered = ([each for each in questions if each.location.slide == number] for number in (1, 2, 3))
    assert {(each.picture, each.why_no_picture) for each in hidden} == {
        (None, "There is no picture, since the slide is hidden.")
    }
    assert [(each.kind, colours(each)) for each in seen] == [("alt_text", {GREEN}), ("title", {GREEN})]
    assert [(each.picture, "covered" in each.why_no_picture) for each in covered] == [(None, True)]
    monkeypatch.setattr(engines.libreoffice, "convert", lambda *_: pytest.fail("It is drawn again."))
    assert asked(engines, drawn_deck(), memory) == questions


def test_covered_words_never_reach_libreoffice():
    proof = parts_of(proof_of(drawn_deck(), {"q": Subject(slide=2)}).data)
    assert b"Quillfeather" not in proof["ppt/slides/slide2.xml"]


def test_without_libreoffice_the_question_says_why_it_has_no_picture(engines, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    [question] = asked(engines, sheets.workbook(sheets.rows(), sheets.chart()))
    assert (question.picture, "libreoffice-calc" in question.why_no_picture) == (None, True)


def test_a_sheets_chart_is_drawn_without_its_cells_or_hidden_rows(engines):
    def chart(book, sheet):
        drawn = book.add_chart({"type": "column"})
        for row, colour in ((1, GREEN), (2, MAGENTA)):
            drawn.add_series({"values": [sheet.name, row, 2, row, 2], "fill": {"color": f"#{colour}"}})
        sheet.set_row(2, None, None, {"hidden": True})
        sheet.insert_chart("E6", drawn)

    data = sheets.workbook(sheets.rows(), sheets.write("F8", "Under it", bg_color=f"#{MAGENTA}"), chart)
    assert [colours(each) for each in asked(engines, data)] == [{GREEN}]


def test_each_shape_of_a_word_document_is_drawn_by_itself(engines):
    def shape(colour, **options):
        outline = slides.place((0, 0, 144, 72)) + '<a:prstGeom prst="ellipse"><a:avLst/></a:prstGeom>'
        content = f"<wps:wsp><wps:cNvSpPr/><wps:spPr>{outline}{slides.solid(colour)}</wps:spPr><wps:bodyPr/></wps:wsp>"
        return word.p(word.drawing(word.SHAPE, content, **options))

    text = word.p(word.run("Quillfeather", word.shade(MAGENTA)))
    blocks = text, shape(GREEN, floating=True), shape(MAGENTA, alt="Another"), shape(GREEN)
    data = word.docx(*blocks, header=text + shape(GREEN))
    assert [colours(each) for each in asked(engines, data)] == [{GREEN}] * 3


def test_a_confirmation_lists_each_guess_with_its_place():
    lines = [word.p(word.run(text, '<w:b/><w:sz w:val="36"/>')) for text in ("Opening hours", "Fees")]
    prose = "The garden is open on every day of the week, from the morning until dusk."
    [question] = [each for each in fix(word.docx(lines[0], prose, lines[1], prose)).questions if each.kind == "confirm"]
    assert [(each.location.paragraph, each.location.excerpt) for each in question.guesses] == [
        (1, "Opening hours"),
        (3, "Fees"),
    ]
