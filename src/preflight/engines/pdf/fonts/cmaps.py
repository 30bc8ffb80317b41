"""Reads CMaps: from character codes to CIDs, and from codes to Unicode."""

import re
import sys
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from preflight.engines.pdf.tokens import from_hex

# The predefined CMaps of ISO 32000, without their -H and -V: character collection, supplement and Python's codec.
_FAMILIES = {
    "GB-EUC": ("GB1", 0, "gb2312"),
    "GBpc-EUC": ("GB1", 0, "gb2312"),
    "GBK-EUC": ("GB1", 2, "gbk"),
    "GBKp-EUC": ("GB1", 2, "gbk"),
    "GBK2K": ("GB1", 5, "gb18030"),
    "UniGB-UCS2": ("GB1", 4, "utf-16-be"),
    "UniGB-UTF16": ("GB1", 5, "utf-16-be"),
    "B5pc": ("CNS1", 0, "big5"),
    "HKscs-B5": ("CNS1", 6, "big5hkscs"),
    "ETen-B5": ("CNS1", 0, "cp950"),
    "ETenms-B5": ("CNS1", 0, "cp950"),
    "CNS-EUC": ("CNS1", 0, ""),
    "UniCNS-UCS2": ("CNS1", 3, "utf-16-be"),
    "UniCNS-UTF16": ("CNS1", 7, "utf-16-be"),
    "83pv-RKSJ": ("Japan1", 1, "cp932"),
    "90ms-RKSJ": ("Japan1", 2, "cp932"),
    "90msp-RKSJ": ("Japan1", 2, "cp932"),
    "90pv-RKSJ": ("Japan1", 1, "cp932"),
    "Add-RKSJ": ("Japan1", 1, "cp932"),
    "EUC": ("Japan1", 1, "euc_jp"),
    "Ext-RKSJ": ("Japan1", 2, "cp932"),
    "": ("Japan1", 1, ""),
    "UniJIS-UCS2": ("Japan1", 4, "utf-16-be"),
    "UniJIS-UCS2-HW": ("Japan1", 4, "utf-16-be"),
    "UniJIS-UTF16": ("Japan1", 7, "utf-16-be"),
    "KSC-EUC": ("Korea1", 0, "euc_kr"),
    "KSCms-UHC": ("Korea1", 1, "cp949"),
    "KSCms-UHC-HW": ("Korea1", 1, "cp949"),
    "KSCpc-EUC": ("Korea1", 0, "euc_kr"),
    "UniKS-UCS2": ("Korea1", 1, "utf-16-be"),
    "UniKS-UTF16": ("Korea1", 2, "utf-16-be"),
}
PREDEFINED = {f"{family}-{mode}".lstrip("-"): facts for family, facts in _FAMILIES.items() for mode in "HV"}
IDENTITY_CMAPS = ("Identity-H", "Identity-V")
_LEAD_BYTES = {"cp932": rb"[\x81-\x9f\xe0-\xfc].|.", "gb18030": rb"[\x81-\xfe][0-9]..|[\x81-\xfe].|."}
_LEAD_BYTES |= {"utf-16-be": rb"[\xd8-\xdb]...|..", "": rb".."}

_SECTION = re.compile(rb"begin(codespacerange|bfchar|bfrange|cidchar|cidrange)(.*?)(?:end(?:cod|bf|cid)|\Z)", re.S)
_TOKEN = re.compile(rb"<[^<>]*+>|\[[^\[\]]*+\]|\d{1,9}|/[^\s<>\[\]/]*+")
_COMMENT = re.compile(rb"%[^\r\n]*")
_WRITING_MODE = re.compile(rb"/WMode\s+(\d)")
_PARENT = re.compile(rb"/([^\s/]++)\s++usecmap")
_MAX_CODE_SPACES = 100


