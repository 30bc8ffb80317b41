"""Our tokenizer against qpdf's, and our font readers against fontTools: `python -m benchmarks.accuracy.pdf_readers`."""

import hashlib
import io
import logging
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import zip_longest

import pikepdf
from fontTools.cffLib import CFFFontSet
from fontTools.pens.basePen import NullPen
from fontTools.t1Lib import T1Font
from fontTools.ttLib import TTFont

from benchmarks.harness import CORPORA, Verdicts
from preflight.engines.pdf import tokens
from preflight.engines.pdf.fonts.programs import Compact, TrueType, Type1, parse_program

# We leave these among the operands of the operator that paints the path.
PATH_PARTS = {"m", "l", "c", "v", "y", "h", "re", "W", "W*"}
SHOWING = {"Tj", "TJ", "'", '"'}
# Their dictionaries are read by qpdf in the product too.
MARKING = {"BDC", "DP"}
GLYPHS_PER_FONT = 300


def our_operations(data: bytes) -> Iterator[tuple]:
    """Each as its operator, strings, names and numbers."""
    for operands, operator in tokens.operations(data):
        if operator.startswith(tokens.GLYPH_STEPS):
            yield "Td", [], [], tokens.numbers(operands)
            for line in operator.removeprefix(b"Td").split(b"\n"):
                step, _, shown = line.rpartition(b"Td")
                if step:
                    yield "Td", [], [], tokens.numbers(step)
                yield "Tj", tokens.strings_and_gaps(shown)[0], [], []
        elif operator.startswith(tokens.INLINE_IMAGE):
            yield "INLINE IMAGE", [], [], []
        elif (name := operator.decode("latin-1")) in SHOWING:
            strings, gaps = tokens.strings_and_gaps(operands)
            yield name, strings, [], tokens.numbers(b" ".join(gaps))
        elif name in MARKING:
            yield name, [], tokens.names(operands)[:1], []
        elif name:
            names = tokens.names(operands)
            numbers = b" ".join(word for word in operands.replace(b"/", b" /").split() if not word.startswith(b"/"))
            yield name, [], names, tokens.numbers(numbers)


def qpdf_operations(content: pikepdf.Object) -> Iterator[tuple]:
    strings, names, numbers = [], [], []
    for operands, operator in pikepdf.parse_content_stream(content):
        name = str(operator)
        if name in MARKING or name == "INLINE IMAGE":
            operands = operands[:1] if name in MARKING else []
        for operand in operands:
            if isinstance(operand, int | Decimal):
                numbers.append(float(operand))
            elif isinstance(operand, pikepdf.Name):
                names += tokens.names(operand.unparse())
            else:
                for item in operand if isinstance(operand, pikepdf.Array) else [operand]:
                    numbers.append(float(item)) if isinstance(item, int | Decimal) else strings.append(bytes(item))
        if name not in PATH_PARTS:
            yield name, strings, names, numbers
            strings, names, numbers = [], [], []


def content_differences(content: pikepdf.Object, data: bytes, counts: Counter) -> Iterator[str]:
    counts["streams"] += 1
    for ours, theirs in zip_longest(our_operations(data), qpdf_operations(content)):
        counts["operations"] += 1
        if ours != theirs:
            yield f"we read {ours!s:.150} where qpdf reads {theirs!s:.150}"
            return


