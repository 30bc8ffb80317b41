"""A font dictionary: the text and width of each code, and which codes the document shows."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache, cached_property
from operator import itemgetter
from typing import Any

from preflight.engines.pdf.fonts.cmaps import IDENTITY_CMAPS, PREDEFINED, CMap, code_pattern, parse_cmap, two_byte_codes
from preflight.engines.pdf.fonts.encodings import (
    BASE_ENCODINGS,
    MAC_CODES,
    NOTDEF,
    is_in_glyph_list,
    standard_width,
    text_of_name,
)
from preflight.engines.pdf.fonts.mathematical import SYMBOL
from preflight.engines.pdf.fonts.programs import Compact, Program, TrueType, Type1, parse_program
from preflight.engines.pdf.objects import Node, as_name

UNMAPPED = "\ufffd"
# Stands for a character that viewers know from a table that is not shipped here.
UNNAMED = "\u3013"
_CJK_COLLECTIONS = ("GB1", "CNS1", "Japan1", "Korea1", "KR")
_BOLD = re.compile(r"bold|black|heavy|demi|semib|[-,](?:bd|blk|sb)|^(?:cmbx|cmb10|sfbx|cmssbx)", re.I)
_ANONYMOUS = re.compile(r"(?:CIDFont\+)?(?:F|T|TT|C|R|Font|MSTT)[\d_][\w-]*|", re.I)
_SUBSET = re.compile(r"[A-Z]{6}\+")
_FIRST = itemgetter(0)
_FIXED_PITCH, _SYMBOLIC, _FORCE_BOLD = 1, 4, 1 << 18


class Glyphs:
    """The codes that a font has shown, each decoded once."""

    def __init__(self, font: Font) -> None:
        self.font = font
        self.texts: dict[int, str] = {}
        self.widths: dict[int, float] = {}
        self.first_use: dict[int, Any] = {}  # the run of text that first shows each code
        self.fresh: list[int] = []
        # What `measure` gave for the short operands of a Tj, and of a TJ that shifts nothing.
        self.recent: dict[bytes, tuple[str, float, int, int]] = {}
        self.unshifted: dict[bytes, tuple[str, float, int, int]] = {}

    def measure(self, string: bytes) -> tuple[str, float, int, int]:
        """Its text, width, number of glyphs, and number of spaces that word spacing widens."""
        font = self.font
        codes = font.codes(string) if font.composite else string
        try:
            width = sum(map(self.widths.__getitem__, codes))
        except KeyError:
            self._decode(set(codes).difference(self.widths))
            width = sum(map(self.widths.__getitem__, codes))
        if font.composite:
            return "".join(map(self.texts.__getitem__, codes)), width, len(codes), 0
        return string.decode("latin-1").translate(self.texts), width, len(string), string.count(32)

    def _decode(self, codes: set[int]) -> None:
        font = self.font
        for code in codes:
            text, declared = font.text_of(code), font.declared_width(code)
            self.texts[code] = text = UNMAPPED if text is None else text
            self.widths[code] = standard_width(font.name, text, font.fixed_pitch) if declared is None else declared
        self.fresh += codes

    def widths_by_text(self) -> dict[str, float]:
        return {text: self.widths[code] for code, text in self.texts.items()}

    def note_first_use(self, run: object) -> None:
        self.first_use.update(dict.fromkeys(sorted(self.fresh), run))
        self.fresh.clear()


class Font:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.subtype = node.name("/Subtype") or ""
        self.composite = self.subtype == "Type0"
        # The dictionary that describes the glyphs: a composite font's descendant, or the font itself.
        self.face = next(iter(node.nodes("/DescendantFonts")), node.store.empty) if self.composite else node
        self.descriptor = self.face.node("/FontDescriptor")
        full_name = self.face.name("/BaseFont") or self.descriptor.name("/FontName") or ""
        self.subset = bool(_SUBSET.match(full_name))
        self.name = full_name[7:] if self.subset else full_name
        flags = self.descriptor.integer("/Flags")
        self.symbolic = bool(flags & _SYMBOLIC)
        self.fixed_pitch = bool(flags & _FIXED_PITCH) or bool(re.search("Courier|Mono|Consol", self.name))
        self.bold = bool(_BOLD.search(self.name) or flags & _FORCE_BOLD or self.descriptor.number("/FontWeight") >= 600)
        self.encoding = node.node("/Encoding")
        self.encoding_name = node.name("/Encoding") or self.encoding.name("/BaseEncoding")
        self.cmap = parse_cmap(self.encoding.data_if_readable()) if self.composite and self.encoding.is_stream else None
        self.vertical = self.composite and bool(
            self.cmap.writing_mode if self.cmap else (self.encoding_name or "").endswith("V")
        )
        # The predefined CMap that it uses, or builds on.
        self.base_cmap = (self.cmap.parent or self.encoding.name("/UseCMap")) if self.cmap else self.encoding_name
        self._code = code_pattern(self.cmap, self.base_cmap) if self.composite else None
        self.program_glyph = cache(self._program_glyph)
        self.holds_glyph = cache(self._holds_glyph)
        self.painted = Glyphs(self)
        self.unpainted = Glyphs(self)  # shown in rendering mode 3, as recognized text is

    @property
    def states_weight(self) -> bool:
        """Printer drivers name their fonts "F1" or the like, and Type 3 fonts may have no name at all."""
        return self.bold or "/FontWeight" in self.descriptor or not _ANONYMOUS.fullmatch(self.name)

    @property
    def shown(self) -> dict[int, Any]:
        return self.unpainted.first_use | self.painted.first_use

    def split_codes(self, string: bytes) -> list[bytes]:
        if self.composite and (pattern := code_pattern(self.cmap, self.base_cmap)):
            return pattern.findall(string)
        step = 2 if self.composite else 1
        return [string[start : start + step] for start in range(0, len(string) - step + 1, step)]

    @property
    def has_two_byte_codes(self) -> bool:
        return self.composite and self._code is None

    def codes(self, string: bytes) -> Sequence[int]:
        return list(map(int.from_bytes, self._code.findall(string))) if self._code else two_byte_codes(string)

    @cached_property
    def file(self) -> Node:
        files = (self.descriptor.node(key) for key in ("/FontFile", "/FontFile2", "/FontFile3"))
        return next((file for file in files if file.is_stream), self.node.store.empty)

    @cached_property
    def program(self) -> Program | None:
        return parse_program(self.file.data_if_readable()) if self.file else None

    @cached_property
    def to_unicode(self) -> CMap | None:
        stream = self.node.node("/ToUnicode")
        return parse_cmap(stream.data_if_readable()) if stream else None

    @cached_property
    def differences(self) -> dict[int, str]:
        names, code = {}, 0
        for entry in self.encoding.values("/Differences"):
            if type(entry) is int:
                code = entry
            elif (name := as_name(entry)) is not None:
                names[code] = name
                code += 1
        return names

    def glyph_name(self, code: int) -> str | None:
        """In a simple font. None where the font does not go by names."""
        if code in self.differences:
            return self.differences[code]
        if self.encoding_name in BASE_ENCODINGS:
            return BASE_ENCODINGS[self.encoding_name][code]
        if self.subtype == "Type3" or self.encoding_name == "MacExpertEncoding":
            return None
        if self.subtype != "TrueType" and isinstance(self.program, Compact | Type1):
            return self.program.encoding[code] if code < len(self.program.encoding) else NOTDEF
        return None if self.symbolic or self._is_standard_symbols else BASE_ENCODINGS["StandardEncoding"][code]

    @property
    def _is_standard_symbols(self) -> bool:
        return self.subtype == "Type1" and self.name in ("Symbol", "ZapfDingbats")

    def cid(self, code: int) -> int | None:
        """None where only a predefined CMap's table could tell."""
        if self.cmap and (cid := self.cmap.cid(code)) is not None:
            return cid
        if self.base_cmap in IDENTITY_CMAPS:
            return code
        return 0 if self.cmap and not self.base_cmap else None

    def is_known_by_convention(self, code: int) -> bool:
        """Whether its text rests on a name such as f_i or one.alt, which the Adobe Glyph List does not hold."""
        name = None if self.composite else self.glyph_name(code)
        if not name or is_in_glyph_list(name) or (self.to_unicode and self.to_unicode.text(code) is not None):
            return False
        return text_of_name(name) is not None

    def text_of(self, code: int) -> str | None:
        if self.to_unicode and (text := self.to_unicode.text(code)) is not None:
            return text
        if not self.composite:
            name = self.glyph_name(code)
            if name is None and self._is_standard_symbols and self.name == "Symbol":
                return SYMBOL.get(code, UNNAMED)
            known = self._is_standard_symbols or self.encoding_name == "MacExpertEncoding"
            return (text_of_name(name) if name else None) or (UNNAMED if known else None)
        if self.base_cmap in PREDEFINED and (codec := PREDEFINED[self.base_cmap][2]):
            data = code.to_bytes(4 if code > 0xFFFF else 2 if code > 0xFF or codec == "utf-16-be" else 1)
            return data.decode(codec, "ignore") or UNNAMED
        if self.node.name("/ToUnicode") in IDENTITY_CMAPS or (
            self.to_unicode and self.to_unicode.parent in IDENTITY_CMAPS
        ):
            return code.to_bytes(4).decode("utf-32-be", "replace")
        collection = self.face.node("/CIDSystemInfo")
        return (
            UNNAMED
            if collection.text("/Registry") == "Adobe" and collection.text("/Ordering") in _CJK_COLLECTIONS
            else None
        )

    @cached_property
    def _width_spans(self) -> list[tuple[int, int, list[float]]]:
        """First code, last code, and their widths: one for each, or one for all."""
        if not self.composite:
            first, widths = self.node.integer("/FirstChar"), self.node.numbers("/Widths")
            return [(first, first + len(widths) - 1, widths)]
        spans, entries = [], iter(self.face.values("/W"))
        for first, second in zip(entries, entries, strict=False):
            if type(first) is int and type(second) is list:
                spans.append((first, first + len(second) - 1, second))
            elif type(first) is int and type(second) is int:
                spans.append((first, second, [next(entries, 0)]))
        return sorted(spans, key=_FIRST)

    def declared_width(self, code: int) -> float | None:
        """In thousandths of the font size."""
        key = self.cid(code) if self.composite else code
        if key is None or not (self.composite or "/Widths" in self.node):
            return None if not self.composite else 1000 if code > 0xFF else 500
        spans = self._width_spans
        index = bisect_right(spans, key, key=_FIRST) - 1
        if index < 0 or key > spans[index][1]:
            return self.face.number("/DW", 1000) if self.composite else self.descriptor.number("/MissingWidth")
        first, _, widths = spans[index]
        width = self.node.store.resolve(widths[key - first if key - first < len(widths) else -1])
        return float(width * self._type3_scale) if type(width) in (int, float) else 0.0

    @cached_property
    def cid_to_gid(self) -> Sequence[int] | None:
        stream = self.face.node("/CIDToGIDMap")
        return two_byte_codes(stream.data_if_readable()) if stream else None

    def _program_glyph(self, code: int) -> int | str | None:
        """The index or name of a code's glyph in the embedded program. None where that cannot be told."""
        program = self.program
        if not self.composite:
            return self._truetype_glyph(program, code) if isinstance(program, TrueType) else self.glyph_name(code)
        cid = self.cid(code)
        if cid is None:
            return None
        if isinstance(program, Compact):
            if program.keyed_by_cid:
                return f"cid{cid:05}" if cid else NOTDEF
            return program.order[cid] if cid < len(program.order) else ""
        if self.cid_to_gid is None:
            return cid
        return self.cid_to_gid[cid] if cid < len(self.cid_to_gid) else 0

    def _truetype_glyph(self, program: TrueType, code: int) -> int | None:
        """As ISO 32000-1, 9.6.6.4 has it."""
        name = self.glyph_name(code)
        if name and (text := text_of_name(name)):
            glyph = program.lookup((3, 1), ord(text[0])) or program.lookup((1, 0), MAC_CODES.get(name, -1) & 0xFFFF)
            if glyph or (not self.symbolic and (3, 0) not in program.cmaps and (3, 1) in program.cmaps):
                return glyph
        for page in (0xF000, 0, 0xF100, 0xF200):
            if glyph := program.lookup((3, 0), page + code):
                return glyph
        glyph = program.lookup((1, 0), code) if self.symbolic or not name else 0
        return glyph or (0 if self.symbolic and not program.cmaps.keys().isdisjoint({(3, 0), (1, 0)}) else None)

    def _holds_glyph(self, code: int) -> bool | None:
        """Whether the embedded program can draw the code. None where that cannot be told."""
        program = self.program
        glyph = self.program_glyph(code) if program else None
        if program is None or glyph is None:
            return None
        if isinstance(program, TrueType):
            return int(glyph) < program.glyph_count and (glyph != 0 or self.is_notdef(code))
        return glyph in program.names

    def is_notdef(self, code: int) -> bool:
        if self.composite:
            return self.cid(code) == 0 or self.program_glyph(code) == 0
        name = self.glyph_name(code)
        if self.subtype == "TrueType" and isinstance(self.program, TrueType):
            return name in (None, NOTDEF) and self.program_glyph(code) == 0
        return name == NOTDEF and self.subtype != "Type3"

    def program_width(self, code: int) -> float | None:
        if self.subtype == "Type3":
            return self._procedure_width(code)
        program, glyph = self.program, self.program_glyph(code)
        if program is None or glyph is None or not self.holds_glyph(code):
            return None
        return program.width(int(glyph)) if isinstance(program, TrueType) else program.width(str(glyph))

    def _procedure_width(self, code: int) -> float | None:
        procedure = self.node.node("/CharProcs").node(f"/{self.glyph_name(code)}")
        width = re.match(rb"\s*(-?\d*\.?\d+)[\s\d.-]+d[01]", procedure.data_if_readable())
        return float(width[1]) * self._type3_scale if width else None

    @cached_property
    def _type3_scale(self) -> float:
        return (self.node.numbers("/FontMatrix") or [0.001])[0] * 1000 if self.subtype == "Type3" else 1

    @property
    def embedded_cmaps(self) -> set[tuple[int, int]] | None:
        return set(self.program.cmaps) if isinstance(self.program, TrueType) else None

    @property
    def embedded_names(self) -> frozenset[str]:
        return self.program.names if isinstance(self.program, Compact | Type1) else frozenset()

    @property
    def embedded_cids(self) -> int | None:
        """The CIDs above 0 that the program has a glyph for, as 65,536 bits with CID 0 in the highest."""
        program = self.program
        if isinstance(program, Compact) and program.keyed_by_cid:
            flags = bytearray(b"0" * 65536)
            for name in program.names:
                if name.startswith("cid"):
                    flags[int(name[3:])] = ord("1")
            return int(b"0" + flags[1:], 2)
        if not isinstance(program, TrueType | Compact):
            return None
        count = program.glyph_count if isinstance(program, TrueType) else len(program.order)
        if self.cid_to_gid is None:
            bits = "0" + "1" * (count - 1)
        else:
            bits = "0" + "".join(["1" if 0 < glyph < count else "0" for glyph in self.cid_to_gid[1:65536]])
        return int(bits.ljust(65536, "0"), 2)
