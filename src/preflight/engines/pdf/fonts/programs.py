"""What an embedded font program holds: which glyphs, how wide, and under which codes.

TrueType and Type 1 programs are read in place, a glyph at a time. fontTools would first decode whole tables, which
takes longer than the rest of a scan.
"""

import re
import struct
from bisect import bisect_left
from contextlib import suppress
from functools import cached_property
from typing import Any

from fontTools.misc import eexec

from preflight.engines.pdf.fonts.encodings import BASE_ENCODINGS


class TrueType:
    def __init__(self, data: bytes) -> None:
        start = struct.unpack_from(">I", data, 12)[0] if data.startswith(b"ttcf") else 0
        self.tables = {}
        for index in range(struct.unpack_from(">H", data, start + 4)[0]):
            tag, _, offset, length = struct.unpack_from(">4sIII", data, start + 12 + 16 * index)
            if tag in (b"head", b"hhea", b"hmtx", b"maxp", b"cmap", b"CFF "):
                self.tables[tag] = data[offset : offset + length]
        self.glyph_count: int = struct.unpack_from(">H", self.tables[b"maxp"], 4)[0]
        self._units: int = struct.unpack_from(">H", self.tables[b"head"], 18)[0] or 1000
        self._metrics: int = struct.unpack_from(">H", self.tables[b"hhea"], 34)[0]
        cmap = self.tables.get(b"cmap", b"")
        records = (struct.unpack_from(">HHI", cmap, 4 + 8 * index) for index in range(int.from_bytes(cmap[2:4])))
        self.cmaps: dict[tuple[int, int], int] = {(platform, kind): offset for platform, kind, offset in records}
        self._segment_ends: dict[int, tuple[int, ...]] = {}

    def width(self, glyph: int) -> float | None:
        position = 4 * min(glyph, self._metrics - 1)
        advance = self.tables.get(b"hmtx", b"")[position : position + 2]
        return int.from_bytes(advance) * 1000 / self._units if len(advance) == 2 else None

    def lookup(self, cmap: tuple[int, int], code: int) -> int:
        """The glyph of a code in one of its cmaps; 0 if there is none."""
        if cmap in self.cmaps:
            with suppress(struct.error, IndexError):
                return self._lookup(self.tables[b"cmap"], self.cmaps[cmap], code)
        return 0

    def _lookup(self, table: bytes, start: int, code: int) -> int:
        def word(offset: int) -> int:
            return int(struct.unpack_from(">H", table, start + offset)[0])

        form = word(0)
        if form == 0:
            return table[start + 6 + code] if code < 256 else 0
        if form == 6:
            return word(10 + 2 * (code - word(6))) if 0 <= code - word(6) < word(8) else 0
        if form == 12:
            groups = table[start + 16 : start + 16 + 12 * word(14)]
            spans = struct.iter_unpack(">III", groups)
            return next((glyph + code - first for first, last, glyph in spans if first <= code <= last), 0)
        if form != 4:
            return 0
        size = word(6)
        if start not in self._segment_ends:
            self._segment_ends[start] = struct.unpack_from(f">{size // 2}H", table, start + 14)
        entry = 16 + size + 2 * bisect_left(self._segment_ends[start], code)
        first, delta, offset = word(entry), word(entry + size), word(entry + 2 * size)
        if code < first or entry >= 16 + 2 * size:
            return 0
        if not offset:
            return (code + delta) & 0xFFFF
        glyph = word(entry + 2 * size + offset + 2 * (code - first))
        return glyph and (glyph + delta) & 0xFFFF


