"""Fixes of fonts."""

import io

import pytest
from fontTools.ttLib import TTFont
from pikepdf import Dictionary, Name

from preflight.repair.pdf.fonts import installed
from tests.pdf import typefaces
from tests.pdf.builder import Draft, xmp
from tests.pdf.scanning import observe
from tests.repair.pdf_fixing import fixed

NARROW, WIDE = b"Hi ABC".hex(), "Hi ABC".encode("utf-16-be").hex()


def showing(make, codes, spoil=lambda font, pdf: None):
    draft = Draft()
    font = make(draft.pdf)
    spoil(font, draft.pdf)
    draft.show(font, codes)
    return draft


def named(name, subtype="Type1", **entries):
    return lambda pdf: Dictionary(Type=Name.Font, Subtype=Name(f"/{subtype}"), BaseFont=Name(f"/{name}"), **entries)


def text_of(done):
    return "".join(run.text for run in done.document.pages[0].runs)


def with_cid_set(font, pdf):
    font.DescendantFonts[0].FontDescriptor.CIDSet = pdf.make_stream(b"\x80")


def test_a_wrong_glyph_list_goes_but_is_corrected_in_pdfa_1():
    draft = showing(typefaces.composite, WIDE, with_cid_set)
    assert "/CIDSet" not in fixed(draft).document.pages[0].runs[0].font.descriptor
    part = '<pdfuaid:part>1</pdfuaid:part><pdfaid:part xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/">1</pdfaid:part>'
    draft.catalog.Metadata.write(xmp(identifier=part))
    done = fixed(draft)
    assert done.failures == [] and b"/CIDSet" in done.data and b"/ObjStm" not in done.data


def test_a_missing_cid_map_is_stated():
    glyphs = typefaces.liberation()[1]
    draft = showing(
        typefaces.composite, f"{glyphs[65]:04x}", lambda font, _: font.DescendantFonts[0].__delitem__("/CIDToGIDMap")
    )
    assert ("font-cid-map", "certain") in fixed(draft).changes


@pytest.mark.parametrize("make", [typefaces.truetype, typefaces.compact])
def test_widths_are_changed_in_the_program_so_that_no_text_moves(make):
    def widen(font, _):
        font.Widths[65 - int(font.FirstChar)] = 700

    draft = showing(make, b"ABC".hex(), widen)
    done = fixed(draft)
    assert (done.changes, done.failures) == ({("glyph-width", "certain")}, [])
    assert done.document.pages[0].runs[0].font.declared_width(65) == 700


def test_unicode_is_recovered_from_the_program():
    done = fixed(showing(typefaces.composite, WIDE, lambda font, _: font.__delitem__("/ToUnicode")))
    assert (text_of(done), done.failures) == ("Hi ABC", [])


def test_glyphs_that_the_program_does_not_name_stay_unmapped():
    def strip(font, pdf):
        program = TTFont(io.BytesIO(typefaces.liberation()[0]))
        del program["cmap"], program["post"], font["/ToUnicode"]
        program.save(saved := io.BytesIO())
        font.DescendantFonts[0].FontDescriptor.FontFile2.write(saved.getvalue())

    done = fixed(showing(typefaces.composite, WIDE, strip))
    assert (done.asked, done.failures) == (["check"], ["unicode-map"])


def test_a_missing_encoding_is_stated():
    assert fixed(showing(typefaces.truetype, NARROW, lambda font, _: font.__delitem__("/Encoding"))).failures == []


@pytest.mark.parametrize(
    ("name", "codes", "text", "embedded"),
    [
        ("Helvetica-BoldOblique", NARROW + "27", "Hi ABC’", "LiberationSans-BoldItalic"),
        ("Times-Roman", NARROW, "Hi ABC", "LiberationSerif"),
        ("GillSans", "20", " ", "LiberationSans"),
    ],
)
def test_fonts_are_embedded_only_when_asked(name, codes, text, embedded):
    draft = showing(named(name), codes)
    assert fixed(draft).failures == ["font-embedded"]
    done = fixed(draft, embed_fonts=True)
    assert (text_of(done), done.document.pages[0].runs[0].font.name, done.failures) == (text, embedded, [])


def test_a_composite_font_is_embedded_by_its_unicode_map():
    def unembed(font, _):
        font.DescendantFonts[0].BaseFont = Name.ArialMT
        del font.DescendantFonts[0].FontDescriptor.FontFile2

    done = fixed(showing(typefaces.composite, WIDE, unembed), embed_fonts=True)
    assert (text_of(done), done.failures) == ("Hi ABC", [])


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (named("GillSans"), "is installed"),
        (named("Arial", "TrueType", FirstChar=0, Widths=[900] * 256, Encoding=Name.WinAnsiEncoding), "other widths"),
    ],
)
def test_a_font_with_no_match_is_left_with_the_reason(make, reason):
    result = fixed(showing(make, NARROW), embed_fonts=True).result
    assert result.data is None and reason in result.notes[0].message


def test_a_font_whose_licence_forbids_it_is_not_embedded(tmp_path, monkeypatch):
    program = TTFont(typefaces.FOLDER / "LiberationSans-Regular.ttf")
    program["OS/2"].fsType = 2
    program.save(file := tmp_path / "LiberationSans-Regular.ttf")
    monkeypatch.setattr(installed, "_files", lambda: [file])
    result = fixed(showing(named("Helvetica"), NARROW), embed_fonts=True).result
    assert result.data is None and "licence" in result.notes[0].message


def test_a_glyph_name_that_only_convention_explains_gets_a_unicode_value():
    def rename(font, _):
        font.Encoding = Dictionary(BaseEncoding=Name.WinAnsiEncoding, Differences=[65, Name("/f_i")])

    draft = showing(typefaces.compact, b"AB".hex(), rename)
    assert len(observe(draft, "unicode-map")) == 1
    done = fixed(draft)
    assert (text_of(done), observe(done.data, "unicode-map")) == ("fiB", [])