@dataclass(slots=True)
class CMap:
    """Ranges stay ranges, since one line can cover four billion codes."""

    writing_mode: int = 0
    parent: str | None = None
    code_spaces: list[tuple[bytes, bytes]] = field(default_factory=list)
    singles: dict[int, bytes] = field(default_factory=dict)  # a code's target, as its token
    ranges: list[tuple[int, int, bytes]] = field(default_factory=list)

    def _target(self, code: int) -> tuple[bytes, int] | None:
        if code in self.singles:
            return self.singles[code], 0
        end = bisect_right(self.ranges, (code + 1,))
        for first, last, target in reversed(self.ranges[max(end - 8, 0) : end]):
            if first <= code <= last:
                return target, code - first
        return None

    def cid(self, code: int) -> int | None:
        found = self._target(code)
        return int(found[0]) + found[1] if found and found[0].isdigit() else None

    def overflows(self, code: int) -> bool:
        """A range counts up in its last byte only. Past that, ISO 32000 leaves the mapping undefined."""
        found = self._target(code)
        return bool(found and found[1] > code & 0xFF)

    def text(self, code: int) -> str | None:
        found = self._target(code)
        return _text(*found) if found else None


@lru_cache(4096)
def _text(target: bytes, offset: int) -> str | None:
    """Every font maps to much the same letters."""
    if not target.startswith(b"<"):
        return None
    data = from_hex(target[1:-1])
    if offset and data:
        data = ((int.from_bytes(data) + offset) % 256 ** len(data)).to_bytes(len(data))
    return data.decode("latin-1") if len(data) == 1 else data.decode("utf-16-be", "replace")


def _code(token: bytes) -> int:
    try:
        return int(token[1:-1], 16)
    except ValueError:
        return int.from_bytes(from_hex(token))


def parse_cmap(data: bytes) -> CMap:
    """Takes what it can from any bytes."""
    data = _COMMENT.sub(b"", data)
    mode = _WRITING_MODE.search(data)
    parent = _PARENT.search(data) if b"usecmap" in data else None
    cmap = CMap(int(mode[1]) if mode else 0, parent[1].decode("latin-1") if parent else None)
    for kind, body in _SECTION.findall(data):
        tokens = _TOKEN.findall(body)
        if kind == b"codespacerange":
            pairs = zip(map(from_hex, tokens[::2]), map(from_hex, tokens[1::2]), strict=False)
            cmap.code_spaces += [(low, high) for low, high in pairs if 0 < len(low) == len(high) <= 4]
        elif kind.endswith(b"char"):
            cmap.singles.update(zip(map(_code, tokens[::2]), tokens[1::2], strict=False))
        else:
            for first, last, target in zip(tokens[::3], tokens[1::3], tokens[2::3], strict=False):
                if target.startswith(b"["):
                    cmap.singles.update(enumerate(_TOKEN.findall(target[1:-1]), _code(first)))
                else:
                    cmap.ranges.append((_code(first), _code(last), target))
    cmap.ranges.sort()
    return cmap


def two_byte_codes(string: bytes) -> Sequence[int]:
    codes = array("H", string[: len(string) & ~1])
    if sys.byteorder == "little":
        codes.byteswap()
    return codes


def code_pattern(cmap: CMap | None, predefined: str | None) -> re.Pattern[bytes] | None:
    """Matches one code at a time. None where every code has two bytes."""
    if cmap and any(len(low) != 2 for low, _ in cmap.code_spaces):
        spaces = (
            b"".join(rb"[\x%02x-\x%02x]" % (min(pair), max(pair)) for pair in zip(low, high, strict=True))
            for low, high in cmap.code_spaces[:_MAX_CODE_SPACES]
        )
        return re.compile(b"|".join(spaces) + b"|.", re.S)
    if predefined in PREDEFINED and not (cmap and cmap.code_spaces):
        return re.compile(_LEAD_BYTES.get(PREDEFINED[predefined][2], rb"[\x81-\xfe].|."), re.S)
    return None
