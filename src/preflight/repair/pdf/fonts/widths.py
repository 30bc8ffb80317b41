"""Makes a font program agree with the widths that the PDF declares.

The declared widths place the text, so they stay. The program's own move nothing on a page.
"""

import io
import re
from types import SimpleNamespace

from fontTools.cffLib import CFFFontSet
from fontTools.misc.psCharStrings import T2WidthExtractor
from pikepdf import Dictionary

from preflight.engines.pdf.fonts.font import Font
from preflight.engines.pdf.fonts.programs import Compact, TrueType
from preflight.engines.pdf.rules import glyphs as rules
from preflight.repair.pdf.fonts.dictionaries import face_of, fonts_in_use
from preflight.repair.pdf.fonts.files import DamagedFont, font_errors, open_truetype, saved
from preflight.repair.pdf.job import PdfRepair

_UNSTATED = -(10**6)  # no glyph is this wide
Widths = dict[int | str, float]  # by a glyph's index or name, in thousandths of the font size


def _wanted_widths(font: Font) -> Widths:
    """Without the glyphs that two codes declare different widths for."""
    by_glyph: dict[int | str | None, list[int]] = {}
    for code in font.painted.first_use:
        by_glyph.setdefault(font.program_glyph(code), []).append(code)
    wrong, declared = rules.wrong_widths(font), font.painted.widths
    return {
        glyph: declared[codes[0]]
        for glyph, codes in by_glyph.items()
        if glyph is not None and codes[0] in wrong and len({declared[code] for code in codes}) == 1
    }


def _truetype_with(data: bytes, widths: Widths) -> bytes:
    program = open_truetype(data)
    # Numbered names spare it the reading of the tables that name the glyphs, which subsets often damage.
    program.setGlyphOrder([f"glyph{index}" for index in range(program["maxp"].numGlyphs)])
    metrics, units = program["hmtx"].metrics, program["head"].unitsPerEm
    for glyph, width in widths.items():
        metrics[f"glyph{glyph}"] = (round(width * units / 1000), metrics[f"glyph{glyph}"][1])
    return saved(program)


def _compact_with(data: bytes, widths: Widths, own: Compact) -> bytes:
    fonts, holder = CFFFontSet(), SimpleNamespace(recalcBBoxes=False)
    fonts.decompile(io.BytesIO(data), None)
    fonts.desubroutinize()
    for name, width in widths.items():
        outline = fonts[0].CharStrings[name]
        nominal = outline.private.nominalWidthX
        reader = T2WidthExtractor([], [], nominal, _UNSTATED)
        reader.execute(outline)
        is_stated = reader.width != _UNSTATED
        present = reader.width if is_stated else outline.private.defaultWidthX
        scale = (own.width(str(name)) or 1) / present if present else 1
        outline.program[:is_stated] = [round(width / scale) - nominal]
    out = io.BytesIO()
    fonts.compile(out, holder)
    return out.getvalue()


def _set_type3_widths(job: PdfRepair, font: Font) -> bool:
    procedures, scale = job.native(font.node).CharProcs, (font.node.numbers("/FontMatrix") or [0.001])[0] * 1000
    widths = _wanted_widths(font)
    for name, width in widths.items():
        data = font.node.node("/CharProcs").node(f"/{name}").data_if_readable()
        procedures[f"/{name}"] = job.pdf.make_stream(re.sub(rb"-?\d*\.?\d+", b"%.4f" % (width / scale), data, count=1))
    return bool(widths)


def _set_widths(job: PdfRepair, font: Font) -> bool:
    widths, data = _wanted_widths(font), font.file.data_if_readable()
    try:
        with font_errors():
            if widths and isinstance(font.program, TrueType):
                program = _truetype_with(data, widths)
            elif widths and isinstance(font.program, Compact) and data.startswith(b"\1"):
                program = _compact_with(data, widths, font.program)
            else:
                return False
    except DamagedFont:
        return False
    # Other fonts may share the descriptor or the program, with other widths.
    face, stream = face_of(job, font), job.pdf.make_stream(program)
    descriptor = Dictionary(dict(face.FontDescriptor.items()))
    key = next(key for key in ("/FontFile", "/FontFile2", "/FontFile3") if font.descriptor.node(key).is_stream)
    if "/Subtype" in descriptor[key]:
        stream.Subtype = descriptor[key].Subtype
    if isinstance(font.program, TrueType):
        stream.Length1 = len(program)
    descriptor[key] = stream
    face.FontDescriptor = job.pdf.make_indirect(descriptor)
    return True


def widths(job: PdfRepair) -> None:
    for font in fonts_in_use(job):
        if rules.wrong_widths(font) and (_set_type3_widths if font.subtype == "Type3" else _set_widths)(job, font):
            job.pages_changed()
            summary = "Made fonts agree with the widths that the document declares."
            job.journal.changed("pdf.glyph-width", "certain", summary, job.locate(font))
