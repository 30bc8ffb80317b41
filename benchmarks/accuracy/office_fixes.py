"""Has LibreOffice compare fixed files with their sources: `python -m benchmarks.accuracy.office_fixes [KIND...]`.

Each public Office file is fixed twice: as it comes, and with every question answered.
"""

import hashlib
import io
import re
import sys
import tempfile
import warnings
from pathlib import Path

import openpyxl
import pypdfium2
from PIL import ImageChops, ImageFilter

from benchmarks.accuracy.docx import ROOT
from benchmarks.harness import CORPORA, Verdicts
from preflight.platform.failures import ScanFailure
from tests.docx.builder import zipped
from tests.docx.scanning import convert_with_libreoffice
from tests.office.fixing import any_answers, fix, parts_of

CACHE = ROOT / ".cache/libreoffice-copies"
# Their results change with the clock or by chance.
VOLATILE = re.compile(rb"\b(?:NOW|TODAY|RAND|RANDBETWEEN)\(")


def converted(files: list[bytes], kind: str, to: str) -> dict[bytes, bytes | None]:
    """None for a file that LibreOffice cannot open."""
    CACHE.mkdir(parents=True, exist_ok=True)
    results = {data: CACHE / f"{hashlib.sha256(data).hexdigest()}.{to}" for data in files}
    with tempfile.TemporaryDirectory() as folder:
        copies = {Path(folder, f"{path.stem}.{kind}"): data for data, path in results.items() if not path.exists()}
        for copy, data in copies.items():
            copy.write_bytes(data)
        if copies:
            convert_with_libreoffice(copies, to, CACHE)
    return {data: path.read_bytes() if path.exists() else None for data, path in results.items()}


def same_words(before: bytes, after: bytes) -> str | None:
    """LibreOffice writes a real list's numbers into the text, and bullets of its own."""
    old, new = (re.sub(r"(?m)^\s*o\s|[\W_]", "", each.decode()) for each in (before, after))
    return None if old == new else "the text differs"


def same_length(before: bytes, after: bytes) -> str | None:
    old, new = (len(pypdfium2.PdfDocument(each)) for each in (before, after))
    return None if abs(old - new) <= 1 else f"{old} pages became {new}"


def same_pages(before: bytes, after: bytes) -> str | None:
    """Nothing may move by more than a point."""
    old, new = (pypdfium2.PdfDocument(each) for each in (before, after))
    if len(old) != len(new):
        return f"{len(old)} pages became {len(new)}"
    for number in range(min(len(old), 40)):
        first, second = (document[number].render().to_pil() for document in (old, new))
        if first.size != second.size or (first != second and (strays(first, second) or strays(second, first))):
            return f"page {number + 1} looks different"
    return None


def strays(first, second) -> bool:
    darker = ImageChops.subtract(second.filter(ImageFilter.MinFilter(3)), first)
    lighter = ImageChops.subtract(first, second.filter(ImageFilter.MaxFilter(3)))
    return max(most for each in (darker, lighter) for _, most in each.getextrema()) > 100


def without_file_name(data: bytes) -> bytes:
    """A sheet's printed footer may show it, and the copies have names of their own."""
    parts, code = parts_of(data), re.compile(rb"&amp;[FZ]")
    changed = {
        name: code.sub(b"", part) for name, part in parts.items() if "/worksheets/" in name and code.search(part)
    }
    return zipped(parts | changed) if changed else data


def without_results(data: bytes) -> bytes:
    """LibreOffice must then work every formula out."""
    stored = re.compile(rb"(</f>|<f [^>]*/>)<v>[^<]*</v>")
    return zipped({name: stored.sub(rb"\1", content) for name, content in parts_of(data).items()})


def same_values(before: bytes, after: bytes) -> str | None:
    books = (openpyxl.load_workbook(io.BytesIO(each), data_only=True) for each in (before, after))
    old, new = (
        [{at: cell.value for at, cell in sheet._cells.items() if cell.value is not None} for sheet in book.worksheets]
        for book in books
    )
    return None if old == new else "values differ"


def check(kind: str, say: Verdicts) -> None:
    pairs, renamed, again = {}, {}, []
    for path in sorted((CORPORA / kind).glob(f"*/*.{kind}")):
        source = path.read_bytes()
        try:
            if kind == "xlsx" and any(map(VOLATILE.search, parts_of(source).values())):
                continue
            plain = fix(source)
        except ScanFailure:
            continue
        # New link text, and a sheet's name in a printed header, are changes that were asked for.
        unseen = [question for question in plain.questions if question.kind not in ("link_text", "name")]
        full = fix(source, any_answers(plain.questions)).data
        for label, fixed in (("", plain.data), (", answered", fix(source, any_answers(unseen)).data)):
            if fixed:
                pairs[path.name + label] = (without_file_name(source), without_file_name(fixed))
        again += [path.name for fixed in (plain.data, full) if fixed and fix(fixed).data]
        if kind == "xlsx" and full:
            renamed[path.name] = (without_results(source), without_results(full))
    say(not again, f"{kind}: fixing a fixed file changes nothing {again or ''}")
    compare(kind, "pdf", pairs, same_length if kind == "docx" else same_pages, say)
    if kind == "docx":
        compare(kind, "txt", pairs, same_words, say)
    if renamed:
        compare(kind, "xlsx", renamed, same_values, say)


def compare(kind, to, pairs, test, say: Verdicts) -> None:
    copies = converted([data for pair in pairs.values() for data in pair], kind, to)
    opened = {name: (copies[source], copies[fixed]) for name, (source, fixed) in pairs.items() if copies[source]}
    wrong = {name: test(old, new) if new else "does not open" for name, (old, new) in opened.items()}
    wrong = {name: reason for name, reason in wrong.items() if reason}
    say(
        not wrong,
        f"{kind}: {test.__name__.replace('_', ' ')} in {len(opened) - len(wrong)} of {len(opened)} fixed files",
    )
    for name, reason in wrong.items():
        print(f"      {name}: {reason}")


if __name__ == "__main__":
    # openpyxl says what it would lose in saving, which it never does here.
    warnings.filterwarnings("ignore", module="openpyxl")
    verdicts = Verdicts()
    for each in sys.argv[1:] or ("docx", "pptx", "xlsx"):
        check(each, verdicts)
    sys.exit(verdicts.status)
