"""A picture is what the page shows of it: its question, and the picture that goes with that."""

import io

import pikepdf
import pytest
from pikepdf import Dictionary
from PIL import Image

from preflight.repair.journal import picture_id
from tests.pdf.builder import ARTIFACT, Draft
from tests.repair.pdf_fixing import fixed

PLAIN = "q 100 0 0 100 100 500 cm /Im Do Q"
ARROW = "0 0 0.5 rg 0 10 m 60 10 l 60 0 l 100 25 l 60 50 l 60 40 l 0 40 l f"


def photograph():
    """Red on the left, and blue on the right."""
    picture, saved = Image.new("RGB", (64, 64), "red"), io.BytesIO()
    picture.paste("blue", (32, 0, 64, 64))
    picture.save(saved, "JPEG")
    return saved.getvalue()


def question(figure, over="", comment=False):
    draft = Draft()
    entries = b"<</Subtype/Image/Width 64/Height 64/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/DCTDecode>>"
    draft.resources.XObject.Im = draft.pdf.make_stream(photograph(), pikepdf.Object.parse(entries))
    draft.draw(draft.tag("Figure"), figure)
    draft.draw(ARTIFACT, over)
    if comment:
        box = draft.form("0 g 0 0 612 792 re f")
        draft.annotate("Square", Rect=[149, 499, 201, 601], AP=Dictionary(N=box))
    return fixed(draft).question("alt_text")


def test_a_plain_picture_has_the_id_of_its_data_at_any_size_and_place():
    framed = f"q 99.8 499.8 100.4 100.4 re W n {PLAIN} Q"
    figures = (PLAIN, "q 40 0 0 30 300 200 cm /Im Do Q", framed)
    ids = {question(figure, over="100 500 100 1 re f").id for figure in figures}
    assert ids == {picture_id(photograph())}


def test_each_crop_mirror_turn_and_cover_is_another_picture():
    clips = ("100 500 50 100 re", "150 500 50 100 re", "100 500 90 100 re", "110 500 90 100 re")
    clips += ("100 500 m 200 500 l 200 600 l h", "100 500 m 100 600 l 200 600 l h")
    matrices = ("-100 0 0 100 200 500", "100 0 0 -100 100 600", "0 100 -100 0 200 500", "100 0 0 100 -30 500")
    figures = [PLAIN, *(f"q {clip} W n {PLAIN} Q" for clip in clips), *(f"q {each} cm /Im Do Q" for each in matrices)]
    figures += [f"q {each} cm {ARROW} Q" for each in ("1 0 0 1 100 500", "-1 0 0 1 200 500", "0 1 -1 0 200 500")]
    ids = [question(figure).id for figure in figures] + [question(PLAIN, over="120 520 30 30 re f").id]
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize(
    "hiding",
    [
        {"figure": f"q 100 500 48 100 re W n {PLAIN} Q"},
        {"figure": PLAIN, "over": "0 g 148 499 54 102 re f"},
        {"figure": PLAIN, "comment": True},
    ],
)
def test_the_picture_of_a_question_shows_nothing_that_the_page_hides(hiding):
    def shows_blue(asked):
        colours = Image.open(io.BytesIO(asked.picture)).convert("RGB").getcolors(1 << 24)
        return any(blue > 200 and red < 80 for _, (red, _, blue) in colours)

    assert shows_blue(question(PLAIN))
    assert not shows_blue(question(**hiding))
    assert question(**hiding).id != question(PLAIN).id
