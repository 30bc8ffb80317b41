"""The font of recognized text. It is never painted, so its glyphs are plain boxes."""

import io

import pikepdf
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pikepdf import Dictionary, Name

from preflight.repair.pdf.cmaps import unicode_cmap
from preflight.repair.pdf.ocr.records import SPACE_WIDTH, WIDTH

_ASCENT, _DESCENT = 780, -220


def _program(name: str) -> bytes:
    pen = TTGlyphPen(None)
    pen.moveTo((0, _DESCENT))
    for corner in ((0, _ASCENT), (WIDTH, _ASCENT), (WIDTH, _DESCENT)):
        pen.lineTo(corner)
    pen.closePath()
    box, blank = pen.glyph(), TTGlyphPen(None).glyph()
    builder = FontBuilder(1000)
    builder.updateHead(created=0, modified=0)  # so that the same input gives the same file
    builder.setupGlyphOrder([".notdef", "space", "box"])
    builder.setupCharacterMap({32: "space"})
    builder.setupGlyf({".notdef": blank, "space": blank, "box": box})
    builder.setupHorizontalMetrics({".notdef": (WIDTH, 0), "space": (SPACE_WIDTH, 0), "box": (WIDTH, 0)})
    builder.setupHorizontalHeader(ascent=_ASCENT, descent=_DESCENT)
    builder.setupNameTable({"familyName": name, "styleName": "Regular", "psName": name})
    builder.setupOS2(fsType=0)
    builder.setupPost()
    builder.save(data := io.BytesIO())
    return data.getvalue()


def codes_of(characters: set[str]) -> dict[str, int]:
    return {character: code for code, character in enumerate([" ", *sorted(characters - {" "})], 1)}


def unpainted_font(pdf: pikepdf.Pdf, name: str, codes: dict[str, int]) -> pikepdf.Object:
    program = _program(name)
    descriptor = Dictionary(
        Type=Name.FontDescriptor,
        FontName=Name(f"/{name}"),
        Flags=4,
        FontBBox=[0, _DESCENT, WIDTH, _ASCENT],
        ItalicAngle=0,
        Ascent=_ASCENT,
        Descent=_DESCENT,
        CapHeight=_ASCENT,
        StemV=80,
        FontFile2=pdf.make_stream(program, Length1=len(program)),
    )
    face = Dictionary(
        Type=Name.Font,
        Subtype=Name.CIDFontType2,
        BaseFont=descriptor.FontName,
        CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
        FontDescriptor=pdf.make_indirect(descriptor),
        DW=WIDTH,
        W=[1, [SPACE_WIDTH]],
        CIDToGIDMap=pdf.make_stream(b"\0\0\0\1" + b"\0\2" * (len(codes) - 1)),
    )
    font = Dictionary(
        Type=Name.Font,
        Subtype=Name.Type0,
        BaseFont=descriptor.FontName,
        Encoding=Name("/Identity-H"),
        DescendantFonts=[pdf.make_indirect(face)],
        ToUnicode=pdf.make_stream(unicode_cmap({code: text for text, code in codes.items()}, 2)),
    )
    return pdf.make_indirect(font)
