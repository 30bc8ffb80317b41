"""However an exporter spells the content, the same text is read from the same place."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pikepdf import Name
from PIL import Image

from preflight.engines.pdf.engine import scan
from tests.pdf.builder import ARTIFACT, Draft
from tests.pdf.scanning import PART_ONE, observe
from tests.pdf.typefaces import liberation


def places(operators, **forms):
    """Of the text that the operators draw with no tag."""
    draft = Draft()
    for name, drawing in forms.items():
        draft.resources.XObject[f"/{name}"] = draft.form(drawing, Matrix=[1, 0, 0, 1, 50, 0])
    draft.draw(None, operators)
    return [(seen.location.excerpt, seen.location.bbox) for seen in observe(draft, "untagged-text")]


START = "BT /Regular 10 Tf 100 500 Td"
SPELLINGS = {
    "hexadecimal": f"{START} <4F70656E2028646179 7329> Tj ET",
    "octal escapes": rf"{START} (\117pen \050days\051) Tj ET",
    "balanced brackets": f"{START} (Open (days)) Tj ET",
    "a continued line": f"{START} (Op\\\nen (days)) Tj ET",
    "a gap for the space": rf"{START} [(Open) -278 (\(days\))] TJ ET",
    "no white space": "BT/Regular 10 Tf 100 500 Td[(Open )0((days))]TJ ET",
    "comments": f"% (not) Tj\n{START} % Tj )\n(Open (days)) Tj ET",
    "a scaled matrix": "q 2 0 0 2 0 0 cm BT /Regular 1 Tf 5 0 0 5 50 250 Tm (Open (days)) Tj ET Q",
    "the next line": "BT /Regular 10 Tf 12 TL 100 512 Td (Open (days)) ' ET",
    "an inline image first": f"BI /W 4 /H 1 /BPC 8 /CS /G ID (EI( EI\n{START} (Open (days)) Tj ET",
    "wrong operands first": f"1 2 cm Tf {START} (Open (days)) Tj ET",
    "a form XObject": "/Inner Do",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_text_and_its_box_do_not_depend_on_spelling(spelling):
    inner = "BT /Regular 10 Tf 50 500 Td (Open (days)) Tj ET"
    assert places(SPELLINGS[spelling], Inner=inner) == [("Open (days)", (100, 284.2, 155.0, 294.2))]


def test_brackets_may_nest_deeply():
    assert places(f"{START} (a((((((b))))))c) Tj ET")[0][0] == "a((((((b))))))c"


@given(
    st.lists(st.tuples(st.sampled_from("Wil me."), st.sampled_from([0, 0, -0.4, 0.9, 3, 30])), min_size=4, max_size=12)
)
def test_glyphs_placed_one_by_one_read_as_they_would_one_operator_at_a_time(glyphs):
    steps = "".join(f"<{ord(c):02X}> Tj\n{liberation()[2][ord(c)] / 100 + gap:.2f} 0 Td " for c, gap in glyphs)
    lines = "".join(f"BT /Regular 10 Tf 20 {y} Td {steps}<41> Tj (z) Tj ET\n" for y in (500, 400))
    quick, plain = places(lines), places(lines.replace("Tj\n", "Tj \n"))
    assert [text for text, _ in quick] == [text for text, _ in plain]
    assert quick[1][1] == pytest.approx(plain[1][1], abs=0.11)


@pytest.mark.parametrize(("alpha", "severity"), [(255, "minor"), (90, "critical")])
def test_a_picture_hides_text_only_if_its_soft_mask_is_solid(alpha, severity):
    draft = Draft()
    draft.text(None, "Click to edit the title")
    draft.y += 20
    draft.image(ARTIFACT, Image.new("L", (2, 2), 255), 300, 80)
    picture = draft.resources.XObject.Im0
    entries = {"Subtype": Name.Image, "Width": 2, "Height": 2, "ColorSpace": Name.DeviceGray, "BitsPerComponent": 8}
    picture.SMask = draft.pdf.make_stream(bytes([alpha] * 4), **entries)
    draft.block("P", "Welcome")
    assert [seen.severity or "critical" for seen in observe(draft, "untagged-text")] == [severity]


def test_two_sequences_may_not_share_an_id():
    draft = Draft()
    draft.block("P", "One.")
    assert observe(draft, "parent-tree") == []
    draft.content.append("/P <</MCID 0>> BDC BT /Regular 11 Tf 72 600 Td (Two.) Tj ET EMC")
    assert [(seen.outcome, seen.location.excerpt) for seen in observe(draft, "parent-tree")] == [("failed", "Two.")]


def test_a_bug_in_the_reader_is_not_taken_for_bad_operands(monkeypatch):
    def broken(*_):
        raise ValueError

    monkeypatch.setattr("preflight.engines.pdf.reading.content.multiply", broken)
    draft = Draft()
    draft.draw(ARTIFACT, "1 0 0 1 0 0 cm")
    (limitation,) = scan(draft.save(), PART_ONE).limitations
    assert limitation.incomplete and "fault in Preflight" in limitation.message and "broken" in limitation.traceback


@pytest.mark.parametrize("painting", ["f", "q 0.1 0.2 0.3 rg f Q", "0.1 0.2 0.3 rg f"])
def test_a_path_may_be_parted_from_its_painting(painting):
    draft = Draft()
    draft.draw(None, f"100 500 m 200 500 l 200 550 l h {painting}")
    assert observe(draft, "untagged-graphics")[0].location.bbox == (100, 242, 200, 292)
