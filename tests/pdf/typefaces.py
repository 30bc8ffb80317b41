"""Font dictionaries for made-up documents. They embed Liberation Sans (SIL Open Font License)."""

import io
from functools import cache
from pathlib import Path

from fontTools import subset
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable
from pikepdf import Dictionary, Name

FOLDER = Path("/usr/share/fonts/truetype/liberation")  # Debian's fonts-liberation
CHARACTERS = {code: bytes([code]).decode("cp1252") for code in [*range(32, 127), 0x95, *range(0xC0, 0x100)]}
SYMBOLIC, NONSYMBOLIC = 4, 32


def _saved(font):
    saved = io.BytesIO()
    font.save(saved)
    return saved.getvalue()


@cache
def liberation(style="Regular"):
    """The program, with each code's glyph index and width."""
    font = TTFont(FOLDER / f"LiberationSans-{style}.ttf", recalcTimestamp=False)
    subsetter = subset.Subsetter(subset.Options(hinting=False, layout_features=[], notdef_outline=True))
    subsetter.options.drop_tables += ["FFTM", "GSUB", "GPOS", "GDEF", "kern"]
    subsetter.populate(text="".join(CHARACTERS.values()))
    subsetter.subset(font)
    names = {code: font.getBestCmap()[ord(character)] for code, character in CHARACTERS.items()}
    widths = {code: round(font["hmtx"][name][0] * 1000 / font["head"].unitsPerEm) for code, name in names.items()}
    return _saved(font), {code: font.getGlyphID(name) for code, name in names.items()}, widths


def with_cmaps(*platforms):
    """The program with just these cmap subtables, each given as platform and encoding."""
    font = TTFont(io.BytesIO(liberation()[0]), recalcTimestamp=False)
    ascii_names = {code: name for code, name in font.getBestCmap().items() if code < 127}
    font["cmap"].tables = []
    for platform, encoding in platforms:
        table = CmapSubtable.newSubtable(4)
        table.platformID, table.platEncID, table.language = platform, encoding, 0
        table.cmap = {code + 0xF000 * ((platform, encoding) == (3, 0)): name for code, name in ascii_names.items()}
        font["cmap"].tables.append(table)
    return _saved(font)


def _descriptor(pdf, name, flags, **entries):
    metrics = {"FontBBox": [-200, -300, 1050, 910], "ItalicAngle": 0, "Ascent": 905, "Descent": -212, "StemV": 80}
    return pdf.make_indirect(
        Dictionary(Type=Name.FontDescriptor, FontName=name, Flags=flags, CapHeight=729, **metrics, **entries)
    )


def cmap_stream(pdf, body, code_space="<00> <FF>", header="", **entries):
    text = f"""/CIDInit /ProcSet findresource begin 12 dict begin begincmap {header}
        /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> def /CMapName /Own def
        1 begincodespacerange {code_space} endcodespacerange
        {body}
        endcmap CMapName currentdict /CMap defineresource pop end end"""
    return pdf.make_stream(text.encode(), **entries)


def to_unicode(pdf, texts, digits=2):
    pairs = [f"<{code:0{digits}x}> <{text.encode('utf-16-be').hex()}>" for code, text in texts.items()]
    parts = [pairs[start : start + 100] for start in range(0, len(pairs), 100)]
    body = "\n".join(f"{len(part)} beginbfchar {' '.join(part)} endbfchar" for part in parts)
    return cmap_stream(pdf, body, f"<{'0' * digits}> <{'F' * digits}>")


def truetype(pdf, style="Regular", program=None, flags=NONSYMBOLIC):
    own, _, widths = liberation(style)
    program, name = program or own, Name(f"/NOTICE+LiberationSans-{style}")
    font = Dictionary(
        Type=Name.Font,
        Subtype=Name.TrueType,
        BaseFont=name,
        FirstChar=32,
        LastChar=255,
        Widths=[widths.get(code, 0) for code in range(32, 256)],
        FontDescriptor=_descriptor(pdf, name, flags, FontFile2=pdf.make_stream(program, Length1=len(program))),
    )
    if flags == SYMBOLIC:
        font.ToUnicode = to_unicode(pdf, CHARACTERS)
    else:
        font.Encoding = Name.WinAnsiEncoding
    return pdf.make_indirect(font)


def composite(pdf):
    """Its codes are two bytes wide, and are those of Windows-1252."""
    program, glyphs, widths = liberation()
    name = Name("/NOTICE+LiberationSans-Wide")
    face = Dictionary(
        Type=Name.Font,
        Subtype=Name.CIDFontType2,
        BaseFont=name,
        CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
        CIDToGIDMap=pdf.make_stream(b"".join(glyphs.get(code, 0).to_bytes(2) for code in range(256))),
        W=[32, [widths.get(code, 0) for code in range(32, 256)]],
        FontDescriptor=_descriptor(pdf, name, SYMBOLIC, FontFile2=pdf.make_stream(program, Length1=len(program))),
    )
    font = Dictionary(
        Type=Name.Font,
        Subtype=Name.Type0,
        BaseFont=name,
        Encoding=Name("/Identity-H"),
        DescendantFonts=[pdf.make_indirect(face)],
        ToUnicode=to_unicode(pdf, CHARACTERS, 4),
    )
    return pdf.make_indirect(font)


def compact(pdf):
    """A CFF font that holds A, B and C, each 600 wide."""
    names, builder = [".notdef", "A", "B", "C"], FontBuilder(1000, isTTF=False)
    pen = T2CharStringPen(600, None)
    pen.moveTo((50, 0))
    pen.lineTo((300, 700))
    pen.lineTo((550, 0))
    pen.closePath()
    builder.setupGlyphOrder(names)
    builder.setupCFF("Wedges", {}, {name: pen.getCharString() for name in names}, {})
    program = pdf.make_stream(builder.font["CFF "].compile(builder.font), Subtype=Name.Type1C)
    name = Name("/NOTICE+Wedges")
    font = Dictionary(
        Type=Name.Font,
        Subtype=Name.Type1,
        BaseFont=name,
        Encoding=Name.WinAnsiEncoding,
        FirstChar=65,
        LastChar=68,
        Widths=[600] * 4,
        FontDescriptor=_descriptor(pdf, name, NONSYMBOLIC, FontFile3=program),
    )
    return pdf.make_indirect(font)