def _some(items: list) -> list:
    return items[:: len(items) // GLYPHS_PER_FONT + 1]


def _drawn_width(outline) -> float:
    outline.draw(NullPen())
    return outline.width


def fonttools_facts(data: bytes) -> dict:
    """Glyphs, widths in thousandths of an em, and codes, keyed as `our_fact` takes them."""
    if data.startswith((b"\0\1\0\0", b"true", b"OTTO", b"ttcf")):
        font = TTFont(io.BytesIO(data), fontNumber=0)
        if "CFF " in font:
            return fonttools_facts(font.reader["CFF "])
        # Subsets often have a broken table of names, which neither reader needs.
        font.setGlyphOrder(order := [f"glyph{index:05}" for index in range(font["maxp"].numGlyphs)])
        facts = {("count",): len(order)}
        for index in _some(list(range(len(order)))):
            facts["width", index] = font["hmtx"][order[index]][0] * 1000 / font["head"].unitsPerEm
        for table in font["cmap"].tables if "cmap" in font else ():
            for code in _some([*range(256), *table.cmap]) if table.format != 14 else ():
                glyph = int(table.cmap.get(code, "0").removeprefix("glyph"))
                facts["glyph", (table.platformID, table.platEncID), code] = glyph
        return facts
    if data.startswith(b"\1"):
        (fonts := CFFFontSet()).decompile(io.BytesIO(data), None)
        top = fonts[0]
        outlines, scale = top.CharStrings, top.FontMatrix[0]
        if hasattr(top, "FDArray") and (inner := top.FDArray[0].rawDict.get("FontMatrix")):
            scale = inner[0] * top.rawDict.get("FontMatrix", [1])[0]
    else:
        with tempfile.NamedTemporaryFile(suffix=".pfa") as file:
            # A PDF may leave out the trailer, at which fontTools stops decrypting.
            file.write(data if b"cleartomark" in data else data + b"\n" + (b"0" * 64 + b"\n") * 8 + b"cleartomark\n")
            file.flush()
            font = T1Font(file.name, encoding="latin-1")
        outlines, scale = font["CharStrings"], font["FontMatrix"][0]
    names = list(outlines.keys())
    widths = {("width", name): _drawn_width(outlines[name]) * scale * 1000 for name in _some(names)}
    return {("names",): frozenset(names)} | widths


def our_fact(program: TrueType | Compact | Type1, kind: str, *arguments):
    if kind in ("count", "names"):
        return program.glyph_count if kind == "count" else program.names
    return program.width(*arguments) if kind == "width" else program.lookup(*arguments)


def font_differences(data: bytes, counts: Counter) -> Iterator[str]:
    try:
        facts = fonttools_facts(data)
    except Exception:  # fontTools raises anything at a damaged font.
        counts["fonts that fontTools cannot read"] += 1
        return
    if (program := parse_program(data)) is None:
        yield "fontTools reads a font that we cannot"
        return
    counts[f"{type(program).__name__} fonts"] += 1
    for key, theirs in facts.items():
        counts["facts"] += 1
        ours = our_fact(program, *key)
        if ours != theirs and not (key[0] == "width" and ours is not None and abs(ours - theirs) < 0.01):
            yield f"{type(program).__name__} {key}: we read {ours!s:.100} where fontTools reads {theirs!s:.100}"
            return


def differences(pdf: pikepdf.Pdf, seen: set[bytes], counts: Counter) -> Iterator[tuple[str, str]]:
    def is_new(data: bytes) -> bool:
        digest = hashlib.sha256(data).digest()
        return digest not in seen and not seen.add(digest)

    for number, page in enumerate(pdf.pages, 1):
        contents = page.obj.get("/Contents", pikepdf.Array())
        data = b"\n".join(
            part.read_bytes() for part in (contents if isinstance(contents, pikepdf.Array) else [contents])
        )
        if is_new(data):
            yield from ((f"page {number}", each) for each in content_differences(page.obj, data, counts))
    for item in pdf.objects:
        if isinstance(item, pikepdf.Stream) and item.get("/Subtype") == "/Form":
            if is_new(data := item.read_bytes()):
                yield from ((f"object {item.objgen[0]}", each) for each in content_differences(item, data, counts))
        elif isinstance(item, pikepdf.Dictionary) and "/FontName" in item:
            for key in ("/FontFile", "/FontFile2", "/FontFile3"):
                if key in item and is_new(data := item[key].read_bytes()):
                    yield from ((str(item.FontName), each) for each in font_differences(data, counts))


def main() -> int:
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    seen, counts, found = set(), Counter(), 0
    for file in sorted(CORPORA.rglob("*.pdf")):
        with pikepdf.open(file) as pdf:
            counts["files"] += 1
            for place, difference in differences(pdf, seen, counts):
                found += 1
                print(f"  {file.relative_to(CORPORA)}, {place}: {difference}")
    verdict = Verdicts()
    compared = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    verdict(not found and counts["operations"] and counts["facts"], f"{found} disagreements in {compared}")
    return verdict.status


if __name__ == "__main__":
    sys.exit(main())
