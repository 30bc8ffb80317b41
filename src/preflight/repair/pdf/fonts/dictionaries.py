"""Entries of a font's dictionaries that follow from its program."""

from typing import Any

from pikepdf import Array, Name

from preflight.engines.pdf.fonts.encodings import BASE_ENCODINGS, text_of_name
from preflight.engines.pdf.fonts.font import Font
from preflight.engines.pdf.fonts.programs import TrueType
from preflight.engines.pdf.rules import fonts as rules
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.xmp import pdfa_part


def face_of(job: PdfRepair, font: Font) -> Any:
    """The dictionary that describes the glyphs, to be edited."""
    native = job.native(font.node)
    if not font.composite:
        return native
    return native.DescendantFonts[0] if isinstance(native.DescendantFonts, Array) else native.DescendantFonts


def fonts_in_use(job: PdfRepair) -> list[Font]:
    return [font for font in rules.used_fonts(job.document) if font.node.reference and font.face]


def glyph_lists(job: PdfRepair) -> None:
    """The lists are optional, and checkers disagree on what they should hold, so they go. PDF/A-1 needs them."""
    wrong = [font for font in fonts_in_use(job) if any(rules.glyph_list_faults(font))]
    required = bool(wrong) and pdfa_part(job.pdf) == "1"
    for font in wrong:
        descriptor, key = face_of(job, font).FontDescriptor, "/CIDSet" if font.composite else "/CharSet"
        if not required and key in descriptor:
            del descriptor[key]
        elif required and font.composite:
            bits = ((font.embedded_cids or 0) | 1 << 65535).to_bytes(8192)
            descriptor[key] = job.pdf.make_stream(bits.rstrip(b"\0"))
        elif required:
            descriptor[key] = "".join(f"/{name}" for name in sorted(font.embedded_names - {".notdef"}))
        summary = f"{'Corrected' if required else 'Removed'} wrong lists of a font's glyphs."
        job.journal.changed("pdf.font-glyph-list", "certain", summary, job.locate(font))


def cid_maps(job: PdfRepair) -> None:
    for font in fonts_in_use(job):
        if any(rules.cid_map_faults(font)):
            face_of(job, font).CIDToGIDMap = Name.Identity
            summary = "Stated the glyph order that viewers assume for a font."
            job.journal.changed("pdf.font-cid-map", "certain", summary, job.locate(font))


def _has_symbol_glyphs(font: Font) -> bool:
    """Whether its codes lead to the same glyphs without the Encoding, and to their text too."""
    program = font.program
    return isinstance(program, TrueType) and all(
        font.to_unicode
        and font.to_unicode.text(code) is not None
        and font.program_glyph(code)
        in (program.lookup((3, 0), 0xF000 + code), program.lookup((3, 0), code), program.lookup((1, 0), code))
        for code in font.shown
    )


def _reads_as_win_ansi(font: Font) -> bool:
    names = BASE_ENCODINGS["WinAnsiEncoding"]
    return all(
        code in font.differences or text_of_name(font.glyph_name(code) or "") == text_of_name(names[code])
        for code in font.shown
    )


def encodings(job: PdfRepair) -> None:
    for font in fonts_in_use(job):
        kinds = {fault.kind for fault in rules.truetype_faults(font)} if font.subtype == "TrueType" else set()
        native = job.native(font.node)
        if "31-024" in kinds and _has_symbol_glyphs(font):
            del native["/Encoding"]
        elif font.file and kinds & {"31-019", "31-020", "31-021"} and _reads_as_win_ansi(font):
            if font.differences:
                native.Encoding.BaseEncoding = Name.WinAnsiEncoding
            else:
                native.Encoding = Name.WinAnsiEncoding
        else:
            continue
        job.pages_changed()
        job.journal.changed("pdf.font-encoding", "certain", "Gave fonts a standard encoding.", job.locate(font))
