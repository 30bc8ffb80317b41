"""Embeds the fonts that a PDF only names. The declared widths stay, so no text moves."""

import hashlib
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from fontTools.ttLib.tables._c_m_a_p import CmapSubtable
from pikepdf import Array, Dictionary, Name

from preflight.engines.pdf.fonts.encodings import BASE_ENCODINGS, is_in_glyph_list, text_of_name
from preflight.engines.pdf.fonts.font import UNMAPPED, UNNAMED, Font
from preflight.repair.pdf.cmaps import unicode_cmap
from preflight.repair.pdf.fonts.dictionaries import face_of, fonts_in_use
from preflight.repair.pdf.fonts.files import open_truetype, saved
from preflight.repair.pdf.fonts.installed import Installed, candidates
from preflight.repair.pdf.job import PdfRepair

# Beyond this mean difference in width, letters would visibly crowd or drift apart.
_MAX_WIDTH_DRIFT = 0.05
_SYMBOLIC, _NOT_SYMBOLIC, _FIXED_PITCH, _ITALIC = 4, 32, 1, 64
_SYMBOL_PAGE = 0xF000
# Unicode's Dingbats block is in the order of ZapfDingbats, but for the signs that it already had elsewhere.
_DINGBATS = {code: chr(0x2700 + code - 32) for code in range(33, 127)} | dict(
    zip(b" %*+Hlnstuw", " ☎☛☞★●■▲▼◆◗", strict=True)
)


@dataclass(frozen=True, slots=True)
class _Program:
    """A subset that is in the file."""

    name: Name
    descriptor: Any
    glyphs: dict[str, int]  # by character
    widths: dict[str, float]


def _characters(font: Font) -> dict[int, str]:
    """By code. A simple font keeps its whole encoding, since someone may yet type in a field that uses it."""
    if font.composite:
        return {code: text for code, text in font.painted.texts.items() if text not in (UNMAPPED, UNNAMED)}
    if font.name == "ZapfDingbats" and not font.encoding_name and not font.differences:
        return _DINGBATS
    texts = {code: text_of_name(font.glyph_name(code) or "") for code in range(256)}
    return {code: text for code, text in texts.items() if text}


def _is_symbolic(font: Font) -> bool:
    """Whether no encoding that PDF/UA allows for TrueType can name its glyphs."""
    if font.composite:
        return False
    return font.name == "ZapfDingbats" or not all(map(is_in_glyph_list, font.differences.values()))


