"""Fonts: that they are embedded, and that their dictionaries agree with their programs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from preflight.engines.common.wording import counted
from preflight.engines.contract import MAX_OTHER_PLACES
from preflight.engines.pdf.fonts.cmaps import IDENTITY_CMAPS, PREDEFINED, parse_cmap
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.objects import walk
from preflight.engines.pdf.rules.base import Fault, cite, condition, fix, rule

if TYPE_CHECKING:
    from preflight.engines.pdf.fonts.font import Font

EMBED = fix(
    "Embed the font again.",
    'open Print Production > Preflight, and run the fix-ups "Embed missing fonts" and "Fix potential font problems".',
    "use an OpenType font that allows embedding, and export with all fonts embedded (Word: the PDF/A option).",
)
_CID_SET = fix(
    "Remove the font's list of glyphs, or embed the font again.",
    'open Print Production > Preflight, and run the fix-up "Remove CIDset if incomplete".',
    "export again with an up-to-date exporter.",
)


def used_fonts(document: Document) -> list[Font]:
    return [font for font in document.fonts.values() if font.painted.first_use or font.unpainted.first_use]


def each_font(document: Document, judge: Callable[[Font], Iterable[Fault]]) -> Iterator[Fault]:
    """Exporters write one font many times over, as subsets. Each fault is reported once for its name."""
    faults: dict[tuple[str, str], Fault] = {}
    for font in used_fonts(document):
        for fault in judge(font):
            if (first := faults.setdefault((font.name, fault.kind), fault)) is not fault:
                first.occurrences += fault.occurrences
                first.others = [*first.others[:MAX_OTHER_PLACES], fault.subject, *fault.others]
    return iter(faults.values())


def _fault(font: Font, identifier: str, message: str, **cites: str) -> Fault:
    return Fault(message, font, identifier, condition(identifier) | cites)


@rule(
    "font-embedded",
    "Font is not embedded",
    "minor",
    cite("", "7.21.4.1", "8.4.5.5.1", "31-009"),
    EMBED,
    applies=used_fonts,
)
def font_embedded(document: Document) -> Iterator[Fault]:
    """A font that is not in the file is replaced by whichever one the reader's device has."""

    def judge(font: Font) -> Iterator[Fault]:
        if font.painted.first_use and font.subtype != "Type3" and not font.file:
            yield Fault("The font is not embedded.", font)

    return each_font(document, judge)


def _collection_faults(font: Font) -> Iterator[Fault]:
    name = font.encoding.name("/CMapName") if font.cmap else font.encoding_name
    if name in IDENTITY_CMAPS:
        return
    own, stated = font.face.node("/CIDSystemInfo"), font.encoding.node("/CIDSystemInfo")
    registry, ordering, supplement = (
        stated.text("/Registry"),
        stated.text("/Ordering"),
        stated.integer("/Supplement", -1),
    )
    if not font.cmap and name in PREDEFINED:
        registry, (ordering, supplement, _) = "Adobe", PREDEFINED[name]
    if registry is None or registry != own.text("/Registry"):
        yield _fault(font, "31-001", "The font and its CMap name different registries.")
    elif ordering is None or ordering != own.text("/Ordering"):
        yield _fault(font, "31-002", "The font and its CMap name different character collections.")
    elif not 0 <= own.integer("/Supplement", -1) <= supplement:
        yield _fault(font, "31-003", "The font's Supplement is missing, or above that of its CMap.")


@rule(
    "font-collection",
    "Composite font does not match its CMap",
    "minor",
    cite("", "7.21.3.1", "8.4.5.3.1", "31-001 31-002 31-003"),
    EMBED,
    applies=used_fonts,
)
def font_collection(document: Document) -> Iterator[Fault]:
    """A CIDFont and its CMap describe the same character collection."""
    return each_font(document, lambda font: _collection_faults(font) if font.composite else ())


def cid_map_faults(font: Font) -> Iterator[Fault]:
    if font.face.name("/Subtype") != "CIDFontType2" or not font.file:
        return
    if "/CIDToGIDMap" not in font.face:
        yield _fault(font, "31-005", "The font has no CIDToGIDMap.")
    elif font.face.name("/CIDToGIDMap") != "Identity" and not font.face.node("/CIDToGIDMap").is_stream:
        yield _fault(font, "31-004", "The font's CIDToGIDMap is neither a stream nor Identity.")


@rule(
    "font-cid-map",
    "TrueType CIDFont does not map CIDs to glyphs",
    "minor",
    cite("", "7.21.3.2", "8.4.5.3.2", "31-004 31-005"),
    EMBED,
    applies=used_fonts,
)
def font_cid_map(document: Document) -> Iterator[Fault]:
    """An embedded CIDFontType2 has a CIDToGIDMap that is a stream or Identity."""
    return each_font(document, cid_map_faults)


