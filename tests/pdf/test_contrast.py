import io
import struct
from itertools import product

import pikepdf
import pytest
from PIL import Image, ImageChops

from tests.pdf.builder import ARTIFACT, Draft
from tests.pdf.scanning import observe

BAND = "60 700 400 60 re f"


def judged(colour, behind="", rule="contrast", **look):
    draft = Draft()
    draft.draw(ARTIFACT, f"q {behind} Q")
    draft.text(draft.tag("P"), "Closed on public holidays", colour=colour, **look)
    return observe(draft, rule)


def test_pale_text_fails_with_its_ratio_and_colours():
    [seen] = judged("0.6 0.6 0.6")
    assert seen.outcome == "failed"
    assert seen.message == "The text has a contrast of 2.84:1 (#999999 on #ffffff); at 11 pt it needs 4.5:1."


@pytest.mark.parametrize(
    ("size", "style", "fails"), [(17, "Regular", True), (18, "Regular", False), (13, "Bold", True), (14, "Bold", False)]
)
def test_large_text_needs_less(size, style, fails):
    assert bool(judged("0.55 0.55 0.55", size=size, style=style)) == fails


@pytest.mark.parametrize(
    ("colour", "behind", "fails"),
    [
        ("1 1 1", f"0 0 0.4 rg {BAND}", False),
        ("0 0 0", f"0 0 0.4 rg {BAND}", True),
        ("1 1 1", f"0 0 0 rg {BAND} 1 0.8 0 rg {BAND}", True),
        ("1 1 1", f"0 0 0 1 k {BAND}", False),
        ("1 1 1", "0 0 0 rg 0 650 m 600 650 l 0 1200 l f", False),
        ("0 0 0", f"0 0 9 9 re W n 0 0 0 rg {BAND}", False),
    ],
    ids=["light on dark", "dark on dark", "the top layer", "ink", "a triangle", "clipped away"],
)
def test_the_background_is_what_is_drawn_behind_the_text(colour, behind, fails):
    assert [seen.outcome for seen in judged(colour, behind)] == ["failed"] * fails


@pytest.mark.parametrize(
    ("left", "right", "outcomes"),
    [("navy", "black", []), ("pink", "yellow", ["failed"]), ("black", "yellow", ["needs_review"])],
)
def test_text_on_a_picture_fails_only_where_all_of_it_is_too_faint(left, right, outcomes):
    draft, picture = Draft(), Image.new("RGB", (40, 10), left)
    picture.paste(right, (20, 0, 40, 10))
    draft.image(ARTIFACT, picture, 130, 40)
    draft.y += 40
    draft.text(draft.tag("P"), "Closed on public holidays", colour="1 1 1")
    assert [seen.outcome for seen in observe(draft, "contrast")] == outcomes


def press_profile():
    """Of a press on which only the black ink prints, and none too darkly."""
    ramp, corners = (
        bytes(range(256)),
        b"".join(bytes([90 if k else 255, 128, 128]) for *_, k in product((0, 1), repeat=4)),
    )
    matrix = struct.pack(">9I", *(65536 * (index % 4 == 0) for index in range(9)))
    table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + matrix + ramp * 4 + corners + ramp * 3
    header = struct.pack(
        ">I4xI12s12x4s28x3I48x", 144 + len(table), 0x2100000, b"prtrCMYKLab ", b"acsp", 63190, 65536, 54061
    )
    return header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


@pytest.mark.parametrize(("inks", "fails"), [((255, 255, 255, 40), True), ((0, 0, 0, 255), False)])
def test_a_print_photograph_has_the_colours_of_its_profile_whatever_its_size(inks, fails):
    def ratios(side):
        draft = Draft()
        ImageChops.invert(Image.new("CMYK", (side, side), inks)).save(jpeg := io.BytesIO(), "JPEG", quality=100)
        space = [pikepdf.Name.ICCBased, draft.pdf.make_stream(press_profile(), N=4)]
        entries = {"Subtype": pikepdf.Name.Image, "Filter": pikepdf.Name.DCTDecode, "BitsPerComponent": 8}
        draft.resources.XObject.Photo = draft.pdf.make_stream(
            jpeg.getvalue(), Width=side, Height=side, ColorSpace=space, **entries
        )
        draft.draw(ARTIFACT, "q 400 0 0 60 60 700 cm /Photo Do Q")
        draft.text(draft.tag("P"), "Closed on public holidays", colour="1 1 1")
        return [seen.message for seen in observe(draft, "contrast")]

    assert len(ratios(500)) == fails
    assert ratios(500) == ratios(16)


def test_the_unseen_text_layer_of_a_scan_is_not_judged():
    draft = Draft()
    draft.draw(draft.tag("P"), "BT 3 Tr 0.9 g /Regular 11 Tf 72 700 Td (Recognized words) Tj ET")
    assert observe(draft, "contrast") == []


def test_text_that_misses_only_the_enhanced_level_is_reported_only_there():
    assert (len(judged("0.4 0.4 0.4")), len(judged("0.4 0.4 0.4", rule="contrast-enhanced"))) == (0, 1)
    assert judged("0.6 0.6 0.6", rule="contrast-enhanced") == []


def test_text_that_is_painted_with_a_gradient_is_left_to_a_person():
    draft = Draft()
    draft.resources.Pattern = pikepdf.Object.parse(
        b"<</Fade <</PatternType 2 /Shading <</ShadingType 2 /ColorSpace /DeviceGray /Coords [72 0 300 0]"
        b" /Function <</FunctionType 2 /Domain [0 1] /C0 [0.5] /C1 [0.8] /N 1>>>>>>>>"
    )
    draft.draw(draft.tag("P"), "BT /Pattern cs /Fade scn /Regular 11 Tf 72 700 Td (Closed on public holidays) Tj ET")
    assert [seen.outcome for seen in observe(draft, "contrast")] == ["needs_review"]