class Compact:
    """A CFF program. The glyphs of one that is keyed by CID have names such as "cid00042"."""

    def __init__(self, data: bytes) -> None:
        from preflight.engines.pdf.fonts.compact import first_font, width_of

        self._top, self._width_of = first_font(data), width_of
        self.order: list[str] = self._top.charset
        self.names = frozenset(self.order)
        self.keyed_by_cid = hasattr(self._top, "ROS")
        self._outlines = self._top.CharStrings

    @cached_property
    def encoding(self) -> list[str]:
        own: Any = getattr(self._top, "Encoding", None)
        return own if isinstance(own, list) else BASE_ENCODINGS["StandardEncoding"]

    def width(self, name: str) -> float | None:
        try:
            outline, group = self._outlines.getItemAndSelector(name)
            scale = self._top.FontMatrix[0]
            if self.keyed_by_cid and (inner := self._top.FDArray[group].rawDict.get("FontMatrix")):
                scale = inner[0] * (scale if "FontMatrix" in self._top.rawDict else 1)
            return float(self._width_of(outline) * scale * 1000)
        except Exception:  # fontTools raises anything at a damaged outline.
            return None


class Type1:
    _GLYPH = re.compile(rb"/([^\s/]++)\s++(\d{1,6})\s++(?:RD|-\|) ")
    _CODE = re.compile(rb"dup\s++(\d{1,3})\s*+/([^\s/]++)\s++put")

    def __init__(self, data: bytes) -> None:
        clear, _, hidden = data.partition(b"eexec")
        hidden = hidden.lstrip(b" \t\r\n")
        if hidden.startswith(b"\x80\x02"):
            hidden = hidden[6:]
        if re.match(rb"[0-9A-Fa-f]{8}", hidden):
            digits = re.sub(rb"[^0-9A-Fa-f]", b"", hidden)
            hidden = bytes.fromhex(digits[: len(digits) // 2 * 2].decode())
        private = eexec.decrypt(hidden, 55665)[0]
        padding = re.search(rb"/lenIV\s+(\d)", private)
        self._padding = int(padding[1]) if padding else 4
        scale = re.search(rb"/FontMatrix\s*\[\s*([\d.eE-]+)", clear)
        self._scale = float(scale[1]) * 1000 if scale else 1.0
        self._outlines: dict[str, bytes] = {}
        position = private.index(b"/CharStrings")
        while glyph := self._GLYPH.search(private, position):
            position = glyph.end() + int(glyph[2])
            self._outlines[glyph[1].decode("latin-1")] = private[glyph.end() : position]
        if not self._outlines:
            raise ValueError("no glyphs")
        self.names = frozenset(self._outlines)
        own = {int(code): name.decode("latin-1") for code, name in self._CODE.findall(clear)}
        self.encoding = [own.get(code, ".notdef") for code in range(256)] if own else BASE_ENCODINGS["StandardEncoding"]

    def width(self, name: str) -> float | None:
        """The second operand of the hsbw, or the third of the sbw, that opens the outline."""
        code = iter(eexec.decrypt(self._outlines.get(name, b"")[:40], 4330)[0][self._padding :])
        stack: list[float] = []
        with suppress(StopIteration, IndexError, ZeroDivisionError):
            for byte in code:
                if byte == 255:
                    stack.append(int.from_bytes([next(code) for _ in range(4)], signed=True))
                elif byte > 250:
                    stack.append(-(byte - 251) * 256 - next(code) - 108)
                elif byte > 246:
                    stack.append((byte - 247) * 256 + next(code) + 108)
                elif byte > 31:
                    stack.append(byte - 139)
                elif byte == 13:
                    return stack[1] * self._scale
                elif byte == 12 and (second := next(code)) in (7, 12):
                    if second == 7:
                        return stack[2] * self._scale
                    stack[-2:] = [stack[-2] / stack[-1]]
                else:
                    break
        return None


Program = TrueType | Compact | Type1


def parse_program(data: bytes) -> Program | None:
    """Goes by the bytes, not by the key that holds them. None where they are no usable font."""
    try:
        if data.startswith((b"\0\1\0\0", b"true", b"OTTO", b"ttcf")):
            program = TrueType(data)
            return Compact(program.tables[b"CFF "]) if b"CFF " in program.tables else program
        return Compact(data) if data.startswith(b"\1") else Type1(data)
    except (ImportError, MemoryError):
        raise
    except Exception:  # As above.
        return None