class _Embedder:
    def __init__(self, job: PdfRepair) -> None:
        self.job = job
        self._natural: dict[Installed, dict[str, float]] = {}
        self._programs: dict[object, _Program] = {}

    def natural_widths(self, installed: Installed) -> dict[str, float]:
        if installed not in self._natural:
            program = open_truetype(installed.path.read_bytes())
            metrics, scale = program["hmtx"].metrics, 1000 / program["head"].unitsPerEm
            named = program.getBestCmap() or {}
            self._natural[installed] = {chr(point): metrics[name][0] * scale for point, name in named.items()}
        return self._natural[installed]

    def fits(self, font: Font, installed: Installed, characters: dict[int, str]) -> bool:
        natural = self.natural_widths(installed)
        if not all(characters.get(code) in natural for code in font.painted.first_use):
            return False
        pairs = [
            (declared, natural[characters[code]])
            for code in font.painted.first_use
            if (declared := font.declared_width(code)) is not None and characters[code].strip()
        ]
        return sum(abs(own - other) for own, other in pairs) <= _MAX_WIDTH_DRIFT * sum(own for own, _ in pairs)

    def embed(self, font: Font, installed: Installed, characters: dict[int, str]) -> None:
        natural = self.natural_widths(installed)
        characters = {code: text for code, text in characters.items() if text in natural}
        declared = {characters[code]: font.declared_width(code) for code in font.painted.first_use}
        changed = {text: width for text, width in declared.items() if width is not None}
        changed = {text: width for text, width in changed.items() if abs(width - natural[text]) > 0.7}
        key = (installed, _is_symbolic(font), frozenset(characters.items()), frozenset(changed.items()))
        if key not in self._programs:
            self._programs[key] = self._subset(installed, characters, changed, symbolic=_is_symbolic(font))
        program, face = self._programs[key], face_of(self.job, font)
        face.BaseFont = self.job.native(font.node).BaseFont = program.name
        face.FontDescriptor = program.descriptor
        if font.composite:
            self._describe_composite(font, face, program, characters)
        else:
            self._describe_simple(font, face, program, characters)

    def _subset(
        self, installed: Installed, characters: dict[int, str], changed: dict[str, float], *, symbolic: bool
    ) -> _Program:
        from fontTools import subset  # slow to import, and most runs embed nothing

        program = open_truetype(installed.path.read_bytes())
        if installed.may_subset:
            # Pages place their glyphs themselves, so the tables for layout would only take room and time.
            options = subset.Options(layout_features=[], notdef_outline=True, name_IDs=["*"], hinting=False)
            options.drop_tables += ["GSUB", "GPOS", "GDEF", "kern", "MATH", "FFTM"]
            subsetter = subset.Subsetter(options)
            subsetter.populate(text="".join(characters.values()))
            subsetter.subset(program)
        named, units = program.getBestCmap(), program["head"].unitsPerEm
        names = {text: named[ord(text)] for text in characters.values()}
        for text, width in changed.items():
            program["hmtx"][names[text]] = (round(width * units / 1000), program["hmtx"][names[text]][1])
        if symbolic:
            table = CmapSubtable.newSubtable(4)
            table.platformID, table.platEncID, table.language = 3, 0, 0
            table.cmap = {_SYMBOL_PAGE + code: names[text] for code, text in characters.items()}
            program["cmap"].tables = [table]
        data = saved(program)
        prefix = "".join(ascii_uppercase[byte % 26] for byte in hashlib.sha256(data).digest()[:6])
        name = Name(f"/{prefix}+{installed.name}" if installed.may_subset else f"/{installed.name}")
        return _Program(
            name,
            self._descriptor(program, data, name, installed, symbolic=symbolic),
            {text: program.getGlyphID(glyph) for text, glyph in names.items()},
            {text: program["hmtx"][glyph][0] * 1000 / units for text, glyph in names.items()},
        )

    def _descriptor(self, program: Any, data: bytes, name: Name, installed: Installed, *, symbolic: bool) -> Any:
        head, lines, post, typeface = program["head"], program["hhea"], program["post"], installed.typeface
        scale = 1000 / head.unitsPerEm
        flags = _SYMBOLIC if symbolic else _NOT_SYMBOLIC
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=name,
            Flags=flags | _FIXED_PITCH * bool(post.isFixedPitch) | _ITALIC * typeface.italic,
            FontBBox=[round(edge * scale) for edge in (head.xMin, head.yMin, head.xMax, head.yMax)],
            ItalicAngle=round(post.italicAngle),
            Ascent=round(lines.ascent * scale),
            Descent=round(lines.descent * scale),
            CapHeight=round((getattr(program.get("OS/2"), "sCapHeight", 0) or lines.ascent) * scale),
            StemV=140 if typeface.bold else 80,
            FontFile2=self.job.pdf.make_stream(data, Length1=len(data)),
        )
        return self.job.pdf.make_indirect(descriptor)

    def _describe_simple(self, font: Font, face: Any, program: _Program, characters: dict[int, str]) -> None:
        def width(code: int) -> float:
            declared = font.declared_width(code)
            if declared is not None and (declared or code in font.shown):
                return declared
            return round(program.widths.get(characters.get(code, ""), 0))

        face.Subtype, face.FirstChar, face.LastChar, face.Widths = Name.TrueType, 0, 255, Array(map(width, range(256)))
        if _is_symbolic(font):
            if "/Encoding" in face:
                del face["/Encoding"]
            if not font.to_unicode:
                face.ToUnicode = self.job.pdf.make_stream(unicode_cmap(characters, 1))
        elif font.encoding_name not in ("WinAnsiEncoding", "MacRomanEncoding"):
            usual = BASE_ENCODINGS["WinAnsiEncoding"]
            others = [(code, name) for code in characters if (name := font.glyph_name(code)) != usual[code]]
            differences = [each for code, name in others for each in (code, Name(f"/{name}"))]
            face.Encoding = Dictionary(BaseEncoding=Name.WinAnsiEncoding, Differences=differences)

    def _describe_composite(self, font: Font, face: Any, program: _Program, characters: dict[int, str]) -> None:
        glyphs = {font.cid(code) or 0: program.glyphs[text] for code, text in characters.items()}
        table = b"".join(glyphs.get(cid, 0).to_bytes(2) for cid in range(max(glyphs) + 1))
        face.Subtype, face.CIDToGIDMap = Name.CIDFontType2, self.job.pdf.make_stream(table)


def embed_fonts(job: PdfRepair) -> None:
    if not job.options.embed_fonts:
        return
    embedder = _Embedder(job)
    for font in fonts_in_use(job):
        if font.file or font.subtype == "Type3" or not font.painted.first_use:
            continue
        characters = _characters(font)
        only_spaces = all(characters.get(code, "?").isspace() for code in font.painted.first_use)
        found = list(candidates(font.name, any_will_do=only_spaces))
        placeable = not font.composite or all(0 < (font.cid(code) or 0) < 0x10000 for code in font.painted.first_use)
        fitting = (each for each in found if each.may_embed and placeable and embedder.fits(font, each, characters))
        if installed := next(fitting, None):
            embedder.embed(font, installed, characters)
            summary = f"Embedded {installed.name}" + ("." if installed.name == font.name else f" for {font.name}.")
            job.journal.changed("pdf.font-embedded", "certain", summary, job.locate(font))
        else:
            job.journal.note("font_not_embedded", f"{font.name or 'A font'} was not embedded: {_reason(found)}")


def _reason(found: list[Installed]) -> str:
    if not found:
        return "neither it nor an open font with its widths is installed. Put its .ttf file in /usr/local/share/fonts."
    if not any(each.may_embed for each in found):
        return "its licence forbids that. Export the document again in another font."
    return f"{found[0].name} lacks some of its glyphs, or has other widths. Install the font that the author used."
