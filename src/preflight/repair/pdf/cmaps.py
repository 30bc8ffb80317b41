"""Writes the CMap that says which text each code of a font stands for."""

_PER_SECTION = 100
_CMAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <{low}> <{high}> endcodespacerange
{sections}endcmap CMapName currentdict /CMap defineresource pop end end
"""


def unicode_cmap(texts: dict[int, str], code_bytes: int) -> bytes:
    lines = [
        f"<{code:0{2 * code_bytes}X}> <{text.encode('utf-16-be', 'replace').hex().upper()}>\n"
        for code, text in sorted(texts.items())
    ]
    parts = (lines[start : start + _PER_SECTION] for start in range(0, len(lines), _PER_SECTION))
    sections = "".join(f"{len(part)} beginbfchar\n{''.join(part)}endbfchar\n" for part in parts)
    return _CMAP.format(low="00" * code_bytes, high="FF" * code_bytes, sections=sections).encode()