def _cmap_faults(font: Font) -> Iterator[Fault]:
    known = (*IDENTITY_CMAPS, *PREDEFINED)
    if not font.cmap:
        if font.encoding_name not in known:
            yield _fault(font, "31-006", "The font's CMap is neither predefined nor embedded.")
        return
    for stream in walk([font.encoding], "/UseCMap"):
        cmap = font.cmap if stream is font.encoding else parse_cmap(stream.data_if_readable())
        if cmap.writing_mode != stream.integer("/WMode"):
            yield _fault(font, "31-007", "The CMap's dictionary and its stream give different writing modes.")
        parents = (cmap.parent, stream.name("/UseCMap"), stream.node("/UseCMap").name("/CMapName"))
        if any(parent is not None and parent not in known for parent in parents):
            yield _fault(font, "31-008", "The font's CMap builds on one that is not predefined.")


@rule(
    "font-cmap",
    "CMap is missing or inconsistent",
    "minor",
    cite("", "7.21.3.3", "8.4.5.4", "31-006 31-007 31-008"),
    EMBED,
    applies=used_fonts,
)
def font_cmap(document: Document) -> Iterator[Fault]:
    """A viewer can find every CMap that the text depends on."""
    return each_font(document, lambda font: _cmap_faults(font) if font.composite else ())


def glyph_list_faults(font: Font) -> Iterator[Fault]:
    if not (font.subset and font.file):
        return
    if font.composite and (stream := font.descriptor.node("/CIDSet")) and (held := font.embedded_cids) is not None:
        # As bit sets with CID 0 left out, the lowest CID in the highest bit.
        data = stream.data_if_readable()[:8192].ljust(8192, b"\0")
        listed = int.from_bytes(data) & ~(1 << 65535)
        entry, identifiers = "CIDSet", ("31-014", "31-015")
        omitted, absent = (held & ~listed).bit_count(), (listed & ~held).bit_count()
    elif not font.composite and (text := font.descriptor.text("/CharSet")) is not None and font.embedded_names:
        names, embedded = set(re.findall(r"/([^\s/]+)", text)) - {".notdef"}, font.embedded_names - {".notdef"}
        entry, identifiers = "CharSet", ("31-012", "31-013")
        omitted, absent = len(embedded - names), len(names - embedded)
    else:
        return
    if omitted:
        yield _fault(font, identifiers[0], f"The font's {entry} leaves out {counted(omitted, 'glyph')} of its program.")
    if absent:
        yield _fault(font, identifiers[1], f"The font's {entry} lists {counted(absent, 'glyph')} not in its program.")


@rule(
    "font-glyph-list",
    "Font subset's list of glyphs is wrong",
    "info",
    cite("", "7.21.4.2", "", "31-012 31-013 31-014 31-015"),
    _CID_SET,
    applies=used_fonts,
)
def font_glyph_list(document: Document) -> Iterator[Fault]:
    """CharSet and CIDSet are optional, but where present they list just what the font program holds."""
    return each_font(document, glyph_list_faults)


def truetype_faults(font: Font) -> Iterator[Fault]:
    from preflight.engines.pdf.fonts.encodings import is_in_glyph_list

    cmaps = font.embedded_cmaps
    if font.symbolic:
        if "/Encoding" in font.node and font.encoding_name:
            yield _fault(font, "31-024", "The symbolic TrueType font has an Encoding.")
        if cmaps is not None and (3, 0) not in cmaps:
            identifier = "31-026" if cmaps else "31-025"
            cites = {"pdfua2": ""} if (1, 0) in cmaps else {}
            cites |= {"pdfua1": "", "matterhorn": ""} if len(cmaps) == 1 else {}
            if len(cites) < 3:
                yield _fault(font, identifier, "The symbolic TrueType font has no (3,0) cmap.", **cites)
        return
    if font.encoding_name not in ("MacRomanEncoding", "WinAnsiEncoding"):
        identifier = "31-021" if font.encoding_name else "31-020" if font.encoding else "31-019"
        yield _fault(font, identifier, "The TrueType font's encoding is neither MacRoman nor WinAnsi.")
    elif not all(map(is_in_glyph_list, font.differences.values())):
        yield _fault(font, "31-022", "The font's Differences use a name that is not in the Adobe Glyph List.")
    elif "/Differences" in font.encoding and cmaps is not None and (3, 1) not in cmaps:
        yield _fault(font, "31-023", "The font has Differences, but no (3,1) cmap.")
    if cmaps is not None and not cmaps & {(3, 1), (1, 0)}:
        cites = {"pdfua1": "", "matterhorn": ""} if cmaps - {(3, 0)} else {}
        yield _fault(font, "31-017", "The non-symbolic TrueType font has neither a (3,1) nor a (1,0) cmap.", **cites)


@rule(
    "font-encoding",
    "TrueType font's encoding is not standard",
    "minor",
    cite("", "7.21.6", "8.4.5.7", "31-017 31-019 31-020 31-021 31-022 31-023 31-024 31-025 31-026"),
    EMBED,
    applies=used_fonts,
)
def font_encoding(document: Document) -> Iterator[Fault]:
    """The Encoding and the program's cmaps lead each code to its glyph with no guess by the viewer."""
    return each_font(document, lambda font: truetype_faults(font) if font.subtype == "TrueType" else ())
